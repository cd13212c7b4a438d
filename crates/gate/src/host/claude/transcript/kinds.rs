//! What a record or a file is, and where the client keeps a project's transcripts.

use std::sync::LazyLock;

use harness_core::model::table;
use harness_core::model::text::clip;
use memchr::memmem::Finder;
use serde::Deserialize;

use super::record::{BorrowedText, text};
use super::{BadLine, trim_line};
use crate::host::claude::lenient;

const TABLES: &str = include_str!("kinds.txt");

/// Below the client's folder.
pub const PROJECTS_FOLDER: &str = "projects";
/// Below the folder that is named for a session.
pub const SUBAGENTS_FOLDER: &str = "subagents";
/// The client cuts a longer folder name here and appends a hash.
const MAX_FOLDER_NAME: usize = 200;
const TYPE_CHARS: usize = 40;

const KNOWN: &[&str] = table::list!(TABLES, "known");

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Envelope<'a> {
    #[serde(rename = "type")]
    kind: Option<BorrowedText<'a>>,
    cwd: Option<BorrowedText<'a>>,
    is_sidechain: Option<bool>,
}

/// What one line tells of the file that holds it.
#[derive(Debug, PartialEq)]
pub enum LineKind {
    None,
    /// A record of the client's that is not a message.
    Record,
    Message {
        cwd: String,
        by_subagent: bool,
    },
}

pub fn line_kind(line: &[u8]) -> LineKind {
    let json = lenient(trim_line(line));
    let envelope: Envelope = serde_json::from_str(&json).unwrap_or_default();
    match text(&envelope.kind) {
        "user" | "assistant" => LineKind::Message {
            cwd: text(&envelope.cwd).to_owned(),
            by_subagent: envelope.is_sidechain == Some(true),
        },
        kind if KNOWN.contains(&kind) => LineKind::Record,
        _ => LineKind::None,
    }
}

pub(super) fn check_name(kind: &str) -> Result<(), BadLine> {
    if KNOWN.contains(&kind) {
        Ok(())
    } else {
        Err(BadLine::Unknown(clip(kind, TYPE_CHARS)))
    }
}

/// Checks the type of a line that nothing else reads. It is parsed only if no known type shows in
/// it.
pub(super) fn check_line(line: &[u8]) -> Result<(), BadLine> {
    static TYPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":""#));
    for at in TYPE.find_iter(line) {
        let name = line[at + TYPE.needle().len()..]
            .split(|byte| *byte == b'"')
            .next();
        if KNOWN.iter().any(|known| name == Some(known.as_bytes())) {
            return Ok(());
        }
    }
    let json = lenient(line);
    let envelope: Envelope = serde_json::from_str(&json).map_err(|_| BadLine::Broken)?;
    check_name(text(&envelope.kind))
}

/// The name, or for a long path its start, of the folder with the sessions that were started in
/// `folder`.
pub fn folder_name(folder: &str) -> String {
    folder
        .encode_utf16()
        .take(MAX_FOLDER_NAME)
        .map(|unit| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
            _ => '-',
        })
        .collect()
}
