//! Codex's rollout files. Recent ones record each finished item. Older ones have events for some
//! calls, and for the rest only what the model sent and was last_answered.

use std::io;
use std::path::{Path, PathBuf};

use harness_core::model::call::{Action, Ending, Notification, Status};
use harness_core::model::path;
use harness_core::model::turn::StepKind;
use harness_core::read::turn::Wanted;
use serde_json::Value;

use super::Codex;
use super::tool::{calls, command_ending, edits_made, is_shell, tool_ending};
use crate::host::edits;
use crate::host::json::{self, any_text, number_after, owned, text};
use crate::host::transcript::format::{self, Identity, StepReader};
use crate::host::transcript::records::{self, RecordFormat};
use crate::host::transcript::{Transcripts, compressed};

const ARCHIVE: &str = "archived_sessions";
const MAX_OPEN_CALLS: usize = 64;

impl Transcripts for Codex {
    fn reader(&self, _: bool) -> Box<dyn StepReader> {
        records::reader::<Rollout>()
    }

    fn history(&self) -> Option<PathBuf> {
        Some(super::user_folder()?.join("sessions"))
    }

    fn archive(&self) -> Option<PathBuf> {
        Some(super::user_folder()?.join(ARCHIVE))
    }

    fn identify(&self, path: &Path) -> io::Result<Identity> {
        records::identify(path, |first| {
            if first["type"] != "session_meta" {
                return Err(Identity::Foreign);
            }
            let meta = &first["payload"];
            if meta["source"].get("subagent").is_some() {
                return Err(Identity::Subagent);
            }
            Ok(text(&meta["cwd"]).to_owned())
        })
    }

    /// Codex has a folder for each day, and a session can outlast its day. So the folders of the
    /// month and of the year are searched too.
    fn subagents(&self, session: &Path, wanted: &Wanted) -> Vec<(PathBuf, Option<String>)> {
        let Some(end) = wanted.id.as_ref().map(|id| format!("-{id}.jsonl")) else {
            return Vec::new();
        };
        for folder in session.ancestors().skip(1).take(3) {
            if !is_history_folder(folder) {
                break;
            }
            for file in format::files_at(folder).into_iter().flatten() {
                if file
                    .to_string_lossy()
                    .trim_end_matches(compressed::ENDING)
                    .ends_with(&end)
                {
                    return vec![(file, None)];
                }
            }
        }
        Vec::new()
    }
}

/// Whether the folder is the archive, or is named for a year, a month or a day.
fn is_history_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.parse::<u16>().is_ok() || name == ARCHIVE
}

/// A call that the model made and that has not ended.
struct PendingCall {
    id: String,
    tool: String,
    input: Value,
    /// The number by which the model polls it, and what it has printed so far.
    process: Option<i64>,
    output: String,
}

#[derive(Default)]
struct Rollout {
    cwd: String,
    open: Vec<PendingCall>,
    /// The last call that was read from the model's side, whose event may still follow.
    last_answered: String,
}

impl RecordFormat for Rollout {
    const PROMPT_MARKS: &[&str] = &["\"UserMessage\"", "\"user_message\""];
    const MARKS: &[&str] = &[
        "\"item_completed\"",
        "_message\"",
        "_call\"",
        "_call_output\"",
        "_end\"",
        "\"turn_aborted\"",
        "\"cwd\"",
    ];

    fn take(&mut self, record: &Value) -> Vec<StepKind> {
        let event = &record["payload"];
        if let ("session_meta" | "turn_context", Some(cwd)) =
            (text(&record["type"]), owned(&event["cwd"]))
        {
            self.cwd = cwd;
        }
        let item = if event["type"] == "item_completed" {
            &event["item"]
        } else {
            event
        };
        let id = any_text(item, &["call_id", "id"]);
        match text(&item["type"]) {
            "UserMessage" | "user_message" => records::prompt(&message_text(item), id, &self.cwd),
            "AgentMessage" | "agent_message" if record["type"] == "event_msg" => {
                records::said(&message_text(item))
            }
            "HookPrompt" => {
                let ours = json::words(&item["fragments"]).contains("[harness]");
                records::feedback(ours)
            }
            "turn_aborted" => vec![StepKind::CutShort],
            "function_call" | "custom_tool_call" => self.begin(id, item),
            "function_call_output" | "custom_tool_call_output" => self.answer(id, &item["output"]),
            "CommandExecution" | "exec_command_end" if self.close(id) => {
                let own_cwd = folder(text(&item["cwd"]));
                let cwd = if own_cwd.is_empty() {
                    &self.cwd
                } else {
                    &own_cwd
                };
                records::called(calls(id, "Bash", item, cwd, &command_ending(item)), None)
            }
            "FileChange" | "patch_apply_end" if self.close(id) => {
                let actions = edits::actions(edits_made(item));
                let ending = Ending::of(Status::Success, "");
                records::called(edits::calls(id, &self.cwd, actions, &ending), None)
            }
            "McpToolCall" if self.close(id) => {
                let tool = format!("mcp__{}__{}", text(&item["server"]), text(&item["tool"]));
                let status = if item["status"] == "completed" {
                    Status::Success
                } else {
                    Status::Failure(None)
                };
                let ending = Ending::of(status, &json::words(&item["result"]));
                records::called(
                    calls(id, &tool, &item["arguments"], &self.cwd, &ending),
                    None,
                )
            }
            "SubAgentActivity" => self.delegation(id, item),
            _ => Vec::new(),
        }
    }

