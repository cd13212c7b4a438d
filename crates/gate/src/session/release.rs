//! The ways to release the gate: by its runs, by an evidence file, by declaring a small change, and
//! by `harness ok`.

use std::path::Path;

use anyhow::{Result, bail};
use harness_core::judge::{Moment, NeedKind, StopVerdict};
use harness_core::model::change::Kind;
use harness_core::model::class::Class;
use harness_core::model::event::{Event, Files, Release, ReleasedBy};
use harness_core::model::messages::english;
use harness_core::model::refusal::refusal;
use harness_core::model::settings::Mode;
use harness_core::read::change::{FileChange, on_each_change};
use harness_core::read::secrets;

use super::Session;
use super::assess::Assessment;
use crate::check::evidence::audit::{self, AuditFacts, RecordStanding};
use crate::check::evidence::report::{self, JudgedEvidence};
use crate::check::evidence::syntax::{parse, render_masked, render_record};
use crate::check::evidence::{EvidenceRecord, proof, validate};
use crate::sys::worktree;

const MIN_REASON_CHARS: usize = 10;
const MAX_DECLARED_FILES: usize = 2;
const MAX_DECLARED_EDITS: u32 = 5;

/// The release of the files that the judge found backed, with the evidence of what the hooks saw.
pub fn by_receipts(
    session: &Session,
    assessment: &Assessment,
    verdict: &StopVerdict,
) -> Result<Option<Release>> {
    let files = &verdict.releases;
    if !assessment
        .pending()
        .any(|change| files.contains(&change.path))
    {
        return Ok(None);
    }
    let mut records = vec![proof::scope(
        &assessment.depth,
        assessment.pending().count(),
        &session.stamp,
    )];
    // The rules are compiled in, so one trial holds for the session.
    records.push(if assessment.ledger.has_tried_the_rules {
        EvidenceRecord::sentinel("qg", true)
    } else {
        proof::sentinel(session.kit.checker)
    });
    records.extend(proof::applied(
        &Assessment::rules(session),
        &assessment.findings,
    ));
    let unread = assessment
        .changes
        .iter()
        .filter(|change| change.is_opaque())
        .map(|change| change.path.clone())
        .chain(assessment.unparsed.iter().cloned());
    records.extend(proof::too_large(&unread.collect::<Vec<_>>()));
    if !assessment.unchecked.is_empty() {
        let record = EvidenceRecord::not_verified("static-analysis", "file_too_large");
        records.push(record.with_list("files", &assessment.unchecked));
    }
    records.extend(proof::runs(
        &assessment.ledger,
        &assessment.depth,
        session.settings(),
    ));
    if verdict.unrun_own_tests > 0 {
        let record = EvidenceRecord::not_verified("own-tests", "not_run");
        records.push(record.with("files", verdict.unrun_own_tests));
    }
    records.extend(proof::criteria_met(&assessment.ledger));
    records.extend(proof::criteria_unproven(&assessment.ledger));
    if has_platform_files(assessment) {
        records.extend(session.kit.checker.unverified(&assessment.depth));
    }
    if let Some(problem) = validate(&records, Some(&session.stamp))
        .iter()
        .find(|problem| problem.is_error())
    {
        bail!(
            "the evidence built from the receipts is not valid: {}",
            problem.message
        );
    }
    // The release goes only into the journal, which masks what it stores.
    let observed = records.iter().map(render_record).collect();
    let files = keep(
        session,
        assessment
            .changes
            .iter()
            .filter(|change| files.contains(&change.path)),
    );
    Ok(Some(Release {
        observed,
        files,
        ..Release::by(ReleasedBy::Receipts, assessment.depth.class)
    }))
}

/// The file as judged and held against the journal, and the release if it stood that.
pub fn by_evidence(
    session: &mut Session,
    assessment: &Assessment,
    file: &Path,
) -> Result<(JudgedEvidence, Option<Release>)> {
    let mut judged = report::judge(file, Some(&session.stamp))?;
    if !judged.is_valid() {
        return Ok((judged, None));
    }
    let Assessment {
        depth, findings, ..
    } = assessment;
    let rules = Assessment::rules(session);
    let facts = AuditFacts {
        ledger: &assessment.ledger,
        depth,
        settings: session.settings(),
        rules: &rules,
        findings,
        errors: &assessment.errors,
        checked: &checked_records(session, assessment),
    };
    let mut release = Release::by(ReleasedBy::Evidence, depth.class);
    for record in &judged.records {
        let line = render_masked(record);
        match audit::standing(record, &facts) {
            RecordStanding::Observed => release.observed.push(line),
            RecordStanding::Attested => release.attested.push(line),
            RecordStanding::Refused(problem) => judged.problems.push(problem),
        }
    }
    for line in proof::criteria_unproven(&assessment.ledger)
        .iter()
        .map(render_record)
    {
        if !release.observed.contains(&line) && !release.attested.contains(&line) {
            release.observed.push(line);
        }
    }
    judged
        .problems
        .extend(audit::omissions(&judged.records, &facts));
    if !judged.is_valid() {
        return Ok((judged, None));
    }
    let release = record(session, assessment, release)?;
    Ok((judged, Some(release)))
}

/// What `harness check` recorded when it looked at every pending file as it is now.
fn checked_records(session: &Session, assessment: &Assessment) -> Vec<EvidenceRecord> {
    let mut records = Vec::new();
    for (files, lines) in &session.ledger().checked {
        let mut pending = assessment.pending();
        if pending.all(|change| files.get(&change.path) == Some(&change.after.version())) {
            records.extend(lines.iter().flat_map(|line| parse(line).0));
        }
    }
    records
}

