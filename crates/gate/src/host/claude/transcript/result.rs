//! A tool's result in a transcript, with what only transcripts show: subagents' ids and looked-up
//! tasks.

use std::collections::VecDeque;

use harness_core::model::call::{Ending, Notification, Status};
use harness_core::model::turn::AgentTrace;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::record::{ContentBlocks, part};
use crate::host::claude::{notification, tool};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AgentResponse<'a> {
    #[serde(alias = "taskId")]
    agent_id: Option<String>,
    run_id: Option<String>,
    total_tool_use_count: Option<u64>,
    tool_stats: Option<ToolStats>,
    #[serde(borrow)]
    content: ContentBlocks<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolStats {
    bash_count: u64,
    other_tool_count: u64,
}

/// Reads an agent's id, and mends an ending that was read from the text alone.
pub fn agent(response: Option<&str>, text: &str, ending: &mut Ending) -> AgentTrace {
    let response: AgentResponse = tool::parse(response);
    let id = response.agent_id.or_else(|| agent_id_in(text));
    if let Ending::Finished(finish) = ending {
        if text.trim_start().starts_with("Async agent launched") {
            *ending = Ending::Background {
                task: id.clone().unwrap_or_default(),
            };
        } else if response.content.texts().next().is_some() {
            // The text wraps the report in the client's own words.
            finish.output = response.content.joined();
        }
    }
    let only_read = response.total_tool_use_count == Some(0)
        || response
            .tool_stats
            .is_some_and(|stats| stats.bash_count == 0 && stats.other_tool_count == 0);
    AgentTrace {
        id,
        only_read,
        workflow: response.run_id,
    }
}

fn agent_id_in(text: &str) -> Option<String> {
    let rest = text
        .lines()
        .rev()
        .find_map(|line| line.trim_start().strip_prefix("agentId: "))?;
    Some(rest.split_whitespace().next()?.to_owned())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskInput {
    #[serde(alias = "bash_id", alias = "shell_id", alias = "agentId")]
    task_id: Option<String>,
}

/// The notification for a background task, if this call of `tool` ended the task, resumed it, or
/// learned that it had ended.
pub fn task_notification(tool: &str, input: Option<&RawValue>, text: &str) -> Option<Notification> {
    let ending = match tool {
        "SendMessage" => {
            let task = tool::parse::<serde_json::Value>(Some(text))["resumedAgentId"]
                .as_str()?
                .to_owned();
            return Some(Notification {
                task: task.clone(),
                call_id: None,
                ending: Ending::Background { task },
            });
        }
        "TaskOutput" | "BashOutput" | "AgentOutputTool" => looked_up(text)?,
        "TaskStop" | "KillShell" | "KillBash" => Ending::Cut,
        _ => return None,
    };
    Some(Notification {
        task: part::<TaskInput>(input).task_id?,
        call_id: None,
        ending,
    })
}

/// How a background task ended, by the answer of a tool that looks the task up.
fn looked_up(text: &str) -> Option<Ending> {
    // The output may quote any tag, so the other tags are sought only before the output.
    let (head, output) = ["output", "stdout", "stderr", "result"]
        .iter()
        .filter_map(|name| notification::split_at_tag(text, name))
        .min_by_key(|(head, _)| head.len())
        .unwrap_or((text, ""));
    let code = text_after_tag(head, "exit_code").and_then(|code| code.parse().ok());
    let status = match (text_after_tag(head, "status")?, code) {
        ("completed", None | Some(0)) => Status::Success,
        ("completed" | "failed", code) => Status::Failure(code),
        ("killed" | "stopped", _) => return Some(Ending::Cut),
        _ => return None,
    };
    Some(Ending::of(status, output.trim()))
}

/// The text from `<name>` to the next tag of any name.
fn text_after_tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split('<').next()?.trim())
}

/// A file as the Read tool shows it, less the line numbers.
pub fn unnumbered(text: &str) -> String {
    let bare = text.lines().flat_map(|line| {
        let rest = line
            .trim_start()
            .trim_start_matches(|c: char| c.is_ascii_digit());
        [rest.strip_prefix(['\t', '→']).unwrap_or(line), "\n"]
    });
    bare.collect()
}

/// The file with the whole output, as named in the text that stands in for a big one.
pub fn saved_output(text: &str) -> Option<String> {
    let notice = text
        .trim_start()
        .strip_prefix("<persisted-output>")?
        .trim_start()
        .lines()
        .next()?;
    Some(notice.split_once("saved to: ")?.1.trim().to_owned())
}

/// Some clients end a command's result with `[rerun: b1]`, and take that alias in place of the
/// command.
#[derive(Default)]
pub struct Reruns(VecDeque<(String, String)>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct RerunInput {
    rerun: Option<String>,
}

impl Reruns {
    const KEPT: usize = 64;

    /// Fills in a command that was given by its alias, and notes the alias that its `result`
    /// offers.
    pub fn follow(&mut self, command: &mut String, input: Option<&RawValue>, result: &str) {
        if command.is_empty()
            && let Some(alias) = part::<RerunInput>(input).rerun
            && let Some((_, earlier)) = self.0.iter().rfind(|(known, _)| *known == alias)
        {
            command.clone_from(earlier);
        }
        let last_line = result
            .trim_end()
            .strip_suffix(']')
            .and_then(|text| text.rsplit('\n').next());
        if let Some(alias) = last_line.and_then(|line| line.strip_prefix("[rerun: ")) {
            if self.0.len() == Self::KEPT {
                self.0.pop_front();
            }
            self.0.push_back((alias.to_owned(), command.clone()));
        }
    }
}
