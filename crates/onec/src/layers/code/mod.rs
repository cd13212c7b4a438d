//! The built-in rules for 1C modules and queries, as a part of `harness check`.

mod earlier;
mod examine;
mod surroundings;

use harness_core::model::change::Kind;
use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule};
use harness_core::model::path;
use harness_core::model::progress::Progress;
use harness_core::parallel;
use harness_core::read::change::{Content, FileChange};
use harness_gate::check::checker::LayerOutcome;
use harness_gate::check::evidence::{EvidenceRecord, proof};
use harness_gate::check::subject::CheckSubject;
use harness_gate::sys::worktree;

use self::examine::{ExaminedFile, Examiner};
use super::callers;
use crate::code;
use crate::code::catalogue::{self, Needs};
use crate::dump::disk::Disk;
use crate::dump::locator::DumpLocator;
use crate::dump::tree::TreeBefore;
use crate::layout;
use crate::names::index::NameIndex;
use crate::names::{handlers, rules};

/// The metadata files that can hold a query.
const QUERY_HOLDERS: [&str; 4] = ["Form.xml", "Template.xml", "Form.form", "Template.dcs"];

const PARSE_FAILED: &str = "parse_failed";
const TOO_LARGE: &str = "file_too_large";

/// What a file holds that the rules for code can examine.
#[derive(Clone, Copy, PartialEq)]
enum CodeKind {
    Module,
    Queries,
    Handler,
    Nothing,
}

fn code_kind(file: &str) -> CodeKind {
    match file {
        _ if layout::is_module(file) => CodeKind::Module,
        _ if QUERY_HOLDERS.contains(&path::file_name(file)) => CodeKind::Queries,
        _ if handlers::describes_a_handler(file) => CodeKind::Handler,
        _ => CodeKind::Nothing,
    }
}

pub fn run(subject: &CheckSubject, progress: &dyn Progress) -> LayerOutcome {
    let CheckSubject { root, whole, .. } = subject;
    let changes = super::onec_changes(subject);
    let mut files = subject.paths();
    files.retain(|file| code_kind(file) != CodeKind::Nothing);
    if files.is_empty() && changes.is_empty() {
        return LayerOutcome::default();
    }
    progress.stage("1C code", files.len());
    let disk = Disk { root };
    let locator = DumpLocator::new(root);
    let earlier = TreeBefore {
        now: &disk,
        changes: changes.clone(),
    };

    let deleted = changes
        .values()
        .copied()
        .filter(|change| change.after == Content::Absent)
        .collect();
    let examiner = Examiner {
        deleted,
        root,
        locator: &locator,
        now: NameIndex::new(&disk),
        before: NameIndex::new(&earlier),
    };

    let examined = parallel::filter_map(files, |file| {
        progress.step();
        let change = changes.get(file).copied();
        if whole.is_empty() {
            examiner.changed(change?)
        } else {
            examiner.whole(file, &read_onec_file(subject, file)?, change)
        }
    });
    let changed: Vec<&FileChange> = changes.values().copied().collect();
    let mut callers = callers::of(&changed, &locator, &examiner.before, &disk, |file| {
        code_kind(file) != CodeKind::Nothing
    });
    callers.retain(|file| whole.binary_search(file).is_err());
    let broken = parallel::filter_map(&callers, |file| {
        Some(examiner.broken(file, &read_onec_file(subject, file)?))
    });
    conclude(examined, broken.concat())
}

fn read_onec_file(subject: &CheckSubject, file: &str) -> Option<Content> {
    let content = worktree::read(subject.root, file);
    (subject.kind_of(file, &content) == Some(Kind::Onec)).then_some(content)
}

fn any_has_input(examined: &[ExaminedFile], input: Needs) -> bool {
    examined.iter().any(|one| {
        one.inputs
            .as_ref()
            .is_ok_and(|inputs| inputs.contains(&input))
    })
}

fn paths_where(examined: &[ExaminedFile], test: impl Fn(&ExaminedFile) -> bool) -> Vec<&str> {
    examined
        .iter()
        .filter(|one| test(one))
        .map(|one| one.file.as_str())
        .collect()
}

fn conclude(examined: Vec<ExaminedFile>, mut findings: Vec<Finding>) -> LayerOutcome {
    if examined.is_empty() && findings.is_empty() {
        return LayerOutcome::default();
    }
    findings.extend(examined.iter().flat_map(|one| one.findings.iter().cloned()));
    let (ran, idle): (Vec<_>, Vec<_>) = catalogue::ALL.iter().copied().partition(|pattern| {
        any_has_input(&examined, pattern.needs)
            || findings.iter().any(|found| found.rule == pattern.rule.id)
    });
    let mut applied: Vec<&Rule> = ran.iter().map(|pattern| &pattern.rule).collect();
    if examined.is_empty() || examined.iter().any(|one| one.inputs.is_ok()) {
        applied.extend(rules::ALL);
    }

    let mut records = vec![EvidenceRecord::sentinel("qg", code::sentinel())];
    let unread = paths_where(&examined, |one| one.inputs.is_err());
    for record in proof::applied(&applied, &findings) {
        records.push(record.with_list("except", &unread));
    }
    for pattern in idle {
        if pattern.needs == Needs::Metadata && any_has_input(&examined, Needs::Module) {
            records.push(
                EvidenceRecord::skipped(Layer::Code, "no_metadata_resolved")
                    .with("scope", pattern.rule.scope)
                    .with_list("planned", [pattern.rule.id]),
            );
        }
    }
    for reason in [PARSE_FAILED, TOO_LARGE] {
        let files = paths_where(&examined, |one| one.inputs == Err(reason));
        if !files.is_empty() {
            records.push(
                EvidenceRecord::not_verified("static-analysis", reason).with_list("files", files),
            );
        }
    }
    let unresolved = paths_where(&examined, |one| !one.is_resolved);
    if !unresolved.is_empty() {
        records.push(
            EvidenceRecord::not_verified(rules::SCOPE, "no_metadata_resolved")
                .with_list("files", unresolved),
        );
    }
    LayerOutcome {
        findings,
        records,
        ..LayerOutcome::default()
    }
}
