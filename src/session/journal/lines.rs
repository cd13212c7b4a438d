//! The journal's lines: one JSON object each, with the version of the format in `v`.

use crate::model::event::Entry;

pub const VERSION: u32 = 1;

pub fn encode(entry: &Entry) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    Ok(line)
}

/// Each line that holds something, as an entry or, if it cannot be read, as `None`.
pub fn decode(bytes: &[u8]) -> impl Iterator<Item = Option<Entry>> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let lines = bytes.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    lines.map(|line| serde_json::from_slice(line).ok().filter(|entry: &Entry| entry.v <= VERSION))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::state::State;

    const SAMPLE: &[u8] = include_bytes!("../../../fixtures/journal/v1.jsonl");

    #[test]
    fn version_1_opens_whole() {
        let mut state = State::default();
        for entry in decode(SAMPLE) {
            let entry = entry.unwrap();
            assert_eq!(decode(&encode(&entry).unwrap()).next(), Some(Some(entry.clone())));
            state.apply(entry);
        }
        assert_eq!(state.open().map(|(path, _)| path).collect::<Vec<_>>(), ["more.sh"]);
        assert_eq!((state.releases, state.background.len(), state.deferred), (1, 1, true));
        assert_eq!((state.contract.unwrap().runnable().count(), state.trials.len()), (1, 1));
        assert_eq!(state.old_failures, ["test_a.py::test_old"]);
    }

    #[test]
    fn a_garbled_line_or_a_later_version_is_counted_and_a_blank_one_is_not() {
        let text = "\u{feff}{\"v\":1,\n\r\n{\"v\":2,\"at\":\"2026-12-25T09:00:00Z\",\"events\":[]}\n";
        assert_eq!(decode(text.as_bytes()).collect::<Vec<_>>(), [None, None]);
    }
}
