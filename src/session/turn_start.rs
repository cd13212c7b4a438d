//! Notes where things stand when a session or a turn starts, so that later changes can be told from earlier dirt.

use anyhow::Result;

use super::journal::prune;
use super::{Session, baseline};
use crate::model::event::Event;
use crate::sys::{faults, once};

pub fn session(session: &mut Session, fresh: bool) -> Result<()> {
    if fresh || session.state().baseline.is_none() {
        note(session, None, None)?;
    }
    // Only now is it known that no link leads out of the state folder.
    if fresh && session.journal.exists() && session.journal.store.prepare().is_ok() {
        prune::old_sessions(&session.root);
    }
    Ok(())
}

pub fn prompt(session: &mut Session, key: Option<String>) -> Result<()> {
    note(session, key, Some(Event::Prompt {}))?;
    if session.state().turn == 1 {
        once::claim(session.id(), &session.journal_mark())?;
    }
    Ok(())
}

fn note(session: &mut Session, key: Option<String>, opening: Option<Event>) -> Result<()> {
    if !session.is_watched() {
        return Ok(());
    }
    let mut events: Vec<Event> = opening.into_iter().chain(session.settings_event(|| false)).collect();
    // The turn has to be on record even where git cannot be asked.
    match baseline::take(session) {
        Ok(baseline) => events.extend(baseline.map(Event::Baseline)),
        Err(fault) => faults::log("prestep", &format!("no baseline: {fault:#}")),
    }
    session.journal.append(key, events).map(drop)
}
