//! The honest way out: the turn may end unverified, and the reason stays on record.

use anyhow::Result;

use super::Session;
use super::assess::Assessment;
use crate::check::weakened;
use crate::model::event::{Deferral, DeferredBy, Event};
use crate::model::finding::{Finding, Severity};
use crate::model::refusal::refusal;
use crate::model::settings::Mode;
use crate::model::text;
use crate::read::secrets;

pub fn defer(session: &mut Session, assessment: &Assessment, reason: &str) -> Result<Deferral> {
    if assessment.mode == Mode::Strict {
        return Err(refusal(
            "the gate is strict here, so nothing can be deferred",
            "`harness check --evidence FILE` records what could not be checked; then `harness release --evidence FILE`",
        ));
    }
    let reason = text::clip(&secrets::mask(reason), 2000);
    if reason.is_empty() {
        return Err(refusal("the reason is empty", "say why the change cannot be verified now"));
    }
    let waives = assessment
        .findings
        .iter()
        .filter(|found| weakened::is_waivable(found) && found.severity == Severity::Error)
        .map(Finding::identity)
        .collect();
    let deferral = Deferral { by: DeferredBy::Command, reason, files: assessment.paths(), waives };
    session.journal.append(None, vec![Event::Deferral(deferral.clone())])?;
    Ok(deferral)
}
