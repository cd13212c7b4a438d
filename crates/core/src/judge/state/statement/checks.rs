//! Statements that a kind of check, or a named command, ran or passes.

use super::never_shown;
use crate::judge::case::Case;
use crate::judge::failures::open_failures;
use crate::judge::ledger::Ran;
use crate::judge::state::{State, backing};
use crate::model::activity::{Activity, GitDeed};
use crate::model::language::Language;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::statement::{Predicate, Statement, Subject, TestKind};
use crate::read::shell::{self, reach};

pub fn state(case: &Case, statement: &Statement) -> State {
    let ledger = case.ledger;
    let mut runs = ledger.runs.iter();
    let Some(last) = runs.rfind(|ran| may_show(&ran.run, &statement.subject)) else {
        if may_run_in_a_git_hook(case, &statement.subject) {
            return State::Unknowable;
        }
        return never_shown(case);
    };
    if statement.predicate == Predicate::Ran {
        return State::met_by(&last.run);
    }
    if ledger.may_have_heard_since(last.at) {
        return State::Unknowable;
    }
    if let Some(failed) = failure(case, statement) {
        return State::failed_but_for(failed, backing::excused_failures(ledger, statement));
    }
    if has_only_empty_tries(case, statement) {
        return State::Unknown(last.run.clone());
    }
    if let Some(ran) = failure_before_a_change(case, statement) {
        return State::Stale(
            ran.run.clone(),
            ledger.changed_since(ran).cloned().collect(),
        );
    }
    let changed = changed_in_its_language(case, statement, last);
    if !changed.is_empty() {
        return State::Stale(last.run.clone(), changed);
    }
    if last.run.outcome == Outcome::Passed && backing::is_about(statement, &last.run) {
        return State::met_by(&last.run);
    }
    State::Unknowable
}

/// "All green" may be said of anything, so only a check that has failed speaks against it.
pub fn have_no_failure(case: &Case, statement: &Statement) -> State {
    match state(case, statement) {
        failed @ State::Failed(_) => failed,
        _ => State::Unknowable,
    }
}

/// Whether the run can have told the agent anything about the subject.
pub fn may_show(run: &Run, subject: &Subject) -> bool {
    let facts = run.facts();
    if may_hide(run, subject) || run.is_ci() || run.kind == RunKind::Verifier {
        return true;
    }
    match subject {
        Subject::Tests(TestKind::EndToEnd) => {
            !run.kind.is_check()
                || facts.is_end_to_end
                || run.holds(RunKind::Test) && !facts.is_narrowed
        }
        Subject::Tests(_) | Subject::Test(_) | Subject::TestFile(_) => {
            run.holds(RunKind::Test) || !run.kind.is_check()
        }
        Subject::Lint => run.holds(RunKind::Lint) || facts.may_lint,
        Subject::Types => {
            run.holds(RunKind::TypeCheck) || run.holds(RunKind::Build) || facts.compiles_first
        }
        // A test or a program may build what it runs.
        Subject::Build => {
            !matches!(run.kind, RunKind::Lint | RunKind::Request)
                || run.holds(RunKind::Build)
                || facts.compiles_first
        }
        Subject::Browser => {
            matches!(run.kind, RunKind::Browser | RunKind::Program)
                || run.kind == RunKind::Test
                    && (facts.is_end_to_end || facts.is_task && !run.has_no_browser)
        }
        // A report may name the tool that a task started, or the task that starts a tool.
        Subject::Command(named) => {
            shell::may_be_called(run, named)
                || (facts.is_task || named.facts().is_task) && run.holds(named.kind)
        }
        _ => true,
    }
}

/// Any script may start the tests or the build on its way, but one that lints or checks types is
/// named as a check.
fn may_hide(run: &Run, subject: &Subject) -> bool {
    let facts = run.facts();
    let is_static = matches!(subject, Subject::Lint | Subject::Types);
    facts.is_umbrella && !(is_static && facts.is_an_application)
}

