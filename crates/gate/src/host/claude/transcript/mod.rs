//! A transcript's lines, oldest first, read into steps.
//!
//! Most bytes of a transcript are in lines that say nothing about changes or runs. Those are told
//! by a substring search and never parsed. A quote inside a JSON string is escaped, so a needle in
//! quotes can only match the record's own structure.

mod early;
pub mod kinds;
mod lift;
mod record;
mod result;
#[cfg(test)]
mod tests;
mod user_role;

use std::collections::VecDeque;

use harness_core::model::call::{Action, Call, Cwd, Dialect, Ending, Finish, Status};
use harness_core::model::text::clip;
use harness_core::model::turn::{AgentTrace, Millis, Prompt, Step, StepKind};
use memchr::memmem::Finder;
use serde_json::value::RawValue;

use self::early::EarlyResults;
use self::lift::LiftedResult;
pub use self::record::AgentMeta;
use self::record::{
    ContentBlock, ContentBlocks, ProgressData, TranscriptRecord, blocks, part, text,
};
use self::user_role::{holds_our_message, injected_steps, queued_steps, typed_words};
use super::tool::{self, ToolResult};
use crate::host::transcript::format::{BadLine, StepReader};
use crate::host::transcript::records::PROMPT_CHARS;

const MAX_OPEN_CALLS: usize = 256;
const MAX_OPEN_BYTES: usize = 2 << 20;

/// A call that has no result yet.
struct OpenCall {
    id: String,
    /// The id of the model's message that made the call.
    message: String,
    tool: String,
    input: Option<Box<RawValue>>,
    cwd: String,
    at: Millis,
    by: Option<String>,
}

impl OpenCall {
    fn input_bytes(&self) -> usize {
        self.input.as_ref().map_or(0, |input| input.get().len())
    }
}

