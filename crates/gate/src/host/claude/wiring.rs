//! Which hook runs at which event, and the shell line that starts it. Settings and the plugin share
//! this table.

use std::path::{Path, PathBuf};

use harness_core::model::call::Dialect;
use serde_json::{Value, json};

use super::{Claude, script, survey};
use crate::host::json::items;
use crate::host::script::{Script, ScriptStage};
use crate::host::wiring::{HookSurvey, OffSwitch, SettingsScope, Table, Wire, Wired, Wiring};
use crate::host::{settings, start_line};
use crate::sys::process;

pub const SHARED_FILE: &str = "settings.json";
pub const LOCAL_FILE: &str = "settings.local.json";

/// The commands that the agent may run without asking: they show the gate, defer a check and record
/// a review. None of them starts a command of the project or releases a file.
const PERMISSIONS: [&str; 3] = [
    "Bash(harness status:*)",
    "Bash(harness defer:*)",
    "Bash(harness verify:*)",
];

/// The matcher lists the tools that are left out, so that a new tool, or one that `[[run]]` names,
/// is seen without rewiring.
const ALL_BUT_READERS: &str = "^(?!(Read|Grep|Glob|LS|TodoWrite|WebSearch|ToolSearch)$)";

const WRITERS: &str = "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell";

const TABLE: Table = &[
    ("SessionStart", "prestep", None),
    ("UserPromptSubmit", "prestep", None),
    ("PreToolUse", "plan-check", Some(WRITERS)),
    ("PostToolUse", "gate-arm", Some(ALL_BUT_READERS)),
    ("PostToolUseFailure", "gate-arm", Some(ALL_BUT_READERS)),
    ("Stop", "gate-check", None),
    ("SessionEnd", "prestep", None),
];

impl Wiring for Claude {
    fn settings_file(&self, root: &Path, scope: SettingsScope) -> Option<PathBuf> {
        match scope {
            SettingsScope::Project => Some(root.join(".claude").join(SHARED_FILE)),
            SettingsScope::Local => Some(root.join(".claude").join(LOCAL_FILE)),
            SettingsScope::User => Some(super::user_folder()?.join(SHARED_FILE)),
        }
    }

    fn wires(&self, _: SettingsScope) -> Vec<Wire> {
        wires()
    }

    fn entry(&self, wire: &Wire) -> Value {
        let label = format!("harness {}", wire.hook);
        wire.group(json!({ "type": "command", "command": wire.command, "statusMessage": label }))
    }

    fn signs(&self) -> &'static [&'static str] {
        &["CLAUDE.md"]
    }

    fn to_trust(&self) -> Option<&'static str> {
        None
    }

    fn script(&self, stage: ScriptStage) -> Box<dyn Script> {
        Box::new(script::ClaudeScript { stage, serial: 0 })
    }

    fn permissions(&self) -> &'static [&'static str] {
        &PERMISSIONS
    }

    fn hook_shell(&self) -> Dialect {
        if process::has_sh() {
            Dialect::Posix
        } else {
            Dialect::PowerShell
        }
    }

    fn survey(&self, root: &Path) -> HookSurvey {
        survey::survey(root)
    }

    fn switched_off(&self, root: &Path, _: &[Wired]) -> Vec<OffSwitch> {
        survey::switched_off(root)
    }
}

/// Whether the settings start `hook` at `event`, for no fewer tools than we wire it for.
pub fn is_wired_in_full(file: &Value, event: &str, hook: &str) -> bool {
    let ours = TABLE
        .iter()
        .find(|(our_event, our_hook, _)| *our_event == event && *our_hook == hook)
        .and_then(|(_, _, matcher)| *matcher);
    items(&file["hooks"][event]).iter().any(|group| {
        let theirs = group["matcher"]
            .as_str()
            .filter(|matcher| !matches!(*matcher, "" | "*"));
        (theirs.is_none() || theirs == ours)
            && items(&group["hooks"])
                .iter()
                .any(|entry| settings::starts(entry, hook))
    })
}

/// The hooks as this version wires them.
pub fn wires() -> Vec<Wire> {
    // Both scopes get the project's lines: Claude Code runs a line once, however many files hold
    // it.
    crate::host::wiring::wires(TABLE, "claude", SettingsScope::Project, start_line::plain)
}

#[cfg(test)]
mod tests {
    use crate::host::claude::tool::is_inert;

    #[test]
    fn only_tools_that_change_and_run_nothing_are_left_out() {
        let names = super::ALL_BUT_READERS
            .strip_prefix("^(?!(")
            .and_then(|rest| rest.strip_suffix(")$)"));
        assert!(names.unwrap().split('|').all(is_inert));
    }
}
