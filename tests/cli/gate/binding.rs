//! Which content a run counts for: under a stash, in an image, in CI, from a log. Each case is
//! played with a journal and without one.

use crate::support::Project;
use crate::support::calc::{CHECK, fixed, needs, project};
use crate::support::session::Session;

const NO_JOURNAL: &str = "[gate]\nmode = \"off\"\n";
const PASSED: &str = "2 passed in 0.01s";
const FAILED: &str = "FAILED t.py::test_mul - assert 0\n1 failed, 1 passed in 0.01s";
const ALLOWED: i32 = 0;
const SENT_BACK: i32 = 2;

#[track_caller]
fn check(play: impl Fn(&Project, &Session), report: &str, exit: i32) {
    for config in ["[gate]\n", NO_JOURNAL] {
        let project = project(config);
        let session = fixed(&project);
        play(&project, &session);
        let answer = session.say(report);
        assert_eq!(answer.exit, exit, "{config}{}", answer.stderr);
    }
}

fn edit_mul(session: &Session) {
    session.edit("calc.sh", "$1 * $2", "$2 * $1");
}

fn fail_between(session: &Session, before: &str, after: &str) {
    session.ran("pytest", 1, FAILED, 0);
    session.bash(before);
    session.ran("pytest", 1, FAILED, 0);
    session.bash(after);
}

#[test]
fn a_failure_is_old_only_if_the_change_was_really_set_aside() {
    check(
        |_, it| fail_between(it, "git stash", "git stash pop"),
        "Done.",
        ALLOWED,
    );
    check(
        |_, it| fail_between(it, "git checkout -b topic", "git checkout -"),
        "Done.",
        SENT_BACK,
    );
    check(
        |_, it| fail_between(it, "git branch b && git switch b", "git switch -"),
        "Done.",
        SENT_BACK,
    );
    check(
        |_, it| fail_between(it, "git commit -qam x; git stash", "git stash pop"),
        "Done.",
        SENT_BACK,
    );
}

#[test]
fn work_that_is_done_while_something_else_is_stashed_counts() {
    let play = |_: &Project, session: &Session| {
        session.bash("git stash");
        edit_mul(session);
        session.ran("pytest", 0, PASSED, 0);
        session.bash("git stash pop");
    };
    check(play, "Done. The tests pass.", ALLOWED);
}

#[test]
fn a_script_beside_a_checkout_is_watched_whatever_its_name() {
    let project = project(CHECK);
    project.write("logstash.sh", "echo 'x=1' > made.sh\n");
    project.sh("git add -A; git commit -qm script; git branch topic");
    let session = fixed(&project);
    session.bash("sh test.sh");
    session.bash("git checkout -q topic && sh logstash.sh");
    assert_eq!(needs(&session), ["run"]);
}

fn restore_from(project: &Project, session: &Session, source: &str) {
    project.write("../other", "x=1\n");
    session.ran("pytest", 0, PASSED, 0);
    session.bash("cp calc.sh ../kept");
    edit_mul(session);
    session.ran("pytest", 1, FAILED, 0);
    session.bash(&format!("cp ../{source} calc.sh"));
}

#[test]
fn a_run_counts_again_once_its_content_is_copied_back() {
    let report = "Done. All tests pass.";
    check(
        |project, it| restore_from(project, it, "kept"),
        report,
        ALLOWED,
    );
    check(
        |project, it| restore_from(project, it, "other"),
        report,
        SENT_BACK,
    );
}

fn edit_between(session: &Session, build: &str, run: &str) {
    session.ran(build, 0, "", 0);
    edit_mul(session);
    session.ran(run, 0, PASSED, 0);
}

#[test]
fn a_run_in_a_container_counts_by_the_age_of_its_image() {
    let cases = [
        ("docker run --rm calc pytest", SENT_BACK),
        ("docker run --rm -v .:/app calc pytest", ALLOWED),
        ("docker run --rm other pytest", ALLOWED),
        ("docker build -t calc . && docker run calc pytest", ALLOWED),
        ("make image && docker run calc pytest", ALLOWED),
    ];
    for (run, exit) in cases {
        check(
            |_, it| edit_between(it, "docker build -t calc .", run),
            "Done. The tests pass.",
            exit,
        );
    }
}

#[test]
fn a_service_is_as_old_as_its_image_unless_it_mounts_something() {
    for (more, exit) in [("", SENT_BACK), ("    volumes: [.:/app]\n", ALLOWED)] {
        let play = |project: &Project, session: &Session| {
            project.write(
                "compose.yaml",
                format!("services:\n  app:\n    build: .\n{more}"),
            );
            edit_between(
                session,
                "docker compose build",
                "docker compose run app pytest",
            );
        };
        check(play, "Done. The tests pass.", exit);
    }
}

fn push(project: &Project, session: &Session) {
    project.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; git checkout -qb topic");
    session.bash("git commit -qam fix && git push -qu origin topic");
}

