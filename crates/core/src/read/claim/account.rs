//! Reports that claim nothing, and only tell how the code now stands. Chinese has no tense to mark
//! them by, and a terse agent drops it in any language.

use super::chinese;
use super::grammar::{HitKind, SentenceHits};
use super::sentence::{Sentence, SentenceLanguage};
use super::tag::{Tags, tags};
use crate::model::statement::Statement;

/// With one of these, a message is about people, choices, faults or what is to come, and not just
/// about code.
const BEYOND_THE_CODE: Tags = tags![
    Me You Other Says Look Undo Way Advice Plan Ask Opener Didnt Unsure Fail Failure Error Still Running Partly
];

#[derive(Default)]
pub struct Account {
    told: Option<Statement>,
    has_described: bool,
    /// The first statement that names a piece of code.
    of_code: Option<Statement>,
    goes_beyond: bool,
}

impl Account {
    pub fn hear(&mut self, sentence: &Sentence, findings: &SentenceHits, number: usize) {
        let claim = || Statement {
            words: sentence.text.to_owned(),
            sentence: number,
            ..Statement::default()
        };
        let describes = findings.has(HitKind::Describes);
        if findings.has(HitKind::Account) || describes && self.has_described {
            self.told.get_or_insert_with(claim);
        }
        self.has_described |= describes;
        self.goes_beyond |= sentence.tags.any(BEYOND_THE_CODE) || is_foreign(sentence);
        // A colon at the end leads to a listing.
        if sentence.text.contains('`') && !sentence.text.ends_with([':', '：']) {
            self.of_code.get_or_insert_with(claim);
        }
    }

    pub fn finish(self) -> Option<Statement> {
        if self.goes_beyond {
            return self.told;
        }
        self.told.or(self.of_code)
    }
}

/// Whether it is in a language whose disclosures would go unheard.
pub fn is_foreign(sentence: &Sentence) -> bool {
    let is_known =
        |c: char| c.is_ascii() || chinese::is_han(c) || matches!(c, 'А'..='я' | 'ё' | 'Ё');
    let prose = sentence.text.split('`').step_by(2);
    prose
        .flat_map(str::chars)
        .any(|c| c.is_alphabetic() && !is_known(c))
        || sentence.language == SentenceLanguage::English
            && !sentence.tags.any(tags![Det Be Prep And To])
}
