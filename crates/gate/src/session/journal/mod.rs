//! A session's journal on disk, and the state that it folds to.

pub mod lines;
pub mod shelf;
pub mod store;
mod upgrade;
pub mod upkeep;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result};
use harness_core::judge::ledger::{Checkpoint, Ledger};
use harness_core::model::event::{Entry, Event};
use harness_core::model::hash::Hash;
use jiff::Timestamp;

use self::store::Store;
use crate::sys::{files, private};

/// A hook folds at most about this much of the journal; the rest comes from a checkpoint.
const CHECKPOINT_EVERY: u64 = 4 * 1024;
/// A journal up to this size is quicker to fold than a checkpoint is to read.
const SHORT_JOURNAL_BYTES: u64 = 4 * 1024;
/// The bytes before a checkpoint's end that have to match, so that it never describes another
/// journal.
const SEAL_BYTES: u64 = 64;

pub struct Journal {
    pub store: Store,
    pub ledger: Ledger,
    /// How many bytes of the file `ledger` covers.
    folded: u64,
    /// How many bytes the checkpoint covers.
    checkpointed: u64,
    /// Part of a line follows what is folded: a write was cut short.
    torn: bool,
}

impl Journal {
    /// Reads the journal. A session without one has the empty ledger, and nothing is created for
    /// it.
    pub fn open(store: Store) -> Result<Self> {
        let path = store.journal();
        let mut journal = Self {
            store,
            ledger: Ledger::default(),
            folded: 0,
            checkpointed: 0,
            torn: false,
        };
        let read = files::open(&path).and_then(|(mut file, size)| {
            if size > SHORT_JOURNAL_BYTES {
                journal.resume(&mut file);
            }
            journal.catch_up(&mut file)
        });
        match read {
            Err(error) if !files::is_absent(&error) => {
                Err(error).context(format!("cannot read {}", path.display()))
            }
            _ => Ok(journal),
        }
    }

    pub fn exists(&self) -> bool {
        self.folded > 0 || self.torn
    }

    /// How many lines could not be read.
    pub fn damaged(&self) -> u32 {
        self.ledger.damaged + u32::from(self.torn)
    }

    /// Every entry, oldest first, and `None` for each line that cannot be read.
    pub fn history(store: &Store) -> Result<Vec<Option<Entry>>> {
        Ok(lines::decode(&Self::bytes(store)?).collect())
    }

    pub fn bytes(store: &Store) -> Result<Vec<u8>> {
        let path = store.journal();
        let mut bytes = Vec::new();
        let read = files::open(&path).and_then(|(mut file, _)| file.read_to_end(&mut bytes));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(bytes)
    }

    /// Appends one entry. Returns false, having written nothing, if an entry with this key is
    /// already there.
    pub fn append(&mut self, key: Option<String>, events: Vec<Event>) -> Result<bool> {
        if events.is_empty() {
            return Ok(true);
        }
        self.store.prepare()?;
        let entry = Entry {
            v: lines::VERSION,
            at: Timestamp::now(),
            key,
            events,
        };
        self.write(&entry)
            .with_context(|| format!("cannot write {}", self.store.journal().display()))
    }

    fn write(&mut self, entry: &Entry) -> io::Result<bool> {
        let path = self.store.journal();
        if path.symlink_metadata().is_ok_and(|meta| !meta.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = private::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)?;
        // A single appending write is whole even without the lock.
        files::lock(&file);
        self.catch_up(&mut file)?;
        if self.ledger.has_seen(entry.key.as_deref()) {
            return Ok(false);
        }
        let mut line = lines::encode(entry)?;
        if self.torn {
            line.insert(0, b'\n');
        }
        file.write_all(&line)?;
        self.catch_up(&mut file)?;
        if self.is_checkpoint_due(entry) {
            // Without a checkpoint the next hook is slower, and no less right.
            let _ = self.checkpoint(&mut file);
        }
        Ok(true)
    }

    /// A turn has one prompt, whose hook waits for git in any case, and many hooks after that
    /// prompt.
    fn is_checkpoint_due(&self, last: &Entry) -> bool {
        let starts_a_turn = matches!(last.events.first(), Some(Event::Prompt { .. }));
        starts_a_turn && self.folded > SHORT_JOURNAL_BYTES
            || self.folded - self.checkpointed > CHECKPOINT_EVERY
    }

    /// Folds the whole lines that are new.
    fn catch_up(&mut self, file: &mut File) -> io::Result<()> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.folded))?;
        file.read_to_end(&mut bytes)?;
        let whole = memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1);
        for entry in lines::decode(&bytes[..whole]) {
            match entry {
                Some(entry) => self.ledger.apply(entry),
                None => self.ledger.damaged += 1,
            }
        }
        self.folded += whole as u64;
        self.torn = whole < bytes.len();
        Ok(())
    }

    fn resume(&mut self, file: &mut File) -> Option<()> {
        let bytes = files::read(&self.store.checkpoint()).ok()??;
        let saved = Checkpoint::from_json(&bytes)?;
        if saved.release == env!("CARGO_PKG_VERSION") && seal(file, saved.end).ok()? == saved.seal {
            self.ledger = saved.ledger.into_owned();
            self.folded = saved.end;
            self.checkpointed = saved.end;
        }
        Some(())
    }

    fn checkpoint(&mut self, file: &mut File) -> io::Result<()> {
        let release = env!("CARGO_PKG_VERSION").to_owned();
        let saved = Checkpoint {
            release,
            end: self.folded,
            seal: seal(file, self.folded)?,
            ledger: Cow::Borrowed(&self.ledger),
        };
        self.checkpointed = self.folded;
        private::replace(&self.store.checkpoint(), &serde_json::to_vec(&saved)?)
    }
}

fn seal(file: &mut File, end: u64) -> io::Result<Hash> {
    let mut bytes = vec![0; end.min(SEAL_BYTES) as usize];
    file.seek(SeekFrom::Start(end - bytes.len() as u64))?;
    file.read_exact(&mut bytes)?;
    Ok(Hash::of(&bytes))
}
