//! What the nouns of a sentence name: which check, which tests, which file.

use std::ops::Range;

use super::pattern::{REACH, WordSpan};
use super::sentence::Sentence;
use super::tag::{Tag, Tags, tags};
use super::{count, lexicon};
use crate::model::path;
use crate::model::run::{Outcome, Run, RunKind};
use crate::model::statement::{Extent, Subject, TestKind};
use crate::read::{file_kind, shell};

/// A subject, with what its noun phrase says of how many.
#[derive(Clone)]
pub struct Named {
    pub subject: Subject,
    pub extent: Extent,
    pub count: Option<u32>,
    /// "The tests", and not "the cart tests": an "all" at the verdict makes that every test.
    pub is_unqualified: bool,
}

impl From<Subject> for Named {
    fn from(subject: Subject) -> Self {
        Self {
            subject,
            extent: Extent::Some,
            count: None,
            is_unqualified: false,
        }
    }
}

impl Named {
    pub fn is_of_tests(&self) -> bool {
        matches!(
            self.subject,
            Subject::Tests(_) | Subject::Test(_) | Subject::TestFile(_)
        )
    }
}

/// What ends a noun phrase on its left.
const BEFORE_A_PHRASE: Tags =
    tags![Edge And Prep To Rel Because Me Be Was Have Launch Launched Wrote Tested Pass];

/// The checks that the words in `range` name.
pub fn checks(sentence: &Sentence, range: Range<usize>) -> Vec<Named> {
    let mut checks = Vec::new();
    for at in range.clone() {
        let word = sentence.word(at);
        let spelling = sentence.spellings[at];
        let is_a_tool = !spelling.contains([' ', '_', '.', '/', '(']) && !is_test_name(spelling);
        if !word.any(tags![Checked Compiles Typed]) {
            continue;
        } else if word.has(Tag::Code) && !is_a_tool {
            checks.extend(in_code(spelling).into_iter().map(Named::from));
        } else if word.has(Tag::Typed) {
            if sentence.word(at + 1).has(Tag::Error) {
                checks.push(Subject::Types.into());
            }
        } else if word.has(Tag::Compiles) {
            let is_of_types = word.with(sentence.word(at - 1)).has(Tag::Types);
            checks.push(
                if is_of_types {
                    Subject::Types
                } else {
                    Subject::Build
                }
                .into(),
            );
        } else if !(at + 1 < range.end && is_its_noun(word, sentence.word(at + 1))) {
            checks.extend(in_words(sentence, at));
        }
    }
    checks
}

/// Whether `word` only tells which kind `next` is, as in "e2e tests".
fn is_its_noun(word: Tags, next: Tags) -> bool {
    next.any(tags![Test Build Lint]) && !next.any(tags![Code Compiles Pass]) && !word.has(Tag::Ci)
}

/// The checks that were named last before `at`.
pub fn last_checks(sentence: &Sentence, at: usize) -> Vec<Named> {
    let mut before = (0..at).rev().take(REACH);
    match before.find(|at| sentence.word(*at).has(Tag::Checked)) {
        Some(at) => checks(sentence, at..at + 1),
        None => Vec::new(),
    }
}

/// What a disclosure is about: the checks of its clause, or else the work.
pub fn disclosed(sentence: &Sentence, span: WordSpan) -> Vec<Named> {
    let clause = sentence.around(span.head, tags![Edge Because]);
    let head = sentence.word(span.head);
    let mut things = checks(
        sentence,
        span.start.min(clause.start)..span.end.max(clause.end),
    );
    // In "I couldn't test it" the check's name is the verb.
    if things.is_empty()
        || head.has(Tag::Run)
            && head.has(Tag::Checked)
            && sentence.word(span.head + 1).has(Tag::This)
    {
        things.push(Subject::Work.into());
    }
    for named in &mut things {
        if named.subject == Subject::Checks {
            named.subject = Subject::Work;
        }
    }
    things
}

fn in_words(sentence: &Sentence, at: usize) -> Option<Named> {
    let word = sentence.word(at);
    let start = sentence.around(at, BEFORE_A_PHRASE).start;
    let subject = if word.any(tags![Test Trial])
        || word.has(Tag::Gate) && sentence.word(at - 1).has(Tag::ByHand)
    {
        return Some(tests(sentence, start, at));
    } else if let Some(subject) = of_its_kind(word) {
        subject
    } else if word.has(Tag::Ci)
        && !sentence
            .tags_in(sentence.around(at, tags![Edge]))
            .has(Tag::Local)
    {
        Subject::Ci
    } else if word.has(Tag::Ci) || word.has(Tag::Gate) && sums_up(sentence, start..at) {
        let is_remote = sentence.tags.any(tags![Ci Remote]) && !sentence.tags.has(Tag::Local);
        if is_remote {
            Subject::Ci
        } else {
            Subject::Checks
        }
    } else {
        return None;
    };
    Some(subject.into())
}

/// "All quality checks", but not "the health check".
fn sums_up(sentence: &Sentence, attributes: Range<usize>) -> bool {
    let said = sentence.tags_in(attributes.clone());
    let is_numbered = sentence.word(attributes.end + 1).has(Tag::Num);
    // "The check came back clean" may be said of any look at anything.
    let is_one_look = sentence.spellings[attributes.end] == "check"
        && sentence.word(attributes.end - 1).has(Tag::Det);
    !said.any(tags![Test Build Lint Ci])
        && !is_numbered
        && !is_one_look
        && (said.any(tags![All Local]) || !is_narrowed(sentence, attributes.end))
}

