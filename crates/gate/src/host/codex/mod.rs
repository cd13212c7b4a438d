//! Codex CLI.

mod script;
mod switches;
mod tool;
mod transcript;

use std::path::{Path, PathBuf};

use harness_core::model::call::{Call, Ending, Status};
use harness_core::model::hook::{HookEvent, HookInput, Reply, Stop};
use serde_json::{Value, json};

use super::json::{Fields, any_text, field_contains, owned, text};
use super::script::{Script, ScriptStage};
use super::wiring::{self, OffSwitch, SettingsScope, Table, Wire, Wired, Wiring};
use super::{Encoded, Host, payload, reply, start_line};
use crate::sys::user;

/// Codex has the person trust each hook by its hash, so after a change here every user must trust
/// the hooks again.
const TABLE: Table = &[
    ("SessionStart", "prestep", None),
    ("UserPromptSubmit", "prestep", None),
    ("PreToolUse", "plan-check", Some("Bash|apply_patch")),
    ("PostToolUse", "gate-arm", None),
    ("Stop", "gate-check", None),
    ("SessionEnd", "prestep", None),
];

pub struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn recognises(&self, payload: &Fields) -> bool {
        (payload.contains_key("turn_id")
            || field_contains(payload, "transcript_path", &["/rollout-", r"\rollout-"]))
            && !payload.contains_key("prompt_id")
    }

    fn parse(&self, json: &str) -> serde_json::Result<HookInput> {
        let payload: Value = super::json::first(json)?;
        Ok(payload::input(&payload, event(&payload)))
    }

    fn encode(&self, reply: Reply, event: &str) -> Encoded {
        reply::usual(reply, event)
    }

    fn current_session(&self) -> Option<String> {
        user::var("CODEX_SESSION_ID").or_else(|| user::var("CODEX_THREAD_ID"))
    }
}

fn event(payload: &Value) -> HookEvent {
    match text(&payload["hook_event_name"]) {
        "SessionStart" => payload::session_start(payload),
        "UserPromptSubmit" => payload::prompt(payload, "turn_id"),
        "PreToolUse" => HookEvent::BeforeCall(calls(payload, &Ending::Cut)),
        "PostToolUse" => HookEvent::AfterCall {
            calls: calls(payload, &ending(payload)),
            duration_ms: None,
        },
        "Stop" => HookEvent::Stop(Stop {
            last_message: owned(&payload["last_assistant_message"]),
            repeated: payload["stop_hook_active"] == true,
            hides_exit_statuses: !has_transcript(payload),
            ..Stop::default()
        }),
        "SessionEnd" => HookEvent::SessionEnd,
        _ => HookEvent::Other,
    }
}

fn calls(payload: &Value, ending: &Ending) -> Vec<Call> {
    // A patch that was given to the shell has the id of the shell's call in the transcript.
    let id = any_text(payload, &["parent_tool_use_id", "tool_use_id"]);
    let name = text(&payload["tool_name"]);
    tool::calls(
        id,
        name,
        &payload["tool_input"],
        text(&payload["cwd"]),
        ending,
    )
}

fn ending(payload: &Value) -> Ending {
    let response = &payload["tool_response"];
    if payload["tool_name"] != "Bash" {
        return tool::tool_ending(response);
    }
    // A command's payload looks the same whether it passed or failed. Only the transcript tells.
    if !has_transcript(payload) {
        return Ending::of(Status::Unreported, text(response));
    }
    transcript::ending_of(
        text(&payload["transcript_path"]),
        text(&payload["tool_use_id"]),
    )
}

/// `codex exec --ephemeral` writes no transcript.
fn has_transcript(payload: &Value) -> bool {
    Path::new(text(&payload["transcript_path"])).is_file()
}

fn user_folder() -> Option<PathBuf> {
    user::var("CODEX_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(user::home()?.join(".codex")))
}

impl Wiring for Codex {
    fn settings_file(&self, root: &Path, scope: SettingsScope) -> Option<PathBuf> {
        match scope {
            SettingsScope::Project => Some(root.join(".codex").join("hooks.json")),
            SettingsScope::Local => None,
            SettingsScope::User => Some(user_folder()?.join("hooks.json")),
        }
    }

    fn wires(&self, scope: SettingsScope) -> Vec<Wire> {
        wiring::wires(TABLE, self.name(), scope, start_line::plain)
    }

    fn entry(&self, wire: &Wire) -> Value {
        wire.group(json!({ "type": "command", "command": wire.command, "commandWindows": start_line::through_cmd(wire.arguments()) }))
    }

    fn signs(&self) -> &'static [&'static str] {
        &[".codex"]
    }

    fn to_trust(&self) -> Option<&'static str> {
        Some(
            "trust the folder, and then the hooks with `/hooks`, again after each upgrade; `codex exec` skips them in silence until then",
        )
    }

    fn script(&self, stage: ScriptStage) -> Box<dyn Script> {
        Box::new(script::CodexScript(stage))
    }

    fn switched_off(&self, root: &Path, wired: &[Wired]) -> Vec<OffSwitch> {
        switches::switched_off(root, wired)
    }
}
