//! One file that the session has changed, and the code that it has held over time.

use serde::{Deserialize, Serialize};

use super::Tick;
use super::fold::remember;
use crate::model::change::Kind;
use crate::model::class::Layer;
use crate::model::event::Change;
use crate::model::hash::{CodeVersion, Version};

const NOTICES_KEPT: usize = 64;

/// A file's code at some moment. Contents that differ only in what needs no run, such as a comment,
/// share a revision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Revision(usize);

/// The code as the session found it.
pub const ORIGINAL: Revision = Revision(0);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    pub kind: Kind,
    /// The content before the session's first change.
    pub origin: Version,
    /// The content that the open change is measured from: `origin`, or what was last released.
    pub base: Version,
    /// The content as the session last left it.
    pub last: Version,
    /// The content as it was last seen, whoever wrote it.
    pub found: Version,
    /// The content before `last`, which a `git stash pop` brings back.
    pub previous: Version,
    pub stamp: Option<u64>,
    pub checkout: Option<String>,
    pub edits: u32,
    pub epoch: u32,
    pub verified: Vec<(Layer, Version)>,
    pub first_changed_at: Tick,
    /// When the session last changed the file's code.
    pub changed_at: Tick,
    /// The subagent that made that change.
    pub agent: Option<String>,
    pub(super) released: Revision,
    settled: Option<Revision>,
    /// The keys of what the person has been told of the file since its last release.
    pub notices: Vec<String>,
    /// The revision that the session gave the file.
    own: Revision,
    /// The revision that the person was last told of.
    told: Option<Revision>,
    essences: Vec<(CodeVersion, Revision)>,
    /// When the file came to hold which revision, oldest first.
    moves: Vec<(Tick, Revision)>,
    #[serde(rename = "meanings")]
    newest: Revision,
}

impl Tracked {
    pub(super) fn new(at: Tick, change: &Change) -> Self {
        let essence = change.essence_before();
        Self {
            kind: change.kind,
            first_changed_at: at,
            checkout: change.checkout.clone(),
            origin: change.before.clone(),
            base: change.before.clone(),
            last: change.before.clone(),
            found: change.before.clone(),
            essences: vec![(essence, ORIGINAL)],
            ..Self::default()
        }
    }

    /// Whether this content needs no release: it is what the session found, or what it already
    /// released.
    pub fn is_clear_at(&self, version: &Version) -> bool {
        *version == self.base || *version == self.origin
    }

    /// Whether the session's last change is neither undone nor released.
    pub fn is_open(&self) -> bool {
        !self.is_clear_at(&self.last)
    }

    pub fn is_pending(&self) -> bool {
        self.kind != Kind::Text && self.is_open() && !self.is_clear_at(&self.found)
    }

    pub fn needs_a_run(&self) -> bool {
        self.is_pending() && self.now() != self.released && self.now() != ORIGINAL
    }

    /// Whether the file holds code that the session wrote, released or not.
    pub fn is_changed_code(&self) -> bool {
        self.kind != Kind::Text && self.now() != ORIGINAL && self.binds_runs()
    }

    /// Whether a run has to have seen the file as it is now. A scratch file that was cleared away
    /// spoils no run, and neither does what other hands do to a file that is not pending.
    pub fn binds_runs(&self) -> bool {
        let is_cleared_away = self.origin.is_none() && self.found.is_none();
        self.is_pending() || self.found == self.last && !is_cleared_away
    }

    /// Whether a disclosure, a deferral or the cap is on record for this very code.
    pub fn is_settled(&self) -> bool {
        self.settled == Some(self.now())
    }

    pub fn is_told(&self) -> bool {
        self.told == Some(self.own)
    }

    /// Whether the file now holds the code with this essence.
    pub fn means(&self, essence: &CodeVersion) -> bool {
        let now = self.now();
        self.essences
            .iter()
            .any(|(known, revision)| known == essence && *revision == now)
    }

    pub fn has_held(&self, essence: &CodeVersion) -> bool {
        self.essences.iter().any(|(known, _)| known == essence)
    }

