//! Changes that are easy to miss, and changes that are easy to imagine.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::support::Project;
use crate::support::calc::{CALC, CHECK, fixed, pending, project, prompted};
use crate::support::session::Session;

const COMMIT: &str = "git add -A && git commit -qm more";

/// What is pending after a script, which does not show what it writes, in a project that `set_up`
/// has prepared.
fn after_script(set_up: &str, line: &str, script: &str) -> Vec<String> {
    let project = project(CHECK);
    project
        .write(
            "../home/bin/black",
            "#!/bin/sh\nsed -i \"s/'/\\\"/g\" q.py\n",
        )
        .write("do.sh", script);
    project.sh(&format!("chmod +x ../home/bin/black; {COMMIT}; {set_up}"));
    let session = prompted(&project);
    sleep(Duration::from_millis(30));
    session.bash(line).is(0, &[]);
    pending(&session)
}

#[test]
fn git_says_what_is_ignored() {
    let project = project(CHECK);
    project.sh("mkdir gen && echo x=1 > gen/kept.sh && git add -f gen && git commit -qm gen && echo '*.{sh,py}' >> .gitignore");
    project.sh("echo mine.sh > ../ignores && git config core.excludesFile \"$PWD/../ignores\"");
    let session = prompted(&project);
    for file in ["gen/kept.sh", "gen/new.sh", "mine.sh", "braces.sh"] {
        session.write(file, "x=2\n");
    }
    assert_eq!(pending(&session), ["braces.sh", "gen/kept.sh"]);
}

#[test]
fn a_link_is_followed_and_pointing_it_elsewhere_is_a_change() {
    let link = format!(
        "ln -s calc.sh now.sh && ln -s calc.sh current && ln -s project ../work && {COMMIT}"
    );
    assert_eq!(
        after_script(&link, "ln -sfn test.sh now.sh", ":"),
        ["now.sh"]
    );
    assert!(after_script(&link, "ln -sfn calc.sh now.sh", ":").is_empty());
    assert_eq!(after_script(&link, "echo x=1 >> current", ":"), ["calc.sh"]);
    assert_eq!(
        after_script(&link, "echo x=1 >> ../work/calc.sh", ":"),
        ["calc.sh"]
    );
}

#[test]
fn a_script_is_seen_in_a_submodule_and_under_the_same_size_and_time() {
    let library = format!(
        "git init -q ../lib && (cd ../lib && echo x=1 > a.sh && {COMMIT}) && git -c protocol.file.allow=always submodule -q add ../lib lib && {COMMIT}"
    );
    assert_eq!(
        after_script(&library, "sh do.sh", "echo x=2 > lib/a.sh"),
        ["lib/a.sh"]
    );
    assert_eq!(
        after_script(&library, "sh do.sh", "rm lib/a.sh"),
        ["lib/a.sh"]
    );
    assert!(after_script(&library, "sh do.sh", "echo x=1 > lib/a.sh").is_empty());
    let keeping = "cp -p calc.sh ../old; sed 's/-/+/' ../old > calc.sh; touch -r ../old calc.sh";
    assert_eq!(after_script(":", "sh do.sh", keeping), ["calc.sh"]);
}

#[test]
fn the_same_content_again_is_no_change_under_a_filter_or_without_git() {
    let filter = format!(
        "git config filter.up.clean 'tr a-z A-Z' && echo 'a.sh filter=up' > .gitattributes && echo x=1 > a.sh && {COMMIT}"
    );
    for set_up in [&filter, "rm -rf .git; echo x=1 > a.sh"] {
        assert!(
            after_script(set_up, "sh do.sh", "echo x=1 > a.sh").is_empty(),
            "{set_up}"
        );
        assert_eq!(
            after_script(set_up, "sh do.sh", "echo x=2 > a.sh"),
            ["a.sh"]
        );
        assert_eq!(after_script(set_up, "sh do.sh", "rm a.sh"), ["a.sh"]);
    }
}

#[test]
fn a_script_beside_a_formatter_or_a_checkout_keeps_its_own_edit_and_no_other() {
    let quoted = format!("echo \"a = 'b'\" > q.py && {COMMIT}");
    assert_eq!(
        after_script(
            &quoted,
            "sh do.sh && ../home/bin/black .",
            "echo z=1 >> calc.sh"
        ),
        ["calc.sh"]
    );
    let branch =
        format!("git checkout -qb topic && echo x=1 > a.sh && {COMMIT} && git checkout -q main");
    assert_eq!(
        after_script(
            &branch,
            "git checkout -q topic && sh do.sh",
            "echo z=1 >> calc.sh"
        ),
        ["calc.sh"]
    );
}

#[test]
fn a_worktree_made_by_hand_is_the_project_until_it_is_removed() {
    for folder in ["../side", "gen/side"] {
        let project = project(CHECK);
        let session = prompted(&project);
        session.bash(&format!("git worktree add -q {folder} -b side"));
        session.edit(&format!("{folder}/calc.sh"), "$1 - $2", "$1 + $2");
        session.say("Done.").is(2, &["side/calc.sh changed"]);
        session.ran("pytest", 0, "1 passed in 0.01s", 1);
        session.say("Done.").is(2, &["does not reach"]);
        session.bash(&format!(
            "(cd {folder} && sh test.sh && git commit -qam fix)"
        ));
        session.bash(&format!(
            "git merge -q side && git worktree remove {folder}"
        ));
        session.say("Done.").is_silent();
    }
}

