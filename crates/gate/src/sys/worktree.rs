//! The project's files as they are now.

use std::fs::Metadata;
use std::io::{BufReader, Read};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use harness_core::model::hash::Hash;
use harness_core::read::change::Content;

use super::files;

/// A larger file is hashed, but not held.
pub const MAX_FILE_BYTES: u64 = 8 * 1024 * 1024;
/// A larger file is identified only by its size and time.
const MAX_HASHED_BYTES: u64 = 64 * 1024 * 1024;

/// Whatever is not a regular file counts as absent.
pub fn read(root: &Path, file: &str) -> Content {
    read_or_hash(&root.join(file)).unwrap_or_else(|| unread(root, file))
}

/// `None` if the file cannot be read, or is too large to hash.
fn read_or_hash(path: &Path) -> Option<Content> {
    let (mut file, size) = files::open(path).ok()?;
    if size > MAX_HASHED_BYTES {
        return None;
    }
    if size > MAX_FILE_BYTES {
        return Hash::of_stream(BufReader::new(file))
            .ok()
            .map(Content::Opaque);
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Some(Content::Bytes(bytes))
}

/// The file, known by its stamp alone.
pub fn unread(root: &Path, file: &str) -> Content {
    stamp(root, file).map_or(Content::Absent, |stamp| {
        Content::Opaque(Hash::of(&stamp.to_le_bytes()))
    })
}

/// 0 if the file is not there.
pub fn size(root: &Path, file: &str) -> u64 {
    root.join(file).metadata().map_or(0, |meta| meta.len())
}

/// A number that changes whenever the file is written. Take it before reading the file.
pub fn stamp(root: &Path, file: &str) -> Option<u64> {
    let meta = root.join(file).metadata().ok().filter(Metadata::is_file)?;
    let nanos = touched_at(&meta)
        .duration_since(UNIX_EPOCH)
        .ok()?
        .as_nanos() as u64;
    Some(nanos ^ meta.len().rotate_left(40))
}

/// Whether the file was written at this moment or later.
pub fn is_touched(root: &Path, file: &str, since: SystemTime) -> bool {
    root.join(file)
        .metadata()
        .is_ok_and(|meta| touched_at(&meta) >= since)
}

/// When the file was last written or moved. `mv` and `cp -p` keep the modification time, but not
/// this one.
#[cfg(unix)]
pub fn touched_at(meta: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    UNIX_EPOCH
        + std::time::Duration::new(meta.ctime().max(0).unsigned_abs(), meta.ctime_nsec() as u32)
}

#[cfg(not(unix))]
pub fn touched_at(meta: &Metadata) -> SystemTime {
    let modified = meta.modified().unwrap_or(UNIX_EPOCH);
    modified.max(meta.created().unwrap_or(UNIX_EPOCH))
}
