//! The command to ask for when a report is not backed.

use super::{Finding, is_about_tests, reach};
use crate::model::run::{Doubt, Run, RunKind};
use crate::model::settings::Settings;
use crate::model::turn::EventKind;
use crate::read::turn::Turn;

#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    /// Something that ran in the turn.
    Repeat(Run),
    /// A command line for the project's root.
    Command(String),
    /// Nothing is known of the project's checks.
    Unknown,
}

pub fn next(finding: &Finding, turn: &Turn, settings: &Settings) -> Next {
    let is_repeatable = |run: &&Run| {
        !matches!(run.doubt, Some(Doubt::NotStarted | Doubt::NoTests))
            && finding.files.iter().any(|file| reach::reaches(run, file))
    };
    let own = finding.run.as_ref().filter(is_repeatable);
    let checks =
        || settings.checks.iter().filter(|check| finding.files.iter().any(|file| check.covers(file)));
    let configured = || checks().find(|check| check.required).or_else(|| checks().next());
    let seen = || {
        let runs = turn.events.iter().filter_map(|event| match &event.kind {
            EventKind::Run(run) if run.kind.is_check() => Some(run),
            _ => None,
        });
        let fits = |run: &&Run| run.kind == RunKind::Test || !is_about_tests(&finding.claim);
        runs.filter(is_repeatable).filter(fits).max_by_key(|run| run.kind == RunKind::Test)
    };
    if let Some(run) = own {
        Next::Repeat(run.clone())
    } else if let Some(check) = configured() {
        Next::Command(check.run.clone())
    } else {
        seen().cloned().map_or(Next::Unknown, Next::Repeat)
    }
}
