//! `harness contract`: validates a sprint contract, and binds it to a session.

use std::path::Path;

use anyhow::{Context, Result};
use harness_core::model::accepted::{Accepted, Agreed};
use harness_core::model::event::{Event, Receipt};
use harness_core::model::finding::Severity;
use harness_core::model::progress::Progress;
use harness_core::model::refusal::refusal;
use harness_core::model::{path, text};
use harness_core::read::change::Content;
use harness_core::read::contract::{Contract, ContractFault, WHOLE, document, trial};
use harness_gate::check::commands::{self, CommandResult, CommandVerdict};
use harness_gate::session::{Kit, Session, contract as binding};
use harness_gate::sys::{files, project};
use jiff::Timestamp;

use super::flow::flows;
use super::flow::slot::REVIEW;

pub struct ValidatedContract {
    bytes: Vec<u8>,
    pub contract: Contract,
    pub faults: Vec<ContractFault>,
}

impl ValidatedContract {
    pub fn is_valid(&self) -> bool {
        self.faults
            .iter()
            .all(|fault| fault.severity != Severity::Error)
    }
}

pub struct Acceptance {
    /// `None` in a plain terminal, where the contract waits for the next session that changes code.
    pub session: Option<String>,
    pub tried: Vec<CommandResult>,
    pub replaces: Vec<String>,
}

pub fn judge(file: &Path) -> Result<ValidatedContract> {
    let bytes = files::read(file)?.ok_or_else(|| {
        refusal(
            format!("there is no contract at {}", file.display()),
            "`harness contract --help` shows one",
        )
    })?;
    let (contract, faults) = match document::parse(&text::decode(&bytes)) {
        Ok((contract, faults)) => {
            let faults = [contract.faults(), faults].concat();
            (contract, faults)
        }
        Err(error) => (
            Contract::default(),
            vec![ContractFault::error(WHOLE, "", format!("{error:#}"))],
        ),
    };
    Ok(ValidatedContract {
        bytes,
        contract,
        faults,
    })
}

/// Runs the criteria of a valid contract and records it. What the runs show is added to its faults.
pub fn accept(
    kit: Kit,
    validated: &mut ValidatedContract,
    file: &Path,
    named: Option<&str>,
    timeout: u64,
    progress: &dyn Progress,
) -> Result<Acceptance> {
    let in_session = named.is_some() || kit.host.current_session().is_some();
    let mut session = if in_session {
        Session::find(kit, named)?.context("there is no session")?
    } else {
        binding::terminal(kit, &project::root_for_terminal()?)?
    };
    let earlier = session.ledger().contract.clone();
    let files = session.content_now();
    let mut criteria = validated.contract.agreed();
    // After a review, the contract that was just met is taken up again.
    let revived = session
        .ledger()
        .ended
        .clone()
        .filter(|ended| !ended.differs_from(&criteria));
    let mut tried = Vec::new();
    let mut runs = Vec::new();
    for (agreed, (_, written)) in criteria.iter_mut().zip(validated.contract.criteria()) {
        let (Some(command), Some(masked)) = (&written.run, &agreed.run) else {
            continue;
        };
        progress.stage(&agreed.id, 0);
        let checked = commands::run_criterion(
            &agreed.id,
            command,
            timeout,
            &session.root,
            session.settings(),
        )?;
        let passed = checked.verdict == CommandVerdict::Passed;
        // A contract is often amended after the work has begun.
        let mut known = earlier.iter().chain(&revived).flat_map(Accepted::runnable);
        agreed.passed_before =
            passed && !known.any(|(old, run)| run == masked && !old.passed_before);
        validated.faults.extend(criterion_warning(agreed, &checked));
        runs.push(trial::result(masked, passed));
        tried.push(checked);
    }
    if session.is_off() {
        validated.faults.push(ContractFault::warning(
            WHOLE,
            "",
            "`gate.mode` is off, so nothing holds the work to it",
        ));
    }
    let absolute = path::join(
        &project::working_folder()?.to_string_lossy(),
        &file.to_string_lossy(),
    );
    let replaces = earlier
        .map(|earlier| earlier.lost_in(&criteria))
        .unwrap_or_default();
    let session_id = in_session.then(|| session.id().to_owned());
    let flow = flows::confirmed(&session.root, session_id.as_deref())?;
    let accepted = Accepted {
        awaits_review: flow.is_some_and(|flow| flow.has_slot(REVIEW)),
        file: path::within(&session.root.to_string_lossy(), &absolute).unwrap_or(absolute),
        content: session.shelf.keep(&Content::Bytes(validated.bytes.clone())),
        at: Timestamp::now(),
        criteria,
        replaces: replaces.clone(),
    };
    let mut events = if in_session {
        binding::opening(&session)
    } else {
        Vec::new()
    };
    events.push(Event::Contract(accepted));
    // Before the first change, a run says nothing of any content that the gate will ask about.
    if !files.is_empty() {
        events.push(Event::Trial(Receipt::on(files, runs)));
    }
    session.journal.append(None, events)?;
    Ok(Acceptance {
        session: session_id,
        tried,
        replaces,
    })
}

/// Warns of a criterion whose first run shows that it cannot test the change.
fn criterion_warning(agreed: &Agreed, checked: &CommandResult) -> Option<ContractFault> {
    let message = if agreed.passed_before {
        "already passes, so it proves nothing of the change".to_owned()
    } else if checked.verdict == CommandVerdict::TimedOut {
        format!(
            "was stopped after {:.0} s; it has to end by itself",
            checked.seconds
        )
    } else {
        return None;
    };
    Some(ContractFault::warning(&agreed.id, "run", message))
}
