//! The outcome reader: passed, failed or unknown, from the exit status and the output together.
//!
//! The output is shared out among the line's runs, and then the line's flow says whose the exit
//! status was.

mod ci;
mod deeds;
mod echo;
mod flow;
mod hooks;
mod includes;
mod output;
mod passing;
mod pattern;
pub mod platform;
mod reading;
mod runners;
mod share;
mod shown;
mod sieve;
mod tally;
mod tool;
mod verdict;

use std::ops::Range;

pub use self::ci::shows_rows_of_checks;
use self::echo::Echoes;
use self::flow::PossibleOutcomes;
use self::output::Signal;
pub use self::output::last_cycle;
use self::reading::{OutputVerdict, RunOutput};
pub use self::shown::{ShownFacts, shown_facts};
pub use self::tool::of_tool;
use super::shell::{GitHookUse, Op, ShellPlan, ShellStep, Shown, UNKNOWN, has};
use crate::model::activity::{GitDeed, Stash};
use crate::model::call::{Finish, Status};
use crate::model::hash::Hash;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::text;
use crate::read::secrets;

/// An inline script can be long, and a run's command is stored and shown.
const MAX_PROGRAM_COMMAND: usize = 200;
/// Exit statuses of a time limit and of signals from outside.
const STOPPED: &[i32] = &[124, 130, 137, 143, 144];
pub const ENDED_FROM_OUTSIDE: Status = Status::Failure(Some(143));
const BROKEN_PIPE: i32 = 141;

/// What came of one step.
#[derive(Debug, Default)]
pub struct StepResult {
    /// The step certainly did nothing.
    pub skipped: bool,
    pub run: Option<Run>,
    /// The checks that git's hooks ran during the step.
    pub hook_runs: Vec<Run>,
    pub deeds: Vec<(GitDeed, Outcome)>,
    pub found_nothing_to_commit: bool,
    pub stash: Option<Stash>,
}

type RunVerdict = Result<Outcome, Doubt>;

fn run_of(step: &ShellStep, kind: RunKind, verdict: RunVerdict) -> Run {
    let command = if kind.is_check() {
        step.command.clone()
    } else {
        program_command(&step.command)
    };
    Run {
        dir: step.dir.clone(),
        doubt: verdict.err(),
        variables: variables_of(step),
        log: step.log.as_ref().map(|file| Hash::of(file.as_bytes())),
        ..Run::new(command, kind, verdict.unwrap_or(Outcome::Unknown))
    }
}

/// A password whose `@` is cut off no longer looks like one, so a long command is masked first.
fn program_command(command: &str) -> String {
    if command.len() > MAX_PROGRAM_COMMAND {
        return secrets::excerpt(command, MAX_PROGRAM_COMMAND);
    }
    text::clip(command, MAX_PROGRAM_COMMAND)
}

fn variables_of(step: &ShellStep) -> String {
    if step.variables.is_empty() {
        return String::new();
    }
    let settings = step.variables.join(" ").replace(UNKNOWN, "");
    secrets::excerpt(&settings, MAX_PROGRAM_COMMAND)
}

/// One result for each step of the plan. Without a `finish`, the line is still running or was cut
/// short.
pub fn read(plan: &ShellPlan, finish: Option<&Finish>) -> Vec<StepResult> {
    match finish {
        Some(finish) if finish.status == Status::Unrecorded => without_output(plan, Doubt::Partial),
        Some(finish) if plan.steps.iter().any(needs_output) => read_finished(plan, finish),
        _ => without_output(plan, Doubt::Unfinished),
    }
}

/// Whether the output or the status can tell anything of note about the step.
fn needs_output(step: &ShellStep) -> bool {
    step.behavior.run.is_some()
        || step.behavior.hooks != GitHookUse::Untouched
        || !step.changes.is_empty()
        || !step.git_attempts.is_empty()
        || step.behavior.stash.is_some()
}

/// The results when no output is read: every run has this doubt, and every deed is unknown.
fn without_output(plan: &ShellPlan, doubt: Doubt) -> Vec<StepResult> {
    let mut results = Vec::new();
    for step in &plan.steps {
        let attempts = step.git_attempts.iter();
        results.push(StepResult {
            run: step.behavior.run.map(|kind| run_of(step, kind, Err(doubt))),
            stash: step.behavior.stash,
            deeds: attempts
                .map(|attempt| (attempt.deed, Outcome::Unknown))
                .collect(),
            ..StepResult::default()
        });
    }
    results
}

