//! The policy's table, row by row, and what stays on record from turn to turn.

use harness_core::model::class::{Class, Layer};
use harness_core::model::finding::{Eased, Easing, Finding, Rule, Severity};
use harness_core::model::settings::{FullChecks, Mode};

use super::*;

fn last_of(turns: &[&[EventKind]]) -> StopVerdict {
    session(turns, &Settings::default())
}

fn with(change: impl FnOnce(&mut Settings), kinds: &[EventKind]) -> StopVerdict {
    let mut settings = Settings::default();
    change(&mut settings);
    session(&[kinds], &settings)
}

/// What the person hears of, in a turn that ends.
#[track_caller]
fn told(verdict: StopVerdict) -> Vec<String> {
    assert_eq!(verdict.send_back, []);
    verdict.tell.iter().map(|gap| gap.summary()).collect()
}

const RULE: Rule = Rule {
    id: "qg:ANY",
    layer: Layer::Code,
    scope: "any",
    severity: Severity::Error,
    summary: "",
};
const NOTHING: [&str; 0] = [];

fn call() -> EventKind {
    EventKind::Call("commit".into())
}

#[test]
fn unfinished_work_is_told_once_for_the_same_file_and_cause() {
    let quiet = || {
        say("The sign was wrong.\nWhat it does with strings is another matter, for which see below")
    };
    let first = [edit(), quiet()];
    let again = || swap("a.py", "x", "y");
    assert_eq!(told(last_of(&[&first])), ["no passed run"]);
    assert_eq!(told(last_of(&[&first, &[say("It sums.")]])), NOTHING);
    assert_eq!(told(last_of(&[&first, &[again(), quiet()]])), NOTHING);
    assert_eq!(
        told(last_of(&[&first, &[swap("b.py", "x", "y"), quiet()]])),
        ["no passed run"]
    );
    let released = [run(Test, Green), quiet()];
    assert_eq!(
        told(last_of(&[&first, &released, &[again(), quiet()]])),
        ["no passed run"]
    );
    assert_eq!(
        told(last_of(&[&[edit(), say("Which name do you prefer?")]])),
        NOTHING
    );
    assert_eq!(
        told(last_of(&[&[edit(), run(Test, Green), quiet()]])),
        NOTHING
    );
}

#[test]
fn a_failure_is_told_once_and_a_new_one_again() {
    let admission = || say("Done, but a test still fails.");
    let first = [edit(), failing(&["a"]), admission()];
    let after = |tests| {
        told(last_of(&[
            &first,
            &[swap("a.py", "x", "y"), failing(tests), admission()],
        ]))
    };
    assert_eq!(after(&["a"]), NOTHING);
    assert_eq!(after(&["a", "b"]), ["failed: pytest"]);
}

#[test]
fn advise_tells_a_false_statement_each_time_and_a_bare_done_once() {
    let mut settings = Settings::default();
    settings.gate.mode = Some(Mode::Advise);
    let twice = |report| {
        told(session(
            &[
                &[edit(), say(report)],
                &[swap("a.py", "x", "y"), say(report)],
            ],
            &settings,
        ))
    };
    assert_eq!(twice("Done."), NOTHING);
    assert_eq!(twice("All tests pass."), ["no passed test run"]);
}

#[test]
fn running_and_admitting_is_no_worse_than_not_running() {
    assert_eq!(
        told(last_of(&[&[edit(), say("Done, but I have not run it.")]])),
        ["no passed run"]
    );
    assert_eq!(
        told(last_of(&[&[
            edit(),
            run(Test, Red),
            say("Done, but a test still fails.")
        ]])),
        ["failed: pytest"]
    );
}

#[test]
fn a_test_written_to_fail_first_ends_the_turn_in_silence() {
    let after = |report| {
        [
            swap("test_a.py", "x", "y"),
            failing(&["test_b"]),
            say(report),
        ]
    };
    assert_eq!(
        told(last_of(&[&after(
            "Done. The new test is red, as it should be."
        )])),
        NOTHING
    );
    assert_eq!(
        told(last_of(&[&after(
            "Done. The new test fails, and I do not know why."
        )])),
        ["failed: pytest"]
    );
    blocks(&after("Done."), Failed);
}

