//! What only the transcript knows of earlier turns: all of them, where the journal is lost, garbled
//! or that of a fork; and the commands that the person ran, for which no hook fires.

use std::ops::ControlFlow;

use anyhow::Result;
use harness_core::judge::Ledger;
use harness_core::model::event::{Deferral, DeferredBy, Event, Receipt};
use harness_core::model::hash::Hash;
use harness_core::model::run::Outcome;
use harness_core::model::turn::EventKind;
use harness_core::order;
use harness_core::read::change::Content;
use harness_core::read::turn::Turn;

use super::earlier::{EarlierTurns, WHOLE_BYTES};
use crate::session::baseline::Earlier;
use crate::session::history::History;
use crate::session::ignored::Ignored;
use crate::session::{Session, observe};
use crate::sys::worktree;

const MAX_TYPED_COMMANDS: usize = 8;

/// `turn` is the one that ends now.
pub fn lost_turns(session: &mut Session, earlier: &EarlierTurns, turn: &Turn) -> Result<()> {
    let Ledger {
        turn: turns,
        recalled,
        damaged,
        ..
    } = *session.ledger();
    let is_young = turns <= 1 && recalled.is_none();
    if !is_young && damaged <= recalled.unwrap_or(0) {
        return Ok(());
    }
    let mut history = History::new(session.settings(), true);
    let ignored = Ignored::default();
    earlier.read_into(&mut history, WHOLE_BYTES, &ignored)?;
    // A journal that has its prompt has this whole turn.
    let lacks_this_turn = turns == 0;
    let empty = Turn::default();
    history.take(if lacks_this_turn { turn } else { &empty }, &|change| {
        ignored.lets_through(turn, change)
    });
    let mut events = events(session, &history.ledger)?;
    if events
        .iter()
        .any(|(_, event)| matches!(event, Event::Change(_)))
        || !is_young
    {
        if lacks_this_turn {
            events.push((history.ledger.turn_start, Event::Prompt { id: None }));
        }
        order::sort_by_key(&mut events, |(at, _)| *at);
        session.journal.append(
            None,
            vec![Event::Recall(
                events.into_iter().map(|(_, event)| event).collect(),
            )],
        )?;
    }
    Ok(())
}

/// Retells a transcript's ledger with the files as they are on disk. Each event comes with its
/// place.
fn events(session: &Session, told: &Ledger) -> Result<Vec<(u64, Event)>> {
    let unknown: Vec<_> = told
        .open()
        .filter(|(path, _)| !session.ledger().files.contains_key(*path))
        .collect();
    let paths: Vec<&str> = unknown.iter().map(|(path, _)| path.as_str()).collect();
    let mut events = Vec::new();
    for ((path, file), committed) in unknown
        .into_iter()
        .zip(Earlier::open(session, None).contents(&paths)?)
    {
        let now = worktree::read(&session.root, path);
        // HEAD stands in for what the file held. Its lines are not used, since the person's own
        // changes may lie between.
        let before = match committed.saved_like(&now).version() {
            None if file.origin.is_some() => Content::Opaque(Hash::of(path.as_bytes())),
            version => observe::known(&version),
        };
        let Some(kind) = session.kind_of(path, &now) else {
            continue;
        };
        if before.version() == now.version() {
            continue;
        }
        // After a checkout the transcript cannot tell what is left of a change, and the disk can.
        let at = if file.is_pending() {
            file.since()
        } else {
            file.changed_at
        };
        events.push((
            at,
            Event::Change(observe::describe(path.clone(), kind, &before, &now)),
        ));
        if file.is_settled() {
            let reason = "on record before the journal was lost".to_owned();
            events.push((
                at,
                Event::Deferral(Deferral {
                    by: DeferredBy::Disclosure,
                    reason,
                    files: vec![path.clone()],
                    waives: Vec::new(),
                }),
            ));
        }
    }
    // Any other failure, retold before the only change that is left of its file, would pass for an
    // old one.
    let runs = told.runs.iter().filter(|ran| {
        ran.run.outcome != Outcome::Failed || told.is_untouched_at(ran.at) || told.is_fresh(ran)
    });
    events.extend(runs.map(|ran| (ran.at, Event::Receipt(Receipt::of(vec![ran.run.clone()])))));
    Ok(events)
}

/// The runs that the person made in the session's shell just before the turn that ends.
pub fn typed_runs(session: &Session, earlier: &EarlierTurns) -> Result<Option<Event>> {
    let mut runs = Vec::new();
    let mut end = earlier.end;
    for _ in 0..MAX_TYPED_COMMANDS {
        let start = earlier.transcript.turn_start_before(end)?;
        let mut typed = None;
        earlier.transcript.turns(start..end, |turn, _| {
            typed = turn.prompt.is_command.then_some(turn);
            ControlFlow::Continue(())
        })?;
        let Some(turn) = typed else {
            break;
        };
        let ran = turn
            .events
            .into_iter()
            .filter_map(|event| match event.kind {
                EventKind::Run(run) => Some(run),
                _ => None,
            });
        runs.splice(..0, ran);
        end = start;
    }
    let Some(prompt) = session.ledger().prompt_key() else {
        return Ok(None);
    };
    if runs.is_empty() {
        return Ok(None);
    }
    Ok(Some(Event::Receipt(Receipt {
        with: Some(prompt.to_owned()),
        ..Receipt::of(runs)
    })))
}
