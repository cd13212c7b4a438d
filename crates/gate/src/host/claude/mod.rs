//! Claude Code's wire formats. No other module knows its field names, so another host is one more
//! adapter.

mod history;
mod notification;
mod payload;
mod reply;
mod script;
mod skills;
mod spare_hook;
mod survey;
mod tool;
mod transcript;
mod wiring;

use std::path::{Path, PathBuf};

use harness_core::model::hook::{HookInput, Reply};
use harness_core::model::path;

use super::json::{self, Fields, lenient};
use super::{Encoded, Host};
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

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    /// Other hosts load Claude Code's settings and use its field names. So a payload is Claude
    /// Code's only if its session is the one that started this process.
    fn recognises(&self, payload: &Fields) -> bool {
        let id = payload
            .get("session_id")
            .and_then(|id| json::first::<String>(id.get()).ok());
        id.is_some() && id == self.current_session()
    }

    fn parse(&self, json: &str) -> serde_json::Result<HookInput> {
        payload::parse(json)
    }

    fn skills(&self, root: &Path) -> Vec<String> {
        skills::installed(root)
    }

    fn gives_originals(&self) -> bool {
        true
    }

    fn encode(&self, reply: Reply, event: &str) -> Encoded {
        reply::encode(reply, event)
    }

    fn root(&self, HookInput { cwd, .. }: &HookInput) -> PathBuf {
        let start = user::var(PROJECT_VARIABLE).unwrap_or_else(|| cwd.to_owned());
        // A session or an agent that entered one of the client's worktrees works on that checkout.
        let worktree = path::within(&start, cwd).and_then(|below| {
            let name = below
                .strip_prefix(".claude/worktrees/")?
                .split('/')
                .next()?;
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
}

/// Where the client keeps the user's settings and transcripts.
fn user_folder() -> Option<PathBuf> {
    user::var("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(user::home()?.join(".claude")))
}

/// Whether these words, given as the agent's, are the client's notice of a failed request or of a
/// usage limit.
fn is_failure_notice(words: &str) -> bool {
    const OPENINGS: &str = "API Error|Claude AI usage limit|Claude usage limit|Credit balance is too low|Failed to authenticate|\
        Invalid API key|Not logged in|OAuth token|Please run /login|Prompt is too long|Request timed out|\
        There's an issue with the selected model|You're out of|Your organization has disabled";
    let words = words.trim();
    if words.starts_with("API Error") {
        return true;
    }
    // An agent's report may open with the same words, but a report is longer.
    if words.len() >= 200 || words.contains('\n') {
        return false;
    }
    if OPENINGS.split('|').any(|start| words.starts_with(start)) {
        return true;
    }
    if words.starts_with("You've hit your") || words.starts_with("You've reached your") {
        return true;
    }
    words.contains("limit reached") && (words.contains("reset") || words.starts_with("You've"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_half_a_surrogate_pair_is_replaced() {
        assert_eq!(
            super::lenient(br"\ud83d\ude00 \ud83d \\ud83d"),
            r"\ud83d\ude00 \ufffd \\ud83d"
        );
    }
}
