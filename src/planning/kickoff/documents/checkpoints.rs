//! `.agent/checkpoints.json`. Other tools keep their state in it, so only the settings and the time
//! are ours to change.

use anyhow::{Context, Result, bail};
use harness_core::read::json_edit;
use serde_json::{Map, Value, json};

use crate::planning::kickoff::choices::{
    self, Config, KickoffSwitch, PHASES, ProjectType, SWITCHES,
};

/// The version of the protocol whose keys a new file has.
const PROTOCOL: &str = "1.1.0";

pub struct Checkpoints {
    text: String,
    value: Value,
}

/// The values that are written only when the file is created.
pub struct InitialFields<'a> {
    pub session_id: &'a str,
    pub goal: &'a str,
}

impl Checkpoints {
    /// An empty text stands for a file that is yet to be made.
    pub fn parse(text: String) -> Result<Self> {
        let value = json_edit::parse(&text).context("its JSON is not valid")?;
        if !value.is_object() {
            bail!("it is not a JSON object");
        }
        require_object_or_null(&value["config"], "config")?;
        for switch in &SWITCHES {
            if let Some((table, _)) = switch.key.split_once('.') {
                require_object_or_null(&value["config"][table], &format!("config.{table}"))?;
            }
        }
        Ok(Self { text, value })
    }

    pub fn goal(&self) -> Option<String> {
        choices::goal(self.value["goal"].as_str()?)
    }

    pub fn has_completed(&self, phase: &str) -> bool {
        self.value["phases"][phase] == "completed"
    }

    /// Whether the last kickoff left the switch on.
    pub fn is_on(&self, switch: &KickoffSwitch) -> bool {
        let place = format!("/config/{}", switch.key.replace('.', "/"));
        self.value.pointer(&place) == Some(&Value::Bool(true))
    }

    pub fn project_type(&self) -> Option<ProjectType> {
        ProjectType::named(self.value["project_type"].as_str()?)
    }

    pub fn updated(&self, config: &Config, start: &InitialFields, now: &str) -> String {
        let is_new = self.value.as_object().is_some_and(Map::is_empty);
        let mut value = if is_new {
            fresh(config, start)
        } else {
            self.value.clone()
        };
        set(&mut value["config"], config);
        value["last_updated"] = now.into();
        json_edit::rewrite(if is_new { "" } else { &self.text }, &self.value, &value)
    }
}

fn require_object_or_null(value: &Value, name: &str) -> Result<()> {
    if !value.is_object() && !value.is_null() {
        bail!("`{name}` is not a JSON object");
    }
    Ok(())
}

fn fresh(config: &Config, InitialFields { session_id, goal }: &InitialFields) -> Value {
    let mut phases = Map::new();
    for (phase, _) in PHASES {
        let status = if config.skipped_phases.contains(&phase) {
            "skipped"
        } else {
            "pending"
        };
        phases.insert(phase.to_owned(), status.into());
    }
    json!({
        "metaagent_version": PROTOCOL, "session_id": session_id, "target_repo": ".", "goal": goal,
        "project_type": config.project_type, "config": {}, "phases": phases, "tasks": [],
    })
}

/// The `config` object by itself.
pub fn config(config: &Config) -> Value {
    let mut value = Value::Null;
    set(&mut value, config);
    value
}

/// Indexing turns a null into an object. It would panic on any other kind of value, which
/// [`Checkpoints::parse`] has refused.
fn set(value: &mut Value, config: &Config) {
    value["depth"] = config.depth.into();
    for switch in &SWITCHES {
        let mut field = &mut *value;
        for key in switch.key.split('.') {
            field = &mut field[key];
        }
        *field = config.on.contains(&switch).into();
    }
}
