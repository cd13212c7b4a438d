//! A small change, and each thing that keeps a change from being small.

use harness_core::model::change::EditSize;
use harness_core::model::settings::FullChecks;

use super::*;

fn sized(path: &str, how: How, size: EditSize) -> EventKind {
    let edit = EditFingerprints {
        size: Some(size),
        ..EditFingerprints::default()
    };
    let mut event = change(path, how, Some(edit));
    if let EventKind::Change(change) = &mut event
        && how == How::Written
    {
        change.edit = change.edit.map(|edit| EditFingerprints {
            swap: Some((Fingerprint::of("a"), Fingerprint::of("b"))),
            ..edit
        });
    }
    event
}

fn lines(path: &str, lines: usize) -> EventKind {
    let size = EditSize {
        lines,
        changes_dependencies: false,
    };
    sized(path, How::Written, size)
}

fn is_sent_back(turns: &[&[EventKind]]) -> bool {
    !session(turns, &Settings::default()).send_back.is_empty()
}

fn is_sent_back_after_real_work(kinds: &[EventKind]) -> bool {
    is_sent_back(&[&[edit(), run(Test, Green), done()], kinds])
}

#[test]
fn a_style_is_told_and_needs_no_earlier_turn() {
    let verdict = session(&[&[lines("site.css", 2), done()]], &Settings::default());
    assert_eq!((verdict.ending, verdict.tell.len()), (SmallChange, 1));
    assert!(is_sent_back(&[&[lines("b.py", 2), done()]]));
    assert!(is_sent_back(&[
        &[lines("site.css", 2), done()],
        &[lines("b.py", 2), done()]
    ]));
}

#[test]
fn a_follow_up_is_small_up_to_the_limit() {
    assert!(!is_sent_back_after_real_work(&[lines("b.py", 10), done()]));
    assert!(is_sent_back_after_real_work(&[
        lines("b.py", 6),
        lines("c.py", 5),
        done()
    ]));
    assert!(is_sent_back_after_real_work(&[
        shell("b.py", How::Written),
        done()
    ]));
}

#[test]
fn a_new_file_a_dependency_and_a_complaint_are_never_small() {
    let dependency = EditSize {
        lines: 2,
        changes_dependencies: true,
    };
    assert!(is_sent_back_after_real_work(&[
        sized("package.json", How::Written, dependency),
        done()
    ]));
    assert!(is_sent_back_after_real_work(&[
        sized("b.py", How::Created, EditSize::default()),
        done()
    ]));
    let complaint = EventKind::Prompt("The banner is broken".into());
    assert!(is_sent_back_after_real_work(&[
        complaint,
        lines("b.py", 2),
        done()
    ]));
}

#[test]
fn only_a_bare_done_with_no_failure_is_let_through() {
    for report in ["Done. The tests pass.", "Done. I tested it."] {
        assert!(
            is_sent_back_after_real_work(&[lines("b.py", 2), say(report)]),
            "{report}"
        );
    }
    assert!(is_sent_back_after_real_work(&[
        lines("b.py", 2),
        failing(&["x"]),
        done()
    ]));
}

#[test]
fn zero_and_full_checks_switch_the_rule_off() {
    let changes: [fn(&mut Settings); 2] = [
        |settings| settings.gate.small_change = 0,
        |settings| settings.gate.full_checks = FullChecks::Push,
    ];
    for change in changes {
        let mut settings = Settings::default();
        change(&mut settings);
        sent_back(
            session(&[&[lines("site.css", 2), done()]], &settings),
            NothingRan,
        );
    }
}

#[test]
fn a_last_touch_to_a_workflow_after_a_pass_is_small() {
    let after_a_pass = |last| [lines("a.py", 90), run(Test, Green), last, done()];
    let workflow = ".github/workflows/ci.yml";
    assert!(!is_sent_back(&[&after_a_pass(lines(workflow, 2))]));
    assert!(is_sent_back(&[&after_a_pass(lines("b.py", 2))]));
    assert!(is_sent_back(&[&[
        lines("a.py", 90),
        lines(workflow, 2),
        done()
    ]]));
    // The tests cannot see a workflow, so the block does not ask for the tests again.
    assert_eq!(blocks(&after_a_pass(lines(workflow, 40)), Stale).next, None);
}
