//! "I added a test that covers this": a statement that `prove` can check.

use super::grammar::{HitKind, NO_FACT, SentenceHits};
use super::sentence::Sentence;
use super::statements::Stated;
use super::subject;
use super::tag::{Tag, tags};
use crate::model::statement::{Predicate, Subject, TestKind};
use crate::model::table;

const COVERING: &[&str] = table::list!(include_str!("topics.txt"), "covering");
const BESIDE_A_COVERED_NAME: &[&str] =
    table::list!(include_str!("topics.txt"), "beside-a-covered-name");

pub fn read(sentence: &Sentence, findings: &SentenceHits, stated: &mut Stated) {
    let is_of_the_change = findings.has(HitKind::Added) || sentence.tags.any(tags![This Work Fix]);
    if !is_of_the_change || !sentence.tags.has(Tag::Test) || sentence.is_question {
        return;
    }
    for (at, spelling) in sentence.spellings.iter().enumerate() {
        let word = spelling.to_lowercase();
        let is_covering = COVERING.iter().any(|known| match known.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None => word == *known,
        });
        if is_covering && !sentence.word(at).any(NO_FACT) {
            stated.add(Subject::Tests(TestKind::Suite), Predicate::Covers, at);
            for name in covered_functions(sentence, at) {
                stated.add(Subject::Function(name.to_owned()), Predicate::Covers, at);
            }
            return;
        }
    }
}

/// The names in "covers both `fee` and `rebate`". If other words follow, only the first name is
/// sure to be covered: "covers `fee`, and `rebate` still needs one".
fn covered_functions<'a>(sentence: &Sentence<'a>, verb: usize) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (at, spelling) in sentence.spellings.iter().enumerate().skip(verb + 1) {
        if sentence.word(at).has(Tag::Code) {
            names.extend(subject::function(spelling));
        } else if spelling.contains(char::is_alphanumeric)
            && !BESIDE_A_COVERED_NAME.contains(&spelling.to_lowercase().as_str())
        {
            names.truncate(1);
            break;
        }
    }
    names
}
