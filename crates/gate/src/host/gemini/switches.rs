//! The settings with which Gemini skips hooks that are wired.

use std::path::{Path, PathBuf};

use super::Gemini;
use crate::host::json::{any_text, items, text};
use crate::host::settings;
use crate::host::wiring::{OffSwitch, SettingsScope, Wired, Wiring};
use crate::sys::user;

const SYSTEM_SETTINGS: &str = if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

pub fn switched_off(root: &Path, wired: &[Wired]) -> Vec<OffSwitch> {
    let sources = settings::read_all(&Gemini, settings_files(root));
    let mut switches = Vec::from_iter(settings::off_switch(&sources, "hooksConfig.enabled", false));
    let names: Vec<String> = wired.iter().filter_map(name).collect();
    // The lists of all files count together.
    for (file, settings) in &sources {
        for disabled in items(&settings["hooksConfig"]["disabled"]) {
            if names.iter().any(|name| name == text(disabled)) {
                switches.push(OffSwitch {
                    file: file.clone(),
                    key: format!("hooksConfig.disabled: {disabled}"),
                });
            }
        }
    }
    switches
}

/// From the weakest to the strongest.
fn settings_files(root: &Path) -> Vec<PathBuf> {
    let system = user::var("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
    let system = PathBuf::from(system.as_deref().unwrap_or(SYSTEM_SETTINGS));
    let defaults = user::var("GEMINI_CLI_SYSTEM_DEFAULTS_PATH").map_or_else(
        || system.with_file_name("system-defaults.json"),
        PathBuf::from,
    );
    let mut files = vec![defaults];
    files.extend(Gemini.settings_file(root, SettingsScope::User));
    files.extend(Gemini.settings_file(root, SettingsScope::Project));
    files.push(system);
    files
}

/// A hook without a name goes by its command.
fn name(hook: &Wired) -> Option<String> {
    let file = settings::read(&Gemini, &hook.file, &mut Vec::new())?;
    let entry = settings::entries(items(&file["hooks"][&hook.wire.event]))
        .find(|entry| entry["command"] == hook.wire.command)?;
    Some(any_text(entry, &["name", "command"]).to_owned())
}
