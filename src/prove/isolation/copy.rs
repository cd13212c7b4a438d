//! Trials in a copy of the project, for a system without overlays.

use std::path::{Path, PathBuf};

use anyhow::Result;
use harness_core::model::table;
use harness_core::order;
use harness_core::parallel;
use harness_gate::sys::files;
use harness_gate::sys::git::Git;
use walkdir::{DirEntry, WalkDir};

use super::cargo::CargoBuilds;
use super::detours::Detours;
use super::home;
use super::listing::RepositoryFiles;
use super::mirror::{CopyMethod, Mirror};
use super::places::{self, OutsideFolders};

const TABLES: &str = include_str!("copy.txt");
const CACHES: &[&str] = table::list!(TABLES, "caches");
const UNMOVABLE_MARKS: &[&str] = table::list!(TABLES, "unmovable-marks");
pub const SCRIPT_FOLDERS: &[&str] = table::list!(TABLES, "script-folders");
const PATH_ENDINGS: &[&str] = table::list!(TABLES, "path-endings");
const PATH_BEGINNINGS: &[&str] = table::list!(TABLES, "path-beginnings");
const CARGO_FOLDERS: &[&str] = table::list!(TABLES, "cargo-folders");
const CARGO_EXTENSIONS: &[&str] = table::list!(TABLES, "cargo-extensions");

/// For the whole run: environments, packages and Cargo's builds together, and all other ignored
/// files together.
const MAX_DEPENDENCY_BYTES: u64 = 4 << 30;
const MAX_OTHER_BYTES: u64 = 256 << 20;
/// What an entry costs beyond its content, so that a limit on bytes also limits the number of
/// files.
const BYTES_PER_ENTRY: u64 = 4096;

pub struct ProjectCopy {
    pub top: PathBuf,
    pub detours: Detours,
    pub mirror: Mirror,
    /// The user's files and folders that did not fit the limits.
    pub too_large: Vec<PathBuf>,
    pub has_environment: bool,
    /// The stand-in for the home folder, once a check has needed one.
    pub home: Option<PathBuf>,
    /// The places beside which a check can make a new entry in that stand-in.
    home_goals: Vec<PathBuf>,
    is_guarded: bool,
    test_folders: Vec<PathBuf>,
}

/// An ignored file or folder, or a place outside the project.
struct Extra {
    real: PathBuf,
    is_dependency: bool,
    is_build: bool,
    entries: Vec<DirEntry>,
    bytes: u64,
}

impl ProjectCopy {
    pub fn plan(
        listing: &RepositoryFiles,
        places: &OutsideFolders,
        builds: &CargoBuilds,
        scratch: &Path,
        is_guarded: bool,
    ) -> Self {
        let folder = scratch.join("copy");
        let top = folder.join(listing.top.file_name().unwrap_or("project".as_ref()));
        let mut copy = Self {
            top,
            detours: Detours::default(),
            mirror: Mirror::new(folder),
            too_large: Vec::new(),
            has_environment: false,
            home: None,
            home_goals: [&places.outside[..], &places.shared, &places.missing].concat(),
            is_guarded,
            test_folders: Vec::new(),
        };
        copy.detours.add(&listing.top, &copy.top);
        copy.home_goals.push(listing.top.clone());
        copy.add_own_files(listing);
        copy.add_repository(&listing.top, &scratch.join("git"));
        let mut dependency_room = MAX_DEPENDENCY_BYTES;
        let mut other_room = MAX_OTHER_BYTES;
        for (number, extra) in extras(listing, places, builds, is_guarded)
            .into_iter()
            .enumerate()
        {
            let room = if extra.is_dependency {
                &mut dependency_room
            } else {
                &mut other_room
            };
            let fits = extra.bytes <= *room;
            if fits {
                *room -= extra.bytes;
            }
            let beside = scratch.join("copy").join(format!("outside-{number}"));
            copy.add_extra(extra, fits, &beside);
        }
        copy
    }

    fn add_own_files(&mut self, listing: &RepositoryFiles) {
        self.mirror.add(self.top.clone(), CopyMethod::Folder);
        for file in &listing.own {
            let real = listing.top.join(file);
            // A crate that Cargo took for built would keep the original's folder in
            // `CARGO_MANIFEST_DIR`.
            let origin = if file.ends_with(".rs") {
                CopyMethod::Touched(real)
            } else {
                CopyMethod::Copied(real)
            };
            self.mirror.add(self.top.join(file), origin);
        }
    }

    fn add_repository(&mut self, real_top: &Path, pristine: &Path) {
        // Few tests ask git, so the copy is of use without a repository.
        if Git::around(real_top).is_none_or(|git| git.lend_to(pristine).is_err()) {
            return;
        }
        for entry in WalkDir::new(pristine).min_depth(1).into_iter().flatten() {
            let Ok(name) = entry.path().strip_prefix(pristine) else {
                continue;
            };
            let place = self.top.join(name);
            let origin = if entry.file_type().is_dir() {
                CopyMethod::Folder
            } else {
                CopyMethod::Copied(entry.into_path())
            };
            self.mirror.add(place, origin);
        }
    }

