//! The runs that can say something about some files, sorted by the content that they ran on.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use super::case::Case;
use super::ledger::Ran;
use crate::model::run::Run;
use crate::model::settings::Check;
use crate::read::shell::reach;

#[derive(Default)]
pub struct Evidence<'a> {
    /// On the present content, oldest first.
    pub fresh: Vec<&'a Run>,
    /// On other content: the runs of this turn, or all runs if the turn changed none of the files.
    pub stale: Vec<&'a Ran>,
    /// A check on the present content that reads none of the files.
    pub elsewhere: Option<&'a Run>,
}

/// How one run stands to some files.
#[derive(Clone, Copy)]
enum Relevance {
    Fresh,
    Stale,
    Elsewhere,
    None,
}

#[derive(Default)]
pub struct EvidenceCache {
    /// The relevance of each run of the ledger, by the files. Most needs of a Stop are about the
    /// same files, and the answer costs the runs times the files.
    relevances: RefCell<BTreeMap<Vec<String>, Vec<Relevance>>>,
    /// The ledger's files that some package's check covers.
    in_packages: OnceCell<Vec<String>>,
}

impl<'a> Case<'a> {
    pub(super) fn evidence_for(&self, files: &[String]) -> Evidence<'a> {
        let mut cache = self.evidence.relevances.borrow_mut();
        let relevances = cache
            .entry(files.to_vec())
            .or_insert_with(|| relevances(self, files));
        let mut evidence = Evidence::default();
        for (ran, relevance) in self.ledger.runs.iter().zip(relevances) {
            match relevance {
                Relevance::Fresh => evidence.fresh.push(&ran.run),
                Relevance::Stale => evidence.stale.push(ran),
                Relevance::Elsewhere => evidence.elsewhere = Some(&ran.run),
                Relevance::None => {}
            }
        }
        if only_old_builds_ran(&evidence, files) {
            evidence.fresh.clear();
        }
        evidence
    }

    /// Whether the run can have looked at any of the files.
    pub(super) fn reaches_any(&self, run: &Run, files: &[String]) -> bool {
        let own_checks: Vec<&Check> = package_checks(self)
            .filter(|check| self.matcher.is_run_of(run, check))
            .collect();
        files.iter().any(|file| {
            !is_of_another_package(self, &own_checks, file)
                && !is_in_another_checkout(self, run, file)
                && reach::reaches(run, file)
        })
    }
}

fn relevances(case: &Case, files: &[String]) -> Vec<Relevance> {
    let ledger = case.ledger;
    let is_of_this_turn = files
        .iter()
        .any(|path| ledger.is_of_this_turn(&ledger.files[path]));
    let mut relevances = Vec::new();
    for ran in &ledger.runs {
        // A change to an advised file spoils only the runs for advised files.
        let is_fresh = ledger.is_fresh_for(ran, |path| {
            !case.settings.gate.advises(path) || files.iter().any(|own| own == path)
        });
        let is_outdated = !is_fresh && is_of_this_turn && ran.at <= ledger.turn_start;
        if is_outdated || ledger.is_at_work(&ran.agent) {
            relevances.push(Relevance::None);
            continue;
        }
        relevances.push(match (is_fresh, case.reaches_any(&ran.run, files)) {
            (true, true) => Relevance::Fresh,
            (true, false) => Relevance::Elsewhere,
            (false, true) => Relevance::Stale,
            (false, false) => Relevance::None,
        });
    }
    relevances
}

/// Whether each fresh run starts a program that the session built before it changed the program's
/// sources.
fn only_old_builds_ran(evidence: &Evidence, files: &[String]) -> bool {
    files.iter().all(|file| reach::is_compiled(file))
        && evidence.fresh.iter().all(|run| {
            let mut builds = evidence.stale.iter();
            builds.any(|build| reach::starts_product_of(run, &build.run))
        })
}

fn package_checks<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Check> {
    case.settings
        .checks
        .iter()
        .filter(|check| check.has_own_folder())
}

/// Whether, by the settings, the run's checks do not cover the file and another package's check
/// does.
fn is_of_another_package(case: &Case, checks_of_the_run: &[&Check], file: &str) -> bool {
    if checks_of_the_run.is_empty() || checks_of_the_run.iter().any(|check| check.covers(file)) {
        return false;
    }
    let in_packages = case.evidence.in_packages.get_or_init(|| {
        let files = case.ledger.files.keys();
        files
            .filter(|file| package_checks(case).any(|check| check.covers(file)))
            .cloned()
            .collect()
    });
    in_packages
        .binary_search_by(|other| other.as_str().cmp(file))
        .is_ok()
}

fn is_in_another_checkout(case: &Case, run: &Run, file: &str) -> bool {
    let tracked = &case.ledger.files[file];
    let Some(top) = &tracked.checkout else {
        return false;
    };
    // After a merge, or in a later turn, the change may have come over.
    run.kind.is_check() && tracked.epoch == case.ledger.epoch && !reach::is_in_checkout(run, top)
}
