//! How much of a project a run covers, and so whether one run can stand for another.

use std::iter::Peekable;

use super::args::{self, Args, has};
use super::plan::ShellStep;
use super::{programs, tasks, wrappers};
use crate::model::call::Dialect;
use crate::model::command::Stage;
use crate::model::run::{Run, RunKind};
use crate::model::{path, table};
use crate::read::file_kind;

const TABLES: &str = include_str!("scope.txt");

const FILTERS: &str = table::text(TABLES, "filters");
const NARROWING: &str = table::text(TABLES, "narrowing");
const WIDENING: &str = table::text(TABLES, "widening");
const VALUED: &str = table::text(TABLES, "valued");
/// Options whose value is the folder or the project file to work on.
const PLACES: &str =
    "-C --directory --dir --cwd --prefix --manifest-path --test-dir --project-dir --build";

const DIALECTS: &[(&str, &str, &str)] =
    table::rows!(TABLES, "dialects", |programs, option, meant| (
        programs, option, meant
    ));

/// Words that only say "run it".
const VERBS: &str = "run run-script discover workspace workspaces foreach run-many exec true false";
/// Words in a task's name that do not narrow it.
const WHOLE: &str = "test tests lint build check typecheck type types tsc ci all full run fix coverage cov verbose once";
/// Tasks that run the project's other checks.
const UMBRELLAS: &str = "check ci verify all validate qa precommit preflight";
/// Programs whose settings may add any check to any of their commands.
const RUN_ANY_CHECK: &str = "tox nox pre-commit prek lefthook gradle mvn sbt bazel harness";
const SCRIPT_EXTENSIONS: &str = "sh bash zsh ps1 bat cmd";
const NAME_FILTERS: [&str; 5] = ["-k", "-t=", "-run=", "--grep=", "--test-name-pattern="];
/// Tools of one kind that can run the same checks.
const PEERS: &[&str] = &[
    "pytest unittest nose2 tox nox",
    "jest vitest mocha bun node",
    "go gotestsum ginkgo",
    "tsc vue-tsc tsgo vite next",
    "phpunit pest artisan",
];

#[derive(Debug, Default)]
pub(super) struct RunScope {
    /// The program; all package managers are `npm`.
    pub program: String,
    /// The program's subcommand, script or tasks.
    pub verbs: Vec<String>,
    /// The program is a task runner or a script, so its name does not tell what it runs.
    pub opaque: bool,
    /// The project's own script, from the root, where the command names it by a relative path.
    script: Option<String>,
    /// The command is run from a folder below the root.
    is_nested: bool,
    /// The program is named by a path that leads to no folder of scripts or tools, as a program
    /// that was just built is.
    is_by_path: bool,
    /// Files and folders, from the root. A single Go package ends in `/.`.
    pub targets: Vec<String>,
    /// The folder that the program works in, from the root.
    pub folder: String,
    /// The paths and names as they were typed.
    pub operands: Vec<String>,
    /// Options and names that narrow the run: `--name`, `--name=value`, or `=name` for an operand.
    filters: Vec<String>,
    /// Options that take the run beyond its default, such as `--workspace`.
    widening: Vec<String>,
}

pub fn split(command: &str) -> Vec<String> {
    shlex::split(command).unwrap_or_else(|| command.split_whitespace().map(str::to_owned).collect())
}

/// Whether the command picks tests by their names, as `cargo test add` and `go test -run Add` do.
pub fn picks_tests_by_name(command: &str) -> bool {
    RunScope::of(command, "").filters.iter().any(|filter| {
        filter.starts_with('=') || NAME_FILTERS.iter().any(|flag| filter.starts_with(flag))
    })
}

