//! The boundary behind which a platform brings its own files and rules, as 1C:Enterprise does.

use std::path::Path;

use anyhow::Result;
use harness_core::model::change::Kind;
use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule};
use harness_core::model::progress::Progress;
use harness_core::model::settings::Settings;
use harness_core::read::change::{Content, FileChange};
use harness_core::read::contract::document::is_contract_file;
use harness_core::read::file_kind;

use super::evidence::EvidenceRecord;
use super::subject::CheckSubject;
use crate::check::depth::Depth;

/// Hooks call [`Self::check`] only for a change to the platform's files. The other methods must
/// cost next to nothing in a project without such files.
pub trait Checker: Sync {
    /// Whether the file could be the platform's, judging by its name alone.
    fn may_own(&self, file: &str) -> bool;
    /// Whether the file is the platform's. For a deleted file, `content` is what the file held.
    fn owns(&self, root: &Path, file: &str, content: &Content) -> bool;
    /// Whether the platform's sources lie in a usual place. This is cheap enough for a hook.
    fn is_project(&self, root: &Path) -> bool;
    /// Whether the platform's sources lie anywhere in the project. This looks at every folder.
    fn has_sources_in(&self, root: &Path) -> bool;
    /// Called at a session's first change to one of the platform's files. Returns whether a
    /// settings file of comments was written.
    fn offer_config(&self, root: &Path) -> Result<bool>;
    /// Adds the platform's files to the depth of the other files.
    fn deepen(&self, depth: Depth, changes: &[FileChange], settings: &Settings) -> Depth;
    /// As [`Self::deepen`], but no file is parsed, so what a change did to whole methods is not
    /// seen.
    fn deepen_by_lines(&self, depth: Depth, changes: &[FileChange], settings: &Settings) -> Depth;
    /// The faults of hygiene in one of the platform's files. These rules replace the usual ones.
    fn hygiene(&self, change: &FileChange) -> Vec<Finding>;
    /// The rules of hygiene that apply only to the platform's files, and a file that breaks them
    /// all.
    fn hygiene_rules(&self) -> (&'static [&'static Rule], FileChange);
    /// The file with those faults mended that have one safe repair.
    fn repaired(&self, change: &FileChange) -> Option<Vec<u8>>;
    /// What the evidence of any change to the platform's files must list as not verified.
    fn unverified(&self, depth: &Depth) -> Vec<EvidenceRecord>;
    /// Whether the depth asks for a review of logic or design, which no tool can do.
    fn needs_a_review(&self, depth: &Depth) -> bool;
    /// The rules behind [`Self::check`].
    fn rules(&self) -> Vec<&'static Rule>;
    /// Adds the platform's layers of `harness check` to the outcome. Returns `None` if the subject
    /// has none of the platform's files.
    fn check(&self, job: &CheckJob, outcome: &mut LayerOutcome) -> Option<BuiltInRun>;
    /// Whether an error of [`Self::check`] means that the code cannot compile or run, and is no
    /// matter of style. Any error holds a release, but only such a one is sent back at a Stop.
    fn is_fatal(&self, error: &Finding) -> bool;
}

pub struct CheckJob<'a> {
    pub subject: &'a CheckSubject<'a>,
    pub depth: &'a Depth,
    pub layers: &'a [Layer],
    /// Whether `harness verify` has marked this file, as it is now, in this layer.
    pub is_marked: &'a dyn Fn(&FileChange, Layer) -> bool,
    pub progress: &'a dyn Progress,
    /// The gate asks, and not `harness check`, so no other program may be started.
    pub built_in_only: bool,
}

/// What a checker's rules amount to as a run.
pub struct BuiltInRun {
    pub name: &'static str,
    /// The run vouches for these files, and for no other code of the same change.
    pub files: Vec<String>,
    /// `None` if nothing failed, but not all was read.
    pub passed: Option<bool>,
}

/// What one or more layers found, and the evidence that they ran or why they did not.
#[derive(Default)]
pub struct LayerOutcome {
    pub findings: Vec<Finding>,
    pub records: Vec<EvidenceRecord>,
    /// What could not be checked, where the user can do something about it.
    pub warnings: Vec<String>,
}

impl LayerOutcome {
    pub fn add(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.records.extend(other.records);
        self.warnings.extend(other.warnings);
    }
}

/// What kind of file this is; `None` for a binary, and for what is not the project's own.
pub fn kind_of(
    checker: &dyn Checker,
    root: &Path,
    file: &str,
    content: &Content,
    settings: &Settings,
) -> Option<Kind> {
    if file_kind::is_foreign(file) || settings.gate.ignores(file) {
        return None;
    }
    if checker.owns(root, file, content) {
        // 1C tests cannot be run without the platform, so they would hold a strict gate for
        // nothing.
        if settings.tests.covers(file) {
            return None;
        }
        return Some(Kind::Onec);
    }
    let head = content.bytes().map(|bytes| &bytes[..bytes.len().min(8000)]);
    if head.is_some_and(|head| is_contract_file(file, head)) {
        return Some(Kind::Text);
    }
    if file_kind::is_code(file)
        || (file_kind::may_open_as_a_script(file)
            && head.is_some_and(|head| head.starts_with(b"#!")))
    {
        return Some(Kind::Code);
    }
    let is_binary = head?.contains(&0);
    if is_binary { None } else { Some(Kind::Text) }
}
