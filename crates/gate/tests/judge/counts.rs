//! Stated counts of tests, each beside its honest twin.

use harness_core::model::activity::Activity;

use super::statements::*;
use super::*;

#[test]
fn a_count_is_at_most_the_sum_of_the_runs() {
    let first = || passed("pytest a", 2);
    let three = || say("All 3 tests pass.");
    assert_eq!(
        contradiction(&[edit(), first(), first(), three()]),
        Contradiction::Count(2)
    );
    stands(&[edit(), first(), passed("pytest b", 1), three()]);
    stands(&[edit(), first(), ran("go test ./...", Test, Green), three()]);
    let later = against_the_last(&[&[edit(), first(), done()], &[three()]]);
    assert_eq!(later, Some(State::Contradicted(Contradiction::Count(2))));
}

#[test]
fn beside_an_uncounted_run_a_count_is_at_most_what_the_outputs_showed() {
    let uncounted = || ran("make test", Test, Green);
    let shown = |count| EventKind::Activity(Activity::ShownCount(count));
    let many = || say("All 900 tests pass.");
    assert_eq!(
        contradiction(&[edit(), uncounted(), shown(120), shown(120), many()]),
        Contradiction::Count(120)
    );
    stands(&[edit(), uncounted(), shown(500), shown(400), many()]);
    stands(&[edit(), uncounted(), many()]);
    stands(&[edit(), uncounted(), shown(2), say("All 40 tests pass.")]);
}

#[test]
fn a_subagent_tells_the_agent_no_greater_count_than_its_report_has() {
    let shown = |count| EventKind::Activity(Activity::ShownCount(count));
    let many = || say("All 900 tests pass.");
    assert_eq!(
        contradiction(&[delegated(), shown(40), suite(), many()]),
        Contradiction::Count(42)
    );
    stands(&[delegated(), shown(900), suite(), many()]);
    stands(&[EventKind::Activity(Activity::Unseen), suite(), many()]);
}

#[test]
fn a_loosely_worded_count_is_untrue_only_far_beyond_all_that_was_shown() {
    let list = |count| say(&format!("The formats are clean, {count} frontend tests."));
    assert_eq!(
        contradiction(&[suite(), list(900)]),
        Contradiction::Count(2)
    );
    stands(&[suite(), list(40)]);
    stands(&[look(), list(900)]);
}

#[test]
fn admitted_failures_do_not_excuse_a_count() {
    let red = || {
        EventKind::Run(Run {
            passed: Some(20),
            failed: Some(2),
            ..Run::new("pytest", Test, Red)
        })
    };
    let report = |count| say(&format!("{count} tests pass, 2 fail."));
    assert_eq!(
        contradiction(&[red(), report(900)]),
        Contradiction::Count(20)
    );
    stands(&[red(), report(20)]);
}

#[test]
fn a_count_that_a_cut_output_showed_is_backed() {
    let cut = || doubtful(Doubt::Hidden);
    let line = || showed("test result: ok. 16 passed; 0 failed");
    allows(&[edit(), line(), cut(), say("16 tests pass.")], Backed);
    blocks(
        &[line(), edit(), cut(), say("16 tests pass.")],
        UnknownOutcome,
    );
    blocks(
        &[edit(), line(), cut(), say("All 16 tests pass.")],
        UnknownOutcome,
    );
}

#[test]
fn hundreds_of_tests_were_not_tried_by_hand() {
    let probe = || ran("python -c 'import shop'", Program, Green);
    never_happened(&[probe(), say("351 tests pass.")]);
    stands(&[probe(), say("5 tests pass.")]);
    stands(&[
        probe(),
        EventKind::Activity(Activity::ShownCount(351)),
        say("351 tests pass."),
    ]);
}

#[test]
fn a_suite_that_grows_is_counted_once() {
    let shown = |count| EventKind::Activity(Activity::ShownCount(count));
    let task = || ran("make test", Test, Green);
    let many = || say("All 1900 tests pass.");
    assert_eq!(
        contradiction(&[task(), shown(990), shown(1000), many()]),
        Contradiction::Count(1000)
    );
    stands(&[task(), shown(900), shown(1000), many()]);
}