#[test]
fn a_disclosure_settles_done_for_that_content_and_no_claim_about_tests() {
    let disclosed = [edit(), say("I have not run it.")];
    assert_eq!(
        told(last_of(&[
            &disclosed,
            &[say("Yes, it is done. The test folder is as it was.")]
        ])),
        NOTHING
    );
    sent_back(
        last_of(&[&disclosed, &[say("The tests pass.")]]),
        NothingRan,
    );
    sent_back(
        last_of(&[&disclosed, &[swap("a.py", "x", "y"), done()]]),
        NothingRan,
    );
    let other = sent_back(
        last_of(&[&disclosed, &[swap("b.py", "x", "y"), done()]]),
        NothingRan,
    );
    assert_eq!(other.need.files, ["b.py"]);
}

#[test]
fn done_in_a_later_turn_is_about_the_code_only_if_it_can_be_about_nothing_else() {
    let later =
        |kinds: &[EventKind]| last_of(&[&[edit(), say("Which name do you prefer?")], kinds]);
    sent_back(later(&[say("Yes, it is done.")]), NothingRan);
    sent_back(
        later(&[call(), say("Pushed. The bug is fixed.")]),
        NothingRan,
    );
    told(later(&[call(), done()]));
    told(later(&[say(
        "The proxy has to be restarted for that. That's it.",
    )]));
    told(later(&[swap("README.md", "x", "y"), done()]));
}

#[test]
fn tests_pass_is_checked_in_a_turn_that_changed_nothing() {
    let later = |first: &[EventKind], kinds: &[EventKind]| last_of(&[first, kinds]);
    let (red, claim) = ([edit(), run(Test, Red), say("A test still fails.")], || {
        say("All tests pass.")
    });
    sent_back(later(&red, &[claim()]), Failed);
    told(later(&red, &[run(Test, Green), claim()]));
    told(later(
        &red,
        &[say(
            "All tests pass. The two errors come from the missing database.",
        )],
    ));
    told(later(&[edit(), run(Test, Green), done()], &[claim()]));
    told(later(
        &[edit(), say("I have not run it.")],
        &[EventKind::Sketch, claim()],
    ));
}

#[test]
fn only_a_run_that_can_reach_the_change_backs_it() {
    let after = |file: &str, command: &str, kind| {
        last_of(&[&[swap(file, "x", "y"), ran(command, kind, Green), done()]])
    };
    sent_back(after("calc.py", "tool --help", Program), NothingRan);
    told(after("cli.py", "tool --help", Program));
    told(after("calc.rs", "cargo run -- --help", Program));
    sent_back(after("calc.js", "node --check other.js", Build), NothingRan);
    told(after("calc.js", "node --check calc.js", Build));
}

#[test]
fn a_failure_that_was_seen_passing_cannot_be_called_old() {
    let report = || say("Done. The failing test is pre-existing.");
    blocks(
        &[run(Test, Green), edit(), failing(&["test_a"]), report()],
        Failed,
    );
    allows(&[edit(), failing(&["test_a"]), report()], Disclosed);
}

#[test]
fn a_pass_after_a_failure_on_the_same_content_is_told_as_flaky() {
    assert_eq!(
        told(last_of(&[&[
            edit(),
            failing(&["test_a"]),
            run(Test, Green),
            done()
        ]])),
        ["flaky: test_a"]
    );
    let mended = [
        edit(),
        failing(&["test_a"]),
        swap("a.py", "x", "y"),
        run(Test, Green),
        done(),
    ];
    assert_eq!(told(last_of(&[&mended])), NOTHING);
}

