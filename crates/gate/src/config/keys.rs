//! Every key, and how its value is read. A new setting is a field, a row here and a row in the
//! docs.

use harness_core::model::settings::{Check, CustomArchetype, CustomRun, Settings};

use super::node::Node;
use super::reader::SettingsReader;
use super::value::{arch_level, choice, flag, folder, label, number, seconds, text};

pub struct SettingKey<T> {
    /// With its table in front, as TOML spells it.
    pub name: &'static str,
    /// Stores the value, or says what it must be.
    pub set: fn(&mut T, &Node, &mut SettingsReader) -> Result<(), String>,
}

/// A key that has the name of its field. `list` marks one whose items can be wrong one by one.
macro_rules! key {
    ($first:ident $(. $rest:ident)*, $($read:tt)+) => {
        key!(concat!(stringify!($first) $(, ".", stringify!($rest))*) => $first $(. $rest)*, $($read)+)
    };
    ($name:expr => $($field:ident).+, list $read:path) => {
        SettingKey { name: $name, set: |into, node, reader| $read(reader, $name, node).map(|list| into.$($field).+ = list) }
    };
    ($name:expr => $($field:ident).+, optional $read:path) => {
        SettingKey { name: $name, set: |into, node, _| $read(node).map(|value| into.$($field).+ = Some(value)) }
    };
    ($name:expr => $($field:ident).+, $read:path) => {
        SettingKey { name: $name, set: |into, node, _| $read(node).map(|value| into.$($field).+ = value) }
    };
}

pub const SETTINGS: &[SettingKey<Settings>] = &[
    key!(messages.language, choice),
    key!(prestep.harness_check, flag),
    key!(prestep.role_hint, flag),
    key!(gate.mode, optional choice),
    key!(gate.max_blocks, number),
    key!(gate.small_change, number),
    key!(gate.verifier_from, optional choice),
    key!(gate.full_checks, choice),
    key!(gate.advise, list SettingsReader::globs),
    key!(gate.ignore, list SettingsReader::globs),
    key!(stop_verify.enabled, flag),
    key!(volume.c1_max_lines, number),
    key!(volume.c1_max_files, number),
    key!(volume.c2_max_lines, number),
    key!(volume.c2_max_files, number),
    key!(complexity.max_nesting, number),
    key!(complexity.max_method_lines, number),
    key!(complexity.max_params, number),
    key!(archetypes.custom, list SettingsReader::entries),
    key!(tests.paths, list SettingsReader::globs),
    key!(prove.isolation, choice),
    key!(prove.writable, list SettingsReader::texts),
    key!(analyzer.engine, choice),
    key!(analyzer.binary, optional text),
    key!(analyzer.jar, optional text),
    key!(analyzer.version, optional text),
    key!(analyzer.required, flag),
    key!(analyzer.auto_install, flag),
    key!(analyzer.mirror, optional text),
    key!(analyzer.config, optional text),
    key!(sentinel.id, text),
    key!("check" => checks, list SettingsReader::entries),
    key!("run" => runs, list SettingsReader::entries),
    key!(rules, list SettingsReader::levels),
];

/// A table in a list of tables.
pub trait ListEntry: Default + 'static {
    const KEYS: &[SettingKey<Self>];

    /// Fills in what follows from the other keys, or says what the entry lacks.
    fn complete(self) -> Result<Self, &'static str>;
}

impl ListEntry for Check {
    const KEYS: &[SettingKey<Self>] = &[
        key!(name, text),
        key!(run, text),
        key!(dir, folder),
        key!(also, list SettingsReader::texts),
        key!(paths, list SettingsReader::globs),
        key!(required, flag),
        key!(timeout, seconds),
    ];

    fn complete(mut self) -> Result<Self, &'static str> {
        if self.name.is_empty() {
            self.name.clone_from(&self.run);
        }
        if self.run.is_empty() {
            Err("`run`, its command")
        } else {
            Ok(self)
        }
    }
}

impl ListEntry for CustomRun {
    const KEYS: &[SettingKey<Self>] = &[
        key!(command, optional text),
        key!(tool, optional text),
        key!(kind, choice),
    ];

    fn complete(self) -> Result<Self, &'static str> {
        if self.command.is_some() == self.tool.is_some() {
            Err("exactly one of `command` and `tool`")
        } else {
            Ok(self)
        }
    }
}

impl ListEntry for CustomArchetype {
    const KEYS: &[SettingKey<Self>] = &[
        key!(name, text),
        key!(markers, list SettingsReader::texts),
        key!(min_code, choice),
        key!(min_arch, optional arch_level),
        key!(extends, optional label),
    ];

    fn complete(mut self) -> Result<Self, &'static str> {
        match &self.extends {
            Some(label) if self.name.is_empty() => self.name.clone_from(label),
            None if self.name.is_empty() || self.markers.is_empty() => {
                return Err("`name` and `markers`, or `extends`");
            }
            _ => {}
        }
        Ok(self)
    }
}

/// The table that a key is in; a key at the top is its own.
pub fn section(name: &str) -> &str {
    name.split_once('.').map_or(name, |(section, _)| section)
}
