//! Shortens an oversized line as it streams by, by cutting its long strings.
//!
//! A prompt with a pasted image or a browser's screenshot takes megabytes. To skip that line would
//! join two turns or lose a run, and either can end in a false block.

/// Longer than any command output that the client keeps.
const MAX_STRING_BYTES: usize = 48 << 10;

#[derive(Default)]
pub struct Abridger {
    in_string: bool,
    after_backslash: bool,
    kept: usize,
    /// How many bytes of the present string were cut, once cutting has begun.
    cut: Option<usize>,
}

impl Abridger {
    /// Appends the next bytes of the line to `out`.
    pub fn push(&mut self, mut bytes: &[u8], out: &mut Vec<u8>) {
        while let Some((&first, rest)) = bytes.split_first() {
            if std::mem::take(&mut self.after_backslash) {
                self.copy(&[first], out);
                bytes = rest;
            } else if first == b'"' {
                // The count keeps two long texts with the same start from looking equal.
                if let Some(cut) = self.cut.take() {
                    out.extend(format!("\\n[{cut} more]").bytes());
                }
                out.push(first);
                self.in_string = !self.in_string;
                self.kept = 0;
                bytes = rest;
            } else if first == b'\\' {
                self.cut_if_full();
                self.copy(&[first], out);
                self.after_backslash = true;
                bytes = rest;
            } else {
                let (plain, rest) =
                    bytes.split_at(memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len()));
                // The first four may be the digits of a `\u` escape.
                let room = MAX_STRING_BYTES.saturating_sub(self.kept).max(4);
                let (head, tail) = plain.split_at(room.min(plain.len()));
                self.copy(head, out);
                if !tail.is_empty() {
                    self.cut_if_full();
                    self.copy(tail, out);
                }
                bytes = rest;
            }
        }
    }

    fn cut_if_full(&mut self) {
        if self.in_string && self.kept >= MAX_STRING_BYTES {
            self.cut.get_or_insert(0);
        }
    }

    fn copy(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        match &mut self.cut {
            Some(cut) => *cut += bytes.len(),
            None => {
                self.kept += bytes.len();
                out.extend_from_slice(bytes);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_line_is_still_json_wherever_the_cut_and_the_chunks_fall() {
        for (lead, chunk) in (0..14).zip([1, 3, 5, 4096].into_iter().cycle()) {
            let long = "x".repeat(lead) + &r#"\u00e9\"\\ab"#.repeat(10_000);
            let line = format!(r#"{{"long":"{long}","short":"a\"b"}}"#);
            let (mut abridger, mut out) = (Abridger::default(), Vec::new());
            line.as_bytes()
                .chunks(chunk)
                .for_each(|bytes| abridger.push(bytes, &mut out));
            let value: serde_json::Value = serde_json::from_slice(&out).unwrap();
            assert_eq!(value["short"], "a\"b");
            assert!(out.len() < MAX_STRING_BYTES + 100);
        }
    }
}
