//! What a command does on the way to a remote: which files it stages or commits, and which refs it
//! pushes.

use super::args::{self, Args};
use super::expand::UNKNOWN;
use super::git;
use crate::model::path;

/// The options before a verb that take a value.
const GLOBAL_VALUED: &str = "-C -c --git-dir --work-tree -R --repository --cwd";
/// The options that name the folder to work in.
const FOLDER_OPTIONS: &str = "-C --work-tree -R --repository --cwd";
const PUSH_VALUED: &str = "-o --push-option --repo --receive-pack --exec";
const MERGE_VALUED: &str = "-m -F -s -X --strategy --strategy-option --onto";
const NEW_BRANCH_OPTIONS: &str = "-b -B -c -C -qb -qB -qc -qC --create --force-create";
const DOES_NOTHING: &str = "--dry-run --help -h";

pub const HEAD: &str = "HEAD";

#[derive(Debug, Clone, PartialEq)]
pub struct RepositoryCommand {
    /// The folder that the command names, as it was typed. Empty for the shell's own folder.
    pub folder: String,
    pub action: RepositoryAction,
}

#[derive(Debug, Clone, PartialEq)]
pub enum RepositoryAction {
    Stage(ChosenFiles),
    /// Commits these files and all that is staged.
    Commit(ChosenFiles),
    /// Checks out `branch`, which is new if it has a `start`.
    Switch {
        branch: String,
        start: Option<String>,
    },
    /// Brings the commits of these revisions into the current branch.
    Merge(Vec<String>),
    Push(Vec<PushedRef>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum ChosenFiles {
    /// Untracked files included.
    All,
    Tracked,
    /// Files, folders or globs, as they were typed.
    Paths(Vec<String>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum PushedRef {
    /// A branch, a tag or any other revision.
    Named(String),
    /// The refs that match a pattern such as `refs/heads/`.
    Matching(String),
    /// The branches that are stacked on the current one.
    Stack,
    /// The work tree, which is a commit to Jujutsu.
    WorkTree,
}

/// Whether the line may push. It is cheap enough to ask before every call.
pub fn may_publish(line: &str) -> bool {
    line.contains("push")
        || line
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(|word| matches!(word, "gh" | "glab" | "gt"))
}

pub fn read(program: &str, all: Args) -> Option<RepositoryCommand> {
    let read_action = match program {
        "git" => git_action,
        "gh" | "glab" => forge_action,
        "gt" => graphite_action,
        "jj" => jujutsu_action,
        _ => return None,
    };
    if args::has_option(&git::without_message(all), DOES_NOTHING) {
        return None;
    }
    let from_the_verb = args::skip_options(all, GLOBAL_VALUED);
    let mut global = &all[..all.len() - from_the_verb.len()];
    if program == "jj" {
        global = all;
    }
    Some(RepositoryCommand {
        action: read_action(from_the_verb)?,
        folder: named_folder(global),
    })
}

fn named_folder(global: Args) -> String {
    let mut folder = String::new();
    for named in args::values(global, FOLDER_OPTIONS) {
        folder = path::join(&folder, named);
    }
    match args::value(global, "--git-dir") {
        Some(git_folder) if folder.is_empty() => git_folder.to_owned(),
        _ => folder,
    }
}

fn git_action(words: Args) -> Option<RepositoryAction> {
    let (verb, args) = words.split_first()?;
    match *verb {
        "add" => Some(RepositoryAction::Stage(added_files(args))),
        "rm" | "mv" => Some(RepositoryAction::Stage(named_files(args))),
        "commit" => Some(RepositoryAction::Commit(committed_files(args))),
        "checkout" | "switch" => switch(args),
        "merge" | "cherry-pick" | "rebase" => {
            let revisions = args::operands(args, MERGE_VALUED);
            Some(RepositoryAction::Merge(owned(&revisions)))
        }
        "push" => git_push(args),
        _ => None,
    }
}

fn added_files(args: Args) -> ChosenFiles {
    if !args::operands(args, "").is_empty() {
        return named_files(args);
    }
    if args::has_option(args, "-u --update") {
        return ChosenFiles::Tracked;
    }
    ChosenFiles::All
}

fn committed_files(args: Args) -> ChosenFiles {
    let mut options = git::without_message(args);
    options.retain(|option| !option.contains(UNKNOWN));
    if options.contains(&"--all") || args::has_letter(&options, 'a') {
        return ChosenFiles::Tracked;
    }
    named_files(&options)
}

fn named_files(args: Args) -> ChosenFiles {
    let paths = args::operands(args, "");
    if paths
        .iter()
        .any(|path| path.contains(UNKNOWN) || *path == ":/")
    {
        return ChosenFiles::All;
    }
    ChosenFiles::Paths(owned(&paths))
}

fn switch(args: Args) -> Option<RepositoryAction> {
    if args.contains(&"--") {
        return None;
    }
    let operands = args::operands(args, NEW_BRANCH_OPTIONS);
    if let Some(new) = args::value(args, NEW_BRANCH_OPTIONS) {
        return Some(RepositoryAction::Switch {
            branch: new.to_owned(),
            start: Some(operands.first().unwrap_or(&HEAD).to_string()),
        });
    }
    let branch = match operands.as_slice() {
        ["-"] => "@{-1}",
        [branch] => branch,
        _ => return None,
    };
    Some(RepositoryAction::Switch {
        branch: branch.to_owned(),
        start: None,
    })
}

fn git_push(args: Args) -> Option<RepositoryAction> {
    if args::has_option(args, "-n -d --delete") {
        return None;
    }
    // The `+` of a forced refspec would make it an option.
    let args: Vec<&str> = args.iter().map(|arg| arg.trim_start_matches('+')).collect();
    let args = args.as_slice();
    let operands = args::operands(args, PUSH_VALUED);
    let refspecs = match operands.as_slice() {
        // The remote `.` is this very repository.
        [".", ..] => return None,
        [] => &[],
        [_, "tag", refspecs @ ..] | [_, refspecs @ ..] => refspecs,
    };
    let mut refs = Vec::new();
    if args::has_option(args, "--all --branches --mirror") {
        refs.push(all_branches());
    }
    if args::has_option(args, "--tags --mirror") {
        refs.push(PushedRef::Matching("refs/tags/".to_owned()));
    }
    if refs.is_empty() && refspecs.is_empty() {
        refs.push(named(HEAD));
    }
    refs.extend(refspecs.iter().copied().filter_map(source_of));
    Some(RepositoryAction::Push(refs))
}

/// `None` for a refspec that sends nothing, as `:old` deletes a branch.
fn source_of(refspec: &str) -> Option<PushedRef> {
    let refspec = refspec.trim_start_matches('+');
    if refspec.starts_with(UNKNOWN) {
        return Some(named(HEAD));
    }
    if refspec == ":" {
        return Some(all_branches());
    }
    let source = refspec.split(':').next()?;
    if source.is_empty() || source.starts_with('^') {
        return None;
    }
    if source.contains('*') {
        return Some(PushedRef::Matching(source.trim_end_matches('*').to_owned()));
    }
    Some(named(source))
}

fn forge_action(words: Args) -> Option<RepositoryAction> {
    let branch = match words {
        ["pr" | "mr", "create" | "new", args @ ..] => {
            args::value(args, "-H --head -s --source-branch").unwrap_or(HEAD)
        }
        ["repo", "create", args @ ..] if args.contains(&"--push") => HEAD,
        _ => return None,
    };
    // A branch of a fork is written `owner:branch`.
    let branch = branch.rsplit(':').next()?;
    Some(RepositoryAction::Push(vec![named(branch)]))
}

fn graphite_action(words: Args) -> Option<RepositoryAction> {
    let is_whole_stack = match words {
        ["create" | "c" | "modify" | "m", args @ ..] => {
            return Some(RepositoryAction::Commit(graphite_files(args)));
        }
        ["ss", ..] | ["stack" | "upstack", "submit", ..] => true,
        ["submit" | "s", ..] | ["branch" | "downstack", "submit", ..] => {
            args::has_option(words, "--stack -s")
        }
        _ => return None,
    };
    let mut refs = vec![named(args::value(words, "--branch").unwrap_or(HEAD))];
    if is_whole_stack {
        refs.push(PushedRef::Stack);
    }
    Some(RepositoryAction::Push(refs))
}

fn graphite_files(args: Args) -> ChosenFiles {
    let options = git::without_message(args);
    if options.contains(&"--all") || args::has_letter(&options, 'a') {
        return ChosenFiles::All;
    }
    if options.contains(&"--update") || args::has_letter(&options, 'u') {
        return ChosenFiles::Tracked;
    }
    ChosenFiles::Paths(Vec::new())
}

fn jujutsu_action(words: Args) -> Option<RepositoryAction> {
    let args = match words {
        ["commit" | "ci" | "describe" | "desc" | "squash" | "new", ..] => {
            return Some(RepositoryAction::Commit(ChosenFiles::All));
        }
        ["git", "push", args @ ..] => args,
        _ => return None,
    };
    let mut refs = Vec::new();
    for revision in args::values(args, "-b --bookmark -c --change -r --revisions --named") {
        refs.push(match revision.rsplit('=').next()? {
            "@" => PushedRef::WorkTree,
            "@-" => named(HEAD),
            bookmark => named(bookmark),
        });
    }
    if args.contains(&"--all") {
        refs.push(all_branches());
    }
    if refs.is_empty() && !args.contains(&"--deleted") {
        refs.push(named(HEAD));
    }
    Some(RepositoryAction::Push(refs))
}

fn named(revision: &str) -> PushedRef {
    PushedRef::Named(revision.to_owned())
}

fn all_branches() -> PushedRef {
    PushedRef::Matching("refs/heads/".to_owned())
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(line: &str) -> Option<RepositoryCommand> {
        let words: Vec<&str> = line.split(' ').collect();
        read(words[0], &words[1..])
    }

    #[track_caller]
    fn check(line: &str, expected: &str) {
        let action = command(line).map(|command| format!("{:?}", command.action));
        assert_eq!(action.unwrap_or_default().replace('"', ""), expected);
        assert!(may_publish(line) || !expected.starts_with("Push"));
    }

    #[test]
    fn a_push_names_the_refs_that_leave() {
        check("git push", "Push([Named(HEAD)])");
        check("git push -o ci.skip -u origin", "Push([Named(HEAD)])");
        check("git push origin +a:b :old c", "Push([Named(a), Named(c)])");
        check("git push origin tag v1", "Push([Named(v1)])");
        check("git push --all origin", "Push([Matching(refs/heads/)])");
        check("git push --tags", "Push([Matching(refs/tags/)])");
        check("gh pr create --head me:fix", "Push([Named(fix)])");
        check("gt submit --stack", "Push([Named(HEAD), Stack])");
        check("jj git push -b a -c @", "Push([Named(a), WorkTree])");
    }

    #[test]
    fn what_sends_nothing_is_no_push() {
        check("git push --dry-run", "");
        check("git push origin --delete old", "");
        check("git push . fix:main", "");
        check("git stash push", "");
        check("gh pr list", "");
        check("gt submit --dry-run", "");
    }

    #[test]
    fn a_commit_names_its_files() {
        check("git commit -qam fix", "Commit(Tracked)");
        check("git commit --amend -m -a", "Commit(Paths([]))");
        check("git commit -m fix a.py", "Commit(Paths([a.py]))");
        check("git add -A", "Stage(All)");
        check("git add -A src", "Stage(Paths([src]))");
        check("gt create -am fix", "Commit(All)");
    }

    #[test]
    fn each_folder_option_starts_from_the_one_before() {
        assert_eq!(command("git -C a -C b push").unwrap().folder, "a/b");
        assert_eq!(command("git commit -C HEAD").unwrap().folder, "");
    }
}
