//! The checks on the page, as the judge finds them on the work tree.

use std::path::Path;

use harness_core::judge::ledger::Ran;
use harness_core::judge::{self, Case, Ledger, Moment, NeedKind, Report};
use harness_core::model::class::Class;
use harness_core::model::run::{Outcome, RunKind};
use harness_core::model::settings::{Check, Settings};
use harness_core::order;
use harness_core::read::shell::CheckMatcher;
use harness_gate::session::branch::joint_ledger::WitnessedRun;
use harness_gate::sys::git::Git;
use serde::Serialize;

use super::privacy::Privacy;

#[derive(Serialize)]
pub struct RunResult {
    pub command: String,
    pub kind: RunKind,
    pub outcome: Outcome,
    pub failures: Vec<String>,
    /// The branch's own files were as they are now, on an older base.
    pub before_rebase: bool,
}

/// The required checks that have neither passed nor failed.
pub fn not_run(ledger: &Ledger, settings: &Settings) -> Vec<Check> {
    let report = Report::default();
    // The page lists every required check, whatever the depth.
    let case = Case::new(ledger, settings, &report, Class::C3);
    let mut checks = Vec::new();
    for gap in judge::gaps(&case, Moment::Report) {
        if let NeedKind::Check(check) = gap.need.kind
            && gap.state.failed_run().is_none()
        {
            checks.push(check);
        }
    }
    checks
}

/// The runs with a known outcome on the final content, oldest first. `ledger` has one run for each
/// of `runs`.
pub fn final_runs<'a>(
    ledger: &Ledger,
    runs: &'a [WitnessedRun],
    settings: &Settings,
) -> Vec<&'a WitnessedRun> {
    let mut finals = Vec::new();
    for (ran, witnessed) in ledger.runs.iter().zip(runs) {
        if ran.run.outcome != Outcome::Unknown
            && !witnessed.seen.is_empty()
            && is_final(ledger, ran, settings)
        {
            finals.push(witnessed);
        }
    }
    // A program's command line may hold anything, so programs are listed only where no check ran.
    if finals.iter().any(|witnessed| witnessed.run.kind.is_check()) {
        finals.retain(|witnessed| witnessed.run.kind.is_check());
    }
    finals
}

/// The run of a configured check outlives a change outside the check's `paths`.
fn is_final(ledger: &Ledger, ran: &Ran, settings: &Settings) -> bool {
    let matcher = CheckMatcher::default();
    ledger.is_fresh(ran)
        || settings.checks.iter().any(|check| {
            ledger.applies(check)
                && ledger.is_fresh_for(ran, |path| check.covers(path))
                && matcher.is_run_of(&ran.run, check)
        })
}

/// The last result of each command, failures first.
pub fn results(
    runs: &[&WitnessedRun],
    root: &Path,
    fork: &str,
    privacy: &Privacy,
) -> Vec<RunResult> {
    let mut results: Vec<RunResult> = Vec::new();
    for WitnessedRun { run, head, .. } in runs.iter().rev() {
        let command = privacy.text(&run.command_line());
        if results.iter().any(|known| known.command == command) {
            continue;
        }
        let before_rebase = match (Git::around(root), head) {
            (Some(git), Some(head)) => !git.is_ancestor(fork, head),
            _ => false,
        };
        results.push(RunResult {
            command,
            kind: run.kind,
            outcome: run.outcome,
            failures: run
                .failures
                .iter()
                .map(|failure| privacy.text(failure))
                .collect(),
            before_rebase,
        });
    }
    order::sort_by_key(&mut results, |result| {
        (result.outcome == Outcome::Passed, result.kind)
    });
    results
}
