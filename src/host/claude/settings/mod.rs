//! The client's settings files: putting our hooks and permissions in, and taking exactly those out again.

pub mod survey;
pub mod wiring;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use self::wiring::PERMISSIONS;
use super::Claude;
use super::script::Client;
use crate::host::wiring::{Additions, Script, Survey, Wire, Wiring};

pub const SHARED_FILE: &str = "settings.json";
pub const LOCAL_FILE: &str = "settings.local.json";

impl Wiring for Claude {
    fn user_folder(&self) -> Option<PathBuf> {
        super::user_folder()
    }

    fn settings_file(&self, local: bool) -> &'static str {
        if local { LOCAL_FILE } else { SHARED_FILE }
    }

    fn wires(&self) -> Vec<Wire> {
        wiring::wires()
    }

    fn is_optional(&self, wire: &Wire) -> bool {
        wire.event == "SessionEnd"
    }

    fn add(&self, settings: &mut Value, earlier: &Additions) -> Result<Additions> {
        add(settings, earlier)
    }

    fn remove(&self, settings: &mut Value, ours: &Additions) {
        remove(settings, ours);
    }

    fn is_wired(&self, settings: &Value, Wire { event, hook, .. }: &Wire) -> bool {
        let groups = settings["hooks"][event].as_array();
        groups.is_some_and(|groups| entries(groups).any(|entry| starts(entry, hook)))
    }

    fn survey(&self, root: &Path) -> Survey {
        survey::survey(root)
    }

    fn script(&self, project: String, transcript: String) -> Box<dyn Script> {
        Box::new(Client::new(project, transcript))
    }
}

fn add(settings: &mut Value, earlier: &Additions) -> Result<Additions> {
    let wires = wiring::wires();
    let mut ours = Additions { containers: earlier.containers.clone(), ..Additions::default() };
    let same_place = |a: &Wire, b: &Wire| a.event == b.event && a.hook == b.hook;
    for retired in earlier.hooks.iter().filter(|old| !wires.iter().any(|wire| same_place(old, wire))) {
        unwire(settings, retired);
    }
    for wire in wires {
        let groups = list(settings, ["hooks", &wire.event], &mut ours.containers)?;
        let old = earlier.hooks.iter().find(|old| same_place(old, &wire)).unwrap_or(&wire);
        groups.iter_mut().for_each(|group| upgrade(group, old, &wire));
        if !entries(groups).any(|entry| starts(entry, &wire.hook)) {
            groups.push(wiring::group(&wire));
        }
        if entries(groups).any(|entry| entry["command"] == wire.command) {
            ours.hooks.push(wire);
        }
    }
    let allowed = list(settings, ["permissions", "allow"], &mut ours.containers)?;
    for rule in PERMISSIONS {
        let missing = !allowed.contains(&rule.into());
        if missing {
            allowed.push(rule.into());
        }
        if missing || earlier.permissions.iter().any(|old| old == rule) {
            ours.permissions.push(rule.to_owned());
        }
    }
    drop_empty(settings, &ours.containers);
    ours.containers.retain(|pointer| settings.pointer(pointer).is_some());
    Ok(ours)
}

/// Takes out what is `ours`, and the containers that we created if nothing else has moved into them.
fn remove(settings: &mut Value, ours: &Additions) {
    ours.hooks.iter().for_each(|wire| unwire(settings, wire));
    if let Some(allowed) = settings.pointer_mut("/permissions/allow").and_then(Value::as_array_mut) {
        allowed.retain(|rule| !ours.permissions.iter().any(|our| rule == our));
    }
    drop_empty(settings, &ours.containers);
}

fn drop_empty(settings: &mut Value, containers: &[String]) {
    for (parent, key) in containers.iter().rev().filter_map(|pointer| pointer.rsplit_once('/')) {
        if let Some(fields) = settings.pointer_mut(parent).and_then(Value::as_object_mut) {
            fields.retain(|name, value| name != key || (*value != json!({}) && *value != json!([])));
        }
    }
}

/// Whether the settings start `hook` at `event`, for no fewer tools than we wire it for.
pub fn is_wired_in_full(settings: &Value, event: &str, hook: &str) -> bool {
    let ours = wiring::wires().into_iter().find(|wire| wire.event == event && wire.hook == hook);
    let matcher = ours.and_then(|wire| wire.matcher);
    let mut groups = settings["hooks"][event].as_array().into_iter().flatten();
    groups.any(|group| {
        let theirs = group["matcher"].as_str().filter(|matcher| !matches!(*matcher, "" | "*"));
        (theirs.is_none() || theirs == matcher.as_deref())
            && entries(std::slice::from_ref(group)).any(|entry| starts(entry, hook))
    })
}

/// The list at `outer.inner`, created if need be.
fn list<'a>(
    settings: &'a mut Value,
    [outer, inner]: [&str; 2],
    created: &mut Vec<String>,
) -> Result<&'a mut Vec<Value>> {
    let mut note = |pointer: String, empty: Value| {
        if !created.contains(&pointer) {
            created.push(pointer);
        }
        empty
    };
    let top = settings.as_object_mut().ok_or_else(|| anyhow!("its top level is not an object"))?;
    let table = top.entry(outer).or_insert_with(|| note(format!("/{outer}"), json!({})));
    let table = table.as_object_mut().ok_or_else(|| anyhow!("`{outer}` is not an object"))?;
    let list = table.entry(inner).or_insert_with(|| note(format!("/{outer}/{inner}"), json!([])));
    list.as_array_mut().ok_or_else(|| anyhow!("`{outer}.{inner}` is not a list"))
}

fn entries(groups: &[Value]) -> impl Iterator<Item = &Value> {
    groups.iter().filter_map(|group| group["hooks"].as_array()).flatten()
}

/// Whether the entry runs `harness HOOK`, by any path, through a shell or with `args`. Either Stop command will do.
fn starts(entry: &Value, hook: &str) -> bool {
    let parts = [&entry["command"]].into_iter().chain(entry["args"].as_array().into_iter().flatten());
    let separates = |c: char| c.is_whitespace() || "\"';&|()/\\".contains(c);
    let words = parts.filter_map(Value::as_str).flat_map(|part| part.split(separates));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| {
        matches!(pair[0], "harness" | "harness.exe")
            && (pair[1] == hook || (hook, pair[1]) == ("gate-check", "stop-verify"))
    })
}

/// Replaces the command and the matcher where each is still the `old` one.
fn upgrade(group: &mut Value, old: &Wire, new: &Wire) {
    let Some(entries) = group.get_mut("hooks").and_then(Value::as_array_mut) else { return };
    let alone = entries.len() == 1;
    let Some(entry) = entries.iter_mut().find(|entry| entry["command"] == old.command) else { return };
    entry["command"] = new.command.as_str().into();
    if alone && old.matcher != new.matcher && group["matcher"].as_str() == old.matcher.as_deref() {
        group["matcher"] = new.matcher.as_deref().unwrap_or_default().into();
    }
}

fn unwire(settings: &mut Value, wire: &Wire) {
    let groups = settings.get_mut("hooks").and_then(|hooks| hooks.get_mut(&wire.event)?.as_array_mut());
    let Some(groups) = groups else { return };
    groups.retain_mut(|group| {
        let Some(entries) = group.get_mut("hooks").and_then(Value::as_array_mut) else { return true };
        let was_empty = entries.is_empty();
        entries.retain(|entry| entry["command"] != wire.command);
        was_empty || !entries.is_empty()
    });
}
