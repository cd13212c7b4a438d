//! Changing a JSON file that a person keeps. Serialising afresh would drop their comments and
//! respell their numbers.

mod splice;
#[cfg(test)]
mod tests;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use jsonc_parser::errors::ParseError;
use serde_json::{Map, Value, json};

use self::splice::{JsonText, PathPart};

/// The value in the text, which may open with a BOM. A blank text is an empty object.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    match split_bom(text).1 {
        blank if blank.trim().is_empty() => Ok(json!({})),
        json => serde_json::from_str(json),
    }
}

pub fn parse_with_comments(text: &str) -> Result<Value, ParseError> {
    let root = CstRootNode::parse(split_bom(text).1, &ParseOptions::default())?;
    Ok(root.to_serde_value().unwrap_or_else(|| json!({})))
}

/// Whether the text holds only white space and comments.
pub fn is_blank(text: &str) -> bool {
    JsonText::parse(split_bom(text).1).is_some_and(|json| json.is_blank())
}

/// The text, which reads as `old`, with only those parts written anew that differ in `new`.
/// Adding a field or an item and taking it out again gives the same bytes back.
pub fn rewrite(text: &str, old: &Value, new: &Value) -> String {
    let (bom, body) = split_bom(text);
    let mut body = body.to_owned();
    match edit(&mut body, &[], old, new) {
        Some(()) => format!("{bom}{body}"),
        None => text.to_owned(),
    }
}

/// The text without its value: the blank text that [`rewrite`] was given.
pub fn without_value(text: &str) -> String {
    let (bom, body) = split_bom(text);
    match JsonText::parse(body).and_then(|json| json.without_value()) {
        Some(blank) => format!("{bom}{blank}"),
        None => text.to_owned(),
    }
}

fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches('\u{feff}').len())
}

fn edit(text: &mut String, path: &[PathPart], old: &Value, new: &Value) -> Option<()> {
    if old == new {
        return Some(());
    }
    let json = JsonText::parse(text)?;
    match (old, new) {
        _ if json.is_blank() => *text = json.with_value(new)?,
        (Value::Object(old), Value::Object(new)) => edit_object(text, path, old, new)?,
        (Value::Array(old), Value::Array(new)) => edit_list(text, path, old, new)?,
        _ => *text = json.replace(path, new)?,
    }
    Some(())
}

fn edit_object(
    text: &mut String,
    path: &[PathPart],
    old: &Map<String, Value>,
    new: &Map<String, Value>,
) -> Option<()> {
    for (key, was) in old {
        match new.get(key) {
            Some(value) => edit(text, &[path, &[PathPart::Key(key)]].concat(), was, value)?,
            None => *text = JsonText::parse(text)?.remove(path, PathPart::Key(key))?,
        }
    }
    for (key, value) in new {
        if !old.contains_key(key) {
            *text = JsonText::parse(text)?.append(path, Some(key), value)?;
        }
    }
    Some(())
}

fn edit_list(text: &mut String, path: &[PathPart], old: &[Value], new: &[Value]) -> Option<()> {
    let mut next = 0;
    for was in old {
        match new.get(next) {
            // An item that is in only one of the two lists is the other's edited form.
            Some(value) if value == was || (!old.contains(value) && !new.contains(was)) => {
                edit(text, &[path, &[PathPart::Index(next)]].concat(), was, value)?;
                next += 1;
            }
            _ => *text = JsonText::parse(text)?.remove(path, PathPart::Index(next))?,
        }
    }
    for value in &new[next..] {
        *text = JsonText::parse(text)?.append(path, None, value)?;
    }
    Some(())
}
