//! Cursor's tools.

use harness_core::model::call::{Action, Call, Dialect, Ending, Patch, Replacement};
use harness_core::model::path;
use serde_json::Value;

use crate::host::edits;
use crate::host::json::{any_text, text};

pub fn replacement(input: &Value) -> Replacement {
    Replacement {
        all: input["replace_all"] == true,
        ..edits::replacement(text(&input["old_string"]), text(&input["new_string"]))
    }
}

pub fn calls(id: &str, name: &str, input: &Value, cwd: &str, ending: &Ending) -> Vec<Call> {
    let cwd = path::join(cwd, any_text(input, &["working_directory", "cwd"]));
    let actions = match name {
        "Shell" => {
            let dialect = if path::is_windows(&cwd) {
                Dialect::PowerShell
            } else {
                Dialect::Posix
            };
            vec![Action::Shell {
                command: text(&input["command"]).to_owned(),
                dialect,
            }]
        }
        "Write" => edit(
            input,
            Patch::Whole(any_text(input, &["contents", "content"]).to_owned()),
        ),
        "StrReplace" => edit(input, Patch::Replace(vec![replacement(input)])),
        "Delete" => edit(input, Patch::Deleted),
        "ApplyPatch" => edits::actions(edits::of_patch(text(input))),
        "Task" | "Subagent" => {
            let agent_type = text(&input["subagent_type"]).to_owned();
            let task = text(&input["description"]).to_owned();
            vec![Action::Delegate { agent_type, task }]
        }
        // The editor's diagnostics, which are a compiler's where it has one.
        "ReadLints" => tool("mcp__editor__diagnostics".to_owned(), input),
        "CallMcpTool" => tool(
            format!(
                "mcp__{}__{}",
                text(&input["server"]),
                text(&input["toolName"])
            ),
            &input["arguments"],
        ),
        _ => tool(name.replacen("MCP:", "mcp__server__", 1), input),
    };
    edits::calls(id, &cwd, actions, ending)
}

fn edit(input: &Value, patch: Patch) -> Vec<Action> {
    let file = any_text(input, &["path", "file_path"]);
    vec![Action::Edit(edits::edit(file, patch))]
}

fn tool(name: String, input: &Value) -> Vec<Action> {
    vec![Action::Tool {
        name,
        input: input.to_string(),
    }]
}