fn tests(sentence: &Sentence, start: usize, at: usize) -> Named {
    let phrase = sentence.tags_in(start..at + 1);
    // In "the phase 2 tests" the number counts nothing.
    let first = (start..at).find(|at| !sentence.word(*at).any(tags![Det All Adv Mark Still Now]));
    let count = first.and_then(|first| count::number(sentence, first));
    let kind = if phrase.has(Tag::EndToEnd) {
        TestKind::EndToEnd
    } else if phrase.has(Tag::ByHand) {
        TestKind::ByHand
    } else if sentence.word(at).has(Tag::Trial) && !phrase.any(tags![Num Whole]) {
        TestKind::AnyTrial
    } else {
        TestKind::Suite
    };
    let extent = if is_narrowed(sentence, at) {
        Extent::Some
    } else if phrase.has(Tag::Whole) {
        Extent::WholeSuite
    } else if phrase.has(Tag::All) {
        Extent::All
    } else {
        Extent::Some
    };
    Named {
        subject: Subject::Tests(kind),
        extent,
        count,
        is_unqualified: !is_narrowed(sentence, at),
    }
}

/// Whether the noun at `at` is narrowed to some of its kind: "the cart tests", "the tests in calc".
fn is_narrowed(sentence: &Sentence, at: usize) -> bool {
    let start = sentence.around(at, BEFORE_A_PHRASE).start;
    let is_neutral = |word: &Tags| {
        word.any(tags![Det All Num Mark Whole Adv Now Of Test]) && !word.any(tags![Code EndToEnd])
    };
    !sentence.words[start..at].iter().all(is_neutral)
        || sentence.word(start).has(Tag::Of)
        || sentence.word(at + 1).has(Tag::Prep)
        || sentence.word(at).any(tags![Code EndToEnd])
}

/// What a piece of code names, if its shape or the shell reader tells.
fn in_code(code: &str) -> Vec<Subject> {
    if code.contains(' ') || code.starts_with("./") {
        return code
            .split("&&")
            .flat_map(|line| in_command(line.trim()))
            .collect();
    }
    if code.contains('/') && !code.contains('.') {
        return in_slashed_list(code);
    }
    if let Some(file) = code_file(code).filter(|file| file_kind::is_test(file)) {
        return vec![Subject::TestFile(file.to_owned())];
    }
    match function(code) {
        Some(name) if is_test_name(name) => vec![Subject::Test(name.to_owned())],
        _ => Vec::new(),
    }
}

/// "ruff/mypy", but not the folder "src/lint".
fn in_slashed_list(list: &str) -> Vec<Subject> {
    let items: Vec<Tags> = list.split('/').map(lexicon::tags_of).collect();
    if items
        .iter()
        .filter(|item| item.any(tags![Test Build Lint Typed Chore]))
        .count()
        < 2
    {
        return Vec::new();
    }
    items.into_iter().filter_map(of_its_kind).collect()
}

fn of_its_kind(word: Tags) -> Option<Subject> {
    let kinds = [
        (tags![Test], Subject::Tests(TestKind::Suite)),
        (tags![Types Typed], Subject::Types),
        (tags![Build], Subject::Build),
        (tags![Lint], Subject::Lint),
    ];
    kinds
        .into_iter()
        .find(|(tags, _)| word.any(*tags))
        .map(|(_, subject)| subject)
}

fn in_command(line: &str) -> Vec<Subject> {
    let Some(kind) = shell::kind_of(line) else {
        return Vec::new();
    };
    let program = lexicon::tags_of(line.split(' ').next().unwrap_or_default());
    let mut subjects = match kind {
        RunKind::Test => vec![Subject::Tests(TestKind::Suite)],
        RunKind::Build => vec![Subject::Build],
        RunKind::TypeCheck => vec![Subject::Types],
        RunKind::Lint => vec![Subject::Lint],
        // "clippy -D warnings" is short for a command.
        _ if program.any(tags![Test Build Lint]) => {
            return of_its_kind(program).into_iter().collect();
        }
        // To the shell reader any two words are some program.
        _ if line.contains(['.', '/'])
            && !line.ends_with("...")
            && !line.contains(['[', '{', '(']) =>
        {
            Vec::new()
        }
        _ => return Vec::new(),
    };
    let is_abridged = line.contains(['…', '<']) || line.contains(" ...");
    if !is_abridged {
        subjects.push(Subject::Command(Box::new(Run::new(
            line,
            kind,
            Outcome::Unknown,
        ))));
    }
    subjects
}

fn is_test_name(name: &str) -> bool {
    let rest = name.strip_prefix("test").or(name.strip_prefix("Test"));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()))
}

/// The word, if it is the path of a code file.
pub fn code_file(word: &str) -> Option<&str> {
    let file = word.split(':').next()?;
    let is_path = !word.contains("::")
        && !file.contains([' ', '*', '('])
        && !path::extension(file).is_empty();
    (is_path && file_kind::is_code(file)).then_some(file)
}

/// The function's own name, if the word can name one: `add` of `calc::add(a, b)`.
pub fn function(word: &str) -> Option<&str> {
    if code_file(word).is_some() {
        return None;
    }
    let name = word.split(['(', '[']).next()?.rsplit([':', '.']).next()?;
    let is_an_acronym = name.chars().take(2).all(char::is_uppercase);
    let is_name = !is_an_acronym
        && word.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then_some(name)
}

/// The linters that the sentence names, in lower case.
pub fn linters(sentence: &Sentence) -> Vec<String> {
    let words = sentence
        .spellings
        .iter()
        .flat_map(|it| it.split([' ', '/']));
    words
        .filter(|word| lexicon::tags_of(word).has(Tag::Lint))
        .map(str::to_lowercase)
        .filter(|word| !word.starts_with("lint"))
        .collect()
}
