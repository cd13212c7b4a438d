//! What the layers of hygiene and of code find and record.

use harness_core::model::change::Kind;
use harness_core::model::class::Layer;
use harness_core::model::messages::english;
use harness_core::model::progress::Progress;
use harness_core::read::change::Content;

use crate::check::checker::LayerOutcome;
use crate::check::commands::CommandResult;
use crate::check::evidence::{EvidenceRecord, proof};
use crate::check::subject::CheckSubject;
use crate::check::{hygiene, weakened};
use crate::session::Session;

pub fn hygiene(subject: &CheckSubject, progress: &dyn Progress) -> LayerOutcome {
    progress.stage("hygiene", subject.paths().len());
    let results = subject.map(|file| {
        progress.step();
        let is_unread = file.is_opaque() && file.after != Content::Absent;
        (
            hygiene::check(subject.checker, file),
            is_unread.then(|| file.path.clone()),
        )
    });
    let mut outcome = LayerOutcome::default();
    let mut unread = Vec::new();
    for (findings, unread_file) in results {
        outcome.findings.extend(findings);
        unread.extend(unread_file);
    }
    outcome.records = proof::applied(&hygiene::rules(subject.checker), &outcome.findings);
    outcome.records.extend(proof::too_large(&unread));
    for file in unread {
        outcome.warnings.push(english!("warning.too-large", file));
    }
    outcome
}

pub fn code(
    subject: &CheckSubject,
    session: Option<&Session>,
    checks: &[CommandResult],
) -> LayerOutcome {
    let mut findings = weakened::check(
        &subject.changes,
        subject.settings,
        session.map(Session::ledger),
    );
    findings.extend(
        subject
            .settings_change
            .iter()
            .flat_map(|(before, after)| weakened::settings::check(before, after)),
    );
    let mut records = proof::applied(weakened::RULES, &findings);
    records.extend(checks.iter().map(CommandResult::record));
    let mut warnings = Vec::new();
    let mut changes = subject.changes.iter();
    if checks.is_empty() && changes.any(|change| change.kind == Kind::Code && change.needs_a_run())
    {
        records.push(
            EvidenceRecord::skipped(Layer::Code, "no_check_configured").with("scope", "tests"),
        );
        warnings.push(english!("warning.no-check").to_owned());
    }
    LayerOutcome {
        findings,
        records,
        warnings,
    }
}
