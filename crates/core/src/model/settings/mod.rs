//! The settings in force, already merged and checked. Where they come from is not known here.
//! The doc comments on fields are also the descriptions in the JSON Schema.

mod glob;
mod onec;
#[cfg(test)]
mod schema_tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::glob::{CompiledGlob, glob_fault};
pub use self::onec::{Analyzer, CodeLevel, Engine, Sentinel};
use super::class::Class;
use super::run::{self, RunKind};

/// The settings of harness, as written in `.claude/harness.toml`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    pub messages: Messages,
    pub prestep: Prestep,
    pub gate: Gate,
    pub stop_verify: StopVerify,
    pub volume: Volume,
    pub complexity: Complexity,
    pub archetypes: Archetypes,
    pub tests: Tests,
    pub prove: Prove,
    pub analyzer: Analyzer,
    pub sentinel: Sentinel,
    /// The project's own checks.
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
    /// Commands and tools of the user's own that count as runs.
    #[serde(rename = "run")]
    pub runs: Vec<CustomRun>,
    /// The level of a rule by its id, where the project wants another than the rule's own.
    pub rules: BTreeMap<String, Level>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl Settings {
    pub fn level_of(&self, rule: &str) -> Option<Level> {
        self.rules
            .iter()
            .find(|(key, _)| names_rule(key, rule))
            .map(|(_, level)| *level)
    }
}

