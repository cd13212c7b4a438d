//! The journal's lines: one JSON object each, with the version of the format in `v`.

use harness_core::model::event::{Entry, Event};
use harness_core::read::secrets;

use super::upgrade;

pub const VERSION: u32 = 2;

pub fn encode(entry: &Entry) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&secrets::masked(entry)?)?;
    line.push(b'\n');
    Ok(line)
}

/// A copy with each text masked, since a release with fewer rules may have stored the event.
pub fn masked(event: &Event) -> serde_json::Result<Event> {
    Event::from_json(&secrets::masked(event)?.to_string())
}

/// Each line that holds something, as an entry or, if it cannot be read, as `None`.
pub fn decode(bytes: &[u8]) -> impl Iterator<Item = Option<Entry>> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let lines = bytes
        .split(|byte| *byte == b'\n')
        .filter(|line| !line.trim_ascii().is_empty());
    lines.map(decode_line)
}

fn decode_line(line: &[u8]) -> Option<Entry> {
    let mut entry = Entry::from_json(line)?;
    if entry.v > VERSION {
        return None;
    }
    upgrade::fill_in(&mut entry);
    Some(entry)
}

/// The hashes that a journal's changes name, each in its quotes. Finding them costs far less than a
/// parse.
pub fn changed_hashes(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    const KEYS: [&str; 3] = ["\"before\":", "\"after\":", "\"essence\":"];
    const QUOTED_HASH_BYTES: usize = 34;
    KEYS.into_iter().flat_map(move |key| {
        memchr::memmem::find_iter(bytes, key)
            .filter_map(move |at| bytes[at + key.len()..].get(..QUOTED_HASH_BYTES))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use harness_core::judge::ledger::Ledger;

    const SAMPLE: &[u8] = include_bytes!("../../../../../fixtures/journal/v1.jsonl");

    #[test]
    fn version_1_opens_whole() {
        let mut ledger = Ledger::default();
        for entry in decode(SAMPLE) {
            let entry = entry.unwrap();
            assert_eq!(
                decode(&encode(&entry).unwrap()).next(),
                Some(Some(entry.clone()))
            );
            ledger.apply(entry);
        }
        assert_eq!(
            ledger.open().map(|(path, _)| path).collect::<Vec<_>>(),
            ["more.sh"]
        );
        assert_eq!(ledger.releases, 1);
        assert_eq!(ledger.background.len(), 1);
        assert!(ledger.files["more.sh"].is_settled());
        assert_eq!(ledger.contract.unwrap().runnable().count(), 1);
        assert_eq!(ledger.trials.len(), 1);
        assert_eq!(ledger.old_failures.tests, ["test_a.py::test_old"]);
    }

    #[track_caller]
    fn check_written_as_read(sample: &[u8]) {
        let written: Vec<u8> = decode(sample)
            .flat_map(|entry| encode(&entry.unwrap()).unwrap())
            .collect();
        assert_eq!(
            String::from_utf8_lossy(&written),
            String::from_utf8_lossy(sample).replace('\r', "")
        );
    }

    #[test]
    fn the_later_fields_of_version_2_are_written_as_they_were_read() {
        check_written_as_read(include_bytes!(
            "../../../../../fixtures/journal/v2-cancel.jsonl"
        ));
        check_written_as_read(include_bytes!(
            "../../../../../fixtures/journal/v2-kinds.jsonl"
        ));
        check_written_as_read(include_bytes!(
            "../../../../../fixtures/journal/v2-review.jsonl"
        ));
        check_written_as_read(include_bytes!(
            "../../../../../fixtures/journal/v2-services.jsonl"
        ));
    }

    #[test]
    fn version_2_opens_whole() {
        let mut ledger = Ledger::default();
        for entry in decode(include_bytes!("../../../../../fixtures/journal/v2.jsonl")) {
            ledger.apply(entry.unwrap());
        }
        assert_eq!(ledger.pending().count(), 0);
        assert_eq!(ledger.releases, 1);
        assert_eq!(ledger.runs.len(), 2);
        assert_eq!(ledger.untold.len(), 1);
        assert!(ledger.closed && !ledger.paused);
    }

    #[test]
    fn the_search_finds_every_hash_of_a_change() {
        let mut entries = decode(SAMPLE).flatten();
        let change = entries.find_map(|entry| {
            entry.events.into_iter().find_map(|event| match event {
                Event::Change(change) => Some(change),
                _ => None,
            })
        });
        let change = change.unwrap();
        for hash in [json!(change.after), json!(change.essence)] {
            assert!(changed_hashes(SAMPLE).any(|found| found == hash.to_string().as_bytes()));
        }
    }

    /// Whether `now` has every field of `stored`. A renamed field with a default would still parse,
    /// and be lost.
    fn keeps(now: &Value, stored: &Value) -> bool {
        match stored {
            Value::Object(fields) => fields.iter().all(|(key, value)| keeps(&now[key], value)),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .all(|(at, item)| keeps(&now[at], item)),
            plain => now == plain,
        }
    }

    #[test]
    fn a_proof_a_recall_a_report_and_a_stamp_open_whole() {
        let mut ledger = Ledger::default();
        for line in include_str!("../../../../../fixtures/journal/v2-proof.jsonl").lines() {
            let entry = decode(line.as_bytes()).next().flatten().unwrap();
            assert!(
                keeps(&json!(entry), &serde_json::from_str(line).unwrap()),
                "{line}"
            );
            ledger.apply(entry);
        }
        assert_eq!(ledger.files.len(), 2);
        assert_eq!(ledger.pending().count(), 0);
        assert_eq!(ledger.releases, 1);
    }

    #[test]
    fn a_garbled_line_or_a_later_version_is_counted_and_a_blank_one_is_not() {
        let text =
            "\u{feff}{\"v\":1,\n\r\n{\"v\":99,\"at\":\"2026-12-25T09:00:00Z\",\"events\":[]}\n";
        assert_eq!(decode(text.as_bytes()).collect::<Vec<_>>(), [None, None]);
    }
}
