//! Tools that read one language, and so say nothing of a change in another.

use crate::model::path;
use crate::model::run::{Run, RunKind};
use crate::read::shell::has;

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

/// Whether the run can have looked at this file. A test may start anything, and a build bundle anything.
pub fn reaches(run: &Run, file: &str) -> bool {
    !matches!(run.kind, RunKind::TypeCheck | RunKind::Lint) || !is_in_another_language(run, file)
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
