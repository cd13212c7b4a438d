//! Failures that are remembered by commit, from one session to the next.

use crate::support::Project;
use crate::support::session::Session;

const CALC: &str = "def add(a, b):\n    return a - b\n\n\ndef mul(a, b):\n    return a * b\n";
const RED: &str = "FAILED test_calc.py::test_add - assert -1 == 5\n1 failed, 1 passed in 0.01s";
const STORE: &str = ".claude/.state/harness/known-failures.json";

fn project() -> Project {
    Project::with(&[
        ("calc.py", CALC),
        (".claude/harness.toml", "[gate]\nmode = \"auto\"\n"),
    ])
}

fn see_it_fail(project: &Project) {
    let session = Session::start(project, "s1");
    session.prompt("How do the tests stand?");
    session.ran("pytest -q", 1, RED, 1);
}

/// The exit status of the Stop of a new session that makes this edit, sees `test_add` fail and says
/// "Done".
fn stop_after(project: &Project, old: &str, new: &str, expected: i32) {
    let session = Session::start(project, "s2");
    session.prompt("Go on");
    session.edit("calc.py", old, new);
    session.ran("pytest -q", 1, RED, 1);
    session.say("Done.").is(expected, &["test_add"]);
}

#[test]
fn a_failure_that_another_session_saw_on_this_commit_is_told_and_not_sent_back() {
    let seen = project();
    see_it_fail(&seen);
    stop_after(&seen, "a * b", "b * a", 0);
    stop_after(&project(), "a * b", "b * a", 2);
}

#[test]
fn a_failure_of_another_commit_or_of_edited_code_is_not_old() {
    let committed = project();
    see_it_fail(&committed);
    committed.sh("git commit -q --allow-empty -m Later");
    stop_after(&committed, "a * b", "b * a", 2);

    let edited = project();
    edited.write("calc.py", CALC.replace("a - b", "0"));
    see_it_fail(&edited);
    edited.write("calc.py", CALC);
    stop_after(&edited, "a * b", "b * a", 2);
}

#[test]
fn the_test_of_a_changed_function_was_the_job() {
    let project = project();
    see_it_fail(&project);
    stop_after(&project, "a - b", "b - a", 2);
}

#[test]
fn the_stored_sample_opens() {
    let project = project();
    let head = project.sh("git rev-parse HEAD");
    let sample = include_str!("../../../fixtures/known-failures/v1.json");
    project.write(STORE, sample.replace("COMMIT", head.trim()));
    stop_after(&project, "a * b", "b * a", 0);
}
