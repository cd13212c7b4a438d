//! What a hook answers, in the form that the client honours.

use crate::host::Encoded;
use crate::model::hook::Reply;
use serde_json::{Map, json};

pub fn encode(reply: Reply, event: &str) -> Encoded {
    let mut object = Map::new();
    match reply {
        Reply::SendBack { reason, client } if client.as_deref().is_some_and(wakes_on_context) => {
            object.insert(
                "hookSpecificOutput".into(),
                json!({ "hookEventName": event, "additionalContext": reason }),
            );
        }
        Reply::Answer(text) => {
            object.insert("decision".into(), "block".into());
            object.insert("reason".into(), "harness took this prompt as its own command.".into());
            object.insert("systemMessage".into(), text.into());
        }
        Reply::SendBack { reason, .. } => {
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

/// The client shows a block by exit 2 or by `decision` as a hook that failed. Context at a Stop sends the agent back
/// without that, but 2.1.101 ignores it and ends the turn, and 2.1.195 is the oldest seen to honour it.
fn wakes_on_context(version: &str) -> bool {
    version.split(['.', '-']).map_while(|number| number.parse::<u32>().ok()).ge([2, 1, 195])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_never_quotes_a_missing_file_error() {
        let encoded =
            encode(Reply::SendBack { reason: "x: No such file or directory".into(), client: None }, "Stop");
        assert_eq!((encoded.status, encoded.stderr.as_str()), (2, "x: missing file or directory"));
    }

    #[test]
    fn only_a_client_known_to_honour_it_is_sent_back_without_an_error() {
        let status = |client: &str| {
            encode(Reply::SendBack { reason: "r".into(), client: Some(client.into()) }, "Stop").status
        };
        assert_eq!(["2.1.195", "2.1.358", "2.2.0", "3.0.1-beta"].map(status), [0; 4]);
        assert_eq!(["2.1.194", "2.1.101", "2.0.999", "", "next"].map(status), [2; 5]);
    }

    #[test]
    fn context_is_dropped_at_a_stop_only() {
        let reply = || Reply::Proceed { context: Some("c".into()), notice: None };
        assert_eq!(encode(reply(), "Stop").stdout, "");
        assert!(encode(reply(), "PostToolUse").stdout.contains(r#""additionalContext":"c""#));
    }
}
