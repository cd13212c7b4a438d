//! A Stop: puts the ledger together from what there is, asks the judge, and records its answer.

mod earlier;
mod recall;
mod with_journal;
mod without_journal;

use std::path::Path;

use anyhow::{Context, Result};
use harness_core::judge::StopVerdict;
use harness_core::model::event::Event;
use harness_core::model::hash::Hash;
use harness_core::model::hook::{HookInput, Stop};
use harness_core::model::settings::Settings;
use harness_core::read::secrets;
use harness_core::read::turn::Turn;

use self::earlier::EarlierTurns;
use super::assess::Assessment;
use super::{Session, language};
use crate::host::transcript::Transcript;
use crate::sys::{faults, once};

#[derive(Default)]
pub struct JudgedStop {
    pub verdict: StopVerdict,
    /// What was done by hand, which the person has yet to hear of.
    pub by_hand: Vec<Event>,
    /// The version of the host.
    pub client: String,
    /// The pending change, where there is a journal.
    pub assessment: Option<Assessment>,
}

/// Keeps the agent's message for the Stop, where the host has no transcript to read it from.
pub fn keep_message(input: &HookInput, text: &str) -> Result<()> {
    if input.transcript.is_some() {
        return Ok(());
    }
    once::keep(&input.session, &kept_message(input), &secrets::mask(text))
}

/// The name under which the message is kept. Each project of a workspace takes its own copy.
fn kept_message(input: &HookInput) -> String {
    let folder = Hash::of(input.cwd.as_bytes());
    format!("said-{}", folder.digits().unwrap_or_default())
}

pub fn judge(session: &mut Session, input: &HookInput, stop: &Stop) -> Result<JudgedStop> {
    let mut message = stop.last_message.clone();
    if input.transcript.is_none() {
        message = message.or(once::take(&input.session, &kept_message(input)));
    }
    let settings = session.settings().clone();
    let root = session.root.to_string_lossy().into_owned();
    let file = input.transcript.as_deref().unwrap_or_default();
    let read = read_last_turn(session, file, &root, &settings, message.as_deref())
        .with_context(|| format!("cannot read the transcript {file}"));
    // The Stop command may be the only hook that is wired.
    if let Ok((turn, _)) = &read {
        language::hear(session.id(), &turn.prompt.text);
    }
    match read {
        Ok((turn, earlier)) if session.is_watched() => {
            if let Err(fault) = recall::lost_turns(session, &earlier, &turn) {
                log(&fault);
            }
            with_journal::judge(session, &turn, stop, Some(&earlier))
        }
        Ok((turn, earlier)) => Ok(without_journal::judge(session, &turn, stop, &earlier)),
        Err(fault) if session.is_watched() => {
            if input.transcript.is_some() {
                log(&fault);
            }
            let turn = Turn::of_message(message.as_deref().unwrap_or_default());
            with_journal::judge(session, &turn, stop, None)
        }
        Err(fault) => Err(fault),
    }
}

fn read_last_turn<'a>(
    session: &Session,
    file: &'a str,
    root: &'a str,
    settings: &'a Settings,
    message: Option<&str>,
) -> Result<(Turn, EarlierTurns<'a>)> {
    let transcript = Transcript::open(session.kit.host, Path::new(file), Some(root), settings)?;
    let start = transcript.last_turn_start()?;
    let turn = transcript.turn_at_stop(start, message)?;
    Ok((
        turn,
        EarlierTurns {
            transcript,
            end: start,
        },
    ))
}

fn log(fault: &anyhow::Error) {
    faults::log("stop", &format!("{fault:#}"));
}
