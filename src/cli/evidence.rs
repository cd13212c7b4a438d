//! `harness evidence`.

use std::path::{Path, PathBuf};

use annotate_snippets::Level;
use anyhow::Result;
use harness_core::model::messages::translate;
use harness_core::model::text::count;
use harness_core::order;
use harness_core::read::secrets::mask;
use harness_gate::check::evidence::EvidenceProblem;
use harness_gate::check::evidence::report::{self, JudgedEvidence};
use harness_gate::config::listing;
use serde_json::json;

use super::{Exit, snippet, term};

/// An agent reads this output too, and `--json` has the rest.
const MAX_SHOWN: usize = 20;

const EXAMPLES: &str = "\
Examples:
  harness evidence docs/report.md          Is every record well formed?
  harness evidence docs/report.md --gate   Is it also enough for a release?

Exit status: 0 valid, 1 warnings only, 2 errors or no such file.";

/// Check that a file of check results is complete and well formed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct EvidenceArgs {
    /// A text file with `[qg …]` records
    file: PathBuf,
    /// Also require what a release needs: one scope, the project's stamp, sentinels, and what was
    /// not verified
    #[arg(long)]
    gate: bool,
    /// Print the records and the problems as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: EvidenceArgs) -> Result<Exit> {
    let settings = if args.gate {
        Some(listing::load()?)
    } else {
        None
    };
    // A broken settings file changes the stamp, so its problems explain a stamp that differs.
    for problem in settings.iter().flat_map(|loaded| &loaded.problems) {
        term::err(&format!("warning: {problem}"));
    }
    let stamp = settings.as_ref().map(|loaded| loaded.stamp.as_str());
    let judged = report::judge(&args.file, stamp)?;
    if args.json {
        term::json(&json!({
            "path": args.file.to_string_lossy(),
            "valid": judged.is_valid(),
            "stamp": stamp,
            "records": judged.records,
            "problems": judged.problems,
        }))?;
    } else {
        term::out(&(render_problems(&args.file, &judged) + &summary(&args, &judged)));
    }
    if !judged.is_valid() {
        return Ok(Exit::Blocked);
    }
    Ok(if judged.problems.is_empty() {
        Exit::Fine
    } else {
        Exit::Warning
    })
}

fn summary(args: &EvidenceArgs, judged: &JudgedEvidence) -> String {
    let path = args.file.display();
    let records = count(judged.records.len(), "record");
    let errors = judged
        .problems
        .iter()
        .filter(|problem| problem.is_error())
        .count();
    match judged.problems.len() - errors {
        0 if errors == 0 && judged.records.is_empty() => {
            format!("note: {path} has no records; a record opens a line with `[qg `")
        }
        0 if errors == 0 => format!("ok: {path}: {records}, no problems"),
        warnings => format!(
            "{path}: {records}, {}, {}",
            count(errors, "error"),
            count(warnings, "warning")
        ),
    }
}

/// Each problem over its line, and a blank line after it. Empty if there are none.
pub fn render_problems(path: &Path, judged: &JudgedEvidence) -> String {
    let path = path.to_string_lossy();
    let mut problems: Vec<&EvidenceProblem> = judged.problems.iter().collect();
    if problems.len() > MAX_SHOWN {
        // A flood of warnings must not hide the reason for a refusal.
        order::sort_by_key(&mut problems, |problem| !problem.is_error());
    }
    let mut page: String = problems
        .iter()
        .take(MAX_SHOWN)
        .map(|problem| render_problem(&path, &judged.text, problem) + "\n\n")
        .collect();
    if problems.len() > MAX_SHOWN {
        page += &format!(
            "note: {} not shown\n",
            count(problems.len() - MAX_SHOWN, "more problem")
        );
    }
    page
}

fn render_problem(path: &str, text: &str, problem: &EvidenceProblem) -> String {
    let level = if problem.is_error() {
        Level::ERROR
    } else {
        Level::WARNING
    };
    snippet::render(
        level,
        &translate(&mask(&problem.message)),
        path,
        text,
        problem.line,
    )
}
