//! `harness report`, and its page in Markdown. All text that is not ours stands in code spans,
//! where nothing is markup.

use anyhow::Result;
use harness_core::model::change::Kind;
use harness_core::model::messages::{say, translate};
use harness_core::model::proof::{Effect, TestEffect, Verdict};
use harness_core::model::run::Outcome;
use harness_core::model::text::{clip, list};
use harness_core::order;
use harness_gate::session::branch::authorship::Authorship;
use harness_gate::session::branch::contracts::Criterion;
use harness_gate::sys::project;

use super::{Exit, kit, language, prove, term};
use crate::report::{
    self, BranchReport, ChangedFile, OpenItem, RunResult, ShownProof, ShownReview,
};

const EXAMPLES: &str = "\
Examples:
  harness report | gh pr create --title \"Fix the tax\" --body-file -
  harness report --prove >> \"$GITHUB_STEP_SUMMARY\"

Exit status: 0, or 1 if nothing has changed.";

/// The most items in a section that needs no attention, so that the page stays short.
const MAX_ITEMS: usize = 6;
/// As long as the longest reason that a journal holds.
const MAX_SPAN_CHARS: usize = 2000;

/// Say what was changed, run, proven and left open on this branch, for a pull request
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReportArgs {
    /// What the branch is measured from; by default the main branch
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[arg(long, value_name = "FORMAT", default_value = "markdown", value_parser = ["markdown", "json"])]
    format: String,
    /// The same as `--format json`
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Run `harness prove` first
    #[arg(long)]
    prove: bool,
}

pub fn run(args: ReportArgs) -> Result<Exit> {
    let root = project::root_for_terminal()?;
    let base = args.base.as_deref();
    let mut proof = None;
    if args.prove {
        proof = Some(prove::prove(&root, base, prove::TIMEOUT)?.proof);
    }
    let is_json = args.json || args.format == "json";
    if !is_json {
        language::speak_in_terminal(None);
    }
    let page = report::page(kit(), &root, base, proof)?;
    if is_json {
        term::json_lines(&serde_json::to_string_pretty(&page)?);
    } else {
        term::out(&markdown(&page));
    }
    if page.files.is_empty() {
        return Ok(Exit::Warning);
    }
    Ok(Exit::Fine)
}

/// The sections that need attention come first, and are never shortened.
fn markdown(page: &BranchReport) -> String {
    if page.files.is_empty() {
        return say!("report.unchanged", base = code_span(&page.base));
    }
    let eased = page
        .eased
        .iter()
        .map(|text| code_span(&translate(text)))
        .collect();
    let open = page.open.iter().map(open_item).collect();
    let attention = [
        (say!("report.unnoticed"), unnoticed(page.proof.as_ref())),
        (say!("report.lacking"), lacking_checks(page)),
        (say!("report.eased"), eased),
        (say!("report.open"), open),
    ];
    let mut parts = vec![say!("report.title").to_owned()];
    for (head, items) in &attention {
        if !items.is_empty() {
            parts.push(section(head, items));
        }
    }
    if !page.criteria.is_empty() {
        parts.push(contract(&page.criteria));
    }
    parts.extend(page.review.as_ref().map(review));
    parts.push(passed_checks(page));
    parts.push(proof(page.proof.as_ref()));
    parts.push(changed_files(page));
    if page.eased.is_empty() && page.open.is_empty() {
        parts.push(say!("report.clean").to_owned());
    }
    parts.join("\n\n")
}

fn unnoticed(proof: Option<&ShownProof>) -> Vec<String> {
    let files = proof
        .iter()
        .filter(|proof| proof.current)
        .flat_map(|proof| &proof.files);
    let mut lines = Vec::new();
    for file in files {
        if file.pieces.is_empty() && file.result == Effect::Unnoticed {
            lines.push(code_span(&file.path));
        }
        for piece in file
            .pieces
            .iter()
            .filter(|piece| piece.result == Effect::Unnoticed)
        {
            let place = code_span(&format!("{}:{}", file.path, piece.line));
            lines.push(match &piece.name {
                Some(name) => format!("{place}: {}, {}", code_span(name), piece.lines()),
                None if piece.line == piece.end_line => place,
                None => format!("{place}: {}", piece.lines()),
            });
        }
    }
    lines
}

fn changed_files(page: &BranchReport) -> String {
    let mut files: Vec<&ChangedFile> = page.files.iter().collect();
    order::sort_by_key(&mut files, |file| {
        (file.kind == Kind::Text, file.seen == Authorship::Seen)
    });
    let record = match page.sessions {
        0 => say!("report.no-sessions").to_owned(),
        sessions => say!("report.sessions", count = sessions),
    };
    let head = say!(
        "report.changed",
        count = files.len(),
        base = code_span(&page.base),
        record
    );
    let lines = files.iter().map(|file| file_line(file, page.sessions > 0));
    short_section(&head, lines.collect())
}

fn file_line(file: &ChangedFile, has_sessions: bool) -> String {
    let mark = match file.seen {
        Authorship::Unseen if has_sessions => say!("report.unseen"),
        Authorship::Partly => say!("report.partly-unseen"),
        _ => "",
    };
    format!(
        "{} {}, +{} −{}{mark}",
        code_span(&file.path),
        translate(file.change),
        file.added,
        file.removed
    )
}

