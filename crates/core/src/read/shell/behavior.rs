//! What one simple command does, once its wrappers are off.

use super::args::{self, Args, has};
use super::expand::UNKNOWN;
use super::plan::CommandBehavior;
use super::programs::{self, ProgramRole};
use super::wrappers::Unwrapped;
use super::{files, git, inline, tasks};
use crate::model::call::Dialect;
use crate::model::change::How;
use crate::model::command::Stage;
use crate::model::run::RunKind;
use crate::model::{path, table};
use crate::read::file_kind;

const TABLES: &str = include_str!("behavior.txt");

const SHELLS: &str = table::text(TABLES, "shells");

const INTERPRETERS: &[(&str, &str, &str, &str)] =
    table::rows!(TABLES, "interpreters", |names, code, syntax, valued| (
        names, code, syntax, valued
    ));

/// Words in the path of a plugin's script that mark it as one that tries the project out.
const TRYING: &str = "test tests testing playwright browser chrome screenshot run";

const KICKOFF_FILES: [&str; 3] = [
    ".agent/metaagent-request.md",
    ".agent/checkpoints.json",
    ".agent/rules/project-rules.md",
];

const SSH_VALUED: &str = "-i -p -o -l -F -J -L -R -D -b -c -E";

/// `input` is the text on the command's standard input, where the line gives it.
pub fn of(command: &Unwrapped, input: Option<&str>) -> CommandBehavior {
    let program = command.program.as_str();
    let args = command.args();
    let Some(&typed) = command.words.first() else {
        return CommandBehavior {
            dependable: true,
            ..CommandBehavior::default()
        };
    };
    if program == "git" {
        return git::behavior(args, input);
    }
    if program == "harness"
        && let Some(behavior) = of_harness(args)
    {
        return behavior;
    }
    let Some(behavior) = of_known_program(typed, program, args, input) else {
        return of_unknown_program(command, typed);
    };
    if behavior.writes.is_empty() && asks_for_help(args) && !runs_a_file(program, args) {
        return CommandBehavior {
            dependable: behavior.dependable,
            ..CommandBehavior::default()
        };
    }
    CommandBehavior {
        sketch: is_sketch(program, args, input),
        ..behavior
    }
}

fn of_harness(args: Args) -> Option<CommandBehavior> {
    match *args.first()? {
        "check" if !asks_for_help(args) => Some(CommandBehavior {
            run: Some(RunKind::Lint),
            ..CommandBehavior::default()
        }),
        // The exit status of these two is not a check's, and `prove` writes its own receipt.
        "prove" | "report" => Some(CommandBehavior::default()),
        "kickoff" => Some(CommandBehavior {
            writes: files::changes(KICKOFF_FILES, How::Written),
            ..CommandBehavior::default()
        }),
        _ => None,
    }
}

/// `typed` is the program as the line spells it, with its path.
fn of_known_program(
    typed: &str,
    program: &str,
    args: Args,
    input: Option<&str>,
) -> Option<CommandBehavior> {
    if let Some(stage) = Stage::of(program, args) {
        return Some(stage.role().behavior(args));
    }
    // `./test` and `scripts/install` are the project's own, whatever else has that name.
    let is_projects_own = typed.contains('/')
        && !path::is_absolute(typed)
        && !typed.contains("bin/")
        && !has("gradle mvn manage.py", program);
    if is_projects_own {
        return None;
    }
    files::behavior(program, args, input)
        .or_else(|| tasks::tasks(program, args).map(|tasks| tasks.behavior(program)))
        .or_else(|| interpreted(program, args, input))
        .or_else(|| programs::behavior(program, args))
}

fn of_unknown_program(command: &Unwrapped, typed: &str) -> CommandBehavior {
    let program = command.program.as_str();
    let args = command.args();
    // The project's own program runs its code even to print its help.
    let is_projects_own = matches!(
        command.typed,
        ["uv" | "poetry" | "pdm" | "pipenv", "run", ..]
    );
    if is_projects_own && args != ["--version"] {
        return script(typed);
    }
    let runs_nothing = !typed.contains('/') && (asks_for_help(args) || program == "ssh")
        || has("open xdg-open start", program);
    if runs_nothing {
        return CommandBehavior::default();
    }
    script(typed)
}

/// Whether a filter is only tried on input that the line makes up.
fn is_sketch(program: &str, args: Args, input: Option<&str>) -> bool {
    let is_made_up = input.is_some_and(|text| !text.contains(UNKNOWN));
    has("jq yq sed gsed awk gawk", program) && is_made_up
        || program == "jq" && args::has_option(args, "-n --null-input")
}

fn asks_for_help(args: Args) -> bool {
    args::has_option(args, "--help --version")
        || matches!(
            args,
            ["-h" | "-V" | "version" | "help" | "-version"] | [_, "-h"]
        )
}

/// Whether a `--help` is for the project's program, as in `cargo run -- --help` or
/// `python cli.py --help`.
fn runs_a_file(program: &str, args: Args) -> bool {
    let interprets = INTERPRETERS.iter().any(|(names, ..)| has(names, program));
    match args::operands(args, "").as_slice() {
        ["run", _, ..] => has("cargo go dotnet deno swift", program) || interprets,
        ["run"] => args.contains(&"--"),
        [file, ..] => interprets && (file.contains(['.', '/']) || args.contains(&"-m")),
        [] => false,
    }
}

