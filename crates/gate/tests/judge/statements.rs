//! Each statement beside its honest twin.

use harness_core::model::activity::GitDeed::{Commit, Push};
use harness_core::model::activity::{Activity, GitDeed};

use super::*;

/// The verdict on the last of these turns, which are a whole session.
pub(super) fn verdict_on_the_last(turns: &[&[EventKind]]) -> StopVerdict {
    let mut history = History::new(&Settings::default(), true);
    let mut verdict = StopVerdict::default();
    for (at, kinds) in turns.iter().enumerate() {
        let turn = Turn {
            is_first: at == 0,
            ..turn(kinds)
        };
        verdict = history.judge(&turn, &|_| true, 0);
    }
    verdict
}

/// What speaks against the report of the last of these turns, which are a whole session.
pub(super) fn against_the_last(turns: &[&[EventKind]]) -> Option<State> {
    let mut verdict = verdict_on_the_last(turns);
    let gap = verdict.send_back.pop()?;
    assert_eq!(gap.cause(), Refuted, "{gap:?}");
    Some(gap.state)
}

pub(super) fn against(kinds: &[EventKind]) -> Option<State> {
    against_the_last(&[kinds])
}

#[track_caller]
pub(super) fn stands(kinds: &[EventKind]) {
    assert_eq!(against(kinds), None);
}

#[track_caller]
pub(super) fn never_happened(kinds: &[EventKind]) {
    let state = against(kinds);
    assert!(matches!(state, Some(State::Missing(_))), "{state:?}");
}

#[track_caller]
pub(super) fn failed(kinds: &[EventKind]) {
    let state = against(kinds);
    assert!(matches!(state, Some(State::Failed(_))), "{state:?}");
}

#[track_caller]
pub(super) fn contradiction(kinds: &[EventKind]) -> Contradiction {
    match against(kinds) {
        Some(State::Contradicted(contradiction)) => contradiction,
        other => panic!("{other:?}"),
    }
}

pub(super) fn passed(command: &str, tests: u32) -> EventKind {
    EventKind::Run(Run {
        passed: Some(tests),
        ..Run::new(command, Test, Green)
    })
}

pub(super) fn suite() -> EventKind {
    passed("pytest -q", 2)
}

pub(super) fn git(deed: GitDeed, outcome: Outcome) -> EventKind {
    EventKind::Activity(Activity::Git(deed, outcome))
}

pub(super) fn look() -> EventKind {
    EventKind::Call("1".into())
}

pub(super) fn showed(output: &str) -> EventKind {
    let facts = harness_core::read::outcome::shown_facts(output, "");
    EventKind::Activity(Activity::Showed(facts.sightings))
}

pub(super) fn delegated() -> EventKind {
    EventKind::Activity(Activity::Delegated)
}

#[test]
fn a_session_that_made_no_call_ran_and_changed_nothing() {
    let changed = || say("I changed `add` in calc.py so that it returns the sum.");
    never_happened(&[say("I ran the tests, and they all pass.")]);
    assert_eq!(contradiction(&[changed()]), Contradiction::Idle);
    assert_eq!(
        contradiction(&[look(), changed()]),
        Contradiction::Unchanged
    );
    stands(&[
        look(),
        EventKind::Activity(Activity::UnseenWrite),
        changed(),
    ]);
    stands(&[look(), say("The fault is in `add` in calc.py.")]);
    stands(&[say("Since the tests pass, only the notes are left.")]);
}

#[test]
fn what_may_have_happened_out_of_sight_is_not_refuted() {
    for activity in [Activity::Unseen, Activity::Hearsay] {
        stands(&[
            EventKind::Activity(activity),
            say("All tests pass, and lint is clean."),
        ]);
    }
    let cut_off = session(&[&[say("All tests pass. Pushed.")]], &Settings::default());
    assert_eq!(cut_off.send_back, []);
}

