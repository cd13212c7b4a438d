//! What stands between a pending change and its release.

use serde::Serialize;

use super::receipts::{self, Receipts};
use crate::judge::depth::Depth;
use crate::model::class::Class;
use crate::model::finding::{Finding, Severity};
use crate::model::run::{Outcome, Run, RunKind};
use crate::model::settings::{Check, Settings};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "need", rename_all = "kebab-case")]
pub enum Need {
    /// A finding to mend.
    Repair {
        finding: Finding,
    },
    /// A check that failed at this content, with the failures that are new.
    Pass {
        run: Run,
    },
    /// A required check, in full. `stale` names the files that changed after it last passed.
    Check {
        name: String,
        command: String,
        stale: Vec<String>,
    },
    /// Any passed run. `last` is the newest attempt, and `stale` what changed after it.
    Run {
        suggestion: Option<String>,
        last: Option<Run>,
        stale: Vec<String>,
    },
    Verifier,
    /// A criterion of the accepted contract. `failed` says that it was run at this content.
    Criterion {
        id: String,
        command: String,
        failed: bool,
    },
    /// The contract's criteria were edited after it was accepted.
    Acceptance {
        file: String,
    },
}

impl Need {
    /// The cause in a few words, for the journal.
    pub fn summary(&self) -> String {
        match self {
            Self::Repair { finding } => format!("{} {}", finding.rule, finding.path),
            Self::Pass { run } => format!("failed: {}", run.command),
            Self::Check { command, .. } => format!("not run in full: {command}"),
            Self::Run { .. } => "no passed run".to_owned(),
            Self::Verifier => "no verifier".to_owned(),
            Self::Criterion { id, command, .. } => format!("{id} not met: {command}"),
            Self::Acceptance { file } => format!("edited after its acceptance: {file}"),
        }
    }
}

/// The required checks that a change of this depth has to pass.
pub fn required_checks<'a>(receipts: Receipts, depth: &Depth, settings: &'a Settings) -> Vec<&'a Check> {
    let required = settings.checks.iter().filter(|check| check.required && depth.class >= Class::C2);
    required.filter(|check| receipts.applies(check)).collect()
}

pub fn of(
    receipts: Receipts,
    depth: &Depth,
    findings: &[Finding],
    settings: &Settings,
    old_failures: &[String],
) -> Vec<Need> {
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    let mut needs: Vec<Need> = errors.map(|finding| Need::Repair { finding: finding.clone() }).collect();
    if depth.class == Class::C0 {
        return needs;
    }
    let (repairs, runs) = (needs.len(), receipts.current(None));
    let failed = crate::judge::failures::open_failures(&runs, old_failures);
    for run in &failed {
        let failures = run.failures.iter().filter(|name| !old_failures.contains(name)).cloned().collect();
        needs.push(Need::Pass { run: Run { failures, ..(*run).clone() } });
    }
    for check in required_checks(receipts, depth, settings) {
        if !receipts.has_passed(check, old_failures)
            && !failed.iter().any(|run| receipts::is_run_of(run, check))
        {
            let earlier = receipts
                .newest(Some(check), |run| run.outcome == Outcome::Passed && receipts::is_run_of(run, check));
            let stale = earlier.map(|(_, stale)| stale).unwrap_or_default();
            needs.push(Need::Check { name: check.name.clone(), command: check.run.clone(), stale });
        }
    }
    if needs.len() == repairs && !runs.iter().any(|run| run.passes_but_for(old_failures)) {
        needs.push(any_run(receipts, settings));
    }
    if settings.gate.verifier_from.is_some_and(|from| depth.class >= from) && !receipts.is_verified() {
        needs.push(Need::Verifier);
    }
    needs
}

fn any_run(receipts: Receipts, settings: &Settings) -> Need {
    let newest = receipts.newest(None, |run| run.kind.is_check()).or_else(|| receipts.newest(None, |_| true));
    let typed = |run: &&Run| run.kind.is_check() && run.kind != RunKind::Verifier && run.doubt.is_none();
    let seen = receipts.state.receipts.iter().flat_map(|receipt| &receipt.runs).rfind(typed);
    let configured =
        settings.checks.iter().filter(|check| receipts.applies(check)).min_by_key(|check| !check.required);
    let built_in = receipts.is_all_onec().then(|| "harness check".to_owned());
    let suggestion =
        configured.map(|check| check.run.clone()).or(built_in).or_else(|| seen.map(Run::command_line));
    let (last, stale) = newest.map(|(run, stale)| (Some(run.clone()), stale)).unwrap_or_default();
    Need::Run { suggestion, last, stale }
}
