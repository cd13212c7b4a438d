//! Which files and tests a run's command line can be about.

use super::args::has;
use super::expand::UNKNOWN;
use super::facts::TABLES;
use super::tasks::words;
use crate::model::command::RunSource;
use crate::model::language::Language;
use crate::model::run::{Run, RunKind};
use crate::model::{path, table};
use crate::read::file_kind;

const ONE_FILE_CHECKS: &[&str] = table::list!(TABLES, "one-file-checks");
const BUILD_AND_START: &[&str] = table::list!(TABLES, "build-and-start");
const COMMAND_LINE: &str = table::text(TABLES, "command-line");
const TASK_RUNNERS: &str = table::text(TABLES, "task-runners");
const FETCHERS: &str = table::text(TABLES, "fetchers");
const SHIPPING: &str = table::text(TABLES, "shipping");
const COMPILED: &str = table::text(TABLES, "compiled");

/// Whether the run can have looked at this file. A test may start anything, and a build may bundle
/// anything.
pub fn reaches(run: &Run, file: &str) -> bool {
    if only_prints_help(&run.command) {
        return names_file(run, file) || words(file).iter().any(|word| has(COMMAND_LINE, word));
    }
    if run.kind.is_check() && holds_any(&run.command, ONE_FILE_CHECKS) {
        return names_file(run, file);
    }
    !matches!(run.kind, RunKind::TypeCheck | RunKind::Lint) || !is_in_another_language(run, file)
}

/// Whether the file is a workflow or a release's settings, which tests and builds on this machine
/// do not read.
pub fn is_beyond(run: &Run, file: &str) -> bool {
    matches!(
        run.kind,
        RunKind::Test | RunKind::Build | RunKind::TypeCheck
    ) && !run.is_ci()
        && (file_kind::is_workflow(file) || file_kind::is_for_delivery(file))
}

/// Whether the run is worth asking for after a change to this file. No test and no build reads a
/// workflow.
pub fn is_likely_to_see(run: &Run, file: &str) -> bool {
    if file_kind::is_workflow(file) {
        return run.kind == RunKind::Lint && run.language().is_none();
    }
    reaches(run, file) && !is_in_another_language(run, file)
}

/// Whether the run names none of the files, and is a release or an installed tool such as
/// `mkcert -CAROOT`. Any other task, a script and an interpreter start the project's own code.
pub fn is_a_bystander(run: &Run, files: &[String]) -> bool {
    let names_no_path = !run.command.contains(['/', '.']);
    run.kind == RunKind::Program
        && (is_an_installed_tool(run) && names_no_path || only_ships(run, files))
        && !files.iter().any(|file| names_file(run, file))
}

fn is_an_installed_tool(run: &Run) -> bool {
    let facts = run.facts();
    facts.source == RunSource::Shell
        && facts.program == facts.launcher
        && facts.language.or(facts.package_language).is_none()
        && !has(TASK_RUNNERS, &facts.program)
        && run.command.contains(' ')
}

/// Whether the run is one of the files, started as a program.
pub fn starts_any(run: &Run, files: &[String]) -> bool {
    let mut files = files.iter();
    files.any(|file| path::file_name(file) == path::file_name(&run.facts().launcher))
}

/// Whether the run is a look around or a chore that names none of the files: a line of inline code,
/// an installed or a fetched tool, a tool of the host, or a program of another machine or in a
/// container. Its failure may still be the change's.
pub fn is_a_probe(run: &Run, files: &[String]) -> bool {
    let facts = run.facts();
    let is_apart = facts.has_inline_code
        || facts.source == RunSource::Tool
        || run.kind == RunKind::Program && is_an_installed_tool(run)
        || has(FETCHERS, &facts.launcher)
        || path::is_absolute(&facts.launcher) && run.language().is_none()
        || facts.launcher == "docker" && run.command.contains(" exec ");
    matches!(run.kind, RunKind::Program | RunKind::Request)
        && is_apart
        && !files.iter().any(|file| run.command.contains(stem(file)))
}

