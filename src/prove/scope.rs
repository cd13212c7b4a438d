//! Which tests a trial runs: the checks as they are, or their runners with a few files or names.

use std::collections::BTreeSet;

use harness_core::model::own_test::OwnTest;
use harness_core::model::run::{Outcome, Run, RunKind};
use harness_core::model::settings::Check;
use harness_core::model::{path, table};
use harness_core::read::own_tests::{self, OwnTestFinder, ProjectFiles};
use harness_core::read::{file_kind, shell};

use super::plain_check::PlainCheck;
use super::sources::ChangedSource;

const TABLES: &str = include_str!("runners.txt");
const OPTIONS: &[(&str, &str, &str)] =
    table::rows!(TABLES, "options", |program, first, everything| (
        program, first, everything
    ));
const SWITCHES: &[&str] = table::list!(TABLES, "switches");
const EXCLUDING: &str = table::text(TABLES, "excluding");
const CHOOSING: &str = table::text(TABLES, "choosing");
const DROPPED: &[&str] = table::list!(TABLES, "dropped");
const DROPPED_WITH_A_VALUE: &[(&str, &str)] =
    table::rows!(TABLES, "dropped-with-a-value", |program, options| (
        program, options
    ));

/// Cargo's flags for every package of a workspace.
const ALL_PACKAGES: [&str; 2] = ["--workspace", "--all"];

