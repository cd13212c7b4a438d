//! The ledger's runs, and which of them vouch for the content that is there now.

use serde::{Deserialize, Serialize};

use super::file::{ORIGINAL, Revision};
use super::{Ledger, Tick, Tracked};
use crate::model::change::Kind;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::settings::Check;

/// A run. Its place tells what it ran on, so it costs the same however many files are pending.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ran {
    pub at: Tick,
    pub run: Run,
    // Every hook reads the runs from a checkpoint, so a checkpoint leaves out what is usual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The files whose code during this run differed from the ledger's at `at`, for example under
    /// `git stash`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) unlike: Vec<(String, Revision)>,
    /// The run saw content that never was in the ledger.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) fleeting: bool,
    /// The run lacked the session's change: that was set aside, or came after the run's image or
    /// log.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) lacked_the_change: bool,
}

impl Ran {
    pub fn saw(&self, path: &str, file: &Tracked) -> bool {
        !self.fleeting && self.revision(path, file) == file.now()
    }

    pub fn is_fleeting(&self) -> bool {
        self.fleeting
    }

    pub fn revision(&self, path: &str, file: &Tracked) -> Revision {
        match self.unlike.iter().find(|(other, _)| other == path) {
            Some((_, revision)) => *revision,
            None => file.at(self.at),
        }
    }
}

impl Ledger {
    /// The code that is no longer as the run saw it.
    pub fn changed_since<'a>(&'a self, ran: &'a Ran) -> impl Iterator<Item = &'a String> {
        self.files
            .iter()
            .filter(move |(path, file)| self.is_spoiled_by(ran, path, file))
            .map(|(path, _)| path)
    }

    fn is_spoiled_by(&self, ran: &Ran, path: &str, file: &Tracked) -> bool {
        !ran.saw(path, file) && self.can_spoil(ran, file)
    }

    /// A failure does not outlive even a change to a scratch file.
    fn can_spoil(&self, ran: &Ran, file: &Tracked) -> bool {
        if file.kind == Kind::Text {
            return false;
        }
        ran.run.outcome == Outcome::Failed || file.binds_runs() && !self.is_at_work(&file.agent)
    }

    pub fn is_fresh(&self, ran: &Ran) -> bool {
        self.is_fresh_for(ran, |_| true)
    }

    /// Whether the run saw the present content of every file that `counts`.
    pub fn is_fresh_for(&self, ran: &Ran, counts: impl Fn(&str) -> bool) -> bool {
        self.can_be_fresh(ran) && !self.changed_since(ran).any(|path| counts(path))
    }

    fn can_be_fresh(&self, ran: &Ran) -> bool {
        !ran.fleeting && !self.is_at_work(&ran.agent)
    }

    /// The runs on the present content, oldest first.
    pub fn fresh(&self) -> Vec<&Run> {
        let runs = self.runs.iter().filter(|ran| self.is_fresh(ran));
        runs.map(|ran| &ran.run).collect()
    }

    /// The runs on the present content of the check's `paths`, oldest first.
    pub fn fresh_for_check(&self, check: &Check) -> Vec<&Run> {
        let mut covered: Vec<(&String, &Tracked)> = self.files.iter().collect();
        covered.retain(|(path, _)| check.covers(path));
        let mut runs = Vec::new();
        for ran in self.runs.iter().filter(|ran| self.can_be_fresh(ran)) {
            if !covered
                .iter()
                .any(|(path, file)| self.is_spoiled_by(ran, path, file))
            {
                runs.push(&ran.run);
            }
        }
        runs
    }

    pub fn runs_of_this_turn(&self) -> impl Iterator<Item = &Ran> {
        self.runs.iter().filter(|ran| ran.at > self.turn_start)
    }

    /// Whether a subagent, or a run that `is_wanted`, is under way, so that the turn will go on.
    pub fn is_under_way(&self, is_wanted: fn(&Run) -> bool) -> bool {
        let mut runs = self.runs_of_this_turn().map(|ran| &ran.run);
        !self.at_work.is_empty()
            || runs.any(|run| run.doubt == Some(Doubt::Unfinished) && is_wanted(run))
    }

    /// Whether the pending change reaches into the check's `paths`.
    pub fn applies(&self, check: &Check) -> bool {
        self.files
            .iter()
            .any(|(path, file)| file.needs_a_run() && check.covers(path))
    }

    /// The last run of a criterion's command on the present content.
    pub fn trial(&self, command: &str) -> Option<&Run> {
        let mut trials = self.trials.iter();
        let ran = trials.rfind(|ran| ran.run.command == command && self.is_fresh(ran))?;
        Some(&ran.run)
    }

    pub fn has_passed_trial(&self, command: &str) -> bool {
        self.trial(command)
            .is_some_and(|run| run.outcome == Outcome::Passed)
    }

    /// Whether the contract's criteria have passed and the work is released, so that at most its
    /// review is left.
    pub fn has_delivered(&self) -> bool {
        let mut criteria = self
            .contract
            .iter()
            .flat_map(|contract| contract.runnable());
        self.releases > 0
            && criteria.all(|(_, command)| self.has_passed_trial(command))
            && !self.files.values().any(Tracked::needs_a_run)
    }

    /// Whether the same command failed with the change set aside, and its output did not tell in
    /// how many tests.
    pub fn has_uncounted_old_failures(&self, run: &Run) -> bool {
        self.runs.iter().any(|ran| {
            ran.lacked_the_change
                && ran.run.outcome == Outcome::Failed
                && ran.run.failure_count().is_none()
                && ran.run.is_same_command(run)
        })
    }

    /// Whether a verifier has passed the present content.
    pub fn is_verified(&self) -> bool {
        let mut runs = self.runs.iter();
        runs.any(|ran| {
            ran.run.kind == RunKind::Verifier
                && ran.run.outcome == Outcome::Passed
                && self.is_fresh(ran)
        })
    }

    /// Whether all code was as the session found it.
    pub fn is_untouched_at(&self, at: Tick) -> bool {
        self.files
            .values()
            .all(|file| file.kind == Kind::Text || file.at(at) == ORIGINAL)
    }
}
