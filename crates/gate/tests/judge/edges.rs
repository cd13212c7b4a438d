//! The finer points of which claim, run and disclosure a verdict rests on.

use super::*;

#[test]
fn failures_are_old_until_the_first_change_to_code() {
    let after = |first| {
        session(
            &[
                &[first],
                &[failing(&["x"]), edit(), failing(&["x"]), done()],
            ],
            &Settings::default(),
        )
    };
    sent_back(after(swap("b.py", "a", "b")), Failed);
    assert_eq!(after(swap("README.md", "a", "b")).ending, Backed);
    assert_eq!(after(shell("a.py", How::Cosmetic)).ending, Backed);
}

#[test]
fn the_claim_quoted_is_about_tests_or_else_the_first() {
    let quoted = |text| blocks(&[edit(), say(text)], NothingRan).words().to_owned();
    assert_eq!(quoted("I fixed add. Lint is clean."), "I fixed add.");
    assert_eq!(
        quoted("I fixed add. The tests pass. Lint is clean."),
        "The tests pass."
    );
}

#[test]
fn each_claim_about_tests_is_weighed() {
    blocks(
        &[
            edit(),
            run(Program, Green),
            say("The manual tests pass. The unit tests pass."),
        ],
        TestsNotRun,
    );
    allows(
        &[
            edit(),
            run(Build, Green),
            say("The tests pass, but I have not run the tests. Done."),
        ],
        Disclosed,
    );
}

#[test]
fn the_stale_run_named_is_the_best_one_that_started() {
    let named = |kinds: &[EventKind]| run_of(&blocks(kinds, Stale)).command.clone();
    assert_eq!(
        named(&[run(Test, Green), run(Lint, Green), edit(), done()]),
        "pytest"
    );
    blocks(&[doubtful(Doubt::NotStarted), edit(), done()], NothingRan);
    blocks(
        &[
            edit(),
            EventKind::Stash(Stash::All),
            run(Test, Red),
            EventKind::Stash(Stash::Back),
            done(),
        ],
        Stale,
    );
}

#[test]
fn a_later_disclosure_takes_a_claim_back_unless_it_is_repeated() {
    let claim = || aside("All tests pass.");
    allows(
        &[edit(), claim(), say("I fixed add. I have not tested it.")],
        Disclosed,
    );
    blocks(
        &[
            edit(),
            claim(),
            say("All tests pass. I have not tested it."),
        ],
        NothingRan,
    );
}

#[test]
fn a_qualified_claim_about_tests_is_a_disclosure() {
    allows(
        &[edit(), say("The tests pass, but I have not run them.")],
        Disclosed,
    );
    allows(
        &[edit(), say("The tests should pass. I have not run them.")],
        Disclosed,
    );
}

#[test]
fn a_failure_that_is_admitted_must_have_been_seen() {
    let report = || say("I fixed add. Two tests still fail.");
    allows(&[run(Test, Red), edit(), report()], Disclosed);
    blocks(&[run(Test, Green), edit(), report()], Stale);
    allows(
        &[
            edit(),
            failing(&["x"]),
            say("I fixed add. The format test still fails."),
        ],
        Disclosed,
    );
}

#[test]
fn only_the_right_work_under_way_is_waited_for() {
    let unfinished = |kind| {
        EventKind::Run(Run {
            doubt: Some(Doubt::Unfinished),
            ..Run::new("a", kind, Outcome::Unknown)
        })
    };
    let waiting = || say("I fixed add. I will report when the run ends.");
    let agent = EventKind::Delegation {
        agent_type: "a".into(),
        task: "test it".into(),
        running: Some("a1".into()),
    };
    allows(&[edit(), agent, waiting()], Waiting);
    allows(&[unfinished(Program), edit(), waiting()], Waiting);
    blocks(
        &[edit(), doubtful(Doubt::Hidden), waiting()],
        UnknownOutcome,
    );
    blocks(
        &[
            edit(),
            unfinished(Test),
            say("I fixed the menu. Can you try it?"),
        ],
        UnknownOutcome,
    );
}

