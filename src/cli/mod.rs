//! Arguments, wording and exit statuses. One module per command.

mod ask;
mod check;
mod completions;
mod config;
mod contract;
mod control;
mod defer;
mod demo;
mod doctor;
mod evidence;
mod gate_arm;
mod help;
mod hints;
mod hook;
mod init;
mod kickoff;
mod language;
mod log;
mod onboard;
mod plan_check;
mod prestep;
mod progress;
mod prove;
mod release;
mod replay;
mod report;
mod review;
mod session;
mod snippet;
mod status;
mod stop;
mod term;
mod verify;
mod words;

use std::env;
use std::ffi::OsStr;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser};
use harness_core::model::messages::say;
use harness_core::model::refusal::Refusal;
use harness_core::read::secrets::mask;
use harness_gate::host::Host;
use harness_gate::host::{
    claude::Claude, codex::Codex, copilot::Copilot, cursor::Cursor, gemini::Gemini,
};
use harness_gate::session::Kit;
use harness_onec::Onec;

/// The default host comes first. A payload belongs to the first host that recognises it.
const HOSTS: [&dyn Host; 5] = [&Claude, &Cursor, &Gemini, &Codex, &Copilot::Cli];
/// Agents that have no settings of their own, and load those of the host whose name they bear.
const GUESTS: [&dyn Host; 1] = [&Copilot::VsCode];

fn host_names() -> [&'static str; 5] {
    HOSTS.map(|host| host.name())
}

fn host_named(name: &str) -> Option<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.name() == name)
}

fn kit_for(host: &'static dyn Host) -> Kit {
    Kit {
        host,
        checker: &Onec,
    }
}

/// The kit for a command in a terminal. If the terminal is an agent's shell, that agent is the
/// host.
fn kit() -> Kit {
    kit_for(
        HOSTS
            .into_iter()
            .rfind(|host| host.current_session().is_some())
            .unwrap_or(HOSTS[0]),
    )
}

const HOOKS: &[(&str, hook::Handler)] = &[
    ("prestep", prestep::handle),
    ("plan-check", plan_check::handle),
    ("gate-arm", gate_arm::handle),
    ("gate-check", stop::handle),
    ("stop-verify", stop::handle),
];

const EXAMPLES: &str = "\
Examples:
  harness demo        See it work, with no agent and no account
  harness init        Set up the project in the working folder
  harness help init   Read more about a command

Exit status: 0 fine, 1 warnings or nothing found, 2 blocked or invalid, 64 wrong usage.";

fn hook_example(name: &str) -> String {
    format!(
        "Examples:\n  harness {name} < payload.json   The agent calls it so, once `harness init` has wired it"
    )
}

/// Keeps a coding agent from calling work done without proof
#[derive(Parser)]
#[command(name = "harness", version, max_term_width = 110, after_help = EXAMPLES)]
enum Command {
    Init(init::InitArgs),
    Doctor(doctor::DoctorArgs),
    Demo(demo::DemoArgs),
    Status(status::StatusArgs),
    Check(check::CheckArgs),
    Prove(prove::ProveArgs),
    Report(report::ReportArgs),
    #[command(hide = true, name = harness_gate::sys::keeper::COMMAND)]
    KeepScratch,
    #[command(hide = true, name = crate::prove::SUPERVISOR_COMMAND)]
    SuperviseTrial,
    Defer(defer::DeferArgs),
    Ok(control::OkArgs),
    /// Block nothing in this session until `harness resume`
    #[command(after_help = control::PAUSE_EXAMPLES)]
    Pause(session::SessionArgs),
    /// Block again after `harness pause`
    #[command(after_help = control::PAUSE_EXAMPLES)]
    Resume(session::SessionArgs),
    Release(release::ReleaseArgs),
    Verify(verify::VerifyArgs),
    Log(log::LogArgs),
    Replay(replay::ReplayArgs),
    Evidence(evidence::EvidenceArgs),
    Config(config::ConfigArgs),
    Onboard(onboard::OnboardArgs),
    Kickoff(kickoff::KickoffArgs),
    Contract(contract::ContractArgs),
    Completions(completions::CompletionsArgs),
    Review(review::ReviewArgs),
    /// At a session's start and end, and at a prompt: note the state of the files
    #[command(after_help = hook_example("prestep"))]
    Prestep(HookArgs),
    /// Before a tool: refuse a push without its checks, or code without its plan
    #[command(after_help = hook_example("plan-check"))]
    PlanCheck(HookArgs),
    /// After a tool: record what changed and what ran
    #[command(after_help = hook_example("gate-arm"))]
    GateArm(HookArgs),
    /// At the end of a turn: send an untrue report back to the agent
    #[command(after_help = hook_example("gate-check"))]
    GateCheck(HookArgs),
    /// Another name for gate-check
    #[command(after_help = hook_example("stop-verify"))]
    StopVerify(HookArgs),
}

