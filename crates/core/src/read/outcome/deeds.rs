//! What came of a commit, a push, a rebase or a merge. Where a pipe hides the status, git's own
//! words tell.

use super::flow::PossibleOutcomes;
use super::pattern;
use crate::model::activity::{GitDeed, Stash};
use crate::model::run::Outcome;
use crate::model::table;
use crate::read::shell::activities::{Certainty, DEED_NAMES, GitAttempt};
use crate::read::shell::{ShellPlan, ShellStep};

const TABLES: &str = include_str!("deeds.txt");

const OUTCOMES: &[(&str, Outcome)] = &[("passed", Outcome::Passed), ("failed", Outcome::Failed)];
const SIGNS: &[(GitDeed, Outcome, &str)] = table::rows!(TABLES, "signs", |deed, outcome, text| (
    table::choose(deed, DEED_NAMES),
    table::choose(outcome, OUTCOMES),
    text
));

/// The deeds of the step at `at`. `lines` are those that it can have printed.
pub fn read(
    plan: &ShellPlan,
    at: usize,
    possible: &[PossibleOutcomes],
    lines: &[&str],
) -> Vec<(GitDeed, Outcome)> {
    let step = &plan.steps[at];
    let has_run = possible[at].may_have_run();
    let mut deeds = Vec::new();
    for attempt in &step.git_attempts {
        let outcome = outcome_of(plan, step, attempt.deed, possible[at], lines);
        match attempt.certainty {
            // In `git push || git push -u origin x`, the second push is skipped because the first
            // one worked.
            Certainty::Does if !has_run && may_be_done_before(plan, at, possible, attempt) => {}
            Certainty::Does => deeds.push((attempt.deed, outcome)),
            Certainty::Shows if outcome != Outcome::Failed => deeds.push((attempt.deed, outcome)),
            Certainty::May if has_run && !deeds_failed(&deeds) => {
                deeds.push((attempt.deed, Outcome::Unknown));
            }
            Certainty::Shows | Certainty::May => {}
        }
    }
    if has_run && (step.behavior.opaque || !deeds.is_empty()) {
        deeds.extend(unannounced(plan, lines));
    }
    deeds
}

/// Whether the step is a commit, and git says that there was nothing to put into it.
pub fn found_nothing(step: &ShellStep, lines: &[&str]) -> bool {
    let mut attempts = step.git_attempts.iter();
    attempts.any(|attempt| attempt.deed == GitDeed::Commit)
        && lines.iter().any(|line| tells_of_no_changes(line))
}

/// "nothing to commit", "no changes added to commit"
fn tells_of_no_changes(line: &str) -> bool {
    line.starts_with("no") && shows(GitDeed::Commit, Outcome::Failed, &[line])
}

/// What the step did with the stash, unless git says that there was nothing to stash or to bring
/// back.
pub fn stash(step: &ShellStep, lines: &[&str]) -> Option<Stash> {
    let stash = step.behavior.stash?;
    let refusal = match stash {
        Stash::All | Stash::Part => "No local changes to save",
        Stash::Back => "No stash entries found",
    };
    if lines.iter().any(|line| line.starts_with(refusal)) {
        return None;
    }
    Some(stash)
}

fn deeds_failed(deeds: &[(GitDeed, Outcome)]) -> bool {
    deeds.iter().any(|(_, outcome)| *outcome == Outcome::Failed)
}

fn may_be_done_before(
    plan: &ShellPlan,
    at: usize,
    possible: &[PossibleOutcomes],
    attempt: &GitAttempt,
) -> bool {
    (0..at)
        .any(|earlier| possible[earlier].pass && plan.steps[earlier].git_attempts.contains(attempt))
}

fn outcome_of(
    plan: &ShellPlan,
    step: &ShellStep,
    deed: GitDeed,
    possible: PossibleOutcomes,
    lines: &[&str],
) -> Outcome {
    if possible.pass && !possible.fail && !possible.skip && !plan.broken && !step.background {
        return Outcome::Passed;
    }
    let is_done = shows(deed, Outcome::Passed, lines);
    // `git status` also says "nothing to commit" or "no changes added", and says it just when the
    // commit has worked.
    let mut own_lines = lines.to_vec();
    if plan.steps.iter().any(is_git_status) {
        own_lines.retain(|line| !tells_of_no_changes(line));
    }
    let is_refused = shows(deed, Outcome::Failed, &own_lines);
    if !possible.pass {
        // gh merges on the server first, and may then fail to tidy up the local branch.
        let may_have_merged = step.program == "gh" && possible.fail && !is_refused;
        let is_done_in_part = possible.fail && is_done && !is_refused;
        if may_have_merged || is_done_in_part || plan.broken {
            return Outcome::Unknown;
        }
        return Outcome::Failed;
    }
    match (is_done, is_refused) {
        (true, false) => Outcome::Passed,
        (false, true) => Outcome::Failed,
        _ => Outcome::Unknown,
    }
}

fn is_git_status(step: &ShellStep) -> bool {
    step.program == "git"
        && step.git_attempts.is_empty()
        && step
            .command
            .split(' ')
            .any(|word| word == "status" || word == "stash")
}

fn shows(deed: GitDeed, outcome: Outcome, lines: &[&str]) -> bool {
    if (deed, outcome) == (GitDeed::Commit, Outcome::Passed) {
        return lines.iter().any(|line| commit_subject(line).is_some());
    }
    SIGNS
        .iter()
        .filter(|sign| (sign.0, sign.1) == (deed, outcome))
        .any(|(.., wanted)| {
            lines
                .iter()
                .any(|line| pattern::find(wanted, line).is_some() && !is_fetched_ref(line))
        })
}

/// A fetch lists the refs that it moved just as a push does.
fn is_fetched_ref(line: &str) -> bool {
    ["-> origin/", "-> upstream/", "-> FETCH_HEAD"]
        .iter()
        .any(|target| line.contains(target))
}

/// The subject in git's report of a new commit: `[main 3396fbe] Fix the tax`.
fn commit_subject(line: &str) -> Option<&str> {
    let (head, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, id) = head.rsplit_once(' ')?;
    let is_id = id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then_some(subject)
}

/// Deeds that only the output shows: a script's, a hook's, or the merge that a commit concludes.
fn unannounced(plan: &ShellPlan, lines: &[&str]) -> Vec<(GitDeed, Outcome)> {
    let subjects: Vec<&str> = lines
        .iter()
        .filter_map(|line| commit_subject(line))
        .collect();
    let names_a_remote = lines.iter().any(|line| line.starts_with("To "));
    let shown = [
        (GitDeed::Commit, !subjects.is_empty()),
        (
            GitDeed::Push,
            names_a_remote && shows(GitDeed::Push, Outcome::Passed, lines),
        ),
        (
            GitDeed::Merge,
            subjects.iter().any(|subject| subject.starts_with("Merge ")),
        ),
    ];
    let mut deeds = Vec::new();
    for (deed, is_shown) in shown {
        let mut attempts = plan.steps.iter().flat_map(|step| &step.git_attempts);
        if is_shown && !attempts.any(|attempt| attempt.deed == deed) {
            deeds.push((deed, Outcome::Unknown));
        }
    }
    deeds
}