pub struct ClaudeReader {
    names_unknown: bool,
    message: Finder<'static>,
    result_id: Finder<'static>,
    user: Finder<'static>,
    tool_use: Finder<'static>,
    others: [Finder<'static>; 3],
    open: VecDeque<OpenCall>,
    early: EarlyResults,
    reruns: result::Reruns,
    /// The person's `!` command, until its output comes.
    typed_command: Option<String>,
    at: Millis,
    cwd: String,
}

impl ClaudeReader {
    pub fn new(names_unknown: bool) -> Self {
        Self {
            names_unknown,
            message: Finder::new(r#""message""#),
            result_id: Finder::new(r#""tool_use_id""#),
            user: Finder::new(r#""user""#),
            tool_use: Finder::new(r#""tool_use"#),
            others: [
                Finder::new(r#""queued_command""#),
                Finder::new(r#""stop_hook_summary""#),
                Finder::new(r#""hook_additional_context""#),
            ],
            open: VecDeque::new(),
            early: EarlyResults::default(),
            reruns: result::Reruns::default(),
            typed_command: None,
            at: 0,
            cwd: String::new(),
        }
    }
}

impl StepReader for ClaudeReader {
    fn prompt_time(&self, line: &[u8]) -> Option<Millis> {
        if self.user.find(line).is_none() || self.result_id.find(line).is_some() {
            return None;
        }
        let json = super::lenient(trim_line(line));
        let record: TranscriptRecord = serde_json::from_str(&json).ok()?;
        if text(&record.kind) != "user" || typed_words(&record).is_none() {
            return None;
        }
        Some(time(&record).unwrap_or(0))
    }

    fn read(&mut self, line: &[u8], steps: &mut Vec<Step>) -> Result<(), BadLine> {
        let line = trim_line(line);
        match line {
            [] => return Ok(()),
            [b'{', .., b'}'] => {}
            _ => return Err(BadLine::Broken),
        }
        let first_result = self
            .result_id
            .find(line)
            .map(|at| at + self.result_id.needle().len());
        let has_results = first_result.is_some();
        if self.is_worth_parsing(line, has_results) {
            return self.parse_line(line, has_results, steps);
        }
        if let Some(at) = first_result {
            self.early.keep(string_value(&line[at..]), line);
        }
        if self.names_unknown {
            kinds::check_line(line)?;
        }
        Ok(())
    }

    fn finish(&mut self, steps: &mut Vec<Step>) {
        while let Some(open) = self.open.pop_front() {
            self.close(open, ToolResult::Cut, steps);
        }
    }
}

impl ClaudeReader {
    fn is_worth_parsing(&self, line: &[u8], has_results: bool) -> bool {
        if !has_results || self.user.find(line).is_none() {
            return self.message.find(line).is_some()
                || self.others.iter().any(|other| other.find(line).is_some());
        }
        // One pass finds both a call and the id of a result.
        self.tool_use.find_iter(line).any(|at| {
            let after = &line[at + self.tool_use.needle().len()..];
            after.starts_with(b"\"")
                || after
                    .strip_prefix(b"_id\"")
                    .is_some_and(|id| self.awaits(id))
        })
    }

    fn parse_line(
        &mut self,
        line: &[u8],
        has_results: bool,
        steps: &mut Vec<Step>,
    ) -> Result<(), BadLine> {
        let json = super::lenient(line);
        let lifted = if has_results {
            LiftedResult::of(&json)
        } else {
            None
        };
        let record = match lifted.as_ref().and_then(LiftedResult::record) {
            Some(record) => record,
            None => serde_json::from_str(&json).map_err(|_| BadLine::Broken)?,
        };
        let by = if record.is_sidechain == Some(true) {
            Some(text(&record.agent_id).to_owned())
        } else {
            None
        };
        self.read_record(&record, &by, !has_results, steps);
        for result in self.early.take_due() {
            self.read(&result, steps)?;
        }
        if self.names_unknown {
            kinds::check_name(text(&record.kind))?;
        }
        Ok(())
    }

    /// A step at the time of the latest record.
    fn step(&self, by: &Option<String>, kind: StepKind) -> Step {
        Step {
            at: self.at,
            by: by.clone(),
            kind,
        }
    }

    /// Whether the id that follows a `tool_use_id` key is that of an open call.
    fn awaits(&self, after_key: &[u8]) -> bool {
        let id = string_value(after_key);
        self.open.iter().any(|open| open.id.as_bytes() == id)
    }

    /// `by` names the subagent whose record this is.
    fn read_record(
        &mut self,
        record: &TranscriptRecord,
        by: &Option<String>,
        may_prompt: bool,
        steps: &mut Vec<Step>,
    ) {
        self.at = time(record).unwrap_or(self.at);
        if record.cwd.is_some() {
            text(&record.cwd).clone_into(&mut self.cwd);
        }
        match text(&record.kind) {
            "assistant" => self.read_assistant(record, by, steps),
            "user" => match typed_words(record) {
                Some(words) if may_prompt => self.start_turn(record, words, by, steps),
                _ => self.read_user_blocks(record, by, steps),
            },
            "attachment" => {
                for kind in queued_steps(&part(record.attachment)) {
                    steps.push(self.step(by, kind));
                }
            }
            "system" if text(&record.subtype) == "stop_hook_summary" => {
                let blocked_by_us = holds_our_message(record.hook_errors)
                    || holds_our_message(record.hook_additional_context);
                steps.push(self.step(by, StepKind::Stopped { blocked_by_us }));
            }
            "progress" if by.is_none() || record.parent_tool_use_id.is_some() => {
                if let Some(inner) = part::<ProgressData>(record.data).message
                    && text(&inner.kind) != "progress"
                {
                    let parent_call = Some(text(&record.parent_tool_use_id).to_owned());
                    self.read_record(&inner, &parent_call, false, steps);
                }
            }
            _ => {}
        }
    }

    fn start_turn(
        &mut self,
        record: &TranscriptRecord,
        words: &str,
        by: &Option<String>,
        steps: &mut Vec<Step>,
    ) {
        self.finish(steps);
        self.early = EarlyResults::default();
        self.typed_command = bash_tag(words, "bash-input").map(str::to_owned);
        let prompt = Prompt {
            is_command: self.typed_command.is_some(),
            session: text(&record.session_id).to_owned(),
            uuid: text(&record.uuid).to_owned(),
            at: self.at,
            cwd: text(&record.cwd).to_owned(),
            text: clip(words, PROMPT_CHARS),
            client: text(&record.version).to_owned(),
        };
        steps.push(self.step(by, StepKind::Prompt(prompt)));
    }

    /// Reads a `user` record that is no prompt: tools' results, and texts that the client wrote.
    fn read_user_blocks(
        &mut self,
        record: &TranscriptRecord,
        by: &Option<String>,
        steps: &mut Vec<Step>,
    ) {
        for block in blocks(record) {
            self.read_result(record, block, steps);
            if let Some(call) = self.typed_call(text(&block.text)) {
                steps.push(self.step(by, call));
            }
            for kind in injected_steps(text(&block.text)) {
                steps.push(self.step(by, kind));
            }
        }
    }

    /// The call for the person's `!` command, once its output comes. The client keeps no exit
    /// status for such a command, so `; true` is added to mark the status as hidden.
    fn typed_call(&mut self, words: &str) -> Option<StepKind> {
        let output = format!(
            "{}\n{}",
            bash_tag(words, "bash-stdout")?,
            bash_tag(words, "bash-stderr").unwrap_or_default()
        );
        let action = Action::Shell {
            command: format!("{}; true", self.typed_command.take()?),
            dialect: Dialect::Posix,
        };
        let ending = Ending::Finished(Finish {
            status: Status::Success,
            output,
            spill: None,
        });
        let call = Call {
            id: String::new(),
            cwd: Cwd::Before(self.cwd.clone()),
            action,
            ending,
        };
        Some(StepKind::Call {
            call,
            started: self.at,
            agent: AgentTrace::default(),
        })
    }

    fn read_assistant(
        &mut self,
        record: &TranscriptRecord,
        by: &Option<String>,
        steps: &mut Vec<Step>,
    ) {
        if record.is_api_error_message == Some(true) {
            return steps.push(self.step(by, StepKind::CutShort));
        }
        let by_client = record
            .message
            .as_ref()
            .is_some_and(|message| text(&message.model) == "<synthetic>");
        let message = record.message.as_ref().map_or("", |it| text(&it.id));
        for block in blocks(record) {
            let words = text(&block.text);
            let tool = text(&block.name);
            if text(&block.kind) == "tool_use" {
                steps.push(self.step(by, StepKind::Calling));
                self.early.see_call(text(&block.id).as_bytes());
                if !tool::is_inert(tool) || reads_task_output(block) {
                    self.begin(block, message, by.clone(), steps);
                }
            } else if by_client && super::is_failure_notice(words) {
                steps.push(self.step(by, StepKind::CutShort));
            } else if !by_client && by.is_none() && !words.trim().is_empty() {
                steps.push(self.step(by, StepKind::Said(words.to_owned())));
            }
        }
    }

    fn begin(
        &mut self,
        block: &ContentBlock,
        message: &str,
        by: Option<String>,
        steps: &mut Vec<Step>,
    ) {
        while (self.open.len() >= MAX_OPEN_CALLS
            || self.open.iter().map(OpenCall::input_bytes).sum::<usize>() > MAX_OPEN_BYTES)
            && let Some(oldest) = self.open.pop_front()
        {
            self.close(oldest, ToolResult::Cut, steps);
        }
        let id = text(&block.id).to_owned();
        let tool = text(&block.name).to_owned();
        // A record can be written twice, and only one result follows.
        self.open.retain(|open| open.id != id);
        let input = block.input.map(RawValue::to_owned);
        self.open.push_back(OpenCall {
            id,
            message: message.to_owned(),
            tool,
            input,
            cwd: self.cwd.clone(),
            at: self.at,
            by,
        });
    }

    /// An agent's edits and commands run in order, so an edit among the first `before` open calls
    /// has lost its result. So has a command of an earlier message, while those of one message may
    /// run side by side. Left open, the call would count as made at the turn's end, after all
    /// others.
    fn close_lost_calls(&mut self, before: usize, answered: &OpenCall, steps: &mut Vec<Step>) {
        let later = self.open.split_off(before);
        for open in std::mem::take(&mut self.open) {
            let is_lost = match open.tool.as_str() {
                "Edit" | "MultiEdit" | "Write" => true,
                "Bash" => open.message != answered.message,
                _ => false,
            };
            if is_lost && open.by == answered.by {
                self.close(open, ToolResult::Cut, steps);
            } else {
                self.open.push_back(open);
            }
        }
        self.open.extend(later);
    }

    fn read_result(
        &mut self,
        record: &TranscriptRecord,
        block: &ContentBlock,
        steps: &mut Vec<Step>,
    ) {
        let id = block.tool_use_id.as_ref();
        let found = id.and_then(|id| self.open.iter().position(|open| open.id == id.0));
        let Some((at, open)) = found.and_then(|at| Some((at, self.open.remove(at)?))) else {
            return;
        };
        if open.tool == "Bash" {
            self.close_lost_calls(at, &open, steps);
        }
        let mut words = part::<ContentBlocks>(block.content).joined();
        if open.tool == "Read" {
            words = result::unnumbered(&words);
        }
        // One structured result cannot belong to several blocks.
        let alone = blocks(record)
            .iter()
            .filter(|block| block.tool_use_id.is_some())
            .count()
            == 1;
        let response = if alone {
            record.tool_use_result.map(|json| json.0)
        } else {
            None
        };
        let result = if record.tool_denial_kind.is_some() {
            ToolResult::Denied
        } else if block.is_error == Some(true) {
            ToolResult::Error(&words)
        } else {
            ToolResult::Success {
                response,
                text: &words,
            }
        };
        self.close(open, result, steps);
    }

    fn close(&mut self, open: OpenCall, result: ToolResult, steps: &mut Vec<Step>) {
        let OpenCall {
            id,
            tool,
            input,
            cwd,
            at: started,
            by,
            ..
        } = open;
        let (mut action, mut ending) = tool::read(&tool, input.as_deref(), result);
        if let (
            Action::Shell { command, .. },
            ToolResult::Success { text, .. } | ToolResult::Error(text),
        ) = (&mut action, result)
        {
            self.reruns.follow(command, input.as_deref(), text);
        }
        let mut agent = AgentTrace::default();
        if let ToolResult::Success { response, text } = result {
            if let Some(end) = result::task_notification(&tool, input.as_deref(), text) {
                return steps.push(Step {
                    at: self.at,
                    by,
                    kind: StepKind::Notified(end),
                });
            }
            match (&action, &mut ending) {
                (Action::Delegate { .. }, ending) => agent = result::agent(response, text, ending),
                (Action::Shell { .. }, Ending::Finished(finish)) if finish.spill.is_none() => {
                    finish.spill = result::saved_output(text);
                }
                _ => {}
            }
        }
        let call = Call {
            id,
            cwd: Cwd::Before(cwd),
            action,
            ending,
        };
        steps.push(Step {
            at: self.at,
            by,
            kind: StepKind::Call {
                call,
                started,
                agent,
            },
        });
    }
}

pub fn agent_meta(json: &[u8]) -> AgentMeta {
    crate::host::json::from_bytes(trim_line(json)).unwrap_or_default()
}

/// The string that follows a key, if it has no escapes.
fn string_value(after_key: &[u8]) -> &[u8] {
    after_key
        .split(|byte| *byte == b'"')
        .nth(1)
        .unwrap_or_default()
}

/// The content of one of the tags in which the client records a `!` command and its output.
fn bash_tag<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    if !text.starts_with("<bash-") {
        return None;
    }
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0)
}

fn trim_line(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\xEF\xBB\xBF")
        .unwrap_or(line)
        .trim_ascii()
}

fn time(record: &TranscriptRecord) -> Option<Millis> {
    text(&record.timestamp)
        .parse()
        .ok()
        .map(jiff::Timestamp::as_millisecond)
}

fn reads_task_output(block: &ContentBlock) -> bool {
    text(&block.name) == "Read"
        && block
            .input
            .is_some_and(|input| input.get().contains(".output\""))
}
