//! Where trials run, so that nothing they start can change the user's files. `docs/prove.md` has
//! the three ways.

mod cargo;
mod copy;
mod detours;
mod home;
mod leaks;
mod listing;
mod mirror;
mod overlays;
mod places;
pub mod supervisor;
mod variables;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use harness_core::model::settings::{Check, Isolation, Settings};
use harness_gate::sys::guard::WriteRules;
use harness_gate::sys::keeper::ScratchFolder;
use harness_gate::sys::process::Ended;
use harness_gate::sys::{files, worktree};

use self::cargo::CargoBuilds;
use self::copy::ProjectCopy;
use self::listing::RepositoryFiles;
use self::overlays::Overlays;
use self::places::OutsideFolders;
use self::supervisor::{Lifeline, SupervisorJob, TrialFile};
use self::variables::TrialVariables;

/// These build systems work through a server, which would see the project and not the overlay.
const SERVER_MARKS: [&str; 5] = [
    "MODULE.bazel",
    "WORKSPACE",
    "WORKSPACE.bazel",
    ".buckconfig",
    "pants.toml",
];

const PROBE_LIMIT: Duration = Duration::from_secs(10);

enum SandboxKind {
    Overlays(Overlays),
    Copy(ProjectCopy),
}

/// The place where one trial runs at a time: overlays on the project, or a copy of it.
pub struct Sandbox {
    listing: RepositoryFiles,
    builds: CargoBuilds,
    way: SandboxKind,
    /// `None` where the system has no guard on writes.
    rules: Option<WriteRules>,
    /// Every file that a trial has replaced, from the top. Each later trial writes it again: a
    /// build that is handed on would otherwise keep what it made of the replacement, since the
    /// original's time is older.
    replaced: Vec<String>,
    /// The files of the present trial that are not yet in place.
    waiting: Vec<TrialFile>,
    pub lifeline: Lifeline,
    scratch: ScratchFolder,
}

impl Sandbox {
    /// Takes the best way of isolation that works here, from `wanted` down. The inner error names
    /// what leads back to the user's files, where no guard would stop it.
    pub fn open(
        root: &Path,
        checks: &[Check],
        settings: &Settings,
        wanted: Isolation,
    ) -> Result<Result<Self, String>> {
        let listing = RepositoryFiles::of(root)?;
        let scratch = ScratchFolder::for_project(&listing.top)?;
        ensure!(
            !scratch.folder.starts_with(&listing.top),
            "the folder for temporary files lies inside the project: set TMPDIR to another"
        );
        let builds = CargoBuilds::find(&listing, checks);
        let mut places = OutsideFolders::find(&listing, checks, settings);
        places.outside.extend(
            builds
                .folders
                .iter()
                .filter(|folder| !folder.starts_with(&listing.top))
                .cloned(),
        );
        let has_guard = wanted != Isolation::Copy && has_guard(&scratch.folder);
        let overlays = match wanted {
            Isolation::Overlay => working_overlays(&listing, &places, &builds, &scratch.folder),
            _ => None,
        };
        let (way, rules) = match overlays {
            Some(overlays) => {
                let rules = overlays.rules.clone();
                (SandboxKind::Overlays(overlays), rules)
            }
            None => {
                let mut copy =
                    ProjectCopy::plan(&listing, &places, &builds, &scratch.folder, has_guard);
                copy.reset().with_context(|| {
                    format!("cannot copy the project to {}", scratch.folder.display())
                })?;
                if !has_guard && let Some(leak) = leaks::find(&copy, &listing, &places, checks) {
                    return Ok(Err(leak));
                }
                (
                    SandboxKind::Copy(copy),
                    rules_around(&listing, places, &scratch.folder),
                )
            }
        };
        let rules = has_guard.then_some(rules);
        Ok(Ok(Self {
            listing,
            builds,
            way,
            rules,
            replaced: Vec::new(),
            waiting: Vec::new(),
            lifeline: Lifeline::default(),
            scratch,
        }))
    }

    pub fn isolation(&self) -> Isolation {
        match (&self.way, &self.rules) {
            (SandboxKind::Overlays(_), _) => Isolation::Overlay,
            (SandboxKind::Copy(_), Some(_)) => Isolation::GuardedCopy,
            (SandboxKind::Copy(_), None) => Isolation::Copy,
        }
    }

    pub fn hands_on_a_build(&self) -> bool {
        !self.builds.folders.is_empty()
    }

    /// The project's root as a check sees it.
    pub fn root(&self) -> PathBuf {
        self.top()
            .components()
            .chain(Path::new(&self.listing.prefix).components())
            .collect()
    }

    fn top(&self) -> &Path {
        match &self.way {
            SandboxKind::Overlays(_) => &self.listing.top,
            SandboxKind::Copy(copy) => &copy.top,
        }
    }

    fn temporary_folder(&self) -> PathBuf {
        self.scratch.folder.join("tmp")
    }

