//! `harness init`.

use anyhow::Result;
use harness_core::read::secrets::mask;
use harness_gate::host::Host;
use harness_gate::host::wiring::{INSTALL_COMMAND, SettingsScope};
use harness_gate::sys::project;

use super::{Exit, HOSTS, host_names, kit, term};
use crate::setup::init::{self, FileAction, InitReport, InitRequest};

const EXAMPLES: &str = "\
Examples:
  harness init                Set this project up for the whole team; commit what it writes
  harness init --host codex   Wire Codex instead of Claude Code
  harness init --trial        Nothing blocks: what would be sent back is told to you
  harness init --dry-run      See what that would write
  harness init --user         Wire the hooks for all your projects
  harness init --v8std        In a 1C project, add the standards service too
  harness init --remove       Take out what `harness init` put in";

pub(super) const NO_CHECKS: &str = "note: no check runs this project's tests, so a block cannot ask for them. \
Add their command as a [[check]] in .claude/harness.toml";

const OTHER_SCOPES: &str = "hint: give `--remove` the flag that wired them: `--user`, `--local` or \
neither. A plugin's hooks go with the plugin";

/// Add the hooks to your agents' settings, and find the project's checks
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct InitArgs {
    /// The agent to wire; may be repeated. For VS Code, take copilot [default: claude, and those
    /// wired before]
    #[arg(long, value_name = "NAME", value_parser = host_names())]
    host: Vec<String>,
    /// Also install the planning skills
    #[arg(long, conflicts_with = "remove")]
    planning: bool,
    /// Wire the hooks for you alone, in .claude/settings.local.json
    #[arg(long, conflicts_with = "user")]
    local: bool,
    /// Wire the hooks for all your projects, in ~/.claude/settings.json
    #[arg(long)]
    user: bool,
    /// Also add the 1C standards service to the project's .mcp.json
    #[arg(long, conflicts_with = "user")]
    v8std: bool,
    /// Start in `advise` mode, in which nothing blocks
    #[arg(long, conflicts_with_all = ["user", "remove"])]
    trial: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what `init` put in, keeping what you edited
    #[arg(long)]
    remove: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: InitArgs) -> Result<Exit> {
    let scope = if args.local {
        SettingsScope::Local
    } else if args.user {
        SettingsScope::User
    } else {
        SettingsScope::Project
    };
    let request = InitRequest {
        scope,
        remove: args.remove,
        dry_run: args.dry_run,
        v8std: args.v8std,
        trial: args.trial,
        planning: args.planning,
    };
    let report = init::run(
        &HOSTS,
        &args.host,
        kit().checker,
        &project::root_for_terminal()?,
        request,
    )?;
    if args.json {
        term::json(&report)?;
    } else {
        term::out(&page(&report));
    }
    if !report.on_path && !args.remove {
        term::err(&format!(
            "warning: this `harness` is not on the PATH, or comes after another program of that name, so the hooks do nothing\n\
             hint: run `{INSTALL_COMMAND}` in a checkout of harness, and put its folder first on the PATH"
        ));
    }
    Ok(Exit::Fine)
}

fn page(report: &InitReport) -> String {
    let mut lines = Vec::new();
    let mut changed = false;
    for file in &report.files {
        let (done, planned, why) = match file.action {
            FileAction::Create => ("created", "would create", ""),
            FileAction::Update => ("updated", "would update", ""),
            FileAction::Remove => ("removed", "would remove", ""),
            FileAction::Keep => ("kept   ", "would keep  ", " (it holds your own text)"),
            FileAction::Unchanged => continue,
        };
        let verb = if report.request.dry_run {
            planned
        } else {
            done
        };
        changed |= file.action != FileAction::Keep;
        lines.push(format!("  {verb} {}{why}", file.path));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("In {}:", report.folder));
    }
    if !report.checks.is_empty() {
        lines.push("Checks:".to_owned());
    }
    for check in &report.checks {
        let need = if check.required {
            "required"
        } else {
            "optional"
        };
        lines.push(format!(
            "  {need} {}: {}",
            mask(&check.name),
            mask(&check.run)
        ));
    }
    if report.no_checks {
        lines.push(NO_CHECKS.to_owned());
    }
    if !report.own_hooks.is_empty() {
        lines.push(format!(
            "note: left as you wired them: {}",
            report.own_hooks.join(", ")
        ));
    }
    for file in &report.still_wired {
        lines.push(format!("note: {file} still wires the hooks"));
    }
    if !report.still_wired.is_empty() {
        lines.push(OTHER_SCOPES.to_owned());
    }
    if report.request.trial {
        lines.push("note: this is a trial, so nothing blocks. `harness log` shows what would have; to end it, take `mode` out of .claude/harness.toml".to_owned());
    }
    if changed && !report.request.remove {
        for host in hosts_among(&report.hosts) {
            if let Some(what) = host.to_trust() {
                lines.push(format!("note: in {}, {what}", host.title()));
            }
        }
    }
    for host in hosts_among(&report.other_hosts) {
        lines.push(format!(
            "note: {} seems to be used here too; `harness init --host {}` wires it",
            host.title(),
            host.name()
        ));
    }
    lines.push(closing(report, changed));
    lines.join("\n")
}

fn closing(report: &InitReport, changed: bool) -> String {
    let InitRequest {
        scope,
        remove,
        dry_run,
        ..
    } = report.request;
    if !changed && remove {
        return format!("ok: nothing to remove in {}", report.folder);
    }
    if !changed {
        return "ok: already set up; nothing changed".to_owned();
    }
    if dry_run {
        return "note: this was a dry run; nothing changed".to_owned();
    }
    if remove {
        return "ok: removed".to_owned();
    }
    let next = match scope {
        SettingsScope::Project => "Commit these files to share them.",
        SettingsScope::Local => "Keep the two files with `.local` in their names out of git.",
        SettingsScope::User => "To switch the gate on in a project, run `harness init` there.",
    };
    format!("ok: the hooks run from the next session. {next}")
}

/// The hosts with these names, in the order of [`HOSTS`].
fn hosts_among(names: &[&str]) -> impl Iterator<Item = &'static dyn Host> {
    HOSTS
        .into_iter()
        .filter(|host| names.contains(&host.name()))
}
