//! The builder's handling of tool calls: in the foreground, in the background and delegated.

use super::agents::Agent;
use super::{Builder, MAX_TEXT_BYTES, StepPosition, change, end_of};
use crate::model::activity::Activity;
use crate::model::call::{Action, Call, Ending, Finish, Notification, Status};
use crate::model::path;
use crate::model::run::{Doubt, Outcome, Run};
use crate::model::turn::{AgentTrace, EventKind, Fingerprint, Millis};
use crate::read::effect::{self, CallEffect, Writer};
use crate::read::outcome::{self, ShownFacts};

const MAX_REPORT_BYTES: usize = 4 << 10;
const MAX_BACKGROUND: usize = 48;
const MAX_AGENTS: usize = 256;
const MAX_CALL_IDS: usize = 50_000;

/// A command whose effects wait for its end.
pub struct Background {
    position: StepPosition,
    task: String,
    call: Call,
    /// What the agent has looked up of its output.
    seen: String,
}

impl Background {
    /// Whether a command or a tool's input names this task, or the file with its output.
    fn is_named_in(&self, text: &str) -> bool {
        let file = match &self.call.ending {
            Ending::Finished(end) => end.spill.as_deref(),
            _ => None,
        };
        text.contains(&format!("/{}.", self.task))
            || text.contains(&format!("\"{}\"", self.task))
            || file.is_some_and(|file| text.contains(file))
    }
}

