//! Applies the kinds of run that the user configured: `[[run]]` entries and the commands of
//! `[[check]]`.

use super::plan::ShellStep;
use super::{scope, tasks, wrappers};
use crate::model::run::RunKind;
use crate::model::settings::Settings;

pub fn apply(step: &mut ShellStep, settings: &Settings) {
    let Some(kind) = configured_kind(step, settings).or_else(|| as_check(step, settings)) else {
        return;
    };
    step.behavior.run = Some(kind);
    step.behavior.opaque = true;
    step.behavior.dependable = false;
    if kind.is_check() {
        step.behavior.unseen = None;
    }
}

/// The kind that the first matching `[[run]]` entry gives the step.
fn configured_kind(step: &ShellStep, settings: &Settings) -> Option<RunKind> {
    for run in &settings.runs {
        if let Some(start) = &run.command
            && starts_with(&step.command, start)
        {
            return Some(run.kind);
        }
    }
    None
}

/// Whether the command starts with these words, with its wrappers or without.
fn starts_with(command: &str, start: &str) -> bool {
    let start: Vec<&str> = start.split_whitespace().collect();
    let Some(last) = start.last() else {
        return false;
    };
    if !command.contains(last.trim_start_matches("./")) {
        return false;
    }
    let words = scope::split(command);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let inner = wrappers::unwrap(&words).words;
    if has_prefix(&words, &start) || has_prefix(inner, &start) {
        return true;
    }
    // An entry for `scripts/ci.sh` also matches `bash scripts/ci.sh`.
    let [program, script_and_args @ ..] = inner else {
        return false;
    };
    start[0].contains(['/', '.']) && is_interpreter(program) && has_prefix(script_and_args, &start)
}

/// Compares word by word, and ignores a leading `./`.
fn has_prefix(words: &[&str], prefix: &[&str]) -> bool {
    words.len() >= prefix.len()
        && words
            .iter()
            .zip(prefix)
            .all(|(word, wanted)| word.trim_start_matches("./") == wanted.trim_start_matches("./"))
}

fn is_interpreter(word: &str) -> bool {
    super::args::has("sh bash python node ruby", &super::args::program_name(word))
}

/// The kind of the configured check that the step is a part of, unless the step is known as a check
/// already.
fn as_check(step: &ShellStep, settings: &Settings) -> Option<RunKind> {
    if step.behavior.dependable || step.behavior.run.is_some_and(RunKind::is_check) {
        return None;
    }
    let check = settings.checks.iter().find(|check| {
        check.command_lines().any(|line| {
            line.to_lowercase().contains(&step.program) && scope::is_part_of(step, &line)
        })
    })?;
    if step.behavior.run.is_none() {
        return Some(RunKind::Lint);
    }
    Some(tasks::kind_by_name(&check.name).unwrap_or(RunKind::Lint))
}
