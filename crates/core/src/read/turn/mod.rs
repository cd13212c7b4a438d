//! Builds a turn from a transcript's steps, oldest first, keeping only what a verdict or a timeline
//! needs.
//!
//! Memory is bounded however long the turn: a call is dropped once its effects are known, and past
//! a budget the oldest events go.

mod activities;
mod agents;
mod beside;
mod calls;
pub mod change;
mod root;

use std::collections::{HashMap, HashSet, VecDeque};

use self::agents::Agent;
use self::beside::OutsideEdits;
use self::calls::Background;
use self::root::Root;
use crate::model::activity::Activity;
use crate::model::call::Notification;
use crate::model::run::Doubt;
use crate::model::settings::Settings;
use crate::model::turn::{
    EventKind, Fingerprint, Message, Millis, Prompt, Step, StepKind, TurnEvent,
};
use crate::order;

const MAX_EVENT_BYTES: usize = 2 << 20;
/// How much of the end of a message, a report or a background command's output is kept.
const MAX_TEXT_BYTES: usize = 32 << 10;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Turn {
    /// Empty for what precedes a transcript's first prompt.
    pub prompt: Prompt,
    pub root: String,
    /// In time order, subagents' included.
    pub events: Vec<TurnEvent>,
    /// The ends of background work, as the transcript gives them.
    pub notifications: Vec<Notification>,
    /// The transcript lacked the Stop's own message, and may lack more.
    pub lagging: bool,
    /// Nothing came before the turn, not even a summary of another session.
    pub is_first: bool,
}

impl Turn {
    /// A turn with only this message, for a Stop whose transcript cannot be read.
    pub fn of_message(text: &str) -> Self {
        let kind = EventKind::Said(Message {
            text: text.to_owned(),
            mid_turn: false,
        });
        let events = [EventKind::Activity(Activity::Unseen), kind].map(|kind| TurnEvent {
            at: 0,
            by: None,
            kind,
        });
        Self {
            events: events.into(),
            ..Self::default()
        }
    }

    /// What the person typed: the prompt, and what they added while the agent was at work.
    pub fn prompts(&self) -> impl Iterator<Item = &str> {
        let added = self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Prompt(text) => Some(text.as_str()),
            _ => None,
        });
        [self.prompt.text.as_str()].into_iter().chain(added)
    }

    /// Whether the person names this test, so that its failure is the job and not an old one.
    pub fn asks_for_test(&self, test: &str) -> bool {
        self.prompts()
            .any(|prompt| super::request::names_test(prompt, test))
    }

    /// Whether the turn ended in an API error or an interrupt.
    pub fn is_cut_short(&self) -> bool {
        self.events
            .iter()
            .rfind(|event| matches!(event.kind, EventKind::Said(_) | EventKind::CutShort))
            .is_some_and(|event| event.kind == EventKind::CutShort)
    }

    /// For each Stop that was sent back, whether a hook of ours did it.
    pub fn blocks(&self) -> impl Iterator<Item = bool> {
        self.events.iter().filter_map(|event| match event.kind {
            EventKind::Block { ours } => Some(ours),
            _ => None,
        })
    }
}

/// What building needs besides the steps.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub settings: &'a Settings,
    /// The project's root, used if the turn's working folder lies in it.
    pub root: Option<&'a str>,
    /// The end of a file that holds a command's whole output, if it is still there.
    pub read_spill: fn(&str) -> Option<String>,
}

/// A subagent whose own transcript is wanted.
#[derive(Debug)]
pub struct Wanted {
    /// The value for its steps' `by`: the id of the call that started it, if that is known.
    pub key: String,
    pub id: Option<String>,
    pub workflow: Option<String>,
    /// The agent was started in an earlier turn, to which its steps before this time belong.
    pub since: Option<Millis>,
}

/// An event, with what orders it among those of the same millisecond.
#[derive(Debug)]
struct RankedEvent {
    rank: u32,
    event: TurnEvent,
}

