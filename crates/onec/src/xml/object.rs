//! The descriptor of any object: identifiers, properties and children, and what each kind of object
//! adds.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use harness_core::model::finding::Severity;
use harness_core::model::messages::english;
use harness_core::model::path;

use super::element::{Element, Xml, lists, look_up};
use super::file::XmlFile;
use super::vocabulary::{CHILDREN, CONTEXTS, FIELDS, NESTED, OWN_PROPERTIES, RESERVED, VALUES};
use super::{composition, configuration, handlers, reach, uuids};
use crate::bsl::name;
use crate::layout;

const MAX_NAME_LETTERS: usize = 80;

/// [`VALUES`] by property, since every property of every attribute is looked up.
static VALUES_OF: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    VALUES
        .iter()
        .flat_map(|(names, values)| names.split_ascii_whitespace().map(|name| (name, *values)))
        .collect()
});

pub fn check(file: &mut XmlFile, root: Xml) {
    let mut objects = root.elements();
    let Some(object) = objects.next() else {
        return file.error(root, english!("xml.no-object"));
    };
    if let Some(extra) = objects.next() {
        file.error(extra, english!("xml.two-objects"));
    }
    uuids::collect(file, object);
    check_identity(file, object, object.property("Name"));
    check_description(file, object);
    if layout::type_named(object.name()).is_some() {
        file.checked.needs_root = !lists(composition::OUTSIDE_EDT, object.name());
        check_foreign_properties(file, object);
    }
    match object.name() {
        "Configuration" => return configuration::check(file, object),
        "ExternalDataProcessor" | "ExternalReport" => configuration::external(file, object),
        "Subsystem" => configuration::subsystem(file, object),
        "Form" | "CommonForm" => composition::form_body(file, object),
        _ if object.is_adopted() => {}
        "EventSubscription" => handlers::of_object(file, object, "Handler"),
        "ScheduledJob" => handlers::of_object(file, object, "MethodName"),
        "CommonModule"
            if !CONTEXTS
                .iter()
                .any(|context| object.setting(context) == "true") =>
        {
            file.warning(object, english!("xml.no-context"));
        }
        kind if kind.ends_with("Register") => check_register(file, object),
        _ => {}
    }
    check_children(file, object);
    check_defaults(file, object);
    composition::of_object(file, object);
}

/// EDT leaves out what is default and checks the rest as it opens a project, so only identity is
/// judged here.
pub fn check_edt(file: &mut XmlFile, object: Xml) {
    uuids::collect(file, object);
    check_identity(file, object, object.child("name"));
    if let Some(name) = object.child("name") {
        check_identifier(file, name);
    }
    for kind in [
        "attributes",
        "tabularSections",
        "forms",
        "templates",
        "commands",
        "enumValues",
    ] {
        let names = object.all(kind).filter_map(|child| child.child("name"));
        file.unique(
            Severity::Error,
            "name",
            names.map(|name| (name, name.value())),
        );
    }
    file.add_gap(super::STRUCT.scope, "edt_properties", String::new());
    file.checked.needs_root = layout::type_named(object.name()).is_some();
    composition::of_edt(file, object);
}

/// Checks that the file holds the object that its path promises.
fn check_identity(file: &mut XmlFile, object: Xml, name: Option<Xml>) {
    let Some(dump) = file.dump.filter(|dump| dump.root_file() != file.path) else {
        return;
    };
    if !reach::is_descriptor(dump, file.path) {
        return;
    }
    let own = reach::own_folder(file.path);
    let folder = path::file_name(path::parent(own));
    let stem = path::file_name(own);
    let nested = NESTED
        .iter()
        .find(|(_, known)| *known == folder)
        .map(|(kind, _)| *kind);
    let kind = nested.or(layout::type_in(folder).map(|known| known.name));
    if let Some(kind) = kind.filter(|kind| *kind != object.name()) {
        file.error(
            object,
            english!("xml.wrong-folder", folder, kind, found = object.name()),
        );
    }
    if let Some(name) =
        name.filter(|name| is_identifier(name.value()) && !name::same(name.value(), stem))
    {
        file.error(
            name,
            english!("xml.wrong-file-name", name = name.value(), stem),
        );
    }
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c == '_' || c.is_alphanumeric())
}

fn check_identifier(file: &mut XmlFile, name: Xml) {
    if !is_identifier(name.value()) {
        file.error(name, english!("xml.wrong-name", name = name.value()));
    } else if name.value().chars().count() > MAX_NAME_LETTERS {
        file.warning(
            name,
            english!(
                "xml.long-name",
                name = name.value(),
                limit = MAX_NAME_LETTERS
            ),
        );
    }
}

