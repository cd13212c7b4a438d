//! Which test files a run selects. What is not known counts as selected, and a filter by a test's
//! name excludes no file.

use super::args::has;
use super::expand::UNKNOWN;
use super::reach::is_in_another_language;
use super::scope::RunScope;
use super::tasks;
use crate::model::own_test::{OwnTest, TestPackage};
use crate::model::run::{Doubt, Run, RunKind};
use crate::model::{path, table};
use crate::read::file_kind;

const TABLES: &str = include_str!("selection.txt");
const RUNNERS: &[(&str, Picking)] = table::rows!(TABLES, "runners", |picking, programs| (
    programs,
    Picking::named(picking)
));
const INDIRECT: &str = table::text(TABLES, "indirect");
const WITHOUT_TESTS: &str = table::text(TABLES, "without-tests");
const WHOLE_SCRIPTS: &str = table::text(TABLES, "whole-scripts");
const DRIVERS: &str = table::text(TABLES, "drivers");

/// How a runner is told which test files to take.
#[derive(Clone, Copy, PartialEq)]
enum Picking {
    Modules,
    Paths,
    PartsOfPaths,
    GoPackages,
    Crates,
    MavenModules,
    GradleProjects,
    DotnetProjects,
    /// The program is itself one shell script of tests.
    Script,
}

impl Picking {
    const fn named(name: &str) -> Self {
        table::choose(
            name,
            &[
                ("modules", Self::Modules),
                ("paths", Self::Paths),
                ("parts", Self::PartsOfPaths),
                ("go", Self::GoPackages),
                ("crates", Self::Crates),
                ("maven", Self::MavenModules),
                ("gradle", Self::GradleProjects),
                ("dotnet", Self::DotnetProjects),
            ],
        )
    }
}

/// Whether the run can have run the tests in `file`, with whatever result.
pub fn may_have_run(run: &Run, file: &str) -> bool {
    may_hold_tests_like(run, file)
        && Selection::of(run).is_none_or(|selection| selection.takes(file, None))
}

/// As [`may_have_run`], for a test file whose package is known.
pub fn may_have_run_test(run: &Run, test: &OwnTest) -> bool {
    may_hold_tests_like(run, &test.path)
        && Selection::of(run)
            .is_none_or(|selection| selection.takes(&test.path, Some(&test.package)))
}

/// Drops each source file whose tests the run takes in wherever they are, so that nobody has to
/// look for those tests.
pub fn drop_sources_in_the_suite(run: &Run, sources: &mut Vec<&String>) {
    if sources.is_empty() {
        return;
    }
    let selection = Selection::of(run);
    sources.retain(|source| !is_whole_suite(run, selection.as_ref(), source));
}

/// Whether the run takes in the tests of a source file wherever they are.
pub fn is_whole_suite_for(run: &Run, source: &str) -> bool {
    is_whole_suite(run, Selection::of(run).as_ref(), source)
}

fn is_whole_suite(run: &Run, selection: Option<&Selection>, source: &str) -> bool {
    selection.is_none_or(|selection| selection.is_whole_for(source))
        && may_hold_tests_like(run, source)
}

/// Whether the run tries the program from outside, as a browser check does, whichever files hold
/// its tests.
pub fn drives_the_program(run: &Run) -> bool {
    let words = tasks::words(&run.command);
    run.kind == RunKind::Test && words.iter().any(|word| has(DRIVERS, word))
}

fn may_hold_tests_like(run: &Run, file: &str) -> bool {
    if matches!(run.doubt, Some(Doubt::NotStarted | Doubt::NoTests)) {
        return false;
    }
    match run.kind {
        RunKind::Build | RunKind::TypeCheck | RunKind::Lint => {
            run.includes.contains(&RunKind::Test) || may_test_unseen(run)
        }
        RunKind::Test => !is_in_another_language(run, file),
        _ => true,
    }
}

/// `make ci` and `gradle build` may run the tests without a word. `mvn compile` does not.
fn may_test_unseen(run: &Run) -> bool {
    run.facts().is_umbrella
        && !run.is_harness_check()
        && !tasks::words(&run.command)
            .iter()
            .any(|word| has(WITHOUT_TESTS, word))
}

/// What a known runner was told to take.
struct Selection {
    scope: RunScope,
    picking: Picking,
    /// The workspace's packages that the command names, by a name or a folder.
    packages: Vec<String>,
}

