//! A branch's change, and what the project's journals say of it. Records are matched by content and
//! never by commit, so they outlast a rebase.

pub mod authorship;
pub mod contracts;
pub mod history;
pub mod joint_ledger;
mod witness;

use std::path::Path;

use anyhow::Result;
use harness_core::model::change::Kind;
use harness_core::model::event::CodeFiles;
use harness_core::model::messages::english;
use harness_core::model::refusal::refusal;
use harness_core::model::settings::Settings;
use harness_core::read::change::FileChange;

use super::Kit;
use crate::check::subject::{CheckSubject, GitRange};
use crate::sys::git::Git;

pub struct Branch {
    /// What the branch is measured from, as it was named.
    pub base: String,
    /// The commit at which the branch left the base.
    pub fork: String,
    pub changes: Vec<FileChange>,
}

impl Branch {
    /// The essence of each code file that the branch has changed.
    pub fn code_content(&self) -> CodeFiles {
        let code = self.changes.iter().filter(|it| it.kind != Kind::Text);
        code.map(|change| (change.path.clone(), change.essences().1.clone()))
            .collect()
    }
}

/// The change from where the branch left `base`, or else the default branch, to the work tree.
pub fn changes(kit: Kit, root: &Path, settings: &Settings, base: Option<&str>) -> Result<Branch> {
    let Some(git) = Git::around(root) else {
        let root = root.display();
        return Err(refusal(
            english!("refusal.no-git", root),
            english!("refusal.use-checkout"),
        ));
    };
    let base = base.unwrap_or_else(|| git.default_base());
    let fork = git.fork_point(base)?;
    let range = GitRange {
        base: Some(&fork),
        staged: false,
    };
    let subject = CheckSubject::find(kit.checker, root, settings, Vec::new, &[], range)?;
    Ok(Branch {
        base: base.to_owned(),
        changes: subject.changes,
        fork,
    })
}
