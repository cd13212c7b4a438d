//! The outcome of one run, from what its output says and what the line's flow allows.

use super::flow::PossibleOutcomes;
use super::reading::{OutputVerdict, RunOutput};
use super::{RunVerdict, is_stopped, output, run_of, tally};
use crate::model::call::Status;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::read::shell::{self, ShellStep, Shown};

/// `broken` says that part of the line was not understood. `has_stray_failure` is a function
/// because few runs need its answer.
pub fn judge(
    reading: &RunOutput,
    possible: PossibleOutcomes,
    status: Status,
    broken: bool,
    has_stray_failure: impl Fn() -> bool,
) -> Run {
    let mut verdict = verdict(reading, possible, status, has_stray_failure);
    if broken && verdict == Ok(Outcome::Passed) {
        verdict = Err(Doubt::Hidden);
    }
    let is_own_check = reading.step.program == "harness";
    let kind = if is_own_check && own_check_ran_tests(reading.lines) {
        RunKind::Test
    } else {
        reading.kind
    };
    let mut run = run_of(reading.step, kind, verdict);
    if run.outcome == Outcome::Failed && lacks_only_coverage(reading) && picks_tests(&run) {
        run.outcome = Outcome::Passed;
    }
    if run.outcome == Outcome::Failed && kind == RunKind::Test && !is_own_check {
        run.failures = output::failed_tests(reading.lines, reading.signals, reading.is_whole());
        run.failed = tally::failed(reading, &run.failures);
    }
    if run.outcome != Outcome::Unknown && kind == RunKind::Test {
        run.passed = tally::passed(reading);
        run.tests = tally::names(reading, run.passed);
    }
    run
}

fn picks_tests(run: &Run) -> bool {
    run.facts().is_selection || run.facts().names_only_test_files
}

/// A threshold of coverage is set for the whole suite, so no selection of tests can reach it.
fn lacks_only_coverage(reading: &RunOutput) -> bool {
    let mut failures = reading
        .signals
        .iter()
        .filter(|it| it.is_failure())
        .peekable();
    failures.peek().is_some()
        && failures.all(|it| it.text.to_lowercase().contains("coverage"))
        && tally::passed(reading).is_some()
}

/// The first rule that fits decides.
fn verdict(
    reading: &RunOutput,
    possible: PossibleOutcomes,
    status: Status,
    has_stray_failure: impl Fn() -> bool,
) -> RunVerdict {
    let step = reading.step;
    let is_own_check = step.program == "harness";
    match (possible.pass, possible.fail, reading.says()) {
        (false, false, _) => Err(Doubt::NotStarted),
        _ if is_own_check && !step.background => own_check(reading, possible, status),
        (_, _, OutputVerdict::NoTests) => Err(Doubt::NoTests),
        // pnpm exits 0 where its filter names no package.
        (true, _, OutputVerdict::Missing)
            if reading.is_whole()
                && reading
                    .lines
                    .iter()
                    .all(|line| line.is_empty() || line.starts_with("No projects matched")) =>
        {
            Err(Doubt::NotStarted)
        }
        (true, false, OutputVerdict::Failed)
            if step.behavior.opaque && reading.ends_in_failed_tests() =>
        {
            Ok(Outcome::Failed)
        }
        (true, false, OutputVerdict::Failed) if reading.counts_errors() => Ok(Outcome::Failed),
        (true, false, _) if !possible.skip => Ok(Outcome::Passed),
        (_, _, OutputVerdict::Missing) => Err(Doubt::NotStarted),
        (_, _, OutputVerdict::Failed) => Ok(Outcome::Failed),
        (false, true, _) if matches!(status, Status::Failure(Some(126 | 127))) => {
            Err(Doubt::NotStarted)
        }
        (_, true, OutputVerdict::Nothing | OutputVerdict::Passed) if is_stopped(status) => {
            left_running(reading)
        }
        (false, true, _) if !possible.skip => Ok(Outcome::Failed),
        (true, _, OutputVerdict::Passed) => Ok(Outcome::Passed),
        _ if step.background => left_running(reading),
        _ if status == Status::HiddenFailure && reading.kind == RunKind::Test => {
            Ok(Outcome::Failed)
        }
        (true, ..)
            if !possible.skip
                && is_masked(step, status)
                && reading.passes_in_silence()
                && !has_stray_failure() =>
        {
            Ok(Outcome::Passed)
        }
        (true, ..) if !possible.skip && reading.shows_nothing_wrong() && !has_stray_failure() => {
            Err(Doubt::Partial)
        }
        _ => Err(Doubt::Hidden),
    }
}

/// A server or an app never ends. To start it and read what it prints is how it is tried.
fn left_running(reading: &RunOutput) -> RunVerdict {
    let was_tried =
        reading.kind == RunKind::Program && reading.shows_nothing_wrong() && reading.is_calm();
    Err(if was_tried {
        Doubt::Partial
    } else {
        Doubt::Unfinished
    })
}

/// Whether the line's failure, if it failed, is unlikely to be this step's.
fn is_masked(step: &ShellStep, status: Status) -> bool {
    !matches!(status, Status::Failure(_)) || step.view.shown != Shown::All
}

/// How `harness check` opens the line of a check, in each language.
const OWN_PASSED: &[&str] = &["passed: ", "пройдено: "];
const OWN_FAILED: &[&str] = &["failed: ", "не пройдено: "];

fn after_opening<'a>(line: &'a str, openings: &[&str]) -> Option<&'a str> {
    openings
        .iter()
        .find_map(|opening| line.strip_prefix(opening))
}

fn has_opening(lines: &[&str], openings: &[&str]) -> bool {
    lines
        .iter()
        .any(|line| after_opening(line, openings).is_some())
}

/// `harness check` exits 1 for mere warnings.
fn own_check(reading: &RunOutput, possible: PossibleOutcomes, status: Status) -> RunVerdict {
    match (possible.pass, possible.fail, status) {
        _ if has_opening(reading.lines, OWN_FAILED) => Ok(Outcome::Failed),
        (false, true, Status::Failure(Some(2))) => Ok(Outcome::Failed),
        _ if has_opening(reading.lines, OWN_PASSED) => Ok(Outcome::Passed),
        (true, false, _) | (false, true, Status::Failure(Some(1)) | Status::Excused)
            if !possible.skip =>
        {
            let ran_none = reading.is_whole() && reading.has_printed();
            if ran_none {
                Err(Doubt::NoTests)
            } else {
                Ok(Outcome::Passed)
            }
        }
        (false, true, _) => Err(Doubt::NotStarted),
        _ => Err(Doubt::Hidden),
    }
}

fn own_check_ran_tests(lines: &[&str]) -> bool {
    let checks = lines.iter().filter_map(|line| {
        after_opening(line, OWN_PASSED)
            .or(after_opening(line, OWN_FAILED))?
            .split_once(" (")
    });
    checks.take(32).any(|(name, rest)| {
        let command = rest.rsplit_once(')').map_or(rest, |(command, _)| command);
        shell::kind_of(command) == Some(RunKind::Test)
            || shell::kind_by_name(name) == Some(RunKind::Test)
    })
}
