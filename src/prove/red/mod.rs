//! Why a check went red once a change was taken out.

mod breakage;
mod output;
mod phrases;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use harness_core::model::messages::english;
use harness_core::model::path;
use harness_core::read::{file_kind, secrets};

use self::output::{
    any_line_says, errors, failures_of_a_script, is_a_failed_assertion, is_a_load_failure, is_file,
    is_in_an_assertion, missing_names, says,
};
pub use self::output::{
    blames_an_overlay, failures, has_stopped, is_every_failure_named, shows_cached_results,
    speaks_of_a_fault, tail, tells_of_a_refusal,
};
use super::pieces::{ChangePart, DividedChange, STUB_FAILURE, SignatureChange};

#[derive(Debug, Clone, PartialEq)]
pub enum TrialResult {
    Green,
    Failed(FailedTests),
    /// A test does not load without a new name or argument, or hangs. The text says which.
    Weaker(String),
    /// These other parts do not build or fit without those that are out.
    Breaks(Vec<usize>),
    /// What happened, and the end of the output.
    Wrong(String, String),
    OutOfTime,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct FailedTests {
    pub names: Vec<String>,
    /// Every other test ran, and passed.
    pub are_all: bool,
    /// No test got as far as an assertion, for want of what this text names.
    pub weakness: Option<String>,
}

impl TrialResult {
    pub fn hang() -> Self {
        Self::Weaker(english!("piece.hangs").to_owned())
    }

    pub fn flaky() -> Self {
        Self::Wrong(english!("piece.flaky").to_owned(), String::new())
    }

    pub fn is_red(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Weaker(_))
    }

    pub fn failed_tests(&self) -> &[String] {
        match self {
            Self::Failed(tests) => &tests.names,
            _ => &[],
        }
    }
}

/// A trial whose check did not pass.
pub struct RedTrial<'a> {
    pub change: &'a DividedChange<'a>,
    /// The parts that were out. `None` for the whole change.
    pub out: Option<&'a [usize]>,
    /// The others, and their lines in the trial.
    pub kept: &'a [(usize, RangeInclusive<usize>)],
    /// The tests that fail with the change and at the base too.
    pub old_failures: &'a [String],
    /// The change's own code or tests speak of a full disk or the like.
    pub quotes_a_fault: bool,
    /// Whether the output names every test that failed.
    pub names_all: bool,
}

impl RedTrial<'_> {
    pub fn explain(&self, output: &str) -> TrialResult {
        let output = anstream::adapter::strip_str(output).to_string();
        let lines = errors(&output);
        if any_line_says(&lines, phrases::BROKEN)
            && !self.quotes_a_fault
            && !is_in_an_assertion(&lines, phrases::BROKEN)
        {
            return TrialResult::Wrong(english!("piece.tool-failed").to_owned(), tail(&output));
        }
        let mut named = failures(&output);
        if self.shows_nothing_new(&named, &output)
            || named.is_empty() && any_line_says(&lines, phrases::COVERAGE)
        {
            return TrialResult::Green;
        }
        if named.is_empty() {
            named = failures_of_a_script(&lines);
        }
        named.retain(|name| !self.old_failures.contains(name));
        let (unloaded, failed): (Vec<String>, Vec<String>) =
            named.into_iter().partition(|name| is_a_load_failure(name));
        let has_run = !failed.is_empty();
        let broken = self.broken_parts(&lines, has_run);
        if !broken.is_empty() {
            return TrialResult::Breaks(broken);
        }
        if let Some(half) = self.other_half(&lines) {
            return TrialResult::Breaks(vec![half]);
        }
        let weakness = self.weakness(&lines, has_run);
        if has_run {
            if lines
                .iter()
                .filter(|line| says(line, phrases::TIMEOUT))
                .count()
                >= failed.len()
            {
                return TrialResult::hang();
            }
            let has_asserted = lines.iter().any(|line| is_a_failed_assertion(line));
            return TrialResult::Failed(FailedTests {
                names: failed,
                are_all: self.names_all && unloaded.is_empty() && !has_stopped(&output),
                weakness: if has_asserted { None } else { weakness },
            });
        }
        let is_at_load = !unloaded.is_empty()
            || any_line_says(&lines, phrases::UNLOADED)
            || output.contains(STUB_FAILURE);
        match weakness {
            Some(text) if self.is_in_a_test(&lines) => TrialResult::Weaker(text),
            _ if is_at_load && self.only_empties_functions() => {
                TrialResult::Weaker(english!("piece.needs-body").to_owned())
            }
            _ if any_line_says(&lines, phrases::TIMEOUT) => TrialResult::hang(),
            _ => TrialResult::Wrong(english!("piece.no-name").to_owned(), tail(&output)),
        }
    }

    fn shows_nothing_new(&self, named: &[String], output: &str) -> bool {
        !named.is_empty()
            && named.iter().all(|name| self.old_failures.contains(name))
            && is_every_failure_named(self.names_all, named, output)
    }

    fn parts_out(&self) -> Vec<&ChangePart> {
        let parts = &self.change.parts;
        match self.out {
            Some(out) => out.iter().map(|at| &parts[*at]).collect(),
            None => parts.iter().collect(),
        }
    }

    /// An emptied function keeps its name and its signature, so it fits wherever it did.
    fn only_empties_functions(&self) -> bool {
        self.out.is_some() && self.parts_out().iter().all(|part| part.is_new_function())
    }

    fn is_taken_away(&self, name: &str) -> bool {
        let sources = self.change.sources;
        match self.out {
            None => sources.iter().any(|source| source.new_names.contains(name)),
            Some(_) => self
                .parts_out()
                .iter()
                .any(|part| !part.is_new_function() && part.brings(name)),
        }
    }

    fn weakness(&self, lines: &[&str], has_run: bool) -> Option<String> {
        let missed = lines.iter().find_map(|line| {
            let mut names = missing_names(line).into_iter();
            names.rfind(|name| self.is_taken_away(name))
        });
        if let Some(name) = missed {
            return Some(english!("piece.needs-name", name = secrets::mask(name)));
        }
        let misfits = self.misfits(lines, has_run);
        let mut functions = self.parts_out();
        functions.retain(|part| part.signature != SignatureChange::Same);
        let mut names = functions.iter().flat_map(|part| &part.declares);
        let name = names.find(|name| misfits.contains(name.as_str()))?;
        Some(english!("piece.needs-signature", name))
    }

    fn names_a_test_file(&self, word: &str) -> bool {
        let mut sources = self.change.sources.iter();
        !path::extension(word).is_empty() && file_kind::is_test(word)
            || sources.any(|source| source.holds_tests && is_file(word, &source.path))
    }

    fn is_in_a_test(&self, lines: &[&str]) -> bool {
        lines.iter().any(|line| {
            line.replace('\\', "/")
                .split([' ', '"', ':', '('])
                .any(|word| self.names_a_test_file(word))
        })
    }
}
