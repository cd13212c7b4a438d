//! What `harness check` looks at: a session's change, the difference from a commit, or named files
//! in whole.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use harness_core::model::change::Kind;
use harness_core::model::event::Files;
use harness_core::model::messages::english;
use harness_core::model::refusal::refusal;
use harness_core::model::settings::Settings;
use harness_core::model::{path, text};
use harness_core::parallel;
use harness_core::read::change::{Content, FileChange};

use super::checker::{Checker, kind_of};
use crate::sys::git::Git;
use crate::sys::{project, scan, worktree};

/// With more changed files than this below the named paths, they are only checked in whole.
const MAX_NAMED_CHANGES: usize = 500;

pub struct CheckSubject<'a> {
    pub checker: &'a dyn Checker,
    pub root: &'a Path,
    pub settings: &'a Settings,
    /// Depth, and every rule that compares before and after, look at these.
    pub changes: Vec<FileChange>,
    /// The files that were named, if any were. Rules for one file then read all of its lines.
    pub whole: Vec<String>,
    /// The text of the settings file before and after, if the change is one from git and reaches
    /// it.
    pub settings_change: Option<(String, String)>,
}

/// Where a change is taken from, if not from a session or from all that is not committed.
#[derive(Clone, Copy, Default)]
pub struct GitRange<'a> {
    pub base: Option<&'a str>,
    /// The change ends at git's index, and not at the work tree.
    pub staged: bool,
}

impl GitRange<'_> {
    pub fn is_given(&self) -> bool {
        self.base.is_some() || self.staged
    }
}

impl<'a> CheckSubject<'a> {
    /// `named` are paths from the root.
    pub fn find(
        checker: &'a dyn Checker,
        root: &'a Path,
        settings: &'a Settings,
        of_session: impl FnOnce() -> Vec<FileChange>,
        named: &[String],
        range: GitRange,
    ) -> Result<Self> {
        let mut subject = Self {
            checker,
            root,
            settings,
            changes: Vec::new(),
            whole: Vec::new(),
            settings_change: None,
        };
        if !range.is_given() {
            subject.whole = named
                .iter()
                .flat_map(|place| files_below(root, place))
                .collect();
            subject.whole.sort_unstable();
            subject.whole.dedup();
            subject.changes = of_session();
            subject
                .changes
                .retain(|change| is_chosen(&change.path, named));
        }
        if subject.changes.is_empty() {
            match Git::around(root) {
                Some(git) => subject.compare_with_git(&git, named, range)?,
                None => subject.compare_without_git(named, range)?,
            }
        }
        if let Some(place) = named.iter().find(|place| !subject.has_path(place)) {
            return Err(refusal(
                english!("refusal.no-path", place),
                english!("refusal.relative-paths"),
            ));
        }
        Ok(subject)
    }

    fn compare_with_git(&mut self, git: &Git, named: &[String], range: GitRange) -> Result<()> {
        let fork_point = range.base.map(|base| git.fork_point(base)).transpose()?;
        let status = git.status()?;
        let mut files = match &fork_point {
            Some(commit) => git.changed_since(commit)?,
            None => Vec::new(),
        };
        files.extend(if range.staged {
            git.staged()?
        } else {
            status.dirty
        });
        files.retain(|file| is_chosen(file, named));
        files.sort_unstable();
        files.dedup();
        if !self.whole.is_empty() && files.len() > MAX_NAMED_CHANGES {
            return Ok(());
        }
        let paths: Vec<&str> = files.iter().map(String::as_str).collect();
        let before = match fork_point.or(status.head) {
            Some(commit) => git.contents(&commit, &paths)?,
            None => Vec::new(),
        };
        let staged = if range.staged {
            git.contents("", &paths)?
        } else {
            Vec::new()
        };
        self.compare(&files, before, staged);
        Ok(())
    }

    /// Without git there is no earlier content, so every named file counts as new.
    fn compare_without_git(&mut self, named: &[String], range: GitRange) -> Result<()> {
        if self.whole.is_empty() && (range.is_given() || named.is_empty()) {
            let message = english!("refusal.no-git", root = self.root.display());
            return Err(refusal(message, english!("refusal.name-paths")));
        }
        if self.whole.len() <= MAX_NAMED_CHANGES {
            self.compare(&self.whole.clone(), Vec::new(), Vec::new());
        }
        Ok(())
    }

