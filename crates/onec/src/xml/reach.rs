//! Which descriptors a dump has, and which other files a change to one file can break.

use harness_core::model::path;

use super::vocabulary::NESTED;
use crate::layout::{self, Dump, Style};

/// The folder with an object's modules and children, given its descriptor.
pub fn own_folder(descriptor: &str) -> &str {
    descriptor
        .strip_suffix(".xml")
        .unwrap_or(path::parent(descriptor))
}

/// Whether by its path the file describes the configuration, one of its objects, or a child of one.
pub fn is_descriptor(dump: &Dump, file: &str) -> bool {
    let Some(owner) = layout::owner_in(&dump.folder, file) else {
        return file == dump.root_file();
    };
    let inner: Vec<&str> = file[owner.dump.len()..]
        .trim_start_matches('/')
        .split('/')
        .collect();
    match dump.style {
        Style::Edt => file.ends_with(".mdo"),
        Style::Designer => {
            file.ends_with(".xml")
                && inner.len().is_multiple_of(2)
                && inner
                    .iter()
                    .step_by(2)
                    .skip(1)
                    .all(|folder| is_nested_folder(folder))
        }
    }
}

fn is_nested_folder(folder: &str) -> bool {
    NESTED.iter().any(|(_, known)| *known == folder)
}

/// The descriptors that must list the file or a folder that it is in. Some of them may not exist.
pub fn listers(dump: Option<&Dump>, file: &str) -> Vec<String> {
    let top = dump.map_or(0, |dump| dump.folder.len());
    let folders = file
        .match_indices('/')
        .filter(|(at, _)| *at > top)
        .map(|(at, _)| &file[..at]);
    let mut listers = Vec::new();
    for folder in folders {
        listers.push(format!("{folder}.xml"));
        listers.push(format!("{folder}/{}.mdo", path::file_name(folder)));
    }
    if let Some(dump) = dump {
        listers.retain(|lister| is_descriptor(dump, lister));
        listers.push(dump.root_file());
    }
    listers
}