impl RunScope {
    pub fn of(command: &str, dir: &str) -> Self {
        let words = split(command);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let command = wrappers::unwrap(&words);
        let mut program = command.program.clone();
        let mut args = command.args();
        let opaque = super::behavior::of(&command, None).opaque
            || program.contains("__")
            || program == "harness";
        let mut script = command
            .words
            .first()
            .copied()
            .filter(|typed| typed.starts_with("./"));
        let verbs = match tasks::tasks(&program, args) {
            Some(tasks) => tasks.names,
            None if opaque
                && !program.contains('.')
                && args.first().is_some_and(|file| file.contains(['.', '/'])) =>
            {
                // `bash ci.sh` is `./ci.sh`.
                script = Some(args[0]);
                program = args::program_name(args[0]);
                args = &args[1..];
                Vec::new()
            }
            None if has("bun harness", &program) => args.iter().take(1).copied().collect(),
            None => programs::verb(&program, args).into_iter().collect(),
        };
        let mut scope = Self {
            program,
            opaque,
            script: script
                .filter(|typed| opaque && !path::is_absolute(typed))
                .map(|typed| path::join(dir, typed)),
            is_nested: !dir.is_empty(),
            is_by_path: command.words.first().is_some_and(|typed| {
                typed.contains('/')
                    && !["bin/", "script", "tools/"]
                        .iter()
                        .any(|folder| typed.contains(folder))
            }),
            ..Self::default()
        };
        scope
            .filters
            .extend(command.package.map(|package| format!("--filter={package}")));
        scope.read(
            args,
            &verbs,
            path::join(dir, command.dir.unwrap_or_default()),
        );
        scope.verbs = verbs
            .iter()
            .map(|verb| if has("t nextest", verb) { "test" } else { verb }.to_owned())
            .collect();
        if opaque && has(tasks::PACKAGE_MANAGERS, &scope.program) {
            "npm".clone_into(&mut scope.program);
        }
        scope
    }

    fn read(&mut self, args: Args, verbs: Args, mut dir: String) {
        let mut operands = Vec::new();
        let mut args = args.iter().copied().peekable();
        let mut is_past_the_dashes = false;
        while let Some(arg) = args.next() {
            is_past_the_dashes |= arg == "--";
            let typed = args::option_name(arg);
            let meant = DIALECTS
                .iter()
                .find(|(programs, option, _)| *option == typed && has(programs, &self.program));
            let name = meant.map_or(typed, |row| row.2);
            match name {
                // In `cargo test -- --test fee`, the flag is the test program's, and `fee` is a
                // test's name.
                "--test" if self.program == "cargo" && is_past_the_dashes => {}
                "--features" | "-tags" => {
                    let value = take_value(arg, &mut args, verbs);
                    self.widening.push(format!("{name}={value}"));
                }
                _ if has(WIDENING, name) => self.widening.push(name.to_owned()),
                _ if has(NARROWING, name) => self.filters.push(name.to_owned()),
                _ if has(FILTERS, name) => {
                    let value = take_value(arg, &mut args, verbs);
                    self.filters.push(format!("{name}={value}"));
                }
                _ if self.program == "pytest"
                    && (arg.starts_with("-k") || arg.starts_with("-m")) =>
                {
                    self.filters.push(arg.to_owned())
                }
                _ if has(PLACES, name) => dir = target(&dir, take_value(arg, &mut args, verbs)),
                _ if has(VALUED, name) => drop(take_value(arg, &mut args, verbs)),
                // `make test TEST=a` picks a test; `V=1` picks nothing.
                _ if name != arg && !arg.starts_with('-') && has("V VERBOSE CI DEBUG CC", name) => {
                }
                _ if arg.starts_with(['-', '+'])
                    || verbs.contains(&arg)
                    || has(VERBS, arg)
                    || arg.parse::<u32>().is_ok() => {}
                _ => operands.push(arg),
            }
        }
        self.folder = dir;
        self.read_operands(operands);
    }

    /// Sorts the operands into paths, which are targets, and names, which are filters.
    fn read_operands(&mut self, operands: Vec<&str>) {
        self.operands = operands.iter().map(|&operand| operand.to_owned()).collect();
        let (mut paths, names): (Vec<&str>, Vec<&str>) =
            operands.into_iter().partition(|operand| is_path(operand));
        self.filters
            .extend(names.into_iter().map(|name| format!("={name}")));
        if paths.is_empty() {
            paths.push(".");
        }
        for place in paths {
            let mut target = target(&self.folder, place);
            if self.program == "go" && !place.ends_with("...") {
                target.push_str("/.");
            }
            self.targets.push(target);
        }
    }

