//! What `prove` showed. These types are part of the journal's stored format.

use serde::{Deserialize, Serialize};

use super::event::CodeFiles;
use super::messages::say;
use super::run::Run;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub verdict: Verdict,
    pub reason: String,
    pub base: Option<String>,
    pub head: Option<String>,
    pub files: Vec<Tried>,
    /// The tests that the change added or changed.
    #[serde(default)]
    pub tests: Vec<TriedTest>,
    /// The checks, as they ended with the change in place.
    pub controls: Vec<Run>,
    /// The essence of each changed code file, tests included.
    pub content: CodeFiles,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Proven,
    Partly,
    Unproven,
    Inconclusive,
    NothingToProve,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proven => "proven",
            Self::Partly => "partly",
            Self::Unproven => "unproven",
            Self::Inconclusive => "inconclusive",
            Self::NothingToProve => "nothing to prove",
        }
    }
}

/// What came of taking one file's change out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tried {
    pub path: String,
    pub result: Effect,
    /// The tests that failed, the name that was gone, or what went wrong.
    pub details: Vec<String>,
    /// The files that had to go with it, since they do not build without it.
    pub with: Vec<String>,
    /// In the order of their lines. The file's `result` is the worst of theirs. Empty in a proof
    /// that was made by whole files.
    #[serde(default)]
    pub pieces: Vec<TriedPiece>,
}

/// What came of taking out one changed function, or one hunk outside functions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriedPiece {
    /// The function's name. A hunk has none.
    pub name: Option<String>,
    /// The first and the last line in the changed file, counted from 1.
    pub line: usize,
    pub end_line: usize,
    pub result: Effect,
    /// The tests that failed, why the red is weaker, or what went wrong.
    #[serde(default)]
    pub details: Vec<String>,
}

/// How one of the change's own tests ended with the whole change out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriedTest {
    pub name: String,
    pub result: TestEffect,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestEffect {
    FailsWithout,
    PassesWithout,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// A named test fails.
    Noticed,
    /// A weaker red: a test does not load without a new name or argument, it hangs, or it only
    /// reaches a function whose body was made to fail.
    NameMissed,
    Unnoticed,
    WrongReason,
    NotTried,
}

impl TriedPiece {
    /// `function` is a name without its class.
    pub fn is_named(&self, function: &str) -> bool {
        let name = self.name.as_deref().unwrap_or_default();
        name.rsplit(['.', ':']).next() == Some(function)
    }

    /// As in "lines 3-7".
    pub fn lines(&self) -> String {
        if self.line == self.end_line {
            return say!("report.line", line = self.line);
        }
        say!("report.lines", first = self.line, last = self.end_line)
    }
}

impl Effect {
    pub fn proves(self) -> bool {
        matches!(self, Self::Noticed | Self::NameMissed)
    }
}
