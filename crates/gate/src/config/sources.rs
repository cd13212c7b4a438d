//! Loads a project's settings. This is the only reader of the configuration files and variables.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

pub use super::Loaded;
use super::Merge;
use crate::config;
use crate::sys::files;
use crate::sys::project::{CONFIG_FILE, ONEC_CONFIG_FILE};

/// Never fails: what cannot be read takes its default and becomes a problem.
pub fn load(root: &Path) -> Loaded {
    merge(
        Merge::default(),
        root,
        CONFIG_FILE,
        files::read_text(&root.join(CONFIG_FILE)),
    )
}

/// As [`load`], and says where each value came from.
pub fn load_with_origins(root: &Path) -> Loaded {
    merge(
        Merge::with_origins(),
        root,
        CONFIG_FILE,
        files::read_text(&root.join(CONFIG_FILE)),
    )
}

/// As [`load`], with `file` in the place of the project's `harness.toml`. It was asked for, so it
/// must exist.
pub fn load_against(root: &Path, file: &Path) -> Result<Loaded> {
    let name = file.to_string_lossy();
    let text =
        files::read_text(file)?.with_context(|| format!("there is no settings file at {name}"))?;
    Ok(merge(Merge::default(), root, &name, Ok(Some(text))))
}

fn merge(mut merge: Merge, root: &Path, toml_name: &str, toml: Result<Option<String>>) -> Loaded {
    match files::read_text(&root.join(ONEC_CONFIG_FILE)) {
        Ok(text) => merge.onec_json(ONEC_CONFIG_FILE, &text.unwrap_or_default()),
        Err(error) => merge.unreadable(ONEC_CONFIG_FILE, &cause(&error), false),
    }
    match toml {
        Ok(text) => merge.toml(toml_name, &text.unwrap_or_default()),
        Err(error) => merge.unreadable(toml_name, &cause(&error), true),
    }
    merge.variables(&variables());
    merge.finish()
}

fn cause(error: &anyhow::Error) -> String {
    format!("cannot be read ({})", error.root_cause())
}

fn variables() -> Vec<(String, String)> {
    let ours = env::vars_os().filter_map(|(name, value)| {
        let name = name
            .into_string()
            .ok()
            .filter(|name| config::is_variable(name))?;
        Some((name, value.to_string_lossy().into_owned()))
    });
    ours.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_file_takes_the_place_of_the_projects_own() {
        let scratch = tempfile::tempdir().unwrap();
        let (root, other) = (scratch.path(), scratch.path().join("other.toml"));
        assert!(
            load_against(root, &other)
                .unwrap_err()
                .to_string()
                .contains("other.toml")
        );
        files::write(&root.join(CONFIG_FILE), b"volume.c1_max_lines = 1").unwrap();
        files::write(&other, b"volume.c1_max_files = 9").unwrap();
        let volume = load_against(root, &other).unwrap().settings.volume;
        assert_eq!((volume.c1_max_lines, volume.c1_max_files), (40, 9));
    }
}
