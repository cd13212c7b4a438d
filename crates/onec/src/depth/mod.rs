//! The depth of a change to 1C files. The volume alone sets the class, while archetypes and
//! complexity raise the levels of the layers. This code runs in the Stop hook.

mod archetypes;
mod methods;
#[cfg(test)]
mod tests;

use harness_core::model::change::Kind;
use harness_core::model::class::Class;
use harness_core::model::messages::english;
use harness_core::model::settings::{CodeLevel, Settings, Volume};
use harness_core::read::change::{FileChange, on_each_change};
use harness_gate::check::depth::Depth;
use harness_gate::check::depth::volume::without_moves;

pub use self::archetypes::QUERY;
use self::methods::FileEdit;

/// How deep the two layers that have levels must go.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Levels {
    code: Option<CodeLevel>,
    /// 0 is none.
    arch: u8,
}

impl Levels {
    const COMPLEX: Self = Self {
        code: Some(CodeLevel::L2),
        arch: 1,
    };

    fn of(class: Class) -> Self {
        match class {
            Class::C0 => Self {
                code: None,
                arch: 0,
            },
            Class::C1 => Self {
                code: Some(CodeLevel::L1),
                arch: 0,
            },
            Class::C2 => Self {
                code: Some(CodeLevel::L2),
                arch: 1,
            },
            Class::C3 => Self {
                code: Some(CodeLevel::L2),
                arch: 3,
            },
        }
    }

    fn max(self, other: Self) -> Self {
        Self {
            code: self.code.max(other.code),
            arch: self.arch.max(other.arch),
        }
    }
}

#[derive(Debug)]
pub struct Profile {
    class: Class,
    /// What set the class, where the counts of files and lines do not show it.
    cause: Option<String>,
    files: usize,
    added: usize,
    removed: usize,
    archetypes: Vec<String>,
    /// The highest value of each metric that is over its limit: `nesting:5`.
    complexity: Vec<String>,
    driver: String,
    levels: Levels,
    has_xml: bool,
}

impl Profile {
    /// `None` if no 1C file is among the changes.
    pub fn of(changes: &[FileChange], settings: &Settings) -> Option<Self> {
        Self::with(changes, settings, &|change| {
            FileEdit::of(change, &settings.complexity)
        })
    }

    /// As [`Self::of`], from the files' paths and changed lines alone.
    pub fn by_lines(changes: &[FileChange], settings: &Settings) -> Option<Self> {
        Self::with(changes, settings, &FileEdit::by_lines)
    }

    fn with<'a>(
        changes: &'a [FileChange],
        settings: &Settings,
        edit_of: &(dyn Fn(&'a FileChange) -> FileEdit<'a> + Sync),
    ) -> Option<Self> {
        let onec_changes = changes.iter().filter(|change| change.kind == Kind::Onec);
        onec_changes.clone().next()?;
        let needing_a_run = onec_changes.filter(|change| change.needs_a_run());
        let (real, moves) = without_moves(needing_a_run.clone().collect());
        let edits = on_each_change(real, edit_of);
        let matched = archetypes::matched(&edits, &settings.archetypes.custom);
        let files = edits.len() + moves;
        let added: usize = edits.iter().map(|edit| edit.added).sum();
        let removed: usize = edits.iter().map(|edit| edit.removed).sum();
        let touched: usize = edits.iter().map(|edit| edit.touched).sum();

        let new_object = matched
            .iter()
            .find(|(label, _)| archetypes::NEW_OBJECTS.contains(&label.as_str()));
        let interface = edits.iter().find_map(|edit| edit.interface.clone());
        let is_large = files > settings.volume.c1_max_files
            || added + removed > settings.volume.c1_max_lines
            || edits.iter().any(|edit| edit.change.is_opaque());
        let (class, cause) = if files == 0 {
            (Class::C0, None)
        } else if let Some((label, _)) = new_object {
            (Class::C3, Some(new_object_cause(label).to_owned()))
        } else if interface.is_some() {
            (Class::C2, interface)
        } else if touched >= 2 {
            (Class::C2, Some(english!("onec.methods", count = touched)))
        } else if is_large {
            (Class::C2, None)
        } else {
            (Class::C1, None)
        };
        let complexity = highest(&edits);
        let (levels, driver) = resolve(
            class,
            &matched,
            complexity.first().map(|(metric, _)| *metric),
        );
        Some(Self {
            class,
            cause,
            files,
            added,
            removed,
            archetypes: matched.into_iter().map(|(label, _)| label).collect(),
            complexity: complexity
                .iter()
                .map(|(metric, value)| format!("{metric}:{value}"))
                .collect(),
            driver,
            levels,
            has_xml: needing_a_run
                .clone()
                .any(|change| !super::layout::is_module(&change.path)),
        })
    }

