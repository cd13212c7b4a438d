//! A Stop: puts the ledger together from what there is, asks the judge, and records its answer.

use std::cell::LazyCell;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};

use super::assess::Assessment;
use super::{Session, background, contract, control, release};
use crate::host::transcript::Transcript;
use crate::judge::history::History;
use crate::judge::transcript::Feed;
use crate::judge::{self, Cause, Lack, Stance, Verdict};
use crate::model::event::Event;
use crate::model::hook::{HookInput, Stop};
use crate::model::path;
use crate::model::turn::{self, EventKind, FileChange};
use crate::read::claim;
use crate::read::turn::Turn;
use crate::sys::faults;
use crate::sys::ignored::Ignores;

/// How far back earlier turns are read where there is no journal. Tests that failed before the session's first
/// change may be anywhere.
const RECENT_BYTES: u64 = 1 << 20;
const WHOLE_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Judged {
    pub verdict: Verdict,
    /// What was done by hand, which the person has yet to hear of.
    pub by_hand: Vec<Event>,
    /// The version of the host.
    pub client: String,
    /// For a strict gate: the pending change.
    pub assessment: Option<Assessment>,
}

pub fn judge(session: &mut Session, input: &HookInput, stop: &Stop) -> Result<Judged> {
    let (settings, root) = (session.settings().clone(), session.root.to_string_lossy().into_owned());
    let file = input.transcript.as_deref().unwrap_or_default();
    let read = Transcript::open(session.kit.host.transcripts(), Path::new(file), Some(&root), &settings)
        .and_then(|transcript| {
            let start = transcript.last_turn_start()?;
            Ok((transcript.turn_at_stop(start, stop.last_message.as_deref())?, transcript, start))
        });
    let read = read.with_context(|| format!("cannot read the transcript {file}"));
    // A journal that has neither a turn nor a change is new or was lost, and knows less than the transcript.
    if session.is_watched() && (session.ledger().turn > 0 || !session.ledger().files.is_empty()) {
        let turn = read.map(|(turn, ..)| turn).unwrap_or_else(|fault| {
            faults::log("stop", &format!("{fault:#}"));
            Turn::of_message(stop.last_message.as_deref().unwrap_or_default())
        });
        return with_journal(session, &turn, stop);
    }
    let (turn, transcript, start) = read?;
    let judged = without_journal(session, &turn, stop, |history, bytes| {
        let Some(from) = transcript.first_turn_start(start.saturating_sub(bytes)..start, i64::MIN)? else {
            return Ok(());
        };
        let earlier = |turn: Turn, _| {
            history.judge(&turn, &is_not_ignored(&turn.root), 0);
            ControlFlow::Continue(())
        };
        transcript.turns(from..start, earlier).map(drop)
    });
    if session.is_watched() {
        let _ = session.journal.append(None, judged.verdict.events(&judge::Ledger::default()));
    }
    Ok(judged)
}

fn with_journal(session: &mut Session, turn: &Turn, stop: &Stop) -> Result<Judged> {
    if turn.is_cut_short() {
        return Ok(Judged::default());
    }
    contract::take_over(session, |session| session.ledger().pending().next().is_some())?;
    background::settle(session, &turn.notifications)?;
    let mut assessment = Assessment::of(session);
    let (settings, is_code) = (session.settings(), is_not_ignored(&turn.root));
    // Where the journal follows all code, it has looked at what a command named, and found no change.
    let is_missed = |change: &FileChange| {
        let is_due = if session.is_adopted() { change.edit.is_some() } else { settings.stop_verify.enabled };
        is_due && !settings.gate.ignores(&change.path) && is_code(change)
    };
    let (report, late) = Feed::default().fill(&mut assessment.ledger, turn, &is_missed);
    assessment.unrecorded.extend(late);
    if let Some(agents) = &stop.agents {
        assessment.ledger.at_work.clone_from(agents);
    }
    let blocked = assessment.ledger.blocks_this_turn.max(turn.blocks().map(u32::from).sum());
    let decide = |session: &Session, blocked| {
        assessment.ask(session, |case| judge::answer(case, &report, judge::gaps(case, &report), blocked))
    };
    let mut verdict = decide(session, blocked);
    let mut events = verdict.events(&assessment.ledger);
    let recorded = release::by_receipts(session, &assessment, &verdict.releases).and_then(|release| {
        events.extend(release.map(Event::Release));
        assessment.record(session, None, events)
    });
    match recorded {
        Err(fault) if verdict.send_back.is_empty() => return Err(fault),
        Err(fault) => {
            faults::log("stop", &format!("{fault:#}"));
            // Nothing would count this block, and a run could not be recorded either: blocking on would trap the session.
            verdict = if stop.repeated { decide(session, u32::MAX) } else { verdict };
        }
        Ok(()) => {}
    }
    let (by_hand, client) = (assessment.ledger.untold.clone(), turn.prompt.client.clone());
    Ok(Judged { verdict, by_hand, client, assessment: Some(assessment) })
}

/// Most turns are settled by what they hold themselves, so `read_earlier` is called only where it may matter.
fn without_journal(
    session: &Session,
    turn: &Turn,
    stop: &Stop,
    read_earlier: impl Fn(&mut History, u64) -> io::Result<()>,
) -> Judged {
    // The host says that a Stop was blocked, and the transcript shows none or is behind. A count that may be stuck
    // would never reach the cap.
    let is_uncounted = stop.repeated && (turn.lagging || turn.blocks().next().is_none());
    let blocked = if is_uncounted { u32::MAX } else { turn.blocks().map(u32::from).sum() };
    let looks_back = || {
        let is_change =
            |event: &turn::Event| matches!(&event.kind, EventKind::Change(change) if change.is_code);
        !turn.events.iter().any(is_change)
            && !claim::read(stop.last_message.as_deref().unwrap_or_default()).claims.is_empty()
    };
    let (mut bytes, is_code) = (0, is_not_ignored(&turn.root));
    loop {
        let mut history = History::new(session.settings(), false);
        // With the history unreadable, the turn is judged by itself.
        let _ = read_earlier(&mut history, bytes);
        history.ledger.paused |= session.ledger().paused || control::is_paused_without_a_journal(session);
        let mut verdict = history.judge(turn, &is_code, blocked);
        verdict.tell.retain(|gap| gap.stance == Stance::Denied || session.is_watched());
        let failed = verdict
            .send_back
            .iter()
            .any(|gap| matches!(&gap.lack, Lack::Run(run) if run.cause == Cause::Failed));
        bytes = match bytes {
            _ if failed && bytes < WHOLE_BYTES => WHOLE_BYTES,
            0 if looks_back() || !verdict.send_back.is_empty() => RECENT_BYTES,
            _ => {
                return Judged {
                    verdict,
                    by_hand: history.ledger.untold,
                    client: turn.prompt.client.clone(),
                    assessment: None,
                };
            }
        };
    }
}

/// Whether git would see a change. It would, for all that is known, if the project is not on this disk.
pub fn is_not_ignored(root: &str) -> impl Fn(&FileChange) -> bool {
    let root = Path::new(root);
    let ignores = LazyCell::new(move || root.is_dir().then(|| Ignores::at_root(root)));
    move |change| {
        path::is_absolute(&change.path)
            || !ignores.as_ref().is_some_and(|ignores| ignores.hide_path(root, &change.path))
    }
}
