//! Settings files and variables, laid over the defaults one after another.
//! Nothing here fails: what cannot be applied is left out and becomes a problem.

mod keys;
pub mod listing;
pub mod loosening;
mod node;
mod onec;
mod reader;
pub mod sources;
#[cfg(test)]
mod tests;
mod value;
mod variables;

use std::collections::BTreeMap;

use harness_core::model::settings::{STAMP_SECTIONS, Settings};
use harness_core::model::text::count;
use harness_core::order;
use harness_core::read::secrets::mask;

use self::node::{Node, NodeValue, UnreadableFile};
use self::reader::SettingsReader;
pub use self::variables::is_variable;

/// A `harness.toml` of only comments, so it changes nothing and adopts nothing.
pub const TEMPLATE: &str = include_str!("template.toml");

/// Beyond this many, the wrong file is being read, and the rest are only counted.
const MAX_PROBLEMS_PER_FILE: usize = 20;

#[derive(Debug, Default)]
pub struct Loaded {
    pub settings: Settings,
    /// `.claude/harness.toml` holds more than comments, even if it is broken: the gate covers all
    /// code.
    pub adopted: bool,
    /// What could not be applied, each naming the file, the place and the cause.
    pub problems: Vec<String>,
    /// What is worth knowing but is no mistake. Only `harness config` shows these.
    pub notes: Vec<String>,
    /// `default`, or `custom:` and the sections that are set, as evidence must state it.
    pub stamp: String,
    /// `file:line`, or the variable's name, for each key that is set. Only if asked for.
    pub origins: Option<BTreeMap<&'static str, String>>,
}

/// Settings in the making. Each source that is added wins over those before it, key by key.
#[derive(Default)]
pub struct Merge {
    loaded: Loaded,
    stamped: [bool; STAMP_SECTIONS.len()],
}

#[derive(Clone, Copy)]
enum SettingSource<'a> {
    File { name: &'a str, text: &'a str },
    Variable(&'a str),
}

impl SettingSource<'_> {
    fn place(self, offset: usize) -> String {
        match self {
            Self::File { name, text } => format!("{name}:{}", node::line_at(text, offset)),
            Self::Variable(name) => name.to_owned(),
        }
    }
}

impl Merge {
    pub fn with_origins() -> Self {
        Self {
            loaded: Loaded {
                origins: Some(BTreeMap::new()),
                ..Loaded::default()
            },
            ..Self::default()
        }
    }

    /// Adds a `harness.toml`; `name` is what messages call it.
    pub fn toml(&mut self, name: &str, text: &str) {
        // With CR alone between its lines, a file that opens with a comment would pass for one long
        // comment.
        if text.contains('\r') && !text.contains('\n') {
            return self.toml(name, &text.replace('\r', "\n"));
        }
        if text
            .lines()
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with('#'))
        {
            return;
        }
        self.loaded.adopted = true;
        if let Some(sections) = self.sections(name, node::from_toml(text)) {
            let mut reader = SettingsReader::default();
            reader.table(&mut self.loaded.settings, keys::SETTINGS, "", &sections);
            self.absorb(SettingSource::File { name, text }, reader);
        }
    }

    /// Notes a file that exists and cannot be read. If it is a `harness.toml`, it `adopts` all the
    /// same.
    pub fn unreadable(&mut self, name: &str, cause: &str, adopts: bool) {
        self.loaded.adopted |= adopts;
        self.ignore_file(name, cause);
    }

    pub fn finish(self) -> Loaded {
        let set = STAMP_SECTIONS
            .into_iter()
            .zip(self.stamped)
            .filter(|(_, is_set)| *is_set)
            .map(|(section, _)| section);
        let sections = set.collect::<Vec<_>>().join("+");
        let stamp = if sections.is_empty() {
            "default".to_owned()
        } else {
            format!("custom:{sections}")
        };
        Loaded {
            stamp,
            ..self.loaded
        }
    }

    fn ignore_file(&mut self, place: &str, cause: &str) {
        let cause = mask(cause);
        self.loaded.problems.push(format!(
            "{place}: {cause}; none of this file's settings apply"
        ));
    }

    fn sections(
        &mut self,
        name: &str,
        parsed: Result<Node, UnreadableFile>,
    ) -> Option<Vec<(String, Node)>> {
        match parsed {
            Ok(Node {
                value: NodeValue::Table(sections),
                ..
            }) => return Some(sections),
            Ok(other) => self.ignore_file(
                &format!("{name}:1"),
                &format!("it holds {}, not an object", value::describe(&other)),
            ),
            Err(UnreadableFile { line, cause }) => {
                self.ignore_file(&format!("{name}:{line}"), &cause)
            }
        }
        None
    }

    fn absorb(&mut self, source: SettingSource, mut reader: SettingsReader) {
        for (key, at) in reader.applied {
            if let Some(index) = STAMP_SECTIONS
                .iter()
                .position(|section| *section == keys::section(key))
            {
                self.stamped[index] = true;
            }
            if let Some(origins) = &mut self.loaded.origins {
                origins.insert(key, source.place(at));
            }
        }
        order::sort_by_key(&mut reader.faults, |(at, _)| *at);
        let (shown, rest) = reader
            .faults
            .split_at(reader.faults.len().min(MAX_PROBLEMS_PER_FILE));
        let problems = &mut self.loaded.problems;
        problems.extend(
            shown
                .iter()
                .map(|(at, fault)| format!("{}: {}", source.place(*at), mask(&fault.to_string()))),
        );
        if let Some((at, _)) = rest.first() {
            problems.push(format!(
                "{}: {} from here on",
                source.place(*at),
                count(rest.len(), "more problem")
            ));
        }
    }
}
