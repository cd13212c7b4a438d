//! Looks through a project for the signs of its checks.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use harness_core::order;
use harness_gate::sys::{files, scan};
use walkdir::{DirEntry, WalkDir};

use crate::setup::detect::{Detected, ci, packages};

const MAX_FILES: usize = 50_000;
const SKIPPED_FOLDERS: [&str; 5] = ["node_modules", "target", "vendor", "venv", "third_party"];

pub fn checks(root: &Path) -> Vec<Detected> {
    let mut workflows: Vec<_> = fs::read_dir(root.join(ci::WORKFLOWS))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    workflows.sort_unstable();
    let workflows: Vec<String> = workflows
        .iter()
        .filter_map(|file| files::read_text(file).ok()?)
        .collect();
    packages::checks(
        &paths(root),
        &workflows,
        &|path| files::read_text(&root.join(path)).ok().flatten(),
        &|path| root.join(path).exists(),
    )
}

/// The project's files, the shallowest first.
fn paths(root: &Path) -> Vec<String> {
    let ignored = scan::ignored(root);
    // The manifests at the top must be seen even where the limit cuts the walk short.
    let at_top = walk(root, 1, &ignored);
    let deeper = walk(root, usize::MAX, &ignored).filter(|path| path.contains('/'));
    let mut paths: Vec<String> = at_top.chain(deeper).collect();
    order::sort_by_key(&mut paths, |path| path.matches('/').count());
    paths
}

fn walk(root: &Path, max_depth: usize, ignored: &BTreeSet<String>) -> impl Iterator<Item = String> {
    let is_wanted = move |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.')
            && !SKIPPED_FOLDERS.contains(&&*name)
            && relative(root, entry.path()).is_some_and(|path| !ignored.contains(&path))
    };
    let tree = WalkDir::new(root).min_depth(1).max_depth(max_depth);
    tree.sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
        .flatten()
        .filter(|entry| !entry.path().is_dir())
        .take(MAX_FILES)
        .filter_map(move |entry| relative(root, entry.path()))
}

fn relative(root: &Path, file: &Path) -> Option<String> {
    let path = file.strip_prefix(root).ok()?.to_str()?;
    Some(path.replace('\\', "/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_hidden_ignored_or_installed_is_no_part_of_the_project() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path();
        for file in [
            "z.py",
            "a/b.py",
            ".a/b.py",
            "out/b.py",
            "a/old.py",
            "vendor/b.py",
        ] {
            files::write(&root.join(file), b"").unwrap();
        }
        files::write(&root.join(".gitignore"), b"out\nold.py\n").unwrap();
        let mut git = std::process::Command::new("git");
        assert!(
            git.args(["init", "-q"])
                .arg(root)
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(paths(root), ["z.py", "a/b.py"]);
    }
}
