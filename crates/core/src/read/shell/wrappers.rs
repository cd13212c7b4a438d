//! Programs that start another program, and how to find that one.

use std::sync::LazyLock;

use super::args::{self, Args, has};
use super::index::ProgramIndex;
use super::programs;
use crate::model::table;

const TABLES: &str = include_str!("wrappers.txt");

#[derive(Clone, Copy, PartialEq)]
enum Nature {
    /// Changes nothing that matters, so it is left out of the run's command.
    Neutral,
    /// Finds the program or its environment.
    Launcher,
    /// Runs it among other files: in a container or on another machine.
    Remote,
}
use Nature::{Launcher, Neutral, Remote};

const NATURES: &[(&str, Nature)] = &[
    ("neutral", Neutral),
    ("launcher", Launcher),
    ("remote", Remote),
];

/// The operands of a wrapper that last until `--`, `-c` or `--command`.
const UNTIL_MARK: usize = usize::MAX;

pub const CONTAINER: &str = table::text(TABLES, "container");
pub const NODE: &str = table::text(TABLES, "node");

/// Programs, their verbs in order (with `|` between choices), options with a value, and operands
/// before the command.
type Wrapper = (&'static str, &'static str, &'static str, usize, Nature);

static BY_PROGRAM: LazyLock<ProgramIndex<Wrapper>> =
    LazyLock::new(|| ProgramIndex::new(WRAPPERS, |row| row.0));

const WRAPPERS: &[Wrapper] = table::rows!(
    TABLES,
    "wrappers",
    |nature, programs, verbs, valued, operands| {
        (
            programs,
            verbs,
            valued,
            table::number(operands),
            table::choose(nature, NATURES),
        )
    }
);

const NODE_TOOLS: &str = table::text(TABLES, "node-tools");
const GO_TOOLS: &str = table::text(TABLES, "go-tools");

#[derive(Debug)]
pub struct Unwrapped<'a> {
    /// The command from its first wrapper that matters.
    pub typed: Args<'a>,
    /// The command behind all wrappers.
    pub words: Args<'a>,
    pub program: String,
    /// A folder that a wrapper moves to.
    pub dir: Option<&'a str>,
    /// A package that a wrapper picks.
    pub package: Option<&'a str>,
    pub remote: bool,
    /// The command gets more arguments from its input, as under `xargs`.
    pub fed: bool,
}

impl<'a> Unwrapped<'a> {
    pub fn args(&self) -> Args<'a> {
        self.words.get(1..).unwrap_or_default()
    }
}

pub fn unwrap<'a>(words: Args<'a>) -> Unwrapped<'a> {
    let program = words
        .first()
        .map(|word| args::program_name(word))
        .unwrap_or_default();
    let mut command = Unwrapped {
        typed: words,
        words,
        program,
        dir: None,
        package: None,
        remote: false,
        fed: false,
    };
    while let Some((inner @ [name, ..], nature)) = inner(&command.program, command.args()) {
        let own = &command.words[..command.words.len() - inner.len()];
        if nature == Neutral && command.typed.len() == command.words.len() {
            command.typed = inner;
        }
        if nature != Remote {
            command.dir = args::value(own, "-C --chdir --dir --directory --cwd").or(command.dir);
            command.package =
                args::value(own, "--filter -F --workspace workspace").or(command.package);
        }
        command.remote |= nature == Remote;
        command.fed |= has("xargs parallel", &command.program);
        command.words = inner;
        command.program = args::program_name(name);
    }
    command
}

fn inner<'a>(program: &str, args: Args<'a>) -> Option<(Args<'a>, Nature)> {
    if program == "command" && args::has_option(args.get(..1)?, "-v -V") {
        return None;
    }
    for &(_, verbs, valued, operands, nature) in BY_PROGRAM.rows(program) {
        let command =
            skip_verbs(args, verbs, valued).and_then(|rest| skip_operands(rest, operands, valued));
        if let Some(command) = command {
            return Some((command, nature));
        }
    }
    Some((tool(program, args)?, Launcher))
}

/// The arguments after a wrapper's verbs, or `None` if the command has other verbs.
fn skip_verbs<'a>(mut args: Args<'a>, verbs: &str, valued: &str) -> Option<Args<'a>> {
    for choices in verbs.split_whitespace() {
        let (verb, after) = args::skip_options(args, valued).split_first()?;
        if !choices.split('|').any(|choice| choice == *verb) {
            return None;
        }
        args = after;
    }
    Some(args)
}

/// The command that follows a wrapper's own options, operands and assignments.
fn skip_operands<'a>(args: Args<'a>, operands: usize, valued: &str) -> Option<Args<'a>> {
    let mut rest = match operands {
        UNTIL_MARK => &args[args.iter().position(|arg| has("-- -c --command", arg))? + 1..],
        // With its own entry point, a container is given arguments and not a command.
        _ if args::has_option(args, "--entrypoint") => return None,
        count => args::skip_options(args, valued).get(count..)?,
    };
    while let [word, after @ ..] = rest
        && (*word == "--" || is_assignment(word))
    {
        rest = after;
    }
    Some(rest)
}

/// The known tool that an interpreter or a package manager is asked for.
fn tool<'a>(program: &str, args: Args<'a>) -> Option<Args<'a>> {
    match program {
        "python" | "coverage" => {
            let at = args.iter().position(|arg| *arg == "-m")?;
            let own = args::operands(&args[..at], "-W -X --source --rcfile");
            let module = &args[at + 1..];
            (own.iter().all(|arg| *arg == "run") && programs::is_python_tool(module.first()?))
                .then_some(module)
        }
        "pnpm" | "yarn" | "bun" => {
            let rest = match args::skip_options(args, NODE) {
                ["workspace", _, rest @ ..] | ["run", rest @ ..] | rest => rest,
            };
            has(NODE_TOOLS, rest.first()?).then_some(rest)
        }
        "node" | "php" => {
            let rest = args::skip_options(args, "-d");
            (rest.first()?.contains("node_modules/.bin/")
                || rest[0].contains("vendor/bin/")
                || rest[0] == "artisan")
                .then_some(rest)
        }
        "go" => match args {
            ["tool", rest @ ..] => {
                let rest = args::skip_options(rest, "-modfile -C");
                (!has(GO_TOOLS, rest.first()?)).then_some(rest)
            }
            _ => None,
        },
        "pixi" | "hatch" => match args {
            ["run", rest @ ..]
                if programs::is_python_tool(rest.first()?) || rest[0] == "python" =>
            {
                Some(rest)
            }
            _ => None,
        },
        _ => None,
    }
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}
