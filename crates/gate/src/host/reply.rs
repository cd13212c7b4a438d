//! The JSON answers that most hosts have in common.

use harness_core::model::hook::Reply;
use serde_json::{Value, json};

use super::Encoded;

/// What the model is told beside a prompt that was a command to harness.
pub const TAKEN: &str = "harness has already carried out this prompt and told the person. Do not run it. \
                         Unless you are in the middle of other work, reply only \"Noted.\"";

pub fn with_context(context: &str, event: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": context } })
}

pub fn usual(reply: Reply, event: &str) -> Encoded {
    Encoded::json(&match reply {
        Reply::SendBack { reason, .. } => json!({ "decision": "block", "reason": reason }),
        // A prompt that a hook keeps from the model is shown as a blocked operation, and stays in
        // the input box.
        Reply::Answer(text) => {
            let mut answer = with_context(TAKEN, event);
            answer["systemMessage"] = text.into();
            answer
        }
        Reply::Deny(reason) => json!({ "hookSpecificOutput": {
            "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason,
        } }),
        Reply::Proceed { context, notice } => {
            // At a Stop, context wakes the model in one host and fails the hook in another.
            let mut answer = match context {
                Some(context) if event != "Stop" => with_context(&context, event),
                _ => Value::Null,
            };
            if let Some(notice) = notice {
                answer["systemMessage"] = notice.into();
            }
            answer
        }
    })
}

/// Whether a prompt is our own block, which some hosts hand back as if the person had typed it.
pub fn is_our_block(prompt: &str) -> bool {
    prompt.lines().any(|line| line.starts_with("[harness] "))
}
