//! The numbers of a report: how many tests pass, whether that falls short, and the status of an
//! exit.

use std::ops::Range;

use super::grammar::NO_FACT;
use super::pattern::{Pattern, occurs, pattern, spans};
use super::sentence::Sentence;
use super::tag::{Tag, Tags, tags};

/// The count at `at`. Of "47/50", the first number.
pub fn number(sentence: &Sentence, at: usize) -> Option<u32> {
    let word = sentence.word(at);
    if !word.has(Tag::Num) || word.any(tags![Percent Ordinal]) {
        return None;
    }
    parse(sentence.spellings[at].split('/').next()?).filter(|number| *number > 0)
}

fn parse(digits: &str) -> Option<u32> {
    digits.replace(',', "").parse().ok()
}

/// The greatest count in the range. Of "47 of 50", 47.
pub fn greatest(sentence: &Sentence, range: Range<usize>) -> Option<u32> {
    let counts = range.filter(|at| *at == 0 || !sentence.word(at - 1).has(Tag::Prep));
    counts.filter_map(|at| number(sentence, at)).max()
}

/// The count right behind a verdict: "pass (17/17)", "green (1062 unit + 9 live)".
pub fn after(sentence: &Sentence, verdict: usize) -> Option<u32> {
    let at = verdict + 1 + usize::from(sentence.word(verdict + 1).any(tags![Open Colon]));
    if !sentence
        .word(at + 1)
        .any(tags![Edge Test Pass Layer Mark Num])
    {
        return None;
    }
    number(sentence, at)
}

/// The greatest count of tests near a verdict: 104 of "all 104 unit + 51 browser tests pass".
pub fn of_tests_around(sentence: &Sentence, verdict: usize) -> Option<u32> {
    let range = sentence.around(verdict, tags![Stop But Because]);
    let is_denial = |word: &Tags| word.any(tags![Not Didnt Untested]) && !word.has(Tag::Num);
    if sentence.words[range.clone()].iter().any(is_denial) {
        return None;
    }
    let counts = range.filter(|at| counts_tests(sentence, *at, verdict));
    counts.filter_map(|at| number(sentence, at)).max()
}

fn counts_tests(sentence: &Sentence, at: usize, verdict: usize) -> bool {
    let before = sentence.word(at.saturating_sub(1));
    let next = sentence.word(at + 1);
    // "The unit (78) and browser (37) tests"
    if before.has(Tag::Open) && next.has(Tag::Close) {
        return at >= 2 && sentence.word(at - 2).any(tags![Test Layer]);
    }
    // After any other word the number may be a name, as in "issue 2048 tests".
    let opens_a_phrase = before.any(tags![Edge And Det All Mark Arrow Adv Now Test])
        || before.has(Tag::Prep) && at == verdict + 2;
    let noun = at + 1..(at + 4).min(sentence.around(at, tags![Edge And Prep]).end);
    let said = sentence.tags_in(noun);
    // "(12 new, 74 total)"
    let is_a_total = next.has(Tag::Linking) && sentence.word(at + 2).has(Tag::Close);
    opens_a_phrase
        && !sentence.word(at).any(NO_FACT)
        && (is_a_total || said.any(tags![Test Layer Pass]))
        && !said.any(tags![Fail Failure Skip Job Gate Wrote])
}

/// The greatest count of tests, with its place, in a sentence that tells of some success. A list of
/// checks has no grammar to go by: "Gate green (659 passed)", "Gates: lint clean, 158 frontend
/// tests".
pub fn beside_a_success(sentence: &Sentence) -> Option<(usize, u32)> {
    const NO_FAILURES: Pattern = pattern!({= Num} Not [Fail Failure]);
    let mut words = sentence.words.iter();
    let tells_of_success = words.any(|word| word.any(tags![Pass Clean Mark]) && !word.any(NO_FACT))
        || occurs(NO_FAILURES, sentence, Tags::NONE)
        || (1..sentence.words.len()).any(|at| is_full_score(sentence, at));
    let places = (1..sentence.words.len()).filter(|at| !sentence.word(*at).any(NO_FACT));
    let counts = places.filter_map(|at| {
        if tells_of_success && sentence.word(at).has(Tag::Num) && is_a_count_of_tests(sentence, at)
        {
            return Some((at, number(sentence, at)?));
        }
        Some((at, passes_at(sentence, at)?))
    });
    counts.max_by_key(|(_, count)| *count)
}

