//! The records of the XML layer: which rules ran, which files were not examined, and whether the
//! rules find known defects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::messages::english;
use harness_core::model::text;
use harness_core::order;
use harness_gate::check::checker::LayerOutcome;
use harness_gate::check::evidence::{EvidenceRecord, proof};

use super::survey::{self, PARSE_FAILED, Survey, Targets};
use crate::dump;
use crate::layout::{Dump, Style};
use crate::names::index::NameIndex;
use crate::xml::sample::SampleDump;
use crate::xml::{ORPHAN, RULES, STRUCT};

/// Past this many findings of one rule in one file, the rest are only counted.
const MAX_PER_FILE: usize = 30;

/// The user is warned only of a gap that can be mended.
fn warning(reason: &str, files: &[&str]) -> Option<String> {
    let files = text::list(files, 5);
    match reason {
        "file_too_large" => Some(english!("onec.xml-too-large", files)),
        "unknown_folder" => Some(english!("onec.xml-unknown-folder", files)),
        _ => None,
    }
}

/// `metadata` are the subject's files that are not modules.
pub fn outcome(
    root: &Path,
    findings: Vec<Finding>,
    metadata: &Targets,
    survey: &Survey,
) -> LayerOutcome {
    if metadata.is_empty() && findings.is_empty() {
        return LayerOutcome {
            records: vec![EvidenceRecord::skipped(Layer::Xml, "not_applicable")],
            ..LayerOutcome::default()
        };
    }
    let (findings, mut warnings) = capped(findings);
    let gaps = gaps_of(survey);
    let mut records = vec![EvidenceRecord::sentinel("qg", sentinel()).with("id", ORPHAN.id)];
    records.extend(rule_records(&findings, metadata, survey, &gaps));
    for ((scope, reason), mut files) in gaps {
        files.sort_unstable();
        files.dedup();
        warnings.extend(warning(reason, &files));
        let record = EvidenceRecord::not_verified(scope, reason);
        records.push(if files.is_empty() {
            record
        } else {
            record.with_list("files", files)
        });
    }
    records.extend(extension_gap(root, metadata));
    LayerOutcome {
        findings,
        records,
        warnings,
    }
}

/// The files that could not be judged, by scope and reason.
type FilesByGap<'a> = BTreeMap<(&'static str, &'static str), Vec<&'a str>>;

fn gaps_of<'a>(survey: &'a Survey) -> FilesByGap<'a> {
    let mut gaps = FilesByGap::new();
    for (scope, reason, file) in survey.values().flat_map(|checked| &checked.gaps) {
        let files = gaps.entry((scope, reason)).or_default();
        if !file.is_empty() {
            files.push(file);
        }
    }
    gaps
}

/// The records of the rules that were applied, and then of the scopes that were skipped.
fn rule_records(
    findings: &[Finding],
    metadata: &Targets,
    survey: &Survey,
    gaps: &FilesByGap,
) -> Vec<EvidenceRecord> {
    let registration_gap = registration_gap(findings, gaps);
    // What the rules saw only in a neighbour says nothing about a file of the subject that they
    // could not read.
    let all_unread = !metadata.is_empty()
        && metadata.keys().all(|file| {
            survey
                .get(file.as_str())
                .is_some_and(|checked| checked.scopes.is_empty())
        });
    let mut scopes_run: BTreeSet<&str> = BTreeSet::new();
    if !all_unread {
        scopes_run.extend(survey.values().flat_map(|checked| &checked.scopes));
    }
    if registration_gap.is_some() {
        scopes_run.remove(ORPHAN.scope);
    }
    let (applied, idle): (Vec<&Rule>, Vec<&Rule>) = RULES
        .iter()
        .copied()
        .partition(|rule| has_error(findings, rule.scope) || scopes_run.contains(rule.scope));

    let mut records = proof::applied(&applied, findings);
    let idle_scopes: BTreeSet<&str> = idle.iter().map(|rule| rule.scope).collect();
    for scope in idle_scopes {
        let reason = match registration_gap {
            Some(reason) if scope == ORPHAN.scope => reason,
            _ if all_unread => "no_metadata_resolved",
            _ => "not_applicable",
        };
        records.push(EvidenceRecord::skipped(Layer::Xml, reason).with("scope", scope));
    }
    records
}

/// Why objects could not be compared with the configuration's list, if they could not.
fn registration_gap(findings: &[Finding], gaps: &FilesByGap) -> Option<&'static str> {
    if findings
        .iter()
        .any(|found| found.rule == ORPHAN.id && found.severity == Severity::Warning)
    {
        return Some("main_configuration_absent");
    }
    let unparsed = gaps.get(&(STRUCT.scope, PARSE_FAILED))?;
    let root_is_unparsed = unparsed.iter().any(|file| {
        file.ends_with(Style::Designer.root_file()) || file.ends_with(Style::Edt.root_file())
    });
    root_is_unparsed.then_some(PARSE_FAILED)
}

fn has_error(findings: &[Finding], scope: &str) -> bool {
    findings.iter().any(|found| {
        found.severity == Severity::Error
            && RULES
                .iter()
                .any(|rule| rule.scope == scope && rule.id == found.rule)
    })
}

/// The XML rules check an extension without its main configuration, and the evidence must say so.
fn extension_gap(root: &Path, metadata: &Targets) -> Option<EvidenceRecord> {
    if !metadata.values().flatten().any(|dump| dump.extension) {
        return None;
    }
    let has_main = metadata.values().flatten().any(|dump| !dump.extension)
        || dump::has_main_configuration(root);
    let reason = if has_main {
        "extension_checked_alone"
    } else {
        "main_configuration_absent"
    };
    Some(EvidenceRecord::not_verified(
        "cross-config-resolution",
        reason,
    ))
}

fn capped(mut findings: Vec<Finding>) -> (Vec<Finding>, Vec<String>) {
    order::sort_by_key(&mut findings, |found| std::cmp::Reverse(found.severity));
    let mut counts: BTreeMap<(String, String), usize> = BTreeMap::new();
    findings.retain(|found| {
        let count = counts
            .entry((found.path.clone(), found.rule.clone()))
            .or_default();
        *count += 1;
        *count <= MAX_PER_FILE
    });
    let over = counts
        .into_iter()
        .filter(|(_, count)| *count > MAX_PER_FILE);
    let warnings = over.map(|((file, rule), count)| {
        english!("xml.capped", file, count, rule, shown = MAX_PER_FILE)
    });
    (findings, warnings.collect())
}

/// Whether every rule finds its defect in the known-bad sample, by the same route as in a real
/// dump.
fn sentinel() -> bool {
    let sample = SampleDump::known_bad();
    let dump = Dump {
        folder: String::new(),
        style: Style::Designer,
        extension: false,
    };
    let targets: Targets = sample
        .0
        .keys()
        .map(|file| (file.clone(), Some(dump.clone())))
        .collect();
    let index = NameIndex::new(&sample);
    let survey = survey::of(
        &sample,
        &targets,
        |_| index.view(vec![dump.clone()], true),
        || {},
    );
    let mut findings = survey::duplicates(&sample, &targets, &survey, |_, _| true);
    findings.extend(survey.into_values().flat_map(|checked| checked.findings));
    RULES
        .iter()
        .all(|rule| findings.iter().any(|found| found.rule == rule.id))
}
