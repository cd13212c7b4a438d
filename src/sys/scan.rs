//! Finds what was touched in the work tree since a moment, from the file system's own times.
//!
//! This asks less than `git status`: it reads no index and compares no content.

use std::fs::{self, Metadata};
use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;

use super::ignored::Ignores;
use super::worktree::touched_at;
use crate::read::file_kind;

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
    wanted: Wanted<'a>,
    found: Mutex<Touched>,
}

struct Folder {
    path: String,
    ignores: Ignores,
    /// It, or a folder above it, was moved here, which leaves no mark on what is inside.
    moved: bool,
}

/// What was touched in `start` and below it. Ignored files, links and other repositories inside the project are passed over.
pub fn below(root: &Path, start: &str, since: SystemTime, wanted: Wanted) -> Touched {
    let scan = Scan { root, since, wanted, found: Mutex::default() };
    let mut ignores = Ignores::at_root(root);
    start.match_indices('/').for_each(|(end, _)| ignores.enter(root, &start[..end]));
    let mut waiting = vec![Folder { path: start.to_owned(), ignores, moved: false }];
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
    fn visit(&self, Folder { path, mut ignores, moved }: Folder) -> Vec<Folder> {
        let place = self.root.join(&path);
        let named = |entry: fs::DirEntry| Some((entry.file_name().into_string().ok()?, entry));
        let entries: Vec<_> =
            fs::read_dir(&place).into_iter().flatten().flatten().filter_map(named).collect();
        let holds = |wanted: &str| !path.is_empty() && entries.iter().any(|(name, _)| name == wanted);
        if [".git", "pyvenv.cfg", "CACHEDIR.TAG"].into_iter().any(holds) {
            return Vec::new();
        }
        if holds(".gitignore") {
            ignores.enter(self.root, &path);
        }
        let recent = |meta: &Metadata| touched_at(meta) >= self.since;
        let own = place.metadata().ok().filter(recent);
        let relisted = own.as_ref().is_some_and(|meta| meta.modified().is_ok_and(|at| at >= self.since));
        let moved = moved || (own.is_some() && !relisted && !path.is_empty());
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for (name, entry) in &entries {
            let child = if path.is_empty() { name.clone() } else { format!("{path}/{name}") };
            let Ok(kind) = entry.file_type() else { continue };
            if kind.is_dir() && !file_kind::is_foreign(&child) && !ignores.hide(&child, true) {
                folders.push(Folder { path: child, ignores: ignores.clone(), moved });
            } else if kind.is_file()
                && (moved || entry.metadata().is_ok_and(|meta| recent(&meta)))
                && (self.wanted)(&child)
                && !ignores.hide(&child, false)
            {
                files.push(child);
            }
        }
        if let Some(mut found) = (relisted || !files.is_empty()).then(|| self.found.lock().ok()).flatten() {
            found.files.append(&mut files);
            found.folders.extend(relisted.then_some(path));
        }
        folders
    }
}
