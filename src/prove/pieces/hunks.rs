//! The parts of a change that no grammar divides: in another language, or inside one long
//! statement.

use std::ops::Range;

use harness_core::model::change::Kind;
use harness_core::model::language::Language;
use harness_core::model::table;
use harness_core::model::text::words;
use harness_core::read::change::{Content, FileChange};
use harness_core::read::diff::Hunk;
use harness_core::read::source;

use super::{ChangePart, SYNTAX, Segment, Undo};

const IMPORT_STARTS: &[&str] = table::list!(SYNTAX, "import-starts");
const SHELL_OPENERS: &[&str] = table::list!(SYNTAX, "shell-openers");
const SHELL_CLOSERS: &[&str] = table::list!(SYNTAX, "shell-closers");

/// The parts of the change from `old` to `new`. In the changed file, `new` starts at the byte
/// `offset`.
pub fn parts(file: &str, old: &[u8], new: &[u8], offset: usize) -> Vec<ChangePart> {
    let [before, after] = [old, new].map(|bytes| Content::Bytes(bytes.to_vec()));
    let change = FileChange::new(file, Kind::Code, before, after);
    let diff = change.code_diff();
    let old_lines: Vec<&str> = diff.before.lines().collect();
    let new_lines: Vec<&str> = diff.after.lines().collect();
    let hunks = balanced(&diff.hunks, &|hunk| {
        open_blocks(file, &text_of_lines(&new_lines, &hunk.added))
            - open_blocks(file, &text_of_lines(&old_lines, &hunk.removed))
    });
    let [old_starts, new_starts] = [old, new].map(line_starts);
    let mut parts = Vec::new();
    for hunk in hunks {
        let old_code = text_of_lines(&old_lines, &hunk.removed);
        let new_code = text_of_lines(&new_lines, &hunk.added);
        if source::without_comments_and_layout(file, &old_code)
            == source::without_comments_and_layout(file, &new_code)
        {
            continue;
        }
        let place = bytes_of(&new_starts, &hunk.added);
        let mut text = old[bytes_of(&old_starts, &hunk.removed)].to_vec();
        if place.start == new.len() && !new.is_empty() && !new.ends_with(b"\n") {
            text.insert(0, b'\n');
        }
        let mut range = offset + place.start..offset + place.end;
        let mut undo = Undo::OldText;
        let is_import = only_imports(&old_code) && only_imports(&new_code);
        if is_import {
            // The old imports come back beside the new ones, which other hunks need.
            range.end = range.start;
            undo = Undo::Import;
        }
        parts.push(ChangePart {
            is_piece: !is_import,
            ..ChangePart::new(undo, range, vec![Segment::Text(text)], old_code, new_code)
        });
    }
    parts
}

/// A hunk that opens a block is one with the hunk that closes it, and with all between them.
fn balanced(hunks: &[Hunk], opens: &dyn Fn(&Hunk) -> isize) -> Vec<Hunk> {
    let mut merged = Vec::new();
    let mut rest = hunks;
    while let Some(first) = rest.first() {
        let mut open = 0;
        let closing = rest.iter().position(|hunk| {
            open += opens(hunk);
            open == 0
        });
        // A bracket that is never closed stood in a string or a pattern.
        let last = closing.unwrap_or(0);
        merged.push(Hunk {
            removed: first.removed.start..rest[last].removed.end,
            added: first.added.start..rest[last].added.end,
        });
        rest = &rest[last + 1..];
    }
    merged
}

fn open_blocks(file: &str, code: &str) -> isize {
    let mut opened = code.matches(['{', '[']).count();
    let mut closed = code.matches(['}', ']']).count();
    if Language::of_file(file).is_some_and(|language| language.name() == "shell") {
        opened += words(code)
            .filter(|word| SHELL_OPENERS.contains(word))
            .count();
        closed += words(code)
            .filter(|word| SHELL_CLOSERS.contains(word))
            .count();
    } else {
        opened += code.matches('(').count();
        closed += code.matches(')').count();
    }
    opened.cast_signed() - closed.cast_signed()
}

fn only_imports(code: &str) -> bool {
    let mut lines = code.lines().filter(|line| !line.trim().is_empty());
    lines.all(|line| IMPORT_STARTS.iter().any(|start| line.starts_with(start)))
}

fn text_of_lines(lines: &[&str], range: &Range<usize>) -> String {
    lines.get(range.clone()).unwrap_or_default().join("\n")
}

/// The offset of each line, and then that of the text's end.
fn line_starts(text: &[u8]) -> Vec<usize> {
    let later = memchr::memchr_iter(b'\n', text).map(|end| end + 1);
    [0].into_iter().chain(later).chain([text.len()]).collect()
}

fn bytes_of(starts: &[usize], lines: &Range<usize>) -> Range<usize> {
    let last = starts.len() - 1;
    starts[lines.start.min(last)]..starts[lines.end.min(last)]
}
