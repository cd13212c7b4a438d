//! The settings of the project around the working folder.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::sources::{self, Loaded};
use crate::sys::project;

/// The origin of a value that nothing sets.
const DEFAULT: &str = "default";

#[derive(Serialize)]
pub struct SettingsListing {
    pub root: String,
    pub adopted: bool,
    pub stamp: String,
    pub settings: Vec<Setting>,
    pub problems: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Setting {
    /// With its table in front, as in `gate.mode`.
    pub key: String,
    pub value: Value,
    /// `default`, `file:line` or a variable's name.
    pub origin: String,
}

pub fn load() -> Result<Loaded> {
    Ok(sources::load(&project::root_for_terminal()?))
}

/// Every setting in force, with its origin.
pub fn report() -> Result<SettingsListing> {
    let root = project::root_for_terminal()?;
    let Loaded {
        settings,
        adopted,
        problems,
        notes,
        stamp,
        origins,
    } = sources::load_with_origins(&root);
    let origins = origins.unwrap_or_default();
    let settings = flatten(String::new(), serde_json::to_value(settings)?)
        .into_iter()
        .map(|(key, value)| {
            let origin = origins
                .get(key.as_str())
                .map_or(DEFAULT, String::as_str)
                .to_owned();
            Setting { key, value, origin }
        });
    Ok(SettingsListing {
        root: root.display().to_string(),
        adopted,
        stamp,
        settings: settings.collect(),
        problems,
        notes,
    })
}

fn flatten(key: String, value: Value) -> Vec<(String, Value)> {
    let Value::Object(table) = value else {
        return vec![(key, value)];
    };
    let mut leaves = Vec::new();
    for (name, value) in table {
        let path = if key.is_empty() {
            name
        } else {
            format!("{key}.{name}")
        };
        leaves.extend(flatten(path, value));
    }
    leaves
}