fn read_finished(plan: &ShellPlan, finish: &Finish) -> Vec<StepResult> {
    let text = output::plain(&finish.output);
    // A watcher never ends by itself, so its status says only that it was stopped.
    let cycle = if is_stopped(finish.status) {
        output::last_cycle(&text)
    } else {
        None
    };
    let mut lines = output::lines(cycle.unwrap_or(&text));
    let complete = finish.spill.is_none();
    let echoes = Echoes::take(
        &plan.steps,
        &mut lines,
        complete && !text.contains("truncated]"),
    );
    let spans: Vec<Range<usize>> = (0..plan.steps.len())
        .map(|step| echoes.around(step, lines.len()))
        .collect();
    let has_runs = plan.steps.iter().any(|step| step.behavior.run.is_some());
    let signals = if has_runs {
        output::signals(&lines)
    } else {
        Vec::new()
    };
    let shares = share::share(&plan.steps, &spans, &signals);
    let mut readings = Vec::new();
    for (at, step) in plan.steps.iter().enumerate() {
        readings.push(RunOutput::of(
            step,
            &shares[at],
            &lines[spans[at].clone()],
            complete,
        ));
    }
    let line = FinishedLine {
        plan,
        status: finish.status,
        text: &text,
        lines: &lines,
        is_watcher: cycle.is_some(),
        possible: &possible_outcomes(plan, finish.status, &echoes, &readings, &lines),
        echoes: &echoes,
        spans: &spans,
        signals: &signals,
        shares: &shares,
    };
    readings
        .iter()
        .enumerate()
        .map(|(at, reading)| line.result(at, reading.as_ref()))
        .collect()
}

fn is_stopped(status: Status) -> bool {
    matches!(status, Status::Failure(Some(code)) if STOPPED.contains(&code))
}

/// A command line that has ended, with its output shared out among its steps.
struct FinishedLine<'a> {
    plan: &'a ShellPlan,
    status: Status,
    text: &'a str,
    lines: &'a [&'a str],
    /// The line was a watcher that was stopped, and `lines` are those of its last cycle.
    is_watcher: bool,
    echoes: &'a Echoes,
    signals: &'a [Signal<'a>],
    /// For each step, what can have become of it.
    possible: &'a [PossibleOutcomes],
    /// For each step, the lines that it can have printed.
    spans: &'a [Range<usize>],
    /// For each step, the signals that it is taken to have printed.
    shares: &'a [Vec<Signal<'a>>],
}

