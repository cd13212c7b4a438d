//! What a call did besides changing files and running code. Only a transcript shows these, and no
//! journal stores them.

use super::run::Outcome;
use super::sighting::Sightings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// The outcome is `Unknown` if the call may have done the deed, as a release script may.
    Git(GitDeed, Outcome),
    /// A commit failed for lack of changes, so somebody else may have made it.
    NothingToCommit,
    /// Something was installed, started, exported or cleared, so a later run has another set-up
    /// than an earlier one.
    SetUp,
    /// The agent was shown results that no run of the session made: a pull request's checks, or an
    /// old log.
    Hearsay,
    /// The agent was shown a table of CI's checks that is red or unfinished. A row of it may bear
    /// out a statement about the tests, but none that CI is green.
    MixedChecks,
    /// An output that no run's count covers can be taken to count at most this many tests.
    ShownCount(u32),
    /// An output or a prompt showed these commits and counts.
    Showed(Sightings),
    /// Files may have been written that no event names.
    UnseenWrite,
    /// Anything may have been done by a subagent or a tool whose calls are not known. What it
    /// answered is known.
    Delegated,
    /// Anything may have happened and been shown, as before a summary.
    Unseen,
}

impl Activity {
    /// Whether it stands for work of any kind that left no events.
    pub fn hides_work(self) -> bool {
        matches!(self, Self::Delegated | Self::Unseen)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GitDeed {
    Commit,
    Push,
    Rebase,
    Merge,
    /// Another tool's push, of an image or of data. A report need not say what was pushed.
    Upload,
}

/// What a command did with git's stash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stash {
    /// It set every uncommitted change aside.
    All,
    /// It set some changes aside: those in named files, or those that are not staged.
    Part,
    /// It brought changes back.
    Back,
}
