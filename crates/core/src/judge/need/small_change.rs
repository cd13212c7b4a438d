//! A change so small that its lack of a run is told to the person, and not sent back.

use crate::judge::case::Case;
use crate::model::change::{EditSize, Kind};
use crate::model::own_test::OwnTest;
use crate::model::run::Outcome;
use crate::model::settings::{FullChecks, Mode};
use crate::model::statement::Predicate;
use crate::read::file_kind;
use crate::read::shell::reach;

/// Whether the turn's change to `files` is small, is only called done, and has neither passed nor
/// failed.
pub fn is_small(case: &Case, files: &[String]) -> bool {
    let Case {
        ledger,
        report,
        settings,
        ..
    } = case;
    let is_on = settings.gate.small_change > 0
        && settings.gate.full_checks == FullChecks::Off
        && case.mode != Mode::Strict;
    if !is_on || report.answers_a_complaint {
        return false;
    }
    let is_untried = case
        .evidence_for(files)
        .fresh
        .iter()
        .all(|run| run.outcome == Outcome::Unknown);
    if is_untried && is_a_last_touch(case) {
        return true;
    }
    if report
        .last_statements()
        .iter()
        .any(|it| it.predicate == Predicate::Verified)
    {
        return false;
    }
    let changes_existing_files = files.iter().all(|path| {
        let file = &ledger.files[path];
        ledger.is_of_this_turn(file)
            && (file.origin.is_some() || file.first_changed_at <= ledger.turn_start)
    });
    changes_existing_files
        && is_untried
        && (files.iter().all(|path| file_kind::holds_no_logic(path)) || follows_real_work(case))
        && has_few_lines(case)
        && !files.iter().any(|path| has_close_tests(case, path))
}

/// The turn's change passed a check, and then only a few lines of a workflow or of a release's
/// settings changed.
fn is_a_last_touch(case: &Case) -> bool {
    let ledger = case.ledger;
    let passes = ledger
        .runs_of_this_turn()
        .filter(|ran| ran.run.kind.is_check() && ran.run.outcome == Outcome::Passed);
    let Some(last) = passes.last() else {
        return false;
    };
    let changed: Vec<&String> = ledger.changed_since(last).collect();
    !changed.is_empty()
        && changed.iter().all(|file| reach::is_beyond(&last.run, file))
        && case
            .report
            .size_of_the_last_edits
            .is_some_and(|size| size.lines <= case.settings.gate.small_change)
}

fn has_close_tests(case: &Case, file: &str) -> bool {
    case.work_tree.own_tests(file).iter().any(OwnTest::is_close)
}

/// The first change of a session to real code always needs its run.
fn follows_real_work(case: &Case) -> bool {
    let ledger = case.ledger;
    ledger.files.iter().any(|(path, file)| {
        file.kind != Kind::Text
            && file.first_changed_at <= ledger.turn_start
            && !file_kind::holds_no_logic(path)
    })
}

/// The edits count a line as often as it is edited, and the work tree counts what earlier turns
/// left pending. So either may be too large, and neither is too small.
fn has_few_lines(case: &Case) -> bool {
    let fits = |size: EditSize| {
        size.lines <= case.settings.gate.small_change && !size.changes_dependencies
    };
    case.report.size_of_the_edits.is_some_and(fits)
        || case.work_tree.size_of_the_change().is_some_and(fits)
}
