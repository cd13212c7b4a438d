//! Reading a host's JSON, in which any field may be missing or of another shape.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use harness_core::model::turn::Millis;
use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// The top level of a payload, with its values unparsed.
pub type Fields<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// Not generic, so that every hook runs the copy of the reader in this crate.
pub fn fields(payload: &str) -> serde_json::Result<Fields<'_>> {
    first(payload)
}

/// The first value in the text.
pub fn first<'a, T: Deserialize<'a>>(json: &'a str) -> serde_json::Result<T> {
    T::deserialize(&mut serde_json::Deserializer::from_str(
        json.trim_start_matches('\u{feff}'),
    ))
}

/// The one value in the bytes, or `None` if they hold anything else. `serde_json::from_slice` would
/// check each string's UTF-8 apart, and compile every type's reader a second time.
pub fn from_bytes<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    serde_json::from_str(simdutf8::basic::from_utf8(bytes).ok()?).ok()
}

/// The value's text, which is empty unless the value is a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The first of these fields that holds some text.
pub fn any_text<'a>(object: &'a Value, names: &[&str]) -> &'a str {
    names
        .iter()
        .map(|name| text(&object[name]))
        .find(|text| !text.is_empty())
        .unwrap_or_default()
}

/// The value's text, if the value is a string that is not empty.
pub fn owned(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn time(value: &Value) -> Millis {
    text(value)
        .parse()
        .map_or(0, jiff::Timestamp::as_millisecond)
}

/// The words in a string, a list of blocks, or an object that holds either.
pub fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(words).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields
            .get("text")
            .or(fields.get("content"))
            .map(words)
            .unwrap_or_default(),
        _ => String::new(),
    }
}

/// The number that follows the last `label` in the text.
pub fn number_after(text: &str, label: &str) -> Option<i64> {
    text.rsplit_once(label)?
        .1
        .split(|c: char| !c.is_ascii_digit() && c != '-')
        .next()?
        .parse()
        .ok()
}

/// A host's JSON as text that `serde_json` takes. Hosts cut output by UTF-16 units, which can leave
/// half of a surrogate pair; one such escape would otherwise cost the whole record.
pub fn lenient(bytes: &[u8]) -> Cow<'_, str> {
    static SURROGATE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r"\ud"));
    let mut text = match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(bytes),
    };

    // For a hook's small payload, building the finder would cost more than the search.
    if bytes.len() < 16 * 1024 && !text.contains(r"\ud") {
        return text;
    }
    let mut from = 0;
    while let Some(found) = SURROGATE.find(&text.as_bytes()[from..]) {
        let at = from + found;
        let escaped = is_escaped(text.as_bytes(), at);
        from = match (escaped_unit(&text, at), escaped_unit(&text, at + 6)) {
            _ if escaped => at + 3,
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                text.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 3,
        };
    }
    text
}

/// The UTF-16 unit of the `\uXXXX` escape at this offset.
fn escaped_unit(text: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}

/// Whether an odd number of backslashes stands before this offset.
pub fn is_escaped(json: &[u8], at: usize) -> bool {
    let backslashes = json[..at].iter().rev().take_while(|byte| **byte == b'\\');
    backslashes.count() % 2 == 1
}

/// Whether the unparsed value of a payload's field holds any of these texts.
pub fn field_contains(payload: &Fields, field: &str, parts: &[&str]) -> bool {
    payload
        .get(field)
        .is_some_and(|value| parts.iter().any(|part| value.get().contains(part)))
}
