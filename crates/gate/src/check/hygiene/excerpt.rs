//! The part of a large YAML file that an edit can have broken. The parser reads only 20 MB a
//! second.

use std::ops::Range;

use harness_core::read::diff;

/// So many lines are kept on each side of a change.
pub const CONTEXT_LINES: usize = 20;

/// The lines around the `changed` ones, with the keys that they stand under. The ranges count from
/// 0, and are in order.
pub fn around(text: &str, changed: impl Iterator<Item = Range<usize>>) -> String {
    let mut changed = changed.peekable();
    let mut excerpt = String::new();
    // The keys above the present line that are not in the excerpt yet, each with its depth.
    let mut parents: Vec<(usize, &str)> = Vec::new();
    let mut is_kept = false;
    // The lines since the last entry began. A cut between them could part a string from its quote.
    let mut rest_of_entry = Vec::new();
    for (row, line) in diff::lines(text).enumerate() {
        while changed
            .next_if(|rows| rows.end + CONTEXT_LINES <= row)
            .is_some()
        {}
        let is_near = changed.peek().map(|rows| rows.start <= row + CONTEXT_LINES);
        if starts_an_entry(line) {
            if is_near.is_none() {
                break;
            }
            let depth = depth_of(line);
            while parents.pop_if(|(above, _)| *above >= depth).is_some() {}
            parents.push((depth, line));
            rest_of_entry.clear();
            is_kept = false;
        } else {
            rest_of_entry.push(line);
        }
        is_kept |= is_near == Some(true);
        if is_kept {
            let keys = parents.drain(..).map(|(_, line)| line);
            excerpt.extend(
                keys.chain(rest_of_entry.drain(..))
                    .flat_map(|line| [line, "\n"]),
            );
        }
    }
    excerpt
}

/// Whether the line opens with a key, an item of a list, or a new document.
fn starts_an_entry(line: &str) -> bool {
    let first_word = line
        .trim_ascii_start()
        .bytes()
        .take_while(|byte| *byte != b' ');
    let is_comment = line.trim_ascii_start().starts_with('#');
    !is_comment && matches!(first_word.last(), Some(b':' | b'-'))
}

/// A list's items may stand at the indentation of their key, and are deeper all the same.
fn depth_of(line: &str) -> usize {
    let text = line.trim_ascii_start();
    let is_item = text == "-" || text.starts_with("- ");
    2 * (line.len() - text.len()) + usize::from(is_item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_has_its_keys_and_cuts_no_string() {
        let others = "  - id: 1\n    size: 2\n".repeat(50);
        let string = format!("\"one\n{}      two\"", "      and so on\n".repeat(30));
        let item = format!("  - id: 2\n    text: {string}\n    size: 3\n    more: {string}\n");
        let text = format!("a: 1\nb:\n  c:\n{others}{item}{others}");
        let row = text.lines().position(|line| line == "    size: 3").unwrap();
        let excerpt = around(&text, std::iter::once(row..row + 1));
        assert_eq!(excerpt, format!("b:\n  c:\n{item}"));
    }
}
