//! Finds the transcripts of past sessions, and tells them from the other files that lie among them.

use std::fs;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::transcript::kinds::{self, Sign};
use crate::host::transcript::lines;
use crate::sys::{files, user};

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

/// The folder with a folder of transcripts for each project.
pub fn projects_folder() -> Option<PathBuf> {
    Some(user::client_folder()?.join(kinds::PROJECTS_FOLDER))
}

/// The folder of the sessions started in `root`, and those whose names allow that they were started below it.
pub fn folders_of(projects: &Path, root: &Path) -> (PathBuf, Vec<PathBuf>) {
    let name = kinds::folder_name(&root.to_string_lossy());
    let extends = |entry: &fs::DirEntry| {
        entry.file_name().to_string_lossy().strip_prefix(&name).is_some_and(|rest| !rest.is_empty())
    };
    let entries = fs::read_dir(projects).into_iter().flatten().flatten();
    (projects.join(&name), entries.filter(extends).map(|entry| entry.path()).collect())
}

/// The file at `path`, or the `.jsonl` files below it but for the subagents' folders.
pub fn files_at(path: &Path) -> impl Iterator<Item = Result<PathBuf, (PathBuf, io::Error)>> {
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != kinds::SUBAGENTS_FOLDER).filter_map(
        move |entry| match entry {
            Ok(entry) => {
                let is_lines = entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("jsonl"));
                (!entry.file_type().is_dir() && (is_lines || entry.depth() == 0))
                    .then(|| Ok(entry.into_path()))
            }
            // A link that leads back up holds nothing new.
            Err(error) => Some(Err((error.path().unwrap_or(path).to_owned(), error.into_io_error()?))),
        },
    )
}

/// Reads up to the file's first message. Its place does not tell: older clients keep subagents beside sessions.
pub fn identify(path: &Path) -> io::Result<Identity> {
    let (file, size) = files::open(path)?;
    let modified = file.metadata()?.modified().ok();
    let session = |cwd| Identity::Session { cwd, size, modified };
    let named_as_agent = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"));
    let mut identity = if size == 0 { session(String::new()) } else { Identity::Foreign };
    let _ = lines::for_each(&file, 0..size, |_, line| {
        match line.bytes().map_or(Sign::None, kinds::sign) {
            Sign::Record if matches!(identity, Identity::Foreign) => identity = session(String::new()),
            Sign::None | Sign::Record => {}
            // Some clients open a session's own file with a subagent's messages.
            Sign::Message { by_subagent: true, .. } if !named_as_agent => identity = Identity::Subagent,
            Sign::Message { cwd, by_subagent } => {
                identity = if by_subagent { Identity::Subagent } else { session(cwd) };
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(identity)
}
