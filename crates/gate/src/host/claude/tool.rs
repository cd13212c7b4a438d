//! The client's tools: their input and their result, which payloads and transcripts spell alike.

use harness_core::model::call::{
    Action, Dialect, Edit, Ending, Finish, Original, Patch, Replacement, Status,
};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::host::json;

/// How the client reported a call's end.
#[derive(Clone, Copy)]
pub enum ToolResult<'a> {
    /// `response` is the structured result, which subagents' transcripts lack; `text` is what the
    /// model saw.
    Success {
        response: Option<&'a str>,
        text: &'a str,
    },
    Error(&'a str),
    Denied,
    Cut,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    command: Option<String>,
    #[serde(alias = "notebook_path")]
    file_path: Option<String>,
    content: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Value,
    edits: Vec<Input>,
    cell_type: Option<String>,
    #[serde(alias = "skill")]
    subagent_type: Option<String>,
    description: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(alias = "original_file")]
    original_file: Option<String>,
    #[serde(rename = "cell_type")]
    cell_type: Option<String>,
    stdout: Option<String>,
    stderr: Option<String>,
    interrupted: bool,
    /// Claude Code never sends this field, so it shows that another host sent the payload.
    #[serde(alias = "exit_code")]
    exit_code: Option<Value>,
    background: bool,
    hidden_run_failure: Option<Value>,
    return_code_interpretation: Option<String>,
    #[serde(alias = "taskId")]
    background_task_id: Option<String>,
    persisted_output_path: Option<String>,
    status: Option<String>,
    agent_id: Option<String>,
}

/// The value in this JSON text, or its default if it has another shape.
pub(super) fn parse<'a, T: Default + Deserialize<'a>>(json: Option<&'a str>) -> T {
    json.and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default()
}

/// Whether the tool can neither change nor run anything, so that its call need not be read at all.
pub fn is_inert(name: &str) -> bool {
    matches!(
        name,
        "Read" | "Grep" | "Glob" | "LS" | "TodoWrite" | "WebSearch" | "ToolSearch"
    )
}

/// Whether a command's result has Claude Code's own shape. Only then does `PostToolUse` mean that
/// the command succeeded: another host that uses the event's name may send it for a failure too.
pub fn is_own_result(response: Option<&str>) -> bool {
    let response: Response = parse(response);
    response.exit_code.is_none()
        && (response.stdout.is_some() || response.background_task_id.is_some())
}

/// Reads one call of the tool `name`.
pub fn read(name: &str, input: Option<&RawValue>, result: ToolResult) -> (Action, Ending) {
    let (raw, text) = match result {
        ToolResult::Success { response, text } => (response, text),
        _ => (None, ""),
    };
    let mut response: Response = parse(raw);
    let action = action(name, input.map(RawValue::get), &mut response);
    let ending = match result {
        ToolResult::Success { .. } => success(&action, response, raw, text),
        ToolResult::Error(message) => failure(&action, message),
        ToolResult::Denied => Ending::Refused,
        ToolResult::Cut => Ending::Cut,
    };
    (action, ending)
}

fn action(name: &str, raw: Option<&str>, response: &mut Response) -> Action {
    match name {
        "Bash" => shell(raw, Dialect::Posix),
        "Monitor" if parse::<Input>(raw).command.is_some() => shell(raw, Dialect::Posix),
        "Workflow" => Action::Delegate {
            agent_type: "workflow".to_owned(),
            task: String::new(),
        },
        "PowerShell" => shell(raw, Dialect::PowerShell),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
            Action::Edit(edit(name, parse(raw), response))
        }
        "Agent" | "Task" | "Skill" if name != "Skill" || response.agent_id.is_some() => {
            let input: Input = parse(raw);
            Action::Delegate {
                agent_type: input
                    .subagent_type
                    .unwrap_or_else(|| "general-purpose".to_owned()),
                task: input.description.unwrap_or_default(),
            }
        }
        _ => Action::Tool {
            name: name.to_owned(),
            input: raw.unwrap_or_default().to_owned(),
        },
    }
}

