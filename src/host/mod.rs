//! The agents that call the hooks. Each has a folder, and nothing outside that folder knows its names or formats.

pub mod claude;
pub mod transcript;
pub mod wiring;

use std::path::PathBuf;

use self::transcript::Transcripts;
use self::wiring::Wiring;
use crate::model::hook::{HookInput, Reply};

pub trait Host: Sync {
    /// As `--host` takes it.
    fn name(&self) -> &'static str;
    /// Reads the first JSON value of a hook's input.
    fn parse(&self, bytes: &[u8]) -> serde_json::Result<HookInput>;
    /// Puts a reply to the event of this name in the form that the host honours.
    fn encode(&self, reply: Reply, event: &str) -> Encoded;
    /// The root of the project that the event is about.
    fn root(&self, input: &HookInput) -> PathBuf;
    /// The session in whose shell this process runs.
    fn current_session(&self) -> Option<String>;
    /// Whether the host has started this hook twice for the event, and this is the copy to stand down.
    fn is_spare(&self, hook: &str, input: &HookInput) -> bool;
    fn transcripts(&self) -> &dyn Transcripts;
    fn wiring(&self) -> &dyn Wiring;
}

#[derive(Debug, Default, PartialEq)]
pub struct Encoded {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}