/// Whether the run is a task that ships the project, and none of the files can define that task.
fn only_ships(run: &Run, files: &[String]) -> bool {
    let mut files = files.iter();
    run.facts().is_task
        && words(&run.command).iter().any(|word| has(SHIPPING, word))
        && !files.any(|file| {
            file_kind::is_config(file)
                || file_kind::holds_shell(file)
                || file_kind::is_among_scripts(file)
        })
}

/// Whether the run may be of one of the tools that a report names. With none named, any run may be.
pub fn may_be_any_of(run: &Run, tools: &[String]) -> bool {
    tools.is_empty() || run.facts().is_task || tools.iter().any(|tool| run.command.contains(tool))
}

/// Whether the run and the file each have a known language, and the two differ.
pub fn is_in_another_language(run: &Run, file: &str) -> bool {
    match (run.language(), Language::of_file(file)) {
        (Some(of_the_run), Some(of_the_file)) => of_the_run != of_the_file,
        _ => false,
    }
}

pub fn holds_any(line: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| line.contains(part))
}

fn only_prints_help(line: &str) -> bool {
    (line.ends_with(" --help") || line.ends_with(" --version")) && !holds_any(line, BUILD_AND_START)
}

fn names_file(run: &Run, file: &str) -> bool {
    run.command.contains(stem(file)) || run.command.contains(['*', '$', UNKNOWN])
}

fn stem(file: &str) -> &str {
    let name = path::file_name(file);
    match name.split('.').next() {
        None | Some("") => name,
        Some(stem) => stem,
    }
}

/// Whether `later` runs the tests of `failed`'s folder from a folder above it, as
/// `mix test apps/shop/test` does.
pub fn repeats_from_above(later: &Run, failed: &Run) -> bool {
    later.dir != failed.dir
        && later.facts().program == failed.facts().program
        && failed
            .dir
            .strip_prefix(&later.dir)
            .is_some_and(|folder| later.command.contains(folder.trim_start_matches('/')))
}

/// Whether the run was made in the checkout at `top`, or names that checkout.
pub fn is_in_checkout(run: &Run, top: &str) -> bool {
    path::is_below(&run.dir, top) || run.command.contains(path::file_name(top))
}

/// Whether a program that was built before a change to this file lacks the change.
pub fn is_compiled(file: &str) -> bool {
    has(COMPILED, &path::extension(file))
}

/// Whether `run` starts the very program that `build` made.
pub fn starts_product_of(run: &Run, build: &Run) -> bool {
    let program = &run.facts().launcher;
    if run.kind != RunKind::Program || build.kind != RunKind::Build || !program.contains('/') {
        return false;
    }
    let name = program.trim_start_matches("./");
    if name.starts_with("target/") {
        return build.facts().launcher == "cargo";
    }
    format!("{} ", build.command.replace(" ./", " ")).contains(&format!(" -o {name} "))
}

/// Whether the command picks this test, given as a runner's output names it, by its name or by its
/// file.
pub fn picks_test(run: &Run, test: &str) -> bool {
    let (file, _) = test.split_once("::").unwrap_or_default();
    let function = own_name(test);
    if function.contains(' ') && run.command.contains(function) {
        return true;
    }
    run.command.split(' ').skip(1).any(|word| {
        let word = word.trim_matches(['"', '\'']);
        word == test
            || word.rsplit([':', '.', '=']).next() == Some(function)
            || !file.is_empty() && path::file_name(word) == path::file_name(file)
    })
}

/// The `test_add` of `tests/test_calc.py::Sums::test_add` and of `test_add (test_calc.Sums)`.
pub fn own_name(test: &str) -> &str {
    let name = test.split(" (").next().unwrap_or_default();
    name.rsplit([':', '.', '>'])
        .next()
        .unwrap_or_default()
        .trim()
}

/// Whether a test that a runner's output names is the one that a source file or a report calls
/// `name`.
pub fn is_same_test(in_output: &str, name: &str) -> bool {
    in_output.match_indices(name).any(|(at, _)| {
        let before = in_output[..at].chars().next_back();
        let after = in_output[at + name.len()..].chars().next();
        before.is_none_or(is_word_border) && after.is_none_or(is_word_border)
    })
}

fn is_word_border(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}
