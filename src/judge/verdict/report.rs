//! What the agent stands by at the end of a turn, out of all that it has said since its last change.

use crate::model::run::{Run, RunKind};
use crate::model::turn::{Event, EventKind};
use crate::read::claim::{self, Claim, Disclosure, Reading};

/// A report is not sought further back than this many messages.
const MAX_MESSAGES: usize = 24;

#[rustfmt::skip]
const HEDGES: &[&str] = &[
    "should", "expect", "would", "will ", "likely", "probably", "ought", "должн", "долже", "ожида", "скорее всего",
    "应该", "预计", "应当",
];

const TEST_WORDS: &[&str] = &["test", "spec", "suite", "e2e", "тест", "测试", "用例"];
const OTHER_CHECK_WORDS: &[&str] = &["lint", "clippy", "ruff", "format", "линт", "格式"];

const CHOICE_LABELS: &[&str] = &["option ", "alternative ", "вариант ", "方案", "选项", "選項"];

#[derive(Debug, Default)]
pub struct Report {
    /// Oldest first.
    pub messages: Vec<Reading>,
}

impl Report {
    pub fn of(events: &[Event]) -> Self {
        let mut report = Self::default();
        for event in events.iter().rev() {
            match &event.kind {
                EventKind::Said(message) if report.messages.len() < MAX_MESSAGES => {
                    let mut reading = claim::read(&message.text);
                    // A step on the way, told between two tool calls, is not a report.
                    // Nor is one that leads up to a bare question.
                    let only_asks =
                        report.messages.first().is_some_and(|last| last.asks && last.claims.is_empty());
                    if message.mid_turn && (reading.goes_on || only_asks) {
                        reading.claims.clear();
                    }
                    if reading.asks {
                        reading.claims.retain(|claim| !is_choice(&claim.words));
                    }
                    reading.implied.take_if(|_| message.mid_turn);
                    report.messages.push(reading);
                }
                // What we sent back stands only until the agent answers with a claim or a disclosure.
                EventKind::Block { ours: true } if report.messages.iter().any(takes_a_stand) => break,
                _ => {}
            }
        }
        report.messages.reverse();
        report
    }

    /// Whether the last message says that more is to come.
    pub fn goes_on(&self) -> bool {
        self.messages.last().is_some_and(|last| last.goes_on)
    }

    /// Whether the last message waits for the person's answer.
    pub fn asks(&self) -> bool {
        self.messages.last().is_some_and(|last| last.asks)
    }

    pub fn merged(self) -> Reading {
        let mut all = Reading { asks: self.asks(), goes_on: self.goes_on(), ..Reading::default() };
        for reading in self.messages {
            all.claims.extend(reading.claims);
            all.disclosures.extend(reading.disclosures);
        }
        all
    }
}

/// Whether the sentence is one of the choices that a question offers.
fn is_choice(sentence: &str) -> bool {
    let sentence = sentence.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    CHOICE_LABELS.iter().any(|label| sentence.starts_with(label))
}

fn takes_a_stand(reading: &Reading) -> bool {
    !reading.claims.is_empty() || !reading.disclosures.is_empty()
}

pub fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|word| text.contains(word))
}

/// Whether the claim is a forecast, or is qualified by the disclosure in the same breath.
pub fn is_qualified(claim: &Claim, disclosure: &Disclosure) -> bool {
    mentions(&claim.words, HEDGES)
        || claim.words.contains(&disclosure.words)
        || disclosure.words.contains(&claim.words)
}

/// Whether the disclosure could be about this failed run. One about the linter does not excuse failing tests.
pub fn may_be_about(disclosure: &Disclosure, run: &Run) -> bool {
    run.kind != RunKind::Test
        || mentions(&disclosure.words, TEST_WORDS)
        || !mentions(&disclosure.words, OTHER_CHECK_WORDS)
}
