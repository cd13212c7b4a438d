//! The frame around every hook: read the payload, answer, and never break the session.

use std::io::{self, Write};
use std::process::{self, ExitCode};

use anyhow::Result;

use super::term;
use crate::host::claude::payload::Payload;
use crate::host::claude::reply::{self, Reply};
use crate::host::claude::spare_hook;
use crate::sys::{faults, stdin};

pub type Handler = fn(&Payload) -> Result<Reply>;

pub fn serve(name: &'static str, handler: Handler) -> ExitCode {
    std::panic::set_hook(Box::new(move |panic| {
        faults::log(name, &panic.to_string());
        // The gate must never open in silence.
        let notice =
            Reply::notice(format!("[harness] {name} failed and was skipped. `harness doctor` shows why."));
        let _ = io::stdout().write_all(reply::encode(notice, "").stdout.as_bytes());
        process::exit(0);
    }));
    let answer = stdin::payload().and_then(|payload| {
        let reply = if spare_hook::is_spare(name, &payload) { Reply::SILENT } else { handler(&payload)? };
        Ok(reply::encode(reply, payload.event.name()))
    });
    // Other unusable input is not the client's, but this is a real event that goes unseen.
    let answer = answer.or_else(|fault| {
        if !fault.is::<stdin::TooLarge>() {
            return Err(fault);
        }
        Ok(reply::encode(admit(name, &format!("{name} skipped this event"), &fault), ""))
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

/// The fault of a hook that was given an event it has no job at.
pub fn miswired(payload: &Payload) -> anyhow::Error {
    anyhow::anyhow!("this hook does not handle the event `{}`", payload.event.name())
}

/// Logs a fault that leaves the gate open, and tells the person, since the gate must never open in silence.
pub fn admit(name: &str, consequence: &str, fault: &anyhow::Error) -> Reply {
    faults::log(name, &format!("{fault:#}"));
    Reply::notice(format!("[harness] {consequence}: {fault:#}"))
}
