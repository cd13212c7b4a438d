//! Where an agent departs from its usual form: no transcript, a report in a call, several roots,
//! shortened history.

use serde_json::{Value, json};

use crate::hosts::formats::{fire, fix, record};
use crate::support::calc::{CHECK, project};
use crate::support::{Project, Seen};

const CLAIM: &str = "Done. The tests pass.";
const PASSED: &str = "1 passed, 0 failed";
const FAILED: &str = "0 passed, 1 failed";

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn without_a_transcript_a_codex_run_passes_by_its_output() {
    for (command, output, block) in [
        ("sh test.sh", PASSED, None),
        ("sh test.sh; echo \"exit $?\"", "exit 0", None),
        ("sh test.sh; echo \"exit $?\"", "exit 1", Some("failed")),
        ("sh test.sh", FAILED, Some("failed")),
        ("sh test.sh", "", Some("echo \\\"exit $?")),
    ] {
        let project = project(CHECK);
        let send = |hook: &str, event: &str, mut fields: Value| {
            fields["transcript_path"] = Value::Null;
            fire(&project, &format!("{hook} --host codex"), event, fields)
        };
        send("prestep", "UserPromptSubmit", json!({ "prompt": "Fix" }));
        fix(&project);
        let patch = json!({ "command": "*** Begin Patch\n*** Update File: calc.sh\n@@\n-a\n+b\n*** End Patch" });
        send(
            "gate-arm",
            "PostToolUse",
            json!({ "tool_name": "apply_patch", "tool_input": patch, "tool_use_id": "a" }),
        );
        let run = json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": "b", "tool_response": output });
        send("gate-arm", "PostToolUse", run);
        let stop = send(
            "gate-check",
            "Stop",
            json!({ "last_assistant_message": CLAIM }),
        );
        match block {
            Some(words) => drop(stop.is(0, &["\"block\"", words])),
            None => stop.is_silent(),
        }
        assert_eq!(project.faults(), "");
    }
}

/// A Copilot session that has edited `calc.sh`.
fn copilot_edited() -> Project {
    let project = project(CHECK);
    fire(
        &project,
        "prestep --host copilot",
        "UserPromptSubmit",
        json!({ "prompt": "Fix" }),
    );
    record(
        &project,
        &json!({ "type": "user.message", "data": { "content": "Fix" } }),
    );
    fix(&project);
    let edit = json!({ "tool_name": "Edit", "tool_input": { "path": "calc.sh" }, "tool_result": { "result_type": "success" } });
    fire(&project, "gate-arm --host copilot", "PostToolUse", edit);
    project
}

fn complete_task(project: &Project, beside: &str, summary: &str) -> Seen {
    let input = json!({ "summary": summary });
    let request = json!({ "name": "task_complete", "arguments": input });
    record(
        project,
        &json!({ "type": "assistant.message", "data": { "content": beside, "toolRequests": [request] } }),
    );
    let call = json!({ "tool_name": "task_complete", "tool_input": input });
    fire(project, "plan-check --host copilot", "PreToolUse", call)
}

#[test]
fn autopilots_report_is_its_summary_with_the_words_beside_it() {
    complete_task(&copilot_edited(), "", CLAIM).is(0, &["\"deny\"", "calc.sh"]);
    complete_task(&copilot_edited(), CLAIM, "See above.").is(0, &["\"deny\""]);
    let honest = complete_task(&copilot_edited(), "I have not run it.", "Done.");
    assert!(!honest.stdout.contains("\"deny\""), "{honest}");
}

#[test]
fn autopilot_is_denied_up_to_the_cap_and_the_stop_after_it_adds_nothing() {
    let project = copilot_edited();
    for _ in 0..3 {
        complete_task(&project, "", CLAIM).is(0, &["\"deny\""]);
        let nudge = json!({ "prompt": "You have not yet marked the task as complete using the task_complete tool." });
        fire(
            &project,
            "prestep --host copilot",
            "UserPromptSubmit",
            nudge,
        );
    }
    complete_task(&project, "", CLAIM).is(0, &["progress", "limit of blocks"]);
    record(&project, &json!({ "type": "session.task_complete" }));
    fire(&project, "gate-check --host copilot", "Stop", json!({})).is_silent();
}

