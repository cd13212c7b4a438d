//! The hold at the push. Under `gate.full_checks = "push"`, what sessions changed leaves the
//! machine once it has passed what its depth needs, as it stands at the tip of each pushed ref.

mod authors;
mod line;
mod losses;
mod outgoing;
mod tip;

use anyhow::Result;
use harness_core::judge::{self, Gap};
use harness_core::model::call::{Action, Call};
use harness_core::model::class::Class;
use harness_core::model::event::{Event, Files};
use harness_core::model::settings::{FullChecks, Mode};
use harness_core::read::shell;
use harness_core::read::shell::publishing::{self, HEAD};

use self::line::Tip;
use super::{Session, control};
use crate::sys::faults;
use crate::sys::git::Git;

pub enum PushAnswer {
    Open,
    Held(Hold),
    /// A journal is gone or damaged, so some of the code may be a session's that nothing has
    /// checked.
    Unchecked,
}

pub struct Hold {
    /// The held files, as they would leave.
    pub files: Files,
    pub class: Class,
    pub gaps: Vec<Gap>,
    /// A run in the work tree would not see these files as they would leave.
    pub unlike_the_work_tree: Vec<String>,
    pub written_by_the_line: Vec<String>,
}

/// Cheap enough for every call.
pub fn may_publish(call: &Call) -> bool {
    matches!(&call.action, Action::Shell { command, .. } if publishing::may_publish(command))
}

pub fn before(session: &mut Session, call: &Call) -> Result<PushAnswer> {
    let Action::Shell { command, dialect } = &call.action else {
        return Ok(PushAnswer::Open);
    };
    if !is_enforced(session) {
        return Ok(PushAnswer::Open);
    }
    let root = session.root.to_string_lossy();
    let plan = shell::plan(command, *dialect, &call.cwd, &root, session.settings());
    let tips = line::tips(&session.root, &plan);
    if tips.is_empty() {
        return Ok(PushAnswer::Open);
    }
    let answer = answer_for_all(session, &tips)?;
    record(session, &answer);
    Ok(answer)
}

/// The files that a deferral has to cover: those of the last push that was held, and those that
/// would hold a push of the current branch.
pub fn held_files(session: &Session) -> Vec<String> {
    if !is_enforced(session) {
        return Vec::new();
    }
    let mut files = session.ledger().held.clone();
    let tip = Tip {
        root: session.root.clone(),
        commit: Git::around(&session.root).and_then(|git| git.commit(HEAD)),
        ..Tip::default()
    };
    if let Ok(PushAnswer::Held(hold)) = tip::answer(session, &tip) {
        files.extend(hold.files);
    }
    files.into_keys().collect()
}

fn is_enforced(session: &Session) -> bool {
    let settings = session.settings();
    settings.gate.full_checks == FullChecks::Push
        && session.is_watched()
        && judge::mode(session.ledger(), settings) > Mode::Advise
        && !control::is_paused_without_a_journal(session)
}

fn answer_for_all(session: &Session, tips: &[Tip]) -> Result<PushAnswer> {
    let mut answer = PushAnswer::Open;
    for tip in tips {
        match tip::answer(session, tip)? {
            PushAnswer::Open => {}
            PushAnswer::Unchecked => answer = PushAnswer::Unchecked,
            held @ PushAnswer::Held(_) => return Ok(held),
        }
    }
    Ok(answer)
}

/// A deferral is about the content that was held, which the work tree need not have.
fn record(session: &mut Session, answer: &PushAnswer) {
    let files = match answer {
        PushAnswer::Held(hold) => hold.files.clone(),
        _ => Files::new(),
    };
    if files == session.ledger().held {
        return;
    }
    if let Err(fault) = session.journal.append(None, vec![Event::Hold { files }]) {
        faults::log("plan-check", &format!("{fault:#}"));
    }
}
