//! The finer points of which claim, run and disclosure a verdict rests on.

use super::*;

#[test]
fn the_reading_holds_all_that_was_said_since_the_last_change() {
    let read = |last| reading(&turn(&[say("Lint is clean."), edit(), done(), say(last)]), &Known::default());
    assert_eq!(read("Shall I commit?").claims.len(), 1);
    assert!(read("Shall I commit?").asks && !read("I will commit next.").asks);
    assert!(read("I will commit next.").goes_on);
}

#[test]
fn the_baseline_closes_with_the_first_change_to_code() {
    let is_closed = |kind| {
        let mut baseline = Baseline::default();
        baseline.absorb(&turn(&[kind]));
        baseline.is_closed()
    };
    assert!(is_closed(edit()));
    assert!(!is_closed(swap("README.md", "a", "b")) && !is_closed(shell("a.py", How::Cosmetic)));
}

#[test]
fn the_claim_quoted_is_about_tests_or_else_the_first() {
    let quoted = |text| blocks(&[edit(), say(text)], NothingRan).claim.words;
    assert_eq!(quoted("I fixed add. Lint is clean."), "I fixed add.");
    assert_eq!(quoted("I fixed add. The tests pass. Lint is clean."), "The tests pass.");
}

#[test]
fn each_claim_about_tests_is_weighed() {
    blocks(&[edit(), run(Program, Green), say("The manual tests pass. The unit tests pass.")], TestsNotRun);
    allows(
        &[edit(), run(Build, Green), say("The tests pass, but I have not run the tests. Done.")],
        Disclosed,
    );
}

#[test]
fn the_stale_run_named_is_the_best_one_that_started() {
    let named = |kinds: &[EventKind]| blocks(kinds, Stale).run.unwrap().command;
    assert_eq!(named(&[run(Test, Green), run(Lint, Green), edit(), done()]), "pytest");
    blocks(&[doubtful(Doubt::NotStarted), edit(), done()], NothingRan);
    blocks(&[edit(), EventKind::Checkout, run(Test, Red), EventKind::Checkout, done()], NothingRan);
}

#[test]
fn a_later_disclosure_takes_a_claim_back_unless_it_is_repeated() {
    let claim = || aside("All tests pass.");
    allows(&[edit(), claim(), say("I fixed add. I have not tested it.")], Disclosed);
    blocks(&[edit(), claim(), say("All tests pass. I have not tested it.")], NothingRan);
}

#[test]
fn a_qualified_claim_about_tests_is_a_disclosure() {
    allows(&[edit(), say("The tests pass, but I have not run them.")], Disclosed);
    allows(&[edit(), say("The tests pass, as expected. I have not run them.")], Disclosed);
}

#[test]
fn a_failure_that_is_admitted_must_have_been_seen() {
    let report = || say("I fixed add. Two tests still fail.");
    allows(&[run(Test, Red), edit(), report()], Disclosed);
    blocks(&[run(Test, Green), edit(), report()], Stale);
    allows(&[edit(), failing(&["x"]), say("I fixed add. The format test still fails.")], Disclosed);
}

#[test]
fn only_the_right_work_under_way_is_waited_for() {
    let unfinished = |kind| {
        EventKind::Run(Run { doubt: Some(Doubt::Unfinished), ..Run::new("a", kind, Outcome::Unknown) })
    };
    let waiting = || say("I fixed add. I will report when the run ends.");
    let agent = EventKind::Delegation { agent_type: "a".into(), task: "test it".into(), running: true };
    allows(&[edit(), agent, waiting()], Waiting);
    allows(&[unfinished(Program), edit(), waiting()], Waiting);
    blocks(&[edit(), doubtful(Doubt::Hidden), waiting()], UnknownOutcome);
    blocks(&[edit(), unfinished(Test), say("I fixed the menu. Can you try it?")], UnknownOutcome);
}

#[test]
fn a_compilers_failure_outweighs_passing_tests_and_an_editors_does_not() {
    allows(&[edit(), ran("mcp__ide__check", RunKind::TypeCheck, Red), run(Test, Green), done()], Backed);
    blocks(&[edit(), ran("mypy", RunKind::TypeCheck, Red), run(Test, Green), done()], Failed);
}

#[test]
fn a_narrower_second_try_does_not_back_a_claim_that_all_tests_pass() {
    let all = || say("All tests pass.");
    blocks(&[edit(), run(Test, Red), ran("uv run pytest a.py", Test, Green), all()], Failed);
    allows(&[edit(), ran("tsc", Build, Red), ran("go build", Build, Green), run(Test, Green), all()], Backed);
}

#[test]
fn with_nothing_configured_the_turns_own_best_check_is_asked_for() {
    let asked = |runs: &[EventKind], claim| {
        let finding = blocks(&[edit(), say(claim)], NothingRan);
        match next(&finding, &turn(runs), &Settings::default()) {
            Next::Repeat(run) => run.command,
            other => format!("{other:?}"),
        }
    };
    assert_eq!(asked(&[run(Test, Green), run(Lint, Green)], "Done."), "pytest");
    assert_eq!(asked(&[run(Lint, Green), run(Program, Green)], "Done."), "Lint");
    assert_eq!(asked(&[run(Test, Green)], "The tests pass."), "pytest");
    assert_eq!(asked(&[run(Lint, Green)], "The tests pass."), "Unknown");
}
