//! How each event changes the ledger.

use super::{ENTRY_TICKS, Ledger, Tick, Tracked, entry_start};
use crate::model::event::{Change, Deferral, DeferredBy, Entry, Event, Release, ReleasedBy};
use crate::model::review::{Review, ReviewVerdict};

/// Kept from one turn to the next. The twin of an entry arrives within moments, but other hooks may
/// get in between.
const KEYS_KEPT: usize = 64;
const KEYS_IN_A_TURN: usize = 512;
/// One for each layer.
const CHECKS_KEPT: usize = 4;
pub(super) const NAMES_KEPT: usize = 500;

impl Ledger {
    /// Takes an entry of the journal, unless its twin has been taken.
    pub fn apply(&mut self, entry: Entry) {
        if self.has_seen(entry.key.as_deref()) {
            return;
        }
        self.first_at.get_or_insert(entry.at);
        self.last_at = Some(entry.at);
        self.closed = false;
        self.extend(entry.events);
        if let Some(key) = entry.key {
            self.keys.push((key, self.clock));
        }
        if self.keys.len() > KEYS_IN_A_TURN {
            self.forget(KEYS_IN_A_TURN / 2);
        }
    }

    /// Drops what lies behind the last `calls` and can no longer matter, so that a long session
    /// costs no more.
    fn forget(&mut self, calls: usize) {
        self.keys.drain(..self.keys.len().saturating_sub(calls));
        if !self.keeps_every_run {
            self.forget_old_runs();
        }
    }

    /// Takes the events as one new entry.
    pub fn extend(&mut self, events: impl IntoIterator<Item = Event>) {
        let start = entry_start(self.clock) + ENTRY_TICKS;
        for (at, event) in (start..).zip(events) {
            self.take(at, event);
        }
    }

    pub fn take(&mut self, at: Tick, event: Event) {
        self.clock = self.clock.max(at);
        if event.is_by_hand() {
            remember(&mut self.untold, event.clone(), CHECKS_KEPT);
        }
        match event {
            Event::Prompt { id } => self.start_turn(at, id),
            Event::Baseline(baseline) => {
                self.baseline = Some(baseline);
                self.epoch += 1;
            }
            Event::Settings { rules, by_session } => {
                if by_session && self.granted.is_some() {
                    self.rewritten = Some(rules);
                } else {
                    self.granted = Some(rules);
                    self.rewritten = None;
                }
            }
            Event::Change(change) => self.take_change(at, change),
            Event::Recall(events) => {
                self.recalled = Some(self.damaged);
                for (at, event) in (1..ENTRY_TICKS).zip(events) {
                    self.take(at, event);
                }
            }
            Event::Receipt(receipt) => self.take_receipt(at, receipt),
            Event::OldFailures(failures) => self.old_failures.merge(failures),
            Event::Contract(contract) => self.contract = Some(contract),
            Event::Cancel { .. } => self.end_contract(false),
            Event::Review(review) => self.take_review(&review),
            Event::Trial(trial) => {
                let trials = self.place(at, trial);
                self.trials.extend(trials);
            }
            Event::Launch { task, work } => {
                self.background.insert(task, (at, work));
            }
            Event::End { task } => {
                self.background.remove(&task);
            }
            Event::Bypass { command } => remember(&mut self.bypasses, command, KEYS_KEPT),
            Event::Verified { layer, files } => {
                for (path, version) in files {
                    if let Some(file) = self.files.get_mut(&path) {
                        file.verified.retain(|(marked, _)| *marked != layer);
                        file.verified.push((layer, version));
                    }
                }
            }
            Event::Checked { files, records } => {
                remember(&mut self.checked, (files, records), CHECKS_KEPT)
            }
            Event::Release(release) => self.take_release(release),
            Event::Deferral(deferral) => self.take_deferral(deferral),
            Event::Hold { files } => self.held = files,
            Event::Block { .. } => self.blocks_this_turn += 1,
            Event::Told { files, keys, .. } => {
                for path in &files {
                    if let Some(file) = self.files.get_mut(path) {
                        file.note_told(&keys);
                    }
                }
                for key in keys {
                    remember(&mut self.notices, key, NAMES_KEPT);
                }
                self.untold.clear();
            }
            Event::Notice { text } => remember(&mut self.notices, text, NAMES_KEPT),
            Event::Pause {} => self.paused = true,
            Event::Resume {} => self.paused = false,
            Event::Close {} => self.closed = true,
            Event::Report(statements) => self.report = statements,
            Event::Proof(proof) => self.proof = Some(Box::new(proof)),
            Event::LoneRuns(_) | Event::Stop {} => {}
        }
    }

    fn start_turn(&mut self, at: Tick, prompt: Option<String>) {
        self.turn += 1;
        self.turn_start = at;
        self.prompt = prompt;
        self.blocks_this_turn = 0;
        self.forget(KEYS_KEPT);
    }

    fn take_change(&mut self, at: Tick, change: Change) {
        let file = self.files.entry(change.path.clone());
        let file = file.or_insert_with(|| Tracked::new(at, &change));
        if !change.foreign {
            file.epoch = self.epoch;
        }
        file.take(at, change);
    }

    fn take_release(&mut self, release: Release) {
        for (path, version) in release.files {
            if let Some(file) = self.files.get_mut(&path) {
                file.release(version);
            }
        }
        if release.by != ReleasedBy::Receipts {
            self.held.clear();
        }
        self.checked.clear();
        self.bypasses.clear();
        self.deferral = None;
        self.releases += 1;
        self.has_tried_the_rules |= release.by == ReleasedBy::Receipts;
        // A review that only warns leaves the decision to the person, and `harness ok` is the
        // person's.
        if let Some(contract) = &mut self.contract {
            contract.awaits_review &= release.by != ReleasedBy::Acceptance;
        }
        self.end_a_met_contract();
    }

    /// A review that sends the work back puts its corrections under the contract again.
    fn take_review(&mut self, review: &Review) {
        if review.verdict == ReviewVerdict::Iterate && self.met_contract().is_some() {
            self.contract = self.ended.take();
        }
        if let Some(contract) = &mut self.contract {
            contract.awaits_review = review.verdict != ReviewVerdict::Pass;
        }
        self.end_a_met_contract();
    }

    fn end_a_met_contract(&mut self) {
        if self.contract.as_ref().is_some_and(|it| !it.awaits_review) && self.has_delivered() {
            self.end_contract(true);
        }
    }

    fn take_deferral(&mut self, deferral: Deferral) {
        for finding in &deferral.waives {
            remember(&mut self.waived, finding.clone(), NAMES_KEPT);
        }
        self.update(&deferral.files, Tracked::settle);
        if deferral.by == DeferredBy::Command {
            self.update(&deferral.files, Tracked::mark_told);
            self.held.clear();
        }
        self.deferral = Some(deferral);
    }

    fn end_contract(&mut self, is_met: bool) {
        self.ended_well = is_met;
        if let Some(contract) = self.contract.take() {
            self.ended = Some(contract);
        }
    }

    fn update(&mut self, paths: &[String], change: fn(&mut Tracked)) {
        for path in paths {
            if let Some(file) = self.files.get_mut(path) {
                change(file);
            }
        }
    }
}

/// Makes `item` the newest of at most `limit` different ones.
pub(super) fn remember<T: PartialEq>(items: &mut Vec<T>, item: T, limit: usize) {
    items.retain(|known| *known != item);
    items.push(item);
    items.drain(..items.len().saturating_sub(limit));
}
