//! A run: something that exercised the code, and what came of it.

use serde::{Deserialize, Serialize};

use super::ci::WorkflowRun;
use super::command::CommandLine;
use super::hash::Hash;
use super::old_failures::OldFailures;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunKind {
    Test,
    Build,
    TypeCheck,
    Lint,
    Program,
    Request,
    Browser,
    Verifier,
}

impl RunKind {
    /// By its name in a table.
    pub const fn named(name: &str) -> Self {
        match name.as_bytes() {
            b"test" => Self::Test,
            b"build" => Self::Build,
            b"type-check" => Self::TypeCheck,
            b"lint" => Self::Lint,
            b"program" => Self::Program,
            b"request" => Self::Request,
            b"browser" => Self::Browser,
            _ => panic!("{}", name),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Build => "build",
            Self::TypeCheck => "type-check",
            Self::Lint => "lint",
            Self::Program => "program",
            Self::Request => "request",
            Self::Browser => "browser",
            Self::Verifier => "verifier",
        }
    }

    /// Whether a report may say the one for the other, as it says "compiles" of a type check.
    pub fn is_like(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::Build | Self::TypeCheck, Self::Build | Self::TypeCheck)
            )
    }

    /// Whether failing says that the code is wrong. A program or a request may be meant to fail.
    pub fn is_check(self) -> bool {
        !matches!(self, Self::Program | Self::Request | Self::Browser)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    Unknown,
}

/// Why an outcome is unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// The exit status was masked, and the output does not tell.
    Hidden,
    /// The exit status was masked, and the part of the output that is in sight shows nothing wrong.
    Partial,
    NoTests,
    /// Started, timed out or interrupted.
    Unfinished,
    /// It never started: a missing program, or an earlier command failed.
    NotStarted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// With its secrets masked, in a journal and elsewhere alike. For a tool or an agent, its name.
    pub command: CommandLine,
    /// The folder that it ran in, from the project's root; empty for the root.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub dir: String,
    pub kind: RunKind,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// The tests that failed. Empty unless the output names every one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
    /// How many tests passed, where the output leaves no doubt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<u32>,
    /// How many tests failed, where the summary counts them or the output names them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<u32>,
    /// Why it has not passed, where a result file tells and the output does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The exit status of a program that failed, where the call shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    /// Every test that ran, by the name of its function. Empty unless the output names them all,
    /// and they are few.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    /// The other kinds of check that the output shows this task or script to have run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub includes: Vec<RunKind>,
    /// The whole output of this task is short, and shows tests but no sign of a browser.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_no_browser: bool,
    /// The variables that the line set for the command, masked: `TZ=UTC DB_PASSWORD=***`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variables: String,
    /// The hash of the path of the file that its output went to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<Hash>,
    /// For a look at CI, what the output says of the workflow run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workflow: Option<Box<WorkflowRun>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunIdentity(Hash);

impl Run {
    pub fn new(command: impl Into<CommandLine>, kind: RunKind, outcome: Outcome) -> Self {
        Self {
            command: command.into(),
            dir: String::new(),
            kind,
            outcome,
            doubt: None,
            failures: Vec::new(),
            passed: None,
            failed: None,
            reason: None,
            exit: None,
            tests: Vec::new(),
            includes: Vec::new(),
            has_no_browser: false,
            variables: String::new(),
            log: None,
            workflow: None,
        }
    }

    /// The same for each run of one command in one folder into one log.
    pub fn identity(&self) -> RunIdentity {
        let log = self.log.as_ref().and_then(Hash::digits).unwrap_or_default();
        let parts = [self.dir.as_str(), self.command.as_str(), log];
        RunIdentity(Hash::of(parts.join("\0").as_bytes()))
    }

    /// What to type at the project's root to run it again.
    pub fn command_line(&self) -> String {
        in_folder(&self.dir, &self.command)
    }

    pub fn is_same_command(&self, other: &Self) -> bool {
        self.command == other.command && self.dir == other.dir
    }

    /// Whether the run is of this kind, or is a task that was seen to run a check of this kind.
    pub fn holds(&self, kind: RunKind) -> bool {
        self.kind == kind || self.includes.contains(&kind)
    }

    /// Of a look at CI, the services whose checks failed or were pending.
    pub fn services_not_green(&self) -> &[String] {
        self.workflow.as_ref().map_or(&[], |it| &it.not_green)
    }

    /// How many tests failed, if any did and the output tells.
    pub fn failure_count(&self) -> Option<u32> {
        let named = u32::try_from(self.failures.len()).unwrap_or(u32::MAX);
        let count = self.failed.unwrap_or(named);
        (self.outcome == Outcome::Failed && count > 0).then_some(count)
    }

    /// Whether the run passed, or failed only in tests that fail without the session's change too.
    pub fn passes_but_for(&self, old_failures: &OldFailures) -> bool {
        match self.outcome {
            Outcome::Passed => true,
            Outcome::Failed => old_failures.cover_all_failures_of(self),
            Outcome::Unknown => false,
        }
    }
}

/// The line that runs `command` in `dir`, from the folder above.
pub fn in_folder(dir: &str, command: &str) -> String {
    match shlex::try_quote(dir) {
        Ok(quoted) if !dir.is_empty() => format!("cd {quoted} && {command}"),
        _ => command.to_owned(),
    }
}
