//! Linux's guard for a process without privileges.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    path_beneath_rules,
};

use super::WriteRules;

pub fn restrict(rules: &WriteRules) -> Result<()> {
    let mut allowed = Vec::new();
    for folder in &rules.writable {
        allow_around(folder, &rules.protected, &mut allowed);
    }
    // Before its second version Landlock refuses every move between folders, which breaks most
    // build tools. The third adds `truncate`.
    let writes = AccessFs::from_write(ABI::V3);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(writes)?
        .create()?
        .add_rules(path_beneath_rules(allowed, writes))?
        .restrict_self()?;
    Ok(())
}

/// A Landlock rule allows all below a folder and knows no exception. So a folder that holds a
/// protected place is allowed entry by entry.
fn allow_around(path: &Path, protected: &[PathBuf], allowed: &mut Vec<PathBuf>) {
    if path.is_symlink() || protected.iter().any(|place| path.starts_with(place)) {
        return;
    }
    if !protected.iter().any(|place| place.starts_with(path)) {
        allowed.push(path.to_owned());
        return;
    }
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        allow_around(&entry.path(), protected, allowed);
    }
}
