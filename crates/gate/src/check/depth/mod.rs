//! How deeply a change has to be checked.

mod archetype;
pub mod complexity;
mod top_level;
pub mod volume;

use std::collections::BTreeMap;

use harness_core::model::change::Kind;
use harness_core::model::class::Class;
use harness_core::model::messages::english;
use harness_core::model::settings::Settings;
use harness_core::read::change::{Content, FileChange};
use serde::Serialize;

use self::complexity::{Metrics, Unmeasured};
use super::grammar;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Depth {
    /// The maximum over the axes.
    pub class: Class,
    /// The axis that set the class: `volume`, `archetype:LABEL` or `complexity:METRIC`.
    pub driver: String,
    pub volume: Class,
    /// What set the volume, where the counts do not show it: `new method Имя`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Changed files and lines of code, tests aside.
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    pub archetypes: Vec<String>,
    /// The metrics that are over their limits: `nesting:5`.
    pub complexity: Vec<String>,
    /// The files whose complexity is not known, by the reason.
    pub unmeasured: BTreeMap<Unmeasured, Vec<String>>,
    /// `code:L1|arch:skip|xml:n/a|hygiene:full`: how deep each layer has to go.
    pub resolved: String,
}

impl Depth {
    /// The driver, with the figures behind it: `volume: 2 files, +3/-1 lines`.
    pub fn explain(&self) -> String {
        let added = self.added;
        let removed = self.removed;
        let volume = match (self.files, &self.cause) {
            (0, _) if self.class == Class::C0 => english!("depth.cosmetic").to_owned(),
            (0, _) => english!("depth.tests").to_owned(),
            (files, Some(cause)) => english!("depth.caused", cause, files, added, removed),
            (files, None) => english!("depth.volume", files, added, removed),
        };
        match self.driver.as_str() {
            "volume" => volume,
            // In 1C the other axes raise the layers, and leave the class.
            driver if self.class == self.volume => english!("depth.deeper", volume, driver),
            driver => driver.to_owned(),
        }
    }

    /// Parsing is the costly part, so complexity is measured only where it could raise the class.
    pub fn of(changes: &[FileChange], settings: &Settings) -> Self {
        Self::measure(changes, settings, false)
    }

    /// The same class and driver, with complexity measured in any case.
    pub fn in_full(changes: &[FileChange], settings: &Settings) -> Self {
        Self::measure(changes, settings, true)
    }

    fn measure(changes: &[FileChange], settings: &Settings, in_full: bool) -> Self {
        let volume::ChangeVolume {
            class: volume,
            files,
            added,
            removed,
        } = volume::measure(changes, settings);
        let code: Vec<&FileChange> = changes
            .iter()
            .filter(|change| {
                change.kind == Kind::Code
                    && change.needs_a_run()
                    && !change.is_test(&settings.tests)
            })
            .collect();
        let archetypes = archetype::find(&code, &settings.archetypes.custom);
        let parses = in_full || (volume == Class::C1 && archetypes.is_empty());
        let mut metrics = Metrics::default();
        let mut unmeasured = BTreeMap::<_, Vec<_>>::new();
        for change in &code {
            if change.after == Content::Absent || (!parses && grammar::is_supported(&change.path)) {
                continue;
            }
            match complexity::measure(change) {
                Ok(found) => metrics = metrics.max(found),
                Err(why) => unmeasured.entry(why).or_default().push(change.path.clone()),
            }
        }
        let complexity = metrics.excesses(&settings.complexity);
        let (class, driver) = match (volume, archetypes.first(), complexity.first()) {
            (Class::C1, Some(label), _) => (Class::C2, format!("archetype:{label}")),
            (Class::C1, _, Some(metric)) => (Class::C2, format!("complexity:{metric}")),
            _ => (volume, "volume".to_owned()),
        };
        let level = match class {
            Class::C0 => "skip",
            Class::C1 => "L1",
            Class::C2 | Class::C3 => "L2",
        };
        let resolved = format!("code:{level}|arch:skip|xml:n/a|hygiene:full");

        Self {
            class,
            driver,
            volume,
            cause: None,
            files,
            added,
            removed,
            archetypes,
            complexity,
            unmeasured,
            resolved,
        }
    }
}
