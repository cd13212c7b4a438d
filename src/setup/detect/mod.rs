//! Guesses a project's checks from its files. A required check that an honest agent would not think
//! of running is a false block, so all the ways to run the same tests become one check.

pub mod ci;
pub mod packages;
mod python;
mod stacks;
mod tasks;

use harness_core::model::run::{Outcome, Run, RunKind};
use harness_core::model::settings::Settings;
use harness_core::read::effect::Writer;
use harness_core::read::shell::{self, ShellStep};
use serde::Serialize;

use self::stacks::{STACKS, Stack};

/// What is known of a project.
pub struct ProjectSurvey<'a> {
    /// Its files, from the root, the shallowest first.
    pub paths: &'a [String],
    pub read: &'a dyn Fn(&str) -> Option<String>,
    /// Also sees ignored files, such as those of a virtual environment.
    pub exists: &'a dyn Fn(&str) -> bool,
    pub tasks: &'a [ProjectTask],
    /// The plain commands that its CI runs in this folder.
    pub ci: &'a [String],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TaskRunner {
    Make,
    Just,
    Mise,
    Node,
}

/// A target, recipe or script.
#[derive(Debug)]
pub struct ProjectTask {
    pub runner: TaskRunner,
    pub name: String,
    pub steps: Vec<String>,
    /// The task has prerequisites, or a folder or variables of its own.
    pub does_more: bool,
    pub needs: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Detected {
    pub name: String,
    pub run: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub dir: String,
    /// Other command lines that count as the same check.
    pub also: Vec<String>,
    pub paths: Vec<String>,
    pub required: bool,
}

const TEST_TASKS: [&str; 2] = ["test", "tests"];
const OTHER_TASKS: [&str; 4] = ["lint", "typecheck", "type-check", "build"];

impl ProjectSurvey<'_> {
    fn has(&self, path: &str) -> bool {
        self.paths.iter().any(|known| known == path)
    }

    fn mentions(&self, path: &str, words: &str) -> bool {
        (self.read)(path).is_some_and(|text| text.contains(words))
    }

    fn ruff_fixes(&self) -> bool {
        ["ruff.toml", ".ruff.toml", "pyproject.toml"]
            .iter()
            .filter_map(|file| (self.read)(file))
            .any(|text| text.lines().any(turns_on_ruff_fixes))
    }

    fn has_fixing_ruff(&self, line: &str) -> bool {
        line.contains("ruff") && !line.contains("--no-fix") && self.ruff_fixes()
    }

    /// Whether the task, or one that it calls, rewrites the project's files.
    fn rewrites(&self, task: &ProjectTask, depth: usize) -> bool {
        if task
            .steps
            .iter()
            .any(|step| changes_files(step) || self.has_fixing_ruff(step))
        {
            return true;
        }
        depth > 0
            && self
                .tasks
                .iter()
                .any(|other| task.calls(other) && self.rewrites(other, depth - 1))
    }

    fn can_check(&self, task: &ProjectTask) -> bool {
        task.can_pass() && !self.rewrites(task, 3) && !self.members_rewrite(task)
    }

    /// A script that names itself hands the work to the scripts of that name in a workspace's
    /// packages.
    fn members_rewrite(&self, task: &ProjectTask) -> bool {
        let delegates = task.runner == TaskRunner::Node
            && task
                .steps
                .iter()
                .any(|step| step.split(' ').any(|word| word == task.name));
        if !delegates {
            return false;
        }
        let manifests = self
            .paths
            .iter()
            .filter(|file| file.ends_with("/package.json"));
        let mut scripts = manifests
            .filter_map(|file| (self.read)(file))
            .flat_map(|text| tasks::parse(TaskRunner::Node, &text));
        scripts.any(|script| {
            script.name == task.name && script.steps.iter().any(|step| changes_files(step))
        })
    }

    /// The linter as CI runs it, or else as we guess.
    fn linter(&self, guess: String) -> String {
        // The tool is one word for `mypy`, and two for the others, such as `ruff check`.
        let tool_words = if guess.contains("mypy") { 1 } else { 2 };
        let tool = first_words(&guess, tool_words);
        let in_ci = self
            .ci
            .iter()
            .find(|line| first_words(line, tool_words) == tool && !self.has_fixing_ruff(line));
        in_ci.cloned().unwrap_or(guess)
    }

