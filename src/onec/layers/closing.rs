//! The last step of `harness check` on 1C files, after the built-in layers: the external analyzer, what stays
//! unverified, and the receipt.

use std::collections::HashSet;

use anyhow::Result;

use super::analyzer;
use crate::check::commands::{Checked, Verdict};
use crate::check::hygiene::ENCODING;
use crate::check::subject::Subject;
use crate::judge::depth::{Class, Depth, Layer};
use crate::model::event::{Event, Files, Receipt};
use crate::model::finding::{Finding, Severity};
use crate::model::run::{self, Run, RunKind};
use crate::onec::analyzer::{self as analysis, UNUSABLE};
use crate::onec::{dump, gaps, layout};
use crate::read::change::{Content, Kind};
use crate::session::check::{Outcome, Progress, Request};
use crate::session::{Session, kind_of};

pub struct Closing<'a> {
    pub request: &'a Request,
    pub subject: &'a Subject<'a>,
    pub depth: &'a Depth,
    pub progress: &'a dyn Progress,
}

impl Closing<'_> {
    /// Returns the built-in rules as a passed check, if they are one.
    pub fn run(&self, session: Option<&mut Session>, outcome: &mut Outcome) -> Result<Option<Checked>> {
        let files = self.files();
        if files.is_empty() {
            return Ok(None);
        }
        let read_all = !outcome.records.iter().any(|record| record.get("reason") == Some("parse_failed"));
        if self.request.wants(Layer::Code) {
            outcome.add(self.analyse(&files));
        }
        name_foreign_encodings_once(&mut outcome.findings);
        if self.subject.whole.is_empty() || !self.subject.changes.is_empty() {
            let mut unmentioned = gaps::unmentioned(self.depth, &outcome.records);
            unmentioned.retain(|record| {
                record
                    .get("layer")
                    .and_then(|layer| layer.parse().ok())
                    .is_some_and(|layer| self.request.wants(layer))
            });
            outcome.records.extend(unmentioned);
        }
        outcome.records.extend(gaps::without_platform(self.depth));

        let own: HashSet<&str> = files.into_iter().collect();
        let is_ours = |found: &&Finding| {
            own.contains(found.path.as_str()) || dump::may_be_source(&found.path) || found.rule == UNUSABLE.id
        };
        let failed = outcome.findings.iter().filter(is_ours).any(|found| found.severity == Severity::Error);
        let passed = self.request.wants(Layer::Code) && read_all && !failed;
        if let Some(session) = session.filter(|session| session.is_watched()) {
            let content: Files =
                session.content_now().into_iter().filter(|(file, _)| own.contains(file.as_str())).collect();
            for layer in Layer::ALL.into_iter().filter(|layer| self.is_marked(session, &own, *layer)) {
                gaps::credit_review(&mut outcome.records, layer);
            }
            // The receipt names only 1C files, so it never vouches for other code of the same change.
            if !content.is_empty() && (passed || failed) {
                let receipt = Receipt { files: content, runs: vec![self.as_run(passed)], agent: None };
                session.journal.append(None, vec![Event::Receipt(receipt)])?;
            }
        }
        Ok(passed.then(|| Checked {
            name: "1C rules".to_owned(),
            command: "built-in".to_owned(),
            required: true,
            verdict: Verdict::Passed,
            seconds: 0.0,
            output: String::new(),
            run: None,
        }))
    }

    fn files(&self) -> Vec<&str> {
        let Subject { root, settings, changes, whole } = self.subject;
        let is_own = |file: &&str| {
            dump::may_be_source(file) && kind_of(root, file, &Content::Absent, settings) == Some(Kind::Onec)
        };
        match whole.as_slice() {
            [] => changes
                .iter()
                .filter(|change| change.kind == Kind::Onec)
                .map(|change| change.path.as_str())
                .collect(),
            whole => whole.iter().map(String::as_str).filter(is_own).collect(),
        }
    }

    fn analyse(&self, files: &[&str]) -> Outcome {
        let Subject { root, settings, whole, .. } = self.subject;
        let modules: Vec<&str> = files
            .iter()
            .copied()
            .filter(|file| layout::is_module(file) && root.join(file).is_file())
            .collect();
        let skipped = |reason| Outcome { records: vec![analysis::skipped(reason)], ..Outcome::default() };
        if modules.is_empty() {
            skipped("not_applicable")
        } else if whole.is_empty() && self.depth.class == Class::C0 {
            skipped("volume_below_threshold")
        } else {
            analyzer::run(root, &settings.analyzer, &modules, self.progress)
        }
    }

    /// Whether `harness verify` has marked every one of the files as it is now.
    fn is_marked(&self, session: &Session, files: &HashSet<&str>, layer: Layer) -> bool {
        let marked = self.subject.changes.iter().filter(|change| {
            let tracked =
                session.state().files.get(&change.path).filter(|_| files.contains(change.path.as_str()));
            tracked.is_some_and(|tracked| {
                tracked.verified.iter().any(|(marked, at)| *marked == layer && *at == change.after.version())
            })
        });
        marked.count() == files.len()
    }

    fn as_run(&self, passed: bool) -> Run {
        let layers: String =
            self.request.layers.iter().map(|layer| format!(" --layer {}", layer.name())).collect();
        let outcome = if passed { run::Outcome::Passed } else { run::Outcome::Failed };
        Run::new(format!("harness check{layers}"), RunKind::Lint, outcome)
    }
}

/// Every layer stumbles on a file that is not UTF-8, and hygiene says it best.
fn name_foreign_encodings_once(findings: &mut Vec<Finding>) {
    let foreign = findings.iter().filter(|found| found.rule == ENCODING.id).map(|found| found.path.clone());
    let foreign: HashSet<String> = foreign.collect();
    findings.retain(|found| found.rule == ENCODING.id || !foreign.contains(&found.path));
}
