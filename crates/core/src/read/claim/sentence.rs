//! Cuts a line into sentences, and each sentence into tagged words and clause borders.

use std::ops::Range;

use super::lexicon::{self, PhraseHash};
use super::markdown::ProseLine;
use super::pattern::REACH;
use super::tag::{MEANINGS, Tag, Tags, tags};
use super::{chinese, english, russian};

/// A quotation mark with no partner within this many bytes is a stray one. The limit keeps the cost
/// linear.
const LONGEST_QUOTATION: usize = 600;

const QUOTES: &[(char, char)] = &[
    ('"', '"'),
    ('\'', '\''),
    ('“', '”'),
    ('‘', '’'),
    ('«', '»'),
    ('„', '“'),
    ('「', '」'),
    ('『', '』'),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SentenceLanguage {
    // Latin names stand in sentences of any language, so the other scripts outrank them.
    English,
    Russian,
    Chinese,
}

pub struct Sentence<'a> {
    pub text: &'a str,
    /// Opens and closes with an `Edge`.
    pub words: Vec<Tags>,
    /// Each word as written. Of code and of a quotation, the text inside the marks.
    pub spellings: Vec<&'a str>,
    /// Every tag that some word has.
    pub tags: Tags,
    pub language: SentenceLanguage,
    pub is_question: bool,
}

impl Sentence<'_> {
    /// The tags of a word. Beyond the sentence, those of a border.
    pub fn word(&self, at: usize) -> Tags {
        self.words.get(at).copied().unwrap_or(tags![Edge])
    }

    /// The words around `at`, as far as the nearest ones with a tag of `borders`.
    pub fn around(&self, at: usize, borders: Tags) -> Range<usize> {
        let is_inside = |word: &&Tags| !word.any(borders);
        let before = self.words[..at].iter().rev().take(REACH);
        let after = self.words[at + 1..].iter().take(REACH);
        at - before.take_while(is_inside).count()..at + 1 + after.take_while(is_inside).count()
    }

    pub fn tags_in(&self, range: Range<usize>) -> Tags {
        Tags::of(self.words.get(range).unwrap_or_default())
    }
}

pub fn split<'a>(line: &ProseLine<'a>) -> impl Iterator<Item = Sentence<'a>> {
    let mut scanner = Scanner {
        rest: line.text,
        language: SentenceLanguage::English,
        is_item: line.is_item,
    };
    let (mut is_ticked, is_last) = (line.is_ticked, line.is_last);
    std::iter::from_fn(move || {
        while !scanner.rest.is_empty() {
            let sentence = scanner.sentence(std::mem::take(&mut is_ticked), is_last);
            if sentence.words.iter().any(|word| !word.has(Tag::Edge)) {
                return Some(sentence);
            }
        }
        None
    })
}

struct Scanner<'a> {
    rest: &'a str,
    is_item: bool,
    language: SentenceLanguage,
}

