//! The record of a project's sessions, and what its blocks were worth.

use std::path::Path;

use anyhow::Result;
use harness_core::judge::Ledger;
use harness_core::model::event::{DeferredBy, Event, GapKind, ReleasedBy};
use harness_core::model::old_failures::OldFailures;
use harness_core::model::run::{Outcome, Run};
use harness_core::order;
use jiff::Timestamp;
use serde::Serialize;

use super::journal::Journal;
use super::journal::store::Store;

#[derive(Serialize)]
pub struct LogLine {
    pub at: Timestamp,
    pub session: String,
    #[serde(flatten)]
    pub event: Event,
    /// Of a block: what came of it before the next Stop was over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub followed_by: Option<Sequel>,
}

/// Of several, the last one named here counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sequel {
    /// The turn was interrupted, or is still under way.
    Nothing,
    CorrectedReport,
    AnotherBlock,
    Cap,
    /// Or a release by hand.
    Deferral,
    PassedRun,
    /// A broken "done" that was caught, even if it was then mended.
    FailedRun,
}

#[derive(Default)]
pub struct Log {
    /// Oldest first.
    pub lines: Vec<LogLine>,
    pub turns: usize,
    pub unreadable: usize,
}

/// The record of one session, or of all in the project.
pub fn read(root: &Path, session: Option<&str>, since: Option<Timestamp>) -> Result<Log> {
    let mut log = Log::default();
    for store in Store::all(root) {
        if session.is_none_or(|id| store.name == id) {
            log.add_session(&store, since)?;
        }
    }
    order::sort_by_key(&mut log.lines, |line| line.at);
    Ok(log)
}

impl Log {
    fn add_session(&mut self, store: &Store, since: Option<Timestamp>) -> Result<()> {
        let mut ledger = Ledger::default();
        // The line of the block that waits for its sequel.
        let mut block: Option<usize> = None;
        let mut has_a_turn = false;
        for entry in Journal::history(store)? {
            let Some(entry) = entry else {
                self.unreadable += 1;
                continue;
            };
            ledger.apply(entry.clone());
            if since.is_some_and(|since| entry.at < since) {
                continue;
            }
            let has_admission = entry.events.iter().any(is_admission);
            for event in entry.events {
                if let Some(at) = block {
                    let line = &mut self.lines[at];
                    line.followed_by = line.followed_by.max(sequel(&event, &ledger.old_failures));
                }
                // The first prompt may lie before `since`, or before the gate covered the project.
                let is_a_stop = matches!(event, Event::Block { .. } | Event::Stop {});
                if matches!(event, Event::Prompt { .. }) || is_a_stop && !has_a_turn {
                    self.turns += 1;
                    has_a_turn = true;
                }
                let mut followed_by = None;
                match event {
                    Event::Block { .. } => {
                        block = Some(self.lines.len());
                        followed_by = Some(Sequel::Nothing);
                    }
                    Event::Stop {} | Event::Prompt { .. } => block = None,
                    _ => {}
                }
                if event.is_for_the_record()
                    && !(has_admission && only_repeats_an_admission(&event))
                {
                    self.lines.push(LogLine {
                        at: entry.at,
                        session: store.name.clone(),
                        event,
                        followed_by,
                    });
                }
            }
        }
        Ok(())
    }
}

fn is_admission(event: &Event) -> bool {
    matches!(event, Event::Deferral(deferral) if deferral.by == DeferredBy::Disclosure)
}

/// The Stop that puts an admission on record also tells it to the person.
fn only_repeats_an_admission(event: &Event) -> bool {
    matches!(event, Event::Told { kinds, .. } if matches!(kinds[..], [GapKind::NotRun | GapKind::Failed]))
}

fn sequel(event: &Event, old_failures: &OldFailures) -> Option<Sequel> {
    match event {
        Event::Receipt(receipt) if !receipt.fleeting => {
            // A program or a request may be meant to fail.
            let runs = receipt
                .runs
                .iter()
                .filter(|run| run.kind.is_check() || run.outcome == Outcome::Passed);
            runs.filter_map(|run| of_a_run(run, old_failures)).max()
        }
        Event::Trial(receipt) if !receipt.fleeting => receipt
            .runs
            .iter()
            .filter_map(|run| of_a_run(run, old_failures))
            .max(),
        Event::Deferral(deferral) => Some(match deferral.by {
            DeferredBy::Command => Sequel::Deferral,
            DeferredBy::Disclosure => Sequel::CorrectedReport,
            DeferredBy::Cap => Sequel::Cap,
        }),
        Event::Release(release) if release.by != ReleasedBy::Receipts => Some(Sequel::Deferral),
        Event::Block { .. } => Some(Sequel::AnotherBlock),
        Event::Stop {} => Some(Sequel::CorrectedReport),
        _ => None,
    }
}

fn of_a_run(run: &Run, old_failures: &OldFailures) -> Option<Sequel> {
    if run.passes_but_for(old_failures) {
        return Some(Sequel::PassedRun);
    }
    (run.outcome == Outcome::Failed).then_some(Sequel::FailedRun)
}
