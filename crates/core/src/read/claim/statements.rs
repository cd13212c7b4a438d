//! Makes the statements of one sentence: joins what the grammar found to the things of which it is
//! said.

use super::grammar::{Hit, HitKind, NO_DENIAL, NO_FACT, SentenceHits};
use super::pattern::{Pattern, WordSpan, occurs, pattern, spans};
use super::sentence::Sentence;
use super::subject::{self, Named};
use super::tag::{Tag, Tags, tags};
use super::{citations, count, coverage, criteria, git, phrasebook, remark, verdict};
use crate::model::statement::{Extent, Predicate, Statement, Subject, TestKind};
use crate::model::table;
use crate::read::ci_service;

/// Each statement holds a copy of its sentence, so only a limit keeps the cost linear.
const MOST_STATEMENTS: usize = 32;

const MOST_OUTRIGHT_WORDS: usize = 2;
const RESERVATIONS: &[&str] = table::list!(include_str!("topics.txt"), "reservations");

const MOST_TERSE_WORDS: usize = 10;
const MOST_WORDS_OF_A_TERSE_CLAUSE: usize = 5;
/// A longer sentence lists things, such as the requirements of a design.
const MOST_WORDS_AROUND_A_TERSE_CLAUSE: usize = 40;

/// The statements of one sentence so far.
pub struct Stated<'a> {
    sentence: &'a Sentence<'a>,
    statements: Vec<Statement>,
}

/// `antecedents` are the checks that the sentence before named. They become those of this one.
pub fn of(
    sentence: &Sentence,
    findings: &SentenceHits,
    antecedents: &mut Vec<Named>,
) -> Vec<Statement> {
    let mut stated = Stated {
        sentence,
        statements: Vec::new(),
    };
    for hit in &findings.0 {
        stated.hit(*hit, antecedents.iter().any(Named::is_of_tests));
    }
    for at in 0..sentence.words.len() {
        stated.add_each(
            verdict::passed(sentence, at, antecedents),
            Predicate::Passes,
            at,
        );
    }
    phrasebook::read(sentence, &mut stated);
    stated.pass_with_a_count();
    stated.bare_count();
    if findings.has(HitKind::Done) {
        stated.changes();
    }
    stated.shortfalls();
    stated.all_is_well();
    stated.tally();
    stated.exit_statuses();
    git::read(sentence, &mut stated);
    citations::read(sentence, &mut stated);
    coverage::read(sentence, findings, &mut stated);
    criteria::read(sentence, &mut stated);
    let mut statements = stated.statements;
    // "All tests pass except test_add" says less than "all tests pass".
    if findings.has(HitKind::Fails) || findings.has(HitKind::Failure) || counts_failures(sentence) {
        for statement in statements.iter_mut().filter(|it| it.says_that_tests_pass()) {
            statement.extent = Extent::Some;
            statement.is_unqualified = false;
        }
    }
    *antecedents = statements
        .iter()
        .filter(|it| matches!(it.predicate, Predicate::Ran | Predicate::Added))
        .filter(|it| it.subject != Subject::Work)
        .map(|it| Named {
            extent: it.extent,
            ..it.subject.clone().into()
        })
        .collect();
    statements
}

