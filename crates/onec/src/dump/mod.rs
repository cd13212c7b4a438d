//! The one place that finds, lists and parses the dumps of a project.
//!
//! This file tells which files and folders belong to 1C:Enterprise. Hooks ask that, so an answer
//! costs only a few small reads.

pub mod content;
pub mod descriptor;
pub mod disk;
pub mod document;
pub mod head;
pub mod listing;
pub mod locator;
pub mod tree;

use std::io::Read;
use std::path::Path;

use harness_core::model::path;
use harness_core::read::change::Content;
use harness_core::read::file_kind;
use harness_gate::sys::{files, scan};

use self::head::{FileHead, HEAD_BYTES};
use super::layout;
pub use super::layout::{Dump, Style};

/// Designer writes all metadata as `.xml`; the rest are EDT's.
const METADATA_EXTENSIONS: [&str; 7] = ["xml", "mdo", "form", "rights", "dcs", "mxlx", "cmi"];

/// `LICENSE.BSL` is a licence, and `Dockerfile.os` builds an image.
const FOREIGN_STEMS: [&str; 6] = [
    "license",
    "licence",
    "copying",
    "dockerfile",
    "containerfile",
    "makefile",
];

/// Where projects usually keep their configuration.
const USUAL_PLACES: [&str; 6] = [
    "src/cf",
    "src",
    "",
    "cf",
    "src/configuration",
    "configuration/src",
];

/// Whether the name alone leaves room for a 1C file.
pub fn may_be_source(file: &str) -> bool {
    match path::extension(file).as_str() {
        "bsl" | "os" => {
            let stem = path::file_name(file).split('.').next().unwrap_or_default();
            !FOREIGN_STEMS
                .iter()
                .any(|foreign| foreign.eq_ignore_ascii_case(stem))
        }
        other => METADATA_EXTENSIONS.contains(&other),
    }
}

/// Whether the file is a module or metadata of 1C. For a deleted file, `content` is the old
/// content.
pub fn is_source(root: &Path, file: &str, content: &Content) -> bool {
    if !may_be_source(file) {
        return false;
    }
    match path::extension(file).as_str() {
        "bsl" => true,
        "os" => !head_passes(root, file, content, head::is_binary),
        _ => {
            head_passes(root, file, content, head::is_source)
                || dump_of(root, file).is_some_and(|dump| is_part_of(&dump, file))
                || is_ruined_root(root, file)
        }
    }
}

/// Applies `test` to the content, or to the first bytes on disk if the content was not read.
fn head_passes(root: &Path, file: &str, content: &Content, test: fn(&[u8]) -> bool) -> bool {
    match content.bytes() {
        Some(bytes) => test(bytes),
        None => first_bytes(&root.join(file)).is_some_and(|bytes| test(&bytes)),
    }
}

/// An emptied `Configuration.xml` confirms nothing, but the languages that every dump has are still
/// beside it.
fn is_ruined_root(root: &Path, file: &str) -> bool {
    if path::file_name(file) != Style::Designer.root_file() {
        return false;
    }
    let Some(languages) = disk::read_folder(&root.join(path::parent(file)).join("Languages"))
    else {
        return false;
    };
    languages
        .take(4)
        .filter_map(|entry| first_bytes(&entry.path()))
        .any(|bytes| head::is_source(&bytes))
}

/// A dump at the top of a project shares its folder with test reports and editors' settings.
fn is_part_of(dump: &Dump, file: &str) -> bool {
    let inner = file[dump.folder.len()..].trim_start_matches('/');
    inner == dump.style.root_file()
        || inner
            .split_once('/')
            .is_some_and(|(top, _)| match dump.folder.as_str() {
                "" => top == "Ext" || layout::TYPES.iter().any(|known| known.folder == top),
                _ => !top.starts_with('.'),
            })
}

/// The nearest dump around a file, no higher than the project's root.
pub fn dump_of(root: &Path, file: &str) -> Option<Dump> {
    layout::folders_above(file).find_map(|folder| dump_at(root, folder))
}

/// The dump whose folder this is, confirmed by the content of its descriptor.
pub fn dump_at(root: &Path, folder: &str) -> Option<Dump> {
    [Style::Designer, Style::Edt].into_iter().find_map(|style| {
        let head = FileHead::of(&first_bytes(&root.join(folder).join(style.root_file()))?);
        if !head.is_configuration(style) {
            return None;
        }
        Some(Dump {
            folder: folder.to_owned(),
            style,
            extension: head.is_extension(),
        })
    })
}

/// The nearest configuration beside the extension or beside a folder above it. If several are
/// equally near, there is no answer.
pub fn main_configuration(root: &Path, extension: &Dump) -> Option<Dump> {
    for folder in layout::folders_above(&extension.folder) {
        let mut configurations = configurations_in(root, folder);
        match configurations.len() {
            0 => {}
            1 => return configurations.pop(),
            _ => return None,
        }
    }
    None
}

/// The dumps that are not extensions: in the folder itself, in its children and in their `src`.
fn configurations_in(root: &Path, folder: &str) -> Vec<Dump> {
    let Some(entries) = disk::read_folder(&root.join(folder)) else {
        return Vec::new();
    };
    entries
        .map(|entry| path::join(folder, &entry.file_name().to_string_lossy()))
        .flat_map(|child| [format!("{child}/src"), child])
        .chain([folder.to_owned()])
        .filter_map(|place| dump_at(root, &place))
        .filter(|dump| !dump.extension)
        .collect()
}

/// Whether the root holds the plugin's settings, or a dump in a usual place.
pub fn is_project(root: &Path) -> bool {
    root.join(".1c-quality-gate.json").is_file()
        || USUAL_PLACES
            .iter()
            .any(|folder| dump_at(root, folder).is_some())
}

/// Whether any folder holds a dump or an EDT project, as in a workspace with a folder for each.
/// Samples do not count.
pub fn is_workspace(root: &Path) -> bool {
    let files = scan::all(root, "").files;
    files
        .iter()
        .any(|file| opens_a_project(root, file) && !file_kind::is_sample(file))
}

fn opens_a_project(root: &Path, file: &str) -> bool {
    match path::file_name(file) {
        "Configuration.xml" | "Configuration.mdo" => dump_of(root, file).is_some(),
        // An EDT project of external processors has no configuration.
        "PROJECT.PMF" => path::file_name(path::parent(file)) == "DT-INF",
        _ => false,
    }
}

/// Whether a usual place holds a configuration that is not an extension.
pub fn has_main_configuration(root: &Path) -> bool {
    USUAL_PLACES
        .iter()
        .filter_map(|folder| dump_at(root, folder))
        .any(|dump| !dump.extension)
}

fn first_bytes(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(HEAD_BYTES);
    files::open(file)
        .ok()?
        .0
        .take(HEAD_BYTES as u64)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}

#[cfg(test)]
mod tests;
