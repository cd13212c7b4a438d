//! Judges the turns that start in one part of a transcript, with the hook's own functions.

use std::io;
use std::ops::{ControlFlow, Range};

use super::output::{Row, Ruling};
use super::sources::Source;
use super::{Request, describe};
use crate::host::transcript::{Skipped, Transcript};
use crate::judge::verdict::{Baseline, Ground, Verdict};
use crate::model::change::How;
use crate::model::settings::Settings;
use crate::model::turn::{Event, EventKind, Millis, Print};
use crate::read::secrets::mask;
use crate::read::turn::Turn;
use crate::session::stop_verify;

pub struct Part<'a> {
    pub source: &'a Source,
    pub range: Range<u64>,
}

#[derive(Default)]
pub struct Judged {
    pub turns: Vec<JudgedTurn>,
    pub skipped: Skipped,
}

pub struct JudgedTurn {
    offset: u64,
    /// The same for a turn and its copy in a resumed session.
    pub identity: Option<Print>,
    pub row: Row,
}

impl Part<'_> {
    pub fn judge(&self, request: &Request) -> io::Result<Judged> {
        let rules = &self.source.rules;
        let present = self.judge_under(&rules.settings, request)?;
        let Some(against) = &rules.against else { return Ok(present) };
        // Settings decide what a call means, so the turns are built again.
        let mut other = self.judge_under(against, request)?;
        for turn in &mut other.turns {
            let Ok(at) = present.turns.binary_search_by_key(&turn.offset, |was| was.offset) else { continue };
            let was = &present.turns[at].row;
            turn.row.was = Some(was.ruling);
            turn.row.block = turn.row.block.take().or_else(|| was.block.clone());
        }
        Ok(other)
    }

    fn judge_under(&self, settings: &Settings, request: &Request) -> io::Result<Judged> {
        let open =
            || Transcript::open(request.host, &self.source.path, self.source.rules.root.as_deref(), settings);
        let transcript = open()?.naming_unknown();
        let Some(start) = self.start(&transcript, request)? else { return Ok(Judged::default()) };
        let (mut turns, mut baseline) = (Vec::new(), Baseline::default());
        let skipped = transcript.turns(start..self.source.size, |turn, span| {
            if span.start < self.range.end && is_wanted(&turn, request) {
                let (_, verdict) = stop_verify::decide(&turn, || {
                    // Opened again, since the first handle is in the middle of reading.
                    if !baseline.is_closed()
                        && let Ok(history) = open()
                    {
                        baseline = stop_verify::baseline_before(&history, span.start);
                    }
                    baseline.clone()
                });
                let row = self.row(&turn, verdict, settings, request);
                turns.push(JudgedTurn { offset: span.start, identity: identity(&turn), row });
            }
            if span.end < self.range.end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(Judged { turns, skipped })
    }

    /// Where the first turn of interest starts. Finding a prompt costs far less than building a turn.
    fn start(&self, transcript: &Transcript, request: &Request) -> io::Result<Option<u64>> {
        let first = |since| transcript.first_turn_start(self.range.clone(), since);
        match (self.range.start, request.since.map(jiff::Timestamp::as_millisecond)) {
            (0, None) => Ok(Some(0)),
            (0, Some(since)) => {
                // The work before the first prompt is read unless that prompt is too old.
                let (any, recent) = (first(Millis::MIN)?, first(since)?);
                Ok(if any == recent { Some(0) } else { recent })
            }
            (_, since) => first(since.unwrap_or(Millis::MIN)),
        }
    }

    fn row(&self, turn: &Turn, verdict: Verdict, settings: &Settings, request: &Request) -> Row {
        let changed_code = match verdict {
            Verdict::Allow(Ground::NoChange) => false,
            Verdict::Allow(Ground::CutShort) => turn.events.iter().any(changes_code),
            _ => true,
        };
        let (ruling, block) = match verdict {
            _ if !settings.stop_verify.enabled => (Ruling::Off, None),
            Verdict::Allow(ground) => (Ruling::Allow(ground), None),
            Verdict::Block(finding) => (
                Ruling::Block(finding.cause),
                Some(Box::new(describe::block(turn, *finding, request.explain, request.timelines))),
            ),
        };
        let given = |id: &str| (!id.is_empty()).then(|| describe::shown(id));
        let path = &self.source.path;
        Row {
            session: given(&turn.prompt.session)
                .unwrap_or_else(|| describe::shown(&path.file_stem().unwrap_or_default().to_string_lossy())),
            prompt_uuid: given(&turn.prompt.uuid),
            ruling,
            was: None,
            at: began(turn),
            transcript: mask(&path.to_string_lossy()),
            changed_code,
            block,
        }
    }
}

fn began(turn: &Turn) -> Option<jiff::Timestamp> {
    describe::time(turn.prompt.at).or_else(|| describe::time(turn.events.first()?.at))
}

fn is_wanted(turn: &Turn, request: &Request) -> bool {
    let is_empty = turn.events.is_empty() && turn.prompt.uuid.is_empty() && turn.prompt.text.is_empty();
    !is_empty && request.since.is_none_or(|since| began(turn).is_some_and(|at| at >= since))
}

fn identity(turn: &Turn) -> Option<Print> {
    match turn.prompt.uuid.as_str() {
        "" => began(turn).map(|at| Print::of(&(at, &turn.root, &turn.prompt.text))),
        uuid => Some(Print::of(uuid)),
    }
}

fn changes_code(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Change(change) if change.is_code && change.how != How::Cosmetic)
}
