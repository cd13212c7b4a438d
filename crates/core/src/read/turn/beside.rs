//! Edits outside the root. Most are notes and experiments. But where the turn commits them, the
//! folder is a worktree or a second repository, and the report is about that work.

use super::{Builder, StepPosition, change};
use crate::model::call::{Action, Call, Dialect, Ending};
use crate::model::path;
use crate::model::turn::{EventKind, TranscriptChange};
use crate::read::effect::{self, CallEffect};
use crate::read::shell::{self, GitHookUse, ShellStep, has};

const MAX_EDITS: usize = 512;
/// A repository in one of these is a test bed.
const TEMPORARY: &[&str] = &["/tmp/", "/temp/", "/var/folders/"];

#[derive(Default)]
pub struct OutsideEdits {
    /// The edits wait here, with absolute paths, until a commit shows that they count.
    edits: Vec<(StepPosition, TranscriptChange)>,
    repositories: Vec<String>,
}

impl Builder<'_> {
    pub(super) fn look_beside(&mut self, position: &StepPosition, call: &Call, root: &str) {
        match &call.action {
            Action::Edit(edit) => self.edit_beside(
                position,
                call,
                path::join(call.cwd.as_str(), &edit.path),
                root,
            ),
            Action::Shell { command, dialect } if !self.beside.edits.is_empty() => {
                self.shell_beside(call, command, *dialect, root);
            }
            _ => {}
        }
    }

    fn edit_beside(&mut self, position: &StepPosition, call: &Call, file: String, root: &str) {
        if path::within(root, &file).is_some()
            || is_temporary(&file)
            || self.beside.edits.len() == MAX_EDITS
        {
            return;
        }
        if let Some(CallEffect::Change(made)) =
            effect::effects(call, path::parent(&file), self.context.settings).pop()
        {
            let change = change::describe(effect::PathChange { path: file, ..made }, &call.action);
            if change.is_code {
                self.beside.edits.push((position.clone(), change));
            }
        }
    }

    fn shell_beside(&mut self, call: &Call, command: &str, dialect: Dialect, root: &str) {
        if !matches!(call.ending, Ending::Finished(_)) {
            return;
        }
        for step in shell::plan(command, dialect, &call.cwd, root, self.context.settings).steps {
            let words: Vec<&str> = step.command.split(' ').collect();
            let named = words
                .windows(2)
                .find(|pair| step.program == "git" && pair[0] == "-C")
                .map(|pair| pair[1]);
            let folder = path::join(&path::join(root, &step.dir), named.unwrap_or_default());
            if step.behavior.hooks != GitHookUse::Untouched
                && !self.beside.repositories.contains(&folder)
            {
                self.beside.repositories.push(folder);
            } else if may_undo(&step, &words) {
                // What the shell does out there is not followed, so the edits may be gone.
                self.beside.edits.retain(|(_, change)| {
                    !path::is_below(&change.path, &folder) && !words.contains(&change.path.as_str())
                });
            }
        }
    }

    /// Makes events of the edits that lie in a folder where the turn committed.
    pub(super) fn adopt_beside(&mut self) {
        let OutsideEdits {
            edits,
            repositories,
        } = std::mem::take(&mut self.beside);
        for (position, change) in edits {
            if repositories
                .iter()
                .any(|folder| path::is_below(&change.path, folder))
            {
                self.add(&position, EventKind::Change(change));
            }
        }
    }
}

fn is_temporary(file: &str) -> bool {
    let file = file.to_lowercase();
    TEMPORARY.iter().any(|folder| file.contains(folder))
}

fn may_undo(step: &ShellStep, words: &[&str]) -> bool {
    if step.program != "git" {
        return has("rm mv cp", &step.program);
    }
    let restores = words
        .iter()
        .any(|word| has("restore reset revert --", word));
    step.behavior.stash.is_some() || restores && !words.contains(&"--staged")
}
