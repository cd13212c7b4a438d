//! Looks through a project before anybody is asked: its `.harness/` folders, its files and its git
//! log.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use harness_core::model::{path, text};
use harness_core::read::own_tests::OwnTestFinder;
use harness_core::read::secrets;
use harness_gate::sys::git::Git;
use harness_gate::sys::project_files::FilesOnDisk;
use harness_gate::sys::{files, scan};
use jiff::Timestamp;
use memchr::memmem;
use rayon::prelude::*;

use super::impact::{self, Impact, ImpactInputs, Interface};
use super::module::{self, ProjectModule};
use super::rank::{self, Candidate, Commit, FileCategory, Ranked, RankingInputs, TermMatches};
use super::terms::SearchTerms;
use super::{codeowners, git_log, module_context, outline};
use crate::planning::flow::work_type::WorkType;

/// Only so much of a file is searched. What is longer is mostly generated.
const BYTES_READ: u64 = 512 * 1024;
const COMMITS_READ: &str = "--max-count=1000";

pub struct ProjectScan {
    root: PathBuf,
    requirement: String,
    work_type: WorkType,
    query: SearchTerms,
    pub modules: Vec<ProjectModule>,
    sources: Vec<String>,
    commits: Vec<Commit>,
    ranked: Vec<Ranked>,
}

impl ProjectScan {
    pub fn of(root: &Path, requirement: &str, work_type: WorkType) -> Result<Self> {
        let query = SearchTerms::of(&secrets::mask(requirement));
        let (folders, files, commits) = thread::scope(|scope| {
            let log = scope.spawn(|| commits(root));
            let all = scan::all(root, "");
            let files: Vec<Candidate> = all
                .files
                .into_par_iter()
                .map_init(Vec::new, |buffer, path| {
                    read_candidate(root, path, &query, buffer)
                })
                .flatten_iter()
                .collect();
            (all.folders, files, log.join().unwrap_or_default())
        });
        let modules = modules(root, folders)?;
        let notes: Vec<_> = modules
            .iter()
            .flat_map(|module| module.notes.clone())
            .collect();
        let inputs = RankingInputs {
            requirement,
            work_type,
            query: &query,
            files: &files,
            commits: &commits,
            notes: &notes,
        };
        let ranked = rank::rank(&inputs);
        let sources = files
            .into_iter()
            .filter(|file| file.class == FileCategory::Source)
            .map(|file| file.path)
            .collect();
        Ok(Self {
            root: root.to_owned(),
            requirement: requirement.to_owned(),
            work_type,
            query,
            modules,
            sources,
            commits,
            ranked,
        })
    }

    /// The modules that the change is for, if that can be told. `here` is the working folder.
    pub fn evident_modules(&self, here: &Path) -> Option<Vec<ProjectModule>> {
        let chosen = module::choose(
            &self.modules,
            &self.requirement,
            &self.query,
            &self.relative(here)?,
            &self.ranked,
        )?;
        Some(chosen.into_iter().cloned().collect())
    }

    /// The module with this name, or else any folder of the project.
    pub fn module_called(&self, name: &str, here: &Path) -> Option<ProjectModule> {
        if let Some(module) = self.described_module(name) {
            return Some(module);
        }
        let folder = [here, &self.root]
            .iter()
            .map(|base| base.join(name))
            .find(|folder| folder.is_dir())?;
        let folder = self.relative(&folder)?;
        Some(
            self.described_module(&folder)
                .unwrap_or_else(|| ProjectModule::at(&folder)),
        )
    }

    fn described_module(&self, name: &str) -> Option<ProjectModule> {
        self.modules
            .iter()
            .find(|module| module.is_called(name))
            .cloned()
    }

    fn relative(&self, place: &Path) -> Option<String> {
        let root = self.root.to_string_lossy();
        path::within(&root, &path::join(&root, &place.to_string_lossy()))
    }

    pub fn impact(&self, chosen: &[ProjectModule]) -> Impact {
        let ranked = impact::within(&self.ranked, &self.modules, chosen);
        let finder = OwnTestFinder::new(FilesOnDisk::at(&self.root));
        let mut own_tests = Vec::new();
        let mut texts = Vec::new();
        for source in impact::likely(&ranked) {
            let tests = finder.own_tests(source).into_iter();
            own_tests.extend(tests.map(|test| (test.path, source)));
            if let Some(bytes) = head(&self.root, source, &mut Vec::new()) {
                texts.push((source, text::decode(bytes)));
            }
        }
        let inputs = ImpactInputs {
            own_tests: &own_tests,
            requirement: &self.requirement,
            work_type: self.work_type,
            query: &self.query,
            ranked: &ranked,
            modules: &self.modules,
            chosen,
            texts: &texts,
            sources: &self.sources.iter().map(String::as_str).collect::<Vec<_>>(),
            commits: &self.commits,
            now: Timestamp::now().as_second(),
        };
        let mut interfaces = inputs.interfaces();
        self.add_owners(&mut interfaces);
        self.add_callers(&mut interfaces);
        inputs.report(interfaces)
    }