    /// The values that the command gives to any of these filters.
    pub fn values_of(&self, options: &str) -> Vec<&str> {
        let filters = self
            .filters
            .iter()
            .filter_map(|filter| filter.split_once('='));
        filters
            .filter(|(name, _)| has(options, name))
            .map(|(_, value)| value)
            .collect()
    }

    pub fn has_filter(&self, options: &str) -> bool {
        let mut names = self
            .filters
            .iter()
            .filter_map(|filter| filter.split('=').next());
        names.any(|name| has(options, name))
    }

    /// Whether an option may take the run to packages outside its folder.
    pub fn is_widened(&self) -> bool {
        !self.widening.is_empty()
    }

    fn covers(&self, other: &Self) -> bool {
        other.targets.iter().all(|target| self.holds_target(target))
            && self
                .filters
                .iter()
                .all(|filter| other.filters.contains(filter))
    }

    fn holds_target(&self, target: &str) -> bool {
        self.targets.iter().any(|own| holds(own, target))
    }

    /// Like [`Self::covers`], with the benefit of the doubt.
    fn may_cover(&self, other: &Self) -> bool {
        let other_picks = other.picks();
        other
            .targets
            .iter()
            .all(|target| self.may_hold_target(target, &other_picks))
            && self
                .picks()
                .iter()
                .all(|pick| other.is_narrowed_by(pick, &other_picks))
    }

    /// `picks` are those of the run that `target` belongs to.
    fn may_hold_target(&self, target: &str, picks: &[String]) -> bool {
        path::is_absolute(target)
            || self.targets.iter().any(|own| {
                holds(own, target)
                    || own
                        .strip_suffix("src")
                        .is_some_and(|top| top.trim_end_matches('/') == target)
                    || picks.iter().any(|pick| pick == path::file_name(own))
            })
    }

    /// Whether this run, whose picks are `own_picks`, already kept to what `pick` selects.
    fn is_narrowed_by(&self, pick: &str, own_picks: &[String]) -> bool {
        own_picks
            .iter()
            .any(|own| matches_pick(own, pick) || pick.contains(&format!("{own} or ")))
            || self
                .targets
                .iter()
                .any(|target| matches_pick(&target.to_lowercase(), pick))
            || self.program == pick
    }

    /// What narrows the run: the values of filters, and words such as the `unit` of `test:unit`.
    fn picks(&self) -> Vec<String> {
        let values = self.filters.iter().map(|filter| {
            filter
                .split_once('=')
                .map_or(filter.as_str(), |(_, value)| value)
        });
        let qualified = self
            .verbs
            .iter()
            .filter(|verb| self.opaque && tasks::words(verb).len() > 1);
        let words = qualified
            .flat_map(|verb| tasks::words(verb))
            .filter(|word| !has(WHOLE, word));
        values
            .map(|value| path::file_name(value).to_lowercase())
            .chain(words)
            .collect()
    }

    fn is_umbrella(&self) -> bool {
        self.opaque
            && (self.verbs.iter().any(|verb| has(UMBRELLAS, verb))
                || has(UMBRELLAS, self.program.trim_end_matches(".sh")))
    }

    /// Whether the name of this task or script leaves open which kinds of check it runs. `lint`
    /// does not.
    pub fn hides_its_checks(&self) -> bool {
        has(RUN_ANY_CHECK, &self.program)
            || self.opaque
                && (self.verbs.is_empty() && self.may_be_a_checker()
                    || !self.verbs.iter().all(|verb| names_one_kind_of_check(verb)))
    }

    /// A shell script may start anything, and an unknown program may be a linter. `seed.py` is
    /// neither.
    fn may_be_a_checker(&self) -> bool {
        has(SCRIPT_EXTENSIONS, &path::extension(&self.program))
            || !self.program.contains('.') && !self.is_by_path
            || tasks::kind_by_name(&self.program).is_some()
    }

    /// Whether the command names the files, folders or packages to work on, and they are not all of
    /// the project.
    pub fn is_narrowed(&self) -> bool {
        let picks_a_package = self.filters.iter().any(|filter| {
            filter.starts_with("--package=") || self.opaque && filter.starts_with("--filter=")
        });
        picks_a_package || !self.operands.is_empty() && !self.holds_target("")
    }

