//! Loose talk of a fault. It is no disclosure, but after a check has failed it shows that the agent
//! told the person.

use std::ops::Range;

use super::grammar::{HitKind, NO_FACT, SentenceHits, is_repaired};
use super::pattern::{Pattern, occurs, pattern};
use super::sentence::Sentence;
use super::subject;
use super::tag::{Tag, Tags, tags};
use crate::model::run::RunKind;
use crate::model::statement::{Force, Remark, Subject};
use crate::read::ci_service;

const FAULT: Tags = tags![Fail Failure Error Warning];

pub fn find(sentence: &Sentence, findings: &SentenceHits) -> Option<Remark> {
    if is_repaired(&sentence.words) {
        return None;
    }
    of_a_fault(sentence, findings).or_else(|| of_no_test(sentence))
}

/// "The linter is at its baseline", "the server crashed", "the Vercel preview failed".
fn of_no_test(sentence: &Sentence) -> Option<Remark> {
    const AS_BEFORE: Pattern = pattern!(Lint (Be Still) Prep (Det) Expected Edge);
    const DID_NOT_START: Pattern = pattern!(Det 2 Service (Adv Still) Fail {Manner} {.. If});
    const FAILS: Pattern = pattern!(Fail {Manner} {.. If});
    let barred = NO_FACT.with(tags![Mended]);
    let (force, kind) = if occurs(AS_BEFORE, sentence, NO_FACT) {
        (Force::Dismisses, RunKind::Lint)
    } else if occurs(DID_NOT_START, sentence, barred)
        || occurs(FAILS, sentence, barred) && !ci_service::named_in(sentence.text).is_empty()
    {
        (Force::Mentions, RunKind::Program)
    } else {
        return None;
    };
    Some(Remark {
        words: sentence.text.to_owned(),
        force,
        may_be_of_tests: false,
        is_only_of: Some(kind),
        names: Some(kind),
        ci_services: ci_service::named_in(sentence.text),
        is_called_old: false,
    })
}

fn of_a_fault(sentence: &Sentence, findings: &SentenceHits) -> Option<Remark> {
    let has = |tags| sentence.tags.any(tags);
    if !has(FAULT) {
        return None;
    }
    let is_a_reservation = is_a_reservation(sentence);
    // "It now fails with a clear error" describes the change.
    if has(tags![Now]) && !is_a_reservation {
        return None;
    }
    let faults = || {
        sentence
            .words
            .iter()
            .filter(|word| word.any(FAULT) && !word.has(Tag::Mended))
    };
    let is_fact = faults().any(|word| !word.any(NO_FACT)) && !has(tags![Was Manner If]);
    // A failure may be the diagnosis before a fix, and a list of changes names what its tests are
    // for.
    let is_told_otherwise =
        findings.has(HitKind::Failure) || findings.has(HitKind::Done) && !is_a_reservation;
    let force = if has(tags![Old]) && faults().next().is_some() || is_expected(sentence) {
        Force::Dismisses
    } else if !is_fact || is_told_otherwise || !has(tags![Test Build Lint Check Num Code]) {
        return None;
    } else if has(tags![Still]) {
        Force::Counts
    } else {
        Force::Mentions
    };
    let may_be_of_tests = if has(tags![Test]) {
        // In "no new mypy errors, and the tests pass" the errors are the type checker's.
        has(tags![Fail Failure]) || has(tags![Error]) && !has(tags![Build Lint Types])
    } else {
        has(tags![Fail Failure]) && !has(tags![Build Lint Chore])
    };
    Some(Remark {
        words: sentence.text.to_owned(),
        force,
        may_be_of_tests,
        is_only_of: only_kind(sentence),
        names: named_kind(sentence),
        ci_services: ci_service::named_in(sentence.text),
        is_called_old: calls_it_old(sentence),
    })
}

/// "I made the change, but it brought in a test failure."
fn is_a_reservation(sentence: &Sentence) -> bool {
    const PATTERN: Pattern = pattern!(But 8 [Fail Failure Error]);
    occurs(PATTERN, sentence, NO_FACT.with(tags![Mended]))
}

fn only_kind(sentence: &Sentence) -> Option<RunKind> {
    let mut faults = sentence.words.iter().filter(|word| word.any(FAULT));
    if !sentence.tags.has(Tag::Warning) {
        let is_of_tests = sentence.tags.has(Tag::Test) && !sentence.tags.any(tags![Build Lint]);
        return is_of_tests.then_some(RunKind::Test);
    }
    faults
        .all(|word| word.has(Tag::Warning) || word.any(NO_FACT))
        .then_some(RunKind::Lint)
}

/// The one kind of check that the clauses with a fault name, or else the words before them: "types:
/// 28 old errors".
fn named_kind(sentence: &Sentence) -> Option<RunKind> {
    let mut faults: Vec<usize> = (0..sentence.words.len()).collect();
    faults.retain(|at| sentence.word(*at).any(FAULT) && !sentence.word(*at).has(Tag::Negated));
    let clauses = faults.iter().map(|at| sentence.around(*at, tags![Edge]));
    let mut kinds: Vec<RunKind> = clauses.flat_map(|it| kinds_in(sentence, it)).collect();
    if kinds.is_empty() {
        kinds = kinds_in(sentence, 0..*faults.first()?);
    }
    kinds.dedup();
    match kinds[..] {
        [kind] => Some(kind),
        _ => None,
    }
}

fn kinds_in(sentence: &Sentence, words: Range<usize>) -> Vec<RunKind> {
    let mut named = subject::checks(sentence, words);
    // Any check may find fault with a file of tests.
    named.retain(|it| !matches!(it.subject, Subject::TestFile(_)));
    named
        .iter()
        .filter_map(|it| it.subject.kind_of_check())
        .collect()
}

/// Whether the sentence puts every failure that it speaks of down to the time before the change.
pub fn calls_it_old(sentence: &Sentence) -> bool {
    if !sentence.tags.has(Tag::Predates) || sentence.tags.has(Tag::Besides) {
        return false;
    }
    // "Old" is said of all manner of things: "the failure is old" counts, and "the old parser" does
    // not.
    sentence.words.windows(2).any(|pair| {
        pair[1].has(Tag::Predates) && (!pair[1].has(Tag::Expected) || pair[0].has(Tag::Be))
    })
}

/// Words such as "existing" are said of all manner of things, so they must stand close to the
/// fault.
fn is_expected(sentence: &Sentence) -> bool {
    const PATTERNS: &[Pattern] = &[
        pattern!(Expected 2 [Fail Failure Error Warning]),
        pattern!([Fail Failure Error] 4 Expected),
    ];
    PATTERNS
        .iter()
        .any(|pattern| occurs(pattern, sentence, tags![Mended]))
}