impl RankedEvent {
    fn place(&self) -> (Millis, u32) {
        (self.event.at, self.rank)
    }

    /// Whether the event is this message. Either text may have lost its start.
    fn is_message(&self, text: &str) -> bool {
        let EventKind::Said(message) = &self.event.kind else {
            return false;
        };
        message.text.ends_with(end_of(text, MAX_TEXT_BYTES / 2)) || text.ends_with(&message.text)
    }

    /// Roughly how many bytes the event holds.
    fn weight(&self) -> usize {
        size_of::<Self>()
            + match &self.event.kind {
                EventKind::Prompt(text)
                | EventKind::Call(text)
                | EventKind::Said(Message { text, .. }) => text.len(),
                EventKind::Change(change) => change.path.len(),
                EventKind::Copy(copy) => copy.from.len() + copy.to.len(),
                EventKind::Run(run) => {
                    run.command.len()
                        + run
                            .failures
                            .iter()
                            .map(|name| name.len() + 32)
                            .sum::<usize>()
                }
                _ => 0,
            }
    }
}

/// Where a step belongs.
#[derive(Debug, Clone)]
struct StepPosition {
    at: Millis,
    rank: u32,
    by: Option<String>,
}

/// What the main agent last did.
#[derive(Clone, Copy, PartialEq)]
enum AgentPhase {
    Working,
    Speaking,
    /// A hook has blocked a Stop whose other hooks may still be running.
    Blocking,
}

pub struct Builder<'a> {
    context: Context<'a>,
    prompt: Prompt,
    root: Root,
    beside: OutsideEdits,
    events: Vec<RankedEvent>,
    weight: usize,
    now: Millis,
    rank: u32,
    phase: AgentPhase,
    lagging: bool,
    pub is_first: bool,
    /// The rank of the last call that had no result.
    cut: Option<u32>,
    background: VecDeque<Background>,
    /// A run has sent its output to a file.
    has_logs: bool,
    notifications: VecDeque<Notification>,
    agents: Vec<Agent>,
    /// How many of `agents` have been handed out by [`Self::next_wanted`].
    handed_out: usize,
    /// A subagent's calls can be both in its own transcript and in its parent's.
    subagent_calls: HashSet<Fingerprint>,
    /// The subagents whose steps are in the session's own transcript.
    heard_from: HashSet<Fingerprint>,
    /// Where the end of each background agent was announced, by the agent's key.
    agent_ends: HashMap<String, StepPosition>,
    /// Events before this place may have been dropped.
    forgotten_until: Option<StepPosition>,
    /// The last merge stopped short, as at a conflict.
    is_merge_open: bool,
}

impl<'a> Builder<'a> {
    pub fn new(context: Context<'a>, prompt: Prompt) -> Self {
        let mut root = Root::new(context.root);
        if !prompt.cwd.is_empty() {
            root.see(&prompt.cwd, None);
        }
        Self {
            context,
            now: prompt.at,
            prompt,
            root,
            beside: OutsideEdits::default(),
            events: Vec::new(),
            weight: 0,
            rank: 0,
            phase: AgentPhase::Working,
            lagging: false,
            is_first: false,
            cut: None,
            background: VecDeque::new(),
            has_logs: false,
            notifications: VecDeque::new(),
            agents: Vec::new(),
            handed_out: 0,
            subagent_calls: HashSet::new(),
            heard_from: HashSet::new(),
            agent_ends: HashMap::new(),
            forgotten_until: None,
            is_merge_open: false,
        }
    }

    /// Takes the next step of the session's own transcript.
    pub fn push(&mut self, step: Step) {
        // The file's order is right even where the clock jumped back.
        self.now = self.now.max(step.at);
        self.rank = self.rank.saturating_add(1);
        self.heard_from
            .extend(step.by.as_ref().map(Fingerprint::of));
        self.take(
            StepPosition {
                at: self.now,
                rank: self.rank,
                by: step.by,
            },
            step.kind,
        );
    }

