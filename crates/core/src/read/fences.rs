//! The code blocks of a Markdown document. A whole parser of Markdown has a table of HTML entities,
//! which would cost every hook 4,000 relocations. Of HTML, only comments are known here.

use std::ops::Range;

/// A line that is indented this far beyond its list item is code, and no fence.
const CODE_INDENT: usize = 4;

pub struct MarkdownBlock<'a> {
    /// What follows the opening fence, such as `yaml`. Empty for a block that is only indented.
    pub info: &'a str,
    /// The bytes of the block's lines, without its fences.
    pub lines: Range<usize>,
    /// How many `>` stand before each line.
    quote_depth: usize,
}

impl MarkdownBlock<'_> {
    /// The block's lines without their `>` marks. `markdown` is the text that the block was found
    /// in.
    pub fn code(&self, markdown: &str) -> String {
        let lines = markdown[self.lines.clone()].split_inclusive('\n');
        lines
            .filter_map(|line| unquoted(line, self.quote_depth))
            .collect()
    }
}

/// A block that is never closed ends with its quotation, its list item or the document.
pub fn blocks(markdown: &str) -> Vec<MarkdownBlock<'_>> {
    let mut blocks = Vec::new();
    let mut lines = markdown.split_inclusive('\n').peekable();
    let mut at = 0;
    let mut is_in_a_comment = false;
    // The column at which the text of each open list item starts.
    let mut items = Vec::new();
    while let Some(whole) = lines.next() {
        let start = at;
        at += whole.len();
        let (quote_depth, line) = past_quote_marks(whole);
        if is_in_a_comment || line.trim_start().starts_with("<!--") {
            is_in_a_comment = !line.contains("-->");
            continue;
        }
        if line.trim().is_empty() {
            continue;
        }
        items.truncate(items.partition_point(|column| *column <= indent(line)));
        let code_column = items.last().unwrap_or(&0) + CODE_INDENT;
        let (fence, info, margin, mut inside) = if indent(line) >= code_column {
            (None, "", code_column, start..at)
        } else if let Some((fence, info)) = split_fence(open_items(line, &mut items)) {
            (Some(fence), info, *items.last().unwrap_or(&0), at..at)
        } else {
            continue;
        };
        while let Some(next) = lines.peek().and_then(|next| unquoted(next, quote_depth))
            && (next.trim().is_empty() || indent(next) >= margin)
        {
            at += lines.next().map_or(0, str::len);
            if indent(next) < margin + CODE_INDENT && fence.is_some_and(|it| closes(next, it)) {
                break;
            }
            inside.end = at;
        }
        blocks.push(MarkdownBlock {
            info,
            lines: inside,
            quote_depth,
        });
    }
    blocks
}

fn indent(line: &str) -> usize {
    let blanks = line.chars().take_while(|c| matches!(c, ' ' | '\t'));
    blanks
        .map(|c| if c == '\t' { CODE_INDENT } else { 1 })
        .sum()
}

/// How many `>` open the line, and the rest of the line.
fn past_quote_marks(line: &str) -> (usize, &str) {
    let (mut depth, mut rest) = (0, line);
    while let Some(inner) = unquoted(rest, 1) {
        depth += 1;
        rest = inner;
    }
    (depth, rest)
}

/// Notes the list items that the line opens, and returns the text after their markers.
fn open_items<'a>(line: &'a str, items: &mut Vec<usize>) -> &'a str {
    let unindented = line.trim_start();
    let mut text = unindented;
    while let Some((marker, rest)) = text.split_once(' ')
        && is_list_marker(marker)
    {
        text = rest.trim_start_matches(' ');
        items.push(indent(line) + unindented.len() - text.len());
    }
    text
}

fn is_list_marker(word: &str) -> bool {
    let number = word.strip_suffix(['.', ')']);
    matches!(word, "-" | "+" | "*") || number.is_some_and(|it| it.parse::<u32>().is_ok())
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
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    is_inside = true;
                    found.push((String::new(), Vec::new()));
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
        "Example:\n\n    ```yaml\n    c: 3\n    ```",
        "- ```sh\n  left open",
        "```json\n{\n        ```\n}\n```",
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
