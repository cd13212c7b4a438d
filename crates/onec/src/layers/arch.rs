//! The architecture layer of `harness check`: the signs that can be computed, and a record of those
//! that cannot.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use harness_core::model::change::Kind;
use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule};
use harness_core::model::path;
use harness_core::model::progress::Progress;
use harness_core::parallel;
use harness_core::read::change::{Content, FileChange};
use harness_gate::check::checker::LayerOutcome;
use harness_gate::check::depth::Depth;
use harness_gate::check::evidence::{EvidenceRecord, proof};
use harness_gate::check::subject::CheckSubject;
use harness_gate::sys::{files, scan, worktree};

use crate::arch::exports::Exports;
use crate::arch::index::{MentionIndex, Mentions};
use crate::arch::signs::{self, Judge};
use crate::bsl::Module;
use crate::code::CheckedFile;
use crate::code::metadata::Alone;
use crate::{arch, dump, gaps, layout};

/// Besides modules, these can name a method: metadata, exchange rules in templates, and test
/// scenarios.
const NAMING_EXTENSIONS: [&str; 7] = ["xml", "mdo", "form", "dcs", "txt", "json", "feature"];
/// A built extension, processor or report can call any export, and cannot be searched.
const SEALED_EXTENSIONS: [&str; 3] = ["cfe", "epf", "erf"];

struct ExaminedModule<'a> {
    file: &'a str,
    /// `None` if the module could not be read.
    findings: Option<Vec<Finding>>,
    exports: Option<Exports>,
}

pub fn run(subject: &CheckSubject, depth: &Depth, progress: &dyn Progress) -> LayerOutcome {
    let is_due = gaps::level(depth, Layer::Arch).is_some_and(|level| level != "skip");
    if !is_due && subject.whole.is_empty() {
        return LayerOutcome::default();
    }
    let examined = examine_all(subject, progress);
    if !is_due && examined.is_empty() {
        return LayerOutcome::default();
    }
    let mut outcome = if examined.is_empty() {
        LayerOutcome::default()
    } else {
        conclude(subject, examined, progress)
    };
    outcome
        .records
        .push(skipped(Judge::Reviewer, gaps::NEEDS_REVIEW));
    outcome
}

fn examine_all<'a>(subject: &'a CheckSubject, progress: &dyn Progress) -> Vec<ExaminedModule<'a>> {
    let changes: HashMap<&str, &FileChange> = subject
        .changes
        .iter()
        .map(|change| (change.path.as_str(), change))
        .collect();
    let mut files = subject.paths();
    files.retain(|file| layout::is_module(file));
    if !files.is_empty() {
        progress.stage("1C architecture", files.len());
    }
    parallel::filter_map(files, |file| {
        progress.step();
        if subject.whole.is_empty() {
            let change = changes
                .get(file)
                .filter(|change| change.kind == Kind::Onec && change.after != Content::Absent)?;
            return Some(examine(file, &change.after, Some(change)));
        }
        let content = worktree::read(subject.root, file);
        if subject.kind_of(file, &content) != Some(Kind::Onec) {
            return None;
        }
        Some(examine(file, &content, None))
    })
}

fn examine<'a>(
    file: &'a str,
    content: &Content,
    change: Option<&FileChange>,
) -> ExaminedModule<'a> {
    let Some(module) = content.bytes().and_then(|bytes| Module::decode(bytes).ok()) else {
        return ExaminedModule {
            file,
            findings: None,
            exports: None,
        };
    };
    let before =
        change.and_then(|change| Module::decode(change.before.bytes().unwrap_or_default()).ok());
    let hunks = match (change, &before) {
        (Some(change), Some(_)) => Some(change.diff().hunks.as_slice()),
        _ => None,
    };
    let findings = arch::check_module(
        &CheckedFile {
            path: file,
            hunks,
            around: &Alone,
        },
        &module,
    );
    ExaminedModule {
        file,
        findings: Some(findings),
        exports: Exports::of(file, &module, before.as_ref()),
    }
}

