//! Changing a JSON file that a person keeps. Serialising afresh would drop their comments and respell their numbers.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstRootNode};
use jsonc_parser::errors::ParseError;
use serde_json::{Value, json};

/// The value in the text, which may open with a BOM. A blank text is an empty object.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    match text.trim_start_matches('\u{feff}') {
        blank if blank.trim().is_empty() => Ok(json!({})),
        json => serde_json::from_str(json),
    }
}

pub fn parse_with_comments(text: &str) -> Result<Value, ParseError> {
    Ok(tree(text)?.to_serde_value().unwrap_or_else(|| json!({})))
}

fn tree(text: &str) -> Result<CstRootNode, ParseError> {
    CstRootNode::parse(text.trim_start_matches('\u{feff}'), &ParseOptions::default())
}

/// The text, which reads as `old`, with only those parts written anew that differ in `new`.
pub fn rewrite(text: &str, old: &Value, new: &Value) -> String {
    let Some(root) = tree(text).ok().filter(|_| old != new) else { return text.to_owned() };
    if root.value().and_then(|node| edit(&node, old, new)).is_none() {
        root.set_value(input(new));
    }
    let bom = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    format!("{bom}{root}")
}

/// `None` if the node has to be replaced as a whole.
fn edit(node: &CstNode, old: &Value, new: &Value) -> Option<()> {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(old), Value::Object(new))
            if !new.is_empty() || node.children().iter().any(CstNode::is_comment) =>
        {
            let (object, properties) = (node.as_object()?, node.as_object()?.properties());
            for (key, was) in old {
                // Of two fields with one name, readers take the last.
                let property =
                    properties.iter().rfind(|property| property.decoded_name().as_ref() == Some(key))?;
                match new.get(key) {
                    None => property.clone().remove(),
                    Some(value) if edit(&property.value()?, was, value).is_none() => {
                        property.set_value(input(value))
                    }
                    Some(_) => {}
                }
            }
            for (key, value) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
                object.append(key, input(value));
            }
        }
        (Value::Array(old), Value::Array(new)) if !new.is_empty() => edit_list(&node.as_array()?, old, new),
        _ => return None,
    }
    Some(())
}

fn edit_list(list: &CstArray, old: &[Value], new: &[Value]) {
    let mut next = 0;
    for (element, was) in list.elements().into_iter().zip(old) {
        let successor =
            new.get(next).filter(|value| *value == was || !old.contains(value) && !new.contains(was));
        match successor.and_then(|value| edit(&element, was, value)) {
            Some(()) => next += 1,
            None => element.remove(),
        }
    }
    for value in &new[next..] {
        list.append(input(value));
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Changing `before` to the value of `after` gives the text of `after`, and the other way round.
    #[track_caller]
    fn check(before: &str, after: &str) {
        let (old, new) = (parse_with_comments(before).unwrap(), parse_with_comments(after).unwrap());
        assert_eq!(rewrite(before, &old, &new), after);
        assert_eq!(rewrite(after, &new, &old), before);
    }

    #[test]
    fn what_is_new_takes_the_layout_of_the_file() {
        check("{}\n", "{\n  \"a\": [1]\n}\n");
        check("\u{feff}{\r\n\t\"z\": 1\r\n}", "\u{feff}{\r\n\t\"z\": 1,\r\n\t\"a\": [2]\r\n}");
    }

    #[test]
    fn what_is_old_keeps_its_spelling_and_its_comments() {
        check("{\n  // Why\n  \"n\" : 1.50\n}", "{\n  // Why\n  \"n\" : 1.50,\n  \"t\": true\n}");
        check(r#"{"a": [0], "a": [1e3, "\u044f"]}"#, r#"{"a": [0], "a": [1e3, "\u044f", 2]}"#);
    }

    #[test]
    fn a_blank_file_is_an_empty_object() {
        assert_eq!(rewrite("", &parse("").unwrap(), &json!({ "a": 1 })), "{\n  \"a\": 1\n}\n");
    }
}
