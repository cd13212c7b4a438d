//! The impact report: what will change, whom that concerns, and what to be careful with.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use harness_core::model::{path, text};
use harness_core::order;
use serde::Serialize;

use super::module::{self, ProjectModule};
use super::outline;
use super::rank::{self, Commit, FileCategory, Ranked};
use super::terms::{self, SearchTerms};
use crate::planning::flow::work_type::WorkType;

const FILES_SHOWN: usize = 8;
const TESTS_SHOWN: usize = 3;
const LIST_LENGTH: usize = 5;
/// A file that scores less than this share of the best one is noise.
const WORTH_SHOWING: f64 = 0.25;
/// Interfaces and imports are read from files that score this share of the best one.
const LIKELY: f64 = 0.7;
const HOT_DAYS: i64 = 30;
const HOT_ABOVE_COMMITS: usize = 5;

#[derive(Debug, Default, Serialize)]
pub struct Impact {
    /// Likeliest first.
    pub files: Vec<ImpactedFile>,
    pub interfaces: Vec<Interface>,
    pub read_only: Vec<ImpactedFile>,
    pub tests: Vec<ImpactedFile>,
    pub hot_files: Vec<HotFile>,
    pub risks: Vec<String>,
    /// The last commits to the files to change.
    pub history: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ImpactedFile {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Serialize)]
pub struct Interface {
    /// A package's folder, or a file.
    pub path: String,
    /// The names that the requirement seems to be about. For a package this may be none.
    pub names: Vec<String>,
    pub owners: Vec<String>,
    pub callers: Vec<String>,
    /// It is in a shared package, so changing it needs the owner's consent.
    pub shared: bool,
}

#[derive(Debug, Serialize)]
pub struct HotFile {
    pub path: String,
    /// In the last 30 days.
    pub commits: usize,
}

/// The ranked files that lie in the chosen modules or in a shared package. Choosing none leaves
/// all.
pub fn within(
    ranked: &[Ranked],
    modules: &[ProjectModule],
    chosen: &[ProjectModule],
) -> Vec<Ranked> {
    ranked
        .iter()
        .filter(|file| is_in_scope(&file.path, modules, chosen))
        .cloned()
        .collect()
}

fn is_in_scope(file: &str, modules: &[ProjectModule], chosen: &[ProjectModule]) -> bool {
    if chosen.is_empty() {
        return true;
    }
    let holder = module::holding(modules, file);
    // A file of a nested module does not belong to the module around it.
    let is_in_chosen = chosen.iter().any(|module| {
        path::is_below(file, &module.folder)
            && holder.is_none_or(|holder| holder.folder.len() <= module.folder.len())
    });
    let is_shared = match holder {
        Some(holder) => holder.is_package,
        None => is_in_pkg(file),
    };
    is_in_chosen || is_shared
}

fn is_in_pkg(file: &str) -> bool {
    path::parent(file).split('/').any(|folder| folder == "pkg")
}

/// Up to `limit` of the files that score at least `share` of the best one's score.
fn leading<'a>(
    files: impl Iterator<Item = &'a Ranked>,
    share: f64,
    limit: usize,
) -> Vec<&'a Ranked> {
    let mut files = files.peekable();
    let least = files.peek().map_or(0.0, |best| best.score * share);
    files
        .take_while(|file| file.score >= least)
        .take(limit)
        .collect()
}

fn without_tests(ranked: &[Ranked]) -> impl Iterator<Item = &Ranked> {
    ranked
        .iter()
        .filter(|file| file.class != FileCategory::Test)
}

fn entries(files: &[&Ranked]) -> Vec<ImpactedFile> {
    files
        .iter()
        .map(|file| ImpactedFile {
            path: file.path.clone(),
            reason: file.reason.clone(),
        })
        .collect()
}

/// The few files that are most likely to change.
pub fn likely(ranked: &[Ranked]) -> Vec<&str> {
    leading(without_tests(ranked), LIKELY, 3)
        .into_iter()
        .map(|file| file.path.as_str())
        .collect()
}

pub struct ImpactInputs<'a> {
    pub requirement: &'a str,
    pub work_type: WorkType,
    pub query: &'a SearchTerms,
    pub ranked: &'a [Ranked],
    pub modules: &'a [ProjectModule],
    pub chosen: &'a [ProjectModule],
    /// The path and the text of each [`likely`] file.
    pub texts: &'a [(&'a str, String)],
    /// Every source file of the project.
    pub sources: &'a [&'a str],
    /// Each own test of a [`likely`] file, with that file.
    pub own_tests: &'a [(String, &'a str)],
    pub commits: &'a [Commit],
    /// Seconds since 1970.
    pub now: i64,
}