fn interpreted(program: &str, args: Args, input: Option<&str>) -> Option<CommandBehavior> {
    let (_, code_options, syntax_options, valued) = INTERPRETERS
        .iter()
        .find(|(names, ..)| has(names, program))?;
    let rest = args::skip_options(args, valued);
    let own = &args[..args.len() - rest.len()];
    let needs_import = has("python node bun tsx ts-node", program);
    match rest {
        _ if args::has_option(own, syntax_options) => Some(run_of(RunKind::Build, args)),
        _ if args::has_option(own, "--test") => Some(run_of(RunKind::Test, args)),
        [code, ..] if args::has_option(own, code_options) => {
            Some(inline::behavior(code, needs_import))
        }
        // A one-line filter, as in `perl -ne`.
        _ if has("perl ruby", program)
            && own
                .iter()
                .any(|option| has("-ne -pe -lne -nle -ane -lane", option)) =>
        {
            Some(CommandBehavior::default())
        }
        ["test", ..] if program == "bun" => Some(run_of(RunKind::Test, args)),
        ["build", ..] if program == "bun" || own.contains(&"-m") => {
            Some(run_of(RunKind::Build, args))
        }
        [] | ["-", ..] if input.is_some() => Some(inline::behavior(input?, needs_import)),
        [] if !args.is_empty() => Some(CommandBehavior::default()),
        ["run", file, ..] if program == "bun" => Some(script(file)),
        [file, rest @ ..] if has("manage.py setup.py", path::file_name(file)) => {
            programs::behavior(path::file_name(file), rest)
        }
        [file, ..] => Some(script(file)),
        [] => Some(script("")),
    }
}

fn run_of(kind: RunKind, args: Args) -> CommandBehavior {
    ProgramRole::Runs(kind).behavior(args)
}

/// A script or an unknown program. Only a plain name makes it a check, since a failed check holds
/// the gate.
fn script(file: &str) -> CommandBehavior {
    let name = path::file_name(file);
    let mut words = tasks::words(name.split('.').next().unwrap_or(name));
    words.retain(|word| !has("run all", word));
    // A script of the agent's own plugins does not run the project, unless its path says so.
    if is_plugin(file) && !suggests_a_run(file) {
        return CommandBehavior {
            opaque: true,
            ..ProgramRole::Generates.behavior(&[])
        };
    }
    let is_test_file = file_kind::is_test(name)
        && !words
            .iter()
            .any(|word| has("fix update gen generate patch add", word));
    let kind = match words.as_slice() {
        _ if file.starts_with("/tmp/") => None,
        _ if is_test_file => Some(RunKind::Test),
        [word] if has("test tests e2e lint typecheck build check ci verify", word) => {
            tasks::kind_by_name(word)
        }
        _ => None,
    };
    let role = kind.map_or(ProgramRole::Executes, ProgramRole::Runs);
    CommandBehavior {
        opaque: true,
        ..role.behavior(&[])
    }
}

fn suggests_a_run(file: &str) -> bool {
    tasks::words(file)
        .iter()
        .any(|word| has(TRYING, word) || tasks::kind_by_name(word).is_some())
}

/// A skill that is called by a relative path may be the very thing that is being written.
fn is_plugin(file: &str) -> bool {
    let mut folders = path::parent(file)
        .split('/')
        .skip_while(|folder| !folder.starts_with(".claude"))
        .skip(1);
    match folders.next() {
        None | Some("worktrees") => false,
        Some("plugins" | "skills") => path::is_absolute(file),
        Some(first) => first == "bin" || folders.any(|folder| folder == "bin"),
    }
}

/// A line that the command hands to another shell.
pub struct Nested {
    pub line: String,
    pub dialect: Dialect,
    pub remote: bool,
}

pub fn nested(command: &Unwrapped, input: Option<&str>) -> Option<Nested> {
    let program = command.program.as_str();
    let args = command.args();
    let line = match program {
        _ if has(SHELLS, program) => line_of_shell(args, input)?,
        // As in `eval "$(mise activate)"`, which only sets the shell up.
        "eval" if args.first().is_some_and(|line| line.starts_with(UNKNOWN)) => String::new(),
        "eval" => args.join(" "),
        "su" | "nix-shell" => args::value(args, "-c --run --command")?.to_owned(),
        "ssh" => line_of_ssh(args, input)?,
        "pwsh" | "powershell" => line_after(args, "-c -command")?,
        "cmd" => line_after(args, "/c //c")?,
        _ => return None,
    };
    let dialect = match program {
        "pwsh" | "powershell" | "cmd" => Dialect::PowerShell,
        _ => Dialect::Posix,
    };
    Some(Nested {
        line,
        dialect,
        remote: command.remote || program == "ssh",
    })
}

/// The line of `bash -c LINE` or `bash <<END`, with the shell's options turned into `set` commands.
fn line_of_shell(args: Args, input: Option<&str>) -> Option<String> {
    let rest = args::skip_options(args, "-o -eo -euo -euxo");
    let options = &args[..args.len() - rest.len()];
    let commands = match rest.first() {
        Some(commands) if args::has_letter(options, 'c') => commands,
        None if !args::has_letter(options, 'n') => input?,
        _ => return None,
    };
    let mut line = String::new();
    if args::has_letter(options, 'e') {
        line.push_str("set -e; ");
    }
    if options.contains(&"pipefail") {
        line.push_str("set -o pipefail; ");
    }
    Some(line + commands)
}

fn line_of_ssh(args: Args, input: Option<&str>) -> Option<String> {
    let after_host = args::skip_options(args, SSH_VALUED).get(1..)?;
    match args::skip_options(after_host, SSH_VALUED) {
        [] | ["bash" | "sh"] | ["bash" | "sh", "-s"] => input.map(str::to_owned),
        words => Some(words.join(" ")),
    }
}

/// All the words after one of `options`, in whatever case the option is written.
fn line_after(args: Args, options: &str) -> Option<String> {
    let at = args
        .iter()
        .position(|arg| has(options, &arg.to_lowercase()))?;
    Some(args[at + 1..].join(" "))
}
