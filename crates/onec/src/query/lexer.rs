//! Splits a query into tokens of the same type as a module's. A parameter is an annotation, and a
//! `#Placeholder` or `%1` that code replaces later is a label.

use crate::bsl::{Token, TokenKind, word_length};

/// `quote` is doubled inside a module's literal. Comments and the `{…}` of data composition are
/// dropped.
pub fn lex<'a>(lines: impl Iterator<Item = (usize, &'a str)>, quote: &str) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut in_string = false;
    let mut braces = 0usize;
    for (line, mut rest) in lines {
        loop {
            if in_string {
                let Some((_, after)) = rest.split_once(quote) else {
                    break;
                };
                rest = after;
                in_string = false;
            }
            rest = rest.trim_start();
            if rest.starts_with("//") {
                break;
            }
            let Some(first) = rest.chars().next() else {
                break;
            };
            let (kind, length) = match first {
                '"' if rest.starts_with(quote) => (TokenKind::String, quote.len()),
                '&' => (TokenKind::Annotation, 1 + word_length(&rest[1..])),
                '#' | '%' => (TokenKind::Label, 1 + word_length(&rest[1..])),
                '0'..='9' => (TokenKind::Number, word_length(rest)),
                '<' | '>' if rest[1..].starts_with(['=', '>']) => (TokenKind::Symbol, 2),
                _ => match word_length(rest) {
                    0 => (TokenKind::Symbol, first.len_utf8()),
                    length => (TokenKind::Word, length),
                },
            };
            in_string = kind == TokenKind::String;
            match first {
                '{' => braces += 1,
                '}' => braces = braces.saturating_sub(1),
                _ if braces == 0 => tokens.push(Token {
                    kind,
                    text: &rest[..length],
                    line,
                }),
                _ => {}
            }
            rest = &rest[length..];
        }
    }
    tokens
}
