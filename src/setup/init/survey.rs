//! Looks through a project for the signs of its checks.

use std::fs;
use std::path::Path;

use harness_gate::sys::files;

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
    workflows.sort();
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
    // The manifests at the top must be seen even where the limit cuts the walk short.
    let at_top = walk(root, Some(1));
    let deeper = walk(root, None).filter(|entry| entry.depth() > 1);
    let mut paths: Vec<String> = at_top
        .chain(deeper)
        .filter_map(|entry| relative(root, entry.path()))
        .collect();
    paths.sort_by_key(|path| path.matches('/').count());
    paths
}

fn walk(root: &Path, max_depth: Option<usize>) -> impl Iterator<Item = ignore::DirEntry> {
    ignore::WalkBuilder::new(root)
        .max_depth(max_depth)
        .require_git(false)
        .parents(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| {
            !SKIPPED_FOLDERS
                .iter()
                .any(|name| entry.file_name() == *name)
        })
        .build()
        .flatten()
        .filter(|entry| !entry.path().is_dir())
        .take(MAX_FILES)
}

fn relative(root: &Path, file: &Path) -> Option<String> {
    let path = file.strip_prefix(root).ok()?.to_str()?;
    Some(path.replace('\\', "/"))
}
