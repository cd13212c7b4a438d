//! Applies a tree to a table of keys. Whatever is wrong is noted and left out, and the rest still
//! applies.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::slice;

use harness_core::model::settings::{Level, glob_fault};
use harness_core::model::text::clip;

use super::keys::{self, ListEntry, SettingKey};
use super::node::{Node, NodeValue};
use super::value::{self, describe};

#[derive(Default)]
pub struct SettingsReader {
    /// The source writes `maxBlocks` for `max_blocks`.
    camel_case: bool,
    /// The key of the list whose entry is being read.
    list: Option<&'static str>,
    /// The keys that were set, entries' own aside, and where.
    pub applied: Vec<(&'static str, usize)>,
    /// Where, and what is wrong.
    pub faults: Vec<(usize, String)>,
}

impl SettingsReader {
    pub fn for_camel_case() -> Self {
        Self {
            camel_case: true,
            ..Self::default()
        }
    }

    /// Applies the entries of the table called `section`, which is empty at the top.
    pub fn table<T>(
        &mut self,
        into: &mut T,
        keys: &[SettingKey<T>],
        section: &str,
        entries: &[(String, Node)],
    ) {
        for (name, node) in entries {
            let path = if section.is_empty() {
                name.clone()
            } else {
                format!("{section}.{name}")
            };
            if let Some(key) = keys.iter().find(|key| self.spell(key.name) == path) {
                self.set(into, key, node);
            } else if !keys.iter().any(|key| keys::section(key.name) == path) {
                let nearest = self.nearest(keys, section, name, node);
                let nearest = self.label(&nearest);
                let path = self.label(&clip(&path, 60));
                self.faults.push((
                    node.at,
                    format!("unknown key `{path}`; the nearest known one is `{nearest}`"),
                ));
            } else if let NodeValue::Table(entries) = &node.value {
                self.table(into, keys, &path, entries);
            } else {
                self.reject(&path, node, "a table");
            }
        }
    }

    pub fn set<T>(&mut self, into: &mut T, key: &SettingKey<T>, node: &Node) {
        match (key.set)(into, node, self) {
            Ok(()) if self.list.is_some() => {}
            Ok(()) => self.applied.push((key.name, node.at)),
            Err(expected) => self.reject(key.name, node, &expected),
        }
    }

    pub fn entries<T: ListEntry>(
        &mut self,
        name: &'static str,
        node: &Node,
    ) -> Result<Vec<T>, String> {
        const EXPECTED: &str = "a list of tables";
        if matches!(node.value, NodeValue::Text(_) | NodeValue::Bare(_)) {
            return Err(EXPECTED.to_owned());
        }
        let mut entries = Vec::new();
        for item in items(node) {
            let NodeValue::Table(table) = &item.value else {
                self.faults.push((
                    item.at,
                    format!("`{name}` holds {}, but must be {EXPECTED}", describe(item)),
                ));
                continue;
            };
            let mut entry = T::default();
            self.list = Some(name);
            self.table(&mut entry, T::KEYS, "", table);
            self.list = None;
            match entry.complete() {
                Ok(entry) => entries.push(entry),
                Err(needs) => self.faults.push((
                    item.at,
                    format!("this `{name}` is left out: it needs {needs}"),
                )),
            }
        }
        Ok(entries)
    }

    pub fn levels(&mut self, name: &str, node: &Node) -> Result<BTreeMap<String, Level>, String> {
        let NodeValue::Table(entries) = &node.value else {
            return Err("a table of rules and levels".to_owned());
        };
        let mut levels = BTreeMap::new();
        for (rule, node) in entries {
            match value::choice(node) {
                Ok(level) => {
                    levels.insert(rule.clone(), level);
                }
                Err(expected) => self.reject(&format!("{name}.{rule}"), node, &expected),
            }
        }
        Ok(levels)
    }

    pub fn texts(&mut self, name: &str, node: &Node) -> Result<Vec<String>, String> {
        self.list_of(name, node, value::verbatim)
    }

    pub fn globs(&mut self, name: &str, node: &Node) -> Result<Vec<String>, String> {
        self.list_of(name, node, |item| {
            let glob = value::text(item)?;
            glob_fault(&glob).map_or(Ok(glob), |fault| Err(format!("a valid glob ({fault})")))
        })
    }

    fn list_of(
        &mut self,
        name: &str,
        node: &Node,
        read: fn(&Node) -> Result<String, String>,
    ) -> Result<Vec<String>, String> {
        if matches!(node.value, NodeValue::Table(_) | NodeValue::Bare(_)) {
            return Err("a list of texts in quotes".to_owned());
        }
        let mut texts = Vec::new();
        for item in items(node) {
            match read(item) {
                Ok(text) => texts.push(text),
                Err(expected) => self.reject(name, item, &expected),
            }
        }
        Ok(texts)
    }

    fn reject(&mut self, name: &str, node: &Node, expected: &str) {
        let label = self.label(&self.spell(name));
        let found = describe(node);
        self.faults.push((
            node.at,
            format!("`{label}` ignores {found}: it must be {expected}"),
        ));
    }

    fn label(&self, name: &str) -> String {
        self.list
            .map_or_else(|| name.to_owned(), |list| format!("{list}.{name}"))
    }

    fn spell<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if !self.camel_case || !name.contains('_') {
            return Cow::Borrowed(name);
        }
        let mut words = name.split('_');
        let mut spelled = words.next().unwrap_or_default().to_owned();
        for mut letters in words.map(str::chars) {
            spelled.extend(letters.next().map(|first| first.to_ascii_uppercase()));
            spelled.extend(letters);
        }
        Cow::Owned(spelled)
    }

    /// The known key or table that is most like `name`. A key under the wrong heading is found in
    /// its own table.
    fn nearest<T>(&self, keys: &[SettingKey<T>], section: &str, name: &str, node: &Node) -> String {
        let wants_table = section.is_empty() && matches!(node.value, NodeValue::Table(_));
        let known = keys.iter().map(|key| {
            if wants_table {
                keys::section(key.name)
            } else {
                key.name
            }
        });
        let nearest =
            known.max_by(|a, b| likeness(a, section, name).total_cmp(&likeness(b, section, name)));
        self.spell(nearest.unwrap_or_default()).into_owned()
    }
}

/// One item without brackets is a list too: `paths = "src"`, or `[check]` for `[[check]]`.
fn items(node: &Node) -> &[Node] {
    match &node.value {
        NodeValue::List(items) => items,
        _ => slice::from_ref(node),
    }
}

/// How much the `known` key is like the `name` that was written in the table `section`.
fn likeness(known: &str, section: &str, name: &str) -> f64 {
    let (table, leaf) = known.split_once('.').unwrap_or(("", known));
    let likeness = strsim::jaro_winkler(&normalised(leaf), &normalised(name));
    // Only a close match leads away from the table that the key was put in.
    if table == section || likeness > 0.9 {
        likeness
    } else {
        likeness - 1.0
    }
}

fn normalised(name: &str) -> String {
    clip(name, 60).to_lowercase().replace(['_', '-'], "")
}
