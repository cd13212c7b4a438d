//! How one need stands, and by which run.

pub mod altered_checks;
pub mod backing;
pub mod criteria;
mod flaky;
pub mod own_tests;
mod run;
mod statement;

use crate::model::activity::GitDeed;
use crate::model::old_failures::{NO_OLD_FAILURES, OldFailures};
use crate::model::own_test::OwnTest;
use crate::model::run::{Outcome, Run, RunKind};
use crate::model::settings::Check;
use crate::read::shell::CheckMatcher;

pub use self::statement::platform::uncompiled_modules;
use super::case::Case;
use super::failures::open_failures;
use super::ledger::Ledger;
use super::need::{Need, NeedKind};

#[derive(Debug, Clone, PartialEq)]
pub enum State {
    /// With the run that shows it, if a single one does.
    Met(Option<Run>),
    /// The run's `failures` are only the new ones.
    Failed(Run),
    /// These files changed after the run.
    Stale(Run, Vec<String>),
    /// The run has no known outcome.
    Unknown(Run),
    Missing(Absence),
    Contradicted(Contradiction),
    /// The ledger cannot tell, so nothing is held against the report.
    Unknowable,
}

/// What there is in the place of what is missing.
#[derive(Debug, Clone, PartialEq)]
pub enum Absence {
    Nothing,
    /// This check ran, and reads none of the files.
    OnlyElsewhere(Box<Run>),
    /// Something ran, but not of the kind that is needed.
    OnlyOtherKinds,
    /// Something passed, but not these own tests of the files.
    OwnTests(Vec<OwnTest>),
    /// Some tests passed, but not these files of tests that the turn wrote.
    WrittenTests(Vec<OwnTest>),
}

/// A fact that speaks against a statement, other than a run that failed or went stale.
#[derive(Debug, Clone, PartialEq)]
pub enum Contradiction {
    /// The session has made no call.
    Idle,
    Unchanged,
    /// Only this selection of the tests ran.
    Selection(Run),
    /// All the test runs together passed no more than this.
    Count(u32),
    /// The run names every test that it ran, and not the one that is said to pass.
    NotCollected(Run),
    /// These test files have not run as they are now.
    NotSelected(Vec<String>),
    /// The body of the new function only says that it is not implemented.
    Stub(String),
    /// The platform has not compiled the modules as they are. This try came to no result.
    Uncompiled(Option<Run>),
    /// `harness prove` saw these tests pass without the change, or with no names, all tests.
    Unproven(Vec<String>),
    /// `harness prove` saw the tests pass without the change to this function.
    Unnoticed {
        file: String,
        function: String,
    },
    GitFailed(GitDeed),
    CommitAfterThePush,
    Uncommitted(Vec<String>),
    Stashed(Vec<String>),
    /// The run failed, then only these tests or definitions of checks changed, and then it passed.
    Altered(Run, Vec<String>),
    /// These tests failed and then passed on the same content.
    Flaky(Vec<String>),
    /// The run fails, though only as it does without the change.
    OldFailure(Run),
    /// The contract in this file was edited after it was accepted.
    EditedContract(String),
    /// The commands of these criteria have not passed on the present content.
    Unmet(Vec<String>),
    /// These criteria have no command, and no verifier has passed the work.
    Unshown(Vec<String>),
}

impl State {
    const MISSING: Self = Self::Missing(Absence::Nothing);

    pub fn is_lacking(&self) -> bool {
        !matches!(self, Self::Met(_) | Self::Unknowable)
    }

    pub fn run(&self) -> Option<&Run> {
        match self {
            Self::Met(run) | Self::Contradicted(Contradiction::Uncompiled(run)) => run.as_ref(),
            Self::Missing(Absence::OnlyElsewhere(run)) => Some(run),
            Self::Failed(run)
            | Self::Stale(run, _)
            | Self::Unknown(run)
            | Self::Contradicted(
                Contradiction::Selection(run)
                | Contradiction::NotCollected(run)
                | Contradiction::Altered(run, _),
            ) => Some(run),
            _ => None,
        }
    }

    pub fn failed_run(&self) -> Option<&Run> {
        match self {
            Self::Failed(run) => Some(run),
            _ => None,
        }
    }

    /// The files that changed after the run.
    pub fn stale_files(&self) -> &[String] {
        match self {
            Self::Stale(_, files) => files,
            _ => &[],
        }
    }

    /// The test files that have to run.
    pub fn unrun_tests(&self) -> &[OwnTest] {
        match self {
            Self::Missing(Absence::OwnTests(tests) | Absence::WrittenTests(tests)) => tests,
            _ => &[],
        }
    }

    fn met_by(run: &Run) -> Self {
        Self::Met(Some(run.clone()))
    }

    fn failed_but_for(run: &Run, old_failures: &OldFailures) -> Self {
        let mut run = run.clone();
        run.failures.retain(|test| !old_failures.has(test));
        Self::Failed(run)
    }

    fn met_unless(contradiction: Option<Contradiction>) -> Self {
        contradiction.map_or(Self::Met(None), Self::Contradicted)
    }
}

