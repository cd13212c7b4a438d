//! Which failed checks still stand.

use crate::model::old_failures::OldFailures;
use crate::model::run::{Outcome, Run, RunKind};
use crate::read::shell::{self, reach};

/// The failed checks among `runs`, oldest first, that have not since passed.
pub fn open_failures<'a>(runs: &[&'a Run], old_failures: &OldFailures) -> Vec<&'a Run> {
    let mut open = Vec::new();
    for (at, run) in runs.iter().enumerate() {
        if !run.kind.is_check()
            || run.outcome != Outcome::Failed
            || run.passes_but_for(old_failures)
        {
            continue;
        }
        let mut later = runs[at + 1..].iter();
        if !later.any(|later| later.passes_but_for(old_failures) && repeats(later, run)) {
            open.push(*run);
        }
    }
    open
}

/// Whether `later` is the same check as `failed` or a wider one, or picks each of the tests that
/// failed.
pub fn repeats(later: &Run, failed: &Run) -> bool {
    let picks_each_failure = later.kind == RunKind::Test
        && !failed.failures.is_empty()
        && failed
            .failures
            .iter()
            .all(|test| reach::picks_test(later, test));
    picks_each_failure || shell::supersedes(later, failed)
}
