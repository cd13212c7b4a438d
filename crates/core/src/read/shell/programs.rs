//! The catalogue of programs: what each does, by its name and its subcommand.

use std::sync::LazyLock;

use super::args::{self, Args, has};
use super::index::ProgramIndex;
use super::plan::CommandBehavior;
use crate::model::run::RunKind;
use crate::model::run::RunKind::{Build, Lint, Request, Test};
use crate::model::table;
use crate::read::effect::Writer;

const TABLES: &str = include_str!("programs.txt");

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ProgramRole {
    /// Neither runs the project's code nor writes it.
    Inert,
    Runs(RunKind),
    /// Runs code that may write anything.
    Executes,
    Formats,
    /// Writes files without running them.
    Generates,
}
use ProgramRole::{Executes, Formats, Generates, Inert, Runs};

const DEPENDABLE: &str = table::text(TABLES, "dependable");
const PROGRAMS: &[(ProgramRole, &str)] = table::rows!(TABLES, "programs", |role, names| (
    ProgramRole::named(role),
    names
));

const SUBCOMMANDS: &[(&str, &str, ProgramRole)] = table::rows!(
    TABLES,
    "subcommands",
    |role, names, verbs| (names, verbs, ProgramRole::named(role))
);

const VALUED: &str = table::text(TABLES, "valued");
const PYTHON_TOOLS: &str = table::text(TABLES, "python-tools");

pub const FIXING: &str =
    "--fix --write --apply --apply-unsafe --autocorrect --auto-correct --unsafe-fixes --fix-only";
const UPDATING: &str =
    "-u --update --updateSnapshot --update-snapshots --snapshot-update -update --bless";
const ONLY_CHECKING: &str =
    "--check --check-only --verify-no-changes --dry-run --diff --list-different -check";
const ONLY_LISTING: &str = table::text(TABLES, "only-listing");

static WITH_SUBCOMMANDS: LazyLock<ProgramIndex<(&str, &str, ProgramRole)>> =
    LazyLock::new(|| ProgramIndex::new(SUBCOMMANDS, |row| row.0));

/// The names of the programs that make this kind of run whatever their arguments, with blanks
/// between them.
pub const fn programs_of(kind: RunKind) -> &'static str {
    let mut rows = PROGRAMS;
    while let [(role, names), others @ ..] = rows {
        if matches!(role, Runs(own) if *own as u8 == kind as u8) {
            return names;
        }
        rows = others;
    }
    ""
}

pub fn is_python_tool(module: &str) -> bool {
    has(PYTHON_TOOLS, module)
}

/// What a known program does with these arguments.
pub fn behavior(program: &str, args: Args) -> Option<CommandBehavior> {
    if has(DEPENDABLE, program) {
        return Some(CommandBehavior {
            dependable: true,
            ..CommandBehavior::default()
        });
    }
    let role = match (program, role(program, args)?) {
        ("go", Runs(Test)) if args.contains(&"-c") => Runs(Build),
        ("cargo", Runs(Test)) if args.contains(&"--no-run") => Runs(Build),
        ("cargo", Runs(Test)) if args.starts_with(&["nextest", "list"]) => Runs(Build),
        // Installing a tool by name builds none of the project.
        ("cargo", _) if args.first() == Some(&"install") && !args::has_option(args, "--path") => {
            Inert
        }
        ("go", _)
            if args.first() == Some(&"install") && args.iter().any(|arg| arg.contains('@')) =>
        {
            Inert
        }
        ("xcodebuild" | "zig" | "ninja" | "cmake", _)
            if args::has_option(args, "test test-without-building") =>
        {
            Runs(Test)
        }
        ("nix", _) if args.contains(&"check") => Runs(Test),
        // A look at the project's CI is a run elsewhere. Only what it shows makes it a check.
        ("gh", _) if args::has_option(args, "--log --log-failed --web -w") => Inert,
        ("gh", _) if matches!(args, ["run", "watch" | "view", ..] | ["pr", "checks", ..]) => {
            Runs(Request)
        }
        ("gh", _) if args.iter().any(|arg| arg.contains("statusCheckRollup")) => Runs(Request),
        // These only parse a file, which is how a data file is checked.
        ("jq", _) if matches!(args, ["empty", _, ..]) => Runs(RunKind::Program),
        ("json.tool", _) if !args::operands(args, "--indent").is_empty() => Runs(RunKind::Program),
        ("ctest", _) if args.contains(&"-N") => Inert,
        ("gofmt" | "gofumpt" | "goimports" | "shfmt", _) if !args::has_letter(args, 'w') => Inert,
        ("curl" | "wget", _) if args.iter().any(|arg| is_reference(arg)) => Inert,
        (_, role) => role,
    };
    let mut behavior = role.behavior(args);
    if has("pre-commit prek lefthook", program) && behavior.run.is_some() {
        behavior.opaque = true;
        behavior.unseen = Some(Writer::Formatter);
    } else if has("rubocop standardrb", program) && args::has_option(args, "-a -A") {
        behavior.unseen = Some(Writer::Script);
    } else if behavior.run == Some(Lint) && subcommand(args) == "fix" {
        behavior.unseen = Some(Writer::Formatter);
    }
    Some(behavior)
}

