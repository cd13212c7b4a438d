//! Records a finished tool call in the session's journal: its changes, its runs and the work that it started.

use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::observe::{Observed, Observer};
use super::{Session, background, baseline, contract};
use crate::judge::gate;
use crate::model::call::{Action, Call, Dialect, Ending};
use crate::model::change::{How, Kind};
use crate::model::event::{Baseline, Change, Event, Files, Receipt, Work};
use crate::model::run::{Outcome, Run};
use crate::model::settings::Mode;
use crate::read::effect::{self, Effect, Writer};
use crate::read::secrets;
use crate::sys::project::{CONFIG_FILE, ONEC_CONFIG_FILE};
use crate::sys::{faults, worktree};

/// The time from a command's end to this hook's start, on a busy machine. More would take in the person's edits.
const HOOK_DELAY: Duration = Duration::from_millis(400);

/// The session's first change to code.
pub struct Armed {
    pub file: String,
    pub mode: Mode,
    /// A configured check that covers the file.
    pub check: Option<String>,
    /// The project had no settings file, and has one of comments now.
    pub created_config: bool,
}

/// How the call came to us.
#[derive(Default)]
pub struct Circumstances {
    pub duration_ms: Option<u64>,
    pub agent: Option<String>,
    /// For background work that has ended: the content that it started on.
    pub started_on: Option<Files>,
}

pub fn record(session: &mut Session, call: &Call, circumstances: &Circumstances) -> Result<Option<Armed>> {
    let since = began(session, circumstances);
    if session.journal.exists() {
        let event = session.settings_event(|| rewrote_settings(session, since));
        session.journal.append(None, event.into_iter().collect())?;
    }
    if session.is_off() {
        return Ok(None);
    }
    contract::take_over(session, |session| !super::writes::code_written(session, call).is_empty())?;
    let mut events = events(session, call, circumstances, since)?;
    let first = events.iter().find_map(|event| match event {
        Event::Change(change) if change.kind != Kind::Text => Some(change),
        _ => None,
    });
    let armed = first.filter(|_| session.state().files.values().all(|file| file.kind == Kind::Text));
    let by_onec = armed.is_some_and(|change| change.kind == Kind::Onec);
    let armed = armed.map(|change| armed_by(session, change));
    if events.is_empty() || (armed.is_none() && !session.is_watched()) {
        return Ok(None);
    }
    if !session.journal.exists() {
        events.splice(..0, session.settings_event(|| false));
    }
    let key = (!call.id.is_empty()).then(|| call.id.clone());
    let recorded = session.journal.append(key, events)?;
    // The gate works without that file, so failing to write it must not hide that the gate is armed.
    let offer = || {
        session
            .kit
            .checker
            .offer_config(&session.root)
            .inspect_err(|fault| faults::log("gate-arm", &format!("{fault:#}")))
    };
    Ok(armed
        .filter(|_| recorded)
        .map(|armed| Armed { created_config: by_onec && offer().unwrap_or(false), ..armed }))
}

fn began(session: &Session, circumstances: &Circumstances) -> Option<SystemTime> {
    match circumstances.duration_ms {
        _ if circumstances.started_on.is_some() => None,
        Some(ms) => SystemTime::now().checked_sub(Duration::from_millis(ms) + HOOK_DELAY),
        // Older clients do not say how long a call took. A file's time can lag the clock by one tick.
        None => SystemTime::try_from(session.state().last_at?).ok()?.checked_sub(Duration::from_millis(20)),
    }
}

fn rewrote_settings(session: &Session, since: Option<SystemTime>) -> bool {
    let touched = |file: &str| {
        let place = session.root.join(file);
        // Deleting a file shows only in its folder's time.
        let meta = place.ancestors().find_map(|place| place.metadata().ok());
        meta.is_some_and(|meta| since.is_some_and(|since| worktree::touched_at(&meta) >= since))
    };
    touched(CONFIG_FILE) || touched(ONEC_CONFIG_FILE)
}

fn armed_by(session: &Session, change: &Change) -> Armed {
    let settings = session.settings();
    let check = settings.checks.iter().find(|check| check.required && check.covers(&change.path));
    let mode = gate::mode(&settings.gate, [change.kind]);
    let built_in = (change.kind == Kind::Onec).then(|| "harness check".to_owned());
    Armed {
        file: change.path.clone(),
        mode,
        check: check.map(|check| check.run.clone()).or(built_in),
        created_config: false,
    }
}

