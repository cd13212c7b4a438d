//! `doctor --run`: runs each check once, to see what the hooks would make of it.

use std::path::Path;

use anyhow::Result;
use harness_core::model::hash::Version;
use harness_core::model::old_failures::NO_OLD_FAILURES;
use harness_core::model::settings::Settings;
use harness_gate::check::commands::{self, CommandVerdict};
use harness_gate::sys::git::Git;
use harness_gate::sys::worktree;
use serde::Serialize;

use super::SetupFault;

#[derive(Debug, Serialize)]
pub struct TriedCheck {
    pub name: String,
    pub verdict: CommandVerdict,
    pub seconds: f64,
    /// Its output alone shows the result, so it counts in a pipe too.
    pub readable: bool,
}

pub fn run(
    root: &Path,
    settings: &Settings,
    faults: &mut Vec<SetupFault>,
) -> Result<Vec<TriedCheck>> {
    let tracked = Git::around(root)
        .and_then(|git| git.tracked().ok())
        .unwrap_or_default();
    let mut tried = Vec::new();
    for check in &settings.checks {
        let before = dirty_files(root);
        let checked = commands::run(check, root, settings, &NO_OLD_FAILURES)?;
        let files: Vec<String> = dirty_files(root)
            .into_iter()
            .filter(|now| !before.contains(now) && tracked.contains(&now.1))
            .map(|(_, file)| file)
            .collect();
        if !files.is_empty() {
            faults.push(SetupFault::CheckWrites {
                check: checked.name.clone(),
                files,
            });
        }
        if checked.verdict != CommandVerdict::Passed {
            faults.push(SetupFault::CheckFails {
                check: checked.name.clone(),
                verdict: checked.verdict,
                output: checked.output.clone(),
            });
        }
        tried.push(TriedCheck {
            name: checked.name,
            verdict: checked.verdict,
            seconds: checked.seconds,
            readable: checked.is_readable,
        });
    }
    Ok(tried)
}

/// The files that differ from the last commit, each with the version of its content.
fn dirty_files(root: &Path) -> Vec<(Version, String)> {
    let status = Git::around(root)
        .and_then(|git| git.status().ok())
        .unwrap_or_default();
    status
        .dirty
        .into_iter()
        .map(|file| (worktree::read(root, &file).version(), file))
        .collect()
}
