//! A command line, and what the shell reader knows of it.

use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::language::Language;

/// One simple command, as one would type it again: without `cd`, pipes and redirections.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CommandLine {
    text: String,
    /// Read on first use and never stored, so the runs of an old journal have every fact that new
    /// ones have.
    #[serde(skip)]
    facts: OnceLock<Box<CommandFacts>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CommandFacts {
    /// The first word, such as the `uv` of `uv run pytest`.
    pub launcher: String,
    /// The program behind all wrappers, such as the `pytest` of `uv run pytest`.
    pub program: String,
    pub source: RunSource,
    /// The only language whose files the program reads.
    pub language: Option<Language>,
    /// The language of the package whose task this is. The task's tests are in it, but a linter may
    /// read anything.
    pub package_language: Option<Language>,
    /// A task or a script, which may start any tool.
    pub is_task: bool,
    /// A task or a script whose name does not say which checks it runs: `make ci`, `./run.sh`,
    /// `tox`.
    pub is_umbrella: bool,
    /// An interpreter runs code that is not named as a check: `python -m mockdata`,
    /// `bun run src/cli.ts doctor`.
    pub is_an_application: bool,
    /// An interpreter runs code from the command line or from its input: `python -c '…'`,
    /// `node - <<END`.
    pub has_inline_code: bool,
    /// A runner that compiles the code first, so that a run without tests is still a build.
    pub compiles_first: bool,
    /// A build tool that runs linters as plugins, and prints nothing of one that finds nothing.
    pub may_lint: bool,
    /// As in `sh e2e-login.sh`, `tests/menu.sh` or `./app --self-test`.
    pub is_test_script: bool,
    /// A runner was told to run only some tests, by a name or a file.
    pub is_selection: bool,
    /// A runner was given files of tests, one or several. They may be all that the project has.
    pub names_only_test_files: bool,
    /// The command names the files, folders or packages to work on, and they are not all of the
    /// project.
    pub is_narrowed: bool,
    /// The command names end-to-end tests, or a runner that drives a browser.
    pub is_end_to_end: bool,
    pub stage: Option<Stage>,
}

/// Who made a run's result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RunSource {
    #[default]
    Shell,
    /// A look at what the project's CI made of a commit.
    Ci,
    /// `harness check`.
    Harness,
    /// A tool of the host, such as an editor's diagnostics.
    Tool,
}

/// The part that a command plays where code has to be loaded into a platform before anything can
/// check it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Puts the files into the platform.
    Load,
    /// Compiles the loaded modules.
    Modules,
    /// Checks the loaded configuration, and none of its modules.
    Metadata,
    Tests,
    Other,
    /// Reads the files where they lie, and so says nothing of the platform.
    Analysis,
}

impl Stage {
    /// Whether the command looks at what was last loaded, and not at the files.
    pub fn needs_a_load(self) -> bool {
        matches!(self, Self::Modules | Self::Metadata | Self::Tests)
    }
}

impl CommandLine {
    /// For the shell reader, which knows how to `read` the line.
    pub fn facts_by(&self, read: fn(&str) -> CommandFacts) -> &CommandFacts {
        self.facts.get_or_init(|| Box::new(read(&self.text)))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl<Text: Into<String>> From<Text> for CommandLine {
    fn from(text: Text) -> Self {
        Self {
            text: text.into(),
            facts: OnceLock::new(),
        }
    }
}

impl Deref for CommandLine {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq for CommandLine {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl PartialEq<str> for CommandLine {
    fn eq(&self, other: &str) -> bool {
        self.text == other
    }
}

impl PartialEq<&str> for CommandLine {
    fn eq(&self, other: &&str) -> bool {
        self.text == *other
    }
}

impl fmt::Debug for CommandLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(out)
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}
