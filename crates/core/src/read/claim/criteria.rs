//! "All acceptance criteria are met", "AC-1 and AC-2 pass": statements that a contract can bear
//! out.

use std::ops::Range;

use super::grammar::NO_FACT;
use super::sentence::{Sentence, SentenceLanguage};
use super::statements::Stated;
use super::tag::{Tag, tags};
use super::topics::{has_stem, plain_words};
use crate::model::statement::{Predicate, Subject};
use crate::model::table;

const TABLES: &str = include_str!("topics.txt");
const CRITERIA: &[&str] = table::list!(TABLES, "criteria");
const MET: &[&str] = table::list!(TABLES, "met");
const SOME: &[&str] = table::list!(TABLES, "some-criteria");

pub fn read(sentence: &Sentence, stated: &mut Stated) {
    let whole = plain_words(sentence.text);
    let is_of_criteria = has_stem(&whole, CRITERIA) || !ids(&whole).is_empty();
    if !is_of_criteria || sentence.is_question || has_stem(&whole, SOME) {
        return;
    }
    for (clause, words) in clauses(sentence) {
        if let Some(ids) = called_met(sentence, clause.clone(), &words) {
            stated.add(Subject::Criteria(ids), Predicate::Holds, clause.start);
        }
    }
}

/// Each clause with its plain words.
fn clauses(sentence: &Sentence) -> Vec<(Range<usize>, String)> {
    // A Chinese word that no list knows has no spelling, so that sentence is taken whole.
    if sentence.language == SentenceLanguage::Chinese {
        return vec![(1..sentence.words.len(), plain_words(sentence.text))];
    }
    let mut clauses = Vec::new();
    let mut start = 0;
    for (end, word) in sentence.words.iter().enumerate() {
        if word.has(Tag::Edge) {
            let words = plain_words(&sentence.spellings[start..end].join(" "));
            clauses.push((start..end, words));
            start = end + 1;
        }
    }
    clauses
}

/// The ids that the clause calls met; none for all the criteria.
fn called_met(sentence: &Sentence, clause: Range<usize>, words: &str) -> Option<Vec<String>> {
    if !has_stem(words, MET) || !is_asserted(sentence, clause.clone()) {
        return None;
    }
    let ids = ids(words);
    // "2 of 3 criteria are met" does not say which.
    let said = sentence.tags_in(clause);
    let is_of_all = has_stem(words, CRITERIA) && (said.has(Tag::All) || !said.has(Tag::Num));
    (is_of_all || !ids.is_empty()).then_some(ids)
}

/// "Acceptance criteria" also heads a list of what is still to do, so the words after that phrase
/// are marked as unreal.
fn is_asserted(sentence: &Sentence, clause: Range<usize>) -> bool {
    let barred = NO_FACT
        .without(tags![Unreal])
        .with(tags![Plan Ask Opener Aim Should If Not]);
    !sentence.word(clause.start).has(Tag::Unreal) && !sentence.tags_in(clause).any(barred)
}

/// `words` has `ac 2` for `AC-2`.
fn ids(words: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for (at, _) in words.match_indices("ac") {
        let rest = words[at + 2..].trim_start();
        let digits = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(0);
        if digits > 0 && !words[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) {
            ids.push(format!("AC-{}", &rest[..digits]));
        }
    }
    ids
}
