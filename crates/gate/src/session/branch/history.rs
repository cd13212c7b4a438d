//! One session's whole journal, with the place and the time of each event.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use harness_core::judge::Ledger;
use harness_core::judge::ledger::{Tick, entry_start};
use harness_core::model::event::{Baseline, Change, Entry, Event};
use harness_core::model::path;
use harness_core::order;
use harness_core::read::change::Content;
use jiff::Timestamp;

use crate::session::journal::Journal;
use crate::session::journal::store::Store;
use crate::session::places::Places;
use crate::sys::git::{self, Git};

pub struct SessionHistory {
    pub store: Store,
    /// It has every run of the session.
    pub ledger: Ledger,
    /// Oldest first.
    pub events: Vec<DatedEvent>,
    pub unreadable_lines: usize,
    /// Each file's changes by the ledger's name for the file, oldest first.
    changes: BTreeMap<String, Vec<(Tick, Change)>>,
    baselines: Vec<DatedBaseline>,
    /// The project's other checkouts, as the ledger names them.
    pub(super) checkouts: BTreeSet<String>,
    /// What files held at each baseline that was asked about, by the baseline's commit. Asking
    /// costs a process.
    pub(super) committed: RefCell<BTreeMap<String, BTreeMap<String, Content>>>,
}

pub struct DatedEvent {
    pub at: Tick,
    pub time: Timestamp,
    pub event: Event,
    /// The event's entry met the contract, and so ended it.
    pub meets_the_contract: bool,
}

pub struct DatedBaseline {
    pub at: Tick,
    pub baseline: Baseline,
    /// The files that were open then, which the ledger went on following.
    open: BTreeSet<String>,
}

/// The journals in every checkout of the repository.
pub fn all_journals(root: &Path) -> Vec<Store> {
    let mut stores = Store::all(root);
    if let Some(git) = Git::around(root) {
        for top in git::other_checkouts(&git.top) {
            stores.extend(Store::all(&Path::new(&top).join(git.prefix())));
        }
    }
    stores
}

impl SessionHistory {
    pub fn read(store: Store) -> Result<Self> {
        let entries = Journal::history(&store)?;
        let places = Places::of(store.root());
        let present_checkouts = git::other_checkouts(store.root());
        let checkouts = present_checkouts.iter().map(|top| places.name(top));
        let mut history = Self {
            checkouts: checkouts.collect(),
            store,
            ledger: Ledger::keeping_every_run(),
            events: Vec::new(),
            unreadable_lines: 0,
            changes: BTreeMap::new(),
            baselines: Vec::new(),
            committed: RefCell::default(),
        };
        for entry in entries {
            match entry {
                Some(entry) => history.take(entry),
                None => history.unreadable_lines += 1,
            }
        }
        for changes in history.changes.values_mut() {
            order::sort_by_key(changes, |(at, _)| *at);
        }
        Ok(history)
    }

    fn take(&mut self, entry: Entry) {
        if self.ledger.has_seen(entry.key.as_deref()) {
            return;
        }
        // A clock that jumps back must not reorder one session's own entries.
        let time = match self.events.last() {
            Some(last) => entry.at.max(last.time),
            None => entry.at,
        };
        let events = entry.events.clone();
        let had_a_contract = self.ledger.contract.is_some();
        self.ledger.apply(entry);
        let has_ended_the_contract = had_a_contract && self.ledger.contract.is_none();
        for (at, event) in (entry_start(self.ledger.clock)..).zip(events) {
            self.index(at, &event);
            self.events.push(DatedEvent {
                at,
                time,
                meets_the_contract: has_ended_the_contract
                    && matches!(event, Event::Release(_) | Event::Review(_)),
                event,
            });
        }
    }

    fn index(&mut self, at: Tick, event: &Event) {
        match event {
            Event::Change(change) => {
                self.checkouts.extend(change.checkout.clone());
                let changes = self.changes.entry(change.path.clone()).or_default();
                changes.push((at, change.clone()));
            }
            Event::Baseline(baseline) => self.baselines.push(DatedBaseline {
                at,
                baseline: baseline.clone(),
                open: self.ledger.open().map(|(path, _)| path.clone()).collect(),
            }),
            Event::Recall(events) => {
                for (at, event) in (1..).zip(events) {
                    self.index(at, event);
                }
            }
            _ => {}
        }
    }

    /// The time of the entry that holds this place.
    pub fn time_at(&self, at: Tick) -> Timestamp {
        let later = self.events.partition_point(|event| event.at <= at);
        let event = self.events.get(later.saturating_sub(1));
        event.map_or(Timestamp::MIN, |event| event.time)
    }

    pub fn baseline_at(&self, at: Tick) -> Option<&DatedBaseline> {
        let later = self.baselines.partition_point(|known| known.at <= at);
        self.baselines[..later].last()
    }

    /// The commit that was checked out.
    pub fn head_at(&self, at: Tick) -> Option<&str> {
        self.baseline_at(at)?.baseline.head.as_deref()
    }

    /// The ledger's names for a file: one for each checkout in which the session changed the file.
    pub fn names_of(&self, file: &str) -> Vec<String> {
        let mut names = vec![file.to_owned()];
        names.extend(self.checkouts.iter().map(|top| path::join(top, file)));
        names.retain(|name| self.changes.contains_key(name));
        names
    }

    /// Splits the ledger's name for a file or a folder into its checkout and its path there. The
    /// session's own checkout is the empty one.
    pub fn split<'a>(&self, name: &'a str) -> (&'a str, &'a str) {
        let tops = self.checkouts.iter();
        match tops
            .filter(|top| path::is_below(name, top))
            .map(String::len)
            .max()
        {
            Some(end) => (&name[..end], name[end..].trim_start_matches('/')),
            None => ("", name),
        }
    }

    pub fn changes_of(&self, name: &str) -> &[(Tick, Change)] {
        self.changes.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn last_change(&self, name: &str, at: Tick) -> Option<&(Tick, Change)> {
        let changes = self.changes_of(name);
        changes[..changes.partition_point(|(made, _)| *made <= at)].last()
    }

    /// Whether the ledger knew what the file held. Once a file is released, only the next baseline
    /// shows what other hands do to it.
    pub(super) fn followed(&self, name: &str, at: Tick) -> bool {
        let Some((changed_at, _)) = self.last_change(name, at) else {
            return false;
        };
        self.baseline_at(at)
            .is_none_or(|baseline| baseline.at < *changed_at || baseline.open.contains(name))
    }
}
