//! The changes inside a project's submodules.

use std::path::Path;

use harness_core::model::path;
use harness_core::model::settings::Settings;
use harness_core::read::change::FileChange;
use harness_gate::session::{Kit, branch};
use harness_gate::sys::git::Git;

#[derive(Default)]
pub struct InSubmodules {
    /// With paths from the project's root.
    pub changes: Vec<FileChange>,
    /// Submodules with nothing to compare to: they are new, or lack the commit that the base names.
    pub uncompared: Vec<String>,
}

impl InSubmodules {
    pub fn since(kit: Kit, root: &Path, settings: &Settings, fork: &str) -> Self {
        let mut found = Self::default();
        found.add_below(kit, root, "", settings, fork);
        found
    }

    fn add_below(&mut self, kit: Kit, root: &Path, folder: &str, settings: &Settings, fork: &str) {
        let Some(git) = Git::around(&root.join(folder)) else {
            return;
        };
        for name in git.submodules() {
            let submodule = path::join(folder, &name);
            let base = git.submodule_commit(fork, &name);
            let inner = base.and_then(|base| {
                branch::changes(kit, &root.join(&submodule), settings, Some(&base)).ok()
            });
            let Some(inner) = inner else {
                self.uncompared.push(submodule);
                continue;
            };
            for mut change in inner.changes {
                change.path = path::join(&submodule, &change.path);
                self.changes.push(change);
            }
            self.add_below(kit, root, &submodule, settings, &inner.fork);
        }
    }
}
