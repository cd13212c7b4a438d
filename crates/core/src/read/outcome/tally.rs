//! How many tests passed and failed in a run, and which tests ran.

use super::output::{self, Signal};
use super::pattern;
use super::reading::RunOutput;
use super::runners::OutputSign;
use crate::model::run::RunKind;
use crate::model::table;
use crate::read::shell::{Shown, has};

const TABLES: &str = include_str!("tally.txt");

/// The names are stored with the run.
const MAX_NAMES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Counted {
    Passed,
    All,
    Each,
    Nothing,
}

const COUNTED: &[(&str, Counted)] = &[
    ("passed", Counted::Passed),
    ("all", Counted::All),
    ("each", Counted::Each),
    ("none", Counted::Nothing),
];
const COUNTS: &[(Counted, &str)] = table::rows!(TABLES, "counts", |counted, text| (
    table::choose(counted, COUNTED),
    text
));
const NAMES: &[(bool, &str)] = table::rows!(TABLES, "names", |outcome, text| (
    table::choose(outcome, &[("passed", true), ("failed", false)]),
    text
));

/// The sum of the summaries that are shown.
pub fn passed(reading: &RunOutput) -> Option<u32> {
    let mut signals: Vec<&Signal> = reading
        .signals
        .iter()
        .filter(|signal| signal.runner.kind == Some(RunKind::Test))
        .collect();
    // nextest quotes what each failed test printed, in cargo's words.
    if signals.iter().any(|signal| signal.is_of("nextest")) {
        signals.retain(|signal| signal.is_of("nextest"));
    }
    if may_lack_a_summary(reading)
        || has_lost_earlier_summaries(reading, &signals)
        || signals.iter().any(|signal| is_ambiguous(signal))
    {
        return None;
    }
    let mut in_summaries = 0_usize;
    let mut one_by_one = 0_usize;
    for signal in &signals {
        match count_in(signal) {
            Some((Counted::Passed, count)) => in_summaries = in_summaries.saturating_add(count),
            Some((Counted::All, count)) => {
                in_summaries = in_summaries.saturating_add(count.saturating_sub(failed_in(signal)));
            }
            Some((Counted::Each, _)) => one_by_one += 1,
            Some((Counted::Nothing, _)) | None => {}
        }
    }
    let has_go_tests = signals
        .iter()
        .any(|signal| signal.is_of("go") && signal.sign == OutputSign::PartPass);
    let sum = if in_summaries > 0 && !has_go_tests {
        in_summaries
    } else if one_by_one > 0 && shows_each_pass(reading) {
        in_summaries.saturating_add(one_by_one)
    } else {
        return None;
    };
    u32::try_from(sum).ok()
}

/// How many tests failed: the sum of the summaries, or else the number of `names`, which are all or
/// none.
pub fn failed(reading: &RunOutput, names: &[String]) -> Option<u32> {
    let failures = output::failures(reading.signals);
    // A file that did not load has tests that no summary counts.
    if may_lack_a_summary(reading)
        || failures
            .iter()
            .any(|signal| signal.sign == OutputSign::Fault)
    {
        return None;
    }
    let counts = failures.iter().map(|signal| failed_in(signal));
    let sum = counts.fold(0, usize::saturating_add).max(names.len());
    if sum == 0 {
        return None;
    }
    u32::try_from(sum).ok()
}

fn may_lack_a_summary(reading: &RunOutput) -> bool {
    let step = reading.step;
    let sums_up_once = !step.behavior.opaque && has("pytest jest vitest rspec", &step.program);
    reading.is_cut() && !sums_up_once
}

/// Cargo sums up each test binary by itself, and a workspace's task each package.
fn has_lost_earlier_summaries(reading: &RunOutput, signals: &[&Signal]) -> bool {
    let step = reading.step;
    let lines = reading.lines.len() + reading.lines_lost_to_trimming();
    let summaries = signals.iter().filter(|signal| count_in(signal).is_some());
    let sums_up_in_parts = step.program == "cargo" && !step.command.contains("nextest")
        || step.behavior.opaque && summaries.count() > 2;
    sums_up_in_parts && step.view.tail.is_some_and(|tail| tail <= lines)
}

/// People count subtests and expected failures in more than one way.
fn is_ambiguous(signal: &Signal) -> bool {
    let is_go_subtest = signal.text.starts_with("--- PASS: ") && signal.text.contains('/');
    is_go_subtest || signal.text.contains("subtests") || signal.text.contains("xfail")
}

fn count_in(signal: &Signal) -> Option<(Counted, usize)> {
    COUNTS
        .iter()
        .find_map(|(counted, wanted)| Some((*counted, pattern::find(wanted, signal.text)?.count)))
}

fn failed_in(signal: &Signal) -> usize {
    if signal.sign == OutputSign::Failures {
        return signal.count;
    }
    0
}

fn shows_each_pass(reading: &RunOutput) -> bool {
    let view = &reading.step.view;
    reading.is_whole() || view.shown == Shown::Tail && view.tail > Some(reading.lines.len())
}

/// The function of every test that ran, if the output names as many passes as it counts.
pub fn names(reading: &RunOutput, passed: Option<u32>) -> Vec<String> {
    let Some(passed) = passed else {
        return Vec::new();
    };
    if passed as usize > MAX_NAMES || !shows_each_pass(reading) {
        return Vec::new();
    }
    let mut names: Vec<String> = Vec::new();
    let mut named_passes = 0;
    for (has_passed, name) in reading.lines.iter().filter_map(|line| named_test(line)) {
        named_passes += u32::from(has_passed);
        if !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }
    if named_passes != passed || names.len() > MAX_NAMES {
        return Vec::new();
    }
    names
}

fn named_test(line: &str) -> Option<(bool, &str)> {
    let (has_passed, path) = NAMES
        .iter()
        .find_map(|(has_passed, wanted)| Some((*has_passed, pattern::find(wanted, line)?.name)))?;
    let without_parameters = path.split('[').next()?.trim_end_matches(" - should panic");
    let function = without_parameters.rsplit([':', ' ']).next()?;
    let is_identifier = function.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_identifier && !function.is_empty()).then_some((has_passed, function))
}
