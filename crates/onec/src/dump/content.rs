//! Reads the elements of metadata in both Designer's and EDT's spelling: properties, typed fields
//! and query texts.

use roxmltree::{Document, Node};

use super::document::line_of;
use crate::code::metadata::MetadataField;

const DIMENSIONS: &[&str] = &["Dimension", "dimensions"];
const FIELDS: &[&str] = &["Attribute", "Resource", "attributes", "resources"];
const TABLES: &[&str] = &["TabularSection", "tabularSections"];
const QUERIES: [&str; 3] = ["query", "QueryText", "queryText"];

pub fn is(node: &Node, tags: &[&str]) -> bool {
    tags.contains(&node.tag_name().name())
}

/// The property with one of these tags. Designer keeps an object's properties one level down, in
/// `Properties`.
pub fn property<'a, 'x>(node: Node<'a, 'x>, tags: &[&str]) -> Option<Node<'a, 'x>> {
    let holder = node
        .children()
        .find(|child| is(child, &["Properties"]))
        .unwrap_or(node);
    holder.children().find(|child| is(child, tags))
}

pub fn has_property(node: Node, tags: &[&str], value: &str) -> bool {
    property(node, tags).is_some_and(|property| property.text() == Some(value))
}

pub fn name_of(node: Node) -> Option<String> {
    node.attribute("name")
        .or_else(|| property(node, &["Name", "name"])?.text())
        .map(str::to_owned)
}

/// The types of an attribute, without their namespaces.
pub fn types_of(node: Node) -> Option<Vec<String>> {
    let types = property(node, &["Type", "type", "valueType"])?
        .children()
        .filter(|child| is(child, &["Type", "TypeSet", "types"]))
        .filter_map(|child| child.text())
        .map(|name| without_namespace(name).to_owned());
    Some(types.collect())
}

pub fn without_namespace(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}

/// The typed fields of an object or a form.
pub fn fields(document: &Document) -> Vec<MetadataField> {
    document
        .descendants()
        .filter(|node| is(node, FIELDS) || is(node, DIMENSIONS))
        .filter_map(field)
        .collect()
}

fn field(node: Node) -> Option<MetadataField> {
    let table = node.ancestors().find(|above| is(above, TABLES));
    Some(MetadataField {
        table: table.and_then(name_of).unwrap_or_default(),
        name: name_of(node)?,
        is_dimension: is(&node, DIMENSIONS),
        is_only_for_items: table.is_none() && is_only_for_items(node),
        types: types_of(node)?,
    })
}

/// EDT leaves out a property that has its default value.
fn is_only_for_items(attribute: Node) -> bool {
    let Some(catalog) = attribute.ancestors().find(|above| is(above, &["Catalog"])) else {
        return false;
    };
    has_property(catalog, &["Hierarchical", "hierarchical"], "true")
        && !has_property(
            catalog,
            &["HierarchyType", "hierarchyType"],
            "HierarchyOfItems",
        )
        && property(attribute, &["Use", "use"]).is_none_or(|usage| usage.text() == Some("ForItem"))
}

/// Whether the file may hold a query. This test is far cheaper than parsing.
pub fn may_hold_queries(bytes: &[u8]) -> bool {
    QUERIES
        .iter()
        .any(|tag| memchr::memmem::find(bytes, format!("{tag}>").as_bytes()).is_some())
}

/// The text of each query, with the line at which it starts.
pub fn queries<'a>(document: &'a Document) -> impl Iterator<Item = (usize, &'a str)> {
    document
        .descendants()
        .filter(|node| is(node, &QUERIES) && !is_switched_off(node))
        .filter_map(|node| node.first_child())
        .filter_map(|text| Some((line_of(text), text.text()?)))
}

/// A dynamic list keeps the text of its custom query after that query is switched off.
fn is_switched_off(query: &Node) -> bool {
    query
        .parent()
        .is_some_and(|list| has_property(list, &["ManualQuery"], "false"))
}

/// Whether a common module's methods are called without its name.
pub fn is_global(descriptor: &[u8]) -> bool {
    ["<Global>true<", "<global>true<"]
        .iter()
        .any(|mark| memchr::memmem::find(descriptor, mark.as_bytes()).is_some())
}
