//! What git knows of a repository's files, submodules included.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use harness_core::model::path;
use harness_gate::sys::git::Git;

/// Files are named by their paths from the repository's top.
#[derive(Default)]
pub struct RepositoryFiles {
    /// The repository's top and the project's root, without links.
    pub top: PathBuf,
    pub root: PathBuf,
    /// The root's path from the top.
    pub prefix: String,
    /// Git's own folder. For a linked checkout it lies outside the top.
    pub git_folder: PathBuf,
    /// The files that git does not ignore, and those among them that are links or differ from HEAD.
    pub own: BTreeSet<String>,
    pub links: Vec<String>,
    pub dirty: BTreeSet<String>,
    /// Ignored files, and ignored folders as a whole.
    pub ignored: BTreeSet<String>,
}

impl RepositoryFiles {
    pub fn of(root: &Path) -> Result<Self> {
        let git = Git::around(root).context("it is not in a git repository")?;
        let mut listing = Self {
            top: dunce::canonicalize(&git.top)?,
            root: dunce::canonicalize(root)?,
            prefix: git.prefix(),
            git_folder: dunce::canonicalize(git.common_folder()?)?,
            ..Self::default()
        };
        listing.add_repository("")?;
        Ok(listing)
    }

    fn add_repository(&mut self, folder: &str) -> Result<()> {
        let git = Git::around(&self.top.join(folder)).context("it is not in a git repository")?;
        let (tracked, status) = rayon::join(|| git.tracked(), || git.status());
        let status = status?;
        self.ignored
            .extend(status.ignored.iter().map(|name| path::join(folder, name)));
        self.dirty
            .extend(status.dirty.iter().map(|name| path::join(folder, name)));
        for file in tracked?
            .iter()
            .chain(&status.dirty)
            .map(|name| path::join(folder, name))
        {
            let Ok(meta) = self.top.join(&file).symlink_metadata() else {
                continue;
            };
            if meta.is_symlink() {
                self.links.push(file.clone());
            }
            if !meta.is_dir() {
                self.own.insert(file);
            } else if Git::is_submodule(&self.top, &file)
                && self.top.join(&file).join(".git").exists()
            {
                self.add_repository(&file)?;
            }
        }
        Ok(())
    }

    /// The project's own files, from its root.
    pub fn project_files(&self) -> impl Iterator<Item = &str> {
        self.own
            .iter()
            .filter_map(|file| file.strip_prefix(&self.prefix))
    }
}
