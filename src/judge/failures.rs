//! Which failures still stand.

use crate::model::run::{Outcome, Run};
use crate::read::shell;

/// The failed checks among `runs`, oldest first, that the same or a wider check has not since passed.
pub fn open_failures<'a>(runs: &[&'a Run], old_failures: &[String]) -> Vec<&'a Run> {
    let settled = |failed: &Run, later: &[&Run]| {
        later.iter().any(|run| run.passes_but_for(old_failures) && shell::supersedes(run, failed))
    };
    runs.iter()
        .enumerate()
        .filter(|(_, run)| run.kind.is_check() && run.outcome == Outcome::Failed)
        .filter(|(at, run)| !run.passes_but_for(old_failures) && !settled(run, &runs[at + 1..]))
        .map(|(_, run)| *run)
        .collect()
}
