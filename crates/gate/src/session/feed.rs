//! Feeds a ledger from a transcript: all of a turn, or only what a journal lacks of it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use harness_core::judge::ledger::{Ledger, Tick, entry_start};
use harness_core::model::activity::{Activity, GitDeed, Stash};
use harness_core::model::change::{How, Kind};
use harness_core::model::control::Control;
use harness_core::model::event::{Change, Deferral, DeferredBy, Event, Receipt};
use harness_core::model::hash::{CodeVersion, Hash, Version};
use harness_core::model::path;
use harness_core::model::run::{Outcome, Run};
use harness_core::model::turn::{EventKind, FileCopy, Millis, TranscriptChange, TurnEvent};
use harness_core::read::secrets;
use harness_core::read::turn::Turn;

use super::guess::GuessedFile;
use super::{binding, ci};

const BACKUP_ENDINGS: [&str; 4] = [".bak", ".backup", ".good", ".orig"];

/// Has the last word on a change that a turn takes for one to code.
pub type IsCode<'a> = &'a dyn Fn(&TranscriptChange) -> bool;

#[derive(Default)]
pub struct Feed {
    files: BTreeMap<String, GuessedFile>,
    /// How many versions have been made up.
    versions: u64,
    /// By the path of the copy.
    backups: HashMap<String, Backup>,
    /// The time of each change, by its place in the ledger.
    change_times: BTreeMap<Tick, Millis>,
    /// Version control has swapped content in the last turn, so what became of the earlier changes
    /// is not known.
    swapped: bool,
}

#[derive(Clone)]
struct Backup {
    of: String,
    /// `None` if the file had not been changed yet.
    version: Option<Version>,
}

/// How far the feeding of a turn has come.
struct FeedProgress<'a> {
    at: Tick,
    has_journal: bool,
    /// The last call that the journal has an entry for.
    recorded_call: Option<&'a String>,
    is_call_recorded: bool,
    last_push: Tick,
    /// What the present call has copied.
    copies: Vec<&'a FileCopy>,
}

impl Feed {
    /// Adds a whole turn. Returns the places of its events.
    pub fn turn(&mut self, ledger: &mut Ledger, turn: &Turn, is_code: IsCode) -> Vec<Tick> {
        ledger.extend([Event::Prompt { id: None }]);
        if let Some(control) = Control::typed(&turn.prompt.text) {
            self.control(ledger, ledger.clock, &control);
            ledger.untold.clear();
        }
        let swaps = turn
            .events
            .iter()
            .any(|event| event.kind == EventKind::Checkout);
        let changes = turn
            .events
            .iter()
            .any(|event| matches!(event.kind, EventKind::Change(_)));
        if self.swapped || swaps && !changes {
            let paths: Vec<String> = self.files.keys().cloned().collect();
            for path in paths {
                self.lose_sight(ledger, ledger.clock, &path);
            }
        }
        self.swapped = swaps;
        let (places, _) = self.fill(ledger, turn, is_code);
        places
    }

    /// Adds what the ledger lacks of its last turn. A file that the journal follows is left to the
    /// journal. Returns the places of the turn's events, and the results that the journal should
    /// keep.
    pub fn fill(
        &mut self,
        ledger: &mut Ledger,
        turn: &Turn,
        is_code: IsCode,
    ) -> (Vec<Tick>, Vec<Event>) {
        let mut progress = FeedProgress {
            at: ledger.turn_start,
            has_journal: ledger.last_at.is_some(),
            recorded_call: None,
            is_call_recorded: false,
            last_push: ledger.turn_start,
            copies: Vec::new(),
        };
        let mut places = Vec::new();
        let mut late = Vec::new();
        ledger.at_work.clear();
        for (index, event) in turn.events.iter().enumerate() {
            progress.at += 1;
            match &event.kind {
                EventKind::Run(run) if progress.lacks(ledger, run) => {
                    let receipt = self.receipt(ledger, turn, index, run, &progress);
                    if progress.recorded_call.is_some() && run.outcome != Outcome::Unknown {
                        late.push(Event::Receipt(Receipt {
                            with: progress.recorded_call.cloned(),
                            ..receipt.clone()
                        }));
                    }
                    ledger.take(progress.at, Event::Receipt(receipt));
                }
                _ => self.take(ledger, event, &mut progress, is_code),
            }
            places.push(progress.at);
        }
        (places, late)
    }

