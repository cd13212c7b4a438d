//! The pieces that no test notices, as findings on their lines.

use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::proof::{Effect, Proof};

pub const UNNOTICED: Rule = Rule {
    id: "qg:PROVE-UNNOTICED",
    layer: Layer::Code,
    scope: "prove",
    severity: Severity::Warning,
    summary: "No test fails when this part of the change is taken out",
};

pub fn findings(proof: &Proof) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in &proof.files {
        if file.pieces.is_empty() && file.result == Effect::Unnoticed {
            findings.push(UNNOTICED.at(&file.path, 1, "no test notices the change to this file"));
        }
        for piece in file
            .pieces
            .iter()
            .filter(|piece| piece.result == Effect::Unnoticed)
        {
            let message = match &piece.name {
                Some(name) => format!("no test notices the change to `{name}` ({})", piece.lines()),
                None => format!("no test notices the change in {}", piece.lines()),
            };
            findings.push(UNNOTICED.at(&file.path, piece.line, message));
        }
    }
    findings
}
