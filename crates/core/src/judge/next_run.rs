//! The run to ask for: the one that went wrong, else the change's own tests, else a configured
//! check, else the best one that the session has seen.

use super::case::Case;
use super::need::{Need, NeedKind};
use super::state::{State, own_tests};
use crate::model::own_test::OwnTest;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::settings::Check;
use crate::model::statement::Statement;
use crate::order;
use crate::read::shell::{self, reach};

pub fn next_run(case: &Case, need: &Need, state: &State) -> Option<Run> {
    let NeedKind::Run(claim) = &need.kind else {
        return None;
    };
    let files = &need.files;
    let unrun_tests = state.unrun_tests();
    if !unrun_tests.is_empty() {
        return narrowed(case, unrun_tests).or_else(|| suite_with(case, files, unrun_tests));
    }
    if let State::Stale(run, changed) = state
        && changed.iter().all(|file| reach::is_beyond(run, file))
    {
        return first_run(case, changed, &claim.statement);
    }
    if let Some(run) = state.run()
        && is_worth_repeating(case, run, files)
        && (state.stale_files().is_empty() || would_be_enough(case, run, files))
    {
        return Some(run.clone());
    }
    first_run(case, files, &claim.statement)
}

/// The cheapest run that would back the statement about files on which nothing has run.
pub fn first_run(case: &Case, files: &[String], statement: &Statement) -> Option<Run> {
    let tests = own_tests::of_files(case, files);
    if tests.is_empty() {
        let wants_tests = statement.says_that_tests_pass();
        return configured(case, files, wants_tests).or_else(|| seen(case, files, wants_tests));
    }
    if statement.says_that_all_tests_pass() {
        return suite_with(case, files, &tests).or_else(|| narrowed(case, &tests));
    }
    narrowed(case, &tests).or_else(|| suite_with(case, files, &tests))
}

fn is_worth_repeating(case: &Case, run: &Run, files: &[String]) -> bool {
    !matches!(run.doubt, Some(Doubt::NotStarted | Doubt::NoTests)) && case.reaches_any(run, files)
}

/// To ask for a linter again, where the files have tests, would only lead to a second block.
fn would_be_enough(case: &Case, run: &Run, files: &[String]) -> bool {
    let tests = own_tests::of_files(case, files);
    tests.is_empty() || takes_any(run, &tests)
}

fn takes_any(run: &Run, tests: &[OwnTest]) -> bool {
    tests.iter().any(|test| shell::may_have_run_test(run, test))
}

fn narrowed(case: &Case, tests: &[OwnTest]) -> Option<Run> {
    let seen = case.ledger.runs.iter().rev().map(|ran| &ran.run);
    let passes = seen.filter(|run| run.outcome == Outcome::Passed);
    let mut known: Vec<Run> = passes.cloned().collect();
    for check in &case.settings.checks {
        known.extend(runs_of(case, check));
    }
    known.retain(|run| run.kind == RunKind::Test);
    case.work_tree.narrowed_run(tests, &known)
}

/// A command that is known to work here and takes in some of the tests.
fn suite_with(case: &Case, files: &[String], tests: &[OwnTest]) -> Option<Run> {
    let mut runs = configured_runs(case, files, true);
    runs.extend(seen(case, files, true));
    runs.into_iter().find(|run| takes_any(run, tests))
}

fn configured(case: &Case, files: &[String], wants_tests: bool) -> Option<Run> {
    configured_runs(case, files, wants_tests).into_iter().next()
}

/// The commands of the checks that can see a change to the files, the best first.
fn configured_runs(case: &Case, files: &[String], wants_tests: bool) -> Vec<Run> {
    let mut checks: Vec<&Check> = case.settings.checks.iter().collect();
    order::sort_by_key(&mut checks, |check| {
        let is_wanted = wants_tests && shell::kind_of(&check.run) == Some(RunKind::Test);
        (!is_wanted, !check.required)
    });
    let mut runs = Vec::new();
    for check in checks {
        if !files.iter().any(|file| check.covers(file)) {
            continue;
        }
        // Where the settings name a check's files, the settings know best.
        runs.extend(runs_of(case, check).into_iter().filter(|run| {
            let mut covered = files.iter().filter(|file| check.covers(file));
            covered.any(|file| !check.paths.is_empty() || reach::is_likely_to_see(run, file))
        }));
    }
    runs
}

/// The check's commands that can be started here.
fn runs_of(case: &Case, check: &Check) -> Vec<Run> {
    let mut runs = Vec::new();
    for command in std::iter::once(&check.run).chain(&check.also) {
        let kind = shell::kind_of(command).unwrap_or(RunKind::Test);
        let run = Run {
            dir: check.dir.clone(),
            ..Run::new(command, kind, Outcome::Unknown)
        };
        if has_started(case, &run) || case.work_tree.can_start(&run) {
            runs.push(run);
        }
    }
    runs
}

/// The agent's shell may have programs that a hook's `PATH` lacks.
fn has_started(case: &Case, run: &Run) -> bool {
    case.ledger.runs.iter().any(|ran| {
        ran.run.doubt != Some(Doubt::NotStarted) && ran.run.facts().launcher == run.facts().launcher
    })
}

fn seen(case: &Case, files: &[String], wants_tests: bool) -> Option<Run> {
    let runs = case.ledger.runs.iter().map(|ran| &ran.run);
    runs.filter(|run| run.kind == RunKind::Test || run.kind.is_check() && !wants_tests)
        .filter(|run| is_worth_repeating(case, run, files))
        .filter(|run| files.iter().any(|file| reach::is_likely_to_see(run, file)))
        .max_by_key(|run| run.kind == RunKind::Test)
        .cloned()
}
