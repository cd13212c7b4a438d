//! The questions that the index of mentions must answer about a module's exports. They hold no
//! reference to the module's text, so the text can be dropped before the search.

use std::collections::HashMap;

use crate::bsl::name::{self, Name};
use crate::bsl::{INTERCEPTORS, Method, Module, StatementKind};
use crate::layout;

pub(super) const UNRELATED_GROUPS: usize = 3;
/// Fewer exports are a stray helper rather than a responsibility.
pub(super) const GROUP_SIZE: usize = 3;
const FACADE_PERCENT: usize = 80;
const FACADE_LINES: usize = 5;

/// The platform and libraries call these by convention.
const EVENT_PREFIXES: &[&str] = &[
    "При",
    "Перед",
    "После",
    "Обработка",
    "On",
    "Before",
    "After",
];

/// By convention, a method that another infobase calls has this in its name or its module's name.
const EXTERNAL_CONNECTION: &[&str] = &["ВнешнееСоединение", "ExternalConnection"];
const PUBLIC_REGIONS: &[&str] = &["ПрограммныйИнтерфейс", "Public"];

pub struct Export {
    pub name: String,
    pub line: usize,
    /// Whether the export is reported when no file mentions it.
    pub needs_a_caller: bool,
    /// Whether the platform or a library calls the export by convention, as with an event handler.
    pub is_triggered: bool,
    /// Exports that call each other or share a helper have the same group number.
    pub group: usize,
}

pub struct Exports {
    pub path: String,
    pub list: Vec<Export>,
    /// The name of a common module that may hold unrelated things, and the line for that finding.
    pub suspect: Option<(String, usize)>,
}

impl Exports {
    /// Returns `None` if there is nothing to ask. With `before`, only new exports raise a question.
    pub fn of(path: &str, module: &Module, before: Option<&Module>) -> Option<Self> {
        let first_new = module
            .methods
            .iter()
            .find(|method| method.export && is_new_export(method, before))?;
        // A published interface may have callers in other projects, but a new method has none yet.
        let public = if before.is_none() {
            public_lines(module.text)
        } else {
            Vec::new()
        };
        let common = layout::owner_of(path).filter(|owner| owner.kind.name == "CommonModule");
        let is_remote = common.is_some_and(|owner| {
            EXTERNAL_CONNECTION
                .iter()
                .any(|suffix| name::ends_with(owner.name, suffix))
        });
        let groups = if common.is_some() && !is_facade(module) {
            Some(groups(module))
        } else {
            None
        };

        let mut list = Vec::new();
        for (index, method) in module.methods.iter().enumerate() {
            if !method.export {
                continue;
            }
            let line = *method.lines.start();
            let is_triggered = is_triggered(method);
            let is_public = public.get(line - 1) == Some(&true);
            list.push(Export {
                name: method.name.to_owned(),
                line,
                is_triggered,
                needs_a_caller: is_new_export(method, before)
                    && !is_remote
                    && !is_triggered
                    && !is_public,
                group: groups.as_ref().map_or(0, |groups| groups[index]),
            });
        }

        let may_fall_apart = list.len() >= UNRELATED_GROUPS * GROUP_SIZE && groups.is_some();
        let suspect = match common {
            Some(owner) if may_fall_apart => {
                Some((owner.name.to_owned(), *first_new.lines.start()))
            }
            _ => None,
        };
        if suspect.is_none() && !list.iter().any(|export| export.needs_a_caller) {
            return None;
        }
        Some(Self {
            path: path.to_owned(),
            list,
            suspect,
        })
    }
}

fn is_new_export(method: &Method, before: Option<&Module>) -> bool {
    let old = before.and_then(|module| module.method(method.name));
    !old.is_some_and(|old| old.export)
}

fn is_triggered(method: &Method) -> bool {
    // The caller of `Обработчик2` usually builds the name at run time.
    let is_numbered = method.name.ends_with(|c: char| c.is_ascii_digit());
    is_numbered
        || method.is_annotated(INTERCEPTORS)
        || EVENT_PREFIXES
            .iter()
            .chain(EXTERNAL_CONNECTION)
            .any(|prefix| starts_with_word(method.name, prefix))
}

/// `ПриЗаписи` starts with the word `При`, and `Пример` does not.
fn starts_with_word(method: &str, word: &str) -> bool {
    name::starts_with(method, word) && method[word.len()..].starts_with(char::is_uppercase)
}

/// For each line, whether it is in the region of the public interface.
fn public_lines(text: &str) -> Vec<bool> {
    let mut open: Vec<bool> = Vec::new();
    let mut lines = Vec::new();
    for line in text.lines() {
        let directive = line
            .trim_start_matches(['\u{FEFF}', ' ', '\t'])
            .strip_prefix('#')
            .unwrap_or_default();
        let mut words = directive
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        match words.next() {
            Some(word) if name::is_any(word, &["Область", "Region"]) => {
                let is_public = open.last() == Some(&true)
                    || words
                        .next()
                        .is_some_and(|region| name::is_any(region, PUBLIC_REGIONS));
                open.push(is_public);
            }
            Some(word) if name::is_any(word, &["КонецОбласти", "EndRegion"]) => {
                open.pop();
            }
            _ => {}
        }
        lines.push(open.last() == Some(&true));
    }
    lines
}

/// Whether most exports only hand over to another module.
fn is_facade(module: &Module) -> bool {
    let exports = module.methods.iter().filter(|method| method.export);
    let delegating = exports
        .clone()
        .filter(|method| only_delegates(module, method));
    delegating.count() * 100 >= exports.count() * FACADE_PERCENT
}

fn only_delegates(module: &Module, method: &Method) -> bool {
    let statements = module.statements_of(method);
    let Some(last) = statements.last() else {
        return false;
    };
    statements.len() <= FACADE_LINES
        && matches!(last.kind, StatementKind::Call | StatementKind::Return)
        && module
            .tokens_of(last)
            .windows(3)
            .any(|run| run[0].is_symbol(b'.') && run[2].is_symbol(b'('))
}

/// For each method, a number that it shares with all that it calls or is called by.
fn groups(module: &Module) -> Vec<usize> {
    let places: HashMap<Name, usize> = module
        .methods
        .iter()
        .map(|method| Name(method.name))
        .zip(0..)
        .collect();
    let mut groups = Groups::new(module.methods.len());
    for (caller, method) in module.methods.iter().enumerate() {
        for run in module.tokens[method.tokens.clone()].windows(3) {
            let is_local_call = run[2].is_symbol(b'(') && !run[0].is_symbol(b'.');
            if is_local_call && let Some(&callee) = places.get(&Name(run[1].text)) {
                groups.join(caller, callee);
            }
        }
    }
    (0..module.methods.len())
        .map(|method| groups.find(method))
        .collect()
}

/// Disjoint sets of numbers.
pub(super) struct Groups(Vec<usize>);

impl Groups {
    pub fn new(size: usize) -> Self {
        Self((0..size).collect())
    }

    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let a = self.find(a);
        let b = self.find(b);
        self.0[a.max(b)] = a.min(b);
    }
}
