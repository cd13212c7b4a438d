//! Proves the set-up: finds the hooks, plays a session through the wired commands, and looks over the settings.

mod trial;
mod wiring;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

pub use self::trial::Tried;
use super::rehearsal::{Rehearsal, Step, WiredHook};
use crate::check::commands::Verdict;
use crate::config::sources;
use crate::host::wiring::{Survey, Wired, Wiring};
use crate::model::call::{Cwd, Dialect};
use crate::model::settings::{Check, Mode, Settings};
use crate::model::text;
use crate::read::shell;
use crate::session::{Kit, find};
use crate::sys::git::Git;
use crate::sys::scratch::Scratch;
use crate::sys::{faults, process};

const HOOKS: [&str; 5] = ["gate-check", "stop-verify", "gate-arm", "plan-check", "prestep"];
const RECENT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Debug, Serialize)]
#[serde(tag = "fault", rename_all = "kebab-case")]
pub enum Fault {
    UnreadableSettings {
        file: PathBuf,
        cause: String,
    },
    SwitchedOff {
        file: PathBuf,
        key: &'static str,
    },
    NotWired {
        hooks: Vec<String>,
    },
    WiredTwice {
        hooks: Vec<String>,
        files: Vec<PathBuf>,
    },
    Detached {
        file: PathBuf,
        hook: String,
    },
    NarrowMatcher {
        file: PathBuf,
        hook: String,
        tools: Vec<&'static str>,
    },
    /// `command` is how the hook's line calls the binary.
    NoBinary {
        command: String,
    },
    OlderBinary {
        version: String,
    },
    /// A wired command ended with a status that is neither a pass nor a block.
    HookFailed {
        command: String,
        cause: String,
    },
    NoBlock,
    NoPass {
        reason: String,
    },
    BadConfig {
        problem: String,
    },
    /// Our own settings switch a part off.
    PartOff {
        key: &'static str,
    },
    ProgramMissing {
        check: String,
        program: String,
    },
    /// Git ignores the shared settings, so no clone gets the hooks.
    NotShared {
        file: PathBuf,
    },
    Journal {
        problem: String,
    },
    CheckFails {
        check: String,
        verdict: Verdict,
    },
    CheckWrites {
        check: String,
        files: Vec<String>,
    },
    RecentFaults {
        count: usize,
        last: String,
        log: PathBuf,
    },
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// The files that wire our hooks.
    pub wired_in: Vec<PathBuf>,
    /// The version of the binary that they run.
    pub version: Option<String>,
    /// The wired commands blocked a report without a run, and let one with a run through.
    pub proven: bool,
    /// The gate covers all code here, and not only 1C files.
    pub adopted: bool,
    pub checks: usize,
    /// With `--run`: what came of each check.
    pub tried: Vec<Tried>,
    #[serde(skip)]
    pub faults: Vec<Fault>,
}

pub fn examine(kit: Kit, root: &Path, run_checks: bool) -> Result<Report> {
    let host = kit.host.wiring();
    let Survey { wired, unreadable, switched_off, variables } = host.survey(root);
    let mut faults: Vec<Fault> =
        unreadable.into_iter().map(|(file, cause)| Fault::UnreadableSettings { file, cause }).collect();
    faults.extend(switched_off.into_iter().map(|(file, key)| Fault::SwitchedOff { file, key }));
    faults.extend(wiring::faults(host, &wired));
    let version =
        wired.last().map(|hook| version(&hook.runnable, &variables, &mut faults)).transpose()?.flatten();
    let proven = version.is_some() && rehearse(host, &wired, &variables, &mut faults)?;
    let loaded = sources::load(root);
    faults.extend(loaded.problems.into_iter().map(|problem| Fault::BadConfig { problem }));
    faults.extend(parts_off(&loaded.settings));
    faults.extend(loaded.settings.checks.iter().filter_map(|check| missing_program(check, root)));
    let shared = format!(".claude/{}", host.settings_file(false));
    if wired.iter().any(|hook| hook.file == root.join(&shared))
        && !Git::ignored_among(root, &[&shared]).is_empty()
    {
        faults.push(Fault::NotShared { file: root.join(shared) });
    }
    faults.extend(find::troubles(kit, root).into_iter().map(|problem| Fault::Journal { problem }));
    let tried = if run_checks { trial::run(root, &loaded.settings, &mut faults)? } else { Vec::new() };
    let recent = faults::since(RECENT);
    faults.extend(recent.last().zip(faults::path()).map(|(last, log)| Fault::RecentFaults {
        count: recent.len(),
        last: last.clone(),
        log,
    }));
    let mut wired_in: Vec<PathBuf> = wired.into_iter().map(|hook| hook.file).collect();
    wired_in.dedup();
    Ok(Report {
        wired_in,
        version,
        proven,
        adopted: loaded.adopted,
        checks: loaded.settings.checks.len(),
        tried,
        faults,
    })
}

