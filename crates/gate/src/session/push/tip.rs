//! Asks the judge about what sessions changed, as it stands at one tip.

use anyhow::Result;
use harness_core::judge::{self, Gap, Ledger, Moment};
use harness_core::model::change::Kind;
use harness_core::model::event::Files;
use harness_core::read::change::{Content, FileChange, on_each_change};
use harness_core::read::file_kind;
use jiff::Timestamp;

use super::line::{Guard, Tip};
use super::outgoing::{FileStep, Outgoing, StepOrigin};
use super::{Hold, PushAnswer, authors, losses};
use crate::check::depth::Depth;
use crate::check::{hygiene, levels};
use crate::session::Session;
use crate::session::assess::{self, Assessment};
use crate::session::branch::history::{self, SessionHistory};
use crate::session::branch::joint_ledger::{self, JudgedContent, WitnessedRun, is_same_code};
use crate::session::tests_on_disk::TestsOnDisk;
use crate::sys::git::Git;
use crate::sys::worktree;

/// The outgoing files, by who changed them.
struct SessionWork {
    /// From the content before a session's first step to the tip.
    changes: Vec<FileChange>,
    /// When a session first wrote one of the outgoing contents.
    since: Timestamp,
    /// Some outgoing code is in no journal.
    has_other_code: bool,
}

pub fn answer(session: &Session, tip: &Tip) -> Result<PushAnswer> {
    let Some(git) = Git::around(&tip.root) else {
        return Ok(PushAnswer::Open);
    };
    let outgoing = Outgoing::of(tip, git)?;
    if outgoing.files.is_empty() {
        return Ok(PushAnswer::Open);
    }
    let stores = history::all_journals(&session.root);
    let mut histories = authors::candidates(&outgoing, &stores)?;
    let mut work = session_work(session, &outgoing, &histories)?;
    if !work.changes.is_empty() {
        authors::add_sessions_since(&mut histories, &stores, work.since)?;
    }
    for history in &histories {
        let waived = joint_ledger::waived_files(history, &work.changes);
        work.changes.retain(|change| !waived.contains(&change.path));
    }
    if !work.changes.is_empty() {
        let ledger = ledger(tip, &outgoing, &work, &histories);
        let assessment = assess(session, ledger, work.changes);
        let gaps = assessment.gaps(session, Moment::Push);
        if !gaps.is_empty() {
            let hold = hold(tip, &outgoing, assessment, gaps)?;
            return Ok(PushAnswer::Held(hold));
        }
    }
    if work.has_other_code && losses::may_lack_a_record(session, tip, &histories) {
        return Ok(PushAnswer::Unchecked);
    }
    Ok(PushAnswer::Open)
}

fn session_work(
    session: &Session,
    outgoing: &Outgoing,
    histories: &[SessionHistory],
) -> Result<SessionWork> {
    let mut work = SessionWork {
        changes: Vec::new(),
        since: Timestamp::now(),
        has_other_code: false,
    };
    let mut first_steps: Vec<(&str, &FileStep)> = Vec::new();
    for (path, steps) in &outgoing.files {
        let first = steps
            .iter()
            .find_map(|step| Some((step, made_at(session, path, step, histories)?)));
        match first {
            Some((step, time)) => {
                work.since = work.since.min(time);
                first_steps.push((path, step));
            }
            None => work.has_other_code |= file_kind::is_code(path),
        }
    }
    let paths: Vec<&str> = first_steps.iter().map(|(path, _)| *path).collect();
    let befores = outgoing.contents_before(&first_steps)?;
    let afters = outgoing.contents(&paths)?;
    for ((path, before), after) in paths.into_iter().zip(befores).zip(afters) {
        work.changes
            .extend(file_change(session, path, before, after));
    }
    Ok(work)
}

fn made_at(
    session: &Session,
    path: &str,
    step: &FileStep,
    histories: &[SessionHistory],
) -> Option<Timestamp> {
    if let Some(time) = authors::made_at(step, histories) {
        return Some(time);
    }
    match step.origin {
        StepOrigin::Commit => None,
        StepOrigin::Line => Some(Timestamp::now()),
        // The session commits a file in which the person has added to its change.
        StepOrigin::WorkTree if session.ledger().files.get(path)?.is_pending() => {
            session.ledger().first_at
        }
        StepOrigin::WorkTree => None,
    }
}

