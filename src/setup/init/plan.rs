//! The writes and deletions of one run. All are worked out before any is made, so a bad file stops the whole.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::init_record::fingerprint;
use crate::model::hash::Hash;
use crate::sys::files;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Remove,
    /// The file is already as it should be.
    Unchanged,
    /// The file is the person's own, or they edited ours.
    Keep,
}

#[derive(Debug)]
pub struct Step {
    /// Below the client's folder, or else a whole path.
    pub name: String,
    pub action: Action,
    text: Option<String>,
}

#[derive(Debug)]
pub struct Plan {
    pub folder: PathBuf,
    pub steps: Vec<Step>,
}

impl Plan {
    /// A file's name in this plan.
    pub fn name(&self, file: &Path) -> String {
        file.strip_prefix(&self.folder).unwrap_or(file).to_string_lossy().into_owned()
    }

    /// The name as a path from the client's folder, where the file lies near that.
    pub fn shown(&self, name: &str) -> String {
        let beside = self.folder.parent().and_then(|above| Path::new(name).strip_prefix(above).ok());
        beside.map_or(name.to_owned(), |file| format!("../{}", file.display()).replace('\\', "/"))
    }

    /// The file's exact text, BOM included, so that it can be written back.
    pub fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.folder.join(name);
        let text = files::read(&path)?.map(String::from_utf8).transpose();
        text.with_context(|| format!("{} is not UTF-8, so nothing was changed", path.display()))
    }

    /// The fingerprint of a file in any encoding, or `None` if it is absent.
    pub fn fingerprint(&self, name: &str) -> Result<Option<Hash>> {
        Ok(files::read_text(&self.folder.join(name))?.as_deref().map(fingerprint))
    }

    /// Plans that the file hold `text`, or be gone if there is none.
    pub fn set(&mut self, name: &str, text: Option<String>) -> Result<()> {
        let wanted = text.as_deref().map(fingerprint);
        let action = match (self.fingerprint(name)?, wanted) {
            (None, None) => return Ok(()),
            (None, Some(_)) => Action::Create,
            (Some(_), None) => Action::Remove,
            (found, wanted) if found == wanted => Action::Unchanged,
            _ => Action::Update,
        };
        self.steps.push(Step { name: name.to_owned(), action, text });
        Ok(())
    }

    pub fn leave(&mut self, name: &str, action: Action) {
        self.steps.push(Step { name: name.to_owned(), action, text: None });
    }

    pub fn apply(&self) -> Result<()> {
        for step in &self.steps {
            let path = self.folder.join(&step.name);
            match (step.action, &step.text) {
                (Action::Create | Action::Update, Some(text)) => files::write(&path, text.as_bytes())?,
                (Action::Remove, _) => {
                    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
                    // This fails at the first folder that still holds something.
                    let mut above = path
                        .ancestors()
                        .skip(1)
                        .take_while(|above| !self.folder.starts_with(above) || *above == self.folder);
                    let _ = above.try_for_each(fs::remove_dir);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
