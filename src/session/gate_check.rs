//! The gate at a Stop: release what has been checked, and hold what has not.

use anyhow::Result;

use super::assess::Assessment;
use super::stop_verify::{self, Examined};
use super::{Session, background, contract, release};
use crate::judge::depth::Depth;
use crate::judge::gate::needs::Need;
use crate::judge::gate::{self, Decision, Held};
use crate::model::event::{Deferral, DeferredBy, Event};
use crate::model::hook::{HookInput, Stop};
use crate::model::settings::Mode;
use crate::model::text;
use crate::read::claim::{self, ClaimKind};
use crate::read::secrets;
use crate::sys::faults;

pub enum Verdict {
    /// Nothing is pending, or this Stop is not one to judge.
    Idle,
    Released(Depth),
    Held(Box<Holding>),
}

pub struct Holding {
    pub decision: Decision,
    pub assessment: Assessment,
    pub needs: Vec<Need>,
}

pub fn check(session: &mut Session, payload: &HookInput, stop: &Stop) -> Result<Verdict> {
    if session.is_off() || payload.plan_mode {
        return Ok(Verdict::Idle);
    }
    let Some(assessment) = Assessment::of(session) else { return Ok(Verdict::Idle) };
    contract::take_over(session, |_| true)?;
    let passes = |needs: &[Need]| needs.is_empty() && assessment.mode != Mode::Strict;
    // The transcript is read only if the journal alone does not settle the matter.
    if passes(&assessment.needs(session, true)) {
        release::by_receipts(session, &assessment)?;
        return Ok(Verdict::Released(assessment.depth));
    }
    let turn = examine(session, payload, stop);
    if turn.cut_short {
        return Ok(Verdict::Idle);
    }
    background::settle(session, &turn.notifications)?;
    let all_pass = turn.reading.claims.iter().any(|claim| claim.kind == ClaimKind::AllTestsPass);
    let needs = assessment.needs(session, all_pass);
    if passes(&needs) {
        release::by_receipts(session, &assessment)?;
        return Ok(Verdict::Released(assessment.depth));
    }
    let decision = hold(session, &assessment, &needs, &turn, stop);
    Ok(Verdict::Held(Box::new(Holding { decision, assessment, needs })))
}

/// Without a transcript, the last message stands for the turn and the journal counts the blocks.
fn examine(session: &Session, payload: &HookInput, stop: &Stop) -> Examined {
    stop_verify::examine(session.kit, payload, stop, &session.root, session.settings()).unwrap_or_else(
        |fault| {
            faults::log("gate-check", &format!("{fault:#}"));
            let reading = claim::read(stop.last_message.as_deref().unwrap_or_default());
            Examined { reading, blocked_stops: session.state().blocks_this_turn, ..Examined::default() }
        },
    )
}

/// Decides, and puts the decision on record.
fn hold(
    session: &mut Session,
    assessment: &Assessment,
    needs: &[Need],
    turn: &Examined,
    stop: &Stop,
) -> Decision {
    let state = session.state();
    let blocked = turn.blocked_stops;
    let decision = gate::decide(Held {
        mode: assessment.mode,
        needs,
        reading: &turn.reading,
        report_refused: turn.blocks,
        changed_this_turn: state.changed_this_turn,
        deferred: state.deferred,
        background_work: !stop.running.is_empty(),
        blocks_left: session.settings().gate.max_blocks.saturating_sub(blocked),
    });
    let files = assessment.paths();
    let deferral =
        |by, reason| Event::Deferral(Deferral { by, reason, files: files.clone(), waives: Vec::new() });
    let strict = (assessment.mode == Mode::Strict).then(|| "strict mode: not released".to_owned());
    let event = match &decision {
        Decision::Block => Event::Block {
            causes: needs.iter().map(Need::summary).chain(strict).collect(),
            files: files.clone(),
        },
        Decision::Disclosed(words) => {
            deferral(DeferredBy::Disclosure, text::clip(&secrets::mask(words), 300))
        }
        Decision::Capped => {
            deferral(DeferredBy::Cap, format!("sent back {}", text::count(blocked as usize, "time")))
        }
        _ => return decision,
    };
    let key = (decision == Decision::Block).then(|| format!("stop:{}:{blocked}", state.turn));
    match session.journal.append(key, vec![event]) {
        Ok(_) => decision,
        Err(fault) => {
            faults::log("gate-check", &format!("{fault:#}"));
            // Nothing would count this block, and a run could not be recorded either: blocking on would trap the session.
            if decision == Decision::Block && stop.repeated { Decision::Advise } else { decision }
        }
    }
}
