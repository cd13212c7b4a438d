//! Finds the records in a file. A record that cannot be read is a problem, and the rest are still
//! returned.

use std::collections::HashSet;

use harness_core::read::secrets::excerpt;

use super::{HEADING, escape};
use crate::check::evidence::{
    EvidenceProblem, EvidenceRecord, FieldValue, RecordField, RecordKind,
};

const OPENING: &str = "[qg";

/// The records from the heading on, or in the whole text if it has no heading.
pub fn parse(text: &str) -> (Vec<EvidenceRecord>, Vec<EvidenceProblem>) {
    let lines = (1..).zip(text.trim_start_matches('\u{FEFF}').lines().map(str::trim));
    let heading = lines
        .clone()
        .position(|(_, line)| line.eq_ignore_ascii_case(HEADING));
    let mut lines = lines.skip(heading.unwrap_or(0)).peekable();
    let mut records = Vec::new();
    let mut problems = Vec::new();
    while let Some((number, line)) = lines.find(|(_, line)| opens_record(line)) {
        let mut joined = RecordText {
            line: number,
            ..RecordText::default()
        };
        joined.push(line);
        while joined.end.is_none()
            && let Some((_, line)) =
                lines.next_if(|(_, line)| !line.is_empty() && !opens_record(line))
        {
            joined.push(line);
        }
        match joined.read(&mut problems) {
            Ok(record) => records.push(record),
            Err(message) => problems.push(EvidenceProblem::error(number, message)),
        }
    }
    (records, problems)
}

fn opens_record(line: &str) -> bool {
    line.strip_prefix(OPENING)
        .is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}

/// The lines of one record, joined with spaces.
#[derive(Default)]
struct RecordText {
    line: usize,
    text: String,
    /// Where each line starts in `text`.
    starts: Vec<usize>,
    open_brackets: usize,
    /// The bracket that balances the first one.
    end: Option<usize>,
}

impl RecordText {
    fn push(&mut self, line: &str) {
        let start = self.text.len();
        self.starts.push(start);
        self.text.extend([line, " "]);
        for (at, bracket) in line.match_indices(['[', ']']) {
            self.open_brackets = if bracket == "[" {
                self.open_brackets + 1
            } else {
                self.open_brackets - 1
            };
            if self.open_brackets == 0 {
                self.end = Some(start + at);
                return;
            }
        }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line + self.starts.partition_point(|start| *start <= offset) - 1
    }

    fn read(&self, warnings: &mut Vec<EvidenceProblem>) -> Result<EvidenceRecord, String> {
        let end = self.end.ok_or("malformed record: it has no closing `]`")?;
        let after = self.text[end + 1..].trim();
        if !after.is_empty() {
            return Err(format!(
                "malformed record: `{}` follows its closing `]`",
                excerpt(after, 40)
            ));
        }
        let (name, mut rest) = self.text[OPENING.len()..end]
            .split_once(':')
            .filter(|(name, _)| !name.contains('='))
            .ok_or("malformed record: it must open with `[qg <type>:`")?;
        let kind = kind(name.trim())?;
        let mut fields = Vec::new();
        loop {
            rest = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            if rest.is_empty() {
                return Ok(EvidenceRecord {
                    kind,
                    line: self.line,
                    fields: last_of_each(fields),
                });
            }
            let line = self.line_at(end - rest.len());
            match take_field(&mut rest) {
                Ok((key, value)) => fields.push(RecordField {
                    key: key.to_owned(),
                    value,
                    line,
                }),
                Err(stray) => {
                    let stray = excerpt(stray, 40);
                    let message = format!(
                        "`{stray}` is not `key=value` and is left out: a comma ends a value"
                    );
                    warnings.push(EvidenceProblem::warning(line, message));
                }
            }
        }
    }
}

fn kind(name: &str) -> Result<RecordKind, String> {
    RecordKind::ALL
        .into_iter()
        .find(|kind| kind.name() == name)
        .ok_or_else(|| {
            let known = RecordKind::ALL.map(RecordKind::name).join(", ");
            format!(
                "unknown record type `{}`: the types are {known}",
                excerpt(name, 40)
            )
        })
}

/// Takes a field off the front of `rest`, or else the text that stands in its place.
fn take_field<'a>(rest: &mut &'a str) -> Result<(&'a str, FieldValue), &'a str> {
    let (key, after) = rest.split_at(rest.find(['=', ',']).unwrap_or(rest.len()));
    *rest = after;
    let value = after.strip_prefix('=').ok_or(key)?.trim_start();
    let (closer, value) = value
        .strip_prefix('[')
        .map_or((',', value), |items| (']', items));
    let (value, after) = value.split_once(closer).unwrap_or((value, ""));
    *rest = after;
    let value = match closer {
        ']' => FieldValue::List(
            value
                .split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .map(escape::decode)
                .collect(),
        ),
        _ => FieldValue::Scalar(escape::decode(value.trim())),
    };
    Ok((key.trim_end(), value))
}

/// A repeated key keeps its last value, and an empty value is the same as none.
fn last_of_each(mut fields: Vec<RecordField>) -> Vec<RecordField> {
    let mut seen = HashSet::new();
    fields.reverse();
    fields.retain(|field| seen.insert(field.key.clone()) && !field.value.is_empty());
    fields.reverse();
    fields
}
