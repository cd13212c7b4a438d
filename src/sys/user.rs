//! The user's own folders.

use std::env;
use std::path::PathBuf;

/// A variable that is set and not empty.
pub fn var(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn home() -> Option<PathBuf> {
    var("HOME").or_else(|| var("USERPROFILE")).map(PathBuf::from)
}

/// Where we keep what belongs to no project, since a project that the gate does not cover gets no file.
pub fn state_folder() -> Option<PathBuf> {
    let base = var("XDG_STATE_HOME").or_else(|| var("LOCALAPPDATA")).map(PathBuf::from);
    Some(base.or_else(|| Some(home()?.join(".local/state")))?.join("harness"))
}
