//! Gemini's tools, which payloads and transcripts spell alike.

use harness_core::model::call::{
    Action, Call, Dialect, Edit, Ending, Finish, Notification, Original, Patch, Replacement, Status,
};
use serde_json::Value;

use crate::host::edits;
use crate::host::json::{any_text, number_after, text};

/// The only tool that shows how a background command ended.
pub const LIST: &str = "list_background_processes";

pub struct ToolAnswer<'a> {
    /// What the model was told.
    pub words: &'a str,
    pub display: &'a Value,
    pub is_error: bool,
}

pub fn calls(
    id: &str,
    name: &str,
    input: &Value,
    cwd: &str,
    answer: Option<&ToolAnswer>,
) -> Vec<Call> {
    let display = answer.map_or(&Value::Null, |answer| answer.display);
    let action = match name {
        "run_shell_command" => shell(input),
        "write_file" => edit(
            input,
            display,
            Patch::Whole(text(&input["content"]).to_owned()),
        ),
        "replace" => {
            let replacement =
                edits::replacement(text(&input["old_string"]), text(&input["new_string"]));
            edit(
                input,
                display,
                Patch::Replace(vec![Replacement {
                    all: input["allow_multiple"] == true,
                    ..replacement
                }]),
            )
        }
        "invoke_agent" => Action::Delegate {
            agent_type: text(&input["agent_name"]).to_owned(),
            task: String::new(),
        },
        // An MCP tool is named `mcp_SERVER_TOOL`.
        _ => {
            let parts = name
                .strip_prefix("mcp_")
                .and_then(|rest| rest.split_once('_'));
            let name = parts.map_or(name.to_owned(), |(server, tool)| {
                format!("mcp__{server}__{tool}")
            });
            Action::Tool {
                name,
                input: input.to_string(),
            }
        }
    };
    let ending = match (&action, answer) {
        (_, None) => Ending::Cut,
        (Action::Shell { .. }, Some(answer)) => command_ending(answer),
        (Action::Edit(_), Some(ToolAnswer { is_error: true, .. })) => Ending::Refused,
        (_, Some(answer)) if answer.is_error => Ending::of(Status::Failure(None), answer.words),
        (_, Some(answer)) => Ending::of(Status::Success, answer.words),
    };
    edits::calls(id, cwd, vec![action], &ending)
}

fn edit(input: &Value, display: &Value, patch: Patch) -> Action {
    let original = if display["isNewFile"] == true {
        Original::Absent
    } else if let Some(content) = display["originalContent"].as_str() {
        Original::Text(content.to_owned())
    } else {
        Original::Unknown
    };
    Action::Edit(Edit {
        path: text(&input["file_path"]).to_owned(),
        original,
        patch,
    })
}

fn shell(input: &Value) -> Action {
    let folder = shlex::try_quote(any_text(input, &["dir_path", "directory"])).unwrap_or_default();
    let entry = if folder == "''" {
        String::new()
    } else {
        format!("cd {folder}\n")
    };
    let dialect = if cfg!(windows) {
        Dialect::PowerShell
    } else {
        Dialect::Posix
    };
    Action::Shell {
        command: entry + text(&input["command"]),
        dialect,
    }
}

/// A transcript has a long output without its middle, without its end, or not at all.
fn command_ending(answer: &ToolAnswer) -> Ending {
    let words = answer.words;
    let mut last_lines = words.lines().rev().take(2);
    let lacks_its_end = words.starts_with("<tool_output_masked>")
        || words.starts_with("Output too large. Full output")
        || last_lines.any(|line| line.starts_with("... [Tool output truncated"));
    if lacks_its_end {
        return Ending::of(Status::Unrecorded, "");
    }
    let shortened = words.strip_prefix("Output too large.");
    let Some((notice, rest)) = shortened.and_then(|words| words.split_once('\n')) else {
        return ending_in(words, answer.is_error);
    };
    match ending_in(rest, answer.is_error) {
        Ending::Finished(finish) => Ending::Finished(Finish {
            spill: notice.split_once(" see: ").map(|(_, file)| file.to_owned()),
            ..finish
        }),
        other => other,
    }
}

/// Gemini adds lines such as `Exit Code: 1` after the output. It adds no such line for status 0.
fn ending_in(words: &str, is_error: bool) -> Ending {
    let words = words.trim_start_matches("<untrusted_context>\n");
    let words = words
        .rsplit_once("\n</untrusted_context>")
        .map_or(words, |(inside, _)| inside);
    let Some(body) = words.strip_prefix("Output: ") else {
        let task = number_after(words.lines().next().unwrap_or_default(), "(PID: ");
        return task.map_or(Ending::Cut, |task| Ending::Background {
            task: task.to_string(),
        });
    };
    let mut output = body;
    let mut code = Some(0);
    while let Some((before, last)) = output.rsplit_once('\n')
        && let Some((label, value)) = last.split_once(": ")
    {
        match label {
            "Exit Code" => return Ending::exited(value.parse().ok(), before),
            "Signal" => code = None,
            "Process Group PGID" | "Background PIDs" => {}
            _ => break,
        }
        output = before;
    }
    Ending::exited(
        if is_error { None } else { code },
        if output == "(empty)" { "" } else { output },
    )
}

/// The background commands that a listing of processes shows as ended.
pub fn ended(listing: &str) -> Vec<Notification> {
    listing.lines().filter_map(notification_in).collect()
}

fn notification_in(line: &str) -> Option<Notification> {
    let (pid, _) = line.strip_prefix("- [PID ")?.split_once("] EXITED")?;
    Some(Notification {
        task: pid.to_owned(),
        call_id: None,
        ending: Ending::exited(number_after(line, "(Exit Code: "), ""),
    })
}
