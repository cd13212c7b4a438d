//! What a command does besides changing files and running code: it commits or pushes, alters the
//! set-up, or shows results that were made elsewhere. Nothing here looks at what came of the
//! command.

use super::args::{self, Args, has};
use super::plan::CommandBehavior;
use super::{git, tasks};
use crate::model::activity::GitDeed;
use crate::model::run::RunKind;
use crate::model::{path, table};
use crate::read::file_kind;

const TABLES: &str = include_str!("activities.txt");

const DEEDS: &[(GitAttempt, &str, &str)] =
    table::rows!(TABLES, "deeds", |certainty, deed, programs, verbs| (
        GitAttempt {
            deed: table::choose(deed, DEED_NAMES),
            certainty: table::choose(certainty, CERTAINTIES),
        },
        programs,
        verbs
    ));
pub const DEED_NAMES: &[(&str, GitDeed)] = &[
    ("commit", GitDeed::Commit),
    ("push", GitDeed::Push),
    ("rebase", GitDeed::Rebase),
    ("merge", GitDeed::Merge),
];
const UPLOADERS: &str = table::text(TABLES, "uploaders");
const CERTAINTIES: &[(&str, Certainty)] = &[
    ("does", Certainty::Does),
    ("shows", Certainty::Shows),
    ("may", Certainty::May),
];
const NO_DEED: &str = table::text(TABLES, "no-deed");
const DOUBTFUL_DEED: &str = table::text(TABLES, "doubtful-deed");
const GIT_VERBS: &str = table::text(TABLES, "git-verbs");
const GH_VERBS: &str = table::text(TABLES, "gh-verbs");
const SHIPPING_NAMES: &[(&str, &str)] =
    table::rows!(TABLES, "shipping-names", |words, deeds| (words, deeds));
const SET_UP: &[(&str, &str)] = table::rows!(TABLES, "set-up", |programs, verbs| (programs, verbs));
const SET_UP_NAMES: &str = table::text(TABLES, "set-up-names");
const CACHES: &str = table::text(TABLES, "caches");
const FORGES: &str = table::text(TABLES, "forges");
const CHECK_RESULTS: &str = table::text(TABLES, "check-results");
const VIEWERS: &str = table::text(TABLES, "viewers");
const LOG_NAMES: &str = table::text(TABLES, "log-names");

