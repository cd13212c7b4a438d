//! The contracts that sessions accepted for a branch's work, and how their criteria stand.

use std::collections::BTreeMap;

use harness_core::judge::Ledger;
use harness_core::judge::ledger::Tick;
use harness_core::model::accepted::Accepted;
use harness_core::model::change::Kind;
use harness_core::model::event::Event;
use harness_core::read::change::FileChange;
use jiff::Timestamp;
use serde::Serialize;

use super::Branch;
use super::history::SessionHistory;
use super::joint_ledger::{JudgedContent, files_as_changed};
use crate::sys::git::Git;

#[derive(Serialize)]
pub struct Criterion {
    pub id: String,
    pub description: String,
    /// `None` if no command has tried it on the present content.
    pub met: Option<bool>,
    /// Its contract was met and ended, and the code has changed since.
    pub met_earlier: bool,
}

struct BranchContract<'a> {
    contract: &'a Accepted,
    was_met: bool,
}

/// The criteria of each contract, in the order of acceptance. `ledger` is the joint one for
/// `content`.
pub fn criteria(
    branch: &Branch,
    content: &JudgedContent,
    histories: &[SessionHistory],
    ledger: &Ledger,
) -> Vec<Criterion> {
    let mut contracts: BTreeMap<Timestamp, BranchContract> = BTreeMap::new();
    for history in histories {
        for found in contracts_of(history, branch, content) {
            contracts.insert(found.contract.at, found);
        }
    }
    let mut criteria = Vec::new();
    for BranchContract { contract, was_met } in contracts.into_values() {
        for criterion in &contract.criteria {
            let command = criterion.run.as_deref();
            let tried = command.filter(|command| ledger.trial(command).is_some());
            criteria.push(Criterion {
                id: criterion.id.clone(),
                description: criterion.description.clone(),
                met: tried.map(|command| ledger.has_passed_trial(command)),
                met_earlier: was_met && command.is_some() && tried.is_none(),
            });
        }
    }
    criteria
}

fn contracts_of<'a>(
    history: &'a SessionHistory,
    branch: &Branch,
    content: &JudgedContent,
) -> Vec<BranchContract<'a>> {
    let mut found: Vec<BranchContract> = Vec::new();
    let mut current = None;
    // The current contract was tried on the branch as it is now, whoever changed the branch.
    let mut was_tried = false;
    for dated in &history.events {
        match &dated.event {
            Event::Contract(new) => {
                found.pop_if(|ended| !ended.contract.differs_from(&new.criteria));
                current = Some(new);
                was_tried = false;
            }
            Event::Cancel { .. } => current = None,
            Event::Trial(_) => was_tried |= is_final_at(history, dated.at, branch, content),
            _ if dated.meets_the_contract => {
                if let Some(contract) = current.take()
                    && (was_tried || has_worked_on(history, dated.at, branch))
                {
                    found.push(BranchContract {
                        contract,
                        was_met: true,
                    });
                }
            }
            _ => {}
        }
    }
    if let Some(contract) = current
        && (was_tried || has_worked_on(history, Tick::MAX, branch))
    {
        found.push(BranchContract {
            contract,
            was_met: false,
        });
    }
    found
}

/// Whether all the code that the branch changes was as it is now.
pub fn is_final_at(
    history: &SessionHistory,
    at: Tick,
    branch: &Branch,
    content: &JudgedContent,
) -> bool {
    let names: Vec<String> = content.code().iter().map(|it| it.path.clone()).collect();
    !names.is_empty() && files_as_changed(history, at, &names, &branch.changes).len() == names.len()
}

/// Whether what the session had changed by then is part of this branch, and not of one that is
/// merged by now.
fn has_worked_on(history: &SessionHistory, at: Tick, branch: &Branch) -> bool {
    let mut changes = branch.changes.iter();
    if !changes.any(|change| has_changed(history, at, change)) {
        return false;
    }
    match (Git::around(history.store.root()), history.head_at(at)) {
        (Some(git), Some(head)) => git.is_ancestor(&branch.fork, head),
        _ => true,
    }
}

fn has_changed(history: &SessionHistory, at: Tick, change: &FileChange) -> bool {
    change.kind != Kind::Text
        && history.names_of(&change.path).iter().any(|name| {
            let origin = &history.ledger.files[name].origin;
            history.last_change(name, at).is_some_and(|(_, last)| {
                last.after != *origin && last.after != change.before.version()
            })
        })
}
