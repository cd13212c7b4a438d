//! Which of the outgoing changes a session made, and which journals can know of them.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use harness_core::judge::ledger::Tick;
use harness_core::model::event::Change;
use jiff::Timestamp;
use serde::Serialize;

use super::outgoing::{FileStep, Outgoing};
use crate::session::branch::history::SessionHistory;
use crate::session::journal::store::Store;
use crate::session::journal::{Journal, lines};

/// How far a journal's time can lag the time of its last entry, on a file system that counts whole
/// seconds.
const FILE_TIME_LAG: Duration = Duration::from_secs(2);

/// The sessions whose journals name one of the outgoing contents. The other journals are searched,
/// and not parsed.
pub fn candidates(outgoing: &Outgoing, stores: &[Store]) -> Result<Vec<SessionHistory>> {
    let mut hashes = HashSet::new();
    let steps = outgoing.files.values().flatten();
    for form in steps.flat_map(|step| &step.forms) {
        if form.after.is_some() {
            hashes.insert(as_stored(&form.after)?);
            hashes.insert(as_stored(&form.essence)?);
        } else {
            hashes.insert(as_stored(&form.before)?);
        }
    }
    let mut histories = Vec::new();
    for store in stores {
        if lines::changed_hashes(&Journal::bytes(store)?).any(|hash| hashes.contains(hash)) {
            histories.push(SessionHistory::read(store.clone())?);
        }
    }
    Ok(histories)
}

fn as_stored(hash: &impl Serialize) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(hash)?)
}

/// Adds the sessions that were active from a time on, since any of them may have run a check.
pub fn add_sessions_since(
    histories: &mut Vec<SessionHistory>,
    stores: &[Store],
    since: Timestamp,
) -> Result<()> {
    let since = SystemTime::try_from(since)? - FILE_TIME_LAG;
    for store in stores {
        let is_known = histories.iter().any(|known| known.store == *store);
        if !is_known && store.written_at().is_none_or(|time| time >= since) {
            histories.push(SessionHistory::read(store.clone())?);
        }
    }
    Ok(())
}

/// When a session first made this step. `None` if the step is the person's.
pub fn made_at(step: &FileStep, histories: &[SessionHistory]) -> Option<Timestamp> {
    let mut times = Vec::new();
    for history in histories {
        for form in &step.forms {
            for name in history.names_of(&form.path) {
                times.extend(place_of(form, history, &name).map(|at| history.time_at(at)));
            }
        }
    }
    times.into_iter().min()
}

/// Where the session gave the file the step's content, working from the content before the step. If
/// the person goes back to what a session once wrote, the session worked from some other content.
fn place_of(step: &Change, history: &SessionHistory, name: &str) -> Option<Tick> {
    let mut has_started = false;
    for (at, change) in history.changes_of(name) {
        has_started |= change.before == step.before || is_written_from(change, step);
        let is_result = change.after == step.after || change.essence == step.essence;
        if is_result && !change.foreign && (has_started || started_on(history, *at, step)) {
            return Some(*at);
        }
        has_started |= change.essence == step.was;
    }
    None
}

fn is_written_from(change: &Change, step: &Change) -> bool {
    !change.was.is_absent() && change.was == step.was
}

/// Whether the commit that the session worked on has the content before the step. The session's own
/// start differs from that if the file had changes that were not committed.
fn started_on(history: &SessionHistory, at: Tick, step: &Change) -> bool {
    let Some(head) = history.head_at(at) else {
        return step.before.is_none();
    };
    let contents = history.committed_contents(head, &[&step.path]);
    contents
        .iter()
        .any(|content| content.version() == step.before || content.essence(&step.path) == step.was)
}
