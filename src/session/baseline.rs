//! What the work tree held before a command: HEAD, and the files that differed from it.

use std::path::Path;

use anyhow::Result;

use super::Session;
use super::journal::store::Store;
use crate::check::checker::Checker;
use crate::model::event::{Baseline, Files};
use crate::model::hash::Hash;
use crate::model::path;
use crate::read::change::Content;
use crate::read::file_kind;
use crate::sys::git::Git;
use crate::sys::worktree;

/// Past either limit a dirty file is noted, but its content is not kept.
const MAX_KEPT_FILES: usize = 300;
const MAX_KEPT_BYTES: usize = 16 * 1024 * 1024;

/// Whether the name leaves room for code. A scan must seek no file that the baseline passes over, or the person's
/// dirt in it would be taken for the session's.
pub fn is_watched(checker: &dyn Checker, file: &str) -> bool {
    file_kind::is_code(file) || file_kind::may_be_script(file) || checker.may_own(file)
}

/// Takes a baseline; `None` outside a repository.
pub fn take(session: &Session) -> Result<Option<Baseline>> {
    let (root, store) = (&session.root, &session.journal.store);
    let Some(git) = Git::around(root) else { return Ok(None) };
    let status = git.status()?;
    store.prepare()?;
    let (mut dirty, mut kept_bytes) = (Files::new(), 0);
    for file in status.dirty.into_iter().filter(|file| is_watched(session.kit.checker, file)) {
        let room = dirty.len() < MAX_KEPT_FILES && kept_bytes < MAX_KEPT_BYTES;
        let unread = || Content::Opaque(Hash::of(file.as_bytes()));
        let content = if room || !root.join(&file).exists() { worktree::read(root, &file) } else { unread() };
        kept_bytes += content.bytes().map_or(0, <[u8]>::len);
        dirty.insert(file, store.keep(&content)?);
    }
    let dirty =
        if dirty.is_empty() { None } else { store.keep(&Content::Bytes(serde_json::to_vec(&dirty)?))? };
    Ok(Some(Baseline { head: status.head, dirty }))
}

/// A baseline, opened for questions.
pub struct Earlier<'a> {
    root: &'a Path,
    store: &'a Store,
    commit: Option<(Git, String)>,
    dirty: Files,
}

impl<'a> Earlier<'a> {
    /// Without a baseline, the present HEAD stands in for one.
    pub fn open(root: &'a Path, store: &'a Store, baseline: Option<&Baseline>) -> Self {
        let head = baseline.map_or(Some("HEAD".to_owned()), |baseline| baseline.head.clone());
        let list = baseline.map(|baseline| store.content(&baseline.dirty));
        let dirty = list.and_then(|list| serde_json::from_slice(list.bytes()?).ok()).unwrap_or_default();
        Self { root, store, commit: Git::around(root).zip(head), dirty }
    }

    /// What each file held. Without git, every file is new.
    pub fn contents(&self, files: &[&str]) -> Result<Vec<Content>> {
        let clean: Vec<&str> = files.iter().copied().filter(|file| !self.dirty.contains_key(*file)).collect();
        let committed = self.commit.as_ref().map(|(git, head)| git.contents(head, &clean)).transpose()?;
        let mut committed = committed.unwrap_or_default().into_iter();
        let content = |file: &&str| match self.dirty.get(*file) {
            Some(version) => self.store.content(version),
            None => committed.next().unwrap_or(Content::Absent),
        };
        Ok(files.iter().map(content).collect())
    }

    /// The files that were in these folders, or in a folder inside them that is gone, and are no longer there.
    pub fn missing_from(&self, folders: &[String]) -> Vec<String> {
        let gone = |file: &String| self.root.join(file).symlink_metadata().is_err();
        let below = |file: &&String| folders.iter().any(|folder| path::is_below(file, folder));
        let mut missing: Vec<String> =
            self.dirty.keys().filter(below).filter(|file| gone(file)).cloned().collect();
        if let Some((git, head)) = &self.commit {
            let entries = |folders: &[String], deep| git.entries(head, folders, deep).unwrap_or_default();
            let mut lost: Vec<String> = entries(folders, false).into_iter().filter(gone).collect();
            lost.extend(entries(&lost, true));
            let left_out = if lost.is_empty() { Default::default() } else { git.left_out() };
            missing.extend(lost.into_iter().filter(|file| !left_out.contains(file)));
        }
        missing
    }
}
