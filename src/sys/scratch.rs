//! A project and a home that last as long as this value, for playing a session without touching the user's own.

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, iter};

use anyhow::{Context, Result};

use super::{files, process};

const TIME_LIMIT: Duration = Duration::from_secs(10);

pub struct Scratch {
    folder: tempfile::TempDir,
    search_path: OsString,
    variables: Vec<(String, String)>,
}

/// What a shell command left behind.
pub struct Ran {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// With `this_binary`, `harness` means the running program, whatever the `PATH` holds.
    pub fn new(this_binary: bool) -> Result<Self> {
        let mut search_path = env::var_os("PATH").unwrap_or_default();
        if this_binary {
            let own = env::current_exe()?.parent().map(Path::to_owned).unwrap_or_default();
            search_path = env::join_paths(iter::once(own).chain(env::split_paths(&search_path)))?;
        }
        let folder = tempfile::tempdir().context("cannot create a scratch folder")?;
        let scratch = Self { folder, search_path, variables: Vec::new() };
        fs::create_dir(scratch.project())?;
        Ok(scratch)
    }

    /// With these in the environment of every command.
    pub fn with(self, variables: &[(String, String)]) -> Self {
        Self { variables: variables.to_vec(), ..self }
    }

    pub fn project(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    pub fn transcript(&self) -> PathBuf {
        self.folder.path().join("transcript.jsonl")
    }

    pub fn append_to_transcript(&self, lines: &str) -> Result<()> {
        Ok(OpenOptions::new()
            .create(true)
            .append(true)
            .open(self.transcript())?
            .write_all(lines.as_bytes())?)
    }

    /// Runs a command line in the project, with a cleared environment but for `variables`.
    pub fn sh(&self, line: &str, variables: &[(&str, &str)], input: &str) -> Result<Ran> {
        let place = |name: &str| self.folder.path().join(name);
        fs::write(place("stdin"), input)?;
        let (path, home) = (self.search_path.to_string_lossy(), place("home"));
        let own = [("PATH", &*path), ("HOME", &home.to_string_lossy())];
        let given: Vec<(&str, &str)> =
            self.variables.iter().map(|(name, value)| (&**name, &**value)).collect();
        let settings: Vec<String> = own
            .iter()
            .chain(&given)
            .chain(variables)
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        let command = shlex::try_join(settings.iter().map(String::as_str).chain(["sh", "-c", line]))?;
        // Windows programs do not start without `SYSTEMROOT`.
        let launch = format!("env -i SYSTEMROOT=\"${{SYSTEMROOT-}}\" {command} <../stdin 2>../stderr");
        let ended = process::shell(&launch, &self.project(), TIME_LIMIT)?;
        let stderr = files::read_text(&place("stderr"))?.unwrap_or_default();
        let stderr = if ended.exit.is_some() { stderr.trim_end() } else { "it did not end in time" };
        Ok(Ran {
            exit: ended.exit.unwrap_or(-1),
            stdout: ended.output.trim_end().to_owned(),
            stderr: stderr.to_owned(),
        })
    }
}
