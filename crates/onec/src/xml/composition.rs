//! Compares what a descriptor lists with what is on disk, in both directions. An object that is not
//! listed silently stays out of the build, and a listed object without a file breaks the build.

use std::collections::HashSet;

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::{path, text};
use memchr::memmem;

use super::element::{Element, Xml, lists};
use super::file::XmlFile;
use super::vocabulary::{CHILDLESS, NESTED};
use super::{ORPHAN, object, reach};
use crate::bsl::name::{self, Name};
use crate::dump::listing::first_file;
use crate::dump::tree::{FolderEntry, Tree};
use crate::layout::{self, Style, TYPES};

/// The types that EDT cannot edit. It keeps them in Designer's format, in a folder `unknown` beside
/// `src`.
pub(super) const OUTSIDE_EDT: &str = "Style Interface";

/// What a child of some kind has on disk.
#[derive(Clone, Copy, PartialEq)]
enum ChildStorage {
    /// A descriptor of its own.
    Apart(Style),
    /// At most a folder: its parent describes it.
    Inline,
}

pub fn of_configuration(file: &mut XmlFile, list: Xml) {
    if file.is_flat(ORPHAN.scope) {
        return;
    }
    let folder = path::parent(file.path);
    for kind in &TYPES {
        let listed = list
            .all(kind.name)
            .map(|child| (child, child.value()))
            .collect();
        compare(
            file,
            &path::join(folder, kind.folder),
            kind.name,
            ChildStorage::Apart(Style::Designer),
            listed,
        );
    }
    unknown_folders(file, folder);
}

pub fn of_object(file: &mut XmlFile, object: Xml) {
    if lists(CHILDLESS, object.name()) || file.is_flat(ORPHAN.scope) {
        return;
    }
    let own = reach::own_folder(file.path);
    for (kind, folder) in NESTED.iter().chain(&[("Command", "Commands")]) {
        let children = object
            .inside("ChildObjects")
            .filter(|child| child.name() == *kind);
        let listed: Vec<_> = children
            .map(|child| (child, child.property("Name").unwrap_or(child).value()))
            .collect();
        let storage = if *kind == "Command" {
            ChildStorage::Inline
        } else {
            ChildStorage::Apart(Style::Designer)
        };
        compare(file, &path::join(own, folder), kind, storage, listed);
    }
}

pub fn of_edt(file: &mut XmlFile, object: Xml) {
    let own = reach::own_folder(file.path);
    if object.name() == "Configuration" {
        let folder = path::parent(own);
        for kind in TYPES.iter().filter(|kind| !lists(OUTSIDE_EDT, kind.name)) {
            let place = path::join(folder, kind.folder);
            compare(
                file,
                &place,
                kind.name,
                ChildStorage::Apart(Style::Edt),
                listed_in_edt(object, kind.folder),
            );
        }
        return unknown_folders(file, folder);
    }
    for (kind, folder, storage) in [
        ("Subsystem", "Subsystems", ChildStorage::Apart(Style::Edt)),
        ("Form", "Forms", ChildStorage::Inline),
        ("Template", "Templates", ChildStorage::Inline),
        ("Command", "Commands", ChildStorage::Inline),
    ] {
        compare(
            file,
            &path::join(own, folder),
            kind,
            storage,
            listed_in_edt(object, folder),
        );
    }
}

/// The children that an EDT descriptor lists for a folder, each with its name.
fn listed_in_edt<'a>(object: Xml<'a>, folder: &str) -> Vec<(Xml<'a>, &'a str)> {
    let mut listed = Vec::new();
    for child in object.elements() {
        // A list's tag is its folder's name in an irregular case: `xDTOPackages`, `httpServices`.
        if child.name().eq_ignore_ascii_case(folder) {
            let full_name = child.child("name").unwrap_or(child).value();
            listed.push((child, full_name.rsplit('.').next().unwrap_or_default()));
        }
    }
    listed
}

