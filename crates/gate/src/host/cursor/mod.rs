//! Cursor. Its hooks are written from its documents, and have not been run in the real client.

mod script;
mod tool;
mod transcript;

use std::path::{Path, PathBuf};

use harness_core::model::call::{Action, Call, Ending, Patch, Status};
use harness_core::model::hook::{HookEvent, HookInput, Reply, Stop};
use harness_core::model::path;
use serde_json::{Value, json};

use super::json::{Fields, any_text, items, text};
use super::script::{Script, ScriptStage};
use super::transcript::records;
use super::wiring::{self, SettingsScope, Table, Wire, Wiring};
use super::{Encoded, Host, edits, payload, start_line};
use crate::sys::{process, user};

const TABLE: Table = &[
    ("sessionStart", "prestep", None),
    ("beforeSubmitPrompt", "prestep", None),
    ("preToolUse", "plan-check", None),
    ("postToolUse", "gate-arm", None),
    ("postToolUseFailure", "gate-arm", None),
    ("afterFileEdit", "gate-arm", None),
    ("afterAgentResponse", "gate-arm", None),
    ("stop", "gate-check", None),
    ("sessionEnd", "prestep", None),
];

pub struct Cursor;

impl Host for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn recognises(&self, payload: &Fields) -> bool {
        payload.contains_key("cursor_version") || payload.contains_key("conversation_id")
    }

    fn parse(&self, json: &str) -> serde_json::Result<HookInput> {
        let payload: Value = super::json::first(json)?;
        let mut workspace: Vec<String> = items(&payload["workspace_roots"])
            .iter()
            .map(|root| path::of_url(text(root)).to_owned())
            .collect();
        let root = workspace.first().map_or("", String::as_str);
        let cwd = path::join(root, text(&payload["cwd"]));
        let input = payload::input(&payload, event(&payload, &cwd));
        if workspace.len() == 1 {
            workspace.clear();
        }
        Ok(HookInput {
            session: super::json::owned(&payload["conversation_id"]).unwrap_or(input.session),
            cwd,
            workspace,
            ..input
        })
    }

    /// There is no way to tell the person at a stop, and every hook is expected to print an object.
    fn encode(&self, reply: Reply, event: &str) -> Encoded {
        Encoded::json(&match reply {
            Reply::SendBack { reason, .. } => json!({ "followup_message": reason }),
            Reply::Answer(text) => json!({ "continue": false, "user_message": text }),
            Reply::Deny(reason) => {
                json!({ "permission": "deny", "user_message": reason, "agent_message": reason })
            }
            Reply::Proceed { .. } if event == "beforeSubmitPrompt" => json!({ "continue": true }),
            Reply::Proceed {
                context: Some(context),
                ..
            } => json!({ "additional_context": context }),
            Reply::Proceed { .. } => json!({}),
        })
    }
}

fn event(payload: &Value, cwd: &str) -> HookEvent {
    match text(&payload["hook_event_name"]).to_lowercase().as_str() {
        "sessionstart" => payload::session_start(payload),
        "beforesubmitprompt" | "userpromptsubmit" => payload::prompt(payload, "generation_id"),
        "pretooluse" => HookEvent::BeforeCall(calls(payload, cwd, &Ending::Cut)),
        "posttooluse" => after_call(payload, calls(payload, cwd, &ending(payload))),
        "posttoolusefailure" => after_call(payload, calls(payload, cwd, &failure(payload))),
        "afterfileedit" => after_call(payload, file_edit(payload, cwd)),
        "afteragentresponse" => HookEvent::Said(text(&payload["text"]).to_owned()),
        "stop" => HookEvent::Stop(stop(payload)),
        "sessionend" => HookEvent::SessionEnd,
        _ => HookEvent::Other,
    }
}

fn calls(payload: &Value, cwd: &str, ending: &Ending) -> Vec<Call> {
    let id = text(&payload["tool_use_id"]);
    let name = text(&payload["tool_name"]);
    tool::calls(id, name, &payload["tool_input"], cwd, ending)
}

fn after_call(payload: &Value, calls: Vec<Call>) -> HookEvent {
    let duration_ms = payload["duration"].as_f64().map(|ms| ms as u64);
    HookEvent::AfterCall { calls, duration_ms }
}

fn ending(payload: &Value) -> Ending {
    let tool_output = text(&payload["tool_output"]);
    if payload["tool_name"] != "Shell" {
        return Ending::of(Status::Success, tool_output);
    }
    let result: Value = super::json::first(tool_output).unwrap_or_default();
    let output = [
        any_text(&result, &["output", "stdout"]),
        text(&result["stderr"]),
    ]
    .join("\n");
    match result["exitCode"].as_i64() {
        None => Ending::of(Status::Unreported, &output),
        code => Ending::exited(code, &output),
    }
}

fn failure(payload: &Value) -> Ending {
    match text(&payload["failure_type"]) {
        "permission_denied" => Ending::Refused,
        "error" if payload["is_interrupt"] != true => {
            Ending::of(Status::Failure(None), text(&payload["error_message"]))
        }
        _ => Ending::Cut,
    }
}

fn file_edit(payload: &Value, cwd: &str) -> Vec<Call> {
    let parts = items(&payload["edits"])
        .iter()
        .map(tool::replacement)
        .collect();
    let edit = edits::edit(text(&payload["file_path"]), Patch::Replace(parts));
    edits::calls(
        "",
        cwd,
        vec![Action::Edit(edit)],
        &Ending::of(Status::Success, ""),
    )
}

fn stop(payload: &Value) -> Stop {
    let file = text(&payload["transcript_path"]);
    Stop {
        last_message: records::last_message::<transcript::CursorChat>(file),
        repeated: payload["loop_count"]
            .as_u64()
            .is_some_and(|count| count > 0),
        cut_short: matches!(text(&payload["status"]), "aborted" | "error"),
        ..Stop::default()
    }
}

impl Wiring for Cursor {
    fn settings_file(&self, root: &Path, scope: SettingsScope) -> Option<PathBuf> {
        let above = match scope {
            SettingsScope::Project => root.to_owned(),
            SettingsScope::Local => return None,
            SettingsScope::User => user::home()?,
        };
        Some(above.join(".cursor").join("hooks.json"))
    }

    /// Cursor's settings have no separate line for Windows. Cursor puts the hook's input before the
    /// line on Windows, and after the line elsewhere. Only exit status 2 blocks.
    fn wires(&self, scope: SettingsScope) -> Vec<Wire> {
        let line = if process::has_sh() {
            start_line::in_one_command
        } else {
            start_line::bare
        };
        wiring::wires(TABLE, self.name(), scope, line)
    }

    fn entry(&self, wire: &Wire) -> Value {
        json!({ "command": wire.command })
    }

    fn signs(&self) -> &'static [&'static str] {
        &[".cursor", ".cursorrules"]
    }

    fn to_trust(&self) -> Option<&'static str> {
        Some(
            "trust the workspace. These hooks follow Cursor's documents, and have not been run in the real client",
        )
    }

    fn script(&self, stage: ScriptStage) -> Box<dyn Script> {
        Box::new(script::CursorScript(stage))
    }

    fn blank_settings(&self) -> Value {
        json!({ "version": 1 })
    }
}
