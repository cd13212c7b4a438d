//! Guesses the session's role from the words of its first prompt.

#[cfg(test)]
mod tests;

use harness_core::model::table;

use super::prompt::is_cyrillic;

const TABLES: &str = include_str!("words.txt");

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Admin,
    Qa,
    Analyst,
    Dev,
}

const KEYWORDS: [(Role, &[&str]); 4] = [
    (Role::Admin, table::list!(TABLES, "admin")),
    (Role::Qa, table::list!(TABLES, "qa")),
    (Role::Analyst, table::list!(TABLES, "analyst")),
    (Role::Dev, table::list!(TABLES, "dev")),
];

const NAMES: [(Role, &[&str]); 4] = [
    (Role::Admin, table::list!(TABLES, "admin-names")),
    (Role::Qa, table::list!(TABLES, "qa-names")),
    (Role::Analyst, table::list!(TABLES, "analyst-names")),
    (Role::Dev, table::list!(TABLES, "dev-names")),
];

const OPENINGS: &[&str] = table::list!(TABLES, "openings");

const LOOK_ALIKES: &[&str] = table::list!(TABLES, "look-alikes");

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Qa => "qa",
            Self::Analyst => "analyst",
            Self::Dev => "dev",
        }
    }
}

pub fn detect(prompt: &str) -> Option<Role> {
    let words = spaced(prompt);
    if let Some(role) = named(&words) {
        return Some(role);
    }
    let found = KEYWORDS
        .iter()
        .find(|(_, keywords)| keywords.iter().any(|keyword| holds(&words, keyword)));
    found.map(|(role, _)| *role)
}

/// The role that the prompt opens with, as in "Act as a tester". Further on, "admin" is more often
/// a user of the product.
fn named(words: &str) -> Option<Role> {
    let rest = OPENINGS
        .iter()
        .find_map(|opening| words.strip_prefix(*opening))?;
    let mut rest = rest
        .split_whitespace()
        .skip_while(|word| matches!(*word, "a" | "an" | "the"));
    let name = rest.next()?;
    // "As an admin, I can delete a user" is a user story.
    if rest.next() == Some("i") {
        return None;
    }
    let found = NAMES.iter().find(|(_, names)| names.contains(&name));
    found.map(|(role, _)| *role)
}

/// Whether the prompt calls the `role` skill itself, which leaves nothing to hint at.
pub fn is_chosen(prompt: &str) -> bool {
    matches!(
        prompt.split_whitespace().next(),
        Some("/role" | "/harness:role")
    )
}

fn holds(words: &str, keyword: &str) -> bool {
    let mut places = words.match_indices(keyword);
    places.any(|(at, _)| {
        !LOOK_ALIKES
            .iter()
            .any(|look_alike| is_part_of(look_alike, words, keyword, at))
    })
}

/// Whether the keyword, which `words` have at `at`, is there only as a part of the look-alike.
fn is_part_of(look_alike: &str, words: &str, keyword: &str, at: usize) -> bool {
    let Some(start) = look_alike
        .find(keyword)
        .and_then(|offset| at.checked_sub(offset))
    else {
        return false;
    };
    words
        .get(start..)
        .is_some_and(|rest| rest.starts_with(look_alike))
}

/// The letters in lower case, with one space around each word. A change of script also ends a word,
/// as in `提交PR`.
fn spaced(text: &str) -> String {
    let mut words = String::from(" ");
    let mut previous = None;
    for c in text.chars().flat_map(char::to_lowercase).chain([' ']) {
        let current = script(c);
        if previous.is_some() && current != previous {
            words.push(' ');
        }
        if current.is_some() {
            words.push(c);
        }
        previous = current;
    }
    words
}

#[derive(Clone, Copy, PartialEq)]
enum Alphabet {
    Latin,
    Cyrillic,
    Ideographs,
}

fn script(c: char) -> Option<Alphabet> {
    match c {
        _ if !c.is_alphabetic() => None,
        _ if is_cyrillic(c) => Some(Alphabet::Cyrillic),
        '\u{2E80}'.. => Some(Alphabet::Ideographs),
        _ => Some(Alphabet::Latin),
    }
}
