//! Which hook runs at which event, and the shell line that starts it. Settings and the plugin share this table.

use crate::host::wiring::{INSTALL_COMMAND, Wire};
use serde_json::{Value, json};

/// What the agent may run unasked: the look at the gate, and the honest way out of it.
pub const PERMISSIONS: [&str; 2] = ["Bash(harness status:*)", "Bash(harness defer:*)"];

/// Names what is left out, so that a new tool, or one that `[[run]]` names, is seen without rewiring.
const ALL_BUT_READERS: &str = "^(?!(Read|Grep|Glob|LS|TodoWrite|WebSearch|ToolSearch)$)";

const WRITERS: &str = "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell";

/// The event, the hook, and the tools that it is for.
const TABLE: &[(&str, &str, Option<&str>)] = &[
    ("SessionStart", "prestep", None),
    ("UserPromptSubmit", "prestep", None),
    ("PreToolUse", "plan-check", Some(WRITERS)),
    ("PostToolUse", "gate-arm", Some(ALL_BUT_READERS)),
    ("PostToolUseFailure", "gate-arm", Some(ALL_BUT_READERS)),
    ("Stop", "gate-check", None),
    ("SessionEnd", "prestep", None),
];

/// The entry in the list of its event.
pub fn group(wire: &Wire) -> Value {
    // What the person sees while the hook runs.
    let label = format!("harness {}", wire.hook);
    let hooks = json!([{ "type": "command", "command": wire.command, "statusMessage": label }]);
    match &wire.matcher {
        Some(matcher) => json!({ "matcher": matcher, "hooks": hooks }),
        None => json!({ "hooks": hooks }),
    }
}

/// The hooks as this version wires them.
pub fn wires() -> Vec<Wire> {
    let wire = |&(event, hook, matcher): &(&str, &str, Option<&str>)| Wire {
        event: event.to_owned(),
        hook: hook.to_owned(),
        matcher: matcher.map(str::to_owned),
        command: command(event, hook),
    };
    TABLE.iter().map(wire).collect()
}

/// `hash` is a builtin, so the test costs no process. Without the binary the line drains its input, since the
/// client reports a closed pipe, and exits 0.
fn command(event: &str, hook: &str) -> String {
    let host = if event == "Stop" { " --host claude" } else { "" };
    let line = format!(r#"hash harness 2>&- && exec harness {hook}{host}; : "$(cat)""#);
    // The client does not always show a notice from SessionStart.
    if event != "UserPromptSubmit" {
        return line;
    }
    let notice = json!({ "systemMessage": format!(
        "harness is not on the PATH, so its hooks are off. To install it, run `{INSTALL_COMMAND}` in a checkout of harness."
    )});
    let folder = r#"d="${XDG_STATE_HOME:-$HOME/.local/state}/harness/missing""#;
    let first_time = r#"mkdir -p "$d" 2>&- && mkdir "$d/${CLAUDE_CODE_SESSION_ID:-$PPID}" 2>&-"#;
    format!("{line}; {folder}; {first_time} && echo '{notice}'; exit 0")
}

#[cfg(test)]
mod tests {
    use crate::host::claude::tool::is_inert;

    #[test]
    fn only_tools_that_change_and_run_nothing_are_left_out() {
        let names = super::ALL_BUT_READERS.strip_prefix("^(?!(").and_then(|rest| rest.strip_suffix(")$)"));
        assert!(names.unwrap().split('|').all(is_inert));
    }
}
