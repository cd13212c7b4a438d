//! Runs one of the project's own commands and reads what came of it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use harness_core::model::call::{Action, Call, Cwd, Dialect, Ending, Finish, Status};
use harness_core::model::class::Layer;
use harness_core::model::old_failures::{NO_OLD_FAILURES, OldFailures};
use harness_core::model::run::{Doubt, Outcome, Run, RunKind};
use harness_core::model::settings::{Check, Settings};
use harness_core::read::effect::{self, CallEffect};
use harness_core::read::secrets::storable;
use harness_core::read::{outcome, secrets, shell};
use serde::Serialize;

use super::evidence::{EvidenceRecord, proof};
use super::result_files;
use crate::sys::process;

/// Stands in the place of a command for the rules that we run ourselves.
pub const BUILT_IN: &str = "built-in";

const SHOWN_LINES: usize = 25;
/// How far a file's time can lag the clock.
const FILE_TIME_LAG: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CommandVerdict {
    Passed,
    /// It passed at this content before, so it was not run again.
    PassedEarlier,
    /// Only tests failed that failed before the session's first change.
    OldFailures,
    Failed,
    TimedOut,
    NoTests,
    ProgramMissing,
}

#[derive(Debug, Serialize)]
pub struct CommandResult {
    pub name: String,
    pub command: String,
    pub required: bool,
    pub verdict: CommandVerdict,
    pub seconds: f64,
    /// The end of its output, unless it passed.
    pub output: String,
    #[serde(skip)]
    pub run: Option<Run>,
    /// The end of its output tells the same as its exit status.
    #[serde(skip)]
    pub is_readable: bool,
}

impl CommandResult {
    pub fn earlier(check: &Check) -> Self {
        Self {
            name: secrets::mask(&check.name),
            command: storable(&check.command_line()),
            required: check.required,
            verdict: CommandVerdict::PassedEarlier,
            seconds: 0.0,
            output: String::new(),
            run: None,
            is_readable: false,
        }
    }

    /// A checker's own rules, once they have passed.
    pub fn built_in(name: &str) -> Self {
        let check = Check {
            name: name.to_owned(),
            run: BUILT_IN.to_owned(),
            ..Check::default()
        };
        Self {
            verdict: CommandVerdict::Passed,
            ..Self::earlier(&check)
        }
    }

    pub fn record(&self) -> EvidenceRecord {
        match self.verdict {
            CommandVerdict::Passed
            | CommandVerdict::PassedEarlier
            | CommandVerdict::OldFailures => proof::command(&self.name, &self.command, true),
            CommandVerdict::Failed => proof::command(&self.name, &self.command, false),
            CommandVerdict::TimedOut => self.skipped_record("timed_out"),
            CommandVerdict::NoTests => self.skipped_record("no_tests_ran"),
            CommandVerdict::ProgramMissing => self.skipped_record("program_missing"),
        }
    }

    fn skipped_record(&self, reason: &str) -> EvidenceRecord {
        EvidenceRecord::skipped(Layer::Code, reason)
            .with("scope", proof::scope_of_check(&self.name))
    }
}

pub fn run(
    check: &Check,
    root: &Path,
    settings: &Settings,
    old_failures: &OldFailures,
) -> Result<CommandResult> {
    let folder = root.join(&check.dir);
    ensure!(
        folder.is_dir(),
        "the check \"{}\" runs in {}, which is not a folder",
        secrets::mask(&check.name),
        check.dir
    );
    let ended = process::shell(&check.run, &folder, Duration::from_secs(check.timeout))?;
    let run = read(check, &ended, &root.to_string_lossy(), settings);
    let piped = format!("{} 2>&1 | tail -40", check.run);
    let plan = shell::plan_anywhere(&piped, settings);
    let finish = Finish {
        status: Status::Success,
        output: ended.output.clone(),
        spill: None,
    };
    let is_readable = outcome::read(&plan, Some(&finish))
        .iter()
        .filter_map(|step| step.run.as_ref())
        .any(|seen| seen.outcome == run.outcome);
    Ok(CommandResult {
        is_readable,
        ..judge(check, &ended, run, old_failures)
    })
}

/// A criterion may expect a tool to complain, so only a run of no tests overrules its exit status.
pub fn run_criterion(
    id: &str,
    command: &str,
    timeout: u64,
    root: &Path,
    settings: &Settings,
) -> Result<CommandResult> {
    let check = Check {
        name: id.to_owned(),
        run: command.to_owned(),
        timeout,
        ..Check::default()
    };
    let ended = process::shell(command, root, Duration::from_secs(timeout))?;
    let mut run = read(&check, &ended, &root.to_string_lossy(), settings);
    if ended.exit == Some(0) && run.outcome == Outcome::Failed && run.reason.is_none() {
        run.outcome = Outcome::Passed;
        run.failures.clear();
    }
    Ok(judge(&check, &ended, run, &NO_OLD_FAILURES))
}

