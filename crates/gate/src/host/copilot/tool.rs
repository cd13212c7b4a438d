//! Copilot's tools. A payload has them under Claude Code's names, and a transcript under their own.

use harness_core::model::call::{
    Action, Call, Dialect, Ending, Finish, Notification, Patch, Status,
};
use harness_core::model::path;
use serde_json::Value;

use super::vs_code;
use crate::host::edits;
use crate::host::json::{any_text, number_after, text};

pub const NOTICE: &str = "<system_notification>";
/// The tool with which the model ends its work in autopilot. Its `summary` is the report.
pub const REPORT: &str = "task_complete";
/// How the prompt begins with which autopilot asks for that call.
pub const NUDGE: &str = "You have not yet marked the task as complete";

/// `answer` is whether the tool worked, and what the model was told.
pub fn calls(
    id: &str,
    name: &str,
    input: &Value,
    cwd: &str,
    answer: Option<(bool, &str)>,
) -> Vec<Call> {
    if let Some(actions) = vs_code::actions(name, input, cwd) {
        let ending = match answer {
            None => Ending::Cut,
            Some((false, _)) => Ending::Refused,
            Some((true, words)) => vs_code::ending(name, input, words),
        };
        return edits::calls(id, cwd, actions, &ending);
    }
    let actions = cli_actions(name, input, cwd);
    let ending = match (actions.first(), answer) {
        (_, None) => Ending::Cut,
        (Some(Action::Tool { .. }), Some((false, words))) => {
            Ending::of(Status::Failure(None), words)
        }
        (_, Some((false, _))) => Ending::Refused,
        (Some(Action::Shell { .. }), Some((true, words))) => command_ending(words),
        (_, Some((true, words))) => Ending::of(Status::Success, words),
    };
    edits::calls(id, cwd, actions, &ending)
}

fn cli_actions(name: &str, input: &Value, cwd: &str) -> Vec<Action> {
    let file = any_text(input, &["path", "file_path"]);
    let command = text(&input["command"]).to_owned();
    match name.to_lowercase().as_str() {
        "bash" if !path::is_windows(cwd) => vec![Action::Shell {
            command,
            dialect: Dialect::Posix,
        }],
        "bash" | "powershell" => vec![Action::Shell {
            command,
            dialect: Dialect::PowerShell,
        }],
        "edit" | "apply_patch" if file.is_empty() => edits::actions(edits::of_patch(
            input
                .as_str()
                .unwrap_or(any_text(input, &["input", "patch"])),
        )),
        "edit" => {
            let replacement = edits::replacement(text(&input["old_str"]), text(&input["new_str"]));
            vec![Action::Edit(edits::edit(
                file,
                Patch::Replace(vec![replacement]),
            ))]
        }
        "write" | "create" => vec![Action::Edit(edits::created(
            file,
            text(&input["file_text"]).to_owned(),
        ))],
        "agent" | "task" => {
            let agent_type = text(&input["agent_type"]).to_owned();
            let task = text(&input["description"]).to_owned();
            vec![Action::Delegate { agent_type, task }]
        }
        // An MCP tool is named `SERVER-TOOL`.
        _ => {
            let name = name
                .rsplit_once('-')
                .map_or(name.to_owned(), |(server, tool)| {
                    format!("mcp__{server}__{tool}")
                });
            vec![Action::Tool {
                name,
                input: input.to_string(),
            }]
        }
    }
}

/// The last line of a command's result gives its exit status, or the id of its running shell.
fn command_ending(words: &str) -> Ending {
    let (output, last) = words.trim_end().rsplit_once('\n').unwrap_or(("", words));
    let last = if last.starts_with('<') { last } else { "" };
    match (
        Ending::exited(number_after(last, "with exit code "), output),
        shell_id(last),
    ) {
        (Ending::Finished(finish), _) => {
            let notice = output
                .strip_prefix("Output too large")
                .and_then(|rest| rest.lines().next());
            Ending::Finished(Finish {
                spill: notice.and_then(|line| Some(line.split_once("Saved to: ")?.1.to_owned())),
                ..finish
            })
        }
        (_, Some(task)) => Ending::Background { task },
        (unknown, None) => unknown,
    }
}

fn shell_id(line: &str) -> Option<String> {
    let (_, rest) = line.rsplit_once("shellId: ")?;
    rest.split([' ', '>', ')']).next().map(str::to_owned)
}

pub fn is_poll(name: &str) -> bool {
    matches!(
        name,
        "read_bash" | "write_bash" | "read_powershell" | "write_powershell"
    )
}

/// The end of a background command, if the result of a poll shows one.
pub fn polled(words: &str) -> Vec<Notification> {
    let ending = command_ending(words);
    match (shell_id(words), &ending) {
        (Some(task), Ending::Finished(_)) => vec![Notification {
            task,
            call_id: None,
            ending,
        }],
        _ => Vec::new(),
    }
}

pub fn notified(notice: &str) -> Vec<Notification> {
    notice.lines().filter_map(notification_in).collect()
}

fn notification_in(line: &str) -> Option<Notification> {
    let code = number_after(line, "exit code ")?;
    Some(Notification {
        task: shell_id(line)?,
        call_id: None,
        ending: Ending::exited(Some(code), ""),
    })
}
