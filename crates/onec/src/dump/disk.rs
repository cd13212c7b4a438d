//! The project's files on disk, as a [`Tree`].

use std::fs;
use std::path::Path;

use harness_core::model::path;
use harness_core::read::change::Content;
use harness_gate::sys::worktree;

use super::tree::{FolderEntry, Tree};
use crate::bsl::name;

pub struct Disk<'a> {
    pub root: &'a Path,
}

impl Disk<'_> {
    /// The path as the disk spells it. Git on Windows misses a rename that only changes case, so a
    /// checkout on Linux may differ in case from the names inside its files.
    fn respelled(&self, file: &str) -> Option<String> {
        let mut known = file;
        while !known.is_empty() && !self.root.join(known).exists() {
            known = path::parent(known);
        }
        file[known.len()..]
            .split('/')
            .filter(|part| !part.is_empty())
            .try_fold(known.to_owned(), |folder, part| {
                let entry = self
                    .entries(&folder)?
                    .into_iter()
                    .find(|entry| name::same(&entry.name, part))?;
                Some(path::join(&folder, &entry.name))
            })
    }

    fn entries(&self, folder: &str) -> Option<Vec<FolderEntry>> {
        let entries = read_folder(&self.root.join(folder))?.map(|found| FolderEntry {
            name: found.file_name().to_string_lossy().into_owned(),
            // A link counts as a file, so that no walk goes round in a circle.
            is_folder: found.file_type().is_ok_and(|kind| kind.is_dir()),
        });
        Some(entries.collect())
    }
}

impl Tree for Disk<'_> {
    fn read(&self, file: &str) -> Content {
        match worktree::read(self.root, file) {
            Content::Absent => self.respelled(file).map_or(Content::Absent, |respelled| {
                worktree::read(self.root, &respelled)
            }),
            content => content,
        }
    }

    fn list(&self, folder: &str) -> Vec<FolderEntry> {
        let mut entries = self
            .entries(folder)
            .or_else(|| self.entries(&self.respelled(folder)?))
            .unwrap_or_default();
        entries.sort_unstable();
        entries
    }
}

/// The entries of a folder, read lazily and in the disk's own order.
pub(super) fn read_folder(folder: &Path) -> Option<impl Iterator<Item = fs::DirEntry> + use<>> {
    Some(fs::read_dir(folder).ok()?.flatten())
}
