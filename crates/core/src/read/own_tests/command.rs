//! The command that runs just some test files, as it can be started on this machine.

use super::layout::{TestLayout, build_tag, without_extension};
use super::runner::{Operands, TestRunner};
use super::{ProjectFiles, folders_above};
use crate::model::own_test::OwnTest;
use crate::model::path;
use crate::model::run::{Outcome, Run, RunKind};

/// A longer list of files gives way to their folders.
const MAX_OPERAND_CHARS: usize = 300;

/// Runs the first of the tests, and those of the others that one command can take with it. `known`
/// are test commands that work in this project, the best first: one of them may show how the runner
/// is started here.
pub fn narrowed_run(tests: &[OwnTest], known: &[Run], files: &impl ProjectFiles) -> Option<Run> {
    let first = tests.first()?;
    let language = TestLayout::of_file(&first.path)?.language;
    let fitting = TestRunner::fitting(language, first, files);
    let (runner, folder, start) =
        start_from_known_run(&fitting, first, known, files).or_else(|| {
            fitting
                .iter()
                .find_map(|it| start_from_project_files(it, first, files))
        })?;
    let operands = operands(runner.operands, &together(tests, first, language), &folder);
    let operands = shlex::try_join(operands.iter().map(String::as_str)).ok()?;
    let text = files.text(&first.path).unwrap_or_default();
    let command = match build_tag(&text) {
        Some(tag) => format!("{start} -tags {tag} {operands}"),
        None => format!("{start} {operands}"),
    };
    Some(Run {
        dir: folder,
        ..Run::new(command.trim_end(), RunKind::Test, Outcome::Unknown)
    })
}

/// A known command, taken apart so that it can be given other tests.
pub struct NarrowedCommand {
    pub program: &'static str,
    /// The command up to the tests.
    pub start: String,
    pub operands: Vec<String>,
    /// The test files that it runs.
    pub files: Vec<String>,
}

/// As [`narrowed_run`], but only with the runner that `known` starts, and started in the same way.
pub fn narrowed_like(
    tests: &[OwnTest],
    known: &Run,
    files: &impl ProjectFiles,
) -> Option<NarrowedCommand> {
    let first = tests.first()?;
    let language = TestLayout::of_file(&first.path)?.language;
    if !TestRunner::is_any_started_by(&known.command, language) {
        return None;
    }
    let fitting = TestRunner::fitting(language, first, files);
    let (runner, folder, start) =
        start_from_known_run(&fitting, first, std::slice::from_ref(known), files)?;
    let together = together(tests, first, language);
    Some(NarrowedCommand {
        program: runner.program,
        start,
        operands: operands(runner.operands, &together, &folder),
        files: together.iter().map(|test| test.path.clone()).collect(),
    })
}

/// The tests that one command can take with `first`.
fn together<'a>(tests: &'a [OwnTest], first: &OwnTest, language: &str) -> Vec<&'a OwnTest> {
    let mut together: Vec<&OwnTest> = tests.iter().collect();
    together.retain(|test| {
        test.package == first.package
            && TestLayout::of_file(&test.path).is_some_and(|it| it.language == language)
    });
    together
}

