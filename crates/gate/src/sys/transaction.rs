//! Changes several of the user's files, all or none.
//!
//! Every step that needs disk space or permissions is done first, in temporary files beside the
//! targets. Only renames are left then, and a rename can be taken back.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

pub enum FileOperation<'a> {
    /// Follows links, and keeps the mode, the owner and the other names of the file.
    Write(&'a [u8]),
    /// Deletes a link itself, and not the link's target.
    Delete,
}

enum StagedFile<'a> {
    Create {
        new: TempPath,
    },
    Replace {
        new: TempPath,
        old: TempPath,
    },
    /// The file is written in place, since a new file would lose its hard links or its owner.
    Overwrite {
        file: File,
        new: &'a [u8],
        old: Vec<u8>,
    },
    Delete {
        aside: TempPath,
    },
}

pub fn apply(operations: &[(PathBuf, FileOperation)]) -> Result<()> {
    let mut made_folders = Vec::new();
    let outcome = stage_and_commit(operations, &mut made_folders);
    if outcome.is_err() {
        for folder in made_folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
    outcome
}

/// Where the path leads through its links, whether or not anything is there yet.
pub fn destination(path: &Path) -> PathBuf {
    follow(path, MAX_LINKS)
}

fn follow(path: &Path, links_left: usize) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
        return path.to_owned();
    };
    let folder = follow(parent, links_left);
    match fs::read_link(folder.join(name)) {
        Ok(target) if links_left > 0 => follow(&folder.join(target), links_left - 1),
        _ => folder.join(name),
    }
}

#[cfg(unix)]
pub fn has_other_names(meta: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(meta) > 1
}

#[cfg(not(unix))]
pub fn has_other_names(_: &Metadata) -> bool {
    false
}

/// Whether renaming a new file over the old one loses no hard link and no owner.
#[cfg(unix)]
fn can_stand_in(new: &Metadata, old: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    !has_other_names(old) && new.uid() == old.uid() && new.gid() == old.gid()
}

/// Windows does not tell of hard links, so a file is always overwritten there.
#[cfg(not(unix))]
fn can_stand_in(_: &Metadata, _: &Metadata) -> bool {
    false
}

fn stage_and_commit(
    operations: &[(PathBuf, FileOperation)],
    made_folders: &mut Vec<PathBuf>,
) -> Result<()> {
    let mut staged = Vec::new();
    for (path, operation) in operations {
        let (target, file) = match operation {
            FileOperation::Write(bytes) => {
                let target = destination(path);
                let file = stage_write(&target, bytes, made_folders);
                (target, file)
            }
            FileOperation::Delete => (path.clone(), stage_delete(path)),
        };
        staged.push((target, file.with_context(|| nothing_changed_message(path))?));
    }
    for (index, (target, file)) in staged.iter().enumerate() {
        let Err(cause) = file.commit(target) else {
            continue;
        };
        let mut stuck = Vec::new();
        for (target, file) in staged[..index].iter().rev() {
            if file.roll_back(target).is_err() {
                stuck.push(target.display().to_string());
            }
        }
        if stuck.is_empty() {
            return Err(cause).context(nothing_changed_message(target));
        }
        return Err(cause).context(format!(
            "cannot change {}, nor put back {}",
            target.display(),
            stuck.join(", ")
        ));
    }
    Ok(())
}

fn nothing_changed_message(path: &Path) -> String {
    format!("cannot change {}, so nothing was changed", path.display())
}

fn stage_write<'a>(
    target: &Path,
    bytes: &'a [u8],
    made_folders: &mut Vec<PathBuf>,
) -> io::Result<StagedFile<'a>> {
    let Ok(meta) = fs::metadata(target) else {
        create_folders_above(target, made_folders)?;
        let mut new = super::files::temporary_in(folder_of(target))?;
        new.write_all(bytes)?;
        return Ok(StagedFile::Create {
            new: new.into_temp_path(),
        });
    };
    let old = fs::read(target)?;
    match copy_beside(target, bytes, &meta) {
        Ok(new) if can_stand_in(&new.as_file().metadata()?, &meta) => {
            let backup = copy_beside(target, &old, &meta)?;
            backup.as_file().set_modified(meta.modified()?)?;
            return Ok(StagedFile::Replace {
                new: new.into_temp_path(),
                old: backup.into_temp_path(),
            });
        }
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied => return Err(error),
        _ => {}
    }
    Ok(StagedFile::Overwrite {
        file: File::options().write(true).open(target)?,
        new: bytes,
        old,
    })
}

