//! Finds what leads from a trial's copy back to the user's files. Where the system cannot refuse a
//! write to those files, a trial is safe only if nothing leads back.

use std::fs;
use std::path::{Path, PathBuf};

use harness_core::model::settings::Check;
use harness_core::parallel;
use harness_core::read::change::Content;
use harness_core::read::{file_kind, shell};
use harness_gate::sys::{files, process, user, worktree};

use super::copy::{ProjectCopy, SCRIPT_FOLDERS};
use super::detours::paths_in;
use super::listing::RepositoryFiles;
use super::places::OutsideFolders;

/// What still leads to the project, in words. The copy must have been made.
pub fn find(
    copy: &ProjectCopy,
    listing: &RepositoryFiles,
    places: &OutsideFolders,
    checks: &[Check],
) -> Option<String> {
    let mut user_folders: Vec<&Path> = places.outside.iter().map(PathBuf::as_path).collect();
    user_folders.push(&listing.top);
    for (name, value) in user::variables() {
        if paths_in(&copy.detours.rewrite(&value))
            .iter()
            .any(|(_, path)| leads_into(path, &user_folders))
        {
            return Some(format!("the variable {name}"));
        }
    }
    let words: Vec<String> = checks
        .iter()
        .flat_map(|check| shell::words(&check.run))
        .collect();
    for program in words.iter().filter(|word| !word.contains(['/', '\\'])) {
        let Some(found) = process::find_on_path(program) else {
            continue;
        };
        let rewritten = PathBuf::from(copy.detours.rewrite_exact(&found.to_string_lossy()));
        if !rewritten
            .parent()
            .is_some_and(|folder| leads_into(folder, &user_folders))
            && leads_into(&rewritten, &user_folders)
        {
            return Some(format!("the program {program}"));
        }
    }
    for (place, _) in copy.mirror.entries() {
        let leads_back = place.is_symlink() && leads_into(place, &user_folders)
            || is_launcher_of(place, &words)
                && fs::read(place).is_ok_and(|bytes| copy.detours.is_named_in(&bytes));
        if leads_back {
            return Some(
                place
                    .strip_prefix(&copy.top)
                    .unwrap_or(place)
                    .display()
                    .to_string(),
            );
        }
    }
    if let Some(folder) = copy
        .too_large
        .iter()
        .find(|folder| !folder.starts_with(&listing.top))
    {
        return Some(format!("{}, which is too large to copy,", folder.display()));
    }
    let code: Vec<&String> = listing
        .own
        .iter()
        .filter(|file| may_be_acted_on(file))
        .collect();
    let leaking = parallel::filter_map(code, |file| {
        names_a_users_path(copy, file, &user_folders).then_some(file)
    });
    leaking.into_iter().next().cloned()
}

fn leads_into(path: &Path, folders: &[&Path]) -> bool {
    let real = files::real_path(path);
    folders.iter().any(|folder| real.starts_with(folder))
}

/// On Windows an environment's programs hold the path of its interpreter, and are no text that
/// could be rewritten.
fn is_launcher_of(place: &Path, words: &[String]) -> bool {
    SCRIPT_FOLDERS.iter().any(|folder| {
        place
            .parent()
            .is_some_and(|parent| parent.ends_with(folder))
    }) && place
        .extension()
        .is_some_and(|extension| extension == "exe")
        && words
            .iter()
            .any(|word| Path::new(word).file_stem() == place.file_stem())
}

fn may_be_acted_on(file: &str) -> bool {
    let is_ours = file.starts_with(".claude/") || file.contains("/.claude/");
    !is_ours && (file_kind::is_code(file) || file_kind::is_config(file) || file.contains(".env"))
}

/// Whether the copied file names one of the user's real folders, in full or from the home folder.
/// Such a path stays in the copy: the project's own files are being tried, so none is rewritten.
fn names_a_users_path(copy: &ProjectCopy, file: &str, user_folders: &[&Path]) -> bool {
    let Content::Bytes(bytes) = worktree::read(&copy.top, file) else {
        return false;
    };
    let text = String::from_utf8_lossy(&bytes);
    if copy.detours.rewrite_exact(&text) != text {
        return true;
    }
    let from_home = ["~/", "HOME"].iter().any(|mark| text.contains(mark));
    from_home
        && paths_in(&text)
            .iter()
            .any(|(_, path)| leads_into(path, user_folders))
}
