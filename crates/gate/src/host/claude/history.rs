//! Where the client keeps transcripts, and how to tell them from the other files that lie among
//! them.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use harness_core::model::path;
use harness_core::read::turn::Wanted;

use super::Claude;
use super::transcript::kinds::{self, LineKind};
use super::transcript::{self, AgentMeta, ClaudeReader};
use crate::host::transcript::format::{Identity, StepReader, Transcripts};
use crate::host::transcript::lines;
use crate::sys::files;

impl Transcripts for Claude {
    fn reader(&self, names_unknown: bool) -> Box<dyn StepReader> {
        Box::new(ClaudeReader::new(names_unknown))
    }

    fn history(&self) -> Option<PathBuf> {
        Some(super::user_folder()?.join(kinds::PROJECTS_FOLDER))
    }

    fn folders_of(&self, projects: &Path, root: &Path) -> (Option<PathBuf>, Vec<PathBuf>) {
        let name = kinds::folder_name(&root.to_string_lossy());
        let mut longer_named = Vec::new();
        for entry in fs::read_dir(projects).into_iter().flatten().flatten() {
            let other = entry.file_name();
            let other = other.to_string_lossy();
            if other.starts_with(&name) && other != name {
                longer_named.push(entry.path());
            }
        }
        (Some(projects.join(&name)), longer_named)
    }

    /// Reads up to the file's first message. The file's folder does not show what the file is,
    /// because older clients keep subagents' transcripts beside those of sessions.
    fn identify(&self, path: &Path) -> io::Result<Identity> {
        let (file, size) = files::open(path)?;
        let modified = file.metadata()?.modified().ok();
        let session = |cwd| Identity::Session {
            cwd,
            size,
            modified,
        };
        let named_as_agent = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"));
        let mut identity = if size == 0 {
            session(String::new())
        } else {
            Identity::Foreign
        };
        let _ = lines::for_each(&file, 0..size, |_, line| {
            match line.bytes().map_or(LineKind::None, kinds::line_kind) {
                LineKind::Record if matches!(identity, Identity::Foreign) => {
                    identity = session(String::new())
                }
                LineKind::None | LineKind::Record => {}
                // Some clients open a session's own file with a subagent's messages.
                LineKind::Message {
                    by_subagent: true, ..
                } if !named_as_agent => identity = Identity::Subagent,
                LineKind::Message { cwd, by_subagent } => {
                    identity = if by_subagent {
                        Identity::Subagent
                    } else {
                        session(cwd)
                    };
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        })?;
        Ok(identity)
    }

    fn subagents(&self, session: &Path, wanted: &Wanted) -> Vec<(PathBuf, Option<String>)> {
        let Some(run) = &wanted.workflow else {
            return Vec::from_iter(subagent(session, wanted));
        };
        let folder = session
            .with_extension("")
            .join(kinds::SUBAGENTS_FOLDER)
            .join("workflows")
            .join(path::file_name(run));

        let files = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        files
            .filter(|file| is_agent_transcript(file))
            .map(|file| (file, None))
            .collect()
    }
}

fn is_agent_transcript(file: &Path) -> bool {
    file.file_name()
        .and_then(|name| name.to_str())
        .is_some_and(|name| name.starts_with("agent-") && name.ends_with(".jsonl"))
}

/// The name of the transcript of the subagent that the call with this id started.
fn transcript_name_of_call(folder: &Path, call_id: &str) -> Option<String> {
    for entry in fs::read_dir(folder).ok()?.flatten() {
        let name = entry.file_name();
        if let Some(stem) = name
            .to_str()
            .and_then(|name| name.strip_suffix(".meta.json"))
            && read_meta(&entry.path()).tool_use_id.as_deref() == Some(call_id)
        {
            return Some(format!("{stem}.jsonl"));
        }
    }
    None
}

fn subagent(session: &Path, wanted: &Wanted) -> Option<(PathBuf, Option<String>)> {
    let folder = session.with_extension("").join(kinds::SUBAGENTS_FOLDER);
    let name = match &wanted.id {
        Some(id) if id.contains(['/', '\\']) => return None,
        Some(id) => format!("agent-{id}.jsonl"),
        // A call that failed or was cut off names no agent, though one may have been at work.
        None => transcript_name_of_call(&folder, &wanted.key)?,
    };
    // Older clients keep these files beside the session's.
    let file = [folder.join(&name), session.with_file_name(&name)]
        .into_iter()
        .find(|path| path.is_file())?;
    let agent_type = wanted
        .since
        .and_then(|_| read_meta(&file.with_extension("meta.json")).agent_type);
    Some((file, agent_type))
}

fn read_meta(path: &Path) -> AgentMeta {
    files::read(path)
        .ok()
        .flatten()
        .map(|json| transcript::agent_meta(&json))
        .unwrap_or_default()
}
