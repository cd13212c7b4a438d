//! What a session keeps outside its project, for its owner only: earlier contents of the files that
//! it changed. In the project, an archive or an image would take them along.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use harness_core::model::hash::{Hash, Version};
use harness_core::read::change::Content;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::host::json;
use crate::sys::{files, private, user};

/// The journal of what is accepted outside any session.
pub const TERMINAL: &str = "terminal";

const LABEL: &str = "label.json";

pub struct Shelf {
    /// `None` if the user has no home.
    folder: Option<PathBuf>,
    root: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Label {
    project: PathBuf,
    /// The time of the first entry in the journal of a live session. It shows when that journal is
    /// gone.
    journal: Option<Timestamp>,
}

impl Shelf {
    /// It is named for the session alone, so that it goes with a project that is moved.
    pub fn of(root: &Path, session: &str) -> Self {
        let name = match session {
            TERMINAL => format!(
                "{session}-{}",
                Hash::of(root.as_os_str().as_encoded_bytes())
                    .digits()
                    .unwrap_or_default()
            ),
            _ => session.to_owned(),
        };
        Self {
            folder: shelves().map(|shelves| shelves.join(name)),
            root: root.to_owned(),
        }
    }

    /// Every shelf of the user's, whatever its project.
    pub fn all() -> Vec<Self> {
        let Some(Ok(entries)) = shelves().map(fs::read_dir) else {
            return Vec::new();
        };
        let mut all = Vec::new();
        for entry in entries.flatten() {
            let mut shelf = Self {
                folder: Some(entry.path()),
                root: PathBuf::new(),
            };
            if let Some(label) = shelf.label() {
                shelf.root = label.project;
            }
            all.push(shelf);
        }
        all
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_of(&self, root: &Path) -> bool {
        self.root == root
    }

    pub fn session(&self) -> Option<&str> {
        self.folder.as_ref()?.file_name()?.to_str()
    }

    /// Names some content, and keeps it if that can be done. From a sandbox it cannot; the content
    /// is then opaque.
    pub fn keep(&self, content: &Content) -> Version {
        let version = content.version();
        self.keep_as(&version, content);
        version
    }

    /// As [`Self::keep`], for content whose version is already known.
    pub fn keep_as(&self, version: &Version, content: &Content) {
        if let Some(path) = self.object(version)
            && let Some(bytes) = content.bytes()
            && !path
                .metadata()
                .is_ok_and(|meta| meta.len() == bytes.len() as u64)
        {
            if !path.with_file_name(LABEL).exists() {
                self.note_journal(None);
            }
            // No temporary file is needed: a reader checks the hash, and a write that was cut short
            // is made again.
            let mut options = private::options();
            let opened = options.write(true).create(true).truncate(false).open(path);
            let _ = opened.and_then(|mut file| file.write_all(bytes));
        }
    }

    /// 0 if the content is not kept.
    pub fn size(&self, version: &Version) -> u64 {
        let meta = self.object(version).and_then(|path| path.metadata().ok());
        meta.map_or(0, |meta| meta.len())
    }

    pub fn content(&self, version: &Version) -> Content {
        let Some(hash) = version else {
            return Content::Absent;
        };
        let bytes = self
            .object(version)
            .and_then(|path| files::read(&path).ok().flatten());
        match bytes {
            Some(bytes) if Hash::of(&bytes) == *hash => Content::Bytes(bytes),
            _ => Content::Opaque(hash.clone()),
        }
    }

    pub fn note_journal(&self, journal: Option<Timestamp>) -> Option<()> {
        let folder = self.folder.as_ref()?;
        private::folder(&user::state_folder()?)
            .and_then(|()| private::folder(folder))
            .ok()?;
        let label = serde_json::to_vec(&Label {
            project: self.root.clone(),
            journal,
        })
        .ok()?;
        private::replace(&folder.join(LABEL), &label).ok()
    }

    /// When the live session's journal in this project was begun.
    pub fn journal(&self) -> Option<Timestamp> {
        self.label()
            .filter(|label| label.project == self.root)?
            .journal
    }

    /// Notes that a call begins now, by the clock that gives files their times. Says whether the
    /// shelf is in use.
    pub fn note_start(&self, call: &str) -> bool {
        self.start_mark(call)
            .is_some_and(|mark| fs::File::create(mark).is_ok())
    }

    pub fn take_start(&self, call: &str) -> Option<SystemTime> {
        let mark = self.start_mark(call)?;
        let at = mark.metadata().ok()?.modified().ok();
        let _ = fs::remove_file(mark);
        at
    }

    pub fn used_at(&self) -> Option<SystemTime> {
        self.folder.as_ref()?.metadata().ok()?.modified().ok()
    }

    pub fn is_unused_for(&self, span: Duration) -> bool {
        self.used_at()
            .is_some_and(|at| at.elapsed().is_ok_and(|age| age > span))
    }

    pub fn clear(&self) {
        if let Some(folder) = &self.folder {
            let _ = fs::remove_dir_all(folder);
        }
    }

    fn label(&self) -> Option<Label> {
        json::from_bytes(&files::read(&self.folder.as_ref()?.join(LABEL)).ok()??)
    }

    fn object(&self, version: &Version) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(version.as_ref()?.digits()?))
    }

    fn start_mark(&self, call: &str) -> Option<PathBuf> {
        Some(
            self.object(&Some(Hash::of(call.as_bytes())))?
                .with_extension("began"),
        )
    }
}

fn shelves() -> Option<PathBuf> {
    Some(user::state_folder()?.join("contents"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_content_that_was_cut_short_is_not_trusted_and_is_written_again() {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join(LABEL), "").unwrap();
        let shelf = Shelf {
            folder: Some(scratch.path().to_owned()),
            root: PathBuf::new(),
        };
        let content = Content::Bytes(b"x = 1".to_vec());
        let version = content.version();
        fs::write(shelf.object(&version).unwrap(), "x =").unwrap();
        assert_eq!(shelf.content(&version).bytes(), None);
        shelf.keep(&content);
        assert_eq!(shelf.content(&version), content);
    }
}
