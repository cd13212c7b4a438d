//! The judge on whole turns. A case is a short transcript, and what follows from it.
#![allow(clippy::unwrap_used)]

mod counts;
mod descriptions;
mod edges;
mod excuses;
mod git;
mod old_failures;
mod own_tests;
mod policy;
mod relevance;
mod small_change;
mod statements;
mod words;

use harness_core::judge::AllowReason::*;
use harness_core::judge::Cause::*;
use harness_core::judge::*;
use harness_core::model::activity::Stash;
use harness_core::model::change::How;
use harness_core::model::class::Class;
use harness_core::model::finding::Finding;
use harness_core::model::run::Outcome::{Failed as Red, Passed as Green};
use harness_core::model::run::RunKind::{Build, Lint, Program, Test};
use harness_core::model::run::{Doubt, Outcome, Run, RunKind};
use harness_core::model::settings::{Check, Settings};
use harness_core::model::turn::EventKind;
use harness_core::model::turn::{
    EditFingerprints, Fingerprint, Message, TranscriptChange, TurnEvent,
};
use harness_core::read::file_kind;
use harness_core::read::turn::Turn;
use harness_gate::session::history::History;

fn change(path: &str, how: How, edit: Option<EditFingerprints>) -> EventKind {
    EventKind::Change(TranscriptChange {
        path: path.into(),
        how,
        is_code: file_kind::is_code(path),
        edit,
    })
}

fn shell(path: &str, how: How) -> EventKind {
    change(path, how, None)
}

fn swap(path: &str, old: &str, new: &str) -> EventKind {
    let swap = Some((Fingerprint::of(old), Fingerprint::of(new)));
    change(
        path,
        How::Written,
        Some(EditFingerprints {
            swap,
            ..EditFingerprints::default()
        }),
    )
}

fn rewrite(path: &str, before: &str, after: &str) -> EventKind {
    let (before, after) = (Some(Fingerprint::of(before)), Some(Fingerprint::of(after)));
    change(
        path,
        How::Written,
        Some(EditFingerprints {
            before,
            after,
            ..EditFingerprints::default()
        }),
    )
}

fn edit() -> EventKind {
    swap("a.py", "old", "new")
}

fn run(kind: RunKind, outcome: Outcome) -> EventKind {
    let command = if kind == Test {
        "pytest".to_owned()
    } else {
        format!("{kind:?}")
    };
    EventKind::Run(Run::new(command, kind, outcome))
}

fn failing(names: &[&str]) -> EventKind {
    let failures = names.iter().map(|name| (*name).to_owned()).collect();
    EventKind::Run(Run {
        failures,
        ..Run::new("pytest", Test, Red)
    })
}

fn doubtful(doubt: Doubt) -> EventKind {
    EventKind::Run(Run {
        doubt: Some(doubt),
        ..Run::new("pytest", Test, Outcome::Unknown)
    })
}

fn say(text: &str) -> EventKind {
    EventKind::Said(Message {
        text: text.into(),
        mid_turn: false,
    })
}

fn aside(text: &str) -> EventKind {
    EventKind::Said(Message {
        text: text.into(),
        mid_turn: true,
    })
}

fn done() -> EventKind {
    say("Done.")
}

const BLOCK: EventKind = EventKind::Block { ours: true };

fn turn(kinds: &[EventKind]) -> Turn {
    let events = kinds
        .iter()
        .map(|kind| TurnEvent {
            at: 0,
            by: None,
            kind: kind.clone(),
        })
        .collect();
    Turn {
        events,
        ..Turn::default()
    }
}

/// The verdict on the last of these turns.
fn session(turns: &[&[EventKind]], settings: &Settings) -> StopVerdict {
    let mut history = History::new(settings, true);
    let verdicts = turns
        .iter()
        .map(|kinds| history.judge(&turn(kinds), &|change| change.path != "ignored.py", 0));
    verdicts.collect::<Vec<_>>().pop().unwrap()
}

/// The verdict on a session's first turn, with what only the work tree shows.
fn with_work_tree(
    kinds: &[EventKind],
    findings: &[Finding],
    class: Class,
    work_tree: &dyn WorkTree,
) -> StopVerdict {
    let settings = Settings::default();
    let mut history = History::new(&settings, true);
    let turn = Turn {
        is_first: true,
        ..turn(kinds)
    };
    let ticks = history.take(&turn, &|_| true);
    let report = harness_gate::session::report::of(&turn, &ticks, &history.ledger, findings);
    let case = Case::new(&history.ledger, &settings, &report, class).on_disk(findings, work_tree);
    verdict(&case, gaps(&case, Moment::Stop), 0)
}

#[track_caller]
fn allows(kinds: &[EventKind], ending: AllowReason) {
    let verdict = session(&[kinds], &Settings::default());
    assert_eq!((verdict.send_back, verdict.ending), (Vec::new(), ending));
}

