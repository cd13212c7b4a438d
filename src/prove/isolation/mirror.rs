//! Copies of files that can be brought back to their first state.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, Result};
use harness_core::order;
use harness_core::parallel;
use harness_gate::sys::{files, worktree};
use walkdir::WalkDir;

use super::detours::Detours;

/// A larger file is no script and no settings file.
const MAX_REWRITTEN_BYTES: u64 = 1 << 20;

/// How an entry of the copy is made.
#[derive(Debug, Clone)]
pub enum CopyMethod {
    Folder,
    /// The file or link at this path, with its time.
    Copied(PathBuf),
    /// A copy with a new time, so that no build takes it for built.
    Touched(PathBuf),
    /// A copy in whose text the user's paths are replaced by their stand-ins.
    Rewritten(PathBuf),
    /// A link to the user's own file or folder. Only a guard makes that safe.
    Borrowed(PathBuf),
}

/// Differs once an entry was written, replaced or given another mode.
#[derive(PartialEq)]
struct Stamp {
    touched: Option<SystemTime>,
    size: u64,
    kind: fs::FileType,
    permissions: fs::Permissions,
}

impl Stamp {
    fn of(meta: &fs::Metadata) -> Self {
        // A folder's time and size follow its entries, which have stamps of their own.
        let (touched, size) = if meta.is_dir() {
            (None, 0)
        } else {
            (Some(worktree::touched_at(meta)), meta.len())
        };
        Self {
            touched,
            size,
            kind: meta.file_type(),
            permissions: meta.permissions(),
        }
    }
}

pub struct Mirror {
    /// Holds nothing but the entries.
    folder: PathBuf,
    origins: HashMap<PathBuf, CopyMethod>,
    stamps: HashMap<PathBuf, Stamp>,
    /// Folders whose content a reset leaves alone.
    handed_on: Vec<PathBuf>,
}

impl Mirror {
    pub fn new(folder: PathBuf) -> Self {
        let origins = HashMap::from([(folder.clone(), CopyMethod::Folder)]);
        Self {
            folder,
            origins,
            stamps: HashMap::new(),
            handed_on: Vec::new(),
        }
    }

    pub fn add(&mut self, place: PathBuf, origin: CopyMethod) {
        for folder in place.ancestors().skip(1) {
            if self.origins.contains_key(folder) {
                break;
            }
            self.origins.insert(folder.to_owned(), CopyMethod::Folder);
        }
        self.origins.insert(place, origin);
    }

    pub fn hand_on(&mut self, folder: PathBuf) {
        self.handed_on.push(folder);
    }

    pub fn entries(&self) -> impl Iterator<Item = (&PathBuf, &CopyMethod)> {
        self.origins.iter()
    }

    /// Makes the entries that are missing or changed, and removes all others.
    pub fn restore(&mut self, detours: &Detours) -> Result<()> {
        let intact = self.keep_intact()?;
        self.stamps = intact;
        let mut missing: Vec<(&PathBuf, &CopyMethod)> = self
            .origins
            .iter()
            .filter(|(place, _)| !self.stamps.contains_key(*place))
            .collect();
        order::sort_by_key(&mut missing, |(_, origin)| {
            !matches!(origin, CopyMethod::Folder)
        });
        let (folders, others) = missing
            .split_at(missing.partition_point(|(_, method)| matches!(method, CopyMethod::Folder)));
        for some in [folders, others] {
            for stamps in parallel::map(some, |(place, origin)| make(place, origin, detours)) {
                self.stamps.extend(stamps?);
            }
        }
        self.origins.retain(|place, _| {
            !self
                .handed_on
                .iter()
                .any(|folder| place.starts_with(folder) && place != folder)
        });
        // File times are coarse. A write in the tick of the last copy would leave the stamp as it
        // is.
        std::thread::sleep(std::time::Duration::from_millis(20));
        Ok(())
    }

