//! Commits, and where a branch stands to its base and to its remote.

use anyhow::Result;
use harness_core::model::refusal::refusal;

use super::Git;

/// Unless the user names a base, a branch is measured from the first of these that exists.
const DEFAULT_BASES: [&str; 6] = [
    "origin/HEAD",
    "origin/main",
    "origin/master",
    "main",
    "master",
    "HEAD",
];

impl Git {
    /// Runs a subcommand and returns its trimmed output, or `None` if it fails.
    pub(super) fn ask_text(&self, args: &[&str]) -> Option<String> {
        let output = self.ask(args).ok()?;
        Some(String::from_utf8_lossy(&output).trim().to_owned())
    }

    pub fn commit(&self, name: &str) -> Option<String> {
        self.ask_text(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
    }

    pub fn default_base(&self) -> &'static str {
        DEFAULT_BASES
            .into_iter()
            .find(|name| self.commit(name).is_some())
            .unwrap_or("HEAD")
    }

    /// The commit at which HEAD left `base`. Later commits of the base are no part of the change.
    pub fn fork_point(&self, base: &str) -> Result<String> {
        let commit = self.commit(base);
        let commit = commit.ok_or_else(|| {
            refusal(
                format!("the base `{base}` is not a commit in this repository"),
                self.missing_base_hint(),
            )
        })?;
        self.ask_text(&["merge-base", &commit, "HEAD"])
            .ok_or_else(|| {
                refusal(
                    format!("the base `{base}` and HEAD have no common commit"),
                    self.missing_base_hint(),
                )
            })
    }

    fn missing_base_hint(&self) -> &'static str {
        let is_shallow = self.ask_text(&["rev-parse", "--is-shallow-repository"]);
        if is_shallow.as_deref() == Some("true") {
            "this clone is shallow: `git fetch --unshallow`, or `fetch-depth: 0` in a workflow"
        } else {
            "`git fetch` it, or name a branch, a tag or a commit that HEAD shares history with"
        }
    }

    /// The branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        self.ask_text(&["symbolic-ref", "--short", "HEAD"])
    }

    /// What the remote holds of this branch, as far as this clone knows.
    pub fn last_pushed(&self) -> Option<String> {
        self.commit("@{push}")
            .or_else(|| self.commit(&format!("origin/{}", self.branch()?)))
            .or_else(|| self.commit("@{upstream}"))
    }

    /// True for one and the same commit. False if git fails, as for a commit that is gone.
    pub fn is_ancestor(&self, earlier: &str, later: &str) -> bool {
        self.ask(&[
            "merge-base",
            "--is-ancestor",
            "--end-of-options",
            earlier,
            later,
        ])
        .is_ok()
    }
}
