//! The comments by which a project has already accepted a finding in EDT or BSL Language Server.

use std::ops::RangeInclusive;

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;

use super::CheckedFile;
use super::catalogue::Antipattern;
use crate::bsl::Module;

struct Marker<'a> {
    check: &'a str,
    line: usize,
    covers: RangeInclusive<usize>,
}

impl Marker<'_> {
    fn accepts(&self, pattern: &Antipattern, line: usize) -> bool {
        self.covers.contains(&line) && pattern.markers.contains(&self.check)
    }
}

/// Drops the findings that a marker accepts. A marker that the change itself adds leaves a warning,
/// so that nothing is silenced unseen.
pub fn apply(
    hits: Vec<(&Antipattern, Finding)>,
    module: &Module,
    source: &CheckedFile,
) -> Vec<Finding> {
    let wanted = hits.iter().any(|(pattern, _)| !pattern.markers.is_empty());
    let markers = if wanted { find(module) } else { Vec::new() };
    let mut findings = Vec::new();
    for (pattern, mut finding) in hits {
        let accepting = markers
            .iter()
            .find(|marker| marker.accepts(pattern, finding.line));
        if let Some(marker) = accepting {
            if !is_added(source, marker.line) {
                continue;
            }
            finding.severity = Severity::Warning;
            finding.message = english!("onec.accepted", message = finding.message);
        }
        findings.push(finding);
    }
    findings
}

/// Whether a marker accepts a finding of this pattern on this line.
pub fn accepts(module: &Module, pattern: &Antipattern, line: usize) -> bool {
    find(module)
        .iter()
        .any(|marker| marker.accepts(pattern, line))
}

fn is_added(source: &CheckedFile, line: usize) -> bool {
    let hunks = source.hunks.unwrap_or_default();
    hunks.iter().any(|hunk| hunk.added.contains(&(line - 1)))
}

fn find<'a>(module: &Module<'a>) -> Vec<Marker<'a>> {
    let mut markers: Vec<Marker> = Vec::new();
    for (line, text) in (1..).zip(module.text.lines()) {
        let Some((code, comment)) = text.split_once("//") else {
            continue;
        };
        let trailing = !code.trim_start_matches('\u{FEFF}').trim().is_empty();
        if let Some((_, checks)) = comment.split_once("@skip-check") {
            let covers = covered(module, line, trailing);
            let checks = checks
                .split([' ', '\t', ','])
                .filter(|check| check.contains('-'));
            markers.extend(checks.map(|check| Marker {
                check,
                line,
                covers: covers.clone(),
            }));
        }
        for switch in comment
            .split("BSLLS:")
            .skip(1)
            .filter_map(|rest| rest.split_whitespace().next())
        {
            match switch.split_once('-') {
                Some((check, "off" | "выкл")) => {
                    markers.push(Marker {
                        check,
                        line,
                        covers: line..=if trailing { line } else { usize::MAX },
                    });
                }
                Some((check, "on" | "вкл")) => {
                    let open = markers
                        .iter_mut()
                        .rfind(|open| open.check == check && open.covers.contains(&line));
                    if let Some(open) = open {
                        open.covers = open.line..=line;
                    }
                }
                _ => {}
            }
        }
    }
    markers
}

/// The lines of the statement, block or method that a comment stands above or beside.
fn covered(module: &Module, line: usize, trailing: bool) -> RangeInclusive<usize> {
    let after = module
        .statements
        .partition_point(|statement| statement.line <= line);
    let method = module.methods.get(
        module
            .methods
            .partition_point(|method| *method.lines.start() < line),
    );
    let next = module
        .statements
        .get(after)
        .map_or(usize::MAX, |next| next.line);
    if let Some(method) = method.filter(|method| {
        *method.lines.start() < next && (!trailing || method.lines.contains(&line))
    }) {
        return method.lines.clone();
    }
    let statement = module.statements.get(if trailing {
        after.saturating_sub(1)
    } else {
        after
    });
    statement.map_or(line..=line, |statement| {
        let last = &module.statements[statement.body.end - 1];
        let end = module
            .tokens
            .get(last.tokens.end)
            .map_or(usize::MAX, |next| next.line);
        // Without a `;` the next token belongs to the next statement.
        let following = module
            .statements
            .get(statement.body.end)
            .map_or(usize::MAX, |next| next.line - 1);
        statement.line..=end.min(following).max(statement.line)
    })
}
