//! The files that would leave with a tip, each with the contents that it has had since the remote
//! last saw it.

use std::collections::BTreeMap;

use anyhow::Result;
use harness_core::model::change::{How, Kind};
use harness_core::model::event::Change;
use harness_core::model::hash::Hash;
use harness_core::model::path;
use harness_core::read::change::Content;
use harness_core::read::shell::publishing::ChosenFiles;
use harness_core::read::turn::change::is_inert;

use super::line::Tip;
use crate::session::observe;
use crate::sys::git::{self, BlobChange, Git, LoggedCommit};
use crate::sys::worktree;

pub struct Outgoing<'a> {
    tip: &'a Tip,
    git: Git,
    /// Each file's steps, oldest first.
    pub files: BTreeMap<String, Vec<FileStep>>,
    /// The content of the files that the line itself commits.
    uncommitted: BTreeMap<String, Content>,
}

/// What one commit does to a file.
pub struct FileStep {
    /// The blob before the commit. `None` for the line's own commit, which starts from the tip.
    blob_before: Option<String>,
    /// The step as it is now, and as it was before each rebase.
    pub forms: Vec<Change>,
    pub origin: StepOrigin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepOrigin {
    Commit,
    /// The line commits what the work tree or the index holds now.
    WorkTree,
    /// The line writes the file and commits it, so the content is not known yet.
    Line,
}

impl<'a> Outgoing<'a> {
    pub fn of(tip: &'a Tip, git: Git) -> Result<Self> {
        let mut outgoing = Self {
            tip,
            git,
            files: BTreeMap::new(),
            uncommitted: BTreeMap::new(),
        };
        if let Some(commit) = &tip.commit {
            outgoing.add_commits(commit)?;
        }
        if let Some(chosen) = &tip.committed {
            outgoing.add_the_commit_of_the_line(chosen)?;
        }
        Ok(outgoing)
    }

    /// Adds a step for each file of each unpushed commit, with the forms that the step had before a
    /// rebase.
    fn add_commits(&mut self, tip: &str) -> Result<()> {
        let commits = self.git.outgoing_commits(tip)?;
        let Some(oldest) = commits.iter().map(|commit| commit.authored).min() else {
            return Ok(());
        };
        let maybe_replaced = self.git.commits_beside(tip, oldest).unwrap_or_default();
        let mut steps: Vec<Vec<&BlobChange>> = Vec::new();
        for commit in &commits {
            let earlier_forms = earlier_forms(commit, &maybe_replaced);
            for file in &commit.files {
                let mut forms = vec![file];
                forms.extend(earlier_forms.iter().filter(|it| it.path == file.path));
                steps.push(forms);
            }
        }
        let mut described = self.describe(&steps.concat())?.into_iter();
        for forms in steps {
            let file = self.files.entry(forms[0].path.clone()).or_default();
            file.push(FileStep {
                blob_before: Some(forms[0].before.clone()),
                forms: described.by_ref().take(forms.len()).collect(),
                origin: StepOrigin::Commit,
            });
        }
        Ok(())
    }

    /// Each change by its hashes, as a journal would have it.
    fn describe(&self, changes: &[&BlobChange]) -> Result<Vec<Change>> {
        git::in_shares(changes, |share| self.describe_in_turn(share))
    }

    /// Only one file's content is held at a time.
    fn describe_in_turn(&self, changes: &[&BlobChange]) -> Result<Vec<Change>> {
        let ids: Vec<&str> = changes
            .iter()
            .flat_map(|change| [change.before.as_str(), change.after.as_str()])
            .collect();
        let mut described = Vec::new();
        let mut before = None;
        self.git.each_blob(&ids, |content| {
            let path = &changes[described.len()].path;
            match before.take() {
                None => before = Some(content),
                Some(before) => described.push(self.describe_one(path, before, content)),
            }
        })?;
        Ok(described)
    }

    fn describe_one(&self, path: &str, before: Content, after: Content) -> Change {
        let on_disk = worktree::read(&self.tip.root, path);
        let before = before.saved_like(&on_disk);
        let after = after.saved_like(&on_disk);
        Change {
            was: before.essence(path),
            ..observe::describe(path.to_owned(), Kind::Code, &before, &after)
        }
    }

