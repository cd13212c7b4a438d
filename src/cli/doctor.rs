//! `harness doctor`.

use std::path::PathBuf;

use anyhow::Result;
use harness_core::model::text::{count, list};
use harness_core::read::secrets::{excerpt, mask};
use harness_gate::check::commands::CommandVerdict;
use harness_gate::host::wiring::INSTALL_COMMAND;
use harness_gate::sys::project;
use serde_json::json;

use super::init::NO_CHECKS;
use super::{Exit, HOSTS, kit, term};
use crate::setup::doctor::{self, DoctorReport, SetupFault};

const EXAMPLES: &str = "\
Examples:
  harness doctor         In a project, after `harness init`
  harness doctor --run   Also run each configured check once

It runs the commands that the settings wire as harness's hooks, in a scratch project.
Exit status: 0 sound, 1 warnings, 2 the hooks do not work.";

const PROVEN: &str =
    "ok: in a scratch session they blocked a report without a run, and passed one with a run";
const NOT_SET_UP: &str = "note: this project has no settings in .claude/harness.toml, so reports \
are judged from the transcript alone, except for 1C files; `harness init` here switches the whole \
gate on";
const TRIAL: &str = "note: `gate.mode` is \"advise\" here, so nothing blocks; `harness config` \
shows where it is set";

/// Check that the hooks work, and say how to fix them if not
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct DoctorArgs {
    /// Also run each configured check once, and show the error of one that fails
    #[arg(long)]
    run: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: DoctorArgs) -> Result<Exit> {
    let report = doctor::examine(kit(), &HOSTS, &project::root_for_terminal()?, args.run)?;
    let diagnoses: Vec<Diagnosis> = report.faults.iter().map(diagnose).collect();
    if args.json {
        let mut json = json!(report);
        json["faults"] = report
            .faults
            .iter()
            .zip(&diagnoses)
            .map(|(fault, diagnosis)| diagnosis.to_json(fault))
            .collect();
        term::json(&json)?;
    } else {
        let mut lines = sound_parts(&report);
        lines.extend(diagnoses.iter().map(Diagnosis::to_text));
        term::out(&lines.join("\n"));
    }
    let worst = diagnoses.iter().map(|diagnosis| diagnosis.exit).max();
    Ok(worst.unwrap_or(Exit::Fine))
}

/// The lines about what works, and the notes that are no faults.
fn sound_parts(report: &DoctorReport) -> Vec<String> {
    let mut lines = Vec::new();
    if !report.wired_in.is_empty() {
        lines.push(format!("ok: hooks found in {}", paths(&report.wired_in)));
    }
    if let Some(version) = &report.version {
        lines.push(format!("ok: they run harness {version}"));
    }
    if report.proven {
        lines.push(PROVEN.to_owned());
    }
    if report.adopted {
        let checks = count(report.checks, "configured check");
        lines.push(format!("ok: the gate covers all code here, with {checks}"));
    } else if !report.wired_in.is_empty() {
        lines.push(NOT_SET_UP.to_owned());
    }
    if report.trial {
        lines.push(TRIAL.to_owned());
    }
    if report.no_checks {
        lines.push(NO_CHECKS.to_owned());
    }
    for host in &report.hosts {
        let title = &host.title;
        if report.hosts.len() > 1 && host.proven {
            lines.push(format!("ok: proven for {title}"));
        }
        if host.without_shell {
            lines.push(format!(
                "note: no PowerShell answers here, so the hooks of {title} were tried without \
                 their lines"
            ));
        }
        if let Some(what) = host.to_trust {
            lines.push(format!("note: in {title}, {what}"));
        }
    }
    for tried in &report.tried {
        if tried.verdict != CommandVerdict::Passed {
            continue;
        }
        let read = if tried.readable {
            "its output shows that, in a pipe too"
        } else {
            "only its exit status shows that, so it does not count in a pipe"
        };
        lines.push(format!(
            "ok: the check \"{}\" passed in {:.1} s; {read}",
            mask(&tried.name),
            tried.seconds
        ));
    }
    lines
}

fn paths(files: &[PathBuf]) -> String {
    list(
        &files
            .iter()
            .map(|file| file.display().to_string())
            .collect::<Vec<_>>(),
        5,
    )
}

/// A fault in words: how bad it is, what it is, and how to fix it.
struct Diagnosis {
    exit: Exit,
    message: String,
    fix: String,
}

impl Diagnosis {
    fn label(&self) -> &'static str {
        if self.exit == Exit::Blocked {
            "error"
        } else {
            "warning"
        }
    }

    fn to_text(&self) -> String {
        format!("{}: {}\nhint: {}", self.label(), self.message, self.fix)
    }

    fn to_json(&self, fault: &SetupFault) -> serde_json::Value {
        json!({
            "fault": json!(fault)["fault"],
            "severity": self.label(),
            "message": self.message,
            "fix": self.fix,
        })
    }
}

fn error(message: String, fix: &str) -> Diagnosis {
    Diagnosis {
        exit: Exit::Blocked,
        message,
        fix: fix.to_owned(),
    }
}