/// What the call adds to the journal.
pub fn events(
    session: &Session,
    call: &Call,
    circumstances: &Circumstances,
    since: Option<SystemTime>,
) -> Result<Vec<Event>> {
    if let Action::Delegate { agent_type, .. } = &call.action {
        return Ok(background::delegation(session, agent_type, &call.ending, None).into_iter().collect());
    }
    let root = session.root.to_string_lossy();
    let mut effects = effect::effects(&background::with_whole_output(call), &root, session.settings());
    // A commit's hooks often format what is committed, which should not cost another run.
    let commits = matches!(&call.action, Action::Shell { command, .. } if command.contains("git") && command.contains("commit"));
    if commits && effects.iter().all(|effect| matches!(effect, Effect::Run(_))) {
        effects.push(Effect::Unseen(Writer::Formatter));
    }
    let moved_head = session.is_watched() && effects.iter().any(moves_work_tree);
    let fresh = if moved_head { baseline::take(session)? } else { None };
    let earlier = session.state().baseline.as_ref();
    let checked_out = fresh.clone().filter(|fresh| earlier.is_some_and(|earlier| earlier.head != fresh.head));
    let checked_out = checked_out.map(|fresh| Baseline { dirty: None, ..fresh });
    let edit = if let Action::Edit(edit) = &call.action { Some(edit) } else { None };
    let observed =
        Observer { session, baseline: checked_out.as_ref().or(earlier), since }.changes(&effects, edit)?;

    let (mut events, runs) = place_runs(session, call, &effects, &observed, circumstances);
    let files = || circumstances.started_on.clone().unwrap_or_else(|| content_after(session, &observed));
    let last = match (&call.action, &call.ending) {
        (Action::Shell { command, dialect }, Ending::Background { task }) if !effects.is_empty() => {
            let (command, powershell) = (secrets::mask(command), *dialect == Dialect::PowerShell);
            let work =
                Work::Command { command, powershell, cwd: call.cwd.as_str().to_owned(), files: files() };
            Some(Event::Launch { task: task.clone(), work })
        }
        _ => receipt(runs, files, circumstances),
    };
    let changed_code = observed.iter().any(|seen| seen.change.kind != Kind::Text && !seen.change.formatted);
    let runs = contract::tried(session, call, changed_code);
    let trial = (!runs.is_empty()).then(|| Event::Trial(Receipt { files: files(), runs, agent: None }));
    events.extend(observed.into_iter().map(|seen| Event::Change(seen.change)));
    events.extend(last.into_iter().chain(trial));
    events.extend(effects.iter().filter_map(|effect| match effect {
        Effect::Bypass { command } => Some(Event::Bypass { command: secrets::storable(command) }),
        _ => None,
    }));
    events.extend(fresh.map(Event::Baseline));
    Ok(events)
}

fn moves_work_tree(effect: &Effect) -> bool {
    match effect {
        Effect::Change(change) => change.how == How::Restored,
        other => *other == Effect::Unseen(Writer::VersionControl),
    }
}

/// Sorts a call's runs by the content that they saw. Returns the receipts for earlier content, and the runs that
/// saw what the call left behind. A run on content that lasted only within the call vouches for nothing.
fn place_runs(
    session: &Session,
    call: &Call,
    effects: &[Effect],
    observed: &[Observed],
    circumstances: &Circumstances,
) -> (Vec<Event>, Vec<Run>) {
    let state = session.state();
    let matters = |Observed { change, .. }: &&Observed| {
        let tracked = state.files.get(&change.path);
        let harmless = tracked.is_some_and(|file| {
            file.essence == change.essence || (file.origin.is_none() && change.after.is_none())
        });
        change.kind != Kind::Text && !change.formatted && !harmless
    };
    let steps: Vec<usize> = observed.iter().filter(matters).map(|seen| seen.step).collect();
    let stashes = matches!(&call.action, Action::Shell { command, .. } if command.contains("stash"));
    let (mut on_head, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
    for (step, effect) in effects.iter().enumerate() {
        let Effect::Run(run) = effect else { continue };
        // It writes its own receipts, one for each check that it runs.
        if run.is_harness_check() {
            continue;
        }
        let run = Run { command: secrets::storable(&run.command), ..run.clone() };
        match steps.is_empty() && is_between_two_states(effects, step) {
            true if stashes => on_head.push(run),
            true if run.outcome == Outcome::Failed => {}
            _ if steps.iter().all(|changed| *changed < step) => after.push(run),
            _ if steps.iter().all(|changed| *changed > step) => before.push(run),
            _ => {}
        }
    }
    let earlier = || state.open_code().map(|(path, file)| (path.clone(), file.essence.clone())).collect();
    let receipts = [receipt(on_head, Files::new, circumstances), receipt(before, earlier, circumstances)];
    (receipts.into_iter().flatten().collect(), after)
}

/// Whether the command altered the code before this step and put it back after it, as in `git stash; make; git stash pop`.
fn is_between_two_states(effects: &[Effect], step: usize) -> bool {
    let (earlier, later) = effects.split_at(step);
    let puts_back = |first: &Effect, second: &Effect| match (first, second) {
        (Effect::Change(a), Effect::Change(b)) if a.path == b.path => b.how != How::Deleted,
        _ => moves_work_tree(second) && (moves_work_tree(first) || matches!(first, Effect::Change(_))),
    };
    earlier.iter().any(|first| later.iter().any(|second| puts_back(first, second)))
}

fn receipt(runs: Vec<Run>, files: impl FnOnce() -> Files, circumstances: &Circumstances) -> Option<Event> {
    (!runs.is_empty())
        .then(|| Event::Receipt(Receipt { files: files(), runs, agent: circumstances.agent.clone() }))
}

fn content_after(session: &Session, observed: &[Observed]) -> Files {
    let mut files = session.content_now();
    let code = observed.iter().map(|seen| &seen.change).filter(|change| change.kind != Kind::Text);
    files.extend(code.map(|change| (change.path.clone(), change.essence.clone())));
    files
}
