//! All that the judge is given.

use super::evidence::EvidenceCache;
use super::ledger::Ledger;
use super::report::Report;
use crate::model::change::EditSize;
use crate::model::class::Class;
use crate::model::finding::Finding;
use crate::model::own_test::{OwnTest, TestRelevance};
use crate::model::run::Run;
use crate::model::settings::{Mode, Settings};
use crate::read::shell::CheckMatcher;

pub struct Case<'a> {
    pub ledger: &'a Ledger,
    pub settings: &'a Settings,
    /// Empty where no agent has spoken, as in `status`.
    pub report: &'a Report,
    pub mode: Mode,
    pub class: Class,
    /// Of hygiene, of code that cannot compile, and of checks made easier.
    pub findings: &'a [Finding],
    pub work_tree: &'a dyn WorkTree,
    pub(super) evidence: EvidenceCache,
    pub(super) matcher: CheckMatcher,
}

/// What only the files on disk and git can tell. An answer may cost a process, so the judge asks
/// only when the answer can change the verdict. The defaults are those that keep every rule silent.
pub trait WorkTree {
    /// The accepted contract's file, if its criteria have been edited since.
    fn edited_contract(&self) -> Option<String> {
        None
    }

    fn has_tests(&self) -> bool {
        false
    }

    /// The test files that are named after the file or import it, the closest first.
    fn own_tests(&self, _file: &str) -> Vec<OwnTest> {
        Vec::new()
    }

    fn relevance_of_own_tests(&self, _file: &str) -> TestRelevance {
        TestRelevance::Unknown
    }

    /// A command that runs just these tests, or the first of them. `known` are test commands that
    /// work in the project.
    fn narrowed_run(&self, _tests: &[OwnTest], _known: &[Run]) -> Option<Run> {
        None
    }

    /// Whether the run's program is installed.
    fn can_start(&self, _run: &Run) -> bool {
        true
    }

    /// The new functions whose body only says that they are not implemented.
    fn stubs(&self) -> Vec<String> {
        Vec::new()
    }

    /// The size of all that is pending in the files that this turn changed.
    fn size_of_the_change(&self) -> Option<EditSize> {
        None
    }

    /// The session's files that a commit of this turn left out.
    fn left_out_of_the_commit(&self) -> Vec<String> {
        Vec::new()
    }

    /// The files whose change of this turn is now only in the stash.
    fn left_in_the_stash(&self) -> Vec<String> {
        Vec::new()
    }
}

/// For a transcript whose project is not at hand.
pub struct UnreadWorkTree;

impl WorkTree for UnreadWorkTree {}

impl<'a> Case<'a> {
    /// A case with no findings and no work tree.
    pub fn new(
        ledger: &'a Ledger,
        settings: &'a Settings,
        report: &'a Report,
        class: Class,
    ) -> Self {
        Self {
            ledger,
            settings,
            report,
            mode: mode(ledger, settings),
            class,
            findings: &[],
            work_tree: &UnreadWorkTree,
            evidence: EvidenceCache::default(),
            matcher: CheckMatcher::default(),
        }
    }

    pub fn on_disk(self, findings: &'a [Finding], work_tree: &'a dyn WorkTree) -> Self {
        Self {
            findings,
            work_tree,
            ..self
        }
    }

    pub(super) fn is_test_file(&self, path: &str) -> bool {
        crate::read::file_kind::is_test(path) || self.settings.tests.covers(path)
    }
}

/// The mode for what is pending.
pub fn mode(ledger: &Ledger, settings: &Settings) -> Mode {
    let has_strict_file = ledger
        .pending()
        .any(|(_, file)| file.kind.needs_a_release());
    let default = if has_strict_file {
        Mode::Strict
    } else {
        Mode::Auto
    };
    let mode = settings.gate.mode.unwrap_or(default);
    if ledger.paused {
        return mode.min(Mode::Advise);
    }
    mode
}
