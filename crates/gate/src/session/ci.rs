//! Binds what `gh` shows of the project's CI to the code that it is about.

use harness_core::judge::ledger::{Ledger, Tracked};
use harness_core::model::change::Kind;
use harness_core::model::ci::WorkflowRun;
use harness_core::model::event::{CodeFiles, Entry, Event, Receipt};
use harness_core::model::run::Run;
use harness_core::model::turn::Millis;
use harness_core::read::shell::has;
use jiff::Timestamp;

use super::Session;
use super::journal::Journal;
use crate::sys::git::Git;

/// How far the server's clock may be from this machine's.
const CLOCK_SKEW: Millis = 60_000;
/// A merge on the server moves these, and this clone does not hear of it.
const MERGE_TARGETS: &str = "main master develop trunk";

/// Whether the workflow run is older than the present code. `written_at` gives the time when a file
/// got that code.
pub fn is_outdated(
    ledger: &Ledger,
    run: &Run,
    looked_at: Millis,
    written_at: impl Fn(&str, &Tracked) -> Option<Millis>,
) -> bool {
    let Some(workflow) = run.workflow.as_deref() else {
        return false;
    };
    if was_about_other_code(ledger, workflow) {
        return true;
    }
    let Some(began) = latest_start(workflow, looked_at) else {
        return false;
    };
    ledger
        .files
        .iter()
        .filter(|(_, file)| file.is_changed_code())
        .filter_map(|(path, file)| written_at(path, file))
        .any(|written| began.saturating_add(CLOCK_SKEW) < written)
}

/// A workflow run keeps its number, so one that was about older code at the first look still is.
fn was_about_other_code(ledger: &Ledger, workflow: &WorkflowRun) -> bool {
    if workflow.number.is_none() {
        return false;
    }
    let first_look = ledger.runs.iter().find(|ran| {
        let earlier = ran.run.workflow.as_deref();
        earlier.is_some_and(|earlier| earlier.number == workflow.number)
    });
    first_look.is_some_and(|ran| !ledger.is_fresh(ran))
}

fn latest_start(workflow: &WorkflowRun, looked_at: Millis) -> Option<Millis> {
    if let Some(created) = workflow.created {
        return Some(created.as_millisecond());
    }
    let age = workflow.age?.saturating_mul(1000);
    Some(looked_at.saturating_sub(age))
}

/// For a journal: the run saw the files as they are in its commit.
pub fn receipt(session: &Session, run: Run) -> Receipt {
    let ledger = session.ledger();
    let workflow = run.workflow.as_deref().cloned().unwrap_or_default();
    let open: Vec<&str> = ledger
        .open()
        .filter(|(_, file)| file.kind != Kind::Text)
        .map(|(path, _)| path.as_str())
        .collect();
    let files = files_seen(session, &workflow, &open);
    let mut entries = Vec::new();
    if workflow.age.is_some() || workflow.created.is_some() {
        entries = Journal::history(&session.journal.store).unwrap_or_default();
    }
    let now = Timestamp::now().as_millisecond();
    let is_old = is_outdated(ledger, &run, now, |path, file| {
        written_at(&entries, path, file)
    });
    Receipt {
        fleeting: is_old || files.is_none() && !open.is_empty(),
        files,
        ..Receipt::of(vec![run])
    }
}

fn written_at(entries: &[Option<Entry>], path: &str, file: &Tracked) -> Option<Millis> {
    let first = entries.iter().flatten().find(|entry| {
        entry.events.iter().any(|event| {
            matches!(event, Event::Change(change) if change.path == path && file.means(&change.essence))
        })
    })?;
    Some(first.at.as_millisecond())
}

fn files_seen(session: &Session, workflow: &WorkflowRun, paths: &[&str]) -> Option<CodeFiles> {
    let git = Git::around(&session.root)?;
    let contents = git.contents(&commit_of(&git, workflow)?, paths).ok()?;
    let mut files = CodeFiles::new();
    for (path, committed) in paths.iter().zip(contents) {
        let on_disk = session.read(path, &session.ledger().files[*path]);
        files.insert(
            (*path).to_owned(),
            committed.saved_like(&on_disk).essence(path),
        );
    }
    Some(files)
}

/// The commit that the output names, or the tip of the ref that it names, or else what this branch
/// last pushed.
fn commit_of(git: &Git, workflow: &WorkflowRun) -> Option<String> {
    if let Some(commit) = &workflow.commit {
        return git.commit(commit);
    }
    let Some(reference) = workflow.reference.as_deref() else {
        return git.last_pushed();
    };
    let may_hold_a_merge =
        has(MERGE_TARGETS, reference) || reference.starts_with("gh-readonly-queue/");
    if may_hold_a_merge || git.branch().as_deref() == Some(reference) {
        return git.last_pushed();
    }
    let tip = git
        .commit(&format!("origin/{reference}"))
        .or_else(|| git.commit(reference));
    // `gh release create` makes its tag on the server only.
    let is_a_version = reference
        .trim_start_matches('v')
        .starts_with(|c: char| c.is_ascii_digit());
    if tip.is_none() && is_a_version {
        return git.last_pushed();
    }
    tip
}
