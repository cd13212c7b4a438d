//! A run whose output went to a file gets its outcome from a later call that shows that file.

use super::{CallEffect, effects};
use crate::model::call::{Action, Call, Dialect, Ending, Status};
use crate::model::hash::Hash;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::settings::Settings;
use crate::read::shell;

/// A file that a call printed, and that the call did not write first.
pub struct ShownFile {
    /// As in [`Run::log`].
    pub log: Hash,
    typed: String,
}

pub fn shown_files(call: &Call, root: &str, settings: &Settings) -> Vec<ShownFile> {
    let (Action::Shell { command, dialect }, Ending::Finished(_)) = (&call.action, &call.ending)
    else {
        return Vec::new();
    };
    let mut written = Vec::new();
    let mut shown = Vec::new();
    for step in shell::plan(command, *dialect, &call.cwd, root, settings).steps {
        for (typed, file) in step.shown_files {
            if !written.contains(&file) {
                let log = Hash::of(file.as_bytes());
                shown.push(ShownFile { log, typed });
            }
        }
        written.extend(step.log);
    }
    shown
}

/// The run with the outcome that its log shows, if the run had none. The call `look` printed that
/// log.
pub fn complete(
    run: &Run,
    file: &ShownFile,
    look: &Call,
    root: &str,
    settings: &Settings,
) -> Option<Run> {
    let Action::Shell { command, dialect } = &look.action else {
        return None;
    };
    if run.outcome != Outcome::Unknown || run.doubt == Some(Doubt::NotStarted) {
        return None;
    }
    // A run that may still be going on has not passed until its summary shows.
    let may_go_on = run.doubt == Some(Doubt::Unfinished) && *dialect == Dialect::Posix;
    let ending = if may_go_on { " &" } else { "" };
    let target = shlex::try_quote(&file.typed).ok()?;
    let on_one_line = format!("{} > {target} 2>&1{ending}\n{command}", run.command);
    let read = run_if_printed_by(on_one_line, *dialect, look, root, settings)?;
    if read.outcome == Outcome::Unknown || !read.kind.is_check() {
        return None;
    }
    Some(Run {
        command: run.command.clone(),
        dir: run.dir.clone(),
        variables: run.variables.clone(),
        log: run.log.clone(),
        workflow: run.workflow.clone(),
        ..read
    })
}

/// A look at the end of what a background task of an earlier turn prints, such as a server that
/// reloads at each change. Like any program whose end is unknown, the task counts only if it shows
/// something, and no trouble.
pub fn followed_task(look: &Call, root: &str, settings: &Settings) -> Option<Run> {
    let (Action::Shell { command, .. }, Ending::Finished(finish)) = (&look.action, &look.ending)
    else {
        return None;
    };
    let is_such_a_look = command.starts_with("tail ") && command.trim_end().ends_with(".output");
    if !is_such_a_look || finish.status != Status::Success || finish.output.trim().is_empty() {
        return None;
    }
    let read = run_if_printed_by("./task &".to_owned(), Dialect::Posix, look, root, settings)?;
    if read.kind != RunKind::Program || read.doubt != Some(Doubt::Partial) {
        return None;
    }
    Some(Run {
        command: command.as_str().into(),
        ..read
    })
}

/// The first run of `command`, had that command ended as the call `look` did.
fn run_if_printed_by(
    command: String,
    dialect: Dialect,
    look: &Call,
    root: &str,
    settings: &Settings,
) -> Option<Run> {
    let call = Call {
        action: Action::Shell { command, dialect },
        ..look.clone()
    };
    effects(&call, root, settings)
        .iter()
        .find_map(CallEffect::run)
        .cloned()
}