/// Reports the listed children that `folder` lacks, and the objects in it that are not listed.
fn compare(
    file: &mut XmlFile,
    folder: &str,
    kind: &str,
    storage: ChildStorage,
    listed: Vec<(Xml, &str)>,
) {
    file.checked.scopes.insert(ORPHAN.scope);
    let tree = file.tree;
    let entries = tree.list(folder);
    let descriptors: Vec<(&str, String)> = entries
        .iter()
        .filter_map(|entry| descriptor(tree, folder, entry, storage))
        .collect();
    let described: HashSet<Name> = descriptors.iter().map(|(name, _)| Name(name)).collect();
    let names: HashSet<Name> = listed.iter().map(|(_, name)| Name(name)).collect();

    if let ChildStorage::Apart(style) = storage {
        for (node, name) in &listed {
            let is_inline = node.first_element_child().is_some();
            if is_inline
                || described.contains(&Name(name))
                || has_descriptor_inside(tree, folder, name)
            {
                continue;
            }
            let wanted = style.object_file(path::file_name(folder), name);
            let message = english!("xml.no-file", kind, name, wanted);
            file.report(&ORPHAN, Severity::Error, *node, message);
        }
    }

    for (name, place) in &descriptors {
        if !names.contains(&Name(name)) {
            report_unlisted(file, kind, name, place);
        }
    }
    // A folder with files but no descriptor is an unlisted object too.
    for entry in entries.iter().filter(|entry| entry.is_folder) {
        let name = entry.name.as_str();
        if !described.contains(&Name(name))
            && !names.contains(&Name(name))
            && object::is_identifier(name)
            && let Some(place) = first_file(tree, &path::join(folder, name))
        {
            report_unlisted(file, kind, name, &place);
        }
    }
}

/// Whether the descriptor lies in the object's own folder: `Name/Name.xml`.
fn has_descriptor_inside(tree: &dyn Tree, folder: &str, name: &str) -> bool {
    object::is_identifier(name)
        && tree
            .list(&path::join(folder, name))
            .iter()
            .any(|entry| stem(entry, ".xml") == Some(name))
}

fn report_unlisted(file: &mut XmlFile, kind: &str, name: &str, place: &str) {
    let list = path::file_name(file.path);
    let message = english!("xml.not-listed", kind, name, list);
    let finding = ORPHAN.at(place, 1, text::clip(&message, 400));
    file.checked.findings.push(finding);
}

fn stem<'a>(entry: &'a FolderEntry, ending: &str) -> Option<&'a str> {
    if entry.is_folder {
        return None;
    }
    entry.name.strip_suffix(ending)
}

/// The name of the object that an entry describes, and the path of its descriptor.
fn descriptor<'a>(
    tree: &dyn Tree,
    folder: &str,
    entry: &'a FolderEntry,
    storage: ChildStorage,
) -> Option<(&'a str, String)> {
    let own = format!("{folder}/{}", entry.name);
    match storage {
        ChildStorage::Apart(Style::Designer) => Some((
            stem(entry, ".xml").filter(|name| !name.starts_with('.'))?,
            own,
        )),
        ChildStorage::Apart(Style::Edt) if entry.is_folder => {
            let inner = tree.list(&own).into_iter().find(|inner| {
                stem(inner, ".mdo").is_some_and(|stem| name::same(stem, &entry.name))
            })?;
            Some((&entry.name, format!("{own}/{}", inner.name)))
        }
        _ => None,
    }
}

fn unknown_folders(file: &mut XmlFile, folder: &str) {
    for entry in file.tree.list(folder) {
        let is_known =
            lists("Ext Configuration", &entry.name) || layout::type_in(&entry.name).is_some();
        if entry.is_folder && !is_known && entry.name.starts_with(|c: char| c.is_ascii_uppercase())
        {
            file.add_gap(
                ORPHAN.scope,
                "unknown_folder",
                path::join(folder, &entry.name),
            );
        }
    }
}

/// Whether an orphan's finding is about the object that `file` belongs to.
pub fn concerns(finding: &Finding, file: &str) -> bool {
    finding.rule == ORPHAN.id
        && finding.line == 1
        && (finding.path == file || path::is_below(file, reach::own_folder(&finding.path)))
}

pub fn form_body(file: &mut XmlFile, form: Xml) {
    let entries = file
        .tree
        .list(&path::join(reach::own_folder(file.path), "Ext"));
    if form.setting("FormType") == "Managed"
        && !file.is_flat(ORPHAN.scope)
        && !entries
            .iter()
            .any(|entry| name::same(&entry.name, "Form.xml"))
    {
        file.warning(
            form,
            english!("xml.no-form-file", form = form.setting("Name")),
        );
    }
}

/// Warns if no document posts to a register that needs a recorder. An extension is exempt, since
/// the document may belong to the main configuration.
pub fn recorder(file: &mut XmlFile, register: Xml) {
    let Some(dump) = file.dump else {
        return;
    };
    if dump.extension || file.is_flat(ORPHAN.scope) {
        return;
    }
    let folder = dump.path("Documents");
    let wanted = format!(">{}.{}<", register.name(), register.setting("Name"));
    for entry in file.tree.list(&folder) {
        if entry.is_folder {
            continue;
        }
        let content = file.tree.read(&path::join(&folder, &entry.name));
        let may_post = content
            .bytes()
            .is_none_or(|bytes| memmem::find(bytes, wanted.as_bytes()).is_some());
        if may_post {
            return;
        }
    }
    file.warning(register, english!("xml.no-recorder"));
}
