//! The words of a requirement, and where they occur in other text: in any inflection, and inside
//! identifiers.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use harness_core::model::{table, text};

use super::vocabulary::{FILLERS, GLOSSARY, HAN_FILLERS};

const TABLES: &str = include_str!("terms.txt");

/// A pasted page of text must not make the search slow.
const MAX_TERMS: usize = 96;
const MIN_STEM: usize = 3;

const ENDINGS: &[&str] = table::list!(TABLES, "endings");
const INFLECTIONS: &[&str] = &["", "s", "es", "d", "ed", "ing"];
const RUSSIAN_ENDING_LETTERS: &str = "аеёиийоуыьэюямхв";

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

/// Where a keyword occurs in lower-case text. Latin and Cyrillic match whole words, with plain
/// English inflections;
/// `*` stands for any ending. Chinese matches anywhere.
pub fn mentions<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    text.char_indices()
        .filter_map(move |(at, _)| mention_at(text, at, keyword))
}

pub fn mentions_any(text: &str, keywords: &[impl AsRef<str>]) -> bool {
    keywords
        .iter()
        .any(|keyword| mentions(text, keyword.as_ref()).next().is_some())
}

fn mention_at(text: &str, at: usize, keyword: &str) -> Option<Range<usize>> {
    let (before, mut rest) = text.split_at(at);
    if before.ends_with(is_word_char) && rest.starts_with(is_word_char) {
        return None;
    }
    // 更新模块 is "update the module", though it holds 新模块, "new module".
    if keyword.starts_with('新') && before.ends_with(['更', '刷', '重', '最']) {
        return None;
    }
    for (nth, part) in keyword.split(' ').enumerate() {
        if nth > 0 {
            rest = rest.trim_start_matches([' ', '-', '\t', '\n']);
        }
        rest = strip_keyword_part(rest, part)?;
    }
    Some(at..text.len() - rest.len())
}

/// The text after its first word, if that word is a form of `part`.
fn strip_keyword_part<'a>(text: &'a str, part: &str) -> Option<&'a str> {
    if !part.chars().all(is_word_char) && !part.ends_with('*') {
        return text.strip_prefix(part);
    }
    let (word, rest) = text.split_at(text.find(|c| !is_word_char(c)).unwrap_or(text.len()));
    let is_match = match part.strip_suffix('*') {
        Some(stem) => word.starts_with(stem),
        None => is_form_of(word, part),
    };
    is_match.then_some(rest)
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() && !is_han(c)
}

fn is_form_of(word: &str, base: &str) -> bool {
    is_stem_with_ending(word, base, INFLECTIONS)
        || base
            .strip_suffix('e')
            .is_some_and(|stem| is_stem_with_ending(word, stem, &["ing"]))
        || base
            .strip_suffix('y')
            .is_some_and(|stem| is_stem_with_ending(word, stem, &["ies", "ied"]))
}

fn is_stem_with_ending(word: &str, stem: &str, endings: &[&str]) -> bool {
    word.strip_prefix(stem)
        .is_some_and(|ending| endings.contains(&ending))
}

/// Something to look for.
#[derive(Debug)]
pub struct Term {
    /// As the person wrote it.
    pub label: String,
    /// Several words that stand together, as in an identifier.
    pub is_phrase: bool,
    spellings: Vec<String>,
}

pub struct SearchTerms {
    pub terms: Vec<Term>,
    searcher: Option<AhoCorasick>,
    /// The term of each of the searcher's patterns.
    term_of: Vec<usize>,
}

impl SearchTerms {
    pub fn of(requirement: &str) -> Self {
        let requirement = text::narrow(requirement);
        let lower = requirement.to_lowercase();
        let mut terms = word_terms(&requirement);
        terms.extend(translated_terms(&lower));
        terms.extend(chinese_terms(lower));
        Self::searching(terms)
    }

    fn searching(candidates: Vec<Term>) -> Self {
        let mut terms: Vec<Term> = Vec::new();
        for term in candidates {
            if terms.len() < MAX_TERMS
                && terms.iter().all(|known| known.spellings != term.spellings)
            {
                terms.push(term);
            }
        }
        let term_of = terms
            .iter()
            .enumerate()
            .flat_map(|(at, term)| vec![at; term.spellings.len()])
            .collect();
        let searcher = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .prefilter(false)
            .build(terms.iter().flat_map(|term| &term.spellings))
            .ok();
        Self {
            terms,
            searcher,
            term_of,
        }
    }