fn shell(raw: Option<&str>, dialect: Dialect) -> Action {
    Action::Shell {
        command: parse::<Input>(raw).command.unwrap_or_default(),
        dialect,
    }
}

fn replacement(input: Input) -> Replacement {
    Replacement {
        old: input.old_string.unwrap_or_default(),
        new: input.new_string.unwrap_or_default(),
        all: input.replace_all == true || input.replace_all == "true",
    }
}

fn edit(name: &str, mut input: Input, response: &mut Response) -> Edit {
    let path = input.file_path.take().unwrap_or_default();
    let patch = match name {
        "Write" => Patch::Whole(input.content.unwrap_or_default()),
        "MultiEdit" => Patch::Replace(input.edits.into_iter().map(replacement).collect()),
        "NotebookEdit" => Patch::Cell {
            prose: response.cell_type.take().or(input.cell_type).as_deref() == Some("markdown"),
        },
        _ => Patch::Replace(vec![replacement(input)]),
    };
    let original = match response.original_file.take() {
        _ if response.kind.as_deref() == Some("create") => Original::Absent,
        Some(text) => Original::Text(text),
        None => Original::Unknown,
    };
    Edit {
        path,
        original,
        patch,
    }
}

fn success(action: &Action, response: Response, raw: Option<&str>, text: &str) -> Ending {
    match action {
        Action::Edit(_) => Ending::of(Status::Success, ""),
        Action::Shell { .. } => shell_ending(response, text),
        Action::Delegate { .. } if runs_in_background(&response) => Ending::Background {
            task: response
                .agent_id
                .or(response.background_task_id)
                .unwrap_or_default(),
        },
        _ if text.is_empty() => Ending::Finished(Finish {
            status: Status::Success,
            output: json::words(&parse(raw)),
            spill: None,
        }),
        _ => Ending::of(Status::Success, text),
    }
}

fn runs_in_background(response: &Response) -> bool {
    response.background
        || response
            .status
            .as_deref()
            .is_some_and(|status| status.ends_with("_launched"))
}

fn shell_ending(response: Response, text: &str) -> Ending {
    if let Some(task) = response
        .background_task_id
        .or_else(|| background_task(text))
    {
        return Ending::Background { task };
    }
    if response.interrupted {
        return Ending::Cut;
    }
    let status = if response.hidden_run_failure.is_some() {
        Status::HiddenFailure
    } else if response.return_code_interpretation.is_some() {
        Status::Excused
    } else {
        Status::Success
    };
    let output = match (response.stdout, response.stderr) {
        (Some(out), Some(err)) if !err.is_empty() => format!("{out}\n{err}"),
        (Some(out), _) => out,
        (None, _) => text.to_owned(),
    };
    Ending::Finished(Finish {
        status,
        output,
        spill: response.persisted_output_path,
    })
}

/// The task's id in the sentence that stands in for the output of a background command.
fn background_task(text: &str) -> Option<String> {
    let line = text
        .lines()
        .next()
        .filter(|line| line.starts_with("Command ") && line.contains("background"));
    let id = text
        .strip_prefix("Monitor started (task ")
        .or_else(|| Some(line?.split_once("ID: ")?.1))?;
    Some(id.chars().take_while(char::is_ascii_alphanumeric).collect())
}

fn failure(action: &Action, message: &str) -> Ending {
    let message = message.strip_prefix("Error: ").unwrap_or(message);
    let exit = message.strip_prefix("Exit code ").and_then(|rest| {
        let (code, output) = rest.split_once('\n').unwrap_or((rest, ""));
        Some((code.trim().parse().ok()?, output))
    });
    let (code, output) = match (action, exit) {
        (Action::Shell { .. }, Some((code, output))) => (Some(code), output),
        (Action::Shell { .. }, None) if message.contains("timed out") => return Ending::Cut,
        (Action::Tool { .. }, _) => (None, message),
        _ => return Ending::Refused,
    };
    Ending::of(Status::Failure(code), output)
}
