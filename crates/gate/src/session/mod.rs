//! One session in one project: its journal, and the rules that it is held to.

pub mod assess;
pub mod background;
pub mod baseline;
mod binding;
pub mod branch;
pub mod check;
pub mod ci;
pub mod contract;
pub mod control;
pub mod feed;
pub mod find;
pub mod gate_arm;
mod guess;
pub mod hints;
pub mod history;
pub mod ignored;
pub mod journal;
pub mod known_failures;
pub mod language;
pub mod log;
pub mod observe;
mod on_disk;
mod open_changes;
mod placement;
pub mod places;
pub mod push;
pub mod release;
pub mod report;
mod rules;
pub mod span;
pub mod stop;
mod tests_on_disk;
mod trouble;
pub mod turn_start;
pub mod verify;
pub mod workspace;
pub mod writes;

use std::path::{Path, PathBuf};

use anyhow::Result;
use harness_core::model::change::Kind;
use harness_core::model::event::{CodeFiles, Event, Rules};
use harness_core::model::hook::HookInput;
use harness_core::read::change::Content;

use self::journal::Journal;
use self::journal::shelf::Shelf;
use self::journal::store::Store;
pub use self::trouble::Notice;
use crate::check::checker::Checker;
use crate::config::sources;
use crate::host::Host;
use crate::sys::worktree;
use harness_core::judge::ledger::{Ledger, Tracked};

/// The host and the checker in use, which only `cli` can name.
#[derive(Clone, Copy)]
pub struct Kit {
    pub host: &'static dyn Host,
    pub checker: &'static dyn Checker,
}

pub struct Session {
    pub kit: Kit,
    pub root: PathBuf,
    pub journal: Journal,
    pub shelf: Shelf,
    /// The rules as the files and variables give them now.
    configured: Rules,
    pub config_problems: Vec<String>,
    pub stamp: String,
}

impl Session {
    pub fn open(kit: Kit, root: &Path, id: &str) -> Result<Self> {
        let loaded = sources::load(root);
        let configured = Rules {
            adopted: loaded.adopted,
            settings: loaded.settings,
        };
        let journal = Journal::open(Store::of(root, id))?;
        if journal.store.journal().with_extension("d").exists() {
            journal::upkeep::move_contents_out(root);
        }
        Ok(Self {
            kit,
            root: root.to_owned(),
            shelf: journal.store.shelf(),
            journal,
            configured,
            config_problems: loaded.problems,
            stamp: loaded.stamp,
        })
    }

    pub fn of_hook(kit: Kit, payload: &HookInput) -> Result<Self> {
        Self::open(kit, &kit.host.root(payload), &payload.session)
    }

    pub fn id(&self) -> &str {
        &self.journal.store.name
    }

    pub fn ledger(&self) -> &Ledger {
        &self.journal.ledger
    }

    /// A tracked file as it is now. Removing a checkout takes its changes along, and is no change
    /// itself.
    pub fn read(&self, path: &str, file: &Tracked) -> Content {
        if let Some(top) = &file.checkout
            && !self.root.join(top).join(".git").exists()
        {
            return self.shelf.content(&file.base);
        }
        worktree::read(&self.root, path)
    }

    /// The events for what other hands did to the open code.
    pub fn drift(&self) -> Vec<Event> {
        let mut events = Vec::new();
        for (path, file) in self.open_code() {
            if self.is_as_last_seen(path, file) {
                continue;
            }
            let now = self.read(path, file);
            if now.version() != file.found {
                events.push(observe::foreign(path, file, &now));
            }
        }
        events
    }

    /// Whether the file still holds the content `found`, judging by its size and time.
    fn is_as_last_seen(&self, path: &str, file: &Tracked) -> bool {
        file.stamp.is_some() && file.stamp == worktree::stamp(&self.root, path)
    }

    fn open_code(&self) -> impl Iterator<Item = (&String, &Tracked)> {
        self.ledger()
            .open()
            .filter(|(_, file)| file.kind != Kind::Text)
    }

    /// The ledger, brought up to the work tree.
    pub fn ledger_now(&self) -> Ledger {
        let mut ledger = self.ledger().clone();
        ledger.extend(self.drift());
        ledger
    }

    /// The code files that no release covers.
    pub fn pending(&self) -> Vec<String> {
        self.ledger_now()
            .pending()
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// The content that a run starting now would vouch for.
    pub fn content_now(&self) -> CodeFiles {
        self.open_code()
            .map(|(path, _)| (path.clone(), worktree::read(&self.root, path).essence(path)))
            .collect()
    }
}
