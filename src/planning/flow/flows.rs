//! The confirmed flows of a project. Each session may have its own. A flow that was confirmed in a
//! plain terminal applies to every session.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use harness_core::model::hash::Hash;
use harness_gate::session::journal::store::{self, Store};
use harness_gate::sys::files;
use harness_gate::sys::project::STATE_FOLDER;
use jiff::Timestamp;

use super::slot::{Confirmed, Slot};
use super::stored;
use super::work_type::WorkType;

const ID_DIGITS: usize = 12;

/// The flow that holds for a session: the later of its own and the terminal's.
pub fn confirmed(root: &Path, session: Option<&str>) -> Result<Option<Confirmed>> {
    let mut flows = Vec::new();
    for path in flow_files(root, session) {
        flows.extend(read(&path)?);
    }
    Ok(flows.into_iter().max_by_key(|flow| flow.at))
}

/// Records a flow in the place of the session's last one.
pub fn confirm(
    root: &Path,
    session: Option<&str>,
    requirement: &str,
    work_type: WorkType,
    slots: Vec<Slot>,
) -> Result<Confirmed> {
    let at = Timestamp::now();
    let hash = Hash::of(format!("{at} {session:?} {requirement}").as_bytes());
    let id = hash
        .digits()
        .unwrap_or_default()
        .chars()
        .take(ID_DIGITS)
        .collect();
    let flow = Confirmed {
        id,
        at,
        requirement: requirement.to_owned(),
        work_type,
        slots,
    };
    store::make_folder(root, &folder(root))?;
    let path = flow_file(root, session);
    files::replace(&path, stored::render(&flow)?.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(flow)
}

/// Removes the session's flow and the terminal's, even if they are unreadable. Returns whether
/// either existed.
pub fn cancel(root: &Path, session: Option<&str>) -> Result<bool> {
    let present: Vec<PathBuf> = flow_files(root, session)
        .into_iter()
        .filter(|path| path.symlink_metadata().is_ok())
        .collect();
    for path in &present {
        // `make_folder` refuses a symbolic link in the path, so no file outside the project is
        // removed.
        store::make_folder(root, &folder(root))?;
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    Ok(!present.is_empty())
}

/// The sessions that have a flow of their own, by name.
pub fn sessions(root: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder(root)) else {
        return Vec::new();
    };
    let mut names: Vec<String> = entries
        .flatten()
        .filter_map(|entry| session_name(&entry))
        .collect();
    names.sort_unstable();
    names
}

fn session_name(entry: &fs::DirEntry) -> Option<String> {
    let file_name = entry.file_name();
    let name = file_name.to_str()?.strip_prefix("session-")?;
    name.strip_suffix(".json").map(str::to_owned)
}

fn read(path: &Path) -> Result<Option<Confirmed>> {
    let Some(text) = files::read_text(path)? else {
        return Ok(None);
    };
    let flow = stored::parse(&text).with_context(|| {
        format!(
            "cannot read the flow in {}; `harness onboard --cancel` drops it",
            path.display()
        )
    })?;
    Ok(Some(flow))
}

fn folder(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("flows")
}

fn flow_file(root: &Path, session: Option<&str>) -> PathBuf {
    folder(root).join(match session {
        Some(id) => format!("session-{}.json", Store::of(root, id).name),
        None => "project.json".to_owned(),
    })
}

/// The terminal's flow file, then the session's.
fn flow_files(root: &Path, session: Option<&str>) -> Vec<PathBuf> {
    let mut paths = vec![flow_file(root, None)];
    if session.is_some() {
        paths.push(flow_file(root, session));
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flow_belongs_to_its_session_and_a_terminals_to_all() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path();
        let set =
            |session, text| confirm(root, session, text, WorkType::Bugfix, Vec::new()).unwrap();
        let held = |session| {
            confirmed(root, session)
                .unwrap()
                .map(|flow| flow.requirement)
                .unwrap_or_default()
        };
        let first = set(Some("a"), "own");
        assert_eq!(
            [held(Some("a")), held(Some("b")), held(None)],
            ["own", "", ""]
        );
        set(None, "all");
        assert_eq!(
            [held(Some("a")), held(Some("b")), held(None)],
            ["all", "all", "all"]
        );
        assert_ne!(set(Some("a"), "own").id, first.id);
        assert_eq!([held(Some("a")), held(Some("b"))], ["own", "all"]);
        assert_eq!(sessions(root), ["a"]);
        assert!(cancel(root, Some("a")).unwrap());
        assert_eq!(held(Some("a")), "");
        assert!(!cancel(root, Some("a")).unwrap());
        assert_eq!(
            fs::read_to_string(root.join(STATE_FOLDER).join(".gitignore")).unwrap(),
            "*\n"
        );
    }

    #[cfg(unix)]
    #[test]
    fn nothing_is_written_through_a_link() {
        let (project, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(outside.path(), project.path().join(".claude")).unwrap();
        let error = confirm(project.path(), None, "x", WorkType::Bugfix, Vec::new()).unwrap_err();
        assert!(error.to_string().contains("is a link"), "{error}");
        assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
    }
}
