//! TOML and JSON as one kind of tree that remembers positions, so that one reader serves both.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::{RawValue, Value};
use toml::de::{DeTable, DeValue};

/// No setting lies deeper, and the limit bounds the recursion.
const MAX_DEPTH: usize = 6;

pub struct Node {
    /// The offset in the file.
    pub at: usize,
    pub value: NodeValue,
}

pub enum NodeValue {
    Text(String),
    /// A number, a boolean or a date, as it is spelled.
    Bare(String),
    List(Vec<Node>),
    Table(Vec<(String, Node)>),
}

/// Why a file cannot be read at all.
pub struct UnreadableFile {
    pub line: usize,
    pub cause: String,
}

pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
}

pub fn from_toml(text: &str) -> Result<Node, UnreadableFile> {
    let table = DeTable::parse(text).map_err(|error| UnreadableFile {
        line: line_at(text, error.span().map_or(0, |span| span.start)),
        cause: error.message().to_owned(),
    })?;
    Ok(toml_node(0, DeValue::Table(table.into_inner()), 0))
}

fn toml_node(at: usize, value: DeValue, depth: usize) -> Node {
    let value = match value {
        DeValue::String(text) => NodeValue::Text(text.into_owned()),
        DeValue::Integer(number) => NodeValue::Bare(
            i64::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |number| number.to_string()),
        ),
        DeValue::Float(number) => NodeValue::Bare(number.to_string()),
        DeValue::Boolean(flag) => NodeValue::Bare(flag.to_string()),
        DeValue::Datetime(time) => NodeValue::Bare(time.to_string()),
        _ if depth == MAX_DEPTH => NodeValue::List(Vec::new()),
        DeValue::Array(items) => NodeValue::List(
            items
                .into_iter()
                .map(|item| toml_node(item.span().start, item.into_inner(), depth + 1))
                .collect(),
        ),
        DeValue::Table(table) => NodeValue::Table(
            table
                .into_iter()
                .map(|(key, value)| {
                    let node = toml_node(key.span().start, value.into_inner(), depth + 1);
                    (key.into_inner().into_owned(), node)
                })
                .collect(),
        ),
    };
    Node { at, value }
}

/// Leaves out nulls, which mean unset, and keys that open with `//`, which are comments.
pub fn from_json(text: &str) -> Result<Node, UnreadableFile> {
    // The full parser has the better word for a fault, such as "trailing comma".
    let raw = serde_json::from_str(text).map_err(|error| {
        let error = serde_json::from_str::<Value>(text).err().unwrap_or(error);
        broken_json(1, &error)
    })?;
    json_node(text, raw, 0)
}

fn broken_json(first_line: usize, error: &serde_json::Error) -> UnreadableFile {
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause);
    UnreadableFile {
        line: first_line + error.line().saturating_sub(1),
        cause: cause.to_owned(),
    }
}

fn json_node(text: &str, raw: &RawValue, depth: usize) -> Result<Node, UnreadableFile> {
    let json = raw.get();
    // serde_json has no spans, but a raw value is a slice of the file.
    let at = json.as_ptr().addr() - text.as_ptr().addr();

    let value = match json.as_bytes().first() {
        Some(b'"') => NodeValue::Text(parse_part(json, text, at)?),
        Some(b'[' | b'{') if depth == MAX_DEPTH => NodeValue::List(Vec::new()),
        Some(b'[') => {
            let items: Vec<&RawValue> = parse_part(json, text, at)?;
            let nodes = items
                .into_iter()
                .filter(|item| is_set(item))
                .map(|item| json_node(text, item, depth + 1));
            NodeValue::List(nodes.collect::<Result<_, _>>()?)
        }
        Some(b'{') => {
            let table: BTreeMap<String, &RawValue> = parse_part(json, text, at)?;
            let entries = table
                .into_iter()
                .filter(|(key, value)| !key.starts_with("//") && is_set(value));
            let nodes = entries.map(|(key, value)| Ok((key, json_node(text, value, depth + 1)?)));
            NodeValue::Table(nodes.collect::<Result<_, _>>()?)
        }
        _ => NodeValue::Bare(json.to_owned()),
    };
    Ok(Node { at, value })
}

/// Parses `json`, the part of the file's `text` that starts at offset `at`.
fn parse_part<'a, T: Deserialize<'a>>(
    json: &'a str,
    text: &str,
    at: usize,
) -> Result<T, UnreadableFile> {
    serde_json::from_str(json).map_err(|error| broken_json(line_at(text, at), &error))
}

fn is_set(raw: &RawValue) -> bool {
    raw.get() != "null"
}
