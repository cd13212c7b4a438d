//! Evidence records for what was seen: the depth, the built-in rules and the runs.

use harness_core::judge::{self, Ledger};
use harness_core::model::accepted::Accepted;
use harness_core::model::class::{Class, Layer};
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::hash::Hash;
use harness_core::model::run::Outcome;
use harness_core::model::settings::{Check, Settings};
use harness_core::order;
use harness_core::read::shell::CheckMatcher;

use super::EvidenceRecord;
use crate::check::checker::Checker;
use crate::check::depth::Depth;
use crate::check::{hygiene, weakened};

pub fn scope(depth: &Depth, files: usize, stamp: &str) -> EvidenceRecord {
    let none = ["none".to_owned()];
    EvidenceRecord::scope()
        .with("volume", depth.volume)
        .with("files", files)
        .with("loc", format!("+{}/-{}", depth.added, depth.removed))
        .with_list(
            "archetypes",
            if depth.archetypes.is_empty() {
                &none[..]
            } else {
                &depth.archetypes
            },
        )
        .with_list("complexity", &depth.complexity)
        .with("driver", &depth.driver)
        .with("resolved", &depth.resolved)
        .with("config", stamp)
}

/// Whether the built-in rules still fire on their samples.
pub fn sentinel(checker: &dyn Checker) -> EvidenceRecord {
    EvidenceRecord::sentinel("qg", hygiene::sentinel(checker) && weakened::sentinel())
}

/// One `applied` record for each scope of `rules`, which were run and gave `findings`.
pub fn applied(rules: &[&Rule], findings: &[Finding]) -> Vec<EvidenceRecord> {
    let mut scopes: Vec<(Layer, &str)> =
        rules.iter().map(|rule| (rule.layer, rule.scope)).collect();
    scopes.sort_unstable();
    scopes.dedup();
    let mut records = Vec::new();
    for (layer, scope) in scopes {
        let in_scope = rules
            .iter()
            .filter(|rule| rule.layer == layer && rule.scope == scope);
        let ids: Vec<&str> = in_scope.map(|rule| rule.id).collect();
        records.push(EvidenceRecord::applied(
            layer,
            scope,
            &ids,
            verdict(&ids, findings),
        ));
    }
    records
}

pub fn verdict(ids: &[&str], findings: &[Finding]) -> String {
    let broken = findings
        .iter()
        .find(|found| found.severity == Severity::Error && ids.contains(&found.rule.as_str()));
    broken.map_or("clean".to_owned(), |found| {
        format!("violation:{}", found.rule)
    })
}

/// The record of a command that ran. `name` is a check's name or the kind of run.
pub fn command(name: &str, line: &str, passed: bool) -> EvidenceRecord {
    let scope = scope_of_check(name);
    let id = id_of_check(name);
    let verdict = if passed {
        "clean".to_owned()
    } else {
        format!("violation:{id}")
    };
    EvidenceRecord::applied(Layer::Code, scope, &[&id], verdict).with("run", line)
}

pub fn id_of_check(name: &str) -> String {
    format!("qg:CHECK-{}", scope_of_check(name).to_uppercase())
}

/// A check's name as the grammar of evidence allows it.
pub fn scope_of_check(name: &str) -> String {
    let words: Vec<&str> = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        let hash = Hash::of(name.as_bytes());
        return format!("check-{:.6}", hash.digits().unwrap_or_default());
    }
    words.join("-").to_lowercase()
}

/// The records of the runs that hold for the present content, and of what they leave open.
pub fn runs(ledger: &Ledger, depth: &Depth, settings: &Settings) -> Vec<EvidenceRecord> {
    let old_failures = &ledger.old_failures;
    let matcher = CheckMatcher::default();
    let checks: Vec<&Check> = settings
        .checks
        .iter()
        .filter(|check| {
            ledger.applies(check) && judge::has_passed(ledger, check, old_failures, &matcher)
        })
        .collect();
    let mut records: Vec<EvidenceRecord> = checks
        .iter()
        .map(|check| command(&check.name, &check.command_line(), true))
        .collect();
    let mut others = ledger.fresh();
    let excused = others
        .iter()
        .any(|run| run.outcome == Outcome::Failed && run.passes_but_for(old_failures));
    others.retain(|run| {
        run.passes_but_for(old_failures)
            && !checks.iter().any(|check| matcher.is_run_of(run, check))
    });
    order::sort_by_key(&mut others, |run| run.kind);
    others.dedup_by_key(|run| run.kind);
    records.extend(
        others
            .iter()
            .map(|run| command(run.kind.name(), &run.command_line(), true)),
    );
    if depth.class == Class::C0 && records.is_empty() {
        records.push(EvidenceRecord::skipped(
            Layer::Code,
            "volume_below_threshold",
        ));
    }
    let unrun = settings
        .checks
        .iter()
        .filter(|check| check.required && !checks.contains(check) && ledger.applies(check));
    records.extend(
        unrun.map(|check| {
            EvidenceRecord::not_verified(scope_of_check(&check.name), "not_run_in_full")
        }),
    );
    if excused {
        records.push(EvidenceRecord::not_verified(
            "tests",
            "failed_before_the_change",
        ));
    }
    records.extend(unknowns(depth));
    records
}

/// What no verdict here speaks for. A passing run does not show that it reached the changed lines.
pub fn unknowns(depth: &Depth) -> Vec<EvidenceRecord> {
    let unmeasured = depth.unmeasured.iter().map(|(why, files)| {
        EvidenceRecord::not_verified("complexity", why.name()).with("files", files.len())
    });
    unmeasured
        .chain([EvidenceRecord::not_verified("coverage", "not_measured")])
        .collect()
}

/// The record for files whose lines could not be read, if there are any.
pub fn too_large(files: &[String]) -> Option<EvidenceRecord> {
    if files.is_empty() {
        return None;
    }
    Some(EvidenceRecord::skipped(Layer::Hygiene, "file_too_large").with_list("files", files))
}

/// The records of the criteria that have passed.
pub fn criteria_met(ledger: &Ledger) -> Vec<EvidenceRecord> {
    let passed = ledger
        .contract
        .iter()
        .flat_map(Accepted::runnable)
        .filter(|(_, command)| ledger.has_passed_trial(command));
    passed
        .map(|(criterion, line)| command(&criterion.id, line, true))
        .collect()
}

/// The records of the criteria that no command proves. A verifier's PASS covers them.
pub fn criteria_unproven(ledger: &Ledger) -> Vec<EvidenceRecord> {
    let Some(contract) = &ledger.contract else {
        return Vec::new();
    };
    if ledger.is_verified() {
        return Vec::new();
    }
    let mut records = Vec::new();
    for criterion in &contract.criteria {
        let reason = match criterion.run {
            None => "no_command",
            Some(_) if criterion.passed_before => "passed_before_the_change",
            Some(_) => continue,
        };
        records.push(EvidenceRecord::not_verified(
            scope_of_check(&criterion.id),
            reason,
        ));
    }
    records
}
