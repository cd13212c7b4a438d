//! The environment variables of a trial.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};

use harness_core::model::{path, table};
use harness_core::read::shell;
use harness_gate::sys::user;

use super::cargo::CargoBuilds;
use super::copy::ProjectCopy;
use super::detours::Detours;
use super::places;

const TABLES: &str = include_str!("variables.txt");
const ALWAYS: &[(&str, &str)] = table::rows!(TABLES, "always", |name, value| (name, value));
const KEPT_AT_HOME: &[(&str, &str)] =
    table::rows!(TABLES, "kept-at-home", |name, folder| (name, folder));
const ENVIRONMENT_MAKERS: &[&str] = table::list!(TABLES, "environment-makers");

/// What differs from this process's environment. A variable without a value is removed.
#[derive(Default)]
pub struct TrialVariables(pub BTreeMap<String, Option<String>>);

impl TrialVariables {
    pub fn for_any_trial(
        detours: &Detours,
        builds: &CargoBuilds,
        root: &Path,
        temporary: &Path,
    ) -> Self {
        let mut variables = Self::default();
        for (name, value) in user::variables() {
            let rewritten = detours.rewrite(&value);
            if rewritten != value {
                variables.set(&name, &rewritten);
            } else if value.contains("sccache") && name.ends_with("WRAPPER") {
                variables.set(&name, "");
            }
        }
        for (name, value) in ALWAYS {
            variables.set(name, value);
        }
        variables.set(
            "GRADLE_OPTS",
            &format!("{} -Dorg.gradle.daemon=false", variables.get("GRADLE_OPTS")),
        );
        for name in ["TMPDIR", "TEMP", "TMP"] {
            variables.set(name, &temporary.to_string_lossy());
        }
        variables.set(
            "SCCACHE_SERVER_UDS",
            &temporary.join("sccache").to_string_lossy(),
        );
        for (name, folder) in &builds.configured {
            if let Some(stand_in) = detours.stand_in(folder) {
                variables.set(name, &stand_in.to_string_lossy());
            }
        }
        // pnpm picks another store where it cannot link to the usual one, and then installs
        // everything anew.
        if let Some(store) = places::pnpm_store(root) {
            let store = detours.rewrite(&store);
            variables.set("npm_config_store_dir", &store);
            variables.set("pnpm_config_store_dir", &store);
        }
        variables
    }

    fn get(&self, name: &str) -> String {
        self.0
            .get(name)
            .cloned()
            .unwrap_or_else(|| user::var(name))
            .unwrap_or_default()
    }

    fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), Some(value.to_owned()));
    }

    /// A container engine does not see the overlay, and would mount the user's own project.
    pub fn hide_container_engines(&mut self, temporary: &Path) {
        let nowhere = format!("unix://{}/no-docker.sock", temporary.display());
        self.set("DOCKER_HOST", &nowhere);
        self.set("CONTAINER_HOST", &nowhere);
        self.0.insert("DOCKER_CONTEXT".to_owned(), None);
    }

    pub fn redirect_home(&mut self, stand_in: &Path) {
        self.set("HOME", &stand_in.to_string_lossy());
        for (name, folder) in KEPT_AT_HOME {
            let folder = user::expand(folder);
            if self.get(name).is_empty() && folder.is_dir() {
                self.set(name, &folder.to_string_lossy());
            }
        }
    }

    /// A Python that was not copied has its editable install in the original, and must keep it
    /// there.
    pub fn redirect_python(
        &mut self,
        copy: &ProjectCopy,
        root: &Path,
        sources: &[&str],
        line: &str,
    ) {
        let earlier = self.get("PYTHONPATH");
        let roots: BTreeSet<PathBuf> = sources
            .iter()
            .filter_map(|file| import_root(&copy.top, &root.join(file)))
            .collect();
        let others = env::split_paths(&earlier).filter(|folder| !folder.as_os_str().is_empty());
        let search = env::join_paths(roots.into_iter().chain(others)).unwrap_or_default();
        if !search.is_empty() {
            self.set("PYTHONPATH", &search.to_string_lossy());
        }
        if copy
            .too_large
            .iter()
            .any(|folder| places::is_environment(folder))
        {
            self.set("UV_NO_SYNC", "1");
        }
        let makes_its_own = shell::words(line)
            .iter()
            .any(|word| ENVIRONMENT_MAKERS.contains(&word.as_str()));
        if !copy.has_environment && !makes_its_own {
            self.set("PIP_DRY_RUN", "1");
        }
    }
}

/// The folder from which Python would import this file.
fn import_root(top: &Path, file: &Path) -> Option<PathBuf> {
    let folders: Vec<&Path> = file
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(top))
        .collect();
    let above_package = folders
        .iter()
        .rfind(|folder| is_package(folder))
        .and_then(|folder| folder.parent());
    if above_package.is_none() && path::extension(&file.to_string_lossy()) != "py" {
        return None;
    }
    let source = folders
        .iter()
        .find(|folder| folder.ends_with("src") && !is_package(folder));
    let project = folders
        .iter()
        .find(|folder| folder.join("pyproject.toml").exists() || folder.join("setup.py").exists());
    source
        .copied()
        .or(above_package)
        .or(project.copied())
        .map(Path::to_owned)
}

fn is_package(folder: &Path) -> bool {
    folder.join("__init__.py").exists()
}
