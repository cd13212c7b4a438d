//! Statements of checks, a commit and a push in Japanese, Korean, French, Portuguese, Spanish and
//! German.
//!
//! A statement is a subject, words that link it to a verdict, the verdict, and an end. Each part
//! must be in `phrasebook.txt`, so a denial, a plan or a condition is left unread without being
//! understood.

use super::grammar::NO_FACT;
use super::others::is_japanese_or_korean;
use super::sentence::Sentence;
use super::statements::Stated;
use super::subject::Named;
use super::tag::Tag;
use crate::model::activity::GitDeed;
use crate::model::statement::{Predicate, Subject, TestKind};
use crate::model::table;

const TABLES: &str = include_str!("phrasebook.txt");

/// A longer sentence is a description. The limit also keeps the cost linear.
const LONGEST_SENTENCE: usize = 600;
/// "Deux commits cohérents"
const LONGEST_SUBJECT: usize = 32;
const MOST_LINKS: usize = 12;
/// Stands for a piece of code or a quotation.
const CODE: char = '`';

type Phrases = &'static [&'static str];

const TESTS: Phrases = table::list!(TABLES, "tests");
const BUILD: Phrases = table::list!(TABLES, "build");
const LINT: Phrases = table::list!(TABLES, "lint");
const TYPES: Phrases = table::list!(TABLES, "types");
const COMMIT: Phrases = table::list!(TABLES, "commit");
const PUSH: Phrases = table::list!(TABLES, "push");
const JOINS: Phrases = table::list!(TABLES, "joins");
const COUNTERS: Phrases = table::list!(TABLES, "counters");
const COMMITTED: Phrases = table::list!(TABLES, "committed");
const PUSHED: Phrases = table::list!(TABLES, "pushed");
const BEFORE_A_PARTICIPLE: Phrases = table::list!(TABLES, "before-a-participle");
const COPULAS: Phrases = table::list!(TABLES, "copulas");
const ALL_THE_WORK: Phrases = table::list!(TABLES, "all-the-work");
const ALREADY_SO: Phrases = table::list!(TABLES, "already-so");

/// The tables that differ between two families of languages. `phrasebook.txt` explains each.
struct Phrasebook {
    links: Phrases,
    passed: Phrases,
    done: Phrases,
    endings: Phrases,
    followers: Phrases,
    denials: Phrases,
    no_facts: Phrases,
}

const JOINED: Phrasebook = Phrasebook {
    links: table::list!(TABLES, "joined-links"),
    passed: table::list!(TABLES, "joined-passed"),
    done: table::list!(TABLES, "joined-done"),
    endings: table::list!(TABLES, "joined-endings"),
    followers: &[],
    denials: table::list!(TABLES, "joined-denials"),
    no_facts: table::list!(TABLES, "joined-no-facts"),
};

const SPACED: Phrasebook = Phrasebook {
    links: table::list!(TABLES, "spaced-links"),
    passed: table::list!(TABLES, "spaced-passed"),
    done: table::list!(TABLES, "spaced-done"),
    endings: &[],
    followers: table::list!(TABLES, "spaced-followers"),
    denials: table::list!(TABLES, "spaced-denials"),
    no_facts: table::list!(TABLES, "spaced-no-facts"),
};

pub fn read(sentence: &Sentence, stated: &mut Stated) {
    if sentence.is_question
        || sentence.text.len() > LONGEST_SENTENCE
        || sentence.word(0).any(NO_FACT)
    {
        return;
    }
    let is_joined = is_japanese_or_korean(sentence.text) || is_a_bare_completion(sentence.text);
    let is_in_a_list = sentence.word(0).has(Tag::Item) && !sentence.tags.has(Tag::Mark);
    let text = prose(sentence.text);
    let reader = PhraseReader {
        book: if is_joined { &JOINED } else { &SPACED },
        text: &text,
        needs_a_tense: is_joined && is_in_a_list && !sentence.tags.has(Tag::Hash),
    };
    for at in word_starts(&text) {
        if let Some((named, predicate)) = reader.of_a_noun(at).or_else(|| reader.of_a_verb(at)) {
            stated.add(named, predicate, 0);
        }
    }
}

