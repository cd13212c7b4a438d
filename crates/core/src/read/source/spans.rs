//! Cuts source text into code, strings and comments. It is no parser: it only has to be right on
//! usual code.

use super::syntax::{Layout, Syntax};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SourceSpan {
    Code,
    Literal,
    Comment,
}

/// Comments that a compiler or the system obeys.
const DIRECTIVES: [&str; 4] = ["#!", "//go:", "// +build", "/// <reference"];

/// Opens an example that doctest runs.
const PROMPT: &str = ">>>";

/// Each stretch of the text, in order.
pub fn split<'a>(syntax: &Syntax, text: &'a str) -> impl Iterator<Item = (SourceSpan, &'a str)> {
    let opens = opening_bytes(syntax);
    let mut next = Some(0);
    let stretches = std::iter::from_fn(move || {
        let start = next.take()?;
        let Some((at, span, length)) = next_token(syntax, &opens, text, start) else {
            return Some([(SourceSpan::Code, &text[start..]), (SourceSpan::Code, "")]);
        };
        next = Some(at + length);
        Some([
            (SourceSpan::Code, &text[start..at]),
            (span, &text[at..at + length]),
        ])
    })
    .flatten();
    stretches.flat_map(|(span, part)| {
        let has_examples = syntax.docstrings
            && span == SourceSpan::Comment
            && part.starts_with(['"', '\''])
            && part.contains(PROMPT);
        let (whole, lines) = if has_examples {
            (None, prose_and_examples(part))
        } else {
            (Some((span, part)), Vec::new())
        };
        whole.into_iter().chain(lines)
    })
}

/// For each byte, whether a string, a comment or an escape can start with it.
fn opening_bytes(syntax: &Syntax) -> [bool; 256] {
    let mut opens = [false; 256];
    let pairs = syntax.blocks.iter().chain(syntax.long_quotes);
    for mark in pairs.map(|(open, _)| open).chain(syntax.line) {
        opens[usize::from(mark.as_bytes()[0])] = true;
    }
    for byte in syntax.quotes.iter().chain(b"\\") {
        opens[usize::from(*byte)] = true;
    }
    opens
}

/// The offset, the kind and the length of the first string or comment from `at` on.
fn next_token(
    syntax: &Syntax,
    opens: &[bool; 256],
    text: &str,
    mut at: usize,
) -> Option<(usize, SourceSpan, usize)> {
    let bytes = text.as_bytes();
    loop {
        at += bytes
            .get(at..)?
            .iter()
            .position(|byte| opens[usize::from(*byte)])?;
        if let Some((span, length)) = token(syntax, &text[..at], &text[at..]) {
            return Some((at, span, length));
        }
        // Outside strings a backslash guards the next byte too, as in the regex `/\/\//`.
        at += if bytes[at] == b'\\' && syntax.backslash_escapes {
            2
        } else {
            1
        };
    }
}

/// The lines of a docstring. An example is code, and lasts from its prompt to an empty line or the
/// closing quotes.
fn prose_and_examples(docstring: &str) -> Vec<(SourceSpan, &str)> {
    let mut lines = Vec::new();
    let mut span = SourceSpan::Comment;
    for line in docstring.split_inclusive('\n') {
        let text = line.trim().trim_start_matches(['"', '\'']);
        if text.starts_with(PROMPT) {
            span = SourceSpan::Literal;
        } else if matches!(line.trim(), "" | "\"\"\"" | "'''") {
            span = SourceSpan::Comment;
        }
        lines.push((span, line));
    }
    lines
}

/// The string or comment that `rest` opens with, and its length.
fn token(syntax: &Syntax, before: &str, rest: &str) -> Option<(SourceSpan, usize)> {
    if let Some((open, close)) = opened_pair(syntax.blocks, rest) {
        return Some((
            SourceSpan::Comment,
            closed_at(rest, open, close, false, false),
        ));
    }
    if let Some(mark) = syntax.line.iter().find(|mark| rest.starts_with(**mark)) {
        let spaced = matches!(syntax.layout, Layout::Words | Layout::IndentedWords);
        let in_word = spaced && before.ends_with(|c: char| !c.is_whitespace());
        let in_url = *mark == "//" && before.ends_with(':');
        if in_word || in_url {
            return None;
        }
        let span = if DIRECTIVES
            .iter()
            .any(|directive| rest.starts_with(directive))
        {
            SourceSpan::Literal
        } else {
            SourceSpan::Comment
        };
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        return Some((span, length));
    }
    if let Some((open, close)) = opened_pair(syntax.long_quotes, rest) {
        let length = closed_at(
            rest,
            open,
            close,
            syntax.backslash_escapes && open == close,
            false,
        );
        if syntax.docstrings && stands_alone(before, &rest[length..]) {
            return Some((SourceSpan::Comment, length));
        }
        return Some((SourceSpan::Literal, length));
    }
    let open = rest
        .get(..1)
        .filter(|open| syntax.quotes.contains(&open.as_bytes()[0]))?;
    let close = if open == "|" { "\"" } else { open };
    Some((
        SourceSpan::Literal,
        closed_at(rest, open, close, syntax.backslash_escapes, true),
    ))
}

/// The pair of marks whose opening one starts `text`.
fn opened_pair<'a>(pairs: &[(&'a str, &'a str)], text: &str) -> Option<(&'a str, &'a str)> {
    pairs
        .iter()
        .copied()
        .find(|(open, _)| text.starts_with(open))
}

/// Whether a string is a statement of its own, and not an argument on a line of its own.
fn stands_alone(before: &str, after: &str) -> bool {
    let indent = before.trim_end_matches([' ', '\t']);
    (indent.is_empty() || indent.ends_with('\n'))
        && !indent
            .trim_end()
            .ends_with(['(', '[', '{', ',', '\\', '+', '='])
        && !after.trim_start().starts_with([')', ']', '}', ',', '.'])
}

/// The length of the string or comment that starts `text`, with both of its marks.
fn closed_at(text: &str, open: &str, close: &str, escapes: bool, one_line: bool) -> usize {
    let bytes = text.as_bytes();
    let mut at = open.len();
    let Some(first) = close.bytes().next() else {
        return at;
    };
    while let Some(skip) = bytes
        .get(at..)
        .and_then(|rest| memchr::memchr3(first, b'\\', b'\n', rest))
    {
        at += skip;
        match bytes[at] {
            b'\n' if one_line => return text[..at].trim_end_matches('\r').len(),
            b'\\' if escapes => at += 2,
            _ if bytes[at..].starts_with(close.as_bytes()) => return at + close.len(),
            _ => at += 1,
        }
    }
    text.len()
}