    fn add_the_commit_of_the_line(&mut self, chosen: &[ChosenFiles]) -> Result<()> {
        let mut contents: BTreeMap<String, (Content, StepOrigin)> = BTreeMap::new();
        let staged = self.git.staged()?;
        let paths: Vec<&str> = staged.iter().map(String::as_str).collect();
        for (path, content) in staged.iter().zip(self.git.contents("", &paths)?) {
            contents.insert(path.clone(), (content, StepOrigin::WorkTree));
        }
        let untracked = self.git.untracked()?;
        for path in self.git.status()?.dirty {
            if is_chosen(chosen, &path, !untracked.contains(&path)) {
                let content = worktree::read(&self.tip.root, &path);
                contents.insert(path, (content, StepOrigin::WorkTree));
            }
        }
        let written: Vec<&str> = self.tip.writes.iter().map(|it| it.path.as_str()).collect();
        let ignored = self.git.ignored(&written);
        for write in &self.tip.writes {
            let path = &write.path;
            let is_tracked = self.tip.root.join(path).is_file() && !untracked.contains(path);
            if !is_chosen(chosen, path, is_tracked)
                || ignored.contains(path)
                || is_inert(path, write.how, None)
            {
                continue;
            }
            match write.how {
                How::Restored => contents.remove(path),
                How::Deleted => contents.insert(path.clone(), (Content::Absent, StepOrigin::Line)),
                _ => contents.insert(path.clone(), (self.unwritten(path), StepOrigin::Line)),
            };
        }
        let paths: Vec<&str> = contents.keys().map(String::as_str).collect();
        let committed = self.committed_contents(&paths)?;
        for ((path, (after, origin)), before) in contents.into_iter().zip(committed) {
            let step = FileStep {
                blob_before: None,
                forms: vec![self.describe_one(&path, before, after.clone())],
                origin,
            };
            self.files.entry(path.clone()).or_default().push(step);
            self.uncommitted.insert(path, after);
        }
        Ok(())
    }

    /// Stands for what the line will write. It differs once the file does, so a deferral does not
    /// cover later lines.
    fn unwritten(&self, path: &str) -> Content {
        let present = worktree::read(&self.tip.root, path).version();
        Content::Opaque(Hash::of(format!("{path} after {present:?}").as_bytes()))
    }

    fn committed_contents(&self, paths: &[&str]) -> Result<Vec<Content>> {
        match &self.tip.commit {
            Some(commit) => self.git.contents(commit, paths),
            None => Ok(vec![Content::Absent; paths.len()]),
        }
    }

    /// What each file would hold on the remote, with the line ends that it has on disk.
    pub fn contents(&self, paths: &[&str]) -> Result<Vec<Content>> {
        let mut contents = Vec::new();
        for (path, committed) in paths.iter().zip(self.committed_contents(paths)?) {
            let content = self.uncommitted.get(*path).cloned().unwrap_or(committed);
            contents.push(content.saved_like(&worktree::read(&self.tip.root, path)));
        }
        Ok(contents)
    }

    /// What each file held before one of its steps.
    pub fn contents_before(&self, steps: &[(&str, &FileStep)]) -> Result<Vec<Content>> {
        let mut paths = Vec::new();
        let mut ids = Vec::new();
        for (path, step) in steps {
            match &step.blob_before {
                Some(id) => ids.push(id.as_str()),
                None => paths.push(*path),
            }
        }
        let mut at_the_tip = self.committed_contents(&paths)?.into_iter();
        let mut blobs = self.git.blobs(&ids)?.into_iter();
        let contents = steps.iter().filter_map(|(_, step)| match step.blob_before {
            Some(_) => blobs.next(),
            None => at_the_tip.next(),
        });
        Ok(contents.collect())
    }
}

/// What the commit did to its files before a rebase, an amendment or a cherry-pick, which all keep
/// its author's time.
fn earlier_forms<'a>(commit: &LoggedCommit, others: &'a [LoggedCommit]) -> Vec<&'a BlobChange> {
    others
        .iter()
        .filter(|other| other.authored == commit.authored && other.subject == commit.subject)
        .flat_map(|other| &other.files)
        .collect()
}

fn is_chosen(chosen: &[ChosenFiles], file: &str, is_tracked: bool) -> bool {
    chosen.iter().any(|files| match files {
        ChosenFiles::All => true,
        ChosenFiles::Tracked => is_tracked,
        ChosenFiles::Paths(patterns) => patterns.iter().any(|it| path::is_covered(file, it)),
    })
}
