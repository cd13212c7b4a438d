//! What settings files and plugins say about our hooks.

use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde_json::Value;

use super::wiring::{self, LOCAL_FILE, SHARED_FILE};
use crate::host::claude::{PROJECT_VARIABLE, user_folder};
use crate::host::json::items;
use crate::host::settings::{self, entries, starts};
use crate::host::wiring::{HookSurvey, OffSwitch, Wire, Wired};
use crate::sys::user;

const MANAGED_FILES: [&str; 3] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    r"C:\Program Files\ClaudeCode\managed-settings.json",
];
/// Below the client's folder.
const INSTALLED_PLUGINS: &str = "plugins/installed_plugins.json";
/// Below a plugin's folder.
const PLUGIN_HOOKS: &str = "hooks/hooks.json";
pub const PLUGIN_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
const ALL_HOOKS_OFF: &str = "disableAllHooks";
const MANAGED_HOOKS_ONLY: &str = "allowManagedHooksOnly";

/// The tools without which the gate is blind.
const VITAL_TOOLS: [&str; 3] = ["Edit", "Write", "Bash"];

pub fn survey(root: &Path) -> HookSurvey {
    let mut survey = HookSurvey::default();
    let mut sources = sources(root, &mut survey.unreadable);
    survey.variables = our_variables(&sources);
    for (_, folder) in enabled_by(&sources, root, &mut survey.unreadable) {
        let file = folder.join(PLUGIN_HOOKS);
        // Another plugin's broken file is not our concern.
        sources.extend(read(&file, &mut Vec::new()).map(|hooks| (file, hooks)));
    }
    survey.wired = sources
        .iter()
        .flat_map(|(file, json)| hooks(file, json, root))
        .collect();
    survey
}

/// The variables in the settings' `env` tables that bear on our hooks.
fn our_variables(sources: &[(PathBuf, Value)]) -> Vec<(String, String)> {
    let mut variables = Vec::new();
    for (_, settings) in sources {
        for (name, value) in settings["env"].as_object().into_iter().flatten() {
            if name == "PATH" || name.starts_with("HARNESS_") {
                let value = value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned);
                variables.push((name.clone(), value));
            }
        }
    }
    variables
}

pub fn switched_off(root: &Path) -> Vec<OffSwitch> {
    let mut sources = sources(root, &mut Vec::new());
    let all_off = settings::off_switch(&sources, ALL_HOOKS_OFF, true);
    sources.retain(|(file, _)| {
        MANAGED_FILES
            .iter()
            .any(|managed| file == Path::new(managed))
    });
    let managed_only = settings::off_switch(&sources, MANAGED_HOOKS_ONLY, true);
    all_off.into_iter().chain(managed_only).collect()
}

/// The settings files, from the weakest to the strongest.
fn sources(root: &Path, unreadable: &mut Vec<(PathBuf, String)>) -> Vec<(PathBuf, Value)> {
    let mut paths = vec![
        user_folder().unwrap_or_default().join(SHARED_FILE),
        root.join(".claude").join(SHARED_FILE),
        root.join(".claude").join(LOCAL_FILE),
    ];
    paths.dedup();
    paths.extend(
        MANAGED_FILES
            .iter()
            .map(PathBuf::from)
            .filter(|path| path.is_absolute()),
    );
    paths
        .into_iter()
        .filter_map(|path| Some((path.clone(), read(&path, unreadable)?)))
        .collect()
}

/// The name and the folder of each plugin that is switched on in the project.
pub fn enabled_plugins(root: &Path) -> Vec<(String, PathBuf)> {
    enabled_by(&sources(root, &mut Vec::new()), root, &mut Vec::new())
}

fn enabled_by(
    sources: &[(PathBuf, Value)],
    root: &Path,
    unreadable: &mut Vec<(PathBuf, String)>,
) -> Vec<(String, PathBuf)> {
    let installed = read(
        &user_folder().unwrap_or_default().join(INSTALLED_PLUGINS),
        unreadable,
    )
    .unwrap_or_default();

    let enabled = plugins(&installed, &root.to_string_lossy())
        .into_iter()
        .filter(|(name, _)| is_enabled(sources, name));
    enabled
        .map(|(name, folder)| (name.to_owned(), folder.into()))
        .collect()
}

fn read(path: &Path, unreadable: &mut Vec<(PathBuf, String)>) -> Option<Value> {
    settings::read(&super::Claude, path, unreadable)
}