impl<'a> Scanner<'a> {
    fn sentence(&mut self, is_ticked: bool, in_last_line: bool) -> Sentence<'a> {
        let start = self.rest;
        self.language = SentenceLanguage::English;
        let mut words = Vec::with_capacity(32);
        words.push(if self.is_item {
            tags![Edge Start Item]
        } else {
            tags![Edge Start]
        });
        words.extend(is_ticked.then_some(tags![Mark]));
        let mut spellings = vec![""; words.len()];
        let mut is_question = false;
        while let Some(c) = self.rest.chars().next() {
            let previous = words.last().copied().unwrap_or_default();
            let before = self.rest;
            if c.is_alphanumeric() {
                let mut word = self.phrase();
                if start[..start.len() - before.len()].ends_with('#') {
                    word = word.with(tags![Ordinal Ref]);
                }
                // A run of Chinese characters that no list knows counts as one word.
                if !(chinese::is_han(c) && word.with(previous) == Tags::NONE) {
                    words.push(with_kinds(word));
                    spellings.push(self.taken_from(before));
                }
                continue;
            }
            self.rest = &self.rest[c.len_utf8()..];
            if self.ends_sentence(c, previous) {
                is_question = matches!(c, '?' | '？');
                break;
            }
            if let Some(mut word) = self.symbol(c) {
                let spelling = self.taken_from(before).trim_matches(['`', '"', ' ']);
                // The two "errors" are errors still, which the writer makes light of.
                if c == '"' && previous.has(Tag::Num) {
                    word = word.with(lexicon::tags_of(spelling).among(tags![Error Failure]));
                }
                words.push(with_kinds(word));
                spellings.push(spelling);
            }
        }
        let text = self.taken_from(start).trim();
        let dangles = in_last_line && words.last().is_some_and(|last| last.has(Tag::Colon));
        words.push(if dangles {
            tags![Edge Dangling]
        } else {
            tags![Edge]
        });
        spellings.push("");
        let tags = Tags::of(&words);
        Sentence {
            text,
            words,
            spellings,
            tags,
            language: self.language,
            is_question,
        }
    }

    fn taken_from(&self, earlier: &'a str) -> &'a str {
        &earlier[..earlier.len() - self.rest.len()]
    }

    fn ends_sentence(&mut self, c: char, previous: Tags) -> bool {
        match c {
            '。' | '！' | '？' => true,
            '.' if previous.has(Tag::Short) => false,
            '.' | '!' | '?' => {
                self.rest = self.rest.trim_start_matches(['.', '!', '?', '*', '_', ')']);
                !self.rest.starts_with(|next: char| next.is_ascii_graphic())
            }
            _ => false,
        }
    }

    fn symbol(&mut self, c: char) -> Option<Tags> {
        match c {
            ' ' | '*' => None,
            ',' | '，' | '、' => Some(tags![Edge Comma]),
            '(' | '（' => Some(tags![Edge Comma Open]),
            ')' | '）' => Some(tags![Edge Comma Close]),
            ':' | '：' => Some(tags![Edge Colon]),
            ';' | '；' | '·' => Some(tags![Edge Break Stop]),
            '—' | '–' | '|' => Some(tags![Edge Break]),
            '-' if self.rest.starts_with(' ') => Some(tags![Edge Break]),
            '→' => Some(tags![Arrow]),
            '&' | '+' => Some(tags![And]),
            '✅' | '🟢' | '✓' | '✔' | '☑' => Some(tags![Mark]),
            '❌' | '🔴' | '✗' => Some(tags![Failure]),
            '`' => {
                let is_double = self.rest.starts_with('`');
                self.rest = self.rest.trim_start_matches('`');
                self.enclosed(if is_double { "``" } else { "`" })
                    .map(english::backticked)
            }
            // The text of a link is someone else's title.
            '[' if self
                .rest
                .split(['[', ']'])
                .next()
                .is_some_and(|title| self.rest[title.len()..].starts_with("](")) =>
            {
                self.enclosed("](")
                    .and_then(|_| self.enclosed(")"))
                    .map(|_| tags![Code])
            }
            '~' if self.rest.starts_with('~') => self.enclosed("~~").map(|_| tags![Code]),
            _ => {
                let (_, close) = QUOTES.iter().find(|(open, _)| *open == c)?;
                // An apostrophe that trails a word, as in "the tests' names", opens nothing.
                if c == '\'' && self.rest.starts_with(' ') {
                    return None;
                }
                self.enclosed(close.encode_utf8(&mut [0; 4]))
                    .map(|_| tags![Code])
            }
        }
    }

    /// Takes the text up to `close`, if that comes.
    fn enclosed(&mut self, close: &str) -> Option<&'a str> {
        let (inside, _) =
            self.rest[..self.rest.floor_char_boundary(LONGEST_QUOTATION)].split_once(close)?;
        self.rest = &self.rest[inside.len() + close.len()..];
        Some(inside)
    }

    /// Takes the longest phrase that the lexicon knows, or else one word.
    fn phrase(&mut self) -> Tags {
        let first = first_word(self.rest);
        self.rest = &self.rest[first.len()..];
        let language = language_of(first);
        self.language = self.language.max(language);
        let mut key = first.chars().fold(PhraseHash::EMPTY, PhraseHash::push);
        let mut found = key.tags();
        let mut longest = found.without(tags![Prefix]);
        let mut ahead = self.rest;
        while found.has(Tag::Prefix) {
            if language != SentenceLanguage::Chinese {
                ahead = ahead.trim_start_matches([' ', '*']);
                key = key.push('_');
            }
            let next = first_word(ahead);
            if next.is_empty() {
                break;
            }
            ahead = &ahead[next.len()..];
            key = next.chars().fold(key, PhraseHash::push);
            found = key.tags();
            if found.without(tags![Prefix]) != Tags::NONE {
                (longest, self.rest) = (found.without(tags![Prefix]), ahead);
            }
        }
        if longest.has(Tag::Plain) {
            longest = longest.without(tags![Test Build Lint Types]);
        }
        if longest.without(MEANINGS) == Tags::NONE {
            longest = longest.with(match language {
                SentenceLanguage::English => english::guess(first),
                SentenceLanguage::Russian => russian::guess(first),
                SentenceLanguage::Chinese => Tags::NONE,
            });
        }
        if english::is_hash(first) {
            return longest.with(tags![Hash]);
        }
        if longest.has(Tag::Num) && self.rest.starts_with('%') {
            return longest.with(tags![Percent]);
        }
        longest
    }
}

fn with_kinds(word: Tags) -> Tags {
    if word.any(tags![Test Build Lint Check Gate Trial Command]) {
        word.with(tags![Checked])
    } else {
        word
    }
}

fn language_of(word: &str) -> SentenceLanguage {
    // The end decides, as in "e2e-тесты".
    match word.chars().next_back() {
        Some('Ѐ'..='ӿ') => SentenceLanguage::Russian,
        Some(c) if chinese::is_han(c) => SentenceLanguage::Chinese,
        _ => SentenceLanguage::English,
    }
}

/// One Chinese character, or a run of letters and digits with whatever joins the parts of a name.
fn first_word(text: &str) -> &str {
    let is_letter = |c: char| !chinese::is_han(c) && c.is_alphanumeric();
    let mut end = 0;
    for (at, c) in text.char_indices() {
        if is_letter(c) {
            end = at + c.len_utf8();
        } else if at == 0 && chinese::is_han(c) {
            return &text[..c.len_utf8()];
        } else if c == ',' && at == end && parts_thousands(&text[..at], &text[at + 1..]) {
            continue;
        } else if at == 0 || at > end || !matches!(c, '\'' | '’' | '-' | '_' | '.' | '/') {
            break;
        }
    }
    &text[..end]
}

/// Whether a comma between these two stands inside a number, as in "1,204".
fn parts_thousands(before: &str, after: &str) -> bool {
    (1..=3).contains(&before.len())
        && before.bytes().all(|byte| byte.is_ascii_digit())
        && after.bytes().take(4).take_while(u8::is_ascii_digit).count() == 3
}
