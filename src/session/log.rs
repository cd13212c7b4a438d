//! The history of releases, deferrals and blocks.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::journal::Journal;
use super::journal::store::Store;
use crate::model::event::Event;

#[derive(Serialize)]
pub struct Line {
    pub at: Timestamp,
    pub session: String,
    #[serde(flatten)]
    pub event: Event,
}

pub struct History {
    /// Oldest first.
    pub lines: Vec<Line>,
    pub unreadable: usize,
}

/// The history of one session, or of all in the project.
pub fn read(root: &Path, session: Option<&str>) -> Result<History> {
    let mut history = History { lines: Vec::new(), unreadable: 0 };
    for store in Store::all(root).into_iter().filter(|store| session.is_none_or(|id| store.name == id)) {
        for entry in Journal::history(&store)? {
            let Some(entry) = entry else {
                history.unreadable += 1;
                continue;
            };
            let line = |event| Line { at: entry.at, session: store.name.clone(), event };
            history
                .lines
                .extend(entry.events.iter().filter(|event| event.is_for_the_record()).cloned().map(line));
        }
    }
    history.lines.sort_by_key(|line| line.at);
    Ok(history)
}
