//! The layers of `harness check` for 1C:Enterprise.

mod analyzer;
pub mod arch;
mod callers;
pub mod closing;
pub mod code;

pub mod xml;

use std::collections::BTreeMap;

use harness_core::model::change::Kind;
use harness_core::read::change::FileChange;
use harness_gate::check::subject::CheckSubject;

/// The subject's changes to 1C files, each with its path.
fn onec_changes<'a>(subject: &'a CheckSubject) -> BTreeMap<&'a str, &'a FileChange> {
    let mut changes = BTreeMap::new();
    for change in subject
        .changes
        .iter()
        .filter(|change| change.kind == Kind::Onec)
    {
        changes.insert(change.path.as_str(), change);
    }
    changes
}