    /// The depth of the whole change, given that of its `other` files.
    pub fn join(self, mut other: Depth, limits: &Volume) -> Depth {
        let files = self.files + other.files;
        let added = self.added + other.added;
        let removed = self.removed + other.removed;
        let is_large = files > limits.c1_max_files || added + removed > limits.c1_max_lines;
        let volume = self
            .class
            .max(other.volume)
            .max(if is_large { Class::C2 } else { Class::C0 });
        let class = volume.max(other.class);
        let resolved = self.resolved(class);
        let raised_by_other = class > volume || other.volume > self.class;
        other
            .archetypes
            .retain(|label| !self.archetypes.contains(label));
        Depth {
            class,
            driver: if raised_by_other {
                other.driver
            } else {
                self.driver
            },
            volume,
            cause: if raised_by_other { None } else { self.cause },
            files,
            added,
            removed,
            archetypes: [self.archetypes, other.archetypes].concat(),
            complexity: [self.complexity, other.complexity].concat(),
            unmeasured: other.unmeasured,
            resolved,
        }
    }

    /// The levels in the notation of evidence records. The class of the `whole` change may raise
    /// the code layer, which all languages share.
    fn resolved(&self, whole: Class) -> String {
        let code = self
            .levels
            .code
            .max(Levels::of(whole).code)
            .map_or("skip".to_owned(), |level| format!("{level:?}"));
        let arch = if self.levels.arch == 0 {
            "skip".to_owned()
        } else {
            self.levels.arch.to_string()
        };
        let xml = match self.class {
            Class::C0 => "skip",
            _ if !self.has_xml => "n/a",
            Class::C1 => "changed",
            Class::C2 => "changed+registration",
            Class::C3 => "full",
        };
        format!("code:{code}|arch:{arch}|xml:{xml}|hygiene:full")
    }
}

fn new_object_cause(label: &str) -> &'static str {
    if label == archetypes::NEW_OBJECTS[0] {
        return english!("onec.new-module");
    }
    english!("onec.new-object")
}

fn highest(edits: &[FileEdit]) -> Vec<(&'static str, usize)> {
    let mut highest: Vec<(&str, usize)> = Vec::new();
    for (metric, value) in edits.iter().flat_map(|edit| &edit.complexity) {
        match highest.iter_mut().find(|(known, _)| known == metric) {
            Some((_, top)) => *top = (*top).max(*value),
            None => highest.push((metric, *value)),
        }
    }
    highest
}

/// The levels, and the axis without which one of them would be lower.
fn resolve(class: Class, matched: &[(String, Levels)], metric: Option<&str>) -> (Levels, String) {
    let by_volume = Levels::of(class);
    let by_kind = matched
        .iter()
        .map(|(_, levels)| *levels)
        .fold(by_volume, Levels::max);
    if let Some(metric) = metric
        && by_kind.max(Levels::COMPLEX) != by_kind
    {
        return (by_kind.max(Levels::COMPLEX), format!("complexity:{metric}"));
    }
    let for_code = matched
        .iter()
        .find(|(_, own)| own.code == by_kind.code && own.code > by_volume.code);
    let for_arch = matched
        .iter()
        .find(|(_, own)| own.arch == by_kind.arch && own.arch > by_volume.arch);
    let driver = match for_code.or(for_arch) {
        Some((label, _)) => format!("archetype:{label}"),
        None => "volume".to_owned(),
    };
    (by_kind, driver)
}
