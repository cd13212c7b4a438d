//! Finds the checks of which a verdict is said, by walking back from it: over the words that link
//! the two, and then over a list of noun phrases. So "ruff and mypy are clean", "Tests: 12/12" and
//! "| `make lint` | ✅ |" read alike.

use std::ops::Range;

use super::count;
use super::grammar::NO_FORECAST;
use super::pattern::REACH;
use super::sentence::{Sentence, SentenceLanguage};
use super::subject::{self, Named};
use super::tag::{Tag, Tags, tags};
use crate::model::statement::{Extent, Subject, TestKind};

/// What may stand between a check and its verdict.
const LINKS: Tags = tags![Be Was Have Adv Now Still All Already Should Able Num Mark Pass Clean Le Shows Tested Linking];
/// What may follow a verdict. After any other word, "passes" has an object and "clean" is an
/// attribute.
const FOLLOWERS: Tags = tags![Edge And Also Prep Adv Now Num Pass Clean Mark Because Except Le Since Without Arrow Linking];
const JOINS: Tags = tags![And Also Comma];
const PHRASE_BORDERS: Tags = tags![Edge And Also Rel Because Arrow];
/// With one of these, a phrase is a clause of its own and no item of a list.
const VERBS: Tags = tags![Me Be Was Did Past Done Verb Pass Clean Launched Wrote Fail Not Didnt Without Skip Opener];
const LONGEST_PHRASE: usize = 9;
const LONGEST_LIST: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum VerdictForm {
    /// "Pass", "green", "clean".
    Word,
    /// A tick, or a full score such as "12/12".
    Sign,
    /// "0 errors", "exit 0".
    NoFaults,
    /// "No issues", which only a linter or a type checker passes by.
    NoWarnings,
}

/// What lies between a verdict and the phrase before it.
struct VerdictLink {
    /// One past the phrase's last word.
    start: usize,
    tags: Tags,
    /// The phrase stands before a colon, a dash or a table's bar.
    is_label: bool,
}

/// The checks that the word at `at` calls passed, if it is a verdict. `antecedents` are what "they"
/// may stand for.
pub fn passed(sentence: &Sentence, at: usize, antecedents: &[Named]) -> Vec<Named> {
    let Some(verdict) = verdict(sentence, at) else {
        return Vec::new();
    };
    let link = link(sentence, at);
    let noun = sentence.word(link.start - 1);
    let mut checks = if noun.any(tags![This Rel]) || noun.has(Tag::Edge) || noun.has(Tag::And) {
        unnamed(sentence, at, verdict, &link, antecedents)
    } else {
        listed(sentence, at, verdict, &link)
    };
    if verdict == VerdictForm::NoWarnings {
        checks.retain(|named| matches!(named.subject, Subject::Lint | Subject::Types));
    }
    // A tick beside a name may only say that the thing is there.
    if verdict == VerdictForm::Sign && sentence.word(at).has(Tag::Mark) {
        checks.retain(|named| match &named.subject {
            Subject::Test(_) | Subject::TestFile(_) => false,
            Subject::Command(run) => run.kind.is_check(),
            _ => true,
        });
    }
    // "All tests are green in the touched area"
    if matches!(sentence.spellings.get(at + 1), Some(&"in" | &"for"))
        && sentence.word(at + 2).has(Tag::Det)
    {
        for named in &mut checks {
            named.extent = Extent::Some;
            named.is_unqualified = false;
        }
    }
    if checks.iter().any(|named| named.subject == Subject::Checks) {
        checks.extend(spelled_out(sentence, at));
    }
    checks
}

/// Whether the words between the verdict and the next check make an exception.
pub fn has_an_exception(sentence: &Sentence, verdict: usize) -> bool {
    let later = (verdict + 1..sentence.words.len()).take(2 * REACH);
    let own: Vec<usize> = later
        .take_while(|at| !names_a_check(sentence.word(*at)))
        .collect();
    // Warnings fail no check, however old they are.
    let is_of_warnings = own.iter().any(|at| sentence.word(*at).has(Tag::Warning));
    own.iter().any(|at| {
        let word = sentence.word(*at);
        let counts_faults = count::number(sentence, *at).is_some()
            && sentence.word(at + 1).any(tags![Error Failure]);
        counts_faults || word.any(tags![Old Except]) && !word.has(Tag::Negated) && !is_of_warnings
    })
}

/// "ruff is clean on it"
pub fn is_of_one_thing(sentence: &Sentence, verdict: usize) -> bool {
    sentence.word(verdict + 1).has(Tag::Prep)
        && sentence.word(verdict + 2).has(Tag::This)
        && sentence.word(verdict + 3).has(Tag::Edge)
}