/// Our hooks in a settings file or a plugin's hooks file.
fn hooks(file: &Path, json: &Value, root: &Path) -> Vec<Wired> {
    let mut found = Vec::new();
    for ours in wiring::wires() {
        for group in items(&json["hooks"][&ours.event]) {
            for entry in entries(std::slice::from_ref(group)) {
                let is_command = entry["type"].as_str().is_none_or(|kind| kind == "command");
                if !is_command || !starts(entry, &ours.hook) {
                    continue;
                }
                let wire = Wire {
                    matcher: group["matcher"].as_str().map(str::to_owned),
                    command: command_line(entry),
                    ..ours.clone()
                };
                found.push(Wired {
                    file: file.to_owned(),
                    runnable: runnable(&wire.command, file, root),
                    runs_apart: file.ends_with(PLUGIN_HOOKS),
                    detached: entry["async"] == true || entry["asyncRewake"] == true,
                    blind_to: blind_to(entry, &wire),
                    wire,
                });
            }
        }
    }
    found
}

/// The vital tools for which the hook may not run.
fn blind_to(entry: &Value, wire: &Wire) -> Vec<&'static str> {
    if entry["if"].is_string() {
        return VITAL_TOOLS.to_vec();
    }
    if !wire.event.contains("Tool") {
        return Vec::new();
    }
    let matcher = wire.matcher.as_deref().unwrap_or_default();
    VITAL_TOOLS
        .into_iter()
        .filter(|tool| !matches(matcher, tool))
        .collect()
}

/// A matcher is a list of names, or else a regular expression of JavaScript's.
fn matches(matcher: &str, tool: &str) -> bool {
    if matcher.is_empty() || matcher == "*" {
        return true;
    }
    if matcher
        .chars()
        .all(|c| c.is_alphanumeric() || "_|, ".contains(c))
    {
        return matcher.split(['|', ',', ' ']).any(|name| name == tool);
    }
    let left_out = matcher
        .strip_prefix("^(?!")
        .and_then(|rest| rest.trim_end_matches(['.', '*', '$']).strip_suffix(')'));
    if let Some(names) = left_out {
        return !Regex::new(&format!("^(?:{names})")).is_ok_and(|regex| regex.is_match(tool));
    }
    match Regex::new(matcher) {
        Ok(regex) => regex.is_match(tool),
        // `regex_lite` lacks look-around, so any other use of look-around is trusted.
        Err(_) => matcher.contains("(?"),
    }
}

/// The command with real folders in place of the variables in its path to the binary.
fn runnable(command: &str, file: &Path, root: &Path) -> String {
    let mut command = command.replace("~/", "$HOME/");
    // Any other variable stays: the state that a hook keeps under `HOME` belongs in the scratch
    // home.
    let has_path = ["/harness ", "/harness\"", "/harness'", "/harness.exe"]
        .iter()
        .any(|end| command.contains(end));
    if !has_path {
        return command;
    }
    let home = user::home().unwrap_or_default();
    let plugin = file.ancestors().nth(2).unwrap_or(root);
    for (name, folder) in [
        (PROJECT_VARIABLE, root),
        (PLUGIN_VARIABLE, plugin),
        ("HOME", &home),
    ] {
        let folder = folder.to_string_lossy();
        command = command
            .replace(&format!("${{{name}}}"), &folder)
            .replace(&format!("${name}"), &folder);
    }
    command
}

fn command_line(entry: &Value) -> String {
    let command = entry["command"].as_str().unwrap_or_default();
    match entry["args"].as_array() {
        Some(args) => shlex::try_join(
            [command]
                .into_iter()
                .chain(args.iter().filter_map(Value::as_str)),
        )
        .unwrap_or_default(),
        None => command.to_owned(),
    }
}

/// The strongest settings file that names the plugin decides.
fn is_enabled(sources: &[(PathBuf, Value)], plugin: &str) -> bool {
    sources
        .iter()
        .rev()
        .find_map(|(_, settings)| settings["enabledPlugins"][plugin].as_bool())
        .unwrap_or(false)
}

/// The name and the folder of each installed plugin that holds for the project at `root`.
fn plugins<'a>(installed: &'a Value, root: &str) -> Vec<(&'a str, &'a str)> {
    let all = installed["plugins"].as_object().into_iter().flatten();
    all.filter_map(|(name, installs)| Some((name.as_str(), install_folder(installs, root)?)))
        .collect()
}

fn install_folder<'a>(installs: &'a Value, root: &str) -> Option<&'a str> {
    let installs = installs
        .as_array()
        .map_or(std::slice::from_ref(installs), Vec::as_slice);
    let install = installs.iter().find(|install| {
        install["projectPath"]
            .as_str()
            .is_none_or(|project| project == root)
    })?;
    install["installPath"].as_str()
}
