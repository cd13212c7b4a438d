//! The settings with which Codex skips hooks that are wired.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Codex;
use crate::host::json::text;
use crate::host::settings;
use crate::host::wiring::{OffSwitch, Wired};
use crate::sys::files;

const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";
/// An administrator's file, which no other file overrules.
const REQUIREMENTS: &str = "/etc/codex/requirements.toml";
/// The second is the earlier name of the first, and still counts.
const FEATURES: [&str; 2] = ["features.hooks", "features.codex_hooks"];

pub fn switched_off(root: &Path, wired: &[Wired]) -> Vec<OffSwitch> {
    let files = [
        Some(SYSTEM_CONFIG.into()),
        super::user_folder().map(|folder| folder.join("config.toml")),
        Some(root.join(".codex").join("config.toml")),
        Some(REQUIREMENTS.into()),
    ];
    let sources: Vec<_> = files.into_iter().flatten().filter_map(read).collect();
    let mut switches = Vec::new();
    for key in FEATURES {
        switches.extend(settings::off_switch(&sources, key, false));
    }
    let managed_only = settings::off_switch(&sources, "allow_managed_hooks_only", true);
    switches.extend(managed_only.filter(|switch| switch.file == Path::new(REQUIREMENTS)));
    for (file, config) in &sources {
        for (key, state) in config["hooks"]["state"].as_object().into_iter().flatten() {
            if state["enabled"] == false && names_one_of(key, wired) {
                switches.push(OffSwitch {
                    file: file.clone(),
                    key: format!("hooks.state.{key:?}.enabled"),
                });
            }
        }
    }
    switches
}

/// Codex does not start with a file that it cannot parse, so such a file is not reported here.
fn read(file: PathBuf) -> Option<(PathBuf, Value)> {
    let config = toml::from_str(&files::read_text(&file).ok()??).ok()?;
    Some((file, config))
}

/// A key is `FILE:EVENT:GROUP:HOOK`, with the event in snake case and two positions.
fn names_one_of(key: &str, wired: &[Wired]) -> bool {
    let parts: Vec<&str> = key.rsplitn(4, ':').collect();
    let [position, group, event, file] = parts[..] else {
        return false;
    };
    let Ok(file) = dunce::canonicalize(file) else {
        return false;
    };
    let hooks = settings::read(&Codex, &file, &mut Vec::new()).unwrap_or_default();
    wired.iter().any(|hook| {
        let place = format!(
            "/hooks/{}/{group}/hooks/{position}/command",
            hook.wire.event
        );
        !hook.wire.is_optional()
            && event
                .replace('_', "")
                .eq_ignore_ascii_case(&hook.wire.event)
            && dunce::canonicalize(&hook.file).is_ok_and(|own| own == file)
            && hooks.pointer(&place).map(text) == Some(&hook.wire.command)
    })
}
