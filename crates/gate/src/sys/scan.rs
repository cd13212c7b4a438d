//! Finds what was touched in the work tree since a moment, from the times that the file system
//! keeps.
//!
//! Git says which folders to leave out. It cannot say when a file changed, and so whose change that
//! was; and it takes a file for unchanged that keeps its size and time within one second.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;

use harness_core::read::file_kind;

use super::git::Git;
use super::worktree::touched_at;

/// In a tree this small, threads cost more than they save.
const FOLDERS_BEFORE_THREADS: usize = 32;

#[derive(Debug, Default)]
pub struct Touched {
    pub files: Vec<String>,
    /// Folders that gained or lost an entry.
    pub folders: Vec<String>,
}

type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

struct Scan<'a> {
    root: &'a Path,
    since: SystemTime,
    ignored: &'a BTreeSet<String>,
    wanted: Wanted<'a>,
    found: Mutex<Touched>,
}

struct Folder {
    path: String,
    /// This folder, or one above it, was moved here. A move does not change the times of the files
    /// inside.
    moved: bool,
}

/// Every file and folder in `start` and below it that git does not ignore.
pub fn all(root: &Path, start: &str) -> Touched {
    below(root, start, SystemTime::UNIX_EPOCH, &ignored(root), &|_| {
        true
    })
}

pub fn ignored(root: &Path) -> BTreeSet<String> {
    Git::around(root)
        .and_then(|git| git.all_ignored().ok())
        .unwrap_or_default()
}

/// What was touched in `start` and below it, submodules included. Other repositories are passed
/// over.
pub fn below(
    root: &Path,
    start: &str,
    since: SystemTime,
    ignored: &BTreeSet<String>,
    wanted: Wanted,
) -> Touched {
    let scan = Scan {
        root,
        since,
        ignored,
        wanted,
        found: Mutex::default(),
    };
    let mut waiting = vec![Folder {
        path: start.to_owned(),
        moved: false,
    }];
    for _ in 0..FOLDERS_BEFORE_THREADS {
        let Some(folder) = waiting.pop() else { break };
        waiting.extend(scan.visit(folder));
    }
    if !waiting.is_empty() {
        rayon::in_place_scope(|scope| scan.spread(scope, waiting));
    }
    let mut found = scan.found.into_inner().unwrap_or_default();
    found.files.sort_unstable();
    found
}

impl<'a> Scan<'a> {
    fn spread(&'a self, scope: &rayon::Scope<'a>, folders: Vec<Folder>) {
        for folder in folders {
            scope.spawn(move |scope| self.spread(scope, self.visit(folder)));
        }
    }

    /// Notes what was touched in one folder, and returns the folders in it.
    fn visit(&self, Folder { path, moved }: Folder) -> Vec<Folder> {
        let place = self.root.join(&path);
        let entries = named_entries(&place);
        if !path.is_empty() && self.is_passed_over(&path, &entries) {
            return Vec::new();
        }
        let recent_meta = place.metadata().ok().filter(|meta| self.is_recent(meta));
        let has_new_listing = recent_meta
            .as_ref()
            .is_some_and(|meta| meta.modified().is_ok_and(|at| at >= self.since));
        // A folder that was touched, but gained or lost no entry, was moved.
        let moved = moved || (recent_meta.is_some() && !has_new_listing && !path.is_empty());
        let mut files = Vec::new();
        let mut folders = Vec::new();
        for (name, entry) in &entries {
            let child = if path.is_empty() {
                name.clone()
            } else {
                format!("{path}/{name}")
            };
            let Ok(kind) = entry.file_type() else {
                continue;
            };
            if kind.is_dir() && !file_kind::is_foreign(&child) && !self.ignored.contains(&child) {
                folders.push(Folder { path: child, moved });
            } else if (kind.is_file() || kind.is_symlink() && entry.path().is_file())
                && (moved || entry.metadata().is_ok_and(|meta| self.is_recent(&meta)))
                && (self.wanted)(&child)
                && !self.ignored.contains(&child)
            {
                files.push(child);
            }
        }
        if (has_new_listing || !files.is_empty())
            && let Ok(mut found) = self.found.lock()
        {
            found.files.append(&mut files);
            if has_new_listing {
                found.folders.push(path);
            }
        }
        folders
    }

    fn is_recent(&self, meta: &Metadata) -> bool {
        touched_at(meta) >= self.since
    }

    /// Whether the folder is a virtual environment, a cache or another repository.
    fn is_passed_over(&self, path: &str, entries: &[(String, fs::DirEntry)]) -> bool {
        entries.iter().any(|(name, _)| match name.as_str() {
            "pyvenv.cfg" | "CACHEDIR.TAG" => true,
            ".git" => !Git::is_submodule(self.root, path),
            _ => false,
        })
    }
}

/// The entries of a folder whose names are UTF-8.
fn named_entries(folder: &Path) -> Vec<(String, fs::DirEntry)> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)))
        .collect()
}
