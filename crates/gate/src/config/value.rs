//! Reads one value. An error says what the value must be.

use std::fmt;

use harness_core::model::path;
use harness_core::read::secrets::excerpt;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned};

use super::node::{Node, NodeValue};

const FLAGS: [(bool, [&str; 4]); 2] = [
    (true, ["true", "yes", "on", "1"]),
    (false, ["false", "no", "off", "0"]),
];

/// The value as a message shows it.
pub fn describe(node: &Node) -> String {
    match &node.value {
        NodeValue::Text(text) => format!("\"{}\"", excerpt(text, 60)),
        NodeValue::Bare(word) => excerpt(word, 60),
        NodeValue::List(_) => "a list".to_owned(),
        NodeValue::Table(_) => "a table".to_owned(),
    }
}

/// Quotes make no difference to a flag, a number or a choice, since a variable has none.
fn word(node: &Node) -> &str {
    match &node.value {
        NodeValue::Text(word) | NodeValue::Bare(word) => word.trim(),
        NodeValue::List(_) | NodeValue::Table(_) => "",
    }
}

pub fn flag(node: &Node) -> Result<bool, String> {
    let found = FLAGS.iter().find(|(_, words)| {
        words
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word(node)))
    });
    found
        .map(|(flag, _)| *flag)
        .ok_or_else(|| "true or false".to_owned())
}

pub fn number<T: TryFrom<u32>>(node: &Node) -> Result<T, String> {
    // Read as `u32` whatever the field's width, so that no sum or deadline can overflow.
    let digits = word(node).strip_suffix(".0").unwrap_or(word(node));
    let number = digits
        .parse::<u32>()
        .ok()
        .and_then(|number| number.try_into().ok());
    number.ok_or_else(|| format!("a whole number from 0 to {}", u32::MAX))
}

pub fn seconds(node: &Node) -> Result<u64, String> {
    number(node)
        .ok()
        .filter(|seconds| *seconds > 0)
        .ok_or_else(|| "a whole number of seconds, 1 or more".to_owned())
}

pub fn arch_level(node: &Node) -> Result<u8, String> {
    number(node)
        .ok()
        .filter(|level| (1..=3).contains(level))
        .ok_or_else(|| "1, 2 or 3".to_owned())
}

pub fn text(node: &Node) -> Result<String, String> {
    verbatim(node).map(|text| text.trim().to_owned())
}

/// The name of something built in, which is in lower case.
pub fn label(node: &Node) -> Result<String, String> {
    text(node).map(|text| text.to_lowercase())
}

/// Text with the spaces at its ends, which matter in a marker.
pub fn verbatim(node: &Node) -> Result<String, String> {
    match &node.value {
        NodeValue::Text(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
            Err("saved as UTF-8".to_owned())
        }
        NodeValue::Text(text) if text.trim().is_empty() => Err("text that is not empty".to_owned()),
        NodeValue::Text(text) => Ok(text.clone()),
        _ => Err("text in quotes".to_owned()),
    }
}

/// A variant of an enum, in any letter case.
pub fn choice<T: DeserializeOwned>(node: &Node) -> Result<T, String> {
    let Variants(names) = variant::<T>("").err().unwrap_or_default();
    let word = word(node).replace('_', "-");
    let name = names.iter().find(|name| name.eq_ignore_ascii_case(&word));
    name.and_then(|name| variant(name).ok())
        .ok_or_else(|| format!("one of {}", names.join(", ")))
}

fn variant<T: DeserializeOwned>(name: &str) -> Result<T, Variants> {
    T::deserialize(StrDeserializer::new(name))
}

/// The names of an enum's variants. serde tells them to the error for an unknown one, so no second
/// list is kept.
#[derive(Debug, Default)]
struct Variants(&'static [&'static str]);

impl de::Error for Variants {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::default()
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self(expected)
    }
}

impl fmt::Display for Variants {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.join(", "))
    }
}

impl std::error::Error for Variants {}

/// A folder from the project's root, with `/`; empty for the root.
pub fn folder(node: &Node) -> Result<String, String> {
    let folder = path::join("", &text(node)?.replace('\\', "/"));
    if path::is_absolute(&folder) || path::is_below(&folder, "..") {
        return Err("a folder below the project's root, such as \"server\"".to_owned());
    }
    Ok(folder)
}