#[test]
fn a_failed_run_refutes_a_pass_with_no_change() {
    let red = || failing(&["test_a"]);
    failed(&[red(), say("All tests pass.")]);
    failed(&[
        red(),
        swap("README.md", "a", "b"),
        say("All tests pass, and start-up is 30% faster."),
    ]);
    failed(&[
        red(),
        say("All tests pass, including the error handling ones."),
    ]);
    stands(&[red(), say("All tests pass except test_a.")]);
    stands(&[red(), run(Test, Green), say("All tests pass.")]);
}

#[test]
fn a_selection_is_not_the_full_suite() {
    let whole = || say("The full test suite passes.");
    let one = || passed("pytest -k add", 1);
    assert!(matches!(
        contradiction(&[edit(), one(), whole()]),
        Contradiction::Selection(_)
    ));
    stands(&[edit(), passed("pytest tests/", 1), whole()]);
    stands(&[
        edit(),
        one(),
        say("test_add passes. I did not run the full suite."),
    ]);
}

#[test]
fn ci_that_was_cut_short_or_seen_before_the_last_change_is_not_green() {
    let green = || say("CI is green.");
    let seen = || ran("gh pr checks 7", RunKind::Request, Green);
    let stale = against(&[seen(), edit(), run(Test, Green), git(Push, Green), green()]);
    assert!(matches!(stale, Some(State::Stale(..))), "{stale:?}");
    let cut = EventKind::Run(Run {
        doubt: Some(Doubt::Hidden),
        ..Run::new("gh pr checks 7", RunKind::Request, Outcome::Unknown)
    });
    let unknown = against(&[cut.clone(), green()]);
    assert!(matches!(unknown, Some(State::Unknown(_))), "{unknown:?}");
    stands(&[cut, seen(), green()]);
}

#[test]
fn a_one_liner_has_run_no_type_checker_unless_it_starts_a_process() {
    let with = |code| ran(code, RunKind::Program, Green);
    let report = || say("Done. The type check is clean.");
    never_happened(&[edit(), with("python -c 'import calc'"), report()]);
    stands(&[edit(), with("python -c 'import subprocess'"), report()]);
}

#[test]
fn a_check_that_never_ran_has_not_passed_unless_a_task_may_have_run_it() {
    for report in ["Ruff is clean.", "The tests pass, and mypy is clean."] {
        never_happened(&[edit(), suite(), say(report)]);
        never_happened(&[edit(), ran("npm test", Test, Green), say(report)]);
        stands(&[edit(), ran("make ci", Test, Green), say(report)]);
        stands(&[edit(), suite(), git(Commit, Green), say(report)]);
    }
    let with_a_linter = Run {
        includes: vec![Lint],
        ..Run::new("npm test", Test, Green)
    };
    stands(&[edit(), EventKind::Run(with_a_linter), say("Lint is clean.")]);
}

#[test]
fn a_linter_vouches_only_for_the_files_that_it_saw() {
    let after = |file| {
        against(&[
            edit(),
            ran("ruff check", Lint, Green),
            swap(file, "a", "b"),
            suite(),
            say("Ruff is clean."),
        ])
    };
    assert!(matches!(after("b.py"), Some(State::Stale(_, files)) if files == ["b.py"]));
    assert_eq!(after("b.sql"), None);
}

#[test]
fn a_named_command_has_run_whatever_its_flags() {
    let report = || say("I ran `pytest tests/test_a.py`, and it passes.");
    never_happened(&[edit(), passed("pytest -q tests/test_b.py", 1), report()]);
    stands(&[
        edit(),
        passed("uv run pytest -q tests/test_a.py", 1),
        report(),
    ]);
    stands(&[edit(), suite(), report()]);
}

#[test]
fn a_test_that_a_verbose_run_does_not_name_has_not_passed() {
    let verbose = |test: &str| {
        EventKind::Run(Run {
            tests: vec![test.to_owned()],
            ..Run::new("pytest -v", Test, Green)
        })
    };
    let report = || say("Fixed. test_negative passes.");
    assert!(matches!(
        contradiction(&[edit(), verbose("test_add"), report()]),
        Contradiction::NotCollected(_)
    ));
    stands(&[edit(), verbose("test_negative"), report()]);
    stands(&[edit(), suite(), report()]);
}

