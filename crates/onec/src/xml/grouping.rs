//! The groupings in a variant of a composition schema's settings, against the fields that they
//! select.

use harness_core::model::messages::english;

use super::element::{Element, Xml, lists};
use super::file::XmlFile;
use super::{EMPTY_SELECTION, NONAGGREGATE_FIELD};
use crate::bsl::name;

/// Fields that any grouping may select.
const FREE_FIELDS: [&str; 6] = [
    "СистемныеПоля",
    "SystemFields",
    "ПараметрыДанных",
    "DataParameters",
    "ПользовательскиеПоля",
    "UserFields",
];

pub fn check(file: &mut XmlFile, settings: Xml, resources: &[&str]) {
    for group in settings.descendants().filter(|node| is_group(*node)) {
        // The settings of a nested report belong to another schema.
        let is_own = group.ancestors().find(|above| above.name() == "settings") == Some(settings);
        if !is_own || !group.ancestors().all(is_used) {
            continue;
        }
        // A grouping may only hold others, or have a name by which a template draws it.
        let has_other_use = group.child("item").or(group.child("name")).is_some();
        if group.inside("selection").next().is_none() && !has_other_use {
            let message = english!("xml.empty-grouping");
            file.report(&EMPTY_SELECTION, EMPTY_SELECTION.severity, group, message);
        }
        check_selected_fields(file, group, resources);
    }
}

fn is_group(node: Xml) -> bool {
    node.kind() == "StructureItemGroup"
}

fn is_used(node: Xml) -> bool {
    node.get("use") != "false"
}

fn fields<'a>(group: Xml<'a>) -> impl Iterator<Item = &'a str> {
    group
        .inside("groupItems")
        .filter(|item| is_used(*item))
        .map(|item| item.get("field"))
}

fn check_selected_fields(file: &mut XmlFile, group: Xml, resources: &[&str]) {
    let grouped: Vec<&str> = group.ancestors().flat_map(fields).collect();
    // Detail records may select anything, and an automatic item, which has no field, may group by
    // anything.
    if fields(group).next().is_none() || grouped.contains(&"") {
        return;
    }
    let items = group
        .all("selection")
        .flat_map(|selection| selection.descendants());
    for item in items
        .filter(|item| lists("SelectedItemField", item.kind()) && item.ancestors().all(is_used))
    {
        let field = item.get("field");
        if !field.is_empty()
            && !grouped
                .iter()
                .chain(resources)
                .chain(&FREE_FIELDS)
                .any(|known| is_same_or_member(field, known))
        {
            let message = english!("xml.not-grouped", field);
            file.report(
                &NONAGGREGATE_FIELD,
                NONAGGREGATE_FIELD.severity,
                item,
                message,
            );
        }
    }
}

/// Whether `field` is `known` itself or lies below it, as `Товар.Код` lies below `Товар`.
fn is_same_or_member(field: &str, known: &str) -> bool {
    name::starts_with(field, known)
        && matches!(field.as_bytes().get(known.len()), None | Some(b'.'))
}