    fn add_owners(&self, interfaces: &mut [Interface]) {
        let (top, prefix) = Git::around(&self.root)
            .map_or((self.root.clone(), String::new()), |git| {
                (git.top.clone(), git.prefix())
            });
        let listed = codeowners::PLACES
            .iter()
            .find_map(|place| files::read_text(&top.join(place)).ok().flatten());
        for interface in interfaces
            .iter_mut()
            .filter(|interface| interface.owners.is_empty())
        {
            // A package is owned by whoever owns its files.
            let file = self
                .sources
                .iter()
                .find(|file| path::is_below(file, &interface.path))
                .unwrap_or(&interface.path);
            interface.owners =
                codeowners::owners(listed.as_deref().unwrap_or(""), &format!("{prefix}{file}"));
        }
    }

    /// Where no contract lists the callers, they are the other source files that spell one of the
    /// names.
    fn add_callers(&self, interfaces: &mut [Interface]) {
        let mut without_callers: Vec<_> = interfaces
            .iter_mut()
            .filter(|interface| interface.callers.is_empty() && !interface.names.is_empty())
            .collect();
        if without_callers.is_empty() {
            return;
        }
        let calls: Vec<Vec<bool>> = self
            .sources
            .par_iter()
            .map_init(Vec::new, |buffer, file| {
                let bytes = head(&self.root, file, buffer).unwrap_or_default();
                without_callers
                    .iter()
                    .map(|interface| is_caller(file, bytes, interface))
                    .collect()
            })
            .collect();
        for (nth, interface) in without_callers.iter_mut().enumerate() {
            let callers = self
                .sources
                .iter()
                .zip(&calls)
                .filter(|(_, calls)| calls[nth]);
            interface.callers = callers.map(|(file, _)| file.clone()).collect();
        }
    }
}

fn read_candidate(
    root: &Path,
    path: String,
    query: &SearchTerms,
    buffer: &mut Vec<u8>,
) -> Option<Candidate> {
    let class = FileCategory::of(&path)?;
    let matches = TermMatches::of(query, &path, head(root, &path, buffer)?);
    Some(Candidate {
        path,
        class,
        matches,
    })
}

fn is_caller(file: &str, bytes: &[u8], interface: &Interface) -> bool {
    !path::is_below(file, &interface.path)
        && interface
            .names
            .iter()
            .any(|name| has_whole_name(bytes, name))
}

fn has_whole_name(bytes: &[u8], name: &str) -> bool {
    memmem::find_iter(bytes, name).any(|at| {
        is_name_boundary(bytes[..at].last()) && is_name_boundary(bytes.get(at + name.len()))
    })
}

fn is_name_boundary(byte: Option<&u8>) -> bool {
    !byte.is_some_and(|byte| outline::is_name_char(char::from(*byte)))
}

/// The start of a text file. The buffer is reused, since fresh memory for each file would cost more
/// than the search.
fn head<'a>(root: &Path, file: &str, buffer: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    const FIRST_LOOK: u64 = 16 * 1024;
    let (mut file, size) = files::open(&root.join(file)).ok()?;
    buffer.clear();
    buffer.reserve(size.min(BYTES_READ) as usize);
    (&mut file)
        .take(size.min(FIRST_LOOK))
        .read_to_end(buffer)
        .ok()?;
    if memchr::memchr(0, buffer).is_some() {
        return None;
    }
    file.take(size.min(BYTES_READ).saturating_sub(FIRST_LOOK))
        .read_to_end(buffer)
        .ok()?;
    Some(buffer)
}

/// Empty without git, and before the first commit.
fn commits(root: &Path) -> Vec<Commit> {
    let args = [&["log", COMMITS_READ][..], &git_log::FLAGS].concat();
    Git::around(root)
        .and_then(|git| git.ask(&args).ok())
        .map(|log| git_log::parse(&log))
        .unwrap_or_default()
}

/// Reads the modules' descriptions. Each folder is checked on disk for a `.harness/`, because git
/// may ignore that folder.
fn modules(root: &Path, mut folders: Vec<String>) -> Result<Vec<ProjectModule>> {
    folders.retain(|folder| root.join(folder).join(".harness").is_dir());
    folders.sort_unstable();
    let mut modules = Vec::new();
    for folder in folders {
        let mut module = ProjectModule::at(&folder);
        let mut is_described = false;
        if folder.is_empty() {
            module.name = root
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
        }
        for file in module_context::FILES {
            if let Some(markdown) =
                files::read_text(&root.join(&folder).join(".harness").join(file))?
            {
                module_context::read(&mut module, file, &markdown);
                is_described = true;
            }
        }
        // A project's root may have a workflow for all its modules without being one.
        if is_described || !folder.is_empty() {
            modules.push(module);
        }
    }
    Ok(modules)
}