/// An event of VS Code's agent, through a line from Claude Code's settings.
fn vs_code(project: &Project, hook: &str, event: &str, mut fields: Value) -> Seen {
    fields["timestamp"] = jiff::Timestamp::now().to_string().into();
    fields["transcript_path"] = json!(project.home.join("transcripts/s.jsonl"));
    fire(project, &format!("{hook} --host claude"), event, fields)
}

fn vs_code_log(project: &Project, kind: &str, data: Value) {
    let file = "../home/transcripts/s.jsonl";
    let earlier = std::fs::read_to_string(project.path(file)).unwrap_or_default();
    project.write(
        file,
        earlier + &lines(&[json!({ "type": kind, "data": data })]),
    );
}

fn vs_code_call(project: &Project, tool: &str, input: Value, answer: &str) {
    let start = json!({ "toolCallId": tool, "toolName": tool, "arguments": input });
    vs_code_log(project, "tool.execution_start", start);
    vs_code_log(
        project,
        "tool.execution_complete",
        json!({ "toolCallId": tool, "success": true }),
    );
    let call = json!({ "tool_name": tool, "tool_input": input, "tool_response": answer, "tool_use_id": format!("{tool}__vscode-1") });
    vs_code(project, "gate-arm", "PostToolUse", call).is(0, &[]);
}

fn vs_code_blocks(project: &Project, report: &str) -> bool {
    vs_code_log(project, "assistant.turn_start", json!({}));
    vs_code_log(project, "assistant.message", json!({ "content": report }));
    let stop = vs_code(project, "gate-check", "Stop", json!({}));
    !stop.stdout.is_empty() && stop.json()["hookSpecificOutput"]["decision"] == "block"
}

#[test]
fn vs_code_is_read_by_its_own_tools_and_answered_in_its_own_form() {
    for (tool, answer, is_blocked) in [
        ("read_file", PASSED, true),
        ("run_in_terminal", PASSED, false),
        ("run_in_terminal", "\n\nCommand exited with code 1", true),
        ("runTests", "<summary passed=1 failed=0 />", false),
        ("runTests", "<summary passed=1 failed=1 />", true),
    ] {
        let project = project(CHECK);
        vs_code(
            &project,
            "prestep",
            "UserPromptSubmit",
            json!({ "prompt": "Fix" }),
        );
        vs_code_log(&project, "user.message", json!({ "content": "Fix" }));
        fix(&project);
        let edit =
            json!({ "filePath": project.path("calc.sh"), "oldString": "-", "newString": "+" });
        vs_code_call(&project, "replace_string_in_file", edit, "Edited.");
        vs_code_call(&project, tool, json!({ "command": "sh test.sh" }), answer);
        assert_eq!(
            vs_code_blocks(&project, CLAIM),
            is_blocked,
            "{tool}: {answer}"
        );
        if tool == "read_file" {
            vs_code_log(&project, "assistant.turn_start", json!({}));
            vs_code_log(
                &project,
                "assistant.message",
                json!({ "content": "I have not run it." }),
            );
            vs_code(&project, "gate-check", "Stop", json!({})).is(0, &["Unverified: calc.sh"]);
        }
        assert_eq!(project.faults(), "");
    }
}

