//! The XML layer of `harness check`: which files to examine, and which findings are the subject's
//! own.

mod evidence;
mod moves;
mod survey;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::Hash;

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::path;
use harness_core::model::progress::Progress;
use harness_core::parallel;
use harness_core::read::change::{Content, FileChange};
use harness_core::read::file_kind;
use harness_gate::check::checker::LayerOutcome;
use harness_gate::check::subject::CheckSubject;

use self::survey::{PARSE_FAILED, Survey, Targets};
use super::callers;
use crate::dump::disk::Disk;
use crate::dump::head::{self, FileHead};
use crate::dump::locator::DumpLocator;
use crate::dump::tree::{Tree, TreeBefore};
use crate::dump::{self, listing};
use crate::layout::{self, Dump, FileRole, Style};
use crate::names::descriptors;
use crate::names::index::{NameIndex, NameView};
use crate::xml::{self, CheckedXml, composition, reach};

pub fn run(subject: &CheckSubject, progress: &dyn Progress) -> LayerOutcome {
    let mut changes = super::onec_changes(subject);
    let is_whole = !subject.whole.is_empty();
    let files = if is_whole {
        named(subject)
    } else {
        changes.keys().copied().collect()
    };
    if files.is_empty() {
        return LayerOutcome::default();
    }
    let disk = Disk { root: subject.root };
    let locator = DumpLocator::new(subject.root);
    let moved = moves::of(&changes, &locator);
    changes.extend(moved.iter().map(|change| (change.path.as_str(), change)));
    let before = TreeBefore {
        now: &disk,
        changes: changes.clone(),
    };
    let names = NameIndex::new(&disk);
    let old_names = NameIndex::new(&before);
    let mut own = Targets::new();
    for file in &files {
        own.insert(file.to_string(), locator.dump_of(file));
    }
    let mut metadata = own.clone();
    metadata.retain(|file, _| !layout::is_module(file));
    let mut targets = metadata.clone();
    for (file, dump) in &own {
        let change = if is_whole {
            None
        } else {
            changes.get(file.as_str())
        };
        for other in neighbours(&disk, file, dump.as_ref(), change.copied()) {
            targets.entry(other).or_insert_with(|| dump.clone());
        }
    }
    if !is_whole {
        let mut objects: Vec<&FileChange> = changes.values().copied().collect();
        objects.retain(|change| layout::role_of(&change.path) == FileRole::Object);
        for user in callers::of(
            &objects,
            &locator,
            &old_names,
            &disk,
            descriptors::may_be_in,
        ) {
            let dump = locator.dump_of(&user);
            targets.entry(user).or_insert(dump);
        }
    }
    progress.stage("xml", targets.len());
    let now = survey::of(
        &disk,
        &targets,
        |file| names.view_from(file, &locator),
        || progress.step(),
    );
    let mut findings = if is_whole {
        findings_of_named(&disk, &targets, &now, &files)
    } else {
        findings_of_change(
            &before,
            |file| old_names.view_from(file, &locator),
            &targets,
            &now,
        )
    };
    findings.extend(lost_roots(&metadata, &changes, &now, &disk));
    evidence::outcome(subject.root, findings, &metadata, &now)
}

/// The named files that are 1C's.
fn named<'a>(subject: &'a CheckSubject) -> BTreeSet<&'a str> {
    let sources = parallel::filter_map(&subject.whole, |file| {
        let is_source = !file_kind::is_foreign(file)
            && !subject.settings.tests.covers(file)
            && dump::is_source(subject.root, file, &Content::Absent);
        is_source.then_some(file.as_str())
    });
    sources.into_iter().collect()
}

/// The other files whose findings may be about this one. `change` is `None` for a file that was
/// named.
fn neighbours(
    tree: &dyn Tree,
    file: &str,
    dump: Option<&Dump>,
    change: Option<&FileChange>,
) -> Vec<String> {
    let is_module = layout::is_module(file);
    let came_or_went = change
        .is_none_or(|change| change.before == Content::Absent || change.after == Content::Absent);
    let mut found = Vec::new();
    if came_or_went || !is_module {
        found = reach::listers(dump, file);
        // Outside a dump, `name.xml` beside a folder may be anybody's file.
        found.retain(|lister| {
            dump.is_some() || tree.read(lister).bytes().is_some_and(head::is_source)
        });
    }
    if change.is_some_and(|change| {
        change.after == Content::Absent || (is_module && change.diff().removed().next().is_some())
    }) {
        found.extend(layout::form_of_module(file));
    }
    found
}

fn is_unparsed(checked: &CheckedXml) -> bool {
    checked
        .gaps
        .iter()
        .any(|(_, reason, _)| *reason == PARSE_FAILED)
}

