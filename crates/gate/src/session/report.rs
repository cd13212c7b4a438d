//! Picks the messages of a turn that make up its report, and has them read.

use std::collections::BTreeSet;

use harness_core::judge::ledger::Tick;
use harness_core::judge::{Ledger, Report};
use harness_core::model::change::{EditSize, How};
use harness_core::model::finding::Finding;
use harness_core::model::run::Outcome;
use harness_core::model::statement::{Reading, Statement};
use harness_core::model::turn::{EventKind, Message, TranscriptChange};
use harness_core::read::turn::Turn;
use harness_core::read::{claim, outcome, request};

/// A report is not sought further back than this many messages.
const MAX_MESSAGES: usize = 24;
const LONG_PROMPT_BYTES: usize = 1000;

/// `ticks` are the places of the turn's events in the ledger.
pub fn of(turn: &Turn, ticks: &[Tick], ledger: &Ledger, findings: &[Finding]) -> Report {
    let kinds: Vec<&EventKind> = turn.events.iter().map(|event| &event.kind).collect();
    let last_deed = kinds
        .iter()
        .rfind(|kind| matches!(kind, EventKind::Call(_) | EventKind::Run(_)));
    let mut report = Report {
        wrote: ledger.changed_in_this_turn().next().is_some()
            || kinds
                .iter()
                .any(|kind| matches!(kind, EventKind::Change(_))),
        acted: kinds
            .iter()
            .any(|kind| matches!(kind, EventKind::Call(_) | EventKind::Delegation { .. })),
        is_first_turn: turn.is_first,
        answers_a_complaint: turn.prompts().any(request::complains),
        may_sum_up_the_prompt: last_deed.is_none() && turn.prompt.text.len() > LONG_PROMPT_BYTES,
        was_told_results: last_deed.is_none()
            && turn.prompts().any(shows_results_with_no_failed_test),
        size_of_the_edits: size_of_the_edits(&kinds, ledger),
        size_of_the_last_edits: size_of_the_last_edits(&kinds),
        ends_on_a_run: matches!(last_deed, Some(EventKind::Run(_))),
        ..Report::default()
    };
    let last_change = last_change(ledger);
    for (kind, at) in kinds.into_iter().zip(ticks).rev() {
        match kind {
            EventKind::Said(message) if report.messages.len() < MAX_MESSAGES => {
                let is_part = match last_change {
                    Some(last_change) => report.messages.is_empty() || *at >= last_change,
                    // With no change to report on, only what the turn ends on is a report.
                    None => !message.mid_turn,
                };
                if is_part {
                    hear(&mut report, message, findings);
                    report.said_at.push(*at);
                }
            }
            // What we sent back stands only until the agent answers with a claim or a disclosure.
            EventKind::Block { ours: true } if report.messages.iter().any(takes_a_stand) => break,
            _ => {}
        }
    }
    report.messages.reverse();
    report.said_at.reverse();
    report
}

fn shows_results_with_no_failed_test(prompt: &str) -> bool {
    outcome::shows_results(prompt) && outcome::named_failures(prompt).is_empty()
}

fn size_of_the_edits(kinds: &[&EventKind], ledger: &Ledger) -> Option<EditSize> {
    let edited: BTreeSet<&String> = code_edits(kinds).map(|change| &change.path).collect();
    // The journal also sees what a script wrote.
    let mut changed = ledger.changed_in_this_turn();
    if changed.any(|(path, file)| file.needs_a_run() && !edited.contains(path)) {
        return None;
    }
    total_size(kinds)
}

fn size_of_the_last_edits(kinds: &[&EventKind]) -> Option<EditSize> {
    let last_pass = kinds.iter().rposition(
        |kind| matches!(kind, EventKind::Run(run) if run.kind.is_check() && run.outcome == Outcome::Passed),
    )?;
    total_size(&kinds[last_pass..])
}

/// `None` if the size of some edit is not known.
fn total_size(kinds: &[&EventKind]) -> Option<EditSize> {
    let mut size = EditSize::default();
    for change in code_edits(kinds) {
        size = size.plus(change.edit?.size?);
    }
    Some(size)
}

fn code_edits<'a>(kinds: &[&'a EventKind]) -> impl Iterator<Item = &'a TranscriptChange> {
    kinds.iter().filter_map(|kind| match kind {
        EventKind::Change(change) if change.is_code && change.how != How::Cosmetic => Some(change),
        _ => None,
    })
}

/// When the turn last changed code that needs a run.
fn last_change(ledger: &Ledger) -> Option<Tick> {
    ledger
        .changed_in_this_turn()
        .filter(|(_, file)| file.needs_a_run() && !ledger.is_at_work(&file.agent))
        .map(|(_, file)| file.since())
        .max()
}

/// Adds a message that came before those that the report has.
fn hear(report: &mut Report, message: &Message, findings: &[Finding]) {
    let mut reading = claim::read(&message.text);
    if message.mid_turn {
        reading.implied = None;
        // A step on the way, told between two tool calls, is no report. Nor is a step that leads up
        // to a bare question.
        if reading.goes_on || report.messages.first().is_some_and(only_asks) {
            reading.statements.retain(Statement::is_disclosure);
        }
    }
    for finding in findings {
        if claim::admits(&message.text, finding) {
            report.admitted_findings.push(finding.identity());
        }
    }
    report.messages.push(reading);
}

fn only_asks(reading: &Reading) -> bool {
    reading.asks
        && !reading
            .statements
            .iter()
            .any(Statement::vouches_for_the_work)
}

fn takes_a_stand(reading: &Reading) -> bool {
    let mut statements = reading.statements.iter();
    statements.any(|statement| statement.vouches_for_the_work() || statement.admits_a_gap())
}
