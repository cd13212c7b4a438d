//! The parts of a payload that most hosts spell alike.

use harness_core::model::hash::Hash;
use harness_core::model::hook::{HookEvent, HookInput};
use serde_json::Value;

use super::json::{owned, text};
use super::reply;

pub fn input(payload: &Value, event: HookEvent) -> HookInput {
    HookInput {
        session: owned(&payload["session_id"]).unwrap_or_else(|| "unknown-session".to_owned()),
        transcript: owned(&payload["transcript_path"]),
        cwd: text(&payload["cwd"]).to_owned(),
        workspace: Vec::new(),
        agent: owned(&payload["agent_id"]),
        plan_mode: payload["permission_mode"] == "plan",
        event,
        event_name: text(&payload["hook_event_name"]).to_owned(),
    }
}

pub fn session_start(payload: &Value) -> HookEvent {
    HookEvent::SessionStart {
        fresh: !matches!(text(&payload["source"]), "resume" | "compact"),
    }
}

/// `id` is the field that tells one prompt from the next.
pub fn prompt(payload: &Value, id: &str) -> HookEvent {
    match text(&payload["prompt"]) {
        // If our own block were taken for a prompt, it would start a turn, and the count of blocks
        // would never reach its limit.
        block if reply::is_our_block(block) => HookEvent::Notified(Vec::new()),
        typed => HookEvent::Prompt {
            id: owned(&payload[id]),
            text: typed.to_owned(),
        },
    }
}

/// Makes an id from the call's input and time, for a host that gives its calls no id.
pub fn call_id(payload: &Value) -> String {
    let input = Hash::of(payload["tool_input"].to_string().as_bytes());
    let time = owned(&payload["timestamp"]).unwrap_or_else(|| jiff::Timestamp::now().to_string());
    format!("{}@{time}", input.digits().unwrap_or_default())
}
