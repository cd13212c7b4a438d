//! How a host is made to call the hooks, and how that can be tried without the host.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sys::scratch::Ran;

pub const INSTALL_COMMAND: &str = "cargo install --locked --path .";

pub trait Wiring {
    /// Where the host keeps the user's own settings.
    fn user_folder(&self) -> Option<PathBuf>;
    /// The name of the settings file: the shared one, or the one that stays out of version control.
    fn settings_file(&self, local: bool) -> &'static str;
    /// The hooks as this version wires them.
    fn wires(&self) -> Vec<Wire>;
    /// Whether all works without this one, only less well.
    fn is_optional(&self, wire: &Wire) -> bool;
    /// Wires what is missing, and upgrades what stands as we wrote it `earlier`. Returns all that is now ours.
    fn add(&self, settings: &mut Value, earlier: &Additions) -> Result<Additions>;
    fn remove(&self, settings: &mut Value, ours: &Additions);
    /// Whether the settings start this hook at its event, by our line or by the person's own.
    fn is_wired(&self, settings: &Value, wire: &Wire) -> bool;
    /// Finds our hooks wherever the host would, for the project at `root`.
    fn survey(&self, root: &Path) -> Survey;
    /// A stand-in for the host, working in `project`.
    fn script(&self, project: String, transcript: String) -> Box<dyn Script>;
}

/// One hook at one event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wire {
    pub event: String,
    pub hook: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matcher: Option<String>,
    pub command: String,
}

/// What we put into one settings file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Additions {
    pub hooks: Vec<Wire>,
    pub permissions: Vec<String>,
    /// JSON pointers to the objects and lists that we created, parents first. The empty one is the file.
    pub containers: Vec<String>,
}

#[derive(Default)]
pub struct Survey {
    pub wired: Vec<Wired>,
    /// Settings files that cannot be read, each with the cause.
    pub unreadable: Vec<(PathBuf, String)>,
    /// Settings files that switch hooks off, each with the key that does.
    pub switched_off: Vec<(PathBuf, &'static str)>,
    /// What the settings put into the hooks' environment, as far as it bears on ours.
    pub variables: Vec<(String, String)>,
}

/// One of our hooks, as a file wires it.
pub struct Wired {
    pub file: PathBuf,
    pub wire: Wire,
    /// Its command with real folders in place of variables, which mean others in a scratch session.
    pub runnable: String,
    /// The host runs it even if another file wires the very same command.
    pub runs_apart: bool,
    /// The host does not wait for it, so it can neither block nor add context.
    pub detached: bool,
    /// The tools without which the gate is blind, and that its matcher leaves out.
    pub blind_to: Vec<&'static str>,
}

/// The host's side of a scripted session.
pub trait Script {
    /// What the host sets for hooks and for the agent's shell.
    fn variables(&self) -> Vec<(&'static str, &str)>;
    fn prompt(&mut self, text: &str) -> Beat;
    fn edit(&mut self, file: &str, original: &str, old: &str, new: &str) -> Beat;
    fn shell(&mut self, command: &str, exit: i32, output: &str, duration_ms: u128) -> Beat;
    /// `repeated` says that a Stop of this turn was already blocked.
    fn stop(&mut self, text: &str, repeated: bool) -> Beat;
    /// If a Stop hook's answer sends the agent back: the reason, and what the transcript gains.
    fn sent_back(&mut self, command: &str, answer: &Ran) -> Option<(String, String)>;
}

/// One thing that happens: what it adds to the transcript, and the hook event that follows.
pub struct Beat {
    /// Whole lines.
    pub transcript: String,
    pub event: &'static str,
    pub payload: String,
}
