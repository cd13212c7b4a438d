//! `harness check`.

mod text;

use std::path::PathBuf;

use anyhow::Result;
use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::translate;
use harness_core::read::secrets::mask;
use harness_gate::check::commands::{CommandResult, CommandVerdict};
use harness_gate::check::evidence::{proof, syntax};
use harness_gate::check::{github, sarif};
use harness_gate::session::check::{self, CheckReport, CheckRequest};
use harness_gate::sys::project::CONFIG_FILE;
use serde_json::json;

use super::kit;
use super::progress::Bar;
use super::{Exit, language, term};

const EXAMPLES: &str = "\
Examples:
  harness check                                    This session's change, or else what is not committed
  harness check --evidence report.md               The same, and write the evidence
  harness check --base origin/main --format github In CI: what this branch changed
  harness check src/cf                             Every file below a folder, in whole

Exit status: 0 clean, 1 warnings, 2 findings or failed checks.";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

/// Run the project's checks on the change, and look for weakened tests
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// Files or folders to check in whole; with --base, the part of the change to check
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check what has changed since HEAD left this revision; needs no session
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Check what is staged, and no other change; needs no session
    #[arg(long, conflicts_with = "fix")]
    staged: bool,
    /// Only this layer: hygiene, code, arch or xml; may be repeated
    #[arg(long = "layer", value_name = "LAYER", value_delimiter = ',')]
    layers: Vec<Layer>,
    /// Write the evidence here, as the `## quality evidence` section; all else in the file is kept
    #[arg(long, value_name = "FILE")]
    evidence: Option<PathBuf>,
    /// First mend what has one safe repair in 1C files: the byte order mark, dashes and line ends
    #[arg(long)]
    fix: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// The session; by default the one this runs in, or the only one with pending files
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(args: CheckArgs) -> Result<Exit> {
    let format = if args.json { Format::Json } else { args.format };
    if matches!(format, Format::Text | Format::Github) {
        language::speak_in_terminal(args.session.as_deref());
    }
    let request = CheckRequest {
        paths: args.paths,
        base: args.base,
        staged: args.staged,
        layers: args.layers,
        session: args.session,
        fix: args.fix,
    };
    let mut report = check::run(kit(), &request, &Bar::new())?;
    for finding in &mut report.findings {
        finding.message = mask(&finding.message);
    }
    for warning in &mut report.warnings {
        *warning = mask(warning);
    }
    match format {
        Format::Text => term::out(&text::page(&report)),
        Format::Json => term::json(&json!({
            "depth": report.depth,
            "findings": findings_and_failed_checks(&report),
            "evidence": syntax::render(&report.evidence),
            "checks": report.checks,
            "fixed": report.fixed,
            "warnings": report.warnings,
        }))?,
        Format::Sarif => term::json(&sarif::log(
            &findings_and_failed_checks(&report),
            &check::catalogue(kit().checker),
            &report.warnings,
        ))?,
        Format::Github => term::encoded(&github_page(&report)),
    }
    if let Some(file) = &args.evidence {
        harness_gate::check::evidence::report::write(file, &report.evidence)?;
    }
    Ok(exit_status(&report))
}

fn findings_and_failed_checks(report: &CheckReport) -> Vec<Finding> {
    let mut findings = report.findings.clone();
    findings.extend(report.checks.iter().filter_map(as_finding));
    findings
}

fn github_page(report: &CheckReport) -> String {
    let mut findings = findings_and_failed_checks(report);
    for warning in &report.warnings {
        findings.push(general_finding(
            "harness",
            Severity::Warning,
            "",
            warning.clone(),
        ));
    }
    let mut lines: Vec<String> = findings.into_iter().map(annotation).collect();
    lines.push(term::inert(&text::summary(report)));
    lines.join("\n")
}

fn annotation(mut finding: Finding) -> String {
    finding.message = translate(&finding.message);
    github::annotation(&finding)
}

fn severity(check: &CommandResult) -> Option<Severity> {
    match check.verdict {
        CommandVerdict::Passed | CommandVerdict::PassedEarlier => None,
        CommandVerdict::OldFailures => Some(Severity::Warning),
        CommandVerdict::NoTests | CommandVerdict::ProgramMissing if !check.required => {
            Some(Severity::Warning)
        }
        CommandVerdict::Failed
        | CommandVerdict::TimedOut
        | CommandVerdict::NoTests
        | CommandVerdict::ProgramMissing => Some(Severity::Error),
    }
}

/// A check that did not pass, for the formats that know only findings.
fn as_finding(check: &CommandResult) -> Option<Finding> {
    let message = format!("{}\n{}", text::verdict(check), check.output);
    Some(general_finding(
        &proof::id_of_check(&check.name),
        severity(check)?,
        CONFIG_FILE,
        message,
    ))
}

/// A finding that belongs to no particular line.
fn general_finding(rule: &str, severity: Severity, path: &str, message: String) -> Finding {
    Finding {
        rule: rule.to_owned(),
        layer: Layer::Code,
        severity,
        path: path.to_owned(),
        line: 1,
        message,
        eased: None,
    }
}

fn severities(report: &CheckReport) -> impl Iterator<Item = Severity> {
    let warnings = report.warnings.iter().map(|_| Severity::Warning);
    report
        .findings
        .iter()
        .map(|finding| finding.severity)
        .chain(report.checks.iter().filter_map(severity))
        .chain(warnings)
}

fn exit_status(report: &CheckReport) -> Exit {
    match severities(report).max() {
        Some(Severity::Error) => Exit::Blocked,
        Some(Severity::Warning) => Exit::Warning,
        Some(Severity::Info) | None => Exit::Fine,
    }
}
