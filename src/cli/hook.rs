//! The frame around every hook: read the payload, answer, and never break the session.

use std::io::{self, Write};
use std::process::{self, ExitCode};

use anyhow::Result;
use harness_core::model::hash::Hash;
use harness_core::model::hook::HookEvent;
use harness_core::model::hook::{HookInput, Reply};
use harness_core::read::secrets::mask;
use harness_gate::host::json;
use harness_gate::host::{Host, settings};
use harness_gate::session::{Kit, workspace};
use harness_gate::sys::{faults, project, stdin};

use super::{GUESTS, HOSTS, kit_for, term};

pub type Handler = fn(&HookInput, &Invocation) -> Result<Reply>;

/// How the host started a hook.
pub struct Invocation {
    pub name: &'static str,
    pub kit: Kit,
    /// Whether the line has `--host`, which allows that host's own way to send the agent back.
    pub names_host: bool,
    /// The hash of a Stop's input. Every hook that one Stop starts gets the same input.
    pub input: Option<Hash>,
}

impl Invocation {
    /// Tells apart the copies of a hook that one event starts. Each folder of a workspace may wire
    /// the same line.
    pub fn line(&self) -> String {
        let folder = project::working_folder().unwrap_or_default();
        let folder = Hash::of(folder.as_os_str().as_encoded_bytes());
        format!("{} {} {folder}", self.name, self.names_host)
    }
}

pub fn serve(name: &'static str, handler: Handler, named: Option<&'static dyn Host>) -> ExitCode {
    let presumed = named.unwrap_or(HOSTS[0]);
    std::panic::set_hook(Box::new(move |panic| {
        faults::log(name, &panic.to_string());
        // The gate must never open in silence.
        let notice = Reply::notice(format!(
            "[harness] {name} failed and was skipped. `harness doctor` shows why."
        ));
        let _ = io::stdout().write_all(presumed.encode(notice, "").stdout.as_bytes());
        process::exit(0);
    }));
    let answer = match stdin::json(|bytes| parse(bytes, presumed)) {
        Ok((host, mut payload, input)) => {
            let invocation = Invocation {
                name,
                kit: kit_for(host),
                names_host: named.is_some_and(|named| named.name() == host.name()),
                input,
            };
            reply_to(handler, &mut payload, &invocation)
                .map(|reply| host.encode(reply, &payload.event_name))
        }
        // Other unusable input is not the client's, but this is a real event that goes unseen.
        Err(fault) if fault.is::<stdin::TooLarge>() => {
            let reply = admit(name, &format!("{name} skipped this event"), &fault);
            Ok(presumed.encode(reply, ""))
        }
        Err(fault) => Err(fault),
    };
    match answer {
        Ok(answer) => {
            if !answer.stdout.is_empty() {
                let _ = io::stdout().write_all(term::printable(&answer.stdout).as_bytes());
            }
            if !answer.stderr.is_empty() {
                let _ = io::stderr().write_all(term::inert(&answer.stderr).as_bytes());
            }
            ExitCode::from(answer.status)
        }
        Err(fault) => {
            faults::log(name, &format!("{fault:#}"));
            ExitCode::SUCCESS
        }
    }
}

/// Runs the handler, unless another wired copy of the hook answers this event.
fn reply_to(handler: Handler, payload: &mut HookInput, invocation: &Invocation) -> Result<Reply> {
    let host = invocation.kit.host;
    let name = invocation.name;
    // Some hosts run the default host's settings beside their own.
    let is_borrowed = !invocation.names_host && host.name() != HOSTS[0].name();
    if host.is_spare(name, payload)
        || is_borrowed && settings::names_host(host, &host.root(payload), name)
    {
        return Ok(Reply::SILENT);
    }
    in_each_project(handler, payload, invocation)
}

/// Each project of a workspace hears the whole session, as if the agent had been started there.
fn in_each_project(
    handler: Handler,
    payload: &mut HookInput,
    invocation: &Invocation,
) -> Result<Reply> {
    if payload.workspace.is_empty() {
        return handler(payload, invocation);
    }
    let mut reply = Reply::SILENT;
    for folder in workspace::projects(&payload.workspace) {
        payload.cwd = folder;
        match handler(payload, invocation) {
            Ok(answer) => reply = reply.and(answer),
            Err(fault) => faults::log(invocation.name, &format!("{fault:#}")),
        }
    }
    Ok(reply)
}

fn parse(
    bytes: &[u8],
    presumed: &'static dyn Host,
) -> serde_json::Result<(&'static dyn Host, HookInput, Option<Hash>)> {
    let text = json::lenient(bytes);
    let fields = json::fields(&text)?;
    let host = HOSTS
        .into_iter()
        .chain(GUESTS)
        .find(|host| may_call(*host, presumed) && host.recognises(&fields))
        .unwrap_or(presumed);
    let input = host.parse(&text)?;
    let is_stop = matches!(input.event, HookEvent::Stop(_));
    Ok((host, input, is_stop.then(|| Hash::of(bytes.trim_ascii()))))
}

/// Whether `host` can be the caller of a line that was wired for `wired_for`. Any agent may load
/// the default host's settings.
fn may_call(host: &dyn Host, wired_for: &dyn Host) -> bool {
    [HOSTS[0].name(), host.name()].contains(&wired_for.name())
}

/// The fault of a hook that was given an event it has no job at.
pub fn miswired(payload: &HookInput) -> anyhow::Error {
    anyhow::anyhow!(
        "this hook does not handle the event `{}`",
        payload.event_name
    )
}

/// Logs a fault that leaves the gate open, and tells the person, since the gate must never open in
/// silence.
pub fn admit(name: &str, consequence: &str, fault: &anyhow::Error) -> Reply {
    faults::log(name, &format!("{fault:#}"));
    Reply::notice(format!(
        "[harness] {consequence}: {}",
        mask(&format!("{fault:#}"))
    ))
}
