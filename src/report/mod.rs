//! `harness report`: what a reviewer needs to know of a branch, from its change and from every
//! session's record.

pub mod annotations;
mod checks;
mod evidence;
mod notes;
mod privacy;
mod proof;
mod review;

use std::path::Path;

use anyhow::Result;
use harness_core::judge;
use harness_core::model::change::Kind;
use harness_core::model::proof::{Proof, Verdict};
use harness_core::read::change::{Content, FileChange};
use harness_gate::check::weakened;
use harness_gate::config::sources;
use harness_gate::session::Kit;
use harness_gate::session::branch;
use harness_gate::session::branch::authorship::{self, Authorship};
use harness_gate::session::branch::contracts::{self, Criterion};
use harness_gate::session::branch::history::{self, SessionHistory};
use harness_gate::session::branch::joint_ledger::JudgedContent;
use harness_gate::sys::worktree;
use jiff::Timestamp;
use serde::Serialize;

pub use self::checks::RunResult;
use self::notes::Notes;
pub use self::notes::OpenItem;
use self::privacy::Privacy;
pub use self::proof::ShownProof;
pub use self::review::ShownReview;

#[derive(Serialize)]
pub struct BranchReport {
    pub base: String,
    pub fork: String,
    pub sessions: usize,
    pub files: Vec<ChangedFile>,
    /// The last result of each command on the final content.
    pub runs: Vec<RunResult>,
    /// The required checks that reach the change and have not run in full on it.
    pub not_run: Vec<String>,
    pub proof: Option<ShownProof>,
    pub criteria: Vec<Criterion>,
    pub review: Option<ShownReview>,
    pub eased: Vec<String>,
    pub open: Vec<OpenItem>,
}

#[derive(Serialize)]
pub struct ChangedFile {
    pub path: String,
    pub kind: Kind,
    pub change: &'static str,
    pub added: usize,
    pub removed: usize,
    pub seen: Authorship,
}

/// `new_proof` is one that was just made. Every text of the page is masked, and free of the home
/// path.
pub fn page(
    kit: Kit,
    root: &Path,
    base: Option<&str>,
    new_proof: Option<Proof>,
) -> Result<BranchReport> {
    let settings = sources::load(root).settings;
    let privacy = Privacy::of(root);
    let branch = branch::changes(kit, root, &settings, base)?;
    let changes = &branch.changes;
    let journals = history::all_journals(root).into_iter();
    let histories: Vec<_> = journals.map(SessionHistory::read).collect::<Result<_>>()?;

    let content = JudgedContent::new(changes, &histories, |paths| {
        paths
            .iter()
            .map(|path| worktree::read(root, path))
            .collect()
    });
    let mut runs = content.runs(&histories, Timestamp::MIN);
    if let Some(proof) = &new_proof
        && proof.verdict != Verdict::Inconclusive
    {
        runs.extend(content.controls(proof, Timestamp::now()));
    }
    let ledger = content.ledger(&runs, &content.trials(&histories));
    let final_runs = checks::final_runs(&ledger, &runs, &settings);
    let not_run = checks::not_run(&ledger, &settings).into_iter();

    let mut notes = Notes::new(&privacy);
    for finding in weakened::check(changes, &settings, None) {
        notes.add_finding(&finding, changes);
    }
    notes.add_uncompiled(&judge::uncompiled_modules(&ledger));
    notes.add_records(&histories, &branch, &content)?;

    let mut criteria = contracts::criteria(&branch, &content, &histories, &ledger);
    for criterion in &mut criteria {
        criterion.id = privacy.text(&criterion.id);
        criterion.description = privacy.text(&criterion.description);
    }
    let proof = new_proof.as_ref().or(proof::last(&histories, changes));
    let files = changes
        .iter()
        .map(|change| changed_file(change, &histories, &privacy));
    Ok(BranchReport {
        base: privacy.name(&branch.base),
        fork: branch.fork.clone(),
        sessions: histories
            .iter()
            .filter(|history| has_changed_any(history, changes))
            .count(),
        files: files.collect(),
        runs: checks::results(&final_runs, root, &branch.fork, &privacy),
        not_run: not_run
            .map(|check| privacy.text(&check.command_line()))
            .collect(),
        proof: proof.map(|proof| proof::shown(proof, root, changes, &privacy)),
        criteria,
        review: review::last(&histories, &branch),
        eased: notes.eased,
        open: notes.open,
    })
}

fn has_changed_any(history: &SessionHistory, changes: &[FileChange]) -> bool {
    changes
        .iter()
        .any(|change| !history.names_of(&change.path).is_empty())
}

fn changed_file(
    change: &FileChange,
    histories: &[SessionHistory],
    privacy: &Privacy,
) -> ChangedFile {
    let verb = match (&change.before, &change.after) {
        (Content::Absent, _) => "created",
        (_, Content::Absent) => "deleted",
        _ => "changed",
    };
    ChangedFile {
        path: privacy.name(&change.path),
        kind: change.kind,
        change: verb,
        added: change.diff().added().count(),
        removed: change.diff().removed().count(),
        seen: authorship::of(change, histories),
    }
}
