//! The hygiene layer: faults in the changed lines of any text file, which no test may ever reach.

mod characters;
mod syntax;
#[cfg(test)]
mod tests;

use crate::judge::depth::Layer;
use crate::model::finding::{Finding, Rule, Severity};
use crate::model::path;
use crate::onec::hygiene as onec;
use crate::read::change::{Content, FileChange, Kind};
use crate::read::file_kind;

const fn rule(id: &'static str, scope: &'static str, summary: &'static str) -> Rule {
    Rule { id, layer: Layer::Hygiene, scope, severity: Severity::Error, summary }
}

pub const ENCODING: Rule = rule("qg:HYG-ENCODING", "file-encoding", "bytes that are not UTF-8");
pub const CONTROL: Rule = rule("qg:HYG-CTRL", "file-encoding", "a control character");
pub const BIDI: Rule = rule("qg:HYG-BIDI", "file-encoding", "a character that reorders the line on screen");
pub const LINE_ENDS: Rule = rule("qg:HYG-EOL", "file-encoding", "CRLF and LF newly mixed");
const CONFLICT: Rule =
    rule("qg:HYG-CONFLICT", "conflict-markers", "a merge conflict that was left in the file");
const SYNTAX: Rule = rule("qg:HYG-SYNTAX", "data-syntax", "JSON, TOML or YAML that no longer parses");

pub const RULES: &[&Rule] =
    &[&ENCODING, &CONTROL, &BIDI, &LINE_ENDS, &onec::BOM, &onec::DASH, &CONFLICT, &SYNTAX];

pub fn check(change: &FileChange) -> Vec<Finding> {
    if change.after.bytes().is_none()
        || change.is_opaque()
        || (change.kind != Kind::Onec && file_kind::is_sample(&change.path))
    {
        return Vec::new();
    }
    // Read in the wrong encoding, every line would have some fault.
    let is_onec = change.kind == Kind::Onec;
    if let Some(finding) =
        characters::encoding(change).or_else(|| is_onec.then(|| onec::unmarked_utf16(change))?)
    {
        return vec![finding];
    }
    let mut findings = characters::invisible(change);
    findings.extend(if is_onec {
        onec::check(change)
    } else {
        Vec::from_iter(characters::line_ends(change))
    });
    findings.extend(conflict_marker(change).or_else(|| syntax::check(change)));
    findings
}

/// Whether every rule finds its defect in a known-bad sample. A clean verdict means nothing without this.
pub fn sentinel() -> bool {
    let samples: [(&str, &[u8]); 3] =
        [("a.c", b"\xFF"), ("a.c", "<<<<<<< a\n\u{1}\r\n\u{202E}\n>>>>>>> b\n".as_bytes()), ("a.json", b"{")];
    let change = |(file, bytes): &(&str, &[u8]), kind| {
        FileChange::new(*file, kind, Content::Absent, Content::Bytes(bytes.to_vec()))
    };
    let mut findings: Vec<Finding> =
        samples.iter().flat_map(|sample| check(&change(sample, Kind::Code))).collect();
    findings.extend(check(&change(&onec::SAMPLE, Kind::Onec)));
    RULES.iter().all(|rule| findings.iter().any(|finding| finding.rule == rule.id))
}

/// `=======` alone underlines headings, so it takes an opening and a closing marker. A manual may show both in a fence.
fn conflict_marker(change: &FileChange) -> Option<Finding> {
    memchr::memmem::find(change.after.bytes()?, b"<<<<<<<")?;
    let marker = |line: &str, mark: &str| {
        line.strip_prefix(mark).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let diff = change.diff();
    let (line, _) = diff.added().find(|(_, line)| marker(line, "<<<<<<<"))?;
    let closed = diff.after.lines().skip(line).any(|line| marker(line, ">>>>>>>"));
    let fences = diff.after.lines().take(line).filter(|line| line.trim_start().starts_with("```")).count();
    let shown = fences % 2 == 1 && path::extension(&change.path).starts_with("md");
    (closed && !shown).then(|| CONFLICT.at(&change.path, line, "a merge conflict is left in the file"))
}