/// "push 完了" has no kana to tell its language by, and means the same in Chinese.
fn is_a_bare_completion(text: &str) -> bool {
    let text = text.trim_end_matches(['。', '！', '*']);
    text.strip_suffix("完了").is_some_and(str::is_ascii)
}

struct PhraseReader<'a> {
    book: &'a Phrasebook,
    text: &'a str,
    /// In a list, "テスト通過" may be a step of a plan.
    needs_a_tense: bool,
}

impl<'a> PhraseReader<'a> {
    /// "Commit créé", "テストは 12 件すべて通りました".
    fn of_a_noun(&self, at: usize) -> Option<(Named, Predicate)> {
        let (subject, after_the_noun) = noun(&self.text[at..])?;
        let is_git = matches!(subject, Subject::Git(_));
        let verdicts = if is_git {
            self.book.done
        } else {
            self.book.passed
        };
        let (links, after_the_verdict) =
            self.verdict(skip_joined_nouns(after_the_noun), verdicts)?;
        let rest = skip_all(after_the_verdict, self.book.endings);
        let said = before(after_the_noun, rest);
        if !self.ends_a_clause(rest) || !self.is_a_fact(rest) {
            return None;
        }
        let score = score_at_the_end(&self.text[..at]).or_else(|| first_score(links));
        let has_a_tense = self.book.endings.iter().any(|end| said.ends_with(end));
        if score.is_some_and(falls_short) || self.needs_a_tense && !has_a_tense && score.is_none() {
            return None;
        }
        let predicate = if !is_git {
            Predicate::Passes
        } else if holds(said, ALREADY_SO) {
            Predicate::Holds
        } else {
            Predicate::Done
        };
        let named = Named {
            count: score.and_then(|score| score.split('/').next()?.parse().ok()),
            ..subject.into()
        };
        Some((named, predicate))
    }

    /// "Corrigé et poussé sur main", "Fiz o commit".
    fn of_a_verb(&self, at: usize) -> Option<(Named, Predicate)> {
        let (earlier, text) = self.text.split_at(at);
        let (deed, rest) = match strip(text, COMMITTED) {
            Some(rest) => (GitDeed::Commit, rest),
            None => (GitDeed::Push, strip(text, PUSHED)?),
        };
        let lead = earlier.trim_end();
        // After a noun the participle may be an attribute, as in "le fichier commité".
        let has_no_other_subject = holds(lead, COMMIT) && lead.len() <= LONGEST_SUBJECT
            || !lead.ends_with(|c: char| c.is_alphanumeric() || c == CODE)
            || word_starts(lead).any(|at| strip(&lead[at..], BEFORE_A_PARTICIPLE) == Some(""));
        if !has_no_other_subject || !self.ends_a_clause(rest) || !self.is_a_fact(rest) {
            return None;
        }
        let predicate = if holds(earlier, ALL_THE_WORK) {
            Predicate::Holds
        } else if holds(earlier, COPULAS) {
            return None;
        } else {
            Predicate::Done
        };
        Some((Subject::Git(deed).into(), predicate))
    }

    /// The links that lead to one of the verdicts, and the text after the verdict.
    fn verdict(&self, text: &'a str, verdicts: Phrases) -> Option<(&'a str, &'a str)> {
        let mut rest = text;
        for _ in 0..MOST_LINKS {
            rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || " :：/`".contains(c));
            if let Some(after) = strip(rest, verdicts) {
                return Some((before(text, rest), after));
            }
            rest = strip(rest, self.book.links).or_else(|| strip(rest, COUNTERS))?;
        }
        None
    }

    /// An arrow leads to the next step of a recipe.
    fn ends_a_clause(&self, rest: &str) -> bool {
        let rest = rest.trim_start();
        !rest.starts_with(|c: char| c.is_alphanumeric() || "→-".contains(c))
            || rest.starts_with("- ")
            || strip(rest, self.book.followers).is_some()
    }

    /// `rest` is the text after the verdict. An aside in it has a mood of its own.
    fn is_a_fact(&self, rest: &str) -> bool {
        let aside = rest.find(['(', '（']).unwrap_or(rest.len());
        !holds(before(self.text, rest), self.book.denials)
            && !holds(before(self.text, &rest[aside..]), self.book.no_facts)
    }
}

