//! The ledger: a pure fold over events. It knows what changed, what ran on which content, and what
//! is on record.

mod checkpoint;
mod file;
mod fold;
mod receipts;
mod runs;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::accepted::Accepted;
use crate::model::activity::{Activity, GitDeed};
use crate::model::event::{Baseline, Deferral, Event, Files, Rules, ShownStatement, Work};
use crate::model::old_failures::OldFailures;
use crate::model::proof::Proof;
use crate::model::run::Outcome;
use crate::model::sighting::Sighting;

pub use self::checkpoint::Checkpoint;
pub use self::file::{ORIGINAL, Tracked};
pub use self::runs::Ran;

/// A place in the order of events. A journal's entries stand far apart, so that a transcript's
/// events fit in between.
pub type Tick = u64;
const ENTRY_TICKS: Tick = 1 << 24;

/// Where the entry starts that holds this place.
pub fn entry_start(at: Tick) -> Tick {
    at - at % ENTRY_TICKS
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// The number of prompts so far.
    pub turn: u32,
    pub turn_start: Tick,
    /// The host's id of the last prompt.
    pub prompt: Option<String>,
    pub clock: Tick,
    pub first_at: Option<Timestamp>,
    pub last_at: Option<Timestamp>,
    /// The host has ended the session.
    pub closed: bool,
    pub paused: bool,
    pub baseline: Option<Baseline>,
    /// The number of baselines so far.
    pub epoch: u32,
    /// The rules as the person last left them.
    pub granted: Option<Box<Rules>>,
    /// The rules as the session has rewritten them since.
    pub rewritten: Option<Box<Rules>>,
    pub files: BTreeMap<String, Tracked>,
    /// Oldest first.
    pub runs: Vec<Ran>,
    /// What the transcript shows besides changes and runs, oldest first.
    #[serde(skip)]
    pub activities: Vec<(Tick, Activity)>,
    /// Tests seen failing without the session's changes.
    pub old_failures: OldFailures,
    /// What `harness prove` last showed in this session.
    pub proof: Option<Box<Proof>>,
    /// When a piece of shell logic was last tried apart from any file.
    pub sketched: Option<Tick>,
    /// The contract that holds the work.
    pub contract: Option<Accepted>,
    /// The last contract that was met and released, or cancelled.
    pub ended: Option<Accepted>,
    /// `ended` was met, and not cancelled.
    #[serde(default)]
    ended_well: bool,
    /// The runs of the contract's criteria, oldest first.
    pub trials: Vec<Ran>,
    /// The last runs of `harness check`: the content, and the records.
    pub checked: Vec<(Files, Vec<String>)>,
    /// Work in the background by its id, with the place of its start.
    pub background: BTreeMap<String, (Tick, Work)>,
    /// The subagents that are still running. Their work is not what a report is about, and has
    /// shown nothing yet.
    pub at_work: Vec<String>,
    /// The commands that went round the git hooks.
    pub bypasses: Vec<String>,
    /// The identities of the findings that a deferral answers for.
    pub waived: Vec<String>,
    pub deferral: Option<Deferral>,
    /// The files for which the last push was held, until somebody defers or accepts them.
    #[serde(default)]
    pub held: Files,
    /// The statements of the last report that had any.
    pub report: Vec<ShownStatement>,
    pub blocks_this_turn: u32,
    pub releases: u32,
    /// A Stop of this session has seen the built-in rules fire on their samples.
    #[serde(default)]
    pub has_tried_the_rules: bool,
    /// What was done by hand that the person has yet to hear of.
    pub untold: Vec<Event>,
    /// The keys of what the person has been told.
    pub notices: Vec<String>,
    /// Some of the session's runs were dropped, or never read.
    pub partial: bool,
    /// The number of the journal's lines that could not be read.
    pub damaged: u32,
    /// The value of `damaged` when the transcript was last read in the place of those lines.
    pub recalled: Option<u32>,
    /// The keys of the latest entries, each with the place of the entry's last event.
    keys: Vec<(String, Tick)>,
    #[serde(skip)]
    keeps_every_run: bool,
}

impl Ledger {
    /// For questions about any moment of a session, and not only about its end.
    pub fn keeping_every_run() -> Self {
        Self {
            keeps_every_run: true,
            ..Self::default()
        }
    }

    /// The place of the entry with this key, or of the start of the background work with this id.
    pub fn place_of(&self, key: &str) -> Option<Tick> {
        if let Some((_, at)) = self.keys.iter().rfind(|(seen, _)| seen == key) {
            return Some(*at);
        }
        let (started, _) = self.background.get(key)?;
        Some(*started)
    }

    /// The key of the entry that started this turn.
    pub fn prompt_key(&self) -> Option<&str> {
        let start = entry_start(self.turn_start);
        let (key, _) = self.keys.iter().find(|(_, at)| entry_start(*at) == start)?;
        Some(key)
    }

