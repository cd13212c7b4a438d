//! The grammar has no quoting, so what would end a value is written as in a URL: `%2C` for a comma.
//! A reader that knows nothing of this still sees one value.

use crate::model::text::is_bidi_control;

/// Ends a value, a record or a line, or turns into markup where the file is shown as Markdown.
fn is_reserved(c: char) -> bool {
    matches!(c, ',' | '[' | ']' | '<') || c.is_control() || is_bidi_control(c)
}

pub fn encode(value: &str) -> String {
    let mut encoded = String::with_capacity(value.len());
    for (at, c) in value.char_indices() {
        let trimmed = c.is_whitespace() && (at == 0 || at + c.len_utf8() == value.len());
        if is_reserved(c) || trimmed || escaped_byte(&value.as_bytes()[at..]).is_some() {
            encoded.extend(c.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            encoded.push(c);
        }
    }
    encoded
}

/// A `%` that opens no escape is itself, as in `90% of lines`.
pub fn decode(value: &str) -> String {
    let (mut rest, mut bytes) = (value.as_bytes(), Vec::with_capacity(value.len()));
    while let Some(&first) = rest.first() {
        let (byte, width) = escaped_byte(rest).map_or((first, 1), |byte| (byte, 3));
        bytes.push(byte);
        rest = &rest[width..];
    }
    String::from_utf8(bytes).unwrap_or_else(|_| value.to_owned())
}

fn escaped_byte(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else { return None };
    u8::try_from(char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?).ok()
}
