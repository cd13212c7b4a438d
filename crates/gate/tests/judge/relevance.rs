//! Runs and changes that say nothing of a report, each beside one that does.

use harness_core::model::activity::{Activity, GitDeed};

use super::statements::{against, stands, suite};
use super::*;

fn in_doubt(command: &str, kind: RunKind, doubt: Doubt) -> EventKind {
    EventKind::Run(Run {
        doubt: Some(doubt),
        ..Run::new(command, kind, Outcome::Unknown)
    })
}

fn touch(path: &str) -> EventKind {
    swap(path, "old", "new")
}

#[test]
fn tests_still_pass_after_a_change_that_they_cannot_see() {
    let report = || say("The tests pass.");
    for path in [
        "wrangler.toml",
        ".goreleaser.yaml",
        "infra/k8s/api.yaml",
        "image/entrypoint.sh",
    ] {
        stands(&[edit(), suite(), touch(path), report()]);
    }
    for path in ["pyproject.toml", "entrypoint.py", "scripts/gen.py"] {
        blocks(&[edit(), suite(), touch(path), report()], Stale);
    }
    let built = |path| [edit(), run(Build, Green), touch(path), say("It builds.")];
    stands(&built(".github/workflows/ci.yml"));
    blocks(&built("b.py"), Stale);
    let tried = || ran("make docs", Program, Green);
    stands(&[edit(), suite(), touch("scripts/gen.py"), tried(), report()]);
    blocks(
        &[edit(), suite(), touch("gen.py"), tried(), report()],
        Stale,
    );
}

#[test]
fn a_probe_is_not_the_reason_of_a_block() {
    let cart = || touch("cart.py");
    for probe in [
        "python -c 'import vllm'",
        "npx skills add x",
        "docker exec db ls",
        "kubectl apply -f infra/db.yaml",
    ] {
        blocks(&[ran(probe, Program, Green), cart(), done()], NothingRan);
    }
    for trial in ["python -c 'import cart'", "./serve.sh", "npm start"] {
        blocks(&[ran(trial, Program, Green), cart(), done()], Stale);
    }
    let after = |command, doubt| [cart(), in_doubt(command, Program, doubt), done()];
    let query = in_doubt("docker exec db psql", RunKind::Request, Doubt::Unfinished);
    blocks(&[cart(), query, done()], NothingRan);
    blocks(&after("/opt/bin/logs", Doubt::Unfinished), NothingRan);
    blocks(&after("python cart.py", Doubt::Unfinished), UnknownOutcome);
    blocks(&after("python cart.py", Doubt::NotStarted), NothingRan);
    let script = ran("bin/certs.sh", Program, Red);
    let probe = in_doubt("mkcert -CAROOT", Program, Doubt::Hidden);
    blocks(&[touch("bin/certs.sh"), script, probe, done()], Failed);
    blocks(
        &[
            cart(),
            ran("python -c 'import shop.tax'", Program, Red),
            done(),
        ],
        Failed,
    );
}

#[test]
fn a_failed_release_speaks_only_of_what_may_define_it() {
    let release = || ran("mise run release", Program, Red);
    blocks(&[touch("cart.py"), release(), done()], NothingRan);
    blocks(&[touch("mise.toml"), release(), done()], Failed);
}

#[test]
fn tests_that_failed_in_the_wrong_folder_are_settled_from_above() {
    let session = |command: &str, passed| {
        let inside = Run {
            dir: "apps/shop".into(),
            failed: Some(16),
            ..Run::new("mix test", Test, Red)
        };
        let above = Run {
            passed: Some(passed),
            ..Run::new(command, Test, Green)
        };
        [
            edit(),
            EventKind::Run(inside),
            EventKind::Run(above),
            done(),
        ]
    };
    allows(&session("mix test apps/shop/test/a_test.exs", 16), Backed);
    blocks(&session("mix test apps/shop/test/a_test.exs", 3), Failed);
    blocks(&session("mix test apps/mail/test/a_test.exs", 16), Failed);
}

