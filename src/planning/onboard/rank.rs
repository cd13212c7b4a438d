//! Ranks a project's files by how likely a requirement is to change them.
//!
//! Five signs add up: the requirement's words in the text (BM25), in the path and in defined names;
//! past commits with a similar subject; and how often the file changes at all.

use std::collections::HashMap;

use harness_core::model::{path, table};
use harness_core::order;
use harness_core::read::file_kind;
use harness_core::read::secrets::excerpt;

use super::outline;
use super::terms::{self, SearchTerms};
use crate::planning::flow::work_type::WorkType;

const TABLES: &str = include_str!("rank.txt");

/// BM25's saturation and length correction.
const K1: f64 = 1.6;
const B: f64 = 0.6;

const PHRASE: f64 = 0.8;
const IN_FILE_NAME: f64 = 1.0;
const IN_FOLDER: f64 = 0.7;
const IN_DEFINITION: f64 = 0.4;
const SIMILAR_COMMITS: f64 = 0.5;
const CHURN: f64 = 0.3;
/// For a file that the requirement or the project's notes name outright.
const NAMED: f64 = 1.0;

/// A commit counts half as much after so many later ones.
const HALF_LIFE: f64 = 200.0;
const SIMILAR_COMMITS_KEPT: usize = 20;
/// A definition's name stands within this many bytes of the start of its line.
const DEFINITION_REACH: usize = 100;

const MANIFESTS: &[&str] = table::list!(TABLES, "manifests");
const CONFIG_EXTENSIONS: &[&str] = &[
    "cfg",
    "conf",
    "ini",
    "json",
    "properties",
    "toml",
    "xml",
    "yaml",
    "yml",
];
const DOCUMENT_EXTENSIONS: &[&str] = &["adoc", "md", "mdx", "rst", "txt"];
const SIDE_FOLDERS: &[&str] = table::list!(TABLES, "side-folders");
const TOOL_WRITTEN: &[&str] = table::list!(TABLES, "tool-written");

#[derive(Debug, Clone, PartialEq)]
pub struct Commit {
    pub id: String,
    /// Seconds since 1970.
    pub at: i64,
    pub subject: String,
    pub files: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FileCategory {
    Source,
    Test,
    Manifest,
    Config,
    Document,
    Other,
}

impl FileCategory {
    /// `None` for a file that people do not edit, or that is about the work and not part of it.
    pub fn of(file: &str) -> Option<Self> {
        let (name, extension) = (path::file_name(file), path::extension(file));
        if TOOL_WRITTEN.iter().any(|ending| name.ends_with(ending))
            || is_in_folder(file, &[".harness", ".claude", ".agent"])
        {
            return None;
        }
        Some(match extension.as_str() {
            _ if file_kind::is_test(file) => Self::Test,
            _ if MANIFESTS.contains(&name) || extension == "csproj" => Self::Manifest,
            extension if DOCUMENT_EXTENSIONS.contains(&extension) || name == "README" => {
                Self::Document
            }
            extension if CONFIG_EXTENSIONS.contains(&extension) || name.starts_with(".env") => {
                Self::Config
            }
            _ if file_kind::is_code(file) && !is_in_folder(file, SIDE_FOLDERS) => Self::Source,
            _ => Self::Other,
        })
    }

