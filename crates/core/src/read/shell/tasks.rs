//! Task runners and package scripts, where the name of a task is all there is to go by.

use super::args::{self, Args, has};
use super::plan::CommandBehavior;
use super::programs::ProgramRole;
use super::programs::ProgramRole::{Executes, Generates, Inert, Runs};
use super::wrappers;
use crate::model::run::RunKind;
use crate::model::run::RunKind::{Build, Test};
use crate::model::table;
use crate::read::effect::Writer;

const TABLES: &str = include_str!("tasks.txt");

pub const PACKAGE_MANAGERS: &str = table::text(TABLES, "package-managers");
/// Runners that take several tasks at once. The others take one, and pass the rest on to it.
const MANY_TASKS: &str = "make gradle mvn sbt rake ant turbo moon task mill invoke inv mage";
const ONE_TASK: &str = "just mise nx lerna poe rush";
/// Programs that run a task after one of these words.
const ON_REQUEST: &[(&str, &str)] = &[
    ("deno", "task"),
    ("composer", "run run-script"),
    ("pixi hatch", "run"),
    ("cargo", "make xtask"),
    ("node", "--run"),
];

const VALUED: &str = table::text(TABLES, "valued");

const BUILT_IN: &[(&str, &str, ProgramRole)] = table::rows!(
    TABLES,
    "built-in",
    |role, runners, verbs| (runners, verbs, ProgramRole::named(role))
);

const WORDS: &[(&str, ProgramRole)] = table::rows!(TABLES, "words", |role, words| (
    words,
    ProgramRole::named(role)
));

/// What is done for the tests, as in `test:setup`.
const TEST_CHORES: &str = "setup bootstrap deps clean help list stop down kill logs";

/// The tasks that a command names, and the arguments after the runner's own verb.
pub struct Tasks<'a> {
    pub names: Vec<&'a str>,
    pub args: Args<'a>,
    /// Named without `run`, so the runner may have a meaning of its own for it.
    direct: bool,
}

pub fn tasks<'a>(program: &str, args: Args<'a>) -> Option<Tasks<'a>> {
    if let Some((_, verbs)) = ON_REQUEST
        .iter()
        .find(|(programs, _)| has(programs, program))
    {
        let (_, rest) = args.split_first().filter(|(verb, _)| has(verbs, verb))?;
        return Some(Tasks {
            names: args::operands(rest, "").into_iter().take(1).collect(),
            args: rest,
            direct: false,
        });
    }
    let is_package_manager = has(PACKAGE_MANAGERS, program);
    let takes_many = has(MANY_TASKS, program);
    if !is_package_manager && !takes_many && !has(ONE_TASK, program) {
        return None;
    }
    // To pnpm, `-w` is the workspace's root and takes no value.
    let pnpm = "--filter -F -C --dir --reporter";
    let valued = if program == "pnpm" {
        pnpm
    } else if is_package_manager {
        wrappers::NODE
    } else {
        VALUED
    };
    let mut names = args::operands(args, valued);
    names.retain(|name| !name.contains('=') && name.parse::<u32>().is_err());
    let verbs = match names.as_slice() {
        ["workspace", _, "run", ..] | ["workspaces", "foreach", "run", ..] => 3,
        ["workspace", ..] | ["workspaces", "run", ..] => 2,
        ["run" | "run-script" | "r" | "run-many" | "affected", ..]
            if !takes_many || has("turbo moon", program) =>
        {
            1
        }
        _ => 0,
    };
    names.drain(..verbs.min(names.len()));
    if !takes_many {
        names.truncate(1);
    }
    // Bun is also a test runner, a bundler and an interpreter.
    let is_built_in = verbs == 0
        && (names.first().is_none_or(|name| has("test build", name))
            || args::has_option(args, "-e"));
    let names_a_file = names
        .first()
        .is_some_and(|name| name.contains('.') && !name.contains(':'));
    if program == "bun" && (is_built_in || names_a_file) {
        return None;
    }
    Some(Tasks {
        names,
        args,
        direct: verbs == 0,
    })
}

