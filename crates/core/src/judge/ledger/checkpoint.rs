//! A ledger as it is saved beside a journal, so that a hook need not fold the journal from its
//! start.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Ledger;
use crate::model::hash::Hash;

#[derive(Serialize, Deserialize)]
pub struct Checkpoint<'a> {
    /// Another release may fold differently.
    pub release: String,
    /// How many bytes of the journal the ledger covers.
    pub end: u64,
    /// The hash of the journal's last bytes before `end`.
    pub seal: Hash,
    pub ledger: Cow<'a, Ledger>,
}

impl Checkpoint<'static> {
    /// Every hook calls this, so the reader is compiled here, in a fully optimised crate.
    pub fn from_json(json: &[u8]) -> Option<Self> {
        serde_json::from_str(str::from_utf8(json).ok()?).ok()
    }
}