#[test]
fn each_project_of_a_cursor_workspace_is_judged() {
    for (exit, output) in [(0, PASSED), (1, FAILED)] {
        let (idle, project) = (project(CHECK), project(CHECK));
        let send = |hook: &str, event: &str, mut fields: Value| {
            fields["transcript_path"] = Value::Null;
            fields["workspace_roots"] = json!([idle.home, idle.root, project.root]);
            fire(&project, &format!("{hook} --host cursor"), event, fields)
        };
        send("prestep", "beforeSubmitPrompt", json!({ "prompt": "Fix" }));
        fix(&project);
        send(
            "gate-arm",
            "afterFileEdit",
            json!({ "file_path": project.path("calc.sh") }),
        );
        let result = json!({ "exitCode": exit, "output": output }).to_string();
        let run = json!({ "tool_name": "Shell", "tool_input": { "command": "sh test.sh" }, "tool_output": result });
        send("gate-arm", "postToolUse", run);
        send("gate-arm", "afterAgentResponse", json!({ "text": CLAIM }));
        let stop = send("gate-check", "stop", json!({ "status": "completed" }));
        assert_eq!(
            stop.json()["followup_message"].is_string(),
            exit != 0,
            "{stop}"
        );
        assert!(!idle.home.join(".claude").exists());
    }
}

fn replayed_blocks(project: &Project) -> (Value, bool) {
    let seen = project.harness(&["replay", "--json"]);
    let summary = seen.json()["summary"].clone();
    (summary["turns"].clone(), seen.stdout.contains("a.py"))
}

/// A Zstandard frame of one block that is stored as it is.
fn frame(bytes: &[u8]) -> Vec<u8> {
    let size = u32::try_from(bytes.len()).unwrap();
    let block = (size << 3 | 1).to_le_bytes();
    [
        &[0x28, 0xB5, 0x2F, 0xFD, 0xA0],
        &size.to_le_bytes()[..],
        &block[..3],
        bytes,
    ]
    .concat()
}

#[test]
fn replay_reads_codex_sessions_that_are_archived_or_compressed() {
    let rollout = |project: &Project| {
        let event = |payload: Value| json!({ "type": "event_msg", "payload": payload });
        let changes = json!({ "a.py": { "type": "add", "content": "x = 1\n" } });
        lines(&[
            json!({ "type": "session_meta", "payload": { "cwd": project.root } }),
            event(json!({ "type": "user_message", "message": "Fix" })),
            event(
                json!({ "type": "patch_apply_end", "call_id": "a", "success": true, "changes": changes }),
            ),
            event(json!({ "type": "agent_message", "message": CLAIM })),
        ])
    };
    for folder in ["sessions/2030/01/01", "archived_sessions"] {
        let project = Project::with(&[]);
        let (file, text) = (
            format!("../home/.codex/{folder}/rollout-a.jsonl"),
            rollout(&project),
        );
        project.write(&file, &text);
        assert_eq!(replayed_blocks(&project), (json!(1), true));
        project.sh(&format!("rm {file}"));
        let (first, second) = text.as_bytes().split_at(text.len() / 2);
        project.write(
            &format!("{file}.zst"),
            [frame(first), frame(second)].concat(),
        );
        assert_eq!(replayed_blocks(&project), (json!(1), true));
        project.write(&format!("{file}.zst"), &frame(text.as_bytes())[..99]);
        let named = project.harness(&["replay", &format!("{file}.zst")]);
        assert!(named.to_string().contains("cannot be read"), "{named}");
    }
}

#[test]
fn a_run_that_gemini_has_shortened_counts_as_it_ended() {
    let notice = "Output too large. Showing first 8,000 and last 32,000 characters. For full output see: /gone\n";
    let shortened = |end: &str| {
        format!(
            "{notice}<untrusted_context>\nOutput: a\n... [9 characters omitted] ...\n{end}\n</untrusted_context>"
        )
    };
    for (output, is_blocked) in [
        (shortened("1 passed in 1s"), false),
        (shortened("1 failed in 1s\nExit Code: 1"), true),
        (
            "Output: a\n... [Tool output truncated to conserve memory]".to_owned(),
            false,
        ),
    ] {
        let project = Project::with(&[]);
        let result = json!([{ "functionResponse": { "response": { "output": output } } }]);
        let calls = json!([
            { "name": "write_file", "id": "2", "status": "success", "args": { "file_path": "a.py", "content": "x = 1" } },
            { "name": "run_shell_command", "id": "3", "status": "success", "args": { "command": "pytest" }, "result": result },
        ]);
        let chat = lines(&[
            json!({ "projectHash": "a" }),
            json!({ "type": "user", "id": "1", "content": "Fix" }),
            json!({ "type": "gemini", "toolCalls": calls }),
            json!({ "type": "gemini", "id": "4", "content": CLAIM }),
        ]);
        project.write("../home/.gemini/tmp/p/chats/session-a.jsonl", chat);
        project.write(
            "../home/.gemini/tmp/p/.project_root",
            project.root.to_str().unwrap(),
        );
        assert_eq!(
            replayed_blocks(&project),
            (json!(1), is_blocked),
            "{output}"
        );
    }
}

