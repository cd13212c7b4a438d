//! The files that a call may have changed: those that it names, and those that were written while
//! it ran.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use anyhow::Result;
use harness_core::model::activity::Stash;
use harness_core::model::call::{Call, Edit, Original, Patch};
use harness_core::model::change::How;
use harness_core::model::path;
use harness_core::read::change::Content;
use harness_core::read::effect::{CallEffect, Writer};
use harness_core::read::file_kind;

use super::Observer;
use crate::session::baseline;
use crate::sys::git::{self, Git};
use crate::sys::{scan, worktree};

pub struct Suspect {
    /// The index of the effect that may have changed the file.
    pub step: usize,
    /// The call names the file. Otherwise only the file's time speaks against it.
    pub is_named: bool,
    pub before: Option<Content>,
}

/// For each kind of writer, the index of the first effect in which it may have written files that
/// are not named.
#[derive(Default)]
pub struct FirstSteps {
    script: Option<usize>,
    pub git: Option<usize>,
    pub formatter: Option<usize>,
}

impl Observer<'_> {
    pub(super) fn suspects(
        &self,
        call: &Call,
        effects: &[CallEffect],
        edit: Option<&Edit>,
        first: &FirstSteps,
    ) -> Result<BTreeMap<String, Suspect>> {
        let mut suspects = self.named(effects, edit);
        let Some(step) = first.script else {
            return Ok(suspects);
        };
        // What a stash brings back is in neither HEAD nor the index, so nothing tells it from a
        // script's work.
        if effects.contains(&CallEffect::Stash(Stash::Back)) {
            return Ok(suspects);
        }
        let mut touched = self.touched(call, effects);
        if first.git.is_some() {
            touched = self.unlike_the_index(&touched)?;
        }
        for file in touched {
            suspects.entry(file).or_insert(Suspect {
                step,
                is_named: false,
                before: None,
            });
        }
        Ok(suspects)
    }

    pub(super) fn first_steps(&self, effects: &[CallEffect]) -> FirstSteps {
        let mut first = FirstSteps::default();
        for (step, effect) in effects.iter().enumerate() {
            let slot = match self.writer(effect) {
                Some(Writer::Script) => &mut first.script,
                Some(Writer::VersionControl) => &mut first.git,
                Some(Writer::Formatter) => &mut first.formatter,
                None => continue,
            };
            slot.get_or_insert(step);
        }
        first
    }

    /// Who may have written files that the effect does not name one by one.
    fn writer(&self, effect: &CallEffect) -> Option<Writer> {
        match effect {
            CallEffect::Unseen(writer) => Some(*writer),
            CallEffect::Change(change) if change.how == How::Restored => {
                Some(Writer::VersionControl)
            }
            CallEffect::Change(change) if self.may_be_many_files(&change.path) => {
                Some(Writer::Script)
            }
            _ => None,
        }
    }

    fn may_be_many_files(&self, path: &str) -> bool {
        if let Ok(meta) = self.session.root.join(path).metadata() {
            return meta.is_dir();
        }
        path.contains(['*', '?', '[', '{']) || !file_kind::is_code(path)
    }

    fn named(&self, effects: &[CallEffect], edit: Option<&Edit>) -> BTreeMap<String, Suspect> {
        let mut suspects = BTreeMap::new();
        for (step, effect) in effects.iter().enumerate() {
            let CallEffect::Change(change) = effect else {
                continue;
            };
            let is_followed =
                self.session.is_adopted() || self.session.kit.checker.may_own(&change.path);
            if is_followed && change.how != How::Restored {
                let suspect = Suspect {
                    step,
                    is_named: true,
                    before: edit.and_then(original),
                };
                suspects.insert(change.path.clone(), suspect);
            }
        }
        suspects
    }

    /// A scan runs on several threads, so it gets a test that borrows nothing of the observer.
    fn sought(&self) -> impl Fn(&str) -> bool + Sync + use<> {
        let checker = self.session.kit.checker;
        let is_adopted = self.session.is_adopted();
        move |file| checker.may_own(file) || is_adopted && baseline::is_watched(checker, file)
    }

    /// The files that were written or removed since the call began, in the project and in the
    /// checkouts that it ran in.
    fn touched(&self, call: &Call, effects: &[CallEffect]) -> Vec<String> {
        let session = self.session;
        let Some(since) = self.since else {
            return Vec::new();
        };
        if !session.is_watched() && !session.kit.checker.is_project(&session.root) {
            return Vec::new();
        }
        let ignored = baseline::ignored(session);
        let touched = scan::below(&session.root, "", since, &ignored, &self.sought());
        let mut files = touched.files;
        if !touched.folders.is_empty() {
            files.extend(self.removed_from(&touched.folders));
        }
        let mut folders = BTreeSet::from([self.places.name(call.cwd.as_str())]);
        folders.extend(
            effects
                .iter()
                .filter_map(CallEffect::run)
                .map(|run| run.dir.clone()),
        );
        for top in folders
            .iter()
            .filter_map(|folder| self.places.checkout_of(folder))
        {
            files.extend(self.touched_in_checkout(top, since));
        }
        files
    }

    fn removed_from(&self, folders: &[String]) -> Vec<String> {
        let mut files = self.earlier().missing_from(folders);
        let is_sought = self.sought();
        files.retain(|file| is_sought(file));
        for (path, file) in self.session.ledger().open() {
            if file.checkout.is_none() && !self.session.root.join(path).exists() {
                files.push(path.clone());
            }
        }
        files
    }

    fn touched_in_checkout(&self, top: &str, since: SystemTime) -> Vec<String> {
        let folder = self.session.root.join(top);
        let touched = scan::below(&folder, "", since, &scan::ignored(&folder), &self.sought());
        touched
            .files
            .iter()
            .map(|file| path::join(top, file))
            .collect()
    }

    /// Git puts what it checks out into the index too, so these files are some other writer's.
    fn unlike_the_index(&self, files: &[String]) -> Result<Vec<String>> {
        let root = &self.session.root;
        let files: Vec<&str> = files.iter().map(String::as_str).collect();
        let mut unlike = Vec::new();
        for (folder, held) in git::by_repository(root, &files) {
            let Some(git) = Git::around(&root.join(folder)) else {
                continue;
            };
            let inner_paths: Vec<&str> = held.iter().map(|(_, inner)| *inner).collect();
            for ((at, _), staged) in held.iter().zip(git.contents("", &inner_paths)?) {
                let file = files[*at];
                let now = worktree::read(root, file);
                let differs = staged.saved_like(&now).version() != now.version();
                if differs && !is_in_conflict(&now) && !root.join(file).is_symlink() {
                    unlike.push(file.to_owned());
                }
            }
        }
        Ok(unlike)
    }
}

fn is_in_conflict(content: &Content) -> bool {
    let bytes = content.bytes().unwrap_or_default();
    memchr::memmem::find(bytes, b"\n>>>>>>> ").is_some()
}

fn original(edit: &Edit) -> Option<Content> {
    match (&edit.original, &edit.patch) {
        (Original::Absent, _) => Some(Content::Absent),
        // An edit of nothing into something is how the edit tool creates a file.
        (Original::Text(text), Patch::Replace(_)) if text.is_empty() => Some(Content::Absent),
        (Original::Text(text), _) => Some(Content::Bytes(text.clone().into_bytes())),
        (Original::Unknown, _) => None,
    }
}
