//! Trials at the project's own path, behind overlays. Nothing is copied, and a trial's writes are
//! thrown away.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use harness_core::order;
use harness_gate::sys::guard::{self, Mount, WriteRules};
use harness_gate::sys::{files, user};

use super::cargo::CargoBuilds;
use super::detours::Detours;
use super::listing::RepositoryFiles;
use super::places::OutsideFolders;

pub struct Overlays {
    /// Outer folders come before those inside them.
    pub mounts: Vec<Mount>,
    pub rules: WriteRules,
    /// For the outside folders that do not exist yet.
    pub detours: Detours,
    /// Holds what the present trial wrote.
    changes: PathBuf,
    /// The folders that Cargo lends to tests, inside the build folders that trials hand on.
    test_folders: Vec<PathBuf>,
    /// Linked files outside the project, and their stand-ins. An overlay covers only a folder.
    linked_files: Vec<(PathBuf, PathBuf)>,
}

impl Overlays {
    pub fn plan(
        listing: &RepositoryFiles,
        places: &OutsideFolders,
        builds: &CargoBuilds,
        scratch: &Path,
    ) -> Result<Self> {
        let top = listing.top.as_path();
        let mut overlays = Self {
            mounts: Vec::new(),
            rules: WriteRules::default(),
            detours: Detours::default(),
            changes: scratch.join("changes"),
            test_folders: Vec::new(),
            linked_files: Vec::new(),
        };
        let home = files::real_path(&user::expand("~/"));
        let mut writable: Vec<&PathBuf> = places.writable.iter().collect();
        if home.is_dir() && home != top && guard::can_cover(&home) {
            overlays.cover(&home);
        } else {
            writable.extend(&places.tool_state);
        }
        let mut projects: Vec<&Path> = places
            .outside
            .iter()
            .map(PathBuf::as_path)
            .chain([top])
            .collect();
        if !listing.git_folder.starts_with(top) {
            projects.push(&listing.git_folder);
        }
        writable.retain(|folder| !projects.iter().any(|place| folder.starts_with(place)));
        for folder in writable.into_iter().map(PathBuf::as_path).chain([scratch]) {
            overlays.pass_through(folder, &home);
        }
        for place in projects
            .into_iter()
            .filter(|place| !builds.folders.contains(*place))
        {
            overlays.add_place(place)?;
        }
        for folder in places
            .shared
            .iter()
            .filter(|folder| guard::can_cover(folder))
        {
            overlays.cover(folder);
        }
        for (number, folder) in builds.folders.iter().enumerate() {
            overlays.add_build(folder, top, &scratch.join(format!("build-{number}")))?;
        }
        order::sort_by_key(&mut overlays.mounts, |mount| {
            mount.path().components().count()
        });
        overlays
            .rules
            .writable
            .extend(overlays.mounts.iter().map(Mount::path).cloned());
        Ok(overlays)
    }

    fn next_changes(&self) -> PathBuf {
        self.changes
            .join((self.mounts.len() + self.linked_files.len()).to_string())
    }

    fn cover(&mut self, folder: &Path) {
        self.mounts.push(Mount::Overlay {
            path: folder.to_owned(),
            changes: self.next_changes(),
        });
    }

    fn pass_through(&mut self, folder: &Path, home: &Path) {
        self.rules.writable.push(folder.to_owned());
        if folder.starts_with(home) && folder != home {
            self.mounts.push(Mount::Bind {
                path: folder.to_owned(),
                source: folder.to_owned(),
            });
        }
    }

    fn add_place(&mut self, place: &Path) -> Result<()> {
        if place.is_dir() {
            ensure!(
                guard::can_cover(place),
                "no overlay can cover {}",
                place.display()
            );
            self.cover(place);
        } else if place.is_file() {
            let stand_in = self.next_changes();
            self.mounts.push(Mount::Bind {
                path: place.to_owned(),
                source: stand_in.clone(),
            });
            self.linked_files.push((place.to_owned(), stand_in));
        } else {
            let stand_in = self
                .changes
                .join("new")
                .join(place.strip_prefix("/").unwrap_or(place));
            self.detours.add(place, &stand_in);
        }
        Ok(())
    }

    fn add_build(&mut self, folder: &Path, top: &Path, kept: &Path) -> Result<()> {
        fs::create_dir_all(kept)?;
        if folder.is_dir() {
            ensure!(
                guard::can_cover(folder),
                "no overlay can cover {}",
                folder.display()
            );
            self.mounts.push(Mount::Overlay {
                path: folder.to_owned(),
                changes: kept.to_owned(),
            });
            self.test_folders.push(kept.join("upper/tmp"));
            return Ok(());
        }
        if folder.starts_with(top) {
            self.mounts.push(Mount::Bind {
                path: folder.to_owned(),
                source: kept.to_owned(),
            });
        } else {
            self.detours.add(folder, kept);
        }
        self.test_folders.push(kept.join("tmp"));
        Ok(())
    }

    /// Throws away what the last trial wrote.
    pub fn reset(&self) -> Result<()> {
        for folder in self.test_folders.iter().chain([&self.changes]) {
            files::remove_tree(folder)?;
        }
        fs::create_dir(&self.changes)?;
        for (file, stand_in) in &self.linked_files {
            fs::copy(file, stand_in)?;
        }
        Ok(())
    }
}