/// In lower case, without emphasis, and with one mark for each piece of code and each quotation.
fn prose(text: &str) -> String {
    let mut prose = String::new();
    let mut closing = None;
    for c in text.chars() {
        match (closing, c) {
            (Some(mark), _) if mark == c => closing = None,
            (Some(_), _) | (None, '*') => {}
            (None, '’') => prose.push('\''),
            (None, _) => {
                closing = closing_mark(c);
                if closing.is_some() {
                    prose.push(CODE);
                } else {
                    prose.extend(c.to_lowercase());
                }
            }
        }
    }
    prose
}

fn closing_mark(opening: char) -> Option<char> {
    match opening {
        '`' | '"' => Some(opening),
        '「' => Some('」'),
        '«' => Some('»'),
        '“' => Some('”'),
        '„' => Some('“'),
        _ => None,
    }
}

/// The subject that the text opens with, and the text after it.
fn noun(text: &str) -> Option<(Subject, &str)> {
    let nouns = [
        (TESTS, Subject::Tests(TestKind::Suite)),
        (BUILD, Subject::Build),
        (LINT, Subject::Lint),
        (TYPES, Subject::Types),
        (COMMIT, Subject::Git(GitDeed::Commit)),
        (PUSH, Subject::Git(GitDeed::Push)),
    ];
    nouns
        .into_iter()
        .find_map(|(names, subject)| Some((subject, strip(text, names)?)))
}

/// In "commit et push effectués" the nouns share their verdict.
fn skip_joined_nouns(mut text: &str) -> &str {
    while let Some(joined) = strip(text.trim_start(), JOINS)
        && let Some((_, rest)) = noun(skip_a_count(joined))
    {
        text = rest;
    }
    text
}

/// "型チェック・全220テスト"
fn skip_a_count(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit() || " 全".contains(c))
}

fn skip_all(mut text: &str, phrases: Phrases) -> &str {
    while let Some(rest) = strip(text.trim_start(), phrases) {
        text = rest;
    }
    text
}

/// The count before a noun: "les 12 tests", "12 件のテスト". In "#12" and "ABC-12" the number is a name.
fn score_at_the_end(text: &str) -> Option<&str> {
    let text = text.trim_end();
    let mut bare = COUNTERS.iter().filter_map(|it| text.strip_suffix(it));
    let text = bare.next().unwrap_or(text).trim_end();
    let earlier = text.trim_end_matches(is_of_a_score);
    let is_a_name = earlier.ends_with(|c: char| is_latin(c) || "#-.".contains(c));
    if is_a_name {
        return None;
    }
    first_score(&text[earlier.len()..])
}

fn first_score(text: &str) -> Option<&str> {
    let mut runs = text.split(|c| !is_of_a_score(c));
    runs.find(|run| run.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_of_a_score(c: char) -> bool {
    c.is_ascii_digit() || c == '/'
}

fn falls_short(score: &str) -> bool {
    score == "0" || score.split_once('/').is_some_and(|(part, all)| part != all)
}

/// The part of `text` that comes before its tail `rest`.
fn before<'a>(text: &'a str, rest: &str) -> &'a str {
    &text[..text.len() - rest.len()]
}

/// The text after the longest of the phrases that it opens with. A word in Latin letters must be
/// whole.
fn strip(text: &str, phrases: Phrases) -> Option<&str> {
    let mut shortest: Option<&str> = None;
    for phrase in phrases {
        if let Some(rest) = text.strip_prefix(phrase)
            && !(phrase.ends_with(is_latin) && rest.starts_with(is_latin))
            && shortest.is_none_or(|known| rest.len() < known.len())
        {
            shortest = Some(rest);
        }
    }
    shortest
}

fn holds(text: &str, phrases: Phrases) -> bool {
    word_starts(text).any(|at| strip(&text[at..], phrases).is_some())
}

/// Japanese has no spaces, so a word may start at any of its characters.
fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let letters = text.char_indices().filter(|(_, c)| c.is_alphabetic());
    letters
        .filter(|(at, c)| {
            !is_latin(*c) || !text[..*at].ends_with(|c| is_latin(c) || "-_".contains(c))
        })
        .map(|(at, _)| at)
}

fn is_latin(c: char) -> bool {
    c.is_alphabetic() && c < '\u{250}'
}
