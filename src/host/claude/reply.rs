//! What a hook answers, in the form that the client honours.

use crate::host::Encoded;
use crate::model::hook::Reply;
use serde_json::{Map, json};

pub fn encode(reply: Reply, event: &str) -> Encoded {
    let mut object = Map::new();
    match reply {
        Reply::Block(reason) => {
            // The client takes these words for a hook script that is missing, and drops the block.
            let mut stderr = reason;
            while let Some(at) = stderr.to_ascii_lowercase().find("no such file") {
                stderr.replace_range(at..at + "no such".len(), "missing");
            }
            return Encoded { stderr, status: 2, ..Encoded::default() };
        }
        Reply::Deny(reason) => {
            let output = json!({ "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason });
            object.insert("hookSpecificOutput".into(), output);
        }
        Reply::Proceed { context, notice } => {
            // Context at a Stop would wake the model, just as a block does.
            if let Some(context) = context.filter(|_| event != "Stop") {
                let output = json!({ "hookEventName": event, "additionalContext": context });
                object.insert("hookSpecificOutput".into(), output);
            }
            if let Some(notice) = notice {
                object.insert("systemMessage".into(), notice.into());
            }
        }
    }
    let stdout = if object.is_empty() { String::new() } else { json!(object).to_string() };
    Encoded { stdout, ..Encoded::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_never_quotes_a_missing_file_error() {
        let encoded = encode(Reply::Block("x: No such file or directory".into()), "Stop");
        assert_eq!((encoded.status, encoded.stderr.as_str()), (2, "x: missing file or directory"));
    }

    #[test]
    fn context_is_dropped_at_a_stop_only() {
        let reply = || Reply::Proceed { context: Some("c".into()), notice: None };
        assert_eq!(encode(reply(), "Stop").stdout, "");
        assert!(encode(reply(), "PostToolUse").stdout.contains(r#""additionalContext":"c""#));
    }
}
