//! What git does to the work tree and to the project's hooks. A git command is never a run.

use super::args::{self, Args, has};
use super::files;
use super::plan::{CommandBehavior, GitHookUse};
use crate::model::activity::Stash;
use crate::model::change::How;
use crate::model::path;
use crate::read::effect::{PathChange, Writer};
use crate::read::file_kind;

const GLOBAL: &str = "-C -c --git-dir --work-tree";
const MESSAGE: &str = "-m -am -qm -qam --message -F --file -C -c --author --date";
const BRINGS_FILES: &str = "checkout switch pull merge rebase reset stash cherry-pick revert am clean bisect submodule clone";

/// Settings, as `NAME=value`, that switch hook managers off.
pub const HOOKS_OFF: &str =
    "HUSKY=0 HUSKY_SKIP_HOOKS=1 LEFTHOOK=0 LEFTHOOK=false OVERCOMMIT_DISABLE=1";

pub fn behavior(all: Args, input: Option<&str>) -> CommandBehavior {
    let Some((&verb, args)) = args::skip_options(all, GLOBAL).split_first() else {
        return CommandBehavior::default();
    };
    let global = &all[..all.len() - args.len() - 1];
    let mut behavior = CommandBehavior {
        dependable: has("add status diff log show", verb),
        ..CommandBehavior::default()
    };
    match verb {
        "commit" | "push" => behavior.hooks = hooks(verb, global, args),
        "apply" => behavior = files::patch(args, input),
        "mv" => behavior.writes = files::transfer(args, true),
        "rm" if !args::has_option(args, "--cached -n --dry-run") => {
            behavior.writes = files::changes(args::operands(args, ""), How::Deleted)
        }
        "restore"
            if !args::has_option(args, "--staged -S")
                || args::has_option(args, "--worktree -W") =>
        {
            behavior.writes = files::changes(args::operands(args, "-s --source"), How::Restored);
        }
        "checkout" => behavior.writes = checked_out(args),
        _ => {}
    }
    behavior.stash = stash(verb, args);
    let leaves_the_files =
        verb == "stash" && behavior.stash.is_none() || only_names_a_branch(verb, args);
    if has(BRINGS_FILES, verb) && behavior.writes.is_empty() && !leaves_the_files {
        behavior.unseen = Some(Writer::VersionControl);
    }
    if let Some(folder) = args::value(global, "-C") {
        for change in &mut behavior.writes {
            change.path = path::join(folder, &change.path);
        }
    }
    behavior
}

fn stash(verb: &str, args: Args) -> Option<Stash> {
    if verb != "stash" {
        return args.contains(&"--autostash").then_some(Stash::Back);
    }
    let keeps_some = args::has_option(args, "-k --keep-index -p --patch -S --staged");
    match args::operands(args, "-m --message -um").as_slice() {
        ["list" | "show" | "drop" | "clear" | "create" | "store", ..] => None,
        ["pop" | "apply" | "branch", ..] => Some(Stash::Back),
        [] | ["push"] | ["save", ..] if !keeps_some => Some(Stash::All),
        _ => Some(Stash::Part),
    }
}

/// A new branch with no starting point holds just what the work tree held.
fn only_names_a_branch(verb: &str, args: Args) -> bool {
    const CREATING: &str = "-b -B -c -C -qb -qc --create --force-create";
    has("checkout switch", verb)
        && args::has_option(args, CREATING)
        && args::operands(args, CREATING).is_empty()
}

/// The arguments without the values of a commit's options, since a message may look like an option.
pub fn without_message<'a>(args: Args<'a>) -> Vec<&'a str> {
    (0..args.len())
        .filter(|at| *at == 0 || !has(MESSAGE, args[at - 1]))
        .map(|at| args[at])
        .collect()
}

fn hooks(verb: &str, global: Args, args: Args) -> GitHookUse {
    let options = without_message(args);
    let bypassed = options.contains(&"--no-verify")
        || (verb == "commit" && options.iter().any(|option| is_short_no_verify(option)))
        || global
            .iter()
            .any(|setting| setting.to_lowercase().starts_with("core.hookspath="));
    if bypassed {
        GitHookUse::Bypassed
    } else {
        GitHookUse::Run
    }
}

/// Whether a cluster of a commit's short options holds `-n`. In `-mnote` and `-uno`, the `n` is
/// part of a value.
fn is_short_no_verify(option: &str) -> bool {
    let Some(letters) = option.strip_prefix('-') else {
        return false;
    };
    letters
        .trim_start_matches(|c| "aqsve".contains(c))
        .starts_with('n')
}

/// The paths of a checkout. Without `--`, an operand is a path only if it cannot be a branch.
fn checked_out(args: Args) -> Vec<PathChange> {
    if let Some(at) = args.iter().position(|arg| *arg == "--") {
        return files::changes(args[at + 1..].iter().copied(), How::Restored);
    }
    let mut paths = args::operands(args, "-b -B");
    paths.retain(|arg| {
        *arg == "." || arg.ends_with('/') || arg.contains('.') && file_kind::is_code(arg)
    });
    files::changes(paths, How::Restored)
}