impl FinishedLine<'_> {
    fn result(&self, at: usize, reading: Option<&RunOutput>) -> StepResult {
        let step = &self.plan.steps[at];
        let possible = self.possible[at];
        let lines = &self.lines[self.spans[at].clone()];
        let shows_hooks = step.behavior.hooks == GitHookUse::Run
            && possible.may_have_run()
            && !self.plan.broken
            && !has_runs_beside(self.plan, self.spans, at);
        let hook_runs = if shows_hooks {
            hooks::runs(lines, possible.success(), &step.view.shown)
        } else {
            Vec::new()
        };
        let refused = possible.sure_success() == Some(false)
            && step.behavior.dependable
            && step.changes.len() <= 2;
        StepResult {
            skipped: self.has_syntax_error() || refused || !possible.may_have_run(),
            run: reading.map(|reading| self.run(at, reading)),
            hook_runs,
            deeds: deeds::read(self.plan, at, self.possible, lines),
            found_nothing_to_commit: deeds::found_nothing(step, lines),
            stash: deeds::stash(step, lines),
        }
    }

    fn run(&self, at: usize, reading: &RunOutput) -> Run {
        let step = reading.step;
        let possible = self.possible[at];
        let mut run = if step.program == "gh" && possible.may_have_run() {
            let verdict = ci::verdict(step, reading.lines, possible.sure_success());
            let kind = if verdict.is_ok() {
                RunKind::Test
            } else {
                reading.kind
            };
            run_of(step, kind, verdict)
        } else if self.is_watcher && reading.says() == OutputVerdict::Passed {
            run_of(step, reading.kind, Ok(Outcome::Passed))
        } else {
            verdict::judge(reading, possible, self.status, self.plan.broken, || {
                self.has_stray_failure(at)
            })
        };
        if run.doubt == Some(Doubt::Hidden) && !run.kind.is_check() && self.is_echoed_later(at) {
            run.doubt = Some(Doubt::Partial);
        }
        run.includes = included_kinds(self.plan, reading, run.kind);
        run.has_no_browser = step.behavior.opaque && reading.shows_tests_without_a_browser();
        if step.program == "gh" {
            run.workflow = Some(Box::new(ci::workflow_run(step, self.text, reading.lines)));
        }
        if run.outcome == Outcome::Failed {
            run.exit = exit_status(self.plan, at, self.possible, self.echoes, self.status);
        }
        run
    }

    /// Whether the line kept the step's output and then printed what it had kept, with no sign of
    /// trouble.
    fn is_echoed_later(&self, at: usize) -> bool {
        let step = &self.plan.steps[at];
        let mut echoes = self.plan.steps[at..].iter().flat_map(|later| &later.echo);
        step.view.is_captured
            && step.program != "gh"
            && !self.possible[at].skip
            && echoes.any(|text| text.contains(UNKNOWN))
            && !self.signals.iter().any(Signal::is_trouble)
    }

    /// Whether the shell refused the whole line, so that none of it ran.
    fn has_syntax_error(&self) -> bool {
        self.plan.broken
            && self.status == Status::Failure(Some(2))
            && self
                .lines
                .iter()
                .take(3)
                .any(|line| line.contains("syntax error") || line.contains("unexpected EOF"))
    }

    /// Whether the step's lines show a failure that was assigned to no run. Beside such a failure,
    /// a run's silence means nothing.
    fn has_stray_failure(&self, at: usize) -> bool {
        self.signals.iter().any(|signal| {
            self.spans[at].contains(&signal.line)
                && signal.is_trouble()
                && !self
                    .shares
                    .iter()
                    .flatten()
                    .any(|owned| owned.line == signal.line)
        })
    }
}

/// The other checks that a task started. A kind that another step of the line runs is taken to be
/// that step's.
fn included_kinds(plan: &ShellPlan, reading: &RunOutput, own: RunKind) -> Vec<RunKind> {
    let step = reading.step;
    let is_task = step.behavior.opaque || has("next tox nox", &step.program);
    if !is_task || step.view.shown == Shown::Nothing {
        return Vec::new();
    }
    let echoes_bare = has("make just rake", &step.program);
    let mut kinds = includes::kinds(reading.lines, reading.signals, echoes_bare);
    kinds.retain(|kind| {
        let mut others = plan
            .steps
            .iter()
            .filter(|other| !std::ptr::eq(*other, step));
        *kind != own && others.all(|other| other.behavior.run != Some(*kind))
    });
    kinds
}

/// The status of the failed step at `at`: an `echo` printed it, or the line ended with that step.
fn exit_status(
    plan: &ShellPlan,
    at: usize,
    possible: &[PossibleOutcomes],
    echoes: &Echoes,
    status: Status,
) -> Option<i32> {
    let place_after = plan.flow.iter().position(|op| *op == Op::Step(at))? + 1;
    if let Some((_, code)) = echoes
        .statuses
        .iter()
        .find(|(place, _)| *place == place_after)
    {
        return (*code != 0).then_some(i32::from(*code));
    }
    let ends_the_line = possible[at + 1..]
        .iter()
        .all(|later| !later.pass && !later.fail);
    match status {
        Status::Failure(code) if ends_the_line => code,
        Status::Excused if ends_the_line => Some(1),
        _ => None,
    }
}

/// Whether an output tells how some checks went.
pub fn shows_results(text: &str) -> bool {
    let text = output::plain(text);
    let lines = output::lines(&text);
    let has_a_summary = output::signals(&lines)
        .iter()
        .any(|signal| signal.runner.kind.is_some_and(RunKind::is_check));
    has_a_summary
        || lines
            .iter()
            .any(|line| output::tells_of_passes(line) || line.contains("<testsuite"))
}