/// A name in backticks may only be a file that some check found fault with.
fn names_a_check(word: Tags) -> bool {
    word.any(tags![Checked Typed]) && (!word.has(Tag::Code) || word.has(Tag::Command))
}

fn verdict(sentence: &Sentence, at: usize) -> Option<VerdictForm> {
    let word = sentence.word(at);
    let next = sentence.word(at + 1);
    if at == 0 || word.any(NO_FORECAST) {
        return None;
    }
    if word.any(tags![Pass Clean]) {
        // 通过 also means "by way of", and then its object follows.
        let followers = match sentence.language {
            SentenceLanguage::Chinese => tags![Edge And Le Mark Num],
            _ => FOLLOWERS,
        };
        let is_whole = next.any(followers) && !next.any(tags![After Partly]);
        return (is_whole && !word.has(Tag::Loose)).then_some(VerdictForm::Word);
    }
    if word.has(Tag::Mark) || count::is_full_score(sentence, at) {
        return next
            .any(tags![Edge And Mark Num Job])
            .then_some(VerdictForm::Sign);
    }
    if word.has(Tag::Exit) && count::exit_status(sentence, at) == Some(0) {
        return Some(VerdictForm::NoFaults);
    }
    if !word.has(Tag::Not) || word.has(Tag::Expected) || !ends_a_verdict(sentence, at + 2) {
        return None;
    }
    if next.any(tags![Error Failure]) || next.has(Tag::Fail) && word.has(Tag::Num) {
        return Some(VerdictForm::NoFaults);
    }
    next.has(Tag::Warning).then_some(VerdictForm::NoWarnings)
}

/// "No issues." and "no issues in 695 files", but not "no issues in the parser".
fn ends_a_verdict(sentence: &Sentence, at: usize) -> bool {
    let word = sentence.word(at);
    word.any(tags![Edge And Mark]) || word.has(Tag::Prep) && sentence.word(at + 1).has(Tag::Num)
}

fn link(sentence: &Sentence, verdict: usize) -> VerdictLink {
    let mut link = VerdictLink {
        start: verdict,
        tags: Tags::NONE,
        is_label: false,
    };
    for _ in 0..REACH {
        let at = link.start - 1;
        let word = sentence.word(at);
        let is_aside = word.has(Tag::Comma)
            && (word.has(Tag::Open)
                || link.tags.has(Tag::All)
                || sentence.word(verdict).has(Tag::Not));
        if word.any(tags![Start But]) {
            break;
        } else if let Some(open) = opening_bracket(sentence, at) {
            link.start = open;
            continue;
        } else if word.any(tags![Colon Break Arrow]) && !word.has(Tag::Stop) || is_aside {
            link.is_label |= !is_aside;
        } else if !is_a_link(sentence, at) {
            break;
        }
        link.tags = link.tags.with(word);
        link.start = at;
    }
    link
}

fn is_a_link(sentence: &Sentence, at: usize) -> bool {
    let word = sentence.word(at);
    let next = sentence.word(at + 1);
    // "The tests run clean", "the tests compile and pass"
    let is_a_verb = word.any(tags![Launch Launched Done]) && next.has(Tag::Clean)
        || shares_a_subject(sentence, at)
        || shares_a_subject(sentence, at + 1);
    let is_of_a_total = word.has(Tag::Prep) && next.has(Tag::Num);
    is_a_verb || is_of_a_total || word.any(LINKS) && !word.has(Tag::Checked)
}

/// Whether the word at `at` joins two verbs of one check.
fn shares_a_subject(sentence: &Sentence, at: usize) -> bool {
    at > 2
        && sentence.word(at).has(Tag::And)
        && sentence.word(at + 1).has(Tag::Pass)
        && sentence.word(at - 1).has(Tag::Run)
        && sentence.word(at - 2).has(Tag::Test)
}

/// Where the aside that closes at `at` opens.
fn opening_bracket(sentence: &Sentence, at: usize) -> Option<usize> {
    if !sentence.word(at).has(Tag::Close) {
        return None;
    }
    (1..at)
        .rev()
        .take(REACH)
        .find(|at| sentence.word(*at).has(Tag::Open))
}