#[derive(clap::Args)]
struct HookArgs {
    /// The agent that calls it. A block then goes as that agent's JSON, and not by exit status 2
    #[arg(long, value_name = "NAME", value_parser = host_names())]
    host: Option<String>,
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
    if let Some(exit) = serve_wired_hook() {
        return exit;
    }
    let matches = help::command().try_get_matches();
    let exit = match matches.and_then(|matches| Command::from_arg_matches(&matches)) {
        Ok(
            Command::Prestep(args)
            | Command::PlanCheck(args)
            | Command::GateArm(args)
            | Command::GateCheck(args)
            | Command::StopVerify(args),
        ) => {
            let name = env::args_os().nth(1).unwrap_or_default();
            let host = args.host.as_deref().and_then(host_named);
            return serve_hook(&name, host).unwrap_or(ExitCode::SUCCESS);
        }
        Ok(command) => dispatch(command).unwrap_or_else(|error| print_error(&error)),
        Err(error) => {
            let _ = error.print();
            // clap's own status for wrong usage is 2, which from a hook would block the session.
            if error.use_stderr() {
                Exit::Usage
            } else {
                Exit::Fine
            }
        }
    };
    ExitCode::from(exit as u8)
}

/// `None` unless the arguments are as `init` wires them: a hook's name, and perhaps `--host NAME`.
fn serve_wired_hook() -> Option<ExitCode> {
    let mut args = env::args_os();
    let _program = args.next();
    let name = args.next()?;
    match (args.next(), args.next(), args.next()) {
        (None, ..) => serve_hook(&name, None),
        (Some(flag), Some(host), None) if flag == "--host" => {
            serve_hook(&name, Some(host_named(host.to_str()?)?))
        }
        _ => None,
    }
}

/// `None` if no hook has this name.
fn serve_hook(name: &OsStr, host: Option<&'static dyn Host>) -> Option<ExitCode> {
    let (name, handler) = HOOKS.iter().find(|(known, _)| name == *known)?;
    Some(hook::serve(name, *handler, host))
}

fn dispatch(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Init(args) => init::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Status(args) => status::run(args),
        Command::Check(args) => check::run(args),
        Command::Prove(args) => prove::run(args),
        Command::Report(args) => report::run(args),
        Command::KeepScratch => prove::keep_scratch(),
        Command::SuperviseTrial => crate::prove::supervise().map(|()| Exit::Fine),
        Command::Verify(args) => verify::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Log(args) => log::run(args),
        Command::Defer(args) => defer::run(args),
        Command::Ok(args) => control::ok(args),
        Command::Pause(args) => control::pause(&args, true),
        Command::Resume(args) => control::pause(&args, false),
        Command::Release(args) => release::run(args),
        Command::Evidence(args) => evidence::run(args),
        Command::Config(args) => config::run(args),
        Command::Onboard(args) => onboard::run(args),
        Command::Review(args) => review::run(args),
        Command::Kickoff(args) => kickoff::run(args),
        Command::Contract(args) => contract::run(args),
        Command::Prestep(_)
        | Command::PlanCheck(_)
        | Command::GateArm(_)
        | Command::GateCheck(_)
        | Command::StopVerify(_) => {
            term::err("error: a hook takes no arguments; its input comes on stdin");
            Ok(Exit::Usage)
        }
    }
}

fn print_error(error: &anyhow::Error) -> Exit {
    if let Some(question) = error.downcast_ref::<ask::Unanswered>() {
        term::err(&question.to_string());
        return Exit::Warning;
    }
    let mut lines = vec![say!("label.error", text = mask(&error.to_string()))];
    for cause in error.chain().skip(1) {
        lines.push(say!("label.cause", text = mask(&cause.to_string())));
    }
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        lines.push(say!("label.hint", text = mask(&refusal.hint)));
    }
    term::err(&lines.join("\n"));
    Exit::Blocked
}