    fn weight(self, work_type: WorkType) -> f64 {
        match (work_type, self) {
            (WorkType::DocsOnly, Self::Document) => 4.0,
            (WorkType::ConfigChange, Self::Config | Self::Manifest)
            | (WorkType::DependencyUpgrade, Self::Manifest) => 2.0,
            (_, Self::Source | Self::Test) => 1.0,
            (_, Self::Manifest | Self::Config) => 0.5,
            (_, Self::Document | Self::Other) => 0.3,
        }
    }
}

/// Where the query's terms occur in one file.
#[derive(Debug)]
pub struct TermMatches {
    length: usize,
    counts: Vec<u32>,
    /// Each term that is part of a defined name, with the first such name.
    defined: Vec<(usize, String)>,
    in_path: Vec<usize>,
}

impl TermMatches {
    pub fn of(query: &SearchTerms, file: &str, bytes: &[u8]) -> Self {
        let mut counts = vec![0; query.terms.len()];
        let mut defined: Vec<(usize, String)> = Vec::new();
        let is_code = file_kind::is_code(file);
        for (term, at) in query.hits(bytes) {
            counts[term] += 1;
            if is_code && defined.iter().all(|(known, _)| *known != term) {
                defined.extend(name_defined_at(file, bytes, at).map(|name| (term, name)));
            }
        }
        let without_extension = file
            .rsplit_once('.')
            .filter(|(stem, _)| !stem.is_empty())
            .map_or(file, |split| split.0);
        Self {
            length: bytes.len(),
            counts,
            defined,
            in_path: query.found_in(without_extension),
        }
    }

    fn has(&self, term: usize) -> bool {
        self.counts[term] > 0 || self.in_path.contains(&term)
    }
}

fn is_in_folder(file: &str, names: &[&str]) -> bool {
    path::parent(file)
        .split('/')
        .any(|folder| names.contains(&folder))
}

/// The name that a line defines, if the byte at `at` is part of that name.
fn name_defined_at(file: &str, bytes: &[u8], at: usize) -> Option<String> {
    let reach = at.saturating_sub(DEFINITION_REACH);
    let start = match memchr::memrchr(b'\n', &bytes[reach..at]) {
        Some(newline) => reach + newline + 1,
        None if reach == 0 => 0,
        None => return None,
    };
    let ahead = &bytes[at..bytes.len().min(at + DEFINITION_REACH)];
    let end = at + memchr::memchr(b'\n', ahead).unwrap_or(ahead.len());
    let line = String::from_utf8_lossy(&bytes[start..end]);
    let name = outline::definition(file, &line)?.name;
    let is_in_name = line
        .match_indices(name)
        .any(|(from, _)| (from..from + name.len()).contains(&(at - start)));
    is_in_name.then(|| name.to_owned())
}

pub struct Candidate {
    pub path: String,
    pub class: FileCategory,
    pub matches: TermMatches,
}

/// A line of the project's notes, and the file that it is in.
#[derive(Debug, Clone, PartialEq)]
pub struct Note {
    pub source: String,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Ranked {
    pub path: String,
    pub class: FileCategory,
    pub score: f64,
    pub reason: String,
}

pub struct RankingInputs<'a> {
    pub requirement: &'a str,
    pub work_type: WorkType,
    pub query: &'a SearchTerms,
    pub files: &'a [Candidate],
    /// Newest first.
    pub commits: &'a [Commit],
    pub notes: &'a [Note],
}

/// What the git log says about one file.
#[derive(Default, Clone)]
struct FileHistory<'a> {
    churn: f64,
    similarity: f64,
    closest: Option<&'a Commit>,
}

