//! Reads a session's open files from the disk, each beside the content that its change is measured
//! from.

use harness_core::judge::ledger::Tracked;
use harness_core::model::event::Event;
use harness_core::parallel;
use harness_core::read::change::FileChange;

use super::{Session, observe};
use crate::sys::worktree;

/// Of the open files, before and after. Their diffs take about twice as much again.
const MAX_HELD_BYTES: u64 = 64 << 20;

struct OpenFile<'a> {
    path: &'a str,
    file: &'a Tracked,
    /// Whether the content fits into memory, beside that of the files before it.
    is_held: bool,
}

impl Session {
    /// Every open change as it is on disk now, documents included.
    pub fn changes(&self) -> Vec<FileChange> {
        self.look(|_| true).0
    }

    /// The same for the files that are `wanted`, and the events for what other hands did to them.
    pub fn look(&self, wanted: impl Fn(&Tracked) -> bool) -> (Vec<FileChange>, Vec<Event>) {
        let mut files = Vec::new();
        let mut held_bytes = 0;
        for (path, file) in self.ledger().open().filter(|(_, file)| wanted(file)) {
            let size = worktree::size(&self.root, path);
            let both_sides = size + self.shelf.size(&file.base);
            let is_held =
                size <= worktree::MAX_FILE_BYTES && held_bytes + both_sides <= MAX_HELD_BYTES;
            if is_held {
                held_bytes += both_sides;
            }
            files.push(OpenFile {
                path,
                file,
                is_held,
            });
        }
        let mut changes = Vec::new();
        let mut drift = Vec::new();
        for (change, event) in
            parallel::map_if_large(files, held_bytes as usize, |open| self.look_at(open))
        {
            changes.extend(change);
            drift.extend(event);
        }
        (changes, drift)
    }

    fn look_at(
        &self,
        OpenFile {
            path,
            file,
            is_held,
        }: OpenFile,
    ) -> (Option<FileChange>, Option<Event>) {
        // The content would only be dropped again, and the journal has the versions.
        if !is_held && file.needs_a_run() && self.is_as_last_seen(path, file) {
            let before = observe::known(&file.base);
            let after = observe::known(&file.found);
            return (Some(FileChange::new(path, file.kind, before, after)), None);
        }
        let after = self.read(path, file);
        let version = after.version();
        let drift = (version != file.found).then(|| observe::foreign(path, file, &after));
        if file.is_clear_at(&version) {
            return (None, drift);
        }
        let change = FileChange::new(path, file.kind, self.shelf.content(&file.base), after);
        (
            Some(if is_held {
                change
            } else {
                change.into_opaque()
            }),
            drift,
        )
    }
}