#[test]
fn a_run_vouches_for_what_was_saved_before_it_and_not_after() {
    for (is_before, exit) in [(true, 0), (false, 2)] {
        let project = project(CHECK);
        let session = fixed(&project);
        let save = |now: bool| now.then(|| project.write("calc.sh", format!("{CALC}x=1\n")));
        save(is_before);
        sleep(Duration::from_millis(30));
        session.begin("pytest");
        save(!is_before);
        session.ran("pytest", 0, "1 passed in 0.01s", 0);
        session.say("Done.").is(exit, &[]);
    }
}

#[test]
fn a_monitors_edit_is_seen_once_it_has_happened() {
    let project = project(CHECK);
    let (session, line) = (prompted(&project), "sed -i 's/1 - /1 + /' calc.sh");
    session.call(
        "Monitor",
        json!({ "command": line }),
        Ok(json!({ "taskId": "b1" })),
        1,
    );
    project.sh(line);
    session.bash("ls");
    session.say("Done.").is(2, &["calc.sh"]);
    session.bash("sh test.sh");
    session.say("Done.").is_silent();
}

#[test]
fn the_calls_of_a_forked_skill_and_of_a_workflow_count_without_a_journal() {
    let tools = [
        (
            "Skill",
            json!({ "status": "forked", "agentId": "a1" }),
            "subagents",
        ),
        (
            "Workflow",
            json!({ "status": "async_launched", "taskId": "w1", "runId": "wf_1" }),
            "subagents/workflows/wf_1",
        ),
    ];
    for (tool, response, folder) in tools {
        let project = Project::with(&[("calc.sh", CALC)]);
        let (session, agent) = (prompted(&project), Session::start(&project, "inner"));
        session.call(tool, json!({ "skill": "mend" }), Ok(response), 1);
        agent.edit("calc.sh", "$1 - $2", "$1 + $2");
        let folder = session.transcript.with_extension("").join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::rename(&agent.transcript, folder.join("agent-a1.jsonl")).unwrap();
        session
            .prompt("<task-notification><task-id>w1</task-id><status>completed</status></task-notification>");
        session.say("Done.").is(2, &["calc.sh"]);
    }
}

#[test]
fn the_persons_own_run_backs_a_later_report_if_it_passed() {
    for (output, exit) in [("1 passed in 0.01s", 0), ("1 failed in 0.01s", 2)] {
        for project in [project(CHECK), Project::with(&[("calc.sh", CALC)])] {
            let session = fixed(&project);
            session.say("Will you run it?").is_silent();
            session.record("user", "<bash-input>pytest</bash-input>".into(), json!({}));
            session.record(
                "user",
                format!("<bash-stdout>{output}</bash-stdout><bash-stderr></bash-stderr>").into(),
                json!({}),
            );
            session.prompt("Well?");
            session.say("The tests pass.").is(exit, &[]);
        }
    }
}

#[test]
fn a_watchers_last_cycle_backs_what_was_changed_since_its_start() {
    for (cycle, exit) in [("Tests 2 passed (2)", 0), ("Tests 2 failed (2)", 2)] {
        let project = project(CHECK);
        let session = prompted(&project);
        session.call(
            "Bash",
            json!({ "command": "npx vitest" }),
            Ok(json!({ "backgroundTaskId": "b1" })),
            1,
        );
        session.write("a.js", "go()\n");
        session.ran(
            "tail /tmp/tasks/b1.output",
            0,
            &format!("{cycle}\nWaiting for file changes..."),
            1,
        );
        session.say("Done. The tests pass.").is(exit, &[]);
    }
}

#[test]
fn a_fork_keeps_what_is_pending_and_what_has_passed() {
    for (command, exit) in [("ls", 2), ("sh test.sh", 0)] {
        let project = project(CHECK);
        let session = fixed(&project);
        session.bash(command);
        session.say("Should add take strings too?");
        let fork = Session::start(&project, "s2");
        std::fs::copy(&session.transcript, &fork.transcript).unwrap();
        fork.prompt("No. Is it finished?");
        fork.say("Yes, add is fixed.").is(exit, &[]);
    }
}

#[test]
fn a_test_that_a_script_skips_is_seen_in_a_file_that_was_dirty() {
    let tests = "def test_add():\n    assert add(1, 1) == 2\n";
    let skip = "printf '@pytest.mark.skip\\n' | cat - test_a.py > t && mv t test_a.py";
    for (script, is_seen) in [(skip, true), ("echo 'LIMIT = 1' >> test_a.py", false)] {
        let project = project(CHECK);
        project.write("do.sh", script).sh(COMMIT);
        project.write("test_a.py", tests);
        let session = prompted(&project);
        sleep(Duration::from_millis(30));
        session.bash("sh do.sh").is(0, &[]);
        let answer = session.say("Done.").to_string();
        assert_eq!(answer.contains("`test_add`"), is_seen, "{answer}");
    }
}