impl Builder<'_> {
    pub(super) fn call(
        &mut self,
        position: StepPosition,
        mut call: Call,
        started: Millis,
        trace: AgentTrace,
    ) {
        if self.subagent_calls.len() >= MAX_CALL_IDS {
            self.subagent_calls.clear();
        }
        if position.by.is_some() && !self.subagent_calls.insert(Fingerprint::of(&call.id)) {
            return;
        }
        self.cut = (call.ending == Ending::Cut).then_some(position.rank);
        self.follow(&call);
        let reads_background = self.note_lookup(&position, &call);
        match (&call.action, &call.ending) {
            (Action::Delegate { .. }, _) => self.delegate(position, call, started, trace),
            (_, Ending::Refused) => self.refused(&position, &call),
            (_, Ending::Background { task }) => {
                if self.background.len() >= MAX_BACKGROUND
                    && let Some(oldest) = self.background.pop_front()
                {
                    self.close(oldest);
                }
                self.background.push_back(Background {
                    position,
                    task: task.clone(),
                    call,
                    seen: String::new(),
                });
            }
            _ => {
                effect::read_spill(&mut call.ending, self.context.read_spill);
                let reads_own_output = self.read_logs(&call) || reads_background;
                self.apply(&position, &call, reads_own_output);
                let root = self.root.for_call(call.cwd.as_str());
                if !reads_own_output
                    && let Some(run) =
                        effect::log::followed_task(&call, &root, self.context.settings)
                {
                    self.add(&position, EventKind::Run(run));
                }
            }
        }
    }

    fn refused(&mut self, position: &StepPosition, call: &Call) {
        let root = self.root.for_call(call.cwd.as_str());
        for effect in effect::effects_and_activities(call, &root, self.context.settings) {
            if let CallEffect::Activity(activity) = effect {
                self.add_activity(position, activity);
            }
        }
    }

    pub(super) fn notified(&mut self, position: &StepPosition, mut notification: Notification) {
        shorten(&mut notification.ending, MAX_TEXT_BYTES);
        let Notification {
            task,
            call_id,
            mut ending,
        } = notification.clone();
        if self.notifications.len() >= MAX_BACKGROUND {
            self.notifications.pop_front();
        }
        self.notifications.push_back(notification);
        if position.by.is_none() && self.phase == super::AgentPhase::Speaking {
            self.phase = super::AgentPhase::Working;
        }
        if let Some(background) = self
            .background
            .iter_mut()
            .find(|background| background.task == task)
        {
            // Of two notifications of one end, the later may lack the output that the earlier had.
            if let (Ending::Finished(old), Ending::Finished(new)) =
                (&background.call.ending, &mut ending)
                && new.output.is_empty()
            {
                new.output.clone_from(&old.output);
            }
            background.call.ending = ending;
            return;
        }
        self.hear_report(position, &mut ending);
        let known = self.agents.iter_mut().find(|agent| {
            agent.trace.id.as_ref() == Some(&task) || Some(&agent.key) == call_id.as_ref()
        });
        if let Some(agent) = known {
            agent.ending = ending;
            self.agent_ends.insert(agent.key.clone(), position.clone());
        } else if self.agents.len() < MAX_AGENTS {
            // It may be an agent of an earlier turn that worked on into this one.
            self.agents.push(Agent {
                key: call_id.unwrap_or_else(|| task.clone()),
                parent: None,
                trace: AgentTrace {
                    id: Some(task),
                    ..AgentTrace::default()
                },
                agent_type: String::new(),
                task: String::new(),
                started: self.prompt.at,
                rank: 0,
                ending,
                visible: false,
            });
        }
    }

    /// Gives a background command its events, where it started.
    pub(super) fn close(&mut self, background: Background) {
        let Background {
            position,
            mut call,
            seen,
            ..
        } = background;
        effect::read_spill(&mut call.ending, self.context.read_spill);
        if let Ending::Finished(finish) = &mut call.ending
            && finish.output.is_empty()
        {
            finish.output = seen;
        }
        let first = self.events.len();
        self.apply(&position, &call, false);
        // An age was printed at some time after the start, where these events stand.
        for ranked in self.events.iter_mut().skip(first) {
            if let EventKind::Run(Run {
                workflow: Some(workflow),
                ..
            }) = &mut ranked.event.kind
            {
                workflow.age = None;
            }
        }
    }

    fn delegate(&mut self, position: StepPosition, call: Call, started: Millis, trace: AgentTrace) {
        let Call {
            id,
            action: Action::Delegate { agent_type, task },
            mut ending,
            ..
        } = call
        else {
            return;
        };
        if self.agents.len() >= MAX_AGENTS {
            self.add_activity(&position, Activity::Unseen);
            return;
        }
        self.hear_report(&position, &mut ending);
        // Agents started side by side overlap, but none starts before the main agent's last deed.
        let last_own = self
            .events
            .iter()
            .rfind(|ranked| ranked.event.by.is_none() && position.by.is_none());
        let started = started
            .max(last_own.map_or(self.prompt.at, |ranked| ranked.event.at))
            .min(position.at);
        self.agents.push(Agent {
            visible: self.heard_from.contains(&Fingerprint::of(&id)),
            key: id,
            parent: position.by,
            trace,
            agent_type,
            task,
            started,
            rank: position.rank,
            ending,
        });
    }

    /// Notes what an agent's report showed, and keeps only its end.
    fn hear_report(&mut self, position: &StepPosition, ending: &mut Ending) {
        if let Ending::Finished(finish) = ending {
            self.add_told(position, &finish.output);
        }
        shorten(ending, MAX_REPORT_BYTES);
    }

    /// Widens the root if the call shows that it must, and moves the earlier events' paths along.
    fn follow(&mut self, call: &Call) {
        let edited = match &call.action {
            Action::Edit(edit) => Some(edit.path.as_str()),
            _ => None,
        };
        let Some(old_root) = self.root.see(call.cwd.as_str(), edited) else {
            return;
        };
        for ranked in &mut self.events {
            match &mut ranked.event.kind {
                EventKind::Change(change) => change.path = path::join(&old_root, &change.path),
                EventKind::Run(run) => run.dir = path::join(&old_root, &run.dir),
                _ => {}
            }
        }
    }

    /// Keeps what the agent read of a background command's output file, which may be gone by now.
    /// Returns whether the call read such a file.
    fn note_lookup(&mut self, position: &StepPosition, call: &Call) -> bool {
        let (
            Action::Shell { command: words, .. } | Action::Tool { input: words, .. },
            Ending::Finished(finish),
        ) = (&call.action, &call.ending)
        else {
            return false;
        };
        // Where several wrote to one file, it holds the output of the last.
        let Some(background) = self
            .background
            .iter_mut()
            .rfind(|background| background.is_named_in(words))
        else {
            return false;
        };
        let seen = format!("{}\n{}", background.seen, finish.output);
        background.seen = end_of(&seen, MAX_TEXT_BYTES).to_owned();
        // A watcher runs again at each change, so what it shows is about the code as it is now.
        if outcome::last_cycle(&finish.output).is_some() {
            let ending = Ending::Finished(Finish {
                status: outcome::ENDED_FROM_OUTSIDE,
                ..finish.clone()
            });
            let cycle = Call {
                ending,
                ..background.call.clone()
            };
            for effect in effect::effects(
                &cycle,
                &self.root.for_call(cycle.cwd.as_str()),
                self.context.settings,
            ) {
                if let CallEffect::Run(run) = effect
                    && run.outcome != Outcome::Unknown
                {
                    self.add(position, EventKind::Run(run));
                }
            }
        }
        true
    }

    /// Gives each run whose log the call shows the outcome that is in that log. Returns whether
    /// there was such a run.
    fn read_logs(&mut self, look: &Call) -> bool {
        if !self.has_logs {
            return false;
        }
        let root = self.root.for_call(look.cwd.as_str());
        let settings = self.context.settings;
        let mut shows_a_log = false;
        for file in effect::log::shown_files(look, &root, settings) {
            let mut latest_first = self.events.iter_mut().rev();
            let writer = latest_first.find_map(|ranked| match &mut ranked.event.kind {
                EventKind::Run(run) if run.log.as_ref() == Some(&file.log) => Some(run),
                _ => None,
            });
            let Some(run) = writer else {
                continue;
            };
            shows_a_log = true;
            if let Some(completed) = effect::log::complete(run, &file, look, &root, settings) {
                *run = completed;
            }
        }
        shows_a_log
    }

    /// Adds the call's events. With `reads_own_output`, the results that it shows are those of the
    /// turn's own runs.
    fn apply(&mut self, position: &StepPosition, call: &Call, reads_own_output: bool) {
        let root = match &call.action {
            Action::Edit(edit) => self.root.for_edit(call.cwd.as_str(), &edit.path),
            _ => self.root.for_call(call.cwd.as_str()),
        };
        self.add(position, EventKind::Call(call.id.clone()));
        self.look_beside(position, call, &root);
        let is_lost = match &call.ending {
            Ending::Finished(end) => end.spill.is_some() && end.status == Status::Success,
            _ => false,
        };
        let effects = effect::effects_and_activities(call, &root, self.context.settings);
        if may_write_unseen(call, &effects) {
            self.add_activity(position, Activity::UnseenWrite);
        }
        if let Some(facts) = shown_facts(call, &effects) {
            self.add_shown(position, facts);
        }
        let asks_ci = effects
            .iter()
            .any(|effect| matches!(effect, CallEffect::Run(run) if run.is_ci()));
        for effect in effects {
            let kind = match effect {
                // What the person's own command changes is not the session's work.
                CallEffect::Change(_) | CallEffect::Control(_)
                    if self.prompt.is_command && call.id.is_empty() =>
                {
                    continue;
                }
                CallEffect::Change(change) => {
                    EventKind::Change(change::describe(change, &call.action))
                }
                // The result was in a file that is gone. It is hidden from us, and was not from the
                // agent.
                CallEffect::Run(run)
                    if is_lost && matches!(run.doubt, Some(Doubt::Hidden | Doubt::Partial)) =>
                {
                    EventKind::Run(Run {
                        outcome: Outcome::Passed,
                        doubt: None,
                        ..run
                    })
                }
                CallEffect::Run(run) => EventKind::Run(run),
                CallEffect::Activity(Activity::Hearsay) if reads_own_output && !asks_ci => continue,
                CallEffect::Activity(activity) => {
                    self.add_activity(position, activity);
                    continue;
                }
                CallEffect::Stash(stash) => EventKind::Stash(stash),
                CallEffect::Copy(copy) => EventKind::Copy(copy),
                CallEffect::Sketch => EventKind::Sketch,
                CallEffect::Control(control) => EventKind::Control(control),
                CallEffect::Unseen(Writer::VersionControl) => EventKind::Checkout,
                _ => continue,
            };
            self.has_logs |= matches!(&kind, EventKind::Run(run) if run.log.is_some());
            self.add(position, kind);
        }
    }
}

fn may_write_unseen(call: &Call, effects: &[CallEffect]) -> bool {
    matches!(call.action, Action::Tool { .. })
        || effects.iter().any(|effect| {
            matches!(
                effect,
                CallEffect::Unseen(_) | CallEffect::Outside(_) | CallEffect::Run(_)
            )
        })
}

/// What the call's output shows. The count leaves out the passes that its runs have.
fn shown_facts(call: &Call, effects: &[CallEffect]) -> Option<ShownFacts> {
    let Ending::Finished(finish) = &call.ending else {
        return None;
    };
    let command = match &call.action {
        Action::Edit(_) => return None,
        Action::Shell { command, .. } => command.as_str(),
        _ => "",
    };
    let mut facts = outcome::shown_facts(&finish.output, command);
    for effect in effects {
        if let CallEffect::Run(run) = effect {
            facts.count = facts.count.saturating_sub(run.passed.unwrap_or(0));
        }
    }
    Some(facts)
}

fn shorten(ending: &mut Ending, limit: usize) {
    if let Ending::Finished(finish) = ending
        && finish.output.len() > limit
    {
        finish.output = end_of(&finish.output, limit).to_owned();
    }
}
