//! Which files a tool call really changed, and what they held before.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;

use super::Session;
use super::baseline::{self, Earlier};
use super::journal::Journal;
use super::journal::store::Store;
use crate::judge::ledger::Tracked;
use crate::model::call::{Edit, Original, Patch};
use crate::model::change::{How, Kind};
use crate::model::event::{Baseline, Change, Event};
use crate::model::hash::Version;
use crate::read::change::Content;
use crate::read::effect::{Effect, Writer};
use crate::read::file_kind;
use crate::read::turn::change::is_inert;
use crate::sys::ignored::Ignores;
use crate::sys::{scan, worktree};

/// A change, and the index of the effect that made it.
pub struct Observed {
    pub step: usize,
    pub change: Change,
}

/// A file that may have changed.
struct Suspect {
    step: usize,
    /// The call names it. Otherwise only its time speaks against it.
    named: bool,
    before: Option<Content>,
}

pub struct Observer<'a> {
    pub session: &'a Session,
    /// What files that the session has not changed are compared with.
    pub baseline: Option<&'a Baseline>,
    /// When the call began. Without it, only files that the call names are looked at.
    pub since: Option<SystemTime>,
}

impl Observer<'_> {
    pub fn changes(&self, effects: &[Effect], edit: Option<&Edit>) -> Result<Vec<Observed>> {
        let mut suspects = self.named(effects, edit);
        let first = |wanted: Writer| effects.iter().position(|effect| self.writer(effect) == Some(wanted));
        // With several writers nothing says which one wrote, so the most harmless is assumed.
        let mut observed =
            match (first(Writer::VersionControl), first(Writer::Formatter), first(Writer::Script)) {
                (Some(step), _, _) => self.brought_back(step),
                (_, Some(step), _) => self.formatted(step),
                (_, _, Some(step)) => {
                    for file in self.touched() {
                        suspects.entry(file).or_insert(Suspect { step, named: false, before: None });
                    }
                    Vec::new()
                }
                _ => Vec::new(),
            };
        observed.retain(|seen| !suspects.contains_key(&seen.change.path));
        observed.extend(self.confirm(suspects, edit)?);
        Ok(observed)
    }

    /// Who may have written files that the effect does not name one by one.
    fn writer(&self, effect: &Effect) -> Option<Writer> {
        match effect {
            Effect::Unseen(writer) => Some(*writer),
            Effect::Change(change) if change.how == How::Restored => Some(Writer::VersionControl),
            Effect::Change(change) => {
                let place = self.session.root.join(&change.path);
                let may_be_many =
                    change.path.contains(['*', '?', '[', '{']) || !file_kind::is_code(&change.path);
                (place.is_dir() || (!place.exists() && may_be_many)).then_some(Writer::Script)
            }
            _ => None,
        }
    }

    fn named(&self, effects: &[Effect], edit: Option<&Edit>) -> BTreeMap<String, Suspect> {
        let suspect = |(step, effect): (usize, &Effect)| match effect {
            Effect::Change(change) if change.how != How::Restored => {
                let relevant = self.session.is_adopted() || self.session.kit.checker.may_own(&change.path);
                relevant.then(|| {
                    (change.path.clone(), Suspect { step, named: true, before: edit.and_then(original) })
                })
            }
            _ => None,
        };
        effects.iter().enumerate().filter_map(suspect).collect()
    }

    fn touched(&self) -> Vec<String> {
        let (Session { root, kit, .. }, adopted) = (self.session, self.session.is_adopted());
        let Some(since) = self.since.filter(|_| self.session.is_watched() || kit.checker.is_project(root))
        else {
            return Vec::new();
        };
        let wanted = |file: &str| match adopted {
            true => baseline::is_watched(kit.checker, file),
            false => kit.checker.may_own(file),
        };
        let scan::Touched { mut files, folders } = scan::below(root, "", since, &wanted);
        if !folders.is_empty() {
            files.extend(self.earlier().missing_from(&folders).into_iter().filter(|file| wanted(file)));
            let open = self.session.ledger().open().map(|(file, _)| file);
            files.extend(open.filter(|file| !self.session.root.join(file).exists()).cloned());
        }
        files
    }

    fn earlier(&self) -> Earlier<'_> {
        Earlier::open(&self.session.root, &self.session.journal.store, self.baseline)
    }

    /// Compares each suspect with what it held before.
    fn confirm(&self, mut suspects: BTreeMap<String, Suspect>, edit: Option<&Edit>) -> Result<Vec<Observed>> {
        let Session { root, journal, .. } = self.session;
        let (state, store) = (&journal.ledger, &journal.store);
        if suspects.keys().any(|file| !state.files.contains_key(file)) {
            let ignores = Ignores::at_root(root);
            suspects.retain(|file, _| state.files.contains_key(file) || !ignores.hide_path(root, file));
        }
        for (file, suspect) in suspects.iter_mut().filter(|(_, suspect)| suspect.before.is_none()) {
            let newest =
                state.files.get(file).filter(|tracked| tracked.is_open() || tracked.epoch == state.epoch);
            suspect.before = newest.map(|tracked| store.content(&tracked.last));
        }
        let unknown: Vec<&str> =
            suspects.iter().filter(|(_, s)| s.before.is_none()).map(|(file, _)| file.as_str()).collect();
        let mut recalled =
            if unknown.is_empty() { Vec::new() } else { self.earlier().contents(&unknown)? }.into_iter();
        let (mut observed, mut unexplained) = (Vec::new(), false);
        for (file, Suspect { step, named, before }) in suspects {
            let before = before.or_else(|| recalled.next()).unwrap_or(Content::Absent);
            let after = worktree::read(root, &file);
            let before = before.saved_like(&after);
            let tracked = state.files.get(&file);
            let shown = if after == Content::Absent { &before } else { &after };
            let Some(kind) = self.session.kind_of(&file, shown).or(tracked.map(|tracked| tracked.kind))
            else {
                continue;
            };
            let output = kind == Kind::Text
                || (kind == Kind::Code && file_kind::may_be_output(&file, before == Content::Absent));
            let mut change = describe(file, kind, &before, &after);
            if change.before == change.after || (output && !named && tracked.is_none()) {
                continue;
            }
            if kind != Kind::Text && tracked.is_none_or(|tracked| tracked.found != change.before) {
                change.was = before.essence(&change.path);
            }
            let how = if after == Content::Absent { How::Deleted } else { How::Written };
            let is_blank = || {
                before == Content::Absent
                    && change.essence == Content::Bytes(Vec::new()).essence(&change.path)
            };
            // What the session itself wrote is its work, in whatever folder, until it is gone again.
            let is_own = edit.is_none() && tracked.is_some_and(Tracked::needs_a_run);
            change.inert = kind == Kind::Code && (is_blank() || !is_own && is_inert(&change.path, how, edit));
            if !tracked.is_some_and(|tracked| tracked.is_open()) {
                store.prepare()?;
                store.keep(&before)?;
            }
            unexplained |= !named;
            observed.push(Observed { step, change });
        }
        if unexplained {
            let others = self.other_sessions();
            let theirs = |change: &Change| {
                others.iter().any(|other| {
                    other.ledger.files.get(&change.path).is_some_and(|file| file.last == change.after)
                })
            };
            observed.retain(|seen| !theirs(&seen.change));
        }
        Ok(observed)
    }

    /// The other sessions that have recorded something since the call began.
    fn other_sessions(&self) -> Vec<Journal> {
        let active = |store: &Store| {
            let written = store.journal().metadata().map(|meta| worktree::touched_at(&meta));
            store.name != self.session.id()
                && written.is_ok_and(|at| self.since.is_some_and(|since| at >= since))
        };
        Store::all(&self.session.root)
            .into_iter()
            .filter(active)
            .filter_map(|store| Journal::open(store).ok())
            .collect()
    }

    /// Version control is not the session's hand, but it can undo the session's change, or bring it back.
    fn brought_back(&self, step: usize) -> Vec<Observed> {
        let moved = self.session.ledger().files.iter().filter_map(|(file, tracked)| {
            let change = describe(
                file.clone(),
                tracked.kind,
                &known(&tracked.last),
                &worktree::read(&self.session.root, file),
            );
            let settled = tracked.is_clear_at(&change.after);
            let counts =
                if tracked.is_open() { settled } else { !settled && change.after == tracked.previous };
            counts.then_some(Observed { step, change })
        });
        moved.collect()
    }

    /// A formatter arms nothing, and the runs made before it still hold for what it rewrote.
    fn formatted(&self, step: usize) -> Vec<Observed> {
        let root = &self.session.root;
        let recent = |file: &str| {
            root.join(file)
                .metadata()
                .is_ok_and(|meta| self.since.is_some_and(|since| worktree::touched_at(&meta) >= since))
        };
        let rewritten =
            self.session.ledger().open().filter(|(file, _)| recent(file)).map(|(file, tracked)| {
                let change =
                    describe(file.clone(), tracked.kind, &known(&tracked.last), &worktree::read(root, file));
                Observed { step, change: Change { inert: true, ..change } }
            });
        rewritten.filter(|seen| seen.change.before != seen.change.after).collect()
    }
}

fn known(version: &Version) -> Content {
    version.clone().map_or(Content::Absent, Content::Opaque)
}

pub fn describe(path: String, kind: Kind, before: &Content, after: &Content) -> Change {
    let essence = if kind == Kind::Text { after.version() } else { after.essence(&path) };
    Change { path, kind, before: before.version(), after: after.version(), essence, ..Change::default() }
}

/// What other hands have made of a file.
pub fn foreign(path: &str, file: &Tracked, now: &Content) -> Event {
    Event::Change(Change { foreign: true, ..describe(path.to_owned(), file.kind, &known(&file.found), now) })
}

fn original(edit: &Edit) -> Option<Content> {
    match (&edit.original, &edit.patch) {
        (Original::Absent, _) => Some(Content::Absent),
        // An edit of nothing into something is how the edit tool creates a file.
        (Original::Text(text), Patch::Replace(_)) if text.is_empty() => Some(Content::Absent),
        (Original::Text(text), _) => Some(Content::Bytes(text.clone().into_bytes())),
        (Original::Unknown, _) => None,
    }
}
