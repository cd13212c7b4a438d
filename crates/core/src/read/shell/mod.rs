//! The shell classifier: what a command line changes and what it runs, in order.
//!
//! A line is parsed into one syntax for all dialects, then walked into a [`ShellPlan`]. Nothing
//! here looks at its result.

pub mod activities;
mod args;
mod bash;
mod behavior;
mod check_runs;
pub mod containers;
mod custom;
mod expand;
mod facts;
mod files;
mod git;
mod heredoc;
mod index;
mod inline;
mod plan;
pub mod platform;
mod powershell;
mod programs;
pub mod publishing;
pub mod reach;
mod scope;
mod search;
mod selection;
mod syntax;
mod tasks;
mod view;
mod walk;
mod wrappers;

pub use self::args::{has, program_name};
pub use self::check_runs::{CheckMatcher, runs_in_full};
pub use self::expand::{UNKNOWN, status_place};
pub use self::facts::tells_of_end_to_end_tests;
pub use self::inline::REPORT_FORMATS;
pub use self::plan::{GitHookUse, Op, ShellPlan, ShellStep, Shown};
pub use self::programs::programs_of;
pub use self::scope::{is_in_scope, may_be_called, picks_tests_by_name, supersedes};
pub use self::search::GrepFilter;
pub use self::selection::{
    drives_the_program, drop_sources_in_the_suite, is_whole_suite_for, may_have_run,
    may_have_run_test,
};
pub use self::tasks::{kind_by_name, words};
pub use self::wrappers::is_assignment;

use self::syntax::{Parsed, Script};
use crate::model::call::{Cwd, Dialect};
use crate::model::path;
use crate::model::run::RunKind;
use crate::model::settings::Settings;

/// Reads a command line. `root` is the project's folder.
pub fn plan(line: &str, dialect: Dialect, cwd: &Cwd, root: &str, settings: &Settings) -> ShellPlan {
    let parsed = parse(line, dialect);
    let root = path::join("", root);
    let folder = path::join(&root, cwd.as_str());
    let mut plan = match cwd {
        Cwd::Before(_) => walk::walk(&parsed.script, &root, &folder).0,
        Cwd::After(_) => plan_ending_in(&folder, &parsed.script, &root),
    };
    plan.broken |= parsed.broken;
    if plan.broken {
        plan.unread_attempts = activities::attempts_in_text(line);
    }
    for step in &mut plan.steps {
        custom::apply(step, settings);
    }
    plan
}

/// Reads a configured command, which belongs to no call and no folder.
pub fn plan_anywhere(line: &str, settings: &Settings) -> ShellPlan {
    plan(
        line,
        Dialect::Posix,
        &Cwd::Before("/".to_owned()),
        "/",
        settings,
    )
}

/// The strongest kind of run in a line, in whatever folder the line is run.
pub fn kind_of(line: &str) -> Option<RunKind> {
    kinds_of(line).into_iter().min()
}

/// The kind of each run in a line.
pub fn kinds_of(line: &str) -> Vec<RunKind> {
    let (plan, _) = walk::walk(&parse(line, Dialect::Posix).script, "/", "/");
    plan.steps
        .iter()
        .filter_map(|step| step.behavior.run)
        .collect()
}

/// The folder that a line starts in, and the first program that it needs. `None` if the shell does
/// that step itself, as in `source env.sh && pytest`, after which anything may be at hand.
pub fn first_program(line: &str) -> Option<(String, String)> {
    let words = scope::split(line);
    let mut words = words.as_slice();
    let mut folder = String::new();
    while let [cd, place, and, rest @ ..] = words
        && cd == "cd"
        && and == "&&"
    {
        folder = path::join(&folder, place);
        words = rest;
    }
    let program = words.iter().find(|word| !is_assignment(word))?;
    if has(facts::SHELL_WORDS, program) || program.contains(['$', '(', '{', '~', ';']) {
        return None;
    }
    Some((folder, program.clone()))
}

fn parse(line: &str, dialect: Dialect) -> Parsed {
    match dialect {
        Dialect::Posix => bash::parse(line),
        Dialect::PowerShell => powershell::parse(line),
    }
}

/// Finds the folder from which the line's own `cd`s lead to `end`: that folder itself, one above it
/// or one below. If none does, a `cd` failed or the host put the folder back, and the line started
/// where it ended.
fn plan_ending_in(end: &str, script: &Script, root: &str) -> ShellPlan {
    let (unmoved, reached) = walk::walk(script, root, end);
    if reached == end {
        return unmoved;
    }
    let above = std::iter::successors(Some(path::parent(end)), |folder| Some(path::parent(folder)));
    let above = above
        .take(6)
        .filter(|folder| path::is_below(folder, root))
        .map(str::to_owned);
    let below = (1..=4).map(|levels| format!("{end}{}", format!("/{UNKNOWN}?").repeat(levels)));
    let mut walks = above
        .chain(below)
        .map(|start| walk::walk(script, root, &start));
    walks
        .find(|(_, reached)| reached == end)
        .map_or(unmoved, |(plan, _)| plan)
}

#[cfg(test)]
mod tests;
