//! A managed form: ids, companions, and the attributes, commands and methods that its items name.

use std::collections::HashSet;

use harness_core::model::finding::Severity::{Error, Warning};
use harness_core::model::messages::english;

use super::element::{Element, Xml, lists, look_up};
use super::file::XmlFile;
use super::handlers;
use super::vocabulary::OTHER_TYPES;
use crate::bsl::name::Name;

/// An extension numbers what it adds from here, clear of the main configuration's ids.
const FIRST_EXTENSION_ID: i64 = 1_000_000;

/// The formats before this one were written by platforms that had no companions yet.
const COMPANIONS_SINCE: (u32, u32) = (2, 0);

const COMPANIONS: &[(&str, &str)] = &[
    (
        "InputField CheckBoxField RadioButtonField LabelField PictureField CalendarField LabelDecoration \
         PictureDecoration",
        "ContextMenu ExtendedTooltip",
    ),
    ("UsualGroup Pages Page Button", "ExtendedTooltip"),
    (
        "Table",
        "ContextMenu AutoCommandBar SearchStringAddition ViewStatusAddition SearchControlAddition",
    ),
];

pub fn check(file: &mut XmlFile, form: Xml) {
    // An adopted form carries a copy of the form that it extends, which repeats every id.
    let base = form.child("BaseForm");
    let is_adopted = base.is_some();
    let items: Vec<Xml> = form
        .elements()
        .filter(|part| lists("AutoCommandBar ChildItems", part.name()))
        .flat_map(|part| part.descendants())
        .filter(|node| node.has_attribute("id"))
        .collect();
    let attributes: Vec<Xml> = form
        .inside("Attributes")
        .filter(|node| node.name() == "Attribute")
        .collect();
    let commands: Vec<Xml> = form.inside("Commands").collect();

    if let Some(bar) = form.child("AutoCommandBar")
        && bar.attribute("id") != Some("-1")
    {
        file.error(bar, english!("xml.command-bar"));
    }
    check_unique_ids(file, "item", &items);
    let attribute_names = check_unique_ids(file, "attribute", &attributes);
    let command_names = check_unique_ids(file, "command", &commands);
    check_columns(file, &attributes);
    check_one_main_attribute(file, &attributes);
    check_companions(file, &items);

    let inherited: HashSet<Name> = base
        .iter()
        .flat_map(|base| base.descendants())
        .map(|node| Name(name_of(node)))
        .collect();
    for item in &items {
        if !inherited.contains(&Name(name_of(*item))) {
            check_references(file, *item, &attribute_names, &command_names, is_adopted);
        }
    }
    if is_adopted {
        for node in attributes.iter().chain(&commands) {
            if !inherited.contains(&Name(name_of(*node))) {
                check_extension_id(file, *node);
            }
        }
    }
    for node in attributes
        .iter()
        .flat_map(|attribute| attribute.descendants())
    {
        check_value_type(file, node);
    }

    let events = form
        .elements()
        .filter(|part| Some(*part) != base)
        .flat_map(|part| part.descendants())
        .filter(|node| is_event(*node));
    let events = check_bindings(file, events, is_adopted);
    let actions = commands.iter().flat_map(|command| command.all("Action"));
    let actions = check_bindings(file, actions, is_adopted);
    handlers::of_form(file, &events, &actions);
}

fn check_columns(file: &mut XmlFile, attributes: &[Xml]) {
    for columns in attributes
        .iter()
        .flat_map(|attribute| attribute.all("Columns"))
    {
        for table in columns.all("AdditionalColumns").chain([columns]) {
            check_unique_ids(file, "column", &table.all("Column").collect::<Vec<_>>());
        }
    }
}

fn check_one_main_attribute(file: &mut XmlFile, attributes: &[Xml]) {
    let main = attributes
        .iter()
        .filter(|attribute| attribute.get("MainAttribute") == "true");
    for extra in main.skip(1) {
        file.error(*extra, english!("xml.second-main", name = name_of(*extra)));
    }
}

