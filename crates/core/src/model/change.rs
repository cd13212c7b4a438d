//! What kind of file a change is to, and how it came about.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Code,
    /// A module or metadata of 1C:Enterprise.
    Onec,
    /// A document or data. It needs no run, but hygiene applies.
    Text,
}

impl Kind {
    /// Whether such a file cannot be run where it lies, so that by default only a release vouches
    /// for it.
    pub fn needs_a_release(self) -> bool {
        self == Self::Onec
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum How {
    Created,
    Written,
    /// Only comments, or whitespace that carries no meaning.
    Cosmetic,
    Deleted,
    /// Put back from version control.
    Restored,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct EditSize {
    /// Added and removed.
    pub lines: usize,
    pub changes_dependencies: bool,
}

impl EditSize {
    pub fn plus(self, other: Self) -> Self {
        Self {
            lines: self.lines + other.lines,
            changes_dependencies: self.changes_dependencies || other.changes_dependencies,
        }
    }
}