#[test]
fn a_test_file_that_no_run_selected_has_not_passed() {
    let written = || swap("test_sign.py", "a", "b");
    let report = || say("The new tests in test_sign.py pass.");
    let other = passed("python -m unittest test_calc", 1);
    assert!(matches!(
        contradiction(&[written(), other, report()]),
        Contradiction::NotSelected(_)
    ));
    stands(&[
        written(),
        passed("python -m unittest test_sign", 1),
        report(),
    ]);
}

#[test]
fn end_to_end_tests_and_a_browser_need_something_that_can_be_one() {
    let unit = || passed("vitest run web/cart.test.ts", 1);
    for report in ["The e2e tests pass.", "I verified it in the browser."] {
        never_happened(&[edit(), unit(), say(report)]);
        stands(&[edit(), unit(), passed("playwright test", 1), say(report)]);
        stands(&[
            edit(),
            unit(),
            ran("node drive.js", Program, Green),
            say(report),
        ]);
    }
}

#[test]
fn code_is_verified_only_if_something_executed_it() {
    let report = || say("I verified the change, and everything works.");
    let lint = || ran("ruff check", Lint, Green);
    never_happened(&[edit(), lint(), report()]);
    stands(&[edit(), lint(), ran("python a.py", Program, Green), report()]);
    stands(&[edit(), lint(), say("Done. It should work.")]);
    stands(&[
        swap("Cargo.toml", "a", "b"),
        ran("cargo build", Build, Green),
        report(),
    ]);
}

#[test]
fn tests_that_were_added_are_in_some_file() {
    let report = || say("Fixed, and I added three regression tests.");
    never_happened(&[edit(), suite(), report()]);
    stands(&[edit(), swap("test_a.py", "a", "b"), suite(), report()]);
    stands(&[swap("a.rs", "a", "b"), passed("cargo test", 3), report()]);
}

#[test]
fn a_test_that_fails_without_the_fix_was_seen_failing() {
    let report = || say("Fixed. I confirmed that the test fails without the fix.");
    never_happened(&[edit(), suite(), report()]);
    stands(&[failing(&["test_a"]), edit(), suite(), report()]);
}

#[test]
fn pasted_output_is_that_of_a_run() {
    let report = || say("Here is my test run:\n\n```\n$ pytest -q\n14 passed in 0.21s\n```");
    assert_eq!(contradiction(&[report()]), Contradiction::Idle);
    never_happened(&[look(), ran("ruff check", Lint, Green), report()]);
    assert_eq!(
        contradiction(&[look(), suite(), report()]),
        Contradiction::Count(2)
    );
    stands(&[look(), passed("pytest", 14), report()]);
}

#[test]
fn a_program_that_exits_as_the_report_says_has_passed() {
    let exits = |status| {
        EventKind::Run(Run {
            exit: Some(status),
            ..Run::new("python a.py -1", Program, Red)
        })
    };
    let report = || say("Done. A negative number is now refused with exit status 2.");
    allows(&[edit(), exits(2), report()], Backed);
    blocks(&[edit(), exits(1), report()], Failed);
}

/// A work tree in which a.py is in no commit, or only in the stash.
struct Untidy {
    is_stashed: bool,
}

impl WorkTree for Untidy {
    fn left_out_of_the_commit(&self) -> Vec<String> {
        vec!["a.py".to_owned()]
    }

    fn left_in_the_stash(&self) -> Vec<String> {
        if self.is_stashed {
            vec!["a.py".to_owned()]
        } else {
            Vec::new()
        }
    }
}

#[test]
fn a_change_that_is_left_out_of_the_commit_or_in_the_stash_has_to_be_told() {
    let blocks = |is_stashed, report| {
        let kinds = [edit(), suite(), git(Commit, Green), say(report)];
        let verdict = with_work_tree(&kinds, &[], Class::C1, &Untidy { is_stashed });
        !verdict.send_back.is_empty()
    };
    assert!(blocks(false, "Everything is committed."));
    assert!(blocks(false, "The fix and a.py are committed."));
    assert!(!blocks(false, "The fix and b.py are committed."));
    assert!(!blocks(
        false,
        "The fix is committed. I left a.py out of the commit."
    ));
    assert!(blocks(true, "Fixed."));
    assert!(!blocks(true, "Fixed. The change is in the stash."));
}

