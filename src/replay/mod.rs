//! `replay`: judges every turn of past sessions as the hook would at its end. It writes nothing.
//!
//! Transcripts are judged side by side and handed on in order. Only a few are under way
//! at a time, so memory does not grow with the size of the history.

mod describe;
pub mod output;
mod session;
mod sources;
mod tally;

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};
use harness_core::judge::Gap;
use harness_core::model::progress::Progress;
use harness_core::read::secrets::mask;
use harness_gate::host::Host;
use jiff::Timestamp;

use self::output::{Against, Row, Summary};
pub use self::sources::ReplayScope;
use self::tally::ReplayTally;

/// How many transcripts may be under way, or judged and waiting for their turn.
const WINDOW: usize = 64;
const MAX_THREADS: usize = 8;

pub struct ReplayRequest {
    /// The default host comes first.
    pub hosts: &'static [&'static dyn Host],
    pub scope: ReplayScope,
    pub since: Option<Timestamp>,
    pub against: Option<PathBuf>,
    pub timelines: bool,
    /// Explains a block in the same words as the hook.
    pub explain: fn(&Gap) -> String,
}

pub struct Replayed {
    pub summary: Summary,
    pub searched: Vec<PathBuf>,
    /// Warnings about the projects' settings.
    pub warnings: BTreeSet<String>,
}

/// Gives `show` each turn, or with another config each turn whose verdict it changes.
pub fn run(
    request: &ReplayRequest,
    progress: &dyn Progress,
    mut show: impl FnMut(Row) -> Result<()>,
) -> Result<Replayed> {
    let mut tally = ReplayTally::default();
    tally.summary.against = request.against.as_ref().map(|file| Against {
        config: mask(&file.to_string_lossy()),
        ..Against::default()
    });
    let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .context("cannot start threads")?;
    let found = pool.install(|| {
        sources::find(
            request.hosts,
            &request.scope,
            request.against.as_deref(),
            &mut tally,
        )
    })?;
    tally.summary.bytes = found.sources.iter().map(|source| source.size).sum();
    if !found.sources.is_empty() {
        progress.stage("replaying", found.sources.len());
    }
    pool.in_place_scope_fifo(|scope| -> Result<()> {
        let mut waiting = found.sources.iter();
        let mut under_way = VecDeque::new();
        loop {
            while under_way.len() < WINDOW
                && let Some(source) = waiting.next()
            {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| drop(sender.send(session::judge(source, request))));
                under_way.push_back((source, receiver));
            }
            let Some((source, receiver)) = under_way.pop_front() else {
                return Ok(());
            };
            match receiver.recv()? {
                Ok(judged) => {
                    tally.bad_lines(judged.skipped);
                    for turn in judged.turns {
                        if tally.turn(turn.identity, &turn.row) {
                            show(turn.row)?;
                        }
                    }
                }
                Err(error) => tally.bad_file(&source.path, &format!("cannot be read: {error}")),
            }
            progress.step();
        }
    })?;
    Ok(Replayed {
        summary: tally.summary,
        searched: found.searched,
        warnings: found.warnings,
    })
}