    /// Whether every run of the session is still here.
    pub fn has_every_run(&self) -> bool {
        !self.partial && self.damaged == 0 && self.recalled.is_none()
    }

    pub fn has_seen(&self, key: Option<&str>) -> bool {
        key.is_some_and(|key| self.place_of(key).is_some())
    }

    /// The files whose last change by the session is neither undone nor released, documents
    /// included.
    pub fn open(&self) -> impl Iterator<Item = (&String, &Tracked)> {
        self.files.iter().filter(|(_, file)| file.is_open())
    }

    pub fn pending(&self) -> impl Iterator<Item = (&String, &Tracked)> {
        self.files.iter().filter(|(_, file)| file.is_pending())
    }

    pub fn has_changed_code(&self) -> bool {
        self.files.values().any(Tracked::is_changed_code)
    }

    pub fn has_pushed_in_this_turn(&self) -> bool {
        self.activities.iter().any(|(at, activity)| {
            *at > self.turn_start && matches!(activity, Activity::Git(GitDeed::Push, _))
        })
    }

    pub fn is_of_this_turn(&self, file: &Tracked) -> bool {
        file.changed_at > self.turn_start
    }

    pub fn changed_in_this_turn(&self) -> impl Iterator<Item = (&String, &Tracked)> {
        self.files
            .iter()
            .filter(|(_, file)| self.is_of_this_turn(file))
    }

    /// The contract that was accepted last, whether or not it still holds.
    pub fn last_contract(&self) -> Option<&Accepted> {
        self.contract.as_ref().or(self.ended.as_ref())
    }

    /// The contract that was met and has ended, until another one is accepted.
    pub fn met_contract(&self) -> Option<&Accepted> {
        if self.contract.is_some() || !self.ended_well {
            return None;
        }
        self.ended.as_ref()
    }

    /// The contract whose criteria are still tried: the one that holds the work, or else the one
    /// that was met.
    pub fn tracked_contract(&self) -> Option<&Accepted> {
        self.contract.as_ref().or(self.met_contract())
    }

    pub fn is_at_work(&self, agent: &Option<String>) -> bool {
        agent
            .as_ref()
            .is_some_and(|agent| self.at_work.contains(agent))
    }

    pub fn has_activity(&self, wanted: Activity) -> bool {
        self.activities
            .iter()
            .any(|(_, activity)| *activity == wanted)
    }

    /// Whether anything may have been done that no event tells of.
    pub fn has_hidden_work(&self) -> bool {
        let mut activities = self.activities.iter();
        activities.any(|(_, activity)| activity.hides_work())
    }

    /// When the agent may last have been shown this.
    pub fn last_sighting(&self, sighting: Sighting) -> Option<Tick> {
        let mut activities = self.activities.iter();
        let (at, _) = activities.rfind(
            |(_, activity)| matches!(activity, Activity::Showed(seen) if seen.may_hold(sighting)),
        )?;
        Some(*at)
    }

    /// Whether the session has committed or pushed, so that a git hook may have run any check.
    pub fn has_used_git(&self) -> bool {
        self.activities
            .iter()
            .any(|(_, activity)| matches!(activity, Activity::Git(..)))
    }

    /// Whether the session has done the deed at any time, or may have.
    pub fn may_have_done(&self, deed: GitDeed) -> bool {
        self.activities.iter().any(|(_, activity)| match *activity {
            Activity::Git(done, outcome) => done == deed && outcome != Outcome::Failed,
            _ => false,
        })
    }

    /// Whether the agent may have learned, after `since`, of results that the ledger does not hold.
    pub fn may_have_heard_since(&self, since: Tick) -> bool {
        let mut later = self.activities.iter().filter(|(at, _)| *at > since);
        self.may_have_heard_of_ci_since(since)
            || later.any(|(_, activity)| *activity == Activity::MixedChecks)
    }

    pub fn has_hearsay(&self) -> bool {
        self.has_activity(Activity::Hearsay) || self.has_activity(Activity::MixedChecks)
    }

    pub fn may_have_heard_of_ci_since(&self, since: Tick) -> bool {
        self.activities.iter().any(|(at, activity)| {
            *at > since && (*activity == Activity::Hearsay || activity.hides_work())
        })
    }

    /// Adds what only a transcript knows of the turns before this one. `earlier` is the fold of
    /// those turns.
    pub fn take_earlier_turns(&mut self, earlier: &Ledger) {
        let mut activities: Vec<(Tick, Activity)> =
            earlier.activities.iter().map(|(_, it)| (0, *it)).collect();
        // The journal lacks what ran before the hooks were wired, and in the session that this one
        // was forked from.
        let is_known = |ran: &Ran| self.runs.iter().any(|own| own.run.kind == ran.run.kind);
        if earlier.turn >= self.turn || !earlier.runs.iter().all(is_known) {
            activities.push((0, Activity::Hearsay));
        }
        self.activities.splice(..0, activities);
    }
}
