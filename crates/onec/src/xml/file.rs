//! One XML file that is being checked: what its rules can look up, and what they have found.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::messages::english;
use harness_core::model::{path, text};
use roxmltree::Document;

use super::element::{Element, Xml, lists};
use super::uuids::UuidUse;
use super::{STRUCT, Tree};
use crate::bsl::name::Name;
use crate::layout::{self, Dump};

/// The newest format of Designer that the tables were checked against.
const NEWEST_FORMAT: (u32, u32) = (2, 21);

#[derive(Debug, Default)]
pub struct CheckedXml {
    pub findings: Vec<Finding>,
    /// The scopes whose rules really ran.
    pub scopes: BTreeSet<&'static str>,
    pub uuids: Vec<UuidUse>,
    /// Whether it describes an object that only a configuration can hold.
    pub needs_root: bool,
    /// What the rules needed and could not judge: the scope, the reason and the path.
    pub gaps: BTreeSet<(&'static str, &'static str, String)>,
}

pub struct XmlFile<'a> {
    pub path: &'a str,
    pub dump: Option<&'a Dump>,
    pub tree: &'a dyn Tree,
    /// Designer's format; `(0, 0)` in the oldest dumps, which name none.
    pub format: (u32, u32),
    pub checked: CheckedXml,
    text: &'a str,
    line_ends: OnceCell<Vec<usize>>,
}

impl<'a> XmlFile<'a> {
    pub fn new(
        path: &'a str,
        document: &'a Document,
        dump: Option<&'a Dump>,
        tree: &'a dyn Tree,
    ) -> Self {
        let version = document
            .root_element()
            .attribute("version")
            .and_then(|version| version.split_once('.'));
        let format = version.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
        let checked = CheckedXml {
            scopes: [STRUCT.scope].into(),
            ..CheckedXml::default()
        };

        Self {
            path,
            dump,
            tree,
            format: format.unwrap_or_default(),
            checked,
            text: document.input_text(),
            line_ends: OnceCell::new(),
        }
    }

    pub fn finish(self) -> CheckedXml {
        self.checked
    }

    /// Whether this is part of a flat dump, which spells a path with dots:
    /// `Catalog.Name.Form.Name.xml`. Its files are judged each by itself.
    pub fn is_flat(&mut self, scope: &'static str) -> bool {
        let is_flat = match path::file_name(self.path) {
            "Configuration.xml" => self
                .tree
                .list(path::parent(self.path))
                .iter()
                .any(|entry| entry.name.starts_with("Language.") && is_flat_name(&entry.name)),
            name => is_flat_name(name),
        };
        if is_flat {
            self.add_gap(scope, "flat_dump", String::new());
        }
        is_flat
    }

    /// Records that the rules of `scope` could not judge `path`, and why.
    pub fn add_gap(&mut self, scope: &'static str, reason: &'static str, path: String) {
        self.checked.gaps.insert((scope, reason, path));
    }

    pub fn line(&self, node: Xml) -> usize {
        let ends = self
            .line_ends
            .get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        1 + ends.partition_point(|end| *end < node.range().start)
    }

    pub fn report(&mut self, rule: &Rule, severity: Severity, node: Xml, message: impl AsRef<str>) {
        let found = rule.at(
            self.path,
            self.line(node),
            text::clip(message.as_ref(), 400),
        );
        self.checked.findings.push(Finding { severity, ..found });
    }

    pub fn error(&mut self, node: Xml, message: impl AsRef<str>) {
        self.report(&STRUCT, Severity::Error, node, message);
    }

    pub fn warning(&mut self, node: Xml, message: impl AsRef<str>) {
        self.report(&STRUCT, Severity::Warning, node, message);
    }

    /// Reports a word that our tables lack. In a newer format this is only a warning, since the
    /// platform may have added the word.
    pub fn unknown(&mut self, node: Xml, message: impl AsRef<str>) {
        let severity = if self.format > NEWEST_FORMAT {
            Severity::Warning
        } else {
            Severity::Error
        };
        self.report(&STRUCT, severity, node, message);
    }

    /// Reports the element unless its text is one of the space-separated `values`.
    pub fn one_of(&mut self, node: Xml, values: &str) {
        if !lists(values, node.value()) {
            let values = values
                .split_ascii_whitespace()
                .collect::<Vec<_>>()
                .join(", ");
            self.unknown(
                node,
                english!(
                    "xml.wrong-value",
                    tag = node.name(),
                    value = node.value(),
                    values
                ),
            );
        }
    }

    /// Reports each repeated name, ignoring case, and returns the set of names. Skips empty names.
    pub fn unique<'x>(
        &mut self,
        severity: Severity,
        what: &str,
        named: impl IntoIterator<Item = (Xml<'x>, &'x str)>,
    ) -> HashSet<Name<'x>> {
        let mut seen = HashSet::new();
        for (node, name) in named {
            if !name.is_empty() && !seen.insert(Name(name)) {
                self.report(
                    &STRUCT,
                    severity,
                    node,
                    english!("xml.repeated", what, name),
                );
            }
        }
        seen
    }

    /// Returns the child with this tag and its text. Reports an error if it is missing or empty.
    pub fn required<'x>(&mut self, node: Xml<'x>, tag: &'static str) -> Option<(Xml<'x>, &'x str)> {
        let child = node.child(tag);
        let filled = child
            .map(|child| (child, child.value()))
            .filter(|(_, value)| !value.is_empty());
        if filled.is_none() {
            self.error(
                child.unwrap_or(node),
                english!("xml.lacks", owner = node.name(), tag),
            );
        }
        filled
    }

    /// The first element that stands after one that `order` puts later.
    pub fn first_out_of_order<'x>(
        nodes: impl Iterator<Item = Xml<'x>>,
        order: &[&str],
    ) -> Option<Xml<'x>> {
        let mut previous_rank = 0;
        for node in nodes {
            let Some(rank) = order.iter().position(|tag| *tag == node.name()) else {
                continue;
            };
            if rank < previous_rank {
                return Some(node);
            }
            previous_rank = rank;
        }
        None
    }
}

/// Whether a file's name spells a path with dots, as `Catalog.Name.xml` does.
fn is_flat_name(name: &str) -> bool {
    name.split_once('.')
        .is_some_and(|(kind, rest)| rest.contains('.') && layout::type_named(kind).is_some())
}
