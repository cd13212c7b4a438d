//! What a run's command line says of the run, so that nobody else has to search it.

use super::args::has;
use super::scope::RunScope;
use super::{platform, reach, tasks};
use crate::model::command::{CommandFacts, RunSource, Stage};
use crate::model::language::Language;
use crate::model::run::{Doubt, Outcome, Run, RunKind};
use crate::model::{path, table};

pub(super) const TABLES: &str = include_str!("facts.txt");

pub(super) const SHELL_WORDS: &str = table::text(TABLES, "shell-words");
const COMPILERS: &str = table::text(TABLES, "compilers");
const LINTING_BUILDERS: &str = table::text(TABLES, "linting-builders");
const TEST_SCRIPTS: &str = table::text(TABLES, "test-scripts");
const INTERPRETERS: &str = table::text(TABLES, "interpreters");
const STARTS_A_CHECK: &str = table::text(TABLES, "starts-a-check");
const GATES: &str = table::text(TABLES, "gates");
const TEST_LIBRARIES: &[&str] = table::list!(TABLES, "test-libraries");
const END_TO_END: &str = table::text(TABLES, "end-to-end");

/// How far into a command its program may stand, behind `uv run` and the like.
const LAUNCHER_WORDS: usize = 3;

impl Run {
    pub fn facts(&self) -> &CommandFacts {
        self.command.facts_by(read)
    }

    /// Whether the run is a look at what the project's CI made of a commit.
    pub fn is_ci(&self) -> bool {
        self.facts().source == RunSource::Ci
    }

    pub fn is_harness_check(&self) -> bool {
        self.facts().source == RunSource::Harness
    }

    /// The only language whose files the run reads.
    pub fn language(&self) -> Option<Language> {
        let facts = self.facts();
        if self.kind == RunKind::Test {
            return facts.package_language.or(facts.language);
        }
        facts.language
    }

    /// Whether the run did this stage, or is a script or a tool that may have done it unseen.
    pub fn may_have_done(&self, stage: Stage) -> bool {
        if self.outcome == Outcome::Failed || self.doubt == Some(Doubt::NotStarted) {
            return false;
        }
        match self.facts().stage {
            Some(own) => own == stage,
            None => self.is_opaque() && !self.is_harness_check(),
        }
    }

    /// Whether the run may have started any tool: a task, a script, a tool of the host or an agent.
    pub fn is_opaque(&self) -> bool {
        let is_one_word = self.facts().launcher == self.command.as_str();
        self.facts().is_task
            || self.kind == RunKind::Verifier
            || is_one_word && self.kind != RunKind::Test
    }
}

pub fn tells_of_end_to_end_tests(line: &str) -> bool {
    tasks::words(line).iter().any(|word| has(END_TO_END, word))
}

fn read(line: &str) -> CommandFacts {
    let scope = RunScope::of(line, "");
    let launcher = line.split(' ').next().unwrap_or_default();
    let leading = line.split(' ').take(LAUNCHER_WORDS).map(path::file_name);
    CommandFacts {
        launcher: launcher.to_owned(),
        source: source(line),
        language: leading.clone().find_map(Language::of_program),
        package_language: leading.clone().find_map(Language::of_package_manager),
        is_task: scope.opaque,
        is_umbrella: scope.hides_its_checks() && !is_plain_one_liner(line),
        is_an_application: is_an_application(line),
        has_inline_code: has_inline_code(line) || reads_code_from_its_input(line),
        compiles_first: has(COMPILERS, path::file_name(launcher)),
        may_lint: has(LINTING_BUILDERS, path::file_name(launcher)),
        is_test_script: is_test_script(line),
        is_selection: scope.is_selection(),
        names_only_test_files: scope.names_only_test_files(),
        is_narrowed: scope.is_narrowed(),
        is_end_to_end: tells_of_end_to_end_tests(line),
        stage: platform::stage_of(line),
        program: scope.program,
    }
}

/// `python -c '…'` and `node -e '…'` run no check, unless their code starts a process.
fn is_plain_one_liner(line: &str) -> bool {
    let mut starters = STARTS_A_CHECK.split_whitespace();
    has_inline_code(line) && !starters.any(|word| line.contains(word))
}

fn has_inline_code(line: &str) -> bool {
    let words: Vec<&str> = line.split(' ').collect();
    words
        .windows(2)
        .any(|pair| has(INTERPRETERS, path::file_name(pair[0])) && matches!(pair[1], "-c" | "-e"))
}

fn reads_code_from_its_input(line: &str) -> bool {
    has(INTERPRETERS, path::file_name(line.trim_end_matches(" -")))
}

fn is_an_application(line: &str) -> bool {
    let leading: Vec<&str> = line.split(' ').take(2 * LAUNCHER_WORDS).collect();
    let Some(at) = leading
        .iter()
        .position(|word| has(INTERPRETERS, path::file_name(word)))
    else {
        return false;
    };
    let names = leading[at + 1..].iter().map(|word| path::file_name(word));
    let mut words = names.flat_map(tasks::words);
    // `bun run x` starts a task, unless x is a file.
    let is_a_task = leading[at] == "bun" && !line.contains('.');
    let has_inline_code = matches!(leading.get(at + 1), Some(&"-c" | &"-e"));
    !is_a_task && !has_inline_code && !words.any(|word| has(GATES, &word))
}

fn source(line: &str) -> RunSource {
    if line.starts_with("gh ") {
        return RunSource::Ci;
    }
    if line.starts_with("mcp__") {
        return RunSource::Tool;
    }
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_harness_check = words.windows(2).any(|pair| {
        path::file_name(pair[0]).trim_end_matches(".exe") == "harness" && pair[1] == "check"
    });
    if is_harness_check {
        return RunSource::Harness;
    }
    RunSource::Shell
}

fn is_test_script(line: &str) -> bool {
    if reach::holds_any(line, TEST_LIBRARIES) {
        return true;
    }
    let unquoted = line
        .split(' ')
        .take_while(|word| !word.starts_with(['\'', '"']));
    for mut name in unquoted.take(4) {
        // The folders of an absolute path are not the project's.
        if path::is_absolute(name) {
            name = path::file_name(name);
        }
        if tasks::words(name)
            .iter()
            .any(|word| has(TEST_SCRIPTS, word))
        {
            return true;
        }
    }
    false
}
