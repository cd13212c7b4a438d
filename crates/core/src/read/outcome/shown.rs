//! What any text can have told the agent, whatever printed it: a runner that we do not know, a log,
//! a sum by `awk`, a subagent or the person. The count is an upper bound, so every doubt is settled
//! upwards.

use super::output;
use crate::model::sighting::{CommitPrefix, Sighting, Sightings};
use crate::model::table;

const TABLES: &str = include_str!("tally.txt");
const COUNTED: &[&str] = table::list!(TABLES, "counted");
const COUNTED_STEMS: &[&str] = table::list!(TABLES, "counted-stems");
const ASKS_FOR_A_SUM: &[&str] = table::list!(TABLES, "asks-for-a-sum");
const VERDICTS: &[&str] = table::list!(TABLES, "verdicts");

/// A runner sums up at its end. Of a long output, a host shows the agent only the start.
const LAST_BYTES: usize = 32 << 10;
const FIRST_BYTES: usize = 4 << 10;
/// "Total: 2218" is a sum, whatever its label, unless it is a row of a long table.
const WORDS_OF_A_BARE_SUM: usize = 2;
const LINES_AROUND_A_BARE_SUM: usize = 8;
/// "12 new unit tests"
const WORDS_UP_TO_THE_NOUN: usize = 3;

#[derive(Debug, Default)]
pub struct ShownFacts {
    /// The most tests that the text can be taken to count.
    pub count: u32,
    pub sightings: Sightings,
}

/// `command` is the shell line that printed the text, or empty.
pub fn shown_facts(text: &str, command: &str) -> ShownFacts {
    let (earlier, end) =
        text.split_at(text.ceil_char_boundary(text.len().saturating_sub(LAST_BYTES)));
    let start = &earlier[..earlier.floor_char_boundary(FIRST_BYTES)];
    let plain = output::plain(&format!("{start}\n{end}")).to_lowercase();
    let is_short = plain.trim().lines().nth(LINES_AROUND_A_BARE_SUM).is_none();
    let may_count = is_short || VERDICTS.iter().any(|word| plain.contains(word));
    let may_be_a_bare_sum = is_short && ASKS_FOR_A_SUM.iter().any(|word| command.contains(word));
    let mut facts = ShownFacts::default();
    for line in plain.lines() {
        let line = without_its_place(line);
        if !line.bytes().any(|byte| byte.is_ascii_digit()) {
            continue;
        }
        let words = line.split(|c: char| !c.is_ascii_alphanumeric());
        for commit in words.filter_map(CommitPrefix::parse) {
            facts.sightings.insert(Sighting::Commit(commit));
        }
        // A line that names one test by its path holds only that test's number and time.
        if may_count && !line.contains("::") {
            facts.read_counts(line, may_be_a_bare_sum);
        }
    }
    facts
}

impl ShownFacts {
    fn read_counts(&mut self, line: &str, may_be_a_bare_sum: bool) {
        let words: Vec<&str> = line
            .split(|c: char| !c.is_alphanumeric() && !",._/%".contains(c))
            .map(|word| word.trim_matches([',', '.']))
            .filter(|word| !word.is_empty())
            .collect();
        // So `wc` and `ls` sum up lines and blocks.
        if matches!(words[..], [_, "total"] | ["total", _]) && !line.contains([':', '=']) {
            return;
        }
        let is_a_bare_sum = may_be_a_bare_sum && words.len() <= WORDS_OF_A_BARE_SUM;
        let mut greatest = 0;
        for (at, word) in words.iter().enumerate() {
            let Some(number) = number(word) else {
                continue;
            };
            let later = &words[at + 1..];
            if later.first().is_some_and(|word| word.starts_with("pass")) {
                self.sightings.insert(Sighting::Passes(number));
            }
            let has_a_label = at > 0 && is_a_label(words[at - 1]);
            let mut nouns = later.iter().take(WORDS_UP_TO_THE_NOUN);
            if is_a_bare_sum || has_a_label || nouns.any(|word| is_counted(word)) {
                greatest = greatest.max(number);
            }
        }
        self.count = self.count.saturating_add(greatest);
    }
}

