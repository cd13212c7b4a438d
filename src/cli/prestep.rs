//! `harness prestep`.

use anyhow::Result;

use super::KIT;
use super::{hints, hook, needs};
use crate::model::hash::Hash;
use crate::model::hook::{HookEvent, HookInput, Reply};
use crate::session::{Session, background, turn_start};
use crate::sys::faults;

pub fn handle(payload: &HookInput) -> Result<Reply> {
    let mut session = Session::of_hook(KIT, payload)?;
    let noted = match &payload.event {
        HookEvent::SessionStart { fresh } => turn_start::session(&mut session, *fresh),
        HookEvent::Prompt { .. } if payload.agent.is_some() => Ok(()),
        HookEvent::Prompt { id, text } => {
            // A prompt typed in mid-turn keeps the id of the one before it.
            let key = id
                .as_ref()
                .and_then(|id| Some(Hash::of(format!("{id}{text}").as_bytes()).digits()?.to_owned()));
            turn_start::prompt(&mut session, key)
        }
        HookEvent::Notified(notifications) => background::settle(&mut session, notifications),
        _ => return Err(hook::miswired(payload)),
    };
    if let Err(fault) = noted {
        faults::log("prestep", &format!("{fault:#}"));
    }
    // The client does not show what a hook says to the person at SessionStart.
    let shown = matches!(payload.event, HookEvent::Prompt { .. }) && session.is_watched();
    let notice = shown.then(|| needs::notice(None, &session.take_notices())).flatten();
    let context =
        hints::context(payload, &session.root, &session.settings().prestep).unwrap_or_else(|fault| {
            faults::log("prestep", &format!("{fault:#}"));
            None
        });
    Ok(Reply::Proceed { context, notice })
}
