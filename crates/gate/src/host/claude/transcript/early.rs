//! Results that stand before their calls in the transcript. The client sometimes writes a quick
//! tool's result first. If that result were dropped, the call would stay open and count as made at
//! the turn's end, after the runs and the report.

use std::collections::VecDeque;

use harness_core::model::turn::Fingerprint;

/// Such a result is a few lines ahead of its call, so little needs remembering.
const MAX_CALLS: usize = 64;
const MAX_LINES: usize = 8;

#[derive(Default)]
pub struct EarlyResults {
    /// The latest calls, also those whose results are of no interest.
    calls: VecDeque<Fingerprint>,
    lines: VecDeque<(Fingerprint, Vec<u8>)>,
    /// The lines whose call has now come.
    due: Vec<Vec<u8>>,
}

impl EarlyResults {
    /// Keeps the line of a result that no open call awaits, unless its call has been seen.
    pub fn keep(&mut self, id: &[u8], line: &[u8]) {
        let id = Fingerprint::of(id);
        if !self.calls.contains(&id) {
            self.lines.push_front((id, line.to_vec()));
            self.lines.truncate(MAX_LINES);
        }
    }

    pub fn see_call(&mut self, id: &[u8]) {
        let id = Fingerprint::of(id);
        self.calls.push_front(id);
        self.calls.truncate(MAX_CALLS);
        if let Some(at) = self.lines.iter().position(|(kept, _)| *kept == id)
            && let Some((_, line)) = self.lines.remove(at)
        {
            self.due.push(line);
        }
    }

    pub fn take_due(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.due)
    }
}
