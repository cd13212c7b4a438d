//! Which session a command in a terminal means.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use harness_core::model::refusal::refusal;
use harness_core::model::text;
use harness_core::order;

use super::journal::shelf::{Shelf, TERMINAL};
use super::journal::store::Store;
use super::{Kit, Session};
use crate::sys::project;

const RECENT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

impl Session {
    pub fn find(kit: Kit, named: Option<&str>) -> Result<Option<Self>> {
        Self::find_from(kit, &project::working_folder()?, named)
    }

    /// The session that is named, else the one that this command runs in, else the live one with
    /// pending files.
    pub fn find_from(kit: Kit, here: &Path, named: Option<&str>) -> Result<Option<Self>> {
        let root = project::root_above(here);
        let id = match named {
            Some(start) => Some(whole_id(here, start)?),
            None => kit.host.current_session(),
        };
        let Some(id) = id else {
            return with_pending_files(Self::all(kit, &root)?);
        };
        // The shell may have gone into a repository inside the project.
        let found = here
            .ancestors()
            .find(|folder| Store::of(folder, &id).journal().exists());
        Self::open(kit, found.unwrap_or(&root), &id).map(Some)
    }

    /// The project's sessions, the least recently active first.
    pub fn all(kit: Kit, root: &Path) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for store in Store::all(root) {
            if store.name != TERMINAL {
                all.push(Self::open(kit, root, &store.name)?);
            }
        }
        order::sort_by_key(&mut all, |session| session.ledger().last_at);
        Ok(all)
    }
}

/// A finished session is taken only if no other has been active since.
fn with_pending_files(mut sessions: Vec<Session>) -> Result<Option<Session>> {
    let last = sessions.last().map(|session| session.id().to_owned());
    sessions.retain(|session| !session.ledger().closed || last.as_deref() == Some(session.id()));
    sessions.retain(|session| !session.pending().is_empty());
    if sessions.iter().any(|session| !session.ledger().closed) {
        sessions.retain(|session| !session.ledger().closed);
    }
    // A host that is killed says nothing, but its session has then been idle since before the next
    // one began.
    let newest = sessions
        .iter()
        .filter_map(|session| session.ledger().first_at)
        .max();
    sessions.retain(|session| session.ledger().last_at >= newest);
    if sessions.len() <= 1 {
        return Ok(sessions.pop());
    }
    let mut message = "several sessions have pending files:".to_owned();
    for session in &sessions {
        message += &format!(
            "\n  {}  {}",
            session.id(),
            text::list(&session.pending(), 3)
        );
    }
    Err(refusal(
        message,
        "name one with `--session ID`; its first letters will do",
    ))
}

/// The id of the only session whose id starts so, in the project around `here`.
pub fn whole_id(here: &Path, start: &str) -> Result<String> {
    let mut stores = here.ancestors().map(|folder| Store::of(folder, start));
    if stores.any(|store| store.journal().exists() || store.shelf().journal().is_some()) {
        return Ok(start.to_owned());
    }
    let known: Vec<String> = here
        .ancestors()
        .flat_map(Store::all)
        .map(|store| store.name)
        .collect();
    let fitting: Vec<&String> = known
        .iter()
        .filter(|id| !start.is_empty() && id.starts_with(start))
        .collect();
    let hint = match known.as_slice() {
        [] => "the gate has followed no session in this project".to_owned(),
        known => format!("the known ones are {}", text::list(known, 8)),
    };
    match fitting.as_slice() {
        [only] => Ok((*only).clone()),
        [] => Err(refusal(
            format!(
                "there is no session `{start}` in {}",
                project::root_above(here).display()
            ),
            hint,
        )),
        several => Err(refusal(
            format!("`{start}` starts several ids: {}", text::list(several, 8)),
            "give more of it",
        )),
    }
}

/// What is wrong with the journals of the sessions that were active in the last week.
pub fn troubles(kit: Kit, root: &Path) -> Vec<String> {
    let stores = Store::all(root).into_iter();
    let mut ids: BTreeSet<String> = stores.filter(is_recent).map(|store| store.name).collect();
    // A journal that was removed is known only by its shelf.
    for shelf in Shelf::all() {
        if shelf.is_of(root) && shelf.journal().is_some() && !shelf.is_unused_for(RECENT) {
            ids.extend(shelf.session().map(str::to_owned));
        }
    }
    ids.iter()
        .filter_map(|id| match Session::open(kit, root, id) {
            Ok(session) => session.trouble(),
            Err(fault) => Some(format!("{fault:#}")),
        })
        .collect()
}

fn is_recent(store: &Store) -> bool {
    let written = store.journal().metadata().and_then(|meta| meta.modified());
    written.is_ok_and(|at| at.elapsed().unwrap_or_default() < RECENT)
}
