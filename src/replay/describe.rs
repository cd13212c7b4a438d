//! A blocked turn as it is shown. Every text of a transcript that reaches the output is masked
//! here.

use harness_core::judge::Gap;
use harness_core::model::activity::Activity;
use harness_core::model::change::How;
use harness_core::model::run::{Outcome, Run};
use harness_core::model::text::count;
use harness_core::model::turn::{EventKind, Millis, TurnEvent};
use harness_core::read::secrets::excerpt;
use harness_core::read::turn::Turn;
use jiff::Timestamp;

use super::output::{BlockedTurn, TimelineEntry, TimelineKind};

const TEXT_CHARS: usize = 400;
const PROMPT_CHARS: usize = 200;
const MAX_FILES: usize = 200;
/// A longer turn shows only its end, since the verdict rests on the end.
const MAX_MOMENTS: usize = 40;

pub fn time(at: Millis) -> Option<Timestamp> {
    if at <= 0 {
        return None;
    }
    Timestamp::from_millisecond(at).ok()
}

pub fn shown(text: &str) -> String {
    excerpt(text, TEXT_CHARS)
}

fn shown_prompt(text: &str) -> String {
    excerpt(text, PROMPT_CHARS)
}

pub fn block(
    turn: &Turn,
    gap: &Gap,
    explain: fn(&Gap) -> String,
    with_timeline: bool,
) -> BlockedTurn {
    let files = gap.files_to_name();
    BlockedTurn {
        project: shown(&turn.root),
        prompt: shown_prompt(&turn.prompt.text),
        words: shown(gap.words()),
        reason: explain(gap),
        files: files
            .iter()
            .take(MAX_FILES)
            .map(|file| shown(file))
            .collect(),
        command: gap.state.run().map(command),
        statements: Vec::new(),
        timeline: if with_timeline {
            timeline(turn)
        } else {
            Vec::new()
        },
    }
}

fn command(run: &Run) -> String {
    shown(&run.command_line())
}

fn timeline(turn: &Turn) -> Vec<TimelineEntry> {
    let mut events: Vec<&TurnEvent> = turn
        .events
        .iter()
        .filter(|event| is_shown(&event.kind))
        .collect();
    events.dedup_by(|later, earlier| match (&later.kind, &earlier.kind) {
        (EventKind::Change(later), EventKind::Change(earlier)) => {
            later.path == earlier.path && later.how == earlier.how
        }
        _ => false,
    });
    let left_out = events.len().saturating_sub(MAX_MOMENTS);
    let mut moments = Vec::new();
    let prompt = shown_prompt(&turn.prompt.text);
    if !prompt.is_empty() {
        moments.push(TimelineEntry {
            at: time(turn.prompt.at),
            kind: TimelineKind::Prompt,
            by_subagent: false,
            text: prompt,
        });
    }
    if left_out > 0 {
        moments.push(TimelineEntry {
            at: None,
            kind: TimelineKind::Note,
            by_subagent: false,
            text: format!("{} left out", count(left_out, "earlier step")),
        });
    }
    moments.extend(events[left_out..].iter().copied().map(timeline_entry));
    moments
}

fn is_shown(kind: &EventKind) -> bool {
    match kind {
        EventKind::Activity(Activity::Git(_, outcome)) => *outcome != Outcome::Unknown,
        EventKind::Call(_) | EventKind::Activity(_) | EventKind::Stash(_) | EventKind::Copy(_) => {
            false
        }
        _ => true,
    }
}

fn timeline_entry(event: &TurnEvent) -> TimelineEntry {
    let (kind, text) = match &event.kind {
        EventKind::Prompt(text) => (TimelineKind::Prompt, shown_prompt(text)),
        EventKind::Said(message) => (TimelineKind::Said, shown(&message.text)),
        EventKind::Change(change) => {
            let note = match change.how {
                _ if !change.is_code => " (not code)",
                How::Created => " (new)",
                How::Cosmetic => " (comments or layout)",
                How::Deleted => " (deleted)",
                How::Restored => " (restored)",
                How::Written => "",
            };
            (TimelineKind::Change, shown(&change.path) + note)
        }
        EventKind::Run(run) => (TimelineKind::Run(run.outcome), command(run)),
        EventKind::Delegation {
            agent_type, task, ..
        } => (
            TimelineKind::Agent,
            format!("{}: {}", shown(agent_type), shown(task)),
        ),
        EventKind::Control(_) => (
            TimelineKind::Note,
            "A command of harness overruled the judge".to_owned(),
        ),
        EventKind::Activity(Activity::Git(deed, outcome)) => {
            let what = format!("{deed:?}").to_lowercase();
            let how = if *outcome == Outcome::Failed {
                ", which failed"
            } else {
                ""
            };
            (TimelineKind::Note, format!("A {what}{how}"))
        }
        EventKind::Call(_) | EventKind::Activity(_) | EventKind::Stash(_) | EventKind::Copy(_) => {
            (TimelineKind::Note, String::new())
        }
        EventKind::Sketch => (
            TimelineKind::Note,
            "A filter was tried on made-up input".to_owned(),
        ),
        EventKind::Checkout => (
            TimelineKind::Note,
            "Version control swapped the content".to_owned(),
        ),
        EventKind::Block { .. } => (
            TimelineKind::Note,
            "A Stop hook sent the agent back".to_owned(),
        ),
        EventKind::CutShort => (
            TimelineKind::Note,
            "An interrupt or an API error".to_owned(),
        ),
    };
    TimelineEntry {
        at: time(event.at),
        kind,
        by_subagent: event.by.is_some(),
        text,
    }
}
