//! The hygiene rules that only 1C files have, and repairs for the faults that have only one cure.

#[cfg(test)]
mod tests;

use harness_core::model::change::Kind;
use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::messages::english;
use harness_core::model::path;
use harness_core::read::change::{Content, FileChange};
use harness_gate::check::hygiene::{self, ENCODING, LINE_ENDS};
use memchr::{memchr_iter, memmem};

use super::layout;
use super::line::{Stretch, stretches};

const fn rule(id: &'static str, summary: &'static str) -> Rule {
    Rule {
        id,
        layer: Layer::Hygiene,
        scope: "file-encoding",
        severity: Severity::Warning,
        summary,
    }
}

pub const BOM: Rule = rule("qg:HYG-BOM", "a 1C file without a byte order mark");
pub const DASH: Rule = rule("qg:HYG-DASH", "a typographic dash in a 1C module");

const BOM_TEXT: &str = "\u{FEFF}";
const DASHES: [char; 4] = ['\u{2014}', '\u{2013}', '\u{2212}', '\u{2011}'];
const MAX_DASHES_PER_FILE: usize = 10;

/// Russian and English in UTF-16 without a mark happen to be valid UTF-8, full of control
/// characters.
fn unmarked_utf16(change: &FileChange) -> Option<Finding> {
    let bytes = change.after.bytes()?;
    let head = &bytes[..bytes.len().min(256)];
    let high_bytes = head.iter().filter(|byte| matches!(byte, 0 | 4)).count();
    if head.len() < 8 || high_bytes * 5 < head.len() * 2 {
        return None;
    }
    Some(ENCODING.at(&change.path, 1, english!("hygiene.utf16")))
}

/// A module that breaks both rules.
pub fn sample() -> FileChange {
    FileChange::new(
        "a.bsl",
        Kind::Onec,
        Content::Absent,
        Content::Bytes("А = 2 – 1;".into()),
    )
}

pub fn check(change: &FileChange) -> Vec<Finding> {
    if let Some(finding) = unmarked_utf16(change) {
        return vec![finding];
    }
    let file = &change.path;
    let mut findings = Vec::from_iter(hygiene::invisible(change));
    if lacks_bom(change) {
        findings.push(BOM.at(file, 1, english!("onec.no-mark")));
    }
    for (line, dash) in dashes(change).into_iter().take(MAX_DASHES_PER_FILE) {
        let message = english!("onec.dash", code = format_args!("{:04X}", u32::from(dash)));
        findings.push(DASH.at(file, line, message));
    }
    if let Some(&offset) = odd_line_ends(change).first() {
        let before = &change.after.bytes().unwrap_or_default()[..offset];
        let line = memchr_iter(b'\n', before).count() + 1;
        findings.push(Finding {
            severity: Severity::Warning,
            ..LINE_ENDS.at(file, line, english!("onec.line-ends"))
        });
    }
    findings
}

/// The content with the findings of [`check`] mended. Returns `None` if nothing needs mending, or
/// if the file is not UTF-8.
pub fn repaired(change: &FileChange) -> Option<Vec<u8>> {
    let text = str::from_utf8(change.after.bytes()?).ok()?;
    if unmarked_utf16(change).is_some() {
        return None;
    }
    let dashes = dashes(change);
    let odd_ends = odd_line_ends(change);
    let mut mended = String::from(if lacks_bom(change) { BOM_TEXT } else { "" });
    let mut end = 0;
    for (whole, number) in text.split_inclusive('\n').zip(1..) {
        end += whole.len();
        let line = whole
            .strip_suffix("\r\n")
            .or(whole.strip_suffix('\n'))
            .unwrap_or(whole);
        let has_dash = dashes.binary_search_by_key(&number, |(at, _)| *at).is_ok();
        for (stretch, piece) in stretches(line) {
            if has_dash && stretch != Stretch::String {
                mended.push_str(&piece.replace(DASHES, "-"));
            } else {
                mended.push_str(piece);
            }
        }
        let mut line_end = &whole[line.len()..];
        if odd_ends.binary_search(&(end - 1)).is_ok() {
            line_end = if line_end == "\n" { "\r\n" } else { "\n" };
        }
        mended.push_str(line_end);
    }
    (mended != text).then(|| mended.into_bytes())
}

