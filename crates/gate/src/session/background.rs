//! Work that ends later than its call: background commands, and agents.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use harness_core::model::call::{Action, Call, Cwd, Dialect, Ending, Notification, Status};
use harness_core::model::event::{Event, Receipt, Work};
use harness_core::model::run::Outcome;
use harness_core::read::{effect, secrets, verifier};

use super::Session;
use super::gate_arm::{self, Circumstances};
use super::span::Span;
use crate::sys::files;

/// Runners sum up at the end.
const OUTPUT_TAIL_BYTES: u64 = 256 * 1024;

/// The start of a command that goes on in the background.
pub fn launch(call: &Call) -> Option<Event> {
    let (Action::Shell { command, dialect }, Ending::Background { task }) =
        (&call.action, &call.ending)
    else {
        return None;
    };
    let work = Work::Command {
        command: secrets::mask(command),
        powershell: *dialect == Dialect::PowerShell,
        cwd: call.cwd.as_str().to_owned(),
    };
    Some(Event::Launch {
        task: task.clone(),
        work,
    })
}

/// Records the end of each piece of work whose start is in the journal.
pub fn settle(session: &mut Session, notifications: &[Notification]) -> Result<()> {
    for Notification { task, ending, .. } in notifications {
        let Some((_, work)) = session.ledger().background.get(task) else {
            continue;
        };
        if matches!(ending, Ending::Background { .. }) {
            continue;
        }
        let mut events = events(session, task, work, ending)?;
        events.push(Event::End { task: task.clone() });
        session
            .journal
            .append(Some(format!("end:{task}")), events)?;
    }
    Ok(())
}

/// Records what the commands that are still running have written so far to the files that they
/// name, so that a later run vouches for it.
pub fn look_in(session: &mut Session) -> Result<()> {
    let turn_start = session.ledger().turn_start;
    for (task, (started, work)) in session.ledger().background.clone() {
        if started <= turn_start {
            continue;
        }
        let mut events = events(session, &task, &work, &Ending::Cut)?;
        events.retain(|event| matches!(event, Event::Change(change) if !change.foreign));
        session.journal.append(None, events)?;
    }
    Ok(())
}

fn events(session: &Session, task: &str, work: &Work, ending: &Ending) -> Result<Vec<Event>> {
    let (command, powershell, cwd) = match work {
        Work::Command {
            command,
            powershell,
            cwd,
        } => (command.clone(), *powershell, cwd.clone()),
        Work::Agent { agent_type } => {
            let event = delegation(session, agent_type, ending, Some(task));
            return Ok(event.into_iter().collect());
        }
    };
    let dialect = if powershell {
        Dialect::PowerShell
    } else {
        Dialect::Posix
    };
    // A command that goes on in the background leaves the working folder as it found it.
    let call = Call {
        id: String::new(),
        cwd: Cwd::Before(cwd),
        action: Action::Shell { command, dialect },
        ending: ending.clone(),
    };
    let circumstances = Circumstances {
        task: Some(task.to_owned()),
        ..Circumstances::default()
    };
    gate_arm::events(session, &call, &circumstances, Span::default())
}

/// What a call to an agent adds to the journal. The agent's own edits and runs came through the
/// hooks as it made them.
pub fn delegation(
    session: &Session,
    agent_type: &str,
    ending: &Ending,
    agent: Option<&str>,
) -> Option<Event> {
    if !verifier::is_verifier(agent_type) {
        return None;
    }
    match ending {
        Ending::Background { task } => Some(Event::Launch {
            task: task.clone(),
            work: Work::Agent {
                agent_type: agent_type.to_owned(),
            },
        }),
        Ending::Finished(finish) if finish.status == Status::Success => {
            verdict(session, agent_type, &finish.output, agent).map(Event::Receipt)
        }
        _ => None,
    }
}

/// `None` if the report has no verdict, or has a PASS from a verifier that ran nothing that passed.
/// Without its `id`, the verifier is taken to be the last subagent that ran anything.
fn verdict(session: &Session, agent_type: &str, report: &str, id: Option<&str>) -> Option<Receipt> {
    let runs = &session.ledger().runs;
    let agent = runs
        .iter()
        .filter_map(|ran| ran.agent.as_deref())
        .rfind(|agent| id.is_none_or(|id| id == *agent));
    let saw_a_pass = agent.is_some()
        && runs
            .iter()
            .any(|ran| ran.agent.as_deref() == agent && ran.run.outcome == Outcome::Passed);
    let run = verifier::run(agent_type, report, saw_a_pass)?;
    Some(Receipt {
        agent: agent.map(str::to_owned),
        ..Receipt::of(vec![run])
    })
}

/// The call with the end of its whole output, where the client gave only a part and a file.
pub fn with_whole_output(call: &Call) -> Cow<'_, Call> {
    if !matches!(&call.ending, Ending::Finished(finish) if finish.spill.is_some()) {
        return Cow::Borrowed(call);
    }
    let mut whole = call.clone();
    effect::read_spill(&mut whole.ending, |file| {
        files::tail(Path::new(file), OUTPUT_TAIL_BYTES).ok()
    });
    Cow::Owned(whole)
}
