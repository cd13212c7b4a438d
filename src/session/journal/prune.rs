//! Clears away the state of sessions that ended long ago.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::Journal;
use super::store::Store;
use crate::model::event::Entry;

/// As long as the client keeps a transcript by default, and so as long as a session can be resumed.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Removes old sessions' stored contents, and their journals too if these hold nothing for the record.
/// What cannot be removed now is tried again at the next start.
pub fn old_sessions(root: &Path) {
    let is_old = |store: &Store| {
        let written = store.journal().metadata().and_then(|meta| meta.modified());
        written.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR))
    };
    for store in Store::all(root).into_iter().filter(|store| is_old(store) && store.cache().exists()) {
        if is_idle(&store) {
            let _ = fs::remove_file(store.journal());
        }
        let _ = fs::remove_dir_all(store.cache());
    }
}

/// Whether the journal is known to hold nothing that `log` or `status` would show.
fn is_idle(store: &Store) -> bool {
    let history = Journal::history(store);
    let plain = |entry: &Option<Entry>| {
        entry.as_ref().is_some_and(|entry| !entry.events.iter().any(|event| event.is_for_the_record()))
    };
    history.is_ok_and(|entries| entries.iter().all(plain))
        && Journal::open(store.clone()).is_ok_and(|journal| journal.ledger.pending().next().is_none())
}
