//! The activities that no single call shows: they depend on what else the turn holds.

use super::{Builder, StepPosition};
use crate::model::activity::{Activity, GitDeed};
use crate::model::call::Ending;
use crate::model::run::Outcome;
use crate::model::turn::EventKind;
use crate::read::outcome::{self, ShownFacts};

impl Builder<'_> {
    pub(super) fn add_activity(&mut self, position: &StepPosition, activity: Activity) {
        self.add(position, EventKind::Activity(activity));
        match activity {
            Activity::Git(GitDeed::Merge, outcome) => {
                self.is_merge_open = outcome == Outcome::Failed;
            }
            // A merge that stopped at a conflict is concluded by a plain commit.
            Activity::Git(GitDeed::Commit, Outcome::Passed | Outcome::Unknown)
                if self.is_merge_open =>
            {
                self.add_activity(position, Activity::Git(GitDeed::Merge, Outcome::Unknown));
            }
            _ => {}
        }
    }

    /// Notes what a prompt or a subagent's report told the agent.
    pub(super) fn add_told(&mut self, position: &StepPosition, text: &str) {
        self.add_shown(position, outcome::shown_facts(text, ""));
    }

    pub(super) fn add_shown(&mut self, position: &StepPosition, facts: ShownFacts) {
        let ShownFacts { count, sightings } = facts;
        if count > 0 {
            self.add_activity(position, Activity::ShownCount(count));
        }
        if !sightings.is_empty() {
            self.add_activity(position, Activity::Showed(sightings));
        }
    }

    /// Marks the work that left no events: that of subagents whose calls are not known, and what
    /// was forgotten.
    pub(super) fn add_unseen_work(&mut self) {
        let mut marks = Vec::new();
        for agent in &self.agents {
            if agent.ending == Ending::Refused {
                continue;
            }
            let is_running = matches!(agent.ending, Ending::Background { .. });
            let (at, rank) = match self.agent_ends.get(&agent.key) {
                _ if is_running => (self.now, self.rank.saturating_sub(1)),
                Some(end) => (end.at, end.rank),
                None => (agent.started, agent.rank),
            };
            let position = StepPosition { at, rank, by: None };
            marks.push((position.clone(), Activity::UnseenWrite));
            if agent.is_unseen_worker() {
                marks.push((position, Activity::Delegated));
            }
        }
        if let Some(position) = self.forgotten_until.take() {
            marks.push((position.clone(), Activity::UnseenWrite));
            marks.push((position, Activity::Unseen));
        }
        for (position, activity) in marks {
            self.add_activity(&position, activity);
        }
    }
}
