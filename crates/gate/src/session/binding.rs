//! Runs that did not see the work tree's present code: under a stash, and in an image that was
//! built earlier. A journal and a transcript are held to the same rules here.

use std::fs;
use std::path::Path;

use harness_core::judge::ledger::{Ledger, Ran};
use harness_core::model::activity::Stash;
use harness_core::model::event::Receipt;
use harness_core::model::path;
use harness_core::model::run::{Doubt, Outcome, Run, RunKind};
use harness_core::read::shell::containers::{self, ContainerUse};
use harness_core::read::shell::has;

use crate::sys::files;

/// Whether the run lacked the change. `before` is the last use of the stash between the change and
/// the run.
pub fn is_stashed(run: &Run, before: Option<Stash>, comes_back: bool) -> bool {
    match before {
        Some(Stash::All) => comes_back,
        // What was set aside may be someone else's work, so a pass keeps counting for the change.
        Some(Stash::Part) => comes_back && run.outcome == Outcome::Failed,
        Some(Stash::Back) | None => false,
    }
}

/// The receipt of a run in a container that mounts nothing, if the session built its image before
/// the present code.
pub fn in_an_old_image(ledger: &Ledger, root: &Path, run: &Run) -> Option<Receipt> {
    let container = containers::read(run)?;
    let (build, context) = last_build(ledger, run, &container)?;
    // Between two turns the person may have built the image again.
    let is_missing = |file: &String| {
        let is_known_to_lack =
            build.at > ledger.turn_start || ledger.is_of_this_turn(&ledger.files[file]);
        is_known_to_lack && path::is_below(file, &context) && !starts_containers(file)
    };
    if !ledger.changed_since(build).any(is_missing) {
        return None;
    }
    if let ContainerUse::ComposeRun { service, files } = &container
        && !containers::is_sealed(service, &compose_files(&root.join(&run.dir), files))
    {
        return None;
    }
    Some(Receipt::like(&build.run, run.clone()))
}

/// Whether the run may have built an image.
pub fn may_build(run: &Run) -> bool {
    match containers::read(run) {
        Some(ContainerUse::Build { .. } | ContainerUse::ComposeBuild { .. }) => true,
        Some(ContainerUse::Run { .. } | ContainerUse::ComposeRun { .. }) => false,
        None => run.is_opaque(),
    }
}

/// The build of the container's image, and the folder that went into it. `None` if a later run may
/// have built it again.
fn last_build<'a>(
    ledger: &'a Ledger,
    run: &Run,
    container: &ContainerUse,
) -> Option<(&'a Ran, String)> {
    for ran in ledger.runs.iter().rev() {
        let has_failed = ran.run.outcome == Outcome::Failed;
        let left_the_image = has_failed && ran.run.kind == RunKind::Build && !ran.run.is_opaque();
        if left_the_image || ran.run.doubt == Some(Doubt::NotStarted) || !may_build(&ran.run) {
            continue;
        }
        match (containers::read(&ran.run)?, container) {
            _ if has_failed => return None,
            (ContainerUse::Build { tags, context }, ContainerUse::Run { image }) => {
                if tags.contains(image) {
                    return Some((ran, context));
                }
            }
            (ContainerUse::ComposeBuild { services }, ContainerUse::ComposeRun { service, .. })
                if ran.run.dir == run.dir =>
            {
                if services.is_empty() || services.contains(service) {
                    return Some((ran, run.dir.clone()));
                }
            }
            _ => return None,
        }
    }
    None
}

/// Such a file is read when a container starts, and needs no new image.
fn starts_containers(file: &str) -> bool {
    let name = path::file_name(file);
    is_compose_file(name) || name.starts_with(".env") || name.ends_with(".env")
}

fn is_compose_file(name: &str) -> bool {
    name.contains("compose") && has("yml yaml", &path::extension(name))
}

/// The texts of the `named` files. Without names, those of every Compose file in the folder, since
/// any may be in use.
fn compose_files(folder: &Path, named: &[String]) -> Vec<String> {
    let mut names = named.to_vec();
    if names.is_empty() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
        names.retain(|name| is_compose_file(name));
    }
    let texts: Option<Vec<String>> = names
        .iter()
        .map(|name| files::read_text(&folder.join(name)).ok().flatten())
        .collect();
    texts.unwrap_or_default()
}