/// Whether the address is one to read from, and not the project's own.
fn is_reference(url: &str) -> bool {
    let host = url
        .strip_prefix("https://")
        .and_then(|rest| rest.split('/').next())
        .unwrap_or_default();
    host.starts_with("docs.")
        || host.starts_with("registry.")
        || host.ends_with("github.com")
        || host.ends_with("githubusercontent.com")
}

fn role(program: &str, args: Args) -> Option<ProgramRole> {
    let mut rows = WITH_SUBCOMMANDS.rows(program).peekable();
    let has_subcommands = rows.peek().is_some();
    let subcommand = subcommand(args);
    if let Some((.., role)) = rows.find(|(_, known, _)| *known == "*" || has(known, subcommand)) {
        return Some(*role);
    }
    if let Some((role, _)) = PROGRAMS.iter().find(|(_, names)| has(names, program)) {
        return Some(*role);
    }
    has_subcommands.then_some(Executes)
}

fn subcommand<'a>(args: Args<'a>) -> &'a str {
    match args::skip_options(args, VALUED) {
        ["compose", rest @ ..] => args::skip_options(rest, VALUED)
            .first()
            .copied()
            .unwrap_or_default(),
        rest => rest.first().copied().unwrap_or_default(),
    }
}

/// The subcommand, if the program has such things.
pub fn verb<'a>(program: &str, args: Args<'a>) -> Option<&'a str> {
    let word = subcommand(args);
    WITH_SUBCOMMANDS
        .rows(program)
        .any(|(_, known, _)| has(known, word))
        .then_some(word)
}

impl ProgramRole {
    /// By its name in a table. A role that runs something goes by the kind of run.
    pub const fn named(name: &str) -> Self {
        match name.as_bytes() {
            b"inert" => Inert,
            b"formats" => Formats,
            b"generates" => Generates,
            _ => Runs(RunKind::named(name)),
        }
    }

    /// The role, as the options that most tools spell alike change it.
    pub fn behavior(self, args: Args) -> CommandBehavior {
        let (run, unseen) = match self {
            Inert => (None, None),
            Runs(kind) if kind.is_check() && args::has_option(args, ONLY_LISTING) => (None, None),
            Runs(Lint) if args::has_option(args, FIXING) => (Some(Lint), Some(Writer::Script)),
            Runs(Test) if args::has_option(args, UPDATING) => (Some(Test), Some(Writer::Script)),
            Runs(kind) => (Some(kind), None),
            Executes => (Some(RunKind::Program), Some(Writer::Script)),
            Formats if args::has_option(args, ONLY_CHECKING) => (None, None),
            Formats => (None, Some(Writer::Formatter)),
            Generates => (None, Some(Writer::Script)),
        };
        CommandBehavior {
            run,
            unseen,
            ..CommandBehavior::default()
        }
    }
}
