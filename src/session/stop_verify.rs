//! `stop-verify`: judges the turn that is ending, from its transcript alone. It keeps no state and writes nothing.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};

use super::Kit;
use super::Session;
use crate::config::sources;
use crate::host::transcript::Transcript;
use crate::judge::verdict::{self, Baseline, Cause, Finding, Known, Next, Verdict};
use crate::model::call::Notification;
use crate::model::hook::{HookInput, Stop};
use crate::model::path;
use crate::model::settings::{Gate, Settings};
use crate::model::turn::EventKind;
use crate::read::claim::Reading;
use crate::read::turn::Turn;
use crate::sys::ignored::Ignores;

/// The session's first change is not sought further into the transcript than this.
const MAX_HISTORY_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub enum Answer {
    Pass,
    Block(Box<Finding>, Next),
    /// It would block, but the turn has been sent back often enough.
    GiveUp(Box<Finding>),
}

/// What the gate needs to know of the turn.
#[derive(Debug, Default)]
pub struct Examined {
    /// `stop-verify`'s own verdict, before the cap.
    pub blocks: bool,
    /// What the agent has claimed, disclosed and asked since its last change.
    pub reading: Reading,
    /// The turn's earlier Stops that our hooks blocked; `gate.max_blocks` if they cannot be counted.
    pub blocked_stops: u32,
    /// The turn ends in an API error or an interrupt.
    pub cut_short: bool,
    /// The ends of background work, with their spill unread.
    pub notifications: Vec<Notification>,
}

pub fn run(kit: Kit, payload: &HookInput, stop: &Stop) -> Result<Answer> {
    if payload.plan_mode {
        return Ok(Answer::Pass);
    }
    let root = kit.host.root(payload);
    let mut settings = sources::load(&root).settings;
    // The journal is opened only where the session may have written itself a way past this hook.
    if !settings.stop_verify.enabled
        || settings.gate.max_blocks < Gate::default().max_blocks
        || !settings.runs.is_empty()
    {
        settings = Session::of_hook(kit, payload).map_or(settings, |session| session.settings().clone());
    }
    if !settings.stop_verify.enabled {
        return Ok(Answer::Pass);
    }
    let (turn, _, verdict) = judge(kit, payload, stop, &root, &settings)?;
    Ok(match verdict {
        Verdict::Allow(_) => Answer::Pass,
        Verdict::Block(finding) if blocked_stops(&turn, stop, &settings) >= settings.gate.max_blocks => {
            Answer::GiveUp(finding)
        }
        Verdict::Block(finding) => {
            let next = verdict::next(&finding, &turn, &settings);
            Answer::Block(finding, next)
        }
    })
}

pub fn examine(
    kit: Kit,
    payload: &HookInput,
    stop: &Stop,
    root: &Path,
    settings: &Settings,
) -> Result<Examined> {
    let (turn, known, verdict) = judge(kit, payload, stop, root, settings)?;
    Ok(Examined {
        blocks: settings.stop_verify.enabled && !payload.plan_mode && matches!(verdict, Verdict::Block(_)),
        reading: verdict::reading(&turn, &known),
        blocked_stops: blocked_stops(&turn, stop, settings),
        cut_short: turn.is_cut_short(),
        notifications: turn.notifications,
    })
}

fn judge(
    kit: Kit,
    payload: &HookInput,
    stop: &Stop,
    root: &Path,
    settings: &Settings,
) -> Result<(Turn, Known, Verdict)> {
    let path = payload.transcript.as_deref().context("the payload names no transcript")?;
    let context = || format!("cannot read the transcript {path}");
    let transcript = Transcript::open(kit.host.transcripts(), Path::new(path), root.to_str(), settings)
        .with_context(context)?;
    let start = transcript.last_turn_start().with_context(context)?;
    let turn = transcript.turn_at_stop(start, stop.last_message.as_deref()).with_context(context)?;
    let (known, verdict) = decide(&turn, || baseline_before(&transcript, start));
    Ok((turn, known, verdict))
}

/// The baseline of the turns before the offset `start`.
pub fn baseline_before(transcript: &Transcript, start: u64) -> Baseline {
    let mut baseline = Baseline::default();
    // With the history unreadable no failure is known to be old, and the block stands.
    let _ = transcript.turns(0..start.min(MAX_HISTORY_BYTES), |earlier, _| {
        baseline.absorb(&earlier);
        if baseline.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    baseline
}

/// Judges a turn, looking beyond it only when about to block. `earlier` gives the baseline of the turns before it.
pub fn decide(turn: &Turn, earlier: impl FnOnce() -> Baseline) -> (Known, Verdict) {
    let mut known = Known::default();
    let mut verdict = verdict::judge(turn, &known);
    if matches!(verdict, Verdict::Block(_)) {
        known.ignored = ignored(turn);
        if !known.ignored.is_empty() {
            verdict = verdict::judge(turn, &known);
        }
    }
    if matches!(&verdict, Verdict::Block(finding) if finding.cause == Cause::Failed) {
        known.baseline = earlier();
        known.baseline.absorb(turn);
        verdict = verdict::judge(turn, &known);
    }
    (known, verdict)
}

/// The changed code files that git ignores. None, if the project is not on this disk.
fn ignored(turn: &Turn) -> Vec<String> {
    let root = Path::new(&turn.root);
    if !root.is_dir() {
        return Vec::new();
    }
    let changed: BTreeSet<&String> = turn
        .events
        .iter()
        .filter_map(|event| match &event.kind {
            EventKind::Change(change) if change.is_code && !path::is_absolute(&change.path) => {
                Some(&change.path)
            }
            _ => None,
        })
        .collect();
    let ignores = Ignores::at_root(root);
    changed.into_iter().filter(|file| ignores.hide_path(root, file)).cloned().collect()
}

fn blocked_stops(turn: &Turn, stop: &Stop, settings: &Settings) -> u32 {
    // The client says that a Stop was blocked, and the transcript shows none or is behind. A count that may be
    // stuck would never reach the cap.
    if stop.repeated && (turn.lagging || turn.blocks().next().is_none()) {
        return settings.gate.max_blocks;
    }
    turn.blocks().map(u32::from).sum()
}