    /// A path that is not on the disk still counts if the change deleted it.
    fn has_path(&self, place: &str) -> bool {
        self.root.join(place).exists()
            || self
                .changes
                .iter()
                .any(|change| path::is_below(&change.path, place))
    }

    /// Where `before` has nothing the files are new, and where `staged` has nothing they are read
    /// from the disk.
    fn compare(&mut self, files: &[String], before: Vec<Content>, staged: Vec<Content>) {
        let mut before = before.into_iter();
        let mut staged = staged.into_iter();
        for file in files {
            let is_link = self.root.join(file).is_symlink();
            let before = before.next().unwrap_or(Content::Absent);
            let after = match staged.next() {
                Some(content) if !is_link => content,
                _ => worktree::read(self.root, file),
            };
            if file == project::CONFIG_FILE {
                self.settings_change = Some((text_of(&before), text_of(&after)));
            }
            let Some(change) = self.change(file, before, after) else {
                continue;
            };
            // A new link brings no content of its own.
            let is_new_link = is_link && change.before == Content::Absent;
            if !is_new_link && change.before.version() != change.after.version() {
                self.changes.push(change);
            }
        }
    }

    /// `None` if the file is binary or not the project's own.
    fn change(&self, file: &str, before: Content, after: Content) -> Option<FileChange> {
        let kind = self.kind_of(
            file,
            if after == Content::Absent {
                &before
            } else {
                &after
            },
        )?;
        Some(FileChange::new(
            file,
            kind,
            before.saved_like(&after),
            after,
        ))
    }

    /// The session's open files that are part of the subject, as they are now.
    pub fn versions(&self, of_session: Vec<FileChange>) -> Files {
        let paths: BTreeSet<&str> = self.paths().into_iter().collect();
        let included = of_session
            .into_iter()
            .filter(|change| paths.contains(change.path.as_str()));
        included
            .map(|change| (change.path.clone(), change.after.version()))
            .collect()
    }

    pub fn kind_of(&self, file: &str, content: &Content) -> Option<Kind> {
        kind_of(self.checker, self.root, file, content, self.settings)
    }

    pub fn paths(&self) -> Vec<&str> {
        match self.whole.as_slice() {
            [] => self
                .changes
                .iter()
                .map(|change| change.path.as_str())
                .collect(),
            whole => whole.iter().map(String::as_str).collect(),
        }
    }

    /// Applies `rule` to each file, in parallel. A file that is checked in whole is held only
    /// meanwhile, and all of its lines count as added.
    pub fn map<T: Send>(&self, rule: impl Fn(&FileChange) -> T + Sync) -> Vec<T> {
        if self.whole.is_empty() {
            return parallel::map(&self.changes, rule);
        }
        parallel::filter_map(&self.whole, |file| {
            let change = self.change(file, Content::Absent, worktree::read(self.root, file))?;
            Some(rule(&change))
        })
    }
}

/// With no path named, every file is chosen.
fn is_chosen(file: &str, named: &[String]) -> bool {
    named.is_empty() || named.iter().any(|folder| path::is_below(file, folder))
}

fn text_of(content: &Content) -> String {
    content.bytes().map(text::decode).unwrap_or_default()
}

fn files_below(root: &Path, place: &str) -> Vec<String> {
    let full = root.join(place);
    if full.is_dir() {
        scan::all(root, place).files
    } else if full.is_file() {
        vec![place.to_owned()]
    } else {
        Vec::new()
    }
}

/// The project that the paths are in, and each of them from its root.
pub fn locate(paths: &[PathBuf]) -> Result<(PathBuf, Vec<String>)> {
    let here = project::working_folder()?;
    let absolute: Vec<String> = paths
        .iter()
        .map(|given| path::join(&here.to_string_lossy(), &given.to_string_lossy()))
        .collect();

    let own = absolute.first().map(Path::new).map(|first| {
        if first.is_dir() {
            first
        } else {
            first.parent().unwrap_or(first)
        }
    });
    let roots = own
        .and_then(project::marked_above)
        .into_iter()
        .chain([project::root_above(&here)])
        .chain(own.map(Path::to_owned));
    for root in roots {
        let named: Option<Vec<String>> = absolute
            .iter()
            .map(|given| path::within(&root.to_string_lossy(), given))
            .collect();
        if let Some(named) = named {
            return Ok((root, named));
        }
    }
    Err(refusal(
        "the paths are not in one project",
        "check each project by itself",
    ))
}
