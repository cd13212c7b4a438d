//! `harness prestep`.

use anyhow::Result;
use harness_core::model::control::Control;
use harness_core::model::hook::{HookEvent, HookInput, Reply};
use harness_gate::session::control::take_untold;
use harness_gate::session::{self, Session, background, turn_start};
use harness_gate::sys::faults;

use super::control;
use super::{hints, hook, language, words};

pub fn handle(payload: &HookInput, invocation: &hook::Invocation) -> Result<Reply> {
    let mut session = Session::of_hook(invocation.kit, payload)?;
    if let HookEvent::Prompt { text, .. } = &payload.event
        && payload.agent.is_none()
    {
        session::language::hear(session.id(), text);
        language::speak_to(&session);
    }
    let mut answer = None;
    let noted = match &payload.event {
        HookEvent::SessionStart { fresh } => turn_start::session(&mut session, *fresh),
        HookEvent::Prompt { .. } if payload.agent.is_some() => Ok(()),
        HookEvent::Prompt { id, text } => {
            answer = Control::typed(text).and_then(|typed| control::typed(&mut session, typed));
            turn_start::prompt(&mut session, id.as_deref(), text)
        }
        HookEvent::SessionEnd => return turn_start::end(&mut session).map(|()| Reply::SILENT),
        HookEvent::Notified(notifications) => background::settle(&mut session, notifications),
        _ => return Err(hook::miswired(payload)),
    };
    if let Err(fault) = noted {
        faults::log("prestep", &format!("{fault:#}"));
    }
    if let Some(answer) = answer {
        return Ok(Reply::Answer(answer));
    }
    // The client does not show what a hook says to the person at SessionStart.
    let mut notice = None;
    if matches!(payload.event, HookEvent::Prompt { .. }) && session.is_watched() {
        notice = take_news(&mut session);
    }
    let context = hints::context(payload, &session.root, &session.settings().prestep)
        .unwrap_or_else(|fault| {
            faults::log("prestep", &format!("{fault:#}"));
            None
        });
    Ok(Reply::Proceed { context, notice })
}

/// What the person has not been told yet, as one message.
fn take_news(session: &mut Session) -> Option<String> {
    let mut lines: Vec<String> = take_untold(session).iter().map(words::by_hand).collect();
    lines.extend(session.take_notices().iter().map(words::notice));
    words::message(lines)
}
