//! What `gh` shows of the project's CI. Its exit status is no guide: `gh run view` exits 0 for a
//! failed run.

use std::collections::{BTreeMap, BTreeSet};

use super::RunVerdict;
use crate::model::ci::WorkflowRun;
use crate::model::run::{Doubt, Outcome};
use crate::read::ci_service;
use crate::read::shell::{ShellStep, Shown, has};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum JobState {
    Skipped,
    Passed,
    Pending,
    Failed,
}

fn state(word: &str) -> Option<JobState> {
    let word = word.trim_matches(['\'', '"', ',', ' ']).to_lowercase();
    let states = [
        ("skipping skipped neutral", JobState::Skipped),
        ("pass success ✓", JobState::Passed),
        (
            "pending queued in_progress waiting requested expected action_required stale cancel cancelled *",
            JobState::Pending,
        ),
        (
            "fail failure error timed_out startup_failure x",
            JobState::Failed,
        ),
    ];
    states
        .into_iter()
        .find(|(words, _)| has(words, &word))
        .map(|(_, state)| state)
}

/// The state of the whole workflow run, which stands for all of its jobs.
fn run_state(line: &str) -> Option<JobState> {
    if line.contains("completed with '") {
        return state(line.rsplit(' ').next()?);
    }
    if !line.contains(" · ") {
        return None;
    }
    mark(line)
}

/// The state that opens the line of a run, a job or a step.
fn mark(line: &str) -> Option<JobState> {
    let (first, _) = line.split_once(' ')?;
    if first.chars().count() != 1 {
        return None;
    }
    state(first)
}

/// A row in the table of `gh pr checks`. Jobs of two workflows can share a name, but not a link.
struct CheckRow<'a> {
    name: &'a str,
    link: &'a str,
    state: JobState,
}

fn check_row(line: &str) -> Option<CheckRow<'_>> {
    let mut cells = line.split('\t');
    let name = cells.next()?;
    let word = cells.next()?;
    let _elapsed = cells.next()?;
    if state(name).is_some() {
        return None;
    }
    Some(CheckRow {
        name,
        link: cells.next().unwrap_or_default(),
        state: state(word)?,
    })
}

fn check_rows<'a>(lines: &[&'a str]) -> Vec<CheckRow<'a>> {
    lines.iter().filter_map(|line| check_row(line)).collect()
}

/// Whether the output is the table of `gh pr checks`, filtered by nothing but `head` or `tail`.
pub fn shows_rows_of_checks(step: &ShellStep, output: &str) -> bool {
    matches!(step.view.shown, Shown::All | Shown::Tail)
        && output.lines().any(|line| check_row(line).is_some())
}

/// The state of each job, by its name and link. A watcher prints the table again and again, so the
/// last word on each job counts.
fn last_states<'a>(
    step: &ShellStep,
    rows: &[CheckRow<'a>],
) -> BTreeMap<(&'a str, &'a str), JobState> {
    let is_watched = step.command.contains("--watch");
    let mut last = BTreeMap::new();
    for row in rows {
        // A job gets its link when it starts.
        if is_watched {
            last.retain(|(name, _), state| *name != row.name || *state != JobState::Pending);
        }
        last.insert((row.name, row.link), row.state);
    }
    last
}

/// Whether the filters can have dropped a check that did not pass. Failed checks come first in the
/// table.
fn may_lack_a_check(step: &ShellStep, rows: &[CheckRow], lines: &[&str]) -> bool {
    let view = &step.view;
    let count = if rows.is_empty() {
        lines.len()
    } else {
        rows.len()
    };
    let shows_a_whole_table = rows.split_first().is_some_and(|(first, later)| {
        later
            .iter()
            .any(|row| row.name == first.name && row.link == first.link)
    });
    let is_cut = view.head.is_some_and(|limit| count >= limit)
        || view.tail.is_some_and(|limit| count >= limit) && !shows_a_whole_table;
    match &view.shown {
        Shown::All | Shown::Tail => is_cut,
        Shown::Matches(search) => is_cut || !search.finds("unit\tfail\t9s"),
        // `jq` and `awk` pick columns more often than rows.
        Shown::Some => is_cut,
        Shown::Count(_) | Shown::Nothing => true,
    }
}

/// The states in JSON, or in what `--jq` has left of it.
fn fields(line: &str) -> impl Iterator<Item = JobState> {
    let is_bare = line.len() <= 60 || line.contains('"');
    let words = line.split([':', ',', ' ', '\t', '=', '{', '}', '[', ']']);
    words
        .filter(move |word| is_bare && word.len() > 3)
        .filter_map(state)
}

