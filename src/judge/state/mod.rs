//! The gate's state: a pure fold over the journal. It stays small however long the session runs.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::accepted::Accepted;
use crate::model::change::Kind;
use crate::model::class::Layer;
use crate::model::event::{Baseline, Change, Deferral, Entry, Event, Files, Receipt, Rules, Work};
use crate::model::hash::Version;

/// A twin arrives within moments, but up to this many other hooks may get in between.
const KEYS_KEPT: usize = 64;
/// How many contents back an undone change still finds its runs.
const RECEIPTS_KEPT: usize = 12;
/// One for each layer.
const CHECKS_KEPT: usize = 4;
const RUNS_KEPT: usize = 48;
const NAMES_KEPT: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Prompts so far.
    pub turn: u32,
    pub last_at: Option<Timestamp>,
    pub baseline: Option<Baseline>,
    /// Baselines so far.
    pub epoch: u32,
    /// The rules as the person last left them.
    pub granted: Option<Box<Rules>>,
    /// The rules as the session has rewritten them since.
    pub rewritten: Option<Box<Rules>>,
    pub files: BTreeMap<String, Tracked>,
    /// Oldest first.
    pub receipts: Vec<Receipt>,
    pub contract: Option<Accepted>,
    /// The runs of its criteria, oldest first.
    pub trials: Vec<Receipt>,
    /// The last runs of `harness check`: the content, and the records.
    pub checked: Vec<(Files, Vec<String>)>,
    /// What a release by hand in this turn left open.
    pub gaps: Vec<String>,
    pub background: BTreeMap<String, Work>,
    /// Tests seen failing before the first change.
    pub old_failures: Vec<String>,
    pub bypasses: Vec<String>,
    pub waived: Vec<String>,
    pub deferral: Option<Deferral>,
    /// The deferral was made in this turn, and no code has changed since.
    pub deferred: bool,
    pub changed_this_turn: bool,
    pub blocks_this_turn: u32,
    pub releases: u32,
    pub notices: Vec<String>,
    /// Lines of the journal that could not be read.
    pub damaged: u32,
    keys: Vec<String>,
}

/// A file that the session has changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    pub kind: Kind,
    /// Before the session's first change.
    pub origin: Version,
    /// What the open change is measured from: `origin`, or what was last released.
    pub base: Version,
    /// As the session last left it.
    pub last: Version,
    pub essence: Version,
    /// The content before `last`, which a `git stash pop` brings back.
    pub previous: Version,
    pub edits: u32,
    pub epoch: u32,
    pub verified: Vec<(Layer, Version)>,
}

impl Tracked {
    /// Whether this content needs no release: it is what the session found, or what it already released.
    pub fn is_settled_at(&self, version: &Version) -> bool {
        *version == self.base || *version == self.origin
    }

    pub fn is_open(&self) -> bool {
        !self.is_settled_at(&self.last)
    }
}

impl State {
    pub fn has_seen(&self, key: Option<&str>) -> bool {
        key.is_some_and(|key| self.keys.iter().any(|seen| seen == key))
    }

    /// The files whose last change by the session is neither undone nor released.
    pub fn open(&self) -> impl Iterator<Item = (&String, &Tracked)> {
        self.files.iter().filter(|(_, file)| file.is_open())
    }

    pub fn open_code(&self) -> impl Iterator<Item = (&String, &Tracked)> {
        self.open().filter(|(_, file)| file.kind != Kind::Text)
    }

