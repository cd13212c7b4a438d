//! What the classifier makes of a line: its simple commands in order, and how control passes
//! between them.

use super::activities::{GitAttempt, Lookup};
use super::publishing::RepositoryCommand;
use super::search::GrepFilter;
use crate::model::activity::Stash;
use crate::model::run::RunKind;
use crate::model::turn::FileCopy;
use crate::read::effect::{PathChange, Writer};

#[derive(Debug, Default)]
pub struct ShellPlan {
    pub steps: Vec<ShellStep>,
    pub flow: Vec<Op>,
    /// Part of the line was not understood, so no run in it can be said to have passed.
    pub broken: bool,
    /// What the part that was not understood may do.
    pub unread_attempts: Vec<GitAttempt>,
}

impl ShellPlan {
    /// Whether the line stops short of the step `later` if the step `guard` fails.
    pub fn guards(&self, guard: usize, later: usize) -> bool {
        let mut at = 0;
        let mut is_fine = true;
        let mut has_failed = false;
        while let Some(op) = self.flow.get(at) {
            at += 1;
            match *op {
                Op::Step(step) if step == later => return false,
                Op::Step(step) => {
                    is_fine = step != guard;
                    has_failed |= step == guard;
                }
                Op::Jump { when, to } if when.is_none_or(|when| when == is_fine) => at = to,
                Op::Jump { .. } => {}
                Op::Set(status) => is_fine = status.unwrap_or(true),
                Op::Negate => is_fine = !is_fine,
            }
        }
        has_failed
    }
}

/// The line as a program whose only state is the last exit status. Jumps lead forwards.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Op {
    Step(usize),
    /// Goes to `to` if the last command's success equals `when`, or in any case.
    Jump {
        when: Option<bool>,
        to: usize,
    },
    /// Sets success or failure, or with `None` leaves it open.
    Set(Option<bool>),
    Negate,
}

#[derive(Debug, Default)]
pub struct ShellStep {
    /// The name of the program behind all wrappers.
    pub program: String,
    pub command: String,
    /// The folder that the command runs in: from the project's root, or absolute outside it.
    pub dir: String,
    pub behavior: CommandBehavior,
    pub changes: Vec<PathChange>,
    /// The command's writes to absolute paths that do not lie in the root.
    pub outside: Vec<PathChange>,
    pub view: OutputView,
    pub background: bool,
    /// The line that the command is sure to print, if it is an `echo` that the output shows.
    pub echo: Option<String>,
    /// For `exit $saved`: the place in the flow whose status it hands on.
    pub hands_on: Option<usize>,
    /// The variables that the line sets for the command, each as `NAME=value`.
    pub variables: Vec<String>,
    pub git_attempts: Vec<GitAttempt>,
    pub repository_command: Option<RepositoryCommand>,
    /// The command installs, starts, exports or clears something.
    pub sets_up: bool,
    pub lookup: Lookup,
    /// The absolute path of the file that holds the command's output.
    pub log: Option<String>,
    /// The files that the command prints, each as it was typed and as an absolute path.
    pub shown_files: Vec<(String, String)>,
    pub copies: Vec<FileCopy>,
}

/// What a simple command does, apart from where it stands.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct CommandBehavior {
    pub run: Option<RunKind>,
    /// A task or a script: the name hints at what it runs, and only the output tells.
    pub opaque: bool,
    /// The files that the command visibly changes, with their paths as they were typed.
    pub writes: Vec<PathChange>,
    /// What may have changed files that the line does not name.
    pub unseen: Option<Writer>,
    pub hooks: GitHookUse,
    pub stash: Option<Stash>,
    /// The command fails only with a complaint that starts with its name, as `cd` does and `grep`
    /// does not.
    pub dependable: bool,
    /// A filter is tried on made-up input.
    pub sketch: bool,
}

/// What becomes of the project's git hooks.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum GitHookUse {
    #[default]
    Untouched,
    Run,
    Bypassed,
}

/// How much of what a command prints reaches the call's output.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct OutputView {
    pub shown: Shown,
    /// No more than this many lines from the start.
    pub head: Option<usize>,
    /// No more than this many lines from the end.
    pub tail: Option<usize>,
    /// The lines that `grep -v` took out.
    pub dropped: GrepFilter,
    pub stderr_lost: bool,
    /// The output went into a variable or a word, as in `code=$(curl …)`.
    pub is_captured: bool,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub enum Shown {
    #[default]
    All,
    Tail,
    /// The lines that this search finds.
    Matches(GrepFilter),
    /// The number of such lines.
    Count(GrepFilter),
    /// A filter that we do not know, which may leave anything or nothing.
    Some,
    Nothing,
}
