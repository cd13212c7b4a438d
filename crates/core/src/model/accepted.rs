//! A contract once it is accepted. These types are part of the journal's stored format.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::hash::{Hash, Version};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Accepted {
    /// From the project's root, or absolute outside it.
    pub file: String,
    /// The file as it was accepted, which has the commands unmasked.
    pub content: Version,
    pub at: Timestamp,
    pub criteria: Vec<Agreed>,
    /// The criteria of the contract before it that it changed or dropped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// The flow has a review that has not passed yet, so a release does not end the contract.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_review: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agreed {
    pub id: String,
    pub description: String,
    /// With its secrets masked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// Of all that the criterion says, so that an edit of it shows and one of the prose around it
    /// does not.
    pub digest: Hash,
    /// Its command was never seen to fail, so a pass proves nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub passed_before: bool,
}

impl Agreed {
    fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.digest == self.digest)
    }
}

impl Accepted {
    /// The criteria that have a command, each with it.
    pub fn runnable(&self) -> impl Iterator<Item = (&Agreed, &str)> {
        self.criteria
            .iter()
            .filter_map(|criterion| Some((criterion, criterion.run.as_deref()?)))
    }

    /// The ids of the criteria that `newer` changes or drops.
    pub fn lost_in(&self, newer: &[Agreed]) -> Vec<String> {
        self.criteria
            .iter()
            .filter(|old| !old.is_among(newer))
            .map(|old| old.id.clone())
            .collect()
    }

    pub fn differs_from(&self, newer: &[Agreed]) -> bool {
        !self.lost_in(newer).is_empty() || newer.iter().any(|new| !new.is_among(&self.criteria))
    }
}
