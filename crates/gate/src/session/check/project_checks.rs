//! Runs the project's configured checks, and leaves their receipts.

use anyhow::Result;
use harness_core::judge;
use harness_core::model::event::{Event, Receipt};
use harness_core::model::old_failures::NO_OLD_FAILURES;
use harness_core::model::progress::Progress;
use harness_core::model::settings::Check;
use harness_core::read::file_kind;
use harness_core::read::shell::CheckMatcher;

use crate::check::commands::{self, CommandResult};
use crate::check::subject::CheckSubject;
use crate::session::Session;

/// Runs each configured check that the subject reaches into, unless it has passed at this content
/// already.
pub fn run(
    subject: &CheckSubject,
    mut session: Option<&mut Session>,
    progress: &dyn Progress,
) -> Result<Vec<CommandResult>> {
    let mut checked = Vec::new();
    for check in subject
        .settings
        .checks
        .iter()
        .filter(|check| reaches_into(subject, check))
    {
        if session
            .as_deref()
            .is_some_and(|session| has_passed(session, check))
        {
            checked.push(CommandResult::earlier(check));
        } else {
            checked.push(run_and_record(
                check,
                subject,
                session.as_deref_mut(),
                progress,
            )?);
        }
    }
    Ok(checked)
}

fn reaches_into(subject: &CheckSubject, check: &Check) -> bool {
    subject
        .changes
        .iter()
        .any(|change| change.needs_a_run() && check.covers(&change.path))
        || subject
            .whole
            .iter()
            .any(|file| file_kind::is_code(file) && check.covers(file))
}

fn has_passed(session: &Session, check: &Check) -> bool {
    let ledger = session.ledger_now();
    ledger.applies(check)
        && judge::has_passed(&ledger, check, &NO_OLD_FAILURES, &CheckMatcher::default())
}

/// Runs a command and, in a session, leaves a receipt for the content that it started on.
fn run_and_record(
    check: &Check,
    subject: &CheckSubject,
    session: Option<&mut Session>,
    progress: &dyn Progress,
) -> Result<CommandResult> {
    progress.stage(&check.name, 0);
    let Some(session) = session.filter(|session| session.is_watched()) else {
        return commands::run(check, subject.root, subject.settings, &NO_OLD_FAILURES);
    };
    let files = session.content_now();
    let checked = commands::run(
        session.unmasked(check),
        subject.root,
        subject.settings,
        &session.ledger().old_failures,
    )?;
    let receipt = Receipt::on(files, checked.run.iter().cloned().collect());
    session
        .journal
        .append(None, vec![Event::Receipt(receipt)])?;
    Ok(checked)
}