    fn command_for(&self, task: &ProjectTask) -> String {
        let name = &task.name;
        match task.runner {
            TaskRunner::Make => format!("make {name}"),
            TaskRunner::Just => format!("just {name}"),
            TaskRunner::Mise => format!("mise run {name}"),
            TaskRunner::Node => match stacks::node_manager(self) {
                // `bun test` is bun's own runner, not the script.
                manager if name == "test" && manager != "bun" => format!("{manager} test"),
                manager => format!("{manager} run {name}"),
            },
        }
    }
}

impl ProjectTask {
    /// Whether this task runs `other`: as a prerequisite, as npm's `pre` script, or by naming it.
    fn calls(&self, other: &ProjectTask) -> bool {
        if other.name == self.name {
            return false;
        }
        if self.needs.contains(&other.name) || other.name == format!("pre{}", self.name) {
            return true;
        }
        self.steps
            .iter()
            .flat_map(|step| step.split([' ', '"', '\'', ';']).skip(1))
            .any(|word| other.is_named_by(word.trim_start_matches("npm:")))
    }

    /// Whether the word is the task's name, or a pattern such as `lint:*` that matches the name.
    fn is_named_by(&self, word: &str) -> bool {
        word == self.name
            || word
                .strip_suffix('*')
                .is_some_and(|start| start.ends_with(':') && self.name.starts_with(start))
    }

    /// The task's one command, if typing it does just what the task does.
    fn plain_step(&self) -> Option<&str> {
        match self.steps.as_slice() {
            [step] if !self.does_more && is_plain(step) => Some(step),
            _ => None,
        }
    }

    /// The one stack whose tests the task runs; `None` if it could run any.
    fn stack(&self) -> Option<&'static Stack> {
        if self.runner != TaskRunner::Node {
            return stacks::tested_by(self.plain_step()?);
        }
        let mut commands = self
            .steps
            .iter()
            .flat_map(|step| step.split(['&', ';', '|']))
            .map(str::trim);
        let leaves_node = commands.any(|command| {
            ["make ", "just ", "mise "]
                .iter()
                .any(|runner| command.starts_with(runner))
                || stacks::tested_by(command).is_some_and(|stack| stack.name != stacks::NODE.name)
        });
        (!leaves_node).then_some(&stacks::NODE)
    }

    /// False for a placeholder such as npm's default `test` script, and for a watcher, which never
    /// ends.
    fn can_pass(&self) -> bool {
        let mut words = self.steps.iter().flat_map(|step| step.split_whitespace());
        let watches = words.any(|word| matches!(word, "--watch" | "--watchAll"));
        !watches && (self.does_more || !self.steps.iter().all(|step| only_prints(step)))
    }
}

fn only_prints(step: &str) -> bool {
    step.split(['&', ';'])
        .filter_map(|command| command.split_whitespace().next())
        .all(|program| matches!(program, "echo" | "exit" | "true"))
}

fn turns_on_ruff_fixes(line: &str) -> bool {
    let line = line.replace(' ', "");
    let setting = line.split('#').next().unwrap_or_default();
    matches!(setting, "fix=true" | "fix-only=true")
}

/// The first words of a command, after any launcher.
fn first_words(command: &str, count: usize) -> Vec<&str> {
    stacks::bare(command).split(' ').take(count).collect()
}

/// Whether the line is one command, with no quoting, variables or operators.
fn is_plain(line: &str) -> bool {
    !line.is_empty()
        && line
            .chars()
            .all(|c| c.is_alphanumeric() || " -_./:=,+@".contains(c))
}

fn changes_files(line: &str) -> bool {
    const FLAGS: &str = "--apply --autocorrect --bless --fix --fix-only --in-place --update --update-snapshots --updateSnapshot --write --write-changes";
    let plan = shell::plan_anywhere(line, &Settings::default());
    line.split([' ', '=']).any(|word| shell::has(FLAGS, word))
        || plan.steps.iter().any(runs_a_formatter)
}

fn runs_a_formatter(step: &ShellStep) -> bool {
    step.behavior.unseen == Some(Writer::Formatter)
        && (step.program != "prettier" || step.command.contains(" -w"))
}

fn checks(survey: &ProjectSurvey) -> Vec<Detected> {
    let mut checks = test_checks(survey);
    for other in optional_checks(survey) {
        if checks.iter().all(|known| known.name != other.name) {
            checks.push(other);
        }
    }
    checks
}