/// Creates the missing folders, and notes each one so that a failure can remove it again.
fn create_folders_above(target: &Path, made_folders: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<&Path> = target
        .ancestors()
        .skip(1)
        .take_while(|folder| !folder.is_dir())
        .collect();
    for folder in missing.into_iter().rev() {
        if folder.as_os_str().is_empty() {
            continue;
        }
        if folder.exists() {
            return Err(io::Error::other(format!(
                "{} is not a folder",
                folder.display()
            )));
        }
        fs::create_dir(folder)?;
        made_folders.push(folder.to_owned());
    }
    Ok(())
}

fn stage_delete<'a>(path: &Path) -> io::Result<StagedFile<'a>> {
    Ok(StagedFile::Delete {
        aside: NamedTempFile::new_in(folder_of(path))?.into_temp_path(),
    })
}

/// The file starts out as its owner's alone, since settings may hold keys.
fn copy_beside(target: &Path, bytes: &[u8], like: &Metadata) -> io::Result<NamedTempFile> {
    let mut copy = NamedTempFile::new_in(folder_of(target))?;
    copy.write_all(bytes)?;
    copy.as_file().set_permissions(like.permissions())?;
    copy.as_file().sync_all()?;
    Ok(copy)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl StagedFile<'_> {
    /// Leaves the file as it was if it fails.
    fn commit(&self, target: &Path) -> io::Result<()> {
        match self {
            Self::Create { new } | Self::Replace { new, .. } => fs::rename(new, target),
            Self::Overwrite { file, new, old } => overwrite(file, new).inspect_err(|_| {
                let _ = overwrite(file, old);
            }),
            Self::Delete { aside } => fs::rename(target, aside),
        }
    }

    fn roll_back(&self, target: &Path) -> io::Result<()> {
        match self {
            Self::Create { .. } => fs::remove_file(target),
            Self::Replace { old, .. } => fs::rename(old, target),
            Self::Overwrite { file, old, .. } => overwrite(file, old),
            Self::Delete { aside } => fs::rename(aside, target),
        }
    }
}

/// Cuts the file only after the write, so that a full disk still has room for the old bytes.
fn overwrite(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    io::Seek::rewind(&mut file)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(folder: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let paths = walkdir::WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .map(|it| it.unwrap().into_path());
        paths
            .map(|path| (path.clone(), fs::read(path).ok()))
            .collect()
    }

    #[test]
    fn a_failure_at_any_file_takes_back_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["plain", "linked", "doomed"] {
            fs::write(path(name), name).unwrap();
        }
        fs::hard_link(path("linked"), path("twin")).unwrap();
        let before = listing(folder.path());
        let sound = || {
            vec![
                (path("new/deep/file"), FileOperation::Write(b"1")),
                (path("plain"), FileOperation::Write(b"2")),
                (path("linked"), FileOperation::Write(b"3")),
                (path("doomed"), FileOperation::Delete),
            ]
        };
        for place in 0..=4 {
            // The first fails while it is staged, the second only when it is committed.
            for bad in [
                (path("twin/below"), FileOperation::Write(b"")),
                (path("absent"), FileOperation::Delete),
            ] {
                let mut operations = sound();
                operations.insert(place, bad);
                assert!(
                    apply(&operations)
                        .unwrap_err()
                        .to_string()
                        .contains("nothing was changed")
                );
                assert_eq!(listing(folder.path()), before);
            }
        }
        apply(&sound()).unwrap();
        let contents: Vec<Vec<u8>> = listing(folder.path())
            .into_iter()
            .filter_map(|(_, bytes)| bytes)
            .collect();
        assert_eq!(contents, [b"3", b"1", b"2", b"3"]);
    }
}
