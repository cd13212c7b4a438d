//! What settings files and plugins say about our hooks.

use serde_json::Value;

use super::wiring::{self, Wire};
use super::{entries, starts};

pub const MANAGED_FILES: [&str; 3] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    r"C:\Program Files\ClaudeCode\managed-settings.json",
];
/// Below the client's folder.
pub const INSTALLED_PLUGINS: &str = "plugins/installed_plugins.json";
/// Below a plugin's folder.
pub const PLUGIN_HOOKS: &str = "hooks/hooks.json";
pub const PLUGIN_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
pub const ALL_HOOKS_OFF: &str = "disableAllHooks";
pub const MANAGED_HOOKS_ONLY: &str = "allowManagedHooksOnly";

/// The tools without which the gate is blind.
const VITAL_TOOLS: [&str; 3] = ["Edit", "Write", "Bash"];

/// One of our hooks, as a file wires it.
#[derive(Debug, Clone)]
pub struct Found {
    pub wire: Wire,
    /// The client does not wait for it, so it can neither block nor add context.
    pub detached: bool,
}

impl Found {
    /// The vital tools that the matcher leaves out. One that is more than a list of names is trusted.
    pub fn blind_to(&self) -> Vec<&'static str> {
        let is_list = |matcher: &&str| {
            !matcher.is_empty() && matcher.chars().all(|c| c.is_alphanumeric() || "_|, ".contains(c))
        };
        let Some(list) =
            self.wire.matcher.as_deref().filter(is_list).filter(|_| self.wire.event.contains("Tool"))
        else {
            return Vec::new();
        };
        VITAL_TOOLS
            .into_iter()
            .filter(|tool| !list.split(['|', ',', ' ']).any(|name| name == *tool))
            .collect()
    }
}

/// Our hooks in a settings file or a plugin's hooks file, each with a command line that a shell can run.
pub fn hooks(file: &Value) -> Vec<Found> {
    let mut found = Vec::new();
    for ours in wiring::wires() {
        for group in file["hooks"][&ours.event].as_array().into_iter().flatten() {
            let matcher = group["matcher"].as_str().map(str::to_owned);
            found.extend(entries(std::slice::from_ref(group)).filter(|entry| starts(entry, &ours.hook)).map(
                |entry| Found {
                    wire: Wire { matcher: matcher.clone(), command: command_line(entry), ..ours.clone() },
                    detached: entry["async"] == true,
                },
            ));
        }
    }
    found
}

fn command_line(entry: &Value) -> String {
    let command = entry["command"].as_str().unwrap_or_default();
    match entry["args"].as_array() {
        Some(args) => shlex::try_join([command].into_iter().chain(args.iter().filter_map(Value::as_str)))
            .unwrap_or_default(),
        None => command.to_owned(),
    }
}

/// Whether this file switches the plugin on or off.
pub fn enables(settings: &Value, plugin: &str) -> Option<bool> {
    settings["enabledPlugins"][plugin].as_bool()
}

/// The name and the folder of each installed plugin that holds for the project at `root`.
pub fn plugins<'a>(installed: &'a Value, root: &str) -> Vec<(&'a str, &'a str)> {
    let folder = |installs: &'a Value| {
        let installs = installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice);
        installs.iter().find(|install| install["projectPath"].as_str().is_none_or(|project| project == root))?["installPath"].as_str()
    };
    let all = installed["plugins"].as_object().into_iter().flatten();
    all.filter_map(|(name, installs)| Some((name.as_str(), folder(installs)?))).collect()
}
