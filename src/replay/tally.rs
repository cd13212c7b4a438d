//! Adds up the turns and the faults of a replay.

use std::collections::HashSet;
use std::path::Path;

use harness_core::model::turn::Fingerprint;
use harness_core::read::secrets::mask;
use harness_gate::host::transcript::{Flaw, Skipped};
use jiff::tz::Offset;

use super::output::{Counts, ReadProblem, Row, Summary, TurnRuling};

const MAX_PROBLEMS: usize = 500;

#[derive(Default)]
pub struct ReplayTally {
    pub summary: Summary,
    turns: HashSet<Fingerprint>,
    sessions: HashSet<Fingerprint>,
}

impl ReplayTally {
    /// Counts the turn, unless one with this `identity` has been counted. Returns whether it is to
    /// be shown.
    pub fn turn(&mut self, identity: Option<Fingerprint>, row: &Row) -> bool {
        let summary = &mut self.summary;
        if identity.is_some_and(|identity| !self.turns.insert(identity)) {
            summary.repeated_turns += 1;
            return false;
        }
        summary.sessions += usize::from(self.sessions.insert(Fingerprint::of(&row.transcript)));
        summary.counts.add(Counts::of(row));
        summary.block_rate = summary.counts.blocks as f64 / summary.counts.turns as f64;
        if let Some(at) = row.at {
            summary
                .days
                .entry(Offset::UTC.to_datetime(at).date())
                .or_default()
                .add(Counts::of(row));
        }
        if let TurnRuling::Block(cause) = row.ruling {
            *summary.causes.entry(cause).or_default() += 1;
        }
        let Some(against) = &mut summary.against else {
            return true;
        };
        if row
            .was
            .is_none_or(|was| was.blocks() == row.ruling.blocks())
        {
            return false;
        }
        if row.ruling.blocks() {
            against.newly_blocked += 1;
        } else {
            against.newly_allowed += 1;
        }
        true
    }

    pub fn bad_file(&mut self, file: &Path, problem: &str) {
        self.summary.unreadable.files += 1;
        self.add_problem(file, problem, None, None);
    }

    pub fn bad_lines(&mut self, skipped: Skipped) {
        for ((file, flaw), found) in skipped.0 {
            let all = &mut self.summary.unreadable;
            let (total, problem) = match flaw {
                Flaw::Broken => (
                    &mut all.broken_lines,
                    "not valid JSON, or not a record".to_owned(),
                ),
                Flaw::Oversized => (&mut all.oversized_lines, "too long to read".to_owned()),
                Flaw::Abridged => (
                    &mut all.abridged_lines,
                    "too long, read with its long strings cut".to_owned(),
                ),
                Flaw::Unknown(kind) if kind.is_empty() => (
                    &mut all.unknown_records,
                    "a record without a type".to_owned(),
                ),
                Flaw::Unknown(kind) => (
                    &mut all.unknown_records,
                    format!("unknown record type `{kind}`"),
                ),
            };
            *total += found.lines;
            self.add_problem(&file, &problem, Some(found.lines), Some(found.first));
        }
    }

    fn add_problem(&mut self, file: &Path, problem: &str, lines: Option<u64>, offset: Option<u64>) {
        let file = mask(&file.to_string_lossy());
        let problem = mask(problem);
        let problems = &mut self.summary.unreadable.problems;
        // The parts of one file come one after another.
        if let Some(same) = problems
            .iter_mut()
            .rfind(|known| known.file == file && known.problem == problem)
        {
            same.lines = same.lines.zip(lines).map(|(known, more)| known + more);
        } else if problems.len() < MAX_PROBLEMS {
            problems.push(ReadProblem {
                file,
                problem,
                lines,
                offset,
            });
        }
    }
}
