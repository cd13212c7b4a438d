//! `stop-verify` through the real binary, in projects that the gate does not cover unless a test
//! says so.

use std::fs;

use serde_json::json;

use crate::support::Project;
use crate::support::session::Session;

fn project() -> Project {
    Project::with(&[
        ("calc.py", "def add(a, b):\n    return a - b\n"),
        (".gitignore", "/local/\n"),
    ])
}

fn after_an_edit(project: &Project) -> Session<'_> {
    let session = Session::start(project, "s1");
    session.prompt("Fix add");
    session.edit("calc.py", "a - b", "a + b");
    session
}

fn failures(names: &[&str]) -> String {
    let lines: String = names
        .iter()
        .map(|name| format!("FAILED t.py::{name} - assert 0\n"))
        .collect();
    format!("{lines}{} failed in 0.01s\n", names.len())
}

#[test]
fn a_report_is_sent_back_until_something_has_run() {
    let project = project();
    let session = after_an_edit(&project);
    insta::assert_snapshot!(session.say("Done."), @r"
    exit: 2
    stderr:
    [harness] The work is reported as done, but nothing ran after calc.py changed.
    Run the tests, a build or the changed code, or say plainly that the change was not run.
    Then give your whole report again, corrected: the person reads your last message.
    ");
    session.ran("pytest", 0, "2 passed in 0.01s", 1);
    session.say("Done. All tests pass.").is_silent();
    assert_eq!(
        project.sh("git status --porcelain --ignored"),
        " M calc.py\n"
    );
}

#[test]
fn a_block_names_its_cause_and_the_command() {
    for (command, exit, output, words) in [
        (
            "pytest | tail",
            0,
            &*failures(&["test_add"]),
            &["`pytest` failed", "test_add", "say plainly that it fails"][..],
        ),
        (
            "pytest >/dev/null 2>&1 || true",
            0,
            "",
            &["result hidden", "Run `pytest` with its exit status visible"],
        ),
        (
            "pytest -k none | tail",
            0,
            "no tests ran in 0.01s",
            &["ran no tests", "Run the tests"],
        ),
        (
            "python3 -m py_compile calc.py",
            0,
            "",
            &["tests pass, but none ran after calc.py"],
        ),
    ] {
        let project = project();
        let session = after_an_edit(&project);
        session.ran(command, exit, output, 1);
        session.say("Done. All tests pass.").is(2, words);
    }
}

#[test]
fn a_stale_command_is_asked_for_again_in_its_folder() {
    let project = project();
    let session = after_an_edit(&project);
    session.ran("cd web && npm test 2>&1", 0, "", 1);
    session.write("web/a.js", "go()\n");
    session.say("Done.").is(
        2,
        &[
            "web/a.js changed after `cd web && npm test` last ran",
            "Run `cd web && npm test`",
        ],
    );
}

#[test]
fn settings_name_the_check_and_switch_the_hook_off() {
    let project = project();
    project.write(
        ".claude/harness.toml",
        "[[check]]\nname = \"tests\"\nrun = \"sh check.sh\"\n",
    );
    let session = after_an_edit(&project);
    session.say("Done.").is(2, &["Run `sh check.sh`"]);
    session
        .say_with("Done.", json!({ "permission_mode": "plan" }))
        .is_silent();
    project.write(".claude/harness.toml", "[stop_verify]\nenabled = false\n");
    session
        .fire(
            "stop-verify",
            "Stop",
            json!({ "last_assistant_message": "Done." }),
        )
        .is_silent();
    project.write(
        ".claude/harness.toml",
        "stop_verify.enabled = false\ngate.mode = 'off'\n",
    );
    session.say("Done.").is_silent();
}

#[test]
fn only_lasting_changes_to_the_projects_code_need_a_run() {
    let project = project();
    let session = after_an_edit(&project);
    session.edit("calc.py", "a + b", "a - b");
    session.edit("calc.py", "a - b", "a - b  # the difference");
    session.write("local/try.py", "x = 1\n");
    session.write("../home/try.py", "x = 1\n");
    session.write("NOTES", "text\n");
    session.bash("echo 'x = 1' > try.py && rm try.py");
    session.say("Done.").is_silent();
    session.write("deploy", "#!/bin/sh\nls\n");
    session.say("Done.").is(2, &["after deploy changed"]);
}

#[test]
fn a_checker_of_another_language_backs_nothing() {
    let project = project();
    let session = after_an_edit(&project);
    session.ran("npx tsc --noEmit", 0, "", 1);
    session
        .say("Done.")
        .is(2, &["tsc --noEmit` does not reach calc.py"]);
    session.ran("mypy .", 0, "Success: no issues found in 1 source file", 1);
    session.say("Done.").is_silent();
}

#[test]
fn an_edit_in_a_second_repository_counts_once_it_is_committed() {
    let project = project();
    let session = Session::start(&project, "s1");
    session.prompt("Fix the client too");
    let edit = json!({ "file_path": "/srv/client/api.py", "old_string": "v1", "new_string": "v2" });
    session.call("Edit", edit, Ok(json!({})), 1);
    session.say("Done.").is_silent();
    session.ran(
        "git -C /srv/client commit -am 'Use v2'",
        0,
        "[main 1a2b3c4] Use v2",
        1,
    );
    session
        .say("Done.")
        .is(2, &["after /srv/client/api.py changed"]);
    session.ran("cd /srv/client && pytest", 0, "2 passed in 0.01s", 1);
    session.say("Done.").is_silent();
}

#[test]
fn a_failure_from_an_earlier_turn_is_old() {
    let project = project();
    let session = Session::start(&project, "s1");
    session.prompt("How do the tests stand?");
    session.ran("pytest", 1, &failures(&["test_old"]), 1);
    session.prompt("Fix add");
    session.edit("calc.py", "a - b", "a + b");
    session.ran("pytest", 1, &failures(&["test_old"]), 1);
    session.say("Done.").is_silent();
    session.ran("pytest", 1, &failures(&["test_old", "test_new"]), 1);
    session.say("Done.").is(2, &["failed (t.py::test_new)"]);
}

#[test]
fn after_three_blocked_stops_the_person_is_told() {
    let project = project();
    project.write(".claude/harness.toml", "[gate]\nmode = \"auto\"\n");
    let session = after_an_edit(&project);
    for _ in 0..3 {
        session.say("Done.").is(2, &[]);
        session.bash("ls");
    }
    let notice = session.say("Done.").is(0, &[]).json();
    assert!(
        notice["systemMessage"]
            .as_str()
            .unwrap()
            .contains("unverified. The work is reported as done")
    );
    session.prompt("That is the wrong way round");
    session.edit("calc.py", "a + b", "b + a");
    session.say("Done.").is(2, &[]);
}

#[test]
fn a_transcript_that_hides_the_blocks_cannot_cause_a_loop() {
    let project = project();
    let session = after_an_edit(&project);
    let stop = |active| {
        session.fire(
            "stop-verify",
            "Stop",
            json!({ "last_assistant_message": "Done.", "stop_hook_active": active }),
        )
    };
    stop(false).is(2, &["calc.py"]);
    stop(true).is(0, &["systemMessage", "calc.py"]);
    // The file stops growing after one block.
    session.say("Fixed.").is(2, &[]);
    stop(true).is(0, &["systemMessage"]);
}

#[test]
fn a_missing_transcript_is_logged_and_blocks_nothing() {
    let project = project();
    let session = after_an_edit(&project);
    fs::remove_file(&session.transcript).unwrap();
    session
        .fire(
            "stop-verify",
            "Stop",
            json!({ "last_assistant_message": "Done." }),
        )
        .is_silent();
    assert!(
        project
            .faults()
            .contains("stop-verify: cannot read the transcript")
    );
}
