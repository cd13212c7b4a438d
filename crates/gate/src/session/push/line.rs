//! Follows a command line up to each push in it: which commits would leave, and what the line adds
//! to them first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use harness_core::model::change::How;
use harness_core::model::control::Control;
use harness_core::model::path;
use harness_core::model::run::{Outcome, Run};
use harness_core::read::effect::Writer;
use harness_core::read::shell::publishing::{ChosenFiles, HEAD, PushedRef, RepositoryAction};
use harness_core::read::shell::{ShellPlan, ShellStep};

use crate::sys::git::Git;

/// What one pushed ref would hold.
#[derive(Clone, Default, PartialEq)]
pub struct Tip {
    /// The project's root in the checkout that pushes.
    pub root: PathBuf,
    /// `None` before the repository's first commit.
    pub commit: Option<String>,
    /// What the line commits on top, with paths from the root. `None` if it commits nothing there.
    pub committed: Option<Vec<ChosenFiles>>,
    pub writes: Vec<LineWrite>,
    pub guards: Vec<Guard>,
}

/// A file that the line writes before it commits.
#[derive(Clone, PartialEq)]
pub struct LineWrite {
    pub step: usize,
    pub path: String,
    pub how: How,
}

/// A run that has passed if the push happens at all, as in `make test && git push`.
#[derive(Clone, PartialEq)]
pub struct Guard {
    pub step: usize,
    pub run: Run,
    /// The line swaps the work tree first, so the files on disk do not tell what the run will see.
    pub follows_a_checkout: bool,
}

/// The tips that the line pushes from any checkout of the repository at `root`.
pub fn tips(root: &Path, plan: &ShellPlan) -> Vec<Tip> {
    let mut tips = Vec::new();
    for (at, step) in plan.steps.iter().enumerate() {
        let Some(RepositoryAction::Push(refs)) = action_of(step) else {
            continue;
        };
        let Some(checkout) = checkout_root(root, &folder_of(root, step)) else {
            continue;
        };
        let Some(line) = Line::up_to(root, &checkout, plan, at) else {
            continue;
        };
        if line.is_vouched_for {
            continue;
        }
        for tip in refs.iter().flat_map(|pushed| line.tips_of(pushed)) {
            if !tips.contains(&tip) {
                tips.push(tip);
            }
        }
    }
    tips
}

fn action_of(step: &ShellStep) -> Option<&RepositoryAction> {
    Some(&step.repository_command.as_ref()?.action)
}

fn folder_of(root: &Path, step: &ShellStep) -> PathBuf {
    let folder = root.join(&step.dir);
    match &step.repository_command {
        Some(command) => folder.join(&command.folder),
        None => folder,
    }
}

/// The project's root in the checkout that holds `folder`. `None` for another repository, and for a
/// folder that is not there yet.
fn checkout_root(root: &Path, folder: &Path) -> Option<PathBuf> {
    let own = Git::around(&root.canonicalize().ok()?)?;
    let other = Git::around(&folder.canonicalize().ok()?)?;
    if other.top == own.top {
        return Some(root.to_owned());
    }
    if other.common_folder().ok()? != own.common_folder().ok()? {
        return None;
    }
    Some(other.top.join(own.prefix()))
}

/// One checkout, as the steps before a push leave it.
struct Line<'a> {
    project: &'a Path,
    root: &'a Path,
    git: Git,
    branch: String,
    /// The branches whose commits the line gives to each branch, by creating it or by a merge.
    sources: BTreeMap<String, Vec<String>>,
    chosen: Vec<ChosenFiles>,
    writes: Vec<LineWrite>,
    /// The last commit that the line makes.
    commit: Option<LineCommit>,
    guards: Vec<Guard>,
    has_swapped_files: bool,
    /// The push comes only after `harness check` has passed, or after a deferral.
    is_vouched_for: bool,
}

struct LineCommit {
    branch: String,
    chosen: Vec<ChosenFiles>,
    writes: Vec<LineWrite>,
}

impl<'a> Line<'a> {
    fn up_to(project: &'a Path, root: &'a Path, plan: &ShellPlan, push: usize) -> Option<Self> {
        let git = Git::around(root)?;
        let mut line = Self {
            project,
            root,
            branch: git.current_branch().unwrap_or_else(|| HEAD.to_owned()),
            git,
            sources: BTreeMap::new(),
            chosen: Vec::new(),
            writes: Vec::new(),
            commit: None,
            guards: Vec::new(),
            has_swapped_files: false,
            is_vouched_for: false,
        };
        for (at, step) in plan.steps[..push].iter().enumerate() {
            line.take_writes(at, step);
            let Some(folder) = line.folder_within(step) else {
                continue;
            };
            if plan.guards(at, push) {
                line.take_guard(at, step, &folder);
            }
            line.take_action(step, &folder);
        }
        Some(line)
    }

    /// The step's folder from the root, if the step runs in this checkout.
    fn folder_within(&self, step: &ShellStep) -> Option<String> {
        let folder = folder_of(self.project, step);
        if checkout_root(self.project, &folder)? != self.root {
            return None;
        }
        let root = self.root.canonicalize().ok()?;
        let folder = folder.canonicalize().ok()?;
        Some(path::within(&root.to_string_lossy(), &folder.to_string_lossy()).unwrap_or_default())
    }

