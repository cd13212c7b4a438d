//! Finding the project's root. Hooks and terminal commands start from different folders and must
//! agree.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::user;

pub const CONFIG_FILE: &str = ".claude/harness.toml";
pub const ONEC_CONFIG_FILE: &str = ".1c-quality-gate.json";
pub const STATE_FOLDER: &str = ".claude/.state/harness";

/// The variable in which the 1C plugin names the root. It applies only in folders below that root.
const ONEC_ROOT_VARIABLE: &str = "QG_PROJECT_DIR";

/// `.claude` alone is no mark: the user's home has one too.
const MARKS: [&str; 4] = [CONFIG_FILE, ".git", ONEC_CONFIG_FILE, STATE_FOLDER];

/// The root for a command typed in the working folder.
pub fn root_for_terminal() -> Result<PathBuf> {
    Ok(root_above(&working_folder()?))
}

pub fn working_folder() -> Result<PathBuf> {
    env::current_dir().context("cannot tell the working folder")
}

/// The nearest folder from `start` up that is marked as a project, or else `start`.
pub fn root_above(start: &Path) -> PathBuf {
    marked_above(start).unwrap_or_else(|| start.to_owned())
}

pub fn marked_above(start: &Path) -> Option<PathBuf> {
    if let Some(root) = user::var(ONEC_ROOT_VARIABLE)
        && start.starts_with(&root)
    {
        return Some(root.into());
    }
    start
        .ancestors()
        .find(|folder| MARKS.iter().any(|mark| folder.join(mark).exists()))
        .map(Path::to_owned)
}
