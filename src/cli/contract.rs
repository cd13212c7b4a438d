//! `harness contract`.

use std::path::PathBuf;

use anyhow::Result;
use harness_core::model::finding::Severity;
use harness_core::model::settings::Check;
use harness_core::model::text::{clip, count, list};
use harness_core::read::contract::ContractFault;
use harness_core::read::secrets::mask;
use harness_gate::check::commands::{CommandResult, CommandVerdict};
use harness_gate::session::{Session, contract as binding};
use serde_json::json;

use super::Exit;
use super::kit;
use super::progress::Bar;
use super::session::{SessionArgs, project_root};
use crate::planning::contract::{self, Acceptance, ValidatedContract};

const EXAMPLES: &str = r#"Examples:
  harness contract docs/plan.md            List every fault; nothing is run
  harness contract docs/plan.md --accept   Run the criteria, which should fail, and hold the work to them
  harness contract --cancel                Give the contract up; the person is told

A contract, as a JSON file or a block in Markdown; `run` is optional:
  {"sprint_contract": {"sprint": 1, "features": [{
    "name": "sum", "blackbox_constraint": "✅",
    "acceptance_criteria": [{
      "id": "AC-1", "description": "The sum of 2 and 3 is printed as 5",
      "verifiable_from": "cli", "test_method": "run the program",
      "run": "./calc add 2 3 | grep -qx 5"}]}]}}

Exit status: 0 valid, 1 valid with warnings, 2 invalid and not accepted."#;

/// Check a plan's acceptance criteria, and hold the agent to them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("session", |arg| arg.help("The session; by default the one this runs in, or the next that changes code")))]
pub struct ContractArgs {
    /// JSON, or Markdown that holds it
    #[arg(value_name = "FILE", required_unless_present = "cancel")]
    file: Option<PathBuf>,
    /// If it is valid, run its commands and bind it to the session
    #[arg(long)]
    accept: bool,
    /// End the accepted contract without meeting it
    #[arg(long, conflicts_with = "accept")]
    cancel: bool,
    /// Stop each command after so many seconds, with --accept
    #[arg(long, value_name = "SECONDS", default_value_t = Check::default().timeout, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    #[command(flatten)]
    common: SessionArgs,
}

pub fn run(args: ContractArgs) -> Result<Exit> {
    let common = args.common;
    let file = match args.file {
        Some(file) if !args.cancel => file,
        _ => return cancel(&common),
    };
    let mut judged = contract::judge(&file)?;
    let mut acceptance = None;
    if args.accept && judged.is_valid() {
        let session = common.session.as_deref();
        acceptance = Some(contract::accept(
            kit(),
            &mut judged,
            &file,
            session,
            args.timeout,
            &Bar::new(),
        )?);
    }
    let report = json!({
        "file": file.to_string_lossy(),
        "valid": judged.is_valid(),
        "criteria": judged.contract.criteria().map(|(id, _)| id).collect::<Vec<_>>(),
        "faults": judged.faults,
        "accepted": acceptance.is_some(),
        "session": acceptance.as_ref().and_then(|acceptance| acceptance.session.as_ref()),
        "runs": acceptance.as_ref().map_or(&[][..], |acceptance| &acceptance.tried),
    });
    common.print(&report, || {
        page(&file.to_string_lossy(), &judged, acceptance.as_ref())
    })?;
    Ok(match judged.faults.as_slice() {
        [] => Exit::Fine,
        _ if judged.is_valid() => Exit::Warning,
        _ => Exit::Blocked,
    })
}

fn cancel(common: &SessionArgs) -> Result<Exit> {
    let found = common.find()?;
    let root = project_root(found.as_ref())?;
    let files = binding::cancel(kit(), &root, found.as_ref().map(Session::id))?;
    common.print(&json!({ "cancelled": files }), || match files.as_slice() {
        [] => "No contract holds here. `--session ID` names another session.".to_owned(),
        files => format!("ok: cancelled the contract {}", list(files, 3)),
    })?;
    Ok(Exit::Fine)
}

fn page(file: &str, judged: &ValidatedContract, acceptance: Option<&Acceptance>) -> String {
    let mut lines: Vec<String> = acceptance
        .iter()
        .flat_map(|done| &done.tried)
        .map(criterion_result)
        .collect();
    lines.extend(judged.faults.iter().map(|found| fault_line(file, found)));
    let total = judged.contract.criteria().count();
    let criteria = if total == 1 {
        "1 criterion".to_owned()
    } else {
        format!("{total} criteria")
    };
    let Some(Acceptance {
        session, replaces, ..
    }) = acceptance
    else {
        let errors = judged
            .faults
            .iter()
            .filter(|fault| fault.severity == Severity::Error)
            .count();
        lines.push(match errors {
            0 => format!(
                "ok: {file} is a valid contract of {criteria}; `--accept` holds the work to it"
            ),
            _ => format!(
                "{file} is not a valid contract: {}.",
                count(errors, "error")
            ),
        });
        return lines.join("\n");
    };
    let unrun = judged
        .contract
        .criteria()
        .filter(|(_, criterion)| criterion.run.is_none());
    let unrun: Vec<String> = unrun.map(|(id, _)| id).collect();
    if !unrun.is_empty() {
        lines.push(format!(
            "note: without `run`, only a verifier's PASS covers {}",
            list(&unrun, 8)
        ));
    }
    if !replaces.is_empty() {
        lines.push(format!(
            "note: this changes or drops {}, which goes on record",
            list(replaces, 8)
        ));
    }
    let holder = session
        .as_ref()
        .map_or("the next session that changes code".to_owned(), |id| {
            format!("session {id}")
        });
    lines.push(format!("ok: accepted {file}, {criteria}, for {holder}"));
    lines.join("\n")
}

fn fault_line(file: &str, fault: &ContractFault) -> String {
    let ContractFault {
        severity,
        subject,
        field,
        message,
    } = fault;
    let label = if *severity == Severity::Error {
        "error"
    } else {
        "warning"
    };
    let message = mask(message);
    match field.as_str() {
        "" => format!("{label}: {file}: {message}"),
        field => format!("{label}: {subject}: `{field}` {message}"),
    }
}

/// Shows the last line of a failure too, because a command can fail for a typo in the command and
/// not for the missing work.
fn criterion_result(checked: &CommandResult) -> String {
    let what = match checked.verdict {
        CommandVerdict::Passed => "passes",
        CommandVerdict::TimedOut => "did not finish",
        CommandVerdict::NoTests => "finds no test yet",
        CommandVerdict::ProgramMissing => "finds no program yet",
        _ => "fails, as it should before the change",
    };
    let last = checked
        .output
        .lines()
        .next_back()
        .map(|line| format!("\n  | {}", clip(line, 200)));
    format!(
        "{} {what}: {}{}",
        checked.name,
        clip(&checked.command, 200),
        last.unwrap_or_default()
    )
}
