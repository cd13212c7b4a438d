//! Reads the files in which runs have left their results.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use harness_core::model::run::Run;
use harness_core::model::{path, text};
use harness_core::read::outcome::platform::{self, ResultFile};

use crate::sys::{files, worktree};

/// Corrects the outcomes of one line's runs, oldest first. The line began at `since`.
pub fn confirm<'a>(
    root: &Path,
    since: SystemTime,
    runs: impl DoubleEndedIterator<Item = &'a mut Run>,
) {
    let mut taken: Vec<PathBuf> = Vec::new();
    for run in runs.rev() {
        let folder = path::join(&root.to_string_lossy(), &run.dir);
        // A file that a later run wrote too holds only that run's result.
        let of_later_runs = taken.clone();
        platform::confirm(run, &mut |named| {
            let place = PathBuf::from(path::join(&folder, &named.replace('\\', "/")));
            match read(&place, since) {
                ResultFile::Written(_) if of_later_runs.contains(&place) => ResultFile::OutOfSight,
                ResultFile::Missing if is_elsewhere(named, &place) => ResultFile::OutOfSight,
                file => {
                    taken.push(place);
                    file
                }
            }
        });
    }
}

/// Whether the path has a variable in it, or is one of a container or of another system.
fn is_elsewhere(named: &str, place: &Path) -> bool {
    named.contains(['$', '%', '~', '`'])
        || path::is_absolute(named) && !place.parent().is_some_and(Path::is_dir)
}

fn read(place: &Path, since: SystemTime) -> ResultFile {
    let bytes = match files::read(place) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return ResultFile::Missing,
        Err(_) => return ResultFile::OutOfSight,
    };
    // Older versions of the platform write their logs in the system's code page. A BOM overrules
    // this.
    let text = match str::from_utf8(&bytes) {
        Ok(_) => text::decode(&bytes),
        Err(_) => encoding_rs::WINDOWS_1251.decode(&bytes).0.into_owned(),
    };
    let is_new = place
        .metadata()
        .is_ok_and(|meta| worktree::touched_at(&meta) >= since);
    if is_new {
        ResultFile::Written(text)
    } else {
        ResultFile::Older(text)
    }
}
