//! The writes and deletions of one run. All are worked out before any is made, so a bad file stops
//! the whole.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use harness_core::model::hash::Hash;
use harness_core::read::json_edit;
use harness_gate::sys::files;
use harness_gate::sys::transaction::{self, FileOperation, destination};
use serde::Serialize;

use super::init_record::{CreatedFile, fingerprint};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileAction {
    Create,
    Update,
    Remove,
    /// The file is already as it should be.
    Unchanged,
    /// The file is the person's own, or they edited ours.
    Keep,
}

#[derive(Debug)]
pub struct PlannedFile {
    /// Below the client's folder, or else a whole path.
    pub name: String,
    pub action: FileAction,
    /// The file that is written or deleted.
    target: PathBuf,
    text: Option<String>,
}

#[derive(Debug)]
pub struct FilePlan {
    pub folder: PathBuf,
    pub steps: Vec<PlannedFile>,
    /// What this run and earlier ones created, by [`FilePlan::shown`] names.
    pub created: BTreeMap<String, CreatedFile>,
    /// What the project's other scope created, by the same names.
    pub created_by_sibling: BTreeMap<String, CreatedFile>,
    /// Folders that are removed if they end up empty.
    spare_folders: BTreeSet<PathBuf>,
}

impl FilePlan {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            steps: Vec::new(),
            created: BTreeMap::new(),
            created_by_sibling: BTreeMap::new(),
            spare_folders: BTreeSet::new(),
        }
    }

    /// A file's name in this plan.
    pub fn name(&self, file: &Path) -> String {
        file.strip_prefix(&self.folder)
            .unwrap_or(file)
            .to_string_lossy()
            .into_owned()
    }

    /// The name as a path from the client's folder, where the file lies near that.
    pub fn shown(&self, name: &str) -> String {
        let beside = self
            .folder
            .parent()
            .and_then(|above| Path::new(name).strip_prefix(above).ok());
        beside.map_or(name.to_owned(), |file| {
            format!("../{}", file.display()).replace('\\', "/")
        })
    }

    /// The file's exact text, BOM included, so that it can be written back.
    pub fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.folder.join(name);
        if let Some(step) = self.planned(name) {
            return Ok(step.text.clone());
        }
        let text = files::read(&path)?.map(String::from_utf8).transpose();
        text.with_context(|| format!("{} is not UTF-8, so nothing was changed", path.display()))
    }

    /// The fingerprint of a file in any encoding, or `None` if it is absent.
    pub fn fingerprint(&self, name: &str) -> Result<Option<Hash>> {
        if let Some(step) = self.planned(name) {
            return Ok(step.text.as_deref().map(fingerprint));
        }
        Ok(files::read_text(&self.folder.join(name))?
            .as_deref()
            .map(fingerprint))
    }

    /// The change that is planned for the file so far, under this name or one that is linked to it.
    fn planned(&self, name: &str) -> Option<&PlannedFile> {
        let target = destination(&self.folder.join(name));
        self.steps
            .iter()
            .find(|step| step.target == target && step.action.is_change())
    }

    /// Plans that the file hold `text`, or be gone if there is none.
    pub fn set(&mut self, name: &str, text: Option<String>) -> Result<()> {
        let path = self.folder.join(name);
        let mut target = destination(&path);
        let wanted = text.as_deref().map(fingerprint);
        if wanted == self.fingerprint(name)? && wanted.is_some() {
            if self.planned(name).is_none() {
                self.leave(name, FileAction::Unchanged);
            }
            return Ok(());
        }
        self.steps.retain(|step| {
            step.name != name && (step.target != target || !step.action.is_change())
        });
        let action = match (&text, path.exists()) {
            (Some(_), true) => FileAction::Update,
            (Some(_), false) => {
                self.note_creation(name);
                FileAction::Create
            }
            (None, is_there) => {
                if path.is_symlink() && self.is_linked_since(name) {
                    // The person has moved the file to a place of their own, where it stays.
                    target = path;
                }
                self.give_up_folders(name, is_there);
                if !is_there {
                    return Ok(());
                }
                FileAction::Remove
            }
        };
        self.steps.push(PlannedFile {
            name: name.to_owned(),
            action,
            target,
            text,
        });
        Ok(())
    }

    /// Plans the end of a JSON file that `init` created, given the `text` that is left without our
    /// part. A file with a comment in it, or that the person has since linked, stays.
    pub fn discard_json(&mut self, name: &str, text: String) -> Result<()> {
        let is_bare = json_edit::parse(&text).is_ok_and(|value| value == serde_json::json!({}));
        if is_bare && !self.is_linked_since(name) {
            return self.set(name, None);
        }
        self.created.remove(&self.shown(name));
        self.set(name, Some(text))
    }

    pub fn leave(&mut self, name: &str, action: FileAction) {
        self.steps.push(PlannedFile {
            name: name.to_owned(),
            action,
            target: self.folder.join(name),
            text: None,
        });
    }

    /// Notes what comes into being with the file, if the file is not there yet.
    pub fn note_creation(&mut self, name: &str) {
        let path = self.folder.join(name);
        if path.exists() {
            return;
        }
        let mut ours = BTreeSet::new();
        for (shown, file) in self.created.iter().chain(&self.created_by_sibling) {
            ours.extend(folders_above(
                &destination(&self.path_of_shown(shown)),
                file.folders,
            ));
        }
        let target = destination(&path);
        let made = target
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.exists() || ours.contains(*folder));
        let behind_link = path
            .ancestors()
            .any(|part| part.is_symlink() && !part.exists());
        self.created.insert(
            self.shown(name),
            CreatedFile {
                folders: made.count(),
                behind_link,
            },
        );
    }

    fn path_of_shown(&self, shown: &str) -> PathBuf {
        match shown.strip_prefix("../").zip(self.folder.parent()) {
            Some((beside, above)) => above.join(beside),
            None => self.folder.join(shown),
        }
    }

    fn creation(&self, name: &str) -> Option<CreatedFile> {
        let shown = self.shown(name);
        self.created
            .get(&shown)
            .or(self.created_by_sibling.get(&shown))
            .copied()
    }

    /// Whether the file has become a link, or has got a second name, after `init` created it.
    fn is_linked_since(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        if path.is_symlink() {
            return !self.creation(name).is_some_and(|file| file.behind_link);
        }
        path.metadata()
            .is_ok_and(|meta| transaction::has_other_names(&meta))
    }

    /// Lets the folders that were made for the file go with it.
    fn give_up_folders(&mut self, name: &str, is_there: bool) {
        let path = self.folder.join(name);
        let folders = match self.creation(name) {
            Some(file) if file.behind_link => folders_above(&destination(&path), file.folders),
            Some(file) => folders_above(&path, file.folders),
            // An older record, or a lost one, does not say which folders were there before.
            None if is_there => {
                let above = path.ancestors().skip(1);
                let below_root = above
                    .take_while(|above| !self.folder.starts_with(above) || *above == self.folder);
                folders_above(&path, below_root.count())
            }
            None => Vec::new(),
        };
        // A folder that the person has since replaced by a link is theirs.
        let unlinked = folders.iter().take_while(|folder| !folder.is_symlink());
        self.spare_folders
            .extend(unlinked.map(|folder| destination(folder)));
        self.created.remove(&self.shown(name));
    }

    pub fn apply(&self) -> Result<()> {
        let mut operations = Vec::new();
        // In this order, a first run that is killed has written its record, the last step, before
        // any other file.
        for action in [FileAction::Create, FileAction::Update, FileAction::Remove] {
            let mut steps: Vec<&PlannedFile> = self
                .steps
                .iter()
                .filter(|step| step.action == action)
                .collect();
            if action == FileAction::Create {
                steps.reverse();
            }
            for step in steps {
                let operation = match &step.text {
                    Some(text) => FileOperation::Write(text.as_bytes()),
                    None => FileOperation::Delete,
                };
                operations.push((step.target.clone(), operation));
            }
        }
        transaction::apply(&operations)?;
        for folder in self.spare_folders.iter().rev() {
            // This fails for a folder that still holds something.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

impl FileAction {
    fn is_change(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Remove)
    }
}

/// The nearest first.
fn folders_above(file: &Path, count: usize) -> Vec<PathBuf> {
    file.ancestors()
        .skip(1)
        .take(count)
        .map(Path::to_owned)
        .collect()
}
