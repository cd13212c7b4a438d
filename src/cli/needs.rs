//! The words for what a change still needs, shared by the block, the notices and `status`.

use crate::check::weakened;
use crate::judge::gate::needs::Need;
use crate::model::class::Class;
use crate::model::finding::Finding;
use crate::model::run::{Doubt, Run, RunKind};
use crate::model::settings::Mode;
use crate::model::text::{clip, count, list};
use crate::session::Notice;
use crate::session::assess::Assessment;

pub const EVIDENCE_FILE: &str = ".claude/.state/harness/evidence.md";

const MAX_SHOWN: usize = 5;

/// `calc.py (C1 by volume: 1 file, +1/-1 lines)`.
pub fn subject(assessment: &Assessment) -> String {
    format!("{} ({} by {})", list(&assessment.paths(), 4), assessment.depth.class, assessment.depth.explain())
}

/// What to do, a line each, the way out left aside.
pub fn steps(assessment: &Assessment, needs: &[Need]) -> Vec<String> {
    let mut lines: Vec<String> = needs.iter().take(MAX_SHOWN).map(step).collect();
    if needs.len() > MAX_SHOWN {
        lines.push(format!("`harness check` shows {} more.", needs.len() - MAX_SHOWN));
    }
    if assessment.mode == Mode::Strict {
        lines.retain(|line| !line.starts_with(NOTHING_RAN));
        lines.push(strict_release());
        if assessment.depth.class <= Class::C1 {
            lines.push(format!(
                "For so small a change this will do too: harness release --class {} --reason \"…\"",
                assessment.depth.class
            ));
        }
    } else if assessment.depth.class == Class::C3 && !needs.contains(&Need::Verifier) {
        lines.push("For a change this large, consider the `verifier` agent too.".to_owned());
    }
    lines
}

pub fn strict_release() -> String {
    format!(
        "Run `harness check --evidence {EVIDENCE_FILE}`, then `harness release --evidence {EVIDENCE_FILE}`."
    )
}

const NOTHING_RAN: &str = "Nothing has run";

fn step(need: &Need) -> String {
    match need {
        Need::Repair { finding } if weakened::is_waivable(finding) => {
            format!(
                "{}{} [{}]. Undo that, or give the reason.",
                place(finding),
                finding.message,
                finding.rule
            )
        }
        Need::Repair { finding } => format!("{}{} [{}]", place(finding), finding.message, finding.rule),
        Need::Pass { run } if run.kind == RunKind::Verifier => {
            "The verifier's verdict was FAIL. Mend what it found, then ask it again.".to_owned()
        }
        Need::Pass { run } if run.failures.is_empty() => format!("{} failed. Make it pass.", quoted(run)),
        Need::Pass { run } => format!("{} fails in {}. Make it pass.", quoted(run), list(&run.failures, 3)),
        Need::Check { name, command, stale } if stale.is_empty() => {
            format!("The required check \"{name}\" has not run in full. Run `{command}`.")
        }
        Need::Check { name, command, stale } => {
            format!("{} changed after the check \"{name}\" passed. Run `{command}` again.", list(stale, 3))
        }
        Need::Run { suggestion, last, stale } => {
            let cause = match last {
                None => format!("{NOTHING_RAN} since the change."),
                Some(run) if stale.is_empty() => format!("{} {}.", quoted(run), doubt(run.doubt)),
                Some(run) => format!("{} changed after {} ran.", list(stale, 3), quoted(run)),
            };
            match suggestion {
                Some(command) => format!("{cause} Run `{}`.", clip(command, 200)),
                None => format!("{cause} Run the tests, a build or the code itself."),
            }
        }
        Need::Criterion { id, command, failed: true } => {
            format!(
                "{id} of the contract fails: `{}`. Make it pass, then run `harness check`.",
                clip(command, 200)
            )
        }
        Need::Criterion { id, command, failed: false } => {
            format!(
                "{id} of the contract has not passed since the change. Run `harness check`, or `{}`.",
                clip(command, 200)
            )
        }
        Need::Acceptance { file } => format!(
            "The contract was edited, and the accepted criteria hold until `harness contract {} --accept`. Run that, or undo the edit.",
            shlex::try_quote(file).unwrap_or_default()
        ),
        Need::Verifier => {
            "A change this deep needs the `verifier` agent's PASS, or `harness release --evidence FILE`."
                .to_owned()
        }
    }
}

fn place(finding: &Finding) -> String {
    if finding.path.is_empty() { String::new() } else { format!("{}:{}: ", finding.path, finding.line) }
}

fn quoted(run: &Run) -> String {
    format!("`{}`", clip(&run.command_line(), 120))
}

fn doubt(doubt: Option<Doubt>) -> &'static str {
    match doubt {
        Some(Doubt::Hidden | Doubt::Partial) => "ran with its result hidden",
        Some(Doubt::NoTests) => "ran no test",
        Some(Doubt::Unfinished) => "did not finish",
        Some(Doubt::NotStarted) => "did not start",
        None => "did not pass",
    }
}

/// The lines for the person, joined; `None` if there are none.
pub fn notice(lead: Option<String>, notices: &[Notice]) -> Option<String> {
    let word = |notice: &Notice| match notice {
        Notice::BrokenConfig(problems) => {
            format!(
                "Defaults apply for part of the settings: {}. See `harness config`.",
                clip(&list(problems, 2), 400)
            )
        }
        Notice::Loosened(keys) => {
            format!(
                "This session loosened the settings ({}). That takes effect from the next session.",
                keys.join(", ")
            )
        }
        Notice::Lost => {
            "The gate may have missed changes: its journal was removed during the session.".to_owned()
        }
        Notice::Damaged(lines) => {
            format!(
                "The gate may have missed changes: its journal has {}.",
                count(*lines as usize, "unreadable line")
            )
        }
    };
    let lines: Vec<String> =
        lead.into_iter().chain(notices.iter().map(word)).map(|line| format!("[harness] {line}")).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
