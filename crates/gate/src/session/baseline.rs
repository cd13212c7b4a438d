//! What the work tree held before a command: HEAD, and the hashes of the files that differed from
//! it. Only files that hold tests are copied, since most of these files are the person's and will
//! never be touched.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use harness_core::model::event::{Baseline, Files};
use harness_core::model::hash::Version;
use harness_core::model::path;
use harness_core::read::change::Content;
use harness_core::read::file_kind;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Session;
use super::journal::shelf::Shelf;
use crate::check::checker::Checker;
use crate::check::weakened;
use crate::host::json;
use crate::sys::git::output::GitStatus;
use crate::sys::git::{self, Git};
use crate::sys::{scan, worktree};

/// Past either limit a file is noted by its size and time.
const MAX_HASHED_FILES: usize = 2000;
const MAX_HASHED_BYTES: u64 = 32 * 1024 * 1024;
/// Without a copy, nothing would show which tests a script took out of a file that git does not
/// have.
const MAX_KEPT_TEST_FILES: usize = 100;

/// Whether the name leaves room for code. A scan must seek no file that the baseline passes over,
/// or the person's dirt in it would be taken for the session's.
pub fn is_watched(checker: &dyn Checker, file: &str) -> bool {
    file_kind::is_code(file) || file_kind::may_be_script(file) || checker.may_own(file)
}

/// Outside a repository, every file differs.
pub fn take(session: &Session) -> Result<Baseline> {
    let git = Git::around(&session.root);
    let known = known_large_files(session);
    let mut status = match &git {
        Some(git) => git.status_without(&Vec::from_iter(known.keys()))?,
        None => GitStatus {
            dirty: scan::all(&session.root, "").files,
            ..GitStatus::default()
        },
    };
    if let Some(git) = git.filter(Git::may_filter) {
        let tracked = git.tracked()?;
        let mut watched: Vec<&str> = tracked.iter().map(String::as_str).collect();
        watched.retain(|file| is_watched(session.kit.checker, file));
        status.dirty.extend(git.filtered(&watched));
    }
    status
        .dirty
        .retain(|file| is_watched(session.kit.checker, file) && !known.contains_key(file));
    let mut versions = versions_of(session, status.dirty);
    versions.extend(known);
    let mut dirty = None;
    if !versions.is_empty() {
        dirty = shelve(&session.shelf, &versions)?;
    }
    Ok(Baseline {
        head: status.head,
        dirty,
        ignored: shelve(&session.shelf, &status.ignored)?,
    })
}

/// The session's files that are too large to hold, and are as it last saw them. Git and we would
/// each hash them again.
fn known_large_files(session: &Session) -> Files {
    let mut known = Files::new();
    for (path, file) in &session.ledger().files {
        if file.checkout.is_none()
            && worktree::size(&session.root, path) > worktree::MAX_FILE_BYTES
            && session.is_as_last_seen(path, file)
        {
            known.insert(path.clone(), file.found.clone());
        }
    }
    known
}

fn versions_of(session: &Session, files: Vec<String>) -> Files {
    let root = &session.root;
    let mut kept = 0;
    let mut versions = Files::new();
    let mut bytes_read = 0;
    for file in files {
        let has_room = versions.len() < MAX_HASHED_FILES && bytes_read < MAX_HASHED_BYTES;
        let content = if has_room {
            worktree::read(root, &file)
        } else {
            worktree::unread(root, &file)
        };
        bytes_read += match content.bytes() {
            Some(bytes) => bytes.len() as u64,
            None if content == Content::Absent => 0,
            None => worktree::MAX_FILE_BYTES,
        };
        let version = content.version();
        if kept < MAX_KEPT_TEST_FILES && weakened::holds_tests(&file, &content) {
            session.shelf.keep_as(&version, &content);
            kept += 1;
        }
        versions.insert(file, version);
    }
    versions
}

fn shelve(shelf: &Shelf, list: &impl Serialize) -> Result<Version> {
    Ok(shelf.keep(&Content::Bytes(serde_json::to_vec(list)?)))
}

