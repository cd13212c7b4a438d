//! Keeps the results of `harness check` where no session runs it, so that `report` can show them,
//! as in CI.

use std::path::Path;

use anyhow::Result;
use harness_core::model::event::{Event, LoneRuns};
use harness_core::model::settings::Settings;
use harness_core::read::secrets;

use crate::check::commands::CommandResult;
use crate::session::{Kit, branch, contract};
use crate::sys::git::Git;

/// The content that checks would run on now. `None` if the branch has changed no code, or there is
/// no branch.
pub fn before(kit: Kit, root: &Path, settings: &Settings, base: Option<&str>) -> Option<LoneRuns> {
    if settings.checks.is_empty() {
        return None;
    }
    let content = branch::changes(kit, root, settings, base)
        .ok()?
        .code_content();
    if content.is_empty() {
        return None;
    }
    Some(LoneRuns {
        head: Git::around(root)?.commit("HEAD"),
        content,
        runs: Vec::new(),
    })
}

pub fn record(kit: Kit, root: &Path, mut lone: LoneRuns, checks: &[CommandResult]) -> Result<()> {
    let runs = checks.iter().filter_map(|checked| checked.run.as_ref());
    lone.runs = runs.map(secrets::storable_run).collect();
    if !lone.runs.is_empty() {
        contract::terminal(kit, root)?
            .journal
            .append(None, vec![Event::LoneRuns(lone)])?;
    }
    Ok(())
}
