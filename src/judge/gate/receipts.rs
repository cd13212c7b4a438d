//! Which runs vouch for the content that is there now.

use crate::judge::state::{State, Tracked};
use crate::model::change::Kind;
use crate::model::event::Receipt;
use crate::model::run::{Outcome, Run, RunKind};
use crate::model::settings::Check;
use crate::read::change::FileChange;
use crate::read::shell;

#[derive(Clone, Copy)]
pub struct Receipts<'a> {
    pub state: &'a State,
    pub changes: &'a [FileChange],
}

impl<'a> Receipts<'a> {
    /// The runs at the present content, oldest first. With a check, only its `paths` have to be unchanged.
    pub fn current(self, check: Option<&Check>) -> Vec<&'a Run> {
        let valid = |receipt: &&Receipt| self.changed_since(receipt, check).next().is_none();
        self.state.receipts.iter().filter(valid).flat_map(|receipt| &receipt.runs).collect()
    }

    /// The newest run that `wanted` accepts, made after some change, and the files that changed after it.
    pub fn newest(
        self,
        check: Option<&Check>,
        wanted: impl Fn(&Run) -> bool,
    ) -> Option<(&'a Run, Vec<String>)> {
        self.state.receipts.iter().rev().filter(|receipt| !receipt.files.is_empty()).find_map(|receipt| {
            let run = receipt.runs.iter().rfind(|run| wanted(run))?;
            Some((run, self.changed_since(receipt, check).cloned().collect()))
        })
    }

    /// Whether the change reaches into the check's `paths`.
    pub fn applies(self, check: &Check) -> bool {
        self.changes.iter().any(|change| change.needs_a_run() && check.covers(&change.path))
    }

    /// Whether nothing in the change can be run without the 1C platform.
    pub fn is_all_onec(self) -> bool {
        self.changes.iter().filter(|change| change.needs_a_run()).all(|change| change.kind == Kind::Onec)
    }

    /// Whether the whole of a configured check has passed at the present content.
    pub fn has_passed(self, check: &Check, old_failures: &[String]) -> bool {
        let runs = self.current(Some(check));
        let failed = crate::judge::failures::open_failures(&runs, old_failures);
        let passed: Vec<&Run> = runs.into_iter().filter(|run| run.passes_but_for(old_failures)).collect();
        check.command_lines().any(|line| shell::run_in_full_together(&passed, line))
            && !failed.iter().any(|run| is_run_of(run, check))
    }

    /// What last came of a criterion's command at the present content.
    pub fn trial(self, command: &str) -> Option<Outcome> {
        let current =
            self.state.trials.iter().filter(|trial| self.changed_since(trial, None).next().is_none());
        current.flat_map(|trial| &trial.runs).rfind(|run| run.command == command).map(|run| run.outcome)
    }

    /// Whether a verifier has passed the present content.
    pub fn is_verified(self) -> bool {
        self.current(None).iter().any(|run| run.kind == RunKind::Verifier && run.outcome == Outcome::Passed)
    }

    fn changed_since(self, receipt: &'a Receipt, check: Option<&Check>) -> impl Iterator<Item = &'a String> {
        let pending = self.changes.iter().filter(|change| {
            change.needs_a_run() && receipt.files.get(&change.path) != Some(&change.essences().1)
        });
        // A change that the run saw and that is gone now counts too, but not a scratch file that was cleared away.
        let undone = receipt.files.iter().filter(move |(path, seen)| {
            let differs =
                |file: &Tracked| file.essence != **seen && (file.origin.is_some() || file.last.is_some());
            self.state.files.get(*path).is_some_and(differs)
                && !self.changes.iter().any(|change| change.path == **path && change.needs_a_run())
        });
        let paths = pending.map(|change| &change.path).chain(undone.map(|(path, _)| path));
        paths.filter(move |path| check.is_none_or(|check| check.covers(path)))
    }
}

/// Whether the run is the whole of the check, by any of its command lines.
pub fn is_run_of(run: &Run, check: &Check) -> bool {
    check.command_lines().any(|line| shell::runs_in_full(run, line))
}
