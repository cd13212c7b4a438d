//! Sorts the runs of one call by the content that they saw, for the journal.

use harness_core::model::activity::Stash;
use harness_core::model::call::{Call, Ending};
use harness_core::model::change::{How, Kind};
use harness_core::model::event::{Change, Receipt};
use harness_core::model::run::{Outcome, Run};
use harness_core::read::effect::{self, CallEffect};

use super::observe::Observed;
use super::{Session, binding, ci};

#[derive(Default)]
pub struct PlacedRuns {
    /// With the session's change set aside.
    pub stashed: Vec<Run>,
    /// Before the call's changes.
    pub before: Vec<Run>,
    /// On content that lasted only within the call.
    pub fleeting: Vec<Run>,
    pub after: Vec<Run>,
    /// In CI or in an old image. Each receipt says what its run saw.
    pub elsewhere: Vec<Receipt>,
}

pub fn place_runs(
    session: &Session,
    call: &Call,
    effects: &[CallEffect],
    observed: &[Observed],
) -> PlacedRuns {
    let changing_steps: Vec<usize> = observed
        .iter()
        .filter(|seen| spoils_runs(session, &seen.change))
        .map(|seen| seen.step)
        .collect();
    let has_ended = !matches!(call.ending, Ending::Background { .. });
    let mut placed = PlacedRuns::default();
    for (step, effect) in effects.iter().enumerate() {
        // `harness check` writes its own receipts, one for each check that it runs.
        let Some(run) = effect.run().filter(|run| !run.is_harness_check()) else {
            continue;
        };
        let (earlier, later) = effects.split_at(step);
        if run.is_ci() && has_ended {
            placed.elsewhere.push(ci::receipt(session, run.clone()));
            continue;
        }
        if has_ended && let Some(receipt) = in_an_old_image(session, run, earlier) {
            placed.elsewhere.push(receipt);
            continue;
        }
        let left_no_change = changing_steps.is_empty();
        let runs = if left_no_change && is_stashed(run, earlier, later) {
            &mut placed.stashed
        } else if left_no_change && run.outcome == Outcome::Failed && is_undone(earlier, later) {
            &mut placed.fleeting
        } else if changing_steps.iter().all(|changed| *changed < step) {
            &mut placed.after
        } else if changing_steps.iter().all(|changed| *changed > step) {
            &mut placed.before
        } else {
            &mut placed.fleeting
        };
        runs.push(run.clone());
    }
    placed
}

/// The outcomes that the call read from the logs of this turn's earlier runs.
pub fn read_from_logs(session: &Session, call: &Call) -> Vec<Receipt> {
    let logged: Vec<&Run> = session
        .ledger()
        .runs_of_this_turn()
        .map(|ran| &ran.run)
        .filter(|run| run.log.is_some())
        .collect();
    if logged.iter().all(|run| run.outcome != Outcome::Unknown) {
        return Vec::new();
    }
    let root = session.root.to_string_lossy();
    let mut receipts = Vec::new();
    for file in effect::log::shown_files(call, &root, session.settings()) {
        let writer = logged
            .iter()
            .rfind(|run| run.log.as_ref() == Some(&file.log));
        if let Some(writer) = writer
            && let Some(run) = effect::log::complete(writer, &file, call, &root, session.settings())
        {
            receipts.push(Receipt::like(writer, run));
        }
    }
    receipts
}

/// Whether a run from before this change is about other code than a run from after it.
fn spoils_runs(session: &Session, change: &Change) -> bool {
    if change.kind == Kind::Text || change.inert {
        return false;
    }
    if let Some(file) = session.ledger().files.get(&change.path) {
        let clears_a_scratch_file = file.origin.is_none() && change.after.is_none();
        if clears_a_scratch_file || file.means(&change.essence) {
            return false;
        }
    }
    change.was.is_absent() || change.was != change.essence
}

fn in_an_old_image(session: &Session, run: &Run, earlier: &[CallEffect]) -> Option<Receipt> {
    let receipt = binding::in_an_old_image(session.ledger(), &session.root, run)?;
    // The ledger does not have this call's own runs yet.
    if earlier
        .iter()
        .filter_map(CallEffect::run)
        .any(binding::may_build)
    {
        return None;
    }
    Some(receipt)
}

fn is_stashed(run: &Run, earlier: &[CallEffect], later: &[CallEffect]) -> bool {
    let last_use = earlier.iter().rev().find_map(|effect| match effect {
        CallEffect::Stash(stash) => Some(*stash),
        _ => None,
    });
    binding::is_stashed(
        run,
        last_use,
        later.contains(&CallEffect::Stash(Stash::Back)),
    )
}

/// Whether the `later` effects put back what the `earlier` ones altered, as in
/// `sed -i … a.py; make; git restore a.py`.
fn is_undone(earlier: &[CallEffect], later: &[CallEffect]) -> bool {
    earlier
        .iter()
        .any(|first| later.iter().any(|second| puts_back(first, second)))
}

fn puts_back(first: &CallEffect, second: &CallEffect) -> bool {
    if let (CallEffect::Change(first), CallEffect::Change(second)) = (first, second)
        && first.path == second.path
    {
        return second.how != How::Deleted;
    }
    second.moves_work_tree() && (first.moves_work_tree() || matches!(first, CallEffect::Change(_)))
}
