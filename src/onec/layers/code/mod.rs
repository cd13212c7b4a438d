//! The built-in rules for 1C modules and queries, as a part of `harness check`.

mod library;

use std::collections::HashMap;

use rayon::prelude::*;

use self::library::Library;
use crate::check::checker::Outcome;
use crate::check::evidence::{Record, proof};
use crate::check::subject::Subject;
use crate::model::change::Kind;
use crate::model::class::Layer;
use crate::model::finding::{Finding, Rule};
use crate::model::path;
use crate::model::progress::Progress;
use crate::onec::bsl::Module;
use crate::onec::code::catalogue::{self, Needs};
use crate::onec::code::{self, Source};
use crate::onec::files::{content, xml};
use crate::onec::layout;
use crate::read::change::{Content, FileChange};
use crate::sys::worktree;

/// The metadata files that can hold a query.
const QUERY_HOLDERS: [&str; 4] = ["Form.xml", "Template.xml", "Form.form", "Template.dcs"];

const PARSE_FAILED: &str = "parse_failed";
const TOO_LARGE: &str = "file_too_large";

struct Examined<'a> {
    file: &'a str,
    findings: Vec<Finding>,
    /// What it had of all that rules need, or why it was not read.
    had: Result<Vec<Needs>, &'static str>,
}

pub fn run(subject: &Subject, progress: &dyn Progress) -> Outcome {
    let changes: HashMap<&str, &FileChange> = subject
        .changes
        .iter()
        .filter(|change| change.kind == Kind::Onec)
        .map(|change| (change.path.as_str(), change))
        .collect();
    let mut files = subject.paths();
    files.retain(|file| layout::is_module(file) || QUERY_HOLDERS.contains(&path::file_name(file)));
    if files.is_empty() {
        return Outcome::default();
    }
    progress.stage("1C code", files.len());
    let library = Library::new(subject.root);
    let examined = files.into_par_iter().filter_map(|file| {
        progress.step();
        let change = changes.get(file).copied();
        if subject.whole.is_empty() {
            return examine(file, &change?.after, change, true, &library);
        }
        let content = worktree::read(subject.root, file);
        subject.kind_of(file, &content).filter(|kind| *kind == Kind::Onec)?;
        examine(file, &content, change, false, &library)
    });
    conclude(examined.collect())
}

/// `None` if the file holds no code.
fn examine<'a>(
    file: &'a str,
    content: &Content,
    change: Option<&FileChange>,
    only_changed: bool,
    library: &Library,
) -> Option<Examined<'a>> {
    let unread = |reason, findings| Some(Examined { file, findings, had: Err(reason) });
    let is_module = layout::is_module(file);
    let bytes = match content {
        Content::Opaque(_) if is_module => {
            return unread(
                TOO_LARGE,
                vec![catalogue::UNPARSED.at(file, 1, "not checked: it is too large to read")],
            );
        }
        content => content.bytes().filter(|bytes| is_module || content::may_hold_queries(bytes))?,
    };
    let before = change.and_then(|change| change.before.bytes());
    // Lines of a module that could not be parsed have never been checked.
    let earlier = before.filter(|_| is_module).and_then(|bytes| Module::decode(bytes).ok());
    let is_known = if is_module { earlier.is_some() } else { before.is_some() };
    let hunks = change.filter(|_| only_changed && is_known).map(|change| change.diff().hunks.as_slice());
    let around = library.around(file);
    let source = Source { path: file, hunks, around: &around };
    if !is_module {
        // The XML layer names a file that is not well formed.
        let Ok(document) = xml::parse(bytes) else { return unread(PARSE_FAILED, Vec::new()) };
        let findings =
            content::queries(&document).flat_map(|(line, text)| code::check_query(&source, text, line));
        return Some(Examined { file, findings: findings.collect(), had: Ok(vec![Needs::Query]) });
    }
    match Module::decode(bytes) {
        Ok(module) => {
            let had = [
                (Needs::Query, true),
                (Needs::Module, true),
                (Needs::Metadata, around.has_metadata()),
                (Needs::Change, earlier.is_some()),
            ];
            let had = had.into_iter().filter_map(|(needs, met)| met.then_some(needs)).collect();
            Some(Examined {
                file,
                findings: code::check_module(&source, &module, earlier.as_ref()),
                had: Ok(had),
            })
        }
        Err(why) => unread(
            PARSE_FAILED,
            vec![catalogue::UNPARSED.at(
                file,
                why.line,
                format!("not parsed, so not checked: {}", why.cause),
            )],
        ),
    }
}

fn conclude(examined: Vec<Examined>) -> Outcome {
    if examined.is_empty() {
        return Outcome::default();
    }
    let findings: Vec<Finding> = examined.iter().flat_map(|one| one.findings.iter().cloned()).collect();
    let had = |needs| examined.iter().any(|one| one.had.as_ref().is_ok_and(|had| had.contains(&needs)));
    let unread = |reason: Option<&'static str>| {
        let files = examined
            .iter()
            .filter(move |one| one.had.as_ref().is_err_and(|why| reason.is_none_or(|it| it == *why)));
        files.map(|one| one.file)
    };
    let fired = |rule: &Rule| findings.iter().any(|found| found.rule == rule.id);
    let (ran, idle): (Vec<_>, Vec<_>) =
        catalogue::ALL.iter().copied().partition(|pattern| had(pattern.needs) || fired(&pattern.rule));
    let rules: Vec<&Rule> = ran.iter().map(|pattern| &pattern.rule).collect();

    let mut records = vec![Record::sentinel("qg", code::sentinel())];
    records.extend(
        proof::applied(&rules, &findings).into_iter().map(|record| record.with_list("except", unread(None))),
    );
    let without_metadata =
        idle.iter().filter(|pattern| pattern.needs == Needs::Metadata && had(Needs::Module));
    records.extend(without_metadata.map(|pattern| {
        Record::skipped(Layer::Code, "no_metadata_resolved")
            .with("scope", pattern.rule.scope)
            .with_list("planned", [pattern.rule.id])
    }));
    for reason in [PARSE_FAILED, TOO_LARGE].into_iter().filter(|reason| unread(Some(reason)).next().is_some())
    {
        records
            .push(Record::not_verified("static-analysis", reason).with_list("files", unread(Some(reason))));
    }
    Outcome { findings, records, ..Outcome::default() }
}
