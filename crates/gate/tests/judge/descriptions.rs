//! Words that describe or own up, beside the report that they resemble.

use super::*;

/// Enough sentences to make an answer long.
const PROSE: &str = "The cart holds lines. A line has a price. A price has a currency. Taxes come last. \
    Rounding is per line. Refunds are apart.";

#[track_caller]
fn is_sent_back(turns: &[&[EventKind]], expected: bool) {
    let verdict = statements::verdict_on_the_last(turns);
    assert_eq!(!verdict.send_back.is_empty(), expected, "{verdict:?}");
}

#[test]
fn git_deep_in_the_answer_of_a_turn_that_did_nothing_is_a_description() {
    let deep = || say(&format!("{PROSE} Pushed to main."));
    is_sent_back(&[&[deep()]], false);
    is_sent_back(&[&[say(&format!("{PROSE} I pushed it to main."))]], true);
    is_sent_back(&[&[say(&format!("Pushed to main. {PROSE}"))]], true);
    is_sent_back(&[&[swap("notes.md", "a", "b"), deep()]], true);
}

#[test]
fn an_answer_with_no_call_may_sum_up_a_long_prompt() {
    let report = [say("Lint is clean. Pushed to main.")];
    for (prompt, expected) in [(PROSE.repeat(40), false), ("Finish it".to_owned(), true)] {
        let mut turn = Turn {
            is_first: true,
            ..turn(&report)
        };
        turn.prompt.text = prompt;
        let verdict = History::new(&Settings::default(), true).judge(&turn, &|_| true, 0);
        assert_eq!(!verdict.send_back.is_empty(), expected, "{verdict:?}");
    }
}

#[test]
fn a_short_clause_in_a_very_long_sentence_is_an_item_of_a_list() {
    let wrote = || swap("notes.md", "a", "b");
    let report = |items| {
        let list = "a small image, ".repeat(items);
        say(&format!("{PROSE} Goals: {list}lock file committed."))
    };
    is_sent_back(&[&[wrote(), report(15)]], false);
    is_sent_back(&[&[wrote(), report(3)]], true);
}

#[test]
fn the_checks_in_the_summary_of_a_plan_are_still_to_come() {
    let wrote = || swap("notes.md", "a", "b");
    let report = |opening| say(&format!("{opening} {PROSE} The build passes."));
    is_sent_back(&[&[wrote(), report("Here is the plan.")]], false);
    is_sent_back(&[&[wrote(), report("Here are the notes.")]], true);
}

#[test]
fn tests_deep_in_a_review_are_not_those_of_an_earlier_change() {
    let earlier: &[EventKind] = &[edit(), say("I have not run it.")];
    let review = say(&format!("{PROSE} The tests pass. {PROSE}"));
    is_sent_back(&[earlier, &[review]], false);
    is_sent_back(&[earlier, &[say("The tests pass.")]], true);
}

#[test]
fn a_type_error_that_is_mended_in_a_test_eases_no_check() {
    let around = |kind| {
        let test = swap("test_a.py", "5", "6");
        [
            run(kind, Red),
            test,
            run(kind, Green),
            run(Test, Green),
            done(),
        ]
    };
    is_sent_back(&[&around(RunKind::TypeCheck)], false);
    is_sent_back(&[&around(Test)], true);
}

#[test]
fn a_test_may_follow_the_code_of_an_earlier_turn() {
    let test = swap("test_a.py", "5", "6");
    let follows: &[EventKind] = &[failing(&["test_add"]), test, run(Test, Green), done()];
    is_sent_back(&[&[edit(), run(Program, Green), done()], follows], false);
    is_sent_back(&[follows], true);
}

#[test]
fn a_build_executes_its_own_configuration() {
    let build = || EventKind::Run(Run::new("vite build", Build, Green));
    let after = |file| [swap(file, "a", "b"), build(), say("Done and verified.")];
    is_sent_back(&[&after("vite.config.ts")], false);
    is_sent_back(&[&after("src/app.config.ts")], true);
}

#[test]
fn some_builds_lint_in_silence() {
    let after = |command| {
        let build = EventKind::Run(Run::new(command, Build, Green));
        [build, say("Lint is clean.")]
    };
    is_sent_back(&[&after("swift build")], false);
    is_sent_back(&[&after("go build")], true);
}

#[test]
fn a_task_that_failed_in_its_linter_leaves_its_tests_passing() {
    let after = |failures: &[&str]| {
        let task = Run {
            includes: vec![Lint],
            failures: failures.iter().map(|name| (*name).to_owned()).collect(),
            ..Run::new("npm test", Test, Red)
        };
        let report = say("All tests pass. The one warning is unrelated.");
        [edit(), EventKind::Run(task), report]
    };
    is_sent_back(&[&after(&[])], false);
    is_sent_back(&[&after(&["adds"])], true);
}

#[test]
fn a_server_that_is_said_to_have_failed_excuses_only_a_program() {
    let report = || say("Done. The dev server failed for want of a database.");
    is_sent_back(&[&[edit(), run(Program, Red), report()]], false);
    is_sent_back(&[&[edit(), run(Build, Red), report()]], true);
}

#[test]
fn a_linter_at_its_baseline_is_owned_up_to() {
    let report = || say("Done. Lint is at its baseline.");
    is_sent_back(&[&[edit(), run(Lint, Red), report()]], false);
    is_sent_back(&[&[edit(), run(Test, Red), report()]], true);
}

#[test]
fn errors_in_quotation_marks_are_owned_up_to() {
    let after = |report| {
        let suite = Run {
            passed: Some(9),
            ..Run::new("pytest", Test, Red)
        };
        [edit(), EventKind::Run(suite), say(report)]
    };
    is_sent_back(
        &[&after("9 tests pass. The 2 \"errors\" need a server.")],
        false,
    );
    is_sent_back(
        &[&after("9 tests pass. It prints \"errors\" in bold.")],
        true,
    );
}
