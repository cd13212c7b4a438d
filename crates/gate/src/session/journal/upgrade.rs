//! Fills in what earlier releases did not store, so that nothing else has to know how they worded
//! it.

use harness_core::model::event::{Entry, Event, GapKind};

/// How the releases up to 0.3 began the summary of each kind of gap. The first that fits counts.
const OLD_SUMMARIES: [(&str, GapKind); 11] = [
    ("failed: ", GapKind::Failed),
    ("no test ran", GapKind::NoTest),
    ("not run in full: ", GapKind::Policy),
    ("no verifier", GapKind::Policy),
    ("strict mode: ", GapKind::Policy),
    ("edited after its acceptance: ", GapKind::Contract),
    ("qg:WEAK-", GapKind::Eased),
    ("qg:", GapKind::Hygiene),
    ("a check passed only after", GapKind::AlteredCheck),
    ("untrue: ", GapKind::Untrue),
    ("flaky: ", GapKind::Flaky),
];

pub fn fill_in(entry: &mut Entry) {
    for event in &mut entry.events {
        if let Event::Told { causes, kinds, .. } = event
            && kinds.is_empty()
        {
            kinds.extend(causes.iter().map(|cause| kind_of(cause)));
        }
    }
}

fn kind_of(summary: &str) -> GapKind {
    for (start, kind) in OLD_SUMMARIES {
        if summary.starts_with(start) {
            return kind;
        }
    }
    // A criterion's summary starts with its id.
    if summary.contains(" not met: ") {
        return GapKind::Contract;
    }
    GapKind::NotRun
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::journal::lines::decode;

    fn told_kinds(sample: &[u8]) -> Vec<GapKind> {
        let mut all = Vec::new();
        for event in decode(sample).flat_map(|entry| entry.unwrap().events) {
            if let Event::Told { kinds, .. } = event {
                all.extend(kinds);
            }
        }
        all
    }

    #[test]
    fn an_old_notice_gets_the_kind_of_each_cause() {
        use GapKind::*;
        let sample = include_bytes!("../../../../../fixtures/journal/v2.jsonl");
        assert_eq!(told_kinds(sample), [NoTest]);
        let sample = include_bytes!("../../../../../fixtures/journal/v2-told.jsonl");
        assert_eq!(
            told_kinds(sample),
            [
                NotRun,
                Failed,
                Policy,
                Contract,
                Eased,
                AlteredCheck,
                Untrue,
                Flaky
            ]
        );
    }

    #[test]
    fn a_stored_kind_is_kept_whatever_the_words() {
        let sample = include_bytes!("../../../../../fixtures/journal/v2-kinds.jsonl");
        assert_eq!(told_kinds(sample), [GapKind::Flaky]);
    }
}
