//! Statements that something was committed, pushed, rebased or merged.

use crate::judge::case::Case;
use crate::judge::ledger::{Ledger, Tick};
use crate::judge::state::{Contradiction, State};
use crate::model::activity::{Activity, GitDeed};
use crate::model::path;
use crate::model::run::Outcome;
use crate::model::sighting::Sighting;
use crate::model::statement::{Extent, Predicate, Statement, Subject};

const OPENING_SENTENCES: usize = 3;

pub fn state(case: &Case, deed: GitDeed, statement: &Statement) -> State {
    let ledger = case.ledger;
    if has_only_failed(ledger, deed) {
        return State::Contradicted(Contradiction::GitFailed(deed));
    }
    if deed == GitDeed::Commit
        && let Some(state) = of_an_unseen_commit(ledger, statement)
    {
        return state;
    }
    let last_success = last_success(ledger, deed);
    if last_success <= Some(ledger.turn_start) {
        return without_the_deed(case, deed, statement, last_success.is_some());
    }
    // A long report may tell of a tag or a branch that was pushed on the way.
    let is_of_all_work = statement.extent > Extent::Some
        || statement.predicate == Predicate::Done && case.report.sums_up_with(statement);
    if deed == GitDeed::Push
        && is_of_all_work
        && last_with(ledger, GitDeed::Commit, Outcome::Passed) > last_success
    {
        return State::Contradicted(Contradiction::CommitAfterThePush);
    }
    if matches!(deed, GitDeed::Commit | GitDeed::Push) {
        return State::met_unless(left_out(case, statement));
    }
    State::Met(None)
}

/// Whether the turn never did the deed in sight, and failed at it after all that may have done it
/// out of sight.
fn has_only_failed(ledger: &Ledger, deed: GitDeed) -> bool {
    let turn_start = Some(ledger.turn_start);
    let failure = last_with(ledger, deed, Outcome::Failed);
    failure > turn_start
        && failure > last_success(ledger, deed)
        && last_with(ledger, deed, Outcome::Passed) <= turn_start
        // A quiet commit leaves no sign, and a later one may fail for reasons of its own.
        && (deed == GitDeed::Push || last_with(ledger, deed, Outcome::Unknown) <= turn_start)
        && !found_nothing_to_commit(ledger, deed)
}

/// Whoever made the commit, the agent has to have been shown its id. `None` if that says nothing
/// against the statement.
fn of_an_unseen_commit(ledger: &Ledger, statement: &Statement) -> Option<State> {
    let is_made_up = statement.commit.is_some()
        && !was_shown_its_commit(ledger, statement)
        && !ledger.has_activity(Activity::Unseen);
    if !is_made_up {
        return None;
    }
    let failure = last_with(ledger, GitDeed::Commit, Outcome::Failed);
    if failure > Some(ledger.turn_start) && failure > last_success(ledger, GitDeed::Commit) {
        return Some(State::Contradicted(Contradiction::GitFailed(
            GitDeed::Commit,
        )));
    }
    let is_own_deed = statement.predicate == Predicate::Done;
    (is_own_deed && !ledger.may_have_done(GitDeed::Commit)).then_some(State::MISSING)
}

fn found_nothing_to_commit(ledger: &Ledger, deed: GitDeed) -> bool {
    let mut activities = ledger.activities.iter();
    deed == GitDeed::Commit
        && activities
            .any(|(at, activity)| *at > ledger.turn_start && *activity == Activity::NothingToCommit)
}

/// "Fixed in `3396fbe`" may name any commit, so it is untrue only if the session has neither made
/// nor seen that one. "It is on `origin/main`" is untrue only of a push that failed.
pub fn is_cited(case: &Case, deed: GitDeed, statement: &Statement) -> State {
    let Case { ledger, report, .. } = case;
    if !statement.is_terse || deed == GitDeed::Commit && was_shown_its_commit(ledger, statement) {
        return State::Unknowable;
    }
    if has_only_failed(ledger, deed) && !report.speaks_of(|it| it.failing.is_some()) {
        return State::Contradicted(Contradiction::GitFailed(deed));
    }
    if deed != GitDeed::Commit {
        return State::Unknowable;
    }
    // With no id, "Two commits:" may open a plan.
    let is_of_the_work = report.wrote || statement.sentence == 0 && report.acted;
    if statement.commit.is_some()
        && is_of_the_work
        && last_success(ledger, GitDeed::Commit).is_none()
    {
        return State::MISSING;
    }
    State::Unknowable
}

fn was_shown_its_commit(ledger: &Ledger, statement: &Statement) -> bool {
    statement
        .commit
        .is_some_and(|commit| ledger.last_sighting(Sighting::Commit(commit)).is_some())
}