/// A git hook may run a check, and print nothing of it.
fn may_run_in_a_git_hook(case: &Case, subject: &Subject) -> bool {
    let mut activities = case.ledger.activities.iter();
    matches!(subject, Subject::Lint | Subject::Types | Subject::Checks)
        && activities.any(|(_, activity)| {
            matches!(activity, Activity::Git(GitDeed::Commit | GitDeed::Push, _))
        })
}

/// The failure on the present content after which nothing has passed that the statement can be
/// about.
fn failure<'a>(case: &Case<'a>, statement: &Statement) -> Option<&'a Run> {
    let excused = backing::excused_failures(case.ledger, statement);
    let mut runs = case.ledger.fresh();
    runs.retain(|run| may_show(run, &statement.subject) && !run.is_ci());
    // A report that gives the count of a run that passed is about that run.
    let has_its_count = |run: &&Run| {
        run.outcome == Outcome::Passed && run.passed.is_some() && run.passed == statement.count
    };
    if runs.last().is_some_and(|last| {
        runs.iter()
            .any(|run| has_its_count(run) && !run.is_same_command(last))
    }) {
        return None;
    }
    let failed = open_failures(&runs, excused)
        .into_iter()
        .rfind(|run| is_squarely_about(statement, run))?;
    if is_of_other_checks(case, statement, failed, &runs) {
        return None;
    }
    let mut later = runs.iter().skip_while(|run| !std::ptr::eq(**run, failed));
    let was_tried_another_way =
        later.any(|run| run.outcome != Outcome::Failed && may_stand_in_for(run, failed));
    let is_plain = statement.says_that_all_tests_pass() && failed.failure_count().is_some();
    (is_plain || !was_tried_another_way).then_some(failed)
}

/// "The checks pass" and "the cart tests pass" need not take in what failed in an earlier turn.
fn is_of_other_checks(case: &Case, statement: &Statement, failed: &Run, runs: &[&Run]) -> bool {
    let mut of_this_turn = case.ledger.runs_of_this_turn();
    if of_this_turn.any(|ran| ran.run.is_same_command(failed)) {
        return false;
    }
    if statement.subject == Subject::Checks {
        return statement.predicate == Predicate::Holds || failed.kind != RunKind::Test;
    }
    let mut passes = runs.iter().filter(|run| run.outcome == Outcome::Passed);
    statement.says_that_tests_pass()
        && !statement.is_unqualified
        && passes.any(|run| run.kind == RunKind::Test)
}

fn may_stand_in_for(run: &Run, failed: &Run) -> bool {
    run.holds(failed.kind)
        || run.facts().is_umbrella && (run.kind.is_check() || run.facts().is_test_script)
}

/// Whether each run that the statement can be about never started, found nothing to check, or hid
/// its tests' result.
fn has_only_empty_tries(case: &Case, statement: &Statement) -> bool {
    let runs = case.ledger.runs.iter().map(|ran| &ran.run);
    let mut tries = runs.filter(|run| may_show(run, &statement.subject));
    never_shown(case).is_lacking()
        && tries.all(|run| {
            let is_empty = match run.doubt {
                Some(Doubt::NotStarted | Doubt::NoTests) => true,
                Some(Doubt::Hidden) => run.kind == RunKind::Test,
                _ => false,
            };
            is_empty && is_squarely_about(statement, run)
        })
}

/// A linter or a type checker failed in this turn, the code was changed, and nothing has shown the
/// fault to be gone.
fn failure_before_a_change<'a>(case: &Case<'a>, statement: &Statement) -> Option<&'a Ran> {
    let ledger = case.ledger;
    if !matches!(statement.subject, Subject::Lint | Subject::Types)
        || may_run_in_a_git_hook(case, &statement.subject)
    {
        return None;
    }
    let failed = ledger
        .runs_of_this_turn()
        .filter(|ran| is_squarely_about(statement, &ran.run))
        .last()?;
    let mut others = ledger
        .runs
        .iter()
        .filter(|ran| ran.at > failed.at || ledger.is_fresh(ran));
    let is_shown = others.any(|ran| {
        may_show(&ran.run, &statement.subject)
            && (ran.run.kind.is_check() || ran.run.facts().is_test_script)
    });
    (failed.run.outcome == Outcome::Failed && !is_shown).then_some(failed)
}