fn is_event(node: Xml) -> bool {
    node.name() == "Event"
        && node
            .parent()
            .is_some_and(|parent| parent.name() == "Events")
}

/// EDT keeps the same facts in child elements.
pub fn check_edt(file: &mut XmlFile, form: Xml) {
    for (tag, what) in [
        ("attributes", "attribute id"),
        ("formCommands", "command id"),
    ] {
        file.unique(
            Error,
            what,
            form.all(tag)
                .filter_map(|node| node.child("id"))
                .map(|id| (id, id.value())),
        );
    }
    file.add_gap(super::STRUCT.scope, "edt_properties", String::new());
    // An adopted form's plain handlers are in the main configuration's module.
    let is_adopted = file
        .tree
        .list(harness_core::model::path::parent(file.path))
        .iter()
        .any(|entry| entry.name == "BaseForm");
    if !is_adopted {
        check_edt_data_paths(file, form);
        check_edt_items(file, form);
    }
    let events = edt_method_names(form, "handlers", is_adopted);
    let actions = edt_method_names(form, "handler", is_adopted);
    handlers::of_form(file, &events, &actions);
}

/// The `name` of each element with this tag whose method belongs in this form's module.
fn edt_method_names<'a>(form: Xml<'a>, tag: &str, is_adopted: bool) -> Vec<Xml<'a>> {
    form.descendants()
        .filter(|node| node.name() == tag)
        .filter(|handler| !is_adopted || handler.child("callType").is_some())
        .filter_map(|handler| handler.child("name"))
        .collect()
}

/// Each item has an id of its own, and a button's command is there.
fn check_edt_items(file: &mut XmlFile, form: Xml) {
    const TAGS: &str = "items autoCommandBar contextMenu extendedTooltip searchStringAddition \
                        viewStatusAddition searchControlAddition";
    let items: Vec<Xml> = form
        .descendants()
        .filter(|node| lists(TAGS, node.name()) && node.child("name").is_some())
        .collect();
    let ids = items.iter().filter_map(|item| item.child("id"));
    // Released configurations have repeated ids in this format, so EDT must tolerate them.
    file.unique(Warning, "item id", ids.map(|id| (id, id.value())));
    let commands: HashSet<Name> = form
        .all("formCommands")
        .map(|command| Name(command.get("name")))
        .collect();
    for item in items {
        if item.child("id").is_none() {
            file.warning(item, english!("xml.no-id", item = item.get("name")));
        }
        if let Some(node) = item.child("commandName")
            && let Some(name) = node.value().strip_prefix("Form.Command.")
            && !commands.contains(&Name(name))
        {
            let item = item.get("name");
            file.error(
                node,
                english!("xml.form-lacks", item, what = "command", name),
            );
        }
    }
}

fn check_edt_data_paths(file: &mut XmlFile, form: Xml) {
    let attributes = form
        .all("attributes")
        .map(|attribute| Name(attribute.get("name")))
        .collect();
    for item in form.descendants().filter(|node| node.name() == "items") {
        if let Some(path) = item
            .child("dataPath")
            .and_then(|path| path.child("segments"))
            && let Some(root) = missing_root(path.value(), &attributes)
        {
            let item = item.get("name");
            file.error(
                path,
                english!("xml.form-lacks", item, what = "attribute", name = root),
            );
        }
    }
}

/// The platform itself writes `Items.Table.CurrentData`, `~Lost.Field` and paths of bare ids.
fn missing_root<'a>(path: &'a str, attributes: &HashSet<Name>) -> Option<&'a str> {
    let root = path.split(['.', '[']).next()?;
    let is_missing = super::object::is_identifier(root)
        && !lists("Items Элементы", root)
        && !attributes.contains(&Name(root));
    is_missing.then_some(root)
}

fn name_of<'a>(node: Xml<'a>) -> &'a str {
    node.attribute("name").unwrap_or_default()
}

