//! The names in the XML of an object or a form: the types of its attributes, and the data that its
//! fields show.

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::table;
use roxmltree::{Document, Node};

use super::index::{NameLookup, NameView};
use super::platform;
use super::queries::Table;
use crate::WORDS;
use crate::bsl::{is_name, name};
use crate::dump::content::{has_property, is, name_of, property, types_of, without_namespace};
use crate::dump::descriptor::MemberRole;
use crate::dump::document::line_of;
use crate::layout::{self, FileRole, Type};
use crate::xml::{self, DATA_PATH, UNKNOWN_TYPE};

/// The elements whose text names an object of metadata.
const REFERENCES: &[&str] = table::list!(WORDS, "descriptors: references");

/// Whether the file can hold such names.
pub fn may_be_in(file: &str) -> bool {
    matches!(layout::role_of(file), FileRole::Object | FileRole::Form)
}

pub fn check(file: &str, document: &Document, view: &NameView) -> Vec<Finding> {
    let root = document.root_element();
    let attributes: Vec<Node> = own_attributes(root).collect();
    let mut findings = Vec::new();
    // An adopted form carries a copy of the form that it extends.
    let parts = root.children().filter(|part| !is(part, &["BaseForm"]));
    for node in parts
        .flat_map(|part| part.descendants())
        .filter(Node::is_element)
    {
        findings.extend(check_element(file, node, &attributes, view));
    }
    findings
}

fn check_element(file: &str, node: Node, attributes: &[Node], view: &NameView) -> Option<Finding> {
    match node.tag_name().name() {
        "Type" | "TypeSet" | "types" => {
            let message = missing_type(trimmed_text(node), view)?;
            Some(UNKNOWN_TYPE.at(file, line_of(node), message))
        }
        // The platform marks a path that it could not resolve, and loads the form with the field
        // unbound.
        "DataPath" if trimmed_text(node).starts_with('~') => {
            let message = english!("names.lost-path", path = trimmed_text(node));
            Some(Finding {
                severity: Severity::Warning,
                ..DATA_PATH.at(file, line_of(node), message)
            })
        }
        "DataPath" | "segments" if is_of_an_item(node) => {
            let path = trimmed_text(node);
            let why = resolve(path, attributes, view).err()?;
            Some(DATA_PATH.at(file, line_of(node), english!("names.unbound", path, why)))
        }
        // A title is kept in `item/content`, and may say anything.
        tag if REFERENCES.contains(&tag)
            && !node
                .parent_element()
                .is_some_and(|parent| is(&parent, &["item"])) =>
        {
            let message = missing_object(trimmed_text(node), view)?;
            Some(Finding {
                severity: Severity::Warning,
                ..UNKNOWN_TYPE.at(file, line_of(node), message)
            })
        }
        _ => None,
    }
}

/// The message for a reference such as `CommonPicture.Печать` or `Catalog.Товары.Form.Список`, if
/// what it names is missing.
fn missing_object(text: &str, view: &NameView) -> Option<String> {
    let parts: Vec<&str> = text.split('.').collect();
    let [kind, name, rest @ ..] = &parts[..] else {
        return None;
    };
    let kind = layout::type_named(kind)?;
    let is_there = match rest {
        ["Form", form] => match view.object(kind, name) {
            NameLookup::Found(object) => object.member(&[MemberRole::Form], form).is_some(),
            NameLookup::Missing => false,
            NameLookup::Unknown => true,
        },
        _ => view.has(kind.name, name),
    };
    (view.is_whole && !is_there).then(|| english!("names.no-referred-object", text))
}

fn trimmed_text<'a>(node: Node<'a, '_>) -> &'a str {
    node.text().unwrap_or_default().trim()
}

/// The message for a type whose object is missing. Designer writes `cfg:CatalogRef.Товары`, and EDT
/// `CatalogRef.Товары`.
fn missing_type(text: &str, view: &NameView) -> Option<String> {
    let local = without_namespace(text);
    let (kind, name) = object_in(local)?;
    let is_missing = view.is_whole && !view.has(kind.name, name);
    is_missing.then(|| english!("names.no-type-object", local))
}