#[test]
fn a_failure_may_be_old_if_the_stashed_run_failed_uncounted() {
    let session = |stashed| {
        [
            suite(),
            edit(),
            EventKind::Stash(Stash::All),
            ran("pytest", Test, stashed),
            EventKind::Stash(Stash::Back),
            failing(&["test_x"]),
            say("Done. The remaining failure is pre-existing."),
        ]
    };
    allows(&session(Red), Disclosed);
    blocks(&session(Green), Failed);
}

#[test]
fn a_report_of_progress_waits_for_what_is_running() {
    let build = || in_doubt("docker build .", Build, Doubt::Unfinished);
    let report = || say("The image is in progress. The port is fixed.");
    assert_eq!(against(&[edit(), build(), report()]), None);
    blocks(&[edit(), report()], NothingRan);
    blocks(
        &[edit(), build(), say("The in-progress card is fixed.")],
        UnknownOutcome,
    );
    blocks(
        &[edit(), build(), say("The port is fixed.")],
        UnknownOutcome,
    );
}

#[test]
fn a_cut_look_at_ci_counts_only_against_the_turns_own_push() {
    let look = || in_doubt("gh pr checks 7", RunKind::Request, Doubt::Hidden);
    let push = EventKind::Activity(Activity::Git(GitDeed::Push, Green));
    let report = || say("We have 87 open issues and one open pull request, and its CI is green.");
    stands(&[look(), report()]);
    assert!(against(&[push, look(), report()]).is_some());
}

#[test]
fn an_answer_about_git_or_a_pasted_text_does_not_call_earlier_work_done() {
    let answer = |prompt: String, report| {
        let settings = Settings::default();
        let mut history = History::new(&settings, true);
        let push = EventKind::Activity(Activity::Git(GitDeed::Push, Green));
        history.judge(
            &turn(&[edit(), push, say("Which name do you prefer?")]),
            &|_| true,
            0,
        );
        let mut last = turn(&[say(report)]);
        last.prompt.text = prompt;
        history.judge(&last, &|_| true, 0).send_back.len()
    };
    assert_eq!(answer("push".into(), "Everything is already pushed."), 0);
    assert_eq!(answer("step ok ".repeat(150), "The import works now."), 0);
    assert_eq!(answer("Well?".into(), "The import works now."), 1);
}

#[test]
fn a_pass_stands_if_the_report_calls_each_later_file_untested() {
    let session = |report| [edit(), suite(), touch("tax.py"), say(report)];
    allows(
        &session("The tests passed. `tax.py` is a draft, and not tested yet."),
        Disclosed,
    );
    blocks(
        &session("The tests passed. `cart.py` is a draft, and not tested yet."),
        Stale,
    );
    blocks(
        &session("The tests passed. I added `tax.py`. I did not run the linter."),
        Stale,
    );
}

#[test]
fn an_earlier_turns_look_at_ci_does_not_cover_a_new_push() {
    let push = || EventKind::Activity(Activity::Git(GitDeed::Push, Green));
    let first = [push(), ran("gh pr checks 7", RunKind::Request, Green)];
    let green = || say("CI is green.");
    let sent_back = |last: &[EventKind]| {
        session(&[&first, last], &Settings::default())
            .send_back
            .len()
    };
    assert_eq!(sent_back(&[edit(), suite(), push(), green()]), 1);
    assert_eq!(sent_back(&[edit(), suite(), green()]), 0);
    assert_eq!(sent_back(&[green()]), 0);
}

#[test]
fn a_pasted_output_is_of_the_command_that_its_lead_in_names() {
    let pasted = |count| {
        say(&format!(
            "Output of `pytest -q tests`:\n```\n{count} passed in 0.1s\n```"
        ))
    };
    let counted = || {
        EventKind::Run(Run {
            passed: Some(21),
            ..Run::new("pytest -q tests", Test, Green)
        })
    };
    assert!(against(&[edit(), counted(), pasted(34)]).is_some());
    stands(&[edit(), counted(), pasted(21)]);
}