/// Whether the step at `at` exited 0, where the line's own status or an `echo` in it leaves no
/// doubt.
pub fn success_of(plan: &ShellPlan, finish: &Finish, at: usize) -> Option<bool> {
    let text = output::plain(&finish.output);
    let mut lines = output::lines(&text);
    let echoes = Echoes::take(
        &plan.steps,
        &mut lines,
        finish.spill.is_none() && !text.contains("truncated]"),
    );
    let unread: Vec<Option<RunOutput>> = plan.steps.iter().map(|_| None).collect();
    let possible = possible_outcomes(plan, finish.status, &echoes, &unread, &lines);
    if plan.broken {
        return None;
    }
    possible.get(at)?.sure_success()
}

/// Whether the lines of the git command at `at` may be another command's: a run's, or an earlier
/// hook's.
fn has_runs_beside(plan: &ShellPlan, spans: &[Range<usize>], at: usize) -> bool {
    let mut beside = plan
        .steps
        .iter()
        .enumerate()
        .filter(|(other, _)| spans[*other] == spans[at]);
    beside.any(|(other, step)| {
        step.behavior.run.is_some() && step.view.shown != Shown::Nothing
            || other < at && step.behavior.hooks == GitHookUse::Run
    })
}

/// What can have become of each step. Where the output contradicts the status, the status wins.
fn possible_outcomes(
    plan: &ShellPlan,
    status: Status,
    echoes: &Echoes,
    readings: &[Option<RunOutput>],
    lines: &[&str],
) -> Vec<PossibleOutcomes> {
    let success = match status {
        Status::Failure(Some(BROKEN_PIPE)) | Status::Unreported => None,
        status => Some(matches!(status, Status::Success | Status::HiddenFailure)),
    };
    let handed_on = plan.steps.last().and_then(|step| step.hands_on);
    let ends: Vec<(usize, bool)> = [Some(plan.flow.len()), handed_on]
        .into_iter()
        .filter_map(|place| place.zip(success))
        .collect();
    let mut known = ends.clone();
    known.extend(
        echoes
            .statuses
            .iter()
            .map(|(place, code)| (*place, *code == 0)),
    );
    let mut presumed: Vec<PossibleOutcomes> = plan
        .steps
        .iter()
        .map(|step| presumed_outcomes(plan, step, lines))
        .collect();
    for (step, ran) in &echoes.ran {
        presumed[*step] = PossibleOutcomes {
            pass: *ran,
            fail: false,
            skip: !ran,
        };
    }
    let by_output = presumed.iter().zip(readings).map(|(presumed, reading)| {
        match reading.as_ref().map(RunOutput::says) {
            Some(OutputVerdict::Passed) => PossibleOutcomes {
                pass: true,
                ..PossibleOutcomes::NONE
            },
            Some(OutputVerdict::Failed | OutputVerdict::Missing) => PossibleOutcomes {
                fail: true,
                ..PossibleOutcomes::NONE
            },
            _ => *presumed,
        }
    });
    let anything = vec![PossibleOutcomes::ANY; plan.steps.len()];
    flow::solve(&plan.flow, &by_output.collect::<Vec<_>>(), &known)
        .or_else(|| flow::solve(&plan.flow, &presumed, &known))
        .or_else(|| flow::solve(&plan.flow, &anything, &ends))
        .unwrap_or(anything)
}

/// A dependable command did not fail unless it complains. A complaint about `cd` is that of the
/// line's only `cd`.
fn presumed_outcomes(plan: &ShellPlan, step: &ShellStep, lines: &[&str]) -> PossibleOutcomes {
    let mut possible = PossibleOutcomes::ANY;
    if !step.behavior.dependable {
        return possible;
    }
    if !lines.iter().any(|line| is_complaint(&step.program, line)) {
        possible.fail = false;
    } else if step.program == "cd" {
        possible.pass = plan
            .steps
            .iter()
            .filter(|other| other.program == "cd")
            .count()
            > 1;
    }
    possible
}

/// Whether the line starts as the program's errors do: with its name, with the shell's name and
/// then its own, or with `sudo`.
fn is_complaint(program: &str, line: &str) -> bool {
    if line.starts_with("sudo: ") {
        return true;
    }
    line.contains(':')
        && line
            .split(':')
            .take(4)
            .any(|part| part.trim() == program || program == "git" && has("fatal error", part))
}

/// The tests that an output names as failed. The output may name only some of them.
pub fn named_failures(text: &str) -> Vec<String> {
    let text = output::plain(text);
    let lines = output::lines(&text);
    output::names(&lines, &output::signals(&lines))
        .into_iter()
        .collect()
}

#[cfg(test)]
mod tests;