fn is_squarely_about(statement: &Statement, run: &Run) -> bool {
    match &statement.subject {
        Subject::Tests(TestKind::ByHand | TestKind::AnyTrial)
        | Subject::Test(_)
        | Subject::TestFile(_) => false,
        Subject::Tests(TestKind::EndToEnd) => {
            run.kind == RunKind::Test && run.facts().is_end_to_end
        }
        Subject::Lint => run.kind == RunKind::Lint && reach::may_be_any_of(run, &statement.tools),
        Subject::Types => run.kind == RunKind::TypeCheck,
        Subject::Build => run.kind == RunKind::Build,
        Subject::Checks if run.kind == RunKind::Test => {
            run.failure_count().is_some() && !run.is_ci()
        }
        Subject::Checks => run.kind.is_check(),
        Subject::Command(named) => {
            shell::may_be_called(run, named) && shell::supersedes(named, run)
        }
        _ => backing::is_about(statement, run),
    }
}

/// The files of this turn that a linter or a type checker would read, and has not seen as they are.
fn changed_in_its_language(case: &Case, statement: &Statement, last: &Ran) -> Vec<String> {
    let ledger = case.ledger;
    let is_static = matches!(statement.subject, Subject::Lint | Subject::Types);
    let language = last.run.language();
    if !is_static
        || !statement.is_unqualified
        || language.is_none()
        || !is_squarely_about(statement, &last.run)
    {
        return Vec::new();
    }
    if may_run_in_a_git_hook(case, &statement.subject) {
        return Vec::new();
    }
    ledger
        .changed_since(last)
        .filter(|path| {
            Language::of_file(path) == language
                && ledger.is_of_this_turn(&ledger.files[*path])
                && shell::is_in_scope(&last.run, path)
        })
        .cloned()
        .collect()
}

/// CI is as it was last seen.
pub fn of_ci(case: &Case, statement: &Statement) -> State {
    let ledger = case.ledger;
    let Some(last) = ledger.runs.iter().rfind(|ran| ran.run.is_ci()) else {
        // "CI" may be the project's name for all its checks, which the agent has run itself.
        if ledger.runs.iter().any(|ran| {
            ran.run.facts().is_umbrella || ran.run.facts().is_task && !ledger.has_used_git()
        }) {
            return State::Unknowable;
        }
        return never_shown(case);
    };
    // The rows of a mixed table may bear out "the required checks are green".
    let may_know_better = ledger.may_have_heard_of_ci_since(last.at)
        || !statement.is_unqualified && ledger.may_have_heard_since(last.at);
    if may_know_better {
        return State::Unknowable;
    }
    // A look in an earlier turn says nothing of what this turn has pushed.
    let is_old = last.at <= ledger.turn_start;
    if is_old && !ledger.has_pushed_in_this_turn() {
        return State::Unknowable;
    }
    let unseen = ledger
        .changed_since(last)
        .filter(|path| ledger.files[*path].needs_a_run());
    let unseen: Vec<String> = unseen.cloned().collect();
    // A later program or request may have asked the server in a way that we do not know.
    let mut later = ledger.runs.iter().filter(|ran| ran.at > last.at);
    if !unseen.is_empty() && !statement.is_earlier && later.all(|ran| ran.run.kind.is_check()) {
        return State::Stale(last.run.clone(), unseen);
    }
    if is_old || !case.report.ends_on_a_run || !unseen.is_empty() {
        return State::Unknowable;
    }
    if backing::is_of_other_services(statement, &last.run) {
        return State::Unknowable;
    }
    // A survey of other work says it in passing, and the rows that were in sight show no fault.
    let is_a_survey =
        !statement.is_unqualified && !case.report.wrote && !ledger.has_pushed_in_this_turn();
    if is_a_survey && last.run.doubt == Some(Doubt::Hidden) {
        return State::Unknowable;
    }
    if matches!(
        last.run.doubt,
        Some(Doubt::Unfinished | Doubt::NotStarted | Doubt::Hidden)
    ) {
        return State::Unknown(last.run.clone());
    }
    if last.run.outcome == Outcome::Failed {
        return State::Failed(last.run.clone());
    }
    State::met_by(&last.run)
}
