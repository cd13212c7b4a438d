//! A Stop in a project that the gate covers: the journal and the work tree, with what only the
//! transcript knows.

use anyhow::Result;
use harness_core::judge::ledger::Tick;
use harness_core::judge::{self, Cause, Moment, Report, StopVerdict};
use harness_core::model::activity::Activity;
use harness_core::model::event::Event;
use harness_core::model::hook::Stop;
use harness_core::model::turn::TranscriptChange;
use harness_core::read::turn::Turn;

use super::earlier::{EarlierTurns, WHOLE_BYTES};
use super::{JudgedStop, log, recall};
use crate::session::assess::Assessment;
use crate::session::feed::Feed;
use crate::session::history::History;
use crate::session::ignored::Ignored;
use crate::session::{Session, background, contract, release, report};

/// `earlier` is `None` if the transcript cannot be read.
pub fn judge(
    session: &mut Session,
    turn: &Turn,
    stop: &Stop,
    earlier: Option<&EarlierTurns>,
) -> Result<JudgedStop> {
    if turn.is_cut_short() {
        return Ok(JudgedStop::default());
    }
    contract::take_over(session, |session| {
        session.ledger().pending().next().is_some()
    })?;
    background::settle(session, &turn.notifications)?;
    let mut assessment = Assessment::at_a_stop(session);
    let ticks = add_the_turn(session, &mut assessment, turn);
    assessment
        .ledger
        .old_failures
        .tests
        .retain(|test| !turn.asks_for_test(test));
    let report = report::of(turn, &ticks, &assessment.ledger, &assessment.findings);
    if let Some(agents) = &stop.agents {
        assessment.ledger.at_work.clone_from(agents);
    }
    let blocks_in_the_transcript = turn.blocks().map(u32::from).sum();
    let blocked = assessment
        .ledger
        .blocks_this_turn
        .max(blocks_in_the_transcript);
    let mut verdict = decide(session, &assessment, &report, blocked);
    if let Some(earlier) = earlier
        && !turn.is_first
        && add_earlier_turns(session, &mut assessment, earlier, &verdict)
    {
        verdict = decide(session, &assessment, &report, blocked);
    }
    if let Err(fault) = record(session, &assessment, &verdict) {
        if verdict.send_back.is_empty() {
            return Err(fault);
        }
        log(&fault);
        // Nothing would count this block, and a run could not be recorded either: blocking on would
        // trap the session.
        if stop.repeated {
            verdict = decide(session, &assessment, &report, u32::MAX);
        }
    }
    Ok(JudgedStop {
        verdict,
        by_hand: assessment.ledger.untold.clone(),
        client: turn.prompt.client.clone(),
        assessment: Some(assessment),
    })
}

/// Adds what the journal lacks of the turn. Returns the places of the turn's events.
fn add_the_turn(session: &Session, assessment: &mut Assessment, turn: &Turn) -> Vec<Tick> {
    let ignored = Ignored::default();
    let (ticks, late) = Feed::default().fill(&mut assessment.ledger, turn, &|change| {
        is_missed(session, change) && ignored.lets_through(turn, change)
    });
    assessment.unrecorded.extend(late);
    ticks
}

/// Whether a change that only the transcript shows is one to judge.
fn is_missed(session: &Session, change: &TranscriptChange) -> bool {
    let settings = session.settings();
    if settings.gate.ignores(&change.path) {
        return false;
    }
    // Where the journal follows all code, it has looked at what a command named, and found no
    // change.
    if session.is_adopted() {
        return change.edit.is_some();
    }
    settings.stop_verify.enabled
}

/// Before anybody hears of a gap, looks for what may close it. Returns whether the ledger has
/// changed.
fn add_earlier_turns(
    session: &Session,
    assessment: &mut Assessment,
    earlier: &EarlierTurns,
    verdict: &StopVerdict,
) -> bool {
    let mut has_changed = false;
    if !verdict.send_back.is_empty() {
        let typed = recall::typed_runs(session, earlier).inspect_err(log);
        if let Ok(Some(runs)) = typed {
            assessment.ledger.extend([runs.clone()]);
            assessment.unrecorded.push(runs);
            has_changed = true;
        }
    }
    let mut gaps = verdict.send_back.iter().chain(&verdict.tell);
    if gaps.any(|gap| gap.cause() == Cause::Refuted && gap.is_unexcused()) {
        let mut history = History::new(session.settings(), true);
        let read = earlier.read_into(&mut history, WHOLE_BYTES, &Ignored::default());
        if read.is_err() || history.ledger.turn == 0 {
            history.ledger.activities.push((0, Activity::Unseen));
        }
        assessment.ledger.take_earlier_turns(&history.ledger);
        has_changed = true;
    }
    has_changed
}

fn decide(
    session: &Session,
    assessment: &Assessment,
    report: &Report,
    blocked: u32,
) -> StopVerdict {
    assessment.ask_about(session, report, |case| {
        let gaps = judge::gaps(case, Moment::Stop);
        let statements = judge::shown_statements(case, &gaps);
        let verdict = judge::verdict(case, gaps, blocked);
        let mut released = verdict.releases.clone();
        released.retain(|path| case.ledger.files[path].needs_a_run());
        let mut unrun_own_tests = 0;
        if !released.is_empty() {
            unrun_own_tests = judge::unrun_own_tests(case, &released).len();
        }
        StopVerdict {
            statements,
            unrun_own_tests,
            ..verdict
        }
    })
}

fn record(session: &mut Session, assessment: &Assessment, verdict: &StopVerdict) -> Result<()> {
    let mut events = verdict.events(&assessment.ledger);
    if !verdict.statements.is_empty() {
        events.push(Event::Report(verdict.statements.clone()));
    }
    if let Some(release) = release::by_receipts(session, assessment, verdict)? {
        events.push(Event::Release(release));
    }
    assessment.record(session, None, events)
}