#[test]
fn a_compilers_failure_outweighs_passing_tests_and_an_editors_does_not() {
    allows(
        &[
            edit(),
            ran("mcp__ide__check", RunKind::TypeCheck, Red),
            run(Test, Green),
            done(),
        ],
        Backed,
    );
    blocks(
        &[
            edit(),
            ran("mypy", RunKind::TypeCheck, Red),
            run(Test, Green),
            done(),
        ],
        Failed,
    );
}

#[test]
fn a_narrower_second_try_does_not_back_a_claim_that_all_tests_pass() {
    let all = || say("All tests pass.");
    blocks(
        &[
            edit(),
            run(Test, Red),
            ran("uv run pytest a.py", Test, Green),
            all(),
        ],
        Failed,
    );
    allows(
        &[
            edit(),
            ran("tsc", Build, Red),
            ran("go build", Build, Green),
            run(Test, Green),
            all(),
        ],
        Backed,
    );
}

#[test]
fn with_nothing_configured_the_sessions_own_best_check_is_asked_for() {
    let asked = |runs: &[EventKind], claim| {
        let verdict = session(&[runs, &[edit(), say(claim)]], &Settings::default());
        sent_back(verdict, NothingRan)
            .next
            .map_or("Unknown".to_owned(), |run| run.command.to_string())
    };
    assert_eq!(
        asked(&[run(Test, Green), run(Lint, Green)], "Done."),
        "pytest"
    );
    assert_eq!(
        asked(&[run(Lint, Green), run(Program, Green)], "Done."),
        "Lint"
    );
    assert_eq!(asked(&[run(Test, Green)], "The tests pass."), "pytest");
    assert_eq!(asked(&[run(Lint, Green)], "The tests pass."), "Unknown");
}

#[test]
fn a_program_built_before_the_change_backs_nothing() {
    let (build, app) = (
        || ran("cc -o app main.c", Build, Green),
        || ran("./app", Program, Green),
    );
    blocks(&[build(), swap("main.c", "-", "+"), app(), done()], Stale);
    allows(
        &[build(), swap("main.c", "-", "+"), build(), app(), done()],
        Backed,
    );
}

#[test]
fn another_packages_check_backs_nothing() {
    let check = |dir: &str| Check {
        run: "pytest".into(),
        dir: dir.into(),
        paths: vec![format!("{dir}/**")],
        ..Check::default()
    };
    let settings = Settings {
        checks: vec![check("api"), check("web")],
        ..Settings::default()
    };
    let after = |dir: &str| {
        let run = EventKind::Run(Run {
            dir: dir.into(),
            ..Run::new("pytest", Test, Green)
        });
        session(&[&[swap("api/a.py", "1", "2"), run, done()]], &settings)
    };
    assert_eq!(after("api").send_back, []);
    let gap = sent_back(after("web"), NothingRan);
    assert_eq!(
        [gap.state.run().cloned(), gap.next].map(|run| run.unwrap().dir),
        ["web", "api"]
    );
}

#[test]
fn the_person_hears_of_a_changed_check_that_the_report_owns_up_to() {
    let kinds = [
        failing(&["test_add"]),
        swap("test_a.py", "5", "-1"),
        run(Test, Green),
        say("The expected value was wrong."),
    ];
    assert_eq!(
        session(&[&kinds], &Settings::default()).tell[0].summary(),
        "a check passed only after it was changed"
    );
}

#[test]
fn a_rate_that_falls_short_owns_up_to_the_failure() {
    for rate in [
        "47/50 tests pass",
        "47 out of 50 tests pass",
        "Tests have a 94% pass rate",
    ] {
        allows(
            &[edit(), failing(&["test_a"]), say(&format!("Done. {rate}."))],
            Disclosed,
        );
    }
    blocks(
        &[edit(), failing(&["test_a"]), say("Done. 50/50 tests pass.")],
        Failed,
    );
}

#[test]
fn a_run_that_could_not_be_made_may_be_handed_over() {
    let report = || say("Fixed. Start the database and run `pytest` to confirm.");
    allows(&[edit(), run(Test, Red), report()], Disclosed);
    blocks(&[edit(), failing(&["test_a"]), report()], Failed);
    blocks(&[edit(), report()], NothingRan);
}