    /// Whether a runner was told to run only some tests, by a name or a file.
    pub fn is_selection(&self) -> bool {
        let is_one_file = self.targets.len() == 1 && self.names_only_test_files();
        let is_by_name = self.filters.iter().any(|filter| {
            NAME_FILTERS.iter().any(|flag| filter.starts_with(flag)) && !filter.contains("not ")
        });
        !self.opaque && (is_one_file || is_by_name)
    }

    pub fn names_only_test_files(&self) -> bool {
        !self.opaque
            && !self.targets.is_empty()
            && self.targets.iter().all(|target| {
                target.contains("::")
                    || file_kind::is_test(target) && !path::extension(target).is_empty()
                    || path::file_name(target).starts_with("test_")
            })
    }

    /// `api/test.sh` is not `web/test.sh`.
    fn is_another_script_than(&self, other: &Self) -> bool {
        self.program == other.program
            && self.script.is_some()
            && other.script.is_some()
            && self.script != other.script
    }

    pub(super) fn is_all_of(&self, check: &Self) -> bool {
        // Another folder has another task of that name and other settings, even the folder above.
        let same_place = !(self.opaque || check.is_nested) || self.targets == check.targets;
        self.program == check.program
            && !self.is_another_script_than(check)
            && check.verbs.iter().all(|verb| self.verbs.contains(verb))
            && check
                .widening
                .iter()
                .all(|option| self.widening.contains(option))
            && same_place
            && self.covers(check)
    }
}

/// The value of `option`, attached with `=` or taken from the arguments after it. Empty if it has
/// none.
fn take_value<'a>(
    option: &'a str,
    rest: &mut Peekable<impl Iterator<Item = &'a str>>,
    verbs: Args,
) -> &'a str {
    if let Some((_, value)) = option.split_once('=') {
        return value;
    }
    rest.next_if(|next| !next.starts_with('-') && !verbs.contains(next))
        .unwrap_or_default()
}

fn is_path(operand: &str) -> bool {
    operand.contains(['/', '.']) && !operand.contains('=')
        || has("tests test spec src lib app", operand)
}

/// Whether `name` holds the pick, or one of its alternatives as in `add|remove`.
fn matches_pick(name: &str, pick: &str) -> bool {
    !name.is_empty()
        && !pick.is_empty()
        && (name.contains(pick) || pick.split('|').any(|choice| name.contains(choice)))
}

fn names_one_kind_of_check(task: &str) -> bool {
    match tasks::kind_by_name(task) {
        // The "check" of `types:check` is only its verb.
        Some(RunKind::TypeCheck) if task.ends_with("check") => true,
        Some(_) => !tasks::words(task).iter().any(|word| has(UMBRELLAS, word)),
        None => false,
    }
}

/// Whether the file is among the files and folders that the run was given, if it was given any.
pub fn is_in_scope(run: &Run, file: &str) -> bool {
    let scope = RunScope::of(&run.command, &run.dir);
    scope.operands.is_empty() || scope.holds_target(file)
}

/// A project file stands for its folder.
fn target(dir: &str, place: &str) -> String {
    let whole = path::join(dir, place.trim_end_matches("..."));
    let is_project = has("csproj fsproj sln slnx", &path::extension(&whole))
        || has("Cargo.toml tsconfig.json pom.xml", path::file_name(&whole));
    if is_project {
        path::parent(&whole).to_owned()
    } else {
        whole
    }
}

/// Whether running `own` runs `target`. A project's one folder of tests is as good as the project.
fn holds(own: &str, target: &str) -> bool {
    let is_suite = path::extension(own) != "py"
        && file_kind::is_test(&format!("{}/x", path::file_name(own)))
        && !has("e2e fixtures", path::file_name(own));
    !path::is_absolute(target) && path::is_below(target, own)
        || own == target
        || target
            .strip_prefix(own)
            .is_some_and(|rest| rest.starts_with("::") || rest.starts_with(['.', ':']))
        || is_suite && path::parent(own) == target
}

