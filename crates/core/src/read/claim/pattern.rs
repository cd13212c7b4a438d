//! Patterns over tagged words. Every step has a bounded reach, so a search is linear in the
//! sentence.
//!
//! | In `pattern!` | Matches |
//! |---|---|
//! | `Me`, `[Me This]` | one word with any of the tags |
//! | `(Adv Have)` | a run of such words, or none |
//! | `3` | up to three words of the same clause |
//! | `{= Prep}` | nothing, and only if the next word has one of the tags |
//! | `{Det}` | nothing, and only if the next word has none of the tags |
//! | `{.. If}` | nothing, and only if the rest of the clause has none of the tags |

use super::sentence::Sentence;
use super::tag::{Tags, tags};

/// How far a run or a look ahead goes.
pub const REACH: usize = 12;

/// What a gap or a look ahead does not pass.
const CLAUSE_END: Tags = tags![Edge Rel Because];

pub type Pattern = &'static [PatternStep];

#[derive(PartialEq)]
pub enum PatternStep {
    One(Tags),
    Run(Tags),
    Gap(usize),
    Next(Tags),
    NotNext(Tags),
    NotLater(Tags),
}

macro_rules! pattern {
    (@ $tag:ident) => { PatternStep::One(tags![$tag]) };
    (@ [$($tag:ident)+]) => { PatternStep::One(tags![$($tag)+]) };
    (@ ($($tag:ident)+)) => { PatternStep::Run(tags![$($tag)+]) };
    (@ {.. $($tag:ident)+}) => { PatternStep::NotLater(tags![$($tag)+]) };
    (@ {= $($tag:ident)+}) => { PatternStep::Next(tags![$($tag)+]) };
    (@ {$($tag:ident)+}) => { PatternStep::NotNext(tags![$($tag)+]) };
    (@ $words:literal) => { PatternStep::Gap($words) };
    ($($step:tt)+) => {{
        use $crate::read::claim::pattern::PatternStep;
        &[$(pattern!(@ $step)),+]
    }};
}
pub(super) use pattern;

/// Where a pattern matched.
#[derive(Clone, Copy, PartialEq)]
pub struct WordSpan {
    pub start: usize,
    /// The last single word of the pattern that joins no clauses. Its mood is the mood of the
    /// match.
    pub head: usize,
    /// One past the last word.
    pub end: usize,
}

/// The matches whose head is in no `barred` mood.
pub fn spans(
    pattern: Pattern,
    sentence: &Sentence,
    barred: Tags,
) -> impl Iterator<Item = WordSpan> {
    let has_the_words = pattern
        .iter()
        .all(|step| !matches!(step, PatternStep::One(tags) if !sentence.tags.any(*tags)));
    let starts = if has_the_words {
        sentence.words.len()
    } else {
        0
    };
    let search = PatternSearch {
        words: &sentence.words,
        barred,
    };
    (0..starts).filter_map(move |start| {
        let (head, end) = search.head(pattern, start, start)?;
        Some(WordSpan { start, head, end })
    })
}

pub fn occurs(pattern: Pattern, sentence: &Sentence, barred: Tags) -> bool {
    spans(pattern, sentence, barred).next().is_some()
}

struct PatternSearch<'a> {
    words: &'a [Tags],
    barred: Tags,
}

impl PatternSearch<'_> {
    /// The head and the end of the match. Recurses once for each step of the pattern.
    fn head(&self, steps: &[PatternStep], at: usize, head: usize) -> Option<(usize, usize)> {
        let ahead = &self.words[at..];
        let next_is = |tags: Tags| ahead.first().is_some_and(|word| word.any(tags));
        let Some((step, steps)) = steps.split_first() else {
            return (!self.words[head].any(self.barred) && !next_is(tags![After Partly]))
                .then_some((head, at));
        };
        let clause = |limit| {
            ahead
                .iter()
                .take(limit)
                .take_while(|word| !word.any(CLAUSE_END))
        };
        let skippable = match *step {
            PatternStep::One(tags) if next_is(tags) => {
                return self.head(
                    steps,
                    at + 1,
                    if next_is(tags![Edge And]) { head } else { at },
                );
            }
            PatternStep::Run(tags) => ahead
                .iter()
                .take(REACH)
                .take_while(|word| word.any(tags))
                .count(),
            PatternStep::Gap(limit) => clause(limit).count(),
            PatternStep::Next(tags) if next_is(tags) => 0,
            PatternStep::NotNext(tags) if !next_is(tags) => 0,
            PatternStep::NotLater(tags) if !clause(REACH).any(|word| word.any(tags)) => 0,
            _ => return None,
        };
        (at..=at + skippable).find_map(|at| self.head(steps, at, head))
    }
}
