//! Notes that something has happened in a session, as empty files in the user's state folder.
//! Creating a file is atomic, so of two hooks that race exactly one is first.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::user;
use crate::model::hash::Hash;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Notes `what` for the session, and says whether this call was the first to.
pub fn claim(session: &str, what: &str) -> Result<bool> {
    let marker = marker(session, what).context("cannot tell the state folder: HOME is not set")?;
    let folder = marker.parent().unwrap_or(&marker);
    let created = File::create_new(&marker).or_else(|error| match error.kind() {
        ErrorKind::NotFound => fs::create_dir_all(folder).and_then(|()| File::create_new(&marker)),
        _ => Err(error),
    });
    match created {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        created => created.with_context(|| format!("cannot create {}", marker.display()))?,
    };
    // The names are hashes, so this is one new marker in 16.
    if marker.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"0")) {
        let _ = prune(folder);
    }
    Ok(true)
}

pub fn is_claimed(session: &str, what: &str) -> bool {
    marker(session, what).is_some_and(|marker| marker.exists())
}

/// A hash makes a safe name of any session id.
fn marker(session: &str, what: &str) -> Option<PathBuf> {
    let hash = Hash::of(session.as_bytes());
    Some(user::state_folder()?.join("sessions").join(format!("{}.{what}", hash.digits()?)))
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
