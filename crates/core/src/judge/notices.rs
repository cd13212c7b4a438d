//! What the person has already been told. A notice comes once for the same files and the same
//! cause, however often the files change, until a release. A new failure is a new cause.

use super::gap::Gap;
use super::ledger::Ledger;
use super::need::NeedKind;
use super::state::{Contradiction, State};
use crate::model::hash::Hash;
use crate::model::statement::Subject;

/// More failures than these in one run are told by their number.
const MAX_NAMED_FAILURES: usize = 32;

pub fn is_news(ledger: &Ledger, gap: &Gap) -> bool {
    if is_false_statement(gap) {
        return true;
    }
    let keys = keys(gap);
    if !is_told_by_file(gap) {
        return keys.iter().any(|key| !ledger.notices.contains(key));
    }
    let is_failure = gap.state.failed_run().is_some();
    let mut files = gap.need.files.iter().map(|path| &ledger.files[path]);
    files.any(|file| {
        (is_failure || !file.is_told()) && keys.iter().any(|key| !file.notices.contains(key))
    })
}

/// Once the person has heard of a finding, the finding is on record.
pub fn is_known_finding(ledger: &Ledger, gap: &Gap) -> bool {
    matches!(gap.need.kind, NeedKind::Repair(_)) && !is_news(ledger, gap)
}

/// More than a bare "done", which only `advise` or the cap lets through.
fn is_false_statement(gap: &Gap) -> bool {
    let statement = gap.need.kind.statement();
    gap.is_unexcused()
        && statement.is_some_and(|it| !gap.is_for_a_run() || it.subject != Subject::Work)
}

fn is_told_by_file(gap: &Gap) -> bool {
    let kind = &gap.need.kind;
    !gap.need.files.is_empty()
        && !matches!(
            kind,
            NeedKind::Repair(_)
                | NeedKind::NoOldFailure
                | NeedKind::Steadiness
                | NeedKind::Compilation
        )
}

/// What tells this gap's causes from others.
pub fn keys(gap: &Gap) -> Vec<String> {
    let causes = match (&gap.need.kind, &gap.state) {
        (NeedKind::Repair(finding), _) => vec![finding.identity()],
        (NeedKind::Compilation, _) => {
            let files = gap.need.files.iter();
            files.map(|file| format!("not compiled: {file}")).collect()
        }
        (_, State::Failed(run) | State::Contradicted(Contradiction::OldFailure(run))) => {
            if run.failures.is_empty() || run.failures.len() > MAX_NAMED_FAILURES {
                vec![format!(
                    "failed: {} {:?}",
                    run.command_line(),
                    run.failure_count()
                )]
            } else {
                run.failures
                    .iter()
                    .map(|test| format!("failed: {test}"))
                    .collect()
            }
        }
        (_, State::Contradicted(Contradiction::Altered(_, files))) => {
            vec![format!("altered: {files:?}")]
        }
        (kind, _) if kind.holds_the_release() => vec!["unverified".to_owned()],
        _ => vec![gap.summary()],
    };
    causes
        .iter()
        .map(|cause| Hash::of(cause.as_bytes()).to_string())
        .collect()
}
