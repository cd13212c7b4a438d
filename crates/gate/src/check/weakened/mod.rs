//! Green for the wrong reason: a change that makes the checks pass by asking less of the code.

mod definitions;
mod lost_tests;
pub mod settings;
#[cfg(test)]
mod tests;

use harness_core::judge::ledger::Ledger;
use harness_core::model::change::Kind;
use harness_core::model::class::Layer;
use harness_core::model::finding::{Easing, Finding, Rule, Severity};
use harness_core::model::messages::english;
use harness_core::model::path;
use harness_core::model::settings::Settings;
use harness_core::read::change::{Content, FileChange, on_each_change};
use harness_core::read::file_kind;
use harness_core::read::inventory;
use harness_core::read::secrets::excerpt;

const START_BYTES: usize = 16 * 1024;

const fn rule(id: &'static str, summary: &'static str) -> Rule {
    Rule {
        id,
        layer: Layer::Code,
        scope: "weakened-checks",
        severity: Severity::Error,
        summary,
    }
}

const SKIPPED: Rule = rule("qg:WEAK-SKIP", "a test that ran before is skipped");
const DELETED: Rule = rule(
    "qg:WEAK-DELETE",
    "a test was deleted while the code that it tested stays",
);
const EMPTIED: Rule = rule("qg:WEAK-EMPTY", "a test no longer asserts anything");
const NEUTERED: Rule = rule("qg:WEAK-CHECK", "a check's definition can no longer fail");
const BYPASS: Rule = rule(
    "qg:WEAK-BYPASS",
    "a commit or a push that went round the project's git hooks",
);

pub const RULES: &[&Rule] = &[&SKIPPED, &DELETED, &EMPTIED, &NEUTERED, &BYPASS];

/// A finding that a session has waived with a reason is only a warning. So is a deleted test
/// outside a session: nothing there shows whether the test was failing, and most deleted tests go
/// with the code that they tested.
pub fn check(
    changes: &[FileChange],
    settings: &Settings,
    session: Option<&Ledger>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for command in session.iter().flat_map(|ledger| &ledger.bypasses) {
        let message = english!("eased.bypass", command = excerpt(command, 80));
        findings.push(BYPASS.at("", 1, message).easing(Easing::Bypassed, []));
    }
    findings.extend(lost_tests::check(changes, &settings.tests));
    findings.extend(
        on_each_change(changes, definitions::check)
            .into_iter()
            .flatten(),
    );
    for finding in &mut findings {
        let is_excused = match session {
            Some(ledger) => ledger.waived.contains(&finding.identity()),
            None => finding.rule == DELETED.id,
        };
        if is_excused {
            finding.severity = Severity::Warning;
        }
    }
    findings
}

/// Whether the file has a test that a later change could skip or delete.
pub fn holds_tests(file: &str, content: &Content) -> bool {
    // Rust keeps tests beside the code.
    if !file_kind::is_test(file) && path::extension(file) != "rs" {
        return false;
    }
    let Some(Ok(text)) = content.bytes().map(str::from_utf8) else {
        return false;
    };
    // Nearly every such file has a test at its start.
    let start = &text[..text.floor_char_boundary(START_BYTES)];
    !inventory::tests(start).is_empty()
        || start.len() < text.len() && !inventory::tests(text).is_empty()
}

/// Whether every rule finds its defect in a known-bad sample.
pub fn sentinel() -> bool {
    let mut ledger = Ledger::default();
    ledger.bypasses.push("git commit --no-verify".to_owned());
    let samples = [
        (
            "a_test.js",
            "it('a', () => expect(a))\nit('b', () => expect(b))\nit('c', () => expect(c))",
            "xit('a', () => expect(a))\nit('b', () => {})",
        ),
        ("Makefile", "a:", "a:\n.IGNORE:"),
    ];

    let changes = samples.map(|(file, before, after)| {
        FileChange::new(
            file,
            Kind::Code,
            Content::Bytes(before.into()),
            Content::Bytes(after.into()),
        )
    });
    let findings = check(&changes, &Settings::default(), Some(&ledger));
    RULES
        .iter()
        .all(|rule| findings.iter().any(|finding| finding.rule == rule.id))
}
