//! Which failures are old, and what follows from one.

use super::*;

fn counted(failed: u32) -> EventKind {
    EventKind::Run(Run {
        failed: Some(failed),
        ..Run::new("rspec", Test, Red)
    })
}

fn ruby() -> EventKind {
    swap("a.rb", "old", "new")
}

#[test]
fn failures_without_names_are_old_by_their_number() {
    let called_old = || say("Done. The remaining failures are pre-existing.");
    allows(&[counted(2), ruby(), counted(2), done()], Backed);
    allows(&[counted(2), ruby(), counted(2), called_old()], Backed);
    blocks(&[counted(2), ruby(), counted(29), called_old()], Failed);
    allows(
        &[
            counted(2),
            ruby(),
            counted(29),
            say("Done, but it breaks 27 examples that passed before."),
        ],
        Disclosed,
    );
}

#[test]
fn an_old_failure_is_told_if_the_report_leaves_it_out() {
    let told = |report| {
        let kinds = [failing(&["old"]), edit(), failing(&["old"]), say(report)];
        let verdict = session(&[&kinds], &Settings::default());
        assert_eq!(verdict.send_back, []);
        verdict.tell.len()
    };
    assert_eq!(told("Done."), 1);
    assert_eq!(told("Done. One known failure, and none new."), 0);
}

#[test]
fn the_test_that_the_person_names_is_the_job_and_not_old() {
    let after = |prompt: &str| {
        let red = || failing(&["test_add"]);
        [
            EventKind::Prompt(prompt.into()),
            red(),
            edit(),
            red(),
            say("Fixed."),
        ]
    };
    blocks(&after("Make test_add pass"), Failed);
    allows(&after("Make test_mul pass"), Backed);
}

#[test]
fn a_failure_that_a_cut_output_counted_and_did_not_name_may_be_old() {
    let before = |failed| {
        EventKind::Run(Run {
            failed: Some(failed),
            failures: vec!["old".to_owned()],
            ..Run::new("pytest", Test, Red)
        })
    };
    let after = || failing(&["other"]);
    let report = || say("Done. The remaining failure is pre-existing.");
    blocks(&[before(1), edit(), after(), report()], Failed);
    allows(&[before(2), edit(), after(), report()], Disclosed);
}
