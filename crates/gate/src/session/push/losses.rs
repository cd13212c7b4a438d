//! What the hold cannot know, because a journal is gone or damaged.

use std::time::{Duration, SystemTime};

use super::line::Tip;
use crate::session::Session;
use crate::session::branch::history::SessionHistory;
use crate::session::journal::shelf::Shelf;
use crate::session::journal::store::Store;
use crate::sys::git::Git;

/// Whether a session may have made an outgoing change without a journal to show it.
pub fn may_lack_a_record(session: &Session, tip: &Tip, histories: &[SessionHistory]) -> bool {
    session.trouble().is_some()
        || histories.iter().any(|history| history.unreadable_lines > 0)
        || has_lost_an_earlier_journal(session, tip)
}

/// A session's stored contents lie outside the project, so they outlive a `git clean -x`.
fn has_lost_an_earlier_journal(session: &Session, tip: &Tip) -> bool {
    let mut lost = Shelf::all();
    lost.retain(|shelf| {
        shelf.is_of(&session.root)
            && shelf
                .session()
                .is_some_and(|id| !Store::of(&session.root, id).journal().exists())
    });
    let Some(last_used) = lost.iter().filter_map(Shelf::used_at).max() else {
        return false;
    };
    let shared = Git::around(&tip.root)
        .zip(tip.commit.as_ref())
        .and_then(|(git, commit)| git.last_shared_time(commit));
    let seconds = shared.unwrap_or_default().unsigned_abs();
    SystemTime::UNIX_EPOCH
        .checked_add(Duration::from_secs(seconds))
        .is_some_and(|shared| last_used >= shared)
}
