//! The project's files as a tree that can be read and listed. The same rules can then judge the
//! disk, the disk before a change, and a sample in memory.

use std::collections::{BTreeMap, BTreeSet};

use harness_core::read::change::{Content, FileChange};

/// The project's files, by their paths from its root. Names match in any case, as on the systems
/// that 1C runs on.
pub trait Tree: Sync {
    fn read(&self, file: &str) -> Content;
    /// What lies directly in a folder, in order of name.
    fn list(&self, folder: &str) -> Vec<FolderEntry>;
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
}

impl FolderEntry {
    /// The entry of `folder` that is `file` or holds it.
    pub fn towards(folder: &str, file: &str) -> Option<Self> {
        let inner = if folder.is_empty() {
            file
        } else {
            file.strip_prefix(folder)?.strip_prefix('/')?
        };
        Some(Self {
            name: inner.split('/').next()?.to_owned(),
            is_folder: inner.contains('/'),
        })
    }
}

/// A tree as it was before some changes.
pub struct TreeBefore<'a> {
    pub now: &'a dyn Tree,
    pub changes: BTreeMap<&'a str, &'a FileChange>,
}

impl Tree for TreeBefore<'_> {
    fn read(&self, file: &str) -> Content {
        match self.changes.get(file) {
            Some(change) => change.before.clone(),
            None => self.now.read(file),
        }
    }

    fn list(&self, folder: &str) -> Vec<FolderEntry> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let below = self
            .changes
            .range(prefix.as_str()..)
            .take_while(|(file, _)| file.starts_with(&prefix));
        let mut entries: BTreeSet<FolderEntry> = self.now.list(folder).into_iter().collect();
        for (file, change) in below {
            let Some(entry) = FolderEntry::towards(folder, file) else {
                continue;
            };
            if change.before != Content::Absent {
                entries.insert(entry);
            } else if !entry.is_folder {
                entries.remove(&entry);
            }
        }
        entries.into_iter().collect()
    }
}
