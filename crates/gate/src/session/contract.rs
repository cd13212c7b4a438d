//! A session's accepted contract: where it comes from, whether its file still says the same, and
//! its commands.

use std::path::Path;

use anyhow::Result;
use harness_core::judge::Ledger;
use harness_core::model::accepted::{Accepted, Agreed};
use harness_core::model::call::Call;
use harness_core::model::event::Event;
use harness_core::model::run::Run;
use harness_core::model::text;
use harness_core::read::contract::trial::TypedLine;
use harness_core::read::contract::{Contract, document};
use jiff::Timestamp;

use super::Kit;
use super::Session;
use super::baseline;
use super::journal::Journal;
use super::journal::shelf::TERMINAL;
use super::journal::store::Store;
use crate::sys::files;

pub fn terminal(kit: Kit, root: &Path) -> Result<Session> {
    Session::open(kit, root, TERMINAL)
}

/// The terminal's journal and its contract, if no session has taken that and this one has no later
/// one.
pub fn waiting(session: &Session) -> Option<(Journal, Accepted)> {
    let journal = Journal::open(Store::of(&session.root, TERMINAL)).ok()?;
    let contract = journal.ledger.contract.clone()?;
    let is_later = session
        .ledger()
        .last_contract()
        .is_none_or(|own| own.at < contract.at);
    (is_later && !journal.ledger.has_seen(Some(&claim(&contract)))).then_some((journal, contract))
}

fn claim(contract: &Accepted) -> String {
    format!("taken:{}", contract.at)
}

/// Binds a waiting contract to the session, if `changes_code` says that this is the session that
/// does the work.
pub fn take_over(session: &mut Session, changes_code: impl FnOnce(&Session) -> bool) -> Result<()> {
    let Some((mut terminal, mut contract)) = waiting(session) else {
        return Ok(());
    };
    if !changes_code(session) {
        return Ok(());
    }
    let text = format!("{} went to session {}", contract.file, session.id());
    let is_first_to_claim =
        terminal.append(Some(claim(&contract)), vec![Event::Notice { text }])?;
    if !is_first_to_claim {
        return Ok(());
    }
    session
        .shelf
        .keep(&terminal.store.shelf().content(&contract.content));
    contract.replaces = match &session.ledger().contract {
        Some(own) => own.lost_in(&contract.criteria),
        None => Vec::new(),
    };
    let mut events = opening(session);
    events.push(Event::Contract(contract));
    session.journal.append(None, events)?;
    Ok(())
}

fn parse(bytes: &[u8]) -> Contract {
    document::parse(&text::decode(bytes))
        .map(|(contract, _)| contract)
        .unwrap_or_default()
}

/// The contract's file as it is now; `None` if it was cleared away, which changes nothing that was
/// agreed.
fn on_disk(session: &Session, accepted: &Accepted) -> Option<Contract> {
    Some(parse(
        &files::read(&session.root.join(&accepted.file)).ok()??,
    ))
}

/// The contract's file, if its criteria are no longer the accepted ones.
pub fn edited(session: &Session) -> Option<String> {
    let accepted = session.ledger().contract.as_ref()?;
    let differs = accepted.differs_from(&on_disk(session, accepted)?.agreed());
    differs.then(|| accepted.file.clone())
}

/// Whether the terminal's contract is still there as it was accepted, and no session has brought it
/// to an end.
pub fn stands(terminal: &Session) -> bool {
    let Some(accepted) = &terminal.ledger().contract else {
        return false;
    };
    terminal.root.join(&accepted.file).exists()
        && !one_has_ended(terminal.kit, &terminal.root, accepted.at)
        && edited(terminal).is_none()
}

/// Whether a contract that was accepted at `since` or later has ended or only awaits its review, in
/// any session or in the terminal.
pub fn one_has_ended(kit: Kit, root: &Path, since: Timestamp) -> bool {
    let mut sessions = Session::all(kit, root)
        .into_iter()
        .flatten()
        .chain(terminal(kit, root));
    sessions.any(|session| {
        let ledger = session.ledger();
        ledger.last_contract().is_some_and(|it| it.at >= since)
            && (ledger.contract.is_none() || ledger.has_delivered())
    })
}

/// Gives up the session's contract and the one that waits for it. For a plain terminal, that is its
/// own, wherever it has gone. Returns their files.
pub fn cancel(kit: Kit, root: &Path, session: Option<&str>) -> Result<Vec<String>> {
    let terminal = terminal(kit, root)?;
    let mut holders = Vec::new();
    if let Some(id) = session {
        let own = Session::open(kit, root, id)?;
        let has_the_terminals =
            waiting(&own).is_some() || accepted_at(&own) == accepted_at(&terminal);
        holders.push(own);
        if has_the_terminals {
            holders.push(terminal);
        }
    } else {
        holders = Session::all(kit, root)?;
        holders.retain(|holder| accepted_at(holder) == accepted_at(&terminal));
        holders.push(terminal);
    }
    let mut files = Vec::new();
    for holder in &mut holders {
        let Some(contract) = in_the_way(holder.ledger()) else {
            continue;
        };
        let file = contract.file.clone();
        holder
            .journal
            .append(None, vec![Event::Cancel { file: file.clone() }])?;
        files.push(file);
    }
    files.dedup();
    Ok(files)
}

/// The contract that holds the work, or the one that was met if a criterion of it fails now.
fn in_the_way(ledger: &Ledger) -> Option<&Accepted> {
    let contract = ledger.tracked_contract()?;
    let mut commands = contract.runnable().map(|(_, command)| command);
    let fails = commands.any(|it| ledger.trial(it).is_some() && !ledger.has_passed_trial(it));
    (ledger.contract.is_some() || fails).then_some(contract)
}

fn accepted_at(session: &Session) -> Option<Timestamp> {
    Some(session.ledger().contract.as_ref()?.at)
}

/// Each accepted criterion that has a command, with the command as it was written. The journal has
/// it masked.
pub fn commands(session: &Session) -> Vec<(Agreed, String)> {
    let Some(accepted) = session.ledger().tracked_contract() else {
        return Vec::new();
    };
    let kept = session.shelf.content(&accepted.content);
    let source = kept
        .bytes()
        .map(parse)
        .or_else(|| on_disk(session, accepted))
        .unwrap_or_default();
    let written: Vec<_> = source.agreed().into_iter().zip(source.criteria()).collect();
    let mut commands = Vec::new();
    for (agreed, masked) in accepted.runnable() {
        let same = written
            .iter()
            .find(|(other, _)| other.digest == agreed.digest);
        let unmasked = same.and_then(|(_, (_, criterion))| criterion.run.as_deref());
        commands.push((agreed.clone(), unmasked.unwrap_or(masked).to_owned()));
    }
    commands
}

/// The results of the criteria that the agent ran by itself in this call.
pub fn tried(session: &Session, call: &Call, changed_code: bool) -> Vec<Run> {
    let Some(accepted) = session.ledger().tracked_contract() else {
        return Vec::new();
    };
    let root = session.root.to_string_lossy();
    let Some(typed) = TypedLine::of(call, &root, session.settings(), changed_code) else {
        return Vec::new();
    };
    accepted
        .runnable()
        .filter_map(|(_, command)| typed.tried(command))
        .collect()
}

/// What a session lacks if the gate has not followed it so far.
pub fn opening(session: &Session) -> Vec<Event> {
    if session.journal.exists() {
        return Vec::new();
    }
    let baseline = baseline::take(session).ok();
    session
        .settings_event(|| false)
        .into_iter()
        .chain(baseline.map(Event::Baseline))
        .collect()
}
