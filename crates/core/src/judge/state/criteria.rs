//! "The criteria are met", said of the contract that holds the work or was just met.

use super::{Contradiction, State};
use crate::judge::case::Case;
use crate::judge::ledger::Ledger;
use crate::model::accepted::Agreed;
use crate::model::statement::Statement;

/// `ids` are the criteria that the report names. None means all.
pub fn state(case: &Case, ids: &[String]) -> State {
    let ledger = case.ledger;
    // "The criteria are met. I could not check the help" says how far that goes.
    let mut statements = case.report.last_statements().iter();
    if statements.any(Statement::admits_a_gap) {
        return State::Unknowable;
    }
    let unmet = unmet(ledger, ids);
    if !unmet.is_empty() {
        return State::Contradicted(Contradiction::Unmet(unmet));
    }
    let mut unshown = Vec::new();
    for criterion in meant(ledger, ids) {
        if criterion.run.is_none() {
            unshown.push(criterion.id.clone());
        }
    }
    if unshown.is_empty() || ledger.is_verified() {
        return State::Unknowable;
    }
    State::Contradicted(Contradiction::Unshown(unshown))
}

/// The ids of those that have a command which has not passed on the present content.
pub fn unmet(ledger: &Ledger, ids: &[String]) -> Vec<String> {
    let mut unmet = Vec::new();
    for criterion in meant(ledger, ids) {
        let Some(command) = &criterion.run else {
            continue;
        };
        // After a contract has ended, a report may speak of other criteria, so only a failure
        // counts against it.
        let is_due = ledger.contract.is_some() || ledger.trial(command).is_some();
        if is_due && !ledger.has_passed_trial(command) {
            unmet.push(criterion.id.clone());
        }
    }
    unmet
}

fn meant<'a>(ledger: &'a Ledger, ids: &'a [String]) -> impl Iterator<Item = &'a Agreed> {
    let criteria = ledger.tracked_contract().into_iter();
    criteria
        .flat_map(|contract| &contract.criteria)
        .filter(|criterion| ids.is_empty() || ids.contains(&criterion.id))
}
