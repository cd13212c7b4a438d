//! The folders outside the project that are the project's too, and those that a trial may write to.
//!
//! The guard closes every folder that is not listed as writable, so safety does not rest on finding
//! all of the project's folders. A folder that is found also works in a trial, and stays safe
//! inside a writable folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use harness_core::model::settings::{Check, Settings};
use harness_core::model::table;
use harness_gate::sys::{files, process, user};
use walkdir::WalkDir;

use super::detours::paths_in;
use super::listing::RepositoryFiles;

const TABLES: &str = include_str!("places.txt");
const ENVIRONMENT_MARKS: &[&str] = table::list!(TABLES, "environment-marks");
const BUILD_MARKS: &[&str] = table::list!(TABLES, "build-marks");
const PACKAGE_FOLDERS: &[&str] = table::list!(TABLES, "package-folders");
const VARIABLE_WORDS: &[&str] = table::list!(TABLES, "variable-words");
const TASK_FILES: &[&str] = table::list!(TABLES, "task-files");
const WRITABLE: &[&str] = table::list!(TABLES, "writable");
const WRITABLE_VARIABLES: &[&str] = table::list!(TABLES, "writable-variables");
const TOOL_STATE: &[&str] = table::list!(TABLES, "tool-state");
const ENVIRONMENT_HOMES: &[&str] = table::list!(TABLES, "environment-homes");

/// Deep enough for `node_modules/@scope/package`.
const LINK_DEPTH: usize = 2;

/// All paths are without links.
pub struct OutsideFolders {
    /// Environments, packages, build folders and the targets of the project's links. Some may not
    /// exist yet.
    pub outside: Vec<PathBuf>,
    /// What the project uses along with others: the packages of an interpreter. These are never
    /// copied.
    pub shared: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub tool_state: Vec<PathBuf>,
    /// Caches, and paths that a check names, which do not exist yet.
    pub missing: Vec<PathBuf>,
}

impl OutsideFolders {
    pub fn find(listing: &RepositoryFiles, checks: &[Check], settings: &Settings) -> Self {
        let writable = writable_folders(&listing.root, settings);
        let mut outside = link_targets(listing);
        outside.extend(named_by_variables());
        let mut missing: Vec<PathBuf> = WRITABLE.iter().map(|name| user::expand(name)).collect();
        for check in checks {
            let named = named_beside(check, &listing.root.join(&check.dir));
            outside.extend(named.iter().filter_map(|path| marked_folder_around(path)));
            missing.extend(named);
        }
        missing.retain(|path| !path.exists());
        let packages_above = listing
            .top
            .ancestors()
            .map(|folder| folder.join("node_modules"));
        outside.extend(packages_above.filter(|folder| folder.is_dir()));
        let mut shared: Vec<PathBuf> = existing(ENVIRONMENT_HOMES.iter().copied());
        // Conda's base holds its whole package cache, and is on the `PATH` whatever the project.
        shared.extend(outside.extract_if(.., |folder| folder.join("condabin").exists()));
        shared.extend(interpreter_packages());
        let outside = outermost(outside, &listing.top, &writable);
        let mut shared = outermost(shared, &listing.top, &writable);
        shared.retain(|folder| !outside.iter().any(|place| folder.starts_with(place)));
        Self {
            outside,
            shared,
            writable,
            tool_state: existing(TOOL_STATE.iter().copied()),
            missing: missing.iter().map(|path| files::real_path(path)).collect(),
        }
    }
}

pub fn is_environment(folder: &Path) -> bool {
    ENVIRONMENT_MARKS
        .iter()
        .any(|mark| folder.join(mark).exists())
}

/// Whether the folder holds what the project depends on.
pub fn holds_packages(folder: &Path) -> bool {
    PACKAGE_FOLDERS.iter().any(|name| folder.ends_with(name)) || is_environment(folder)
}

/// The environment, package folder or build folder that the path is in.
fn marked_folder_around(path: &Path) -> Option<PathBuf> {
    let marked = path.ancestors().find(|folder| {
        is_environment(folder)
            || folder.ends_with("node_modules")
            || BUILD_MARKS.iter().any(|mark| folder.join(mark).exists())
    });
    marked.map(Path::to_owned)
}

fn existing<'a>(names: impl Iterator<Item = &'a str>) -> Vec<PathBuf> {
    names
        .filter_map(|name| dunce::canonicalize(user::expand(name)).ok())
        .collect()
}

/// The store from which the project's packages were installed.
pub fn pnpm_store(root: &Path) -> Option<String> {
    let record = root
        .ancestors()
        .find_map(|folder| files::read_text(&folder.join("node_modules/.modules.yaml")).ok()?)?;
    let record: serde_json::Value = serde_saphyr::from_str(&record).ok()?;
    Some(record.get("storeDir")?.as_str()?.to_owned())
}