/// `None` if the gate does not hold such a file, or the file is back to what it was.
fn file_change(
    session: &Session,
    path: &str,
    before: Content,
    after: Content,
) -> Option<FileChange> {
    let before = before.saved_like(&after);
    if before.version() == after.version() || session.settings().gate.advises(path) {
        return None;
    }
    let kind = session
        .kind_of(path, &after)
        .or(session.kind_of(path, &before))?;
    Some(FileChange::new(path, kind, before, after))
}

fn ledger(
    tip: &Tip,
    outgoing: &Outgoing,
    work: &SessionWork,
    histories: &[SessionHistory],
) -> Ledger {
    let content = JudgedContent::new(&work.changes, histories, |paths| {
        outgoing.contents(paths).unwrap_or_default()
    });
    let mut runs = content.runs(histories, work.since);
    // CI has seen only commits that have left.
    runs.retain(|witnessed| !witnessed.run.is_ci());
    for guard in &tip.guards {
        runs.push(witness(guard, tip, &content));
    }
    let mut ledger = content.ledger(&runs, &[]);
    ledger.old_failures = JudgedContent::old_failures(histories, work.since);
    assess::forget_failures_of_the_job(&mut ledger, &work.changes);
    for history in histories {
        ledger.waived.extend(history.ledger.waived.iter().cloned());
    }
    ledger
}

fn witness(guard: &Guard, tip: &Tip, content: &JudgedContent) -> WitnessedRun {
    let code = content.code().iter();
    let seen = code.filter(|change| will_see(guard, tip, change));
    let neighbours = content.neighbours().iter();
    let unlike = neighbours.filter(|neighbour| !will_see(guard, tip, neighbour));
    WitnessedRun {
        time: Timestamp::now(),
        run: guard.run.clone(),
        head: None,
        seen: seen.map(|change| change.path.clone()).collect(),
        unlike: unlike.map(|change| change.path.clone()).collect(),
    }
}

fn will_see(guard: &Guard, tip: &Tip, change: &FileChange) -> bool {
    if let Some(write) = tip.writes.iter().rfind(|write| write.path == change.path) {
        return write.step < guard.step;
    }
    guard.follows_a_checkout || is_same_code(worktree::read(&tip.root, &change.path), change)
}

fn assess(session: &Session, ledger: Ledger, changes: Vec<FileChange>) -> Assessment {
    let settings = session.settings();
    let checker = session.kit.checker;
    on_each_change(&changes, FileChange::needs_a_run);
    // A push keeps no record of what was skipped, so every file is parsed.
    let mut findings = on_each_change(&changes, |change| hygiene::check(checker, change)).concat();
    levels::apply(&mut findings, settings);
    Assessment {
        mode: judge::mode(&ledger, settings),
        depth: checker.deepen(Depth::of(&changes, settings), &changes, settings),
        ledger,
        changes,
        findings,
        unparsed: Vec::new(),
        unchecked: Vec::new(),
        errors: Vec::new(),
        unrecorded: Vec::new(),
        held: Vec::new(),
        tests: TestsOnDisk::at(&session.root),
    }
}

fn hold(tip: &Tip, outgoing: &Outgoing, assessment: Assessment, gaps: Vec<Gap>) -> Result<Hold> {
    let mut files = Files::new();
    for change in &assessment.changes {
        if gaps.iter().any(|gap| gap.need.files.contains(&change.path)) {
            files.insert(change.path.clone(), change.after.version());
        }
    }
    let mut written_by_the_line = Vec::new();
    let mut code: Vec<&str> = Vec::new();
    for (path, file) in &assessment.ledger.files {
        if tip.writes.iter().any(|write| write.path == *path) {
            written_by_the_line.push(path.clone());
        } else if file.kind != Kind::Text {
            code.push(path);
        }
    }
    let mut unlike_the_work_tree = Vec::new();
    for (path, content) in code.iter().zip(outgoing.contents(&code)?) {
        let on_disk = worktree::read(&tip.root, path);
        if content != on_disk && content.essence(path) != on_disk.essence(path) {
            unlike_the_work_tree.push(path.to_string());
        }
    }
    Ok(Hold {
        files,
        class: assessment.depth.class,
        gaps,
        unlike_the_work_tree,
        written_by_the_line,
    })
}