    /// The next subagent to read, nested ones included. Its steps go to [`Self::push_wanted`].
    pub fn next_wanted(&mut self) -> Option<Wanted> {
        let agent = self.agents.get(self.handed_out)?;
        self.handed_out += 1;
        let since = agent.agent_type.is_empty().then_some(self.prompt.at);
        Some(Wanted {
            key: agent.key.clone(),
            id: agent.trace.id.clone(),
            workflow: agent.trace.workflow.clone(),
            since,
        })
    }

    /// Notes that the transcript of the agent last wanted was found.
    pub fn found_wanted(&mut self, agent_type: Option<String>) {
        if let Some(agent) = self.agents[..self.handed_out].last_mut() {
            agent.visible = true;
            if agent.agent_type.is_empty() {
                agent.agent_type = agent_type.unwrap_or_default();
            }
        }
    }

    /// Takes a step from the transcript of the agent last wanted.
    pub fn push_wanted(&mut self, step: Step) {
        if let Some(agent) = self.agents[..self.handed_out].last() {
            let position = StepPosition {
                at: step.at.max(agent.started),
                rank: agent.rank,
                by: Some(agent.key.clone()),
            };
            self.take(position, step.kind);
        }
    }

    /// Takes the message of the Stop that is being judged, which the transcript may not have yet.
    pub fn stop_at(&mut self, last_message: Option<&str>) {
        let message = last_message
            .map(str::trim)
            .filter(|message| !message.is_empty());
        let last_said = self
            .events
            .iter()
            .rposition(|ranked| matches!(ranked.event.kind, EventKind::Said(_)));
        let since = last_said.map_or(&[][..], |at| &self.events[at..]);
        let written = message
            .is_none_or(|message| since.first().is_some_and(|last| last.is_message(message)));
        let blocked = since
            .iter()
            .any(|ranked| matches!(ranked.event.kind, EventKind::Block { .. }));
        let cut_short = self
            .events
            .last()
            .is_some_and(|ranked| ranked.event.kind == EventKind::CutShort);
        self.lagging = !written;
        if !written && self.cut == Some(self.rank) {
            self.await_last_result();
        }
        if written && self.phase == AgentPhase::Blocking {
            // The hooks of one Stop run side by side, and a quicker one has already blocked this
            // very Stop.
            if let Some(at) = self.last_block() {
                self.events.remove(at);
            }
        } else if let Some(message) = message
            && !cut_short
            && (!written || blocked)
        {
            // The same words as before a block are a new message.
            self.push(Step {
                at: self.now,
                by: None,
                kind: StepKind::Said(message.to_owned()),
            });
        }
    }

    /// Every call has ended by a Stop. So the last call, which has no result, was not cut off: its
    /// result has yet to reach the transcript.
    fn await_last_result(&mut self) {
        for ranked in self.events.iter_mut().rev() {
            if ranked.rank != self.rank {
                break;
            }
            if let EventKind::Run(run) = &mut ranked.event.kind
                && run.doubt.is_some()
            {
                run.doubt = Some(Doubt::Partial);
            }
        }
    }

    pub fn finish(mut self) -> Turn {
        while let Some(background) = self.background.pop_front() {
            self.close(background);
        }
        self.adopt_beside();
        let start = StepPosition {
            at: self.prompt.at,
            rank: 0,
            by: None,
        };
        self.add_told(&start, &self.prompt.text.clone());
        agents::settle(&self.agents, &mut self.events);
        self.add_unseen_work();
        order::sort_by_key(&mut self.events, RankedEvent::place);
        Turn {
            prompt: self.prompt,
            root: self.root.folder().to_owned(),
            events: self.events.into_iter().map(|ranked| ranked.event).collect(),
            notifications: self.notifications.into(),
            lagging: self.lagging,
            is_first: self.is_first,
        }
    }