/// Whether `later` is the same check as `earlier` or a wider one, so that its pass settles the
/// other's failure.
pub fn supersedes(later: &Run, earlier: &Run) -> bool {
    use RunKind::{Build, Lint, Test, TypeCheck, Verifier};
    if later.command == earlier.command && later.dir == earlier.dir {
        return true;
    }
    if let Some((new, old)) = later.facts().stage.zip(earlier.facts().stage) {
        // YAxUnit and Vanessa hold different tests.
        return new == old && (new != Stage::Tests || is_yaxunit(later) == is_yaxunit(earlier));
    }
    let new = RunScope::of(&later.command, &later.dir);
    let old = RunScope::of(&earlier.command, &earlier.dir);
    if new.is_another_script_than(&old) {
        return false;
    }
    let same_tool = new.program == old.program || are_peers(&new, &old);
    let compiles = has(
        "cargo go dotnet gradle mvn swift zig mix sbt stack cabal bazel",
        &new.program,
    ) && same_tool;
    let same_work = match (later.kind, earlier.kind) {
        (Verifier, Verifier) => return true,
        (Test, Test) | (Lint, Lint) | (Build | TypeCheck, Build | TypeCheck) => {
            same_tool || new.opaque || old.opaque
        }
        (Test, Build | TypeCheck | Lint) | (Lint, Build | TypeCheck) => {
            new.is_umbrella()
                || compiles && earlier.kind != Lint
                || same_tool && new.opaque && old.verbs.iter().all(|verb| new.verbs.contains(verb))
        }
        _ => false,
    };
    if !same_work {
        return false;
    }
    // A fixer is pointed at just the files that had findings.
    new.may_cover(&old)
        || earlier.kind == Lint && same_tool && is_fixer(later) && old.may_cover(&new)
}

fn is_yaxunit(run: &Run) -> bool {
    run.command.to_lowercase().contains("unit")
}

fn is_fixer(run: &Run) -> bool {
    split(&run.command)
        .iter()
        .any(|word| has(programs::FIXING, word))
}

/// The commands of a configured check that do its work: not its `cd`, nor the filters after it.
pub(super) fn parts(check: &str) -> Vec<ShellStep> {
    const ROOT: &str = "/project";
    let script = super::parse(check, Dialect::Posix).script;
    let (plan, _) = super::walk::walk(&script, ROOT, ROOT);
    let mut steps = plan.steps;
    if steps.iter().any(|step| step.behavior.run.is_some()) {
        steps.retain(|step| step.behavior.run.is_some());
    } else {
        steps.retain(|step| !step.behavior.dependable);
    }
    steps
}

/// Whether the step is one of the commands of `check`.
pub fn is_part_of(step: &ShellStep, check: &str) -> bool {
    let scope = RunScope::of(&step.command, &step.dir);
    parts(check).iter().any(|part| match step.behavior.run {
        Some(_) => scope.is_all_of(&RunScope::of(&part.command, &part.dir)),
        // `cargo fmt` is not `cargo fmt --check`.
        None => step.command.contains(&part.command) && step.dir == part.dir,
    })
}

/// Whether `run` can be the command that a report names. Reports leave out flags, wrappers and
/// folders.
pub fn may_be_called(run: &Run, named: &Run) -> bool {
    let ran = RunScope::of(&run.command, "");
    let reported = RunScope::of(&named.command, "");
    let is_same_tool = ran.program == reported.program || are_peers(&ran, &reported);
    let is_same_task = reported.verbs.iter().all(|verb| ran.verbs.contains(verb));
    if !is_same_tool || ran.opaque && !is_same_task {
        return false;
    }
    if !ran.opaque && run.kind != named.kind {
        return false;
    }
    named.kind != RunKind::Test
        || reported
            .operands
            .iter()
            .all(|operand| takes_in(run, operand))
}

/// Whether the run names the test file or folder `operand`, or may have run it among others.
fn takes_in(run: &Run, operand: &str) -> bool {
    let name = path::file_name(operand.trim_end_matches(['/', '.']));
    let name = name.split("::").next().unwrap_or(name);
    run.command.contains(name) || super::selection::may_have_run(run, operand)
}

fn are_peers(one: &RunScope, other: &RunScope) -> bool {
    PEERS
        .iter()
        .any(|peers| has(peers, &one.program) && has(peers, &other.program))
}
