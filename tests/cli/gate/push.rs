//! The hold at the push, and CI as evidence.

use serde_json::json;

use crate::support::calc::{CALC, CHECK, fixed, project, prompted};
use crate::support::session::Session;
use crate::support::{Project, Seen};

const HOLD: &str = "gate.full_checks = 'push'";

fn with_a_remote(config: &str) -> Project {
    let project = project(&format!("{config}\n{CHECK}"));
    project.sh(
        "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main",
    );
    project
}

pub fn ask(session: &Session, command: &str) -> Seen {
    session.fire(
        "plan-check",
        "PreToolUse",
        json!({ "tool_name": "Bash", "tool_input": { "command": command } }),
    )
}

#[test]
fn a_push_waits_for_a_run_or_a_deferral() {
    for opening in ["sh test.sh", "harness defer --reason 'no runner here'"] {
        let project = with_a_remote(HOLD);
        let session = fixed(&project);
        session.bash("git commit -qam fix");
        for command in [
            "git push",
            "git push --all",
            "git tag v1 && git push origin v1",
            "git push origin \"$(git branch --show-current)\"",
            "gh pr create --fill",
            "gt submit",
            "jj git push -b main",
            "sh test.sh; git push",
        ] {
            ask(&session, command).is(0, &["deny", "calc.sh", "sh test.sh"]);
        }
        for command in [
            "git stash push",
            "echo git push",
            "git push --dry-run",
            "git push origin :old",
            "git -C ../remote push",
            "sh test.sh && git push",
            "harness defer --reason later && git push",
        ] {
            ask(&session, command).is_silent();
        }
        session.bash(opening).is(0, &[]);
        ask(&session, "git push").is_silent();
    }
}

#[track_caller]
fn is_held(session: &Session, command: &str) {
    ask(session, command).is(0, &["deny"]);
}

fn denial(session: &Session, command: &str) -> String {
    let answer = ask(session, command).json();
    let reason = &answer["hookSpecificOutput"]["permissionDecisionReason"];
    reason.as_str().unwrap().to_owned()
}