fn conclude(
    subject: &CheckSubject,
    examined: Vec<ExaminedModule>,
    progress: &dyn Progress,
) -> LayerOutcome {
    let mut dumps: HashMap<&str, bool> = HashMap::new();
    let mut findings = Vec::new();
    let mut all_exports = Vec::new();
    let mut unread = Vec::new();
    let mut outside = Vec::new();
    let total = examined.len();
    for ExaminedModule {
        file,
        findings: found,
        exports,
    } in examined
    {
        let Some(found) = found else {
            unread.push(file);
            continue;
        };
        findings.extend(found);
        let folder = layout::owner_of(file).map_or(path::parent(file), |owner| owner.dump);
        let is_in_a_dump = dumps
            .entry(folder)
            .or_insert_with(|| dump::dump_of(subject.root, &path::join(folder, "_")).is_some());
        if *is_in_a_dump {
            all_exports.extend(exports);
        } else {
            outside.push(file);
        }
    }
    let (indexed, complete) = judge_exports(subject, &all_exports, progress);
    findings.extend(indexed);

    let mut records = vec![EvidenceRecord::sentinel("qg", arch::sentinel())];
    let unindexed = [&unread[..], &outside[..]].concat();
    for (judge, except) in [(Judge::Module, &unread), (Judge::Index, &unindexed)] {
        if except.len() >= total {
            continue;
        }
        let rules: Vec<&Rule> = signs::judged_by(judge)
            .filter(|rule| complete || rule.id != signs::UNUSED_EXPORT.rule.id)
            .collect();
        for record in proof::applied(&rules, &findings) {
            records.push(record.with_list("except", except));
        }
    }
    if !unread.is_empty() {
        records.push(skipped(Judge::Module, "parse_failed").with_list("files", &unread));
    }
    if !outside.is_empty() {
        records.push(skipped(Judge::Index, "rlm_unavailable").with_list("files", &outside));
    }
    if !complete {
        records.push(
            skipped(Judge::Index, "callers_unreadable")
                .with_list("planned", [signs::UNUSED_EXPORT.rule.id]),
        );
    }
    LayerOutcome {
        findings,
        records,
        ..LayerOutcome::default()
    }
}

fn skipped(judge: Judge, reason: &str) -> EvidenceRecord {
    let planned = signs::judged_by(judge).map(|rule| rule.id);
    EvidenceRecord::skipped(Layer::Arch, reason)
        .with("scope", judge.scope())
        .with_list("planned", planned)
}

/// Looks for the callers of the exports: in the subject, then in the other modules, then in other
/// files. Most new exports are called from the same change, so the search usually ends early. Also
/// returns whether every place that could call an unmentioned export was read.
fn judge_exports(
    subject: &CheckSubject,
    all_exports: &[Exports],
    progress: &dyn Progress,
) -> (Vec<Finding>, bool) {
    if all_exports.is_empty() {
        return (Vec::new(), true);
    }
    let project: Vec<String>;
    let index = MentionIndex::new(all_exports);
    let mut found = Vec::new();
    let own: BTreeSet<&str> = subject
        .paths()
        .into_iter()
        .filter(|file| layout::is_module(file))
        .collect();
    let mut complete = search(
        subject,
        &index,
        own.iter().copied().collect(),
        &mut found,
        progress,
    );
    if index.is_open(&found) {
        project = scan::all(subject.root, "").files;
        let others = project
            .iter()
            .map(String::as_str)
            .filter(|file| !own.contains(file));
        complete &= search(
            subject,
            &index,
            others
                .clone()
                .filter(|file| layout::is_module(file))
                .collect(),
            &mut found,
            progress,
        );
        if index.lacks_a_caller(&found) {
            let naming = others
                .clone()
                .filter(|file| NAMING_EXTENSIONS.contains(&path::extension(file).as_str()));
            complete &= search(subject, &index, naming.collect(), &mut found, progress)
                && !others.clone().any(is_sealed);
        }
    }
    (
        index.judge(&found, complete),
        complete || !index.lacks_a_caller(&found),
    )
}

/// A module that a password protects is dumped as `Module.bin`.
fn is_sealed(file: &str) -> bool {
    SEALED_EXTENSIONS.contains(&path::extension(file).as_str())
        || path::file_name(file).ends_with("Module.bin")
}

/// Adds the mentions in `places` to `found`. Returns whether every file could be read.
fn search<'a>(
    subject: &CheckSubject,
    index: &MentionIndex<'a>,
    places: Vec<&'a str>,
    found: &mut Vec<Mentions<'a>>,
    progress: &dyn Progress,
) -> bool {
    progress.stage("1C callers", places.len());
    let searched = parallel::map(places, |file| {
        progress.step();
        search_file(subject.root, index, file)
    });
    let mut all_legible = true;
    for (mentions, is_legible) in searched {
        found.extend(mentions);
        all_legible &= is_legible;
    }
    all_legible
}

/// The mentions in one file, and whether the file could be read. A file that is gone hides no
/// caller.
fn search_file<'a>(
    root: &Path,
    index: &MentionIndex<'a>,
    file: &'a str,
) -> (Option<Mentions<'a>>, bool) {
    let bytes = match files::read(&root.join(file)) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return (None, true),
        Err(_) => return (None, false),
    };
    let is_legible = bytes.starts_with("\u{FEFF}".as_bytes())
        || !layout::is_module(file)
        || str::from_utf8(&bytes).is_ok();
    (Some(index.search(file, &bytes)), is_legible)
}
