//! The hygiene layer: faults in the changed lines of any text file, which no test may ever reach.

mod characters;
mod excerpt;
mod syntax;
#[cfg(test)]
mod tests;

use harness_core::model::change::Kind;
use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::messages::english;
use harness_core::model::path;
use harness_core::read::change::{Content, FileChange, on_each_change};
use harness_core::read::file_kind;

pub use self::characters::invisible;
use super::checker::Checker;

/// How much YAML and TOML one hook parses. TOML takes about a second for 4 MB.
const HOOK_PARSED_BYTES: usize = 1536 << 10;

const fn rule(id: &'static str, scope: &'static str, summary: &'static str) -> Rule {
    Rule {
        id,
        layer: Layer::Hygiene,
        scope,
        severity: Severity::Error,
        summary,
    }
}

pub const ENCODING: Rule = rule(
    "qg:HYG-ENCODING",
    "file-encoding",
    "bytes that are not UTF-8",
);
pub const CONTROL: Rule = rule("qg:HYG-CTRL", "file-encoding", "a control character");
pub const BIDI: Rule = rule(
    "qg:HYG-BIDI",
    "file-encoding",
    "a character that reorders the line on screen",
);
pub const LINE_ENDS: Rule = rule("qg:HYG-EOL", "file-encoding", "CRLF and LF newly mixed");
const CONFLICT: Rule = rule(
    "qg:HYG-CONFLICT",
    "conflict-markers",
    "a merge conflict that was left in the file",
);
const SYNTAX: Rule = rule(
    "qg:HYG-SYNTAX",
    "data-syntax",
    "JSON, TOML or YAML that no longer parses",
);

pub fn rules(checker: &dyn Checker) -> Vec<&'static Rule> {
    [
        &[&ENCODING, &CONTROL, &BIDI, &LINE_ENDS],
        checker.hygiene_rules().0,
        &[&CONFLICT, &SYNTAX],
    ]
    .concat()
}

/// What a hook found, and the files whose syntax it had no time for.
pub struct HookFindings {
    pub findings: Vec<Finding>,
    pub unparsed: Vec<String>,
}

/// As [`check`] on each file, but the largest YAML and TOML files may stay unparsed.
pub fn check_in_a_hook(checker: &dyn Checker, changes: &[FileChange]) -> HookFindings {
    let unparsed = too_costly(changes, HOOK_PARSED_BYTES);
    let findings = on_each_change(changes, |change| {
        let parses = !unparsed.contains(&change.path);
        check_file(change, |change| rules_of_its_kind(checker, change), parses)
    });
    HookFindings {
        findings: findings.concat(),
        unparsed,
    }
}

/// The files that are left once the cheapest have taken up `room` bytes of parsing.
fn too_costly(changes: &[FileChange], room: usize) -> Vec<String> {
    let mut costs = on_each_change(changes, |change| (syntax::cost(change), &change.path));
    costs.sort_unstable();
    let mut total = 0;
    let mut left = Vec::new();
    for (cost, file) in costs {
        total += cost;
        if total > room {
            left.push(file.clone());
        }
    }
    left
}

pub fn check(checker: &dyn Checker, change: &FileChange) -> Vec<Finding> {
    check_file(change, |change| rules_of_its_kind(checker, change), true)
}

fn rules_of_its_kind(checker: &dyn Checker, change: &FileChange) -> Vec<Finding> {
    match change.kind {
        Kind::Onec => checker.hygiene(change),
        _ => usual_rules(change),
    }
}

fn usual_rules(change: &FileChange) -> Vec<Finding> {
    invisible(change)
        .into_iter()
        .chain(characters::line_ends(change))
        .collect()
}

fn check_file(
    change: &FileChange,
    character_rules: impl Fn(&FileChange) -> Vec<Finding>,
    parses: bool,
) -> Vec<Finding> {
    if change.after.bytes().is_none()
        || change.is_opaque()
        || (change.kind != Kind::Onec && file_kind::is_sample(&change.path))
    {
        return Vec::new();
    }
    // Read in the wrong encoding, every line would have some fault.
    if let Some(finding) = characters::encoding(change) {
        return vec![finding];
    }
    let mut findings = character_rules(change);
    match conflict_marker(change) {
        None if parses => findings.extend(syntax::check(change)),
        conflict => findings.extend(conflict),
    }
    findings
}

/// Whether every rule finds its defect in a known-bad sample. A clean verdict means nothing without
/// this.
pub fn sentinel(checker: &dyn Checker) -> bool {
    let samples: [(&str, &[u8]); 3] = [
        ("a.c", b"\xFF"),
        (
            "a.c",
            "<<<<<<< a\n\u{1}\r\n\u{202E}\n>>>>>>> b\n".as_bytes(),
        ),
        ("a.json", b"{"),
    ];
    let mut findings = Vec::new();
    for (file, bytes) in samples {
        let change = FileChange::new(
            file,
            Kind::Code,
            Content::Absent,
            Content::Bytes(bytes.to_vec()),
        );
        findings.extend(check(checker, &change));
    }
    findings.extend(check(checker, &checker.hygiene_rules().1));
    rules(checker)
        .iter()
        .all(|rule| findings.iter().any(|finding| finding.rule == rule.id))
}

/// `=======` alone underlines headings, so it takes an opening and a closing marker. A manual may
/// show both in a fence.
fn conflict_marker(change: &FileChange) -> Option<Finding> {
    memchr::memmem::find(change.after.bytes()?, b"<<<<<<<")?;

    let diff = change.diff();
    let (line, _) = diff.added().find(|(_, line)| is_marker(line, "<<<<<<<"))?;
    let closed = diff
        .after
        .lines()
        .skip(line)
        .any(|line| is_marker(line, ">>>>>>>"));
    let fences = diff
        .after
        .lines()
        .take(line)
        .filter(|line| line.trim_start().starts_with("```"))
        .count();
    let shown = fences % 2 == 1 && path::extension(&change.path).starts_with("md");
    if !closed || shown {
        return None;
    }
    Some(CONFLICT.at(&change.path, line, english!("hygiene.conflict")))
}

fn is_marker(line: &str, mark: &str) -> bool {
    line.strip_prefix(mark)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}
