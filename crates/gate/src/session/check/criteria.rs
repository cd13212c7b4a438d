//! The accepted contract's part in `harness check`.

use std::path::Path;

use anyhow::Result;
use harness_core::model::event::{Event, Receipt};
use harness_core::model::messages::english;
use harness_core::model::progress::Progress;
use harness_core::model::run::Run;
use harness_core::model::settings::Check;
use harness_core::read::contract::trial;
use harness_core::read::shell;

use crate::check::checker::LayerOutcome;
use crate::check::commands::{self, CommandResult, CommandVerdict};
use crate::check::evidence::proof;
use crate::session::{Kit, Session, contract};

#[derive(Default)]
pub struct CriteriaResults {
    pub checks: Vec<CommandResult>,
    /// The records of the criteria that no command proves, and a warning for each that was met and
    /// fails now.
    pub outcome: LayerOutcome,
}

/// Runs every criterion, since one may rest on a server or a document, which no receipt covers.
pub fn run(
    kit: Kit,
    root: &Path,
    session: Option<&mut Session>,
    progress: &dyn Progress,
) -> Result<CriteriaResults> {
    let Some(session) = session else {
        let terminal = contract::terminal(kit, root)?;
        return if contract::stands(&terminal) {
            try_all(&terminal, progress)
        } else {
            Ok(CriteriaResults::default())
        };
    };
    contract::take_over(session, |session| !session.pending().is_empty())?;
    let files = session.content_now();
    let mut tried = try_all(session, progress)?;
    let has_ended = session.ledger().met_contract().is_some();
    let mut trials = Vec::new();
    let mut runs = Vec::new();
    let contract = session.ledger().tracked_contract();
    let accepted = contract.iter().flat_map(|contract| contract.runnable());
    for ((criterion, command), checked) in accepted.zip(&tried.checks) {
        let passed = checked.verdict == CommandVerdict::Passed;
        trials.push(trial::result(command, passed));
        if has_ended && !passed {
            tried
                .outcome
                .warnings
                .push(english!("warning.relapse", id = criterion.id, command));
        }
        // A criterion that exercises the code is a run like any other. Its failure is told once, as
        // the criterion's.
        if passed
            && !has_ended
            && let Some(run) = &checked.run
            && let Some(kind) = shell::kind_of(command)
        {
            runs.push(Run {
                kind,
                ..run.clone()
            });
        }
    }
    let mut events = Vec::new();
    if !trials.is_empty() {
        events.push(Event::Trial(Receipt::on(files.clone(), trials)));
    }
    if !runs.is_empty() {
        events.push(Event::Receipt(Receipt::on(files, runs)));
    }
    session.journal.append(None, events)?;
    // Later work may change on purpose what an ended contract asked for, so its criteria fail no
    // check.
    if has_ended {
        tried.checks.clear();
    }
    Ok(tried)
}

fn try_all(session: &Session, progress: &dyn Progress) -> Result<CriteriaResults> {
    let mut checks = Vec::new();
    for (criterion, command) in contract::commands(session) {
        progress.stage(&criterion.id, 0);
        let limit = Check::default().timeout;
        checks.push(commands::run_criterion(
            &criterion.id,
            &command,
            limit,
            &session.root,
            session.settings(),
        )?);
    }
    let outcome = LayerOutcome {
        records: proof::criteria_unproven(&session.ledger_now()),
        ..LayerOutcome::default()
    };
    Ok(CriteriaResults { checks, outcome })
}
