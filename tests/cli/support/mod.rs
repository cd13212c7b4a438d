//! A scratch project, and the binary's answer as a user sees it.

pub mod calc;
#[cfg(unix)]
pub mod pty;
pub mod session;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs, io::Write};

pub const BINARY: &str = env!("CARGO_BIN_EXE_harness");
const STAND_INS: &str = "../stand-ins";

pub struct Project {
    _scratch: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    /// More of the environment, for every program that runs in the project.
    pub variables: Vec<(&'static str, &'static str)>,
}

impl Project {
    /// An empty folder, outside any repository.
    pub fn bare() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = scratch.path().canonicalize().unwrap();
        let (root, home) = (base.join("project"), base.join("home"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        Self {
            _scratch: scratch,
            root,
            home,
            variables: Vec::new(),
        }
    }

    /// A git repository with these files committed.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::bare();
        for (path, content) in files {
            project.write(path, content);
        }
        project.sh("git init -q -b main && git add -A && git commit -q --allow-empty -m start");
        project
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Puts a program that does nothing on the `PATH`, so that it counts as installed on every
    /// machine.
    pub fn install_stand_in(&self, program: &str) {
        let file = format!("{STAND_INS}/{program}");
        self.write(&file, "#!/bin/sh\n")
            .sh(&format!("chmod +x {file}"));
    }

    /// A program to run in the project, with `harness` first on its `PATH`, and then the stand-ins.
    pub fn command(&self, program: &str) -> Command {
        let system = env::var_os("PATH").unwrap_or_default();
        let folders = [
            Path::new(BINARY).parent().unwrap().to_owned(),
            self.path(STAND_INS),
        ]
        .into_iter()
        .chain(env::split_paths(&system));
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", &self.home);
        command.env("PATH", env::join_paths(folders).unwrap());
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("QG_ANALYZER_AUTOINSTALL", "false")
            .envs(self.variables.iter().copied());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    /// Runs a shell command as the person would. It must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let seen = self.finish(self.command("sh").args(["-c", script]), b"");
        assert_eq!(seen.exit, 0, "{script}\n{seen}");
        seen.stdout
    }

    pub fn harness(&self, args: &[&str]) -> Seen {
        self.finish(self.command(BINARY).args(args), b"")
    }

    /// Runs a hook on raw input.
    pub fn hook(&self, name: &str, input: impl AsRef<[u8]>) -> Seen {
        self.finish(
            self.command(BINARY)
                .arg(name)
                .env("CLAUDE_PROJECT_DIR", &self.root),
            input.as_ref(),
        )
    }

    pub fn finish(&self, command: &mut Command, input: &[u8]) -> Seen {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A program that has seen enough closes its input early.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let mask = |bytes: &[u8]| {
            let text =
                String::from_utf8_lossy(bytes).replace(self.root.to_str().unwrap(), "[project]");
            text.replace(self.home.to_str().unwrap(), "[home]")
        };
        Seen {
            exit: output.status.code().unwrap_or(-1),
            stdout: mask(&output.stdout),
            stderr: mask(&output.stderr),
        }
    }

    /// The hooks' error log.
    pub fn faults(&self) -> String {
        fs::read_to_string(self.home.join(".local/state/harness/errors.log")).unwrap_or_default()
    }
}

/// The exit status and both streams, with the scratch paths masked.
#[derive(Debug)]
pub struct Seen {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Seen {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }

    /// Asserts the exit status, and that the output holds each of `words`.
    #[track_caller]
    pub fn is(&self, exit: i32, words: &[&str]) -> &Self {
        assert_eq!(self.exit, exit, "{self}");
        for word in words {
            assert!(
                self.stdout.contains(word) || self.stderr.contains(word),
                "no `{word}` in\n{self}"
            );
        }
        self
    }

    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!(self.to_string(), "exit: 0\n");
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "exit: {}", self.exit)?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                writeln!(out, "{name}:\n{}", text.trim_end())?;
            }
        }
        Ok(())
    }
}