/// A key of `[rules]` may leave out the `qg:`, which TOML would need quotes for.
pub fn names_rule(key: &str, rule: &str) -> bool {
    key.eq_ignore_ascii_case(rule) || key.eq_ignore_ascii_case(rule.trim_start_matches("qg:"))
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Messages {
    /// The language of notices, findings, `status`, `log` and `report`. `auto` follows the person's
    /// prompts.
    pub language: LanguageChoice,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum LanguageChoice {
    #[default]
    Auto,
    En,
    Ru,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Prestep {
    /// Suggest `harness init` in a repository that is not set up.
    pub harness_check: bool,
    /// Name the session's role after the first prompt.
    pub role_hint: bool,
}

impl Default for Prestep {
    fn default() -> Self {
        Self {
            harness_check: true,
            role_hint: true,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Gate {
    /// Unset means `strict` for 1C files and `auto` for all others.
    pub mode: Option<Mode>,
    /// How many Stops may be blocked in one turn.
    pub max_blocks: u32,
    /// A change of at most this many lines, added and removed, may be only told where it was not
    /// run. 0 switches that off.
    pub small_change: usize,
    /// From this class up, a finished verifier or `harness release --evidence` is needed.
    #[cfg_attr(test, schemars(with = "Option<String>", extend("enum" = ["C0", "C1", "C2", "C3", null])))]
    pub verifier_from: Option<Class>,
    /// When a change must have passed what its depth needs: any run at C1, and from C2 every
    /// required check in full.
    pub full_checks: FullChecks,
    /// Globs for the files whose changes are only told, and never sent back.
    pub advise: Vec<String>,
    /// Globs for the files that are not code at all.
    pub ignore: Vec<String>,
}

impl Gate {
    pub fn advises(&self, path: &str) -> bool {
        !self.advise.is_empty() && glob::selects(&self.advise, path)
    }

    pub fn ignores(&self, path: &str) -> bool {
        !self.ignore.is_empty() && glob::selects(&self.ignore, path)
    }
}

/// From the loosest to the strictest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FullChecks {
    #[default]
    Off,
    Push,
    Stop,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            mode: None,
            max_blocks: 3,
            small_change: 10,
            verifier_from: None,
            full_checks: FullChecks::Off,
            advise: Vec::new(),
            ignore: Vec::new(),
        }
    }
}

/// From the loosest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Off,
    Advise,
    Auto,
    Strict,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct StopVerify {
    /// Judge reports also where the gate does not cover the project.
    pub enabled: bool,
}

impl Default for StopVerify {
    fn default() -> Self {
        Self { enabled: true }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Volume {
    /// A change of more lines than this is at least C2.
    pub c1_max_lines: usize,
    /// A change of more files than this is at least C2.
    pub c1_max_files: usize,
    /// A change of more lines than this is C3.
    pub c2_max_lines: usize,
    /// A change of more files than this is C3.
    pub c2_max_files: usize,
}

impl Default for Volume {
    fn default() -> Self {
        Self {
            c1_max_lines: 40,
            c1_max_files: 1,
            c2_max_lines: 600,
            c2_max_files: 15,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Complexity {
    /// A changed function nested this deep, or deeper, is complex.
    pub max_nesting: usize,
    /// A changed function longer than this is complex.
    pub max_method_lines: usize,
    /// A changed function with this many parameters, or more, is complex.
    pub max_params: usize,
}

impl Default for Complexity {
    fn default() -> Self {
        Self {
            max_nesting: 4,
            max_method_lines: 120,
            max_params: 7,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Archetypes {
    /// Risky kinds of code, beside the built-in ones.
    pub custom: Vec<CustomArchetype>,
}

/// Has a name and markers, or extends a built-in archetype.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
#[cfg_attr(test, schemars(extend("anyOf" = [{"required": ["name", "markers"]}, {"required": ["extends"]}])))]
pub struct CustomArchetype {
    /// Its label in messages and evidence. By default, that of `extends`.
    pub name: String,
    /// Pieces of text to look for in the changed code and in its path.
    pub markers: Vec<String>,
    /// The least level of the code layer.
    pub min_code: CodeLevel,
    /// The least level of the architecture layer.
    #[cfg_attr(test, schemars(range(min = 1, max = 3)))]
    pub min_arch: Option<u8>,
    /// A built-in archetype that gets these markers, and whose levels these may only raise.
    pub extends: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Tests {
    /// Globs for the files that are tests, beside those known by their names.
    pub paths: Vec<String>,
}

impl Tests {
    /// Whether `paths` names this file, given from the project's root.
    pub fn covers(&self, path: &str) -> bool {
        !self.paths.is_empty() && glob::selects(&self.paths, path)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Prove {
    /// How a trial is kept away from the project.
    pub isolation: Isolation,
    /// More folders that a trial may write to, as absolute paths or from `~/`.
    pub writable: Vec<String>,
}

/// Each is the most that is tried: a system that lacks one gets the next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Isolation {
    #[default]
    Overlay,
    GuardedCopy,
    Copy,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
#[cfg_attr(test, schemars(extend("required" = ["run"])))]
pub struct Check {
    /// Its label in messages and evidence. By default, the command.
    pub name: String,
    /// The shell command.
    pub run: String,
    /// The folder that it runs in, from the project's root. By default, the root.
    pub dir: String,
    /// Other commands that count as the same check, such as a `make` target that wraps it.
    pub also: Vec<String>,
    /// Globs for the files that it checks. None means every file.
    pub paths: Vec<String>,
    /// Whether the gate asks for it. If not, only `harness check` runs it.
    pub required: bool,
    /// The seconds after which `harness check` stops it.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub timeout: u64,
}

impl Default for Check {
    fn default() -> Self {
        let (name, run, dir, also, paths) = Default::default();
        Self {
            name,
            run,
            dir,
            also,
            paths,
            required: true,
            timeout: 600,
        }
    }
}

impl Check {
    /// Whether the check is one package's, run in that package's folder.
    pub fn has_own_folder(&self) -> bool {
        !self.dir.is_empty() || self.run.starts_with("cd ")
    }

    /// What to type at the project's root to run the check.
    pub fn command_line(&self) -> String {
        run::in_folder(&self.dir, &self.run)
    }

    pub fn command_lines(&self) -> impl Iterator<Item = String> {
        std::iter::once(&self.run)
            .chain(&self.also)
            .map(|command| run::in_folder(&self.dir, command))
    }

    /// Whether the check is for this file, given from the project's root.
    pub fn covers(&self, path: &str) -> bool {
        glob::selects(&self.paths, path)
    }
}

/// One of `command` and `tool` is set.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
#[cfg_attr(test, schemars(extend("oneOf" = [{"required": ["command"]}, {"required": ["tool"]}])))]
pub struct CustomRun {
    /// The first words of a command line.
    pub command: Option<String>,
    /// A tool's name, in which `*` stands for any text.
    pub tool: Option<String>,
    /// What it counts as. Only `test` backs a report that the tests pass.
    #[cfg_attr(test, schemars(with = "String"))]
    #[cfg_attr(test, schemars(extend("enum" = ["test", "build", "type-check", "lint", "program", "request", "browser", "verifier"])))]
    pub kind: RunKind,
}

impl Default for CustomRun {
    fn default() -> Self {
        Self {
            command: None,
            tool: None,
            kind: RunKind::Program,
        }
    }
}

/// The sections of the settings that a stamp can name, in the order in which it names them.
pub const STAMP_SECTIONS: [&str; 5] =
    ["analyzer", "volume", "complexity", "archetypes", "sentinel"];
