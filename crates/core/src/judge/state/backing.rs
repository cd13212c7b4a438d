//! What one run is worth to one claim. The gate asks for proof, but a report only has to rest on
//! something.

use crate::judge::ledger::Ledger;
use crate::model::command::RunSource;
use crate::model::old_failures::{NO_OLD_FAILURES, OldFailures};
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::statement::{Extent, Predicate, Statement, Subject, TestKind};
use crate::read::shell::reach;

/// The failures that do not count against the claim. No old failure can be squared with "the tests
/// pass".
pub fn excused_failures<'a>(ledger: &'a Ledger, claim: &Statement) -> &'a OldFailures {
    let is_of_every_test =
        claim.says_that_all_tests_pass() || claim.says_that_tests_pass() && claim.is_unqualified;
    // With no code changed, every failure would be an old one.
    if is_of_every_test || !ledger.has_changed_code() {
        return &NO_OLD_FAILURES;
    }
    &ledger.old_failures
}

/// Whether the run is of a kind that can back the claim.
pub fn fits(run: &Run, claim: &Statement, had_a_suite: bool) -> bool {
    let Subject::Tests(test_kind) = claim.subject else {
        return true;
    };
    let may_be_any_trial = match test_kind {
        TestKind::ByHand | TestKind::EndToEnd => true,
        TestKind::AnyTrial => !had_a_suite,
        TestKind::Suite => false,
    };
    match run.kind {
        RunKind::Test | RunKind::Verifier => true,
        RunKind::Build | RunKind::TypeCheck | RunKind::Lint => {
            run.includes.contains(&RunKind::Test)
        }
        // The project's CI runs its tests.
        _ if may_be_any_trial || run.is_ci() => true,
        RunKind::Program => run.facts().is_test_script,
        RunKind::Request | RunKind::Browser => !had_a_suite && claim.extent == Extent::Some,
    }
}

/// Whether a run without a known outcome still showed the agent something, and nothing wrong.
pub fn looked_fine(run: &Run, claim: &Statement) -> bool {
    match run.doubt {
        Some(Doubt::Partial) => true,
        Some(Doubt::NoTests) => !claim.says_that_tests_pass() && run.facts().compiles_first,
        _ => false,
    }
}

/// Whether the statement calls some services of CI green, and the look at CI faulted only others.
pub fn is_of_other_services(statement: &Statement, look: &Run) -> bool {
    let not_green = look.services_not_green();
    statement.subject == Subject::Ci
        && statement.predicate == Predicate::Passes
        && !statement.tools.is_empty()
        && !not_green.is_empty()
        && statement.tools.iter().all(|it| !not_green.contains(it))
}

/// Whether the claim is about this very kind of check.
pub fn is_about(claim: &Statement, run: &Run) -> bool {
    match &claim.subject {
        Subject::Tests(_) | Subject::Test(_) | Subject::TestFile(_) => {
            matches!(run.kind, RunKind::Test | RunKind::Verifier)
        }
        Subject::Build | Subject::Types => matches!(run.kind, RunKind::Build | RunKind::TypeCheck),
        Subject::Lint => run.kind == RunKind::Lint,
        Subject::Checks => run.kind.is_check(),
        Subject::Command(named) => run.kind == named.kind,
        _ => false,
    }
}

/// Whether a failed check, which is among `runs`, speaks against the claim.
pub fn speaks_against(failed: &Run, runs: &[&Run], claim: &Statement) -> bool {
    let mut passes = runs.iter().filter(|run| run.outcome == Outcome::Passed);
    if !is_about(claim, failed) {
        // "The tests pass" stays true when the type checker fails.
        if passes.clone().any(|run| is_about(claim, run)) {
            return false;
        }
    }
    let is_outweighed = is_advice(failed)
        && claim.subject != Subject::Lint
        && passes.any(|run| run.kind.is_check() && !is_advice(run));
    !is_outweighed
        && !was_a_false_start(failed, runs, claim)
        && !was_in_the_wrong_folder(failed, runs, claim)
}

/// Whether tests failed in a package's folder, and as many of that package's then passed from a
/// folder above.
fn was_in_the_wrong_folder(failed: &Run, runs: &[&Run], claim: &Statement) -> bool {
    let mut later = runs.iter().skip_while(|run| !std::ptr::eq(**run, failed));
    failed.failures.is_empty()
        && failed.failed.is_some()
        && !claim.says_that_all_tests_pass()
        && later.any(|run| {
            run.outcome == Outcome::Passed
                && run.passed >= failed.failed
                && reach::repeats_from_above(run, failed)
        })
}

/// A linter or an editor has findings in most projects. They count only where there is nothing
/// better to go by.
fn is_advice(run: &Run) -> bool {
    run.kind == RunKind::Lint
        || run.kind == RunKind::TypeCheck && run.facts().source == RunSource::Tool
}

/// Whether a check that failed without naming a test was tried another way, and passed. With no
/// change between the two, the fault was most likely in the command, its folder or its environment.
fn was_a_false_start(failed: &Run, runs: &[&Run], claim: &Statement) -> bool {
    let mut later = runs.iter().skip_while(|run| !std::ptr::eq(**run, failed));
    (failed.kind != RunKind::Test || failed.failure_count().is_none())
        && later.any(|run| {
            (run.outcome == Outcome::Passed || looked_fine(run, claim))
                && stands_in_for(run, failed, claim)
        })
}

fn stands_in_for(run: &Run, failed: &Run, claim: &Statement) -> bool {
    match (run.kind, failed.kind) {
        (RunKind::Build | RunKind::TypeCheck, RunKind::Build | RunKind::TypeCheck) => true,
        // The tests of a compiled language cannot pass on code that does not build.
        (RunKind::Test, RunKind::Build) => {
            failed.facts().compiles_first && !run.facts().is_narrowed && !is_about(claim, failed)
        }
        (RunKind::Test, RunKind::Test)
            if claim.says_that_tests_pass() && !run.is_same_command(failed) =>
        {
            claim.extent == Extent::Some && run.facts().launcher != failed.facts().launcher
        }
        _ => run.kind == failed.kind,
    }
}