impl Selection {
    /// `None` if the command does not tell.
    fn of(run: &Run) -> Option<Self> {
        if run.kind != RunKind::Test {
            return None;
        }
        let scope = RunScope::of(&run.command, &run.dir);
        let row = RUNNERS.iter().find(|row| has(row.0, &scope.program));
        let picking = match row {
            Some((_, picking)) => *picking,
            None if is_one_test_script(&scope.program) => Picking::Script,
            None => return None,
        };
        let is_indirect = run.command.split(' ').any(|word| has(INDIRECT, word));
        if is_indirect
            || path::is_absolute(&scope.folder)
            || scope.operands.iter().any(|operand| is_vague(operand))
        {
            return None;
        }
        let packages = named_packages(&scope, picking, &run.command);
        if packages
            .iter()
            .any(|name| is_vague(name) || name.contains("...") || name.contains(['!', '[']))
        {
            return None;
        }
        Some(Self {
            scope,
            picking,
            packages,
        })
    }

    fn takes(&self, file: &str, package: Option<&TestPackage>) -> bool {
        if package.is_some_and(|package| !self.takes_package(file, package)) {
            return false;
        }
        let RunScope {
            folder, operands, ..
        } = &self.scope;
        let mut picks = operands.iter();
        match self.picking {
            Picking::Script => path::file_name(file).eq_ignore_ascii_case(&self.scope.program),
            Picking::Crates => self.takes_cargo_target(file),
            Picking::MavenModules | Picking::GradleProjects => true,
            Picking::PartsOfPaths => {
                !self.names_paths() || picks.any(|part| holds_part(file, part))
            }
            Picking::GoPackages if operands.is_empty() => path::parent(file) == folder,
            Picking::GoPackages => picks.any(|pick| is_in_go_package(file, folder, pick)),
            Picking::DotnetProjects if !self.names_paths() => true,
            Picking::DotnetProjects => self
                .scope
                .targets
                .iter()
                .any(|project| path::is_below(file, project)),
            Picking::Modules | Picking::Paths if !self.names_paths() => {
                path::is_below(file, folder)
            }
            Picking::Modules => picks.any(|module| is_in_module(file, folder, module)),
            Picking::Paths => picks.any(|pick| is_in_target(file, &path::join(folder, pick))),
        }
    }

    /// Whether the operands pick tests by their files. An operand may also be the value of an
    /// option that we do not know, as in `node --import ./setup.js --test`.
    fn names_paths(&self) -> bool {
        let mut operands = self.scope.operands.iter();
        match self.picking {
            Picking::Modules | Picking::GoPackages => !self.scope.operands.is_empty(),
            Picking::DotnetProjects => {
                operands.any(|operand| operand.ends_with("proj") || is_folder(operand))
            }
            Picking::PartsOfPaths => {
                self.scope
                    .operands
                    .iter()
                    .any(|operand| names_tests(operand))
                    && operands.all(|operand| {
                        operand.contains(['/', '.']) || self.packages.contains(operand)
                    })
            }
            Picking::Paths => operands.any(|operand| names_tests(operand)),
            _ => false,
        }
    }

    fn takes_package(&self, file: &str, package: &TestPackage) -> bool {
        let folder = &self.scope.folder;
        if !self.packages.is_empty() {
            let mut names = self.packages.iter();
            return names.any(|name| self.is_package_called(file, package, name));
        }
        // Started in a folder without a manifest, a runner takes the package above it.
        self.scope.is_widened()
            || self.names_paths()
            || self.picking == Picking::Script
            || path::is_below(file, folder)
            || path::is_below(folder, &package.folder)
    }

    fn is_package_called(&self, file: &str, package: &TestPackage, name: &str) -> bool {
        if self.picking == Picking::GradleProjects {
            return path::parent(file).split('/').any(|folder| folder == name);
        }
        let bare_name = name.trim_start_matches(':');
        package.name.is_empty()
            || package.name == bare_name
            || path::file_name(&package.name) == bare_name
            || path::file_name(&package.folder) == bare_name
            || path::is_below(file, &path::join(&self.scope.folder, name))
    }

    /// `--lib` leaves out a crate's folder `tests`, and `--test NAME` all but one entry of that
    /// folder.
    fn takes_cargo_target(&self, file: &str) -> bool {
        let targets = self.scope.values_of("--test");
        let takes_sources = self.scope.has_filter("--lib --bins --bin");
        if targets.is_empty() && !takes_sources {
            return true;
        }
        let parts: Vec<&str> = file.trim_end_matches(".rs").split('/').collect();
        if parts.contains(&"src") {
            return takes_sources;
        }
        // A manifest may give a target any name, but then the target is seldom one file in `tests`.
        let is_one_file = path::file_name(path::parent(file)) == "tests";
        targets
            .iter()
            .any(|target| !is_one_file || parts.contains(target) || is_vague(target))
    }

