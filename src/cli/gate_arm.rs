//! `harness gate-arm`.

use std::mem::ManuallyDrop;

use anyhow::Result;
use harness_core::model::call::Call;
use harness_core::model::hook::{HookEvent, HookInput, Reply};
use harness_core::model::messages::say;
use harness_core::model::settings::Mode;
use harness_gate::session::gate_arm::{self, Armed, Circumstances};
use harness_gate::session::{Kit, Session, background, stop};
use harness_gate::sys::project::CONFIG_FILE;

use super::{hook, language, words};

pub fn handle(payload: &HookInput, invocation: &hook::Invocation) -> Result<Reply> {
    let recorded = match &payload.event {
        HookEvent::AfterCall { calls, duration_ms } => {
            record_calls(invocation.kit, payload, calls, *duration_ms)
        }
        HookEvent::Notified(ends) => Session::of_hook(invocation.kit, payload)
            .and_then(|mut session| background::settle(&mut session, ends))
            .map(|()| None),
        HookEvent::Said(text) => stop::keep_message(payload, text).map(|()| None),
        _ => return Err(hook::miswired(payload)),
    };
    if !matches!(recorded, Ok(None)) {
        language::speak_in_hook(invocation.kit, payload);
    }
    Ok(match recorded {
        Ok(None) => Reply::Proceed {
            context: None,
            notice: None,
        },
        Ok(Some(armed)) => {
            let notice = armed
                .created_config
                .then(|| say!("arm.created", file = CONFIG_FILE));
            Reply::Proceed {
                context: Some(what_will_be_needed(armed)),
                notice,
            }
        }
        Err(fault) => hook::admit("gate-arm", say!("arm.unrecorded"), &fault),
    })
}

/// Records every call, and returns what the first call that armed the gate has to tell.
fn record_calls(
    kit: Kit,
    payload: &HookInput,
    calls: &[Call],
    duration_ms: Option<u64>,
) -> Result<Option<Armed>> {
    // The process ends next, and freeing the ledger piece by piece would only delay the agent.
    let mut session = ManuallyDrop::new(Session::of_hook(kit, payload)?);
    let circumstances = Circumstances {
        duration_ms,
        agent: payload.agent.clone(),
        task: None,
    };
    let mut first_armed = None;
    for call in calls {
        let armed = gate_arm::record(&mut session, call, &circumstances)?;
        first_armed = first_armed.or(armed);
    }
    Ok(first_armed)
}

fn what_will_be_needed(armed: Armed) -> String {
    let Armed {
        file, mode, check, ..
    } = armed;
    let lines = if mode == Mode::Strict {
        [
            say!("arm.strict", file),
            say!("arm.when-done", release = words::strict_release()),
        ]
    } else {
        let run = check.map_or(say!("arm.anything").to_owned(), |command| {
            format!("`{command}`")
        });
        [say!("arm.run", file, run), say!("arm.or-say").to_owned()]
    };
    lines.join("\n")
}