fn unshelve<T: DeserializeOwned>(shelf: &Shelf, list: &Version) -> Option<T> {
    json::from_bytes(shelf.content(list).bytes()?)
}

/// What a scan can leave out.
pub fn ignored(session: &Session) -> BTreeSet<String> {
    let noted = session
        .ledger()
        .baseline
        .as_ref()
        .and_then(|baseline| unshelve(&session.shelf, &baseline.ignored));
    noted.unwrap_or_else(|| scan::ignored(&session.root))
}

/// A baseline, opened for questions.
pub struct Earlier<'a> {
    root: &'a Path,
    shelf: &'a Shelf,
    head: Option<String>,
    pub dirty: Files,
}

impl<'a> Earlier<'a> {
    /// Without a baseline, the present HEAD stands in for one.
    pub fn open(session: &'a Session, baseline: Option<&Baseline>) -> Self {
        Self::at(&session.root, &session.shelf, baseline)
    }

    pub fn at(root: &'a Path, shelf: &'a Shelf, baseline: Option<&Baseline>) -> Self {
        let mut earlier = Self {
            root,
            shelf,
            head: Some("HEAD".to_owned()),
            dirty: Files::new(),
        };
        if let Some(baseline) = baseline {
            earlier.head.clone_from(&baseline.head);
            earlier.dirty = unshelve(shelf, &baseline.dirty).unwrap_or_default();
        }
        earlier
    }

    /// What each file held.
    pub fn contents(&self, files: &[&str]) -> Result<Vec<Content>> {
        let mut contents = Vec::new();
        for file in files {
            contents.push(match self.dirty.get(*file) {
                Some(version) => self.shelf.content(version),
                None => Content::Absent,
            });
        }
        for (top, mut held) in git::by_repository(self.root, files) {
            let Some((git, head)) = self.repository(top) else {
                continue;
            };
            held.retain(|(at, _)| !self.dirty.contains_key(files[*at]));
            let inner_paths: Vec<&str> = held.iter().map(|(_, inner)| *inner).collect();
            for ((at, _), committed) in held.iter().zip(git.contents(head, &inner_paths)?) {
                contents[*at] = committed;
            }
        }
        Ok(contents)
    }

    /// The files that were in these folders, or in a folder inside them that is gone, and are no
    /// longer there.
    pub fn missing_from(&self, folders: &[String]) -> Vec<String> {
        let mut missing = Vec::new();
        for file in self.dirty.keys() {
            if folders.iter().any(|folder| path::is_below(file, folder)) && self.is_gone(file) {
                missing.push(file.clone());
            }
        }
        // The repository that holds a folder's files is that of any name in it.
        let names: Vec<String> = folders
            .iter()
            .map(|folder| path::join(folder, "*"))
            .collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        for (top, held) in git::by_repository(self.root, &names) {
            let inner_folders: Vec<String> = held
                .iter()
                .map(|(_, inner)| path::parent(inner).to_owned())
                .collect();
            missing.extend(self.committed_and_gone(top, &inner_folders));
        }
        missing
    }

    /// `folders` are given from `top`, the folder of their repository.
    fn committed_and_gone(&self, top: &str, folders: &[String]) -> Vec<String> {
        let Some((git, head)) = self.repository(top) else {
            return Vec::new();
        };
        let mut gone = git.entries(head, folders, false).unwrap_or_default();
        gone.retain(|entry| self.is_gone(&path::join(top, entry)));
        if gone.is_empty() {
            return Vec::new();
        }
        gone.extend(git.entries(head, &gone, true).unwrap_or_default());
        let left_out = git.left_out();
        gone.retain(|file| !left_out.contains(file));
        gone.iter().map(|file| path::join(top, file)).collect()
    }

    /// The repository in this folder, and its commit at the baseline. A submodule or another
    /// checkout is taken to have been at its present HEAD.
    fn repository(&self, top: &str) -> Option<(Git, &str)> {
        let head = if top.is_empty() {
            self.head.as_deref()?
        } else {
            "HEAD"
        };
        Some((Git::around(&self.root.join(top))?, head))
    }

    fn is_gone(&self, file: &str) -> bool {
        self.root.join(file).symlink_metadata().is_err()
    }
}
