//! How a host is made to call the hooks.

use std::path::{Path, PathBuf};

use harness_core::model::call::Dialect;
use harness_core::read::json_edit;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::script::{Script, ScriptStage};
use super::settings;

pub const INSTALL_COMMAND: &str = "cargo install --locked --path .";

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SettingsScope {
    Project,
    /// The project's, but out of version control.
    Local,
    User,
}

pub trait Wiring {
    /// The file that holds the hooks; `None` if the host has none for this scope, or the user has
    /// no home.
    fn settings_file(&self, root: &Path, scope: SettingsScope) -> Option<PathBuf>;
    /// The hooks as this version wires them.
    fn wires(&self, scope: SettingsScope) -> Vec<Wire>;
    /// The hook as an item in the list of its event.
    fn entry(&self, wire: &Wire) -> Value;
    /// Files and folders by which a project shows that the host is used in it.
    fn signs(&self) -> &'static [&'static str];
    /// What the person has to do by hand before the hooks run.
    fn to_trust(&self) -> Option<&'static str>;
    fn script(&self, stage: ScriptStage) -> Box<dyn Script>;

    /// What a new settings file holds besides our hooks.
    fn blank_settings(&self) -> Value {
        json!({})
    }

    fn parse_settings(&self, text: &str) -> anyhow::Result<Value> {
        Ok(json_edit::parse(text)?)
    }

    /// What the agent may run unasked.
    fn permissions(&self) -> &'static [&'static str] {
        &[]
    }

    /// The shell that runs a hook's line on this machine.
    fn hook_shell(&self) -> Dialect {
        if cfg!(windows) {
            Dialect::PowerShell
        } else {
            Dialect::Posix
        }
    }

    /// Finds our hooks wherever the host would, for the project at `root`.
    fn survey(&self, root: &Path) -> HookSurvey {
        settings::survey(self, root)
    }

    /// The settings of the host that keep any of the `wired` hooks from running.
    fn switched_off(&self, _root: &Path, _wired: &[Wired]) -> Vec<OffSwitch> {
        Vec::new()
    }

    /// A setting that switches hooks off by the host's documents, but not in the version that we
    /// tried.
    fn doubtful_switch(&self, _root: &Path) -> Option<OffSwitch> {
        None
    }
}

/// The event, the hook, and the tools that it is for.
pub type Table = &'static [(&'static str, &'static str, Option<&'static str>)];

/// The wires of a host that needs to be named to each hook. `line` makes a shell line of a hook's
/// arguments.
pub fn wires(
    table: Table,
    host: &str,
    scope: SettingsScope,
    line: fn(&str) -> String,
) -> Vec<Wire> {
    let mut wires = Vec::new();
    for &(event, hook, matcher) in table {
        // A host may run both the user's and the project's copy of a line. With different names,
        // the two Stop commands can agree on which one answers.
        let name = if (hook, scope) == ("gate-check", SettingsScope::User) {
            "stop-verify"
        } else {
            hook
        };
        wires.push(Wire {
            event: event.to_owned(),
            hook: hook.to_owned(),
            matcher: matcher.map(str::to_owned),
            command: line(&format!("{name} --host {host}")),
        });
    }
    wires
}

/// One hook at one event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wire {
    pub event: String,
    pub hook: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matcher: Option<String>,
    pub command: String,
}

impl Wire {
    /// The arguments that the hook's line passes to `harness`.
    pub fn arguments(&self) -> &str {
        let start = self.command.find(&self.hook);
        let Some(start) = start.or(self.command.find("stop-verify")) else {
            return &self.hook;
        };
        let rest = &self.command[start..];
        rest.split([';', '&', '|']).next().unwrap_or(rest)
    }

    /// Whether the gate still works without this hook, though less well.
    pub fn is_optional(&self) -> bool {
        self.event.eq_ignore_ascii_case("SessionEnd")
    }

    /// The item for a host that groups its hooks by their matcher.
    pub fn group(&self, hook: Value) -> Value {
        match &self.matcher {
            Some(matcher) => json!({ "matcher": matcher, "hooks": [hook] }),
            None => json!({ "hooks": [hook] }),
        }
    }
}

/// What we put into one settings file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Additions {
    pub hooks: Vec<Wire>,
    pub permissions: Vec<String>,
    /// JSON pointers to the objects and lists that we created, parents first. The empty one is the
    /// file.
    pub containers: Vec<String>,
    /// Set if the file was there, but held no setting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<EmptySettings>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EmptySettings {
    /// Nothing but white space and comments.
    Blank,
    EmptyObject,
}

#[derive(Default)]
pub struct HookSurvey {
    pub wired: Vec<Wired>,
    /// Settings files that cannot be read, each with the cause.
    pub unreadable: Vec<(PathBuf, String)>,
    /// What the settings put into the hooks' environment, as far as it bears on ours.
    pub variables: Vec<(String, String)>,
}

/// A setting that switches hooks off.
#[derive(Debug, PartialEq)]
pub struct OffSwitch {
    pub file: PathBuf,
    pub key: String,
}

/// One of our hooks, as a file wires it.
pub struct Wired {
    pub file: PathBuf,
    pub wire: Wire,
    /// The hook's command with real folders in place of variables, because the variables have other
    /// values in a scratch session.
    pub runnable: String,
    /// The host runs it even if another file wires the very same command.
    pub runs_apart: bool,
    /// The host does not wait for it, so it can neither block nor add context.
    pub detached: bool,
    /// The tools without which the gate is blind, and that its matcher leaves out.
    pub blind_to: Vec<&'static str>,
}