/// The files that have anything to do with the requirement, likeliest first.
pub fn rank(inputs: &RankingInputs) -> Vec<Ranked> {
    let RankingInputs {
        query,
        files,
        work_type,
        ..
    } = *inputs;
    let weights = weights(query, files.len(), |term| {
        files.iter().filter(|file| file.matches.has(term)).count()
    });
    let usual_length = files
        .iter()
        .map(|file| file.matches.length as f64)
        .sum::<f64>()
        / files.len() as f64;
    let wording: Vec<f64> = files
        .iter()
        .map(|file| wording_score(file, query, &weights, usual_length))
        .collect();
    let in_sources = files
        .iter()
        .zip(&wording)
        .filter(|(file, _)| file.class != FileCategory::Test);
    let best_wording = largest(in_sources.map(|(_, score)| *score));
    let histories = file_histories(query, inputs.commits);
    let source_histories = files
        .iter()
        .filter(|file| file.class == FileCategory::Source)
        .filter_map(|file| histories.get(file.path.as_str()));
    let most_churn = largest(source_histories.clone().map(|history| history.churn)).max(1.0);
    let most_similar = largest(source_histories.map(|history| history.similarity));
    let named = named_files(inputs);
    let mut ranked = Vec::new();
    for (file, wording) in files.iter().zip(wording) {
        let history = histories
            .get(file.path.as_str())
            .cloned()
            .unwrap_or_default();
        let named_by = named
            .get(path::file_name(&file.path))
            .filter(|(written, _)| format!("/{}", file.path).ends_with(&format!("/{written}")));
        let relevance = wording / best_wording
            + SIMILAR_COMMITS * (history.similarity / most_similar).min(1.0)
            + named_by.map_or(0.0, |_| NAMED);
        let is_the_usual_place =
            work_type == WorkType::DependencyUpgrade && file.class == FileCategory::Manifest;
        if relevance > 0.0 || is_the_usual_place {
            let churn = CHURN * (libm::log1p(history.churn) / libm::log1p(most_churn)).min(1.0);
            let score = (relevance + churn) * file.class.weight(work_type);
            let reason = reason(
                file,
                query,
                &weights,
                named_by.map(|named| named.1),
                history.closest,
            );
            ranked.push(Ranked {
                path: file.path.clone(),
                class: file.class,
                score,
                reason,
            });
        }
    }
    order::sort_by(&mut ranked, |a, b| {
        b.score
            .total_cmp(&a.score)
            .then_with(|| a.path.cmp(&b.path))
    });
    ranked
}

/// Never zero, so that it can divide.
fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(1e-9, f64::max)
}

/// The weight of each term: its inverse document frequency, as BM25 defines it.
fn weights(query: &SearchTerms, texts: usize, texts_with: impl Fn(usize) -> usize) -> Vec<f64> {
    let mut weights = Vec::new();
    for (at, term) in query.terms.iter().enumerate() {
        let with = texts_with(at) as f64;
        let rarity = libm::log1p((texts as f64 - with + 0.5) / (with + 0.5));
        weights.push(rarity * if term.is_phrase { PHRASE } else { 1.0 });
    }
    weights
}

fn wording_score(file: &Candidate, query: &SearchTerms, weights: &[f64], usual_length: f64) -> f64 {
    let TermMatches {
        length,
        counts,
        defined,
        in_path,
    } = &file.matches;
    let damping = K1 * (1.0 - B + B * *length as f64 / usual_length.max(1.0));
    let name = path::file_name(&file.path);
    let in_name = if in_path.is_empty() {
        Vec::new()
    } else {
        query.found_in(name)
    };
    let mut score = 0.0;
    for (term, &count) in counts.iter().enumerate() {
        let place = if !in_path.contains(&term) {
            0.0
        } else if in_name.contains(&term) {
            IN_FILE_NAME * (0.4 + 0.6 * share_of_name(name, in_name.len()))
        } else {
            IN_FOLDER
        };
        let is_defined = defined.iter().any(|(known, _)| *known == term);
        let definition = if is_defined { IN_DEFINITION } else { 0.0 };
        score +=
            weights[term] * (f64::from(count) / (f64::from(count) + damping) + place + definition);
    }
    score
}

/// How much of a file's name the matching terms make up. `router.go` is more about routers than
/// `router_group_options.go` is.
fn share_of_name(name: &str, matching_terms: usize) -> f64 {
    let words_before_extension = terms::parts(name).len().saturating_sub(1).max(1);
    (matching_terms as f64 / words_before_extension as f64).min(1.0)
}

