//! `harness gate-check`.

use anyhow::Result;

use super::KIT;
use super::{hook, needs};
use crate::judge::gate::Decision;
use crate::model::class::Class;
use crate::model::hook::{HookEvent, HookInput, Reply, Stop};
use crate::model::settings::Mode;
use crate::model::text::{clip, list};
use crate::session::Session;
use crate::session::gate_check::{self, Holding, Verdict};

pub fn handle(payload: &HookInput) -> Result<Reply> {
    let HookEvent::Stop(stop) = &payload.event else { return Err(hook::miswired(payload)) };
    Ok(answer(payload, stop)
        .unwrap_or_else(|fault| hook::admit("gate-check", "The gate could not check this turn", &fault)))
}

fn answer(payload: &HookInput, stop: &Stop) -> Result<Reply> {
    let mut session = Session::of_hook(KIT, payload)?;
    if !session.is_watched() {
        return Ok(Reply::SILENT);
    }
    let deferral = session.state().deferral.as_ref().filter(|deferral| !deferral.waives.is_empty());
    let waiver = deferral.map(|deferral| {
        format!("A check was weakened, for this reason: {}. See `harness log`.", clip(&deferral.reason, 200))
    });
    let lead = match gate_check::check(&mut session, payload, stop)? {
        Verdict::Held(holding) if holding.decision == Decision::Block => {
            return Ok(Reply::Block(block(&holding)));
        }
        Verdict::Held(holding) => unverified(&holding, &session),
        Verdict::Released(_) if waiver.is_some() => waiver,
        Verdict::Released(depth) if depth.class == Class::C3 => Some(format!(
            "A large change (C3 by {}) passed its runs. The `verifier` agent can give it a second look.",
            depth.explain()
        )),
        Verdict::Idle if !session.state().gaps.is_empty() => Some(format!(
            "The gate was released by hand, and this was left open: {}. See `harness log`.",
            list(&session.state().gaps, 3)
        )),
        Verdict::Released(_) | Verdict::Idle => None,
    };
    Ok(Reply::Proceed { context: None, notice: needs::notice(lead, &session.take_notices()) })
}

fn block(Holding { assessment, needs, .. }: &Holding) -> String {
    let mut lines = vec![format!("[harness] Not verified: {}.", needs::subject(assessment))];
    lines.extend(needs::steps(assessment, needs));
    if assessment.mode != Mode::Strict {
        lines.push("To end the turn without that, on record: harness defer --reason \"…\"".to_owned());
    }
    lines.join("\n")
}

/// What the person is told when the turn ends with files pending.
fn unverified(Holding { decision, assessment, needs }: &Holding, session: &Session) -> Option<String> {
    let files = list(&assessment.paths(), 4);
    let why = match decision {
        Decision::Pass | Decision::Block => return None,
        Decision::Disclosed(words) => format!("The agent says: \"{}\"", clip(words, 200)),
        Decision::Deferred => format!("Deferred: {}", clip(&session.state().deferral.as_ref()?.reason, 200)),
        Decision::Advise => needs::steps(assessment, needs).join(" "),
        Decision::Capped => format!(
            "The limit of blocks for one turn is reached. {}",
            needs::steps(assessment, needs).join(" ")
        ),
    };
    Some(format!("Unverified: {files}. {why}"))
}
