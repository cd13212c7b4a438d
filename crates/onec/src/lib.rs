//! All of 1C:Enterprise, behind [`Checker`].

mod analyzer;
mod arch;
mod arming;
pub mod bsl;
mod cache;
pub mod code;
mod depth;
mod dump;

mod gaps;
mod hygiene;
mod layers;
mod layout;
mod line;
mod names;
mod query;
mod xml;

use std::path::Path;

use anyhow::Result;
use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule};
use harness_core::model::settings::Settings;
use harness_core::read::change::{Content, FileChange};
use harness_gate::check::checker::{BuiltInRun, CheckJob, Checker, LayerOutcome};
use harness_gate::check::depth::Depth;
use harness_gate::check::evidence::EvidenceRecord;

use self::depth::Profile;

/// The word lists of the rules.
const WORDS: &str = include_str!("words.txt");

pub struct Onec;

impl Checker for Onec {
    fn may_own(&self, file: &str) -> bool {
        dump::may_be_source(file)
    }

    fn owns(&self, root: &Path, file: &str, content: &Content) -> bool {
        dump::is_source(root, file, content)
    }

    fn is_project(&self, root: &Path) -> bool {
        dump::is_project(root)
    }

    fn has_sources_in(&self, root: &Path) -> bool {
        dump::is_project(root) || dump::is_workspace(root)
    }

    fn offer_config(&self, root: &Path) -> Result<bool> {
        arming::offer_config(root)
    }

    fn deepen(&self, depth: Depth, changes: &[FileChange], settings: &Settings) -> Depth {
        match Profile::of(changes, settings) {
            Some(own) => own.join(depth, &settings.volume),
            None => depth,
        }
    }

    fn deepen_by_lines(&self, depth: Depth, changes: &[FileChange], settings: &Settings) -> Depth {
        match Profile::by_lines(changes, settings) {
            Some(own) => own.join(depth, &settings.volume),
            None => depth,
        }
    }

    fn hygiene(&self, change: &FileChange) -> Vec<Finding> {
        hygiene::check(change)
    }

    fn hygiene_rules(&self) -> (&'static [&'static Rule], FileChange) {
        (&[&hygiene::BOM, &hygiene::DASH], hygiene::sample())
    }

    fn repaired(&self, change: &FileChange) -> Option<Vec<u8>> {
        hygiene::repaired(change)
    }

    fn unverified(&self, depth: &Depth) -> Vec<EvidenceRecord> {
        gaps::without_platform(depth)
    }

    fn needs_a_review(&self, depth: &Depth) -> bool {
        gaps::needs_a_review(depth)
    }

    fn rules(&self) -> Vec<&'static Rule> {
        [
            code::catalogue::RULES,
            names::rules::ALL,
            &arch::signs::computed(),
            xml::RULES,
            &[&analyzer::UNUSABLE],
        ]
        .concat()
    }

    fn is_fatal(&self, error: &Finding) -> bool {
        use code::catalogue::{ALIAS_RESERVED_WORD, ALL, STALE_LOCAL_CALL};
        let is_style = ALL.iter().any(|pattern| pattern.rule.id == error.rule)
            && error.rule != ALIAS_RESERVED_WORD.rule.id
            && error.rule != STALE_LOCAL_CALL.rule.id;
        (error.layer == Layer::Code && !is_style)
            || xml::UNBOUND
                .iter()
                .chain(&xml::UNLOADABLE)
                .any(|rule| rule.id == error.rule)
    }

    fn check(&self, job: &CheckJob, outcome: &mut LayerOutcome) -> Option<BuiltInRun> {
        if job.layers.contains(&Layer::Code) {
            outcome.add(layers::code::run(job.subject, job.progress));
        }
        if job.layers.contains(&Layer::Arch) {
            outcome.add(layers::arch::run(job.subject, job.depth, job.progress));
            arch::absorb(&mut outcome.findings);
        }
        if job.layers.contains(&Layer::Xml) {
            outcome.add(layers::xml::run(job.subject, job.progress));
        }
        layers::closing::run(job, outcome)
    }
}
