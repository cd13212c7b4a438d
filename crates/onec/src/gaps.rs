//! The gaps that the evidence of a 1C change must state: no platform ran, and some layers need a
//! reviewer.

use harness_core::model::class::Layer;
use harness_gate::check::depth::Depth;
use harness_gate::check::evidence::{EvidenceRecord, RecordKind};

use super::depth::QUERY;

/// The `reason` of a skipped part that only a reviewer can do.
pub const NEEDS_REVIEW: &str = "needs_review";

pub fn without_platform(depth: &Depth) -> Vec<EvidenceRecord> {
    let mut records = vec![EvidenceRecord::not_verified("compilation", "no_platform")];
    if depth.archetypes.iter().any(|label| label == QUERY) {
        records.push(EvidenceRecord::not_verified(
            "query-execution",
            "no_platform",
        ));
    }
    records
}

/// How deep a layer has to go, as evidence states it.
pub fn level(depth: &Depth, layer: Layer) -> Option<&str> {
    depth
        .resolved
        .split('|')
        .find_map(|part| part.strip_prefix(layer.name())?.strip_prefix(':'))
}

pub fn needs_a_review(depth: &Depth) -> bool {
    level(depth, Layer::Code) == Some("L2")
        || level(depth, Layer::Arch).is_some_and(|level| !matches!(level, "skip" | "n/a"))
}

/// A `skipped` record for each layer that `records` do not mention, and for the review that code at
/// L2 needs.
pub fn unmentioned(depth: &Depth, records: &[EvidenceRecord]) -> Vec<EvidenceRecord> {
    let mut skipped = Vec::new();
    for layer in Layer::ALL {
        if records.iter().any(|record| is_of_layer(record, layer)) {
            continue;
        }
        let reason = match level(depth, layer) {
            Some("skip") => "volume_below_threshold",
            Some("n/a") => "not_applicable",
            _ => NEEDS_REVIEW,
        };
        skipped.push(EvidenceRecord::skipped(layer, reason));
    }
    if level(depth, Layer::Code) == Some("L2") {
        skipped
            .push(EvidenceRecord::skipped(Layer::Code, NEEDS_REVIEW).with("scope", "logic-review"));
    }
    skipped
}

/// Credits a review that `harness verify` recorded. A review never replaces a tool that did not
/// run.
pub fn credit_review(records: &mut [EvidenceRecord], layer: Layer) {
    for record in records {
        if record.kind == RecordKind::Skipped
            && is_of_layer(record, layer)
            && record.get("reason") == Some(NEEDS_REVIEW)
        {
            *record = record.clone().with("reason", "verified_earlier");
        }
    }
}

pub fn is_of_layer(record: &EvidenceRecord, layer: Layer) -> bool {
    record.get("layer") == Some(layer.name())
}
