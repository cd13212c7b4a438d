//! The activities of a call that do not come of one step's outcome.

use super::tool;
use crate::model::activity::Activity;
use crate::model::call::{Finish, Status};
use crate::model::run::{Doubt, Outcome, Run};
use crate::model::{path, table};
use crate::read::outcome;
use crate::read::shell::activities::{self, Certainty, Lookup, is_among};
use crate::read::shell::{self, ShellPlan, ShellStep};

const TABLES: &str = include_str!("tool.txt");

const FORGES: &str = table::text(TABLES, "forges");
const READING: &str = table::text(TABLES, "reading");
const OUT_OF_SIGHT: &str = table::text(TABLES, "out-of-sight");

/// A line that was denied has failed to do each of its deeds.
pub fn of_refused_line(plan: &ShellPlan) -> Vec<Activity> {
    plan.steps
        .iter()
        .flat_map(|step| &step.git_attempts)
        .filter(|attempt| attempt.certainty == Certainty::Does)
        .map(|attempt| Activity::Git(attempt.deed, Outcome::Failed))
        .collect()
}

/// The results that a line showed, and that no run of it made.
pub fn hearsay(
    plan: &ShellPlan,
    results: &[outcome::StepResult],
    output: &str,
) -> Option<Activity> {
    let mut heard = None;
    for (at, result) in results.iter().enumerate() {
        if result.skipped || !is_hearsay(plan, at, result.run.as_ref(), output) {
            continue;
        }
        let is_not_green = result.run.as_ref().is_some_and(|run| {
            run.outcome == Outcome::Failed || run.doubt == Some(Doubt::Unfinished)
        });
        if !is_not_green || !outcome::shows_rows_of_checks(&plan.steps[at], output) {
            return Some(Activity::Hearsay);
        }
        heard = Some(Activity::MixedChecks);
    }
    heard
}

/// Whether the step at `at` showed results that no run of its line made. `run` is what the step
/// amounts to.
fn is_hearsay(plan: &ShellPlan, at: usize, run: Option<&Run>, output: &str) -> bool {
    match &plan.steps[at].lookup {
        Lookup::Nothing => false,
        // A pass in CI is a run, which counts by its ref and its age.
        Lookup::CheckResults => run.is_none_or(|run| {
            // The rows that were cut off were hidden from the agent too.
            let is_cut = run.doubt == Some(Doubt::Hidden)
                && outcome::shows_rows_of_checks(&plan.steps[at], output);
            run.outcome != Outcome::Passed && !is_cut
        }),
        Lookup::PullRequest => true,
        Lookup::Forge => outcome::shows_results(output),
        Lookup::Logs(logs) => {
            let earlier = &plan.steps[..at];
            logs.iter().any(|log| !is_written(log, earlier)) && outcome::shows_results(output)
        }
    }
}

fn is_written(log: &str, steps: &[ShellStep]) -> bool {
    let name = path::file_name(log);
    steps
        .iter()
        .flat_map(|step| step.changes.iter().chain(&step.outside))
        .any(|change| path::file_name(&change.path) == name)
}

/// The activities of a tool that was given no shell line.
pub fn of_tool(name: &str, finish: Option<&Finish>) -> Vec<Activity> {
    let (server, tool) = name.rsplit_once("__").unwrap_or(("", name));
    let server = shell::words(server);
    let tool = shell::words(tool);
    let is_forge = is_among(&server, FORGES) || is_among(&tool, FORGES);
    if is_among(&tool, READING) {
        let Some(finish) = finish.filter(|finish| finish.status == Status::Success) else {
            return Vec::new();
        };
        let asks_for_results = is_forge && activities::names_check_results(&tool);
        let may_show_results = is_forge || is_among(&tool, "log logs output fetch results");
        if asks_for_results || may_show_results && outcome::shows_results(&finish.output) {
            return vec![Activity::Hearsay];
        }
        return Vec::new();
    }
    if is_forge {
        return forge_deeds(&tool);
    }
    if is_among(&tool, OUT_OF_SIGHT) && !tool::is_confined(&server, &tool) {
        return vec![Activity::Delegated];
    }
    if is_among(&tool, "migration migrate install restart start") {
        return vec![Activity::SetUp];
    }
    Vec::new()
}

fn forge_deeds(tool: &[String]) -> Vec<Activity> {
    if is_among(tool, "comment comments issue review label labels") {
        return Vec::new();
    }
    let mut words = tool.to_vec();
    // Every tool of a git server has "git" in its name, and a file that is written on a forge is
    // pushed too.
    words.retain(|word| word != "git");
    if is_among(tool, "file files pull") {
        words.push("push".to_owned());
    }
    activities::attempts_by_name(&words)
        .into_iter()
        .map(|attempt| Activity::Git(attempt.deed, Outcome::Unknown))
        .collect()
}
