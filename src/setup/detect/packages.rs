//! A project's checks: those of its root, and one set for each package that those do not reach.

use std::collections::BTreeSet;

use harness_core::model::path;
use harness_core::model::settings::Check;
use harness_core::read::shell::has;

use super::{Detected, ProjectSurvey, ci, tasks};

const MANIFESTS: &str = "Cargo.toml Gemfile Package.swift build.gradle build.gradle.kts composer.json go.mod main.tf mix.exs package.json pom.xml pyproject.toml setup.py";
/// The root's lock files count for its packages too.
const LOCK_FILES: &str = "bun.lock bun.lockb pdm.lock pnpm-lock.yaml poetry.lock uv.lock yarn.lock";
const NOT_PACKAGES: &str = "bench benches benchmarks demo demos doc docs example examples _examples fixture fixtures fuzz playground samples template templates test testdata tests";
const MAX_DEPTH: usize = 3;
const MAX_PACKAGES: usize = 30;
/// With more packages than this, each gets only its main check.
const FEW_PACKAGES: usize = 4;

/// `paths` are the project's files, the shallowest first.
pub fn checks(
    paths: &[String],
    workflows: &[String],
    read: &dyn Fn(&str) -> Option<String>,
    exists: &dyn Fn(&str) -> bool,
) -> Vec<Detected> {
    let project = ProjectTree {
        paths,
        ci_commands: workflows
            .iter()
            .flat_map(|workflow| ci::commands(workflow))
            .collect(),
        read,
        exists,
    };
    let mut checks = project.checks_in("");
    let packages: BTreeSet<&str> = paths
        .iter()
        .filter(|file| is_package_manifest(file) && !is_tested_from_root(file, paths, &checks))
        .map(|file| path::parent(file))
        .collect();
    let mut tested: Vec<&str> = Vec::new();
    for dir in packages.iter().take(MAX_PACKAGES) {
        if tested.iter().any(|outer| path::is_below(dir, outer)) {
            continue;
        }
        let mut own = project.checks_in(dir);
        if own.iter().any(|check| check.required) {
            tested.push(dir);
        }
        if packages.len() > FEW_PACKAGES {
            own.truncate(1);
        }
        checks.extend(own.into_iter().map(|check| seen_from_root(check, dir)));
    }
    checks
}

struct ProjectTree<'a> {
    paths: &'a [String],
    /// Each command's folder and its line.
    ci_commands: Vec<(String, String)>,
    read: &'a dyn Fn(&str) -> Option<String>,
    exists: &'a dyn Fn(&str) -> bool,
}

impl ProjectTree<'_> {
    /// The checks of a folder, as if the folder were a project of its own.
    fn checks_in(&self, dir: &str) -> Vec<Detected> {
        let mut tasks = Vec::new();
        for (file, runner) in tasks::FILES {
            if let Some(text) = (self.read)(&path::join(dir, file)) {
                tasks.extend(tasks::parse(*runner, &text));
            }
        }
        let ci: Vec<String> = self
            .ci_commands
            .iter()
            .filter(|(place, _)| place == dir)
            .map(|(_, line)| line.clone())
            .collect();
        let paths: Vec<String> = self
            .paths
            .iter()
            .filter_map(|file| path_in_package(file, dir))
            .map(str::to_owned)
            .collect();
        super::checks(&ProjectSurvey {
            paths: &paths,
            read: &|file| (self.read)(&path::join(dir, file)),
            exists: &|file| (self.exists)(&path::join(dir, file)),
            tasks: &tasks,
            ci: &ci,
        })
    }
}

fn path_in_package<'a>(file: &'a str, dir: &str) -> Option<&'a str> {
    if dir.is_empty() || has(LOCK_FILES, file) {
        return Some(file);
    }
    file.strip_prefix(dir)?.strip_prefix('/')
}

fn is_package_manifest(file: &str) -> bool {
    let mut folders = path::parent(file).split('/');
    has(MANIFESTS, path::file_name(file))
        && file.contains('/')
        && folders.clone().count() <= MAX_DEPTH
        && !folders.any(|name| has(NOT_PACKAGES, name))
}

/// A workspace's own command runs its members' tests, but Go's and Terraform's stop at each module.
fn is_tested_from_root(manifest: &str, paths: &[String], root_checks: &[Detected]) -> bool {
    let name = path::file_name(manifest);
    if has("go.mod main.tf", name) || !paths.iter().any(|top| top == name) {
        return false;
    }
    // The globs of a Python check cover source files only, not the manifest.
    let sample = if has("pyproject.toml setup.py", name) {
        "a.py"
    } else {
        name
    };
    root_checks
        .iter()
        .filter(|detected| detected.required)
        .any(|detected| {
            let check = Check {
                paths: detected.paths.clone(),
                ..Check::default()
            };
            check.covers(sample)
        })
}

/// Puts a package's folder into the name and the paths of its check.
fn seen_from_root(check: Detected, dir: &str) -> Detected {
    let mut paths: Vec<String> = check
        .paths
        .iter()
        .map(|glob| format!("{dir}/{glob}"))
        .collect();
    if paths.is_empty() {
        paths.push(format!("{dir}/**"));
    }
    Detected {
        name: format!("{}-{}", dir.replace('/', "-"), check.name),
        paths,
        dir: dir.to_owned(),
        ..check
    }
}
