//! Notes where things stand when a session or a turn starts, so that later changes can be told from
//! earlier dirt.

use anyhow::Result;
use harness_core::model::event::Event;
use harness_core::model::hash::Hash;

use super::journal::upkeep;
use super::{Session, baseline};
use crate::sys::faults;

pub fn session(session: &mut Session, fresh: bool) -> Result<()> {
    if fresh || session.ledger().baseline.is_none() {
        note(session, None, None)?;
    }
    // Only now is it known that no link leads out of the state folder.
    if fresh && session.journal.exists() && session.journal.store.prepare().is_ok() {
        upkeep::move_contents_out(&session.root);
        upkeep::prune(&session.root);
    }
    Ok(())
}

pub fn prompt(session: &mut Session, id: Option<&str>, text: &str) -> Result<()> {
    let key = id.map(|id| Hash::of(format!("{id}{text}").as_bytes()).to_string());
    // A prompt typed in mid-turn keeps the id of the one before it, and starts no turn.
    let is_aside = id.is_some() && session.ledger().prompt.as_deref() == id;
    let opening = Event::Prompt {
        id: id.map(str::to_owned),
    };
    note(session, key, (!is_aside).then_some(opening))?;
    if session.journal.exists() && session.shelf.journal().is_none() {
        session.shelf.note_journal(session.ledger().first_at);
    }
    Ok(())
}

pub fn end(session: &mut Session) -> Result<()> {
    if session.shelf.journal().is_some() {
        session.shelf.note_journal(None);
    }
    if session.journal.exists() && !session.is_off() {
        session.journal.append(None, vec![Event::Close {}])?;
    }
    Ok(())
}

fn note(session: &mut Session, key: Option<String>, opening: Option<Event>) -> Result<()> {
    if !session.is_watched() {
        return Ok(());
    }
    let mut events: Vec<Event> = opening
        .into_iter()
        .chain(session.settings_event(|| false))
        .collect();
    // The turn has to be on record even where git cannot be asked.
    match baseline::take(session) {
        Ok(baseline) => events.push(Event::Baseline(baseline)),
        Err(fault) => faults::log("prestep", &format!("no baseline: {fault:#}")),
    }
    session.journal.append(key, events).map(drop)
}