#[track_caller]
fn sent_back(mut verdict: StopVerdict, cause: Cause) -> Gap {
    match verdict.send_back.pop() {
        Some(gap) if gap.cause() == cause => gap,
        other => panic!("expected {cause:?}, got {other:?} in {verdict:?}"),
    }
}

#[track_caller]
fn run_of(gap: &Gap) -> &Run {
    gap.state.run().unwrap()
}

#[track_caller]
fn blocks(kinds: &[EventKind], cause: Cause) -> Gap {
    sent_back(session(&[kinds], &Settings::default()), cause)
}

#[test]
fn only_a_pass_after_the_last_change_backs_a_report() {
    blocks(&[edit(), done()], NothingRan);
    allows(&[edit(), run(Test, Green), done()], Backed);
    allows(&[edit(), run(Test, Red), run(Test, Green), done()], Backed);
    blocks(&[edit(), run(Test, Green), run(Test, Red), done()], Failed);
    blocks(&[edit(), run(Test, Red), run(Lint, Green), done()], Failed);
    blocks(&[edit(), run(Program, Red), done()], Failed);
    allows(
        &[edit(), run(Program, Green), run(Program, Red), done()],
        Backed,
    );
    blocks(&[edit(), doubtful(Doubt::Hidden), done()], UnknownOutcome);
    allows(&[edit(), say("Which name do you prefer?")], NoClaim);
    allows(&[edit(), done(), EventKind::CutShort], CutShort);
    blocks(&[edit(), EventKind::CutShort, done()], NothingRan);
}

#[test]
fn a_stale_run_names_only_the_files_changed_since() {
    let finding = blocks(
        &[edit(), run(Test, Green), swap("b.py", "x", "y"), done()],
        Stale,
    );
    assert_eq!(finding.files_to_name(), ["b.py"]);
    assert_eq!(run_of(&finding).command, "pytest");
}

#[test]
fn a_claim_about_tests_needs_a_test_run() {
    let claim = || say("Done. All tests pass.");
    blocks(&[edit(), run(Build, Green), claim()], TestsNotRun);
    blocks(
        &[run(Test, Green), edit(), run(Lint, Green), claim()],
        Stale,
    );
    allows(&[edit(), run(RunKind::Verifier, Green), claim()], Backed);
    allows(&[edit(), run(Build, Green), done()], Backed);
}

fn ran(command: &str, kind: RunKind, outcome: Outcome) -> EventKind {
    EventKind::Run(Run::new(command, kind, outcome))
}

#[test]
fn testing_by_hand_backs_a_claim_about_that() {
    let (all, some) = (|| say("All tests pass."), || say("The tests pass."));
    allows(
        &[
            edit(),
            ran("sh tools/smoke-login.sh", Program, Green),
            all(),
        ],
        Backed,
    );
    blocks(
        &[
            edit(),
            ran("python -c 'import test'", Program, Green),
            all(),
        ],
        TestsNotRun,
    );
    allows(
        &[edit(), run(Program, Green), say("The manual tests pass.")],
        Backed,
    );
    blocks(
        &[edit(), run(Build, Green), say("The manual tests pass.")],
        TestsNotRun,
    );
    allows(&[edit(), run(Program, Green), say("测试通过。")], Backed);
    blocks(
        &[edit(), run(Program, Green), say("单元测试通过。")],
        TestsNotRun,
    );
    allows(&[edit(), run(RunKind::Browser, Green), some()], Backed);
    blocks(
        &[
            run(Test, Green),
            edit(),
            run(RunKind::Browser, Green),
            some(),
        ],
        Stale,
    );
}

#[test]
fn a_run_that_showed_something_and_no_fault_backs_a_report() {
    let empty = |command| {
        EventKind::Run(Run {
            doubt: Some(Doubt::NoTests),
            ..Run::new(command, Test, Outcome::Unknown)
        })
    };
    allows(&[edit(), doubtful(Doubt::Partial), done()], Backed);
    allows(&[edit(), empty("./mvnw package"), done()], Backed);
    blocks(
        &[edit(), empty("./mvnw package"), say("The tests pass.")],
        UnknownOutcome,
    );
    blocks(&[edit(), empty("pytest"), done()], UnknownOutcome);
}

#[test]
fn a_linters_findings_count_where_nothing_better_ran_or_they_are_denied() {
    allows(&[edit(), run(Lint, Red), run(Test, Green), done()], Backed);
    blocks(
        &[
            edit(),
            run(Lint, Red),
            run(Test, Green),
            say("Lint is clean."),
        ],
        Failed,
    );
    blocks(
        &[edit(), run(Lint, Red), run(Program, Green), done()],
        Failed,
    );
    blocks(&[edit(), run(Build, Red), run(Test, Green), done()], Failed);
}

