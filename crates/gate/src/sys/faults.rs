//! The error log. A hook swallows its faults so as not to break the session, and they surface here.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use harness_core::read::secrets;
use jiff::Timestamp;

use super::{files, private, user};

const ROTATE_AT: u64 = 256 * 1024;

pub fn path() -> Option<PathBuf> {
    Some(user::state_folder()?.join("errors.log"))
}

/// Appends `TIME HOOK: MESSAGE`. If even that fails there is nobody left to tell.
pub fn log(hook: &str, message: &str) {
    let _ = append(&format!(
        "{:.0} {hook}: {}\n",
        Timestamp::now(),
        secrets::excerpt(message, 500)
    ));
}

/// The lines of the last `span`, oldest first.
pub fn since(span: Duration) -> Vec<String> {
    let log = path()
        .and_then(|path| files::read_text(&path).ok()?)
        .unwrap_or_default();
    log.lines()
        .filter(|line| age_of(line).is_some_and(|age| age.unsigned_abs() < span))
        .map(str::to_owned)
        .collect()
}

fn append(line: &str) -> io::Result<()> {
    let path = path().ok_or(io::ErrorKind::NotFound)?;
    private::folder(path.parent().ok_or(io::ErrorKind::NotFound)?)?;
    if fs::metadata(&path).is_ok_and(|meta| meta.len() > ROTATE_AT) {
        fs::rename(&path, path.with_extension("log.old"))?;
    }
    private::options()
        .create(true)
        .append(true)
        .open(path)?
        .write_all(line.as_bytes())
}

/// How long ago a line of the log was written.
fn age_of(line: &str) -> Option<jiff::SignedDuration> {
    let written = line.split(' ').next()?.parse().ok()?;
    Some(Timestamp::now().duration_since(written))
}
