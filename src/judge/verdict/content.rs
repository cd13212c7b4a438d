//! Which code a turn left changed, and at which of its events the code was as it is now.

use std::collections::{BTreeMap, HashMap};

use crate::model::change::How;
use crate::model::path;
use crate::model::turn::{Event, EventKind, FileChange, Print};

/// A file's content, up to cosmetics: the number of the event that first brought it, counted from 1.
type Version = usize;
const AT_START: Version = 0;

#[derive(Default)]
struct File {
    /// The events that gave it another version, and that version.
    moves: Vec<(usize, Version)>,
    contents: HashMap<Print, Version>,
    /// Edits not yet reversed, each with the version before it.
    swaps: Vec<((Print, Print), Version)>,
}

impl File {
    fn version(&self) -> Version {
        self.moves.last().map_or(AT_START, |(_, version)| *version)
    }

    fn take(&mut self, at: usize, change: &FileChange) {
        let (now, edit) = (self.version(), change.edit.unwrap_or_default());
        // A redirection does not tell whether the file was there. If it is deleted again, it most likely was not.
        let maybe_new = self.moves.is_empty() && edit.swap.is_none() && change.how == How::Written;
        let before = edit.before.or((maybe_new || change.how == How::Created).then_some(Print::ABSENT));
        if let Some(before) = before {
            // The file is not what the known changes made it, so what was learned of it no longer holds.
            if self.contents.get(&before).is_some_and(|known| *known != now) {
                self.contents.clear();
            }
            self.contents.insert(before, now);
        }
        let after = if change.how == How::Deleted { Some(Print::ABSENT) } else { edit.after };
        let reversed = self.swaps.pop_if(|((old, new), _)| edit.swap == Some((*new, *old)));
        let version = match change.how {
            How::Cosmetic => now,
            How::Restored => AT_START,
            _ => after
                .and_then(|after| self.contents.get(&after).copied())
                .or(reversed.map(|(_, version)| version))
                .unwrap_or(at + 1),
        };
        if let Some(after) = after {
            self.contents.insert(after, version);
        }
        match edit.swap {
            _ if change.how == How::Cosmetic || reversed.is_some() => {}
            Some(swap) => self.swaps.push((swap, now)),
            None => self.swaps.clear(),
        }
        if version != now {
            self.moves.push((at, version));
        }
    }
}

pub struct Content<'a> {
    /// The code files that differ from the turn's start, each with the event that made it what it is.
    pub changed: Vec<(&'a str, usize)>,
    /// By event: how many of those files were not as they are now.
    changed_apart: Vec<i32>,
    /// By event: the same for all files, those that were changed and put back included.
    all_apart: Vec<i32>,
}

impl<'a> Content<'a> {
    pub fn of(events: &'a [Event], ignored: &[String]) -> Self {
        let mut files: BTreeMap<&str, File> = BTreeMap::new();
        for (at, event) in events.iter().enumerate() {
            let EventKind::Change(change) = &event.kind else { continue };
            let sweeps = matches!(change.how, How::Deleted | How::Restored);
            let mut swept = false;
            if sweeps {
                let prefix = change.path.split(['*', '?']).next().unwrap_or_default();
                let near = files.range_mut(prefix..).take_while(|(file, _)| file.starts_with(prefix));
                for (_, file) in near.filter(|(file, _)| covers(&change.path, file)) {
                    file.take(at, change);
                    swept = true;
                }
            }
            if change.is_code && !swept && !ignored.contains(&change.path) {
                files.entry(&change.path).or_default().take(at, change);
            }
        }
        let mut content = Self {
            changed: Vec::new(),
            changed_apart: vec![0; events.len()],
            all_apart: vec![0; events.len()],
        };
        for (name, file) in files {
            content.count(name, &file);
        }
        for counts in [&mut content.changed_apart, &mut content.all_apart] {
            for at in 1..counts.len() {
                counts[at] += counts[at - 1];
            }
        }
        content
    }

    /// Marks where the file leaves and regains its last version; the sums are taken afterwards.
    fn count(&mut self, name: &'a str, file: &File) {
        let last = file.version();
        let mut was_apart = false;
        for (at, version) in [(0, AT_START)].iter().chain(&file.moves) {
            let step = i32::from(*version != last) - i32::from(was_apart);
            was_apart = *version != last;
            self.all_apart[*at] += step;
            self.changed_apart[*at] += if last == AT_START { 0 } else { step };
        }
        if last != AT_START {
            self.changed.push((name, last - 1));
        }
    }

    /// The event that brought the last change.
    pub fn last_change(&self) -> Option<usize> {
        self.changed.iter().map(|(_, at)| *at).max()
    }

    /// Whether a pass at this event vouches for the changes. A scratch file, since deleted, does not spoil it.
    pub fn vouches(&self, at: usize) -> bool {
        self.changed_apart[at] == 0
    }

    /// Whether a failure at this event is the present code's, and not that of an experiment since undone.
    pub fn is_present(&self, at: usize) -> bool {
        self.all_apart[at] == 0
    }
}

/// Whether `file` is the path, lies below it or matches it as a glob.
fn covers(pattern: &str, file: &str) -> bool {
    match (pattern.split_once(['*', '?']), pattern.rsplit_once(['*', '?'])) {
        (Some((start, _)), Some((_, end))) => {
            file.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
        }
        _ => path::is_below(file, pattern),
    }
}
