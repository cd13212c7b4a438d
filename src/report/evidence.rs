//! What a release's evidence admits was not verified, and what it takes on the agent's word.

use harness_core::model::event::Release;
use harness_gate::check::evidence::syntax::parse;
use harness_gate::check::evidence::{EvidenceRecord, RecordKind};

/// A check that was skipped for one of these reasons was not required.
const NOT_DUE: [&str; 3] = ["not_applicable", "volume_below_threshold", "not_measured"];
/// The page has these from the change itself, since a platform may compile it after the release.
const SHOWN_ELSEWHERE: [&str; 2] = ["compilation", "complexity"];
const MARKED_BY_HAND: &str = "verified_earlier";

/// The checks that were skipped or not verified, each as `what (reason)`.
pub fn not_verified(release: &Release) -> Vec<String> {
    let mut parts = Vec::new();
    for record in records(release.observed.iter().chain(&release.attested)) {
        if let (Some(what), Some(reason)) = (record.topic(), record.get("reason"))
            && matches!(record.kind, RecordKind::Skipped | RecordKind::NotVerified)
            && !SHOWN_ELSEWHERE.contains(&what)
            && !NOT_DUE.contains(&reason)
            && reason != MARKED_BY_HAND
        {
            parts.push(format!("{what} ({reason})"));
        }
    }
    parts
}

/// The reviews that `harness verify` or a typed record vouches for.
pub fn taken_on_trust(release: &Release) -> Vec<String> {
    let mut parts = Vec::new();
    for record in records(release.observed.iter().chain(&release.attested)) {
        if record.get("reason") == Some(MARKED_BY_HAND) {
            parts.extend(record.topic().map(str::to_owned));
        }
    }
    for record in records(release.attested.iter()) {
        if record.kind == RecordKind::Applied && record.get("verdict") == Some("clean") {
            parts.extend(record.topic().map(str::to_owned));
        }
    }
    parts
}

fn records<'a>(lines: impl Iterator<Item = &'a String>) -> impl Iterator<Item = EvidenceRecord> {
    lines.flat_map(|line| parse(line).0)
}
