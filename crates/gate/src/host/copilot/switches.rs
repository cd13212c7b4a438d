//! The settings with which Copilot skips hooks that are wired.

use std::path::{Path, PathBuf};

use harness_core::read::json_edit;

use crate::host::settings;
use crate::host::wiring::{OffSwitch, Wired};
use crate::sys::files;

const KEY: &str = "disableAllHooks";

/// From the weakest to the strongest.
const PROJECT_SETTINGS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

/// From the weakest to the strongest. Earlier versions kept the settings in `config.json`.
const USER_SETTINGS: [&str; 2] = ["config.json", "settings.json"];

pub fn switched_off(root: &Path, wired: &[Wired]) -> Vec<OffSwitch> {
    let files = PROJECT_SETTINGS.map(|name| root.join(name)).to_vec();
    let mut switches = Vec::from_iter(switch_in(files));
    // In a file of hooks, the key holds for that file.
    switches.extend(
        wired
            .iter()
            .filter_map(|hook| switch_in(vec![hook.file.clone()])),
    );
    switches.dedup();
    switches
}

/// Copilot's documents say that the key holds in the user's settings too, unless the project's
/// settings set it. Version 1.0.102 runs the hooks all the same.
pub fn doubtful_switch(root: &Path) -> Option<OffSwitch> {
    let folder = super::user_folder()?;
    let users_files = USER_SETTINGS.map(|name| folder.join(name));
    let mut files = users_files.to_vec();
    files.extend(PROJECT_SETTINGS.map(|name| root.join(name)));
    switch_in(files).filter(|switch| users_files.contains(&switch.file))
}

fn switch_in(paths: Vec<PathBuf>) -> Option<OffSwitch> {
    let mut sources = Vec::new();
    for path in paths {
        // Copilot itself starts `config.json` with a comment.
        if let Ok(Some(text)) = files::read_text(&path)
            && let Ok(parsed) = json_edit::parse_with_comments(&text)
        {
            sources.push((path, parsed));
        }
    }
    settings::off_switch(&sources, KEY, true)
}
