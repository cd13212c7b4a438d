//! `harness prove`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use harness_core::model::messages::{say, translate};
use harness_core::model::proof::{Effect, Proof, TestEffect, Tried, TriedTest, Verdict};
use harness_core::model::settings::Check;
use harness_core::model::text::{count, list};
use harness_core::order;
use harness_gate::check::{github, sarif};
use harness_gate::sys::{keeper, project};
use serde_json::{Value, json};

use super::check::Format;
use super::progress::Bar;
use super::{Exit, kit, term, words};
use crate::prove::{self, ProveRequest, Proved};
use crate::report::annotations;
use crate::setup::init::survey;

const EXAMPLES: &str = "\
Examples:
  harness prove               The branch, with what is not yet committed
  harness prove --base HEAD   Only what is not yet committed

Exit status: 0 proven or nothing to prove, 1 partly or unproven, 2 inconclusive.";

pub const TIMEOUT: u64 = 900;

/// Show that the tests fail without the change, without touching the project
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ProveArgs {
    /// What the change is measured from; by default the main branch
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The time for all runs together
    #[arg(long, value_name = "SECONDS", default_value_t = TIMEOUT, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// `github` and `sarif` put the pieces that no test notices on their lines
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The same as `--format json`
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn prove(root: &Path, base: Option<&str>, timeout: u64) -> Result<Proved> {
    prove::run(
        kit(),
        root,
        &ProveRequest {
            base,
            timeout: Duration::from_secs(timeout),
            guess: &detected_checks,
        },
        &Bar::new(),
    )
}

/// The checks that `init` would configure.
fn detected_checks(root: &Path) -> Vec<Check> {
    survey::checks(root)
        .into_iter()
        .map(|found| Check {
            name: found.name,
            run: found.run,
            dir: found.dir,
            paths: found.paths,
            required: found.required,
            ..Check::default()
        })
        .collect()
}

pub fn run(args: ProveArgs) -> Result<Exit> {
    let started = Instant::now();
    let format = if args.json { Format::Json } else { args.format };
    let root = project::root_for_terminal()?;
    let proved = match prove(&root, args.base.as_deref(), args.timeout) {
        Err(fault) if !matches!(format, Format::Text) => Proved::inconclusive(format!("{fault:#}")),
        proved => proved?,
    };
    let seconds = started.elapsed().as_secs_f64();
    match format {
        Format::Text => term::out(&page(&proved, seconds)),
        Format::Json => term::json(&as_json(&proved, seconds))?,
        Format::Github => term::encoded(&as_annotations(&proved.proof)),
        Format::Sarif => term::json(&as_sarif(&proved.proof))?,
    }
    Ok(match proved.proof.verdict {
        Verdict::Proven | Verdict::NothingToProve => Exit::Fine,
        Verdict::Partly | Verdict::Unproven => Exit::Warning,
        Verdict::Inconclusive => Exit::Blocked,
    })
}

fn verdict_line(proof: &Proof) -> String {
    format!("{}: {}", proof.verdict.name(), proof.reason)
}

fn page(proved: &Proved, seconds: f64) -> String {
    let proof = &proved.proof;
    let mut lines: Vec<String> = proved
        .output
        .lines()
        .map(|line| format!("  | {line}"))
        .collect();
    lines.push(verdict_line(proof));
    if proof.verdict != Verdict::Inconclusive {
        let files = proof.files.iter();
        let mut pieces: Vec<_> = files
            .flat_map(|file| effects(file, &words::names))
            .collect();
        order::sort_by_key(&mut pieces, |(result, _)| result.proves());
        lines.extend(pieces.iter().map(|(_, line)| format!("  {line}")));
    }
    for (result, what) in [
        (TestEffect::FailsWithout, "fail without the change"),
        (TestEffect::PassesWithout, "pass either way"),
        (TestEffect::Unknown, "gave no result"),
    ] {
        let tests = tests_that(result, &proof.tests);
        if !tests.is_empty() {
            lines.push(format!(
                "new or changed tests that {what}: {}",
                list(&tests, 10)
            ));
        }
    }
    lines.extend(proved.notes.iter().map(|note| format!("note: {note}")));
    if proved.runs > 0 {
        lines.push(format!("{} in {seconds:.1} s", count(proved.runs, "run")));
    }
    lines.join("\n")
}

fn as_json(proved: &Proved, seconds: f64) -> Value {
    let proof = &proved.proof;
    json!({
        "verdict": proof.verdict,
        "reason": proof.reason,
        "base": proof.base,
        "files": proof.files,
        "tests": proof.tests,
        "controls": proof.controls,
        "output": proved.output,
        "notes": proved.notes,
        "runs": proved.runs,
        "seconds": seconds,
        "isolation": proved.isolation,
    })
}

fn as_annotations(proof: &Proof) -> String {
    let mut lines: Vec<String> = annotations::findings(proof)
        .iter()
        .map(github::annotation)
        .collect();
    lines.push(term::inert(&verdict_line(proof)));
    lines.join("\n")
}

fn as_sarif(proof: &Proof) -> Value {
    let mut notes = Vec::new();
    if proof.verdict == Verdict::Inconclusive {
        notes.push(verdict_line(proof));
    }
    sarif::log(
        &annotations::findings(proof),
        &[&annotations::UNNOTICED],
        &notes,
    )
}

/// One line for each piece, or for the file if it has none. `show` formats a list of names, as
/// plain text or as Markdown.
pub fn effects(file: &Tried, show: &dyn Fn(&[String]) -> String) -> Vec<(Effect, String)> {
    if file.pieces.is_empty() {
        let what = effect(file.result, &file.details, show);
        return vec![(
            file.result,
            format!("{}: {what}", show(std::slice::from_ref(&file.path))),
        )];
    }
    let mut lines = Vec::new();
    for piece in &file.pieces {
        let mut place = format!("{}:{}", file.path, piece.line);
        if piece.end_line > piece.line {
            place += &format!("-{}", piece.end_line);
        }
        place = show(&[place]);
        if let Some(name) = &piece.name {
            place += &format!(" {}", show(std::slice::from_ref(name)));
        }
        let what = effect(piece.result, &piece.details, show);
        lines.push((piece.result, format!("{place}: {what}")));
    }
    lines
}

fn effect(result: Effect, details: &[String], show: &dyn Fn(&[String]) -> String) -> String {
    let causes: Vec<String> = details.iter().map(|detail| translate(detail)).collect();
    let why = show(&causes);
    match result {
        Effect::Noticed => say!("report.noticed-by", tests = show(details)),
        Effect::NameMissed => say!("report.noticed-weakly", why),
        Effect::Unnoticed => say!("report.no-test-notices").to_owned(),
        Effect::NotTried if details.is_empty() => say!("report.out-of-time").to_owned(),
        Effect::WrongReason | Effect::NotTried => say!("report.not-shown", why),
    }
}

/// The names of the tests with this result.
pub fn tests_that(result: TestEffect, tests: &[TriedTest]) -> Vec<String> {
    let chosen = tests.iter().filter(|test| test.result == result);
    chosen.map(|test| test.name.clone()).collect()
}

pub fn keep_scratch() -> Result<Exit> {
    if !keeper::keep()? {
        term::err(
            "note: `prove` was stopped, so nothing is proven. Its scratch folder is removed.",
        );
    }
    Ok(Exit::Fine)
}
