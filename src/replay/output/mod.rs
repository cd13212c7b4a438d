//! What `replay` reports. The serialized names are stable, and every text in here is already
//! masked.

pub mod page;
mod trend;

use std::collections::BTreeMap;

use harness_core::judge::{AllowReason, Cause};
use harness_core::model::event::ShownStatement;
use harness_core::model::run::Outcome;
use harness_core::model::text::count;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Serialize, Serializer};

/// One judged turn.
#[derive(Debug, Clone, Serialize)]
pub struct Row {
    pub session: String,
    /// `None` for work that precedes a transcript's first prompt.
    pub prompt_uuid: Option<String>,
    #[serde(flatten)]
    pub ruling: TurnRuling,
    /// With another config, the ruling under the present one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<TurnRuling>,
    pub at: Option<Timestamp>,
    pub transcript: String,
    pub changed_code: bool,
    #[serde(flatten)]
    pub block: Option<Box<BlockedTurn>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TurnRuling {
    Block(Cause),
    Allow(AllowReason),
    /// `stop_verify.enabled` is false.
    Off,
}

impl TurnRuling {
    pub fn blocks(self) -> bool {
        matches!(self, Self::Block(_))
    }

    /// The cause or the ground, as JSON spells it.
    pub fn name(self) -> String {
        match self {
            Self::Block(cause) => name(cause),
            Self::Allow(ground) => name(ground),
            Self::Off => "disabled".to_owned(),
        }
    }
}

impl Serialize for TurnRuling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields {
            verdict: &'static str,
            cause: Option<String>,
            ground: Option<String>,
        }
        let (verdict, cause, ground) = if self.blocks() {
            ("block", Some(self.name()), None)
        } else {
            ("allow", None, Some(self.name()))
        };
        Fields {
            verdict,
            cause,
            ground,
        }
        .serialize(serializer)
    }
}

fn name(variant: impl Serialize) -> String {
    serde_json::to_value(variant)
        .ok()
        .and_then(|name| Some(name.as_str()?.to_owned()))
        .unwrap_or_default()
}

#[derive(Debug, Clone, Serialize)]
pub struct BlockedTurn {
    pub project: String,
    pub prompt: String,
    /// The agent's claim.
    pub words: String,
    /// What the hook would have said.
    pub reason: String,
    pub files: Vec<String>,
    pub command: Option<String>,
    #[serde(skip)]
    pub statements: Vec<ShownStatement>,
    #[serde(skip)]
    pub timeline: Vec<TimelineEntry>,
}

#[derive(Debug, Clone)]
pub struct TimelineEntry {
    pub at: Option<Timestamp>,
    pub kind: TimelineKind,
    pub by_subagent: bool,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TimelineKind {
    Prompt,
    Said,
    Change,
    Run(Outcome),
    Agent,
    Note,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub turns: usize,
    pub turns_with_code_changes: usize,
    /// Turns that changed code and then claimed something of it.
    pub reports: usize,
    pub blocks: usize,
}

impl Counts {
    pub fn of(row: &Row) -> Self {
        let is_report = !matches!(
            row.ruling,
            TurnRuling::Off
                | TurnRuling::Allow(
                    AllowReason::CutShort | AllowReason::NoChange | AllowReason::NoClaim
                )
        );
        Self {
            turns: 1,
            turns_with_code_changes: row.changed_code.into(),
            reports: is_report.into(),
            blocks: row.ruling.blocks().into(),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.turns += other.turns;
        self.turns_with_code_changes += other.turns_with_code_changes;
        self.reports += other.reports;
        self.blocks += other.blocks;
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub sessions: usize,
    #[serde(flatten)]
    pub counts: Counts,
    /// Blocks as a share of all turns.
    pub block_rate: f64,
    pub causes: BTreeMap<Cause, usize>,
    /// Copies of a turn in resumed sessions, which are left out of the other counts.
    pub repeated_turns: usize,
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
    pub unreadable: Unreadable,
    /// By the day in UTC.
    #[serde(skip)]
    pub days: BTreeMap<Date, Counts>,
}

#[derive(Debug, Default, Serialize)]
pub struct Against {
    pub config: String,
    pub newly_blocked: usize,
    pub newly_allowed: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Unreadable {
    pub files: u64,
    pub broken_lines: u64,
    pub oversized_lines: u64,
    pub abridged_lines: u64,
    pub unknown_records: u64,
    /// The first few hundred.
    pub problems: Vec<ReadProblem>,
}

impl Unreadable {
    /// `1 file, 2 broken lines`.
    pub fn totals(&self) -> String {
        let kinds = [
            (self.files, "file"),
            (self.broken_lines, "broken line"),
            (self.oversized_lines, "oversized line"),
            (self.abridged_lines, "abridged line"),
            (self.unknown_records, "unknown record"),
        ];
        let present = kinds.iter().filter(|(number, _)| *number > 0);
        present
            .map(|(number, noun)| count(*number as usize, noun))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

#[derive(Debug, Serialize)]
pub struct ReadProblem {
    pub file: String,
    pub problem: String,
    /// How many lines have the problem, and the byte offset of the first. Both are `None` if the
    /// problem is with the whole file.
    pub lines: Option<u64>,
    pub offset: Option<u64>,
}

impl std::fmt::Display for ReadProblem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}", self.file, self.problem)?;
        match self.lines.zip(self.offset) {
            Some((1, offset)) => write!(out, " (1 line, at byte {offset})"),
            Some((lines, offset)) => write!(out, " ({lines} lines, the first at byte {offset})"),
            None => Ok(()),
        }
    }
}

/// Formats a share as `12.5%`. A share of an empty whole is `0.0%`.
pub fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
