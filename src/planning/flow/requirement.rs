//! Reads what a requirement asks to do, and to what. In "fix the version display" the verb is "fix"
//! and the thing is a display, so the word "version" decides nothing.

use std::ops::Range;

use harness_core::model::{table, text};
use harness_core::order;

use super::work_type::{TABLES, WorkType};
use crate::planning::onboard::terms::{is_han, mentions};

type Words = &'static [&'static str];

/// `None` is a verb such as "update", which leaves the type to its object.
const VERBS: [(Option<WorkType>, Words); 8] = [
    (
        Some(WorkType::DependencyUpgrade),
        table::list!(TABLES, "dependency-upgrade.verbs"),
    ),
    (Some(WorkType::NewFeature), BUILDING),
    (Some(WorkType::NewFeature), table::list!(TABLES, "adding")),
    (Some(WorkType::Bugfix), table::list!(TABLES, "bugfix.verbs")),
    (
        Some(WorkType::Refactor),
        table::list!(TABLES, "refactor.verbs"),
    ),
    (
        Some(WorkType::ConfigChange),
        table::list!(TABLES, "config-change.verbs"),
    ),
    (
        Some(WorkType::DocsOnly),
        table::list!(TABLES, "docs-only.verbs"),
    ),
    (None, table::list!(TABLES, "changing")),
];

const THINGS: [(WorkType, Words); 6] = [
    (
        WorkType::NewProject,
        table::list!(TABLES, "new-project.things"),
    ),
    (
        WorkType::NewModule,
        table::list!(TABLES, "new-module.things"),
    ),
    (
        WorkType::DependencyUpgrade,
        table::list!(TABLES, "dependency-upgrade.things"),
    ),
    (WorkType::Bugfix, SYMPTOMS),
    (
        WorkType::ConfigChange,
        table::list!(TABLES, "config-change.things"),
    ),
    (WorkType::DocsOnly, table::list!(TABLES, "docs-only.things")),
];

const BUILDING: Words = table::list!(TABLES, "building");
const SYMPTOMS: Words = table::list!(TABLES, "symptoms");
const VERSIONS: Words = table::list!(TABLES, "versions");
const COMMENTS: Words = table::list!(TABLES, "comments");
const COMMENTED_THINGS: Words = table::list!(TABLES, "commented-things");
const CONJUNCTIONS: Words = table::list!(TABLES, "conjunctions");
const PREPOSITIONS: Words = table::list!(TABLES, "prepositions");
const SUBORDINATORS: Words = table::list!(TABLES, "subordinators");
const FILLERS: Words = table::list!(TABLES, "fillers");
const ADJECTIVE_ENDINGS: Words = table::list!(TABLES, "adjective-endings");

#[derive(Clone, Copy)]
struct Verb {
    work_type: Option<WorkType>,
    /// "Implement", "support": the object is a feature, whatever it is called.
    builds: bool,
}

/// Every work type that the requirement asks for. The first type skips the fewest slots, so callers
/// take that one.
pub fn infer(requirement: &str) -> Vec<WorkType> {
    let text = text::narrow(requirement).to_lowercase();
    let mut types = Vec::new();
    let mut has_a_verb = false;
    for sentence in text
        .split([',', ';', ':', '。', '\n'])
        .flat_map(|part| part.split(". "))
    {
        // In "add docs and export" the verb has two objects.
        let mut carried_verb = None;
        for clause in split_at(sentence, CONJUNCTIONS) {
            let (verb, object) = match (first_verb(clause), carried_verb) {
                (Some((verb, place)), _) => (verb, object_of(clause, place)),
                (None, Some(verb)) => (verb, clause),
                (None, None) => {
                    if has_head(clause, SYMPTOMS) {
                        types.push(WorkType::Bugfix);
                    }
                    continue;
                }
            };
            has_a_verb = true;
            let has_preposition = split_at(object, PREPOSITIONS).len() > 1;
            carried_verb = if has_preposition { None } else { Some(verb) };
            types.extend(type_of(verb, object));
        }
    }
    if types.is_empty() {
        types = types_by_keyword(&text, has_a_verb);
    }
    types.sort_unstable();
    types.dedup();
    types
}

/// The fallback for when no clause gives a type. If the text has a verb, only a symptom counts,
/// because the other keywords were not that verb's object.
fn types_by_keyword(text: &str, has_a_verb: bool) -> Vec<WorkType> {
    let mut types = Vec::new();
    for (work_type, words) in THINGS {
        if has_any(text, words) && (!has_a_verb || work_type == WorkType::Bugfix) {
            types.push(work_type);
        }
    }
    if types.contains(&WorkType::Bugfix) {
        return vec![WorkType::Bugfix];
    }
    if !types.is_empty() || has_a_verb {
        return types;
    }
    if has_any(text, VERSIONS) {
        types.push(WorkType::DependencyUpgrade);
    }
    if has_any(text, COMMENTS) {
        types.push(WorkType::DocsOnly);
    }
    types
}

