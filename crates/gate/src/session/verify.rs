//! Marks pending files as checked in a layer. The mark is somebody's word, and lasts until the file
//! changes.

use std::path::Path;

use anyhow::Result;
use harness_core::model::class::Layer;
use harness_core::model::event::{Event, Files};
use harness_core::model::path;

use super::Session;
use super::assess::Assessment;
use crate::sys::project;

/// Marks the pending files that `names` mean, or all of them. Returns those files, and the names
/// that mean none.
pub fn mark(
    session: &mut Session,
    assessment: &Assessment,
    layer: Layer,
    names: &[String],
) -> Result<(Vec<String>, Vec<String>)> {
    let here = project::working_folder()?;
    let mut files = Files::new();
    for change in assessment.pending() {
        if names.is_empty()
            || names
                .iter()
                .any(|name| means(name, &change.path, &session.root, &here))
        {
            files.insert(change.path.clone(), change.after.version());
        }
    }
    let marked: Vec<String> = files.keys().cloned().collect();
    let mut unmatched = names.to_vec();
    unmatched.retain(|name| {
        !marked
            .iter()
            .any(|file| means(name, file, &session.root, &here))
    });
    if !files.is_empty() {
        session
            .journal
            .append(None, vec![Event::Verified { layer, files }])?;
    }
    Ok((marked, unmatched))
}

/// Whether the name, typed in the folder `here`, is the file, a folder above it, or the last parts
/// of its path.
fn means(name: &str, file: &str, root: &Path, here: &Path) -> bool {
    let name = name.replace('\\', "/");
    let exact = path::within(
        &root.to_string_lossy(),
        &path::join(&here.to_string_lossy(), &name),
    );
    exact.is_some_and(|place| path::is_below(file, &place)) || path::is_spelled(file, &name)
}
