//! Codex's tools, which payloads and transcripts spell alike.

use harness_core::model::call::{Action, Call, Dialect, Edit, Ending, Patch, Status};
use harness_core::model::path;
use serde_json::Value;

use crate::host::edits;
use crate::host::json::{self, any_text, items, text};

pub fn is_shell(tool: &str) -> bool {
    matches!(tool, "Bash" | "exec_command" | "shell" | "shell_command")
}

pub fn calls(id: &str, tool: &str, input: &Value, cwd: &str, ending: &Ending) -> Vec<Call> {
    let actions = if tool == "apply_patch" {
        let patch = input
            .as_str()
            .unwrap_or(any_text(input, &["command", "input"]));
        edits::actions(edits::of_patch(patch))
    } else if is_shell(tool) {
        vec![shell(input.get("cmd").unwrap_or(&input["command"]), cwd)]
    } else {
        vec![Action::Tool {
            name: tool.to_owned(),
            input: input.to_string(),
        }]
    };
    edits::calls(id, cwd, actions, ending)
}

/// `command` is a shell line, or a list of words such as `["bash", "-lc", LINE]`.
fn shell(command: &Value, cwd: &str) -> Action {
    let words: Vec<&str> = items(command).iter().map(text).collect();
    let (command, dialect) = match words[..] {
        [] if path::is_windows(cwd) => (text(command).to_owned(), Dialect::PowerShell),
        [] => (text(command).to_owned(), Dialect::Posix),
        [_, "-lc" | "-c", line] => (line.to_owned(), Dialect::Posix),
        [.., "-Command", line] => (line.to_owned(), Dialect::PowerShell),
        _ => (shlex::try_join(words).unwrap_or_default(), Dialect::Posix),
    };
    Action::Shell { command, dialect }
}

/// The edits of a finished patch. A patch that failed made none.
pub fn edits_made(item: &Value) -> Vec<Edit> {
    let mut made = Vec::new();
    if item["status"] != "completed" && item["success"] != true {
        return made;
    }
    for (file, change) in item["changes"].as_object().into_iter().flatten() {
        match text(&change["type"]) {
            "add" => made.push(edits::created(file, text(&change["content"]).to_owned())),
            "delete" => made.push(edits::edit(file, Patch::Deleted)),
            _ => made.extend(edits::updated(
                file,
                text(&change["unified_diff"]),
                change["move_path"].as_str(),
            )),
        }
    }
    made
}

pub fn command_ending(item: &Value) -> Ending {
    if item["status"] == "declined" {
        return Ending::Refused;
    }
    Ending::exited(item["exit_code"].as_i64(), text(&item["aggregated_output"]))
}

pub fn tool_ending(answer: &Value) -> Ending {
    let status = if answer["isError"] == true {
        Status::Failure(None)
    } else {
        Status::Success
    };
    Ending::of(status, &json::words(answer))
}
