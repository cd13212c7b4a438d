//! Word lists, kept as data in sections that start with a `[title]`.

use std::ops::Deref;
use std::sync::OnceLock;

/// The lines of a data file that are neither blank nor a comment.
pub fn rows(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub fn section(text: &'static str, title: &str) -> impl Iterator<Item = &'static str> {
    let is_title =
        move |row: &str| row.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) == Some(title);
    rows(text).skip_while(move |row| !is_title(row)).skip(1).take_while(|row| !row.starts_with('['))
}

pub const TEXT: &str = include_str!("words.txt");

/// The words of one section of `words.txt`, read at their first use.
pub struct Words {
    title: &'static str,
    words: OnceLock<Vec<&'static str>>,
}

impl Words {
    pub const fn new(title: &'static str) -> Self {
        Self { title, words: OnceLock::new() }
    }
}

impl Deref for Words {
    type Target = [&'static str];

    fn deref(&self) -> &Self::Target {
        let words =
            self.words.get_or_init(|| section(TEXT, self.title).flat_map(|row| row.split(' ')).collect());
        debug_assert!(!words.is_empty(), "words.txt has no section `{}`", self.title);
        words
    }
}
