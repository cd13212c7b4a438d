//! Reading with a limit, and writing all or nothing.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::model::text;

/// No settings, evidence or plan file comes near this.
const MAX_TEXT_BYTES: u64 = 16 * 1024 * 1024;

const LOCK_PATIENCE: Duration = Duration::from_millis(1000);

/// Opens a regular file. A pipe or a device in its place would hang the reader.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let meta = fs::metadata(path)?;
    if !meta.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((File::open(path)?, meta.len()))
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The bytes of a file that people write, or `None` if it does not exist.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let context = || format!("cannot read {}", path.display());
    let (mut file, size) = match open(path) {
        Err(error) if is_absent(&error) => return Ok(None),
        opened => opened.with_context(context)?,
    };
    if size > MAX_TEXT_BYTES {
        bail!("{}: it is larger than {} MiB", context(), MAX_TEXT_BYTES >> 20);
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).with_context(context)?;
    Ok(Some(bytes))
}

/// As [`read`], decoded and without a BOM.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    Ok(read(path)?.map(|bytes| text::decode(&bytes)))
}

/// The last `limit` bytes of a file, as text.
pub fn tail(path: &Path, limit: u64) -> io::Result<String> {
    let (mut file, size) = open(path)?;
    file.seek(SeekFrom::Start(size.saturating_sub(limit)))?;
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Writes a user's file whole or not at all, keeping its permissions and following a link to it.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    replace(&target, bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// Puts a new file in the place of whatever is at `path`, a link included.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = |path: &Path| File::create_new(path);
    let mut temporary = tempfile::Builder::new().make_in(folder, create).or_else(|_| {
        fs::create_dir_all(folder)?;
        tempfile::Builder::new().make_in(folder, create)
    })?;
    temporary.write_all(bytes)?;
    if let Some(meta) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) {
        temporary.as_file().set_permissions(meta.permissions())?;
    }
    temporary.persist(path).map(drop).map_err(|failed| failed.error)
}

/// Waits for the lock, but not for ever, since a hook must not hang.
pub fn lock(file: &File) {
    let started = Instant::now();
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && started.elapsed() < LOCK_PATIENCE {
        thread::sleep(Duration::from_micros(500) + started.elapsed() / 8);
    }
}