/// More names than these would make a line too long.
const MAX_NAMES: usize = 30;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestScope {
    Suite,
    Narrow(Vec<TestCommand>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Until {
    FirstFailure,
    End,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestCommand {
    /// The index of the check that this command narrows.
    pub check: usize,
    program: &'static str,
    /// The command line before the operands that name tests.
    start: String,
    operands: Vec<String>,
    /// What the check gives after `--`.
    tail: String,
    /// The test files that it was made for.
    pub files: Vec<String>,
    pub selection: TestSelection,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestSelection {
    #[default]
    Files,
    Names,
    /// All that the check runs.
    All,
}

impl TestCommand {
    pub fn line(&self, until: Until) -> String {
        let option = match (OPTIONS.iter().find(|row| row.0 == self.program), until) {
            (Some((_, first, _)), Until::FirstFailure) => first,
            (Some((_, _, everything)), Until::End) => everything,
            (None, _) => "",
        };
        let operands = shlex::try_join(self.operands.iter().map(String::as_str));
        let operands = operands.unwrap_or_default();
        let dashes = if self.tail.is_empty() { "" } else { "--" };
        let mut words = vec![&self.start, option, &operands, dashes, &self.tail];
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    /// The same command for just these tests, as its runner named them.
    fn for_names(&self, tests: &[String]) -> Option<Self> {
        let selectors: Option<BTreeSet<&str>> = tests
            .iter()
            .map(|test| selector(self.program, test))
            .collect();
        let selectors: Vec<String> = selectors?.into_iter().map(str::to_owned).collect();
        if selectors.is_empty() || selectors.len() > MAX_NAMES {
            return None;
        }
        let mut named = Self {
            selection: TestSelection::Names,
            files: Vec::new(),
            ..self.clone()
        };
        match self.program {
            "go" => named.start += &format!(" -run '^({})$'", selectors.join("|")),
            "cargo" => named.tail = format!("--exact {} {}", selectors.join(" "), self.tail),
            _ => named.operands = selectors,
        }
        Some(named)
    }
}

impl TestScope {
    /// Whether no wider run could show more.
    pub fn is_all(&self, checks: usize) -> bool {
        match self {
            Self::Suite => true,
            Self::Narrow(commands) => {
                checks == 1
                    && commands
                        .iter()
                        .any(|command| command.selection == TestSelection::All)
            }
        }
    }

    pub fn is_by_names(&self) -> bool {
        matches!(self, Self::Narrow(all) if all.iter().any(|command| command.selection == TestSelection::Names))
    }
}

/// The argument that selects a test, from the name under which the runner reported that test.
fn selector<'a>(program: &str, test: &'a str) -> Option<&'a str> {
    match program {
        "pytest" => test.split('[').next().filter(|name| name.contains("::")),
        "unittest" => {
            let (_, rest) = test.split_once(" (")?;
            // Before Python 3.11 this is only the class, which will do.
            rest.split(')')
                .next()
                .filter(|name| is_qualified_name(name))
        }
        "go" => test
            .split('/')
            .next()
            .filter(|name| is_qualified_name(name)),
        "cargo" => Some(test).filter(|name| is_qualified_name(name)),
        "vitest" => test
            .split(' ')
            .next()
            .filter(|file| file_kind::is_code(file)),
        _ => None,
    }
}

fn is_qualified_name(name: &str) -> bool {
    name.chars()
        .all(|c| c.is_alphanumeric() || "_:.".contains(c))
}

/// How far tests are narrowed. A narrow command that fails with the change in place gives way to
/// the next.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Narrowing {
    None,
    Files,
    Names,
}

#[derive(Default)]
pub struct TestScopes {
    /// Each source's own tests, behind the tests that the change added or changed.
    pub own: Vec<Vec<TestCommand>>,
    pub own_of_all: Vec<TestCommand>,
    /// The checks without their linters, if they have any.
    pub without_lint: Vec<TestCommand>,
    pub checks: usize,
}

impl TestScopes {
    pub fn find(
        checks: &[Check],
        sources: &[ChangedSource],
        changed_tests: &[&str],
        files: impl ProjectFiles,
    ) -> Self {
        let finder = OwnTestFinder::new(files);
        let plain: Vec<Option<PlainCheck>> = checks
            .iter()
            .map(|check| PlainCheck::of(check, &finder.files))
            .collect();
        let mut changed: Vec<OwnTest> = Vec::new();
        for file in changed_tests {
            let own = finder.own_tests(file).into_iter();
            changed.extend(own.filter(|test| test.path == *file));
        }
        Self {
            own: sources
                .chunks(1)
                .map(|one| own_commands(one, &changed, checks, &plain, &finder))
                .collect(),
            own_of_all: own_commands(sources, &changed, checks, &plain, &finder),
            without_lint: without_lint(checks, &plain),
            checks: checks.len(),
        }
    }

    /// Just these tests, if the change has one runner and that takes names.
    pub fn named(&self, tests: &[String]) -> Option<TestScope> {
        let [only] = self.own_of_all.as_slice() else {
            return None;
        };
        Some(TestScope::Narrow(vec![only.for_names(tests)?]))
    }
}

/// The commands that run the changed tests, and then the own tests of these sources.
fn own_commands(
    sources: &[ChangedSource],
    changed: &[OwnTest],
    checks: &[Check],
    plain: &[Option<PlainCheck>],
    finder: &OwnTestFinder<impl ProjectFiles>,
) -> Vec<TestCommand> {
    let mut tests = changed.to_vec();
    for test in sources
        .iter()
        .flat_map(|source| finder.own_tests(&source.path))
    {
        if tests.iter().all(|known| known.path != test.path) {
            tests.push(test);
        }
    }
    let mut commands = Vec::new();
    for (at, plain) in plain.iter().enumerate() {
        if let Some(plain) = plain
            && sources.iter().any(|source| checks[at].covers(&source.path))
        {
            commands.extend(commands_for(at, plain, &tests, &finder.files));
        }
    }
    commands
}

fn without_lint(checks: &[Check], plain: &[Option<PlainCheck>]) -> Vec<TestCommand> {
    if !plain.iter().flatten().any(|check| check.has_lint) {
        return Vec::new();
    }
    let mut commands = Vec::new();
    for (at, check) in checks.iter().enumerate() {
        let start = match &plain[at] {
            Some(plain) => format!("{}{}", plain.prelude, plain.command),
            None => check.run.clone(),
        };
        commands.push(TestCommand {
            check: at,
            start,
            selection: TestSelection::All,
            ..TestCommand::default()
        });
    }
    commands
}

fn commands_for(
    check: usize,
    plain: &PlainCheck,
    tests: &[OwnTest],
    files: &impl ProjectFiles,
) -> Vec<TestCommand> {
    let known = Run {
        dir: plain.dir.clone(),
        ..Run::new(&plain.command, RunKind::Test, Outcome::Passed)
    };
    let mut waiting = tests.to_vec();
    waiting.retain(|test| shell::may_have_run_test(&known, test));
    keep_to_named_places(&mut waiting, plain, files);
    let mut commands = Vec::new();
    if plain.command.starts_with("cargo test") {
        commands.extend(of_cargo(plain, &waiting));
        waiting.clear();
    }
    while !waiting.is_empty() {
        let Some(narrowed) = own_tests::narrowed_like(&waiting, &known, files) else {
            waiting.remove(0);
            continue;
        };
        waiting.retain(|test| !narrowed.files.contains(&test.path));
        let options = other_options(&plain.command, narrowed.program, &narrowed.start);
        commands.push(TestCommand {
            program: narrowed.program,
            start: [vec![narrowed.start.as_str()], options].concat().join(" "),
            operands: narrowed.operands,
            files: narrowed.files,
            ..TestCommand::default()
        });
    }
    for command in &mut commands {
        command.check = check;
        command.start.insert_str(0, &plain.prelude);
    }
    commands
}

/// A runner runs a file that it is given, also one that the check leaves out by naming other
/// folders.
fn keep_to_named_places(tests: &mut Vec<OwnTest>, plain: &PlainCheck, files: &impl ProjectFiles) {
    let mut chosen = Vec::new();
    let mut option = "";
    for word in plain.command.split([' ', '=']) {
        let place = path::join(&plain.dir, word.split("::").next().unwrap_or(word));
        let mut inside = files
            .paths()
            .iter()
            .filter(|file| path::is_below(file, &place));
        let holds_tests = !word.is_empty() && inside.any(|file| file_kind::is_test(file));
        if holds_tests && option.starts_with('-') && shell::has(EXCLUDING, option) {
            tests.retain(|test| !path::is_below(&test.path, &place));
        } else if holds_tests
            && (!option.starts_with('-')
                || shell::has(CHOOSING, option)
                || SWITCHES.contains(&option))
        {
            chosen.push(place);
        }
        option = word;
    }
    if !chosen.is_empty() {
        tests.retain(|test| chosen.iter().any(|place| path::is_below(&test.path, place)));
    }
}

/// Cargo is narrowed to the packages of the tests, in the check's own folder, so that it keeps its
/// build.
fn of_cargo(plain: &PlainCheck, tests: &[OwnTest]) -> Option<TestCommand> {
    let (head, tail) = plain
        .command
        .split_once(" -- ")
        .unwrap_or((&plain.command, ""));
    let mut tests: Vec<&OwnTest> = tests.iter().collect();
    tests.retain(|test| path::extension(&test.path) == "rs");
    if tests.is_empty() || head.contains(['&', '>', '$']) || tail.contains(['&', '>']) {
        return None;
    }
    let mut words: Vec<&str> = head.split_whitespace().collect();
    words.retain(|word| !DROPPED.contains(word));
    let packages: BTreeSet<&str> = tests
        .iter()
        .map(|test| test.package.name.as_str())
        .collect();
    let can_narrow = (words.iter().any(|word| ALL_PACKAGES.contains(word))
        || tests.iter().all(|test| test.package.folder != plain.dir))
        && !packages.contains("")
        && !["-p", "--package", "--exclude", "--manifest-path"]
            .iter()
            .any(|option| words.iter().any(|word| word.starts_with(option)));
    let mut selection = TestSelection::All;
    if can_narrow {
        words.retain(|word| !ALL_PACKAGES.contains(word));
        words.extend(packages.iter().flat_map(|name| ["-p", name]));
        selection = TestSelection::Files;
    }
    Some(TestCommand {
        program: "cargo",
        start: words.join(" "),
        tail: tail.to_owned(),
        files: tests.iter().map(|test| test.path.clone()).collect(),
        selection,
        ..TestCommand::default()
    })
}

/// The check's options that `start` lacks. One of them may leave out tests that must not run.
fn other_options<'a>(command: &'a str, program: &str, start: &str) -> Vec<&'a str> {
    let words: Vec<&str> = command.split_whitespace().collect();
    let at = words
        .iter()
        .rposition(|word| shell::program_name(word) == program);
    let mut rest = words[at.map_or(0, |at| at + 1)..].iter().peekable();
    let mut kept = Vec::new();
    while let Some(option) = rest.next() {
        if !option.starts_with('-') || DROPPED.contains(option) {
            continue;
        }
        let name = option.split('=').next().unwrap_or(option);
        let is_dropped = DROPPED_WITH_A_VALUE
            .iter()
            .any(|(runner, options)| *runner == program && shell::has(options, name));
        let takes_a_value = name == *option && (is_dropped || !SWITCHES.contains(option));
        let value = rest.next_if(|word| takes_a_value && !word.starts_with('-'));
        let whole: Vec<&str> = [option].into_iter().chain(value).copied().collect();
        let is_in_start = format!("{start} ").contains(&format!(" {} ", whole.join(" ")));
        if !is_dropped && !is_in_start {
            kept.extend(whole);
        }
    }
    kept
}

