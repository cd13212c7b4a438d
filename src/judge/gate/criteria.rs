//! What an accepted contract asks of the present content.

use super::needs::Need;
use super::receipts::Receipts;
use crate::check::evidence::{Record, proof};
use crate::model::accepted::{Accepted, Agreed};
use crate::model::run::Outcome;

fn runnable(receipts: Receipts<'_>) -> impl Iterator<Item = (&Agreed, &str)> {
    receipts.state.contract.iter().flat_map(Accepted::runnable)
}

/// Each criterion whose command has not passed at the present content. Having failed before the change is no excuse.
pub fn unmet(receipts: Receipts) -> Vec<Need> {
    let need = |(criterion, command): (&Agreed, &str)| {
        let outcome = receipts.trial(command);
        (outcome != Some(Outcome::Passed)).then(|| Need::Criterion {
            id: criterion.id.clone(),
            command: command.to_owned(),
            failed: outcome.is_some(),
        })
    };
    runnable(receipts).filter_map(need).collect()
}

/// The records of the criteria that have passed.
pub fn met(receipts: Receipts) -> Vec<Record> {
    let passed = runnable(receipts).filter(|(_, command)| receipts.trial(command) == Some(Outcome::Passed));
    passed.map(|(criterion, command)| proof::command(&criterion.id, command, true)).collect()
}

/// The records of the criteria that no command proves. `verified` is a verifier's PASS, which covers them.
pub fn unproven(contract: Option<&Accepted>, verified: bool) -> Vec<Record> {
    let record = |criterion: &Agreed| {
        let reason = match criterion.run {
            None => "no_command",
            Some(_) if criterion.passed_before => "passed_before_the_change",
            Some(_) => return None,
        };
        Some(Record::not_verified(proof::scope_of_check(&criterion.id), reason))
    };
    contract.filter(|_| !verified).iter().flat_map(|contract| &contract.criteria).filter_map(record).collect()
}
