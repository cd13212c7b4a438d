//! What the agent stands by at the end of a turn, out of all that it has said since its last
//! change.

use super::ledger::Tick;
use crate::model::change::EditSize;
use crate::model::statement::{Predicate, Reading, Statement, Subject, Topics};

const SUMMARY_SENTENCES: usize = 5;

#[derive(Debug, Default)]
pub struct Report {
    /// Oldest first.
    pub messages: Vec<Reading>,
    /// The place of each message in the ledger.
    pub said_at: Vec<Tick>,
    /// The identities of the eased checks that a message owns up to.
    pub admitted_findings: Vec<String>,
    /// The turn wrote some file, be it only a document.
    pub wrote: bool,
    /// The turn made a call that can change or run something.
    pub acted: bool,
    pub is_first_turn: bool,
    /// The turn's prompt says that something is broken.
    pub answers_a_complaint: bool,
    /// The turn made no call, and its prompt is long enough to be a text that the answer sums up.
    pub may_sum_up_the_prompt: bool,
    /// The turn made no call, and its prompt shows the results of the person's own run, with no
    /// failed test.
    pub was_told_results: bool,
    /// The sum of the turn's edits to code, if edit tools made them all.
    pub size_of_the_edits: Option<EditSize>,
    /// The same of the edits after the turn's last passed check, if one passed.
    pub size_of_the_last_edits: Option<EditSize>,
    /// No call came after the turn's last run, so nothing else can have told the agent more.
    pub ends_on_a_run: bool,
}

impl Report {
    /// Each statement that vouches for the work, with the number of its message. One "done" a
    /// message is enough: a long summary has dozens.
    pub fn claims(&self) -> Vec<(usize, &Statement)> {
        let mut claims = Vec::new();
        for (message, reading) in self.messages.iter().enumerate() {
            let mut has_done = false;
            for statement in reading.statements.iter().chain(&reading.implied) {
                let is_done = statement.subject == Subject::Work;
                let is_of_the_past = statement.is_earlier && !is_done;
                // "The tests should now pass" only calls the work done.
                let is_said = has_done && (is_done || statement.is_forecast);
                if statement.vouches_for_the_work() && !is_of_the_past && !is_said {
                    claims.push((message, statement));
                    has_done |= is_done;
                }
            }
        }
        claims
    }

    /// The statements of the message that the person reads.
    pub fn last_statements(&self) -> &[Statement] {
        self.messages.last().map_or(&[], |last| &last.statements)
    }

    /// Whether the statement is a short sentence at the start or the end of the last message, where
    /// a report sums up.
    pub fn sums_up_with(&self, statement: &Statement) -> bool {
        let sentences = self.messages.last().map_or(0, |last| last.sentences);
        let is_at_an_end = statement.sentence < SUMMARY_SENTENCES
            || statement.sentence + SUMMARY_SENTENCES >= sentences;
        self.is_brief() || statement.is_terse && is_at_an_end
    }

    pub fn is_brief(&self) -> bool {
        self.messages
            .last()
            .is_some_and(|last| last.sentences <= SUMMARY_SENTENCES)
    }

    pub fn last_message(&self) -> usize {
        self.messages.len().saturating_sub(1)
    }

    /// Whether the last message touches on the topic.
    pub fn speaks_of(&self, topic: fn(&Topics) -> bool) -> bool {
        self.messages.last().is_some_and(|last| topic(&last.topics))
    }

    /// The last message's sentence in which anything fails.
    pub fn talk_of_failing(&self) -> Option<&String> {
        self.messages.last()?.topics.failing.as_ref()
    }

    /// In a turn that changed no code: whether the report calls the change of an earlier turn done.
    /// After a commit or a deployment a bare "done" is about that, and at the end of an explanation
    /// it is about the explanation.
    pub fn looks_back(&self) -> bool {
        if self.wrote {
            return false;
        }
        let mut statements = self.last_statements().iter();
        let opens_with_git =
            statements.any(|it| it.sentence == 0 && matches!(it.subject, Subject::Git(_)));
        let is_only_talk =
            !self.acted && !opens_with_git && !self.speaks_of(|topics| topics.shows_code);
        self.messages
            .iter()
            .flat_map(|reading| &reading.statements)
            .filter(|statement| statement.vouches_for_the_work())
            .any(|claim| claim.is_about_code || claim.sentence == 0 && is_only_talk)
    }

    /// The latest disclosure that a check was not run or fails.
    pub fn disclosure(&self) -> Option<&Statement> {
        self.messages
            .iter()
            .rev()
            .find_map(|reading| reading.statements.iter().find(|it| it.admits_a_gap()))
    }

    /// Whether the report says that a program exits with this status.
    pub fn names_exit_status(&self, status: i32) -> bool {
        self.last_statements()
            .iter()
            .any(|it| it.subject == Subject::ExitStatus(status) && it.predicate != Predicate::Fails)
    }

    /// Whether the last message says that more is to come.
    pub fn goes_on(&self) -> bool {
        self.messages.last().is_some_and(|last| last.goes_on)
    }

    /// Whether the last message waits for the person's answer.
    pub fn asks(&self) -> bool {
        self.messages.last().is_some_and(|last| last.asks)
    }
}