    pub fn apply(&mut self, entry: Entry) {
        if self.has_seen(entry.key.as_deref()) {
            return;
        }
        if let Some(key) = entry.key {
            remember(&mut self.keys, key, KEYS_KEPT);
        }
        self.last_at = Some(entry.at);
        entry.events.into_iter().for_each(|event| self.take(event));
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Prompt {} => {
                self.turn += 1;
                self.gaps.clear();
                (self.deferred, self.changed_this_turn, self.blocks_this_turn) = (false, false, 0);
            }
            Event::Baseline(baseline) => (self.baseline, self.epoch) = (Some(baseline), self.epoch + 1),
            Event::Settings { rules, by_session: true } if self.granted.is_some() => {
                self.rewritten = Some(rules)
            }
            Event::Settings { rules, .. } => (self.granted, self.rewritten) = (Some(rules), None),
            Event::Change(change) => self.change(change),
            Event::Receipt(receipt) => self.receipt(receipt),
            Event::Contract(contract) => self.contract = Some(contract),
            Event::Trial(trial) => merge(&mut self.trials, trial, NAMES_KEPT),
            Event::Launch { task, work } => drop(self.background.insert(task, work)),
            Event::End { task } => drop(self.background.remove(&task)),
            Event::Bypass { command } => remember(&mut self.bypasses, command, RUNS_KEPT),
            Event::Verified { layer, files } => self.update(files, |file, version| {
                file.verified.retain(|(marked, _)| *marked != layer);
                file.verified.push((layer, version));
            }),
            Event::Checked { files, records } => remember(&mut self.checked, (files, records), CHECKS_KEPT),
            Event::Release(release) => {
                self.gaps = release.gaps;
                self.checked.clear();
                self.update(release.files, |file, version| {
                    (file.last, file.base, file.edits) = (version.clone(), version, 0);
                });
                self.bypasses.clear();
                (self.deferral, self.releases) = (None, self.releases + 1);
            }
            Event::Deferral(deferral) => {
                deferral
                    .waives
                    .iter()
                    .for_each(|finding| remember(&mut self.waived, finding.clone(), NAMES_KEPT));
                (self.deferral, self.deferred) = (Some(deferral), true);
            }
            Event::Block { .. } => self.blocks_this_turn += 1,
            Event::Notice { text } => remember(&mut self.notices, text, RUNS_KEPT),
        }
    }

    fn update(&mut self, files: Files, mut change: impl FnMut(&mut Tracked, Version)) {
        for (path, version) in files {
            if let Some(file) = self.files.get_mut(&path) {
                change(file, version);
            }
        }
    }

    fn change(&mut self, change: Change) {
        let Change { path, kind, before, after, essence, formatted } = change;
        let file = self.files.entry(path.clone()).or_insert_with(|| Tracked {
            kind,
            origin: before.clone(),
            base: before.clone(),
            last: before.clone(),
            essence: None,
            previous: None,
            edits: 0,
            epoch: 0,
            verified: Vec::new(),
        });
        // What the person did to a settled file in the meantime is not part of the next change.
        if !file.is_open() {
            (file.base, file.edits) = (before.clone(), 0);
        }
        if formatted {
            let receipts = self.receipts.iter_mut().chain(&mut self.trials);
            let vouched = receipts.filter_map(|receipt| receipt.files.get_mut(&path));
            vouched.filter(|seen| **seen == file.essence).for_each(|seen| seen.clone_from(&essence));
        } else if kind != Kind::Text {
            (self.changed_this_turn, self.deferred) = (true, false);
        }
        (file.kind, file.previous, file.last, file.essence) = (kind, before, after, essence);
        (file.edits, file.epoch) = (file.edits + 1, self.epoch);
        file.verified.clear();
    }

    fn receipt(&mut self, receipt: Receipt) {
        if receipt.files.is_empty() && self.releases == 0 {
            for name in receipt.runs.iter().flat_map(|run| &run.failures) {
                remember(&mut self.old_failures, name.clone(), NAMES_KEPT);
            }
        }
        merge(&mut self.receipts, receipt, RUNS_KEPT);
    }
}

/// Adds the runs to the newest receipt, if that is for the same content.
fn merge(receipts: &mut Vec<Receipt>, Receipt { files, runs, agent }: Receipt, runs_kept: usize) {
    let same = receipts.pop_if(|last| last.files == files && last.agent == agent);
    let mut merged = same.unwrap_or(Receipt { files, runs: Vec::new(), agent });
    runs.into_iter().for_each(|run| remember(&mut merged.runs, run, runs_kept));
    remember(receipts, merged, RECEIPTS_KEPT);
}

/// Makes `item` the newest of at most `limit` different ones.
fn remember<T: PartialEq>(items: &mut Vec<T>, item: T, limit: usize) {
    items.retain(|known| *known != item);
    items.push(item);
    items.drain(..items.len().saturating_sub(limit));
}
