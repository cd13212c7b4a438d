//! Where `harness review` keeps its count: a file for each session, and one for the plain terminal.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use harness_gate::session::journal::store::{self, Store};
use harness_gate::sys::files;
use harness_gate::sys::project::STATE_FOLDER;

use super::stored;
use super::thresholds::Iterations;

pub fn read(root: &Path, session: Option<&str>) -> Result<Option<Iterations>> {
    let path = count_file(root, session);
    let Some(text) = files::read_text(&path)? else {
        return Ok(None);
    };
    let count = stored::parse(&text).with_context(|| {
        format!(
            "cannot read the count of reviews in {}; delete it to count afresh",
            path.display()
        )
    })?;
    Ok(Some(count))
}

/// A count of none is kept as no file, so that a project whose reviews pass gets nothing written
/// into it.
pub fn write(root: &Path, session: Option<&str>, count: &Iterations) -> Result<()> {
    let path = count_file(root, session);
    if count.iterations == 0 && !path.exists() {
        return Ok(());
    }
    store::make_folder(root, &folder(root))?;
    let written = match count.iterations {
        0 => fs::remove_file(&path),
        _ => files::replace(&path, stored::render(count)?.as_bytes()),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn folder(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("reviews")
}

fn count_file(root: &Path, session: Option<&str>) -> PathBuf {
    let name = session.map_or("project".to_owned(), |id| {
        format!("session-{}", Store::of(root, id).name)
    });
    folder(root).join(name + ".json")
}