fn lacking_checks(page: &BranchReport) -> Vec<String> {
    let failed = page
        .runs
        .iter()
        .filter(|run| run.outcome != Outcome::Passed);
    let mut lines: Vec<String> = failed.map(run_result).collect();
    for command in &page.not_run {
        lines.push(say!("report.not-run", command = code_span(command)));
    }
    lines
}

fn passed_checks(page: &BranchReport) -> String {
    let passed = page
        .runs
        .iter()
        .filter(|run| run.outcome == Outcome::Passed);
    let lines: Vec<String> = passed.map(run_result).collect();
    let head = if lacking_checks(page).is_empty() {
        say!("report.checks")
    } else {
        say!("report.other-checks")
    };
    if lines.is_empty() {
        return say!("report.none", head);
    }
    short_section(head, lines)
}

fn run_result(result: &RunResult) -> String {
    let word = match result.outcome {
        Outcome::Passed => say!("report.passed"),
        _ => say!("report.failed"),
    };
    let mut line = format!("{word} {}", code_span(&result.command));
    if !result.failures.is_empty() {
        let failures: Vec<String> = result.failures.iter().map(|test| code_span(test)).collect();
        line += &format!(" ({})", failures.join(", "));
    }
    if result.before_rebase {
        line += say!("report.before-rebase");
    }
    line
}

fn proof(proof: Option<&ShownProof>) -> String {
    let Some(proof) = proof else {
        return say!("report.no-proof").to_owned();
    };
    if !proof.current {
        return say!("report.old-proof").to_owned();
    }
    if proof.partial {
        return say!("report.partial-proof").to_owned();
    }
    let head = say!("report.proof", verdict = proof.verdict.name());
    if proof.verdict == Verdict::Inconclusive {
        return head;
    }
    let files = proof.files.iter();
    let mut pieces: Vec<_> = files
        .flat_map(|file| prove::effects(file, &code_spans))
        .collect();
    pieces.retain(|(result, _)| *result != Effect::Unnoticed);
    order::sort_by_key(&mut pieces, |(result, _)| *result == Effect::Noticed);
    let (shown, open): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|(result, _)| result.proves());
    let mut lines: Vec<String> = open.into_iter().map(|(_, line)| line).collect();
    let idle = prove::tests_that(TestEffect::PassesWithout, &proof.tests);
    if !idle.is_empty() {
        let names: Vec<String> = idle.iter().map(|name| code_span(name)).collect();
        lines.push(say!("report.idle-tests", tests = names.join(", ")));
    }
    let shown = shown.into_iter().map(|(_, line)| line).collect();
    short_section(&section(&head, &lines), shown)
}

fn contract(criteria: &[Criterion]) -> String {
    let met = criteria
        .iter()
        .filter(|criterion| criterion.met == Some(true))
        .count();
    let mut head = say!("report.contract", met, all = criteria.len());
    if let earlier @ 1.. = criteria
        .iter()
        .filter(|criterion| criterion.met_earlier)
        .count()
    {
        head += &say!("report.met-earlier-count", earlier);
    }
    section(&head, &criteria.iter().map(criterion).collect::<Vec<_>>())
}

fn criterion(criterion: &Criterion) -> String {
    let word = match criterion.met {
        Some(true) => say!("report.met"),
        Some(false) => say!("report.fails"),
        None if criterion.met_earlier => say!("report.met-earlier"),
        None => say!("report.unshown"),
    };
    let text = format!("{} {}", criterion.id, criterion.description);
    format!("{word}: {}", code_span(&text))
}

fn review(review: &ShownReview) -> String {
    let line = say!(
        "report.review",
        verdict = review.verdict.name(),
        spec = review.spec_compliance,
        evaluator = review.evaluator
    );
    if review.current {
        return line;
    }
    line + say!("report.old-review")
}

fn open_item(item: &OpenItem) -> String {
    if item.text.is_empty() {
        return translate(item.kind);
    }
    format!(
        "{}: {}",
        translate(item.kind),
        code_span(&translate(&item.text))
    )
}

fn short_section(head: &str, mut items: Vec<String>) -> String {
    if items.len() > MAX_ITEMS {
        let more = say!("report.more", count = items.len() - MAX_ITEMS);
        items.truncate(MAX_ITEMS);
        items.push(more);
    }
    section(head, &items)
}

fn section(head: &str, items: &[String]) -> String {
    let mut text = head.to_owned();
    for item in items {
        text += &format!("\n- {item}");
    }
    text
}

/// A code span, whose fence is longer than any run of backticks in the text.
fn code_span(text: &str) -> String {
    let text = clip(text, MAX_SPAN_CHARS);
    let backticks = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    if backticks == 0 && !text.is_empty() {
        return format!("`{text}`");
    }
    let fence = "`".repeat(backticks + 1);
    format!("{fence} {text} {fence}")
}

fn code_spans(texts: &[String]) -> String {
    list(
        &texts.iter().map(|text| code_span(text)).collect::<Vec<_>>(),
        3,
    )
}
