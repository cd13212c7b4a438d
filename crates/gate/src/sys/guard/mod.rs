//! The system's guards on what a process, and all that it starts, can write.
//!
//! A guard cannot be lifted again, so only a process that exists for one command may enter one.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod overlay;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// Where writes are allowed. Every other place is read-only.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct WriteRules {
    pub writable: Vec<PathBuf>,
    /// These stay read-only even inside a writable folder.
    pub protected: Vec<PathBuf>,
}

/// One change to the file tree as this process sees it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Mount {
    /// `path` looks as it did, but what is written below it lands in the folder `changes`.
    Overlay { path: PathBuf, changes: PathBuf },
    /// `path` shows `source`, as it was before any of the mounts.
    Bind { path: PathBuf, source: PathBuf },
}

impl Mount {
    pub fn path(&self) -> &PathBuf {
        match self {
            Self::Overlay { path, .. } | Self::Bind { path, .. } => path,
        }
    }
}

#[cfg(target_os = "linux")]
pub use self::overlay::{can_cover, mount_all};

#[cfg(not(target_os = "linux"))]
pub fn can_cover(_folder: &std::path::Path) -> bool {
    false
}

#[cfg(not(target_os = "linux"))]
pub fn mount_all(_mounts: &[Mount]) -> Result<()> {
    anyhow::bail!("this system has no overlays")
}

/// Holds this thread to the rules. Returns the words to start a command through, where the system
/// needs that.
#[cfg(target_os = "linux")]
pub fn restrict(rules: &WriteRules) -> Result<Vec<String>> {
    landlock::restrict(rules)?;
    Ok(Vec::new())
}

#[cfg(target_os = "macos")]
pub fn restrict(rules: &WriteRules) -> Result<Vec<String>> {
    Ok(seatbelt::launcher(rules))
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn restrict(_rules: &WriteRules) -> Result<Vec<String>> {
    anyhow::bail!("this system has no guard on writes")
}
