//! Which files a tool call really changed, and what they held before.

mod suspects;

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;
use harness_core::judge::ledger::Tracked;
use harness_core::model::call::{Action, Call, Edit};
use harness_core::model::change::{How, Kind};
use harness_core::model::event::{Baseline, Change, Event};
use harness_core::model::hash::{CodeVersion, Version};
use harness_core::parallel;
use harness_core::read::change::{Content, on_both_sides};
use harness_core::read::effect::CallEffect;
use harness_core::read::file_kind;
use harness_core::read::turn::change::is_inert;

use self::suspects::Suspect;
use super::Session;
use super::baseline::Earlier;
use super::journal::Journal;
use super::journal::store::Store;
use super::places::Places;
use crate::sys::git::Git;
use crate::sys::worktree;

/// A change, and the index of the effect that made it.
pub struct Observed {
    pub step: usize,
    pub change: Change,
}

pub struct Observer<'a> {
    pub session: &'a Session,
    pub places: &'a Places<'a>,
    /// What files that the session has not changed are compared with.
    pub baseline: Option<&'a Baseline>,
    /// When the call began. Without it, only files that the call names are looked at.
    pub since: Option<SystemTime>,
}

impl Observer<'_> {
    pub fn changes(&self, call: &Call, effects: &[CallEffect]) -> Result<Vec<Observed>> {
        let edit = match &call.action {
            Action::Edit(edit) => Some(edit),
            _ => None,
        };
        let first = self.first_steps(effects);
        let mut suspects = self.suspects(call, effects, edit, &first)?;
        self.find_earlier_contents(&mut suspects)?;
        let mut observed = self.confirm(suspects, edit, first.formatter.is_some());
        let others = match (first.git, first.formatter) {
            (Some(step), _) => self.brought_back(step),
            (None, Some(step)) => self.formatted(step),
            (None, None) => Vec::new(),
        };
        let own = observed.len();
        for other in others {
            if !observed[..own]
                .iter()
                .any(|seen| seen.change.path == other.change.path)
            {
                observed.push(other);
            }
        }
        Ok(observed)
    }

    fn earlier(&self) -> Earlier<'_> {
        Earlier::open(self.session, self.baseline)
    }

    /// Drops the suspects that git ignores, and gives each other one what it held before.
    fn find_earlier_contents(&self, suspects: &mut BTreeMap<String, Suspect>) -> Result<()> {
        let ledger = self.session.ledger();
        let paths: Vec<String> = suspects.keys().cloned().collect();
        let mut new: Vec<&str> = paths.iter().map(String::as_str).collect();
        new.retain(|file| !ledger.files.contains_key(*file));
        for file in Git::ignored_among(&self.session.root, &new) {
            suspects.remove(file);
        }
        let mut unknown_files = Vec::new();
        let mut unknown_contents = Vec::new();
        for (file, suspect) in suspects
            .iter_mut()
            .filter(|(_, suspect)| suspect.before.is_none())
        {
            match ledger.files.get(file) {
                Some(tracked) if tracked.is_open() || tracked.epoch == ledger.epoch => {
                    suspect.before = Some(self.session.shelf.content(&tracked.last));
                }
                _ => {
                    unknown_files.push(file.as_str());
                    unknown_contents.push(&mut suspect.before);
                }
            }
        }
        if unknown_files.is_empty() {
            return Ok(());
        }
        for (before, content) in unknown_contents
            .into_iter()
            .zip(self.earlier().contents(&unknown_files)?)
        {
            *before = Some(content);
        }
        Ok(())
    }

    /// The suspects that did change, less those that another session has changed in just that way.
    fn confirm(
        &self,
        suspects: BTreeMap<String, Suspect>,
        edit: Option<&Edit>,
        formats: bool,
    ) -> Vec<Observed> {
        let earlier = suspects
            .values()
            .filter_map(|suspect| suspect.before.as_ref());
        let present = suspects
            .keys()
            .map(|file| worktree::size(&self.session.root, file) as usize);
        let bytes = earlier.map(Content::size).chain(present).sum();
        let compared =
            parallel::map_if_large(suspects.into_iter().collect(), bytes, |(file, suspect)| {
                let Suspect { step, is_named, .. } = suspect;
                let change = self.change_of(file, suspect, edit, formats)?;
                Some((Observed { step, change }, is_named))
            });
        let mut observed = Vec::new();
        let mut has_unnamed = false;
        for (seen, is_named) in compared.into_iter().flatten() {
            has_unnamed |= !is_named;
            observed.push(seen);
        }
        if has_unnamed {
            let others = self.other_sessions();
            observed.retain(|seen| !others.iter().any(|other| has_made(other, &seen.change)));
        }
        observed
    }

    /// Compares the file with what it held before, and keeps that if the file has changed.
    fn change_of(
        &self,
        file: String,
        suspect: Suspect,
        edit: Option<&Edit>,
        formats: bool,
    ) -> Option<Change> {
        let stamp = worktree::stamp(&self.session.root, &file);
        let after = worktree::read(&self.session.root, &file);
        let before = suspect.before.unwrap_or(Content::Absent).saved_like(&after);
        let is_new = before == Content::Absent;
        let is_deleted = after == Content::Absent;
        let tracked = self.session.ledger().files.get(&file);
        let telling = if is_deleted { &before } else { &after };
        let kind = self.session.kind_of(self.places.inner(&file), telling);
        let kind = kind.or(tracked.map(|tracked| tracked.kind))?;
        let (was, now) = on_both_sides(&before, &after, Content::version);
        if was == now {
            return None;
        }
        let mut change = Change {
            path: file,
            kind,
            before: was,
            after: now,
            ..Change::default()
        };
        if !suspect.is_named {
            let may_be_output = kind == Kind::Text
                || kind == Kind::Code && file_kind::may_be_output(&change.path, is_new);
            if may_be_output && tracked.is_none() || formats && may_be_formatting(&before, &after) {
                return None;
            }
        }
        change.stamp = stamp;
        change.checkout = self.places.checkout_of(&change.path).map(str::to_owned);
        if kind != Kind::Text && tracked.is_none_or(|tracked| tracked.found != change.before) {
            (change.was, change.essence) =
                on_both_sides(&before, &after, |side| side.essence(&change.path));
        } else {
            change.essence = essence_of(&change.path, kind, &after);
        }
        if kind == Kind::Code {
            let is_blank =
                is_new && change.essence == Content::Bytes(Vec::new()).essence(&change.path);
            // What the session itself wrote is its work, in whatever folder, until it is gone
            // again.
            let is_own = edit.is_none() && tracked.is_some_and(Tracked::needs_a_run);
            let how = if is_deleted {
                How::Deleted
            } else {
                How::Written
            };
            change.inert = is_blank || !is_own && is_inert(&change.path, how, edit);
        }
        if !tracked.is_some_and(Tracked::is_open) {
            self.session.shelf.keep_as(&change.before, &before);
        }
        Some(change)
    }

    /// The other sessions that have recorded something since the call began.
    fn other_sessions(&self) -> Vec<Journal> {
        let Some(since) = self.since else {
            return Vec::new();
        };
        let mut journals = Vec::new();
        for store in Store::all(&self.session.root) {
            let meta = store.journal().metadata();
            let is_active = meta.is_ok_and(|meta| worktree::touched_at(&meta) >= since);
            if is_active && store.name != self.session.id() {
                journals.extend(Journal::open(store));
            }
        }
        journals
    }

    /// Version control is not the session's hand, but it can undo the session's change, or bring it
    /// back.
    fn brought_back(&self, step: usize) -> Vec<Observed> {
        let mut observed = Vec::new();
        for (path, file) in &self.session.ledger().files {
            let now = self.session.read(path, file);
            let change = describe(path.clone(), file.kind, &known(&file.last), &now);
            let is_clear = file.is_clear_at(&change.after);
            let is_undone = file.is_open() && is_clear;
            let is_back = !file.is_open() && !is_clear && change.after == file.previous;
            if is_undone || is_back {
                observed.push(Observed { step, change });
            }
        }
        observed
    }

    /// A formatter arms nothing, and the runs made before it still hold for what it rewrote.
    fn formatted(&self, step: usize) -> Vec<Observed> {
        let Some(since) = self.since else {
            return Vec::new();
        };
        let root = &self.session.root;
        let mut observed = Vec::new();
        for (path, file) in self.session.ledger().open() {
            if !worktree::is_touched(root, path, since) {
                continue;
            }
            let mut change = describe(
                path.clone(),
                file.kind,
                &known(&file.last),
                &worktree::read(root, path),
            );
            change.inert = true;
            if change.before != change.after {
                observed.push(Observed { step, change });
            }
        }
        observed
    }
}

