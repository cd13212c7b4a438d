//! When a call ran, which tells its writes from those of other hands.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use harness_core::judge::ledger::Tracked;
use harness_core::model::call::{Action, Call};
use harness_core::model::settings::Settings;
use harness_core::read::effect::{self, CallEffect};

use super::baseline::Earlier;
use super::journal::store::Store;
use super::{Kit, Session};
use crate::sys::worktree;

/// How late after a call's end its hook may start, on a busy machine. It bounds the wait for the
/// person's permission.
const LATEST_HOOK: Duration = Duration::from_secs(2);
/// How far a file's time can lag the clock.
const TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Default)]
pub struct Span {
    /// Nothing that the call wrote is older.
    pub since: Option<SystemTime>,
    /// What was written from then on, the call may not have seen.
    pub ended: Option<SystemTime>,
}

/// Before a call that will not say what it overwrote: notes the time, and keeps the present content
/// of each file that the call names, unless git has that content.
pub fn open(kit: Kit, root: &Path, session: &str, call: &Call) -> Result<()> {
    let hides_original = match call.action {
        Action::Edit(_) => !kit.host.gives_originals(),
        Action::Shell { .. } => true,
        Action::Delegate { .. } | Action::Tool { .. } => false,
    };
    if !hides_original {
        return Ok(());
    }
    let is_shelf_in_use = Store::of(root, session)
        .shelf()
        .note_start(call.id_at_start());
    if !is_shelf_in_use {
        return Ok(());
    }
    let mut files = Vec::new();
    for effect in effect::effects(call, &root.to_string_lossy(), &Settings::default()) {
        if let CallEffect::Change(change) = effect {
            files.push(change.path);
        }
    }
    if files.is_empty() {
        return Ok(());
    }
    let session = Session::open(kit, root, session)?;
    let ledger = session.ledger();
    let dirty = Earlier::open(&session, ledger.baseline.as_ref()).dirty;
    for file in files {
        let is_known = ledger.files.get(&file).is_some_and(Tracked::is_open);
        if dirty.contains_key(&file) && !is_known {
            session.shelf.keep(&worktree::read(root, &file));
        }
    }
    Ok(())
}

/// After a call. Older clients do not say how long it took, and only a shell's start is noted.
pub fn close(session: &Session, call: &Call, duration_ms: Option<u64>) -> Span {
    let now = SystemTime::now();
    let took = duration_ms.map(Duration::from_millis);
    let noted = session.shelf.take_start(call.id_at_start());
    let began = noted.or_else(|| likely_start(session, now, took));
    let earliest = took.and_then(|took| now.checked_sub(took + LATEST_HOOK));
    let mut span = Span {
        since: began.max(earliest),
        ended: None,
    };
    if let (Some(noted), Some(took)) = (noted, took) {
        let ended = noted + took.saturating_sub(TICK);
        span.ended = Some(ended.max(now - LATEST_HOOK));
    }
    span
}

/// A call whose start was not noted began after the journal's last entry, unless that entry is
/// another agent's and came while the call ran.
fn likely_start(session: &Session, now: SystemTime, took: Option<Duration>) -> Option<SystemTime> {
    let last_entry = SystemTime::try_from(session.ledger().last_at?).ok()?;
    let last_entry = last_entry.checked_sub(TICK)?;
    match took.and_then(|took| now.checked_sub(took + TICK)) {
        Some(began) => Some(last_entry.min(began)),
        None => Some(last_entry),
    }
}
