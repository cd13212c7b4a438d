//! A project and a home that last as long as this value, for playing a session without touching the
//! user's own.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, iter};

use anyhow::{Context, Result};
use harness_core::model::call::Dialect;

use super::{files, process};

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Windows programs do not start without these.
const SYSTEM_VARIABLES: [&str; 5] = ["SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP"];

pub struct Scratch {
    folder: tempfile::TempDir,
    search_path: OsString,
    variables: Vec<(String, String)>,
}

/// What a shell command left behind.
pub struct ScratchOutput {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// With `this_binary`, `harness` means the running program, whatever the `PATH` holds.
    pub fn new(this_binary: bool) -> Result<Self> {
        let mut search_path = env::var_os("PATH").unwrap_or_default();
        if this_binary {
            let own = env::current_exe()?
                .parent()
                .map(Path::to_owned)
                .unwrap_or_default();
            search_path = env::join_paths(iter::once(own).chain(env::split_paths(&search_path)))?;
        }
        let folder = tempfile::tempdir().context("cannot create a scratch folder")?;
        let scratch = Self {
            folder,
            search_path,
            variables: Vec::new(),
        };
        fs::create_dir(scratch.project())?;
        Ok(scratch)
    }

    /// Adds these variables to the environment of every command.
    pub fn with(self, variables: &[(String, String)]) -> Self {
        Self {
            variables: variables.to_vec(),
            ..self
        }
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read_stream(&self, name: &str) -> Result<String> {
        let text = files::read_text(&self.path_of(name))?;
        Ok(text.unwrap_or_default().trim_end().to_owned())
    }

    pub fn project(&self) -> PathBuf {
        self.path_of("project")
    }

    pub fn transcript(&self) -> PathBuf {
        self.path_of("transcript.jsonl")
    }

    pub fn append_to_transcript(&self, lines: &str) -> Result<()> {
        Ok(OpenOptions::new()
            .create(true)
            .append(true)
            .open(self.transcript())?
            .write_all(lines.as_bytes())?)
    }

    /// Runs a line in the project, with a cleared environment but for `variables`.
    pub fn run(
        &self,
        shell: Interpreter,
        line: &str,
        variables: &[(&str, &str)],
        input: &str,
    ) -> Result<ScratchOutput> {
        fs::write(self.path_of("stdin"), input)?;
        let mut command = shell.command(line);
        command
            .current_dir(self.project())
            .env_clear()
            .env("PATH", &self.search_path)
            .env("HOME", self.path_of("home"));
        command.envs(
            SYSTEM_VARIABLES
                .iter()
                .filter_map(|name| Some((name, env::var_os(name)?))),
        );
        command
            .envs(self.variables.iter().cloned())
            .envs(variables.iter().copied());
        command.stdin(File::open(self.path_of("stdin"))?);
        command
            .stdout(File::create(self.path_of("stdout"))?)
            .stderr(File::create(self.path_of("stderr"))?);
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let status = process::wait(&mut child, TIME_LIMIT)?;
        let _ = child.kill().and_then(|()| child.wait());
        let stderr = if status.is_some() {
            self.read_stream("stderr")?
        } else {
            "it did not end in time".to_owned()
        };
        Ok(ScratchOutput {
            exit: status.and_then(|status| status.code()).unwrap_or(-1),
            stdout: self.read_stream("stdout")?,
            stderr,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Interpreter {
    Sh,
    /// With the name of its program.
    PowerShell(&'static str),
    Cmd,
}

impl Interpreter {
    /// The shell that this system is sure to have.
    pub const OWN: Self = if cfg!(windows) { Self::Cmd } else { Self::Sh };

    /// An installed shell that reads this dialect.
    pub fn of(dialect: Dialect) -> Option<Self> {
        match dialect {
            Dialect::Posix => Some(Self::Sh),
            Dialect::PowerShell => ["pwsh", "powershell"]
                .map(Self::PowerShell)
                .into_iter()
                .find(|shell| shell.is_installed()),
        }
    }

    fn is_installed(self) -> bool {
        self.command("echo 1")
            .output()
            .is_ok_and(|output| output.stdout.starts_with(b"1"))
    }

    fn command(self, line: &str) -> Command {
        let (program, flags): (_, &[&str]) = match self {
            Self::Sh => (if cfg!(unix) { "/bin/sh" } else { "sh" }, &["-c"]),
            Self::PowerShell(program) => (program, &["-NoProfile", "-NonInteractive", "-Command"]),
            Self::Cmd => return process::cmd(line),
        };
        let mut command = Command::new(program);
        command.args(flags).arg(line);
        command
    }
}