    /// Removes what differs from its stamp, and returns the stamps of the rest.
    fn keep_intact(&self) -> io::Result<HashMap<PathBuf, Stamp>> {
        let mut intact = HashMap::with_capacity(self.stamps.len());
        let mut walk = WalkDir::new(&self.folder).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let stamp = Stamp::of(&entry.metadata()?);
            let is_intact = self.stamps.get(entry.path()) == Some(&stamp);
            if entry.file_type().is_dir()
                && (!is_intact || self.handed_on.iter().any(|folder| folder == entry.path()))
            {
                walk.skip_current_dir();
            }
            if is_intact {
                intact.insert(entry.into_path(), stamp);
            } else {
                files::remove_tree(entry.path())?;
            }
        }
        Ok(intact)
    }
}

/// `None` if the original is gone, or is closed to the user.
fn make(place: &Path, origin: &CopyMethod, detours: &Detours) -> Result<Option<(PathBuf, Stamp)>> {
    let made = match origin {
        CopyMethod::Folder => fs::create_dir_all(place),
        CopyMethod::Borrowed(target) => link(target, place),
        CopyMethod::Copied(from) | CopyMethod::Touched(from) | CopyMethod::Rewritten(from) => {
            copy(from, place, origin, detours)
        }
    };
    match made.and_then(|()| place.symlink_metadata()) {
        Ok(meta) => Ok(Some((place.to_owned(), Stamp::of(&meta)))),
        Err(error)
            if files::is_absent(&error) || error.kind() == io::ErrorKind::PermissionDenied =>
        {
            Ok(None)
        }
        Err(error) => Err(error).with_context(|| format!("cannot write {}", place.display())),
    }
}

fn copy(from: &Path, to: &Path, origin: &CopyMethod, detours: &Detours) -> io::Result<()> {
    let meta = from.symlink_metadata()?;
    if meta.is_symlink() {
        return copy_link(from, to, detours);
    }
    if !meta.is_file() {
        return Ok(());
    }
    // The standard library clones the file where the file system can.
    fs::copy(from, to)?;
    if matches!(origin, CopyMethod::Rewritten(_)) && meta.len() <= MAX_REWRITTEN_BYTES {
        rewrite(to, detours)?;
    }
    let time = if matches!(origin, CopyMethod::Touched(_)) {
        SystemTime::now()
    } else {
        meta.modified()?
    };
    files::set_modified(to, time)
}

fn rewrite(file: &Path, detours: &Detours) -> io::Result<()> {
    let Ok(text) = String::from_utf8(fs::read(file)?) else {
        return Ok(());
    };
    let is_typed_by_hand = file
        .file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(".env"));
    let rewritten = if is_typed_by_hand {
        detours.rewrite(&text)
    } else {
        detours.rewrite_exact(&text)
    };
    if rewritten != text && !text.contains('\0') {
        files::replace(file, rewritten.as_bytes())?;
    }
    Ok(())
}

/// Where a link leads by its own text. Links that it passes through are followed, and a last one is
/// not.
pub fn first_target(link: &Path) -> io::Result<PathBuf> {
    let target = link.parent().unwrap_or(link).join(fs::read_link(link)?);
    Ok(match (target.parent(), target.file_name()) {
        (Some(folder), Some(name)) => files::real_path(folder).join(name),
        _ => files::real_path(&target),
    })
}

fn copy_link(from: &Path, to: &Path, detours: &Detours) -> io::Result<()> {
    let text = fs::read_link(from)?;
    let target = first_target(from)?;
    let stand_in = detours
        .stand_in(&target)
        .or_else(|| detours.stand_in(&files::real_path(&target)));
    let Some(stand_in) = stand_in else {
        return link(&target, to);
    };
    // A relative link keeps its text where that still fits, since git and package managers compare
    // the text.
    let by_text = harness_core::model::path::join(
        &to.parent().unwrap_or(to).to_string_lossy(),
        &text.to_string_lossy(),
    );
    if cfg!(unix) && Path::new(&by_text) == stand_in {
        return link(&text, to);
    }
    if cfg!(windows) && !target.is_dir() {
        return link(&target, to);
    }
    link(&stand_in, to)
}

#[cfg(unix)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

/// A symbolic link takes a privilege here, and a junction none.
#[cfg(windows)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    if target.is_dir() {
        junction::create(target, place)
    } else {
        fs::copy(target, place).map(drop)
    }
}