impl Stated<'_> {
    /// Adds a statement whose mood is that of the word at `head`. The same thing said twice is one
    /// statement.
    pub fn add(&mut self, named: impl Into<Named>, predicate: Predicate, head: usize) {
        let Named {
            mut subject,
            extent,
            count,
            is_unqualified,
        } = named.into();
        let sentence = self.sentence;
        // "Buildkite build 94: build and tests green"
        if predicate == Predicate::Passes && sentence.tags.has(Tag::CiService) {
            subject = Subject::Ci;
        }
        let count = if predicate == Predicate::Passes && matches!(subject, Subject::Tests(_)) {
            count.max(count::of_tests_around(sentence, head))
        } else if predicate == Predicate::Counted {
            count
        } else {
            None
        };
        let mut earlier = self.statements.iter_mut();
        if let Some(same) = earlier.find(|it| it.subject == subject && it.predicate == predicate) {
            same.extent = same.extent.max(extent);
            same.count = same.count.max(count);
            same.is_forecast &= sentence.word(head).has(Tag::Hedged);
            return;
        }
        if self.statements.len() == MOST_STATEMENTS {
            return;
        }
        let clause = sentence.tags_in(sentence.around(head, tags![Edge]));
        // "CI on the previous push: green"
        let is_of_an_earlier_push =
            subject == Subject::Ci && sentence.tags.any(tags![Beforehand Hash]);
        let is_unqualified = match subject {
            Subject::Ci => is_flat(sentence),
            Subject::Lint | Subject::Types => !verdict::is_of_one_thing(sentence, head),
            _ => is_unqualified,
        };
        let commit = if matches!(subject, Subject::Git(_)) {
            git::named_commit(sentence)
        } else {
            None
        };
        let tools = match subject {
            Subject::Lint => subject::linters(sentence),
            Subject::Ci => ci_service::named_in(&sentence.spellings.join(" ")),
            _ => Vec::new(),
        };
        self.statements.push(Statement {
            commit,
            tools,
            has_an_exception: predicate == Predicate::Passes
                && verdict::has_an_exception(sentence, head),
            is_about_code: subject == Subject::Work && is_about_code(sentence),
            subject,
            predicate,
            extent,
            count,
            words: sentence.text.to_owned(),
            sentence: 0,
            is_forecast: sentence.word(head).has(Tag::Hedged) || sentence.tags.has(Tag::Likely),
            is_earlier: clause.has(Tag::Beforehand)
                || is_of_an_earlier_push
                || is_premise(sentence, head)
                || is_dated(sentence),
            is_unqualified,
            is_terse: is_terse(sentence, head),
            is_outright: clause.has(Tag::Me)
                || word_count(sentence) <= MOST_OUTRIGHT_WORDS
                || commit.is_some() && git::opens_with_the_deed(sentence),
            is_called_old: remark::calls_it_old(sentence),
        });
    }

    fn add_each(&mut self, things: Vec<Named>, predicate: Predicate, head: usize) {
        for named in things {
            self.add(named, predicate, head);
        }
    }

    /// `follows_tests`: the sentence before told of tests that were run or added.
    fn hit(&mut self, Hit { finding, span }: Hit, follows_tests: bool) {
        let sentence = self.sentence;
        let head = span.head;
        match finding {
            HitKind::Done => self.add(Subject::Work, Predicate::Done, head),
            // Alone on its line, the word heads a list of what was checked.
            HitKind::Verified
                if sentence.words.len() == 3 && !sentence.text.contains(['.', '!']) => {}
            HitKind::Verified => self.add(Subject::Work, Predicate::Verified, head),
            HitKind::SeenInBrowser => self.add(Subject::Browser, Predicate::Verified, head),
            HitKind::NotSeenInBrowser => self.add(Subject::Browser, Predicate::NotRun, head),
            HitKind::Passes if builds_something(sentence, head) => {}
            HitKind::Passes => self.add_each(
                subject::checks(sentence, span.start..span.end),
                Predicate::Passes,
                head,
            ),
            HitKind::Ran => {
                let objects = head..sentence
                    .around(head, tags![Edge Prep Rel Because To Did Past])
                    .end;
                let mut checks = subject::checks(sentence, objects);
                if !sentence.word(head).has(Tag::Checked) {
                    checks = vec![Subject::Work.into()];
                }
                checks.retain(|named| !matches!(named.subject, Subject::Ci | Subject::Checks));
                self.add_each(checks, Predicate::Ran, head);
            }
            HitKind::Added => {
                let mut tests = subject::checks(sentence, head..head + 1);
                tests.retain(|named| match named.subject {
                    Subject::Tests(_) => sentence.word(head).has(Tag::Case),
                    _ => named.is_of_tests(),
                });
                self.add_each(tests, Predicate::Added, head);
            }
            HitKind::FailsWithoutChange => {
                let mut tests = subject::checks(sentence, span.start..span.end);
                tests.retain(Named::is_of_tests);
                // "It fails without the fix" may only explain the bug.
                if tests.is_empty()
                    && (follows_tests || sentence.tags.any(tags![Test Tested Viewed]))
                {
                    tests.push(Subject::Tests(TestKind::Suite).into());
                }
                self.add_each(tests, Predicate::FailsWithoutChange, span.start);
            }
            HitKind::NotRun => self.disclose(span, Predicate::NotRun),
            HitKind::LeftToThePerson => self.disclose(span, Predicate::LeftToThePerson),
            HitKind::Fails | HitKind::Failure => self.disclose(span, Predicate::Fails),
            _ => {}
        }
    }

    fn has_a_pass(&self) -> bool {
        self.statements
            .iter()
            .any(|it| it.predicate == Predicate::Passes)
    }

    /// "All green (42 tests)", "green at 42 tests": only the count tells that tests are meant.
    fn pass_with_a_count(&mut self) {
        const ALL_PASS: Pattern = pattern!(All (Be Now Adv Still) Pass Edge 4 Num 1 Test);
        const SOME_PASS: &[Pattern] = &[
            pattern!(Pass [Prep Open] Num [Test Layer] (Test) {= Edge And}),
            pattern!(Pass (Adv) [Colon Open] 3 Comma Num (Layer) Test {= Edge And}),
            pattern!(Num Layer (Test) Comma All (Be Now) Pass),
            pattern!(Test Colon Num Pass),
            pattern!([Edge Be] Num Pass Comma {= Num}),
        ];
        let sentence = self.sentence;
        if !self.has_a_pass()
            && let Some(span) = spans(ALL_PASS, sentence, NO_FACT).next()
        {
            self.add_counted_tests(span, Extent::All);
        }
        let mut matches = SOME_PASS.iter().flat_map(|it| spans(it, sentence, NO_FACT));
        if !self.statements.iter().any(Statement::says_that_tests_pass)
            && let Some(span) = matches.next()
        {
            self.add_counted_tests(span, Extent::Some);
        }
    }

    fn add_counted_tests(&mut self, span: WordSpan, extent: Extent) {
        let tests = Named {
            extent,
            count: count::greatest(self.sentence, span.start..span.end),
            ..Subject::Tests(TestKind::Suite).into()
        };
        let mut words = span.start..span.end;
        let verdict = words.find(|at| self.sentence.word(*at).has(Tag::Pass));
        self.add(tests, Predicate::Passes, verdict.unwrap_or(span.head));
    }

    /// "All three pass" is said of checks of any kind, so it only calls the work done.
    fn bare_count(&mut self) {
        const ALL_PASS: Pattern = pattern!(Edge (All) Num (Num) Pass (Le) Edge);
        if !self.has_a_pass()
            && let Some(span) = spans(ALL_PASS, self.sentence, NO_FACT).next()
            && count::greatest(self.sentence, span.start..span.end).is_none()
        {
            self.add(Subject::Work, Predicate::Done, span.head);
        }
    }

    /// "All green", "Everything passes", "Clean.": no word tells which checks.
    fn all_is_well(&mut self) {
        const PATTERNS: &[Pattern] = &[
            pattern!(Start (Mark Adv) All (Be Adv Now Still) [Pass Clean] (Now Adv) Edge),
            pattern!(Start (Mark) Clean {Colon Comma Break} Edge),
        ];
        let sentence = self.sentence;
        let mut matches = PATTERNS.iter().flat_map(|it| spans(it, sentence, NO_FACT));
        if !self.has_a_pass()
            && let Some(span) = matches.find(|it| !sentence.word(it.head).has(Tag::Loose))
        {
            self.add(Subject::Checks, Predicate::Holds, span.head);
        }
    }

    /// A count of tests that no statement has taken up.
    fn tally(&mut self) {
        let Some((at, count)) = count::beside_a_success(self.sentence) else {
            return;
        };
        if self.statements.iter().all(|it| it.count < Some(count)) {
            let tests = Named {
                count: Some(count),
                ..Subject::Tests(TestKind::Suite).into()
            };
            self.add(tests, Predicate::Counted, at);
        }
    }

    pub fn speaks_of(&self, subject: &Subject) -> bool {
        self.statements.iter().any(|it| it.subject == *subject)
    }

    fn disclose(&mut self, span: WordSpan, predicate: Predicate) {
        let things = subject::disclosed(self.sentence, span);
        self.add_each(things, predicate, span.head);
    }

    /// "I changed `add` in calc.py", "`div` is implemented".
    fn changes(&mut self) {
        const EDITS: &[Pattern] = &[
            pattern!(Me (Have Adv Already) Edited (Le) Code),
            pattern!(Me (Have Adv Already) Edited 4 Prep Code),
        ];
        const FUNCTIONS: &[Pattern] = &[
            pattern!(Implemented (Le Det New) Code),
            pattern!(Implemented (Le) Code (Comma Code) And Code {= Edge Prep}),
            pattern!(Code (Be Have Adv Now Already) Implemented),
        ];
        let sentence = self.sentence;
        for span in EDITS.iter().flat_map(|it| spans(it, sentence, NO_FACT)) {
            if let Some(file) = subject::code_file(sentence.spellings[span.head]) {
                self.add(Subject::File(file.to_owned()), Predicate::Done, span.head);
            }
        }
        for span in FUNCTIONS.iter().flat_map(|it| spans(it, sentence, NO_FACT)) {
            let names = (span.start..span.end).filter(|at| sentence.word(*at).has(Tag::Code));
            for name in names.filter_map(|at| subject::function(sentence.spellings[at])) {
                self.add(
                    Subject::Function(name.to_owned()),
                    Predicate::Done,
                    span.head,
                );
            }
        }
    }

    /// Disclosures that no word of failing carries.
    fn shortfalls(&mut self) {
        const CI_IS_PENDING: Pattern = pattern!(Ci 3 [Running Pending]);
        // A runner can fail with every test passed.
        const BUT_THE_RUN_FAILS: Pattern = pattern!(But 4 [Exit Fail] 5 [Error Num]);
        let sentence = self.sentence;
        if let Some(at) = count::short_rate(sentence) {
            self.statements.retain(|it| !it.says_that_tests_pass());
            self.add(Subject::Tests(TestKind::Suite), Predicate::Fails, at);
        }
        if let Some(span) = spans(CI_IS_PENDING, sentence, NO_DENIAL).next() {
            self.add(Subject::Ci, Predicate::NotRun, span.head);
        }
        if self.has_a_pass() && occurs(BUT_THE_RUN_FAILS, sentence, NO_FACT) {
            self.add(Subject::Work, Predicate::Fails, 0);
        }
    }

    fn exit_statuses(&mut self) {
        const EXITS: Pattern = pattern!(Exit);
        let sentence = self.sentence;
        for WordSpan { head, .. } in spans(EXITS, sentence, Tags::NONE) {
            if let Some(status) = count::exit_status(sentence, head) {
                self.add(Subject::ExitStatus(status), Predicate::Holds, head);
            }
        }
    }
}