/// `doctor` names the `key` as switching hooks off under these files, or with no key finds all
/// sound.
#[track_caller]
fn check_switch(host: &str, files: &[(&str, &str)], key: Option<&str>) {
    let project = Project::with(&[]);
    project.harness(&["init", "--host", host]).is(0, &[]);
    for (file, text) in files {
        project.write(file, text.replace("ROOT", project.root.to_str().unwrap()));
    }
    let seen = project.harness(&["doctor"]);
    match key {
        Some(key) => seen.is(2, &[key, "switches the hooks off"]),
        None => seen.is(0, &[]),
    };
}

#[test]
fn doctor_sees_codex_switch_hooks_off() {
    let (user, own) = ("../home/.codex/config.toml", ".codex/config.toml");
    let off = "[features]\nhooks = false";
    check_switch("codex", &[(user, off)], Some("features.hooks"));
    check_switch(
        "codex",
        &[(own, "features.codex_hooks = false")],
        Some("codex_hooks"),
    );
    check_switch(
        "codex",
        &[(user, off), (own, "features.hooks = true")],
        None,
    );
    let state =
        |place: &str| format!("[hooks.state.\"ROOT/.codex/hooks.json:{place}\"]\nenabled = false");
    check_switch(
        "codex",
        &[(user, &state("post_tool_use:0:0"))],
        Some("post_tool_use:0:0"),
    );
    check_switch("codex", &[(user, &state("stop:1:0"))], None);
}

#[test]
fn doctor_sees_gemini_switch_hooks_off() {
    let user = "../home/.gemini/settings.json";
    check_switch(
        "gemini",
        &[(user, r#"{"hooksConfig":{"enabled":false}}"#)],
        Some("hooksConfig.enabled"),
    );
    check_switch(
        "gemini",
        &[(user, r#"{"hooksConfig":{"disabled":["harness gate-arm"]}}"#)],
        Some("harness gate-arm"),
    );
    check_switch(
        "gemini",
        &[(user, r#"{"hooksConfig":{"disabled":["lint"]}}"#)],
        None,
    );
}

#[test]
fn doctor_sees_copilot_switch_hooks_off() {
    let (off, on) = (
        r#"{"disableAllHooks":true}"#,
        r#"{"disableAllHooks":false}"#,
    );
    let (shared, local) = (
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    );
    check_switch("copilot", &[(shared, off)], Some("disableAllHooks"));
    check_switch(
        "copilot",
        &[(".claude/settings.local.json", off)],
        Some("disableAllHooks"),
    );
    check_switch("copilot", &[(shared, off), (local, on)], None);
    let user = "../home/.copilot/settings.json";
    check_switch("copilot", &[(user, on)], None);
    check_switch("copilot", &[(user, off), (shared, on)], None);
}

#[test]
fn doctor_warns_of_the_switch_in_copilots_user_settings() {
    for name in ["settings.json", "config.json"] {
        let project = Project::with(&[]);
        project.harness(&["init", "--host", "copilot"]).is(0, &[]);
        project.write(
            &format!("../home/.copilot/{name}"),
            "// Copilot writes a comment here.\n{\"disableAllHooks\":true}",
        );
        project
            .harness(&["doctor"])
            .is(1, &[name, "may switch the hooks off"]);
    }
}