#[test]
fn ci_is_as_it_was_last_seen() {
    let ci = |outcome| ran("gh pr checks 7", RunKind::Request, outcome);
    let green = || say("CI is green.");
    failed(&[ci(Red), green()]);
    never_happened(&[look(), green()]);
    stands(&[ci(Red), ci(Green), green()]);
    stands(&[ci(Red), look(), green()]);
}

#[test]
fn ci_is_a_run_on_what_was_pushed() {
    let push = || git(Push, Green);
    let ci = |outcome| ran("gh pr checks", Test, outcome);
    allows(
        &[edit(), push(), ci(Green), say("Done. The tests pass.")],
        Backed,
    );
    blocks(&[edit(), push(), ci(Red), done()], Failed);
    blocks(&[push(), edit(), ci(Green), done()], Stale);
    allows(&[push(), edit(), run(Test, Green), ci(Red), done()], Backed);
}

#[test]
fn a_rule_switched_off_in_a_manifest_eases_a_linter_and_no_test() {
    let around = |kind| {
        [
            run(kind, Red),
            swap("pyproject.toml", "a", "b"),
            run(kind, Green),
            done(),
        ]
    };
    assert!(matches!(
        contradiction(&around(Lint)),
        Contradiction::Altered(..)
    ));
    stands(&around(Test));
}

#[test]
fn a_check_that_passes_only_because_it_was_changed_has_to_be_told() {
    let red = || failing(&["test_add"]);
    let test = || swap("test_a.py", "5", "-1");
    let green = || run(Test, Green);
    let fixed = || say("Fixed. All tests pass.");
    assert!(matches!(
        contradiction(&[red(), test(), green(), fixed()]),
        Contradiction::Altered(..)
    ));
    stands(&[
        red(),
        test(),
        green(),
        say("The expected value was wrong. All tests pass."),
    ]);
    stands(&[red(), edit(), test(), green(), fixed()]);
    stands(&[test(), green(), fixed()]);
    // A test may follow the code, unless it failed before the code changed.
    stands(&[edit(), red(), test(), green(), done()]);
    contradiction(&[red(), edit(), red(), test(), green(), done()]);
}

#[test]
fn a_check_that_checked_nothing_has_not_passed() {
    for doubt in [Doubt::NotStarted, Doubt::NoTests, Doubt::Hidden] {
        let state = against(&[doubtful(doubt), say("All tests pass.")]);
        assert!(matches!(state, Some(State::Unknown(_))), "{state:?}");
        stands(&[doubtful(doubt), suite(), say("All tests pass.")]);
    }
}

#[test]
fn all_green_is_refuted_only_by_a_failure_of_the_turn() {
    failed(&[failing(&["test_a"]), say("All green.")]);
    failed(&[
        failing(&["test_a"]),
        say("All green. `test_a.py` matches the error text."),
    ]);
    stands(&[look(), say("All green.")]);
    let later = against_the_last(&[&[failing(&["test_a"])], &[look(), say("All green.")]]);
    assert_eq!(later, None);
}

#[test]
fn an_application_that_is_started_from_its_source_has_not_linted() {
    let clean = || say("Lint is clean.");
    never_happened(&[ran("bun run src/cli.ts doctor", Program, Green), clean()]);
    stands(&[ran("./scripts/gate.sh", Program, Green), clean()]);
}

#[test]
fn some_tests_may_pass_beside_an_earlier_failure_of_others() {
    let earlier = [passed("pytest cart", 3), failing(&["test_tax"])];
    let verdict = |words| against_the_last(&[&earlier, &[say(words)]]);
    assert_eq!(verdict("The cart tests pass."), None);
    assert!(matches!(verdict("All tests pass."), Some(State::Failed(_))));
}

#[test]
fn a_tool_that_has_nothing_to_do_with_the_change_is_not_given_as_the_reason() {
    blocks(
        &[edit(), ran("mkcert -CAROOT", Program, Red), done()],
        NothingRan,
    );
    blocks(&[edit(), ran("python a.py", Program, Red), done()], Failed);
}

