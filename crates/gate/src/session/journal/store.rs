//! The state folder of a project: a journal per session. It is in the project, which a sandboxed
//! agent can write to.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use harness_core::model::hash::Hash;

use super::shelf::Shelf;
use crate::sys::project::STATE_FOLDER;
use crate::sys::{files, private};

const MAX_NAME_BYTES: usize = 100;

/// One session's place in the state folder.
#[derive(Debug, Clone, PartialEq)]
pub struct Store {
    root: PathBuf,
    /// The session's id, or its hash if the id is not fit to name a file.
    pub name: String,
}

impl Store {
    pub fn of(root: &Path, session: &str) -> Self {
        Self {
            root: root.to_owned(),
            name: file_name_for(session),
        }
    }

    /// Every session that has a journal in the project, by name.
    pub fn all(root: &Path) -> Vec<Self> {
        let entries = fs::read_dir(root.join(STATE_FOLDER))
            .into_iter()
            .flatten()
            .flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.sort_unstable();
        names
            .iter()
            .filter_map(|name| name.strip_suffix(".jsonl"))
            .map(|name| Self::of(root, name))
            .collect()
    }

    pub fn journal(&self) -> PathBuf {
        self.root
            .join(STATE_FOLDER)
            .join(format!("{}.jsonl", self.name))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// When the journal was last written.
    pub fn written_at(&self) -> Option<SystemTime> {
        self.journal().metadata().ok()?.modified().ok()
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.journal().with_extension("fold")
    }

    pub fn prepare(&self) -> Result<()> {
        make_folder(&self.root, &self.root.join(STATE_FOLDER))
    }

    pub fn shelf(&self) -> Shelf {
        Shelf::of(&self.root, &self.name)
    }
}

fn file_name_for(session: &str) -> String {
    let is_plain = session
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if is_plain && (1..=MAX_NAME_BYTES).contains(&session.len()) {
        return session.to_owned();
    }
    let hash = Hash::of(session.as_bytes());
    hash.digits().unwrap_or("session").to_owned()
}

/// Makes a folder in the state folder, and those above it. A link among them, which a cloned
/// repository can bring along, would lead writes elsewhere.
pub fn make_folder(root: &Path, innermost: &Path) -> Result<()> {
    let state = root.join(STATE_FOLDER);
    let folders: Vec<&Path> = innermost
        .ancestors()
        .take_while(|folder| *folder != root)
        .collect();
    for folder in folders.into_iter().rev() {
        match fs::symlink_metadata(folder) {
            Ok(meta) if meta.is_dir() => {}
            Ok(_) if folder.ends_with(".claude") && leads_into(folder, root) => {}
            Ok(_) => bail!(
                "{} is a link or a file, where a folder should be",
                folder.display()
            ),
            Err(_) => create_folder(folder, &state)
                .with_context(|| format!("cannot create {}", folder.display()))?,
        }
    }
    Ok(private::folder(&state)?)
}

fn create_folder(folder: &Path, state: &Path) -> std::io::Result<()> {
    // Another hook may create the folder at the same moment.
    if let Err(error) = fs::create_dir(folder)
        && !folder.is_dir()
    {
        return Err(error);
    }
    if folder == state {
        files::replace(&folder.join(".gitignore"), b"*\n")?;
    }
    Ok(())
}

fn leads_into(link: &Path, root: &Path) -> bool {
    link.canonicalize().is_ok_and(|target| {
        root.canonicalize()
            .is_ok_and(|root| target.starts_with(root))
    })
}