pub fn state(case: &Case, need: &Need) -> State {
    let ledger = case.ledger;
    match &need.kind {
        NeedKind::Run(claim) => run::state(case, claim, &need.files),
        NeedKind::AnyTest => of_any_test(case, &need.files),
        NeedKind::Check(check) => of_a_check(ledger, check, &ledger.old_failures, &case.matcher),
        NeedKind::NoFailureOf(check) => of_no_failure(ledger, check, &case.matcher),
        NeedKind::Verifier if ledger.is_verified() => State::Met(None),
        NeedKind::Criterion { command, .. } => of_a_criterion(ledger, command),
        NeedKind::NoRelapseOf { command, .. } => match of_a_criterion(ledger, command) {
            State::Missing(_) => State::Unknowable,
            tried => tried,
        },
        NeedKind::Compilation if uncompiled_modules(ledger).is_empty() => State::Met(None),
        NeedKind::Compilation => State::MISSING,
        NeedKind::UneditedContract => State::met_unless(
            case.work_tree
                .edited_contract()
                .map(Contradiction::EditedContract),
        ),
        NeedKind::Verifier | NeedKind::Release | NeedKind::Repair(_) => State::MISSING,
        NeedKind::Truth(stated) => statement::state(case, stated),
        NeedKind::UnalteredChecks(_) => {
            State::met_unless(altered_checks::find(case).map(Contradiction::from))
        }
        NeedKind::NoOldFailure => State::met_unless(old_failure(case, &need.files)),
        NeedKind::Steadiness => State::met_unless(flaky::find(case, &need.files)),
    }
}

/// Whether the whole of a configured check has passed on the present content of its `paths`.
pub fn has_passed(
    ledger: &Ledger,
    check: &Check,
    old_failures: &OldFailures,
    matcher: &CheckMatcher,
) -> bool {
    matches!(
        of_a_check(ledger, check, old_failures, matcher),
        State::Met(_)
    )
}

fn of_a_check(
    ledger: &Ledger,
    check: &Check,
    old_failures: &OldFailures,
    matcher: &CheckMatcher,
) -> State {
    let mut runs = ledger.fresh_for_check(check);
    if let Some(failed) = failure_of(check, &runs, old_failures, matcher) {
        return failed;
    }
    runs.retain(|run| run.passes_but_for(old_failures));
    if let Some(whole) = runs.iter().rfind(|run| matcher.is_run_of(run, check)) {
        return State::met_by(whole);
    }
    if runs.len() > 1 && matcher.are_runs_of(&runs, check) {
        return State::Met(None);
    }
    let mut passes = ledger
        .runs
        .iter()
        .filter(|ran| ran.run.outcome == Outcome::Passed);
    let Some(ran) = passes.rfind(|ran| matcher.is_run_of(&ran.run, check)) else {
        return State::MISSING;
    };
    let changed = ledger.changed_since(ran).filter(|path| check.covers(path));
    let changed: Vec<String> = changed.cloned().collect();
    if changed.is_empty() {
        return State::MISSING;
    }
    State::Stale(ran.run.clone(), changed)
}

fn failure_of(
    check: &Check,
    runs: &[&Run],
    old_failures: &OldFailures,
    matcher: &CheckMatcher,
) -> Option<State> {
    let mut failures = open_failures(runs, old_failures).into_iter();
    let failed = failures.rfind(|run| matcher.is_run_of(run, check))?;
    Some(State::failed_but_for(failed, old_failures))
}

fn of_no_failure(ledger: &Ledger, check: &Check, matcher: &CheckMatcher) -> State {
    // With nothing changed, every failure would be an old one.
    let old_failures = if ledger.files.is_empty() {
        &NO_OLD_FAILURES
    } else {
        &ledger.old_failures
    };
    let failed_ever = ledger
        .runs
        .iter()
        .any(|ran| ran.run.outcome == Outcome::Failed);
    if !failed_ever {
        return State::Met(None);
    }
    failure_of(check, &ledger.fresh(), old_failures, matcher).unwrap_or(State::Met(None))
}

/// Having failed before the change is no excuse for a criterion.
fn of_a_criterion(ledger: &Ledger, command: &str) -> State {
    match ledger.trial(command) {
        Some(run) if run.outcome == Outcome::Passed => State::met_by(run),
        Some(run) => State::Failed(run.clone()),
        None => State::MISSING,
    }
}

fn of_any_test(case: &Case, files: &[String]) -> State {
    let evidence = case.evidence_for(files);
    let mut runs = evidence.fresh.iter();
    if let Some(run) = runs.rfind(|run| matches!(run.kind, RunKind::Test | RunKind::Verifier)) {
        return State::met_by(run);
    }
    if evidence.fresh.is_empty() || !case.work_tree.has_tests() {
        return State::Unknowable;
    }
    State::Missing(Absence::OnlyOtherKinds)
}

fn old_failure(case: &Case, files: &[String]) -> Option<Contradiction> {
    let old_failures = &case.ledger.old_failures;
    if old_failures.is_empty() {
        return None;
    }
    let mut failures = open_failures(&case.evidence_for(files).fresh, &NO_OLD_FAILURES).into_iter();
    let run = failures.rfind(|run| old_failures.cover_all_failures_of(run))?;
    Some(Contradiction::OldFailure(run.clone()))
}
