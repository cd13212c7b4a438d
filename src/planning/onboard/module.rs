//! The modules and shared packages that a project describes in `.harness/` folders, and which of
//! them a change is for.

use harness_core::model::{path, text};
use harness_core::order;

use super::rank::{Note, Ranked};
use super::terms::{SearchTerms, mentions};

/// A module's score must exceed the next module's by this factor to settle the matter.
const CLEAR_LEAD: f64 = 1.5;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProjectModule {
    /// From the project's root.
    pub folder: String,
    pub name: String,
    /// A shared package is used by the others, which makes its interface public.
    pub is_package: bool,
    pub purpose: Option<String>,
    pub owner: Option<String>,
    /// The packages that it depends on.
    pub uses: Vec<String>,
    /// The signatures in its contract.
    pub interfaces: Vec<String>,
    pub callers: Vec<String>,
    /// The lines about its risky areas; for a package, its constraints.
    pub risky: Vec<String>,
    /// Every line of its description.
    pub notes: Vec<Note>,
}

impl ProjectModule {
    pub fn at(folder: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            name: path::file_name(folder).to_owned(),
            ..Self::default()
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        let name = name.trim().trim_end_matches('/').to_lowercase();
        self.names().any(|own| own == name)
    }

    pub fn is_named_in(&self, requirement: &str) -> bool {
        let requirement = text::narrow(requirement).to_lowercase();
        self.names()
            .any(|name| mentions(&requirement, &name).next().is_some())
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let names = [&self.name, &self.folder, path::file_name(&self.folder)];
        names
            .into_iter()
            .filter(|name| !name.is_empty())
            .map(str::to_lowercase)
    }
}

/// The innermost module that holds a path.
pub fn holding<'a>(modules: &'a [ProjectModule], file: &str) -> Option<&'a ProjectModule> {
    modules
        .iter()
        .filter(|module| path::is_below(file, &module.folder))
        .max_by_key(|module| module.folder.len())
}

/// The modules that the change is for, or `None` if there are several and nothing tells which.
pub fn choose<'a>(
    modules: &'a [ProjectModule],
    requirement: &str,
    query: &SearchTerms,
    working_folder: &str,
    ranked: &[Ranked],
) -> Option<Vec<&'a ProjectModule>> {
    let own: Vec<&ProjectModule> = modules.iter().filter(|module| !module.is_package).collect();
    if own.len() <= 1 {
        return Some(own);
    }
    let named: Vec<&ProjectModule> = own
        .iter()
        .copied()
        .filter(|module| module.is_named_in(requirement))
        .collect();
    if !named.is_empty() {
        return Some(named);
    }
    if let Some(module) = holding(modules, working_folder)
        && !module.folder.is_empty()
    {
        return Some(vec![module]);
    }
    let module = modules
        .iter()
        .find(|module| module.is_package && module.is_named_in(requirement))
        .or_else(|| clear_leader(modules, |module| best_file_score(module, modules, ranked)))
        .or_else(|| clear_leader(modules, |module| terms_in_notes(module, query) as f64))?;
    Some(vec![module])
}

fn best_file_score(module: &ProjectModule, modules: &[ProjectModule], ranked: &[Ranked]) -> f64 {
    ranked
        .iter()
        .find(|file| holding(modules, &file.path) == Some(module))
        .map_or(0.0, |file| file.score)
}

fn terms_in_notes(module: &ProjectModule, query: &SearchTerms) -> usize {
    let lines: Vec<&str> = module.notes.iter().map(|note| &*note.text).collect();
    query.found_in(&lines.join("\n")).len()
}

fn clear_leader(
    modules: &[ProjectModule],
    score: impl Fn(&ProjectModule) -> f64,
) -> Option<&ProjectModule> {
    let mut scored: Vec<(f64, &ProjectModule)> = modules
        .iter()
        .map(|module| (score(module), module))
        .collect();
    order::sort_by(&mut scored, |a, b| b.0.total_cmp(&a.0));
    match scored[..] {
        [(best, module), (next, _), ..] if best > next * CLEAR_LEAD => Some(module),
        _ => None,
    }
}