    /// Takes any event but a run.
    fn take<'a>(
        &mut self,
        ledger: &mut Ledger,
        event: &'a TurnEvent,
        progress: &mut FeedProgress<'a>,
        is_code: IsCode,
    ) {
        match &event.kind {
            EventKind::Call(id) => {
                let place = ledger.place_of(id);
                progress.copies.clear();
                progress.is_call_recorded = place.is_some();
                if let Some(place) = place {
                    progress.at = place;
                    progress.recorded_call = Some(id);
                }
            }
            // The journal may know the file by another name, if the path leads through a link or
            // into a worktree.
            EventKind::Change(change) if progress.is_call_recorded && change.edit.is_some() => {}
            EventKind::Change(change) => {
                self.change_times.insert(progress.at, event.at);
                self.change(ledger, progress, change, is_code);
            }
            EventKind::Copy(copy) => {
                self.note_backup(copy);
                progress.copies.push(copy);
            }
            EventKind::Activity(activity) => {
                if matches!(activity, Activity::Git(GitDeed::Push, outcome) if *outcome != Outcome::Failed)
                {
                    progress.last_push = progress.at;
                }
                ledger.activities.push((progress.at, *activity));
            }
            EventKind::Sketch => ledger.sketched = Some(progress.at),
            EventKind::Delegation {
                running: Some(id), ..
            } => ledger.at_work.push(id.clone()),
            EventKind::Control(control) if !progress.has_journal || !self.files.is_empty() => {
                self.control(ledger, progress.at, control);
            }
            _ => {}
        }
    }

    /// Binds the run, which is the turn's event number `index`, to the content that it saw.
    fn receipt(
        &self,
        ledger: &Ledger,
        turn: &Turn,
        index: usize,
        run: &Run,
        progress: &FeedProgress,
    ) -> Receipt {
        let receipt = Receipt::of(vec![run.clone()]);
        if run.is_ci() {
            let since_the_push = progress.last_push..progress.at;
            let mut files = ledger.files.values();
            let is_unpushed =
                files.any(|file| file.needs_a_run() && since_the_push.contains(&file.changed_at));
            let looked_at = turn.events[index].at;
            let is_old = ci::is_outdated(ledger, run, looked_at, |_, file| {
                self.change_times
                    .get(&file.since())
                    .copied()
                    .filter(|time| *time > 0)
            });
            return Receipt {
                fleeting: is_unpushed || is_old,
                ..receipt
            };
        }
        let (earlier, later) = turn.events.split_at(index);
        if is_set_aside(run, earlier, later) {
            return receipt.under_a_stash();
        }
        binding::in_an_old_image(ledger, Path::new(&turn.root), run).unwrap_or(receipt)
    }

    fn control(&self, ledger: &mut Ledger, at: Tick, control: &Control) {
        let event = match control {
            Control::Pause => Event::Pause {},
            Control::Resume => Event::Resume {},
            Control::Accept { reason } => {
                let pending = self
                    .files
                    .keys()
                    .filter(|path| ledger.files[*path].is_pending());
                Event::Deferral(Deferral {
                    by: DeferredBy::Command,
                    reason: secrets::storable(reason.as_deref().unwrap_or_default()),
                    files: pending.cloned().collect(),
                    waives: Vec::new(),
                })
            }
        };
        ledger.take(at, event);
    }

    fn note_backup(&mut self, copy: &FileCopy) {
        // A backup that is copied back is no new backup.
        if self.backup_behind(copy).is_none() {
            let backup = Backup {
                of: copy.from.clone(),
                version: self.files.get(&copy.from).map(|file| file.now.clone()),
            };
            self.backups.insert(copy.to.clone(), backup);
        }
    }

    /// The backup of the copy's target that the copy puts back.
    fn backup_behind(&self, copy: &FileCopy) -> Option<&Backup> {
        // `cp a.py /tmp/kept` is read as a copy into a folder.
        let in_a_folder = path::join(&copy.from, path::file_name(&copy.to));
        let backup = self
            .backups
            .get(&copy.from)
            .or_else(|| self.backups.get(&in_a_folder))?;
        (backup.of == copy.to).then_some(backup)
    }

    fn change(
        &mut self,
        ledger: &mut Ledger,
        progress: &FeedProgress,
        change: &TranscriptChange,
        is_code: IsCode,
    ) {
        let mut copy = None;
        if change.how == How::Written {
            copy = progress.copies.iter().rfind(|copy| copy.to == change.path);
        }
        let backup = copy.and_then(|copy| self.backup_behind(copy)).cloned();
        // What a backup of unknown age holds is not known either, as after `sed -i.bak`.
        let is_from_a_backup = copy.is_some_and(|copy| {
            BACKUP_ENDINGS
                .iter()
                .any(|ending| copy.from.ends_with(ending))
        });
        if change.how == How::Restored || is_from_a_backup && backup.is_none() {
            for path in self.followed_below(&change.path) {
                self.lose_sight(ledger, progress.at, &path);
            }
            return;
        }
        let mut paths = Vec::new();
        if change.how == How::Deleted {
            paths = self.followed_below(&change.path);
        }
        if paths.is_empty() && self.follows(ledger, change, is_code) {
            paths.push(change.path.clone());
        }
        for path in paths {
            let guessed = self.guess(path, change, backup.as_ref());
            ledger.take(progress.at, Event::Change(guessed));
        }
    }

    /// Whether the changed file is the feed's to follow, and not the journal's.
    fn follows(&self, ledger: &Ledger, change: &TranscriptChange, is_code: IsCode) -> bool {
        if !change.is_code {
            return false;
        }
        self.files.contains_key(&change.path)
            || !ledger.files.contains_key(&change.path) && is_code(change)
    }

    fn followed_below(&self, pattern: &str) -> Vec<String> {
        self.files
            .keys()
            .filter(|file| path::is_covered(file, pattern))
            .cloned()
            .collect()
    }

    fn guess(
        &mut self,
        path: String,
        change: &TranscriptChange,
        backup: Option<&Backup>,
    ) -> Change {
        // A redirection does not tell whether the file was there. If it is deleted again, it most
        // likely was not.
        let edit = change.edit.unwrap_or_default();
        let is_blind_write =
            change.how == How::Written && edit.swap.is_none() && edit.before.is_none();
        let was_copied = self.backups.values().any(|backup| backup.of == path);
        let is_new = change.how == How::Created || is_blind_write && !was_copied;
        let origin = if is_new { None } else { self.new_version() };
        let unseen = if change.how == How::Deleted {
            None
        } else {
            self.new_version()
        };
        let file = self
            .files
            .entry(path.clone())
            .or_insert_with(|| GuessedFile::new(origin));
        let after = match backup {
            Some(backup) => backup
                .version
                .clone()
                .unwrap_or_else(|| file.origin.clone()),
            None => unseen,
        };
        let before = file.now.clone();
        file.take(change, after);
        between(path, before, file.now.clone())
    }

    /// The file was put back to something unknown. To take that for a content that needs no run can
    /// only cause a miss.
    fn lose_sight(&mut self, ledger: &mut Ledger, at: Tick, path: &str) {
        let file = &ledger.files[path];
        let now = if file.is_open() {
            file.base.clone()
        } else {
            self.new_version()
        };
        let change = Change {
            foreign: true,
            ..between(path.to_owned(), file.found.clone(), now.clone())
        };
        self.files.insert(path.to_owned(), GuessedFile::new(now));
        ledger.take(at, Event::Change(change));
    }

    fn new_version(&mut self) -> Version {
        self.versions += 1;
        Some(Hash::of(&self.versions.to_le_bytes()))
    }
}

