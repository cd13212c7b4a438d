//! A Python project's tests and linters, and the environment that they run in.

use harness_core::model::path;
use harness_core::model::run::RunKind;
use harness_core::read::shell::{self, has};

use super::ProjectSurvey;
use super::stacks::{MAX_OPENED, bare};

/// Python's installer for Windows makes no `python3`, and many other systems have no `python`.
const INTERPRETER: &str = if cfg!(windows) { "python" } else { "python3" };

const ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];

const MANIFESTS: [&str; 7] = [
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "pytest.ini",
    "requirements.txt",
    "requirements-dev.txt",
];

/// The prefix that runs a program in the project's own environment.
fn launcher(survey: &ProjectSurvey) -> Option<&'static str> {
    let locks = [
        ("uv.lock", "uv run "),
        ("poetry.lock", "poetry run "),
        ("pdm.lock", "pdm run "),
    ];
    locks
        .into_iter()
        .find(|(lock, _)| survey.has(lock))
        .map(|(_, launcher)| launcher)
}

pub fn tests(survey: &ProjectSurvey) -> Vec<String> {
    let tests = test_files(survey);
    let Some(first) = tests.first() else {
        return Vec::new();
    };
    let python = match launcher(survey) {
        Some(launcher) => format!("{launcher}python"),
        None => INTERPRETER.to_owned(),
    };
    let names_pytest = MANIFESTS.iter().any(|file| survey.mentions(file, "pytest"))
        || survey
            .paths
            .iter()
            .any(|file| matches!(path::file_name(file), "conftest.py" | "pytest.ini"));
    if survey.has("manage.py") && !names_pytest {
        return vec![format!("{python} manage.py test")];
    }
    if names_pytest || !tests.iter().all(|file| suits_unittest(survey, file)) {
        return pytest_commands(survey);
    }
    // Discovery enters only the folders that are packages.
    let folder = path::parent(first);
    let top = folder.split('/').next().unwrap_or_default();
    if top.is_empty() || survey.has(&format!("{top}/__init__.py")) {
        return vec![format!("{python} -m unittest")];
    }
    match shlex::try_quote(folder) {
        Ok(folder) => vec![format!("{python} -m unittest discover -s {folder}")],
        Err(_) => Vec::new(),
    }
}

/// The project's test files, without those of the packages inside it.
fn test_files<'a>(survey: &ProjectSurvey<'a>) -> Vec<&'a String> {
    let is_package = survey.has("manage.py") || MANIFESTS.iter().any(|file| survey.has(file));
    let packages: Vec<&str> = survey
        .paths
        .iter()
        .filter_map(|file| file.strip_suffix("/pyproject.toml"))
        .collect();
    survey
        .paths
        .iter()
        .filter(|file| is_test_name(path::file_name(file)))
        // Without a manifest, a test file deep in the tree is more likely a fixture than the
        // project's suite.
        .filter(|file| is_package || matches!(path::parent(file), "" | "test" | "tests"))
        .filter(|file| !packages.iter().any(|package| path::is_below(file, package)))
        .take(MAX_OPENED)
        .collect()
}

fn is_test_name(name: &str) -> bool {
    (name.starts_with("test_") && name.ends_with(".py"))
        || name.ends_with("_test.py")
        || name == "tests.py"
}

fn suits_unittest(survey: &ProjectSurvey, file: &str) -> bool {
    path::file_name(file).starts_with("test") && survey.mentions(file, "TestCase")
}

fn pytest_commands(survey: &ProjectSurvey) -> Vec<String> {
    let mut commands = Vec::new();
    if let Some(launcher) = launcher(survey) {
        commands.push(format!("{launcher}pytest"));
    }
    commands.push(format!("{INTERPRETER} -m pytest"));
    commands.push("pytest".to_owned());
    if survey.mentions("tox.ini", "[testenv") || survey.mentions("pyproject.toml", "[tool.tox") {
        commands.push("tox".to_owned());
    }
    if survey.has("noxfile.py") {
        commands.push("nox".to_owned());
    }
    commands
}

