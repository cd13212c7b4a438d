//! Claude Code's wire formats. No other module knows its field names, so another host is one more adapter.

mod history;
mod notification;
mod payload;
mod reply;
mod script;
mod settings;
mod spare_hook;
mod tool;
mod transcript;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::transcript::Transcripts;
use super::wiring::Wiring;
use super::{Encoded, Host};
use crate::model::hook::{HookInput, Reply};
use crate::model::path;
use crate::sys::{project, user};

/// Set for hooks and for the agent's shell.
const SESSION_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";
/// Set for hooks only.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

pub struct Claude;

impl Host for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn parse(&self, bytes: &[u8]) -> serde_json::Result<HookInput> {
        payload::parse(bytes)
    }

    fn encode(&self, reply: Reply, event: &str) -> Encoded {
        reply::encode(reply, event)
    }

    fn root(&self, HookInput { cwd, .. }: &HookInput) -> PathBuf {
        let start = user::var(PROJECT_VARIABLE).unwrap_or_else(|| cwd.to_owned());
        // A session or an agent that entered one of the client's worktrees works on that checkout.
        let worktree = path::within(&start, cwd).and_then(|below| {
            let name = below.strip_prefix(".claude/worktrees/")?.split('/').next()?;
            Some(Path::new(&start).join(".claude/worktrees").join(name))
        });
        worktree.unwrap_or_else(|| project::root_above(Path::new(&start)))
    }

    fn current_session(&self) -> Option<String> {
        user::var(SESSION_VARIABLE)
    }

    fn is_spare(&self, hook: &str, input: &HookInput) -> bool {
        spare_hook::is_spare(hook, input)
    }

    fn transcripts(&self) -> &dyn Transcripts {
        self
    }

    fn wiring(&self) -> &dyn Wiring {
        self
    }
}

/// Where the client keeps the user's settings and transcripts.
fn user_folder() -> Option<PathBuf> {
    user::var("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(|| Some(user::home()?.join(".claude")))
}

/// Whether these words, given as the agent's, are the client's notice of a failed request or of a usage limit.
fn is_failure_notice(words: &str) -> bool {
    const OPENINGS: &str = "API Error|Claude AI usage limit|Claude usage limit|Credit balance is too low|Failed to authenticate|\
        Invalid API key|Not logged in|OAuth token|Please run /login|Prompt is too long|Request timed out|\
        There's an issue with the selected model|You're out of|Your organization has disabled";
    let words = words.trim();
    let is_limit = || {
        words.contains("limit reached")
            || ["You've hit your", "You've reached your"].iter().any(|start| words.starts_with(start))
    };
    // A report may well open with such words, but it says more.
    let is_brief = words.len() < 200 && !words.contains('\n');
    words.starts_with("API Error")
        || is_brief
            && (OPENINGS.split('|').any(|start| words.starts_with(start))
                || is_limit() && (words.contains("reset") || words.starts_with("You've")))
}

/// The client's JSON as text that `serde_json` takes. The client cuts output by UTF-16 units, which can leave
/// half of a surrogate pair; one such escape would otherwise cost the whole record.
fn lenient(bytes: &[u8]) -> Cow<'_, str> {
    static SURROGATE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r"\ud"));
    let mut text = match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(bytes),
    };
    let unit =
        |text: &str, at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut from = 0;
    while let Some(found) = SURROGATE.find(&text.as_bytes()[from..]) {
        let at = from + found;
        let escaped = text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
        from = match (unit(&text, at), unit(&text, at + 6)) {
            _ if escaped => at + 3,
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                text.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 3,
        };
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_half_a_surrogate_pair_is_replaced() {
        assert_eq!(super::lenient(br"\ud83d\ude00 \ud83d \\ud83d"), r"\ud83d\ude00 \ufffd \\ud83d");
    }
}
