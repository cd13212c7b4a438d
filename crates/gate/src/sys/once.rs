//! Notes that something has happened in a session, as small files in the user's state folder.
//! Creating a file is atomic, so of two hooks that race exactly one is first.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use harness_core::model::hash::Hash;

use super::{files, private, user};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Notes `what` for the session, and says whether this call was the first to.
pub fn claim(session: &str, what: &str) -> Result<bool> {
    let marker = marker(session, what).context("cannot tell the state folder: HOME is not set")?;
    let folder = marker.parent().unwrap_or(&marker);
    let created = File::create_new(&marker).or_else(|error| match error.kind() {
        ErrorKind::NotFound => private::folder(folder).and_then(|()| File::create_new(&marker)),
        _ => Err(error),
    });
    match created {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        created => created.with_context(|| format!("cannot create {}", marker.display()))?,
    };
    // The names are hashes, so old markers are pruned for one new marker in 16.
    if marker
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"0"))
    {
        let _ = prune(folder);
    }
    Ok(true)
}

/// Keeps a text for the session's next [`take`].
pub fn keep(session: &str, what: &str, text: &str) -> Result<()> {
    claim(session, what)?;
    if let Some(marker) = marker(session, what) {
        private::replace(&marker, text.as_bytes())?;
    }
    Ok(())
}

pub fn take(session: &str, what: &str) -> Option<String> {
    let text = files::read_text(&marker(session, what)?).ok()??;
    give_up(session, what);
    Some(text)
}

/// Removes the note, so that the next [`claim`] is the first again.
pub fn give_up(session: &str, what: &str) {
    let _ = marker(session, what).map(fs::remove_file);
}

/// Of the commands that are given the same `event`, says whether `command` is the one that came
/// first. So one Stop gets one answer where `gate-check` and `stop-verify` are both wired. Only the
/// session's latest event is remembered.
pub fn leads(session: &str, event: &Hash, command: &str) -> io::Result<bool> {
    let marker = marker(session, "lead").ok_or(ErrorKind::NotFound)?;
    let mut options = private::options();
    options.read(true).write(true).create(true).truncate(false);
    let mut file = options.open(&marker).or_else(|_| {
        private::folder(marker.parent().unwrap_or(&marker))?;
        options.open(&marker)
    })?;
    files::lock(&file);
    let noted = io::read_to_string(&file)?;
    let event = event.digits().unwrap_or_default();
    if let Some(leader) = noted.strip_prefix(event) {
        return Ok(leader.lines().next() == Some(command));
    }
    file.rewind()?;
    file.write_all(format!("{event}{command}\n").as_bytes())?;
    Ok(true)
}

pub fn is_claimed(session: &str, what: &str) -> bool {
    marker(session, what).is_some_and(|marker| marker.exists())
}

/// The file of one note. Its name is a hash, because a session id may hold any character.
fn marker(session: &str, what: &str) -> Option<PathBuf> {
    let hash = Hash::of(session.as_bytes());
    Some(
        user::state_folder()?
            .join("sessions")
            .join(format!("{}.{what}", hash.digits()?)),
    )
}

fn prune(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let modified = entry.metadata().and_then(|meta| meta.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}