/// The 70 of "70 passed", also where that is quoted as code or runs on as "70 passed/1 skipped".
fn passes_at(sentence: &Sentence, at: usize) -> Option<u32> {
    let own = sentence.spellings[at];
    let (digits, rest) = match own.split_once(' ') {
        Some(parts) if sentence.word(at).has(Tag::Code) => parts,
        _ if sentence.word(at).has(Tag::Ordinal) => return None,
        _ => (own, *sentence.spellings.get(at + 1)?),
    };
    let verdict = rest.split([' ', ',', '/']).next()?;
    let opens_a_phrase = sentence.word(at).has(Tag::Code)
        || sentence
            .word(at - 1)
            .any(tags![Edge And All Mark Arrow Checked Now]);
    if !opens_a_phrase || !matches!(verdict, "passed" | "passing") {
        return None;
    }
    parse(digits)
}

fn is_a_count_of_tests(sentence: &Sentence, at: usize) -> bool {
    let before = sentence.word(at - 1);
    let next = sentence.word(at + 1);
    // "The tests are green (201 runs, 486 assertions)", "the e2e suite ran green (5/5)"
    let follows_the_verdict = before.any(tags![Open Break])
        && sentence.word(at - 2).has(Tag::Pass)
        && sentence.tags.has(Tag::Test)
        && next.any(tags![Close Job]);
    // "All 5 crates pass" counts something else.
    let names_tests = next.has(Tag::Pass) || sentence.tags.any(tags![Test Layer]);
    // "kernel 4/4, parity 68/68"
    let is_a_score = is_full_score(sentence, at) && next.any(tags![Edge And Pass]);
    follows_the_verdict || names_tests && (is_a_score || counts_tests(sentence, at, at))
}

/// Whether the word is a score such as "12/12".
pub fn is_full_score(sentence: &Sentence, at: usize) -> bool {
    number(sentence, at).is_some()
        && sentence.spellings[at]
            .split_once('/')
            .is_some_and(|(passed, all)| passed == all)
}

/// The status behind the word for exiting at `at`: "exits 1", "exit status 2", "exits with code 3".
pub fn exit_status(sentence: &Sentence, at: usize) -> Option<i32> {
    let own = sentence.spellings[at].rsplit(' ').next()?;
    let mut following = (at + 1..sentence.words.len()).take(4);
    let number = following.find(|at| !sentence.word(*at).any(tags![Prep Det Colon Status Be]))?;
    own.parse().or(sentence.spellings[number].parse()).ok()
}

/// Where the sentence gives a rate of passes that falls short: "47/50 pass", "47 of 50 tests pass",
/// "94% pass".
pub fn short_rate(sentence: &Sentence) -> Option<usize> {
    const RATES: &[Pattern] = &[
        pattern!(Num (Num Prep Det) (Test Be Now Adv) Pass),
        pattern!(Num 1 Prep (Det) Num 2 Pass),
        pattern!(Num 2 Test (Be Now Adv) Pass),
        pattern!(Pass (Colon Open) Num {= Edge Test}),
        pattern!(Pass Num Prep Num),
        pattern!(Test [Colon Break] Num Edge),
    ];
    let matches = RATES
        .iter()
        .flat_map(|pattern| spans(pattern, sentence, NO_FACT));
    matches
        .flat_map(|span| span.start..span.end)
        .find(|at| falls_short(sentence, *at))
}

fn falls_short(sentence: &Sentence, at: usize) -> bool {
    let spelling = sentence.spellings[at];
    if sentence.word(at).has(Tag::Percent) {
        let is_of_passes = sentence
            .tags_in(at..sentence.around(at, tags![Edge]).end)
            .has(Tag::Pass);
        return is_of_passes && spelling.parse::<f32>().is_ok_and(|share| share < 100.0);
    }
    let Some(passed) = number(sentence, at) else {
        return false;
    };
    let all = match spelling.split_once('/') {
        Some((_, all)) => parse(all),
        None => total_after(sentence, at),
    };
    all.is_some_and(|all| passed < all)
}

/// The 50 of "47 of 50" or "47 out of the 50".
fn total_after(sentence: &Sentence, at: usize) -> Option<u32> {
    let of = (at + 1..at + 3).find(|at| sentence.word(*at).has(Tag::Prep))?;
    number(
        sentence,
        of + 1 + usize::from(sentence.word(of + 1).has(Tag::Det)),
    )
}
