//! The subagents of a turn, and what their work counts for.

use super::RankedEvent;
use crate::model::call::{Ending, Status};
use crate::model::run::{Outcome, Run, RunKind};
use crate::model::statement::{Predicate, Statement, Subject};
use crate::model::turn::{AgentTrace, EventKind, Millis, TurnEvent};
use crate::read::{claim, shell, verifier};

/// The host's agents whose job is to read.
const READERS: &[&str] = &["Explore", "Plan", "claude-code-guide"];

#[derive(Debug)]
pub struct Agent {
    /// The value of `by` in the agent's steps.
    pub key: String,
    pub parent: Option<String>,
    pub trace: AgentTrace,
    /// Empty for an agent of an earlier turn, until its own transcript tells.
    pub agent_type: String,
    pub task: String,
    pub started: Millis,
    pub rank: u32,
    pub ending: Ending,
    /// The agent's own calls were found.
    pub visible: bool,
}

impl Agent {
    fn is_running(&self) -> bool {
        matches!(self.ending, Ending::Background { .. })
    }

    fn report(&self) -> Option<&str> {
        match &self.ending {
            Ending::Finished(finish) if finish.status == Status::Success => Some(&finish.output),
            _ => None,
        }
    }

    pub fn is_unseen_worker(&self) -> bool {
        !self.visible && !self.trace.only_read && !READERS.contains(&self.agent_type.as_str())
    }

    /// Whether an event of this agent, or of one that it started, counts.
    fn stands_by(&self, kind: &EventKind) -> bool {
        match kind {
            // Work still under way is not what the report is about, and has shown nothing yet.
            _ if self.is_running() => false,
            EventKind::Run(run) if verifier::is_verifier(&self.agent_type) => {
                match self.report().map(verifier::verdict) {
                    None | Some(Some(Outcome::Failed)) => false,
                    // A verifier breaks things on purpose, and its verdict has weighed that.
                    Some(Some(_)) => run.outcome == Outcome::Passed,
                    Some(None) => true,
                }
            }
            _ => true,
        }
    }

    /// The run that the agent's report amounts to.
    fn run(&self, saw_a_pass: bool) -> Option<Run> {
        let report = self.report()?;
        if verifier::is_verifier(&self.agent_type) && verifier::verdict(report).is_some() {
            return verifier::run(
                &self.agent_type,
                report,
                saw_a_pass || self.is_unseen_worker(),
            );
        }
        // The report is believed only if the agent's calls are lost, as in a copied transcript. To
        // doubt it then would block honest work.
        if !self.is_unseen_worker() {
            return None;
        }
        let statements = claim::read(report).statements;
        let mut gaps = statements
            .iter()
            .filter(|statement| statement.admits_a_gap());
        if gaps.any(|gap| gap.predicate == Predicate::NotRun && gap.subject != Subject::Ci) {
            return None;
        }
        let mut kinds: Vec<RunKind> = statements.iter().filter_map(kind_that_passed).collect();
        // An agent that was sent only to run a check would have said so if the check had failed.
        if !statements.iter().any(Statement::admits_a_gap) {
            let task = self.task.to_lowercase();
            kinds.extend(task.strip_prefix("run ").and_then(shell::kind_by_name));
        }
        kinds.sort_unstable();
        kinds.dedup();
        let kind = *kinds.first()?;
        // The run stands for every check that the report calls passed.
        let mut run = Run::new(&self.agent_type, kind, Outcome::Passed);
        kinds.retain(|other| *other != kind);
        run.includes = kinds;
        Some(run)
    }
}

fn kind_that_passed(statement: &Statement) -> Option<RunKind> {
    if statement.predicate != Predicate::Passes || statement.is_forecast {
        return None;
    }
    statement.subject.kind_of_check()
}

/// The index of the agent with this key, then that of the agent that started it, and so on.
fn lineage(agents: &[Agent], key: Option<&str>) -> impl Iterator<Item = usize> {
    let ancestors = std::iter::successors(index_of(agents, key), |&at| {
        index_of(agents, agents[at].parent.as_deref())
    });
    // A damaged transcript may have closed the chain of parents into a ring.
    ancestors.take(agents.len())
}

fn index_of(agents: &[Agent], key: Option<&str>) -> Option<usize> {
    let key = key?;
    agents.iter().position(|agent| agent.key == key)
}

/// Drops the subagents' events that do not count, and adds each delegation and the run that it
/// amounts to.
pub fn settle(agents: &[Agent], events: &mut Vec<RankedEvent>) {
    let mut last_pass: Vec<Option<(Millis, u32)>> = vec![None; agents.len()];
    let mut last_event = last_pass.clone();
    events.retain(|ranked| {
        let TurnEvent { by, kind, .. } = &ranked.event;
        let passed = matches!(kind, EventKind::Run(run) if run.outcome == Outcome::Passed);
        for at in lineage(agents, by.as_deref()) {
            last_event[at] = last_event[at].max(Some(ranked.place()));
            if passed {
                last_pass[at] = last_pass[at].max(Some(ranked.place()));
            }
        }
        lineage(agents, by.as_deref()).all(|at| agents[at].stands_by(kind))
    });
    for (index, agent) in agents.iter().enumerate() {
        if agent.agent_type.is_empty() {
            continue;
        }
        let start = (agent.started, agent.rank);
        let delegation = EventKind::Delegation {
            agent_type: agent.agent_type.clone(),
            task: agent.task.clone(),
            running: agent
                .is_running()
                .then(|| agent.trace.id.clone().unwrap_or_default()),
        };
        // A verdict is about the content that the agent saw, not the content when its report
        // arrived.
        let run = agent.run(last_pass[index].is_some());
        let run = run.map(|run| (last_event[index].unwrap_or(start), EventKind::Run(run)));
        for ((at, rank), kind) in [(start, delegation)].into_iter().chain(run) {
            if lineage(agents, agent.parent.as_deref())
                .all(|parent| agents[parent].stands_by(&kind))
            {
                events.push(RankedEvent {
                    rank,
                    event: TurnEvent {
                        at,
                        by: agent.parent.clone(),
                        kind,
                    },
                });
            }
        }
    }
}
