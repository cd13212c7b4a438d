//! Looks at a session's pending change: its depth, its findings and what it still needs.

use anyhow::Result;

use super::{Session, contract};
use crate::check::{hygiene, weakened};
use crate::judge::depth::Depth;
use crate::judge::gate::needs::{self, Need};
use crate::judge::gate::receipts::Receipts;
use crate::judge::gate::{self, criteria};
use crate::model::change::Kind;
use crate::model::event::Files;
use crate::model::finding::{Finding, Rule};
use crate::model::settings::Mode;
use crate::read::change::FileChange;

pub struct Assessment {
    /// Documents included.
    pub changes: Vec<FileChange>,
    pub mode: Mode,
    pub depth: Depth,
    pub findings: Vec<Finding>,
}

impl Assessment {
    /// `None` if no code is pending.
    pub fn of(session: &Session) -> Option<Self> {
        session.state().open_code().next()?;
        let changes = session.changes();
        changes.iter().find(|change| change.kind != Kind::Text)?;
        let settings = session.settings();
        let mode = gate::mode(&settings.gate, changes.iter().map(|change| change.kind));
        let mut findings: Vec<Finding> =
            changes.iter().flat_map(|change| hygiene::check(session.kit.checker, change)).collect();
        findings.extend(weakened::check(&changes, settings, Some(session.state())));
        Some(Self {
            depth: session.kit.checker.deepen(Depth::of(&changes, settings), &changes, settings),
            changes,
            mode,
            findings,
        })
    }

    pub fn pending(&self) -> impl Iterator<Item = &FileChange> {
        self.changes.iter().filter(|change| change.kind != Kind::Text)
    }

    pub fn paths(&self) -> Vec<String> {
        self.pending().map(|change| change.path.clone()).collect()
    }

    pub fn receipts<'a>(&'a self, session: &'a Session) -> Receipts<'a> {
        Receipts { state: session.state(), changes: &self.changes }
    }

    /// With `old_failures_count`, even a test that failed before the first change has to pass.
    pub fn needs(&self, session: &Session, old_failures_count: bool) -> Vec<Need> {
        let excused = if old_failures_count { &[][..] } else { &session.state().old_failures };
        let receipts = self.receipts(session);
        let mut needs: Vec<Need> =
            contract::edited(session).into_iter().chain(criteria::unmet(receipts)).collect();
        needs.extend(needs::of(receipts, &self.depth, &self.findings, session.settings(), excused));
        // A strict gate asks for a release, and 1C code has nothing to be run with.
        let asks_no_run = self.mode == Mode::Strict && receipts.is_all_onec();
        needs.retain(|need| !(asks_no_run && matches!(need, Need::Run { .. })));
        needs
    }

    /// The rules behind `findings`: those that a hook can afford.
    pub fn rules(session: &Session) -> Vec<&'static Rule> {
        [&hygiene::rules(session.kit.checker), weakened::RULES].concat()
    }

    /// Stores the present content, from which the next change will be measured, and names it.
    pub fn keep(&self, session: &Session) -> Result<Files> {
        let store = &session.journal.store;
        store.prepare()?;
        self.changes.iter().map(|change| Ok((change.path.clone(), store.keep(&change.after)?))).collect()
    }
}