fn has_made(session: &Journal, change: &Change) -> bool {
    let file = session.ledger.files.get(&change.path);
    file.is_some_and(|file| file.last == change.after)
}

/// A formatter moves code about, drops some, and changes quotes and brackets. It brings in no word
/// and no operator.
fn may_be_formatting(before: &Content, after: &Content) -> bool {
    const LAYOUT: &[u8] = b" \t\r\n'\"`()[]{},;\\";
    let (Some(old), Some(new)) = (before.bytes(), after.bytes()) else {
        return *before != Content::Absent && *after != Content::Absent;
    };
    let mut spare = [0_i64; 256];
    for byte in old {
        spare[usize::from(byte.to_ascii_lowercase())] += 1;
    }
    for byte in new {
        spare[usize::from(byte.to_ascii_lowercase())] -= 1;
    }
    (0..=u8::MAX).all(|byte| spare[usize::from(byte)] >= 0 || LAYOUT.contains(&byte))
}

/// A content of which only the version is known.
pub fn known(version: &Version) -> Content {
    version.clone().map_or(Content::Absent, Content::Opaque)
}

fn essence_of(path: &str, kind: Kind, content: &Content) -> CodeVersion {
    if kind == Kind::Text {
        return CodeVersion::of_every_byte(content.version());
    }
    content.essence(path)
}

pub fn describe(path: String, kind: Kind, before: &Content, after: &Content) -> Change {
    let essence = essence_of(&path, kind, after);
    Change {
        path,
        kind,
        before: before.version(),
        after: after.version(),
        essence,
        ..Change::default()
    }
}

/// What other hands have made of a file.
pub fn foreign(path: &str, file: &Tracked, now: &Content) -> Event {
    Event::Change(Change {
        foreign: true,
        ..describe(path.to_owned(), file.kind, &known(&file.found), now)
    })
}
