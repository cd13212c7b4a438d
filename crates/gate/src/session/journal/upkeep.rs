//! Clears away the state of sessions that ended long ago, and brings that of version 0.1 up to
//! date.

use std::fs;
use std::path::Path;
use std::time::Duration;

use harness_core::model::event::Event;
use harness_core::model::hash::Version;
use harness_core::read::change::Content;

use super::Journal;
use super::shelf::Shelf;
use super::store::Store;
use crate::sys::files;
use crate::sys::project::STATE_FOLDER;

/// As long as the client keeps a transcript by default, and so as long as a session can be resumed.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Removes old sessions' stored contents, and their journals too if these hold nothing for the
/// record. What cannot be removed now is tried again at the next start.
pub fn prune(root: &Path) {
    for shelf in Shelf::all() {
        if shelf.is_unused_for(KEPT_FOR) {
            shelf.clear();
        }
    }
    for store in Store::all(root) {
        if is_old(&store) && is_idle(&store) {
            let _ = fs::remove_file(store.journal());
            let _ = fs::remove_file(store.checkpoint());
        }
    }
}

/// Removes every copy of a file's content that was kept for the project.
pub fn remove_contents(root: &Path) {
    move_contents_out(root);
    for store in Store::all(root) {
        store.shelf().clear();
    }
    for shelf in Shelf::all() {
        if shelf.is_of(root) {
            shelf.clear();
        }
    }
}

/// Version 0.1 kept contents in `SESSION.d/` beside the journal. Those that the journal names go to
/// the shelf. The others are copies of files that the session never touched.
pub fn move_contents_out(root: &Path) {
    let Ok(entries) = fs::read_dir(root.join(STATE_FOLDER)) else {
        return;
    };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let Some(session) = name.to_str().and_then(|name| name.strip_suffix(".d")) else {
            continue;
        };
        let store = Store::of(root, session);
        if entry.file_type().is_ok_and(|kind| kind.is_dir())
            && copy_to_the_shelf(&store, &entry.path())
            && store.prepare().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Returns whether the shelf now has every content of `folder` that the journal names.
fn copy_to_the_shelf(store: &Store, folder: &Path) -> bool {
    let journal = Journal::open(store.clone());
    let ledger = journal.map(|journal| journal.ledger).unwrap_or_default();
    let mut named: Vec<Version> = ledger.files.into_values().map(|file| file.base).collect();
    named.push(ledger.baseline.and_then(|baseline| baseline.dirty));
    named.push(ledger.contract.and_then(|contract| contract.content));
    let shelf = store.shelf();
    named
        .into_iter()
        .filter_map(|version| old_content(folder, version))
        .all(|content| shelf.content(&shelf.keep(&content)) == content)
}

fn old_content(folder: &Path, version: Version) -> Option<Content> {
    let bytes = files::read(&folder.join(version?.digits()?)).ok()??;
    Some(Content::Bytes(bytes))
}

fn is_old(store: &Store) -> bool {
    store
        .written_at()
        .is_some_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR))
}

/// Whether the journal is known to hold nothing that `log` or `status` would show.
fn is_idle(store: &Store) -> bool {
    let Ok(entries) = Journal::history(store) else {
        return false;
    };
    for entry in entries {
        if entry.is_none_or(|entry| entry.events.iter().any(Event::is_for_the_record)) {
            return false;
        }
    }
    Journal::open(store.clone()).is_ok_and(|journal| journal.ledger.pending().next().is_none())
}
