//! A stand-in for the home folder, made of links to the entries of the real one.
//!
//! In it a check can make a new folder such as `~/.npm`, and `~/.virtualenvs/shop` is the copy of
//! that environment. The links lead to the user's own files, so it is safe only under a guard.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use harness_gate::sys::{files, user};

use super::detours::Detours;
use super::mirror::CopyMethod;

/// The entries of the stand-in at `place`. Each folder on the way to one of the `goals` becomes a
/// folder of links too.
pub fn entries(place: &Path, goals: &[PathBuf], detours: &Detours) -> Vec<(PathBuf, CopyMethod)> {
    let home = files::real_path(&user::expand("~/"));
    let mut entries = Vec::new();
    // A link may lead to a folder above itself, so each folder is opened once.
    let mut opened = HashMap::from([(home.clone(), place.to_owned())]);
    let mut waiting = vec![(home, place.to_owned())];
    while let Some((folder, stand_in)) = waiting.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let real = files::real_path(&entry.path());
            let place = stand_in.join(entry.file_name());
            let is_on_the_way = goals
                .iter()
                .any(|goal| goal.starts_with(&real) && *goal != real);
            if let Some(known) = detours.stand_in(&real).or(opened.get(&real).cloned()) {
                entries.push((place, CopyMethod::Borrowed(known)));
            } else if is_on_the_way && real.is_dir() {
                opened.insert(real.clone(), place.clone());
                waiting.push((real, place));
            } else {
                entries.push((place, CopyMethod::Borrowed(real)));
            }
        }
        entries.push((stand_in, CopyMethod::Folder));
    }
    entries
}