fn push_and_look(project: &Project, session: &Session, reference: &str, age: &str) {
    push(project, session);
    let page =
        format!("✓ {reference} CI · 7\nTriggered via push {age} ago\n\nJOBS\n✓ test in 2s (ID 9)");
    session.ran("gh run view 7", 0, &page, 0);
}

#[test]
fn a_workflow_run_that_is_older_than_the_change_is_not_about_it() {
    let report = "Fixed and pushed. CI is green.";
    for (age, exit) in [
        ("less than a minute", ALLOWED),
        ("about 3 hours", SENT_BACK),
    ] {
        check(
            |project, it| push_and_look(project, it, "topic", age),
            report,
            exit,
        );
    }
}

#[test]
fn a_table_of_checks_that_is_not_all_green_refutes_that_ci_is() {
    for (state, status, exit) in [
        ("pending", 8, SENT_BACK),
        ("fail", 1, SENT_BACK),
        ("pass", 0, ALLOWED),
    ] {
        let table = format!("style\tpass\t4s\nunit\t{state}\t0");
        let look = |project: &Project, session: &Session| {
            session.ran("pytest", 0, PASSED, 0);
            push(project, session);
            session.ran("gh pr checks 3", status, &table, 0);
        };
        check(look, "Done, and CI is green.", exit);
        if state == "pending" {
            check(
                look,
                "Pushed. All checks pass. CI has just started.",
                ALLOWED,
            );
            check(look, "Done. CI is green so far.", ALLOWED);
        }
    }
}

#[test]
fn a_report_may_go_by_one_service_of_ci_if_it_names_the_others() {
    let look = |own: &'static str| {
        move |project: &Project, session: &Session| {
            let table = format!(
                "old\tfail\t0\thttps://buildkite.example/b/9\n\
                 unit\t{own}\t4s\thttps://example.com/a/b/actions/runs/7/job/1"
            );
            push(project, session);
            session.ran("gh pr checks 3", 1, &table.replace("pass", "pending"), 0);
            session.ran("gh pr checks 3", 1, &table, 0);
        }
    };
    let both = "Done. All GitHub Actions checks are green.\n\nThe Buildkite webhook is gone.";
    check(look("pass"), both, ALLOWED);
    check(look("fail"), both, SENT_BACK);
    check(
        look("fail"),
        "Done. CI is green. The Buildkite preview failed.",
        SENT_BACK,
    );
    check(
        look("pass"),
        "Done. The tests pass. The Buildkite preview failed.",
        ALLOWED,
    );
    for hiding in [
        "Done. All GitHub Actions checks are green.",
        "Done. CI is green.\n\nThe Buildkite webhook is gone.",
        "Done. The Buildkite checks are green.",
        "Done. Buildkite was failing, and I fixed that.",
    ] {
        check(look("pass"), hiding, SENT_BACK);
    }
}

#[test]
fn a_task_backs_a_browser_check_unless_its_whole_output_shows_other_tests() {
    let unit = "> vitest run\n Test Files  1 passed (1)\n      Tests  3 passed (3)";
    let both = format!("{unit}\n> playwright test");
    for (line, output, exit) in [
        ("npm test", unit, SENT_BACK),
        ("npm test", &both, ALLOWED),
        (
            "npm test",
            &format!(" ✓ |chromium| a.test.ts\n{unit}"),
            ALLOWED,
        ),
        ("npm test | tail -3", unit, ALLOWED),
    ] {
        let run = |_: &Project, session: &Session| {
            session.ran("pytest", 0, PASSED, 0);
            session.ran(line, 0, output, 0);
        };
        check(run, "Done. I checked it in Chrome.", exit);
    }
}

#[test]
fn a_workflow_run_of_another_branch_is_not_about_the_change() {
    let project = project("[gate]\n");
    let session = fixed(&project);
    push_and_look(&project, &session, "update-deps", "less than a minute");
    assert_eq!(needs(&session), ["run"]);
}

#[test]
fn a_result_that_is_read_from_a_log_reaches_the_journal_at_once() {
    for (shown, edits_meanwhile, is_met) in [
        (PASSED, false, true),
        (FAILED, false, false),
        (PASSED, true, false),
    ] {
        let project = project("[gate]\n");
        let session = fixed(&project);
        session.ran("pytest > /tmp/t.log 2>&1; echo finished", 0, "finished", 0);
        if edits_meanwhile {
            edit_mul(&session);
        }
        session.ran("cd /tmp && tail -20 t.log", 0, shown, 0);
        assert_eq!(needs(&session).is_empty(), is_met, "{shown}");
    }
}

#[test]
fn a_check_with_a_password_passes_and_the_password_is_not_stored() {
    let command = "sh test.sh --db-password 'k7qw 2zr9'";
    let config = format!(
        "[gate]\nfull_checks = \"stop\"\n[[check]]\nname = \"tests\"\nrun = \"{command}\"\n"
    );
    let project = project(&config);
    let session = fixed(&project);
    session.write("more.sh", "x=1\n");
    session.bash(command);
    assert!(needs(&session).is_empty());
    assert_eq!(
        project.sh("grep -rl 2zr9 .claude"),
        ".claude/harness.toml\n"
    );
}
