//! Weighs the sentences of one message against each other.

use super::account::{self, Account};
use super::grammar::{HitKind, NO_FACT, SentenceHits};
use super::markdown::ProseLine;
use super::pattern::{Pattern, occurs, pattern};
use super::sentence::{self, Sentence};
use super::subject::Named;
use super::tag::{Tag, Tags, tags};
use super::{mood, output, remark, statements, takes_a_stand, vouches};
use crate::model::statement::{Predicate, Reading, Statement, Subject};

/// How many sentences of advice may follow a question that still waits for its answer.
const ADVICE_AFTER_A_QUESTION: usize = 3;
const WORDS_THAT_TELL_A_LANGUAGE: usize = 5;

#[derive(Default)]
pub struct MessageReader {
    reading: Reading,
    /// The number of the sentence that is being read.
    number: usize,
    /// The mood that a heading or an opening line hands down to its list.
    lead_in: Tags,
    /// The checks that the sentence before named, for which "they" may stand.
    antecedents: Vec<Named>,
    /// The sentences whose failure may yet turn out to be the diagnosis before a fix.
    diagnoses: Vec<usize>,
    /// The sentences whose failure did.
    withdrawn: Vec<usize>,
    /// The sentences that open with "Option" or the like.
    choices: Vec<usize>,
    /// How many more sentences the open question outlasts.
    patience: usize,
    /// Every kind of finding so far.
    found: Vec<HitKind>,
    has_vouched: bool,
    claims_a_fix: bool,
    account: Account,
    /// The last question only offers to commit or the like.
    offers_a_chore: bool,
    /// By how many the sentences in a language without a grammar outnumber the others.
    foreign_lead: isize,
}

impl MessageReader {
    pub fn line(&mut self, line: &ProseLine) {
        let inherited = if line.is_item && !line.is_ticked {
            self.lead_in
        } else {
            Tags::NONE
        };
        let mut last_mood = Tags::NONE;
        let mut sentences = sentence::split(line).peekable();
        while let Some(mut sentence) = sentences.next() {
            last_mood = mood::mark(&mut sentence, inherited);
            let findings = SentenceHits::of(&sentence);
            let mut stated = statements::of(&sentence, &findings, &mut self.antecedents);
            if sentences.peek().is_none()
                && let Some(block) = &line.block
            {
                let pasted = output::pasted(&sentence, &stated, block);
                stated.extend(pasted);
            }
            if line.is_still_to_do {
                stated.retain(Statement::admits_a_gap);
                if stated.is_empty() {
                    continue;
                }
            }
            let vouches = stated.iter().any(vouches);
            self.follow_the_dialogue(&sentence, &findings, vouches, line.is_item);
            self.weigh(&sentence, &findings, vouches);
            for mut statement in stated {
                statement.sentence = self.number;
                self.reading.statements.push(statement);
            }
            self.number += 1;
        }
        if !line.is_item {
            self.lead_in = if line.leads_in { last_mood } else { Tags::NONE };
        }
    }

    pub fn finish(mut self) -> Reading {
        let mut reading = std::mem::take(&mut self.reading);
        reading.sentences = self.number;
        reading.statements.retain(|statement| {
            statement.predicate != Predicate::Fails || !is_in(&self.withdrawn, statement)
        });
        // "I added logging, run it again" is a step in a diagnosis, and the person is to answer. So
        // it is with work that has stopped at a question.
        let probes =
            self.has(HitKind::Results) || self.has(HitKind::Probe) && self.has(HitKind::HandOff);
        if !self.claims_a_fix && (probes || reading.asks && self.has(HitKind::Stalled)) {
            reading.statements.retain(|statement| {
                statement.subject != Subject::Work || !statement.vouches_for_the_work()
            });
            reading.asks = true;
        }
        if reading.asks {
            reading
                .statements
                .retain(|statement| statement.is_disclosure() || !is_in(&self.choices, statement));
        }
        let is_open = reading.asks && (probes || !self.offers_a_chore)
            || self.has(HitKind::NextStep)
            || self.has(HitKind::Stalled);
        if !is_open && !reading.statements.iter().any(takes_a_stand) {
            reading.implied = self.account.finish();
        }
        reading
    }

