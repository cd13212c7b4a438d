//! A host's settings file: putting our hooks and permissions in, finding them, and taking exactly
//! those out again.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::json::{any_text, items, text};
use super::start_line;
use super::wiring::{Additions, HookSurvey, OffSwitch, SettingsScope, Wire, Wired, Wiring};
use crate::sys::files;

/// The keys of a hook that hold a line for Windows alone.
const WINDOWS_LINES: [&str; 2] = ["commandWindows", "powershell"];

/// Wires what is missing, and upgrades what stands as we wrote it `earlier`. Returns all that is
/// now ours.
pub fn add(
    host: &dyn Wiring,
    scope: SettingsScope,
    settings: &mut Value,
    earlier: &Additions,
) -> Result<Additions> {
    let wires = host.wires(scope);
    let mut ours = Additions {
        containers: earlier.containers.clone(),
        was: earlier.was,
        ..Additions::default()
    };
    for old in &earlier.hooks {
        if !wires.iter().any(|wire| is_same_hook(old, wire)) {
            unwire(settings, old);
        }
    }
    for wire in wires {
        let groups = list(settings, ["hooks", &wire.event], &mut ours.containers)?;
        let recorded = earlier.hooks.iter().find(|old| is_same_hook(old, &wire));
        let unrecorded = outdated(groups, &wire);
        for old in recorded.into_iter().chain(&unrecorded) {
            for group in groups.iter_mut() {
                upgrade(group, old, &wire, &host.entry(&wire));
            }
        }
        if !entries(groups).any(|entry| starts(entry, &wire.hook)) {
            groups.push(host.entry(&wire));
        }
        if entries(groups).any(|entry| entry["command"] == wire.command) {
            ours.hooks.push(wire);
        }
    }
    for &rule in host.permissions() {
        let allowed = list(settings, ["permissions", "allow"], &mut ours.containers)?;
        let missing = !allowed.contains(&rule.into());
        if missing {
            allowed.push(rule.into());
        }
        if missing || earlier.permissions.iter().any(|old| old == rule) {
            ours.permissions.push(rule.to_owned());
        }
    }
    drop_empty(settings, &ours.containers);
    ours.containers
        .retain(|pointer| settings.pointer(pointer).is_some());
    Ok(ours)
}

fn is_same_hook(a: &Wire, b: &Wire) -> bool {
    a.event == b.event && a.hook == b.hook
}

/// The hook as an earlier version wired it in this list, if one did.
fn outdated(groups: &[Value], wire: &Wire) -> Option<Wire> {
    let entry = entries(groups).find(|entry| {
        starts(entry, &wire.hook) && start_line::is_outdated(text(&entry["command"]))
    })?;
    Some(Wire {
        command: text(&entry["command"]).to_owned(),
        ..wire.clone()
    })
}

/// Takes out what is `ours`, and the containers that we created if nothing else has moved into
/// them.
pub fn remove(settings: &mut Value, ours: &Additions) {
    for wire in &ours.hooks {
        unwire(settings, wire);
    }
    if let Some(allowed) = settings
        .pointer_mut("/permissions/allow")
        .and_then(Value::as_array_mut)
    {
        allowed.retain(|rule| !ours.permissions.iter().any(|our| rule == our));
    }
    drop_empty(settings, &ours.containers);
}

fn drop_empty(settings: &mut Value, containers: &[String]) {
    for (parent, key) in containers
        .iter()
        .rev()
        .filter_map(|pointer| pointer.rsplit_once('/'))
    {
        if let Some(fields) = settings.pointer_mut(parent).and_then(Value::as_object_mut) {
            fields
                .retain(|name, value| name != key || (*value != json!({}) && *value != json!([])));
        }
    }
}

/// Whether the settings start this hook at its event, by our line or by the person's own.
pub fn is_wired(settings: &Value, Wire { event, hook, .. }: &Wire) -> bool {
    entries(items(&settings["hooks"][event])).any(|entry| starts(entry, hook))
}

/// Our hooks in the user's and the project's file.
pub fn survey(host: &(impl Wiring + ?Sized), root: &Path) -> HookSurvey {
    let mut survey = HookSurvey::default();
    for scope in [SettingsScope::User, SettingsScope::Project] {
        let Some(file) = host.settings_file(root, scope) else {
            continue;
        };
        let settings = read(host, &file, &mut survey.unreadable).unwrap_or_default();
        for ours in host.wires(scope) {
            for entry in entries(items(&settings["hooks"][&ours.event]))
                .filter(|entry| starts(entry, &ours.hook))
            {
                let command = any_text(entry, &["command", "bash"]).to_owned();
                let windows_line = any_text(entry, &WINDOWS_LINES);
                let runnable = if cfg!(windows) && !windows_line.is_empty() {
                    windows_line.to_owned()
                } else {
                    command.clone()
                };
                survey.wired.push(Wired {
                    file: file.clone(),
                    runnable,
                    wire: Wire {
                        command,
                        ..ours.clone()
                    },
                    runs_apart: true,
                    detached: entry["async"] == true,
                    blind_to: Vec::new(),
                });
            }
        }
    }
    survey
}

