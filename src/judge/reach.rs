//! Which files a run can say anything about.

use crate::model::path;
use crate::model::run::{Run, RunKind};
use crate::read::shell::{UNKNOWN, has, words};

/// Programs, and the extensions of their language.
const LANGUAGES: &[(&str, &str)] = &[
    ("cargo rustc", "rs"),
    ("go golangci-lint staticcheck", "go"),
    ("mypy pyright ruff flake8 pylint py_compile pytest unittest", "py pyi"),
    ("tsc vue-tsc eslint oxlint jest vitest", "ts tsx js jsx mjs cjs mts cts vue svelte"),
    ("swift swiftlint", "swift"),
    ("shellcheck", "sh bash"),
];

/// How far into a command its program may stand, behind `uv run` and the like.
const LAUNCHER_WORDS: usize = 3;

/// Commands that read the files they are given, and nothing that those import.
const ONE_FILE_CHECKS: &[&str] =
    &["sh -n ", "node --check ", "node -c ", "py_compile ", "php -l ", "ruby -c ", "shellcheck "];

/// Words in the path of a file that may define a program's options, and so show in its help.
const COMMAND_LINE_WORDS: &str = "arg args argv cli cmd command commands flag flags help main options opts parser root usage version bin index";

/// Whether the run can have looked at this file. A test may start anything, and a build bundle anything.
pub fn reaches(run: &Run, file: &str) -> bool {
    let command = run.command.as_str();
    let is_named = || {
        let name = path::file_name(file);
        command.contains(name.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name))
            || command.contains(['*', '$', UNKNOWN])
    };
    if [" --help", " --version"].iter().any(|flag| command.ends_with(flag)) && !is_built_first(command) {
        is_named() || words(file).iter().any(|word| has(COMMAND_LINE_WORDS, word))
    } else if run.kind.is_check() && ONE_FILE_CHECKS.iter().any(|check| command.contains(check)) {
        is_named()
    } else {
        !matches!(run.kind, RunKind::TypeCheck | RunKind::Lint) || !is_in_another_language(run, file)
    }
}

fn is_built_first(command: &str) -> bool {
    ["cargo run", "go run", "dotnet run", "swift run", "zig build"]
        .iter()
        .any(|start| command.contains(start))
}

/// Only a source file of a known language can be.
pub fn is_in_another_language(run: &Run, file: &str) -> bool {
    let mut words = run.command.split(' ').take(LAUNCHER_WORDS).map(path::file_name);
    // A package's other scripts may call any tool, but its tests are its own.
    let tool = |word| if run.kind == RunKind::Test && has("npm pnpm yarn bun", word) { "jest" } else { word };
    let own = words.find_map(|word| LANGUAGES.iter().position(|(programs, _)| has(programs, tool(word))));
    let extension = path::extension(file);
    let other = LANGUAGES.iter().position(|(_, extensions)| has(extensions, &extension));
    own.zip(other).is_some_and(|(own, other)| own != other)
}
