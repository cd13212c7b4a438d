//! `harness stop-verify`: the words of a block, and of the notice when the cap lets the turn end.

use anyhow::Result;

use super::KIT;
use crate::judge::verdict::{self, Cause, Finding, Next};
use crate::model::hook::{HookEvent, HookInput, Reply};
use crate::model::run::{Doubt, Run, RunKind};
use crate::model::text;
use crate::read::secrets;
use crate::session::stop_verify::{self, Answer};

const SHOWN_NAMES: usize = 3;
const NAME_CHARS: usize = 120;
const COMMAND_CHARS: usize = 200;

pub fn handle(payload: &HookInput) -> Result<Reply> {
    let HookEvent::Stop(stop) = &payload.event else { return Err(super::hook::miswired(payload)) };
    Ok(match stop_verify::run(KIT, payload, stop)? {
        Answer::Pass => Reply::SILENT,
        Answer::Block(finding, next) => {
            Reply::Block(format!("[harness] {}\n{}\n", cause(&finding), advice(&finding, &next)))
        }
        Answer::GiveUp(finding) => {
            Reply::notice(format!("[harness] The turn ends with its report unverified. {}", cause(&finding)))
        }
    })
}

/// One sentence on what is wrong, with the files.
pub fn cause(finding: &Finding) -> String {
    let files = names(&finding.files);
    let Some(run) = &finding.run else {
        return match finding.cause {
            Cause::TestsNotRun => {
                format!("The report says that tests pass, but none ran after {files} changed.")
            }
            _ => format!("The work is reported as done, but nothing ran after {files} changed."),
        };
    };
    let subject = name(run);
    let what = match (finding.cause, run.doubt) {
        (Cause::Stale, _) => return format!("{files} changed after {subject} last ran."),
        (Cause::NothingRan, _) => return format!("{subject} does not read {files}, and nothing else ran."),
        (Cause::Failed, _) if run.failures.is_empty() => "failed".to_owned(),
        (Cause::Failed, _) => format!("failed ({})", names(&run.failures)),
        (_, Some(Doubt::NoTests)) => "ran no tests".to_owned(),
        (_, Some(Doubt::Unfinished)) => "has not finished".to_owned(),
        (_, Some(Doubt::NotStarted)) => "did not start".to_owned(),
        (_, Some(Doubt::Hidden | Doubt::Partial) | None) => "had its result hidden".to_owned(),
    };
    format!("After {files} changed, {subject} {what}, so the report is not backed.")
}

fn advice(finding: &Finding, next: &Next) -> String {
    let what = match next {
        Next::Repeat(run) if run.dir.is_empty() => name(run),
        Next::Repeat(run) => format!("{} in {}", name(run), text::clip(&run.dir, NAME_CHARS)),
        Next::Command(command) => format!("`{}`", shown(command)),
        Next::Unknown if KIT.checker.seems_to_own(&finding.files) => "`harness check`".to_owned(),
        Next::Unknown if verdict::is_about_tests(&finding.claim) => "the tests".to_owned(),
        Next::Unknown => "the tests, a build or the changed code".to_owned(),
    };
    let doubt =
        finding.run.as_ref().and_then(|run| run.doubt).filter(|_| finding.cause == Cause::UnknownOutcome);
    let step = match (finding.cause, doubt) {
        (Cause::Failed, _) => return format!("Fix that and run {what} again, or say plainly that it fails."),
        (_, Some(Doubt::Unfinished)) => format!("Let {what} run to its end"),
        (_, Some(Doubt::Hidden | Doubt::Partial)) => format!("Run {what} with its exit status visible"),
        _ => format!("Run {what}"),
    };
    format!("{step} and report the result, or say plainly that the change was not run.")
}

fn name(run: &Run) -> String {
    match run.kind {
        RunKind::Verifier => format!("the agent `{}`", shown(&run.command)),
        _ => format!("`{}`", shown(&run.command)),
    }
}

fn shown(command: &str) -> String {
    text::clip(&secrets::mask(command), COMMAND_CHARS)
}

fn names(names: &[String]) -> String {
    let clipped: Vec<String> = names.iter().map(|name| text::clip(name, NAME_CHARS)).collect();
    text::list(&clipped, SHOWN_NAMES)
}