fn object_in(type_name: &str) -> Option<(&'static Type, &str)> {
    let (kind, rest) = type_name.split_once('.')?;
    Some((xml::owner_of_type(kind)?, rest.split('.').next()?))
}

fn own_attributes<'a, 'x>(form: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    let listed = form
        .children()
        .filter(|node| is(node, &["Attributes"]))
        .flat_map(|node| node.children());
    listed
        .chain(form.children())
        .filter(|node| is(node, &["Attribute", "attributes"]))
}

/// Other paths, as in the links of a choice, are spelled in ways of their own.
fn is_of_an_item(path: Node) -> bool {
    path.parent_element().is_some_and(|parent| {
        parent.has_attribute("id")
            || is(&parent, &["dataPath"])
                && parent
                    .parent_element()
                    .is_some_and(|node| is(&node, &["items"]))
    })
}

/// Follows `Объект.Товары.Цена` as far as the types are known. The rules of the form itself check
/// the first name.
fn resolve(path: &str, attributes: &[Node], view: &NameView) -> Result<(), String> {
    let names: Vec<&str> = path
        .split('.')
        .filter_map(|part| part.split('[').next())
        .collect();
    let [root, fields @ ..] = &names[..] else {
        return Ok(());
    };
    // The platform also writes paths of bare ids.
    if fields.is_empty() || names.iter().any(|part| !is_name(part)) {
        return Ok(());
    }
    let Some(attribute) = attributes.iter().find(|node| is_named(**node, root)) else {
        return Ok(());
    };

    let types = types_of(*attribute).unwrap_or_default();
    let mut table = match &types[..] {
        [only] if matches!(only.as_str(), "ValueTable" | "ValueTree") => {
            if is_form_column(*attribute, fields[0]) {
                return Ok(());
            }
            return Err(english!("names.no-column", root, column = fields[0]));
        }
        [only] if only == "DynamicList" => table_of_list(*attribute, view),
        [only] if only.starts_with("External") => {
            return match view.external_object(only) {
                Some(object)
                    if object.member(MemberRole::FIELDS, fields[0]).is_none()
                        && !is_form_column(*attribute, fields[0]) =>
                {
                    Err(english!(
                        "names.no-attribute",
                        owner = object.name(),
                        name = fields[0]
                    ))
                }
                _ => Ok(()),
            };
        }
        [only] if only.matches('.').count() == 1 => {
            object_in(only).and_then(|(kind, name)| Table::at(view, &[kind.name, name]).ok()?)
        }
        _ => None,
    };
    for field in fields {
        let Some(owner) = table else {
            break;
        };
        table = match owner.field(view, field) {
            Err(_) if is_form_column(*attribute, field) => None,
            found => found?,
        };
    }
    Ok(())
}

/// A form can add columns to any table of an attribute, and the platform has some for every table
/// and list.
fn is_form_column(attribute: Node, field: &str) -> bool {
    platform::is_listed("form data", field)
        || platform::is_listed("object properties", field)
        || ["Total", "Итог"]
            .iter()
            .any(|prefix| name::starts_with(field, prefix))
        || attribute
            .descendants()
            .any(|node| is(&node, &["Column", "columns"]) && is_named(node, field))
}

/// A list with a query of its own, or with fields of its own, has other columns than its main
/// table.
fn table_of_list<'v>(attribute: Node, view: &'v NameView) -> Option<Table<'v>> {
    let settings = attribute
        .children()
        .find(|node| is(node, &["Settings", "extInfo"]))?;

    if has_property(settings, &["ManualQuery", "customQuery"], "true")
        || property(
            settings,
            &["CalculatedField", "calculatedFields", "Field", "fields"],
        )
        .is_some()
    {
        return None;
    }
    let path: Vec<&str> = property(settings, &["MainTable", "mainTable"])?
        .text()?
        .split('.')
        .collect();
    Table::at(view, &path).ok()?
}

fn is_named(node: Node, wanted: &str) -> bool {
    name_of(node).is_some_and(|own| name::same(&own, wanted))
}
