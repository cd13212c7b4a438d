//! The fenced code blocks of a Markdown document. A whole parser of Markdown would find the same blocks, but its table
//! of HTML entities costs every hook 4,000 relocations.

use std::ops::Range;

pub struct FencedBlock<'a> {
    /// What follows the opening fence, such as `yaml`.
    pub info: &'a str,
    /// The bytes of the lines between the fences.
    pub lines: Range<usize>,
    /// How many `>` stand before each line.
    quote_depth: usize,
}

impl FencedBlock<'_> {
    /// The block's lines without their `>` marks. `markdown` is the text that the block was found in.
    pub fn code(&self, markdown: &str) -> String {
        let lines = markdown[self.lines.clone()].split_inclusive('\n');
        lines
            .filter_map(|line| unquoted(line, self.quote_depth))
            .collect()
    }
}

/// A block that is never closed ends with its quotation, or with the document.
pub fn blocks(markdown: &str) -> Vec<FencedBlock<'_>> {
    let mut blocks = Vec::new();
    let mut lines = markdown.split_inclusive('\n').peekable();
    let mut at = 0;
    let mut is_in_a_comment = false;
    while let Some(line) = lines.next() {
        at += line.len();
        let (quote_depth, text) = past_markers(line);
        if is_in_a_comment || text.starts_with("<!--") {
            is_in_a_comment = !line.contains("-->");
            continue;
        }
        let Some((fence, info)) = split_fence(text) else {
            continue;
        };
        let mut inside = at..at;
        while let Some(line) = lines.next_if(|line| unquoted(line, quote_depth).is_some()) {
            at += line.len();
            if unquoted(line, quote_depth).is_some_and(|text| closes(text, fence)) {
                break;
            }
            inside.end = at;
        }
        blocks.push(FencedBlock {
            info,
            lines: inside,
            quote_depth,
        });
    }
    blocks
}

/// How many `>` open the line, and its text after those, its indent and the markers of list items.
fn past_markers(line: &str) -> (usize, &str) {
    let text = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-+*.)".contains(c));
    let markers = &line[..line.len() - text.len()];
    (markers.matches('>').count(), text)
}

/// `None` if the line is not quoted that deeply.
fn unquoted(line: &str, depth: usize) -> Option<&str> {
    (0..depth).try_fold(line, |rest, _| {
        let rest = rest.trim_start_matches([' ', '\t']).strip_prefix('>')?;
        Some(rest.strip_prefix(' ').unwrap_or(rest))
    })
}

/// The fence that opens the text, and the words after that fence.
pub fn split_fence(text: &str) -> Option<(&str, &str)> {
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = text.trim_start_matches(mark);
    let fence = &text[..text.len() - info.len()];
    let is_inline_code = mark == '`' && info.contains('`');
    (fence.len() >= 3 && !is_inline_code).then_some((fence, info.trim()))
}

fn closes(line: &str, opening: &str) -> bool {
    split_fence(line.trim_start())
        .is_some_and(|(fence, info)| info.is_empty() && fence.starts_with(opening))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

    use super::blocks;

    /// Each block's language and words.
    type Blocks = Vec<(String, Vec<String>)>;

    fn words(code: &str) -> Vec<String> {
        code.split_whitespace().map(str::to_owned).collect()
    }

    fn ours(markdown: &str) -> Blocks {
        let found = blocks(markdown).into_iter();
        found
            .map(|block| (block.info.to_owned(), words(&block.code(markdown))))
            .collect()
    }

    fn by_commonmark(markdown: &str) -> Blocks {
        let mut found = Blocks::new();
        let mut is_inside = false;
        for event in Parser::new(markdown) {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    is_inside = true;
                    found.push((info.to_string(), Vec::new()));
                }
                Event::End(TagEnd::CodeBlock) => is_inside = false,
                Event::Text(code) if is_inside => found.last_mut().unwrap().1.extend(words(&code)),
                _ => {}
            }
        }
        found
    }

    const PARAGRAPHS: &[&str] = &[
        "# Plan",
        "Use ```inline``` code.",
        "```inline``` code",
        "```yaml\na: 1\n```",
        "~~~ json x\n{}\n~~~~",
        "````md\n```\ninner\n```\n````",
        "```\n~~~\n``` no end\n> kept\n```",
        "> ```json\n> {\n>\n> }\n> ```",
        "> ```json\n> never closed",
        "1. Step\n   - Part\n     ```yml\n     b: 2\n     ```",
        "- ```sh\n  ls\n  ```",
        "<!--\n```yaml\nold: 1\n```\n-->",
        "<!-- a note -->",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_blocks_are_those_of_commonmark(
            paragraphs in prop::collection::vec(prop::sample::select(PARAGRAPHS), 0..6),
            end in prop::sample::select(&["", "\n", "\n\n```yaml\nopen: 1"][..]),
        ) {
            let markdown = paragraphs.join("\n\n") + end;
            prop_assert_eq!(ours(&markdown), by_commonmark(&markdown));
        }
    }
}