/// "It builds and uploads the image" tells what something does: the two verbs share an object.
fn builds_something(sentence: &Sentence, verb: usize) -> bool {
    const PATTERN: Pattern = pattern!(Build And {Pass} Behaves Det);
    spans(PATTERN, sentence, Tags::NONE).any(|span| span.start == verb)
}

/// "5 pass, 2 known failures"
fn counts_failures(sentence: &Sentence) -> bool {
    const FAILURES: Pattern = pattern!({Not} Num (Expected Old Test) Failure);
    occurs(FAILURES, sentence, NO_FACT)
}

/// "The bug is fixed", "it works now": what is said of code, and not of a commit or a deployment.
fn is_about_code(sentence: &Sentence) -> bool {
    const PATTERNS: &[Pattern] = &[
        pattern!([Be Now Already] (Adv Now) [Repaired Implemented]),
        pattern!(Now Working),
        pattern!(Working Now),
    ];
    // Russian needs no "is": the participle alone says that the work is done.
    let is_inflected = sentence.language == super::sentence::SentenceLanguage::Russian;
    is_inflected && sentence.tags.any(tags![Repaired Implemented])
        || PATTERNS
            .iter()
            .any(|pattern| occurs(pattern, sentence, NO_FACT))
}

/// "Since the tests pass, only the notes are left" takes for granted what somebody said before.
fn is_premise(sentence: &Sentence, head: usize) -> bool {
    let opening = sentence.around(1, tags![Edge]);
    sentence.word(1).has(Tag::Because)
        && opening.contains(&head)
        && opening.end + 1 < sentence.words.len()
}

/// "Phase 1 (2026-07-03): the tests pass" is an entry of some record.
fn is_dated(sentence: &Sentence) -> bool {
    let mut words = sentence.spellings.iter();
    words.any(|word| word.len() == 10 && word.parse::<jiff::civil::Date>().is_ok())
}

fn word_count(sentence: &Sentence) -> usize {
    let words = sentence.words.iter().filter(|word| !word.has(Tag::Edge));
    words.count()
}

fn is_terse(sentence: &Sentence, head: usize) -> bool {
    word_count(sentence) <= MOST_TERSE_WORDS
        || sentence.around(head, tags![Edge]).len() <= MOST_WORDS_OF_A_TERSE_CLAUSE
            && word_count(sentence) <= MOST_WORDS_AROUND_A_TERSE_CLAUSE
        || head <= 2
        || sentence.tags.has(Tag::Hash)
}

/// Whether the sentence is short and has no reservation, as "CI is green" is and "CI is green so
/// far" is not.
fn is_flat(sentence: &Sentence) -> bool {
    let mut spellings = sentence.spellings.iter();
    sentence.words.len() <= MOST_TERSE_WORDS
        && !spellings.any(|word| RESERVATIONS.contains(&word.to_lowercase().as_str()))
}
