//! A scratch folder that goes away however this process ends. A second process owns it, and clears it when its
//! input closes, which also happens when the first one is killed.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

/// The hidden command that runs [`keep`].
pub const COMMAND: &str = "keep-scratch";

pub struct Kept {
    pub folder: PathBuf,
    keeper: Child,
}

impl Kept {
    pub fn new() -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.arg(COMMAND).current_dir(env::temp_dir()).stdin(Stdio::piped()).stdout(Stdio::piped());
        // In a group of its own, Ctrl-C does not reach it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
        let cannot = || format!("cannot create a scratch folder in {}", env::temp_dir().display());
        let mut kept = Self { keeper: command.spawn().with_context(cannot)?, folder: PathBuf::new() };
        let mut line = String::new();
        kept.keeper.stdout.take().map(|answer| BufReader::new(answer).read_line(&mut line)).transpose()?;
        ensure!(line.ends_with('\n'), cannot());
        kept.folder = line.trim_end_matches('\n').into();
        Ok(kept)
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        let _ = self.keeper.stdin.take().map(|mut input| input.write_all(b"done"));
        let _ = self.keeper.wait();
    }
}

/// Says whether the other process ended as it meant to.
pub fn keep() -> Result<bool> {
    let scratch = tempfile::Builder::new().prefix("harness-").tempdir()?;
    let folder = dunce::canonicalize(scratch.path())?;
    writeln!(io::stdout(), "{}", folder.display())?;
    let said = io::stdin().read_to_end(&mut Vec::new())?;
    // A check that is being killed at this moment may still write there.
    for _ in 0..50 {
        if fs::remove_dir_all(&folder).is_ok() || !folder.exists() {
            break;
        }
        // A test may have left a folder read-only.
        for entry in
            walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_dir())
        {
            let _ =
                fs::metadata(&folder).and_then(|own| fs::set_permissions(entry.path(), own.permissions()));
        }
        thread::sleep(Duration::from_millis(100));
    }
    Ok(said > 0)
}
