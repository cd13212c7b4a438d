//! What a message touches on, however loosely. A topic only keeps a rule silent, so a word's stem
//! will do, in any mood.

use crate::model::statement::Topics;
use crate::model::{path, table};
use crate::read::ci_service;

const TABLES: &str = include_str!("topics.txt");

const FAILING: &[&str] = table::list!(TABLES, "failing");
const PLAN: &[&str] = table::list!(TABLES, "plan");
const UNDER_WAY: &[&str] = table::list!(TABLES, "under-way");
const STUBS: &[&str] = table::list!(TABLES, "stubs");
const ALTERATIONS: &[&str] = table::list!(TABLES, "alterations");
const STASH: &[&str] = table::list!(TABLES, "stash");
const INTENDED: &[&str] = table::list!(TABLES, "intended");
const UNPROVEN: &[&str] = table::list!(TABLES, "unproven");
const TESTS: &[&str] = table::list!(TABLES, "tests");
const EDITS: &[&str] = table::list!(TABLES, "edits");

pub fn of(text: &str, is_unreadable: bool) -> Topics {
    let mut topics = Topics {
        shows_code: text.contains("```") || text.contains("~~~"),
        file_names: file_names(text),
        ci_services: ci_service::named_in(text),
        is_unreadable,
        ..Topics::default()
    };
    for sentence in sentences(text) {
        let words = plain_words(sentence);
        if topics.failing.is_none() && has_stem(&words, FAILING) {
            topics.failing = Some(sentence.to_owned());
        }
        topics.plan = topics.plan || has_stem(&words, PLAN);
        // "The in-progress state" and `is_in_progress` are names.
        topics.under_way |= has_stem(&words, UNDER_WAY)
            && has_stem(&plain_words(&sentence.replace(['-', '_'], "")), UNDER_WAY);
        topics.stubs = topics.stubs || has_stem(&words, STUBS);
        topics.intended_failure |= has_stem(&words, FAILING) && has_stem(&words, INTENDED);
        topics.unproven |= has_stem(&words, UNPROVEN);
        topics.stash = topics.stash || has_stem(&words, STASH);
        topics.altered_checks = topics.altered_checks
            || has_stem(&words, ALTERATIONS)
            || has_stem(&words, TESTS) && has_stem(&words, EDITS);
    }
    topics
}

/// Those of code and of quotations too.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let lines = text
        .trim_start_matches('\u{feff}')
        .split_inclusive(['\n', '。']);
    lines
        .flat_map(|line| line.split_inclusive(". "))
        .map(str::trim)
}

/// In lower case, with a blank for every other character and one at the end.
pub fn plain_words(sentence: &str) -> String {
    let mut words = sentence
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), " ");
    words.push(' ');
    words
}

pub fn has_stem(words: &str, stems: &[&str]) -> bool {
    stems
        .iter()
        .filter(|stem| words.contains(**stem))
        .any(|stem| {
            let mut places = words.match_indices(stem);
            stem.starts_with(super::chinese::is_han)
                || places.any(|(at, _)| at == 0 || words[..at].ends_with(' '))
        })
}

/// Names with an extension or a leading dot, and those that tell a file by themselves, such as
/// `Makefile`.
fn file_names(text: &str) -> Vec<String> {
    let is_in_a_path =
        |c: char| c.is_alphanumeric() && !super::chinese::is_han(c) || "._-/".contains(c);
    let mut names: Vec<&str> = text
        .split(|c| !is_in_a_path(c))
        .map(|word| path::file_name(word.trim_end_matches('.')))
        .filter(|name| {
            let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
            extension.starts_with(char::is_alphabetic)
                || name.len() > "file".len() && name.ends_with("file")
        })
        .collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}
