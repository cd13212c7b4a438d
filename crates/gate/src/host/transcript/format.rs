//! What a host has to supply for its transcripts to be read.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use harness_core::model::turn::{Millis, Step};
use harness_core::read::turn::Wanted;
use walkdir::WalkDir;

use super::compressed;

pub type Found = Result<PathBuf, (PathBuf, io::Error)>;

pub trait Transcripts: Sync {
    /// With `names_unknown`, the reader also reports records of unknown types. A hook has no time
    /// for that.
    fn reader(&self, names_unknown: bool) -> Box<dyn StepReader>;
    /// The folder with the history of all projects.
    fn history(&self) -> Option<PathBuf>;
    fn identify(&self, path: &Path) -> io::Result<Identity>;

    /// The folder with the sessions that the person has put away, of all projects.
    fn archive(&self) -> Option<PathBuf> {
        None
    }

    /// The transcripts of a subagent or a workflow of the session at `session`, each with the
    /// agent's type if `wanted` lacks it.
    fn subagents(&self, _session: &Path, _wanted: &Wanted) -> Vec<(PathBuf, Option<String>)> {
        Vec::new()
    }

    /// In `history`, the folder of the sessions started in `root`, and those that may hold more of
    /// the project's.
    fn folders_of(&self, history: &Path, _root: &Path) -> (Option<PathBuf>, Vec<PathBuf>) {
        (None, vec![history.to_owned()])
    }
}

/// The file at `path`, or the files below it that may be sessions.
pub fn files_at(path: &Path) -> Vec<Found> {
    let walk = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "subagents");
    let mut found = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) if may_be_session(&entry) => found.push(Ok(entry.into_path())),
            Ok(_) => {}
            Err(error) => {
                let place = error.path().unwrap_or(path).to_owned();
                // The only other error is a link that leads back up, which holds nothing new.
                if let Some(cause) = error.into_io_error() {
                    found.push(Err((place, cause)));
                }
            }
        }
    }
    found
}

/// A file that was named directly may have any extension.
fn may_be_session(entry: &walkdir::DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let is_json_lines = name
        .trim_end_matches(compressed::ENDING)
        .ends_with(".jsonl");
    !entry.file_type().is_dir() && (is_json_lines || entry.depth() == 0)
}

/// Reads a transcript's lines, oldest first.
pub trait StepReader {
    /// The time of the prompt that [`Self::read`] would find in the line, if any. The lines before
    /// it do not matter.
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
