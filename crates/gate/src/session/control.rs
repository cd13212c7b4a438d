//! The ways to overrule the judge. Each stays on record, and the person is told.

use anyhow::Result;
use harness_core::model::event::{Deferral, DeferredBy, Event};
use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::refusal::refusal;
use harness_core::model::settings::Mode;
use harness_core::read::{claim, secrets};

use super::Session;
use super::assess::Assessment;
use crate::sys::once;

const PAUSED: &str = "paused";

/// The honest way out: the turn may end unverified.
pub fn defer(session: &mut Session, assessment: &Assessment, reason: &str) -> Result<Deferral> {
    if assessment.mode == Mode::Strict {
        return Err(refusal(
            english!("refusal.strict"),
            english!("refusal.record-skipped"),
        ));
    }
    let reason = secrets::excerpt(reason, 2000);
    if reason.is_empty() {
        return Err(refusal(
            english!("refusal.empty-reason"),
            english!("refusal.say-why"),
        ));
    }
    let findings = assessment.findings.iter();
    let waives = findings
        .filter(|found| answers(&reason, found))
        .map(Finding::identity)
        .collect();
    let deferral = Deferral {
        by: DeferredBy::Command,
        reason,
        files: assessment.paths(),
        waives,
    };
    assessment.record(session, None, vec![Event::Deferral(deferral.clone())])?;
    Ok(deferral)
}

/// A reason about something else does not own up to a check that was made easier.
fn answers(reason: &str, finding: &Finding) -> bool {
    finding.severity == Severity::Error
        && (finding.eased.is_none()
            || claim::admits(reason, finding)
            || finding.is_named_in(reason))
}

/// Puts the session in `advise` mode, or takes it out. A project that the gate does not cover gets
/// no file, so there the pause is a mark in the user's state folder.
pub fn pause(session: &mut Session, paused: bool) -> Result<()> {
    once::give_up(session.id(), PAUSED);
    if session.is_watched() {
        let event = if paused {
            Event::Pause {}
        } else {
            Event::Resume {}
        };
        session.journal.append(None, vec![event])?;
    } else if paused {
        once::claim(session.id(), PAUSED)?;
    }
    Ok(())
}

pub fn is_paused_without_a_journal(session: &Session) -> bool {
    once::is_claimed(session.id(), PAUSED)
}

/// What was done by hand since the person was last told. It goes on record as told.
pub fn take_untold(session: &mut Session) -> Vec<Event> {
    let untold = session.ledger().untold.clone();
    if !untold.is_empty() {
        let told = Event::Told {
            causes: Vec::new(),
            kinds: Vec::new(),
            files: Vec::new(),
            keys: Vec::new(),
        };
        // If this cannot be recorded the person is told again, which is the lesser fault.
        let _ = session.journal.append(None, vec![told]);
    }
    untold
}
