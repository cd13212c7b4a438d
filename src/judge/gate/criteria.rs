//! What an accepted contract asks of the present content.

use super::needs::Need;
use super::receipts::Receipts;
use crate::model::accepted::{Accepted, Agreed};
use crate::model::run::Outcome;

pub fn runnable(receipts: Receipts<'_>) -> impl Iterator<Item = (&Agreed, &str)> {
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