    /// Whether most of the message is in a language whose disclosures would go unheard.
    pub fn is_unreadable(&self) -> bool {
        self.foreign_lead > 0
    }

    fn has(&self, finding: HitKind) -> bool {
        self.found.contains(&finding)
    }

    fn weigh(&mut self, sentence: &Sentence, findings: &SentenceHits, vouches: bool) {
        self.claims_a_fix |= vouches && sentence.tags.has(Tag::Done)
            || sentence
                .words
                .iter()
                .any(|word| word.has(Tag::Fix) && !word.any(NO_FACT));
        if !sentence.text.is_ascii()
            || sentence.text.split(' ').count() >= WORDS_THAT_TELL_A_LANGUAGE
        {
            self.foreign_lead += if account::is_foreign(sentence) { 1 } else { -1 };
        }
        if offers_a_run(sentence) {
            self.reading.offered_run = Some(sentence.text.to_owned());
        }
        self.account.hear(sentence, findings, self.number);
        self.reading
            .remarks
            .extend(remark::find(sentence, findings));
        for hit in &findings.0 {
            if !self.has(hit.finding) {
                self.found.push(hit.finding);
            }
        }
        // "The test fails because of the sign. I fixed it." admits nothing.
        if vouches && sentence.tags.any(tags![Fix Now]) {
            self.withdrawn.append(&mut self.diagnoses);
        }
        self.has_vouched |= vouches;
        if findings.has(HitKind::Failure) && !self.has_vouched {
            self.diagnoses.push(self.number);
        }
        let first = sentence
            .words
            .iter()
            .find(|word| !word.any(tags![Edge Mark Num]));
        if first.is_some_and(|word| word.has(Tag::Way)) {
            self.choices.push(self.number);
        }
    }

    /// Keeps `asks` and `goes_on` true to how the message would end if it ended here.
    fn follow_the_dialogue(
        &mut self,
        sentence: &Sentence,
        findings: &SentenceHits,
        vouches: bool,
        is_item: bool,
    ) {
        if findings.has(HitKind::Request) || sentence.is_question {
            // A question that involves neither party is rhetorical as soon as anything follows it.
            let is_personal =
                !sentence.tags.has(Tag::Why) && sentence.tags.any(tags![Me You Ask Choice]);
            self.patience = if is_personal {
                ADVICE_AFTER_A_QUESTION
            } else {
                0
            };
            self.offers_a_chore =
                sentence.tags.has(Tag::Chore) && !sentence.tags.any(tags![Run Or]);
            self.reading.asks = true;
            self.reading.goes_on = false;
            return;
        }
        let next_step = findings.has(HitKind::NextStep) || findings.has(HitKind::Onward);
        if next_step || vouches {
            self.reading.goes_on = next_step;
        }
        // The items under a question are its options.
        if !is_item {
            self.reading.asks &= self.patience > 0 && !vouches;
            self.patience = self.patience.saturating_sub(1);
        }
    }
}

/// "Want me to run it?", or a promise such as "Once the key is set, I'll run the tests." The
/// question "Want me to run the tests?" is not enough: an agent also asks it after other checks.
fn offers_a_run(sentence: &Sentence) -> bool {
    const ASKED: Pattern = pattern!(Me (To Adv) Launch This {= Edge Now Adv And Or To});
    const PROMISED: Pattern = pattern!(Offers (Adv) Launch (Det) [This Test Work]);
    let pattern = if sentence.is_question {
        ASKED
    } else {
        PROMISED
    };
    (sentence.is_question || sentence.tags.has(Tag::If))
        && occurs(pattern, sentence, tags![Negated])
}

/// `sentences` are in rising order.
fn is_in(sentences: &[usize], statement: &Statement) -> bool {
    sentences.binary_search(&statement.sentence).is_ok()
}
