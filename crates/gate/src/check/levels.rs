//! The levels that a project sets for rules.

use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::messages::english;
use harness_core::model::settings::{Level, Settings, names_rule};

use super::checker::LayerOutcome;
use super::evidence::{RecordKind, proof};

pub fn apply(findings: &mut Vec<Finding>, settings: &Settings) {
    findings.retain_mut(|found| {
        match settings.level_of(&found.rule) {
            Some(Level::Off) => return false,
            Some(Level::Note) => found.severity = Severity::Info,
            // A note is not the change's doing, whatever its rule.
            _ if found.severity == Severity::Info => {}
            Some(Level::Warning) => found.severity = Severity::Warning,
            Some(Level::Error) => found.severity = Severity::Error,
            None => {}
        }
        true
    });
}

/// Brings the verdicts of the evidence in line too.
pub fn apply_to(outcome: &mut LayerOutcome, settings: &Settings) {
    apply(&mut outcome.findings, settings);
    for record in outcome
        .records
        .iter_mut()
        .filter(|record| record.kind == RecordKind::Applied)
    {
        let ids: Vec<&str> = record.list("ids").iter().map(String::as_str).collect();
        if ids.iter().any(|id| settings.level_of(id).is_some()) {
            *record = record
                .clone()
                .with("verdict", proof::verdict(&ids, &outcome.findings));
        }
    }
}

/// A warning for each key of `[rules]` that names no rule. Another tool's rule has that tool's
/// prefix.
pub fn unknown_rules(settings: &Settings, known: &[&Rule]) -> Vec<String> {
    let own = settings
        .rules
        .keys()
        .filter(|key| key.starts_with("qg:") || !key.contains(':'));
    let unknown = own.filter(|key| !known.iter().any(|rule| names_rule(key, rule.id)));
    unknown
        .map(|key| english!("warning.no-such-rule", key))
        .collect()
}