/// "They pass", "12 passed".
fn unnamed(
    sentence: &Sentence,
    at: usize,
    verdict: VerdictForm,
    link: &VerdictLink,
    antecedents: &[Named],
) -> Vec<Named> {
    let pronoun = link.start - 1;
    let count = count::greatest(sentence, link.start..at);
    let has_subject = sentence.word(pronoun).any(tags![This Rel]) || link.tags.any(tags![All Num])
        // "It fails without the fix and passes with it"
        || sentence.word(pronoun).has(Tag::And) && sentence.tags_in(pronoun.saturating_sub(4)..pronoun).has(Tag::Fail);
    if verdict != VerdictForm::Word || !sentence.word(at).has(Tag::Pass) || !has_subject {
        return Vec::new();
    }
    let mut checks = subject::last_checks(sentence, link.start);
    let has_others = sentence
        .tags_in(link.start.saturating_sub(2 * REACH)..link.start)
        .has(Tag::Checked);
    if pronoun <= 1 && checks.is_empty() {
        checks = antecedents.to_vec();
        // One named test is not what "70 passed" counts.
        checks.retain(|named| count.is_none() || !matches!(named.subject, Subject::Test(_)));
    }
    if checks.is_empty() && count.is_some() && !has_others && !sentence.tags.has(Tag::Ref) {
        checks.push(Subject::Tests(TestKind::Suite).into());
    }
    for named in &mut checks {
        named.count = count;
        if link.tags.has(Tag::All) && named.is_unqualified {
            named.extent = named.extent.max(Extent::All);
        }
    }
    checks
}

/// The checks among the phrases that end where the link starts.
fn listed(sentence: &Sentence, at: usize, verdict: VerdictForm, link: &VerdictLink) -> Vec<Named> {
    let nearest = phrase_before(sentence, link.start);
    let said = sentence.tags_in(nearest.clone());
    let is_terse = link.is_label || verdict != VerdictForm::Word;
    let is_loose = is_loose(sentence, &nearest, at, link);
    // "I ran the suite: 14 of 14 pass"
    if link.is_label && link.tags.any(tags![All Num]) && said.has(Tag::Launched) {
        return unnamed(sentence, at, verdict, link, &[]);
    }
    if said.has(Tag::Since) || is_terse && (!is_bare(sentence, &nearest) || is_loose) {
        return Vec::new();
    }
    let mut checks = in_phrase(sentence, nearest.clone());
    for named in &mut checks {
        let beside = count::greatest(sentence, link.start..at + 1).max(count::after(sentence, at));
        named.count = named.count.max(beside);
    }
    let names_no_check = checks.is_empty();
    let border = sentence.word(nearest.start - 1);
    if names_no_check && (!is_bare(sentence, &nearest) || nearest.len() > 3) {
        return checks;
    }
    // "Final state: 59 passed, 0 failed" is a runner's own summary.
    if names_no_check && link.is_label && (said.has(Tag::Layer) || is_a_tally(sentence, at)) {
        return unnamed(sentence, at, verdict, link, &[]);
    }
    // "Typecheck: all 8 packages pass", "ruff: All checks passed"
    if checks.iter().all(|named| named.subject == Subject::Checks)
        && said.any(tags![All Num])
        && border.any(tags![Colon Break])
        && !border.has(Tag::Stop)
    {
        let label = phrase_before(sentence, nearest.start - 1);
        if is_bare(sentence, &label) {
            checks.extend(in_phrase(sentence, label));
            return checks;
        }
    }
    let others = rest_of_the_list(sentence, nearest.start, said.has(Tag::Test));
    if names_no_check && !border.any(tags![And Also]) && others.len() < 2 {
        return checks;
    }
    if let ([named], []) = (&mut checks[..], &others[..])
        && named.is_unqualified
        && link.tags.with(sentence.word(at)).has(Tag::All)
    {
        named.extent = named.extent.max(Extent::All);
    }
    checks.extend(others);
    checks
}

/// Whether the noun may name something other than a check: the "API specs" of a review are
/// documents.
fn is_loose(sentence: &Sentence, noun: &Range<usize>, at: usize, link: &VerdictLink) -> bool {
    let has_a_count = count::greatest(sentence, noun.start..at + 1).is_some();
    let is_a_verb = sentence.word(at).has(Tag::Pass);
    let head = sentence.word(noun.end - 1);
    if head.has(Tag::Test) && has_a_count {
        return false;
    }
    head.has(Tag::Loose) && (!is_a_verb || head.has(Tag::Test) && noun.len() > 1 && link.is_label)
}

fn is_a_tally(sentence: &Sentence, verdict: usize) -> bool {
    let next = verdict + 1 + usize::from(!sentence.word(verdict + 1).has(Tag::Num));
    sentence.word(next).has(Tag::Num) && sentence.word(next + 1).any(tags![Fail Skip])
}