    fn finish(&mut self) -> Vec<StepKind> {
        std::mem::take(&mut self.open)
            .iter()
            .flat_map(|open| self.steps(open, &Ending::Cut))
            .collect()
    }
}

impl Rollout {
    fn begin(&mut self, id: &str, item: &Value) -> Vec<StepKind> {
        let input = json::first(text(&item["arguments"])).unwrap_or_else(|_| item["input"].clone());
        let tool = text(&item["name"]).to_owned();
        self.open
            .drain(..self.open.len().saturating_sub(MAX_OPEN_CALLS));
        self.open.push(PendingCall {
            id: id.to_owned(),
            tool,
            input,
            process: None,
            output: String::new(),
        });
        vec![StepKind::Calling]
    }

    /// Closes the call, and says whether its steps have yet to be given.
    fn close(&mut self, id: &str) -> bool {
        self.open.retain(|open| open.id != id);
        self.last_answered != id
    }

    fn answer(&mut self, id: &str, answer: &Value) -> Vec<StepKind> {
        let Some(mut open) = self.take_open(|open| open.id == id) else {
            return Vec::new();
        };
        if open.tool == "write_stdin" {
            let polled = open.input["session_id"].as_i64();
            let Some(running) = self.take_open(|open| polled.is_some() && open.process == polled)
            else {
                return Vec::new();
            };
            open = running;
        }
        let words = json::words(answer);
        let (head, output) = words.split_once("Output:\n").unwrap_or((&words, ""));
        open.output += output;
        open.process = number_after(head, "Process running with session ID ");
        if open.process.is_some() {
            self.open.push(open);
            return Vec::new();
        }
        let wrapped: Value = json::first(&words).unwrap_or_default();
        let code = number_after(head, "exited with code ").or(number_after(head, "Exit code: "));
        let ending = if wrapped["metadata"].is_object() {
            Ending::exited(
                wrapped["metadata"]["exit_code"].as_i64(),
                text(&wrapped["output"]),
            )
        } else if code.is_some() {
            Ending::exited(code, &open.output)
        } else if is_shell(&open.tool) || open.tool == "apply_patch" {
            Ending::Refused
        } else {
            tool_ending(answer)
        };
        self.last_answered.clone_from(&open.id);
        self.steps(&open, &ending)
    }

    fn take_open(&mut self, is_wanted: impl Fn(&PendingCall) -> bool) -> Option<PendingCall> {
        self.open
            .iter()
            .position(is_wanted)
            .map(|at| self.open.remove(at))
    }

    fn steps(&self, open: &PendingCall, ending: &Ending) -> Vec<StepKind> {
        // The calls that a script makes are recorded one by one.
        if open.tool == "exec" {
            return Vec::new();
        }
        let cwd = path::join(&self.cwd, text(&open.input["workdir"]));
        records::called(calls(&open.id, &open.tool, &open.input, &cwd, ending), None)
    }

    fn delegation(&mut self, id: &str, item: &Value) -> Vec<StepKind> {
        let task = text(&item["agent_thread_id"]).to_owned();
        if item["kind"] != "started" {
            let ending = match text(&item["kind"]) {
                "completed" => Ending::of(Status::Success, ""),
                "interacted" => Ending::Background { task: task.clone() },
                _ => Ending::Cut,
            };
            return vec![StepKind::Notified(Notification {
                task,
                call_id: None,
                ending,
            })];
        }
        self.close(id);
        let action = Action::Delegate {
            agent_type: "default".to_owned(),
            task: text(&item["agent_path"]).to_owned(),
        };
        records::called(
            edits::calls(
                id,
                &self.cwd,
                vec![action],
                &Ending::Background { task: task.clone() },
            ),
            Some(task),
        )
    }
}

fn message_text(item: &Value) -> String {
    json::words(item.get("content").unwrap_or(&item["message"]))
}

/// The path of a folder that may be given as a `file://` URL.
fn folder(place: &str) -> String {
    let Some(url) = place.strip_prefix("file://") else {
        return place.to_owned();
    };
    let place = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    path::of_url(&place).to_owned()
}

/// How the command with this id ended. If the transcript does not say yet, the Stop will find it
/// there.
pub fn ending_of(transcript: &str, id: &str) -> Ending {
    records::last(transcript, 4 << 20, |line| ending_in_line(line, id)).unwrap_or(Ending::Cut)
}

fn ending_in_line(line: &str, id: &str) -> Option<Ending> {
    if !line.contains(id) || !line.contains("\"exit_code\"") {
        return None;
    }
    let record: Value = json::first(line).ok()?;
    let item = record["payload"].get("item").unwrap_or(&record["payload"]);
    if any_text(item, &["call_id", "id"]) != id || item.get("exit_code").is_none() {
        return None;
    }
    Some(command_ending(item))
}
