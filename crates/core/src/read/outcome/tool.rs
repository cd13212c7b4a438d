//! The outcome of a run that a tool of the host made, with no shell line.

use super::reading::{OutputVerdict, RunOutput};
use super::{output, pattern, run_of};
use crate::model::call::{Finish, Status};
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::table;
use crate::read::shell::ShellStep;

const TABLES: &str = include_str!("words.txt");

/// The run of a tool that answered with `finish`.
pub fn of_tool(name: &str, kind: RunKind, finish: Option<&Finish>) -> Run {
    let mut step = ShellStep {
        command: name.to_owned(),
        ..ShellStep::default()
    };
    step.behavior.opaque = true;
    let Some(finish) = finish else {
        return run_of(&step, kind, Err(Doubt::Unfinished));
    };
    let text = if kind.is_check() {
        output::plain(&finish.output)
    } else {
        "".into()
    };
    let lines = output::lines(&text);
    let signals = output::signals(&lines);
    let reading = RunOutput {
        step: &step,
        kind,
        signals: &signals,
        lines: &lines,
        complete: true,
    };
    let verdict = match (reading.says(), finish.status) {
        (OutputVerdict::Failed, _) => Ok(Outcome::Failed),
        (OutputVerdict::NoTests, _) => Err(Doubt::NoTests),
        _ if reports_failure(&text) => Ok(Outcome::Failed),
        (_, Status::Success) => Ok(Outcome::Passed),
        (_, Status::Unrecorded) => Err(Doubt::Partial),
        // A tool's error is more often its own than the code's.
        _ if kind.is_check() => Err(Doubt::NotStarted),
        _ => Ok(Outcome::Failed),
    };
    Run {
        failures: output::failed_tests(&lines, &signals, false),
        ..run_of(&step, kind, verdict)
    }
}

/// Whether a structured answer has a field that says so.
fn reports_failure(answer: &str) -> bool {
    const FIELDS: &[&str] = table::list!(TABLES, "fields");
    let compact: String = answer
        .chars()
        .filter(|c| !"\" ".contains(*c))
        .map(|c| c.to_ascii_lowercase())
        .collect();
    FIELDS
        .iter()
        .any(|field| pattern::find(field, &compact).is_some())
}
