use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::change::Kind;
use crate::model::class::Class;
use crate::model::event::{Change, Entry, Receipt};
use crate::model::event::{Release, ReleasedBy};
use crate::model::hash::Hash;
use crate::model::hash::{CodeVersion, Version};
use crate::model::run::{Outcome, Run, RunKind};

fn version(text: &str) -> Version {
    Some(Hash::of(text.as_bytes()))
}

fn change(before: &str, after: &str) -> Event {
    let (before, after) = (version(before), version(after));
    Event::Change(Change {
        path: "a.py".into(),
        kind: Kind::Code,
        before,
        essence: CodeVersion::of_every_byte(after.clone()),
        after,
        ..Change::default()
    })
}

fn release(content: &str) -> Event {
    let files = Files::from([("a.py".into(), version(content))]);
    let (reason, observed, attested, gaps) = Default::default();
    Event::Release(Release {
        by: ReleasedBy::Receipts,
        class: Class::C1,
        files,
        reason,
        observed,
        attested,
        gaps,
    })
}

fn failing(test: &str, content: Option<&str>) -> Event {
    let run = Run {
        failures: vec![test.into()],
        ..Run::new("pytest", RunKind::Test, Outcome::Failed)
    };
    let files = content
        .map(|content| ("a.py".into(), CodeVersion::of(content.as_bytes())))
        .into_iter()
        .collect();
    Event::Receipt(Receipt::on(files, vec![run]))
}

fn entry(key: usize, event: Event) -> Entry {
    Entry {
        v: 1,
        at: Timestamp::UNIX_EPOCH,
        key: Some(key.to_string()),
        events: vec![event],
    }
}

fn fold(events: impl IntoIterator<Item = Event>) -> Ledger {
    let mut ledger = Ledger::default();
    events
        .into_iter()
        .enumerate()
        .for_each(|(key, event)| ledger.apply(entry(key, event)));
    ledger
}

#[track_caller]
fn check<const N: usize>(events: [Event; N], open_from: Option<&str>) {
    assert_eq!(
        fold(events)
            .open()
            .next()
            .map(|(_, file)| file.base.clone()),
        open_from.map(version)
    );
}

#[test]
fn a_change_is_open_until_it_is_undone_or_released() {
    check([change("a", "b")], Some("a"));
    check([change("a", "b"), change("b", "c")], Some("a"));
    check([change("a", "b"), change("b", "a")], None);
    check([change("a", "b"), release("b")], None);
    check(
        [change("a", "b"), release("b"), change("b", "c")],
        Some("b"),
    );
    check([change("a", "b"), release("b"), change("b", "a")], None);
    check(
        [change("a", "b"), release("b"), change("by the person", "c")],
        Some("by the person"),
    );
}

#[test]
fn only_failures_from_before_the_first_change_are_old() {
    let ledger = fold([
        failing("old", None),
        change("a", "b"),
        failing("new", Some("b")),
        release("b"),
        failing("late", None),
    ]);
    assert_eq!(ledger.old_failures.tests, ["old"]);
}

fn any_event() -> impl Strategy<Value = Event> {
    prop_oneof![
        Just(Event::Prompt { id: None }),
        ("[abc]", "[a-z]").prop_map(|(before, after)| change(&before, &after)),
        "[abc]".prop_map(|content| release(&content)),
        ("[a-z]{2}", "[a-z]").prop_map(|(test, content)| failing(&test, Some(&content))),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn twins_and_checkpoints_do_not_alter_the_fold(events in prop::collection::vec(any_event(), 0..90), cut in 0..90usize) {
        let mut ledger = Ledger::default();
        for (key, event) in events.iter().enumerate() {
            ledger.apply(entry(key, event.clone()));
            ledger.apply(entry(key, event.clone()));
            if key == cut {
                ledger = serde_json::from_str(&serde_json::to_string(&ledger).unwrap()).unwrap();
            }
        }
        prop_assert_eq!(ledger, fold(events));
    }
}

#[test]
fn a_long_turn_keeps_few_runs_and_among_them_the_last_pass() {
    let ran = |n: usize, outcome| {
        Event::Receipt(Receipt::of(vec![Run::new(
            format!("./try {n}"),
            RunKind::Program,
            outcome,
        )]))
    };
    let later = (1..2000).map(|n| ran(n, Outcome::Unknown));
    let ledger = fold(
        [change("a", "b"), ran(0, Outcome::Passed)]
            .into_iter()
            .chain(later),
    );
    assert!(ledger.runs.len() < 400, "{}", ledger.runs.len());
    assert_eq!(ledger.fresh()[0].outcome, Outcome::Passed);
}
