//! The layers of `harness check` for 1C:Enterprise.

mod analyzer;
pub mod arch;
mod callers;
pub mod closing;
pub mod code;

pub mod xml;

use harness_core::model::change::Kind;
use harness_core::read::change::FileChange;
use harness_gate::check::subject::CheckSubject;

/// The subject's changes to 1C files, each with its path.
fn onec_changes<'a>(subject: &'a CheckSubject) -> impl Iterator<Item = (&'a str, &'a FileChange)> {
    subject
        .changes
        .iter()
        .filter(|change| change.kind == Kind::Onec)
        .map(|change| (change.path.as_str(), change))
}
