//! What the findings of hygiene and of eased checks ask for.

use super::{Demand, Need, NeedKind};
use crate::judge::case::Case;
use crate::model::finding::{Eased, Easing, Finding, Severity};
use crate::read::shell::reach;

pub fn needs(case: &Case) -> Vec<Need> {
    let mut needs = Vec::new();
    for finding in case.findings {
        let file = case.ledger.files.get(&finding.path);
        if file.is_some_and(|file| case.ledger.is_at_work(&file.agent)) {
            continue;
        }
        if finding.eased.is_none() && finding.severity != Severity::Error {
            continue;
        }
        needs.push(Need {
            kind: NeedKind::Repair(finding.clone()),
            files: file.map_or(Vec::new(), |_| vec![finding.path.clone()]),
            demand: demand(case, finding),
        });
    }
    needs
}

fn demand(case: &Case, finding: &Finding) -> Demand {
    let identity = finding.identity();
    let file = case.ledger.files.get(&finding.path);
    let is_changed_by_others = file.is_some_and(|file| file.found != file.last);
    if finding.severity != Severity::Error
        || case.ledger.waived.contains(&identity)
        || is_changed_by_others
    {
        return Demand::Expected;
    }
    let Some(eased) = &finding.eased else {
        return Demand::Required;
    };
    match eased.how {
        // Going round a git hook is often what the person wants, and it makes no report untrue.
        Easing::Bypassed => Demand::Expected,
        Easing::Deleted if !was_seen_failing(case, eased) => Demand::Expected,
        _ if case.report.admitted_findings.contains(&identity) => Demand::Expected,
        _ => Demand::Required,
    }
}

fn was_seen_failing(case: &Case, eased: &Eased) -> bool {
    let mut failures = case.ledger.runs.iter().flat_map(|ran| &ran.run.failures);
    failures.any(|failure| {
        eased
            .tests
            .iter()
            .any(|test| reach::is_same_test(failure, test))
    })
}
