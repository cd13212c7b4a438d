//! Every walk over a dump: its objects, its descriptors and its files.

use std::collections::HashMap;

use harness_core::model::path;
use harness_core::parallel;
use roxmltree::Node;

use super::document;
use super::tree::Tree;
use crate::bsl::name::NameKey;
use crate::layout::{self, Dump, Style, TYPES, Type};
use crate::xml::vocabulary::{CHILDLESS, NESTED};

/// The spelling of each name, by the type of its object and the name in any case.
type Spellings = HashMap<(&'static str, NameKey), String>;

/// The top-level objects of one dump.
#[derive(Default)]
pub struct ObjectListing {
    /// The objects that the configuration lists, or that have a descriptor.
    pub objects: Spellings,
    /// Designer's folders of objects. A project may keep a module without its descriptor.
    pub folders: Spellings,
}

impl ObjectListing {
    /// Reads both the configuration's list and the folders, because a project may keep only some of
    /// the listed objects.
    pub fn read(tree: &dyn Tree, dump: &Dump) -> Self {
        let mut listing = Self::default();
        if let Some(bytes) = tree.read(&dump.root_file()).bytes()
            && let Ok(root) = document::parse(bytes)
        {
            for node in root.descendants() {
                if let Some((kind, name)) = listed_object(node, dump.style) {
                    listing
                        .objects
                        .insert((kind.name, NameKey::of(name)), name.to_owned());
                }
            }
        }
        for kind in &TYPES {
            for entry in tree.list(&dump.path(kind.folder)) {
                let (names, name) = match (dump.style, entry.name.strip_suffix(".xml")) {
                    (Style::Designer, Some(stem)) => (&mut listing.objects, stem.to_owned()),
                    (Style::Designer, None) => (&mut listing.folders, entry.name),
                    (Style::Edt, _) => (&mut listing.objects, entry.name),
                };
                names.insert((kind.name, NameKey::of(&name)), name);
            }
        }
        listing
    }
}

/// Reads Designer's `<Catalog>Товары</Catalog>` and EDT's `<catalogs>Catalog.Товары</catalogs>`.
fn listed_object<'a>(node: Node<'a, '_>, style: Style) -> Option<(&'static Type, &'a str)> {
    if !node.is_element() {
        return None;
    }
    let (kind, name) = match style {
        Style::Designer => (node.tag_name().name(), node.text()?),
        Style::Edt => node.text()?.split_once('.')?,
    };
    Some((layout::type_named(kind)?, name))
}

/// The descriptors of all objects and of their children, and last that of the configuration.
pub fn descriptors(tree: &dyn Tree, dump: &Dump) -> Vec<String> {
    let mut files = parallel::map(&TYPES, |kind| descriptors_of_type(tree, dump, kind)).concat();
    files.push(dump.root_file());
    files
}

fn descriptors_of_type(tree: &dyn Tree, dump: &Dump, kind: &Type) -> Vec<String> {
    let mut found = Vec::new();
    let mut waiting = vec![(dump.path(kind.folder), kind.name)];
    while let Some((folder, kind)) = waiting.pop() {
        let has_children = !CHILDLESS
            .split_ascii_whitespace()
            .any(|childless| childless == kind);
        for entry in tree.list(&folder) {
            let object = format!("{folder}/{}", entry.name);
            if entry.is_folder && has_children {
                let inner = tree.list(&object);
                for (child_kind, child_folder) in NESTED.iter() {
                    if inner.iter().any(|entry| entry.name == *child_folder) {
                        waiting.push((format!("{object}/{child_folder}"), *child_kind));
                    }
                }
            }
            match (dump.style, entry.is_folder) {
                (Style::Designer, false) if object.ends_with(".xml") => found.push(object),
                (Style::Edt, true) => found.push(format!("{object}/{}.mdo", entry.name)),
                _ => {}
            }
        }
    }
    found
}

/// Every file of the dumps' objects, and of the configurations' own folders.
pub fn files(tree: &dyn Tree, dumps: &[&Dump]) -> Vec<String> {
    let mut folders = Vec::new();
    for dump in dumps {
        folders.extend(TYPES.iter().map(|kind| dump.path(kind.folder)));
        folders.extend([dump.path("Ext"), dump.path("Configuration")]);
    }
    parallel::map(folders, |folder| files_below(tree, &folder)).concat()
}

fn files_below(tree: &dyn Tree, folder: &str) -> Vec<String> {
    let files = parallel::map(tree.list(folder), |entry| {
        let path = path::join(folder, &entry.name);
        if entry.is_folder {
            files_below(tree, &path)
        } else {
            vec![path]
        }
    });
    files.into_iter().flatten().collect()
}

/// Any one file below the folder that is not hidden. Git leaves empty folders behind, and those are
/// not objects.
pub fn first_file(tree: &dyn Tree, folder: &str) -> Option<String> {
    let mut waiting = vec![folder.to_owned()];
    while let Some(folder) = waiting.pop() {
        for entry in tree.list(&folder) {
            if entry.name.starts_with('.') {
                continue;
            }
            let inner = format!("{folder}/{}", entry.name);
            if !entry.is_folder {
                return Some(inner);
            }
            waiting.push(inner);
        }
    }
    None
}

pub fn has_objects(tree: &dyn Tree, dump_folder: &str) -> bool {
    TYPES
        .iter()
        .any(|kind| first_file(tree, &path::join(dump_folder, kind.folder)).is_some())
}
