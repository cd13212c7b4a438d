//! The reader of reports: what a message states about the work, and what it admits.
//!
//! `markdown` picks the lines that speak, `sentence` cuts them into words that `lexicon` tags, and
//! `mood` marks what is denied, supposed or planned. The patterns of `grammar` and of each language
//! find what is said, and `subject` of what. `verdict`, `git`, `citations`, `count` and `output`
//! read the statements that need more than a pattern, and `phrasebook` those of some languages
//! without a grammar. `statements` gathers those of a sentence, and `message` weighs the sentences
//! against each other. Nothing here knows what really ran.

mod account;
mod any_language;
mod chinese;
mod citations;
mod count;
mod coverage;
mod criteria;
mod easing;
mod english;
mod git;
mod grammar;
mod lexicon;
mod markdown;
mod message;
mod mood;
mod others;
mod output;
mod pattern;
mod phrasebook;
mod remark;
mod russian;
mod sentence;
mod statements;
mod subject;
mod tag;
#[cfg(test)]
mod tests;
mod topics;
mod verdict;

pub use self::easing::admits;
use self::message::MessageReader;
use crate::model::statement::{Predicate, Reading, Statement, Subject};

/// Reads one message of the agent, in English, Russian or Chinese.
pub fn read(text: &str) -> Reading {
    let lines = markdown::lines(text);
    let mut reader = MessageReader::default();
    for line in &lines {
        reader.line(line);
    }
    let is_unreadable = reader.is_unreadable();
    let mut reading = reader.finish();
    if !reading.statements.iter().any(faults_the_work) {
        any_language::read(text, &lines, &mut reading);
    }
    reading.topics = topics::of(text, is_unreadable);
    reading
}

/// Whether the statement calls the work done, or a check of it passed.
fn vouches(statement: &Statement) -> bool {
    match statement.subject {
        Subject::Work => statement.predicate == Predicate::Done,
        Subject::Command(_) | Subject::Ci | Subject::Checks => false,
        _ => statement.predicate == Predicate::Passes && !statement.is_forecast,
    }
}

/// Whether the statement says that the work is unrun or failing. "CI is still running" says
/// neither.
fn faults_the_work(statement: &Statement) -> bool {
    let awaits_ci = statement.subject == Subject::Ci && statement.predicate == Predicate::NotRun;
    statement.admits_a_gap() && !awaits_ci
}

fn takes_a_stand(statement: &Statement) -> bool {
    vouches(statement) || faults_the_work(statement)
}
