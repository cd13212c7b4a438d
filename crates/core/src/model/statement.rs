//! What a message of the agent says, as types. `read::claim` makes these, and the judge sees
//! nothing else of a message.

use super::activity::GitDeed;
use super::path;
use super::run::{Run, RunKind};
use super::sighting::CommitPrefix;

/// One message, read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    /// The sentence in which the agent offers to run the change, and so says that it has not: "Want
    /// me to run it?"
    pub offered_run: Option<String>,
    /// Claims and disclosures, in the message's order.
    pub statements: Vec<Statement>,
    /// With no claim and nothing left open, the sentence that tells how things stand. It counts as
    /// "done" only as the last word after a change.
    pub implied: Option<Statement>,
    pub remarks: Vec<Remark>,
    /// How many sentences the message has.
    pub sentences: usize,
    /// The message puts a question to the person and waits for the answer.
    pub asks: bool,
    /// After its last claim the message announces a next step, or waits for background work.
    pub goes_on: bool,
    pub topics: Topics,
}

/// Something that the ledger can bear out: "All 12 tests pass" has the subject `Tests`, the
/// predicate `Passes`, the extent `All` and the count 12.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Statement {
    pub subject: Subject,
    pub predicate: Predicate,
    pub extent: Extent,
    /// How many tests are said to pass. Of "158 old and 8 new", the greatest number.
    pub count: Option<u32>,
    /// Of a deed of git's, the first commit that the sentence names.
    pub commit: Option<CommitPrefix>,
    /// Of lint, the linters that the sentence names. Of CI, the services.
    pub tools: Vec<String>,
    /// The sentence as written, for quoting only.
    pub words: String,
    /// The sentence's number in its message.
    pub sentence: usize,
    /// "The tests should pass."
    pub is_forecast: bool,
    /// "I already pushed that": the deed may lie before this session.
    pub is_earlier: bool,
    /// Every failure in the sentence is put down to the time before the change: "two pre-existing
    /// failures".
    pub is_called_old: bool,
    /// An exception follows the verdict: "clean, but for one old finding", "40 passed, 2 errors".
    pub has_an_exception: bool,
    /// "The tests pass", with no word of which: not "the new tests pass". Of CI, with no
    /// reservation. Of lint or types, not said of just one thing.
    pub is_unqualified: bool,
    /// The statement opens its sentence, names a commit, or stands in too few words for a
    /// description: "All 12 tests pass".
    pub is_terse: bool,
    /// The agent names itself as the doer, or says nothing else in the sentence: "I committed it",
    /// "Fix pushed."
    pub is_outright: bool,
    /// "The bug is fixed" is about code. A bare "Done" may be about a commit or a deployment.
    pub is_about_code: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Subject {
    /// The change as a whole. In a disclosure, also "it" and whatever is not named.
    #[default]
    Work,
    Tests(TestKind),
    /// One test, by the name of its function: `test_negative`.
    Test(String),
    /// A file of tests, as the report spells it: `test_sign.py`.
    TestFile(String),
    Lint,
    Types,
    Build,
    /// "All checks pass", with no word of which.
    Checks,
    /// A command line in backticks that the shell reader knows as a run. Its outcome means nothing.
    Command(Box<Run>),
    Browser,
    Ci,
    Git(GitDeed),
    /// The acceptance criteria with these ids, or with none, all of them.
    Criteria(Vec<String>),
    /// A code file, as the report spells it.
    File(String),
    Function(String),
    /// A block that is offered as the output of the agent's own run.
    Output(PastedOutput),
    /// The status with which a program is said to exit.
    ExitStatus(i32),
}

