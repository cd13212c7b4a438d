//! The kind of work that a requirement asks for.

use harness_core::model::{table, text};
use serde::{Deserialize, Serialize};

pub use super::requirement::infer;

pub(super) const TABLES: &str = include_str!("work_type.txt");

/// In the order of how little of the flow each one skips.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkType {
    NewProject,
    NewModule,
    DependencyUpgrade,
    NewFeature,
    Bugfix,
    Refactor,
    ConfigChange,
    DocsOnly,
}

/// What each type may be called in `--type` and in rules, besides its name.
const ALIASES: [(WorkType, &[&str]); 8] = [
    (
        WorkType::NewProject,
        table::list!(TABLES, "new-project.aliases"),
    ),
    (
        WorkType::NewModule,
        table::list!(TABLES, "new-module.aliases"),
    ),
    (
        WorkType::DependencyUpgrade,
        table::list!(TABLES, "dependency-upgrade.aliases"),
    ),
    (
        WorkType::NewFeature,
        table::list!(TABLES, "new-feature.aliases"),
    ),
    (WorkType::Bugfix, table::list!(TABLES, "bugfix.aliases")),
    (WorkType::Refactor, table::list!(TABLES, "refactor.aliases")),
    (
        WorkType::ConfigChange,
        table::list!(TABLES, "config-change.aliases"),
    ),
    (
        WorkType::DocsOnly,
        table::list!(TABLES, "docs-only.aliases"),
    ),
];

impl WorkType {
    pub fn all() -> [Self; 8] {
        ALIASES.map(|(work_type, _)| work_type)
    }

    pub fn parse(name: &str) -> Option<Self> {
        let name = text::narrow(name)
            .trim()
            .to_lowercase()
            .replace(['_', ' '], "-");
        let mut rows = ALIASES.into_iter();
        rows.find(|(work_type, aliases)| work_type.name() == name || aliases.contains(&&*name))
            .map(|(work_type, _)| work_type)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::NewProject => "new-project",
            Self::NewModule => "new-module",
            Self::DependencyUpgrade => "dependency-upgrade",
            Self::NewFeature => "new-feature",
            Self::Bugfix => "bugfix",
            Self::Refactor => "refactor",
            Self::ConfigChange => "config-change",
            Self::DocsOnly => "docs-only",
        }
    }
}
