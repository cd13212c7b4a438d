//! Runs a command line with a time limit. Its whole process tree ends with it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use process_wrap::std::{ChildWrapper, CommandWrap};
use serde::{Deserialize, Serialize};

/// How much of the end of the output is kept at least. Test runners print their summary last.
const KEPT_OUTPUT_BYTES: usize = 1024 * 1024;

/// The command gets a process group of its own and, beside it, a watcher that kills the group when
/// our end of a pipe closes. That also happens when we are interrupted or killed, which no signal
/// handler of ours would cover.
#[cfg(unix)]
const LAUNCHER: &str = r#"exec 3<&0 </dev/null; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$0" -c "$1" 3<&-"#;
#[cfg(not(unix))]
const LAUNCHER: &str = r#"exec "$0" -c "$1" </dev/null"#;

#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// How a command line ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct Ended {
    /// `None` if the time ran out. Death by a signal is -1.
    pub exit: Option<i32>,
    /// Stdout and stderr, in the order in which they were written.
    pub output: String,
    pub took: Duration,
}

/// Runs `line` in the shell that agents use: bash where there is one, and `cmd` on a Windows
/// without `sh`.
pub fn shell(line: &str, folder: &Path, limit: Duration) -> Result<Ended> {
    shell_with(line, folder, limit, &LaunchOptions::default())
}

/// What a command starts with, beyond what it inherits.
#[derive(Debug, Default)]
pub struct LaunchOptions {
    /// A variable without a value is removed.
    pub variables: Vec<(String, Option<String>)>,
    /// A program and its arguments, through which the shell is started.
    pub launcher: Vec<String>,
}

pub fn shell_with(
    line: &str,
    folder: &Path,
    limit: Duration,
    options: &LaunchOptions,
) -> Result<Ended> {
    let started = Instant::now();
    let (reader, writer) = io::pipe()?;
    let mut child = launch(line, folder, writer, options).context("cannot start a shell")?;
    let output = Arc::new(Mutex::new(Vec::new()));
    let shared = Arc::clone(&output);
    let collector = thread::spawn(move || collect(reader, &shared));
    // Only the shell itself is waited for. The group's `try_wait` loses the exit status when this
    // process has adopted another member of the group, as a trial's supervisor does.
    let status = wait(child.inner_mut(), limit)?;
    let took = started.elapsed();
    end_tree(child.as_mut(), status.is_none());
    // A daemon that left the group can hold the pipe open for ever.
    while !collector.is_finished() && started.elapsed() < took + Duration::from_secs(1) {
        thread::sleep(Duration::from_millis(1));
    }
    let output = output
        .lock()
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .unwrap_or_default();
    Ok(Ended {
        exit: status.map(|status| status.code().unwrap_or(-1)),
        output,
        took,
    })
}

/// Waits for the child to exit. Returns `None` if it is still running after `limit`.
pub fn wait(child: &mut dyn ChildWrapper, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    let mut status = child.try_wait()?;
    while status.is_none() && started.elapsed() < limit {
        thread::sleep(
            (started.elapsed() / 20).clamp(Duration::from_millis(1), Duration::from_millis(10)),
        );
        status = child.try_wait()?;
    }
    Ok(status)
}

/// A hidden command of this program, in a process group of its own so that Ctrl-C leaves it time to
/// clean up.
pub fn own_program(name: &str) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(name);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
    Ok(command)
}

pub fn has_sh() -> bool {
    cfg!(unix) || is_on_path("sh")
}

/// The line in Windows' own shell, which is nearer to `sh` than PowerShell is: it has `&&`, `||`
/// and `2>&1`.
pub fn cmd(line: &str) -> Command {
    let (program, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
    let arguments = format!(r#"/d /s /c "{}{rest}""#, program.replace('/', r"\"));
    let mut command = Command::new(std::env::var_os("COMSPEC").unwrap_or("cmd".into()));
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, arguments);
    #[cfg(not(windows))]
    command.arg(arguments);
    command
}

/// The words as a line for [`shell`].
pub fn line<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    if has_sh() {
        return Ok(shlex::try_join(words)?);
    }
    let quoted: Vec<String> = words
        .into_iter()
        .map(|word| format!("\"{word}\""))
        .collect();
    Ok(quoted.join(" "))
}

fn launch(
    line: &str,
    folder: &Path,
    output: io::PipeWriter,
    options: &LaunchOptions,
) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = if has_sh() {
        Command::new("sh")
    } else {
        cmd(line)
    };
    if let [program, arguments @ ..] = options.launcher.as_slice() {
        command = Command::new(program);
        command.args(arguments).arg("sh");
    }
    if has_sh() {
        command.args([
            "-c",
            LAUNCHER,
            if is_on_path("bash") { "bash" } else { "sh" },
            line,
        ]);
    }
    command.current_dir(folder).stdin(if cfg!(unix) {
        Stdio::piped()
    } else {
        Stdio::null()
    });
    for (name, value) in &options.variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.stdout(output.try_clone()?).stderr(output);
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

fn collect(mut reader: io::PipeReader, output: &Mutex<Vec<u8>>) {
    let mut chunk = [0; 16 * 1024];
    while let Ok(length @ 1..) = reader.read(&mut chunk) {
        let Ok(mut bytes) = output.lock() else { return };
        bytes.extend_from_slice(&chunk[..length]);
        if bytes.len() > 2 * KEPT_OUTPUT_BYTES {
            bytes.drain(..KEPT_OUTPUT_BYTES);
        }
    }
}

fn end_tree(child: &mut dyn ChildWrapper, is_running: bool) {
    if is_running {
        let _ = child.start_kill();
        // The shell may have left its group.
        let _ = child.inner_mut().kill();
    }
    // The watcher in `LAUNCHER` now kills whatever the command left in its group.
    drop(child.stdin().take());
}

pub fn is_on_path(program: &str) -> bool {
    find_on_path(program).is_some()
}

pub fn find_on_path(program: &str) -> Option<PathBuf> {
    which::which_global(program).ok()
}
