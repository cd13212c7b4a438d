//! A contract once it is accepted. These types are part of the journal's stored format.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::hash::{Hash, Version};
use super::{path, text};
use crate::read::contract::Contract;
use crate::read::secrets;

pub const CONTRACT_KEY: &str = "sprint_contract";

const MAX_DESCRIPTION: usize = 300;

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
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agreed {
    pub id: String,
    pub description: String,
    /// With its secrets masked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// Of all that the criterion says, so that an edit of it shows and one of the prose around it does not.
    pub digest: Hash,
    /// Its command was never seen to fail, so a pass proves nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub passed_before: bool,
}

impl Agreed {
    pub fn all_of(contract: &Contract) -> Vec<Self> {
        let agreed = contract.criteria().map(|(id, criterion)| {
            let run = criterion.run.as_deref();
            let parts = [
                &criterion.description,
                &criterion.verifiable_from,
                &criterion.test_method,
                run.unwrap_or(""),
            ];
            Self {
                id,
                description: text::clip(&secrets::mask(&criterion.description), MAX_DESCRIPTION),
                run: run.map(secrets::mask),
                digest: Hash::of(parts.join("\0").as_bytes()),
                passed_before: false,
            }
        });
        agreed.collect()
    }

    fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.digest == self.digest)
    }
}

impl Accepted {
    /// The criteria that have a command, each with it.
    pub fn runnable(&self) -> impl Iterator<Item = (&Agreed, &str)> {
        self.criteria.iter().filter_map(|criterion| Some((criterion, criterion.run.as_deref()?)))
    }

    /// The ids of the criteria that `newer` changes or drops.
    pub fn lost_in(&self, newer: &[Agreed]) -> Vec<String> {
        self.criteria.iter().filter(|old| !old.is_among(newer)).map(|old| old.id.clone()).collect()
    }

    pub fn differs_from(&self, newer: &[Agreed]) -> bool {
        !self.lost_in(newer).is_empty() || newer.iter().any(|new| !new.is_among(&self.criteria))
    }
}

/// Whether this is a contract in a file of its own: a document, though its extension is one of code.
/// `content` is the file's start, or a command that writes it.
pub fn is_contract_file(file: &str, content: &[u8]) -> bool {
    let is_key = |at: usize| {
        content[..at].ends_with(b"\"") && matches!(content.get(at + CONTRACT_KEY.len()), Some(b'"' | b'\\'))
    };
    path::extension(file) == "json" && memchr::memmem::find_iter(content, CONTRACT_KEY).any(is_key)
}

#[cfg(test)]
mod tests {
    use super::is_contract_file;

    #[test]
    fn only_json_with_the_key_is_a_contract_file() {
        assert!(is_contract_file("plan.json", br#"{"sprint_contract": {}}"#));
        assert!(!is_contract_file("package.json", br#"{"lint": "node sprint_contract.js"}"#));
        assert!(!is_contract_file("read.py", br#"plan["sprint_contract"]"#));
    }
}
