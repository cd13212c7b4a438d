//! What a file holds, as far as a transcript tells. A transcript shows edits and not files, so it
//! takes some memory to see that a content has come back.

use std::collections::HashMap;

use harness_core::model::change::How;
use harness_core::model::hash::Version;
use harness_core::model::turn::{Fingerprint, TranscriptChange};

/// The versions are made up. Two are the same only if the contents are known to be.
pub struct GuessedFile {
    /// Before the first change that the transcript shows.
    pub origin: Version,
    pub now: Version,
    contents: HashMap<Fingerprint, Version>,
    /// Edits not yet reversed, each with the version before it.
    swaps: Vec<((Fingerprint, Fingerprint), Version)>,
}

impl GuessedFile {
    pub fn new(origin: Version) -> Self {
        Self {
            now: origin.clone(),
            origin,
            contents: HashMap::new(),
            swaps: Vec::new(),
        }
    }

    /// `otherwise` is the version after the change, unless the change is seen to bring an earlier
    /// one back.
    pub fn take(&mut self, change: &TranscriptChange, otherwise: Version) {
        let edit = change.edit.unwrap_or_default();
        if let Some(before) = edit.before {
            // The file is not what the known changes made it, so what was learned of it no longer
            // holds.
            if self
                .contents
                .get(&before)
                .is_some_and(|known| *known != self.now)
            {
                self.contents.clear();
            }
            self.contents.insert(before, self.now.clone());
        }
        let reversed = self
            .swaps
            .pop_if(|((old, new), _)| edit.swap == Some((*new, *old)));
        if change.how != How::Cosmetic {
            if reversed.is_none() {
                self.remember(edit.swap);
            }
            let seen_before = edit.after.and_then(|after| self.contents.get(&after));
            self.now = match (seen_before, reversed) {
                (Some(version), _) => version.clone(),
                (None, Some((_, version))) => version,
                (None, None) => otherwise,
            };
        }
        if let Some(after) = edit.after {
            self.contents.insert(after, self.now.clone());
        }
    }

    /// After a change that is no swap, no earlier swap can be reversed.
    fn remember(&mut self, swap: Option<(Fingerprint, Fingerprint)>) {
        match swap {
            Some(swap) => self.swaps.push((swap, self.now.clone())),
            None => self.swaps.clear(),
        }
    }
}