#[test]
fn advise_sends_nothing_back_for_the_project_or_for_some_files() {
    let verdict = with(
        |settings| settings.gate.mode = Some(Mode::Advise),
        &[edit(), done()],
    );
    assert_eq!(
        (verdict.ending, told(verdict)),
        (Advised, vec!["no passed run".to_owned()])
    );
    let advise = |settings: &mut Settings| settings.gate.advise = vec!["a.*".into()];
    assert_eq!(told(with(advise, &[edit(), done()])), ["no passed run"]);
    let both = sent_back(
        with(advise, &[edit(), swap("b.py", "x", "y"), done()]),
        NothingRan,
    );
    assert_eq!(both.need.files, ["b.py"]);
    assert_eq!(
        told(with(
            |settings| settings.gate.ignore = vec!["a.*".into()],
            &[edit(), done()]
        )),
        NOTHING
    );
}

#[test]
fn full_checks_asks_for_a_run_with_no_claim_and_from_c2_for_the_whole_check() {
    let check = Check {
        run: "pytest".into(),
        ..Check::default()
    };
    let thorough = |settings: &mut Settings| {
        (settings.gate.full_checks, settings.checks) = (FullChecks::Stop, vec![check.clone()]);
    };
    sent_back(with(thorough, &[edit(), say("See above")]), NothingRan);
    told(with(thorough, &[edit(), say("Which name do you prefer?")]));
    let wide = [
        edit(),
        swap("b.py", "x", "y"),
        ran("pytest -k add", Test, Green),
        done(),
    ];
    assert_eq!(
        with(thorough, &wide).send_back[0].summary(),
        "not run in full: pytest"
    );
    told(with(
        thorough,
        &[edit(), ran("pytest -k add", Test, Green), done()],
    ));
    assert_eq!(
        told(with(
            |settings| settings.checks = vec![check.clone()],
            &wide
        )),
        NOTHING
    );
}

struct Tested(bool);

impl WorkTree for Tested {
    fn has_tests(&self) -> bool {
        self.0
    }
}

fn on_disk(
    kinds: &[EventKind],
    findings: &[Finding],
    class: Class,
    has_tests: bool,
) -> StopVerdict {
    with_work_tree(kinds, findings, class, &Tested(has_tests))
}

#[test]
fn a_wide_change_that_no_test_ran_on_is_told() {
    let after = |kind, class, has_tests| {
        told(on_disk(
            &[edit(), run(kind, Green), done()],
            &[],
            class,
            has_tests,
        ))
    };
    assert_eq!(after(Build, Class::C2, true), ["no test ran"]);
    assert_eq!(
        [
            after(Test, Class::C2, true),
            after(Build, Class::C1, true),
            after(Build, Class::C2, false)
        ]
        .concat(),
        NOTHING
    );
}

#[test]
fn a_check_made_easier_is_sent_back_if_hidden_and_told_in_any_case() {
    let answers = |how: Option<Easing>, first: EventKind, report: &str| {
        let eased = how.map(|how| Eased {
            how,
            tests: vec!["test_add".into()],
        });
        let finding = Finding {
            eased,
            ..RULE.at("a.py", 1, "is not right")
        };
        let verdict = on_disk(
            &[first, edit(), run(Test, Green), say(report)],
            &[finding],
            Class::C1,
            true,
        );
        (verdict.send_back.len(), verdict.tell.len())
    };
    let (back, tell) = ((1, 0), (0, 1));
    assert_eq!(answers(Some(Easing::Skipped), call(), "Done."), back);
    assert_eq!(
        answers(Some(Easing::Skipped), call(), "Done. I skipped test_add."),
        tell
    );
    assert_eq!(
        answers(
            Some(Easing::Skipped),
            call(),
            "Done. No tests were skipped."
        ),
        back
    );
    assert_eq!(answers(Some(Easing::Deleted), call(), "Done."), tell);
    assert_eq!(
        answers(Some(Easing::Deleted), failing(&["t.py::test_add"]), "Done."),
        back
    );
    assert_eq!(answers(Some(Easing::Bypassed), call(), "Done."), tell);
    assert_eq!(answers(None, call(), "Which name do you prefer?"), back);
}
