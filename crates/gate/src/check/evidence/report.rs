//! Judges an evidence file by what it says, without the journal.

use std::path::Path;

use anyhow::Result;
use harness_core::model::messages::english;
use harness_core::model::refusal::refusal;
use harness_core::order;

use super::syntax;
use super::{EvidenceProblem, EvidenceRecord};
use crate::check::evidence;
use crate::sys::files;

#[derive(Debug)]
pub struct JudgedEvidence {
    pub text: String,
    pub records: Vec<EvidenceRecord>,
    /// By line, then those about the file as a whole.
    pub problems: Vec<EvidenceProblem>,
}

impl JudgedEvidence {
    /// Warnings do not count.
    pub fn is_valid(&self) -> bool {
        !self.problems.iter().any(EvidenceProblem::is_error)
    }
}

/// With the project's stamp, the file must also be enough to release the gate.
pub fn judge(path: &Path, gate_stamp: Option<&str>) -> Result<JudgedEvidence> {
    let text = files::read_text(path)?.ok_or_else(|| {
        refusal(
            english!("refusal.no-evidence-file", file = path.display()),
            english!("refusal.write-evidence"),
        )
    })?;
    let text = if text.contains('\n') {
        text
    } else {
        text.replace('\r', "\n")
    };
    let (records, mut problems) = syntax::parse(&text);
    problems.extend(evidence::validate(&records, gate_stamp));
    order::sort_by_key(&mut problems, |problem| problem.line.unwrap_or(usize::MAX));
    Ok(JudgedEvidence {
        text,
        records,
        problems,
    })
}

/// Writes the records as the file's evidence section, and keeps the rest of a report that is
/// already there.
pub fn write(path: &Path, records: &[EvidenceRecord]) -> Result<()> {
    let old = files::read(path)?.unwrap_or_default();
    let Some(new) = syntax::rewrite(&old, records) else {
        let message = format!(
            "{} is not valid UTF-16, so it was left alone",
            path.display()
        );
        return Err(refusal(message, "save it as UTF-8"));
    };
    files::write(path, &new)
}
