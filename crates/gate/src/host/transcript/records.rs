//! What the transcripts that are read one JSON value at a time have in common.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use harness_core::model::call::{Call, Notification};
use harness_core::model::text::clip;
use harness_core::model::turn::{AgentTrace, Millis, Prompt, Step, StepKind};
use serde_json::Value;

use super::format::{BadLine, Identity, StepReader};
use super::{compressed, lines};
use crate::host::{json, reply};
use crate::sys::files;

/// Enough for a pasted failure, which names the test that is the job.
pub const PROMPT_CHARS: usize = 4000;

/// A step that keeps the model's next words from being joined to its earlier ones.
pub const NEW_MESSAGE: StepKind = StepKind::Stopped {
    blocked_by_us: false,
};

const MAX_FIRST_RECORD_BYTES: u64 = 1 << 20;

/// A host's records, oldest first.
pub trait RecordFormat: Default + 'static {
    /// Every line with a prompt holds one of these.
    const PROMPT_MARKS: &[&str];
    /// Every line that says anything of interest holds one of these.
    const MARKS: &[&str];

    fn take(&mut self, record: &Value) -> Vec<StepKind>;

    /// For a subagent's record, the call that started that agent.
    fn by(_record: &Value) -> Option<String> {
        None
    }

    /// The calls that never got a result.
    fn finish(&mut self) -> Vec<StepKind> {
        Vec::new()
    }
}

pub fn reader<R: RecordFormat>() -> Box<dyn StepReader> {
    Box::new(RecordReader {
        records: R::default(),
        at: 0,
    })
}

struct RecordReader<R> {
    records: R,
    at: Millis,
}

fn parse(line: &[u8], marks: &[&str]) -> Result<Option<Value>, BadLine> {
    let line = json::lenient(line.trim_ascii());
    if !line.is_empty() && !line.ends_with('}') {
        return Err(BadLine::Broken);
    }
    if !marks.iter().any(|mark| line.contains(mark)) {
        return Ok(None);
    }
    json::first(&line).map(Some).map_err(|_| BadLine::Broken)
}

impl<R: RecordFormat> StepReader for RecordReader<R> {
    fn prompt_time(&self, line: &[u8]) -> Option<Millis> {
        let record = parse(line, R::PROMPT_MARKS).ok()??;
        let is_prompt = R::default()
            .take(&record)
            .iter()
            .any(|step| matches!(step, StepKind::Prompt(_)));
        is_prompt.then(|| json::time(&record["timestamp"]))
    }

    fn read(&mut self, line: &[u8], steps: &mut Vec<Step>) -> Result<(), BadLine> {
        let Some(record) = parse(line, R::MARKS)? else {
            return Ok(());
        };
        let kinds = self.records.take(&record);
        if kinds.iter().any(|kind| matches!(kind, StepKind::Prompt(_))) {
            self.finish(steps);
        }
        self.at = self.at.max(json::time(&record["timestamp"]));
        let at = self.at;
        let by = R::by(&record);
        for mut kind in kinds {
            if let StepKind::Prompt(Prompt { at: time, .. })
            | StepKind::Call { started: time, .. } = &mut kind
            {
                *time = at;
            }
            steps.push(Step {
                at,
                by: by.clone(),
                kind,
            });
        }
        Ok(())
    }

    fn finish(&mut self, steps: &mut Vec<Step>) {
        steps.extend(self.records.finish().into_iter().map(|kind| Step {
            at: self.at,
            by: None,
            kind,
        }));
    }
}

/// A message in the person's role, which may be our own block.
pub fn prompt(text: &str, id: &str, cwd: &str) -> Vec<StepKind> {
    if reply::is_our_block(text) {
        return feedback(true);
    }
    vec![StepKind::Prompt(Prompt {
        uuid: id.to_owned(),
        cwd: cwd.to_owned(),
        text: clip(text, PROMPT_CHARS),
        ..Prompt::default()
    })]
}

/// The steps for a Stop hook that sent the agent back. `ours` says that the hook was harness.
pub fn feedback(ours: bool) -> Vec<StepKind> {
    vec![StepKind::Feedback { ours }, NEW_MESSAGE]
}

pub fn notified(notifications: Vec<Notification>) -> Vec<StepKind> {
    notifications.into_iter().map(StepKind::Notified).collect()
}

/// The step for a message of the agent, unless the message is blank.
pub fn said(text: &str) -> Vec<StepKind> {
    if text.trim().is_empty() {
        return Vec::new();
    }
    vec![StepKind::Said(text.to_owned())]
}

/// The steps of one call of a tool, which may have started the subagent of this id.
pub fn called(calls: Vec<Call>, agent: Option<String>) -> Vec<StepKind> {
    let agent = AgentTrace {
        id: agent,
        ..AgentTrace::default()
    };
    let steps = calls.into_iter().map(|call| StepKind::Call {
        call,
        started: 0,
        agent: agent.clone(),
    });
    [StepKind::Calling].into_iter().chain(steps).collect()
}

/// What `seek` finds in the last line that gives it anything. Little is read while it is near the
/// end.
pub fn last<T>(file: &str, limit: u64, seek: impl Fn(&str) -> Option<T>) -> Option<T> {
    let mut bytes = 8 << 10;
    loop {
        let tail = files::tail(Path::new(file), bytes).ok()?;
        let found = tail.lines().rev().find_map(&seek);
        if found.is_some() || (tail.len() as u64) < bytes || bytes >= limit {
            return found;
        }
        bytes *= 8;
    }
}

/// The message on which the transcript ends, unless a call or a prompt follows it.
pub fn last_message<R: RecordFormat>(file: &str) -> Option<String> {
    match last(file, 1 << 20, last_step::<R>)? {
        StepKind::Said(text) => Some(text),
        _ => None,
    }
}

fn last_step<R: RecordFormat>(line: &str) -> Option<StepKind> {
    let record = parse(line.as_bytes(), R::MARKS).ok()??;
    R::default().take(&record).pop()
}

/// Tells what a file is by its first record. `session` gives a session's working folder, or what
/// else the file is.
pub fn identify(
    path: &Path,
    session: impl Fn(&Value) -> Result<String, Identity>,
) -> io::Result<Identity> {
    let (file, length) = compressed::open_start(path, MAX_FIRST_RECORD_BYTES)?;
    let mut first = Value::Null;
    let _ = lines::for_each(&file, 0..length, |_, line| {
        first = line
            .bytes()
            .and_then(|line| json::first(&json::lenient(line)).ok())
            .unwrap_or_default();
        if line
            .bytes()
            .is_some_and(|line| line.trim_ascii().is_empty())
        {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    let on_disk = path.metadata()?;
    Ok(match session(&first) {
        Ok(cwd) => Identity::Session {
            cwd,
            size: on_disk.len(),
            modified: on_disk.modified().ok(),
        },
        Err(other) => other,
    })
}
