//! A spreadsheet template: every index must point into its palette, and every row lie within the
//! height.

use std::collections::{HashMap, HashSet};

use harness_core::model::messages::english;

use super::element::{Element, Xml, lists};
use super::file::XmlFile;

/// The tags that hold an index, the palette that it points into, and the number of the palette's
/// first entry.
const INDEXES: [(&str, &str, i64); 4] = [
    ("f formatIndex defaultFormatIndex", "format", 1),
    ("font", "font", 0),
    (
        "border leftBorder topBorder rightBorder bottomBorder drawingBorder",
        "line",
        0,
    ),
    ("pictureIndex", "picture", 1),
];

fn number(node: Xml) -> Option<i64> {
    node.value().parse().ok()
}

fn number_in(node: Xml, tag: &'static str) -> Option<i64> {
    number(node.child(tag)?)
}

pub fn check(file: &mut XmlFile, document: Xml) {
    check_indexes(file, document);
    check_columns(file, document);
    if let Some(height) = number_in(document, "height") {
        check_height(file, document, height);
    }
}

fn areas<'a>(document: Xml<'a>) -> impl Iterator<Item = Xml<'a>> {
    document
        .all("namedItem")
        .filter_map(|item| item.child("area"))
}

fn rows<'a>(document: Xml<'a>) -> impl Iterator<Item = Xml<'a>> {
    document
        .all("rowsItem")
        .filter_map(|item| item.child("row"))
}

fn last_merged_row(merge: Xml) -> Option<i64> {
    let top = number_in(merge, "r")?;
    Some(top.saturating_add(number_in(merge, "h").unwrap_or(0)))
}

fn check_columns(file: &mut XmlFile, document: Xml) {
    let sets: HashMap<&str, Option<i64>> = document
        .all("columns")
        .map(|set| (set.get("id"), number_in(set, "size")))
        .collect();
    for id in rows(document)
        .chain(areas(document))
        .chain(document.all("merge"))
        .filter_map(|node| node.child("columnsID"))
    {
        if !id.value().is_empty() && !sets.contains_key(id.value()) {
            file.error(id, english!("xml.no-columns", id = id.value()));
        }
    }
    for row in rows(document) {
        let Some(Some(size)) = sets.get(row.get("columnsID")) else {
            continue;
        };
        if let Some(column) = row
            .all("c")
            .filter_map(|cell| cell.child("i"))
            .find(|node| number(*node) >= Some(*size))
        {
            file.warning(
                column,
                english!("xml.no-column", column = column.value(), size),
            );
        }
    }
}

fn check_height(file: &mut XmlFile, document: Xml, height: i64) {
    // The platform keeps rows without cells below the height.
    let filled = document
        .all("rowsItem")
        .filter(|item| item.inside("row").any(|node| node.name() == "c"));
    let last_rows = filled
        .map(|row| (row, "row", number_in(row, "index")))
        .chain(areas(document).map(|area| (area, "area", number_in(area, "endRow"))))
        .chain(
            document
                .all("merge")
                .map(|merge| (merge, "merge", last_merged_row(merge))),
        );
    // One wrong height would otherwise be reported for every row below it.
    let mut reported = HashSet::new();
    for (node, what, last) in last_rows {
        if last >= Some(height) && reported.insert(what) {
            file.warning(node, english!("xml.below-height", what, height));
        }
    }
    if let Some(rows) = document
        .child("vgRows")
        .filter(|rows| number(*rows) > Some(height))
    {
        file.warning(rows, english!("xml.rows-over-height", height));
    }
}

fn check_indexes(file: &mut XmlFile, document: Xml) {
    let sizes = INDEXES.map(|(_, palette, _)| document.all(palette).count() as i64);
    // A drawing may hold a chart or a whole document, with palettes of its own.
    let drawings = document.all("drawing").flat_map(Element::elements);
    let others = document
        .elements()
        .filter(|node| node.name() != "drawing")
        .flat_map(|node| node.descendants());
    for (node, index) in others
        .chain(drawings)
        .filter(Xml::is_element)
        .filter_map(|node| Some((node, number(node)?)))
    {
        let Some(row) = INDEXES
            .iter()
            .position(|(tags, ..)| lists(tags, node.name()))
        else {
            continue;
        };
        let (_, palette, first) = INDEXES[row];
        let size = sizes[row];
        if index >= first + size {
            file.error(node, english!("xml.no-index", palette, index, size, first));
        }
    }
}
