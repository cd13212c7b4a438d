//! What a hook answers, in the form that the client honours.

use harness_core::model::hook::Reply;

use crate::host::{Encoded, reply};

pub fn encode(reply: Reply, event: &str) -> Encoded {
    match reply {
        Reply::SendBack { reason, client } if client.as_deref().is_some_and(wakes_on_context) => {
            Encoded::json(&reply::with_context(&reason, event))
        }
        Reply::SendBack {
            reason: mut stderr,
            client: None,
        } => {
            // The client takes these words for a hook script that is missing, and drops the block.
            while let Some(at) = stderr.to_ascii_lowercase().find("no such file") {
                stderr.replace_range(at..at + "no such".len(), "missing");
            }
            Encoded {
                stderr,
                status: 2,
                ..Encoded::default()
            }
        }
        other => reply::usual(other, event),
    }
}

/// Whether this version of the client sends the agent back when a Stop hook adds context. That form
/// is preferred, because the client shows a block by exit 2 or by `decision` as a failed hook.
/// Version 2.1.101 ignores the context and ends the turn; 2.1.195 is the oldest seen to honour it.
fn wakes_on_context(version: &str) -> bool {
    version
        .split(['.', '-'])
        .map_while(|number| number.parse::<u32>().ok())
        .ge([2, 1, 195])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_never_quotes_a_missing_file_error() {
        let encoded = encode(
            Reply::SendBack {
                reason: "x: No such file or directory".into(),
                client: None,
            },
            "Stop",
        );
        assert_eq!(
            (encoded.status, encoded.stderr.as_str()),
            (2, "x: missing file or directory")
        );
    }

    #[test]
    fn only_a_client_known_to_honour_it_is_sent_back_without_an_error() {
        let is_decision = |client: &str| {
            let reply = Reply::SendBack {
                reason: "r".into(),
                client: Some(client.into()),
            };
            let encoded = encode(reply, "Stop");
            assert_eq!(encoded.status, 0, "the wired line would hide any other");
            encoded.stdout.contains(r#""decision":"block""#)
        };
        assert_eq!(
            ["2.1.195", "2.1.358", "2.2.0", "3.0.1-beta"].map(is_decision),
            [false; 4]
        );
        assert_eq!(
            ["2.1.194", "2.1.101", "2.0.999", "", "next"].map(is_decision),
            [true; 5]
        );
    }

    #[test]
    fn context_is_dropped_at_a_stop_only() {
        let reply = || Reply::Proceed {
            context: Some("c".into()),
            notice: None,
        };
        assert_eq!(encode(reply(), "Stop").stdout, "");
        assert!(
            encode(reply(), "PostToolUse")
                .stdout
                .contains(r#""additionalContext":"c""#)
        );
    }
}
