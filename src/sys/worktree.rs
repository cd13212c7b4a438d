//! The project's files as they are now.

use std::fs::Metadata;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::files;
use crate::model::hash::Hash;
use crate::read::change::Content;

/// A larger file is known by its size and time only.
pub const MAX_FILE_BYTES: u64 = 8 * 1024 * 1024;

/// Whatever is not a regular file counts as absent.
pub fn read(root: &Path, file: &str) -> Content {
    let path = root.join(file);
    let mut bytes = Vec::new();
    let whole = files::open(&path)
        .is_ok_and(|(mut file, size)| size <= MAX_FILE_BYTES && file.read_to_end(&mut bytes).is_ok());
    if whole {
        return Content::Bytes(bytes);
    }
    match path.metadata() {
        Ok(meta) if meta.is_file() => {
            Content::Opaque(Hash::of(format!("{} {:?}", meta.len(), meta.modified().ok()).as_bytes()))
        }
        _ => Content::Absent,
    }
}

/// When the file was last written or moved. `mv` and `cp -p` keep the modification time, but not this one.
#[cfg(unix)]
pub fn touched_at(meta: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    UNIX_EPOCH + Duration::new(meta.ctime().max(0).unsigned_abs(), meta.ctime_nsec() as u32)
}

#[cfg(not(unix))]
pub fn touched_at(meta: &Metadata) -> SystemTime {
    let time = |time: std::io::Result<SystemTime>| time.unwrap_or(UNIX_EPOCH + Duration::ZERO);
    time(meta.modified()).max(time(meta.created()))
}