impl Tasks<'_> {
    pub fn behavior(&self, program: &str) -> CommandBehavior {
        let roles: Vec<ProgramRole> = self
            .names
            .iter()
            .map(|name| self.role(program, name))
            .collect();
        let skips_tests = args::has_option(self.args, "-DskipTests -Dmaven.test.skip")
            || args::value(self.args, "-x --exclude-task") == Some("test");
        let default = match program {
            _ if !roles.is_empty() => None,
            "make" | "ant" => Some(Runs(Build)),
            "rake" => Some(Runs(Test)),
            "just" | "task" if self.args.is_empty() => Some(Executes),
            _ => None,
        };
        let mut whole = CommandBehavior {
            opaque: true,
            ..CommandBehavior::default()
        };
        if program == "make" && args::has_option(self.args, "-n --just-print -q") {
            return whole;
        }
        for mut role in roles.into_iter().chain(default) {
            if skips_tests && role == Runs(Test) {
                role = Runs(Build);
            }
            let part = role.behavior(self.args);
            whole.run = whole.run.into_iter().chain(part.run).min();
            if whole.unseen != Some(Writer::Script) {
                whole.unseen = part.unseen.or(whole.unseen);
            }
        }
        if whole.run.is_some() && self.has_a_word_of("fix update write") {
            whole.unseen = Some(Writer::Script);
        } else if whole.unseen == Some(Writer::Formatter) && self.has_a_word_of("check") {
            whole.unseen = None;
        }
        whole
    }

    /// Whether the name of any task holds a word of `list`.
    fn has_a_word_of(&self, list: &str) -> bool {
        self.names
            .iter()
            .any(|name| words(name).iter().any(|word| has(list, word)))
    }

    fn role(&self, program: &str, name: &str) -> ProgramRole {
        let built_in = BUILT_IN
            .iter()
            .find(|(programs, names, _)| self.direct && has(programs, program) && has(names, name));
        match built_in {
            // With a package's name, it writes the manifest.
            Some((PACKAGE_MANAGERS, ..))
                if has("install i", name)
                    && args::operands(self.args, wrappers::NODE).len() > 1 =>
            {
                Generates
            }
            Some((.., role)) => *role,
            None if name == "t" => Runs(Test),
            None => role_by_name(name),
        }
    }
}

fn role_by_name(name: &str) -> ProgramRole {
    let words = words(name);
    let starts_with_test = words.first().is_some_and(|first| first == "test");
    for (known, role) in WORDS {
        if starts_with_test && only_names_what_is_tested(*role, &words) {
            continue;
        }
        if words.iter().any(|word| has(known, word)) {
            return *role;
        }
    }
    Executes
}

/// Whether a word with this role, after `test` in a task's name, leaves the task a run of tests.
/// `test:build`, `test:install` and `testDebugUnitTest` run tests; `test:types` and `test:lint` do
/// not.
fn only_names_what_is_tested(role: ProgramRole, words: &[String]) -> bool {
    match role {
        Inert => !words.iter().any(|word| has(TEST_CHORES, word)),
        role => matches!(role, Runs(Build) | Generates),
    }
}

/// The kind of run that a name such as `tests` or `type-check` suggests.
pub fn kind_by_name(name: &str) -> Option<RunKind> {
    match role_by_name(name) {
        Runs(kind) => Some(kind),
        _ => None,
    }
}

/// The words of a name in lower case, whether it is written `a:b`, `a_b` or `aB`.
pub fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for c in name.chars() {
        if !c.is_alphanumeric() || (after_lower && c.is_uppercase()) {
            words.push(String::new());
        }
        if c.is_alphanumeric()
            && let Some(word) = words.last_mut()
        {
            word.push(c.to_ascii_lowercase());
        }
        after_lower = c.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}
