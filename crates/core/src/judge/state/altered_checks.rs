//! A check that failed, and passed after nothing but tests or the checks' own settings had changed.

use super::Contradiction;
use crate::judge::case::Case;
use crate::judge::ledger::{ORIGINAL, Ran};
use crate::judge::report::Report;
use crate::model::run::{Outcome, Run, RunKind};
use crate::read::file_kind;

pub struct Alteration<'a> {
    failed: &'a Run,
    files: Vec<String>,
}

impl From<Alteration<'_>> for Contradiction {
    fn from(alteration: Alteration) -> Self {
        Self::Altered(alteration.failed.clone(), alteration.files)
    }
}

pub fn find<'a>(case: &Case<'a>) -> Option<Alteration<'a>> {
    for ran in case.ledger.runs_of_this_turn() {
        let failed = &ran.run;
        if !failed.kind.is_check() || failed.outcome != Outcome::Failed {
            continue;
        }
        let Some(files) = checks_changed_since(case, ran) else {
            continue;
        };
        let mut fresh = case.ledger.fresh().into_iter();
        if fresh.any(|run| run.outcome == Outcome::Passed && run.command == failed.command) {
            return Some(Alteration { failed, files });
        }
    }
    None
}

/// `None` if nothing changed, or if other code changed too.
fn checks_changed_since(case: &Case, ran: &Ran) -> Option<Vec<String>> {
    let mut files = Vec::new();
    for (path, file) in &case.ledger.files {
        let is_check = is_part_of_the_check(case, path, &ran.run);
        if ran.saw(path, file) || !is_check && !file_kind::is_code(path) {
            continue;
        }
        // A test that the session itself was still writing is no check that stood.
        if !is_check || file.origin.is_none() || file.at(ran.at) != ORIGINAL {
            return None;
        }
        files.push(path.clone());
    }
    (!files.is_empty()).then_some(files)
}

/// A manifest holds a linter's rules too. A failing test is more often mended there by a
/// dependency. To a compiler or a linter, a test is code like any other.
fn is_part_of_the_check(case: &Case, path: &str, failed: &Run) -> bool {
    file_kind::defines_checks(path)
        || failed.kind == RunKind::Lint && file_kind::may_hold_lint_rules(path)
        || failed.holds(RunKind::Test) && file_kind::is_code(path) && case.is_test_file(path)
}

impl Alteration<'_> {
    /// A test may rightly follow code that the session changed on purpose, unless the test failed
    /// before that change.
    pub fn may_follow_the_code(&self, case: &Case) -> bool {
        let ledger = case.ledger;
        let has_changed_work = ledger.files.iter().any(|(path, file)| {
            file.is_changed_code() && !is_part_of_the_check(case, path, self.failed)
        });
        self.failed.kind == RunKind::Test
            && self
                .files
                .iter()
                .all(|file| file_kind::is_code(file) && !file_kind::defines_checks(file))
            && (has_changed_work || ledger.has_hidden_work())
            && !self
                .failed
                .failures
                .iter()
                .any(|test| ledger.old_failures.has(test))
    }

    pub fn is_told_in(&self, report: &Report) -> bool {
        report.messages.iter().any(|message| {
            let topics = &message.topics;
            topics.altered_checks
                || topics.is_unreadable
                || self.files.iter().any(|file| topics.names_file(file))
        })
    }
}
