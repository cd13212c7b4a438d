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
        Finding {
            rule: self.id.to_owned(),
            layer: self.layer,
            severity: self.severity,
            path: path.to_owned(),
            line,
            message: message.into(),
            eased: None,
        }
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
    /// Set if it is about a check that was made easier.
    #[serde(skip)]
    pub eased: Option<Eased>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Eased {
    pub how: Easing,
    /// The tests that it concerns.
    pub tests: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Easing {
    Skipped,
    Deleted,
    /// A test or a check's command can no longer fail.
    Hollowed,
    Bypassed,
}

impl Finding {
    pub fn easing<'a>(self, how: Easing, tests: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            eased: Some(Eased {
                how,
                tests: tests.into_iter().map(str::to_owned).collect(),
            }),
            ..self
        }
    }

    /// Whether the text names one of the tests that it is about.
    pub fn is_named_in(&self, text: &str) -> bool {
        self.eased
            .iter()
            .flat_map(|eased| &eased.tests)
            .any(|test| text.contains(test))
    }

    /// What stays the same while lines move.
    pub fn identity(&self) -> String {
        format!("{} {} {}", self.rule, self.path, self.message)
    }
}
