//! The `HARNESS_<TABLE>_<KEY>` variables.

use harness_core::model::settings::Settings;

use super::keys::{self, SettingKey};
use super::node::{Node, NodeValue};
use super::reader::SettingsReader;
use super::{Merge, SettingSource};

const PREFIX: &str = "HARNESS_";

/// The keys whose variable holds a list, separated by commas.
const LIST_KEYS: [&str; 4] = [
    "tests.paths",
    "gate.advise",
    "gate.ignore",
    "prove.writable",
];

/// Whether a variable of this name can be a setting.
pub fn is_variable(name: &str) -> bool {
    name.starts_with(PREFIX) || name.starts_with("QG_")
}

fn variable_for(key: &str) -> String {
    format!("{PREFIX}{}", key.replace('.', "_").to_ascii_uppercase())
}

impl Merge {
    /// Applies the `QG_*` variables, then ours. An empty one is unset.
    pub fn variables(&mut self, variables: &[(String, String)]) {
        let set = variables
            .iter()
            .filter(|(_, value)| !value.trim().is_empty());
        for (name, value) in set.clone() {
            self.apply_onec_variable(name, value);
        }
        for (name, value) in set.filter(|(name, _)| name.starts_with(PREFIX)) {
            self.own_variable(name, value);
        }
    }

    fn own_variable(&mut self, name: &str, value: &str) {
        let keys = keys::SETTINGS.iter().filter(|key| key.name.contains('.'));
        if let Some(key) = keys.clone().find(|key| variable_for(key.name) == name) {
            let value = if LIST_KEYS.contains(&key.name) {
                split_list(value)
            } else {
                NodeValue::Text(value.to_owned())
            };
            self.set_from_variable(name, key, value);
            return;
        }
        let candidates = keys.filter(|key| may_mean(name, key.name));
        if let Some(nearest) = candidates.min_by_key(|key| distance(name, key.name)) {
            let nearest = variable_for(nearest.name);
            self.loaded.problems.push(format!(
                "{name}: unknown variable; the nearest known one is {nearest}"
            ));
        }
    }

    pub(super) fn set_from_variable(
        &mut self,
        name: &str,
        key: &SettingKey<Settings>,
        value: NodeValue,
    ) {
        let mut reader = SettingsReader::default();
        reader.set(&mut self.loaded.settings, key, &Node { at: 0, value });
        self.absorb(SettingSource::Variable(name), reader);
    }
}

/// Whether an unknown variable may be meant for this key. Other programs use the prefix too, so the
/// variable must name the key's table, or be one typing slip away.
fn may_mean(variable: &str, key: &str) -> bool {
    variable.starts_with(&(variable_for(keys::section(key)) + "_"))
        || (variable.len().abs_diff(PREFIX.len() + key.len()) <= 1 && distance(variable, key) == 1)
}

fn distance(variable: &str, key: &str) -> usize {
    strsim::damerau_levenshtein(variable, &variable_for(key))
}

/// Splits at the commas that are outside `{a,b}`.
fn split_list(value: &str) -> NodeValue {
    let mut braces = 0_isize;
    let items = value.split(|c| {
        braces += isize::from(c == '{') - isize::from(c == '}');
        c == ',' && braces == 0
    });
    let nodes = items
        .filter(|item| !item.trim().is_empty())
        .map(|item| Node {
            at: 0,
            value: NodeValue::Text(item.to_owned()),
        });
    NodeValue::List(nodes.collect())
}
