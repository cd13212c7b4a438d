//! String literals, which go on over lines that start with `|`.

use super::token::DirectiveKind;

/// The lines of a literal. Comments, blank lines and directives between them are passed over, and
/// so is what `#Удаление` takes out.
pub struct Pieces<'a> {
    /// While the literal is open, this starts at the opening quote or a `|`. Once the literal is
    /// closed, this is the text after it.
    rest: &'a str,
    line: usize,
    state: LiteralState,
}

#[derive(PartialEq)]
enum LiteralState {
    Open,
    Closed,
    Broken,
}

impl<'a> Pieces<'a> {
    /// `text` starts at the opening quote.
    pub(super) fn new(text: &'a str, line: usize) -> Self {
        Self {
            rest: text,
            line,
            state: if text.is_empty() {
                LiteralState::Broken
            } else {
                LiteralState::Open
            },
        }
    }

    /// The text after the closing quote and the number of its line; `None` if the quote is missing.
    pub(super) fn end(mut self) -> Option<(&'a str, usize)> {
        self.by_ref().for_each(drop);
        (self.state == LiteralState::Closed).then_some((self.rest, self.line))
    }

    fn find_continuation(&mut self, mut text: &'a str) -> LiteralState {
        let mut deleted = false;
        while let Some(end) = memchr::memchr(b'\n', text.as_bytes()) {
            self.line += 1;
            text = text[end + 1..].trim_start_matches(|c: char| c != '\n' && c.is_whitespace());
            if text.starts_with('#') {
                let kind = DirectiveKind::of(text);
                deleted =
                    kind == DirectiveKind::Delete || deleted && kind != DirectiveKind::EndDelete;
            } else if !deleted && text.starts_with('|') {
                self.rest = text;
                return LiteralState::Open;
            } else if !(deleted || text.starts_with('\n') || text.starts_with("//")) {
                break;
            }
        }
        LiteralState::Broken
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        if self.state != LiteralState::Open {
            return None;
        }
        let text = self.rest.get(1..)?;
        let line = self.line;
        let mut at = 0;
        loop {
            at = memchr::memchr2(b'"', b'\n', &text.as_bytes()[at..])
                .map_or(text.len(), |found| at + found);
            match &text.as_bytes()[at..] {
                [b'"', b'"', ..] => at += 2,
                [b'"', ..] => {
                    self.rest = &text[at + 1..];
                    self.state = LiteralState::Closed;
                    return Some((line, &text[..at]));
                }
                _ => {
                    self.state = self.find_continuation(&text[at..]);
                    return Some((line, text[..at].trim_end_matches('\r')));
                }
            }
        }
    }
}
