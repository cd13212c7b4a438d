//! The grammar has no quoting, so what would end a value is written as in a URL: `%2C` for a comma.
//! A reader that knows nothing of this still sees one value.

use harness_core::model::text::is_bidi_control;
use percent_encoding::{percent_decode_str, percent_encode_byte};

/// Ends a value, a record or a line, or turns into markup where the file is shown as Markdown.
fn is_reserved(c: char) -> bool {
    matches!(c, ',' | '[' | ']' | '<') || c.is_control() || is_bidi_control(c)
}

pub fn encode(value: &str) -> String {
    let mut encoded = String::with_capacity(value.len());
    for (at, c) in value.char_indices() {
        let trimmed = c.is_whitespace() && (at == 0 || at + c.len_utf8() == value.len());
        if is_reserved(c) || trimmed || opens_an_escape(&value[at..]) {
            encoded.extend(c.encode_utf8(&mut [0; 4]).bytes().map(percent_encode_byte));
        } else {
            encoded.push(c);
        }
    }
    encoded
}

/// A `%` that opens no escape is itself, as in `90% of lines`.
pub fn decode(value: &str) -> String {
    percent_decode_str(value)
        .decode_utf8()
        .map_or_else(|_| value.to_owned(), String::from)
}

fn opens_an_escape(text: &str) -> bool {
    matches!(text.as_bytes(), [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit())
}
