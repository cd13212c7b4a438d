//! VS Code's own agent. It has other tools than the CLI, and reads an answer only from
//! `hookSpecificOutput`.

use harness_core::model::call::{Action, Call, Dialect, Ending, Patch, Status};
use harness_core::model::hook::{HookEvent, Reply, Stop};
use harness_core::model::path;
use serde_json::{Value, json};

use super::{tool, transcript};
use crate::host::json::{Fields, items, number_after, text};
use crate::host::{Encoded, edits, json, payload, reply};

pub fn recognises(payload: &Fields) -> bool {
    let log = payload.get("transcript_path");
    let log: String = log
        .and_then(|log| json::first(log.get()).ok())
        .unwrap_or_default();
    payload.contains_key("tool_response") || log.rsplit(['/', '\\']).nth(1) == Some("transcripts")
}

pub fn event(payload: &Value) -> HookEvent {
    match text(&payload["hook_event_name"]) {
        "SessionStart" => payload::session_start(payload),
        "UserPromptSubmit" => payload::prompt(payload, "timestamp"),
        "PreToolUse" => HookEvent::BeforeCall(calls(payload, None)),
        "PostToolUse" => HookEvent::AfterCall {
            calls: calls(payload, Some((true, text(&payload["tool_response"])))),
            duration_ms: None,
        },
        // The log is written out before each hook, so there is nothing to wait for.
        "Stop" => HookEvent::Stop(Stop {
            last_message: transcript::last_message(text(&payload["transcript_path"])),
            repeated: payload["stop_hook_active"] == true,
            hides_exit_statuses: true,
            ..Stop::default()
        }),
        _ => HookEvent::Other,
    }
}

fn calls(payload: &Value, answer: Option<(bool, &str)>) -> Vec<Call> {
    // The log has the id without this ending.
    let id = text(&payload["tool_use_id"])
        .split("__vscode-")
        .next()
        .unwrap_or_default();
    let name = text(&payload["tool_name"]);
    tool::calls(
        id,
        name,
        &payload["tool_input"],
        text(&payload["cwd"]),
        answer,
    )
}

pub fn encode(reply: Reply, event: &str) -> Encoded {
    match reply {
        Reply::SendBack { reason, .. } => Encoded::json(&json!({ "hookSpecificOutput": {
            "hookEventName": event, "decision": "block", "reason": reason,
        } })),
        other => reply::usual(other, event),
    }
}

/// What a call does, if the tool is one of the editor's.
pub fn actions(name: &str, input: &Value, cwd: &str) -> Option<Vec<Action>> {
    let file = text(&input["filePath"]);
    let action = match name {
        "run_in_terminal" => Action::Shell {
            command: text(&input["command"]).to_owned(),
            dialect: if cfg!(windows) || path::is_windows(cwd) {
                Dialect::PowerShell
            } else {
                Dialect::Posix
            },
        },
        "create_file" => Action::Edit(edits::created(file, text(&input["content"]).to_owned())),
        "replace_string_in_file" => replacement(input),
        "multi_replace_string_in_file" => {
            return Some(
                items(&input["replacements"])
                    .iter()
                    .map(replacement)
                    .collect(),
            );
        }
        "insert_edit_into_file" => {
            let insertion = edits::replacement("", text(&input["code"]));
            Action::Edit(edits::edit(file, Patch::Replace(vec![insertion])))
        }
        "edit_notebook_file" => {
            let prose = input["language"] == "markdown";
            Action::Edit(edits::edit(file, Patch::Cell { prose }))
        }
        "runSubagent" | "execution_subagent" => Action::Delegate {
            agent_type: text(&input["agentName"]).to_owned(),
            task: text(&input["description"]).to_owned(),
        },
        "runTests" => editor_tool("run_tests", input),
        "get_errors" => editor_tool("diagnostics", input),
        "run_task" | "create_and_run_task" | "run_notebook_cell" => editor_tool("run", input),
        _ => return None,
    };
    Some(vec![action])
}

fn replacement(input: &Value) -> Action {
    let part = edits::replacement(text(&input["oldString"]), text(&input["newString"]));
    Action::Edit(edits::edit(
        text(&input["filePath"]),
        Patch::Replace(vec![part]),
    ))
}

/// A call of one of the editor's tools. The words of `name` say what kind of run it is.
fn editor_tool(name: &str, input: &Value) -> Action {
    Action::Tool {
        name: format!("mcp__editor__{name}"),
        input: input.to_string(),
    }
}

/// How a call of one of the editor's tools ended. `words` is the tool's answer, which only a
/// payload has: the log keeps no answers.
pub fn ending(name: &str, input: &Value, words: &str) -> Ending {
    let is_background = input["isBackground"] == true || input["mode"] == "async";
    match name {
        // What a background command prints is read by other calls, which we cannot follow.
        "run_in_terminal" if words.is_empty() || is_background => {
            Ending::of(Status::Unrecorded, "")
        }
        "run_in_terminal" => command_ending(words),
        "runTests" if words.is_empty() => Ending::of(Status::Unrecorded, ""),
        "runTests" => tests_ending(words),
        _ => Ending::of(Status::Success, words),
    }
}

/// The editor adds a last line to a failed command's output, but only if the shell reports exit
/// statuses to the editor.
fn command_ending(words: &str) -> Ending {
    let words = words.trim_end();
    let (output, last) = words.rsplit_once('\n').unwrap_or(("", words));
    match last.strip_prefix("Command exited with code ") {
        Some(code) => Ending::exited(code.parse().ok(), output),
        None => Ending::of(
            Status::Unreported,
            words.trim_end_matches("Command produced no output"),
        ),
    }
}

/// The answer opens with `<summary passed=2 failed=0 />`, which is put in the words of an ordinary
/// runner.
fn tests_ending(words: &str) -> Ending {
    let summary = words.lines().next().unwrap_or_default();
    match ["passed=", "failed="].map(|label| number_after(summary, label)) {
        [Some(passed), Some(failed)] => Ending::of(
            Status::Success,
            &format!("{passed} passed, {failed} failed\n"),
        ),
        _ => Ending::of(Status::Failure(None), words),
    }
}
