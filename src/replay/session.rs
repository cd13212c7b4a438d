//! Judges the turns of one transcript in order, with the hook's own judge.

use std::io;
use std::ops::ControlFlow;

use harness_core::judge::{AllowReason, StopVerdict};
use harness_core::model::change::How;
use harness_core::model::settings::Mode;
use harness_core::model::turn::{EventKind, Fingerprint, Millis, TurnEvent};
use harness_core::read::secrets::mask;
use harness_core::read::turn::Turn;
use harness_gate::config::Loaded;
use harness_gate::host::transcript::{Skipped, Transcript};
use harness_gate::session::history::History;
use harness_gate::session::ignored::Ignored;

use super::output::{BlockedTurn, Row, TurnRuling};
use super::sources::TranscriptFile;
use super::{ReplayRequest, describe};

#[derive(Default)]
pub struct JudgedTranscript {
    pub turns: Vec<JudgedTurn>,
    pub skipped: Skipped,
}

pub struct JudgedTurn {
    offset: u64,
    /// The same for a turn and its copy in a resumed session.
    pub identity: Option<Fingerprint>,
    pub row: Row,
}

pub fn judge(source: &TranscriptFile, request: &ReplayRequest) -> io::Result<JudgedTranscript> {
    let present = judge_under(source, &source.rules.own, request)?;
    let Some(against) = &source.rules.against else {
        return Ok(present);
    };
    // Settings decide what a call means, so the turns are built again.
    let mut other = judge_under(source, against, request)?;
    for turn in &mut other.turns {
        let Ok(at) = present
            .turns
            .binary_search_by_key(&turn.offset, |was| was.offset)
        else {
            continue;
        };
        let was = &present.turns[at].row;
        turn.row.was = Some(was.ruling);
        turn.row.block = turn.row.block.take().or_else(|| was.block.clone());
    }
    Ok(other)
}

/// Whether the gate covers all code under these settings.
pub fn is_covered(loaded: &Loaded) -> bool {
    loaded.adopted && loaded.settings.gate.mode != Some(Mode::Off)
}

fn judge_under(
    source: &TranscriptFile,
    loaded: &Loaded,
    request: &ReplayRequest,
) -> io::Result<JudgedTranscript> {
    let settings = &loaded.settings;
    let transcript = Transcript::open(
        source.host,
        &source.path,
        source.rules.root.as_deref(),
        settings,
    )?
    .naming_unknown();
    let Some(start) = start(&transcript, request)? else {
        return Ok(JudgedTranscript::default());
    };
    let mut turns = Vec::new();
    let mut history = History::new(settings, is_covered(loaded));
    let ignored = Ignored::default();
    let skipped = transcript.turns(start..transcript.size, |turn, span| {
        let verdict = history.judge(&turn, &|change| ignored.lets_through(&turn, change), 0);
        if is_wanted(&turn, request) {
            let row = row(
                source,
                &turn,
                verdict,
                is_covered(loaded) || settings.stop_verify.enabled,
                request,
            );
            turns.push(JudgedTurn {
                offset: span.start,
                identity: identity(&turn),
                row,
            });
        }
        ControlFlow::Continue(())
    })?;
    Ok(JudgedTranscript { turns, skipped })
}

/// Where the first turn of interest starts. Finding a prompt costs far less than building a turn.
fn start(transcript: &Transcript, request: &ReplayRequest) -> io::Result<Option<u64>> {
    let Some(since) = request.since else {
        return Ok(Some(0));
    };
    let any = transcript.first_turn_start(0..transcript.size, Millis::MIN)?;
    let recent = transcript.first_turn_start(0..transcript.size, since.as_millisecond())?;
    // The work before the first prompt is read unless that prompt is too old.
    Ok(if any == recent { Some(0) } else { recent })
}

fn row(
    source: &TranscriptFile,
    turn: &Turn,
    verdict: StopVerdict,
    is_on: bool,
    request: &ReplayRequest,
) -> Row {
    let (ruling, block) = match verdict.send_back.first() {
        _ if !is_on => (TurnRuling::Off, None),
        None => (TurnRuling::Allow(verdict.ending), None),
        Some(gap) => (
            TurnRuling::Block(gap.cause()),
            Some(Box::new(BlockedTurn {
                statements: verdict.statements.clone(),
                ..describe::block(turn, gap, request.explain, request.timelines)
            })),
        ),
    };
    let is_in_doubt = !verdict.send_back.is_empty() || verdict.ending == AllowReason::CutShort;
    let changed_code = if is_in_doubt {
        turn.events.iter().any(changes_code)
    } else {
        verdict.ending != AllowReason::NoChange
    };
    let path = &source.path;
    Row {
        session: shown_id(&turn.prompt.session).unwrap_or_else(|| {
            describe::shown(&path.file_stem().unwrap_or_default().to_string_lossy())
        }),
        prompt_uuid: shown_id(&turn.prompt.uuid),
        ruling,
        was: None,
        at: start_time(turn),
        transcript: mask(&path.to_string_lossy()),
        changed_code,
        block,
    }
}

fn shown_id(id: &str) -> Option<String> {
    (!id.is_empty()).then(|| describe::shown(id))
}

fn start_time(turn: &Turn) -> Option<jiff::Timestamp> {
    describe::time(turn.prompt.at).or_else(|| describe::time(turn.events.first()?.at))
}

fn is_wanted(turn: &Turn, request: &ReplayRequest) -> bool {
    let is_empty =
        turn.events.is_empty() && turn.prompt.uuid.is_empty() && turn.prompt.text.is_empty();
    !is_empty
        && request
            .since
            .is_none_or(|since| start_time(turn).is_some_and(|at| at >= since))
}

fn identity(turn: &Turn) -> Option<Fingerprint> {
    match turn.prompt.uuid.as_str() {
        "" => start_time(turn).map(|at| Fingerprint::of(&(at, &turn.root, &turn.prompt.text))),
        uuid => Some(Fingerprint::of(uuid)),
    }
}

fn changes_code(event: &TurnEvent) -> bool {
    matches!(&event.kind, EventKind::Change(change) if change.is_code && change.how != How::Cosmetic)
}