/// `succeeded` is what is known of the command's own status.
pub fn verdict(step: &ShellStep, lines: &[&str], succeeded: Option<bool>) -> RunVerdict {
    let command = &step.command;
    let rows = check_rows(lines);
    let is_json = command.contains("--json");
    let of_the_run = lines.iter().rev().find_map(|line| run_state(line));
    let shown = match of_the_run {
        Some(state) => Some(state),
        None if is_json => lines.iter().flat_map(|line| fields(line)).max(),
        None => last_states(step, &rows).into_values().max(),
    };
    // `gh run view --exit-status` exits 0 for a run that is still going.
    let tells_by_status = command.contains(" watch") && command.contains("--exit-status")
        || command.contains(" checks") && !is_json;
    match shown {
        Some(JobState::Failed) => Ok(Outcome::Failed),
        Some(JobState::Skipped) => Err(Doubt::NoTests),
        _ if tells_by_status && succeeded == Some(true) => Ok(Outcome::Passed),
        Some(JobState::Pending) => Err(Doubt::Unfinished),
        Some(JobState::Passed) if of_the_run.is_some() || !may_lack_a_check(step, &rows, lines) => {
            Ok(Outcome::Passed)
        }
        None if step.view.shown == Shown::Tail && has_only_passed_jobs(lines) => {
            Ok(Outcome::Passed)
        }
        None if command.contains(" watch")
            && step.view.shown == Shown::Tail
            && ends_without_annotations(lines) =>
        {
            Ok(Outcome::Passed)
        }
        Some(JobState::Passed) | None => Err(Doubt::Hidden),
    }
}

/// Whether the last list of jobs is shown from its heading on, and has only ticks.
fn has_only_passed_jobs(lines: &[&str]) -> bool {
    let Some(heading) = lines.iter().rposition(|line| *line == "JOBS") else {
        return false;
    };
    has_only_ticks(&lines[heading..])
}

fn has_only_ticks(lines: &[&str]) -> bool {
    lines.iter().filter_map(|line| mark(line)).max() == Some(JobState::Passed)
}

/// A watch ends with the run. A job that failed or was cancelled leaves an annotation, and `gh`
/// prints those below the last job's last step.
fn ends_without_annotations(lines: &[&str]) -> bool {
    let last = lines.iter().rfind(|line| !line.is_empty());
    last == Some(&"✓ Complete job") && has_only_ticks(lines)
}

/// What the output says of the workflow run: its commit, its ref and its age.
pub fn workflow_run(step: &ShellStep, output: &str, lines: &[&str]) -> WorkflowRun {
    let commit = json_text(output, &["headSha", "headRefOid"])
        .filter(|sha| sha.len() >= 7 && sha.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let reference = json_text(output, &["headBranch", "headRefName"])
        .or_else(|| lines.iter().rev().find_map(|line| reference_in(line)));
    // A pull request has a number and an age too, and they are not those of its checks.
    let mut number = None;
    let mut created = None;
    if let Some(rest) = step.command.strip_prefix("gh run ") {
        number = rest.split(' ').find_map(|word| word.parse().ok());
        created = json_text(output, &["startedAt", "createdAt"]);
    }
    WorkflowRun {
        number,
        commit: commit.map(str::to_owned),
        reference: reference.map(str::to_owned),
        age: lines.iter().rev().find_map(|line| age_in(line)),
        created: created.and_then(|time| time.parse().ok()),
        not_green: services_not_green(step, lines),
    }
}

fn services_not_green(step: &ShellStep, lines: &[&str]) -> Vec<String> {
    let rows = check_rows(lines);
    let mut services = BTreeSet::new();
    for ((name, link), state) in last_states(step, &rows) {
        if state <= JobState::Passed {
            continue;
        }
        if link.is_empty() {
            return Vec::new();
        }
        let named = [link, name]
            .into_iter()
            .flat_map(ci_service::named_in)
            .next();
        services.insert(named.unwrap_or_else(|| "other".to_owned()));
    }
    services.into_iter().collect()
}

/// The value of the first of these keys that the output has.
fn json_text<'a>(output: &'a str, keys: &[&str]) -> Option<&'a str> {
    let (_, after) = keys
        .iter()
        .find_map(|key| output.split_once(&format!("\"{key}\":")))?;
    after.trim_start().strip_prefix('"')?.split('"').next()
}

/// The `main` of `✓ main CI · 4412`.
fn reference_in(line: &str) -> Option<&str> {
    let (title, number) = line.rsplit_once(" · ")?;
    number.parse::<u64>().ok()?;
    match title.split(' ').collect::<Vec<_>>()[..] {
        [mark, reference, _, ..] if state(mark).is_some() => Some(reference),
        _ => None,
    }
}

/// The seconds in `Triggered via push about 9 hours ago`.
fn age_in(line: &str) -> Option<i64> {
    const UNITS: [(&str, i64); 5] = [
        ("minute", 60),
        ("hour", 3600),
        ("day", 86_400),
        ("month", 28 * 86_400),
        ("year", 365 * 86_400),
    ];
    let mut words = line
        .strip_prefix("Triggered via ")?
        .strip_suffix(" ago")?
        .rsplit(' ');
    let unit = words.next()?.trim_end_matches('s');
    let (_, seconds) = UNITS.iter().find(|(name, _)| *name == unit)?;
    let count = match words.next()? {
        "a" | "an" if line.contains("less than") => 0,
        "a" | "an" => 1,
        digits => digits.parse::<u16>().ok()?,
    };
    Some(i64::from(count) * seconds)
}
