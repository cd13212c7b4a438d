//! Answers the judge's questions about the work tree, from the files and from git.

use harness_core::judge::WorkTree;
use harness_core::judge::ledger::ORIGINAL;
use harness_core::model::change::{EditSize, Kind};
use harness_core::model::own_test::{OwnTest, TestRelevance};
use harness_core::model::path;
use harness_core::model::run::{Run, RunKind};
use harness_core::read::{edit_size, file_kind, shell, stubs};

use super::assess::Assessment;
use super::{Session, contract};
use crate::check::depth::complexity;
use crate::sys::git::Git;

const NEWEST_STASH: &str = "refs/stash";
const ENTRY_FILES: [&str; 2] = ["main.rs", "main.go"];

pub struct OnDisk<'a> {
    pub session: &'a Session,
    pub assessment: &'a Assessment,
}

impl WorkTree for OnDisk<'_> {
    fn edited_contract(&self) -> Option<String> {
        self.assessment.ledger.pending().next()?;
        contract::edited(self.session)
    }

    fn has_tests(&self) -> bool {
        let settings = self.session.settings();
        if settings
            .checks
            .iter()
            .any(|check| shell::kind_of(&check.run) == Some(RunKind::Test))
        {
            return true;
        }
        let Some(Ok(files)) = Git::around(&self.session.root).map(|git| git.tracked()) else {
            return false;
        };
        files.iter().any(|file| {
            (file_kind::is_test(file) || settings.tests.covers(file)) && file_kind::is_code(file)
        })
    }

    fn own_tests(&self, file: &str) -> Vec<OwnTest> {
        self.assessment.tests.own_tests(file)
    }

    fn relevance_of_own_tests(&self, file: &str) -> TestRelevance {
        let change = self.assessment.pending().find(|change| change.path == file);
        let Some(Ok(touched)) = change.map(complexity::touched_function_names) else {
            return TestRelevance::Unknown;
        };
        if self.assessment.tests.name_any(file, &touched) {
            return TestRelevance::NamesTheChange;
        }
        if ENTRY_FILES.contains(&path::file_name(file)) {
            return TestRelevance::OnlyBeside;
        }
        TestRelevance::Unknown
    }

    fn narrowed_run(&self, tests: &[OwnTest], known: &[Run]) -> Option<Run> {
        self.assessment.tests.narrowed_run(tests, known)
    }

    fn can_start(&self, run: &Run) -> bool {
        self.assessment.tests.can_start(run)
    }

    fn stubs(&self) -> Vec<String> {
        self.assessment.pending().flat_map(stubs::added).collect()
    }

    fn size_of_the_change(&self) -> Option<EditSize> {
        let ledger = &self.assessment.ledger;
        let mut size = EditSize::default();
        for (path, _) in ledger
            .changed_in_this_turn()
            .filter(|(_, file)| file.needs_a_run())
        {
            let change = self
                .assessment
                .pending()
                .find(|change| change.path == *path && !change.is_opaque())?;
            let diff = change.diff();
            size = size.plus(edit_size::between(path, &diff.before, &diff.after));
        }
        Some(size)
    }

    fn left_out_of_the_commit(&self) -> Vec<String> {
        self.try_left_out_of_the_commit().unwrap_or_default()
    }

    fn left_in_the_stash(&self) -> Vec<String> {
        self.try_left_in_the_stash().unwrap_or_default()
    }
}

impl OnDisk<'_> {
    fn try_left_out_of_the_commit(&self) -> Option<Vec<String>> {
        let ledger = &self.assessment.ledger;
        let git = Git::around(&self.session.root)?;
        let status = git.status().ok()?;
        // The commit may have been made in another repository.
        if status.head == ledger.baseline.as_ref()?.head {
            return None;
        }
        let files = ledger.changed_in_this_turn().filter(|(path, file)| {
            file.kind != Kind::Text && file.found == file.last && status.dirty.contains(path)
        });
        Some(files.map(|(path, _)| path.clone()).collect())
    }

    fn try_left_in_the_stash(&self) -> Option<Vec<String>> {
        let ledger = &self.assessment.ledger;
        let mut changed: Vec<_> = ledger.changed_in_this_turn().collect();
        changed.retain(|(_, file)| file.kind != Kind::Text && file.origin.is_some());
        if changed.is_empty() || changed.iter().any(|(_, file)| file.now() != ORIGINAL) {
            return None;
        }
        let git = Git::around(&self.session.root)?;
        let paths: Vec<&str> = changed.iter().map(|(path, _)| path.as_str()).collect();
        let stashed = git.contents(&git.commit(NEWEST_STASH)?, &paths).ok()?;
        let mut files = Vec::new();
        for ((path, file), content) in changed.into_iter().zip(stashed) {
            let essence = content.essence(path);
            if file.has_held(&essence) && !file.means(&essence) {
                files.push(path.clone());
            }
        }
        Some(files)
    }
}