    fn is_whole_for(&self, source: &str) -> bool {
        let RunScope {
            folder, operands, ..
        } = &self.scope;
        match self.picking {
            Picking::GoPackages => self.takes(source, None),
            Picking::Script => false,
            _ if !self.packages.is_empty() || !path::is_below(source, folder) => false,
            Picking::Crates => !self.scope.has_filter("--lib --bins --bin --test"),
            _ => {
                !self.names_paths()
                    || operands
                        .iter()
                        .any(|operand| path::join(folder, operand) == *folder)
            }
        }
    }
}

fn named_packages(scope: &RunScope, picking: Picking, command: &str) -> Vec<String> {
    let names = match picking {
        Picking::Crates => scope.values_of("--package"),
        Picking::MavenModules => scope.values_of("-pl --projects"),
        Picking::PartsOfPaths => {
            let mut names = scope.values_of("--filter -F");
            let after = command.strip_prefix("yarn workspace ");
            names.extend(after.and_then(|rest| rest.split(' ').next()));
            names
        }
        // A task without a project, as the `test` of `gradle test`, is run in every project.
        Picking::GradleProjects => {
            let projects = scope.verbs.iter().map(|task| task.rsplit(':').nth(1));
            let projects: Option<Vec<&str>> = projects.collect();
            projects.unwrap_or_default()
        }
        _ => Vec::new(),
    };
    let names = names.into_iter().flat_map(|list| list.split(','));
    names
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

fn is_vague(operand: &str) -> bool {
    operand.contains(['*', '$', '|', '{', '(', '\\', UNKNOWN]) || path::is_absolute(operand)
}

fn names_tests(operand: &str) -> bool {
    let place = without_place(operand);
    is_folder(place) || file_kind::is_test(place) || file_kind::is_test(&format!("{place}.x"))
}

fn is_folder(operand: &str) -> bool {
    operand.contains('/') && path::extension(operand).is_empty()
}

/// `test_cart.sh` is, and `test_all.sh` may start any other.
fn is_one_test_script(program: &str) -> bool {
    let Some(name) = program.strip_suffix(".sh") else {
        return false;
    };
    let subject = name.strip_prefix("test_").or(name.strip_suffix("_test"));
    subject.is_some_and(|subject| !subject.split('_').any(|word| has(WHOLE_SCRIPTS, word)))
}

/// A package is given as `./cart`, as `./cart/...`, by one of its files, or by its import path.
fn is_in_go_package(file: &str, folder: &str, operand: &str) -> bool {
    let package = path::parent(file);
    if operand.ends_with(".go") {
        return path::parent(&path::join(folder, operand)) == package;
    }
    if !operand.starts_with('.') {
        let may_be_the_module = operand.ends_with("...") || package == folder;
        return may_be_the_module || path::file_name(operand) == path::file_name(package);
    }
    match operand.strip_suffix("...") {
        Some(tree) => path::is_below(file, &path::join(folder, tree)),
        None => package == path::join(folder, operand),
    }
}

/// `tests.test_calc.Sums.test_add` selects `tests/test_calc.py`, and so does `tests`.
fn is_in_module(file: &str, folder: &str, module: &str) -> bool {
    if is_in_target(file, &path::join(folder, module)) {
        return true;
    }
    // The module may be found through a path that the command does not show.
    let stem = format!("/{}/", file.trim_end_matches(".py"));
    let mut prefix = "/".to_owned();
    for part in module.split('.') {
        prefix = format!("{prefix}{part}/");
        if stem.ends_with(&prefix) {
            return true;
        }
    }
    stem.contains(&prefix)
}

fn is_in_target(file: &str, target: &str) -> bool {
    path::is_below(file, without_place(target))
}

fn holds_part(file: &str, part: &str) -> bool {
    let part = without_place(part).trim_start_matches(['.', '/']);
    file.to_lowercase().contains(&part.to_lowercase())
}

/// Without the `::test_add` or `:12` that picks a test within the file.
fn without_place(target: &str) -> &str {
    target.split([':', '[']).next().unwrap_or(target)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::run::Outcome;

    fn run(line: &str) -> Run {
        let (dir, command) = line.split_once("> ").unwrap_or(("", line));
        Run {
            dir: dir.to_owned(),
            ..Run::new(command, RunKind::Test, Outcome::Passed)
        }
    }

    #[test]
    fn a_run_selects_a_file_unless_its_paths_modules_or_language_leave_the_file_out() {
        for (command, file, expected) in [
            ("pytest -q", "tests/test_a.py", true),
            ("pytest -k other", "tests/test_a.py", true),
            ("pytest tests/test_a.py::test_x", "tests/test_a.py", true),
            ("pytest tests/test_b.py", "tests/test_a.py", false),
            ("pytest tests/test_*.py", "tests/test_a.py", true),
            ("pytest", "web/a.test.ts", false),
            ("python -m unittest test_a", "test_a.py", true),
            (
                "python -m unittest tests.test_a.Sums.test_x",
                "tests/test_a.py",
                true,
            ),
            (
                "python -m unittest tests/test_a.py",
                "tests/test_a.py",
                true,
            ),
            ("python -m unittest test_b", "test_a.py", false),
            ("python -m unittest discover -s api", "web/test_a.py", false),
            ("go test ./cart", "cart/a_test.go", true),
            ("go test .", "a_test.go", true),
            ("go test ./cart", "cart/tax/a_test.go", false),
            ("go test ./cart/...", "cart/tax/a_test.go", true),
            ("vitest run cart.test", "web/cart.test.ts", true),
            ("vitest run web/menu.test.ts", "web/cart.test.ts", false),
            ("npm test", "web/cart.test.ts", true),
            ("make test", "web/cart.test.ts", true),
            ("rspec spec/a_spec.rb:12", "spec/a_spec.rb", true),
            ("go test example.com/shop/cart", "cart/a_test.go", true),
            ("go test example.com/shop/tax", "cart/a_test.go", false),
            ("pytest tests/test_b.py api", "api/test_a.py", true),
            ("jest --findRelatedTests src/b/", "a.test.js", true),
            ("node --import ./setup.js --test", "a.test.js", true),
            ("cargo test --lib", "tests/a.rs", false),
            ("cargo test --test a", "tests/a.rs", true),
            ("cargo test --test a", "src/a.rs", false),
            ("cargo test -- --test fee", "tests/a.rs", true),
            ("cargo test fee", "src/a.rs", true),
            (
                "dotnet test Api.Tests/Api.Tests.csproj",
                "B/ATests.cs",
                false,
            ),
            ("dotnet test src/Shop.sln", "B/ATests.cs", true),
            ("sh test_b.sh", "test_a.sh", false),
            ("sh test_all.sh", "test_a.sh", true),
        ] {
            assert_eq!(may_have_run(&run(command), file), expected, "{command}");
        }
    }

    #[test]
    fn a_run_of_other_packages_leaves_a_test_out() {
        for (command, file, expected) in [
            ("cargo test -p shop-core", "a.rs", true),
            ("cargo test -p web", "a.rs", false),
            ("libs/web> cargo test", "a.rs", false),
            ("libs/web> cargo test --workspace", "a.rs", true),
            ("pnpm --filter shop-core test", "a.test.ts", true),
            ("pnpm --filter ./libs/core test", "a.test.ts", true),
            ("pnpm --filter web test", "a.test.ts", false),
            ("pnpm --filter web... test", "a.test.ts", true),
            ("pnpm -F web exec vitest run", "a.test.ts", false),
            ("npm test -w web", "a.test.ts", false),
            ("yarn workspace web test", "a.test.ts", false),
            ("yarn workspace shop-core test", "a.test.ts", true),
            ("libs/web> npm test", "a.test.ts", false),
            ("libs/core/src> npm test", "a.test.ts", true),
            ("libs/web> make test", "a.test.ts", true),
            ("mvn test -pl libs/web,libs/core", "ATest.java", true),
            ("mvn test -pl :web", "ATest.java", false),
            ("mvn test -pl :web -am", "ATest.java", true),
            ("./gradlew :libs:core:test", "ATest.java", true),
            ("./gradlew :libs:web:test", "ATest.java", false),
            ("./gradlew test --tests BTest", "ATest.java", true),
        ] {
            let test = OwnTest {
                path: format!("libs/core/{file}"),
                package: TestPackage {
                    folder: "libs/core".to_owned(),
                    name: "shop-core".to_owned(),
                },
                ..OwnTest::default()
            };
            assert_eq!(
                may_have_run_test(&run(command), &test),
                expected,
                "{command}"
            );
        }
    }

    #[test]
    fn a_whole_suite_is_known_from_its_command_alone() {
        for (command, source, expected) in [
            ("pytest -q -k cart", "src/a.py", true),
            ("pytest tests/test_a.py", "src/a.py", false),
            ("python -m unittest test_a", "src/a.py", false),
            ("pytest", "web/a.ts", false),
            ("make test", "web/a.ts", true),
            ("web> npm test", "web/a.ts", true),
            ("api> npm test", "web/a.ts", false),
            ("go test ./...", "cart/a.go", true),
            ("cargo test", "src/a.rs", true),
        ] {
            assert_eq!(
                is_whole_suite_for(&run(command), source),
                expected,
                "{command}"
            );
        }
    }
}
