//! The agents that call the hooks. Each has a folder, and nothing outside that folder knows its
//! names or formats.

pub mod claude;
pub mod codex;
pub mod copilot;
pub mod cursor;
mod edits;
pub mod gemini;
pub mod json;
mod payload;
mod reply;
pub mod script;
pub mod settings;
mod start_line;
pub mod transcript;
pub mod wiring;

use std::path::{Path, PathBuf};

use harness_core::model::hook::{HookInput, Reply};
use serde_json::Value;

use self::json::Fields;
use self::transcript::Transcripts;
use self::wiring::Wiring;
use crate::sys::project;

pub trait Host: Sync + Transcripts + Wiring {
    /// As `--host` takes it.
    fn name(&self) -> &'static str;
    fn title(&self) -> &'static str;
    /// Whether a payload that came through another host's settings, or through a line that names
    /// none, is this one's.
    fn recognises(&self, payload: &Fields) -> bool;
    /// Reads the first JSON value of a hook's input, and asks the transcript for what that lacks.
    fn parse(&self, json: &str) -> serde_json::Result<HookInput>;
    /// Puts a reply to the event of this name in the form that the host honours.
    fn encode(&self, reply: Reply, event: &str) -> Encoded;

    /// The root of the project that the event is about.
    fn root(&self, input: &HookInput) -> PathBuf {
        project::root_above(Path::new(&input.cwd))
    }

    /// The session in whose shell this process runs.
    fn current_session(&self) -> Option<String> {
        None
    }

    /// The skills that the agent can use in the project, as it would name them.
    fn skills(&self, _root: &Path) -> Vec<String> {
        Vec::new()
    }

    /// Whether the result of an edit says what the file held before.
    fn gives_originals(&self) -> bool {
        false
    }

    /// Whether the host has started this hook twice for the event, and this is the copy to stand
    /// down.
    fn is_spare(&self, _hook: &str, _input: &HookInput) -> bool {
        false
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Encoded {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

impl Encoded {
    /// `null` is silence.
    fn json(answer: &Value) -> Self {
        Self {
            stdout: if answer.is_null() {
                String::new()
            } else {
                answer.to_string()
            },
            ..Self::default()
        }
    }
}