/// Checks what an object and its inline children have in common: a uuid, a name and properties.
fn check_description(file: &mut XmlFile, object: Xml) {
    if !object.has_attribute("uuid") {
        file.error(
            object,
            english!(
                "xml.no-uuid",
                kind = object.name(),
                name = object.setting("Name")
            ),
        );
    }
    match object.property("Name") {
        Some(name) => check_identifier(file, name),
        None => file.error(object, english!("xml.no-name", tag = object.name())),
    }
    for property in object.inside("Properties") {
        if let Some(values) = VALUES_OF.get(property.name()) {
            file.one_of(property, values);
        }
    }
    // An adopted object may be tied to its base by name alone.
    let base = object.property("ExtendedConfigurationObject");
    if let Some(base) =
        base.filter(|base| !base.value().is_empty() && uuids::parse(base.value()).is_none())
    {
        file.error(base, english!("xml.not-a-uuid", text = base.value()));
    }
}

fn check_foreign_properties(file: &mut XmlFile, object: Xml) {
    for property in object.inside("Properties") {
        if look_up(OWN_PROPERTIES, property.name())
            .is_some_and(|kinds| !lists(kinds, object.name()))
        {
            file.unknown(
                property,
                english!(
                    "xml.no-property",
                    kind = object.name(),
                    property = property.name()
                ),
            );
        }
    }
}

/// The depth of the recursion is that of the file, which the parser bounds.
fn check_children(file: &mut XmlFile, parent: Xml) {
    let allowed = look_up(CHILDREN, parent.name());
    let mut by_kind: BTreeMap<&str, Vec<(Xml, &str)>> = BTreeMap::new();
    for child in parent.inside("ChildObjects") {
        let kind = child.name();
        if allowed.is_some_and(|allowed| !lists(allowed, kind)) {
            file.unknown(
                child,
                english!("xml.wrong-child", parent = parent.name(), kind),
            );
            continue;
        }
        if child.first_element_child().is_none() && look_up(NESTED, kind).is_some() {
            check_identifier(file, child);
        } else {
            check_description(file, child);
            check_children(file, child);
        }
        let is_field = lists(FIELDS, kind);
        if is_field && !child.is_adopted() {
            check_field(file, parent, child);
        }
        let name = child.property("Name").unwrap_or(child);
        let kind = if is_field || kind == "TabularSection" {
            "Attribute"
        } else {
            kind
        };
        by_kind.entry(kind).or_default().push((name, name.value()));
    }
    for names in by_kind.into_values() {
        file.unique(Severity::Error, "name", names);
    }
}

fn check_field(file: &mut XmlFile, parent: Xml, field: Xml) {
    let Some(name) = field.property("Name") else {
        return;
    };
    // An empty `<Type/>` is an arbitrary type, and a recalculation's dimension takes its
    // register's.
    if field.property("Type").is_none() && parent.name() != "Recalculation" {
        file.error(
            field,
            english!("xml.no-type", kind = field.name(), name = name.value()),
        );
    }
    let reserved = look_up(RESERVED, parent.name()).unwrap_or_default();
    if reserved
        .split(' ')
        .any(|standard| name::same(standard, name.value()))
    {
        file.warning(name, english!("xml.standard-name", name = name.value()));
    }
}

fn check_register(file: &mut XmlFile, object: Xml) {
    if !object
        .inside("ChildObjects")
        .any(|child| lists(FIELDS, child.name()))
    {
        file.warning(object, english!("xml.empty-register"));
    }
    if object.name() != "InformationRegister"
        || object.setting("WriteMode") == "RecorderSubordinate"
    {
        composition::recorder(file, object);
    }
}

/// A default form or a main schema of the object's own must be one of its children.
fn check_defaults(file: &mut XmlFile, object: Xml) {
    for property in object
        .inside("Properties")
        .filter(|property| property.name().ends_with("Form") || property.name().ends_with("Schema"))
    {
        let [kind, owner, part, wanted] = property.value().split('.').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let is_own = kind == object.name() && name::same(owner, object.setting("Name"));
        if is_own && !has_child(object, part, wanted) {
            file.error(
                property,
                english!("xml.not-a-child", property = property.name(), part, wanted),
            );
        }
    }
}

fn has_child(object: Xml, kind: &str, wanted: &str) -> bool {
    object.inside("ChildObjects").any(|child| {
        child.name() == kind && name::same(child.property("Name").unwrap_or(child).value(), wanted)
    })
}
