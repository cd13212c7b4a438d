//! How runs enter the ledger, bound to the content that they saw, and how they leave it.

use super::file::Revision;
use super::fold::NAMES_KEPT;
use super::{Ledger, Ran, Tick, Tracked};
use crate::model::change::Kind;
use crate::model::command::Stage;
use crate::model::event::{CodeFiles, Receipt};
use crate::model::run::{Outcome, RunIdentity, RunKind};
use crate::read::file_kind;

/// Kept from one turn to the next, besides the checks and the last pass on the present content.
const RUNS_KEPT: usize = 64;

impl Ledger {
    pub(super) fn place(&mut self, at: Tick, receipt: Receipt) -> Vec<Ran> {
        let mut lacked_the_change = receipt.is_stashed();
        let mut fleeting = receipt.fleeting;
        let at = receipt
            .with
            .and_then(|key| self.place_of(&key))
            .unwrap_or(at);
        let mut unlike = match &receipt.files {
            Some(seen) => self.differences(at, seen),
            None => Vec::new(),
        };
        if let Some(earlier) = receipt
            .like
            .and_then(|identity| self.last_unfailed(&identity))
        {
            unlike = self.differences_from(at, earlier);
            fleeting |= earlier.fleeting;
            lacked_the_change = earlier.lacked_the_change || self.is_untouched_at(earlier.at);
        }
        let runs = receipt.runs.into_iter();
        runs.map(|run| Ran {
            at,
            run,
            agent: receipt.agent.clone(),
            unlike: unlike.clone(),
            fleeting,
            lacked_the_change,
        })
        .collect()
    }

    /// A build that failed has left the earlier image in its place.
    fn last_unfailed(&self, identity: &RunIdentity) -> Option<&Ran> {
        let mut runs = self.runs.iter();
        runs.rfind(|ran| ran.run.outcome != Outcome::Failed && ran.run.identity() == *identity)
    }

    /// The files that the `earlier` run saw with other code than the ledger's at `at`.
    fn differences_from(&self, at: Tick, earlier: &Ran) -> Vec<(String, Revision)> {
        let mut unlike = Vec::new();
        for (path, file) in &self.files {
            let revision = earlier.revision(path, file);
            if revision != file.at(at) {
                unlike.push((path.clone(), revision));
            }
        }
        unlike
    }

    /// The files that a run has `seen` with other code than the ledger's at `at`.
    fn differences(&mut self, at: Tick, seen: &CodeFiles) -> Vec<(String, Revision)> {
        let mut unlike = Vec::new();
        for (path, file) in &mut self.files {
            let revision = match seen.get(path) {
                _ if file.kind == Kind::Text => continue,
                Some(essence) => file.revision_of(essence),
                None if file.is_open() => file.released,
                None => continue,
            };
            if revision != file.at(at) {
                unlike.push((path.clone(), revision));
            }
        }
        unlike
    }

    pub(super) fn take_receipt(&mut self, at: Tick, receipt: Receipt) {
        for mut ran in self.place(at, receipt) {
            if self.has_loaded_files() && ran.run.facts().stage.is_some_and(Stage::needs_a_load) {
                ran.unlike.splice(..0, self.not_loaded(ran.at));
            }
            if ran.run.outcome == Outcome::Failed && !ran.fleeting && self.lacked_the_change(&ran) {
                self.old_failures.learn(&ran.run);
            }
            if ran.run.kind == RunKind::Verifier && ran.agent.is_some() {
                ran.at = self.supersede_runs_of_the_verifier(&ran);
            }
            let place = self.runs.partition_point(|earlier| earlier.at <= ran.at);
            self.runs.insert(place, ran);
        }
    }

    /// A verifier breaks things on purpose, and its verdict has weighed that. Returns the place of
    /// its last pass, which is the content that the verdict is about.
    fn supersede_runs_of_the_verifier(&mut self, verdict: &Ran) -> Tick {
        let has_passed = verdict.run.outcome == Outcome::Passed;
        self.runs.retain(|ran| {
            ran.agent != verdict.agent || has_passed && ran.run.outcome == Outcome::Passed
        });
        let last_pass = self.runs.iter().rfind(|ran| ran.agent == verdict.agent);
        last_pass.map_or(verdict.at, |ran| ran.at)
    }

    /// Asked first, since reading a run's facts costs a parse in every hook that folds the journal.
    fn has_loaded_files(&self) -> bool {
        self.files
            .keys()
            .any(|path| file_kind::is_loaded_into_a_platform(path))
    }

    /// The files that this turn changed and the platform lacked at `at`, each with the revision
    /// that the platform held. Between two turns the person may have loaded anything.
    fn not_loaded(&self, at: Tick) -> Vec<(String, Revision)> {
        let loads = self.runs_of_this_turn();
        let load = loads
            .filter(|ran| ran.at <= at && ran.run.may_have_done(Stage::Load))
            .last();
        let mut files = Vec::new();
        for (path, file) in &self.files {
            let loaded = match load {
                Some(load) => load.revision(path, file),
                None => file.at(self.turn_start),
            };
            if file_kind::is_loaded_into_a_platform(path) && loaded != file.at(at) {
                files.push((path.clone(), loaded));
            }
        }
        files
    }

    /// Whether the run came before the session's first change, or while the turn's change was set
    /// aside.
    fn lacked_the_change(&self, ran: &Ran) -> bool {
        if self.is_untouched_at(ran.at) {
            return true;
        }
        if self.files.values().any(Tracked::needs_a_run) {
            return ran.lacked_the_change;
        }
        let mut changed = self.changed_in_this_turn();
        changed.any(|(_, file)| file.kind != Kind::Text && file.edits > 0 && file.origin.is_some())
    }

    pub(super) fn forget_old_runs(&mut self) {
        let surplus = self.runs.len().saturating_sub(RUNS_KEPT);
        let mut old: Vec<Ran> = self.runs.drain(..surplus).collect();
        self.partial |= !old.is_empty();
        old.retain(|ran| self.is_fresh(ran));
        let last_pass = old
            .iter()
            .rfind(|ran| ran.run.outcome == Outcome::Passed)
            .map(|ran| ran.at);
        old.retain(|ran| ran.run.kind.is_check() || Some(ran.at) == last_pass);
        // Of the same check with the same result, the last is enough.
        let last_ones = old
            .iter()
            .enumerate()
            .filter(|(at, ran)| old[at + 1..].iter().all(|later| later.run != ran.run));
        self.runs.splice(..0, last_ones.map(|(_, ran)| ran.clone()));
        self.trials
            .drain(..self.trials.len().saturating_sub(NAMES_KEPT));
        let started = self.background.values().map(|(at, _)| *at);
        let oldest = self
            .runs
            .iter()
            .chain(&self.trials)
            .map(|ran| ran.at)
            .chain(started)
            .min();
        for file in self.files.values_mut() {
            file.forget_before(oldest.unwrap_or(self.clock));
        }
    }
}
