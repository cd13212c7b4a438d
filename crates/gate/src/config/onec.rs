//! The settings of the 1C quality gate plugin: `.1c-quality-gate.json` and the `QG_*` variables.

use harness_core::model::settings::STAMP_SECTIONS;

use super::node::{self, NodeValue};
use super::reader::SettingsReader;
use super::{Merge, SettingSource, keys};

/// Sections for features of the plugin that have no counterpart here. They are no mistake of the
/// user's.
const NOT_APPLIED: [&str; 2] = ["artifacts", "bslLint"];

/// Each variable, its key, and for a flag the one spelling that is not read as the opposite.
const VARIABLES: [(&str, &str, Option<bool>); 6] = [
    ("QG_ANALYZER_ENGINE", "analyzer.engine", None),
    ("QG_ANALYZER_BIN", "analyzer.binary", None),
    ("QG_ANALYZER_JAR", "analyzer.jar", None),
    ("QG_ANALYZER_VERSION", "analyzer.version", None),
    ("QG_ANALYZER_REQUIRED", "analyzer.required", Some(true)),
    (
        "QG_ANALYZER_AUTOINSTALL",
        "analyzer.auto_install",
        Some(false),
    ),
];

impl Merge {
    pub fn onec_json(&mut self, name: &str, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        let source = SettingSource::File { name, text };
        let Some(sections) = self.sections(name, node::from_json(text)) else {
            return;
        };
        let mut reader = SettingsReader::for_camel_case();
        for entry @ (section, node) in &sections {
            let is_shared = section == "tests" || STAMP_SECTIONS.contains(&section.as_str());
            if NOT_APPLIED.contains(&section.as_str()) {
                // A generated file has every section, with only comments in it.
                if !matches!(&node.value, NodeValue::Table(entries) if entries.is_empty()) {
                    let place = source.place(node.at);
                    self.loaded.notes.push(format!(
                        "{place}: `{section}` is not applied: harness has no such setting"
                    ));
                }
            } else if !is_shared
                && keys::SETTINGS
                    .iter()
                    .any(|key| keys::section(key.name) == section)
            {
                reader.faults.push((
                    node.at,
                    format!("`{section}` is read only from harness.toml"),
                ));
            } else if section != "$schema" {
                reader.table(
                    &mut self.loaded.settings,
                    keys::SETTINGS,
                    "",
                    std::slice::from_ref(entry),
                );
            }
        }
        self.absorb(source, reader);
    }

    pub(super) fn apply_onec_variable(&mut self, name: &str, value: &str) {
        if name == "QG_STATE_DIR" {
            self.loaded.notes.push(format!(
                "{name}: only the plugin's own state is read from there"
            ));
        }
        let Some((_, key, exact)) = VARIABLES.iter().find(|(known, ..)| *known == name) else {
            return;
        };
        let Some(key) = keys::SETTINGS.iter().find(|known| known.name == *key) else {
            return;
        };
        match exact {
            Some(exact) if value.parse::<bool>().is_err() => {
                let taken = (!exact).to_string();
                self.loaded.notes.push(format!(
                    "{name}: anything but exactly `{exact}` counts as `{taken}`"
                ));
                self.set_from_variable(name, key, NodeValue::Text(taken));
            }
            _ => self.set_from_variable(name, key, NodeValue::Text(value.to_owned())),
        }
    }
}