fn file_histories<'a>(
    query: &SearchTerms,
    commits: &'a [Commit],
) -> HashMap<&'a str, FileHistory<'a>> {
    let shared: Vec<Vec<usize>> = commits
        .iter()
        .map(|commit| query.found_in(&commit.subject))
        .collect();
    let weights = weights(query, commits.len(), |term| {
        shared.iter().filter(|found| found.contains(&term)).count()
    });
    let mut histories: HashMap<&str, FileHistory> = HashMap::new();
    let mut similar = Vec::new();
    for (age, (commit, shared)) in commits.iter().zip(&shared).enumerate() {
        // A sweeping commit says little about each of its files.
        let worth = 1.0 / (commit.files.len().max(3) as f64).sqrt();
        let freshness = libm::pow(0.5, age as f64 / HALF_LIFE);
        for file in &commit.files {
            histories.entry(file).or_default().churn += worth * freshness;
        }
        let likeness: f64 = shared.iter().map(|term| weights[*term]).sum();
        if likeness > 0.0 {
            similar.push((likeness.powi(2) * worth * (1.0 + freshness), commit));
        }
    }
    order::sort_by(&mut similar, |a, b| b.0.total_cmp(&a.0));
    for (likeness, commit) in similar.into_iter().take(SIMILAR_COMMITS_KEPT) {
        for file in &commit.files {
            let history = histories.entry(file).or_default();
            history.similarity += likeness;
            history.closest.get_or_insert(commit);
        }
    }
    histories
}

/// The words of a text that may be paths.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || "_-./".contains(c)));
    words
        .map(|word| word.trim_end_matches('.').trim_start_matches("./"))
        .filter(|word| word.contains(['.', '/']))
}

/// The files that the requirement or a note names. Maps a file's name to its path as written and to
/// the text that names it. A note counts only if it also has a word of the requirement.
fn named_files<'a>(inputs: &RankingInputs<'a>) -> HashMap<&'a str, (&'a str, &'a str)> {
    let notes = inputs
        .notes
        .iter()
        .filter(|note| !inputs.query.found_in(&note.text).is_empty());
    let texts = notes
        .map(|note| (&*note.text, &*note.source))
        .chain([(inputs.requirement, "the requirement")]);
    texts
        .flat_map(|(text, source)| {
            paths_in(text).map(move |file| (path::file_name(file), (file, source)))
        })
        .collect()
}

fn reason(
    file: &Candidate,
    query: &SearchTerms,
    weights: &[f64],
    named_by: Option<&str>,
    closest: Option<&Commit>,
) -> String {
    let TermMatches {
        counts,
        defined,
        in_path,
        ..
    } = &file.matches;
    let (path_terms, text_terms): (Vec<usize>, Vec<usize>) = (0..counts.len())
        .filter(|term| file.matches.has(*term))
        .partition(|term| in_path.contains(term));
    let definition = defined
        .iter()
        .max_by(|a, b| weights[a.0].total_cmp(&weights[b.0]));
    let reasons = [
        named_by.map(|source| format!("named in {source}")),
        top_labels(path_terms, query, weights).map(|words| format!("its path has {words}")),
        definition.map(|(_, name)| format!("defines {name}")),
        top_labels(text_terms, query, weights).map(|words| format!("mentions {words}")),
        closest.map(|commit| format!("changed by \"{}\"", excerpt(&commit.subject, 50))),
    ];
    let reasons: Vec<String> = reasons.into_iter().flatten().take(3).collect();
    if reasons.is_empty() {
        "lists the dependencies".to_owned()
    } else {
        reasons.join("; ")
    }
}

/// Lists the three weightiest terms, leaving out a term that is part of another.
fn top_labels(mut terms: Vec<usize>, query: &SearchTerms, weights: &[f64]) -> Option<String> {
    order::sort_by(&mut terms, |a, b| weights[*b].total_cmp(&weights[*a]));
    let all: Vec<&str> = terms
        .iter()
        .map(|term| query.terms[*term].label.as_str())
        .collect();
    let labels: Vec<&str> = all
        .iter()
        .copied()
        .filter(|label| {
            !all.iter()
                .any(|other| other != label && other.contains(label))
        })
        .take(3)
        .collect();
    (!labels.is_empty()).then(|| labels.join(", "))
}