#[test]
fn a_run_with_a_fix_that_is_not_committed_does_not_count() {
    let project = with_a_remote(HOLD);
    let session = prompted(&project);
    session.edit("calc.sh", "$1 - $2", "$1 / $2");
    session.bash("git commit -qam work");
    session.edit("test.sh", "= 5", "= 0");
    session.bash("sh test.sh").is(0, &[]);
    insta::assert_snapshot!(denial(&session, "git push"), @r#"
    [harness] This project checks a change before it is pushed: calc.sh (C1).
    The push and the work tree differ in test.sh, so a run here does not count. Commit or stash the difference, or check out what you push.
    `sh test.sh` did not run on the pushed content of test.sh. Run `sh test.sh`.
    If that cannot be done, put the reason on record: harness defer --reason "…"
    "#);
    is_held(&session, "sh test.sh && git push");
    ask(&session, "git commit -qam test && git push").is_silent();
}

#[test]
fn a_run_counts_with_the_other_work_in_the_stash() {
    let project = with_a_remote(HOLD);
    let session = fixed(&project);
    session.bash("git commit -qam fix");
    session.edit("calc.sh", "$1 * $2", "$2 * $1");
    session.bash("git stash -q && sh test.sh && git stash pop -q");
    ask(&session, "git push").is_silent();
    is_held(&session, "git commit -qam more && git push");
}

#[test]
fn a_file_that_is_left_out_holds_the_push_only_if_the_change_names_it() {
    for (new, is_needed) in [
        ("$1 + $2)); }", false),
        ("$1 + $2)); . ./extra.sh; }", true),
    ] {
        let project = with_a_remote(HOLD);
        let session = prompted(&project);
        session.write("extra.sh", "unused=1\n");
        session.edit("calc.sh", "$1 - $2)); }", new);
        session.bash("sh test.sh").is(0, &[]);
        let answer = ask(&session, "git commit -qam fix && git push");
        assert_eq!(answer.stdout.contains("extra.sh"), is_needed, "{answer}");
        assert_eq!(answer.stdout.contains("deny"), is_needed, "{answer}");
    }
}

#[test]
fn a_branch_is_judged_and_deferred_where_it_is_not_checked_out() {
    let project = with_a_remote(HOLD);
    project.sh("git checkout -qb fix");
    let session = fixed(&project);
    session.bash("git commit -qam fix && git checkout -q main");
    ask(&session, "git push origin main").is_silent();
    is_held(&session, "git merge fix && git push");
    is_held(&session, "git checkout fix && git push -u origin HEAD");
    is_held(&session, "git push origin fix:main");
    session
        .bash("harness defer --reason 'CI will test it'")
        .is(0, &["calc.sh"]);
    ask(&session, "git push origin fix").is_silent();
}

#[test]
fn a_line_that_edits_is_held_unless_it_runs_the_edit() {
    let project = with_a_remote(HOLD);
    let session = prompted(&project);
    let edit = "echo 'half() { :; }' >> calc.sh";
    let push = "git checkout -b new && git commit -am work && git push -u origin new";
    ask(&session, &format!("sh test.sh && {edit} && {push}")).is(0, &["a command of its own"]);
    ask(&session, &format!("{edit} && sh test.sh && {push}")).is_silent();
    ask(&session, &format!("{edit} && git push")).is_silent();
    ask(
        &session,
        &format!("echo a >> a.md && git add a.md && {push}"),
    )
    .is_silent();
}

#[test]
fn another_worktree_is_held_and_another_repository_is_not() {
    let project = with_a_remote(HOLD);
    project.sh("git worktree add -q -b fix ../tree; git clone -q . ../clone");
    let session = prompted(&project);
    session.edit("../tree/calc.sh", "$1 - $2", "$1 + $2");
    session.bash("git -C ../tree commit -qam fix");
    is_held(&session, "git -C ../tree push origin HEAD");
    is_held(&session, "git push origin fix");
    ask(&session, "cd ../clone && git push origin fix").is_silent();
    session.bash("(cd ../tree && sh test.sh)").is(0, &[]);
    ask(&session, "git -C ../tree push origin HEAD").is_silent();
}

#[test]
fn the_persons_commits_are_not_held() {
    let project = with_a_remote(HOLD);
    let session = fixed(&project);
    project.sh("git commit -qam fix");
    session.edit("calc.sh", "$1 * $2", "$2 * $1");
    project.sh("git commit -qam swap; git push -q");
    // The revert goes back to what the session once wrote.
    for own_work in ["git revert -n HEAD", "echo 'half() { :; }' >> calc.sh"] {
        project.sh(&format!("{own_work}; git commit -qam mine"));
        ask(&session, "git push").is_silent();
    }
}

#[test]
fn a_change_stays_the_sessions_through_a_rebase() {
    let project = with_a_remote(HOLD);
    project.write("calc.sh", format!("{CALC}\n\n\n\n"));
    project.sh("git commit -qam room; git checkout -qb fix");
    let session = fixed(&project);
    session.bash("sh test.sh && git commit -qam fix");
    project.sh("git checkout -q main; echo 'half() { :; }' >> calc.sh; git commit -qam half");
    project.sh("git push -q; git rebase -q main fix");
    is_held(&session, "git push origin fix");
    session.bash("sh test.sh");
    ask(&session, "git push origin fix").is_silent();
}

#[test]
fn a_later_session_is_held_for_the_work_of_an_earlier_one_and_can_run_it() {
    let project = with_a_remote(HOLD);
    fixed(&project).bash("git commit -qam fix");
    let later = Session::start(&project, "s2");
    later.prompt("Push it");
    is_held(&later, "git push");
    later.bash("sh test.sh");
    ask(&later, "git push").is_silent();
}

#[test]
fn a_fault_of_hygiene_holds_even_a_document() {
    let project = with_a_remote(HOLD);
    let session = prompted(&project);
    session.write("notes.md", "<<<<<<< a\nA\n=======\nB\n>>>>>>> b\n");
    session.bash("git add -A && git commit -qm notes");
    ask(&session, "git push").is(0, &["deny", "notes.md:1"]);
    session.bash("harness defer --reason 'the markers are an example'");
    ask(&session, "git push").is_silent();
}

#[test]
fn the_person_is_told_of_a_push_that_a_lost_journal_opens() {
    let project = with_a_remote(HOLD);
    let session = fixed(&project);
    session.bash("git commit -qam fix");
    project.sh("git clean -qfdx");
    let later = Session::start(&project, "s2");
    for asker in [&session, &later] {
        ask(asker, "git push").is(0, &["systemMessage", "not checked"]);
    }
}

#[test]
fn by_default_no_push_is_held() {
    ask(&fixed(&with_a_remote("")), "git push").is_silent();
}

#[test]
fn ci_counts_for_the_commit_that_it_ran_on() {
    let cases = [
        ("git commit -qam fix && git push -q", 0, "pass", 0),
        ("git commit -qam fix && git push -q", 1, "fail", 2),
        ("git commit -qam fix && git push -q", 8, "pending", 2),
        ("git commit -qam fix", 0, "pass", 2),
    ];
    for (shipping, exit, state, answer) in cases {
        let project = with_a_remote("");
        let session = fixed(&project);
        session.bash(shipping);
        session.ran(
            "gh pr checks",
            exit,
            &format!("tests\t{state}\t12s\thttps://example.com/1\n"),
            1,
        );
        session.say("Done. The tests pass.").is(answer, &[]);
    }
}
