//! The objects that gather others: a configuration or an extension, an external processor, a
//! subsystem.

use harness_core::model::finding::Severity;
use harness_core::model::messages::english;

use super::element::{Element, Xml, lists, look_up};
use super::file::XmlFile;
use super::vocabulary::{CHILDREN, CLASSES};
use super::{composition, uuids};
use crate::bsl::name;
use crate::layout::{self, ORDERED_TYPES, TYPES};

/// From this format on, a configuration has all seven classes.
const SEVEN_CLASSES_SINCE: (u32, u32) = (2, 10);

const SUBSYSTEM_PROPERTIES: [&str; 2] = ["IncludeInCommandInterface", "Content"];

pub fn check(file: &mut XmlFile, object: Xml) {
    let count = check_classes(file, object);
    if count < 7 && file.format >= SEVEN_CLASSES_SINCE {
        let place = object.child("InternalInfo").unwrap_or(object);
        file.warning(place, english!("xml.contained-objects", count));
    }
    if let Some(purpose) = object.property("ConfigurationExtensionPurpose") {
        if !object.is_adopted() {
            file.error(purpose, english!("xml.root-not-adopted"));
        }
        if object.setting("NamePrefix").is_empty() {
            file.warning(
                object.property("NamePrefix").unwrap_or(object),
                english!("xml.no-prefix"),
            );
        }
    }
    let Some(list) = object.child("ChildObjects") else {
        return file.error(object, english!("xml.no-children"));
    };
    for child in list
        .elements()
        .filter(|child| layout::type_named(child.name()).is_none())
    {
        file.unknown(child, english!("xml.not-a-type", tag = child.name()));
    }
    for kind in &TYPES {
        file.unique(
            Severity::Error,
            kind.name,
            list.all(kind.name).map(|child| (child, child.value())),
        );
    }
    let order: Vec<&str> = TYPES[..ORDERED_TYPES]
        .iter()
        .map(|kind| kind.name)
        .collect();
    if let Some(child) = XmlFile::first_out_of_order(list.elements(), &order) {
        file.warning(child, english!("xml.type-order", tag = child.name()));
    }
    if let Some(default) = object.property("DefaultLanguage")
        && let Some(language) = default.value().strip_prefix("Language.")
        && !list
            .all("Language")
            .any(|listed| name::same(listed.value(), language))
    {
        file.error(default, english!("xml.no-language", language));
    }
    composition::of_configuration(file, list);
}

/// Checks the classes in `InternalInfo`, and counts them.
fn check_classes(file: &mut XmlFile, object: Xml) -> usize {
    let known = look_up(CLASSES, object.name()).unwrap_or_default();
    let ids: Vec<Xml> = object
        .inside("InternalInfo")
        .filter_map(|inner| inner.child("ClassId"))
        .collect();
    for id in ids
        .iter()
        .filter(|id| !lists(known, &id.value().to_ascii_lowercase()))
    {
        file.unknown(
            *id,
            english!("xml.wrong-class", id = id.value(), owner = object.name()),
        );
    }
    file.unique(
        Severity::Error,
        "ClassId",
        ids.iter().map(|id| (*id, id.value())),
    );
    ids.len()
}

pub fn external(file: &mut XmlFile, object: Xml) {
    check_classes(file, object);
    let order: Vec<&str> = look_up(CHILDREN, object.name())
        .unwrap_or_default()
        .split(' ')
        .collect();
    if let Some(child) = XmlFile::first_out_of_order(object.inside("ChildObjects"), &order) {
        file.warning(
            child,
            english!("xml.order", tag = child.name(), order = order.join(", ")),
        );
    }
}

pub fn subsystem(file: &mut XmlFile, object: Xml) {
    for property in SUBSYSTEM_PROPERTIES {
        if !object.is_adopted() && object.property(property).is_none() {
            file.error(object, english!("xml.subsystem-lacks", property));
        }
    }
    let content: Vec<Xml> = object
        .property("Content")
        .into_iter()
        .flat_map(Element::elements)
        .collect();
    for item in content
        .iter()
        .filter(|item| uuids::parse(item.value()).is_none())
    {
        check_subsystem_item(file, *item);
    }
    file.unique(
        Severity::Warning,
        "content",
        content.iter().map(|item| (*item, item.value())),
    );
    if let Some(flag) = object
        .property("UseOneCommand")
        .filter(|flag| flag.value() == "true" && content.len() != 1)
    {
        file.warning(flag, english!("xml.one-command"));
    }
}

/// An item of a subsystem's content must be `Type.Name`.
fn check_subsystem_item(file: &mut XmlFile, item: Xml) {
    let text = item.value();
    let Some((kind, _)) = text.split_once('.').filter(|(_, name)| !name.is_empty()) else {
        return file.error(item, english!("xml.wrong-reference", text));
    };
    if layout::type_named(kind).is_some() {
        return;
    }
    let message = match layout::type_in(kind) {
        Some(meant) => english!("xml.plural", text, meant = meant.name),
        None => english!("xml.no-leading-type", text),
    };
    file.unknown(item, message);
}
