//! A private scratch folder that goes away however this process ends. A second process owns the
//! folder, and removes it when its input closes, which also happens when the first one is killed.
//! If both are killed, the next run removes it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use super::{files, private, process, user};

/// The hidden command that runs [`keep`].
pub const COMMAND: &str = "keep-scratch";

const PREFIX: &str = "harness-prove-";
/// Locked for as long as the folder is in use, and written to only once it is locked.
const LOCK: &str = "lock";

pub struct ScratchFolder {
    pub folder: PathBuf,
    keeper: Child,
}

impl ScratchFolder {
    pub fn for_project(project: &Path) -> Result<Self> {
        let parent = parent_for(project);
        let failure = format!("cannot create a scratch folder in {}", parent.display());
        let mut command = process::own_program(COMMAND)?;
        command
            .current_dir(&parent)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut scratch = Self {
            keeper: command.spawn().with_context(|| failure.clone())?,
            folder: PathBuf::new(),
        };
        let mut line = String::new();
        if let Some(answer) = scratch.keeper.stdout.take() {
            BufReader::new(answer).read_line(&mut line)?;
        }
        ensure!(line.ends_with('\n'), failure);
        scratch.folder = line.trim_end_matches('\n').into();
        Ok(scratch)
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        if let Some(mut input) = self.keeper.stdin.take() {
            let _ = input.write_all(b"done");
        }
        let _ = self.keeper.wait();
    }
}

fn spare_parent() -> Option<PathBuf> {
    Some(user::state_folder()?.join("scratch"))
}

/// Chooses where the scratch folder goes. Files can be cloned only within one device, and the
/// folder for temporary files is often in memory.
fn parent_for(project: &Path) -> PathBuf {
    let temporary = env::temp_dir();
    let is_in_project = dunce::canonicalize(&temporary).is_ok_and(|real| real.starts_with(project));
    if !is_in_project && files::device(&temporary) == files::device(project) {
        return temporary;
    }
    let Some(spare) = spare_parent() else {
        return temporary;
    };
    let is_better =
        is_in_project || spare.ancestors().find_map(files::device) == files::device(project);
    if is_better && !spare.starts_with(project) && private::folder(&spare).is_ok() {
        spare
    } else {
        temporary
    }
}

/// The second process: makes a scratch folder in the working folder, prints its path, and removes
/// it once stdin closes. Returns `false` if the first process was killed.
pub fn keep() -> Result<bool> {
    for parent in [Some(env::temp_dir()), spare_parent()]
        .into_iter()
        .flatten()
    {
        remove_abandoned(&parent);
    }
    let folder = dunce::canonicalize(
        tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir_in(".")?
            .keep(),
    )?;
    private::folder(&folder)?;
    let mut lock = File::create_new(folder.join(LOCK))?;
    if lock.lock().is_ok() {
        lock.write_all(b"in use")?;
    }
    let bytes_received = writeln!(io::stdout(), "{}", folder.display())
        .and_then(|()| io::stdin().read_to_end(&mut Vec::new()));
    // A check that is being killed at this moment may still write there.
    for _ in 0..50 {
        if remove_contents(&folder).is_ok() {
            break;
        }
        thread::sleep(Duration::from_millis(100));
    }
    drop(lock);
    let _ = files::remove_tree(&folder);
    Ok(bytes_received? > 0)
}

fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let folder = entry.path();
        let is_scratch =
            entry.file_name().to_string_lossy().starts_with(PREFIX) && !folder.is_symlink();
        if is_scratch && is_abandoned(&folder) && remove_contents(&folder).is_ok() {
            let _ = files::remove_tree(&folder);
        }
    }
}

fn is_abandoned(folder: &Path) -> bool {
    files::open(&folder.join(LOCK)).is_ok_and(|(lock, size)| size > 0 && lock.try_lock().is_ok())
}

/// Leaves the lock, so that a removal which is cut short is taken up again by the next run.
fn remove_contents(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name() != LOCK {
            files::remove_tree(&entry.path())?;
        }
    }
    Ok(())
}
