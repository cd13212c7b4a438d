//! Records a finished tool call in the session's journal: its changes, its runs and the work that
//! it started.

use std::time::SystemTime;

use anyhow::Result;
use harness_core::judge::{self, Case, Report};
use harness_core::model::activity::{Activity, GitDeed};
use harness_core::model::call::{Action, Call};
use harness_core::model::change::Kind;
use harness_core::model::class::Class;
use harness_core::model::event::{Baseline, Change, Event, Receipt};
use harness_core::model::run::Run;
use harness_core::model::settings::Mode;
use harness_core::model::statement::Statement;
use harness_core::read::effect::{self, CallEffect, Writer};
use harness_core::read::secrets;

use super::observe::{Observed, Observer};
use super::places::Places;
use super::span::{self, Span};
use super::tests_on_disk::TestsOnDisk;
use super::{Session, background, baseline, contract, known_failures, placement, writes};
use crate::check::result_files;
use crate::sys::project::{CONFIG_FILE, ONEC_CONFIG_FILE};
use crate::sys::{faults, worktree};

/// The session's first change to code.
pub struct Armed {
    pub file: String,
    pub mode: Mode,
    /// The cheapest command that would back the change.
    pub check: Option<String>,
    /// The project had no settings file, and has one of comments now.
    pub created_config: bool,
}

/// How the call came to us.
#[derive(Default)]
pub struct Circumstances {
    pub duration_ms: Option<u64>,
    pub agent: Option<String>,
    /// For background work that has ended: its id.
    pub task: Option<String>,
}

pub fn record(
    session: &mut Session,
    call: &Call,
    circumstances: &Circumstances,
) -> Result<Option<Armed>> {
    let span = span::close(session, call, circumstances.duration_ms);
    if session.journal.exists()
        && let Some(event) = session.settings_event(|| rewrote_settings(session, span.since))
    {
        session.journal.append(None, vec![event])?;
    }
    if session.is_off() {
        return Ok(None);
    }
    background::look_in(session)?;
    contract::take_over(session, |session| {
        !writes::code_written(session, call).is_empty()
    })?;
    let mut events = events(session, call, circumstances, span)?;
    let first_change = first_change_to_code(session, &events).cloned();
    if events.is_empty() || first_change.is_none() && !session.is_watched() {
        return Ok(None);
    }
    if !session.journal.exists() {
        events.splice(..0, session.settings_event(|| false));
    }
    let key = (!call.id.is_empty()).then(|| call.id.clone());
    if first_change.is_some() {
        events.extend(known_failures::at_the_start(session));
    } else {
        known_failures::note_events(session, &events);
    }
    let is_new = session.journal.append(key, events)?;
    match first_change {
        Some(change) if is_new => Ok(Some(arm(session, &change))),
        _ => Ok(None),
    }
}

fn rewrote_settings(session: &Session, since: Option<SystemTime>) -> bool {
    let Some(since) = since else {
        return false;
    };
    [CONFIG_FILE, ONEC_CONFIG_FILE].iter().any(|file| {
        let place = session.root.join(file);
        // Deleting a file shows only in its folder's time.
        let meta = place.ancestors().find_map(|place| place.metadata().ok());
        meta.is_some_and(|meta| worktree::touched_at(&meta) >= since)
    })
}

fn first_change_to_code<'a>(session: &Session, events: &'a [Event]) -> Option<&'a Change> {
    if session
        .ledger()
        .files
        .values()
        .any(|file| file.kind != Kind::Text)
    {
        return None;
    }
    events.iter().find_map(|event| match event {
        Event::Change(change) if change.kind != Kind::Text => Some(change),
        _ => None,
    })
}

fn arm(session: &Session, change: &Change) -> Armed {
    let settings = session.settings();
    let mut armed = Armed {
        file: change.path.clone(),
        mode: settings.gate.mode.unwrap_or(Mode::Auto),
        check: first_command(session, &change.path),
        created_config: false,
    };
    if change.kind == Kind::Onec {
        armed.mode = settings.gate.mode.unwrap_or(Mode::Strict);
        armed
            .check
            .get_or_insert_with(|| "harness check".to_owned());
        armed.created_config = offer_config(session);
    }
    armed
}

fn first_command(session: &Session, file: &str) -> Option<String> {
    let report = Report::default();
    let tests = TestsOnDisk::at(&session.root);
    let (file, _) = session.ledger().files.get_key_value(file)?;
    let case = Case::new(session.ledger(), session.settings(), &report, Class::C1);
    let case = case.on_disk(&[], &tests);
    let run = judge::first_run(&case, std::slice::from_ref(file), &Statement::default())?;
    Some(secrets::mask(&run.command_line()))
}

/// The gate works without a settings file, so failing to write one must not hide that the gate is
/// armed.
fn offer_config(session: &Session) -> bool {
    match session.kit.checker.offer_config(&session.root) {
        Ok(created) => created,
        Err(fault) => {
            faults::log("gate-arm", &format!("{fault:#}"));
            false
        }
    }
}

