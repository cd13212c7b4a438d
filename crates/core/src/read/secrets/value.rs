//! Where a value ends, and what it looks like.

use std::ops::Range;

/// How far a rule looks ahead for what it may then leave in place. That keeps the cost linear on a
/// line without spaces.
const MAX_LOOKAHEAD: usize = 512;

/// The value that starts at `from`, without its quotes.
pub fn at(text: &str, from: usize) -> Range<usize> {
    let rest = &text[from..];
    if let Some(quote) = ["\"", "'", "\\\""]
        .into_iter()
        .find(|quote| rest.starts_with(quote))
    {
        let start = from + quote.len();
        return start..start + quoted_length(&text[start..], quote);
    }
    let end = rest
        .find(|c: char| c.is_whitespace() || "\"'`;&|".contains(c))
        .unwrap_or(rest.len());
    from..from + without_closing_marks(&rest[..end]).len()
}

fn quoted_length(inside: &str, quote: &str) -> usize {
    let mut span_end = None;
    for (at, c) in inside.char_indices() {
        let is_escaped = quote == "\"" && inside[..at].ends_with('\\');
        if inside[at..].starts_with(quote) && !is_escaped {
            return at;
        }
        if c == '\n' {
            return span_end.unwrap_or(at);
        }
        // A quote that is never closed must not take the end of a code span along.
        if c == '`' && span_end.is_none() && !inside[at + 1..].starts_with(char::is_alphanumeric) {
            span_end = Some(at);
        }
    }
    span_end.unwrap_or(inside.len())
}

/// The value without the marks that close the text around it, as in `test[token=abc],`.
pub fn without_closing_marks(value: &str) -> &str {
    let core = value.trim_end_matches([')', ']', '}', '>', ',', '.', '\\']);
    if core.contains(['(', '[', '{', '<']) {
        value
    } else {
        core
    }
}

/// The text up to the next space, or its first few hundred bytes.
pub fn lookahead(text: &str) -> &str {
    let start = &text[..text.floor_char_boundary(MAX_LOOKAHEAD)];
    start.split(char::is_whitespace).next().unwrap_or_default()
}

/// Whether the text starts with a variable or a substitution, which only says where a secret is.
pub fn is_variable(text: &str) -> bool {
    text.starts_with('$')
}

/// Whether the text looks made by a machine, as a token does and a person's or a service's name
/// does not.
pub fn looks_random(text: &str) -> bool {
    let switches = text
        .as_bytes()
        .windows(2)
        .filter(|pair| is_letter_beside_digit(pair[0], pair[1]))
        .count();
    text.len() >= 8 && switches >= 3
        || text
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(is_too_long_for_a_word)
}

fn is_letter_beside_digit(first: u8, second: u8) -> bool {
    first.is_ascii_alphabetic() && second.is_ascii_digit()
        || first.is_ascii_digit() && second.is_ascii_alphabetic()
}

fn is_too_long_for_a_word(text: &str) -> bool {
    text.len() >= 20 || text.len() >= 12 && text.contains(|c: char| c.is_ascii_digit())
}
