//! A sprint contract: criteria that can be checked from outside the code, and what can be wrong
//! with them.

mod blackbox;
pub mod document;
#[cfg(test)]
mod tests;
pub mod trial;

use serde::Serialize;

use super::secrets;
use crate::model::accepted::Agreed;
use crate::model::finding::Severity;
use crate::model::hash::Hash;
use crate::model::text::{clip, narrow};

const VANTAGES: [&str; 4] = ["ui", "api", "cli", "log"];
const MAX_DESCRIPTION: usize = 300;
const MAX_CRITERIA: usize = 3;
/// How much of a user's value a message repeats.
const QUOTED: usize = 60;

/// A contract as it is written. What is missing is empty, so that every fault can be named at once.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Contract {
    pub features: Vec<Feature>,
    pub blackbox_constraint: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Feature {
    pub name: String,
    pub criteria: Vec<AcceptanceCriterion>,
    pub blackbox_constraint: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct AcceptanceCriterion {
    pub id: String,
    pub description: String,
    pub verifiable_from: String,
    pub test_method: String,
    /// A shell command that exits 0 once the criterion is met.
    pub run: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ContractFault {
    pub severity: Severity,
    /// The criterion, the feature or the contract that has the fault.
    pub subject: String,
    pub field: String,
    pub message: String,
}

impl ContractFault {
    pub fn error(subject: &str, field: &str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            subject: subject.to_owned(),
            field: field.to_owned(),
            message: message.into(),
        }
    }

    pub fn warning(subject: &str, field: &str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(subject, field, message)
        }
    }
}

pub const WHOLE: &str = "contract";

impl Contract {
    /// Every criterion, by the name that messages give it.
    pub fn criteria(&self) -> impl Iterator<Item = (String, &AcceptanceCriterion)> {
        self.features
            .iter()
            .enumerate()
            .flat_map(move |(feature, Feature { criteria, .. })| {
                criteria
                    .iter()
                    .enumerate()
                    .map(move |(at, criterion)| (self.label(feature, at), criterion))
            })
    }

    /// The id, and the feature too where the id alone is not enough: each feature may count from
    /// AC-1.
    pub fn label(&self, feature: usize, at: usize) -> String {
        let id = &self.features[feature].criteria[at].id;
        let shared = (self.features.iter().enumerate()).any(|(other, Feature { criteria, .. })| {
            other != feature && criteria.iter().any(|c| c.id == *id)
        });
        match id.as_str() {
            "" => format!("criterion {} of feature {}", at + 1, feature + 1),
            id if shared => format!("{} of feature {}", clip(id, QUOTED), feature + 1),
            id => clip(id, QUOTED),
        }
    }

    /// The criteria as the journal holds them.
    pub fn agreed(&self) -> Vec<Agreed> {
        let agreed = self.criteria().map(|(id, criterion)| {
            let run = criterion.run.as_deref();
            let parts = [
                &criterion.description,
                &criterion.verifiable_from,
                &criterion.test_method,
                run.unwrap_or(""),
            ];
            Agreed {
                id,
                description: secrets::excerpt(&criterion.description, MAX_DESCRIPTION),
                run: run.map(secrets::mask),
                digest: Hash::of(parts.join("\0").as_bytes()),
                passed_before: false,
            }
        });
        agreed.collect()
    }

    pub fn faults(&self) -> Vec<ContractFault> {
        let mut faults = Vec::new();
        if self.features.is_empty() {
            faults.push(ContractFault::error(
                WHOLE,
                "features",
                "must list at least one feature",
            ));
        }
        faults.extend(unconfirmed(WHOLE, &self.blackbox_constraint));
        for (number, feature) in self.features.iter().enumerate() {
            faults.extend(self.feature_faults(&format!("feature {}", number + 1), feature));
            for (at, criterion) in feature.criteria.iter().enumerate() {
                faults.extend(criterion.faults(&self.label(number, at), &feature.criteria[..at]));
            }
        }
        faults
    }

    fn feature_faults(&self, subject: &str, feature: &Feature) -> Vec<ContractFault> {
        let count = feature.criteria.len();
        let mut faults = Vec::new();
        if feature.name.is_empty() {
            faults.push(ContractFault::error(subject, "name", "is missing"));
        }
        if count == 0 {
            let message = "must list at least one criterion";
            faults.push(ContractFault::error(
                subject,
                "acceptance_criteria",
                message,
            ));
        }
        if count > MAX_CRITERIA {
            let message =
                format!("has {count} criteria; with more than {MAX_CRITERIA}, split the feature");
            faults.push(ContractFault::warning(
                subject,
                "acceptance_criteria",
                message,
            ));
        }
        if feature.blackbox_constraint.is_empty() && self.blackbox_constraint.is_empty() {
            let message = "is missing; put \"✅\" on each feature, or once on the contract";
            faults.push(ContractFault::error(
                subject,
                "blackbox_constraint",
                message,
            ));
        }
        faults.extend(unconfirmed(subject, &feature.blackbox_constraint));
        faults
    }
}

fn unconfirmed(subject: &str, constraint: &str) -> Option<ContractFault> {
    if constraint.is_empty() || constraint.starts_with('✅') {
        return None;
    }
    let message = format!(
        "is \"{}\", but must start with ✅",
        clip(constraint, QUOTED)
    );
    Some(ContractFault::error(
        subject,
        "blackbox_constraint",
        message,
    ))
}

impl AcceptanceCriterion {
    /// What is wrong with the id, given the `earlier` criteria of the same feature.
    fn id_fault(&self, earlier: &[Self]) -> Option<&'static str> {
        if self.id.is_empty() {
            return Some("is missing; number the criteria AC-1, AC-2 and so on");
        }
        if earlier.iter().any(|other| other.id == self.id) {
            return Some("is used twice in its feature");
        }
        let number = self.id.strip_prefix("AC-").unwrap_or_default();
        if number.is_empty() || !number.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some("must have the form AC-1, AC-2 and so on");
        }
        None
    }

    fn faults(&self, subject: &str, earlier: &[Self]) -> Vec<ContractFault> {
        let mut faults = Vec::new();
        if let Some(message) = self.id_fault(earlier) {
            faults.push(ContractFault::error(subject, "id", message));
        }
        if self.description.is_empty() {
            let message = "is missing; say what can be seen from outside";
            faults.push(ContractFault::error(subject, "description", message));
        }
        faults.extend(blackbox::fault(subject, &self.description));
        if !VANTAGES.contains(&narrow(&self.verifiable_from).to_lowercase().as_str()) {
            let found = match self.verifiable_from.as_str() {
                "" => "missing".to_owned(),
                value => format!("\"{}\"", clip(value, QUOTED)),
            };
            let message = format!("is {found}, but must be ui, api, cli or log");
            faults.push(ContractFault::error(subject, "verifiable_from", message));
        }
        if self.test_method.is_empty() {
            faults.push(ContractFault::error(
                subject,
                "test_method",
                "is missing; say how to check it",
            ));
        }
        faults.extend(blackbox::reads_source(subject, &self.test_method));
        if let Some(run) = &self.run {
            faults.extend(blackbox::only_searches_source(subject, run));
        }
        faults
    }
}
