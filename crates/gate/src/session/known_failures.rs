//! The failures that any session, or `harness check`, has seen on a commit with no edits. A later
//! session that starts from that commit takes them as old.

use std::path::{Path, PathBuf};

use anyhow::Result;
use harness_core::model::event::Event;
use harness_core::model::old_failures::OldFailures;
use harness_core::model::run::Run;
use harness_core::read::{file_kind, secrets};
use serde::{Deserialize, Serialize};

use super::Session;
use super::journal::store;
use crate::host::json;
use crate::sys::git::Git;
use crate::sys::project::STATE_FOLDER;
use crate::sys::{faults, files, private};

const FILE: &str = "known-failures.json";
const VERSION: u32 = 1;
const COMMITS_KEPT: usize = 16;

#[derive(Default, Serialize, Deserialize)]
struct KnownFailures {
    v: u32,
    /// The newest last.
    commits: Vec<(String, OldFailures)>,
}

fn path(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join(FILE)
}

/// The file only spares a run without the change, so one that cannot be read is as good as none.
fn read(root: &Path) -> KnownFailures {
    let Ok(Some(bytes)) = files::read(&path(root)) else {
        return KnownFailures::default();
    };
    json::from_bytes(&bytes).unwrap_or_default()
}

/// Keeps what failed in these runs, if the work tree's code is that of its commit.
pub fn note<'a>(root: &Path, runs: impl IntoIterator<Item = &'a Run>) {
    let mut failures = OldFailures::default();
    for run in runs {
        failures.learn(&secrets::storable_run(run));
    }
    if failures.is_empty() {
        return;
    }
    if let Err(fault) = keep(root, failures) {
        faults::log("known-failures", &format!("{fault:#}"));
    }
}

fn keep(root: &Path, failures: OldFailures) -> Result<()> {
    let Some(git) = Git::around(root) else {
        return Ok(());
    };
    let status = git.status()?;
    let Some(commit) = status.head else {
        return Ok(());
    };
    if status.dirty.iter().any(|file| file_kind::is_code(file)) {
        return Ok(());
    }
    let mut known = read(root);
    let mut of_the_commit = match known.commits.iter().position(|(id, _)| *id == commit) {
        Some(at) => known.commits.remove(at).1,
        None => OldFailures::default(),
    };
    of_the_commit.merge(failures);
    known.commits.push((commit, of_the_commit));
    known
        .commits
        .drain(..known.commits.len().saturating_sub(COMMITS_KEPT));
    known.v = VERSION;
    store::make_folder(root, &root.join(STATE_FOLDER))?;
    Ok(private::replace(&path(root), &serde_json::to_vec(&known)?)?)
}

/// Keeps the failures among a call's events, if the session has changed no code so far.
pub fn note_events(session: &Session, events: &[Event]) {
    let ledger = session.ledger();
    if !ledger.is_untouched_at(ledger.clock) {
        return;
    }
    let receipts = events.iter().filter_map(|event| match event {
        Event::Receipt(receipt) if !receipt.fleeting => Some(receipt),
        _ => None,
    });
    let runs = receipts.flat_map(|receipt| &receipt.runs);
    note(&session.root, runs.filter(|run| !run.is_ci()));
}

/// For the session's first change to code: what is known to fail on the commit that the change
/// starts from.
pub fn at_the_start(session: &Session) -> Option<Event> {
    let commit = session.ledger().baseline.as_ref()?.head.as_ref()?;
    let commits = read(&session.root).commits;
    let (_, failures) = commits.into_iter().find(|(id, _)| id == commit)?;
    Some(Event::OldFailures(failures))
}