/// A runner, the folder to start it in, and the command up to the tests.
type Start = (&'static TestRunner, String, String);

fn start_from_known_run(
    fitting: &[&'static TestRunner],
    test: &OwnTest,
    known: &[Run],
    files: &impl ProjectFiles,
) -> Option<Start> {
    for run in known {
        for &runner in fitting {
            if run.dir == working_folder(runner, test, files)
                && let Some(start) = runner.start_in(&run.command)
                && !misses_the_environment(run, runner, files)
            {
                // The variables of a recorded run are masked.
                let variables = if run.variables.contains("***") {
                    ""
                } else {
                    &run.variables
                };
                let start = format!("{variables} {start}").trim_start().to_owned();
                return Some((runner, run.dir.clone(), start));
            }
        }
    }
    None
}

/// A setting that says `pytest` counts on a virtual environment that the agent's shell may not have
/// entered.
fn misses_the_environment(run: &Run, runner: &TestRunner, files: &impl ProjectFiles) -> bool {
    run.outcome != Outcome::Passed
        && runner.is_taken_from_the_path(&run.command)
        && runner
            .start_at(&run.dir, files)
            .is_some_and(|start| !runner.is_taken_from_the_path(&start))
}

fn start_from_project_files(
    runner: &'static TestRunner,
    test: &OwnTest,
    files: &impl ProjectFiles,
) -> Option<Start> {
    let folder = working_folder(runner, test, files);
    let start = runner.start_at(&folder, files)?;
    Some((runner, folder, start))
}

/// A build of several projects is started at its top, and any other runner in the test's package.
fn working_folder(runner: &TestRunner, test: &OwnTest, files: &impl ProjectFiles) -> String {
    let tops: &[&str] = match runner.operands {
        Operands::Maven => &["pom.xml"],
        Operands::Gradle => &["settings.gradle", "settings.gradle.kts"],
        Operands::Dotnet => return String::new(),
        _ => &[],
    };
    let above = folders_above(&test.package.folder);
    let top = above.filter(|folder| tops.iter().any(|name| files.has(&path::join(folder, name))));
    top.last().unwrap_or(&test.package.folder).to_owned()
}

fn operands(kind: Operands, tests: &[&OwnTest], folder: &str) -> Vec<String> {
    let paths: Vec<&str> = tests.iter().map(|test| below(folder, &test.path)).collect();
    let package = tests
        .first()
        .map_or("", |test| below(folder, &test.package.folder));
    let classes: Vec<&str> = paths
        .iter()
        .map(|file| without_extension(path::file_name(file)))
        .collect();
    let mut words: Vec<String> = Vec::new();
    match kind {
        Operands::Crate => {}
        Operands::File => words.extend(paths.first().map(|&file| file.to_owned())),
        Operands::Files => words = shortened(&paths),
        Operands::Modules => {
            let modules = shortened(&paths).into_iter();
            words.extend(modules.map(|file| file.trim_end_matches(".py").replace('/', ".")));
        }
        Operands::Packages => {
            let packages = distinct_parents(&paths).into_iter();
            words.extend(packages.map(|it| format!("./{it}").trim_end_matches('/').to_owned()));
        }
        Operands::Maven => {
            if !package.is_empty() {
                // The modules that this one needs are built too, and have none of its tests.
                let reactor = [
                    "-pl",
                    package,
                    "-am",
                    "-Dsurefire.failIfNoSpecifiedTests=false",
                ];
                words.extend(reactor.map(str::to_owned));
            }
            words.push(format!("-Dtest={}", classes.join(",")));
        }
        Operands::Gradle => {
            let task = path::join(package, "test").replace('/', ":");
            words.push(format!(":{task}"));
            for class in classes {
                words.extend(["--tests".to_owned(), class.to_owned()]);
            }
        }
        Operands::Dotnet => {
            words.push(format!("./{package}"));
            words.extend(["--filter".to_owned(), classes.join("|")]);
        }
        Operands::Swift => words.extend(["--filter".to_owned(), classes.join("|")]),
    }
    words
}

/// The files, or else the deepest folders that hold them all and make a short line.
fn shortened(files: &[&str]) -> Vec<String> {
    let mut places = files.to_vec();
    while places.len() > 1 && places.join(" ").len() > MAX_OPERAND_CHARS {
        let deepest = places.iter().map(|it| it.matches('/').count()).max();
        for place in &mut places {
            if Some(place.matches('/').count()) == deepest {
                *place = path::parent(place);
            }
        }
        places.sort_unstable();
        places.dedup_by(|inner, outer| path::is_below(inner, outer));
    }
    places.retain(|place| !place.is_empty());
    places.into_iter().map(str::to_owned).collect()
}

fn distinct_parents<'a>(files: &[&'a str]) -> Vec<&'a str> {
    let mut folders: Vec<&str> = files.iter().map(|file| path::parent(file)).collect();
    folders.sort_unstable();
    folders.dedup();
    folders
}

fn below<'a>(folder: &str, place: &'a str) -> &'a str {
    place
        .strip_prefix(folder)
        .map_or(place, |rest| rest.trim_start_matches('/'))
}