impl FeedProgress<'_> {
    /// Whether the ledger lacks this run of the present call, or knows less of it.
    fn lacks(&self, ledger: &Ledger, run: &Run) -> bool {
        if !self.has_journal {
            return true;
        }
        // `harness check` writes its own receipts.
        if run.is_harness_check() {
            return false;
        }
        let call_place = self.recorded_call.and_then(|call| ledger.place_of(call));
        let since = entry_start(call_place.unwrap_or(ledger.turn_start));
        !ledger.runs.iter().any(|ran| {
            let knows_as_much = ran.run.outcome != Outcome::Unknown
                || ran.run.reason.is_some()
                || run.outcome == Outcome::Unknown;
            ran.at >= since && ran.run.command == run.command && knows_as_much
        })
    }
}

fn between(path: String, before: Version, after: Version) -> Change {
    Change {
        path,
        kind: Kind::Code,
        before,
        essence: CodeVersion::of_every_byte(after.clone()),
        after,
        ..Change::default()
    }
}

/// Whether the run lacked the change: that was in the stash, or in a commit that was not checked
/// out.
fn is_set_aside(run: &Run, earlier: &[TurnEvent], later: &[TurnEvent]) -> bool {
    let last_change = earlier.iter().rposition(|event| changes_code(&event.kind));
    let since_the_change = &earlier[last_change.unwrap_or(0)..];
    // The person may have committed the change of an earlier turn.
    let may_be_committed =
        last_change.is_none() || since_the_change.iter().any(|event| commits(&event.kind));
    let mut last_use = since_the_change
        .iter()
        .rev()
        .find_map(|event| match event.kind {
            EventKind::Stash(stash) => Some(stash),
            _ => None,
        });
    if may_be_committed && last_use == Some(Stash::All) {
        last_use = Some(Stash::Part);
    }
    if last_use.is_some() {
        let comes_back = later
            .iter()
            .any(|event| event.kind == EventKind::Stash(Stash::Back));
        if binding::is_stashed(run, last_use, comes_back) {
            return true;
        }
    }
    // A checkout carries uncommitted changes along.
    may_be_committed
        && run.outcome == Outcome::Failed
        && has_a_checkout(since_the_change)
        && has_a_checkout(later)
}

fn changes_code(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Change(change) if change.is_code && change.how != How::Cosmetic)
}

fn commits(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Activity(Activity::Git(GitDeed::Commit, outcome)) if *outcome != Outcome::Failed)
}

fn has_a_checkout(events: &[TurnEvent]) -> bool {
    events.iter().any(|event| event.kind == EventKind::Checkout)
}
