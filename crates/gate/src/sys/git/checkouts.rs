//! The repositories in and beside a project: its submodules, and the checkouts that `git worktree`
//! made.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use harness_core::model::path;

use super::{Git, output};

impl Git {
    pub fn is_submodule(root: &Path, folder: &str) -> bool {
        let link = fs::read_to_string(root.join(folder).join(".git")).unwrap_or_default();
        if link.contains("/modules/") && !link.contains("/worktrees/") {
            return true;
        }
        let modules = fs::read_to_string(root.join(".gitmodules")).unwrap_or_default();
        modules
            .lines()
            .any(|line| line.trim_end().ends_with(&format!("= {folder}")))
    }

    /// The folders of the submodules that are checked out.
    pub fn submodules(&self) -> Vec<String> {
        if !self.top.join(".gitmodules").exists() {
            return Vec::new();
        }
        let entries = output::names(&self.ask(&["ls-files", "--stage", "-z"]).unwrap_or_default());
        entries
            .iter()
            .filter_map(|entry| entry.strip_prefix("160000 ")?.split_once('\t'))
            .map(|(_, folder)| folder.to_owned())
            .filter(|folder| self.root.join(folder).join(".git").exists())
            .collect()
    }

    /// The commit at which `commit` holds a submodule.
    pub fn submodule_commit(&self, commit: &str, folder: &str) -> Option<String> {
        let entry = self.ask_text(&["ls-tree", "--end-of-options", commit, folder])?;
        Some(
            entry
                .strip_prefix("160000 commit ")?
                .split('\t')
                .next()?
                .to_owned(),
        )
    }

    /// The files that are ignored, each by the rules of the repository that holds it.
    pub fn ignored_among<'a>(root: &Path, files: &[&'a str]) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        for (folder, held) in by_repository(root, files) {
            let inner: Vec<&str> = held.iter().map(|(_, inner)| *inner).collect();
            let ignored = Self::around(&root.join(folder))
                .map(|git| git.ignored(&inner))
                .unwrap_or_default();
            found.extend(
                held.iter()
                    .filter(|(_, inner)| ignored.contains(*inner))
                    .map(|(at, _)| files[*at]),
            );
        }
        found
    }
}

/// Sorts files by the folder of the repository that holds them, which is empty for the root's own.
/// Each comes with its place in `files` and its path from that folder.
pub fn by_repository<'a>(
    root: &Path,
    files: &[&'a str],
) -> BTreeMap<&'a str, Vec<(usize, &'a str)>> {
    let mut sorted = BTreeMap::<_, Vec<_>>::new();
    let mut is_repository = BTreeMap::new();
    for (at, file) in files.iter().enumerate() {
        let mut splits = file
            .rmatch_indices('/')
            .map(|(end, _)| (&file[..end], &file[end + 1..]));
        let held = splits.find(|(folder, _)| {
            *is_repository
                .entry(*folder)
                .or_insert_with(|| !folder.is_empty() && root.join(folder).join(".git").exists())
        });
        let (folder, inner) = held.unwrap_or(("", file));
        sorted.entry(folder).or_default().push((at, inner));
    }
    sorted
}

/// The other checkouts of the repository at `root`, as absolute paths.
pub fn other_checkouts(root: &Path) -> Vec<String> {
    let common =
        follow_pointer(&root.join(".git")).and_then(|own| follow_pointer(&own.join("commondir")));
    let main_git = common.clone().unwrap_or_else(|| root.join(".git"));
    let mut git_paths = Vec::new();
    for entry in fs::read_dir(main_git.join("worktrees"))
        .into_iter()
        .flatten()
        .flatten()
    {
        git_paths.extend(follow_pointer(&entry.path().join("gitdir")));
    }
    // A bare repository has no checkout of its own.
    git_paths.extend(common.filter(|common| common.ends_with(".git")));
    git_paths
        .iter()
        .filter_map(|git| git.parent())
        .filter(|top| root.canonicalize().is_ok_and(|root| root != *top))
        .map(|top| path::join("", &top.to_string_lossy()))
        .collect()
}

/// The path that one of git's pointer files holds, such as the `.git` of a linked checkout.
fn follow_pointer(file: &Path) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    let target = text.trim().trim_start_matches("gitdir: ");
    file.parent()?.join(target).canonicalize().ok()
}
