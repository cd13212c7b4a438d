//! A dump or an external processor that a change moved to another folder, seen as if it had always
//! been there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use harness_core::model::path;
use harness_core::read::change::{Content, FileChange};

use crate::dump::locator::DumpLocator;

/// Each moved file at its new path, with the content that it had at the old one.
pub fn of(changes: &BTreeMap<&str, &FileChange>, locator: &DumpLocator) -> Vec<FileChange> {
    let created = changes
        .values()
        .filter(|change| change.before == Content::Absent);
    let mut deleted = HashMap::new();
    for change in changes
        .values()
        .filter(|change| change.after == Content::Absent)
    {
        if let Some(bytes) = change.before.bytes() {
            deleted.insert((path::file_name(&change.path), bytes), change.path.as_str());
        }
    }
    if deleted.is_empty() {
        return Vec::new();
    }
    let mut folders = BTreeSet::new();
    for change in created.clone() {
        let key = (
            path::file_name(&change.path),
            change.after.bytes().unwrap_or_default(),
        );
        let Some(old) = deleted.get(&key) else {
            continue;
        };
        let (from, to) = differing_folders(old, &change.path);
        // Within a dump, another folder is another object, which must be listed under its own name.
        if locator
            .dump_of(&change.path)
            .is_none_or(|dump| dump.folder.len() >= to.len())
        {
            folders.insert((from, to));
        }
    }
    let mut moved = Vec::new();
    for change in created {
        let origin = folders.iter().find_map(|(from, to)| {
            let inner = match *to {
                "" => change.path.as_str(),
                _ => change.path.strip_prefix(to)?.strip_prefix('/')?,
            };
            changes
                .get(path::join(from, inner).as_str())
                .filter(|change| change.after == Content::Absent)
        });
        if let Some(origin) = origin {
            moved.push(FileChange::new(
                &change.path,
                change.kind,
                origin.before.clone(),
                change.after.clone(),
            ));
        }
    }
    moved
}

/// The two paths without the end that they share.
fn differing_folders<'a>(mut old: &'a str, mut new: &'a str) -> (&'a str, &'a str) {
    while !old.is_empty() && path::file_name(old) == path::file_name(new) {
        old = path::parent(old);
        new = path::parent(new);
    }
    (old, new)
}