    /// Each occurrence of a term: its index, and its place in the text.
    pub fn hits<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (usize, usize)> + 'a {
        let found = self
            .searcher
            .iter()
            .flat_map(move |searcher| searcher.find_overlapping_iter(text));
        found
            .filter(|hit| !text[hit.start()].is_ascii() || is_word(text, hit.start(), hit.end()))
            .map(|hit| (self.term_of[hit.pattern().as_usize()], hit.start()))
    }

    /// The terms that occur in a short text, each once.
    pub fn found_in(&self, text: &str) -> Vec<usize> {
        let mut found: Vec<usize> = self.hits(text.as_bytes()).map(|(term, _)| term).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// A term for each word, for each identifier of several words, and for each two adjacent words.
fn word_terms(requirement: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    let mut previous: Option<&str> = None;
    for token in requirement.split(|c: char| is_han(c) || !(c.is_alphanumeric() || c == '_')) {
        let parts = parts(token);
        for part in parts.iter().filter(|part| is_meaningful(part)) {
            terms.push(word_term(part));
        }
        if parts.len() > 1 {
            terms.push(phrase_term(token, &parts));
        }
        if parts.len() != 1 || !is_meaningful(token) {
            previous = None;
            continue;
        }
        if let Some(previous) = previous {
            terms.push(phrase_term(
                &format!("{previous} {token}"),
                &[previous, token],
            ));
        }
        previous = Some(token);
    }
    terms
}

/// The English names of the glossary's words, since code is mostly written in English.
fn translated_terms(lower: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    for (foreign, english) in GLOSSARY {
        if foreign
            .split(", ")
            .any(|keyword| mentions(lower, keyword).next().is_some())
        {
            terms.push(word_term(english));
        }
    }
    terms
}

/// Chinese has no spaces, so every two characters in a row count as a word.
fn chinese_terms(mut text: String) -> Vec<Term> {
    for filler in HAN_FILLERS {
        text = text.replace(filler, " ");
    }
    let characters: Vec<char> = text.chars().collect();
    characters
        .windows(2)
        .filter(|pair| pair.iter().copied().all(is_han))
        .map(String::from_iter)
        .map(|pair| Term {
            label: pair.clone(),
            is_phrase: false,
            spellings: vec![pair],
        })
        .collect()
}

/// Whether the stem at `start..end` opens a word or a camel-case part of an identifier, and only an
/// ending follows it.
fn is_word(text: &[u8], start: usize, end: usize) -> bool {
    let opens = start == 0
        || !text[start - 1].is_ascii_alphabetic()
        || (text[start].is_ascii_uppercase()
            && (text[start - 1].is_ascii_lowercase()
                || text.get(start + 1).is_some_and(u8::is_ascii_lowercase)));
    let rest = &text[end..];
    let ending = &rest[..rest
        .iter()
        .take(8)
        .take_while(|byte| byte.is_ascii_lowercase())
        .count()];
    let doubled = ending
        .strip_prefix(&text[end - 1..end])
        .filter(|ending| ending.len() > 1);
    opens && (ending.is_empty() || is_ending(ending) || doubled.is_some_and(is_ending))
}

fn is_ending(ending: &[u8]) -> bool {
    ENDINGS.iter().any(|known| known.as_bytes() == ending)
}

/// `parseHTTPHeader_v2` is `parse`, `HTTP`, `Header` and `v2`.
pub fn parts(identifier: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in identifier
        .split(|c: char| !c.is_alphanumeric())
        .filter(|piece| !piece.is_empty())
    {
        let letters: Vec<(usize, char)> = piece.char_indices().collect();
        let mut start = 0;
        for (nth, &(at, letter)) in letters.iter().enumerate().skip(1) {
            let opens_a_word = letters
                .get(nth + 1)
                .is_some_and(|(_, next)| next.is_lowercase());
            if letter.is_uppercase() && (letters[nth - 1].1.is_lowercase() || opens_a_word) {
                parts.push(&piece[start..at]);
                start = at;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

fn is_meaningful(word: &str) -> bool {
    let word = word.to_lowercase();
    word.chars().count() > 1
        && (word.len() == 3 || !word.chars().all(|c| c.is_ascii_digit()))
        && !FILLERS.iter().any(|filler| match filler.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None => word == *filler || (filler.len() > 2 && is_form_of(&word, filler)),
        })
}

/// What all forms of a word begin with.
fn stem(word: &str) -> String {
    let mut word = word.to_lowercase();
    if !word.is_ascii() {
        for _ in 0..3 {
            if word.chars().count() > MIN_STEM + 1
                && word.ends_with(|c| RUSSIAN_ENDING_LETTERS.contains(c))
            {
                word.pop();
            }
        }
        return word;
    }
    let ending = ENDINGS.iter().find(|ending| can_drop_ending(&word, ending));
    word.truncate(word.len() - ending.map_or(0, |ending| ending.len()));
    word
}

fn can_drop_ending(word: &str, ending: &str) -> bool {
    let shortest_stem = if ending == "s" {
        MIN_STEM
    } else {
        MIN_STEM + 1
    };
    word.len() >= shortest_stem + ending.len() && word.ends_with(ending) && !word.ends_with("ss")
}

fn word_term(word: &str) -> Term {
    let mut spellings = vec![stem(word)];
    // The searcher folds the case of ASCII only.
    if !word.is_ascii() {
        spellings.push(capitalised(&spellings[0]));
    }
    Term {
        label: word.to_owned(),
        is_phrase: false,
        spellings,
    }
}

fn phrase_term(label: &str, parts: &[&str]) -> Term {
    let mut parts: Vec<String> = parts.iter().map(|part| part.to_lowercase()).collect();
    if let Some(last) = parts.last_mut() {
        *last = stem(last);
    }
    let mut spellings = ["", "_", "-", " ", "."]
        .map(|joint| parts.join(joint))
        .to_vec();
    if !label.is_ascii() {
        spellings.push(parts.iter().map(|part| capitalised(part)).collect());
    }
    Term {
        label: label.to_owned(),
        is_phrase: true,
        spellings,
    }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}
