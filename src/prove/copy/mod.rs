//! The scratch copy of a repository: its own files, and what it needs of those that git ignores.

mod borrow;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs, io, thread};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use self::borrow::Places;
use crate::model::path;
use crate::read::shell;
use crate::sys::git::Git;
use crate::sys::keeper::Kept;
use crate::sys::{files, scan, worktree};

/// How far a file's time can lag the clock.
const TICK: Duration = Duration::from_millis(20);

pub struct Copy {
    _kept: Kept,
    places: Places,
    /// The project's root in the copy, and the way to it from the top.
    pub root: PathBuf,
    prefix: String,
    /// From the top.
    own: BTreeSet<String>,
    ignored: BTreeSet<String>,
    pub left_out: Vec<String>,
    /// What is newer than this, a trial wrote.
    clean_at: Cell<SystemTime>,
}

impl Copy {
    pub fn of(root: &Path) -> Result<Self> {
        let git = Git::around(root).context("it is not in a git repository")?;
        let (from, prefix, kept) = (dunce::canonicalize(&git.top)?, git.prefix(), Kept::new()?);
        ensure!(
            !kept.folder.starts_with(&from),
            "the folder for temporary files lies inside the project: set TMPDIR to another"
        );
        let places = Places { to: kept.folder.join(from.file_name().unwrap_or("project".as_ref())), from };
        let (mut own, mut ignored) = (BTreeSet::new(), BTreeSet::new());
        list(&places.from, "", &mut own, &mut ignored)?;
        // Few tests ask git, so the copy is of use without it.
        let _ = git.lend_to(&places.to);
        let cannot = || format!("cannot copy the project to {}", kept.folder.display());
        let folders: BTreeSet<&str> = own.iter().chain(&ignored).map(|file| path::parent(file)).collect();
        folders
            .iter()
            .try_for_each(|folder| fs::create_dir_all(places.to.join(folder)))
            .with_context(cannot)?;
        let left_out = borrow::ignored(&places, &ignored).with_context(cannot)?;
        // They come last and get new times, so that no cache takes them for built.
        own.par_iter().try_for_each(|file| places.copy(Path::new(file))).with_context(cannot)?;
        let copy = Self {
            root: places.to.join(&prefix),
            _kept: kept,
            places,
            prefix,
            own,
            ignored,
            left_out,
            clean_at: Cell::new(SystemTime::now()),
        };
        copy.mark_clean();
        Ok(copy)
    }

