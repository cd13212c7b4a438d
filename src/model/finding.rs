//! What a rule of any layer reports.

use serde::{Deserialize, Serialize};

use super::class::Layer;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    /// Holds the gate.
    Error,
}

/// A row of a layer's catalogue.
#[derive(Debug, PartialEq)]
pub struct Rule {
    /// As evidence cites it: `qg:HYG-CONFLICT`.
    pub id: &'static str,
    pub layer: Layer,
    /// The `scope` of the evidence record that covers it.
    pub scope: &'static str,
    pub severity: Severity,
    /// What it finds, in a few words.
    pub summary: &'static str,
}

impl Rule {
    pub fn at(&self, path: &str, line: usize, message: impl Into<String>) -> Finding {
        let (rule, path) = (self.id.to_owned(), path.to_owned());
        Finding { rule, layer: self.layer, severity: self.severity, path, line, message: message.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub layer: Layer,
    pub severity: Severity,
    /// From the project's root; empty for a finding about a command.
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

impl Finding {
    /// What stays the same while lines move.
    pub fn identity(&self) -> String {
        format!("{} {} {}", self.rule, self.path, self.message)
    }
}
