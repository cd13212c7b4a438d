//! Runs the XML rules over some files of one tree: the disk, the disk before a change, or a sample.

use std::collections::{BTreeMap, HashSet};

use harness_core::model::finding::Finding;
use harness_core::parallel;
use harness_core::read::change::Content;

use crate::dump::document::parse;
use crate::dump::listing;
use crate::dump::tree::Tree;
use crate::layout::Dump;
use crate::names::descriptors;
use crate::names::index::NameView;
use crate::xml::uuids::{self, UuidUse};
use crate::xml::{self, CheckedXml, reach};

/// Files, each with the configuration that it is part of.
pub type Targets = BTreeMap<String, Option<Dump>>;

/// The result of the rules for each file that exists.
pub type Survey<'a> = BTreeMap<&'a str, CheckedXml>;

pub const PARSE_FAILED: &str = "parse_failed";

/// `view_of` gives the names that a file can see.
pub fn of<'a, 'i>(
    tree: &dyn Tree,
    targets: &'a Targets,
    view_of: impl Fn(&str) -> NameView<'i> + Sync,
    step: impl Fn() + Sync,
) -> Survey<'a> {
    let examined = parallel::filter_map(targets, |(file, dump)| {
        step();
        let view = descriptors::may_be_in(file).then(|| view_of(file));
        Some((
            file.as_str(),
            examine(tree, file, dump.as_ref(), view.as_ref())?,
        ))
    });
    let mut survey = Survey::new();
    survey.extend(examined);
    survey
}

fn examine(
    tree: &dyn Tree,
    file: &str,
    dump: Option<&Dump>,
    view: Option<&NameView>,
) -> Option<CheckedXml> {
    Some(match tree.read(file) {
        Content::Absent => return None,
        Content::Opaque(_) => unread(file, "file_too_large", Vec::new()),
        Content::Bytes(bytes) => match parse(&bytes) {
            Ok(document) => {
                let mut checked = xml::check(file, &document, dump, tree);
                if let Some(view) = view {
                    checked
                        .findings
                        .extend(descriptors::check(file, &document, view));
                }
                checked
            }
            Err(why) => unread(file, PARSE_FAILED, vec![xml::unparsed(file, &bytes, &why)]),
        },
    })
}

fn unread(file: &str, reason: &'static str, findings: Vec<Finding>) -> CheckedXml {
    CheckedXml {
        findings,
        gaps: [(xml::STRUCT.scope, reason, file.to_owned())].into(),
        ..CheckedXml::default()
    }
}

/// The duplicates among the uuids that `is_suspect` picks. The rest of a dump is read only if there
/// are some.
pub fn duplicates(
    tree: &dyn Tree,
    targets: &Targets,
    survey: &Survey,
    mut is_suspect: impl FnMut(&str, UuidUse) -> bool,
) -> Vec<Finding> {
    type Uses<'a> = Vec<(&'a str, UuidUse)>;
    // A file outside any dump is a group by itself.
    let mut groups: BTreeMap<Result<&Dump, &str>, (Uses, Uses)> = BTreeMap::new();
    for (file, checked) in survey {
        let dump = targets[*file]
            .as_ref()
            .filter(|dump| reach::is_descriptor(dump, file));
        let (suspects, settled) = groups.entry(dump.ok_or(*file)).or_default();
        for used in &checked.uuids {
            if is_suspect(file, *used) {
                suspects.push((file, *used));
            } else {
                settled.push((file, *used));
            }
        }
    }
    let mut findings = Vec::new();
    for (dump, (suspects, settled)) in groups {
        if suspects.is_empty() {
            continue;
        }
        let wanted = suspects.iter().map(|(_, used)| used.uuid).collect();
        let others = dump
            .map(|dump| other_uses(tree, dump, survey, &wanted))
            .unwrap_or_default();
        let others = others
            .iter()
            .flat_map(|(file, uses)| uses.iter().map(|used| (file.as_str(), *used)));
        findings.extend(uuids::duplicates(
            &others.chain(settled).collect::<Vec<_>>(),
            &suspects,
        ));
    }
    findings
}

/// The descriptors outside the survey that may use a wanted uuid, with all that they use.
fn other_uses(
    tree: &dyn Tree,
    dump: &Dump,
    survey: &Survey,
    wanted: &HashSet<u128>,
) -> Vec<(String, Vec<UuidUse>)> {
    let mut files = listing::descriptors(tree, dump);
    files.retain(|file| !survey.contains_key(file.as_str()));
    parallel::filter_map(files, |file| {
        if !uuids::may_use(tree.read(&file).bytes()?, wanted) {
            return None;
        }
        let uses = examine(tree, &file, Some(dump), None)?.uuids;
        Some((file, uses))
    })
}
