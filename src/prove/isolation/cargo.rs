//! Cargo's build folders. They are the one thing that trials hand on, since a cold build for each
//! would take minutes.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use harness_core::model::path;
use harness_core::model::settings::Check;
use harness_core::order;
use harness_gate::sys::{files, user};

use super::listing::RepositoryFiles;

/// Each key of Cargo's `[build]` that names a folder, and the variables that overrule the key, the
/// strongest first.
const KEYS: [(&str, &[&str]); 2] = [
    (
        "target-dir",
        &["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"],
    ),
    ("build-dir", &["CARGO_BUILD_BUILD_DIR"]),
];

#[derive(Default)]
pub struct CargoBuilds {
    /// Without links. Some may not exist yet.
    pub folders: BTreeSet<PathBuf>,
    /// The folders that Cargo's settings name, each with the variable that can name another.
    pub configured: Vec<(&'static str, PathBuf)>,
}

impl CargoBuilds {
    pub fn find(listing: &RepositoryFiles, checks: &[Check]) -> Self {
        let mut builds = Self::default();
        let manifests = listing
            .own
            .iter()
            .filter(|file| path::file_name(file) == "Cargo.toml");
        let crates: BTreeSet<PathBuf> = manifests
            .map(|file| listing.top.join(path::parent(file)))
            .collect();
        let mut workspaces: Vec<&PathBuf> = crates
            .iter()
            .filter(|folder| is_workspace(folder, &crates))
            .collect();
        // One variable serves all workspaces, so the one in which a check runs comes first.
        order::sort_by_key(&mut workspaces, |folder| {
            !checks
                .iter()
                .any(|check| listing.root.join(&check.dir) == **folder)
        });
        for workspace in workspaces {
            builds.add_workspace(workspace);
        }
        builds
    }

    fn add_workspace(&mut self, workspace: &Path) {
        for (key, variables) in KEYS {
            let from_variable = variables.iter().find_map(|name| user::var(name));
            let named = from_variable
                .map(|value| workspace.join(value))
                .or_else(|| setting(workspace, key));
            let Some(folder) = named.map(|folder| files::real_path(&folder)) else {
                if key == "target-dir" {
                    self.folders
                        .insert(files::real_path(&workspace.join("target")));
                }
                continue;
            };
            if self
                .configured
                .iter()
                .all(|(variable, _)| *variable != variables[0])
            {
                self.configured.push((variables[0], folder.clone()));
            }
            self.folders.insert(folder);
        }
    }
}

/// A crate is taken for a workspace if it has a build folder, or lies in no other crate.
fn is_workspace(folder: &Path, crates: &BTreeSet<PathBuf>) -> bool {
    folder.join("target").exists()
        || !folder
            .ancestors()
            .skip(1)
            .any(|above| crates.contains(above))
}

/// The nearest configuration file wins. A relative path starts at the folder that holds `.cargo`.
fn setting(workspace: &Path, key: &str) -> Option<PathBuf> {
    let cargo_home =
        env::var_os("CARGO_HOME").map_or_else(|| user::expand("~/.cargo"), PathBuf::from);
    let folders = workspace
        .ancestors()
        .map(|folder| folder.join(".cargo"))
        .chain([cargo_home.clone()]);
    for file in folders.flat_map(|folder| [folder.join("config"), folder.join("config.toml")]) {
        let text = files::read_text(&file).ok().flatten().unwrap_or_default();
        let Ok(config) = text.parse::<toml::Table>() else {
            continue;
        };
        let Some(value) = config
            .get("build")
            .and_then(|build| build.get(key)?.as_str())
        else {
            continue;
        };
        let value = value
            .replace("{workspace-root}", &workspace.to_string_lossy())
            .replace("{cargo-cache-home}", &cargo_home.to_string_lossy());
        // The hash is Cargo's own, so the folder above it stands for all its values.
        let known = value
            .split("{workspace-path-hash}")
            .next()
            .unwrap_or_default();
        return Some(file.parent()?.parent()?.join(known));
    }
    None
}
