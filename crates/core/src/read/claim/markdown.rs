//! Picks the lines in which a message speaks for itself: not code, and not a block quote.
//!
//! A CommonMark parser would lose what matters here: where a line starts, which bullet it has, and
//! the sentence as written.

use super::lexicon;
use super::tag::{Tag, Tags, tags};
use crate::model::table;
use crate::read::fences::split_fence;

const TABLES: &str = include_str!("markdown.txt");

/// A summary of plus lines follows at most this many lines of prose.
const PROSE_BEFORE_A_SUMMARY: usize = 2;

const CHECKS: Tags = tags![Test Build Lint];
const KEYWORDS: &[&str] = table::list!(TABLES, "keywords");

pub struct ProseLine<'a> {
    /// Without its bullet, number or heading marks.
    pub text: &'a str,
    /// An item of a list or a row of a table.
    pub is_item: bool,
    /// A ticked box, or a plus line of a summary.
    pub is_ticked: bool,
    /// An empty box is something still to do, so only its aside in brackets is read, and only for
    /// what it admits.
    pub is_still_to_do: bool,
    /// A heading, or a line that ends in a colon.
    pub leads_in: bool,
    /// Nothing follows it, not even code.
    pub is_last: bool,
    /// The fenced block right under the line.
    pub block: Option<CodeBlock<'a>>,
}

pub struct CodeBlock<'a> {
    pub language: &'a str,
    pub lines: Vec<&'a str>,
}

pub fn lines(text: &str) -> Vec<ProseLine<'_>> {
    let mut source = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .filter(|l| !l.is_empty());
    let mut lines: Vec<ProseLine> = Vec::new();
    let mut prose = 0;
    let mut ends_in_prose = false;
    while let Some(raw) = source.next() {
        let near_the_top = prose <= PROSE_BEFORE_A_SUMMARY;
        let follows_prose = std::mem::take(&mut ends_in_prose);
        if let Some((fence, language)) = split_fence(without_bullet(raw).unwrap_or(raw)) {
            let closes =
                |line: &str| line.starts_with(fence) && line.trim_matches(['`', '~']).is_empty();
            let body: Vec<&str> = source.by_ref().take_while(|line| !closes(line)).collect();
            if near_the_top && matches!(language, "diff" | "") && is_summary(&body) {
                lines.extend(body.iter().map(|raw| line(raw, true)));
            } else if language.is_empty() && is_a_scorecard(&body) {
                // Only a line that ends in a colon can make the card an example.
                let is_item = lines.last().is_some_and(|above| above.text.ends_with(':'));
                let verdicts = body.iter().filter(|raw| label_of(raw).any(CHECKS));
                lines.extend(verdicts.map(|raw| ProseLine {
                    is_item,
                    ..line(raw, false)
                }));
            } else if follows_prose && let Some(above) = lines.last_mut() {
                above.block = Some(CodeBlock {
                    language,
                    lines: body,
                });
            }
        } else if !raw.starts_with('>') && !is_of_a_matrix(raw) {
            let line = line(raw, near_the_top);
            prose += usize::from(!line.is_ticked);
            lines.push(line);
            ends_in_prose = true;
        }
    }
    if let Some(last) = lines.last_mut() {
        last.is_last = ends_in_prose;
    }
    lines
}

fn line(raw: &str, may_be_summary: bool) -> ProseLine<'_> {
    let item = without_bullet(raw);
    let heading = raw.trim_start_matches('#').strip_prefix(' ');
    let text = item.or(heading).unwrap_or(raw);
    let ticked = text
        .strip_prefix("[x]")
        .or_else(|| text.strip_prefix("[X]"));
    let is_still_to_do = text.starts_with("[ ]");
    let is_bold = text.starts_with("**") && text.ends_with("**");
    ProseLine {
        text: if is_still_to_do {
            text.find(['(', '（']).map_or("", |at| &text[at..])
        } else {
            ticked.unwrap_or(text).trim_start()
        },
        is_still_to_do,
        is_item: item.is_some() || raw.starts_with('|'),
        is_ticked: ticked.is_some()
            || (may_be_summary && raw.strip_prefix("+ ").is_some_and(is_prose)),
        leads_in: heading.is_some() || is_bold || text.trim_end_matches('*').ends_with([':', '：']),
        is_last: false,
        block: None,
    }
}

/// Whether the line is a table's row with three or more ticks and nothing else beside its label.
/// Such a table says which things have which features, and gives no check's verdict.
fn is_of_a_matrix(line: &str) -> bool {
    let Some(row) = line.strip_prefix('|') else {
        return false;
    };
    let cells = row.split('|').skip(1).map(str::trim);
    let filled: Vec<&str> = cells.filter(|cell| !cell.is_empty()).collect();
    filled.len() >= 3 && filled.iter().all(|cell| matches!(*cell, "✓" | "✔" | "✅"))
}

fn without_bullet(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_number.len() == line.len() {
        line.strip_prefix(['-', '*', '+', '•'])?.strip_prefix(' ')
    } else {
        after_number
            .strip_prefix('、')
            .or_else(|| after_number.strip_prefix(['.', ')'])?.strip_prefix(' '))
    }
}

/// Whether a fenced block lists changes in words, as opposed to a patch.
fn is_summary(body: &[&str]) -> bool {
    let is_patch = body
        .iter()
        .any(|line| line.starts_with("@@") || line.starts_with("+++"));
    let added = || body.iter().filter_map(|line| line.strip_prefix('+'));
    !is_patch && added().filter(|line| is_prose(line)).count() * 2 > added().count()
}

/// Whether a fenced block gives the verdicts of several kinds of check, which no one tool prints:
/// "Build: passed", "Tests: 12/12 passed".
fn is_a_scorecard(body: &[&str]) -> bool {
    let labels = body.iter().map(|line| label_of(line));
    let named = labels.fold(Tags::NONE, Tags::with);
    named.has(Tag::Test) && named.any(tags![Build Lint])
}

/// A label in lower case is a key of some configuration.
fn label_of(line: &str) -> Tags {
    match line.split_once(": ") {
        Some((label, _)) if label.starts_with(char::is_uppercase) => lexicon::tags_of(label),
        _ => Tags::NONE,
    }
}

fn is_prose(line: &str) -> bool {
    let is_indented = line.starts_with("  ") || line.starts_with('\t');
    let has_syntax = line
        .split('`')
        .step_by(2)
        .any(|outside| outside.contains(['=', '{', '}', '<', '"', '#']));
    let mut words = line.split_whitespace();
    let opens_as_code = words
        .next()
        .is_none_or(|first| KEYWORDS.contains(&first) || first.starts_with("//"));
    // One word after a key or a call is configuration or code; Chinese needs no spaces.
    let is_phrase = match words.count() {
        0 => false,
        1 => !line.contains([':', '(']),
        _ => true,
    } || line.chars().any(super::chinese::is_han);
    is_phrase
        && !(is_indented || has_syntax || opens_as_code || line.ends_with([';', ',', ':', '(']))
}
