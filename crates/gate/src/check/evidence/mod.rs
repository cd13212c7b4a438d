//! Quality evidence: records of what was checked, what was skipped and what could not be verified.
//! How a record is spelled in a file is not known here.

pub mod audit;
mod ids;
pub mod proof;
pub mod report;
pub mod syntax;
mod validate;

use std::fmt::Display;

use harness_core::model::class::Layer;
use serde::{Serialize, Serializer};

pub use self::validate::validate;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordKind {
    Scope,
    Applied,
    Skipped,
    NotVerified,
    Sentinel,
}

impl RecordKind {
    pub const ALL: [Self; 5] = [
        Self::Scope,
        Self::Applied,
        Self::Skipped,
        Self::NotVerified,
        Self::Sentinel,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Scope => "scope",
            Self::Applied => "applied",
            Self::Skipped => "skipped",
            Self::NotVerified => "not_verified",
            Self::Sentinel => "sentinel",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct EvidenceRecord {
    pub kind: RecordKind,
    /// Where the record opens, from 1; 0 if it was not read from a file.
    pub line: usize,
    /// No key is repeated and no value is empty.
    #[serde(serialize_with = "as_map")]
    pub fields: Vec<RecordField>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RecordField {
    pub key: String,
    pub value: FieldValue,
    /// A record may be wrapped, so its fields have lines of their own.
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum FieldValue {
    Scalar(String),
    List(Vec<String>),
}

impl FieldValue {
    /// A scalar counts as a list of one, or `ids=std436` would escape the checks on ids.
    pub fn items(&self) -> &[String] {
        match self {
            Self::Scalar(text) => std::slice::from_ref(text),
            Self::List(items) => items,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.items().iter().all(String::is_empty)
    }
}

fn as_map<S: Serializer>(fields: &[RecordField], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|field| (&field.key, &field.value)))
}

impl EvidenceRecord {
    pub fn new(kind: RecordKind) -> Self {
        Self {
            kind,
            line: 0,
            fields: Vec::new(),
        }
    }

    /// Still needs `volume`, `files`, `archetypes`, `driver`, `resolved` and `config`.
    pub fn scope() -> Self {
        Self::new(RecordKind::Scope)
    }

    /// `verdict` is `clean` or `violation:<id>`.
    pub fn applied(layer: Layer, scope: impl Display, ids: &[&str], verdict: impl Display) -> Self {
        let record = Self::new(RecordKind::Applied)
            .with("layer", layer.name())
            .with("scope", scope);
        record.with_list("ids", ids).with("verdict", verdict)
    }

    pub fn skipped(layer: Layer, reason: impl Display) -> Self {
        Self::new(RecordKind::Skipped)
            .with("layer", layer.name())
            .with("reason", reason)
    }

    pub fn not_verified(dimension: impl Display, reason: impl Display) -> Self {
        Self::new(RecordKind::NotVerified)
            .with("dimension", dimension)
            .with("reason", reason)
    }

    pub fn sentinel(target: impl Display, found: bool) -> Self {
        let status = if found { "found" } else { "not_found" };
        Self::new(RecordKind::Sentinel)
            .with("target", target)
            .with("status", status)
    }

    /// Sets a key. An empty value is the same as none.
    pub fn with(self, key: &str, value: impl Display) -> Self {
        self.set(key, FieldValue::Scalar(value.to_string()))
    }

    /// Sets a key to a list, less its empty items.
    pub fn with_list(self, key: &str, items: impl IntoIterator<Item = impl Display>) -> Self {
        let items = items
            .into_iter()
            .map(|item| item.to_string())
            .filter(|item| !item.is_empty());
        self.set(key, FieldValue::List(items.collect()))
    }

    fn set(mut self, key: &str, value: FieldValue) -> Self {
        self.fields.retain(|field| field.key != key);
        if !value.is_empty() {
            self.fields.push(RecordField {
                key: key.to_owned(),
                value,
                line: self.line,
            });
        }
        self
    }

    /// What the record is about, as narrowly as the record says.
    pub fn topic(&self) -> Option<&str> {
        self.get("dimension")
            .or(self.get("scope"))
            .or(self.get("layer"))
    }

    /// The key's value, if the key has exactly one.
    pub fn get(&self, key: &str) -> Option<&str> {
        match self.list(key) {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The key's items: none if it is missing, one if it is a scalar.
    pub fn list(&self, key: &str) -> &[String] {
        self.field(key).map_or(&[], |field| field.value.items())
    }

    fn field(&self, key: &str) -> Option<&RecordField> {
        self.fields.iter().find(|field| field.key == key)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProblemSeverity {
    Warning,
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct EvidenceProblem {
    pub severity: ProblemSeverity,
    /// From 1; none if the problem is with the evidence as a whole.
    pub line: Option<usize>,
    pub message: String,
}

impl EvidenceProblem {
    /// Line 0 is no line.
    pub fn error(line: usize, message: impl Into<String>) -> Self {
        Self {
            severity: ProblemSeverity::Error,
            line: (line > 0).then_some(line),
            message: message.into(),
        }
    }

    pub fn warning(line: usize, message: impl Into<String>) -> Self {
        Self {
            severity: ProblemSeverity::Warning,
            ..Self::error(line, message)
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == ProblemSeverity::Error
    }
}