fn writable_folders(root: &Path, settings: &Settings) -> Vec<PathBuf> {
    // Under a guard, a tool that is the first to need this folder could not make it.
    if cfg!(target_os = "linux") {
        let _ = fs::create_dir(user::expand("~/.cache"));
    }
    let named: Vec<String> = WRITABLE_VARIABLES
        .iter()
        .filter_map(|name| user::var(name))
        .chain(pnpm_store(root))
        .collect();
    let more = named
        .iter()
        .chain(&settings.prove.writable)
        .map(String::as_str);
    existing(WRITABLE.iter().copied().chain(more))
}

/// Leaves out what lies in the project or in another of the places, and folders that are
/// everybody's.
fn outermost(places: Vec<PathBuf>, top: &Path, writable: &[PathBuf]) -> Vec<PathBuf> {
    let home = files::real_path(&user::expand("~/"));
    let sorted: BTreeSet<PathBuf> = places.iter().map(|place| files::real_path(place)).collect();
    let mut kept: Vec<PathBuf> = Vec::new();
    for place in sorted {
        let is_everybodys = top.starts_with(&place)
            || home.starts_with(&place)
            || writable.iter().any(|folder| folder.starts_with(&place));
        let is_covered =
            place.starts_with(top) || kept.iter().any(|other| place.starts_with(other));
        if !is_everybodys && !is_covered && !files::is_read_only(&place) {
            kept.push(place);
        }
    }
    kept
}

fn link_targets(listing: &RepositoryFiles) -> Vec<PathBuf> {
    let mut links: Vec<PathBuf> = listing
        .links
        .iter()
        .map(|link| listing.top.join(link))
        .collect();
    for ignored in listing.ignored.iter().map(|name| listing.top.join(name)) {
        let depth = if ignored.ends_with("node_modules") {
            LINK_DEPTH
        } else {
            1
        };
        let entries = WalkDir::new(ignored)
            .follow_root_links(false)
            .max_depth(depth)
            .into_iter()
            .flatten();
        links.extend(
            entries
                .filter(|entry| entry.path_is_symlink())
                .map(|entry| entry.into_path()),
        );
    }
    let targets = links
        .iter()
        .filter_map(|link| dunce::canonicalize(link).ok());
    targets
        .filter(|target| target.is_dir() || target.is_file())
        .collect()
}

fn named_by_variables() -> Vec<PathBuf> {
    let mut found = Vec::new();
    // `_` names the running program, which a wheel or an npm package installs in an environment of
    // its own.
    for (name, value) in user::variables().filter(|(name, _)| name != "_" && name != "OLDPWD") {
        let names_a_place = name.split('_').any(|word| VARIABLE_WORDS.contains(&word));
        for (_, path) in paths_in(&value) {
            match marked_folder_around(&path) {
                // A build folder on the `PATH` is that of some tool.
                Some(folder) if name == "PATH" && !holds_packages(&folder) => {}
                Some(folder) => found.push(folder),
                None if names_a_place
                    && !path.is_file()
                    && path.parent().is_some_and(Path::is_dir) =>
                {
                    found.push(path);
                }
                None => {}
            }
        }
    }
    found
}

/// The paths that the check's line names, or a task file in the check's folder.
fn named_beside(check: &Check, folder: &Path) -> Vec<PathBuf> {
    let mut text = check.run.clone();
    for name in TASK_FILES {
        text.push('\n');
        text.extend(files::read_text(&folder.join(name)).ok().flatten());
    }
    let mut paths: Vec<PathBuf> = paths_in(&text).into_iter().map(|(_, path)| path).collect();
    let words = text.split(|c: char| c.is_whitespace() || "=\"'".contains(c));
    paths.extend(
        words
            .filter(|word| word.starts_with("../"))
            .map(|word| files::real_path(&folder.join(word))),
    );
    paths
}

/// Where `pip install -e .` and `npm link` write when no environment is active.
fn interpreter_packages() -> Vec<PathBuf> {
    let programs = ["python3", "python", "pip", "node", "ruby"]
        .into_iter()
        .filter_map(process::find_on_path);
    let prefixes = programs.filter_map(|program| Some(program.parent()?.parent()?.to_owned()));
    let mut found: Vec<PathBuf> = prefixes
        .flat_map(|prefix| [prefix.join("lib"), prefix.join("bin")])
        .collect();
    found.extend(env::var_os("PYENV_ROOT").map(PathBuf::from));
    found.retain(|folder| {
        folder.is_dir()
            && !["/usr", "/"]
                .map(|system| Some(Path::new(system)))
                .contains(&folder.parent())
    });
    found
}
