//! Proves one host's hooks: plays a session through the very commands that are wired.

use std::path::{Path, PathBuf};

use anyhow::Result;
use harness_core::read::secrets::excerpt;
use harness_gate::host::Host;
use harness_gate::host::wiring::{HookSurvey, OffSwitch, SettingsScope, Wired};
use harness_gate::sys::git::Git;
use harness_gate::sys::process;
use harness_gate::sys::scratch::{Interpreter, Scratch};
use serde::Serialize;

use super::{SetupFault, wiring};
use crate::setup::binary;
use crate::setup::rehearsal::{Rehearsal, RehearsalStep, WiredHook};

const HOOKS: [&str; 5] = [
    "gate-check",
    "stop-verify",
    "gate-arm",
    "plan-check",
    "prestep",
];

#[derive(Debug, Serialize)]
pub struct HostDiagnosis {
    pub host: &'static str,
    pub title: &'static str,
    pub wired_in: Vec<PathBuf>,
    pub version: Option<String>,
    pub proven: bool,
    /// The host's shell is missing here, so the hooks were started without their lines.
    pub without_shell: bool,
    /// What no program can check for the person.
    pub to_trust: Option<&'static str>,
}

pub fn examine(
    host: &dyn Host,
    root: &Path,
    survey: HookSurvey,
    faults: &mut Vec<SetupFault>,
) -> Result<HostDiagnosis> {
    let HookSurvey {
        mut wired,
        unreadable,
        variables,
    } = survey;
    for (file, cause) in unreadable {
        faults.push(SetupFault::UnreadableSettings { file, cause });
    }
    for OffSwitch { file, key } in host.switched_off(root, &wired) {
        faults.push(SetupFault::SwitchedOff { file, key });
    }
    if let Some(OffSwitch { file, key }) = host.doubtful_switch(root) {
        faults.push(SetupFault::MaybeSwitchedOff { file, key });
    }
    faults.extend(wiring::faults(host, &wired));
    let host_shell = Interpreter::of(host.hook_shell());
    if host_shell.is_none() {
        for hook in &mut wired {
            hook.runnable = format!("harness {}", hook.wire.arguments());
        }
    }
    let shell = host_shell.unwrap_or(Interpreter::OWN);
    let version = match wired.last() {
        Some(hook) => version(shell, &hook.runnable, &variables, faults)?,
        None => None,
    };
    let proven = version.is_some() && rehearse(host, shell, &wired, &variables, faults)?;
    let mut wired_in: Vec<PathBuf> = wired.into_iter().map(|hook| hook.file).collect();
    wired_in.dedup();
    if let Some(file) = host.settings_file(root, SettingsScope::Project)
        && wired_in.contains(&file)
        && is_ignored(root, &file)
    {
        faults.push(SetupFault::NotShared { file });
    }
    Ok(HostDiagnosis {
        host: host.name(),
        title: host.title(),
        wired_in,
        version,
        proven,
        without_shell: host_shell.is_none(),
        to_trust: host.to_trust(),
    })
}

/// Asks through the hook's own line, so that it is the wired binary that answers.
fn version(
    shell: Interpreter,
    line: &str,
    variables: &[(String, String)],
    faults: &mut Vec<SetupFault>,
) -> Result<Option<String>> {
    let hook = HOOKS
        .into_iter()
        .find(|hook| line.contains(hook))
        .unwrap_or(HOOKS[0]);
    let scratch = Scratch::new(false)?.with(variables);
    let command = program(line, hook).to_owned();
    let help = run_with_flag(&scratch, shell, line, hook, "--help")?;
    if !binary::is_our_help(&help) {
        let has_own_path = variables.iter().any(|(name, _)| name == "PATH");
        if !help.is_empty() || !has_own_path && process::is_on_path(&command) {
            faults.push(SetupFault::Namesake { command });
        } else {
            faults.push(SetupFault::NoBinary { command });
        }
        return Ok(None);
    }
    let version = run_with_flag(&scratch, shell, line, hook, "--version")?;
    let version = version.trim_start_matches("harness ");
    if version_numbers(version) < version_numbers(env!("CARGO_PKG_VERSION")) {
        faults.push(SetupFault::OlderBinary {
            version: version.to_owned(),
        });
    }
    Ok(Some(version.to_owned()))
}

/// Runs a hook's line with `flag` in place of the hook's name, and returns what it prints.
fn run_with_flag(
    scratch: &Scratch,
    shell: Interpreter,
    line: &str,
    hook: &str,
    flag: &str,
) -> Result<String> {
    let answer = scratch.run(shell, &line.replace(hook, flag), &[], "")?;
    if !answer.stdout.is_empty() {
        return Ok(answer.stdout);
    }
    // A line that is slow, broken or drops its output says nothing of the binary. The rehearsal
    // names its fault.
    let command = format!("{} {flag}", program(line, hook));
    Ok(scratch.run(Interpreter::OWN, &command, &[], "")?.stdout)
}

fn version_numbers(version: &str) -> Vec<u32> {
    version
        .split(['.', '-'])
        .map_while(|number| number.parse().ok())
        .collect()
}

fn is_ignored(root: &Path, file: &Path) -> bool {
    let name = file
        .strip_prefix(root)
        .unwrap_or(file)
        .to_string_lossy()
        .replace('\\', "/");
    !Git::ignored_among(root, &[&name]).is_empty()
}

/// The word before the hook's name.
fn program<'a>(line: &'a str, hook: &str) -> &'a str {
    line.split(hook)
        .next()
        .and_then(|start| start.split_whitespace().next_back())
        .unwrap_or("harness")
        .trim_matches(['"', '\''])
}

fn rehearse(
    host: &dyn Host,
    shell: Interpreter,
    wired: &[Wired],
    variables: &[(String, String)],
    faults: &mut Vec<SetupFault>,
) -> Result<bool> {
    let mut hooks: Vec<WiredHook> = Vec::new();
    for hook in wired {
        let hook = WiredHook {
            event: hook.wire.event.clone(),
            command: hook.runnable.clone(),
        };
        if !hooks.contains(&hook) {
            hooks.push(hook);
        }
    }
    let mut rehearsal = Rehearsal::new(host, Scratch::new(false)?.with(variables), shell, hooks);
    rehearsal.play()?;
    let faults_before = faults.len();
    if let Some((command, ran)) = rehearsal.failures.first() {
        faults.push(SetupFault::HookFailed {
            command: command.clone(),
            cause: format!("exit {}: {}", ran.exit, excerpt(&ran.stderr, 200)),
        });
    }
    let mut stops = Vec::new();
    for step in &rehearsal.steps {
        if let RehearsalStep::Stop { blocks, .. } = step {
            stops.push(blocks);
        }
    }
    // The first Stop comes before the test has run, and the last comes after it has passed.
    if stops.first().is_none_or(|blocks| blocks.is_empty()) {
        faults.push(SetupFault::NoBlock);
    }
    if let Some(block) = stops.last().and_then(|blocks| blocks.first()) {
        faults.push(SetupFault::NoPass {
            reason: excerpt(&block.reason, 200),
        });
    }
    Ok(faults.len() == faults_before)
}
