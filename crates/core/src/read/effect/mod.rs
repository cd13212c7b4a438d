//! What a tool call did to the project: its changes and its runs, in order.

mod activities;
pub mod log;
mod tool;

use super::shell::{self, GitHookUse, ShellPlan};
use super::{outcome, secrets, source};
use crate::model::activity::{Activity, GitDeed, Stash};
use crate::model::call::{Action, Call, Edit, Ending, Finish, Original, Patch, Status};
use crate::model::change::How;
use crate::model::control::Control;
use crate::model::path;
use crate::model::run::{Outcome, Run, RunKind};
use crate::model::settings::Settings;
use crate::model::turn::FileCopy;

#[derive(Debug, Clone, PartialEq)]
pub enum CallEffect {
    Change(PathChange),
    /// A change with an absolute path. The path may still lead into the project by a link, or into
    /// another checkout of it.
    Outside(PathChange),
    /// Files may have been written here that the call does not name.
    Unseen(Writer),
    Run(Run),
    /// A piece of shell logic was tried apart from any file.
    Sketch,
    Control(Control),
    Activity(Activity),
    Stash(Stash),
    Copy(FileCopy),
    /// The command went round the project's git hooks, as `--no-verify` does.
    Bypass {
        command: String,
    },
}

impl CallEffect {
    pub fn run(&self) -> Option<&Run> {
        match self {
            Self::Run(run) => Some(run),
            _ => None,
        }
    }

    /// Whether version control may have swapped the content of files.
    pub fn moves_work_tree(&self) -> bool {
        match self {
            Self::Change(change) => change.how == How::Restored,
            other => *other == Self::Unseen(Writer::VersionControl),
        }
    }

