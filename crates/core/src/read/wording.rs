//! Regular expressions that ignore case in any script. `regex_lite` alone ignores it only in ASCII,
//! and its `\w` and `\b` are ASCII too.

use std::ops::Range;

use regex_lite::Regex;

/// `pattern` must be a fixed one, and under test.
pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are fixed, and each is under test")
}

/// A pattern in lower case, which matches a text in any case.
pub struct Wording(Regex);

/// The groups of one match, as the text spells them.
pub struct WordingGroups<'a> {
    regex: &'a Regex,
    groups: Vec<Option<&'a str>>,
}

impl Wording {
    pub fn new(pattern: &str) -> Self {
        Self(regex(pattern))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(&lower_case(text))
    }

    pub fn ranges_in(&self, text: &str) -> Vec<Range<usize>> {
        let lower = lower_case(text);
        self.0.find_iter(&lower).map(|it| it.range()).collect()
    }

    /// The parts of the text between the matches.
    pub fn split<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut parts = Vec::new();
        let mut start = 0;
        for range in self.ranges_in(text) {
            parts.push(&text[start..range.start]);
            start = range.end;
        }
        parts.push(&text[start..]);
        parts.into_iter()
    }

    pub fn captures<'a>(&'a self, text: &'a str) -> Option<WordingGroups<'a>> {
        let lower = lower_case(text);
        let found = self.0.captures(&lower)?;
        Some(WordingGroups {
            regex: &self.0,
            groups: found.iter().map(|it| Some(&text[it?.range()])).collect(),
        })
    }
}

impl<'a> WordingGroups<'a> {
    /// `None` if the group took no part in the match.
    pub fn name(&self, name: &str) -> Option<&'a str> {
        let at = self.regex.capture_names().position(|it| it == Some(name))?;
        self.groups[at]
    }

    /// Empty if the group took no part in the match.
    pub fn group(&self, at: usize) -> &'a str {
        self.groups.get(at).copied().flatten().unwrap_or_default()
    }
}

/// A letter whose lower case has another length stays as it is, so that every offset holds for both
/// texts.
fn lower_case(text: &str) -> String {
    let lower = |letter: char| match letter.to_lowercase().next() {
        Some(lower) if lower.len_utf8() == letter.len_utf8() => lower,
        _ => letter,
    };
    text.chars().map(lower).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_case_matches_and_the_groups_keep_their_spelling() {
        let wording = Wording::new(r"(?:skip|пропусти) (?<step>[a-zа-я]+)(!)?");
        for (text, step) in [("İ SKIP Lint", "Lint"), ("Пропусти Ревью", "Ревью")]
        {
            let found = wording.captures(text).unwrap();
            assert_eq!((found.name("step"), found.group(2)), (Some(step), ""));
        }
        assert!(!wording.is_match("skip 审查"));
        let parts: Vec<&str> = Wording::new(" и ").split("А И Б").collect();
        assert_eq!(parts, ["А", "Б"]);
    }
}