/// The checks among the items before the one that starts at `start`.
fn rest_of_the_list(sentence: &Sentence, mut start: usize, ends_in_tests: bool) -> Vec<Named> {
    let mut checks = Vec::new();
    for _ in 0..LONGEST_LIST {
        let mut end = start;
        while end > 1 && start - end < 2 && is_a_join(sentence.word(end - 1)) {
            end -= 1;
        }
        if end == start {
            break;
        }
        end = opening_bracket(sentence, end - 1).unwrap_or(end);
        let item = phrase_before(sentence, end);
        if !is_bare(sentence, &item) {
            break;
        }
        // "The unit and e2e tests"
        if ends_in_tests && sentence.word(end - 1).has(Tag::Layer) {
            checks.push(Subject::Tests(TestKind::Suite).into());
        }
        checks.extend(in_phrase(sentence, item.clone()));
        start = item.start;
    }
    checks
}

fn is_a_join(word: Tags) -> bool {
    word.any(JOINS) && !word.any(tags![Open Close Or])
}

/// The list behind "All checks pass:". What a server checked is left out, since no run here need
/// show it.
fn spelled_out(sentence: &Sentence, verdict: usize) -> Vec<Named> {
    let mut checks = Vec::new();
    let mut border = verdict + 1 + usize::from(sentence.word(verdict + 1).has(Tag::Adv));
    if !sentence.word(border).any(tags![Colon Break Open]) || sentence.tags.any(tags![Ref Remote]) {
        return checks;
    }
    for _ in 0..LONGEST_LIST {
        if border + 1 >= sentence.words.len() {
            break;
        }
        let item = border + 1..sentence.around(border, PHRASE_BORDERS).end;
        if !item.is_empty() && !is_bare(sentence, &item) {
            break;
        }
        checks.extend(in_phrase(sentence, item.clone()));
        border = item.end;
        if !is_a_join(sentence.word(border)) {
            break;
        }
    }
    checks
}

fn phrase_before(sentence: &Sentence, end: usize) -> Range<usize> {
    let words = (0..end).rev().take(LONGEST_PHRASE);
    end - words.take_while(|at| !ends_a_phrase(sentence, *at)).count()..end
}

fn ends_a_phrase(sentence: &Sentence, at: usize) -> bool {
    let word = sentence.word(at);
    // After a preposition, "that" opens no clause.
    word.any(PHRASE_BORDERS) && !(word.has(Tag::Det) && sentence.word(at - 1).has(Tag::Prep))
}

/// Whether the phrase is only a noun with its attributes.
fn is_bare(sentence: &Sentence, phrase: &Range<usize>) -> bool {
    let first = sentence.word(phrase.start);
    let is_an_order = first.has(Tag::Order) && !first.has(Tag::Checked);
    (1..LONGEST_PHRASE).contains(&phrase.len())
        && !is_an_order
        && !phrase.clone().any(|at| is_a_verb(sentence, at))
}

fn is_a_verb(sentence: &Sentence, at: usize) -> bool {
    let word = sentence.word(at);
    // A word in -s before "CI" is seldom a plural: "the push starts CI".
    let starts_ci = word.has(Tag::Behaves) && sentence.word(at + 1).has(Tag::Ci);
    word.any(VERBS) || !word.has(Tag::Checked) && (word.has(Tag::Tested) || starts_ci)
}

/// The checks that a noun phrase is about: "the new tests in test_sign.py", but not "the test
/// server".
fn in_phrase(sentence: &Sentence, phrase: Range<usize>) -> Vec<Named> {
    let mut checks = Vec::new();
    let place = phrase
        .clone()
        .find(|at| sentence.word(*at).has(Tag::Prep) && *at > phrase.start);
    let noun = phrase.start..place.unwrap_or(phrase.end);
    let head = noun
        .clone()
        .rev()
        .find(|at| *at == noun.start || !is_a_tail(sentence, *at));
    if let Some(head) = head {
        checks = subject::checks(sentence, head..head + 1);
    }
    let Some(place) = place else {
        return checks;
    };
    // "In the tests the value passes" is about the value.
    if checks.is_empty() {
        let has_a_verb = sentence.tags_in(noun).any(VERBS);
        let last = phrase.end - 1;
        return if has_a_verb && last > place + 1 {
            subject::checks(sentence, last..last + 1)
        } else {
            checks
        };
    }
    let files = subject::checks(sentence, place..phrase.end).into_iter();
    checks.extend(files.filter(|named| matches!(named.subject, Subject::TestFile(_))));
    checks
}

/// Whether the word leaves the noun before it as the head of the phrase: "the lint step", "type
/// check", "test 3".
fn is_a_tail(sentence: &Sentence, at: usize) -> bool {
    let word = sentence.word(at);
    if word.any(tags![Test Build Lint Ci Command Trial]) {
        return false;
    }
    word.any(tags![Num Code Job Adv])
        || word.has(Tag::Gate) && sentence.word(at - 1).has(Tag::Checked)
}