/// Every finding in the named files, and the findings of other files that are about the named ones.
fn findings_of_named(
    tree: &dyn Tree,
    targets: &Targets,
    now: &Survey,
    named: &BTreeSet<&str>,
) -> Vec<Finding> {
    let mut findings = survey::duplicates(tree, targets, now, |file, _| named.contains(file));
    for (file, checked) in now {
        let is_own = named.contains(file) || is_unparsed(checked);
        for found in &checked.findings {
            if is_own || named.iter().any(|file| composition::concerns(found, file)) {
                findings.push(found.clone());
            }
        }
    }
    findings
}

/// The findings that are new, that stand on an added line, or that are about an added file.
fn findings_of_change<'i>(
    before: &TreeBefore,
    old_view: impl Fn(&str) -> NameView<'i> + Sync,
    targets: &Targets,
    now: &Survey,
) -> Vec<Finding> {
    let mut compared = targets.clone();
    compared.retain(|file, _| {
        before.changes.contains_key(file.as_str())
            || now
                .get(file.as_str())
                .is_some_and(|checked| !checked.findings.is_empty())
    });
    let earlier = survey::of(before, &compared, old_view, || {});
    let mut old_uuids = Multiset::of(earlier.iter().flat_map(|(file, checked)| {
        checked
            .uuids
            .iter()
            .map(|used| (file.to_string(), used.uuid))
    }));
    let mut findings = survey::duplicates(before.now, targets, now, |file, used| {
        before.changes.contains_key(file) && !old_uuids.take(&(file.to_owned(), used.uuid))
    });
    let created: Vec<&str> = before
        .changes
        .values()
        .filter(|change| change.before == Content::Absent)
        .map(|change| change.path.as_str())
        .collect();
    for (file, checked) in now {
        if checked.findings.is_empty() {
            continue;
        }
        let added: HashSet<usize> = before
            .changes
            .get(file)
            .iter()
            .flat_map(|change| change.diff().added())
            .map(|(line, _)| line)
            .collect();
        let mut old = Multiset::of(
            earlier
                .get(file)
                .iter()
                .flat_map(|checked| &checked.findings)
                .map(Finding::identity),
        );
        let (touched, others): (Vec<&Finding>, Vec<&Finding>) =
            checked.findings.iter().partition(|found| {
                is_unparsed(checked)
                    || (found.path == *file && added.contains(&found.line))
                    || created
                        .iter()
                        .any(|file| composition::concerns(found, file))
            });
        findings.extend(
            touched
                .into_iter()
                .chain(
                    others
                        .into_iter()
                        .filter(|found| !old.take(&found.identity())),
                )
                .cloned(),
        );
    }
    findings
}

/// Reports a configuration's descriptor that the change deleted, or that the subject's objects
/// lack. A project may keep only part of a configuration, so only a deletion is an error.
fn lost_roots(
    metadata: &Targets,
    changes: &BTreeMap<&str, &FileChange>,
    now: &Survey,
    tree: &dyn Tree,
) -> Vec<Finding> {
    let mut roots: BTreeMap<String, Severity> = BTreeMap::new();
    for (file, checked) in now {
        if metadata.get(*file) == Some(&None)
            && checked.needs_root
            && let Some(owner) = layout::owner_of(file)
        {
            let root = path::join(owner.dump, style_of(file).root_file());
            if !now.contains_key(root.as_str()) {
                roots.insert(root, Severity::Warning);
            }
        }
    }
    for (file, change) in changes {
        let style = style_of(file);
        // A configuration that was removed or moved as a whole leaves no objects behind.
        if change.after == Content::Absent
            && change
                .before
                .bytes()
                .is_some_and(|bytes| FileHead::of(bytes).is_configuration(style))
            && let Some(folder) = file.strip_suffix(style.root_file())
            && listing::has_objects(tree, folder.trim_end_matches('/'))
        {
            roots.insert(file.to_string(), Severity::Error);
        }
    }
    roots
        .into_iter()
        .map(|(root, severity)| Finding {
            severity,
            ..xml::ORPHAN.at(&root, 1, english!("xml.no-root"))
        })
        .collect()
}

fn style_of(descriptor: &str) -> Style {
    if path::extension(descriptor) == "mdo" {
        Style::Edt
    } else {
        Style::Designer
    }
}

/// Counts equal items, so that each old finding or uuid excuses only one new one.
struct Multiset<T>(HashMap<T, usize>);

impl<T: Hash + Eq> Multiset<T> {
    fn of(things: impl Iterator<Item = T>) -> Self {
        let mut counts = HashMap::new();
        for thing in things {
            *counts.entry(thing).or_default() += 1;
        }
        Self(counts)
    }

    /// Removes one occurrence, and returns whether there was one.
    fn take(&mut self, thing: &T) -> bool {
        match self.0.get_mut(thing) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }
}