/// What the call adds to the journal.
pub fn events(
    session: &Session,
    call: &Call,
    circumstances: &Circumstances,
    span: Span,
) -> Result<Vec<Event>> {
    if let Action::Delegate { agent_type, .. } = &call.action {
        let event = background::delegation(session, agent_type, &call.ending, None);
        return Ok(event.into_iter().collect());
    }
    let call = &*background::with_whole_output(call);
    let places = Places::of(&session.root);
    let effects = effects_of(session, call, &places, span);
    let mut new_baseline = None;
    if session.is_watched() && effects.iter().any(CallEffect::moves_work_tree) {
        new_baseline = Some(baseline::take(session)?);
    }
    let compared_with = baseline_to_compare_with(session, new_baseline.as_ref());
    let observer = Observer {
        session,
        places: &places,
        baseline: compared_with.as_ref(),
        since: span.since,
    };
    let observed = observer.changes(call, &effects)?;
    let mut events = changes_and_runs(session, call, circumstances, span, &effects, observed);
    for effect in &effects {
        if let CallEffect::Bypass { command } = effect {
            let command = secrets::storable(command);
            events.push(Event::Bypass { command });
        }
    }
    events.extend(new_baseline.map(Event::Baseline));
    Ok(events)
}

/// The call's effects, with each file under the name that the ledger knows it by.
fn effects_of(session: &Session, call: &Call, places: &Places, span: Span) -> Vec<CallEffect> {
    let root = session.root.to_string_lossy();
    let mut effects = Vec::new();
    let mut commits = false;
    for effect in effect::effects_and_activities(call, &root, session.settings()) {
        commits |= matches!(
            effect,
            CallEffect::Activity(Activity::Git(GitDeed::Commit, _))
        );
        if !effect.is_for_transcripts() {
            effects.extend(places.resolve(effect));
        }
    }
    let runs = effects.iter_mut().filter_map(|effect| match effect {
        CallEffect::Run(run) => Some(run),
        _ => None,
    });
    // When background work began is not on record.
    let since = span.since.unwrap_or(SystemTime::UNIX_EPOCH);
    result_files::confirm(&session.root, since, runs);
    // A commit's hooks often format what is committed, which should not cost another run.
    if commits && effects.iter().all(|effect| effect.run().is_some()) {
        effects.push(CallEffect::Unseen(Writer::Formatter));
    }
    effects
}

/// After a checkout of another commit, the files are compared with that commit.
fn baseline_to_compare_with(session: &Session, new: Option<&Baseline>) -> Option<Baseline> {
    let earlier = session.ledger().baseline.as_ref()?;
    match new {
        Some(new) if new.head != earlier.head => Some(Baseline {
            dirty: None,
            ..new.clone()
        }),
        _ => Some(earlier.clone()),
    }
}

/// The changes and the receipts, in the order that gives each run the content that it saw.
fn changes_and_runs(
    session: &Session,
    call: &Call,
    circumstances: &Circumstances,
    span: Span,
    effects: &[CallEffect],
    observed: Vec<Observed>,
) -> Vec<Event> {
    let changed_code = observed
        .iter()
        .any(|seen| seen.change.kind != Kind::Text && !seen.change.inert);
    let mut blank = Receipt {
        agent: circumstances.agent.clone(),
        ..Receipt::default()
    };
    // A command that ran in the background saw the content that it started on, unless it changed
    // that itself.
    if !changed_code {
        blank.with.clone_from(&circumstances.task);
    }
    let placed = placement::place_runs(session, call, effects, &observed);
    let last = match background::launch(call) {
        Some(launch) if !effects.is_empty() => Some(launch),
        _ => filled(&blank, placed.after).map(Event::Receipt),
    };
    let trial = filled(&blank, contract::tried(session, call, changed_code)).map(Event::Trial);
    let mut drift = Drift::default();
    if last.is_some() || trial.is_some() || !placed.before.is_empty() {
        drift = Drift::around(session, &observed, span);
    }

    let mut events = drift.seen;
    let earlier = [
        filled(&blank, placed.stashed).map(Receipt::under_a_stash),
        filled(&blank, placed.before),
        filled(&blank, placed.fleeting).map(|receipt| Receipt {
            fleeting: true,
            ..receipt
        }),
    ];
    events.extend(earlier.into_iter().flatten().map(Event::Receipt));
    for mut seen in observed {
        seen.change.agent.clone_from(&circumstances.agent);
        events.push(Event::Change(seen.change));
    }
    events.extend(last);
    for mut receipt in placed
        .elsewhere
        .into_iter()
        .chain(placement::read_from_logs(session, call))
    {
        receipt.agent.clone_from(&circumstances.agent);
        events.push(Event::Receipt(receipt));
    }
    events.extend(trial);
    events.extend(drift.late);
    events
}

fn filled(blank: &Receipt, runs: Vec<Run>) -> Option<Receipt> {
    if runs.is_empty() {
        return None;
    }
    Some(Receipt {
        runs,
        ..blank.clone()
    })
}

/// What other hands did to the open code.
#[derive(Default)]
struct Drift {
    /// Before the call ended, so its runs saw it.
    seen: Vec<Event>,
    late: Vec<Event>,
}

impl Drift {
    fn around(session: &Session, observed: &[Observed], span: Span) -> Self {
        let mut drift = Self::default();
        for event in session.drift() {
            let Event::Change(change) = &event else {
                continue;
            };
            if observed.iter().any(|seen| seen.change.path == change.path) {
                continue;
            }
            let is_late = span
                .ended
                .is_some_and(|ended| worktree::is_touched(&session.root, &change.path, ended));
            if is_late {
                drift.late.push(event);
            } else {
                drift.seen.push(event);
            }
        }
        drift
    }
}
