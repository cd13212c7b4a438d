//! The three ways to release the gate: by receipts, by an evidence file, and by declaring a small change.

use std::path::Path;

use anyhow::{Result, bail};

use super::Session;
use super::assess::Assessment;
use crate::check::evidence::audit::{self, Facts, Standing};
use crate::check::evidence::report::{self, Judged};
use crate::check::evidence::syntax::{parse, render_masked, render_record};
use crate::check::evidence::{Record, proof, validate};
use crate::judge::gate::needs::Need;
use crate::model::change::Kind;
use crate::model::class::Class;
use crate::model::event::{Event, Files, Release, ReleasedBy};
use crate::model::refusal::refusal;
use crate::model::text;
use crate::read::secrets;

const MIN_REASON_CHARS: usize = 10;
const MAX_DECLARED_FILES: usize = 2;
const MAX_DECLARED_EDITS: u32 = 5;

const USE_EVIDENCE: &str = "run `harness check --evidence FILE`, then `harness release --evidence FILE`";

/// Builds the evidence from what the hooks saw, for a change that needs nothing more.
pub fn by_receipts(session: &mut Session, assessment: &Assessment) -> Result<()> {
    let mut records = vec![proof::scope(&assessment.depth, assessment.pending().count(), &session.stamp)];
    records.push(proof::sentinel(session.kit.checker));
    records.extend(proof::applied(&Assessment::rules(session), &assessment.findings));
    let unread =
        assessment.changes.iter().filter(|change| change.is_opaque()).map(|change| change.path.clone());
    records.extend(proof::too_large(&unread.collect::<Vec<_>>()));
    records.extend(proof::runs(assessment.receipts(session), &assessment.depth, session.settings()));
    records.extend(proof::criteria_met(assessment.receipts(session)));
    records.extend(unproven(session, assessment));
    if assessment.pending().any(|change| change.kind == Kind::Onec) {
        records.extend(session.kit.checker.unverified(&assessment.depth));
    }
    if let Some(problem) = validate(&records, Some(&session.stamp)).iter().find(|problem| problem.is_error())
    {
        bail!("the evidence built from the receipts is not valid: {}", problem.message);
    }
    let observed = records.iter().map(render_masked).collect();
    record(session, assessment, Release { observed, ..release(ReleasedBy::Receipts, assessment.depth.class) })
        .map(drop)
}

/// The file as judged and held against the journal, and the release if it stood that.
pub fn by_evidence(
    session: &mut Session,
    assessment: &Assessment,
    file: &Path,
) -> Result<(Judged, Option<Release>)> {
    let mut judged = report::judge(file, Some(&session.stamp))?;
    if !judged.is_valid() {
        return Ok((judged, None));
    }
    let Assessment { depth, findings, .. } = assessment;
    let (receipts, settings, rules) =
        (assessment.receipts(session), session.settings(), Assessment::rules(session));
    let facts = Facts {
        receipts,
        depth,
        settings,
        rules: &rules,
        findings,
        checked: &checked_records(session, assessment),
    };
    let mut release = release(ReleasedBy::Evidence, depth.class);
    for record in &judged.records {
        let line = render_masked(record);
        match audit::standing(record, &facts) {
            Standing::Observed => release.observed.push(line),
            Standing::Attested => release.attested.push(line),
            Standing::Refused(problem) => judged.problems.push(problem),
        }
    }
    for line in unproven(session, assessment).iter().map(render_record) {
        if !release.observed.contains(&line) && !release.attested.contains(&line) {
            release.observed.push(line);
        }
    }
    judged.problems.extend(audit::omissions(&judged.records, &facts));
    let released = judged.is_valid().then(|| record(session, assessment, release)).transpose()?;
    Ok((judged, released))
}

/// The contract's criteria that nothing proves, which every release's evidence has to name.
fn unproven(session: &Session, assessment: &Assessment) -> Vec<Record> {
    proof::criteria_unproven(session.state().contract.as_ref(), assessment.receipts(session).is_verified())
}

/// What `harness check` recorded when it looked at every pending file as it is now.
fn checked_records(session: &Session, assessment: &Assessment) -> Vec<Record> {
    let current = |files: &Files| {
        assessment.pending().all(|change| files.get(&change.path) == Some(&change.after.version()))
    };
    let lines =
        session.state().checked.iter().filter(|(files, _)| current(files)).flat_map(|(_, records)| records);
    lines.flat_map(|line| parse(line).0).collect()
}

pub fn by_class(
    session: &mut Session,
    assessment: &Assessment,
    class: Class,
    reason: &str,
) -> Result<Release> {
    let (depth, reason) = (&assessment.depth, checked_reason(reason)?);
    let files = assessment.paths();
    let edits = |file: &&String| session.state().files.get(*file).map_or(0, |tracked| tracked.edits);
    let objection = if class > Class::C1 {
        format!("a change of class {class} needs evidence")
    } else if depth.class > class {
        format!("the change is {}, not {class}: {}", depth.class, depth.explain())
    } else if files.len() > MAX_DECLARED_FILES {
        format!(
            "{} are pending, and a declared class covers at most {MAX_DECLARED_FILES}",
            text::count(files.len(), "file")
        )
    } else if let Some(file) = files.iter().find(|file| edits(file) > MAX_DECLARED_EDITS) {
        format!("{file} was changed {} times, and a declared class allows {MAX_DECLARED_EDITS}", edits(&file))
    } else {
        return record(
            session,
            assessment,
            Release { reason: Some(reason), ..release(ReleasedBy::Declaration, class) },
        );
    };
    Err(refusal(objection, USE_EVIDENCE))
}

/// A reason as the journal may hold it.
pub fn checked_reason(reason: &str) -> Result<String> {
    if reason.trim().chars().count() < MIN_REASON_CHARS {
        let message = format!("the reason is shorter than {MIN_REASON_CHARS} characters");
        return Err(refusal(message, "say it so that the person who reads the log understands"));
    }
    Ok(text::clip(&secrets::mask(reason), 2000))
}

fn release(by: ReleasedBy, class: Class) -> Release {
    let (files, reason, observed, attested, gaps) = Default::default();
    Release { by, class, files, reason, observed, attested, gaps }
}

fn record(session: &mut Session, assessment: &Assessment, release: Release) -> Result<Release> {
    let by_hand = |need: &&Need| !(release.by == ReleasedBy::Evidence && **need == Need::Verifier);
    let gaps = assessment.needs(session, false).iter().filter(by_hand).map(Need::summary).collect();
    let release = Release { files: assessment.keep(session)?, gaps, ..release };
    let key = format!("release:{}", session.state().releases);
    session.journal.append(Some(key), vec![Event::Release(release.clone())])?;
    Ok(release)
}
