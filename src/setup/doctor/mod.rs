//! Proves the set-up: finds the hooks, plays a session through the wired commands, and looks over
//! the settings.

mod hooks;
mod trial;
mod wiring;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use harness_core::model::call::{Cwd, Dialect};
use harness_core::model::settings::{Check, Mode, Settings};
use harness_core::read::shell;
use harness_gate::check::commands::CommandVerdict;
use harness_gate::config::sources;
use harness_gate::host::Host;
use harness_gate::session::{Kit, find};
use harness_gate::sys::{faults, process};
use serde::Serialize;

pub use self::trial::TriedCheck;

const RECENT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Debug, Serialize)]
#[serde(tag = "fault", rename_all = "kebab-case")]
pub enum SetupFault {
    UnreadableSettings {
        file: PathBuf,
        cause: String,
    },
    SwitchedOff {
        file: PathBuf,
        key: String,
    },
    MaybeSwitchedOff {
        file: PathBuf,
        key: String,
    },
    NotWired {
        host: &'static str,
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
    /// Another maker's program answers to the `command`. To the hooks that is a missing binary.
    #[serde(rename = "no-binary")]
    Namesake {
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
        verdict: CommandVerdict,
        /// The end of what it printed, masked.
        output: String,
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
pub struct DoctorReport {
    /// The files that wire our hooks.
    pub wired_in: Vec<PathBuf>,
    /// The version of the binary that they run.
    pub version: Option<String>,
    /// The wired commands blocked a report without a run, and let one with a run through.
    pub proven: bool,
    pub hosts: Vec<hooks::HostDiagnosis>,
    /// The gate covers all code here, and not only 1C files.
    pub adopted: bool,
    /// The gate is in `advise` mode here, whatever the scratch session blocked.
    pub trial: bool,
    pub checks: usize,
    /// The gate covers all code, and no check is required.
    pub no_checks: bool,
    /// With `--run`: what came of each check.
    pub tried: Vec<TriedCheck>,
    #[serde(skip)]
    pub faults: Vec<SetupFault>,
}

/// Examines each of the `hosts` that is wired, or else the first.
pub fn examine(
    kit: Kit,
    hosts: &[&dyn Host],
    root: &Path,
    run_checks: bool,
) -> Result<DoctorReport> {
    let mut surveys: Vec<_> = hosts
        .iter()
        .map(|host| (*host, host.survey(root)))
        .collect();
    if surveys
        .iter()
        .any(|(_, survey)| super::may_have_hooks(survey))
    {
        surveys.retain(|(_, survey)| super::may_have_hooks(survey));
    } else {
        surveys.truncate(1);
    }
    let mut faults = Vec::new();
    let examined = surveys
        .into_iter()
        .map(|(host, survey)| hooks::examine(host, root, survey, &mut faults));
    let hosts = examined.collect::<Result<Vec<_>>>()?;
    let loaded = sources::load(root);
    for problem in loaded.problems {
        faults.push(SetupFault::BadConfig { problem });
    }
    faults.extend(parts_off(&loaded.settings));
    for check in &loaded.settings.checks {
        faults.extend(missing_program(check, root));
    }
    for problem in find::troubles(kit, root) {
        faults.push(SetupFault::Journal { problem });
    }
    let tried = if run_checks {
        trial::run(root, &loaded.settings, &mut faults)?
    } else {
        Vec::new()
    };
    let recent = faults::since(RECENT);
    if let (Some(last), Some(log)) = (recent.last(), faults::path()) {
        faults.push(SetupFault::RecentFaults {
            count: recent.len(),
            last: last.clone(),
            log,
        });
    }
    Ok(DoctorReport {
        wired_in: hosts
            .iter()
            .flat_map(|host| host.wired_in.clone())
            .collect(),
        version: hosts.iter().find_map(|host| host.version.clone()),
        proven: hosts.iter().all(|host| host.proven),
        hosts,
        adopted: loaded.adopted,
        trial: loaded.settings.gate.mode == Some(Mode::Advise),
        checks: loaded.settings.checks.len(),
        no_checks: loaded.adopted && super::lacks_checks(kit.checker, root, &loaded.settings),
        tried,
        faults,
    })
}

fn parts_off(settings: &Settings) -> impl Iterator<Item = SetupFault> {
    let parts = [
        ("gate.mode", settings.gate.mode == Some(Mode::Off)),
        ("gate.max_blocks", settings.gate.max_blocks == 0),
        ("stop_verify.enabled", !settings.stop_verify.enabled),
    ];
    parts
        .into_iter()
        .filter(|(_, off)| *off)
        .map(|(key, _)| SetupFault::PartOff { key })
}

/// Looks each program up as the shell would, without running it.
fn missing_program(check: &Check, root: &Path) -> Option<SetupFault> {
    let line = check.command_line();
    // The reader of shell lines only guesses the home folder.
    if ["~/", "$HOME", "${HOME}"]
        .iter()
        .any(|home| line.contains(home))
    {
        return None;
    }
    let folder = root.to_string_lossy();
    let plan = shell::plan(
        &line,
        Dialect::Posix,
        &Cwd::Before(folder.to_string()),
        &folder,
        &Settings::default(),
    );
    // Only the first real step is looked up, since a later program may be one that this step
    // builds.
    let first = plan.steps.iter().find(|step| !step.behavior.dependable)?;
    let program = shlex::split(&first.command)?
        .into_iter()
        .find(|word| !word.contains('='))?;
    if program.contains('$') || !is_missing(&program, &root.join(&first.dir)) {
        return None;
    }
    Some(SetupFault::ProgramMissing {
        check: check.name.clone(),
        program,
    })
}

fn is_missing(program: &str, dir: &Path) -> bool {
    let lookup = if process::has_sh() {
        shlex::try_join(["command", "-v", "--", program]).unwrap_or_default()
    } else {
        format!(
            "where /q \"{}\"",
            harness_core::model::path::file_name(program)
        )
    };
    process::shell(&lookup, dir, Duration::from_secs(10))
        .is_ok_and(|ended| ended.exit.is_some_and(|exit| exit != 0))
}
