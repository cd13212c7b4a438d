//! The last step of `harness check` on 1C files, after the built-in layers: the external analyzer,
//! and what stays unverified.

use std::collections::HashSet;

use harness_core::model::change::Kind;
use harness_core::model::class::{Class, Layer};
use harness_core::model::finding::{Finding, Severity};
use harness_core::read::change::Content;
use harness_gate::check::checker::{BuiltInRun, CheckJob, LayerOutcome};
use harness_gate::check::hygiene::ENCODING;
use harness_gate::check::levels;
use harness_gate::check::subject::CheckSubject;

use super::analyzer;
use crate::analyzer::{self as analysis, UNUSABLE};
use crate::{dump, gaps, layout};

pub fn run(job: &CheckJob, outcome: &mut LayerOutcome) -> Option<BuiltInRun> {
    let CheckJob {
        subject,
        depth,
        layers,
        ..
    } = job;
    let files = onec_files(subject);
    if files.is_empty() {
        return None;
    }
    let read_all = !outcome
        .records
        .iter()
        .any(|record| record.get("reason") == Some("parse_failed"));
    if layers.contains(&Layer::Code) && !job.built_in_only {
        outcome.add(analyse(job, &files));
    }
    name_foreign_encodings_once(&mut outcome.findings);
    levels::apply_to(outcome, subject.settings);
    if subject.whole.is_empty() || !subject.changes.is_empty() {
        let mut unmentioned = gaps::unmentioned(depth, &outcome.records);
        unmentioned.retain(|record| layers.iter().any(|layer| gaps::is_of_layer(record, *layer)));
        outcome.records.extend(unmentioned);
    }
    outcome.records.extend(gaps::without_platform(depth));

    let own: HashSet<&str> = files.into_iter().collect();
    credit_reviews(job, &own, outcome);
    let failed = outcome.findings.iter().any(|found| {
        let is_ours = own.contains(found.path.as_str())
            || dump::may_be_source(&found.path)
            || found.rule == UNUSABLE.id;
        is_ours && found.severity == Severity::Error
    });
    let passed = if failed {
        Some(false)
    } else if layers.contains(&Layer::Code) && read_all {
        Some(true)
    } else {
        None
    };
    Some(BuiltInRun {
        name: "1C rules",
        files: own.into_iter().map(str::to_owned).collect(),
        passed,
    })
}

/// Credits the review of each layer in which every one of the files was marked as reviewed.
fn credit_reviews(job: &CheckJob, files: &HashSet<&str>, outcome: &mut LayerOutcome) {
    for layer in Layer::ALL {
        let marked = job.subject.changes.iter().filter(|change| {
            files.contains(change.path.as_str()) && (job.is_marked)(change, layer)
        });
        if marked.count() == files.len() {
            gaps::credit_review(&mut outcome.records, layer);
        }
    }
}

fn onec_files<'a>(subject: &'a CheckSubject) -> Vec<&'a str> {
    if subject.whole.is_empty() {
        return super::onec_changes(subject).into_keys().collect();
    }
    subject
        .whole
        .iter()
        .map(String::as_str)
        .filter(|file| {
            dump::may_be_source(file) && subject.kind_of(file, &Content::Absent) == Some(Kind::Onec)
        })
        .collect()
}

fn analyse(job: &CheckJob, files: &[&str]) -> LayerOutcome {
    let CheckSubject {
        root,
        settings,
        whole,
        ..
    } = job.subject;
    let modules: Vec<&str> = files
        .iter()
        .copied()
        .filter(|file| layout::is_module(file) && root.join(file).is_file())
        .collect();
    let reason = if modules.is_empty() {
        "not_applicable"
    } else if whole.is_empty() && job.depth.class == Class::C0 {
        "volume_below_threshold"
    } else {
        return analyzer::run(root, &settings.analyzer, &modules, job.progress);
    };
    LayerOutcome {
        records: vec![analysis::skipped(reason)],
        ..LayerOutcome::default()
    }
}

/// Every layer fails on a file that is not UTF-8. Only hygiene's finding is kept, as the clearest.
fn name_foreign_encodings_once(findings: &mut Vec<Finding>) {
    let foreign = findings
        .iter()
        .filter(|found| found.rule == ENCODING.id)
        .map(|found| found.path.clone());
    let foreign: HashSet<String> = foreign.collect();
    findings.retain(|found| found.rule == ENCODING.id || !foreign.contains(&found.path));
}
