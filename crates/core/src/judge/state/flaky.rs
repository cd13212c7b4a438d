//! Tests that failed and then passed, with nothing changed in between.

use super::Contradiction;
use crate::judge::case::Case;
use crate::judge::failures::repeats;
use crate::judge::ledger::{Ledger, Ran};
use crate::model::activity::Activity;
use crate::model::run::{Outcome, RunKind};

pub fn find(case: &Case, files: &[String]) -> Option<Contradiction> {
    let ledger = case.ledger;
    let evidence = case.evidence_for(files);
    let mut runs: Vec<&Ran> = ledger.runs.iter().collect();
    runs.retain(|ran| {
        evidence
            .fresh
            .iter()
            .any(|run| std::ptr::eq(*run, &ran.run))
    });
    for (at, failed) in runs.iter().enumerate() {
        if failed.run.kind != RunKind::Test || failed.run.outcome != Outcome::Failed {
            continue;
        }
        if !runs[at + 1..]
            .iter()
            .any(|later| is_lucky_retry(ledger, later, failed))
        {
            continue;
        }
        if failed.run.failures.is_empty() {
            return Some(Contradiction::Flaky(vec![failed.run.command_line()]));
        }
        return Some(Contradiction::Flaky(failed.run.failures.clone()));
    }
    None
}

fn is_lucky_retry(ledger: &Ledger, later: &Ran, failed: &Ran) -> bool {
    if later.run.outcome != Outcome::Passed || later.at <= ledger.turn_start {
        return false;
    }
    let is_retry = if failed.run.failures.is_empty() {
        later.run.is_same_command(&failed.run)
    } else {
        repeats(&later.run, &failed.run)
    };
    let mut activities = ledger.activities.iter();
    let was_set_up =
        activities.any(|(at, activity)| *activity == Activity::SetUp && *at > failed.at);
    is_retry && later.run.variables == failed.run.variables && !was_set_up
}