/// Reports repeated ids among the nodes, and returns the nodes' names. Items, attributes, commands
/// and each table's columns are numbered separately.
fn check_unique_ids<'a>(file: &mut XmlFile, what: &str, nodes: &[Xml<'a>]) -> HashSet<Name<'a>> {
    let ids = nodes
        .iter()
        .filter_map(|node| Some((*node, node.attribute("id")?)));
    file.unique(Error, &format!("{what} id"), ids);
    nodes.iter().map(|node| Name(name_of(*node))).collect()
}

/// Old compatibility modes have no tooltips or additions, so a form that has none of a kind gets
/// one warning.
fn check_companions(file: &mut XmlFile, items: &[Xml]) {
    if file.format < COMPANIONS_SINCE {
        return;
    }
    let present: HashSet<&str> = items.iter().map(|item| item.name()).collect();
    let mut warned = HashSet::new();
    for item in items {
        for companion in look_up(COMPANIONS, item.name())
            .unwrap_or_default()
            .split_ascii_whitespace()
            .filter(|tag| item.child(tag).is_none())
        {
            let message = english!(
                "xml.no-companion",
                kind = item.name(),
                name = name_of(*item),
                companion
            );
            if present.contains(companion) {
                file.error(*item, message);
            } else if warned.insert(companion) {
                file.warning(*item, message);
            }
        }
    }
}

fn check_references(
    file: &mut XmlFile,
    item: Xml,
    attributes: &HashSet<Name>,
    commands: &HashSet<Name>,
    adopted: bool,
) {
    if let Some(path) = item.child("DataPath")
        && let Some(root) = missing_root(path.value(), attributes)
    {
        report_missing(file, item, path, ("attribute", root), adopted);
    }
    if let Some(node) = item.child("CommandName")
        && let Some(command) = node.value().strip_prefix("Form.Command.")
        && !commands.contains(&Name(command))
    {
        report_missing(file, item, node, ("command", command), adopted);
    }
}

/// In an adopted form this is only a warning, since the main configuration's form may have the
/// name.
fn report_missing(
    file: &mut XmlFile,
    item: Xml,
    node: Xml,
    (what, name): (&str, &str),
    adopted: bool,
) {
    let item = name_of(item);
    if adopted {
        file.warning(node, english!("xml.not-adopted", item, what, name));
    } else {
        file.error(node, english!("xml.form-lacks", item, what, name));
    }
}

fn check_extension_id(file: &mut XmlFile, node: Xml) {
    if node
        .attribute("id")
        .and_then(|id| id.parse::<i64>().ok())
        .is_some_and(|id| id < FIRST_EXTENSION_ID)
    {
        file.warning(
            node,
            english!(
                "xml.low-id",
                name = name_of(node),
                least = FIRST_EXTENSION_ID
            ),
        );
    }
}

fn check_value_type(file: &mut XmlFile, node: Xml) {
    if node.name() != "Type" {
        return;
    }
    let type_name = node.value().strip_prefix("cfg:");
    let Some((kind, _)) = type_name.and_then(|name| name.split_once('.')) else {
        return;
    };
    if !lists(OTHER_TYPES, kind)
        && !kind.starts_with("ExternalDataSource")
        && super::owner_of_type(kind).is_none()
    {
        file.warning(node, english!("xml.unknown-type", name = node.value()));
    }
}

/// Checks events or actions, and returns those whose method belongs in this form's module.
fn check_bindings<'a>(
    file: &mut XmlFile,
    nodes: impl Iterator<Item = Xml<'a>>,
    adopted: bool,
) -> Vec<Xml<'a>> {
    let mut own = Vec::new();
    for node in nodes {
        let call_type = node.attribute("callType");
        if let Some(call) = call_type
            && !lists("Before After Override", call)
        {
            file.unknown(node, english!("xml.call-type", call));
        }
        if node.value().is_empty() {
            file.error(node, english!("xml.no-method", tag = node.name()));
        }
        if !adopted || call_type.is_some() {
            own.push(node);
        }
    }
    own
}