    /// The revision of the code with this essence, if the file has held that code.
    pub fn known_revision(&self, essence: &CodeVersion) -> Option<Revision> {
        let (_, revision) = self.essences.iter().rfind(|(known, _)| known == essence)?;
        Some(*revision)
    }

    pub fn is_original_at(&self, tick: Tick) -> bool {
        self.at(tick) == ORIGINAL
    }

    pub fn now(&self) -> Revision {
        self.moves
            .last()
            .map_or(ORIGINAL, |(_, revision)| *revision)
    }

    pub fn at(&self, tick: Tick) -> Revision {
        let earlier = &self.moves[..self.moves.partition_point(|(at, _)| *at <= tick)];
        earlier.last().map_or(ORIGINAL, |(_, revision)| *revision)
    }

    /// When the file first held its present code. An experiment that was undone since does not
    /// count.
    pub fn since(&self) -> Tick {
        let now = self.now();
        let first = self.moves.iter().find(|(_, revision)| *revision == now);
        first.map_or(0, |(at, _)| *at)
    }

    pub(super) fn revision_of(&mut self, essence: &CodeVersion) -> Revision {
        if let Some((_, revision)) = self.essences.iter().rfind(|(known, _)| known == essence) {
            return *revision;
        }
        self.newest.0 += 1;
        self.essences.push((essence.clone(), self.newest));
        self.newest
    }

    pub(super) fn take(&mut self, at: Tick, change: Change) {
        self.stamp = change.stamp;
        if !change.foreign {
            self.catch_up(at, &change);
        }
        if change.inert {
            self.essences.push((change.essence.clone(), self.now()));
        }
        let earlier = self.now();
        self.move_to(at, &change.after, &change.essence);
        if change.foreign {
            return;
        }
        if self.now() != earlier {
            self.changed_at = at;
            self.agent = change.agent;
            self.own = self.now();
        }
        self.kind = change.kind;
        self.previous = change.before;
        self.last = change.after;
        self.edits += 1;
        self.verified.clear();
    }

    /// Takes in what other hands did to the file before this change of the session's.
    fn catch_up(&mut self, at: Tick, change: &Change) {
        if change.before != self.found {
            let essence = change.essence_before();
            self.move_to(at, &change.before, &essence);
        }
        // What the person did to a released file in the meantime is not part of the next change.
        if !self.is_open() {
            self.base = change.before.clone();
            self.released = self.now();
            self.edits = 0;
        }
    }

    fn move_to(&mut self, at: Tick, version: &Version, essence: &CodeVersion) {
        let revision = if *version == self.origin {
            ORIGINAL
        } else if *version == self.base {
            self.released
        } else {
            self.revision_of(essence)
        };
        if revision != self.now() {
            self.moves.push((at, revision));
        }
        self.found.clone_from(version);
    }

    pub(super) fn release(&mut self, version: Version) {
        self.released = self.now();
        self.edits = 0;
        self.notices.clear();
        self.last = version.clone();
        self.found = version.clone();
        self.base = version;
    }

    pub(super) fn settle(&mut self) {
        self.settled = Some(self.now());
    }

    pub(super) fn note_told(&mut self, keys: &[String]) {
        self.mark_told();
        for key in keys {
            remember(&mut self.notices, key.clone(), NOTICES_KEPT);
        }
    }

    pub(super) fn mark_told(&mut self) {
        self.told = Some(self.own);
    }

    /// Drops the revisions from before `tick`, which no run is left to ask about.
    pub(super) fn forget_before(&mut self, tick: Tick) {
        let earlier = self.moves.partition_point(|(at, _)| *at <= tick);
        self.moves.drain(..earlier.saturating_sub(1));
        let mut kept = vec![ORIGINAL, self.released];
        kept.extend(self.moves.iter().map(|(_, revision)| *revision));
        kept.sort_unstable();
        self.essences
            .retain(|(_, known)| kept.binary_search(known).is_ok());
    }
}
