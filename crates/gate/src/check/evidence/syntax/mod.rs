//! The evidence file: `[qg <type>: key=scalar, key=[item,item]]` records amid any other text.

mod escape;
mod parse;
mod rewrite;
#[cfg(test)]
mod tests;

use harness_core::read::secrets;

pub use self::parse::parse;
pub use self::rewrite::rewrite;
use super::{EvidenceRecord, FieldValue, RecordField};

const HEADING: &str = "## quality evidence";

/// The heading, then one record a line.
pub fn render(records: &[EvidenceRecord]) -> String {
    let lines: String = records
        .iter()
        .map(|record| render_record(record) + "\n")
        .collect();
    format!("{HEADING}\n\n{lines}")
}

/// As the journal stores it.
pub fn render_masked(record: &EvidenceRecord) -> String {
    secrets::mask(&render_record(record))
}

pub fn render_record(record: &EvidenceRecord) -> String {
    let fields: Vec<String> = record.fields.iter().map(render_field).collect();
    format!("[qg {}: {}]", record.kind.name(), fields.join(", "))
}

fn render_field(RecordField { key, value, .. }: &RecordField) -> String {
    let items = value
        .items()
        .iter()
        .map(|item| escape::encode(item))
        .collect::<Vec<_>>()
        .join(",");
    match value {
        FieldValue::Scalar(_) => format!("{key}={items}"),
        FieldValue::List(_) => format!("{key}=[{items}]"),
    }
}
