//! Whether tests whose exit status is hidden are seen to pass. It takes a summary with no room for
//! a failure beside it: a calm output is not enough.

use super::output::{self, Signal};
use super::pattern;
use super::reading::{OutputVerdict, RunOutput, TRIMMED_LINES};
use super::runners::OutputSign;
use crate::model::run::RunKind;
use crate::model::table;
use crate::read::shell::{self, GrepFilter, Shown, has};

const TABLES: &str = include_str!("passing.txt");

const COMPLAINING_PROGRAMS: &str = table::text(TABLES, "complaining");
const QUIET_PROGRAMS: &str = table::text(TABLES, "quiet");
const PACKAGE_PROGRAMS: &str = table::text(TABLES, "package-programs");
const PACKAGE_OPTIONS: &str = table::text(TABLES, "package-options");
const CHAINING_PROGRAMS: &str = table::text(TABLES, "chaining");
const ALL_CLEARS: &[&str] = table::list!(TABLES, "all-clears");
const GOING_ON_OPTIONS: &str = table::text(TABLES, "going-on");

impl RunOutput<'_> {
    /// Whether a known summary shows a pass. No shown line tells of a failure.
    pub(super) fn shows_passed_tests(&self) -> bool {
        let mut of_the_tests = self
            .signals
            .iter()
            .filter(|signal| matches!(signal.runner.kind, None | Some(RunKind::Test)));
        of_the_tests.any(|signal| match signal.sign {
            OutputSign::Pass if signal.runner.kind.is_none() || !self.is_one_of_many(signal) => {
                true
            }
            OutputSign::Pass | OutputSign::PartPass => {
                self.is_the_only_go_package(signal) || self.would_show_failure_beside(signal)
            }
            _ => false,
        })
    }

    /// Whether Cargo's tests were picked by name, and one test binary's pass shows before `head`
    /// cut the rest. Tests of one name seldom lie in two binaries.
    pub(super) fn shows_a_pass_of_named_tests(&self) -> bool {
        let mut passes = self.tests().filter(|it| it.sign == OutputSign::PartPass);
        self.step.program == "cargo"
            && self.is_cut()
            && shell::picks_tests_by_name(&self.step.command)
            && passes.any(|pass| self.filter_keeps_a_failure_beside(pass))
    }

    /// The verdict when every package or binary that the output shows had no tests.
    pub(super) fn without_tests(&self) -> OutputVerdict {
        if self.has_only_its_passes_dropped() {
            return OutputVerdict::Passed;
        }
        let shown = &self.step.view.shown;
        let lacks_the_start = self.has_fewer_lines_than_its_tail(TRIMMED_LINES) == Some(false);
        if !self.is_cut() && !lacks_the_start && matches!(shown, Shown::All | Shown::Tail) {
            return OutputVerdict::NoTests;
        }
        if !self.tests().all(|signal| self.is_of_a_part(signal)) {
            return OutputVerdict::NoTests;
        }
        // The end of a run over many packages may show only those without tests. A failure would
        // have come last.
        let is_filtered = shell::picks_tests_by_name(&self.step.command);
        if *shown == Shown::Tail && !self.is_cut() && !is_filtered && !self.goes_on() {
            return OutputVerdict::Passed;
        }
        OutputVerdict::Nothing
    }

    /// Whether tests passed that show no known summary.
    pub(super) fn passes_without_a_known_summary(&self) -> bool {
        if self.is_cut() || self.step.view.stderr_lost || !self.is_calm() {
            return false;
        }
        self.tests().next().is_none()
            && (self.shows_status_by_silence()
                || self.shows_own_summary()
                || self.ends_on_a_passed_step())
    }

    /// Whether a task's output ends with the all-clear of a linter or a formatter. The status of a
    /// chain is that of the last step that ran, so this shows as much as the status would.
    fn ends_on_a_passed_step(&self) -> bool {
        let step = self.step;
        if !has(CHAINING_PROGRAMS, &step.program)
            || !step.behavior.opaque
            || step.view.shown != Shown::Tail
            || self.has_option(PACKAGE_OPTIONS)
        {
            return false;
        }
        let printed = self.lines.iter().rev().filter(|line| !line.is_empty());
        // A line in brackets at the very end is a note that the host or one of its hooks has added.
        let mut own = printed.skip_while(|line| line.starts_with('[') && line.ends_with(']'));
        own.next().is_some_and(|last| {
            ALL_CLEARS
                .iter()
                .any(|wanted| pattern::find(wanted, last).is_some())
        })
    }

    /// Whether the program prints a last line if the tests fail, and that line would be shown.
    fn shows_status_by_silence(&self) -> bool {
        let step = self.step;
        if !matches!(step.view.shown, Shown::All | Shown::Tail) {
            return false;
        }
        if has(QUIET_PROGRAMS, &step.program) {
            return self.has_option("-q --quiet");
        }
        self.has_only_its_passes_dropped()
            || has(COMPLAINING_PROGRAMS, &step.program)
                && step.behavior.opaque
                && self.has_printed()
    }

    /// Go's summary is a line for each package, so `grep -v ^ok` still shows every package that did
    /// not pass.
    fn has_only_its_passes_dropped(&self) -> bool {
        let step = self.step;
        step.program == "go"
            && step.view.dropped.finds("ok")
            && matches!(step.view.shown, Shown::All | Shown::Tail)
            && !self.is_cut()
            && !shell::picks_tests_by_name(&step.command)
    }

    /// Whether a project's own script sums up in words of its own.
    fn shows_own_summary(&self) -> bool {
        // In `1 failed, 0 skipped` the zero belongs to the next word.
        if self
            .lines
            .iter()
            .any(|line| pattern::find("{*}{+} failed,", line).is_some())
        {
            return false;
        }
        let mut passes = self
            .lines
            .iter()
            .filter(|line| output::tells_of_passes(line));
        let would_show_failure = match &self.step.view.shown {
            Shown::All => return passes.next().is_some(),
            Shown::Tail if !self.may_lack_its_start() => return passes.next().is_some(),
            Shown::Tail => true,
            Shown::Matches(search) => search.mentions("fail"),
            Shown::Some => false,
            Shown::Count(_) | Shown::Nothing => return false,
        };
        passes.any(|line| {
            is_a_sum(line) && (would_show_failure || line.to_lowercase().contains("fail"))
        })
    }

    /// Whether the summary is that of one package in a run over several.
    fn is_one_of_many(&self, signal: &Signal) -> bool {
        signal.is_under_a_task
            || has(PACKAGE_PROGRAMS, &self.step.program)
            || self.step.behavior.opaque && self.has_option(PACKAGE_OPTIONS)
    }

    fn is_of_a_part(&self, signal: &Signal) -> bool {
        let mut programs = signal.runner.programs.split(' ');
        self.is_one_of_many(signal) || programs.any(|name| has("cargo go mvn gradle", name))
    }

    fn is_the_only_go_package(&self, signal: &Signal) -> bool {
        let command = &self.step.command;
        let packages = command.split(' ').filter(|word| word.starts_with('.'));
        self.step.program == "go"
            && signal.text.starts_with("ok")
            && !command.contains("...")
            && !command.contains(['$', shell::UNKNOWN])
            && packages.count() <= 1
    }

    /// Whether a failure of the runner that printed this pass, had there been one, would be shown.
    fn would_show_failure_beside(&self, pass: &Signal) -> bool {
        if self.is_cut() || self.may_lack_its_start() && !self.ends_with_its_failures(pass) {
            return false;
        }
        self.filter_keeps_a_failure_beside(pass)
    }

    fn filter_keeps_a_failure_beside(&self, pass: &Signal) -> bool {
        match &self.step.view.shown {
            Shown::All | Shown::Tail => true,
            Shown::Matches(search) => self.finds_failure_beside(search, pass),
            Shown::Count(_) | Shown::Some | Shown::Nothing => false,
        }
    }

    /// Whether the search finds a line that the runner is sure to print for a failure.
    fn finds_failure_beside(&self, search: &GrepFilter, pass: &Signal) -> bool {
        // pytest's row of dots stands in for a summary only beside the list of failures.
        if pass.text.ends_with("[100%]") {
            return false;
        }
        if has(pass.runner.programs, "bats") {
            return search.finds("not ok 1");
        }
        let lines = pass.runner.lines;
        let counts_failures = lines.iter().any(|(sign, _)| *sign == OutputSign::Failures);
        let opening = pass.text.split(' ').next().unwrap_or_default();
        lines.iter().any(|(sign, pattern)| {
            let is_sure = match sign {
                OutputSign::Failures => true,
                // The other wordings of a runner that counts are those of other reporters.
                OutputSign::Fail => !counts_failures || pattern.starts_with(opening),
                OutputSign::Failed => !counts_failures && !self.may_lack_its_start(),
                _ => false,
            };
            is_sure && search.finds(pattern)
        })
    }

    /// Whether the end of the output tells of a failure that came long before it.
    fn ends_with_its_failures(&self, pass: &Signal) -> bool {
        let programs = pass.runner.programs;
        // Playwright lists what failed just above its count of passes, and sets the two off by an
        // empty line.
        if has(programs, "playwright") {
            let mut above = self
                .lines
                .iter()
                .take_while(|line| !line.contains(pass.text));
            return above.any(|line| line.is_empty());
        }
        // The last word is the task runner's, which a search for the tests' words drops.
        if self.is_one_of_many(pass) && self.step.view.shown != Shown::Tail {
            return false;
        }
        // TAP has no summary, and testthat's summary reporter ends on `DONE` in any case.
        !has(programs, "bats") && !has(programs, "rscript") && !self.goes_on()
    }

    /// Whether the run goes on after a failure, and has no last word on it in the output.
    fn goes_on(&self) -> bool {
        let view = &self.step.view;
        let lacks_cargos_last_word = view.stderr_lost || view.shown != Shown::Tail;
        self.has_option(GOING_ON_OPTIONS)
            || self.has_option("--no-fail-fast") && lacks_cargos_last_word
    }

    fn may_lack_its_start(&self) -> bool {
        self.has_fewer_lines_than_its_tail(self.lines_lost_to_trimming()) == Some(false)
    }

    /// `None` if there is no `tail`.
    fn has_fewer_lines_than_its_tail(&self, margin: usize) -> Option<bool> {
        Some(self.own_line_count() + margin < self.step.view.tail?)
    }

    fn has_option(&self, options: &str) -> bool {
        self.step.command.split(' ').any(|word| has(options, word))
    }
}

/// Whether a line that tells of passes counts them, as `12 checks passed` does and
/// `test_a[3] PASSED` does not.
fn is_a_sum(line: &str) -> bool {
    // Jest counts its snapshots below its tests.
    if line.starts_with("Snapshots:") {
        return false;
    }
    let lower = line.to_lowercase();
    let words: Vec<&str> = lower
        .split([' ', ':', '=', ',', '/'])
        .filter(|word| !word.is_empty())
        .collect();
    let Some(at) = words.iter().position(|word| is_word_for_a_pass(word)) else {
        return false;
    };
    let mut around = words.iter().take(at + 2).skip(at.saturating_sub(3));
    around.any(|word| {
        word.parse::<u32>().is_ok()
            || has("all все", word)
            || word.contains("全部")
            || word.contains("所有")
    })
}

fn is_word_for_a_pass(word: &str) -> bool {
    word == "pass" || output::tells_of_passes(word)
}
