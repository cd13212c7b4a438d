//! Gemini CLI.

mod script;
mod switches;
mod tool;
mod transcript;

use std::path::{Path, PathBuf};

use harness_core::model::call::Call;
use harness_core::model::hook::{HookEvent, HookInput, Reply, Stop};
use harness_core::read::json_edit;
use serde_json::{Value, json};

use super::json::{Fields, field_contains, text};
use super::script::{Script, ScriptStage};
use super::transcript::records;
use super::wiring::{self, OffSwitch, SettingsScope, Table, Wire, Wired, Wiring};
use super::{Encoded, Host, payload, reply, start_line};
use crate::sys::user;

const ALL_BUT_READERS: &str =
    "^(?!(read_file|read_many_files|list_directory|glob|grep_search|write_todos)$)";

const TABLE: Table = &[
    ("SessionStart", "prestep", None),
    ("BeforeAgent", "prestep", None),
    (
        "BeforeTool",
        "plan-check",
        Some("run_shell_command|replace|write_file"),
    ),
    ("AfterTool", "gate-arm", Some(ALL_BUT_READERS)),
    ("AfterAgent", "gate-check", None),
    ("SessionEnd", "prestep", None),
];

pub struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn recognises(&self, payload: &Fields) -> bool {
        field_contains(payload, "hook_event_name", &["\"Before", "\"After"])
            || field_contains(
                payload,
                "transcript_path",
                &["/chats/session-", r"\chats\\session-"],
            )
    }

    fn parse(&self, json: &str) -> serde_json::Result<HookInput> {
        let payload: Value = super::json::first(json)?;
        Ok(payload::input(&payload, event(&payload)))
    }

    fn encode(&self, reply: Reply, event: &str) -> Encoded {
        match reply {
            Reply::Deny(reason) => Encoded::json(&json!({ "decision": "deny", "reason": reason })),
            other => reply::usual(other, event),
        }
    }

    fn gives_originals(&self) -> bool {
        true
    }
}

fn event(payload: &Value) -> HookEvent {
    let response = &payload["tool_response"];
    let answer = tool::ToolAnswer {
        words: &super::json::words(&response["llmContent"]),
        display: &response["returnDisplay"],
        is_error: response["error"].is_object(),
    };
    let name = text(&payload["tool_name"]);
    match text(&payload["hook_event_name"]) {
        "SessionStart" => payload::session_start(payload),
        "BeforeAgent" => payload::prompt(payload, "timestamp"),
        "BeforeTool" => HookEvent::BeforeCall(calls(payload, None)),
        "AfterTool" if name == tool::LIST => HookEvent::Notified(tool::ended(answer.words)),
        "AfterTool" => HookEvent::AfterCall {
            calls: calls(payload, Some(&answer)),
            duration_ms: None,
        },
        "AfterAgent" => {
            // The payload has all the text of the turn, with the reports that were sent back.
            let all = text(&payload["prompt_response"]);
            let last =
                records::last_message::<transcript::GeminiChat>(text(&payload["transcript_path"]));
            let last_message = last.or_else(|| Some(all.to_owned()));
            HookEvent::Stop(Stop {
                last_message,
                repeated: payload["stop_hook_active"] == true,
                ..Stop::default()
            })
        }
        "SessionEnd" => HookEvent::SessionEnd,
        _ => HookEvent::Other,
    }
}

fn calls(payload: &Value, answer: Option<&tool::ToolAnswer>) -> Vec<Call> {
    let id = payload::call_id(payload);
    let name = text(&payload["tool_name"]);
    tool::calls(
        &id,
        name,
        &payload["tool_input"],
        text(&payload["cwd"]),
        answer,
    )
}

fn user_folder() -> Option<PathBuf> {
    Some(
        user::var("GEMINI_CLI_HOME")
            .map(PathBuf::from)
            .or_else(user::home)?
            .join(".gemini"),
    )
}

impl Wiring for Gemini {
    fn settings_file(&self, root: &Path, scope: SettingsScope) -> Option<PathBuf> {
        match scope {
            SettingsScope::Project => Some(root.join(".gemini").join("settings.json")),
            SettingsScope::Local => None,
            SettingsScope::User => Some(user_folder()?.join("settings.json")),
        }
    }

    fn wires(&self, scope: SettingsScope) -> Vec<Wire> {
        wiring::wires(TABLE, self.name(), scope, start_line::plain)
    }

    fn entry(&self, wire: &Wire) -> Value {
        wire.group(
            json!({ "type": "command", "name": format!("harness {}", wire.hook), "command": wire.command }),
        )
    }

    fn signs(&self) -> &'static [&'static str] {
        &[".gemini", "GEMINI.md"]
    }

    fn to_trust(&self) -> Option<&'static str> {
        Some(
            "trust the folder, and start in the project's root: in a subfolder, or with `--skip-trust`, no hook runs",
        )
    }

    fn script(&self, stage: ScriptStage) -> Box<dyn Script> {
        Box::new(script::GeminiScript(stage))
    }

    fn switched_off(&self, root: &Path, wired: &[Wired]) -> Vec<OffSwitch> {
        switches::switched_off(root, wired)
    }

    fn parse_settings(&self, text: &str) -> anyhow::Result<Value> {
        Ok(json_edit::parse_with_comments(text)?)
    }
}
