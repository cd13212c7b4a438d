//! Cuts a source text into its top-level items with no grammar: each starts with a word or a
//! decorator at the margin.

use std::collections::BTreeSet;

pub struct TopLevelItem<'a> {
    /// Counted from 0.
    pub first_row: usize,
    pub text: &'a str,
}

pub fn items_holding<'a>(text: &'a str, rows: &BTreeSet<usize>) -> Vec<TopLevelItem<'a>> {
    let mut items = Vec::new();
    let mut first_row = 0;
    let mut start = 0;
    let mut end = 0;
    for (row, line) in text.split_inclusive('\n').enumerate() {
        if line.starts_with(|first: char| first.is_alphabetic() || first == '@') {
            if rows.range(first_row..row).next().is_some() {
                let text = &text[start..end];
                items.push(TopLevelItem { first_row, text });
            }
            first_row = row;
            start = end;
        }
        end += line.len();
    }
    if rows.range(first_row..).next().is_some() {
        let text = &text[start..];
        items.push(TopLevelItem { first_row, text });
    }
    items
}