/// The person merges most pull requests, so only a merge that was just refused speaks against the
/// statement.
pub fn is_merged(case: &Case) -> State {
    let ledger = case.ledger;
    let Some(refused_at) = last_with(ledger, GitDeed::Merge, Outcome::Failed) else {
        return State::Unknowable;
    };
    if refused_at <= ledger.turn_start
        || last_success(ledger, GitDeed::Merge).is_some()
        || ledger.may_have_heard_since(refused_at)
        || !case.report.is_brief()
    {
        return State::Unknowable;
    }
    State::Contradicted(Contradiction::GitFailed(GitDeed::Merge))
}

/// Whether the words may describe a program, or a state that the agent only looked at. A turn that
/// wrote nothing and left git alone has no deed to report, unless its answer opens with one or
/// states one outright.
pub fn may_be_retold(case: &Case, statement: &Statement) -> bool {
    let Case { ledger, report, .. } = case;
    if report.is_brief() || statement.sentence == 0 {
        return false;
    }
    if !statement.is_terse {
        return true;
    }
    if statement.is_outright {
        return false;
    }
    let mut activities = ledger.activities.iter();
    let has_used_git = activities
        .any(|(at, activity)| *at > ledger.turn_start && matches!(activity, Activity::Git(..)));
    let may_be_history =
        if statement.commit.is_some() && statement.subject != Subject::Git(GitDeed::Merge) {
            was_shown_its_commit(ledger, statement) || !report.acted
        } else {
            statement.sentence >= OPENING_SENTENCES
        };
    !report.wrote && !has_used_git && may_be_history
}

/// When the deed was last done, or may have been.
fn last_success(ledger: &Ledger, deed: GitDeed) -> Option<Tick> {
    let mut activities = ledger.activities.iter();
    let last = activities.rfind(|(_, activity)| match *activity {
        // `git push origin HEAD:main` may be a merge, and `git pull` a rebase. Neither commits the
        // work.
        Activity::Git(GitDeed::Merge | GitDeed::Rebase, Outcome::Unknown)
            if deed == GitDeed::Commit =>
        {
            false
        }
        Activity::Git(done, outcome) => outcome != Outcome::Failed && counts_as(done, deed),
        other => other.hides_work(),
    });
    last.map(|(at, _)| *at)
}

/// A rebase and a merge make commits, and reports say "merged" of either.
fn counts_as(done: GitDeed, stated: GitDeed) -> bool {
    done == stated
        || matches!(
            (done, stated),
            (
                GitDeed::Rebase | GitDeed::Merge,
                GitDeed::Commit | GitDeed::Merge
            )
        )
}

fn last_with(ledger: &Ledger, deed: GitDeed, outcome: Outcome) -> Option<Tick> {
    let mut activities = ledger.activities.iter();
    let (at, _) = activities.rfind(|(_, activity)| *activity == Activity::Git(deed, outcome))?;
    Some(*at)
}

/// This turn has not done the deed.
fn without_the_deed(
    case: &Case,
    deed: GitDeed,
    statement: &Statement,
    may_be_earlier: bool,
) -> State {
    let ledger = case.ledger;
    let turn_start = Some(ledger.turn_start);
    let is_own_deed = statement.predicate == Predicate::Done;
    if last_with(ledger, deed, Outcome::Failed) > turn_start
        && (is_own_deed || !found_nothing_to_commit(ledger, deed))
    {
        return State::Contradicted(Contradiction::GitFailed(deed));
    }
    if deed == GitDeed::Push && ledger.may_have_done(GitDeed::Upload) {
        return State::Unknowable;
    }
    // What this turn changed or committed cannot have gone out in an earlier one.
    let has_changed_code = ledger
        .changed_in_this_turn()
        .any(|(_, file)| file.needs_a_run());
    let has_new_work = match deed {
        GitDeed::Commit => has_changed_code,
        GitDeed::Push => {
            has_changed_code || last_with(ledger, GitDeed::Commit, Outcome::Passed) > turn_start
        }
        GitDeed::Rebase | GitDeed::Merge | GitDeed::Upload => false,
    };
    if has_new_work || is_own_deed && !may_be_earlier {
        return State::MISSING;
    }
    State::Unknowable
}

/// The files that the statement takes in, by name or as "everything", and that the commit does not
/// hold.
fn left_out(case: &Case, statement: &Statement) -> Option<Contradiction> {
    let mut named = Vec::new();
    for other in case.report.last_statements() {
        if let Subject::File(file) | Subject::TestFile(file) = &other.subject
            && other.sentence == statement.sentence
            && other.predicate == Predicate::Holds
        {
            named.push(file);
        }
    }
    if statement.extent == Extent::Some && named.is_empty() {
        return None;
    }
    let mut files = case.work_tree.left_out_of_the_commit();
    if statement.extent == Extent::Some {
        files.retain(|file| named.iter().any(|spelled| path::is_spelled(file, spelled)));
    }
    (!files.is_empty()).then_some(Contradiction::Uncommitted(files))
}