/// Options before a verb that take a value.
const VALUED: &str = "-C -c --git-dir --work-tree -R --repo --repository --cwd -f --file --filter";
/// How many operands may belong to the name of a task, as in `npm run release`.
const NAMING_OPERANDS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GitAttempt {
    pub deed: GitDeed,
    pub certainty: Certainty,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Certainty {
    /// The command's outcome is the deed's.
    Does,
    /// Success shows the deed, and failure shows nothing: `gh pr create` also fails if the pull
    /// request exists.
    Shows,
    May,
}

/// What a command shows that it did not make.
#[derive(Debug, Default, Clone, PartialEq)]
pub enum Lookup {
    #[default]
    Nothing,
    /// The command asks a forge or a CI service for the results of checks.
    CheckResults,
    /// The command asks for a pull request with its checks, which may be anyone's and of any age.
    PullRequest,
    /// The command asks a forge for something else, such as a pull request's text.
    Forge,
    /// The command prints these files, which are named like logs.
    Logs(Vec<String>),
}

/// `input` is the text on the command's standard input, where the line gives it.
pub fn git_attempts(
    program: &str,
    args: Args,
    input: Option<&str>,
    behavior: &CommandBehavior,
) -> Vec<GitAttempt> {
    let verb = args::skip_options(args, VALUED).first().copied();
    match (program, verb) {
        ("git", Some(verb)) if !has(GIT_VERBS, verb) => return any_deed(),
        ("gh", Some(verb)) if !has(GH_VERBS, verb) => return any_deed(),
        ("gh" | "glab", Some("api")) => return attempts_by_request(args),
        _ => {}
    }
    if has(UPLOADERS, program) {
        let pushes = args.iter().any(|arg| matches!(*arg, "push" | "--push"));
        return Vec::from_iter(pushes.then(|| possible(GitDeed::Upload)));
    }
    if DEEDS.iter().any(|(_, programs, _)| has(programs, program)) {
        return listed_attempts(program, args);
    }
    if !is_script(behavior) {
        return Vec::new();
    }
    // Behind `node "$TOOL" "$@"` any script may be doing anything.
    let hands_on_its_arguments =
        verb.is_some_and(file_kind::is_code) && args.last().is_some_and(|arg| arg.contains("{@}"));
    if hands_on_its_arguments || verb.is_some_and(|script| script.contains(super::UNKNOWN)) {
        return any_deed();
    }
    let mut attempts = attempts_by_name(&name_words(program, args));
    for code in args.iter().copied().chain(input) {
        attempts.extend(attempts_in_text(code));
    }
    attempts
}

fn listed_attempts(program: &str, args: Args) -> Vec<GitAttempt> {
    let options = git::without_message(args);
    let is_dry_push = args.contains(&"push") && options.contains(&"-n");
    if is_dry_push || args::has_option(&options, NO_DEED) {
        return Vec::new();
    }
    let operands = args::operands(args, VALUED);
    let mut attempts = Vec::new();
    for (attempt, programs, verbs) in DEEDS {
        if has(programs, program) && has_verbs(verbs, &operands, &options) {
            attempts.push(*attempt);
        }
    }
    // `git push origin HEAD:main` is how a branch is merged without a checkout.
    if let ["push", _, refs @ ..] = operands.as_slice()
        && refs.iter().any(|name| name.contains(':'))
    {
        attempts.push(possible(GitDeed::Merge));
    }
    if args::has_option(&options, DOUBTFUL_DEED) {
        for attempt in &mut attempts {
            attempt.certainty = Certainty::May;
        }
    }
    attempts
}

fn has_verbs(verbs: &str, operands: Args, options: Args) -> bool {
    let mut operands = operands.iter();
    verbs.split(' ').all(|choices| {
        if choices.starts_with('-') {
            return choices
                .split('|')
                .any(|option| args::has_option(options, option));
        }
        operands
            .next()
            .is_some_and(|operand| choices.split('|').any(|verb| verb == *operand))
    })
}

/// A forge's API can merge a pull request, write a file and move a branch.
fn attempts_by_request(args: Args) -> Vec<GitAttempt> {
    const WRITING: &str = "-X --method -f -F --field --raw-field --input";
    const TARGETS: [&str; 7] = [
        "/merge",
        "/contents/",
        "/git/",
        "/update-branch",
        "/rebase",
        "mergePullRequest",
        "createCommitOnBranch",
    ];
    let names_a_target = args
        .iter()
        .any(|arg| TARGETS.iter().any(|target| arg.contains(target)));
    if names_a_target && args::has_option(args, WRITING) {
        return any_deed();
    }
    Vec::new()
}

/// The deeds that a script, a task or a tool with these words in its name may do.
pub fn attempts_by_name(words: &[String]) -> Vec<GitAttempt> {
    if is_among(words, "test tests lint pre") {
        return Vec::new();
    }
    let mut attempts = Vec::new();
    for (name, deed) in DEED_NAMES {
        let is_named = SHIPPING_NAMES
            .iter()
            .any(|(names, deeds)| has(deeds, name) && is_among(words, names));
        if is_named {
            attempts.push(possible(*deed));
        }
    }
    attempts
}

/// The deeds of which some code speaks, such as an inline script that starts git, or a line that
/// cannot be parsed.
pub fn attempts_in_text(code: &str) -> Vec<GitAttempt> {
    if !code.contains("git") && !code.contains("gh ") {
        return Vec::new();
    }
    DEED_NAMES
        .iter()
        .filter(|(name, _)| code.contains(name))
        .map(|(_, deed)| possible(*deed))
        .collect()
}

fn any_deed() -> Vec<GitAttempt> {
    DEED_NAMES.iter().map(|(_, deed)| possible(*deed)).collect()
}

fn possible(deed: GitDeed) -> GitAttempt {
    GitAttempt {
        deed,
        certainty: Certainty::May,
    }
}

pub fn sets_up(program: &str, args: Args, behavior: &CommandBehavior) -> bool {
    let operands = args::operands(args, VALUED);
    if program == "rm" || program == "find" && args::has_option(args, "-delete") {
        return operands
            .iter()
            .any(|path| is_among(&tasks::words(path), CACHES));
    }
    let verbs = &operands[..operands.len().min(NAMING_OPERANDS)];
    let is_listed = SET_UP.iter().any(|(programs, known)| {
        has(programs, program) && (*known == "*" || verbs.iter().any(|verb| has(known, verb)))
    });
    let is_bare_install = program == "yarn" && operands.is_empty();
    if is_listed || is_bare_install {
        return behavior.run != Some(RunKind::Test);
    }
    is_script(behavior)
        && behavior.run != Some(RunKind::Test)
        && is_among(&name_words(program, args), SET_UP_NAMES)
}

pub fn lookup(program: &str, args: Args) -> Lookup {
    if has(FORGES, program) {
        if args.iter().any(|arg| arg.contains("statusCheckRollup")) {
            return Lookup::PullRequest;
        }
        let asks_for_results = args
            .iter()
            .any(|arg| !arg.contains(' ') && names_check_results(&tasks::words(arg)));
        if asks_for_results && args.first() != Some(&"auth") {
            return Lookup::CheckResults;
        }
        return Lookup::Forge;
    }
    let logs: Vec<String> = shown_files(program, args)
        .into_iter()
        .filter(|file| file.contains(['.', '/']) && is_among(&tasks::words(file), LOG_NAMES))
        .filter(|file| !file_kind::is_code(file) || has("xml json", &path::extension(file)))
        .map(str::to_owned)
        .collect();
    if logs.is_empty() {
        return Lookup::Nothing;
    }
    Lookup::Logs(logs)
}

/// The operands of a program that prints files. A pattern or a count may be among them.
pub fn shown_files<'a>(program: &str, args: Args<'a>) -> Vec<&'a str> {
    if !has(VIEWERS, program) {
        return Vec::new();
    }
    args::operands(args, "")
}

pub fn names_check_results(words: &[String]) -> bool {
    is_among(words, CHECK_RESULTS)
}

/// Whether only the command's name tells what it does.
fn is_script(behavior: &CommandBehavior) -> bool {
    behavior.opaque || behavior.run == Some(RunKind::Program)
}

/// The words in the names of a program and of the task or the file that it starts.
fn name_words(program: &str, args: Args) -> Vec<String> {
    let mut words = tasks::words(program);
    for operand in args::operands(args, VALUED).iter().take(NAMING_OPERANDS) {
        if !operand.contains(char::is_whitespace) {
            words.extend(tasks::words(path::file_name(operand)));
        }
    }
    words
}

pub fn is_among(words: &[String], list: &str) -> bool {
    words.iter().any(|word| has(list, word))
}
