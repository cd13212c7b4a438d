//! The project's files on disk, listed on first use.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use harness_core::read::own_tests::ProjectFiles;

use super::git::Git;
use super::{files, process, scan};

pub struct FilesOnDisk {
    root: PathBuf,
    paths: OnceLock<Vec<String>>,
}

impl FilesOnDisk {
    pub fn at(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            paths: OnceLock::new(),
        }
    }

    fn list(&self) -> Vec<String> {
        let listed = Git::around(&self.root).and_then(|git| git.unignored().ok());
        let mut paths = listed.unwrap_or_else(|| scan::all(&self.root, "").files);
        paths.sort_unstable();
        paths.dedup();
        paths
    }
}

impl ProjectFiles for FilesOnDisk {
    fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| self.list())
    }

    fn exists(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    fn is_on_path(&self, program: &str) -> bool {
        process::is_on_path(program)
    }

    fn text(&self, path: &str) -> Option<String> {
        files::read_text(&self.root.join(path)).ok()?
    }
}
