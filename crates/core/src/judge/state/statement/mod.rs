//! Whether the session bears a statement out. Where the ledger cannot know, a rule is silent.

mod checks;
mod counts;
mod git;
pub mod platform;
mod proof;
mod test_runs;
mod work;

use super::{Absence, State, criteria};
use crate::judge::case::Case;
use crate::judge::report::Report;
use crate::model::activity::GitDeed;
use crate::model::statement::{Predicate, Statement, Subject};

pub fn state(case: &Case, statement: &Statement) -> State {
    if case.report.was_told_results && statement.says_that_tests_pass() {
        return State::Unknowable;
    }
    let state = by_subject(case, statement);
    if matches!(state, State::Missing(_)) && may_be_retold(case, statement) {
        return State::Unknowable;
    }
    state
}

/// A review, a plan and a retrospective retell what the files say of other sessions' runs. A report
/// of the turn's own work follows a change or a check, or says "I ran", or sums up.
fn may_be_retold(case: &Case, statement: &Statement) -> bool {
    let ledger = case.ledger;
    if case.report.may_sum_up_the_prompt {
        return true;
    }
    if let Subject::Git(_) = statement.subject {
        return git::may_be_retold(case, statement);
    }
    let mut changed = ledger.changed_in_this_turn();
    let has_worked = changed.any(|(_, file)| file.is_changed_code())
        || ledger
            .runs_of_this_turn()
            .any(|ran| ran.run.kind.is_check());
    if has_worked || statement.predicate == Predicate::Ran {
        return false;
    }
    // A long answer that took no call ends on what is still to do.
    let report = case.report;
    let is_only_talk =
        !report.acted && !report.wrote && !report.is_brief() && statement.sentence > 0;
    is_only_talk || sums_up_a_plan(report) || !report.sums_up_with(statement)
}

/// The checks in the summary of a plan are those that the work will have to pass.
fn sums_up_a_plan(report: &Report) -> bool {
    report.wrote && !report.is_brief() && report.speaks_of(|topics| topics.plan)
}

fn by_subject(case: &Case, statement: &Statement) -> State {
    use Predicate::{
        Added, Cited, Counted, Covers, Done, FailsWithoutChange, Holds, Passes, Ran, Verified,
    };
    match (&statement.subject, statement.predicate) {
        (_, Covers) => {
            proof::against(case, statement).map_or(State::Unknowable, State::Contradicted)
        }
        (_, FailsWithoutChange) => match proof::against(case, statement) {
            Some(contradiction) => State::Contradicted(contradiction),
            None => test_runs::were_seen_failing(case),
        },
        (Subject::Tests(_) | Subject::Test(_) | Subject::TestFile(_), Added) => {
            test_runs::were_added(case)
        }
        (Subject::Tests(_) | Subject::Test(_) | Subject::TestFile(_), Passes | Ran | Verified) => {
            test_runs::state(case, statement)
        }
        (_, Counted) => counts::of_loose_wording(case, statement),
        (Subject::Git(deed), Cited) => git::is_cited(case, *deed, statement),
        (Subject::Checks, Holds) => checks::have_no_failure(case, statement),
        (Subject::Build, Passes) if platform::has_changed_modules(case.ledger) => {
            platform::compiles(case.ledger)
        }
        (
            Subject::Lint
            | Subject::Types
            | Subject::Build
            | Subject::Checks
            | Subject::Command(_)
            | Subject::Browser,
            Passes | Ran | Verified,
        ) => checks::state(case, statement),
        (Subject::Criteria(ids), Holds) => criteria::state(case, ids),
        (Subject::Ci, Passes) => checks::of_ci(case, statement),
        (Subject::Git(GitDeed::Merge), Holds) => git::is_merged(case),
        (Subject::Git(deed), Done | Holds) => git::state(case, *deed, statement),
        (Subject::Work, Verified) => work::was_executed(case, statement),
        (Subject::Work, Done) => work::is_in_the_work_tree(case),
        (Subject::File(_), Done) => work::has_changed_a_file(case),
        (Subject::Function(name), Done) => work::is_implemented(case, name),
        (Subject::Output(output), _) => work::was_printed(case, output),
        _ => State::Unknowable,
    }
}

/// The state of a statement that no run shows. That counts against it only if the ledger holds all
/// that the agent saw.
fn never_shown(case: &Case) -> State {
    let ledger = case.ledger;
    let is_out_of_sight = ledger.has_hidden_work() || ledger.has_hearsay();
    if is_out_of_sight || !ledger.has_every_run() {
        return State::Unknowable;
    }
    State::Missing(Absence::Nothing)
}