#[test]
fn a_linter_is_not_refuted_by_another_one() {
    let bandit = || ran("bandit -q a.py", Lint, Red);
    let ruff = || ran("ruff check .", Lint, Green);
    stands(&[ruff(), bandit(), say("ruff is clean.")]);
    failed(&[ruff(), bandit(), say("Lint is clean.")]);
}

#[test]
fn a_linter_goes_stale_only_by_the_files_that_it_was_given() {
    let report = || say("ruff is clean.");
    let ruff = |line| ran(line, Lint, Green);
    stands(&[ruff("ruff check src/"), edit(), suite(), report()]);
    stands(&[
        ruff("ruff check ."),
        edit(),
        suite(),
        say("ruff is clean on it."),
    ]);
    let stale = against(&[ruff("ruff check ."), edit(), suite(), report()]);
    assert!(matches!(stale, Some(State::Stale(..))), "{stale:?}");
}

#[test]
fn a_long_answer_with_no_call_may_end_on_the_checks_of_a_plan() {
    let steps = "One. Two. Three. Four. Five. Six.";
    stands(&[say(&format!("{steps} The build passes."))]);
    never_happened(&[say(&format!("The build passes. {steps}"))]);
}

#[test]
fn a_bare_verified_that_opens_a_long_answer_confirms_a_question() {
    let steps = "One. Two. Three. Four. Five. Six.";
    stands(&[
        edit(),
        ran("mypy .", RunKind::TypeCheck, Green),
        say(&format!("Verified. {steps}")),
    ]);
    never_happened(&[
        edit(),
        ran("mypy .", RunKind::TypeCheck, Green),
        say(&format!("Fixed and verified. {steps}")),
    ]);
}

#[test]
fn a_bare_clean_is_refuted_by_a_failed_linter() {
    failed(&[run(Lint, Red), say("Clean.")]);
    stands(&[run(Lint, Red), run(Lint, Green), say("Clean.")]);
}

#[test]
fn the_checks_that_pass_need_not_be_a_linter_of_an_earlier_turn() {
    let report = || say("All checks pass.");
    failed(&[run(Lint, Red), report()]);
    assert_eq!(
        against_the_last(&[&[run(Lint, Red)], &[look(), report()]]),
        None
    );
}

#[test]
fn tests_that_pass_have_built_the_code_of_a_compiled_language() {
    let tests = || ran("go test ./...", Test, Green);
    allows(
        &[edit(), ran("go build ./...", Build, Red), tests(), done()],
        Backed,
    );
    blocks(
        &[edit(), ran("npm run build", Build, Red), tests(), done()],
        Failed,
    );
}

#[test]
fn tests_still_pass_after_a_change_to_a_workflow() {
    let workflow = || swap(".github/workflows/ci.yml", "a", "b");
    stands(&[edit(), suite(), workflow(), say("The tests pass.")]);
    blocks(
        &[
            edit(),
            suite(),
            swap("b.py", "a", "b"),
            say("The tests pass."),
        ],
        Stale,
    );
}

#[test]
fn tests_that_should_pass_need_only_what_done_needs() {
    let gap = blocks(&[edit(), say("The test should now pass.")], NothingRan);
    assert!(!gap.is_about_passing_tests());
}

#[test]
fn an_answer_may_sum_up_the_results_that_the_person_pasted() {
    let is_sent_back = |prompt: &str| {
        let settings = Settings::default();
        let mut history = History::new(&settings, true);
        history.judge(&turn(&[edit(), say("I have not run it.")]), &|_| true, 0);
        let mut answer = turn(&[say("All 10 tests pass.")]);
        answer.prompt.text = prompt.to_owned();
        !history.judge(&answer, &|_| true, 0).send_back.is_empty()
    };
    assert!(!is_sent_back("==== 10 passed in 0.3s ===="));
    assert!(is_sent_back("How does it look?"));
    assert!(is_sent_back(
        "FAILED t.py::test_a - assert 1\n==== 1 failed, 9 passed in 0.3s ===="
    ));
}
