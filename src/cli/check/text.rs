//! The report of `harness check`, for a person or an agent to read.

use annotate_snippets::Level;
use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::{say, translate};
use harness_core::model::text::{self, clip, list};
use harness_core::order;
use harness_gate::check::commands::{BUILT_IN, CommandResult, CommandVerdict};
use harness_gate::check::evidence::RecordKind;
use harness_gate::session::check::CheckReport;
use harness_gate::sys::worktree;

use crate::cli::snippet;

const MAX_SHOWN: usize = 50;

pub fn page(report: &CheckReport) -> String {
    // Errors come first where there are too many to show, and notes would bury both kinds.
    let mut findings: Vec<&Finding> = report
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Info)
        .collect();
    let notes = report.findings.len() - findings.len();
    order::sort_by_key(&mut findings, |finding| std::cmp::Reverse(finding.severity));
    let mut lines: Vec<String> = findings
        .iter()
        .take(MAX_SHOWN)
        .map(|found| render_finding(report, found) + "\n")
        .collect();
    if let hidden @ 1.. = findings.len().saturating_sub(MAX_SHOWN) + notes {
        lines.push(say!("check.hidden", count = hidden, notes));
    }
    if !report.fixed.is_empty() {
        lines.push(say!("check.fixed", files = list(&report.fixed, 10)));
    }
    for check in &report.checks {
        lines.push(verdict(check));
        lines.extend(
            check
                .output
                .lines()
                .map(|line| format!("  | {}", line.chars().take(300).collect::<String>())),
        );
    }
    lines.extend(
        report
            .warnings
            .iter()
            .map(|warning| say!("label.warning", text = warning)),
    );
    if report.files > 0 {
        lines.push(say!(
            "check.not-verified",
            parts = list(&unverified_parts(report), 10)
        ));
    }
    lines.push(summary(report));
    lines.join("\n")
}

/// What the evidence records as skipped or not verified, each with its reason.
fn unverified_parts(report: &CheckReport) -> Vec<String> {
    let mut parts = Vec::new();
    for record in &report.evidence {
        if matches!(record.kind, RecordKind::Skipped | RecordKind::NotVerified)
            && let Some(topic) = record.topic()
            && let Some(reason) = record.get("reason")
        {
            parts.push(translate(&format!("{topic} ({reason})")));
        }
    }
    parts
}

fn render_finding(report: &CheckReport, finding: &Finding) -> String {
    let level = if finding.severity == Severity::Error {
        Level::ERROR.with_name(say!("check.error"))
    } else {
        Level::WARNING.with_name(say!("check.warning"))
    };
    let source = worktree::read(&report.root, &finding.path)
        .bytes()
        .map(text::decode)
        .unwrap_or_default();
    let title = format!("{} [{}]", translate(&finding.message), finding.rule);
    snippet::render(level, &title, &finding.path, &source, Some(finding.line))
}

/// The outcome reader knows these lines by their first word, so that `stop-verify` sees what ran.
pub fn verdict(check: &CommandResult) -> String {
    let failures = check
        .run
        .as_ref()
        .map(|run| list(&run.failures, 5))
        .unwrap_or_default();
    let (word, remark) = match check.verdict {
        CommandVerdict::Passed => (say!("check.passed"), String::new()),
        CommandVerdict::PassedEarlier => (say!("check.passed"), say!("check.earlier").to_owned()),
        CommandVerdict::OldFailures => (say!("check.passed"), say!("check.old-failures", failures)),
        CommandVerdict::Failed => (say!("check.failed"), failures),
        CommandVerdict::TimedOut => (
            say!("check.failed"),
            say!(
                "check.timed-out",
                seconds = format_args!("{:.0}", check.seconds)
            ),
        ),
        CommandVerdict::NoTests => (say!("check.skipped"), say!("check.no-tests").to_owned()),
        CommandVerdict::ProgramMissing => {
            (say!("check.skipped"), say!("check.no-program").to_owned())
        }
    };
    let remark = if remark.is_empty() {
        remark
    } else {
        format!(": {remark}")
    };
    let mut name = clip(&check.name, 80);
    let mut command = clip(&check.command, 200);
    if check.command == BUILT_IN {
        name = translate(&name);
        command = translate(&command);
    }
    format!("{word}: {name} ({command}){remark}")
}

pub fn summary(report: &CheckReport) -> String {
    if report.files == 0 {
        return say!("check.nothing").to_owned();
    }
    let errors = count_of(Severity::Error, report);
    let warnings = count_of(Severity::Warning, report);
    let depth = if report.changed == 0 {
        say!("check.in-whole").to_owned()
    } else {
        say!(
            "check.at-depth",
            class = report.depth.class,
            why = report.depth.explain()
        )
    };
    say!(
        "check.summary",
        files = report.files,
        depth,
        errors,
        warnings
    )
}

fn count_of(wanted: Severity, report: &CheckReport) -> usize {
    super::severities(report)
        .filter(|severity| *severity == wanted)
        .count()
}
