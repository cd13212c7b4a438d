//! GitHub Copilot: the CLI, and VS Code's agent, which loads the same files and writes the same
//! kind of log.

mod script;
mod switches;
mod tool;
mod transcript;
mod vs_code;

use std::path::{Path, PathBuf};

use harness_core::model::call::Call;
use harness_core::model::hook::{HookEvent, HookInput, Reply, Stop};
use serde_json::{Value, json};

use super::json::{Fields, owned, text};
use super::script::{Script, ScriptStage};
use super::wiring::{self, OffSwitch, SettingsScope, Table, Wire, Wired, Wiring};
use super::{Encoded, Host, payload, reply, start_line};
use crate::sys::user;

/// Under these names, and not their camelCase twins, the payloads have the usual fields.
const TABLE: Table = &[
    ("SessionStart", "prestep", None),
    ("UserPromptSubmit", "prestep", None),
    ("PreToolUse", "plan-check", None),
    ("PostToolUse", "gate-arm", None),
    ("Stop", "gate-check", None),
    ("SessionEnd", "prestep", None),
];

pub enum Copilot {
    Cli,
    /// Written from VS Code's documents and source. These hooks have not been run in the real
    /// editor.
    VsCode,
}

impl Host for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn recognises(&self, payload: &Fields) -> bool {
        let is_copilots =
            payload.contains_key("timestamp") && !payload.contains_key("permission_mode");
        is_copilots && vs_code::recognises(payload) == matches!(self, Self::VsCode)
    }

    fn parse(&self, json: &str) -> serde_json::Result<HookInput> {
        let payload: Value = super::json::first(json)?;
        if matches!(self, Self::VsCode) {
            return Ok(payload::input(&payload, vs_code::event(&payload)));
        }
        let mut input = payload::input(&payload, event(&payload));
        if input.event_name == "PreToolUse" && payload["tool_name"] == tool::REPORT {
            input.transcript = input.transcript.or(transcript::of_session(&input.session));
            if let Some(file) = &input.transcript {
                transcript::await_time(file, &payload);
            }
            input.event = HookEvent::Stop(Stop {
                last_message: owned(&payload["tool_input"]["summary"]),
                is_a_call: true,
                ..Stop::default()
            });
        }
        // A subagent has a session of its own, and its work is its parent's.
        if let Some(parent) = owned(&payload["parent_agent_id"]) {
            input.session = parent;
        }
        Ok(input)
    }

    fn encode(&self, reply: Reply, event: &str) -> Encoded {
        match self {
            Self::Cli => encode(reply, event),
            Self::VsCode => vs_code::encode(reply, event),
        }
    }

    fn current_session(&self) -> Option<String> {
        user::var("COPILOT_AGENT_SESSION_ID")
    }
}

fn encode(reply: Reply, event: &str) -> Encoded {
    let (context, notice) = match reply {
        Reply::Proceed { context, notice } => (context, notice),
        Reply::Answer(text) => (Some(reply::TAKEN.to_owned()), Some(text)),
        block @ Reply::SendBack { .. } if event == "Stop" => return reply::usual(block, event),
        // A report that comes in a call is sent back by denying that call.
        Reply::SendBack { reason, .. } | Reply::Deny(reason) => {
            return Encoded::json(
                &json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }),
            );
        }
    };
    let notice = notice.map(|message| json!({ "type": "progress", "message": message }));
    let context = context.map(|context| json!({ "additionalContext": context }));
    let lines = notice.iter().chain(&context);
    Encoded {
        stdout: lines.map(|line| format!("{line}\n")).collect(),
        ..Encoded::default()
    }
}

fn event(payload: &Value) -> HookEvent {
    let name = text(&payload["tool_name"]);
    let result = &payload["tool_result"];
    let words = text(&result["text_result_for_llm"]);
    match text(&payload["hook_event_name"]) {
        "SessionStart" => payload::session_start(payload),
        "UserPromptSubmit" => match text(&payload["prompt"]) {
            notice if notice.starts_with(tool::NOTICE) => {
                HookEvent::Notified(tool::notified(notice))
            }
            nudge if nudge.starts_with(tool::NUDGE) => HookEvent::Notified(Vec::new()),
            _ => payload::prompt(payload, "timestamp"),
        },
        "PreToolUse" => HookEvent::BeforeCall(calls(payload, None)),
        "PostToolUse" if tool::is_poll(name) => HookEvent::Notified(tool::polled(words)),
        "PostToolUse" => HookEvent::AfterCall {
            calls: calls(payload, Some((result["result_type"] == "success", words))),
            duration_ms: None,
        },
        "PostToolUseFailure" => HookEvent::AfterCall {
            calls: calls(payload, Some((false, text(&payload["error"])))),
            duration_ms: None,
        },
        "Stop" => HookEvent::Stop(stop(payload)),
        "SessionEnd" => HookEvent::SessionEnd,
        _ => HookEvent::Other,
    }
}

fn calls(payload: &Value, answer: Option<(bool, &str)>) -> Vec<Call> {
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

fn stop(payload: &Value) -> Stop {
    let mut stop = Stop {
        repeated: payload["stop_hook_active"] == true,
        ..Stop::default()
    };
    if let Some(file) = payload["transcript_path"].as_str()
        && payload["agent_id"].is_null()
    {
        transcript::await_time(file, payload);
        stop.last_message = transcript::last_message(file);
        stop.follows_a_report_call = transcript::ends_in_a_report_call(file);
    }
    stop
}

fn user_folder() -> Option<PathBuf> {
    user::var("COPILOT_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(user::home()?.join(".copilot")))
}

impl Wiring for Copilot {
    fn settings_file(&self, root: &Path, scope: SettingsScope) -> Option<PathBuf> {
        let folder = match scope {
            SettingsScope::Project => root.join(".github"),
            SettingsScope::Local => return None,
            SettingsScope::User => user_folder()?,
        };
        Some(folder.join("hooks").join("harness.json"))
    }

    fn wires(&self, scope: SettingsScope) -> Vec<Wire> {
        wiring::wires(TABLE, self.name(), scope, start_line::plain)
    }

    fn entry(&self, wire: &Wire) -> Value {
        json!({ "type": "command", "command": wire.command, "powershell": wire.command })
    }

    fn signs(&self) -> &'static [&'static str] {
        &[
            ".github/copilot-instructions.md",
            ".github/instructions",
            ".github/hooks",
            ".github/agents",
        ]
    }

    fn to_trust(&self) -> Option<&'static str> {
        Some("trust the folder; `copilot -p` skips the hooks in silence until then")
    }

    fn script(&self, stage: ScriptStage) -> Box<dyn Script> {
        Box::new(script::CopilotScript(stage))
    }

    fn switched_off(&self, root: &Path, wired: &[Wired]) -> Vec<OffSwitch> {
        switches::switched_off(root, wired)
    }

    fn doubtful_switch(&self, root: &Path) -> Option<OffSwitch> {
        switches::doubtful_switch(root)
    }

    fn blank_settings(&self) -> Value {
        json!({ "version": 1 })
    }
}