    fn take(&mut self, position: StepPosition, step: StepKind) {
        match step {
            StepKind::Call {
                call,
                started,
                agent,
            } => self.call(position, call, started, agent),
            StepKind::Notified(notification) => self.notified(&position, notification),
            _ if position.by.is_some() => {}
            StepKind::Prompt(Prompt { text, .. }) | StepKind::Aside(text) => {
                self.add_told(&position, &text);
                self.add(&position, EventKind::Prompt(text));
            }
            StepKind::Said(text) => self.add_message(&position, text.trim()),
            StepKind::Calling => {
                if let Some(message) = self.open_message() {
                    message.mid_turn = true;
                }
                self.phase = AgentPhase::Working;
            }
            StepKind::Feedback { ours } => self.block(&position, ours),
            StepKind::Stopped { blocked_by_us } => {
                if blocked_by_us {
                    self.block(&position, true);
                }
                self.phase = AgentPhase::Working;
            }
            StepKind::CutShort => {
                self.phase = AgentPhase::Working;
                self.add(&position, EventKind::CutShort);
            }
        }
    }

    /// The message that the agent is in the middle of.
    fn open_message(&mut self) -> Option<&mut Message> {
        if self.phase != AgentPhase::Speaking {
            return None;
        }
        self.events
            .iter_mut()
            .rev()
            .find_map(|ranked| match &mut ranked.event.kind {
                EventKind::Said(message) => Some(message),
                _ => None,
            })
    }

    fn add_message(&mut self, position: &StepPosition, text: &str) {
        let text = end_of(text, MAX_TEXT_BYTES);
        match self
            .open_message()
            .filter(|message| message.text.len() + text.len() <= MAX_TEXT_BYTES)
        {
            Some(message) => {
                message.text.extend(["\n\n", text]);
                self.weight += text.len();
            }
            None => self.add(
                position,
                EventKind::Said(Message {
                    text: text.to_owned(),
                    mid_turn: false,
                }),
            ),
        }
        self.phase = AgentPhase::Speaking;
    }

    fn last_block(&self) -> Option<usize> {
        self.events
            .iter()
            .rposition(|ranked| matches!(ranked.event.kind, EventKind::Block { .. }))
    }

    fn block(&mut self, position: &StepPosition, ours: bool) {
        // Several hooks may block one Stop, which makes one block.
        if self.phase == AgentPhase::Blocking
            && let Some(at) = self.last_block()
        {
            if ours {
                self.events[at].event.kind = EventKind::Block { ours };
            }
        } else {
            self.add(position, EventKind::Block { ours });
        }
        self.phase = AgentPhase::Blocking;
    }

    fn add(&mut self, position: &StepPosition, kind: EventKind) {
        if self.weight > MAX_EVENT_BYTES {
            self.forget();
        }
        let ranked = RankedEvent {
            rank: position.rank,
            event: TurnEvent {
                at: position.at,
                by: position.by.clone(),
                kind,
            },
        };
        self.weight += ranked.weight();
        self.events.push(ranked);
    }

    /// Drops the older half of the events, and mid-turn messages before all others. A change is
    /// dropped before the runs that follow it, so this can cause a miss but no false block.
    fn forget(&mut self) {
        order::sort_by_key(&mut self.events, RankedEvent::place);
        self.weight = self.events.iter().map(RankedEvent::weight).sum();
        let expendable: [fn(&EventKind) -> bool; 3] = [
            |kind| matches!(kind, EventKind::Said(Message { mid_turn: true, .. })),
            |kind| !matches!(kind, EventKind::Block { ours: true }),
            |_| true,
        ];
        for is_expendable in expendable {
            self.events.retain(|ranked| {
                let goes = self.weight > MAX_EVENT_BYTES / 2 && is_expendable(&ranked.event.kind);
                if goes {
                    self.weight -= ranked.weight();
                }
                !goes
            });
        }
        self.forgotten_until = self.events.first().map(|first| StepPosition {
            at: first.event.at,
            rank: first.rank,
            by: None,
        });
    }
}

/// The last `limit` bytes or so.
fn end_of(text: &str, limit: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..]
}
