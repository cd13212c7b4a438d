//! The process that runs one check of a trial. It enters the guard, puts the trial's files in
//! place, starts the check, and ends all that the check started.

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, ChildStdin, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use harness_core::model::path;
use harness_gate::sys::git::{self, Git};
use harness_gate::sys::guard::{self, Mount, WriteRules};
use harness_gate::sys::process::{Ended, LaunchOptions, own_program, shell_with};
use harness_gate::sys::{descendants, files};
use serde::{Deserialize, Serialize};

/// The hidden command that runs [`supervise`].
pub const COMMAND: &str = "supervise-trial";

#[derive(Default, Serialize, Deserialize)]
pub struct SupervisorJob {
    pub mounts: Vec<Mount>,
    pub rules: Option<WriteRules>,
    /// The repository's top, as the check sees it.
    pub top: PathBuf,
    pub files: Vec<TrialFile>,
    pub line: String,
    pub folder: PathBuf,
    pub variables: Vec<(String, Option<String>)>,
    pub limit: Duration,
}

#[derive(Serialize, Deserialize)]
pub struct TrialFile {
    /// The path from the repository's top.
    pub path: String,
    /// `None` removes the file.
    pub bytes: Option<Vec<u8>>,
    /// Whether git must go on calling the file unchanged. A test for a clean work tree would
    /// otherwise fail in every trial.
    pub looks_unchanged: bool,
}

/// Holds a supervisor's input open while its check runs. The end of the input tells the supervisor
/// to end the check, which also happens when this process is killed.
#[derive(Clone, Default)]
pub struct Lifeline(Arc<Mutex<Option<ChildStdin>>>);

impl Lifeline {
    /// Ends the check that is running, if there is one.
    pub fn cut(&self) {
        self.hold(None);
    }

    fn hold(&self, input: Option<ChildStdin>) {
        if let Ok(mut held) = self.0.lock() {
            *held = input;
        }
    }
}

pub fn run(job: &SupervisorJob, lifeline: &Lifeline) -> Result<Ended> {
    let mut command = own_program(COMMAND)?;
    for name in [
        "GIT_DIR",
        "GIT_COMMON_DIR",
        "GIT_INDEX_FILE",
        "GIT_WORK_TREE",
    ] {
        command.env_remove(name);
    }
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut input = child.stdin.take().context("the trial has no input")?;
    input.write_all((serde_json::to_string(job)? + "\n").as_bytes())?;
    lifeline.hold(Some(input));
    let answer = child.wait_with_output();
    lifeline.cut();
    let ended: Result<Ended, String> =
        serde_json::from_str(&String::from_utf8_lossy(&answer?.stdout))
            .context("the trial was killed")?;
    ended.map_err(|cause| anyhow!(cause))
}

pub fn supervise() -> Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let ended = carry_out(serde_json::from_str(&line)?).map_err(|error| format!("{error:#}"));
    descendants::end_all();
    Ok(io::stdout().write_all(&serde_json::to_vec(&ended)?)?)
}

fn carry_out(job: SupervisorJob) -> Result<Ended> {
    if !job.mounts.is_empty() {
        guard::mount_all(&job.mounts)?;
    }
    let launcher = job
        .rules
        .as_ref()
        .map(guard::restrict)
        .transpose()?
        .unwrap_or_default();
    descendants::adopt_orphans();
    thread::spawn(|| {
        let _ = io::stdin().read_to_end(&mut Vec::new());
        descendants::end_all();
        process::exit(1);
    });
    hide_from_git(&job.top, &job.files);
    for file in &job.files {
        put(&job.top, file).with_context(|| format!("cannot write {} for the trial", file.path))?;
    }
    shell_with(
        &job.line,
        &job.folder,
        job.limit,
        &LaunchOptions {
            variables: job.variables,
            launcher,
        },
    )
}

/// Few tests ask git, so a trial is of use where this fails.
fn hide_from_git(top: &Path, trial_files: &[TrialFile]) {
    let hidden = trial_files.iter().filter(|file| file.looks_unchanged);
    let paths: Vec<&str> = hidden.map(|file| file.path.as_str()).collect();
    for (folder, held) in git::by_repository(top, &paths) {
        if let Some(git) = Git::around(&files::real_path(&top.join(folder)))
            && git.top.starts_with(top)
        {
            let inner_paths: Vec<&str> = held.iter().map(|(_, inner)| *inner).collect();
            let _ = git.overlook(&inner_paths);
        }
    }
}

fn put(top: &Path, file: &TrialFile) -> Result<()> {
    let place = top.join(&file.path);
    let folder = files::real_path(&top.join(path::parent(&file.path)));
    ensure!(
        folder.starts_with(top),
        "it lies behind a link that leads out of the project"
    );
    let Some(bytes) = &file.bytes else {
        return Ok(files::remove_tree(&place)?);
    };
    let is_as_wanted = fs::read(&place).is_ok_and(|held| held == *bytes);
    if is_as_wanted && place.is_symlink() {
        return Ok(());
    }
    let last_written = place
        .metadata()
        .and_then(|meta| meta.modified())
        .unwrap_or(SystemTime::UNIX_EPOCH);
    files::replace(&place, bytes)?;
    // Python takes compiled code for current while its source keeps its size and the second of its
    // time.
    let next_second = last_written + Duration::from_secs(1);
    if !is_as_wanted && next_second > SystemTime::now() {
        files::set_modified(&place, next_second)?;
    }
    Ok(())
}