fn judge(
    check: &Check,
    ended: &process::Ended,
    run: Run,
    old_failures: &OldFailures,
) -> CommandResult {
    let verdict = match (run.outcome, run.doubt) {
        (Outcome::Passed, _) => CommandVerdict::Passed,
        _ if run.passes_but_for(old_failures) => CommandVerdict::OldFailures,
        (_, Some(Doubt::Unfinished)) => CommandVerdict::TimedOut,
        (_, Some(Doubt::NoTests)) => CommandVerdict::NoTests,
        (_, Some(Doubt::NotStarted)) => CommandVerdict::ProgramMissing,
        _ => CommandVerdict::Failed,
    };
    let mut lines: Vec<&str> = Vec::new();
    if verdict != CommandVerdict::Passed {
        lines.extend(ended.output.trim_end().lines().rev().take(SHOWN_LINES));
        lines.reverse();
    }
    lines.extend(run.reason.as_deref());
    let output = secrets::mask(&anstream::adapter::strip_str(&lines.join("\n")).to_string());
    CommandResult {
        verdict,
        seconds: ended.took.as_secs_f64(),
        output,
        run: Some(run),
        ..CommandResult::earlier(check)
    }
}

/// Reads the whole command line as one run. The user chose the line, so its exit status decides,
/// unless the output shows otherwise.
pub fn read(check: &Check, ended: &process::Ended, root: &str, settings: &Settings) -> Run {
    let parts = runs_in_line(check, ended, root, settings);
    let failed: Vec<&Run> = parts
        .iter()
        .filter(|part| part.outcome == Outcome::Failed && part.kind.is_check())
        .collect();
    let (outcome, doubt) = outcome_of_line(ended.exit, &parts, !failed.is_empty());
    let kinds = parts.iter().map(|part| part.kind);
    let kind = kinds
        .filter(|kind| kind.is_check())
        .min()
        .unwrap_or(RunKind::Lint);
    let failures = match failed.as_slice() {
        [only] => only.failures.clone(),
        _ => Vec::new(),
    };
    secrets::storable_run(&Run {
        dir: check.dir.clone(),
        doubt,
        failures,
        reason: parts.iter().find_map(|part| part.reason.clone()),
        ..Run::new(&check.run, kind, outcome)
    })
}

/// The runs that the line's commands amount to, corrected by the result files that they left.
fn runs_in_line(
    check: &Check,
    ended: &process::Ended,
    root: &str,
    settings: &Settings,
) -> Vec<Run> {
    let status = if ended.exit == Some(0) {
        Status::Success
    } else {
        Status::Failure(ended.exit)
    };
    let call = Call {
        id: String::new(),
        cwd: Cwd::Before(harness_core::model::path::join(root, &check.dir)),
        action: Action::Shell {
            command: check.run.clone(),
            dialect: Dialect::Posix,
        },
        ending: Ending::Finished(Finish {
            status,
            output: ended.output.clone(),
            spill: None,
        }),
    };
    let mut parts = Vec::new();
    for effect in effect::effects(&call, root, settings) {
        if let CallEffect::Run(run) = effect {
            parts.push(run);
        }
    }
    let began = SystemTime::now()
        .checked_sub(ended.took + FILE_TIME_LAG)
        .unwrap_or(SystemTime::UNIX_EPOCH);
    result_files::confirm(Path::new(root), began, parts.iter_mut());
    parts
}

fn outcome_of_line(
    exit: Option<i32>,
    parts: &[Run],
    has_failed_check: bool,
) -> (Outcome, Option<Doubt>) {
    let Some(exit) = exit else {
        return (Outcome::Unknown, Some(Doubt::Unfinished));
    };
    if has_failed_check {
        return (Outcome::Failed, None);
    }
    if matches!(exit, 126 | 127) {
        return (Outcome::Unknown, Some(Doubt::NotStarted));
    }
    if parts.iter().any(|part| part.doubt == Some(Doubt::NoTests)) {
        return (Outcome::Unknown, Some(Doubt::NoTests));
    }
    // A run has a reason when its result file overruled its exit status.
    if let Some(overruled) = parts.iter().find(|part| part.reason.is_some()) {
        return (Outcome::Unknown, overruled.doubt);
    }
    if exit == 0 {
        return (Outcome::Passed, None);
    }
    if parts
        .first()
        .is_some_and(|part| part.doubt == Some(Doubt::NotStarted))
    {
        return (Outcome::Unknown, Some(Doubt::NotStarted));
    }
    (Outcome::Failed, None)
}