impl ImpactInputs<'_> {
    /// The public interfaces that the change touches, with such owners and callers as `.harness/`
    /// names.
    pub fn interfaces(&self) -> Vec<Interface> {
        let mut found = Vec::new();
        if matches!(self.work_type, WorkType::DocsOnly | WorkType::ConfigChange) {
            return found;
        }
        let listed = self.listed_files();
        for package in self.modules.iter().filter(|module| module.is_package) {
            found.extend(self.package_interface(package, &listed));
        }
        for (file, text) in self.texts {
            found.extend(self.file_interface(file, text));
        }
        // A package that `.harness/` does not describe may have an owner in `CODEOWNERS`.
        for file in listed.iter().filter(|file| is_in_pkg(&file.path)) {
            if !found
                .iter()
                .any(|known| path::is_below(&file.path, &known.path))
            {
                found.push(Interface {
                    path: path::parent(&file.path).to_owned(),
                    names: Vec::new(),
                    owners: Vec::new(),
                    callers: Vec::new(),
                    shared: true,
                });
            }
        }
        found
    }

    /// The files that the report lists as the ones to change.
    fn listed_files(&self) -> Vec<&Ranked> {
        leading(without_tests(self.ranked), WORTH_SHOWING, FILES_SHOWN)
    }

    /// A package is touched if it holds a listed file, or if the requirement names its folder or a
    /// part of its interface.
    fn package_interface(&self, package: &ProjectModule, listed: &[&Ranked]) -> Option<Interface> {
        let is_touched = listed
            .iter()
            .any(|file| module::holding(self.modules, &file.path) == Some(package))
            || declared_names(package)
                .any(|name| outline::names(self.requirement).any(|word| word == name))
            || (package.folder.contains('/') && self.requirement.contains(&package.folder));
        if !is_touched {
            return None;
        }
        Some(Interface {
            path: package.folder.clone(),
            names: self.matching_names(declared_names(package)),
            owners: package.owner.iter().cloned().collect(),
            callers: package.callers.clone(),
            shared: true,
        })
    }

    /// The public names that match the requirement, in a file outside the described packages.
    fn file_interface(&self, file: &str, text: &str) -> Option<Interface> {
        let holder = module::holding(self.modules, file);
        let public = text
            .lines()
            .filter_map(|line| outline::definition(file, line))
            .filter(|definition| definition.is_public);
        let names = self.matching_names(public.map(|definition| definition.name));
        if names.is_empty() || holder.is_some_and(|holder| holder.is_package) {
            return None;
        }
        let owner = holder.and_then(|holder| holder.owner.clone());
        Some(Interface {
            path: file.to_owned(),
            names,
            owners: owner.into_iter().collect(),
            callers: Vec::new(),
            shared: is_in_pkg(file),
        })
    }

    /// The names of which the requirement has at least half the words, fullest match first.
    fn matching_names<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut scored = Vec::new();
        for name in names.collect::<BTreeSet<_>>() {
            let parts = terms::parts(name);
            let matched = parts
                .iter()
                .filter(|part| !self.query.found_in(part).is_empty())
                .count();
            let unmatched = parts.len() - matched;
            if matched > 0 && matched >= unmatched {
                scored.push((unmatched, matched, name));
            }
        }
        order::sort_by_key(&mut scored, |&(unmatched, matched, _)| {
            (unmatched, Reverse(matched))
        });
        scored
            .into_iter()
            .take(3)
            .map(|(.., name)| name.to_owned())
            .collect()
    }

    pub fn report(&self, interfaces: Vec<Interface>) -> Impact {
        let files = entries(&self.listed_files());
        let tests = self
            .ranked
            .iter()
            .filter(|file| file.class == FileCategory::Test);
        let tests_by_wording = entries(&leading(tests, WORTH_SHOWING, TESTS_SHOWN));
        let history = self
            .commits
            .iter()
            .filter(|commit| self.changes_a_likely_file(commit))
            .take(LIST_LENGTH);
        Impact {
            read_only: self.read_only(&files, &interfaces),
            tests: self.tests(tests_by_wording),
            hot_files: files
                .iter()
                .filter_map(|file| self.hot(&file.path))
                .collect(),
            risks: self.risks(&files, &interfaces),
            history: history
                .map(|commit| format!("{} {}", commit.id, commit.subject))
                .collect(),
            files,
            interfaces,
        }
    }

    /// The own tests of the likely files, which the gate will ask for. Where those files have none,
    /// the tests whose words are most like the requirement's.
    fn tests(&self, by_wording: Vec<ImpactedFile>) -> Vec<ImpactedFile> {
        if self.own_tests.is_empty() {
            return by_wording;
        }
        let mut tests: Vec<ImpactedFile> = Vec::new();
        for (test, source) in self.own_tests {
            if tests.iter().all(|known| known.path != *test) {
                tests.push(ImpactedFile {
                    path: test.clone(),
                    reason: format!("tests {source}"),
                });
            }
        }
        // In Go and Rust a file has many own tests, so those that match the requirement go first.
        order::sort_by_key(&mut tests, |test| {
            by_wording.iter().all(|worded| worded.path != test.path)
        });
        tests.truncate(TESTS_SHOWN);
        tests
    }

    fn hot(&self, file: &String) -> Option<HotFile> {
        let recent = self
            .commits
            .iter()
            .filter(|commit| commit.at >= self.now - HOT_DAYS * 24 * 60 * 60);
        let commits = recent.filter(|commit| commit.files.contains(file)).count();
        (commits > HOT_ABOVE_COMMITS).then(|| HotFile {
            path: file.clone(),
            commits,
        })
    }

    fn changes_a_likely_file(&self, commit: &Commit) -> bool {
        self.texts
            .iter()
            .any(|(file, _)| commit.files.iter().any(|changed| changed == file))
    }

    /// The dependencies of the chosen modules and of the likely files, unless the report already
    /// lists something in them.
    fn read_only(&self, files: &[ImpactedFile], interfaces: &[Interface]) -> Vec<ImpactedFile> {
        let declared = self.chosen.iter().flat_map(|module| {
            module.uses.iter().map(|package| ImpactedFile {
                path: package.clone(),
                reason: format!("{} depends on it", module.name),
            })
        });
        let imported = self.texts.iter().flat_map(|(file, text)| {
            let modules = text.lines().take(200).filter_map(outline::import);
            modules
                .filter_map(|module| self.resolve(file, &module))
                .map(move |path| ImpactedFile {
                    path: path.to_owned(),
                    reason: format!("{file} imports it"),
                })
        });
        let mut found: Vec<ImpactedFile> = Vec::new();
        for entry in declared.chain(imported) {
            let mut listed = files
                .iter()
                .chain(&found)
                .map(|file| &file.path)
                .chain(interfaces.iter().map(|interface| &interface.path));
            if !listed.any(|listed| path::is_below(listed, &entry.path)) {
                found.push(entry);
            }
            if found.len() == FILES_SHOWN {
                break;
            }
        }
        found
    }

    /// The project's own file or folder that an import names.
    fn resolve(&self, importer: &str, module: &str) -> Option<&str> {
        // The last word may be a name inside the module.
        self.find_module(importer, module)
            .or_else(|| self.find_module(importer, path::parent(module)))
    }

    fn find_module(&self, importer: &str, module: &str) -> Option<&str> {
        let extension = format!(".{}", path::extension(importer));
        for &file in self.sources {
            let Some(stem) = file.strip_suffix(&extension) else {
                continue;
            };
            let folder = path::parent(file);
            if extension == ".go" {
                // A Go import names a folder, after the path of the Go module.
                if ends_with_path(module, folder)
                    && module.matches('/').count() > folder.matches('/').count()
                {
                    return Some(folder);
                }
                continue;
            }
            // A single word, as in `import types`, is trusted only in the importer's own folder.
            let is_near = module.contains('/') || folder == path::parent(importer);
            if is_near && ends_with_path(stem, module) {
                return Some(file);
            }
        }
        None
    }

    fn risks(&self, files: &[ImpactedFile], interfaces: &[Interface]) -> Vec<String> {
        let mut risks = Vec::new();
        if self.work_type == WorkType::Refactor {
            risks.push(
                "a refactoring has no plan and must keep behaviour: run the tests before and after"
                    .to_owned(),
            );
        }
        for interface in interfaces
            .iter()
            .filter(|interface| interface.shared && !interface.callers.is_empty())
        {
            let callers = text::count(interface.callers.len(), "caller");
            risks.push(format!(
                "{} has {callers} to tell if its interface changes",
                interface.path
            ));
        }
        for module in self.modules {
            let is_touched = interfaces
                .iter()
                .any(|interface| interface.path == module.folder);
            for line in &module.risky {
                let risky_file = files.iter().find(|file| {
                    path::is_below(&file.path, &module.folder) && names_area_of(line, &file.path)
                });
                if let Some(file) = risky_file {
                    risks.push(format!("{} is in a risky area: {line}", file.path));
                } else if (is_touched || self.chosen.contains(module))
                    && !self.query.found_in(line).is_empty()
                {
                    risks.push(format!("{} warns: {line}", module.name));
                }
            }
        }
        risks
    }
}

/// `Charge` in `func (c *Client) Charge(id string) error` and in `Charge(id)`.
fn name_in(signature: &str) -> Option<&str> {
    let defined = outline::definition("", signature).map(|definition| definition.name);
    defined.or_else(|| {
        outline::names(signature.split('(').find(|part| !part.trim().is_empty())?).last()
    })
}

fn declared_names(package: &ProjectModule) -> impl Iterator<Item = &str> {
    package
        .interfaces
        .iter()
        .filter_map(|signature| name_in(signature))
}

/// Whether `tail` is the last whole components of `path`.
fn ends_with_path(path: &str, tail: &str) -> bool {
    !tail.is_empty()
        && path
            .strip_suffix(tail)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// Whether the line names the file, or a folder that the file is in.
fn names_area_of(line: &str, file: &str) -> bool {
    let file = format!("/{file}/");
    rank::paths_in(line).any(|area| file.contains(&format!("/{}/", area.trim_matches('/'))))
}
