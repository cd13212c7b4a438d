//! Where a path really leads: through links, and into the project's other checkouts.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use harness_core::model::change::How;
use harness_core::model::path;
use harness_core::read::effect::{CallEffect, PathChange};

use crate::sys::git;

pub struct Places<'a> {
    root: &'a Path,
    /// Each by its path from the root if it lies there, and otherwise by its absolute one.
    checkouts: OnceLock<Vec<String>>,
}

impl<'a> Places<'a> {
    pub fn of(root: &'a Path) -> Self {
        Self {
            root,
            checkouts: OnceLock::new(),
        }
    }

    /// The effect under the name that the ledger knows its file by; `None` if the file is not the
    /// project's.
    pub fn resolve(&self, effect: CallEffect) -> Option<CallEffect> {
        let (CallEffect::Change(change) | CallEffect::Outside(change)) = &effect else {
            return Some(effect);
        };
        if let Some(real) = self.real_place(change) {
            let path = self.name_of_real(&real.to_string_lossy());
            if !path::is_absolute(&path) || self.checkout_of(&path).is_some() {
                let how = change.how;
                return Some(CallEffect::Change(PathChange { path, how }));
            }
        }
        matches!(effect, CallEffect::Change(_)).then_some(effect)
    }

    fn real_place(&self, change: &PathChange) -> Option<PathBuf> {
        let place = self.root.join(&change.path);
        // Deleting a link leaves its target alone.
        if change.how != How::Deleted
            && let Ok(target) = place.canonicalize()
        {
            return Some(target);
        }
        let folder = place.parent()?.canonicalize().ok()?;
        Some(folder.join(place.file_name()?))
    }

    /// The other checkout that holds this file or folder.
    pub fn checkout_of(&self, place: &str) -> Option<&str> {
        let all = self.checkouts.get_or_init(|| {
            git::other_checkouts(self.root)
                .iter()
                .map(|top| self.name(top))
                .collect()
        });
        all.iter()
            .map(String::as_str)
            .filter(|top| path::is_below(place, top))
            .max_by_key(|top| top.len())
    }

    /// The file's path from the top of its own checkout, which is what tells its kind.
    pub fn inner<'b>(&self, file: &'b str) -> &'b str {
        self.checkout_of(file)
            .and_then(|top| file.get(top.len() + 1..))
            .unwrap_or(file)
    }

    /// As [`Self::name`], for a path without links. A root that such a path starts with has no
    /// links either.
    fn name_of_real(&self, real: &str) -> String {
        path::within(&self.root.to_string_lossy(), real).unwrap_or_else(|| self.name(real))
    }

    /// The path from the root if the place lies there, and otherwise its absolute path.
    pub fn name(&self, absolute: &str) -> String {
        let root = self
            .root
            .canonicalize()
            .unwrap_or_else(|_| self.root.to_owned());
        let absolute = path::join("", absolute);
        path::within(&root.to_string_lossy(), &absolute).unwrap_or(absolute)
    }
}