/// The check, told to go on after a failure. An old failure would else hide the tests behind it.
pub fn unstopped(check: &Check) -> Option<Check> {
    let words: Vec<&str> = check.run.split_whitespace().collect();
    if check.run.contains(['&', '|', ';', '>']) {
        return None;
    }
    let (_, _, option) = OPTIONS.iter().find(|(program, _, everything)| {
        everything.starts_with("--")
            && words
                .iter()
                .any(|word| shell::program_name(word) == *program)
    })?;
    if words.contains(option) {
        return None;
    }
    let run = match check.run.split_once(" -- ") {
        Some((head, tail)) => format!("{head} {option} -- {tail}"),
        None => format!("{} {option}", check.run),
    };
    Some(Check {
        run,
        ..check.clone()
    })
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub struct Listed(Vec<String>, Vec<(&'static str, &'static str)>);

    impl Listed {
        pub fn of(files: &[(&'static str, &'static str)]) -> Self {
            let mut paths: Vec<String> = files.iter().map(|(name, _)| (*name).into()).collect();
            paths.sort_unstable();
            Self(paths, files.to_vec())
        }
    }

    impl ProjectFiles for Listed {
        fn paths(&self) -> &[String] {
            &self.0
        }
        fn text(&self, path: &str) -> Option<String> {
            let (_, text) = self.1.iter().find(|(name, _)| *name == path)?;
            Some((*text).to_owned())
        }
        fn exists(&self, path: &str) -> bool {
            self.has(path)
        }
        fn is_on_path(&self, _: &str) -> bool {
            true
        }
    }

    const PYTHON: &[(&str, &str)] = &[
        ("shop.py", ""),
        ("tests/test_shop.py", "import unittest\ndef test_a(): pass"),
        ("other/test_other.py", ""),
        ("Makefile", "test:\n\t@pytest -q\nall: test\n\tpytest\n"),
    ];
    const SCRIPTS: &[(&str, &str)] = &[
        ("shop.js", ""),
        ("shop.test.js", "import 'vitest'\ntest('a')"),
        (
            "package.json",
            r#"{"scripts": {"test": "eslint . && TZ=UTC vitest run", "preunit": "x", "unit": "vitest"}}"#,
        ),
    ];
    const CRATES: &[(&str, &str)] = &[
        ("a/src/lib.rs", "#[test]"),
        ("a/Cargo.toml", "[package]\nname = \"a\""),
        ("Cargo.toml", "[workspace]"),
    ];

    /// The first file is the changed source.
    fn scopes(files: &[(&'static str, &'static str)], run: &str) -> TestScopes {
        let source = ChangedSource {
            path: files[0].0.to_owned(),
            ..ChangedSource::default()
        };
        let check = Check {
            run: run.to_owned(),
            ..Check::default()
        };
        TestScopes::find(&[check], &[source], &[], Listed::of(files))
    }

    #[track_caller]
    fn check(files: &[(&'static str, &'static str)], run: &str, expected: &str) {
        let own = scopes(files, run).own_of_all;
        let lines: Vec<String> = own.iter().map(|it| it.line(Until::FirstFailure)).collect();
        assert_eq!(lines.join("\n"), expected);
    }

    #[test]
    fn a_narrowed_command_keeps_what_the_check_does_around_its_runner() {
        let narrowed = "pytest -q -x tests/test_shop.py";
        check(PYTHON, "pytest -q tests", narrowed);
        check(PYTHON, "ruff check . && pytest -x -q", narrowed);
        check(PYTHON, "make test", narrowed);
        check(
            PYTHON,
            ". env.sh && DB=test pytest -m offline",
            ". env.sh && DB=test pytest -m offline -x tests/test_shop.py",
        );
        check(
            PYTHON,
            "python3 -m unittest discover -s tests",
            "python3 -m unittest -f tests/test_shop.py",
        );
        check(
            SCRIPTS,
            "npm test",
            "export PATH=\"$PWD/node_modules/.bin:$PATH\" && TZ=UTC vitest run --bail=1 shop.test.js",
        );
        check(
            CRATES,
            "cargo test --workspace -- --nocapture",
            "cargo test -p a -- --nocapture",
        );
    }

    #[test]
    fn a_check_that_does_more_than_can_be_seen_is_not_narrowed() {
        for run in [
            "sh ci.sh",
            "make all",
            "tox",
            "pytest | tee log",
            "pytest other",
            "pytest --ignore=tests",
            "python3 -m unittest discover -s other",
        ] {
            check(PYTHON, run, "");
        }
        check(SCRIPTS, "npm run unit", "");
    }

    #[test]
    fn failed_tests_are_run_again_by_their_names() {
        let line = |files, run, test: &str| match scopes(files, run).named(&[test.to_owned()])? {
            TestScope::Narrow(commands) => Some(commands[0].line(Until::FirstFailure)),
            TestScope::Suite => None,
        };
        assert_eq!(
            line(PYTHON, "pytest", "t.py::test_a[1 - 2]").as_deref(),
            Some("pytest -x t.py::test_a")
        );
        assert_eq!(
            line(PYTHON, "python3 -m unittest", "test_a (t.Case.test_a)").as_deref(),
            Some("python3 -m unittest -f t.Case.test_a")
        );
        assert_eq!(line(CRATES, "cargo test", "src/lib.rs - f (line 3)"), None);
    }
}