    /// The project's own files, from its root.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.own.iter().filter_map(|file| file.strip_prefix(&self.prefix))
    }

    pub fn put(&self, file: &str, bytes: Option<&[u8]>) -> Result<()> {
        let place = self.root.join(file);
        let real = place.ancestors().skip(1).find_map(|folder| dunce::canonicalize(folder).ok());
        ensure!(
            real.is_some_and(|folder| folder.starts_with(&self.places.to)),
            "{file} lies behind a link that leads out of the project"
        );
        let done = match bytes {
            Some(bytes) if fs::read(&place).is_ok_and(|held| held == bytes) => Ok(()),
            Some(bytes) => files::replace(&place, bytes),
            None => remove(&place),
        };
        done.with_context(|| format!("cannot write {}", place.display()))
    }

    /// Undoes what the last trial wrote outside the caches, so that no run fails on what another left.
    pub fn reset(&self) -> Result<()> {
        let touched = scan::below(&self.places.to, "", self.clean_at.get(), &BTreeSet::new(), &|_| true);
        let is_borrowed = |file: &str| {
            std::iter::successors(Some(file), |it| Some(path::parent(it)).filter(|it| !it.is_empty()))
                .any(|it| self.ignored.contains(it))
        };
        let is_lost = |file: &&String| {
            touched.folders.iter().any(|folder| path::is_below(file, folder))
                && self.places.to.join(file).symlink_metadata().is_err()
        };
        for file in touched.files.iter().chain(self.own.iter().filter(is_lost).collect::<Vec<_>>()) {
            let place = self.places.to.join(file);
            remove(&place)?;
            if self.own.contains(file) || is_borrowed(file) {
                place.parent().map(fs::create_dir_all).transpose()?;
                self.places
                    .copy(Path::new(file))
                    .with_context(|| format!("cannot write {}", place.display()))?;
            }
        }
        self.mark_clean();
        Ok(())
    }

    fn mark_clean(&self) {
        thread::sleep(TICK);
        let mark = self.places.to.with_file_name("clean.mark");
        let now = fs::write(&mark, "x").and_then(|()| mark.metadata());
        self.clean_at.set(now.map_or_else(|_| SystemTime::now(), |meta| worktree::touched_at(&meta)));
    }

    /// The text with the project's folder replaced by the copy's.
    pub fn repoint(&self, text: &str) -> String {
        let (from, to) = (self.places.from.to_string_lossy(), self.places.to.to_string_lossy());
        let mut parts = text.split(&*from);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |whole, rest| {
            let is_longer_name = rest.starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c));
            whole + if is_longer_name { &from } else { &to } + rest
        })
    }

    /// The environment in which `command` loads the copy's `sources`, and writes to nothing that is borrowed.
    pub fn variables(&self, sources: &[&str], command: &str) -> Vec<(String, Option<String>)> {
        let inherited =
            env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let names_a_place =
            |name: &str| ["PATH", "LIB", "_DIR", "_ROOT", "WORKSPACE"].iter().any(|end| name.ends_with(end));
        let mut set: Vec<(String, String)> = inherited
            .filter(|(name, _)| names_a_place(name))
            .map(|(name, value)| (name, self.repoint(&value)))
            .collect();
        let mut add = |name: &str, value: &str| set.push((name.to_owned(), value.to_owned()));
        // An editable install points at the original, and this comes before it.
        let earlier = self.repoint(&env::var("PYTHONPATH").unwrap_or_default());
        let roots: BTreeSet<PathBuf> = sources.iter().filter_map(|file| self.import_root(file)).collect();
        let search = roots.into_iter().chain(env::split_paths(&earlier).filter(|_| !earlier.is_empty()));
        if let Some(search) = env::join_paths(search).ok().filter(|search| !search.is_empty()) {
            add("PYTHONPATH", &search.to_string_lossy());
        }
        add("PYTHONDONTWRITEBYTECODE", "1");
        if self.ignored.iter().any(|folder| borrow::is_environment(&self.places.from.join(folder)))
            || env::var_os("UV_PROJECT_ENVIRONMENT").is_some()
        {
            add("UV_NO_SYNC", "1");
        }
        // These make environments of their own, inside the copy.
        if !shell::words(command)
            .iter()
            .any(|word| shell::has("tox nox hatch venv", word) && !command.contains("venv/"))
        {
            add("PIP_DRY_RUN", "1");
        }
        add("npm_config_verify_deps_before_run", "false");
        add("pnpm_config_verify_deps_before_run", "false");
        if self.root.join("Cargo.toml").exists() || env::var_os("CARGO_TARGET_DIR").is_some() {
            add("CARGO_TARGET_DIR", &self.root.join("target").to_string_lossy());
        }
        let unset = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"].map(|name| (name.to_owned(), None));
        set.into_iter().map(|(name, value)| (name, Some(value))).chain(unset).collect()
    }

    /// The folder from which Python would import this file.
    fn import_root(&self, file: &str) -> Option<PathBuf> {
        let place = self.root.join(file);
        let inside = || place.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.places.to));
        let package =
            inside().filter(|folder| folder.join("__init__.py").exists()).last().and_then(Path::parent);
        let project = || {
            inside()
                .find(|folder| ["pyproject.toml", "setup.py"].iter().any(|name| folder.join(name).exists()))
        };
        let source = inside().find(|folder| folder.ends_with("src") && !folder.join("__init__.py").exists());
        (package.is_some() || path::extension(file) == "py")
            .then(|| source.or(package).or_else(project).map(Path::to_owned))?
    }
}

fn remove(place: &Path) -> io::Result<()> {
    fs::remove_file(place).or_else(|error| if files::is_absent(&error) { Ok(()) } else { Err(error) })
}

/// Lists the repository in the folder `below`, and its submodules.
fn list(top: &Path, below: &str, own: &mut BTreeSet<String>, ignored: &mut BTreeSet<String>) -> Result<()> {
    let git = Git::around(&top.join(below)).context("it is not in a git repository")?;
    let (tracked, status) = rayon::join(|| git.tracked(), || git.status());
    let status = status?;
    ignored.extend(status.ignored.iter().map(|name| path::join(below, name)));
    for file in tracked?.iter().chain(&status.dirty).map(|name| path::join(below, name)) {
        if !top.join(&file).symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
            own.insert(file);
        } else if Git::is_submodule(top, &file) && top.join(&file).join(".git").exists() {
            list(top, &file, own, ignored)?;
        }
    }
    Ok(())
}
