//! What a host has to supply for its transcripts to be read.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::model::turn::{Millis, Step};
use crate::read::turn::Wanted;

pub type Found = Result<PathBuf, (PathBuf, io::Error)>;

pub trait Transcripts: Sync {
    /// With `names_unknown`, it also reports records of unknown types, which a hook has no time for.
    fn reader(&self, names_unknown: bool) -> Box<dyn Reader>;
    /// The transcripts of a subagent or a workflow of the session at `session`, each with the agent's type if `wanted` lacks it.
    fn subagents(&self, session: &Path, wanted: &Wanted) -> Vec<(PathBuf, Option<String>)>;
    /// The folder with the history of all projects.
    fn history(&self) -> Option<PathBuf>;
    /// In `history`, the folder of the sessions started in `root`, and those that may have been started below it.
    fn folders_of(&self, history: &Path, root: &Path) -> (PathBuf, Vec<PathBuf>);
    /// The file at `path`, or the files below it that may be sessions.
    fn files_at(&self, path: &Path) -> Vec<Found>;
    fn identify(&self, path: &Path) -> io::Result<Identity>;
}

/// Reads a transcript's lines, oldest first.
pub trait Reader {
    /// The time of the prompt that [`Self::read`] would find in the line, if any. The lines before it do not matter.
    fn prompt_time(&self, line: &[u8]) -> Option<Millis>;
    /// Appends the line's steps.
    fn read(&mut self, line: &[u8], steps: &mut Vec<Step>) -> Result<(), BadLine>;
    /// Appends the calls that never got a result.
    fn finish(&mut self, steps: &mut Vec<Step>);
}

#[derive(Debug, PartialEq)]
pub enum BadLine {
    /// Not a record, as when it is half written.
    Broken,
    /// A record of this type. Only from a reader that was asked to name them.
    Unknown(String),
}

#[derive(Debug)]
pub enum Identity {
    /// `cwd` is where it started; empty if it does not say.
    Session {
        cwd: String,
        size: u64,
        modified: Option<SystemTime>,
    },
    Subagent,
    Foreign,
}