fn warning(message: String, fix: &str) -> Diagnosis {
    Diagnosis {
        exit: Exit::Warning,
        message,
        fix: fix.to_owned(),
    }
}

fn diagnose(fault: &SetupFault) -> Diagnosis {
    let install = format!("run `{INSTALL_COMMAND}` in a checkout of harness");
    let rewire = "take that entry out of the settings, then run `harness init`";
    match fault {
        SetupFault::UnreadableSettings { file, cause } => error(
            format!(
                "{} cannot be read, so the client ignores it: {}",
                file.display(),
                mask(cause)
            ),
            "correct the JSON",
        ),
        SetupFault::SwitchedOff { file, key } => error(
            format!("`{key}` in {} switches the hooks off", file.display()),
            "take that setting out",
        ),
        SetupFault::MaybeSwitchedOff { file, key } => warning(
            format!(
                "`{key}` in {} may switch the hooks off: the agent's documents say so, though \
                 some versions ignore it there",
                file.display()
            ),
            "take that setting out",
        ),
        SetupFault::NotWired { host, hooks } => {
            let flag = if *host == HOSTS[0].name() {
                String::new()
            } else {
                format!(" --host {host}")
            };
            error(
                format!("not wired: {}", list(hooks, 7)),
                &format!("run `harness init{flag}`"),
            )
        }
        SetupFault::WiredTwice { hooks, files } => warning(
            format!("wired twice, in {}: {}", paths(files), list(hooks, 5)),
            "each event still counts once, but costs twice; keep one wiring (`harness init --remove` takes out init's)",
        ),
        SetupFault::Detached { file, hook } => error(
            format!(
                "{hook} is `async` in {}, so the client ignores its answer",
                file.display()
            ),
            "remove `async`",
        ),
        SetupFault::NarrowMatcher { file, hook, tools } => error(
            format!(
                "the matcher of {hook} in {} leaves out {}",
                file.display(),
                tools.join(", ")
            ),
            rewire,
        ),
        SetupFault::NoBinary { command } => error(
            format!(
                "the hooks call `{}`, and the binary is not found there",
                mask(command)
            ),
            &format!(
                "{install}, and put its folder on the PATH, also where `env` in the settings sets one"
            ),
        ),
        SetupFault::Namesake { command } => error(
            format!(
                "the hooks call `{}`, which is another program of that name, so they do nothing",
                mask(command)
            ),
            &format!("{install}, and put its folder first on the agent's PATH"),
        ),
        SetupFault::OlderBinary { version } => warning(
            format!(
                "the hooks run harness {version}, which is older than this one, {}",
                env!("CARGO_PKG_VERSION")
            ),
            &install,
        ),
        SetupFault::HookFailed { command, cause } => error(
            format!(
                "`{}` failed in a scratch session, with {}",
                excerpt(command, 100),
                mask(cause)
            ),
            rewire,
        ),
        SetupFault::NoBlock => error(
            "the Stop hook let a report without a run through, in a scratch session".to_owned(),
            "its command must hand on its output, and its exit status unless it has `--host`, and gate-arm must get its input; `harness init` wires them so. Look also for HARNESS_ variables under `env` in the settings",
        ),
        SetupFault::NoPass { reason } => error(
            format!(
                "a report with a run was blocked, in a scratch session: {}",
                mask(reason)
            ),
            "gate-arm must see shell commands; run `harness init`",
        ),
        SetupFault::BadConfig { problem } => {
            warning(mask(problem), "`harness config` shows what applies instead")
        }
        SetupFault::PartOff { key } => warning(
            format!("`{key}` switches blocking off"),
            "`harness config` shows where it is set",
        ),
        SetupFault::ProgramMissing { check, program } => warning(
            format!(
                "the check \"{}\" needs `{}`, which is not found",
                mask(check),
                mask(program)
            ),
            "install it, or correct `run` in .claude/harness.toml",
        ),
        SetupFault::NotShared { file } => warning(
            format!("git ignores {}, so no clone gets the hooks", file.display()),
            "take it out of the ignore rules, or use `harness init --local` for hooks that are yours alone",
        ),
        SetupFault::Journal { problem } => {
            warning(mask(problem), "a new session starts with a sound journal")
        }
        SetupFault::CheckFails {
            check,
            verdict,
            output,
        } => {
            let what = match verdict {
                CommandVerdict::TimedOut => "did not end in time",
                CommandVerdict::NoTests => "ran no tests",
                CommandVerdict::ProgramMissing => "could not start",
                _ => "fails",
            };
            let mut message = format!("the check \"{}\" {what}", mask(check));
            for line in output.lines() {
                message += &format!("\n    {line}");
            }
            warning(message, "mend it, or correct it in .claude/harness.toml")
        }
        SetupFault::CheckWrites { check, files } => warning(
            format!("the check \"{}\" changed {}", mask(check), list(files, 3)),
            "look at `git diff`, and give the check a command that only reads",
        ),
        SetupFault::RecentFaults {
            count: number,
            last,
            log,
        } => warning(
            format!(
                "hooks had {} in the last week; the latest: {}",
                count(*number, "fault"),
                mask(last)
            ),
            &format!(
                "read {}, and delete it once the causes are gone",
                log.display()
            ),
        ),
    }
}
