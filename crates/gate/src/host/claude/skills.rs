//! The skills that the client would find in a project.

use std::fs;
use std::path::Path;

use super::{survey, user_folder};

/// A plugin's skill is named `plugin:skill`.
pub fn installed(root: &Path) -> Vec<String> {
    let mut skills = Vec::new();
    if let Some(folder) = user_folder() {
        skills.extend(skills_in(&folder));
    }
    skills.extend(skills_in(&root.join(".claude")));
    for (name, folder) in survey::enabled_plugins(root) {
        let plugin = name.split('@').next().unwrap_or_default();
        for skill in skills_in(&folder) {
            skills.push(format!("{plugin}:{skill}"));
        }
    }
    skills
}

fn skills_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder.join("skills"))
        .into_iter()
        .flatten()
        .flatten();
    let skills = entries.filter(|entry| entry.path().join("SKILL.md").is_file());
    skills
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect()
}
