//! Hygiene of bytes and characters: the encoding, what cannot be seen, and line ends.

use harness_core::model::change::Kind;
use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::{path, text};
use harness_core::read::change::FileChange;
use memchr::memchr_iter;

use super::{BIDI, CONTROL, ENCODING, LINE_ENDS};

const MAX_PER_FILE: usize = 10;

/// Kinds of file that are often in a system's own encoding.
const LEGACY_ENCODED: [&str; 6] = ["bat", "cmd", "csv", "po", "properties", "rc"];

/// Kinds of file in which a value may hold line ends of its own, or whose bytes are data.
const MIXED_BY_DESIGN: [&str; 8] = ["bin", "csv", "eml", "form", "http", "mdo", "svg", "xml"];

fn line_at(bytes: &[u8], offset: usize) -> usize {
    memchr_iter(b'\n', &bytes[..offset]).count() + 1
}

fn warning_if(finding: Finding, mild: bool) -> Finding {
    if mild {
        Finding {
            severity: Severity::Warning,
            ..finding
        }
    } else {
        finding
    }
}

/// A file must be UTF-8, unless it had another encoding before, is new and UTF-16, or is of a
/// legacy kind. 1C reads only UTF-8.
pub fn encoding(change: &FileChange) -> Option<Finding> {
    let bytes = change.after.bytes()?;
    let offset = str::from_utf8(bytes).err()?.valid_up_to();
    let was_foreign = change
        .before
        .bytes()
        .is_some_and(|before| str::from_utf8(before).is_err());
    let is_utf16 = bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF");
    let accepted = was_foreign
        || (is_utf16 && change.before.bytes().is_none())
        || LEGACY_ENCODED.contains(&path::extension(&change.path).as_str());
    if accepted && change.kind != Kind::Onec {
        return None;
    }
    let message = if is_utf16 {
        english!("hygiene.utf16")
    } else {
        english!("hygiene.not-utf8")
    };
    Some(ENCODING.at(&change.path, line_at(bytes, offset), message))
}

pub fn invisible(change: &FileChange) -> Vec<Finding> {
    let bytes = change.after.bytes().unwrap_or_default();
    let is_onec = change.kind == Kind::Onec;
    // A look at the bytes is much cheaper than the diff, and most files stop here.
    if !has_a_control(bytes, is_onec) && !may_hold_bidi(bytes) {
        return Vec::new();
    }
    change
        .diff()
        .added()
        .filter_map(|(number, line)| invisible_in_line(change, number, line))
        .take(MAX_PER_FILE)
        .collect()
}

/// A loop that cannot end early is run on many bytes at once, so each chunk is read to its end.
fn has_a_control(bytes: &[u8], is_onec: bool) -> bool {
    bytes.chunks(256).any(|chunk| {
        let controls = chunk
            .iter()
            .map(|byte| is_control(char::from(*byte), is_onec));
        controls.fold(false, |found, is_control| found | is_control)
    })
}

/// A form feed counts only in 1C files. Elsewhere it is an old way to part the pages of a source
/// file.
fn is_control(c: char, is_onec: bool) -> bool {
    c < ' ' && !matches!(c, '\t' | '\n' | '\r') && (is_onec || c != '\u{c}')
}

/// In UTF-8, the marks that reorder a line open with `E2 80` or `E2 81`.
fn may_hold_bidi(bytes: &[u8]) -> bool {
    memchr_iter(0xE2, bytes).any(|at| matches!(bytes.get(at + 1), Some(0x80 | 0x81)))
}

fn invisible_in_line(change: &FileChange, number: usize, line: &str) -> Option<Finding> {
    let is_onec = change.kind == Kind::Onec;
    if let Some(c) = line.chars().find(|c| is_control(*c, is_onec)) {
        let finding = CONTROL.at(&change.path, number, describe(c, "a control character"));
        // A literal ESC colours a script's output on purpose.
        return Some(warning_if(finding, c == '\u{1b}' && !is_onec));
    }
    let c = line.chars().find(|c| text::is_bidi_control(*c))?;
    // Right-to-left text needs these marks.
    if line.contains(|c| matches!(c, '\u{590}'..='\u{8FF}')) {
        return None;
    }
    let finding = BIDI.at(
        &change.path,
        number,
        describe(c, "a bidirectional override"),
    );
    Some(warning_if(finding, change.kind != Kind::Code))
}

fn describe(c: char, what: &str) -> String {
    english!(
        "hygiene.invisible",
        code = format_args!("{:04X}", u32::from(c)),
        what
    )
}

pub fn line_ends(change: &FileChange) -> Option<Finding> {
    let offset = odd_line_end(change.after.bytes()?)?;
    let excused = change.before.bytes().and_then(odd_line_end).is_some()
        || MIXED_BY_DESIGN.contains(&path::extension(&change.path).as_str());
    if excused {
        return None;
    }
    let finding = LINE_ENDS.at(
        &change.path,
        line_at(change.after.bytes()?, offset),
        english!("hygiene.line-ends"),
    );
    Some(warning_if(finding, change.kind != Kind::Code))
}

/// The first line end of the rarer kind, if there are both.
fn odd_line_end(bytes: &[u8]) -> Option<usize> {
    memchr::memchr(b'\r', bytes)?;
    let (crlf, lf): (Vec<usize>, Vec<usize>) =
        memchr_iter(b'\n', bytes).partition(|at| bytes[..*at].ends_with(b"\r"));
    if crlf.len() <= lf.len() {
        crlf.first().copied()
    } else {
        lf.first().copied()
    }
}
