//! How much of a branch's change the sessions made.

use harness_core::judge::ledger::Tracked;
use harness_core::read::change::FileChange;
use serde::Serialize;

use super::history::SessionHistory;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Authorship {
    Seen,
    /// Other hands, or a rebase, changed the file too.
    Partly,
    Unseen,
}

/// Follows the file back from its present content, through the sessions that changed it, to the
/// base.
pub fn of(change: &FileChange, histories: &[SessionHistory]) -> Authorship {
    let base = change.before.version();
    let mut files: Vec<&Tracked> = Vec::new();
    for history in histories {
        let names = history.names_of(&change.path);
        files.extend(names.iter().map(|name| &history.ledger.files[name]));
    }
    // A session that left the file as the base has it worked on something that is merged by now.
    files.retain(|file| file.last != base && file.last != file.origin);
    if files.is_empty() {
        return Authorship::Unseen;
    }
    let mut version = change.after.version();
    while let Some(at) = files.iter().position(|file| file.last == version) {
        let file = files.swap_remove(at);
        if file.origin == base || file.has_held(&change.essences().0) {
            return Authorship::Seen;
        }
        version.clone_from(&file.origin);
    }
    Authorship::Partly
}
