//! A session that works in several folders at once.

use std::path::Path;

use crate::sys::project::{self, CONFIG_FILE};

/// One folder for each project that is judged: those that are set up, or all if none is.
pub fn projects(folders: &[String]) -> Vec<String> {
    let (mut roots, mut set_up, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for folder in folders {
        let root = project::root_above(Path::new(folder));
        if roots.contains(&root) {
            continue;
        }
        if root.join(CONFIG_FILE).exists() {
            set_up.push(folder.clone());
        } else {
            others.push(folder.clone());
        }
        roots.push(root);
    }
    if set_up.is_empty() { others } else { set_up }
}
