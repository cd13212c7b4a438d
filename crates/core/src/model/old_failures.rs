//! The failures that were seen without the session's change. This type is part of stored formats.

use serde::{Deserialize, Serialize};

use super::run::{Outcome, Run};

const TESTS_KEPT: usize = 500;
const RUNS_KEPT: usize = 16;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OldFailures {
    pub tests: Vec<String>,
    /// The last failed run of each command, with its number of failures and without their names.
    pub runs: Vec<Run>,
}

/// For a claim that no old failure excuses.
pub static NO_OLD_FAILURES: OldFailures = OldFailures {
    tests: Vec::new(),
    runs: Vec::new(),
};

impl OldFailures {
    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.runs.is_empty()
    }

    pub fn has(&self, test: &String) -> bool {
        self.tests.contains(test)
    }

    /// Takes a run that was made without the change.
    pub fn learn(&mut self, run: &Run) {
        let Some(failed) = run.failure_count() else {
            return;
        };
        let counted = Run {
            dir: run.dir.clone(),
            failed: Some(failed),
            ..Run::new(run.command.clone(), run.kind, Outcome::Failed)
        };
        self.merge(Self {
            tests: run.failures.clone(),
            runs: vec![counted],
        });
    }

    pub fn merge(&mut self, newer: Self) {
        self.tests.retain(|test| !newer.has(test));
        self.tests.extend(newer.tests);
        self.tests
            .drain(..self.tests.len().saturating_sub(TESTS_KEPT));
        self.runs
            .retain(|run| !newer.runs.iter().any(|new| new.is_same_command(run)));
        self.runs.extend(newer.runs);
        self.runs.drain(..self.runs.len().saturating_sub(RUNS_KEPT));
    }

    /// Whether all that fails in the run is old: by the tests' names, or by their number where no
    /// name shows.
    pub fn cover_all_failures_of(&self, run: &Run) -> bool {
        if !run.failures.is_empty() {
            return run.failures.iter().all(|test| self.has(test));
        }
        let Some(failed) = run.failure_count() else {
            return false;
        };
        self.runs
            .iter()
            .any(|old| old.is_same_command(run) && old.failed >= Some(failed))
    }
}