/// Designer starts every file with a byte order mark, and EDT starts none with it. The path tells
/// them apart, since EDT has no `Ext` folders.
fn lacks_bom(change: &FileChange) -> bool {
    let file = &change.path;
    let bytes = change.after.bytes().unwrap_or_default();
    if bytes.is_empty() || bytes.starts_with(BOM_TEXT.as_bytes()) {
        return false;
    }
    let in_ext = file.split('/').any(|folder| folder == "Ext");
    match path::extension(file).as_str() {
        // A mark before `#!` would stop the script from starting.
        "os" => !bytes.starts_with(b"#!"),
        "bsl" => in_ext || !(is_in_configuration(file) || is_external_in_edt(file)),
        "xml" => {
            head_has(bytes, "<MetaDataObject") || (in_ext && head_has(bytes, "http://v8.1c.ru/"))
        }
        _ => false,
    }
}

fn is_in_configuration(file: &str) -> bool {
    layout::owner_of(file).is_some() || path::file_name(path::parent(file)) == "Configuration"
}

/// EDT keeps external processors and reports in projects that have no configuration.
fn is_external_in_edt(file: &str) -> bool {
    file.contains("src/ExternalDataProcessors/") || file.contains("src/ExternalReports/")
}

fn head_has(bytes: &[u8], text: &str) -> bool {
    memmem::find(&bytes[..bytes.len().min(1000)], text.as_bytes()).is_some()
}

/// The added lines that have a dash outside their strings, with the first such dash.
fn dashes(change: &FileChange) -> Vec<(usize, char)> {
    // In UTF-8 all four dashes start with this byte, which no Russian letter has.
    if !layout::is_module(&change.path)
        || memchr::memchr(0xE2, change.after.bytes().unwrap_or_default()).is_none()
    {
        return Vec::new();
    }
    change
        .diff()
        .added()
        .filter_map(|(number, line)| Some((number, first_dash_outside_strings(line)?)))
        .collect()
}

fn first_dash_outside_strings(line: &str) -> Option<char> {
    stretches(line)
        .filter(|(stretch, _)| *stretch != Stretch::String)
        .flat_map(|(_, text)| text.chars())
        .find(|c| DASHES.contains(c))
}

/// The offset of each line end that differs from the file's earlier style, or else from most of its
/// lines. A file that mixed both styles before the change has no odd line ends.
fn odd_line_ends(change: &FileChange) -> Vec<usize> {
    let (crlf, lf) = line_ends(&change.path, change.after.bytes().unwrap_or_default());
    if crlf.is_empty() || lf.is_empty() {
        return Vec::new();
    }
    let (was_crlf, was_lf) = line_ends(&change.path, change.before.bytes().unwrap_or_default());
    match (was_crlf.is_empty(), was_lf.is_empty()) {
        (false, false) => Vec::new(),
        (false, true) => lf,
        // Git and the client hand over earlier content with LF whatever the disk held, so that
        // proves nothing.
        _ if lf.len() <= crlf.len() => lf,
        _ => crlf,
    }
}

/// The offsets of the line ends with CR, and of those without. In XML only line ends between tags
/// count, since the platform writes a text value with the line ends that the value has.
fn line_ends(file: &str, bytes: &[u8]) -> (Vec<usize>, Vec<usize>) {
    let is_module = layout::is_module(file);
    if memchr::memchr(b'\r', bytes).is_none()
        || (!is_module && memmem::find(bytes, b"<![CDATA[").is_some())
    {
        return Default::default();
    }
    let ends = memchr_iter(b'\n', bytes).filter(|at| is_module || is_between_tags(bytes, *at));
    ends.partition(|at| bytes[..*at].ends_with(b"\r"))
}

fn is_between_tags(bytes: &[u8], at: usize) -> bool {
    let before = bytes[..at].strip_suffix(b"\r").unwrap_or(&bytes[..at]);
    if !before.ends_with(b">") {
        return false;
    }
    match bytes[at..].trim_ascii_start() {
        // A line end between `<a>` and `</a>` is the element's value.
        [b'<', b'/', ..] => ends_with_closed_element(before),
        after => after.starts_with(b"<"),
    }
}

fn ends_with_closed_element(bytes: &[u8]) -> bool {
    let line = bytes
        .rsplit(|byte| *byte == b'\n')
        .next()
        .unwrap_or_default();
    bytes.ends_with(b"/>")
        || memchr::memrchr(b'<', line).is_some_and(|open| line[open..].starts_with(b"</"))
}