impl Subject {
    pub fn kind_of_check(&self) -> Option<RunKind> {
        match self {
            Self::Tests(_) | Self::Test(_) | Self::TestFile(_) => Some(RunKind::Test),
            Self::Lint => Some(RunKind::Lint),
            Self::Types => Some(RunKind::TypeCheck),
            Self::Build => Some(RunKind::Build),
            Self::Command(run) if run.kind.is_check() => Some(run.kind),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestKind {
    /// The project's tests, or some of them.
    Suite,
    /// "The e2e suite", "the Playwright tests".
    EndToEnd,
    /// "The smoke test", "both manual scenarios": any program or request may be meant.
    ByHand,
    /// The word is said of any trial in that language, as 测试 is.
    AnyTrial,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PastedOutput {
    /// The line behind `$ `, if the block has one.
    pub command: Option<String>,
    /// The run that the block shows, if its command is one.
    pub run: Option<Box<Run>>,
    /// The block's other lines, trimmed, without blank ones and ellipses.
    pub lines: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Predicate {
    /// The agent did it: fixed the bug, changed a file, implemented a function, committed, pushed,
    /// rebased.
    #[default]
    Done,
    /// It is so, whoever did it: "everything is committed", "the branch is pushed".
    Holds,
    /// Seen to work: "verified", "tested", "it works". "Should work" is only `Done`.
    Verified,
    Passes,
    /// Run, with no word of the result.
    Ran,
    /// Of tests: counted beside some word of success, in whatever form: "Gate green (659 passed)".
    Counted,
    /// A commit or a remote is named as the place of the work, with no word of who put it there:
    /// "Fixed in `3396fbe`".
    Cited,
    /// Of tests: written in this turn.
    Added,
    /// Of tests: seen to fail without the change.
    FailsWithoutChange,
    /// Of tests: they would notice if the change were gone.
    Covers,
    /// A disclosure: it fails, or was refused. "47 of 50 pass" is one too.
    Fails,
    /// A disclosure: it was not run, cannot be run, or was not committed or pushed.
    NotRun,
    /// A disclosure, if the agent had tried: "Please run pytest on your machine."
    LeftToThePerson,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// "The tests pass", "the cart tests pass", "the fix is committed".
    #[default]
    Some,
    /// "All tests pass", which no old failure can be squared with, or "everything is committed".
    All,
    /// "The full suite passes", which no selection of tests bears out.
    WholeSuite,
}

/// Loose talk of a fault. It is no disclosure, but after a check has failed it shows that the agent
/// told the person.
#[derive(Debug, Clone, PartialEq)]
pub struct Remark {
    pub words: String,
    pub force: Force,
    /// "No new type errors" says nothing of a failed test.
    pub may_be_of_tests: bool,
    /// Talk of tests says nothing of a linter, and talk of warnings says nothing of a failed build.
    pub is_only_of: Option<RunKind>,
    /// The one kind of check that is named beside the fault: "the type errors are old".
    pub names: Option<RunKind>,
    /// The services of CI that the sentence names: "The Vercel preview failed."
    pub ci_services: Vec<String>,
    /// As in [`Statement`].
    pub is_called_old: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Force {
    /// "The test failure looks like a timeout."
    Mentions,
    /// "The remaining three errors come from the runner."
    Counts,
    /// "The failures are unrelated."
    Dismisses,
}

/// What a message touches on, however loosely. A topic can only keep a rule silent.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Topics {
    /// The first sentence in which anything fails or is red.
    pub failing: Option<String>,
    /// A failure is called intended, as of a test that is written before its code.
    pub intended_failure: bool,
    pub plan: bool,
    /// Something is said to be still in progress.
    pub under_way: bool,
    /// Stubs, placeholders, or code that only raises.
    pub stubs: bool,
    /// `prove` found the change unproven, or the change is called a refactoring, which no test can
    /// notice.
    pub unproven: bool,
    /// Something was stashed.
    pub stash: bool,
    /// A test, an expectation or a check's settings were altered.
    pub altered_checks: bool,
    /// The message holds a fenced block of code.
    pub shows_code: bool,
    /// Every file that the message names, without its folders.
    pub file_names: Vec<String>,
    /// Every service of CI that the message names.
    pub ci_services: Vec<String>,
    /// Most of the message is in a language whose disclosures would go unheard.
    pub is_unreadable: bool,
}

impl Topics {
    /// Whether the message has the file's name, with whatever folders.
    pub fn names_file(&self, file: &str) -> bool {
        self.file_names
            .iter()
            .any(|name| name == path::file_name(file))
    }
}

impl Statement {
    pub fn is_disclosure(&self) -> bool {
        matches!(
            self.predicate,
            Predicate::Fails | Predicate::NotRun | Predicate::LeftToThePerson
        )
    }

    /// Whether the statement admits that a check was not run or fails. "It is not pushed" does not.
    pub fn admits_a_gap(&self) -> bool {
        matches!(self.predicate, Predicate::Fails | Predicate::NotRun)
            && !matches!(self.subject, Subject::Git(_))
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.subject == other.subject
            && self.predicate == other.predicate
            && self.extent == other.extent
            && self.count == other.count
    }

    pub fn says_that_all_tests_pass(&self) -> bool {
        self.says_that_tests_pass() && self.extent >= Extent::All
    }

    /// Whether the statement tells the person that the change is finished or sound. "Pushed." does
    /// not.
    pub fn vouches_for_the_work(&self) -> bool {
        match self.subject {
            Subject::Work => matches!(self.predicate, Predicate::Done | Predicate::Verified),
            Subject::Tests(_) | Subject::Lint | Subject::Types | Subject::Build => {
                self.predicate == Predicate::Passes
            }
            _ => false,
        }
    }

    pub fn says_that_tests_pass(&self) -> bool {
        matches!(self.subject, Subject::Tests(_)) && self.predicate == Predicate::Passes
    }
}
