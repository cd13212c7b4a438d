//! Which transcripts are replayed, and under which project's settings.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use harness_core::model::path;
use harness_core::model::refusal::refusal;
use harness_core::model::settings::Mode;
use harness_core::order;
use harness_core::parallel;
use harness_gate::config::Loaded;
use harness_gate::config::sources;
use harness_gate::host::Host;
use harness_gate::host::transcript::format::{self, Identity};
use harness_gate::sys::project;

use super::tally::ReplayTally;

pub enum ReplayScope {
    Paths(Vec<PathBuf>),
    ThisProject,
    AllProjects,
}

pub struct TranscriptFile {
    pub host: &'static dyn Host,
    pub path: PathBuf,
    pub size: u64,
    pub rules: Arc<ProjectRules>,
}

/// What the hook would find in a project today.
pub struct ProjectRules {
    /// `None` if the project is not on this disk.
    pub root: Option<String>,
    pub own: Loaded,
    pub against: Option<Loaded>,
}

#[derive(Default)]
pub struct FoundTranscripts {
    /// Least recently written first, so that a turn is met in its own session before a resumed one
    /// repeats it.
    pub sources: Vec<TranscriptFile>,
    pub searched: Vec<PathBuf>,
    pub warnings: BTreeSet<String>,
}

pub fn find(
    hosts: &[&'static dyn Host],
    scope: &ReplayScope,
    against: Option<&Path>,
    tally: &mut ReplayTally,
) -> Result<FoundTranscripts> {
    let here = project::root_for_terminal()?;
    let (searched, doubtful) = places(hosts, scope, &here)?;
    let mut found = FoundTranscripts::default();
    // A session of a project that is not on this disk is judged as if it were this one's.
    let elsewhere = Arc::new(ProjectRules {
        root: None,
        ..rules(&here, against, &mut found.warnings)?
    });
    let files = list_files(&searched, &doubtful, tally);
    let identities = parallel::map(&files, |(file, _)| identify(hosts, file));
    let mut sessions = Vec::new();
    let mut projects = HashMap::new();
    for ((path, is_doubtful), identity) in files.into_iter().zip(identities) {
        match identity {
            Ok((
                host,
                Identity::Session {
                    cwd,
                    size,
                    modified,
                },
            )) if !is_doubtful || path::within(&here.to_string_lossy(), &cwd).is_some() => {
                let root = Some(Path::new(&cwd)).filter(|cwd| cwd.is_absolute() && cwd.is_dir());
                let rules = match root.map(project::root_above) {
                    None => &elsewhere,
                    Some(root) if projects.contains_key(&root) => &projects[&root],
                    Some(root) => {
                        let rules = Arc::new(rules(&root, against, &mut found.warnings)?);
                        projects.entry(root).or_insert(rules)
                    }
                };
                sessions.push((
                    modified,
                    TranscriptFile {
                        host,
                        path,
                        size,
                        rules: Arc::clone(rules),
                    },
                ));
            }
            _ if is_doubtful => {}
            Ok((_, Identity::Foreign)) => tally.bad_file(&path, "not a transcript"),
            Ok((_, Identity::Subagent)) if searched.contains(&path) => {
                tally.bad_file(
                    &path,
                    "a subagent's transcript, which is read as a part of its session",
                );
            }
            Ok(_) => {}
            Err(error) => tally.bad_file(&path, &format!("cannot be read: {error}")),
        }
    }
    order::sort_by_key(&mut sessions, |(modified, _)| *modified);
    Ok(FoundTranscripts {
        sources: sessions.into_iter().map(|(_, source)| source).collect(),
        searched,
        ..found
    })
}

/// Each file once, and whether it lies in a `doubtful` folder: one that may hold another project's
/// sessions.
fn list_files(
    searched: &[PathBuf],
    doubtful: &[PathBuf],
    tally: &mut ReplayTally,
) -> Vec<(PathBuf, bool)> {
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    for (at, place) in searched.iter().chain(doubtful).enumerate() {
        if !place.exists() {
            continue;
        }
        let is_doubtful = at >= searched.len();
        for file in format::files_at(place) {
            match file {
                Ok(file) => {
                    let real_path = fs::canonicalize(&file).unwrap_or_else(|_| file.clone());
                    if seen.insert(real_path) {
                        files.push((file, is_doubtful));
                    }
                }
                Err((file, error)) => tally.bad_file(&file, &format!("cannot be read: {error}")),
            }
        }
    }
    files
}

/// The default host is asked last, since it reads on until it finds a record of its own.
fn identify(
    hosts: &[&'static dyn Host],
    file: &Path,
) -> std::io::Result<(&'static dyn Host, Identity)> {
    for host in hosts.iter().rev() {
        let identity = host.identify(file)?;
        if !matches!(identity, Identity::Foreign) {
            return Ok((*host, identity));
        }
    }
    Ok((hosts[0], Identity::Foreign))
}

/// Where to look, and the folders that may as well be another project's: `/a/b/c` and `/a/b-c`
/// share a name.
fn places(
    hosts: &[&dyn Host],
    scope: &ReplayScope,
    here: &Path,
) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    Ok(match scope {
        ReplayScope::Paths(paths) => {
            for path in paths {
                fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
            }
            (paths.clone(), Vec::new())
        }
        ReplayScope::AllProjects => (
            history_folders(hosts)?
                .into_iter()
                .map(|(_, folder)| folder)
                .collect(),
            Vec::new(),
        ),
        ReplayScope::ThisProject => {
            let (own, doubtful): (Vec<_>, Vec<_>) = history_folders(hosts)?
                .into_iter()
                .map(|(host, folder)| host.folders_of(&folder, here))
                .unzip();
            (own.into_iter().flatten().collect(), doubtful.concat())
        }
    })
}

/// The folders in which the hosts keep transcripts. The default host's are listed even if they do
/// not exist.
fn history_folders<'a>(hosts: &[&'a dyn Host]) -> Result<Vec<(&'a dyn Host, PathBuf)>> {
    let mut folders = Vec::new();
    for host in hosts {
        let history = host
            .history()
            .context("cannot tell the home folder: HOME is not set")?;
        folders.push((*host, history));
        folders.extend(host.archive().map(|archive| (*host, archive)));
    }
    folders.retain(|(host, folder)| host.name() == hosts[0].name() || folder.exists());
    Ok(folders)
}

fn rules(
    root: &Path,
    against: Option<&Path>,
    warnings: &mut BTreeSet<String>,
) -> Result<ProjectRules> {
    let own = sources::load(root);
    let other = against
        .map(|file| sources::load_against(root, file))
        .transpose()?;
    // A config that is half applied would pass for one that changes nothing.
    let mut mistakes = other.iter().flat_map(|other| &other.problems);
    if let Some(mistake) = mistakes.find(|problem| !own.problems.contains(problem)) {
        return Err(refusal(mistake, "correct the config, then replay again"));
    }
    warnings.extend(
        own.problems
            .iter()
            .map(|problem| format!("in {}, {problem}", root.display())),
    );
    if own.settings.gate.mode == Some(Mode::Advise) && other.is_none() {
        warnings.insert(format!(
            "in {}, gate.mode is advise, so what would be sent back is only told: see `ground`",
            root.display()
        ));
    }
    if !own.settings.stop_verify.enabled && !super::session::is_covered(&own) && other.is_none() {
        warnings.insert(format!(
            "in {}, stop_verify.enabled is false, so nothing blocks",
            root.display()
        ));
    }
    let root = root.to_str().map(str::to_owned);
    Ok(ProjectRules {
        root,
        own,
        against: other,
    })
}