    fn take_writes(&mut self, at: usize, step: &ShellStep) {
        for change in step.changes.iter().chain(&step.outside) {
            let whole = path::join(&self.project.to_string_lossy(), &change.path);
            if let Some(path) = path::within(&self.root.to_string_lossy(), &whole) {
                self.writes.push(LineWrite {
                    step: at,
                    path,
                    how: change.how,
                });
            }
        }
    }

    fn take_guard(&mut self, at: usize, step: &ShellStep, folder: &str) {
        if step.program == "harness" {
            let accepts = matches!(Control::ran(&step.command), Some(Control::Accept { .. }));
            self.is_vouched_for |= accepts || step.behavior.run.is_some();
        }
        if let Some(kind) = step.behavior.run {
            let mut run = Run::new(&step.command, kind, Outcome::Passed);
            run.dir = folder.to_owned();
            self.guards.push(Guard {
                step: at,
                run,
                follows_a_checkout: self.has_swapped_files,
            });
        }
    }

    fn take_action(&mut self, step: &ShellStep, folder: &str) {
        match action_of(step) {
            Some(RepositoryAction::Stage(files)) => self.choose(files, folder),
            Some(RepositoryAction::Commit(files)) => {
                self.choose(files, folder);
                self.commit = Some(LineCommit {
                    branch: self.branch.clone(),
                    chosen: self.chosen.clone(),
                    writes: self.writes.clone(),
                });
            }
            Some(RepositoryAction::Switch { branch, start }) => {
                self.switch(branch, start.as_deref());
            }
            Some(RepositoryAction::Merge(revisions)) => {
                let sources = self.sources.entry(self.branch.clone()).or_default();
                sources.extend(revisions.iter().cloned());
                self.has_swapped_files = true;
            }
            _ => self.has_swapped_files |= step.behavior.unseen == Some(Writer::VersionControl),
        }
    }

    fn choose(&mut self, files: &ChosenFiles, folder: &str) {
        self.chosen.push(match files {
            ChosenFiles::Paths(paths) => {
                ChosenFiles::Paths(paths.iter().map(|it| self.path_of(folder, it)).collect())
            }
            other => other.clone(),
        });
    }

    fn path_of(&self, folder: &str, typed: &str) -> String {
        let path = path::join(folder, typed);
        path::within(&self.root.to_string_lossy(), &path).unwrap_or(path)
    }

    fn switch(&mut self, branch: &str, start: Option<&str>) {
        match start {
            Some(start) => {
                self.has_swapped_files |= start != HEAD;
                let start = self.name_of(start).to_owned();
                self.sources.insert(branch.to_owned(), vec![start]);
            }
            // `git checkout` also takes a path.
            None if self.git.commit(branch).is_none() && !self.sources.contains_key(branch) => {
                return;
            }
            None => self.has_swapped_files = true,
        }
        self.branch = branch.to_owned();
    }

    fn name_of<'b>(&'b self, revision: &'b str) -> &'b str {
        match revision {
            HEAD | "@" => &self.branch,
            _ => revision.strip_prefix("refs/heads/").unwrap_or(revision),
        }
    }

    fn tips_of(&self, pushed: &PushedRef) -> Vec<Tip> {
        let mut names = match pushed {
            PushedRef::Named(name) => vec![name.clone()],
            PushedRef::Matching(pattern) => self.git.unpushed_refs(pattern),
            PushedRef::Stack => self.git.branches_containing(HEAD),
            PushedRef::WorkTree => {
                let mut tip = self.tip(self.git.commit(HEAD));
                tip.committed = Some(vec![ChosenFiles::All]);
                tip.writes.clone_from(&self.writes);
                return vec![tip];
            }
        };
        if let (PushedRef::Matching(pattern), Some(commit)) = (pushed, &self.commit)
            && format!("refs/heads/{}", commit.branch).starts_with(pattern)
        {
            names.push(commit.branch.clone());
        }
        let mut tips = Vec::new();
        for name in &names {
            self.add_tips(self.name_of(name), &mut Vec::new(), &mut tips);
        }
        tips
    }

    /// Adds the tip of a branch, and the tips of the branches that the line brings into it.
    fn add_tips(&self, name: &str, visited: &mut Vec<String>, tips: &mut Vec<Tip>) {
        if visited.iter().any(|known| known == name) {
            return;
        }
        visited.push(name.to_owned());
        let sources = self.sources.get(name).map_or(&[][..], Vec::as_slice);
        let commit = self.git.commit(name);
        if commit.is_none() && sources.is_empty() && name != self.branch {
            // A tag that the line makes, or a name that only the shell knows.
            return self.add_tips(&self.branch, visited, tips);
        }
        let mut merged = sources;
        let mut tip = self.tip(commit);
        if tip.commit.is_none()
            && let Some((start, others)) = sources.split_first()
        {
            self.add_tips(start, visited, tips);
            tip = tips.pop().unwrap_or(tip);
            merged = others;
        }
        if let Some(commit) = self.commit.as_ref().filter(|commit| commit.branch == name) {
            tip.committed = Some(commit.chosen.clone());
            tip.writes.clone_from(&commit.writes);
        }
        for source in merged {
            self.add_tips(source, visited, tips);
        }
        tips.push(tip);
    }

    fn tip(&self, commit: Option<String>) -> Tip {
        Tip {
            root: self.root.to_owned(),
            commit,
            guards: self.guards.clone(),
            ..Tip::default()
        }
    }
}
