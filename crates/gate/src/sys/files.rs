//! Reading with a limit, and writing all or nothing.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail};
use harness_core::model::text;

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
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

/// The bytes of a file that people write, or `None` if it does not exist.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let (mut file, size) = match open(path) {
        Err(error) if is_absent(&error) => return Ok(None),
        opened => opened.with_context(|| cannot_read(path))?,
    };
    if size > MAX_TEXT_BYTES {
        bail!(
            "{}: it is larger than {} MiB",
            cannot_read(path),
            MAX_TEXT_BYTES >> 20
        );
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)
        .with_context(|| cannot_read(path))?;
    Ok(Some(bytes))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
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
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let mut temporary = temporary_in(folder).or_else(|_| {
        fs::create_dir_all(folder)?;
        temporary_in(folder)
    })?;
    temporary.write_all(bytes)?;
    if let Some(meta) = fs::symlink_metadata(path)
        .ok()
        .filter(fs::Metadata::is_file)
    {
        temporary.as_file().set_permissions(meta.permissions())?;
    }
    temporary
        .persist(path)
        .map(drop)
        .map_err(|failed| failed.error)
}

/// A temporary file with the permissions of any new file. `NamedTempFile::new_in` would make a file
/// that only its owner can read.
pub(super) fn temporary_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// Waits for the lock, but not for ever, since a hook must not hang.
pub fn lock(file: &File) {
    let started = Instant::now();
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock))
        && started.elapsed() < LOCK_PATIENCE
    {
        thread::sleep(Duration::from_micros(500) + started.elapsed() / 8);
    }
}

/// Removes a file, a link, or a folder with all in it, also where a folder was left without
/// permissions.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    let meta = match path.symlink_metadata() {
        Err(error) if is_absent(&error) => return Ok(()),
        meta => meta?,
    };
    if !meta.is_dir() {
        // On Windows, a link to a folder is removed as a folder.
        return fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
    if fs::remove_dir_all(path).is_ok() {
        return Ok(());
    }
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    for entry in fs::read_dir(path)? {
        remove_tree(&entry?.path())?;
    }
    fs::remove_dir(path)
}

/// The file system that holds the path, where the system says so.
pub fn device(path: &Path) -> Option<u64> {
    #[cfg(unix)]
    return path
        .metadata()
        .ok()
        .map(|meta| std::os::unix::fs::MetadataExt::dev(&meta));
    #[cfg(not(unix))]
    return path.exists().then_some(0);
}

/// The path without links, also where its last parts do not exist.
pub fn real_path(path: &Path) -> PathBuf {
    for folder in path.ancestors() {
        if let (Ok(mut real), Ok(rest)) = (dunce::canonicalize(folder), path.strip_prefix(folder)) {
            for part in rest.components() {
                match part {
                    Component::ParentDir => drop(real.pop()),
                    _ => real.push(part),
                }
            }
            return real;
        }
    }
    path.to_owned()
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::options()
        .read(true)
        .write(cfg!(windows))
        .open(path)?
        .set_modified(time)
}

/// Whether the path exists, and this user cannot write to it.
pub fn is_read_only(path: &Path) -> bool {
    #[cfg(unix)]
    return path.exists() && rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err();
    #[cfg(not(unix))]
    return path
        .metadata()
        .is_ok_and(|meta| meta.is_file() && meta.permissions().readonly());
}