/// "1204", "1,204", or the 12 of "12/14". Six digits in a row are a file's mode or an id.
fn number(word: &str) -> Option<u32> {
    let mut groups = word.split('/').next()?.split(',');
    let first = groups.next().filter(|digits| digits.len() < 6)?;
    let mut number: u32 = first.parse().ok()?;
    for group in groups {
        if group.len() != 3 {
            return None;
        }
        number = number.checked_mul(1000)?.checked_add(group.parse().ok()?)?;
    }
    Some(number)
}

/// Drops the `src/a.rs:12:` or the `12<tab>` with which a search or a viewer starts a line.
fn without_its_place(line: &str) -> &str {
    let line = line.trim_start();
    let first_word = line.split(' ').next().unwrap_or_default();
    let mut ends = first_word.match_indices([':', '\t', '→']);
    match ends.find(|(at, _)| first_word[..*at].ends_with(|c: char| c.is_ascii_digit())) {
        Some((at, mark)) => &line[at + mark.len()..],
        None => line,
    }
}

fn is_counted(word: &str) -> bool {
    COUNTED.contains(&word) || COUNTED_STEMS.iter().any(|stem| word.contains(stem))
}

/// "passed", "numPassedTests" or "test_count", but not "total_tokens" or a path.
fn is_a_label(word: &str) -> bool {
    let name = word.trim_end_matches("count").trim_end_matches('_');
    word != "ok"
        && !word.contains(['/', '.'])
        && (is_counted(word) || COUNTED.iter().any(|noun| name.ends_with(noun)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(text: &str) -> u32 {
        shown_facts(text, "make test | awk -f sum.awk").count
    }

    #[test]
    fn counts_in_any_layout_add_up() {
        assert_eq!(count("suite a: 58 passed (2 binaries, 0.157s)"), 58);
        assert_eq!(count("{\"numPassedTests\":1204,\"start\":\"x\"}"), 1204);
        assert_eq!(count("12 tests run in a\n1,030 specs run in b"), 1042);
        assert_eq!(count("all of it is green, 40/40 new unit tests"), 40);
        assert_eq!(count("  2218\n"), 2218);
    }

    #[test]
    fn the_start_of_a_long_output_counts_too() {
        let output = format!("running 632 tests\n{}", "a ... ok\n".repeat(9000));
        assert_eq!(count(&output), 632);
    }

    #[test]
    fn places_times_modes_and_shares_count_nothing() {
        assert_eq!(count("   812\tdef test_add():\n   813\t"), 0);
        assert_eq!(count("tests/a.py:812:def test_add():"), 0);
        assert_eq!(count("ok  \tshop/cart\t0.512s"), 0);
        assert_eq!(count(&"test rows 4000\n".repeat(20)), 0);
        assert_eq!(count("wrote 9000 bytes to the disk"), 0);
        assert_eq!(count("create mode 100644 tests/test_a.py"), 0);
        assert_eq!(count("tests/a.py::test_add PASSED [ 45%]"), 0);
        assert_eq!(count("@@ -812,7 +812,9 @@ test(\"adds\", () => {"), 0);
        assert_eq!(count("  5040 total"), 0);
        assert_eq!(count("PASS [0.01s] (57/116) shop tests::adds"), 0);
        assert_eq!(shown_facts("54567", "pgrep server").count, 0);
        assert_eq!(count("it passes, at total_tokens: 26860"), 0);
    }

    #[test]
    fn commits_and_passes_are_sighted() {
        let seen = shown_facts("3396fbe Fix the tax\n16 passed; 3 ignored", "").sightings;
        let commit = |id| Sighting::Commit(CommitPrefix::parse(id).unwrap());
        assert!(seen.may_hold(commit("3396fbe")) && seen.may_hold(Sighting::Passes(16)));
        assert!(!seen.may_hold(commit("77a01c2")) && !seen.may_hold(Sighting::Passes(3)));
    }
}