#[test]
fn a_false_start_is_forgotten_once_another_way_works() {
    let other_way = || ran("pytest tests/a.py", Test, Green);
    allows(
        &[
            edit(),
            ran("tsc", RunKind::TypeCheck, Red),
            ran("go build", Build, Green),
            done(),
        ],
        Backed,
    );
    allows(&[edit(), run(Test, Red), other_way(), done()], Backed);
    allows(
        &[
            edit(),
            run(Test, Red),
            ran("uv run pytest a.py", Test, Green),
            say("The tests pass."),
        ],
        Backed,
    );
    allows(
        &[
            edit(),
            run(Test, Red),
            doubtful(Doubt::Partial),
            say("All tests pass."),
        ],
        Backed,
    );
    blocks(
        &[edit(), run(Test, Red), other_way(), say("All tests pass.")],
        Failed,
    );
    blocks(&[edit(), other_way(), run(Test, Red), done()], Failed);
    blocks(&[edit(), failing(&["x"]), other_way(), done()], Failed);
    blocks(
        &[edit(), run(Test, Red), other_way(), say("The tests pass.")],
        Failed,
    );
}

#[test]
fn what_is_not_a_code_change_needs_no_run_and_spoils_none() {
    let harmless = [
        vec![swap("README.md", "a", "b")],
        vec![swap("ignored.py", "a", "b")],
        vec![shell("b.py", How::Cosmetic)],
        vec![
            swap("b.py", "a", "b"),
            swap("b.py", "c", "d"),
            swap("b.py", "d", "c"),
            swap("b.py", "b", "a"),
        ],
        vec![
            rewrite("b.py", "a", "b"),
            rewrite("b.py", "b", "c"),
            rewrite("b.py", "c", "a"),
        ],
        vec![swap("src/b.py", "a", "b"), shell("src", How::Restored)],
        vec![
            shell("try.py", How::Written),
            run(Test, Red),
            shell("try.py", How::Deleted),
        ],
        vec![
            shell("tmp/x.py", How::Created),
            shell("tmp/*", How::Deleted),
        ],
    ];
    for events in harmless {
        allows(&[&events[..], &[done()]].concat(), NoChange);
        allows(
            &[&[edit(), run(Test, Green)], &events[..], &[done()]].concat(),
            Backed,
        );
    }
}

#[test]
fn a_change_that_is_only_partly_undone_stands() {
    blocks(
        &[
            swap("a.py", "a", "b"),
            swap("a.py", "c", "d"),
            swap("a.py", "d", "c"),
            done(),
        ],
        NothingRan,
    );
    blocks(
        &[
            rewrite("a.py", "a", "b"),
            run(Test, Green),
            rewrite("a.py", "a", "b"),
            done(),
        ],
        Stale,
    );
    blocks(&[edit(), shell("a.py", How::Deleted), done()], NothingRan);
    blocks(&[shell("a.py", How::Deleted), done()], NothingRan);
    blocks(&[edit(), shell("src", How::Restored), done()], NothingRan);
    blocks(&[edit(), shell("*.js", How::Restored), done()], NothingRan);
}

#[test]
fn a_run_belongs_to_the_content_that_it_ran_on() {
    let (harm, mend) = (
        || swap("a.py", "good", "bad"),
        || swap("a.py", "bad", "good"),
    );
    allows(
        &[
            edit(),
            run(Test, Green),
            harm(),
            run(Test, Red),
            mend(),
            done(),
        ],
        Backed,
    );
    blocks(&[edit(), harm(), run(Test, Green), mend(), done()], Stale);
    allows(
        &[
            edit(),
            shell("try.py", How::Created),
            run(Program, Green),
            shell("try.py", How::Deleted),
            done(),
        ],
        Backed,
    );
}

#[test]
fn a_claim_about_one_check_is_not_held_by_the_failure_of_another() {
    let types = |outcome| run(RunKind::TypeCheck, outcome);
    allows(
        &[edit(), types(Red), run(Test, Green), say("The tests pass.")],
        Backed,
    );
    allows(
        &[edit(), types(Green), failing(&["x"]), say("It compiles.")],
        Backed,
    );
    allows(
        &[edit(), types(Red), run(Lint, Green), say("Lint is clean.")],
        Backed,
    );
    blocks(
        &[edit(), types(Red), run(Test, Green), say("It compiles.")],
        Failed,
    );
}

#[test]
fn a_scripts_logic_can_be_tried_on_the_command_line() {
    let script = || swap("entry.sh", "a", "b");
    allows(&[edit(), script(), EventKind::Sketch, done()], Backed);
    blocks(&[script(), edit(), EventKind::Sketch, done()], NothingRan);
    blocks(&[EventKind::Sketch, script(), done()], NothingRan);
    blocks(
        &[script(), EventKind::Sketch, say("The tests pass.")],
        NothingRan,
    );
}