/// The linters, type checks and builds: first the project's tasks, then each stack's own tools,
/// then pre-commit.
fn optional_checks(survey: &ProjectSurvey) -> Vec<Detected> {
    let mut checks = Vec::new();
    for task in survey.tasks {
        if OTHER_TASKS.contains(&task.name.as_str()) && survey.can_check(task) {
            let paths = if task.runner == TaskRunner::Node {
                stacks::NODE.globs()
            } else {
                Vec::new()
            };
            let commands = vec![survey.command_for(task)];
            checks.extend(check(task.name.clone(), commands, paths, false));
        }
    }
    for stack in STACKS {
        for (name, run) in (stack.linters)(survey) {
            let commands = python::with_environment(survey, vec![survey.linter(run)]);
            checks.extend(check(name.to_owned(), commands, stack.globs(), false));
        }
    }
    if let Some(run) = ci::pre_commit(survey) {
        checks.extend(check("pre-commit".to_owned(), vec![run], Vec::new(), false));
    }
    checks
}

fn test_checks(survey: &ProjectSurvey) -> Vec<Detected> {
    // Beside `test`, a target called `tests` usually only builds them.
    let name = TEST_TASKS
        .into_iter()
        .find(|name| survey.tasks.iter().any(|task| task.name == *name));
    let tasks: Vec<&ProjectTask> = survey
        .tasks
        .iter()
        .filter(|task| Some(task.name.as_str()) == name && survey.can_check(task))
        .collect();
    let suites = STACKS
        .iter()
        .map(|stack| (*stack, test_commands(survey, &tasks, stack)));
    let suites: Vec<_> = suites
        .filter(|(_, commands)| !commands.is_empty())
        .collect();
    let opaque = tasks.iter().filter(|task| task.stack().is_none());
    let umbrella: Vec<String> = opaque.map(|task| survey.command_for(task)).collect();
    if let [(stack, commands)] = suites.as_slice() {
        let paths = if umbrella.is_empty() {
            stack.globs()
        } else {
            Vec::new()
        };
        return Vec::from_iter(check(
            "tests".to_owned(),
            [umbrella, commands.clone()].concat(),
            paths,
            true,
        ));
    }
    if suites.is_empty() {
        return Vec::from_iter(check("tests".to_owned(), umbrella, Vec::new(), true));
    }
    // A task that may run every suite counts for each, and a change to one stack needs only that
    // stack's tests.
    let mut checks = Vec::new();
    for (stack, commands) in &suites {
        let name = format!("{}-tests", stack.name);
        let commands = [commands.as_slice(), &umbrella].concat();
        checks.extend(check(name, commands, stack.globs(), true));
    }
    checks
}

/// The ways to run one stack's tests, the best first.
fn test_commands(survey: &ProjectSurvey, tasks: &[&ProjectTask], stack: &Stack) -> Vec<String> {
    let mut commands = Vec::new();
    for task in tasks
        .iter()
        .filter(|task| task.stack().is_some_and(|own| own.name == stack.name))
    {
        let step = task.plain_step().map(str::to_owned);
        let by_name = Some(survey.command_for(task));
        // A script's programs are on the PATH only under its package manager.
        let ordered = if task.runner == TaskRunner::Node {
            [by_name, step]
        } else {
            [step, by_name]
        };
        commands.extend(ordered.into_iter().flatten());
    }
    let guesses = (stack.tests)(survey);
    commands.extend(ci_test_command(survey, stack, &guesses));
    commands.extend(guesses);
    python::with_environment(survey, commands)
}

/// CI also runs parts of the suite, and suites that need more than a checkout. So a command is
/// taken from CI only if it runs all that a guess runs, or is CI's only test command.
fn ci_test_command(survey: &ProjectSurvey, stack: &Stack, guesses: &[String]) -> Option<String> {
    if guesses.is_empty() {
        return None;
    }
    let lines: Vec<&String> = survey
        .ci
        .iter()
        .filter(|line| stacks::tested_by(line).is_some_and(|own| own.name == stack.name))
        .filter(|line| !python::picks_other_checks(line))
        .collect();
    for line in &lines {
        let run = Run::new(stacks::bare(line), RunKind::Test, Outcome::Passed);
        if guesses
            .iter()
            .any(|guess| shell::runs_in_full(&run, stacks::bare(guess)))
        {
            return Some((*line).clone());
        }
    }
    let first = *lines.first()?;
    lines
        .iter()
        .all(|line| *line == first)
        .then(|| first.clone())
}

/// The check that the first command runs and that the others also satisfy.
fn check(
    name: String,
    commands: Vec<String>,
    paths: Vec<String>,
    required: bool,
) -> Option<Detected> {
    let mut commands = commands.into_iter();
    let run = commands.next()?;
    let mut also = Vec::new();
    for command in commands {
        if command != run && !also.contains(&command) {
            also.push(command);
        }
    }
    Some(Detected {
        name,
        run,
        dir: String::new(),
        also,
        paths,
        required,
    })
}