/// Whether the host's own files start this hook by a line that names the host.
pub fn names_host(host: &dyn Wiring, root: &Path, hook: &str) -> bool {
    let hook = if hook == "stop-verify" {
        "gate-check"
    } else {
        hook
    };
    host.survey(root)
        .wired
        .iter()
        .any(|wired| wired.wire.hook == hook && wired.wire.command.contains(" --host "))
}

pub fn read(
    host: &(impl Wiring + ?Sized),
    path: &Path,
    unreadable: &mut Vec<(PathBuf, String)>,
) -> Option<Value> {
    let parsed = files::read_text(path)
        .and_then(|text| text.map(|text| host.parse_settings(&text)).transpose());
    match parsed {
        Ok(settings) => settings,
        Err(cause) => {
            unreadable.push((path.to_owned(), format!("{cause:#}")));
            None
        }
    }
}

/// Each of the files that can be read, with its settings.
pub fn read_all(host: &dyn Wiring, files: Vec<PathBuf>) -> Vec<(PathBuf, Value)> {
    let mut sources = Vec::new();
    for file in files {
        if let Some(settings) = read(host, &file, &mut Vec::new()) {
            sources.push((file, settings));
        }
    }
    sources
}

/// The switch at the dotted `key`, if the strongest source that sets the key has the value `off`.
/// `sources` run from the weakest to the strongest.
pub fn off_switch(sources: &[(PathBuf, Value)], key: &str, off: bool) -> Option<OffSwitch> {
    for (file, settings) in sources.iter().rev() {
        let value = key.split('.').fold(settings, |table, name| &table[name]);
        if let Some(value) = value.as_bool() {
            return (value == off).then(|| OffSwitch {
                file: file.clone(),
                key: key.to_owned(),
            });
        }
    }
    None
}

/// The list at `outer.inner`, created if need be.
fn list<'a>(
    settings: &'a mut Value,
    [outer, inner]: [&str; 2],
    created: &mut Vec<String>,
) -> Result<&'a mut Vec<Value>> {
    let top = settings
        .as_object_mut()
        .ok_or_else(|| anyhow!("its top level is not an object"))?;
    let table = top.entry(outer).or_insert_with(|| {
        note_created(created, format!("/{outer}"));
        json!({})
    });
    let table = table
        .as_object_mut()
        .ok_or_else(|| anyhow!("`{outer}` is not an object"))?;
    let list = table.entry(inner).or_insert_with(|| {
        note_created(created, format!("/{outer}/{inner}"));
        json!([])
    });
    list.as_array_mut()
        .ok_or_else(|| anyhow!("`{outer}.{inner}` is not a list"))
}

fn note_created(created: &mut Vec<String>, pointer: String) {
    if !created.contains(&pointer) {
        created.push(pointer);
    }
}

/// The hooks in an event's list, whether it has them in groups or by themselves.
pub fn entries(groups: &[Value]) -> impl Iterator<Item = &Value> {
    groups.iter().flat_map(|group| {
        group["hooks"]
            .as_array()
            .map_or(std::slice::from_ref(group), Vec::as_slice)
    })
}

/// Whether the entry runs `harness HOOK`, by any path, through a shell or with `args`. Either Stop
/// command will do.
pub fn starts(entry: &Value, hook: &str) -> bool {
    let parts = [&entry["command"], &entry["bash"]]
        .into_iter()
        .chain(entry["args"].as_array().into_iter().flatten());

    let words = parts
        .filter_map(Value::as_str)
        .flat_map(|part| part.split(separates_words));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| {
        matches!(pair[0], "harness" | "harness.exe")
            && (pair[1] == hook || (hook, pair[1]) == ("gate-check", "stop-verify"))
    })
}

fn separates_words(c: char) -> bool {
    c.is_whitespace() || "\"';&|()/\\".contains(c)
}

/// Replaces the lines and the matcher where each is still the `old` one. `fresh` is the item for
/// the `new` wire.
fn upgrade(group: &mut Value, old: &Wire, new: &Wire, fresh: &Value) {
    let entries = match group.get_mut("hooks").and_then(Value::as_array_mut) {
        Some(entries) => entries.as_mut_slice(),
        None => std::slice::from_mut(group),
    };
    let alone = entries.len() == 1;
    let Some(entry) = entries
        .iter_mut()
        .find(|entry| entry["command"] == old.command)
    else {
        return;
    };
    let fresh = fresh.pointer("/hooks/0").unwrap_or(fresh);
    if old.command != new.command {
        for key in WINDOWS_LINES.into_iter().chain(["command"]) {
            if fresh[key].is_string() {
                entry[key] = fresh[key].clone();
            }
        }
    }
    if alone && old.matcher != new.matcher && group["matcher"].as_str() == old.matcher.as_deref() {
        group["matcher"] = new.matcher.as_deref().unwrap_or_default().into();
    }
}

fn unwire(settings: &mut Value, wire: &Wire) {
    let groups = settings
        .get_mut("hooks")
        .and_then(|hooks| hooks.get_mut(&wire.event)?.as_array_mut());
    let Some(groups) = groups else { return };
    groups.retain_mut(|group| {
        let Some(entries) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
            return group["command"] != wire.command;
        };
        let was_empty = entries.is_empty();
        entries.retain(|entry| entry["command"] != wire.command);
        was_empty || !entries.is_empty()
    });
}