pub fn linters(survey: &ProjectSurvey) -> Vec<(&'static str, String)> {
    let launcher = launcher(survey).unwrap_or_default();
    let mut linters = Vec::new();
    if is_configured(survey, "ruff", "ruff.toml") {
        let flags = if survey.ruff_fixes() {
            " --no-fix --no-fix-only"
        } else {
            ""
        };
        linters.push(("ruff", format!("{launcher}ruff check{flags}")));
    }
    if is_configured(survey, "mypy", "mypy.ini") {
        // A path on the command line would override the configured ones.
        let lists_files = ["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"]
            .iter()
            .filter_map(|file| (survey.read)(file))
            .any(|config| lists_files_for_mypy(&config));
        let target = if lists_files { "" } else { " ." };
        linters.push(("mypy", format!("{launcher}mypy{target}")));
    }
    linters
}

fn is_configured(survey: &ProjectSurvey, tool: &str, own_file: &str) -> bool {
    (survey.read)(own_file).is_some()
        || (survey.read)(&format!(".{own_file}")).is_some()
        || survey.mentions("setup.cfg", &format!("[{tool}]"))
        || survey.mentions("pyproject.toml", &format!("[tool.{tool}"))
}

fn lists_files_for_mypy(config: &str) -> bool {
    let section = config
        .lines()
        .skip_while(|line| !["[mypy]", "[tool.mypy]"].contains(&line.trim()))
        .skip(1)
        .take_while(|line| !line.starts_with('['));
    let mut keys = section.filter_map(|line| line.split('=').next());
    keys.any(|key| matches!(key.trim(), "files" | "packages" | "modules"))
}

/// The commands, led by the first one as the project's virtual environment runs it, if it has one.
pub fn with_environment(survey: &ProjectSurvey, mut commands: Vec<String>) -> Vec<String> {
    if let Some(inside) = commands
        .first()
        .and_then(|first| in_environment(survey, first))
    {
        commands.insert(0, inside);
    }
    commands
}

fn in_environment(survey: &ProjectSurvey, command: &str) -> Option<String> {
    let (program, rest) = command.split_at(command.find(' ').unwrap_or(command.len()));
    if has("python python3", program) {
        if let Some(python) = installed(survey, "python") {
            return Some(format!("{python}{rest}"));
        }
        return in_environment(survey, rest.strip_prefix(" -m ")?);
    }
    if !has("pytest tox nox ruff mypy", program) {
        return None;
    }
    Some(format!("{}{rest}", installed(survey, program)?))
}

/// The path of a program in the virtual environment.
fn installed(survey: &ProjectSurvey, program: &str) -> Option<String> {
    let mut places = ENVIRONMENTS.iter().flat_map(|folder| {
        [
            format!("{folder}/bin/{program}"),
            format!("{folder}/Scripts/{program}.exe"),
        ]
    });
    places.find(|place| (survey.exists)(place))
}

/// Whether the line asks tox or nox for an environment or a session that is not named like one of
/// tests.
pub fn picks_other_checks(line: &str) -> bool {
    let mut words = bare(line).split([' ', ',', '=']);
    if !words.next().is_some_and(|program| has("tox nox", program)) {
        return false;
    }
    let mut is_picking = false;
    for word in words.take_while(|word| *word != "--") {
        if word.starts_with('-') && !word.starts_with("--") && word.len() > 2 {
            // The name is attached, as in `-elint`.
            if let Some(name) = word.strip_prefix("-e").or(word.strip_prefix("-s"))
                && !is_named_like_tests(name)
            {
                return true;
            }
        } else if word.starts_with('-') {
            is_picking = has("-e -m -f -s -t -k --session --sessions --tags", word);
        } else if is_picking && !is_named_like_tests(word) {
            return true;
        }
    }
    false
}

/// `py`, `py312-django5`, `3.12` and `tests` are; `py312-lint`, `pylint` and `style` are not.
fn is_named_like_tests(name: &str) -> bool {
    let mut is_of_tests = false;
    for factor in name.split('-') {
        match shell::kind_by_name(factor) {
            Some(RunKind::Test) if !factor.starts_with("check") => is_of_tests = true,
            Some(_) => return false,
            None => {
                let stem = factor.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
                is_of_tests |= stem.is_empty() || has("py pypy unit", stem);
            }
        }
    }
    is_of_tests
}