fn first_verb(clause: &str) -> Option<(Verb, Range<usize>)> {
    let mut found = Vec::new();
    for (work_type, words) in VERBS {
        let verb = Verb {
            work_type,
            builds: words == BUILDING,
        };
        let places = places_of(clause, words).into_iter();
        found.extend(places.map(|place| (verb, place)));
    }
    // In "docs for add" the word names a function.
    found.retain(|(_, place)| !is_a_name(clause, place));
    found
        .into_iter()
        .min_by_key(|(_, place)| (place.start, usize::MAX - place.end))
}

fn is_a_name(clause: &str, word: &Range<usize>) -> bool {
    let before = clause[..word.start].trim_end();
    let mut prepositions = places_of(before, PREPOSITIONS).into_iter();
    clause[word.end..].trim().is_empty() && prepositions.any(|place| place.end == before.len())
}

/// "Readme update" has its object before the verb.
fn object_of(clause: &str, verb: Range<usize>) -> &str {
    let after = &clause[verb.end..];
    if after.contains(char::is_alphanumeric) {
        return split_at(after, SUBORDINATORS)[0];
    }
    &clause[..verb.start]
}

fn type_of(verb: Verb, object: &str) -> Option<WorkType> {
    use WorkType::{Bugfix, ConfigChange, DependencyUpgrade, DocsOnly, NewFeature};
    let phrases = split_at(object, PREPOSITIONS);
    let thing = thing_in(phrases[0]);
    if !verb.builds && is_about_documents(&phrases) {
        return Some(DocsOnly);
    }
    match (verb.work_type, thing) {
        // In "the add button crashes" the verb is part of a name.
        (_, Some(Bugfix)) => thing,
        (Some(NewFeature) | None, Some(WorkType::NewProject | WorkType::NewModule)) => thing,
        (Some(NewFeature), Some(DependencyUpgrade | ConfigChange)) if !verb.builds => thing,
        (Some(_), _) => verb.work_type,
        (None, _) => phrases.iter().find_map(|phrase| changed_thing(phrase)),
    }
}

/// The work type that "update" or "change" implies, given a phrase that is the verb's object or
/// names a place.
fn changed_thing(phrase: &str) -> Option<WorkType> {
    if has_head(phrase, VERSIONS) {
        return Some(WorkType::DependencyUpgrade);
    }
    thing_in(phrase)
        .filter(|thing| matches!(thing, WorkType::DependencyUpgrade | WorkType::ConfigChange))
}

/// Whether the object is a document or lies in one: "docs for mul", "a typo in the readme".
fn is_about_documents(phrases: &[&str]) -> bool {
    // People comment on posts and orders too.
    if has_head(phrases[0], COMMENTS) {
        return !phrases
            .iter()
            .any(|phrase| has_any(phrase, COMMENTED_THINGS));
    }
    phrases
        .iter()
        .any(|phrase| thing_in(phrase) == Some(WorkType::DocsOnly))
}

fn thing_in(phrase: &str) -> Option<WorkType> {
    let mut rows = THINGS.into_iter();
    rows.find(|(_, words)| has_head(phrase, words))
        .map(|(work_type, _)| work_type)
}

/// Whether one of the words is the phrase's main noun: the last in English and Chinese, the first
/// in Russian.
fn has_head(phrase: &str, words: Words) -> bool {
    let is_russian = phrase.contains(is_cyrillic);
    places_of(phrase, words).into_iter().any(|place| {
        if is_russian {
            return plain_words(&phrase[..place.start]).all(is_modifier);
        }
        plain_words(&phrase[place.end..]).all(is_filler)
    })
}

fn plain_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// A word that adds nothing to the noun beside it: "the readme file", "version 2".
fn is_filler(word: &str) -> bool {
    FILLERS.contains(&word) || word.starts_with(|c: char| c.is_ascii_digit())
}

fn is_modifier(word: &str) -> bool {
    is_filler(word)
        || ADJECTIVE_ENDINGS
            .iter()
            .any(|ending| word.ends_with(ending))
}

fn is_cyrillic(c: char) -> bool {
    !c.is_ascii() && c.is_alphabetic() && !is_han(c)
}

fn has_any(text: &str, words: Words) -> bool {
    !places_of(text, words).is_empty()
}

fn places_of(text: &str, words: Words) -> Vec<Range<usize>> {
    words.iter().flat_map(|word| mentions(text, word)).collect()
}

/// The pieces between the words. There is always at least one.
fn split_at(text: &str, words: Words) -> Vec<&str> {
    let mut places = places_of(text, words);
    // A grammar word has no inflections: "ins" and "tos" are names.
    places.retain(|place| words.contains(&&text[place.clone()]));
    order::sort_by_key(&mut places, |place| place.start);
    let mut pieces = Vec::new();
    let mut start = 0;
    for place in places {
        if place.start >= start {
            pieces.push(&text[start..place.start]);
            start = place.end;
        }
    }
    pieces.push(&text[start..]);
    pieces
}
