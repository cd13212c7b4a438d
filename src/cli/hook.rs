//! The frame around every hook: read the payload, answer, and never break the session.

use std::io::{self, Write};
use std::process::{self, ExitCode};

use anyhow::Result;

use super::{KIT, term};
use crate::model::hash::Hash;
use crate::model::hook::HookEvent;
use crate::model::hook::{HookInput, Reply};
use crate::sys::{faults, stdin};

pub type Handler = fn(&HookInput, &Invocation) -> Result<Reply>;

/// How the host started a hook.
pub struct Invocation {
    pub name: &'static str,
    /// With `--host`, which allows that host's own way to send the agent back.
    pub names_host: bool,
    /// Of a Stop's input, which is the same for all of its hooks.
    pub input: Hash,
}

impl Invocation {
    pub fn line(&self) -> String {
        format!("{} {}", self.name, self.names_host)
    }
}

pub fn serve(name: &'static str, handler: Handler, names_host: bool) -> ExitCode {
    std::panic::set_hook(Box::new(move |panic| {
        faults::log(name, &panic.to_string());
        // The gate must never open in silence.
        let notice =
            Reply::notice(format!("[harness] {name} failed and was skipped. `harness doctor` shows why."));
        let _ = io::stdout().write_all(KIT.host.encode(notice, "").stdout.as_bytes());
        process::exit(0);
    }));
    let answer = stdin::json(parse).and_then(|(payload, input)| {
        let reply = if KIT.host.is_spare(name, &payload) {
            Reply::SILENT
        } else {
            handler(&payload, &Invocation { name, names_host, input })?
        };
        Ok(KIT.host.encode(reply, &payload.event_name))
    });
    // Other unusable input is not the client's, but this is a real event that goes unseen.
    let answer = answer.or_else(|fault| {
        if !fault.is::<stdin::TooLarge>() {
            return Err(fault);
        }
        Ok(KIT.host.encode(admit(name, &format!("{name} skipped this event"), &fault), ""))
    });
    match answer {
        Ok(answer) => {
            let _ = io::stdout().write_all(term::printable(&answer.stdout).as_bytes());
            let _ = io::stderr().write_all(term::inert(&answer.stderr).as_bytes());
            ExitCode::from(answer.status)
        }
        Err(fault) => {
            faults::log(name, &format!("{fault:#}"));
            ExitCode::SUCCESS
        }
    }
}

fn parse(bytes: &[u8]) -> serde_json::Result<(HookInput, Hash)> {
    let input = KIT.host.parse(bytes)?;
    let is_stop = matches!(input.event, HookEvent::Stop(_));
    Ok((input, Hash::of(if is_stop { bytes.trim_ascii() } else { &[] })))
}

/// The fault of a hook that was given an event it has no job at.
pub fn miswired(payload: &HookInput) -> anyhow::Error {
    anyhow::anyhow!("this hook does not handle the event `{}`", payload.event_name)
}

/// Logs a fault that leaves the gate open, and tells the person, since the gate must never open in silence.
pub fn admit(name: &str, consequence: &str, fault: &anyhow::Error) -> Reply {
    faults::log(name, &format!("{fault:#}"));
    Reply::notice(format!("[harness] {consequence}: {fault:#}"))
}
