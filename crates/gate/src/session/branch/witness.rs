//! Whether a file held some content when a session ran a command or put something on record.

use std::time::{Duration, SystemTime};

use harness_core::judge::ledger::{Ran, Tick, entry_start};
use harness_core::model::change::Kind;
use harness_core::model::event::{Baseline, Event, Files};
use harness_core::model::path;
use harness_core::read::change::{Content, FileChange};
use harness_core::read::shell::reach;

use super::history::SessionHistory;
use crate::session::baseline::Earlier;
use crate::sys::git::Git;
use crate::sys::worktree;

/// How far a file's time can lag the clock.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// One checkout at one place in a session's journal.
pub struct Witness<'a> {
    history: &'a SessionHistory,
    at: Tick,
    /// Empty for the session's own checkout.
    pub checkout: &'a str,
    ran: Option<&'a Ran>,
    /// The commit that the run saw, if all that was not committed lay in the stash.
    stashed_to: Option<&'a str>,
    /// The files that the baseline lists as unlike its commit.
    dirty: Files,
}

impl<'a> Witness<'a> {
    pub fn at(history: &'a SessionHistory, at: Tick, checkout: &'a str) -> Self {
        let baseline = history.baseline_at(at).map(|dated| &dated.baseline);
        let store = &history.store;
        Self {
            history,
            at,
            checkout,
            ran: None,
            stashed_to: None,
            dirty: Earlier::at(store.root(), &store.shelf(), baseline).dirty,
        }
    }

    pub fn of_a_run(history: &'a SessionHistory, ran: &'a Ran) -> Self {
        Self {
            ran: Some(ran),
            stashed_to: commit_under_a_stash(history, ran.at),
            ..Self::at(history, ran.at, checkout_of(history, ran))
        }
    }

    /// Those of the files that held the code that they have after their change.
    pub fn files_as_changed(&self, changes: &[&FileChange]) -> Vec<String> {
        let mut files = Vec::new();
        let mut unknown = Vec::new();
        for change in changes {
            match self.held(change) {
                Some(true) => files.push(change.path.clone()),
                Some(false) => {}
                None => unknown.push(*change),
            }
        }
        let head = self.stashed_to.or(self.history.head_at(self.at));
        if let Some(head) = head {
            files.extend(self.files_as_committed(head, &unknown));
        }
        files
    }

    /// `None` if the file was as the commit has it.
    fn held(&self, change: &FileChange) -> Option<bool> {
        if self.stashed_to.is_some() {
            return None;
        }
        let name = path::join(self.checkout, &change.path);
        if self.history.followed(&name, self.at) {
            return Some(self.held_by_the_ledger(&name, change));
        }
        if let Some(content) = self.untouched_content(&name) {
            return Some(is_same_code(content, change));
        }
        if !self.checkout.is_empty() {
            return Some(false);
        }
        let version = self.dirty.get(&name)?;
        let content = self.history.store.shelf().content(version);
        Some(is_same_code(content, change))
    }

    fn held_by_the_ledger(&self, name: &str, change: &FileChange) -> bool {
        let file = &self.history.ledger.files[name];
        let revision = match self.ran {
            Some(ran) => ran.revision(name, file),
            None => file.at(self.at),
        };
        if change.kind == Kind::Text {
            let last = self.history.last_change(name, self.at);
            return last.is_some_and(|(_, last)| last.after == change.after.version());
        }
        file.known_revision(&change.essences().1) == Some(revision)
    }

    /// What the disk holds, if nothing has written the file since.
    fn untouched_content(&self, name: &str) -> Option<Content> {
        let root = self.history.store.root();
        let time = SystemTime::try_from(self.history.time_at(self.at)).ok()?;
        let time = time.checked_sub(CLOCK_LAG)?;
        if !root.join(name).is_file() || worktree::is_touched(root, name, time) {
            return None;
        }
        Some(worktree::read(root, name))
    }

    fn files_as_committed(&self, commit: &str, changes: &[&FileChange]) -> Vec<String> {
        let paths: Vec<&str> = changes.iter().map(|change| change.path.as_str()).collect();
        let contents = self.history.committed_contents(commit, &paths);
        let mut files = Vec::new();
        for (change, content) in changes.iter().zip(contents) {
            if is_same_code(content, change) {
                files.push(change.path.clone());
            }
        }
        files
    }

    /// Whether the file held code that the session had written, and that is not the code of
    /// `judged`.
    pub fn held_other_work(&self, judged: &FileChange) -> bool {
        let name = path::join(self.checkout, &judged.path);
        let Some((_, last)) = self.history.last_change(&name, self.at) else {
            return false;
        };
        let file = &self.history.ledger.files[&name];
        if self.stashed_to.is_some() || last.foreign || file.is_original_at(self.at) {
            return false;
        }
        let was_there =
            self.history.followed(&name, self.at) || self.dirty.get(&name) == Some(&last.after);
        was_there && !self.held_by_the_ledger(&name, judged)
    }
}

impl SessionHistory {
    /// Nothing, if the commit is gone.
    pub fn committed_contents(&self, commit: &str, paths: &[&str]) -> Vec<Content> {
        let mut cache = self.committed.borrow_mut();
        let known = cache.entry(commit.to_owned()).or_default();
        let mut new = paths.to_vec();
        new.retain(|path| !known.contains_key(*path));
        if let Some(git) = Git::around(self.store.root()) {
            let contents = git.contents(commit, &new).unwrap_or_default();
            known.extend(new.iter().map(ToString::to_string).zip(contents));
        }
        let contents = paths.iter().map(|path| known.get(*path).cloned());
        contents.collect::<Option<_>>().unwrap_or_default()
    }
}

pub fn is_same_code(content: Content, change: &FileChange) -> bool {
    // Nearly every content is one of the change's two sides, and each run of a session asks again.
    let (before, after) = change.essences();
    if content == change.after {
        return true;
    }
    if content == change.before && !change.is_opaque() {
        return before == after;
    }
    content.version() == change.after.version()
        || content.saved_like(&change.after).essence(&change.path) == *after
}

fn checkout_of<'a>(history: &'a SessionHistory, ran: &'a Ran) -> &'a str {
    let (checkout, _) = history.split(&ran.run.dir);
    if !checkout.is_empty() {
        return checkout;
    }
    // `make -C ../fix test` runs in the checkout that it names, but `pytest -k fix` names none.
    let mut tops = history.checkouts.iter();
    let named = tops.find(|top| {
        let folder = format!("/{}", path::file_name(top));
        reach::is_in_checkout(&ran.run, top) && ran.run.command.contains(&folder)
    });
    named.map_or("", String::as_str)
}

/// A line such as `git stash; make test; git stash pop` leaves a receipt and then a baseline, which
/// knows the commit. An older journal tells such a receipt from that of `harness check` only by the
/// baseline.
fn commit_under_a_stash(history: &SessionHistory, at: Tick) -> Option<&str> {
    let first = history.events.partition_point(|event| event.at < at);
    let (receipt, later) = history.events[first..].split_first()?;
    let Event::Receipt(receipt) = &receipt.event else {
        return None;
    };
    if !receipt.is_stashed() {
        return None;
    }
    for dated in later {
        if entry_start(dated.at) != entry_start(at) {
            break;
        }
        if let Event::Baseline(Baseline { head, .. }) = &dated.event {
            return head.as_deref();
        }
    }
    if receipt.stashed {
        return history.head_at(at);
    }
    None
}
