//! Drives the binary through a pseudo-terminal, as a person at a keyboard would.
//!
//! `Terminal::start(&project, &["onboard", "x"]).answer("What kind", "b").answer("Start",
//! "y").end()`

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes};

use crate::support::{BINARY, Project, Seen};

/// Only a test that hangs waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Stdin and stderr are the terminal. Stdout is a file, so that JSON can be read apart from the
/// questions.
pub struct Terminal {
    child: Child,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    screen: Vec<u8>,
    /// How much of the screen earlier answers have been through.
    passed: usize,
    stdout: tempfile::NamedTempFile,
}

impl Terminal {
    pub fn start(project: &Project, args: &[&str]) -> Self {
        let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        fcntl_setfd(&ours, FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&ours)
            .and_then(|()| pty::unlockpt(&ours))
            .unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs =
            rustix::fs::open(pty::ptsname(&ours, []).unwrap(), flags, Mode::empty()).unwrap();
        let stdout = tempfile::NamedTempFile::new().unwrap();
        let child = (project
            .command(BINARY)
            .args(args)
            .env("TERM", "xterm")
            .env("NO_COLOR", "1"))
        .stdin(Stdio::from(theirs.try_clone().unwrap()))
        .stderr(Stdio::from(theirs))
        .stdout(stdout.reopen().unwrap())
        .spawn()
        .unwrap();
        let keyboard = File::from(ours);
        let (mut display, (sender, output)) = (keyboard.try_clone().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Self {
            child,
            keyboard,
            output,
            screen: Vec::new(),
            passed: 0,
            stdout,
        }
    }

    /// Waits for a question that holds `words`, and types a line.
    #[track_caller]
    pub fn answer(self, words: &str, line: &str) -> Self {
        self.press(words, &format!("{line}\r"))
    }

    /// Waits for a question that holds `words`, and presses Ctrl-C.
    #[track_caller]
    pub fn interrupt(self, words: &str) -> Seen {
        self.press(words, "\x03").end()
    }

    /// Waits for the exit, which must leave the terminal usable. `stderr` is the screen; a signal
    /// gives exit -1.
    #[track_caller]
    pub fn end(mut self) -> Seen {
        self.wait("the exit", |terminal| {
            terminal.child.try_wait().unwrap().is_some()
        });
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.screen.extend(bytes);
        }
        let stderr = String::from_utf8_lossy(&self.screen).replace('\r', "");
        assert!(
            !self.reads_keys(),
            "the terminal was left in raw mode:\n{stderr}"
        );
        assert!(
            stderr.rfind("\x1b[?25l") <= stderr.rfind("\x1b[?25h"),
            "the cursor was left hidden"
        );
        let exit = self.child.wait().unwrap().code().unwrap_or(-1);
        Seen {
            exit,
            stdout: std::fs::read_to_string(self.stdout.path()).unwrap(),
            stderr,
        }
    }

    #[track_caller]
    fn press(mut self, words: &str, keys: &str) -> Self {
        self.wait(words, |terminal| {
            String::from_utf8_lossy(&terminal.screen[terminal.passed..]).contains(words)
                && terminal.reads_keys()
        });
        self.passed = self.screen.len();
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn reads_keys(&self) -> bool {
        termios::tcgetattr(&self.keyboard)
            .is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
    }

    #[track_caller]
    fn wait(&mut self, what: &str, mut ready: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        loop {
            self.screen.extend(self.output.try_iter().flatten());
            if ready(self) {
                return;
            }
            let screen = String::from_utf8_lossy(&self.screen);
            assert!(
                start.elapsed() < PATIENCE,
                "waited in vain for `{what}`:\n{screen}"
            );
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
