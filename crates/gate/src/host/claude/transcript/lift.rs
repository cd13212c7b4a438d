//! Lifts a tool's structured result out of its record. It is most of the record's bytes, and
//! `serde_json` would go over it twice just to hand it on unparsed.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::record::{Json, TranscriptRecord};
use crate::host::json::is_escaped;

const STAND_IN: &str = "0";

pub struct LiftedResult<'a> {
    /// The line with a stand-in for the result.
    rest: String,
    result: &'a str,
}

impl<'a> LiftedResult<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        static OPENING: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""toolUseResult":{"#));
        let (before, from) =
            line.split_at(OPENING.find(line.as_bytes())? + OPENING.needle().len() - 1);
        let (result, after) = from.split_at(object_length(from.as_bytes())?);
        Some(Self {
            rest: [before, STAND_IN, after].concat(),
            result,
        })
    }

    /// `None` if the line is broken, or the result was that of a record inside it.
    pub fn record(&self) -> Option<TranscriptRecord<'_>> {
        let mut record: TranscriptRecord = serde_json::from_str(&self.rest).ok()?;
        if record.tool_use_result?.0 != STAND_IN {
            return None;
        }
        record.tool_use_result = Some(Json(self.result));
        Some(record)
    }
}

/// The length of the object that `json` opens with. Only quotes and braces are looked at.
fn object_length(json: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    let mut at = 0;
    loop {
        at += json[at..]
            .iter()
            .position(|byte| matches!(byte, b'"' | b'{' | b'}'))?
            + 1;
        match json[at - 1] {
            b'"' => at += closing_quote(&json[at..])? + 1,
            b'{' => depth += 1,
            _ if depth <= 1 => return Some(at),
            _ => depth -= 1,
        }
    }
}

fn closing_quote(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'"', text).find(|at| !is_escaped(text, *at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, expected: Option<&str>) {
        let lifted = LiftedResult::of(line);
        let record = lifted.as_ref().and_then(LiftedResult::record);
        assert_eq!(
            record
                .and_then(|record| record.tool_use_result)
                .map(|result| result.0),
            expected
        );
    }

    #[test]
    fn only_the_records_own_whole_result_is_lifted() {
        check(
            r#"{"toolUseResult":{"a":"\"}\\","b":[{}]},"cwd":"}"}"#,
            Some(r#"{"a":"\"}\\","b":[{}]}"#),
        );
        check(
            r#"{"data":{"toolUseResult":{"a":1}},"toolUseResult":{}}"#,
            None,
        );
        check(r#"{"toolUseResult":{"a":"cut}"#, None);
        check(r#"{"toolUseResult":{"a":1}"#, None);
    }
}
