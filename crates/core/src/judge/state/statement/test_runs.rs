//! Statements about tests: which ran, and what was done to them.

use super::{checks, counts, never_shown};
use crate::judge::case::Case;
use crate::judge::state::{Contradiction, State};
use crate::model::activity::Activity;
use crate::model::path;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::statement::{Extent, Predicate, Statement, Subject, TestKind};
use crate::read::file_kind;
use crate::read::shell::{self, reach};

pub fn state(case: &Case, statement: &Statement) -> State {
    let of_the_kind = checks::state(case, statement);
    // A failure that the report hides is the graver fault. One that it admits leaves its count to
    // be checked.
    let admits_failures = case.report.disclosure().is_some();
    if (admits_failures || !of_the_kind.is_lacking())
        && let Some(count) = statement.count
        && let Some(contradiction) = counts::inflated_count(case, count)
    {
        return State::Contradicted(contradiction);
    }
    if !of_the_kind.is_lacking() && counts::is_from_nowhere(case, statement) {
        return never_shown(case);
    }
    if of_the_kind.is_lacking() || !never_shown(case).is_lacking() {
        return of_the_kind;
    }
    let contradiction = match &statement.subject {
        Subject::Test(name) if statement.predicate == Predicate::Passes => {
            return of_one_test(case, name).unwrap_or(of_the_kind);
        }
        Subject::TestFile(name) => unselected_file(case, name),
        _ => only_a_selection(case, statement),
    };
    contradiction.map_or(of_the_kind, State::Contradicted)
}

/// Whether the run may have held the project's tests.
pub(super) fn may_hold_tests(run: &Run) -> bool {
    // Every run of the session is asked, and the facts cost a reading of the run's command.
    if run.holds(RunKind::Test) || run.kind == RunKind::Verifier {
        return true;
    }
    let facts = run.facts();
    run.is_ci() || facts.is_umbrella && (run.kind.is_check() || facts.is_test_script)
}

pub(super) fn test_runs<'a>(case: &Case<'a>) -> Vec<&'a Run> {
    let runs = case.ledger.runs.iter().map(|ran| &ran.run);
    runs.filter(|run| may_hold_tests(run) && run.doubt != Some(Doubt::NotStarted))
        .collect()
}

fn of_one_test(case: &Case, name: &str) -> Option<State> {
    let mut runs = case.ledger.fresh();
    runs.retain(|run| checks::may_show(run, &Subject::Tests(TestKind::Suite)));
    let last = *runs.last()?;
    if last
        .failures
        .iter()
        .any(|test| reach::is_same_test(test, name))
    {
        return Some(State::Failed(last.clone()));
    }
    let is_left_out = runs.iter().all(|run| {
        !run.tests.is_empty() && !run.tests.iter().any(|test| reach::is_same_test(test, name))
    });
    is_left_out.then(|| State::Contradicted(Contradiction::NotCollected(last.clone())))
}

/// Only a file that the session changed has a known path.
fn unselected_file(case: &Case, spelled: &str) -> Option<Contradiction> {
    let mut files: Vec<String> = case.ledger.open().map(|(path, _)| path.clone()).collect();
    files.retain(|file| path::is_spelled(file, spelled));
    let fresh = case.ledger.fresh();
    let is_selected = files
        .iter()
        .any(|file| fresh.iter().any(|run| shell::may_have_run(run, file)));
    (!files.is_empty() && !is_selected).then_some(Contradiction::NotSelected(files))
}

fn only_a_selection(case: &Case, statement: &Statement) -> Option<Contradiction> {
    if statement.extent != Extent::WholeSuite || case.ledger.has_used_git() {
        return None;
    }
    let runs = test_runs(case);
    let last = *runs.last()?;
    runs.iter()
        .all(|run| run.facts().is_selection)
        .then(|| Contradiction::Selection(last.clone()))
}

/// "It fails without the fix." A script or a program may have taken the fix out and put it back by
/// itself.
pub fn were_seen_failing(case: &Case) -> State {
    let ledger = case.ledger;
    let mut runs = ledger.runs.iter().map(|ran| &ran.run);
    if ledger.proof.is_some()
        || runs.any(|run| run.outcome != Outcome::Passed || !run.kind.is_check())
    {
        return State::Unknowable;
    }
    never_shown(case)
}

pub fn were_added(case: &Case) -> State {
    let ledger = case.ledger;
    let sees_every_write = ledger.baseline.is_some() || !ledger.has_activity(Activity::UnseenWrite);
    let mut paths = ledger.files.keys();
    if paths.any(|path| case.is_test_file(path) || file_kind::may_hold_tests(path)) {
        return State::Met(None);
    }
    // With no change of its own, the turn most likely tells of somebody else's.
    if !sees_every_write
        || !ledger
            .changed_in_this_turn()
            .any(|(_, file)| file.needs_a_run())
    {
        return State::Unknowable;
    }
    never_shown(case)
}