    /// Whether no journal stores the effect. A hook may still read the effect, as it does to see a
    /// commit.
    pub fn is_for_transcripts(&self) -> bool {
        matches!(self, Self::Activity(_) | Self::Copy(_))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct PathChange {
    /// From the project's root, with `/`. For a shell command it can be a folder or a glob.
    pub path: String,
    pub how: How,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Writer {
    /// A script, a generator, a patch or a program that is not known to only read.
    Script,
    Formatter,
    /// A checkout, pull, merge, rebase, reset or stash: what it brings is not the session's work.
    VersionControl,
}

/// Reads a call. `root` is the project's folder.
///
/// A call that has not finished gives the same runs in the same order as it will at its end. Only
/// the checks that a git hook ran are new then, and they come last.
pub fn effects(call: &Call, root: &str, settings: &Settings) -> Vec<CallEffect> {
    let mut effects = effects_and_activities(call, root, settings);
    effects.retain(|effect| !effect.is_for_transcripts());
    effects
}

/// As [`effects`], with each [`Activity`], such as a commit, and each copy of a file in its place.
pub fn effects_and_activities(call: &Call, root: &str, settings: &Settings) -> Vec<CallEffect> {
    let mut effects = unmasked_effects(call, root, settings);
    // Masked here, a run is the same run in a transcript and in a journal.
    for effect in &mut effects {
        if let CallEffect::Run(run) = effect {
            *run = secrets::storable_run(run);
        }
    }
    effects
}

/// Puts the end of the whole output in the place of the part that the host gave, if `read` finds
/// its file.
pub fn read_spill(ending: &mut Ending, read: fn(&str) -> Option<String>) {
    if let Ending::Finished(finish) = ending
        && let Some(output) = finish.spill.as_deref().and_then(read)
    {
        if !output.is_empty() {
            finish.output = output;
        }
        finish.spill = None;
    }
}

fn unmasked_effects(call: &Call, root: &str, settings: &Settings) -> Vec<CallEffect> {
    let (name, input) = match &call.action {
        Action::Edit(edit) => return of_files(call, root, &[(edit.path.clone(), how(edit))]),
        Action::Shell { command, dialect } => {
            return of_line(
                call,
                shell::plan(command, *dialect, &call.cwd, root, settings),
            );
        }
        Action::Delegate { .. } => return Vec::new(),
        Action::Tool { name, input } => (name, input),
    };
    let mut effects = match tool::effect(name, input, settings) {
        tool::ToolEffect::Shell(line, dialect) => {
            return of_line(call, shell::plan(&line, dialect, &call.cwd, root, settings));
        }
        _ if call.ending == Ending::Refused => return Vec::new(),
        tool::ToolEffect::Runs(kind) => {
            vec![CallEffect::Run(outcome::of_tool(
                name,
                kind,
                finish_of(call),
            ))]
        }
        tool::ToolEffect::Changes(files) => of_files(call, root, &files),
        tool::ToolEffect::Nothing => Vec::new(),
    };
    let activities = activities::of_tool(name, finish_of(call));
    effects.extend(activities.into_iter().map(CallEffect::Activity));
    effects
}

fn finish_of(call: &Call) -> Option<&Finish> {
    match &call.ending {
        Ending::Finished(finish) => Some(finish),
        Ending::Refused | Ending::Background { .. } | Ending::Cut => None,
    }
}

/// The changes of a tool that names its files.
fn of_files(call: &Call, root: &str, files: &[(String, How)]) -> Vec<CallEffect> {
    let has_failed = finish_of(call).is_some_and(|finish| finish.status != Status::Success);
    if has_failed || call.ending == Ending::Refused {
        return Vec::new();
    }
    let mut effects = Vec::new();
    for (file, how) in files.iter().filter(|(file, _)| !file.is_empty()) {
        let how = *how;
        let whole = path::join(call.cwd.as_str(), file);
        effects.push(match path::within(root, &whole) {
            Some(path) => CallEffect::Change(PathChange { path, how }),
            None => CallEffect::Outside(PathChange { path: whole, how }),
        });
    }
    effects
}

fn how(edit: &Edit) -> How {
    match edit.original {
        _ if edit.patch == Patch::Deleted => How::Deleted,
        Original::Absent => How::Created,
        _ if source::is_cosmetic_edit(edit) => How::Cosmetic,
        _ => How::Written,
    }
}

fn of_line(call: &Call, plan: ShellPlan) -> Vec<CallEffect> {
    if call.ending == Ending::Refused {
        let activities = activities::of_refused_line(&plan);
        return activities.into_iter().map(CallEffect::Activity).collect();
    }
    let finish = finish_of(call);
    let results = outcome::read(&plan, finish);
    let hearsay = finish.and_then(|finish| activities::hearsay(&plan, &results, &finish.output));
    let mut effects = Vec::new();
    let last_run = results.iter().rposition(|result| result.run.is_some());
    for (at, (step, result)) in plan.steps.into_iter().zip(results).enumerate() {
        if result.found_nothing_to_commit
            && result.deeds.contains(&(GitDeed::Commit, Outcome::Failed))
        {
            effects.push(CallEffect::Activity(Activity::NothingToCommit));
        }
        let deeds = result
            .deeds
            .into_iter()
            .map(|(deed, outcome)| CallEffect::Activity(Activity::Git(deed, outcome)));
        if result.skipped {
            effects.extend(result.run.map(CallEffect::Run));
            effects.extend(deeds);
            continue;
        }
        let keeps_running = step.background || matches!(call.ending, Ending::Background { .. });
        if step.sets_up || keeps_running && step.behavior.run == Some(RunKind::Program) {
            effects.push(CallEffect::Activity(Activity::SetUp));
        }
        // A program does not vouch for the code that it prints into a file. A report that it prints
        // is not code.
        let generates = result
            .run
            .as_ref()
            .is_some_and(|run| run.kind == RunKind::Program);
        let (after, before): (Vec<_>, Vec<_>) = step.changes.into_iter().partition(|change| {
            generates && !shell::has(shell::REPORT_FORMATS, &path::extension(&change.path))
        });
        if step.behavior.sketch && before.is_empty() {
            effects.push(CallEffect::Sketch);
        }
        effects.extend(step.copies.into_iter().map(CallEffect::Copy));
        effects.extend(before.into_iter().map(CallEffect::Change));
        effects.extend(step.outside.into_iter().map(CallEffect::Outside));
        effects.extend(result.run.map(CallEffect::Run));
        effects.extend(after.into_iter().map(CallEffect::Change));
        if step.program == "harness"
            && finish.is_some_and(|finish| finish.status == Status::Success)
        {
            effects.extend(Control::ran(&step.command).map(CallEffect::Control));
        }
        let found_nothing_to_stash = step.behavior.stash.is_some() && result.stash.is_none();
        if !found_nothing_to_stash {
            effects.extend(step.behavior.unseen.map(CallEffect::Unseen));
        }
        effects.extend(result.stash.map(CallEffect::Stash));
        if step.behavior.hooks == GitHookUse::Bypassed {
            effects.push(CallEffect::Bypass {
                command: step.command,
            });
        } else if last_run < Some(at) {
            effects.extend(result.hook_runs.into_iter().map(CallEffect::Run));
        }
        effects.extend(deeds);
    }
    for attempt in plan.unread_attempts {
        effects.push(CallEffect::Activity(Activity::Git(
            attempt.deed,
            Outcome::Unknown,
        )));
    }
    effects.extend(hearsay.map(CallEffect::Activity));
    if plan.broken {
        effects.push(CallEffect::Unseen(Writer::Script));
    }
    effects
}

#[cfg(test)]
pub mod tests;