    /// The project's own files, from its root.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.listing.project_files()
    }

    /// What did not fit into the copy.
    pub fn too_large(&self) -> Vec<String> {
        let SandboxKind::Copy(copy) = &self.way else {
            return Vec::new();
        };
        let names = copy
            .too_large
            .iter()
            .map(|place| place.strip_prefix(&self.listing.top).unwrap_or(place));
        names.map(|name| name.display().to_string()).collect()
    }

    /// Gives later trials a stand-in for the home folder. Says whether that changes anything.
    pub fn replace_home(&mut self) -> bool {
        match &mut self.way {
            SandboxKind::Copy(copy) if self.rules.is_some() && copy.home.is_none() => {
                copy.add_home();
                true
            }
            _ => false,
        }
    }

    /// Goes back to the first state, but for these files from the root. `None` stands for a file
    /// that is not there.
    pub fn begin_trial(&mut self, files: &[(&str, Option<&[u8]>)]) -> Result<()> {
        match &mut self.way {
            SandboxKind::Overlays(overlays) => overlays.reset()?,
            SandboxKind::Copy(copy) => copy.reset()?,
        }
        files::remove_tree(&self.temporary_folder())?;
        fs::create_dir(self.temporary_folder())?;
        let mut wanted = BTreeMap::new();
        for path in self.replaced.drain(..) {
            let bytes = worktree::read(&self.listing.top, &path)
                .bytes()
                .map(<[u8]>::to_vec);
            wanted.insert(
                path.clone(),
                TrialFile {
                    path,
                    bytes,
                    looks_unchanged: false,
                },
            );
        }
        for (file, bytes) in files {
            let path = format!("{}{file}", self.listing.prefix);
            let looks_unchanged = !self.listing.dirty.contains(&path);
            wanted.insert(
                path.clone(),
                TrialFile {
                    path,
                    bytes: bytes.map(<[u8]>::to_vec),
                    looks_unchanged,
                },
            );
        }
        self.replaced.extend(wanted.keys().cloned());
        self.waiting = wanted.into_values().collect();
        Ok(())
    }

    /// Runs one check of the present trial. `sources` are the changed files, from the root.
    pub fn run(&mut self, check: &Check, sources: &[&str], limit: Duration) -> Result<Ended> {
        let root = self.root();
        let temporary = self.temporary_folder();
        let (detours, mounts) = match &self.way {
            SandboxKind::Overlays(overlays) => (&overlays.detours, overlays.mounts.clone()),
            SandboxKind::Copy(copy) => (&copy.detours, Vec::new()),
        };
        let mut variables =
            TrialVariables::for_any_trial(detours, &self.builds, &self.listing.root, &temporary);
        match &self.way {
            SandboxKind::Overlays(_) => variables.hide_container_engines(&temporary),
            SandboxKind::Copy(copy) => {
                variables.redirect_python(copy, &root, sources, &check.run);
                if let Some(home) = &copy.home {
                    variables.redirect_home(home);
                }
            }
        }
        let job = SupervisorJob {
            mounts,
            rules: self.rules.clone(),
            top: self.top().to_owned(),
            line: detours.rewrite(&check.run),
            folder: root.join(&check.dir),
            variables: variables.0.into_iter().collect(),
            files: std::mem::take(&mut self.waiting),
            limit,
        };
        supervisor::run(&job, &self.lifeline)
    }
}

/// Whether a job can be carried out, with a command that does nothing.
fn works(job: SupervisorJob, scratch: &Path) -> bool {
    let job = SupervisorJob {
        line: "exit 0".to_owned(),
        folder: scratch.to_owned(),
        limit: PROBE_LIMIT,
        ..job
    };
    supervisor::run(&job, &Lifeline::default()).is_ok_and(|ended| ended.exit == Some(0))
}

fn has_guard(scratch: &Path) -> bool {
    let rules = WriteRules {
        writable: vec!["/dev".into()],
        protected: Vec::new(),
    };
    works(
        SupervisorJob {
            rules: Some(rules),
            ..SupervisorJob::default()
        },
        scratch,
    )
}

fn working_overlays(
    listing: &RepositoryFiles,
    places: &OutsideFolders,
    builds: &CargoBuilds,
    scratch: &Path,
) -> Option<Overlays> {
    if SERVER_MARKS
        .iter()
        .any(|mark| listing.top.join(mark).is_file())
    {
        return None;
    }
    let overlays = Overlays::plan(listing, places, builds, scratch).ok()?;
    overlays.reset().ok()?;
    let probe = SupervisorJob {
        mounts: overlays.mounts.clone(),
        ..SupervisorJob::default()
    };
    works(probe, scratch).then_some(overlays)
}

fn rules_around(listing: &RepositoryFiles, places: OutsideFolders, scratch: &Path) -> WriteRules {
    let mut protected = [places.outside, places.shared].concat();
    // A place that does not exist would only close the folder above it to new entries.
    protected.retain(|place| place.exists());
    protected.push(listing.top.clone());
    protected.push(listing.git_folder.clone());
    WriteRules {
        writable: [places.writable, places.tool_state, vec![scratch.to_owned()]].concat(),
        protected,
    }
}
