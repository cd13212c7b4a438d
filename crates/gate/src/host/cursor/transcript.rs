//! Cursor's transcripts. They hold no result of any call, no time and no working folder.

use std::io;
use std::path::{Path, PathBuf};

use harness_core::model::call::{Action, Cwd, Ending, Status};
use harness_core::model::path;
use harness_core::model::turn::StepKind;
use harness_core::read::file_kind;
use serde_json::Value;

use super::{Cursor, tool};
use crate::host::json::{self, any_text, items, text};
use crate::host::transcript::Transcripts;
use crate::host::transcript::format::{Identity, StepReader};
use crate::host::transcript::records::{self, RecordFormat};
use crate::sys::user;

/// How the client's own messages in the person's role begin.
const NOT_TYPED: [&str; 2] = [
    "The above subagent result",
    "Your previous response was interrupted",
];

impl Transcripts for Cursor {
    fn reader(&self, _: bool) -> Box<dyn StepReader> {
        records::reader::<CursorChat>()
    }

    fn history(&self) -> Option<PathBuf> {
        Some(user::home()?.join(".cursor").join("projects"))
    }

    fn identify(&self, path: &Path) -> io::Result<Identity> {
        records::identify(path, |first| {
            if first["role"].is_string() && first["message"].is_object() && first["type"].is_null()
            {
                Ok(String::new())
            } else {
                Err(Identity::Foreign)
            }
        })
    }

    fn folders_of(&self, history: &Path, root: &Path) -> (Option<PathBuf>, Vec<PathBuf>) {
        let root = root.to_string_lossy();
        let parts: Vec<&str> = root
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|part| !part.is_empty())
            .collect();
        (
            Some(history.join(parts.join("-")).join("agent-transcripts")),
            Vec::new(),
        )
    }
}

#[derive(Default)]
pub struct CursorChat {
    /// Where the last command ran, or else where the first file of code was edited.
    cwd: String,
}

impl RecordFormat for CursorChat {
    const PROMPT_MARKS: &[&str] = &["\"user\""];
    const MARKS: &[&str] = &["\"role\"", "\"turn_ended\""];

    fn take(&mut self, record: &Value) -> Vec<StepKind> {
        let content = &record["message"]["content"];
        match text(&record["role"]) {
            "user" => {
                let words = json::words(content);
                let typed = words
                    .split_once("<user_query>")
                    .map_or(&*words, |(_, rest)| rest)
                    .trim();
                if NOT_TYPED.iter().any(|start| typed.starts_with(start)) {
                    return vec![StepKind::Calling];
                }
                records::prompt(typed.trim_end_matches("</user_query>"), "", &self.cwd)
            }
            "assistant" => items(content)
                .iter()
                .flat_map(|block| self.block(block))
                .collect(),
            _ if record["status"].is_string() && record["status"] != "success" => {
                vec![StepKind::CutShort]
            }
            _ => Vec::new(),
        }
    }
}

impl CursorChat {
    fn block(&mut self, block: &Value) -> Vec<StepKind> {
        if block["type"] != "tool_use" {
            return records::said(text(&block["text"]));
        }
        let folder = any_text(&block["input"], &["working_directory"]);
        if path::is_absolute(folder)
            && (self.cwd.is_empty() || path::within(&self.cwd, folder).is_none())
        {
            folder.clone_into(&mut self.cwd);
        }
        let mut calls = tool::calls(
            "",
            text(&block["name"]),
            &block["input"],
            &self.cwd,
            &Ending::of(Status::Unrecorded, ""),
        );
        for call in &mut calls {
            if let Action::Edit(edit) = &call.action {
                call.ending = Ending::of(Status::Success, "");
                if self.cwd.is_empty()
                    && file_kind::is_code(&edit.path)
                    && path::is_absolute(&edit.path)
                {
                    self.cwd = path::parent(&path::join("", &edit.path)).to_owned();
                    call.cwd = Cwd::Before(self.cwd.clone());
                }
            }
        }
        records::called(calls, None)
    }
}