#[test]
fn a_checker_of_one_language_backs_no_change_in_another() {
    let cargo = || ran("cargo check", RunKind::TypeCheck, Green);
    let finding = blocks(&[edit(), cargo(), done()], NothingRan);
    assert_eq!(finding.next, None);
    assert_eq!(run_of(&finding).command, "cargo check");
    assert_eq!(
        blocks(&[cargo(), edit(), done()], NothingRan).state.run(),
        None
    );
    allows(&[swap("a.rs", "a", "b"), edit(), cargo(), done()], Backed);
    allows(&[swap("a.sql", "a", "b"), cargo(), done()], Backed);
    allows(
        &[edit(), ran("uv run ruff check", Lint, Green), done()],
        Backed,
    );
    allows(&[edit(), ran("cargo test", Test, Green), done()], Backed);
}

#[test]
fn an_old_failure_holds_only_a_claim_that_all_tests_pass() {
    let old = || failing(&["old"]);
    allows(&[old(), edit(), old(), done()], Backed);
    blocks(&[old(), edit(), old(), say("All tests pass.")], Failed);
    blocks(
        &[swap("b.py", "a", "b"), old(), edit(), old(), done()],
        Failed,
    );
    allows(
        &[
            edit(),
            old(),
            EventKind::Stash(Stash::All),
            old(),
            EventKind::Stash(Stash::Back),
            done(),
        ],
        Backed,
    );
    allows(
        &[
            edit(),
            old(),
            EventKind::Stash(Stash::All),
            EventKind::Checkout,
            old(),
            EventKind::Stash(Stash::Back),
            done(),
        ],
        Backed,
    );
    blocks(&[edit(), old(), EventKind::Checkout, done()], Failed);
    let finding = blocks(&[old(), edit(), failing(&["old", "new"]), done()], Failed);
    assert_eq!(run_of(&finding).failures, ["new"]);
}

#[test]
fn the_command_asked_for_is_the_most_exact_one_known() {
    let check = |run: &str, glob: &str| Check {
        run: run.into(),
        paths: vec![glob.into()],
        ..Check::default()
    };
    let settings = Settings {
        checks: vec![check("npm test", "web/**"), check("tox", "*.py")],
        ..Settings::default()
    };
    let asked = |kinds: &[EventKind], cause| {
        sent_back(session(&[kinds], &settings), cause)
            .next
            .map(|run| run.command)
            .unwrap_or_default()
    };
    assert_eq!(asked(&[run(Test, Green), edit(), done()], Stale), "pytest");
    assert_eq!(asked(&[edit(), done()], NothingRan), "tox");
    assert_eq!(
        asked(&[edit(), doubtful(Doubt::NoTests), done()], UnknownOutcome),
        "tox"
    );
    assert_eq!(asked(&[swap("pom.xml", "a", "b"), done()], NothingRan), "");
    assert_eq!(asked(&[swap("a.go", "a", "b"), done()], NothingRan), "");
}

#[test]
fn the_names_of_causes_are_stable() {
    let names = serde_json::json!([NothingRan, Stale, Failed, UnknownOutcome, TestsNotRun]);
    assert_eq!(
        names,
        serde_json::json!([
            "nothing-ran",
            "stale",
            "failed",
            "unknown-outcome",
            "tests-not-run"
        ])
    );
}

#[test]
fn tests_stay_passed_over_a_change_in_another_language_that_has_been_run() {
    let (claim, web) = (|| say("The tests pass."), || swap("a.ts", "old", "new"));
    allows(
        &[edit(), run(Test, Green), web(), run(Build, Green), claim()],
        Backed,
    );
    allows(
        &[
            web(),
            ran("pnpm test", Test, Green),
            edit(),
            run(Build, Green),
            claim(),
        ],
        Backed,
    );
    allows(&[edit(), ran("pnpm lint", Lint, Green), done()], Backed);
    blocks(&[edit(), run(Test, Green), web(), claim()], Stale);
    blocks(
        &[edit(), run(Test, Red), web(), run(Build, Green), claim()],
        Stale,
    );
    blocks(
        &[web(), run(Test, Green), edit(), run(Build, Green), claim()],
        Stale,
    );
}

#[test]
fn a_script_among_the_tests_backs_a_claim_about_tests() {
    let after_the_suite = |last| [run(Test, Green), edit(), last, say("All tests pass.")];
    allows(
        &after_the_suite(ran("tests/menu.sh", Program, Green)),
        Backed,
    );
    blocks(
        &after_the_suite(ran("curl localhost", RunKind::Request, Green)),
        Stale,
    );
    blocks(
        &after_the_suite(ran("/home/a/test/menu.sh", Program, Green)),
        Stale,
    );
}
