//! The wording of `prestep`'s hints.

use std::path::Path;

use anyhow::Result;
use harness_core::model::hash::hex;
use harness_core::model::hook::HookInput;
use harness_core::model::messages::say;
use harness_core::model::settings::Prestep;
use harness_gate::session::hints::prompt::{MARKER_OPENING, TAG};
use harness_gate::session::hints::{self, Hint};
use sha2::{Digest, Sha256};

/// What to add to the model's context at this event, if anything.
pub fn context(payload: &HookInput, root: &Path, settings: &Prestep) -> Result<Option<String>> {
    let lines: Vec<String> = hints::due(payload, root, settings)?
        .into_iter()
        .map(line)
        .collect();
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

fn line(hint: Hint) -> String {
    let words = match hint {
        Hint::Adopt => say!("hint.adopt").to_owned(),
        Hint::Role(role) => say!("hint.role", role = role.name()),
        Hint::RoleUnclear => say!("hint.no-role").to_owned(),
    };
    let hash = hex(&Sha256::digest(&words)[..4]);
    format!("{TAG} {words} {MARKER_OPENING}PRESTEP:{hash} -->")
}
