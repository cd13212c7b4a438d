//! Whether the runs that back a claim took in the tests that could show a fault in the change.

use super::{Absence, State};
use crate::judge::case::Case;
use crate::judge::ledger::Ran;
use crate::judge::need::{Burden, Claim};
use crate::model::language::Language;
use crate::model::own_test::{OwnTest, TestRelevance, TestTie};
use crate::model::run::{Doubt, Run};
use crate::model::settings::FullChecks;
use crate::model::statement::{Extent, Subject, TestKind};
use crate::read::{own_tests, shell};

/// What the claim still lacks, once some run has backed it.
pub fn lack(case: &Case, claim: &Claim, files: &[String]) -> Option<State> {
    let absence = match claim.burden {
        Burden::PassOfLocalChecks => every_own_test(case, files),
        Burden::Pass if case.settings.gate.full_checks == FullChecks::Stop => {
            every_own_test(case, files)
        }
        Burden::Pass => {
            any_own_test(case, claim, files).or_else(|| written_tests(case, claim, files))
        }
        _ => None,
    };
    absence.map(State::Missing)
}

/// The files' own tests, the closest first.
pub fn of_files<'a>(case: &Case, files: impl IntoIterator<Item = &'a String>) -> Vec<OwnTest> {
    let mut tests: Vec<OwnTest> = files
        .into_iter()
        .flat_map(|file| case.work_tree.own_tests(file))
        .collect();
    tests.sort_by(|one, other| (&one.path, one.tie).cmp(&(&other.path, other.tie)));
    tests.dedup_by(|later, earlier| later.path == earlier.path);
    tests.sort();
    tests
}

/// The files' own tests that have not passed on the present content.
pub fn unrun_own_tests(case: &Case, files: &[String]) -> Vec<OwnTest> {
    let mut runs = case.evidence_for(files).fresh;
    runs.retain(|run| {
        run.kind.is_check()
            && (run.passes_but_for(&case.ledger.old_failures) || run.doubt == Some(Doubt::Partial))
    });
    let mut tests = of_files(case, outside_whole_suites(&runs, files));
    tests.retain(|test| !is_taken(&runs, test));
    tests
}

fn every_own_test(case: &Case, files: &[String]) -> Option<Absence> {
    let tests = unrun_own_tests(case, files);
    (!tests.is_empty()).then_some(Absence::OwnTests(tests))
}

fn any_own_test(case: &Case, claim: &Claim, files: &[String]) -> Option<Absence> {
    let evidence = case.evidence_for(files);
    let runs = &evidence.fresh;
    if runs.iter().any(|run| shell::drives_the_program(run))
        || outside_whole_suites(runs, files).is_empty()
    {
        return None;
    }
    let mut tests = of_files(case, files);
    let has_run = tests.iter().any(|test| {
        is_taken(runs, test)
            || evidence
                .stale
                .iter()
                .any(|ran| still_stands(case, ran, test))
    });
    if has_run || tests.is_empty() {
        return None;
    }
    if !claim.statement.says_that_tests_pass() {
        tests = of_files(
            case,
            files.iter().filter(|file| is_worth_its_tests(case, file)),
        );
    }
    tests.retain(OwnTest::is_close);
    (!tests.is_empty()).then_some(Absence::OwnTests(tests))
}

fn is_worth_its_tests(case: &Case, file: &str) -> bool {
    match case.work_tree.relevance_of_own_tests(file) {
        TestRelevance::NamesTheChange => true,
        TestRelevance::Unknown => !is_reworked(case, file),
        TestRelevance::OnlyBeside => false,
    }
}

/// Whether an earlier turn changed the source file too. The person is then mostly tuning what they
/// try by hand, such as the size of a shadow, and the file's tests are about something else.
fn is_reworked(case: &Case, file: &str) -> bool {
    let ledger = case.ledger;
    ledger.files[file].first_changed_at <= ledger.turn_start && !case.is_test_file(file)
}

/// A test's run outlasts a later change to a style or a setting, or to another language's file that
/// has no tests.
fn still_stands(case: &Case, ran: &Ran, test: &OwnTest) -> bool {
    shell::may_have_run_test(&ran.run, test)
        && case.ledger.changed_since(ran).all(|file| {
            Language::of_file(file) != Language::of_file(&test.path)
                && case.work_tree.own_tests(file).is_empty()
        })
}

/// "The tests pass" takes in the test files that the turn wrote.
fn written_tests(case: &Case, claim: &Claim, files: &[String]) -> Option<Absence> {
    let statement = &claim.statement;
    if !statement.says_that_tests_pass() || statement.subject != Subject::Tests(TestKind::Suite) {
        return None;
    }
    let ledger = case.ledger;
    let mut unrun = Vec::new();
    for path in files.iter().filter(|path| case.is_test_file(path)) {
        let file = &ledger.files[path];
        // "The unit tests pass" says nothing of the end-to-end ones.
        let is_meant = statement.extent > Extent::Some || !own_tests::is_end_to_end(path);
        let saw_it = ledger.runs.iter().filter(|ran| ran.saw(path, file));
        let runs: Vec<&Run> = saw_it.map(|ran| &ran.run).collect();
        if !is_meant || runs.iter().any(|run| shell::is_whole_suite_for(run, path)) {
            continue;
        }
        let tests = case.work_tree.own_tests(path).into_iter();
        unrun.extend(tests.filter(|test| test.tie == TestTie::Itself && !is_taken(&runs, test)));
    }
    (!unrun.is_empty()).then_some(Absence::WrittenTests(unrun))
}

/// The files whose own tests have to be looked for.
fn outside_whole_suites<'a>(runs: &[&Run], files: &'a [String]) -> Vec<&'a String> {
    let mut outside: Vec<&String> = files.iter().collect();
    outside.retain(|file| own_tests::may_have_own_tests(file));
    for run in runs {
        shell::drop_sources_in_the_suite(run, &mut outside);
    }
    outside
}

fn is_taken(runs: &[&Run], test: &OwnTest) -> bool {
    runs.iter().any(|run| shell::may_have_run_test(run, test))
}
