//! Copilot's event logs.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{io, thread};

use harness_core::model::turn::{Millis, StepKind};
use serde_json::Value;

use super::{Copilot, tool};
use crate::host::json::{self, items, owned, text};
use crate::host::transcript::Transcripts;
use crate::host::transcript::format::{Identity, StepReader};
use crate::host::transcript::records::{self, NEW_MESSAGE, RecordFormat};

/// The log is written about a tenth of a second late.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_OPEN_CALLS: usize = 64;

impl Transcripts for Copilot {
    fn reader(&self, _: bool) -> Box<dyn StepReader> {
        records::reader::<CopilotLog>()
    }

    fn history(&self) -> Option<PathBuf> {
        Some(super::user_folder()?.join("session-state"))
    }

    fn identify(&self, path: &Path) -> io::Result<Identity> {
        records::identify(path, |first| {
            if first["type"] != "session.start" {
                return Err(Identity::Foreign);
            }
            Ok(text(&first["data"]["context"]["cwd"]).to_owned())
        })
    }
}

/// A payload names the log only at a stop.
pub fn of_session(id: &str) -> Option<String> {
    let file = Copilot::Cli.history()?.join(id).join("events.jsonl");
    file.is_file().then(|| file.to_string_lossy().into_owned())
}

/// Waits until the log has reached the time of the hook's own event.
pub fn await_time(file: &str, payload: &Value) {
    let at = json::time(&payload["timestamp"]);
    let started = Instant::now();
    while records::last(file, 1 << 20, time_of_line).is_none_or(|written| written < at)
        && started.elapsed() < PATIENCE
    {
        thread::sleep(Duration::from_millis(5));
    }
}

fn time_of_line(line: &str) -> Option<Millis> {
    let record: Value = json::first(line).ok()?;
    Some(json::time(&record["timestamp"]))
}

pub fn last_message(file: &str) -> Option<String> {
    records::last_message::<CopilotLog>(file)
}

/// Whether the model's last act was a call that ends its work, and that call went through.
pub fn ends_in_a_report_call(file: &str) -> bool {
    records::last(file, 1 << 20, is_report_call) == Some(true)
}

/// `None` for a line that is neither such a call nor a message.
fn is_report_call(line: &str) -> Option<bool> {
    let record: Value = json::first(line).ok()?;
    match text(&record["type"]) {
        "session.task_complete" => Some(true),
        "assistant.message" | "user.message" => Some(false),
        _ => None,
    }
}

#[derive(Default)]
struct CopilotLog {
    cwd: String,
    /// The starts of the calls that have not ended.
    open: Vec<Value>,
    /// The last record was a message of VS Code's agent that calls no tool.
    has_reported: bool,
}

impl RecordFormat for CopilotLog {
    const PROMPT_MARKS: &[&str] = &["\"user.message\""];
    const MARKS: &[&str] = &[
        "\"user.message\"",
        "\"assistant.message\"",
        "\"assistant.turn_start\"",
        "\"tool.execution_",
        "\"system.notification\"",
        "\"session.start\"",
        "\"session.error\"",
        "\"abort\"",
    ];

    fn take(&mut self, record: &Value) -> Vec<StepKind> {
        let data = &record["data"];
        let has_reported = std::mem::take(&mut self.has_reported);
        match text(&record["type"]) {
            "session.start" => text(&data["context"]["cwd"]).clone_into(&mut self.cwd),
            "tool.execution_start" => {
                self.open
                    .drain(..self.open.len().saturating_sub(MAX_OPEN_CALLS));
                self.open.push(data.clone());
            }
            "tool.execution_complete" => return self.complete(data),
            _ if record["agentId"].is_string() => {}
            "user.message" if is_nudge(data) => return vec![NEW_MESSAGE],
            "user.message" => {
                return records::prompt(text(&data["content"]), text(&record["id"]), &self.cwd);
            }
            // VS Code logs no block. It shows in a round that follows a report with no prompt in
            // between.
            "assistant.turn_start" if has_reported => {
                return records::feedback(true);
            }
            "assistant.message" => {
                let is_of_the_cli = data["interactionId"].is_string();
                self.has_reported = !is_of_the_cli && items(&data["toolRequests"]).is_empty();
                return message(data);
            }
            "system.notification" => {
                return records::notified(tool::notified(text(&data["content"])));
            }
            "session.error" | "abort" => return vec![StepKind::CutShort],
            _ => {}
        }
        Vec::new()
    }

    fn by(record: &Value) -> Option<String> {
        owned(&record["data"]["parentToolCallId"])
    }

    fn finish(&mut self) -> Vec<StepKind> {
        std::mem::take(&mut self.open)
            .iter()
            .flat_map(|start| self.steps(start, None))
            .collect()
    }
}

fn is_nudge(message: &Value) -> bool {
    text(&message["content"]).is_empty()
        && text(&message["transformedContent"]).contains(tool::NUDGE)
}

/// The summary in a call that ends the work is a part of the report, with the words beside it.
fn message(data: &Value) -> Vec<StepKind> {
    let mut steps = records::said(text(&data["content"]));
    for request in items(&data["toolRequests"]) {
        if request["name"] != tool::REPORT {
            steps.push(StepKind::Calling);
            break;
        }
        let arguments = &request["arguments"];
        // VS Code keeps the arguments as JSON text.
        let parsed: Option<Value> = json::first(text(arguments)).ok();
        steps.extend(records::said(text(
            &parsed.as_ref().unwrap_or(arguments)["summary"],
        )));
    }
    steps
}

impl CopilotLog {
    fn complete(&mut self, end: &Value) -> Vec<StepKind> {
        let at = self
            .open
            .iter()
            .position(|start| start["toolCallId"] == end["toolCallId"]);
        let Some(start) = at.map(|at| self.open.remove(at)) else {
            return vec![StepKind::Calling];
        };
        let words = end["result"]["content"]
            .as_str()
            .unwrap_or(text(&end["error"]["message"]));
        if tool::is_poll(text(&start["toolName"])) {
            return records::notified(tool::polled(words));
        }
        self.steps(&start, Some((end["success"] == true, words)))
    }

    fn steps(&self, start: &Value, answer: Option<(bool, &str)>) -> Vec<StepKind> {
        let id = text(&start["toolCallId"]);
        let name = text(&start["toolName"]);
        if name == tool::REPORT {
            let Some((false, denial)) = answer else {
                return Vec::new();
            };
            return records::feedback(denial.contains("[harness] "));
        }
        records::called(
            tool::calls(id, name, &start["arguments"], &self.cwd, answer),
            None,
        )
    }
}
