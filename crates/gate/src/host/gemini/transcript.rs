//! Gemini's chat files, in which a message is written again each time one of its calls moves on.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use harness_core::model::turn::StepKind;
use harness_core::read::turn::Wanted;
use serde_json::Value;

use super::{Gemini, tool};
use crate::host::json::{self, any_text, items, owned, text};
use crate::host::transcript::Transcripts;
use crate::host::transcript::format::{Identity, StepReader};
use crate::host::transcript::records::{self, RecordFormat};
use crate::sys::files;

impl Transcripts for Gemini {
    fn reader(&self, _: bool) -> Box<dyn StepReader> {
        records::reader::<GeminiChat>()
    }

    fn history(&self) -> Option<PathBuf> {
        Some(super::user_folder()?.join("tmp"))
    }

    fn identify(&self, path: &Path) -> io::Result<Identity> {
        records::identify(path, |header| {
            if !header["projectHash"].is_string() {
                return Err(Identity::Foreign);
            }
            if header["kind"] == "subagent" {
                return Err(Identity::Subagent);
            }
            Ok(project_root(path).unwrap_or_default())
        })
    }

    fn subagents(&self, session: &Path, wanted: &Wanted) -> Vec<(PathBuf, Option<String>)> {
        let Some(id) = wanted.id.as_ref().filter(|id| !id.contains(['/', '\\'])) else {
            return Vec::new();
        };
        let folders = session
            .parent()
            .into_iter()
            .flat_map(Path::read_dir)
            .flatten()
            .flatten();
        let files = folders.map(|folder| folder.path().join(format!("{id}.jsonl")));
        files
            .filter(|file| file.is_file())
            .map(|file| (file, None))
            .collect()
    }
}

#[derive(Default)]
pub struct GeminiChat {
    /// The ids of this turn's messages and calls whose steps have been given.
    seen: BTreeSet<String>,
}

impl RecordFormat for GeminiChat {
    const PROMPT_MARKS: &[&str] = &["\"user\""];
    const MARKS: &[&str] = &["\"type\""];

    fn take(&mut self, record: &Value) -> Vec<StepKind> {
        let id = text(&record["id"]);
        let words = json::words(&record["content"]);
        match text(&record["type"]) {
            "user" => {
                let typed = without_context(&words);
                if typed.is_empty()
                    || typed.starts_with("<session_context>")
                    || self.seen.contains(id)
                {
                    return Vec::new();
                }
                self.seen = BTreeSet::from([id.to_owned()]);
                records::prompt(&typed, id, "")
            }
            "gemini" => {
                let is_new = !words.trim().is_empty() && self.seen.insert(id.to_owned());
                let mut steps = if is_new {
                    records::said(&words)
                } else {
                    Vec::new()
                };
                for call in items(&record["toolCalls"]) {
                    steps.extend(self.call(call));
                }
                steps
            }
            "error" => vec![StepKind::CutShort],
            _ => Vec::new(),
        }
    }
}

impl GeminiChat {
    fn call(&mut self, call: &Value) -> Vec<StepKind> {
        let id = text(&call["id"]);
        let name = text(&call["name"]);
        let status = text(&call["status"]);
        if !matches!(status, "success" | "error") || !self.seen.insert(id.to_owned()) {
            return vec![StepKind::Calling];
        }
        let words = any_text(
            &call["result"][0]["functionResponse"]["response"],
            &["output", "error"],
        );
        if name == tool::LIST {
            return records::notified(tool::ended(words));
        }
        let answer = tool::ToolAnswer {
            words,
            display: &call["resultDisplay"],
            is_error: status == "error",
        };
        records::called(
            tool::calls(id, name, &call["args"], "", Some(&answer)),
            owned(&call["agentId"]),
        )
    }
}

/// The prompt without what hooks have added to it.
fn without_context(words: &str) -> String {
    let parts = words.split("<hook_context>").map(|part| {
        part.split_once("</hook_context>")
            .map_or(part, |(_, rest)| rest)
    });
    parts.collect::<String>().trim().to_owned()
}

/// Gemini names the project in a file beside the folder of chats.
fn project_root(chat: &Path) -> Option<String> {
    let file = chat.parent()?.with_file_name(".project_root");
    let root = files::read_text(&file).ok()??;
    Some(root.trim().to_owned())
}
