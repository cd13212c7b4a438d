//! Arguments, wording and exit statuses. One module per command.

mod ask;
mod check;
mod completions;
mod config;
mod contract;
mod defer;
mod demo;
mod doctor;
mod evidence;
mod gate_arm;
mod gate_check;
mod hints;
mod hook;
mod init;
mod kickoff;
mod log;
mod needs;
mod onboard;
mod plan_check;
mod prestep;
mod progress;
mod release;
mod replay;
mod review;
mod session;
mod snippet;
mod status;
mod stop_verify;
mod term;
mod verify;

use std::env;
use std::process::ExitCode;

use clap::Parser;

use crate::host::claude::Claude;
use crate::model::refusal::Refusal;
use crate::onec::Onec;
use crate::session::Kit;

const KIT: Kit = Kit { host: &Claude, checker: &Onec };

const HOOKS: &[(&str, hook::Handler)] = &[
    ("prestep", prestep::handle),
    ("plan-check", plan_check::handle),
    ("gate-arm", gate_arm::handle),
    ("gate-check", gate_check::handle),
    ("stop-verify", stop_verify::handle),
];

const EXAMPLES: &str = "\
Examples:
  harness demo     See it work, with no client and no account
  harness init     Set up the project in the working folder
  harness doctor   Prove that the hooks work

Exit status: 0 fine, 1 warnings or nothing found, 2 blocked or invalid, 64 wrong usage.";

fn hook_example(name: &str) -> String {
    format!(
        "Examples:\n  harness {name} < payload.json   Claude Code calls it so, once `harness init` has wired it"
    )
}

/// Keeps a coding agent from calling work done without proof
#[derive(Parser)]
#[command(name = "harness", version, max_term_width = 110, after_help = EXAMPLES)]
enum Command {
    Init(init::Args),
    Doctor(doctor::Args),
    Demo(demo::Args),
    Status(status::Args),
    Check(check::Args),
    Defer(defer::Args),
    Release(release::Args),
    Verify(verify::Args),
    Log(log::Args),
    Replay(replay::Args),
    Evidence(evidence::Args),
    Config(config::Args),
    Onboard(onboard::Args),
    Kickoff(kickoff::Args),
    Contract(contract::Args),
    Completions(completions::Args),
    Review(review::Args),
    /// Hook for SessionStart and UserPromptSubmit: hint at adoption and at the session's role
    #[command(after_help = hook_example("prestep"))]
    Prestep,
    /// Hook for PreToolUse: no edits to code while a confirmed flow lacks its contract
    #[command(after_help = hook_example("plan-check"))]
    PlanCheck,
    /// Hook for PostToolUse and PostToolUseFailure: record changes and runs
    #[command(after_help = hook_example("gate-arm"))]
    GateArm,
    /// Hook for Stop: has this session's change been checked as deeply as it needs?
    #[command(after_help = hook_example("gate-check"))]
    GateCheck,
    /// Hook for Stop: is the report backed by a run?
    #[command(after_help = hook_example("stop-verify"))]
    StopVerify,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Fine = 0,
    /// Warnings, or nothing found.
    Warning = 1,
    /// Blocked or invalid.
    Blocked = 2,
    Usage = 64,
}

/// Runs the command line of this process and returns its exit status.
pub fn run() -> ExitCode {
    // Hooks run on every tool call, and building the parser would cost more than their work.
    let mut words = env::args_os().skip(1);
    let word = words.next().unwrap_or_default();
    let hook = HOOKS.iter().find(|(name, _)| word == *name);
    if let (Some((name, handler)), None) = (hook, words.next()) {
        return hook::serve(name, *handler);
    }
    let exit = match Command::try_parse() {
        Ok(command) => dispatch(command).unwrap_or_else(|error| report(&error)),
        Err(error) => {
            let _ = error.print();
            // clap's own status for wrong usage is 2, which from a hook would block the session.
            if error.use_stderr() { Exit::Usage } else { Exit::Fine }
        }
    };
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Init(args) => init::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Status(args) => status::run(args),
        Command::Check(args) => check::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Log(args) => log::run(args),
        Command::Defer(args) => defer::run(args),
        Command::Release(args) => release::run(args),
        Command::Evidence(args) => evidence::run(args),
        Command::Config(args) => config::run(args),
        Command::Onboard(args) => onboard::run(args),
        Command::Review(args) => review::run(args),
        Command::Kickoff(args) => kickoff::run(args),
        Command::Contract(args) => contract::run(args),
        Command::Prestep
        | Command::PlanCheck
        | Command::GateArm
        | Command::GateCheck
        | Command::StopVerify => {
            term::err("error: a hook takes no arguments; its input comes on stdin");
            Ok(Exit::Usage)
        }
    }
}

fn report(error: &anyhow::Error) -> Exit {
    if let Some(question) = error.downcast_ref::<ask::Unanswered>() {
        term::err(&question.to_string());
        return Exit::Warning;
    }
    let mut lines = vec![format!("error: {error}")];
    lines.extend(error.chain().skip(1).map(|cause| format!("cause: {cause}")));
    lines.extend(error.downcast_ref::<Refusal>().map(|refusal| format!("hint: {}", refusal.hint)));
    term::err(&lines.join("\n"));
    Exit::Blocked
}