/// Asks through the hook's own line, so that it is the wired binary that answers.
fn version(line: &str, variables: &[(String, String)], faults: &mut Vec<Fault>) -> Result<Option<String>> {
    let hook = HOOKS.into_iter().find(|hook| line.contains(hook)).unwrap_or(HOOKS[0]);
    let asked = Scratch::new(false)?.with(variables).sh(&line.replace(hook, "--version"), &[], "")?;
    let Some(version) = asked.stdout.strip_prefix("harness ") else {
        let command = line
            .split(hook)
            .next()
            .and_then(|start| start.split_whitespace().next_back())
            .unwrap_or("harness");
        faults.push(Fault::NoBinary { command: command.trim_matches(['"', '\'']).to_owned() });
        return Ok(None);
    };
    let numbers = |version: &str| {
        version.split(['.', '-']).map_while(|number| number.parse().ok()).collect::<Vec<u32>>()
    };
    faults.extend(
        (numbers(version) < numbers(env!("CARGO_PKG_VERSION")))
            .then(|| Fault::OlderBinary { version: version.to_owned() }),
    );
    Ok(Some(version.to_owned()))
}

fn rehearse(
    host: &dyn Wiring,
    wired: &[Wired],
    variables: &[(String, String)],
    faults: &mut Vec<Fault>,
) -> Result<bool> {
    let mut hooks: Vec<WiredHook> = Vec::new();
    for hook in
        wired.iter().map(|hook| WiredHook { event: hook.wire.event.clone(), command: hook.runnable.clone() })
    {
        if !hooks.contains(&hook) {
            hooks.push(hook);
        }
    }
    let mut rehearsal = Rehearsal::new(host, Scratch::new(false)?.with(variables), hooks)?;
    rehearsal.play()?;
    let known = faults.len();
    let failed = rehearsal.failures.first().map(|(command, ran)| {
        (command.clone(), format!("exit {}: {}", ran.exit, text::clip(&ran.stderr, 200)))
    });
    faults.extend(failed.map(|(command, cause)| Fault::HookFailed { command, cause }));
    let stops: Vec<_> = rehearsal
        .steps
        .iter()
        .filter_map(|step| if let Step::Stop { blocks, .. } = step { Some(blocks) } else { None })
        .collect();
    faults.extend(stops.first().is_none_or(|blocks| blocks.is_empty()).then_some(Fault::NoBlock));
    faults.extend(
        stops
            .last()
            .and_then(|blocks| blocks.first())
            .map(|block| Fault::NoPass { reason: text::clip(&block.reason, 200) }),
    );
    Ok(faults.len() == known)
}

fn parts_off(settings: &Settings) -> impl Iterator<Item = Fault> {
    let parts = [
        ("gate.mode", settings.gate.mode == Some(Mode::Off)),
        ("gate.max_blocks", settings.gate.max_blocks == 0),
        ("stop_verify.enabled", !settings.stop_verify.enabled),
    ];
    parts.into_iter().filter(|(_, off)| *off).map(|(key, _)| Fault::PartOff { key })
}

/// Looks each program up as the shell would, without running it.
fn missing_program(check: &Check, root: &Path) -> Option<Fault> {
    let folder = root.to_string_lossy();
    let plan = shell::plan(
        &check.command_line(),
        Dialect::Posix,
        &Cwd::Before(folder.to_string()),
        &folder,
        &Settings::default(),
    );
    let is_missing = |program: &str, dir: &str| {
        let lookup = shlex::try_join(["command", "-v", "--", program]).unwrap_or_default();
        process::shell(&lookup, &root.join(dir), Duration::from_secs(10))
            .is_ok_and(|ended| ended.exit != Some(0))
    };
    // What comes after a build may be what the build makes.
    let first = plan.steps.iter().find(|step| !step.meaning.dependable)?;
    let program = shlex::split(&first.command)?.into_iter().find(|word| !word.contains('='))?;
    (!program.contains('$') && is_missing(&program, &first.dir))
        .then(|| Fault::ProgramMissing { check: check.name.clone(), program })
}
