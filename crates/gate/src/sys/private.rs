//! Files and folders that only their owner can read. On Windows, a user's folders are that already.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Makes the folder and those above it, or closes one that was left open.
pub fn folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    {
        use std::fs;
        use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
        builder.mode(0o700);
        match fs::metadata(path) {
            Ok(meta) if meta.is_dir() && meta.permissions().mode() & 0o077 == 0 => return Ok(()),
            Ok(meta) if meta.is_dir() => {
                // A mounted drive may have no modes to set.
                let _ = fs::set_permissions(path, fs::Permissions::from_mode(0o700));
            }
            _ => {}
        }
    }
    builder.recursive(true).create(path)
}

pub fn options() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Puts a new file in the place of whatever is at `path`, whole or not at all.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut temporary = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    temporary.write_all(bytes)?;
    temporary
        .persist(path)
        .map(drop)
        .map_err(|failed| failed.error)
}
