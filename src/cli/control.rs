//! `harness ok`, `pause` and `resume`, from a terminal or typed as the whole prompt.

use anyhow::Result;
use harness_core::model::control::Control;
use harness_core::model::event::Event;
use harness_core::model::messages::{english, say};
use harness_core::model::refusal::refusal;
use harness_core::read::secrets::mask;
use harness_gate::session::assess::Assessment;
use harness_gate::session::{Session, control, release};
use harness_gate::sys::project;
use serde_json::json;

use super::session::SessionArgs;
use super::{Exit, kit, words};

const OK_EXAMPLES: &str = "\
Examples:
  harness ok                                Also works when typed as the whole prompt
  harness ok --reason \"tried it by hand\"

Exit status: 0 accepted or nothing pending.";

pub const PAUSE_EXAMPLES: &str = "\
Examples:
  harness pause    What would be sent back is told to you instead
  harness resume   Both also work when typed as the whole prompt

Exit status: 0, or 2 if the gate follows no session here.";

/// Accept the agent's changes as they are, without a run
#[derive(clap::Args)]
#[command(after_help = OK_EXAMPLES)]
pub struct OkArgs {
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    common: SessionArgs,
}

pub fn ok(OkArgs { reason, common }: OkArgs) -> Result<Exit> {
    let Some((mut session, assessment)) = common.pending()? else {
        return common.nothing_pending("release");
    };
    let release = release::by_acceptance(&mut session, &assessment, reason.as_deref())?;
    common.print(&json!({ "release": release }), || {
        words::by_hand(&Event::Release(release.clone()))
    })?;
    Ok(Exit::Fine)
}

pub fn pause(common: &SessionArgs, paused: bool) -> Result<Exit> {
    common.pick_language();
    let session = if common.session.is_some() || kit().host.current_session().is_some() {
        common.find()?
    } else {
        Session::all(kit(), &project::root_for_terminal()?)?
            .into_iter()
            .rfind(|session| !session.ledger().closed)
    };
    // Without a journal, nobody would hear that the agent has paused its own judge.
    let mut session = session
        .filter(Session::is_watched)
        .ok_or_else(|| refusal(english!("refusal.no-session"), english!("refusal.type-it")))?;
    control::pause(&mut session, paused)?;
    common.print(
        &json!({ "session": session.id(), "paused": paused }),
        || {
            say!(
                "pause.session",
                state = pause_message(paused),
                id = format_args!("{:.8}", session.id())
            )
        },
    )?;
    Ok(Exit::Fine)
}

/// Carries out a command that the person typed as a prompt, and gives the answer. Without a journal
/// an `ok` gets none: it has to reach the transcript, where the judge will find it.
pub fn typed(session: &mut Session, typed: Control) -> Option<String> {
    let done = match typed {
        Control::Accept { .. } if !session.is_watched() => return None,
        Control::Accept { reason } => accept_from_prompt(session, reason.as_deref()),
        other => pause_from_prompt(session, other == Control::Pause),
    };
    let answer = done
        .unwrap_or_else(|fault| Some(say!("control.failed", cause = mask(&format!("{fault:#}")))));
    words::message(
        control::take_untold(session)
            .iter()
            .map(words::by_hand)
            .chain(answer),
    )
}

/// Returns an answer only where the journal gets no event that would tell the person.
fn accept_from_prompt(session: &mut Session, reason: Option<&str>) -> Result<Option<String>> {
    let assessment = Assessment::by_hand(session);
    if !assessment.is_open() {
        return Ok(Some(say!("nothing-pending").to_owned()));
    }
    release::by_acceptance(session, &assessment, reason)?;
    Ok(None)
}

/// Returns an answer only where there is no journal, whose event would tell the person.
fn pause_from_prompt(session: &mut Session, paused: bool) -> Result<Option<String>> {
    control::pause(session, paused)?;
    if session.is_watched() {
        return Ok(None);
    }
    Ok(Some(pause_message(paused)))
}

fn pause_message(paused: bool) -> String {
    let event = if paused {
        Event::Pause {}
    } else {
        Event::Resume {}
    };
    words::by_hand(&event)
}