pub fn by_class(
    session: &mut Session,
    assessment: &Assessment,
    class: Class,
    reason: &str,
) -> Result<Release> {
    let reason = checked_reason(reason)?;
    if let Some(error) = assessment.errors.first() {
        let message = english!("refusal.error", error = audit::describe(error));
        return Err(refusal(message, english!("refusal.mend")));
    }
    if let Some(objection) = objection_to_the_class(session, assessment, class) {
        return Err(refusal(objection, english!("refusal.use-evidence")));
    }
    let release = Release {
        reason: Some(reason),
        ..Release::by(ReleasedBy::Declaration, class)
    };
    record(session, assessment, release)
}

/// The release that a strict gate would accept for the change as it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Offer {
    /// None, until the errors that the change brought in are mended.
    AfterRepair,
    Evidence {
        needs_a_review: bool,
        /// A declaration of this class would do too.
        or_class: Option<Class>,
    },
}

/// `None` where the gate is not strict, or nothing is left to release.
pub fn offer(session: &Session, assessment: &Assessment) -> Option<Offer> {
    if assessment.mode != Mode::Strict || !assessment.is_open() {
        return None;
    }
    let depth = &assessment.depth;
    if !assessment.errors.is_empty() {
        return Some(Offer::AfterRepair);
    }
    let objection = objection_to_the_class(session, assessment, depth.class);
    Some(Offer::Evidence {
        needs_a_review: has_platform_files(assessment) && session.kit.checker.needs_a_review(depth),
        or_class: objection.is_none().then_some(depth.class),
    })
}

fn has_platform_files(assessment: &Assessment) -> bool {
    assessment.pending().any(|change| change.kind == Kind::Onec)
}

fn objection_to_the_class(
    session: &Session,
    assessment: &Assessment,
    class: Class,
) -> Option<String> {
    let depth = &assessment.depth;
    if class > Class::C1 {
        return Some(english!("refusal.needs-evidence", class));
    }
    if depth.class > class {
        return Some(english!(
            "refusal.wrong-class",
            real = depth.class,
            class,
            why = depth.explain()
        ));
    }
    let files = assessment.paths();
    if files.len() > MAX_DECLARED_FILES {
        return Some(english!(
            "refusal.many-files",
            count = files.len(),
            limit = MAX_DECLARED_FILES
        ));
    }
    for file in files {
        let edits = session
            .ledger()
            .files
            .get(&file)
            .map_or(0, |tracked| tracked.edits);
        if edits > MAX_DECLARED_EDITS {
            return Some(english!(
                "refusal.many-edits",
                file,
                edits,
                limit = MAX_DECLARED_EDITS
            ));
        }
    }
    None
}

/// A reason as the journal may hold it.
pub fn checked_reason(reason: &str) -> Result<String> {
    if reason.trim().chars().count() < MIN_REASON_CHARS {
        let message = english!("refusal.short-reason", limit = MIN_REASON_CHARS);
        return Err(refusal(message, english!("refusal.explain")));
    }
    Ok(secrets::excerpt(reason, 2000))
}

/// The person accepts what is pending, at any size.
pub fn by_acceptance(
    session: &mut Session,
    assessment: &Assessment,
    reason: Option<&str>,
) -> Result<Release> {
    let reason = reason
        .map(|reason| secrets::excerpt(reason, 2000))
        .filter(|reason| !reason.is_empty());
    record(
        session,
        assessment,
        Release {
            reason,
            ..Release::by(ReleasedBy::Acceptance, assessment.depth.class)
        },
    )
}

/// Records a release by hand, with all that the judge still finds lacking.
fn record(session: &mut Session, assessment: &Assessment, release: Release) -> Result<Release> {
    let mut gaps = Vec::new();
    for gap in assessment.gaps(session, Moment::Stop) {
        let is_open = match gap.need.kind {
            NeedKind::Verifier => release.by != ReleasedBy::Evidence,
            NeedKind::Release | NeedKind::AnyTest | NeedKind::Compilation => false,
            _ => true,
        };
        if is_open {
            gaps.push(secrets::storable(&gap.summary()));
        }
    }
    // The judge asks no run of these files, since it leaves them to the evidence.
    if release.by == ReleasedBy::Declaration && gaps.is_empty() && has_platform_files(assessment) {
        gaps.push(english!("gap.no-evidence").to_owned());
    }
    for error in &assessment.errors {
        if !assessment.findings.contains(error) {
            gaps.push(secrets::storable(&error.identity()));
        }
    }
    let mut files: Files = assessment
        .held
        .iter()
        .map(|file| (file.clone(), worktree::read(&session.root, file).version()))
        .collect();
    files.extend(keep(session, assessment.changes.iter()));
    let release = Release {
        files,
        gaps,
        ..release
    };
    let key = format!("release:{}", session.ledger().releases);
    assessment.record(session, Some(key), vec![Event::Release(release.clone())])?;
    Ok(release)
}

/// Stores the present content, from which the next change will be measured, and names it.
fn keep<'a>(session: &Session, changes: impl Iterator<Item = &'a FileChange>) -> Files {
    let kept = on_each_change(changes, |change| {
        (change.path.clone(), session.shelf.keep(&change.after))
    });
    kept.into_iter().collect()
}