    /// `beside` is the folder for the stand-in of a place outside the project.
    fn add_extra(&mut self, extra: Extra, fits: bool, beside: &Path) {
        let inside = self.detours.stand_in(&extra.real);
        if !fits && !extra.is_build {
            if self.is_guarded
                && let Some(place) = inside
            {
                self.mirror
                    .add(place, CopyMethod::Borrowed(extra.real.clone()));
            }
            self.too_large.push(extra.real);
            return;
        }
        let stand_in = inside.unwrap_or_else(|| {
            let stand_in = beside.join(extra.real.file_name().unwrap_or_default());
            self.mirror.add(beside.to_owned(), CopyMethod::Folder);
            self.detours.add(&extra.real, &stand_in);
            stand_in
        });
        self.has_environment |= places::is_environment(&extra.real);
        if extra.is_build {
            self.mirror.add(stand_in.clone(), CopyMethod::Folder);
            self.mirror.hand_on(stand_in.clone());
            self.test_folders.push(stand_in.join("tmp"));
        }
        if !fits {
            return;
        }
        for entry in &extra.entries {
            let Ok(name) = entry.path().strip_prefix(&extra.real) else {
                continue;
            };
            let place = stand_in.components().chain(name.components()).collect();
            self.mirror.add(place, self.origin(entry, &extra));
        }
    }

    fn origin(&self, entry: &DirEntry, extra: &Extra) -> CopyMethod {
        let real = entry.path().to_owned();
        if entry.file_type().is_dir() {
            CopyMethod::Folder
        } else if extra.is_build && self.is_guarded && is_rust_library(&real) {
            CopyMethod::Borrowed(real)
        } else if !extra.is_build
            && (!self.is_guarded || !extra.is_dependency || may_hold_paths(&real))
        {
            CopyMethod::Rewritten(real)
        } else {
            CopyMethod::Copied(real)
        }
    }

    pub fn add_home(&mut self) {
        let stand_in = self.top.with_file_name("outside-home");
        for (place, origin) in home::entries(&stand_in, &self.home_goals, &self.detours) {
            self.mirror.add(place, origin);
        }
        self.home = Some(stand_in);
    }

    /// Brings the copy to the state that every trial starts from.
    pub fn reset(&mut self) -> Result<()> {
        self.mirror.restore(&self.detours)?;
        for folder in &self.test_folders {
            files::remove_tree(folder)?;
        }
        Ok(())
    }
}

/// The smallest come first, so that one huge folder does not crowd out `.env`. Builds come last, as
/// they only save time.
fn extras(
    listing: &RepositoryFiles,
    places: &OutsideFolders,
    builds: &CargoBuilds,
    is_guarded: bool,
) -> Vec<Extra> {
    let ignored = listing
        .ignored
        .iter()
        .map(|name| listing.top.join(name))
        .filter(|real| is_worth_copying(real));
    let mut others: Vec<PathBuf> = ignored.chain(places.outside.iter().cloned()).collect();
    others.retain(|real| !builds.folders.iter().any(|build| real.starts_with(build)));
    let mut extras = parallel::map(others, |real| measure(real, builds));
    order::sort_by_key(&mut extras, |extra| extra.bytes);
    extras.extend(
        builds
            .folders
            .iter()
            .map(|folder| measure_build(folder, is_guarded)),
    );
    extras
}

fn is_worth_copying(real: &Path) -> bool {
    let is_unmovable =
        !real.is_symlink() && UNMOVABLE_MARKS.iter().any(|mark| real.join(mark).exists());
    !is_unmovable && !CACHES.iter().any(|name| real.ends_with(name))
}

/// Lists a place and sums its size. Stops past the limit, since such a place is not copied.
fn measure(real: PathBuf, builds: &CargoBuilds) -> Extra {
    let is_dependency = places::holds_packages(&real);
    let limit = if is_dependency {
        MAX_DEPENDENCY_BYTES
    } else {
        MAX_OTHER_BYTES
    };
    let mut entries = Vec::new();
    let mut bytes = 0;
    for entry in WalkDir::new(&real)
        .follow_root_links(false)
        .into_iter()
        .filter_entry(|entry| {
            !is_package_cache(entry, &real) && !builds.folders.contains(entry.path())
        })
        .flatten()
    {
        bytes += cost(&entry);
        entries.push(entry);
        if bytes > limit {
            break;
        }
    }
    Extra {
        real,
        is_dependency,
        is_build: false,
        entries,
        bytes,
    }
}

/// Whether the entry is a cache such as `node_modules/.cache`. `top` is the folder being walked.
fn is_package_cache(entry: &DirEntry, top: &Path) -> bool {
    entry.depth() == 1
        && top.ends_with("node_modules")
        && entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with('.') && CACHES.contains(&name))
}

/// In Cargo's `deps` folder, only files with the listed extensions are worth copying.
fn is_wanted_from_build(file: &Path) -> bool {
    let is_in_deps = file.parent().is_some_and(|parent| parent.ends_with("deps"));
    !is_in_deps
        || CARGO_EXTENSIONS
            .iter()
            .any(|wanted| file.extension() == Some(wanted.as_ref()))
}

fn measure_build(folder: &Path, is_guarded: bool) -> Extra {
    let parts = CARGO_FOLDERS.iter().chain(&["CACHEDIR.TAG"]);
    let entries: Vec<DirEntry> = parts
        .flat_map(|part| WalkDir::new(folder.join(part)))
        .flatten()
        .filter(|entry| is_wanted_from_build(entry.path()))
        .collect();
    let bytes = entries
        .iter()
        .filter(|entry| !(is_guarded && is_rust_library(entry.path())))
        .map(cost)
        .sum();
    Extra {
        real: folder.to_owned(),
        is_dependency: true,
        is_build: true,
        entries,
        bytes,
    }
}

fn cost(entry: &DirEntry) -> u64 {
    BYTES_PER_ENTRY + entry.metadata().map_or(0, |meta| meta.len())
}

/// The compiler puts a library in place by renaming, so a link can stand in for one.
fn is_rust_library(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| extension == "rlib" || extension == "rmeta")
}

fn may_hold_paths(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    SCRIPT_FOLDERS
        .iter()
        .any(|folder| file.parent().is_some_and(|parent| parent.ends_with(folder)))
        || PATH_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || PATH_BEGINNINGS
            .iter()
            .any(|beginning| name.starts_with(beginning))
}
