//! Which of the changes in a transcript git would see.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use harness_core::model::path;
use harness_core::model::turn::{EventKind, TranscriptChange};
use harness_core::read::turn::Turn;

use crate::sys::git::Git;

/// Each question costs a process, so all of a turn's files are asked about at once, and none twice.
#[derive(Default)]
pub struct Ignored(RefCell<HashMap<PathBuf, bool>>);

impl Ignored {
    /// Whether git would see the change. If the project is not on this disk, nothing says
    /// otherwise.
    pub fn lets_through(&self, turn: &Turn, change: &TranscriptChange) -> bool {
        let root = Path::new(&turn.root);
        let place = root.join(&change.path);
        let mut known = self.0.borrow_mut();
        if !known.contains_key(&place) && root.is_dir() {
            let files = changed_code(turn);
            let ignored = Git::ignored_among(root, &files);
            for file in files {
                known.insert(root.join(file), ignored.contains(file));
            }
        }
        known.get(&place) != Some(&true)
    }
}

fn changed_code(turn: &Turn) -> Vec<&str> {
    let mut files = Vec::new();
    for event in &turn.events {
        if let EventKind::Change(change) = &event.kind
            && change.is_code
            && !path::is_absolute(&change.path)
        {
            files.push(change.path.as_str());
        }
    }
    files
}
