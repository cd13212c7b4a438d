use std::cell::Cell;

use harness_core::model::own_test::{OwnTest, TestTie};

use super::*;

/// `x.py` has `test_x.py`, `bare.py` has no tests, and `aside.py` only shares a package with one.
#[derive(Default)]
struct NamedTests {
    searches: Cell<u32>,
}

impl WorkTree for NamedTests {
    fn own_tests(&self, file: &str) -> Vec<OwnTest> {
        self.searches.set(self.searches.get() + 1);
        if file == "bare.py" || !file.ends_with(".py") {
            return Vec::new();
        }
        let (tie, path) = match file.starts_with("test_") {
            true => (TestTie::Itself, file.to_owned()),
            false if file == "aside.py" => (TestTie::Package, "test_b.py".to_owned()),
            false => (TestTie::Name, format!("test_{file}")),
        };
        vec![OwnTest {
            tie,
            path,
            ..OwnTest::default()
        }]
    }
}

fn changed(file: &str) -> EventKind {
    swap(file, "old", "new")
}

fn passed(command: &str, kind: RunKind) -> EventKind {
    ran(command, kind, Green)
}

/// The test files that the block asks for.
#[track_caller]
fn asks_for(kinds: &[EventKind], expected: &[&str]) {
    let verdict = with_work_tree(kinds, &[], Class::C1, &NamedTests::default());
    let asked: Vec<Vec<String>> = verdict
        .send_back
        .iter()
        .map(Gap::unrun_test_files)
        .collect();
    assert_eq!(asked.len(), expected.len().min(1), "{verdict:?}");
    assert_eq!(asked.concat(), expected);
}

#[test]
fn done_needs_a_run_that_can_have_held_an_own_test() {
    for (command, kind, expected) in [
        ("ruff check .", Lint, &["test_a.py"][..]),
        ("pytest test_b.py", Test, &["test_a.py"]),
        ("python -m unittest test_b", Test, &["test_a.py"]),
        ("vitest run", Test, &["test_a.py"]),
        ("pytest test_a.py", Test, &[]),
        ("pytest -k other", Test, &[]),
        ("make test", Test, &[]),
        ("make ci", Build, &[]),
        ("playwright test e2e/login.spec.ts", Test, &[]),
        ("python app.py", Program, &[]),
    ] {
        asks_for(&[edit(), passed(command, kind), done()], expected);
    }
}

#[test]
fn a_test_that_only_shares_the_package_is_not_asked_for() {
    let (aside, lint) = (changed("aside.py"), passed("ruff check .", Lint));
    asks_for(&[aside.clone(), lint.clone(), done()], &[]);
    asks_for(&[aside, edit(), lint, done()], &["test_a.py"]);
}

#[test]
fn a_file_without_tests_a_partial_run_and_a_disclosure_are_let_through() {
    let lint = passed("ruff check .", Lint);
    let own = passed("pytest test_a.py", Test);
    asks_for(&[changed("bare.py"), lint.clone(), done()], &[]);
    asks_for(&[edit(), changed("b.py"), own, done()], &[]);
    asks_for(&[edit(), lint, say("Done. I have not run the tests.")], &[]);
}

#[test]
fn the_tests_must_run_again_after_a_change_to_code_but_not_after_one_to_a_style() {
    for (file, expected) in [("bare.py", &["test_a.py"][..]), ("site.css", &[])] {
        let own = passed("pytest test_a.py", Test);
        let build = passed("npm run build", Build);
        asks_for(&[edit(), own, changed(file), build, done()], expected);
    }
}

#[test]
fn the_tests_that_are_said_to_pass_include_those_that_the_turn_wrote() {
    for (report, expected) in [
        ("Done. The tests pass.", &["test_new.py"][..]),
        ("Done.", &[]),
    ] {
        let own = passed("python -m unittest test_a", Test);
        asks_for(
            &[edit(), changed("test_new.py"), own, say(report)],
            expected,
        );
    }
}

/// Whether the turn is sent back, after an earlier turn that changed `earlier` and passed its
/// tests.
fn follow_up_is_sent_back(earlier: &str, file: &str, run: EventKind, report: &str) -> bool {
    let settings = Settings::default();
    let mut history = History::new(&settings, true);
    let first = [swap(earlier, "0", "old"), passed("pytest", Test), done()];
    history.judge(&turn(&first), &|_| true, 0);
    let second = turn(&[changed(file), run, say(report)]);
    let ticks = history.take(&second, &|_| true);
    let report = harness_gate::session::report::of(&second, &ticks, &history.ledger, &[]);
    let work_tree = NamedTests::default();
    let case = Case::new(&history.ledger, &settings, &report, Class::C1).on_disk(&[], &work_tree);
    let verdict = verdict(&case, gaps(&case, Moment::Stop), 0);
    !verdict.send_back.is_empty()
}

#[test]
fn a_source_file_that_an_earlier_turn_changed_is_done_without_its_tests() {
    let lint = passed("ruff check .", Lint);
    assert!(!follow_up_is_sent_back("a.py", "a.py", lint, "Done."));
}

#[test]
fn a_later_turn_needs_the_tests_of_another_file_of_a_test_and_of_a_claim_about_tests() {
    let lint = passed("ruff check .", Lint);
    let other = passed("pytest test_b.py", Test);
    for (earlier, file, run, report) in [
        ("b.py", "a.py", &lint, "Done."),
        ("test_a.py", "test_a.py", &lint, "Done."),
        ("a.py", "a.py", &other, "Done. The tests pass."),
    ] {
        let is_sent_back = follow_up_is_sent_back(earlier, file, run.clone(), report);
        assert!(is_sent_back, "{earlier}, then {file}: {report}");
    }
}

#[test]
fn after_a_whole_suite_nobody_looks_for_own_tests() {
    let work_tree = NamedTests::default();
    let report = say("Done. All tests pass.");
    let kinds = [
        edit(),
        changed("test_new.py"),
        passed("pytest -q", Test),
        report,
    ];
    with_work_tree(&kinds, &[], Class::C1, &work_tree);
    assert_eq!(work_tree.searches.get(), 0);
}
