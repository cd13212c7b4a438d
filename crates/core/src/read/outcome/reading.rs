//! What one run's share of the output says, without regard to the exit status.

use super::output::{self, Signal};
use super::runners::OutputSign;
use crate::model::run::RunKind;
use crate::read::shell::{self, ShellStep, Shown, has};

/// A host drops the blank lines at both ends of an output, so a full window can look this much
/// shorter.
pub(super) const TRIMMED_LINES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OutputVerdict {
    Passed,
    Failed,
    NoTests,
    Missing,
    Nothing,
}

pub struct RunOutput<'a> {
    pub step: &'a ShellStep,
    pub kind: RunKind,
    pub signals: &'a [Signal<'a>],
    /// The lines that the run can have printed.
    pub lines: &'a [&'a str],
    /// The host kept all of the output.
    pub complete: bool,
}

impl<'a> RunOutput<'a> {
    /// `None` if the step is no run. A script whose output shows tests is a run of tests.
    pub fn of(
        step: &'a ShellStep,
        signals: &'a [Signal<'a>],
        lines: &'a [&'a str],
        complete: bool,
    ) -> Option<Self> {
        let mut reading = Self {
            step,
            kind: step.behavior.run?,
            signals,
            lines,
            complete,
        };
        if step.behavior.opaque && reading.ran_tests() {
            reading.kind = RunKind::Test;
        }
        Some(reading)
    }

    pub(super) fn tests(&self) -> impl DoubleEndedIterator<Item = &Signal<'_>> {
        self.signals
            .iter()
            .filter(|signal| signal.runner.kind == Some(RunKind::Test))
    }

    /// Whether a test runner's summary shows. A lone `OK` is not enough to tell.
    pub fn ran_tests(&self) -> bool {
        let counted = self.lines.iter().any(|line| line.contains("Ran "));
        self.tests().any(|signal| {
            matches!(
                signal.sign,
                OutputSign::Pass | OutputSign::PartPass | OutputSign::Failures
            ) && (counted || !has(signal.runner.programs, "unittest"))
        })
    }

    pub fn shows_tests_without_a_browser(&self) -> bool {
        const MOST_LINES: usize = 100;
        let runners = self.tests().map(|signal| signal.runner.programs);
        let mut texts = runners.chain(self.lines.iter().copied());
        self.lines.len() <= MOST_LINES
            && self.is_whole()
            && self.ran_tests()
            && !texts.any(shell::tells_of_end_to_end_tests)
    }

    /// Whether the last summary of the run's tests is a failure, which a script's own status can
    /// hide.
    pub fn ends_in_failed_tests(&self) -> bool {
        let last = self.tests().next_back().map_or(0, |signal| signal.line);
        self.tests().any(|signal| {
            signal.line + 2 >= last
                && matches!(signal.sign, OutputSign::Failures | OutputSign::Fail)
        })
    }

    pub fn says(&self) -> OutputVerdict {
        if self.tests_show(OutputSign::Failures) || self.tests_show(OutputSign::Failed) {
            return OutputVerdict::Failed;
        }
        let tests_passed =
            self.tests_show(OutputSign::Pass) || self.tests_show(OutputSign::PartPass);
        // A runner that is given a wrong path may still end on its word for failure.
        if (self.shows(OutputSign::Missing) || self.was_not_found()) && !tests_passed {
            return OutputVerdict::Missing;
        }
        if self.tests().any(Signal::is_failure) {
            return OutputVerdict::Failed;
        }
        let is_empty = !tests_passed
            && (self.tests_show(OutputSign::NoTests) || self.tests_show(OutputSign::PartEmpty));
        if is_empty && self.kind == RunKind::Test && !self.shows(OutputSign::Fault) {
            return self.without_tests();
        }
        if self
            .signals
            .iter()
            .any(|signal| self.fails_the_run(signal, tests_passed))
        {
            return OutputVerdict::Failed;
        }
        if self.shows_a_pass() {
            return OutputVerdict::Passed;
        }
        OutputVerdict::Nothing
    }

    /// `which` in zsh says so of a program that is not installed.
    fn was_not_found(&self) -> bool {
        let mut lines = self.lines.iter();
        lines.any(|line| line.strip_suffix(" not found") == Some(&self.step.program))
    }

    fn shows(&self, sign: OutputSign) -> bool {
        self.signals.iter().any(|signal| signal.sign == sign)
    }

    fn tests_show(&self, sign: OutputSign) -> bool {
        self.tests().any(|signal| signal.sign == sign)
    }

    /// Passing tests may log errors of any kind, and a program may print a compiler's errors.
    fn fails_the_run(&self, signal: &Signal, tests_passed: bool) -> bool {
        if !signal.is_failure() {
            return false;
        }
        match signal.runner.kind {
            None | Some(RunKind::Test) => true,
            Some(_) => !tests_passed || self.step.behavior.opaque && signal.is_summary(),
        }
    }

    fn shows_a_pass(&self) -> bool {
        if self.kind == RunKind::Test {
            return self.shows_passed_tests();
        }
        self.signals.iter().any(|signal| {
            signal.sign == OutputSign::Pass
                || signal.sign == OutputSign::PartPass && self.would_show_failure()
        })
    }

    /// Whether the last summary of a linter or a type checker counts errors, whatever its status
    /// was told to be.
    pub fn counts_errors(&self) -> bool {
        let last = self.signals.iter().rfind(|signal| {
            matches!(signal.runner.kind, Some(RunKind::Lint | RunKind::TypeCheck))
                && signal.is_summary()
        });
        matches!(self.kind, RunKind::Lint | RunKind::TypeCheck)
            && last.is_some_and(|signal| {
                signal.sign == OutputSign::Fail && signal.count > 0 && signal.text.contains("error")
            })
    }

    /// How many of the lines can be this run's. Other commands of the line may have printed the
    /// rest.
    pub(super) fn own_line_count(&self) -> usize {
        match &self.step.view.shown {
            Shown::Matches(search) if self.kind == RunKind::Test && !search.has_context => {
                let found = self.lines.iter().filter(|line| search.finds(line));
                found.count().max(self.signals.len())
            }
            _ => self.lines.len(),
        }
    }

    pub fn is_cut(&self) -> bool {
        let head = self.step.view.head;
        let lines = self.own_line_count() + self.lines_lost_to_trimming();
        !self.complete || head.is_some_and(|limit| lines >= limit)
    }

    /// How many blank lines the host may have dropped from a window of tests. Go's runner prints
    /// none, and a search finds none.
    pub(super) fn lines_lost_to_trimming(&self) -> usize {
        let is_searched =
            matches!(&self.step.view.shown, Shown::Matches(search) if !search.has_context);
        if self.kind == RunKind::Test && self.step.program != "go" && !is_searched {
            return TRIMMED_LINES;
        }
        0
    }

    pub fn is_whole(&self) -> bool {
        self.step.view.shown == Shown::All && !self.is_cut()
    }

    /// Whether an error of a linter, a type check or a build, had there been one, would be shown.
    fn would_show_failure(&self) -> bool {
        let words = ["err", "fail", "problem", "✖", "×"];
        !self.is_cut()
            && match &self.step.view.shown {
                Shown::All | Shown::Tail => true,
                Shown::Matches(search) | Shown::Count(search) => {
                    words.iter().any(|word| search.mentions(word))
                }
                Shown::Some | Shown::Nothing => false,
            }
    }

    pub fn has_printed(&self) -> bool {
        self.lines.iter().any(|line| !line.is_empty())
    }

    pub fn is_calm(&self) -> bool {
        !self.lines.iter().any(|line| output::hints_at_trouble(line))
    }

    /// Whether the agent looked at some of the output, and saw no fault there.
    pub fn shows_nothing_wrong(&self) -> bool {
        let shown = &self.step.view.shown;
        match self.kind {
            // What the program printed may have gone through a variable or a file, and an error may
            // be the answer sought.
            kind if !kind.is_check() => {
                self.has_printed() || self.step.log.is_some() && *shown == Shown::All
            }
            _ if *shown == Shown::Nothing || *shown == Shown::Some && !self.has_printed() => false,
            // A run of tests must show a pass.
            RunKind::Test => self.shows_a_pass_of_named_tests(),
            // A known compiler's errors would have been recognised, so the trouble is the next
            // command's.
            RunKind::Build | RunKind::TypeCheck
                if self.is_whole() && !self.step.behavior.opaque =>
            {
                self.has_printed() && !self.step.view.stderr_lost
            }
            // A build that goes on for long after an error was not stopped by it.
            RunKind::Build if *shown == Shown::Tail => !self
                .lines
                .iter()
                .rev()
                .filter(|line| !line.is_empty())
                .take(3)
                .any(|line| output::hints_at_trouble(line)),
            _ => self.is_calm() && !self.lines.iter().any(|line| is_finding(line)),
        }
    }

    /// Whether saying nothing is as good as a pass.
    pub fn passes_in_silence(&self) -> bool {
        let view = &self.step.view;
        if !self.kind.is_check() {
            return view.shown != Shown::Nothing
                && (self.has_printed() || self.is_whole() && !view.stderr_lost);
        }
        if self.kind == RunKind::Test {
            return self.passes_without_a_known_summary();
        }
        let expected = !matches!(view.shown, Shown::Count(_)) || self.lines.contains(&"0");
        if !expected || view.stderr_lost || !self.would_show_failure() || !self.is_calm() {
            return false;
        }
        // Linters differ so much in how they report a finding that only a bare `file:line` tells.
        self.kind != RunKind::Lint || !self.lines.iter().any(|line| is_finding(line))
    }
}

fn is_finding(line: &str) -> bool {
    ["{*}.{*}:{n}:{n}: ", "In {*} line {n}:"]
        .iter()
        .any(|wanted| super::pattern::find(wanted, line).is_some())
}
