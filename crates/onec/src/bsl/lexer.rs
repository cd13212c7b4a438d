//! Splits a module into tokens and preprocessor lines. Comments and code under `#Удаление` are
//! dropped.

use harness_core::model::messages::english;

use super::Unparsed;
use super::literal::Pieces;
use super::token::{DirectiveKind, Keyword, PreprocessorLine, Token, TokenKind};

pub fn lex(text: &str) -> Result<(Vec<Token<'_>>, Vec<PreprocessorLine<'_>>), Unparsed> {
    let mut tokens = Vec::<Token>::with_capacity(text.len() / 24);
    let mut directives = Vec::new();
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut line = 1;
    while let Some(&byte) = bytes.get(at) {
        if matches!(byte, b' ' | b'\t' | b'\r' | b'\n') {
            line += usize::from(byte == b'\n');
            at += 1;
            continue;
        }
        let rest = &text[at..];
        let start_line = line;
        // The kind is `None` for text that is skipped, and for a token that its arm has pushed.
        let (kind, length) = match rest.as_bytes() {
            [b'/', b'/', ..] => (None, line_length(rest)),
            [b'#', ..] => {
                let kind = DirectiveKind::of(rest);
                directives.push(PreprocessorLine {
                    kind,
                    text: &rest[..line_length(rest)],
                    line,
                    before: tokens.len(),
                });
                if kind == DirectiveKind::Delete {
                    (None, deleted_length(rest, &mut line)?)
                } else {
                    (None, line_length(rest))
                }
            }
            [b'"', ..] => {
                let end = Pieces::new(rest, line).end();
                let (after, last_line) =
                    end.ok_or_else(|| Unparsed::at(line, english!("onec.open-string")))?;
                line = last_line;
                (Some(TokenKind::String), rest.len() - after.len())
            }
            [b'\'', inner @ ..] => match memchr::memchr2(b'\'', b'\n', inner) {
                Some(end) if inner[end] == b'\'' => (Some(TokenKind::Date), end + 2),
                _ => return Err(Unparsed::at(line, english!("onec.open-date"))),
            },
            [b'0'..=b'9', ..] => {
                let digits = rest
                    .bytes()
                    .take_while(|byte| byte.is_ascii_digit() || *byte == b'.');
                (Some(TokenKind::Number), digits.count())
            }
            [b'&' | b'~', ..] => {
                let name = rest[1..].trim_start_matches([' ', '\t']);
                let kind = if byte == b'&' {
                    TokenKind::Annotation
                } else {
                    TokenKind::Label
                };
                tokens.push(Token {
                    kind,
                    text: &name[..word_length(name)],
                    line,
                });
                (None, rest.len() - name.len() + word_length(name))
            }
            [b'<', b'>' | b'=', ..] | [b'>', b'=', ..] => (Some(TokenKind::Symbol), 2),
            _ => match word_length(rest) {
                0 => symbol_or_space(rest, line)?,
                length if tokens.last().is_some_and(|last| last.is_symbol(b'.')) => {
                    (Some(TokenKind::Word), length)
                }
                length => (
                    Some(Keyword::of(&rest[..length]).map_or(TokenKind::Word, TokenKind::Keyword)),
                    length,
                ),
            },
        };
        if let Some(kind) = kind {
            tokens.push(Token {
                kind,
                text: &rest[..length],
                line: start_line,
            });
        }
        at += length;
    }
    Ok((tokens, directives))
}

/// The length in bytes of the name that the text starts with.
pub fn word_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += match bytes.get(at) {
            Some(0xD0 | 0xD1) => 2,
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') => 1,
            Some(0x80..) => match text[at..].chars().next() {
                Some(letter) if letter.is_alphabetic() => letter.len_utf8(),
                _ => return at,
            },
            _ => return at,
        };
    }
}

fn symbol_or_space(rest: &str, line: usize) -> Result<(Option<TokenKind>, usize), Unparsed> {
    match rest.chars().next().unwrap_or_default() {
        '\0' | char::REPLACEMENT_CHARACTER => {
            Err(Unparsed::at(line, english!("onec.text-not-utf8")))
        }
        '|' => Err(Unparsed::at(line, english!("onec.stray-bar"))),
        c if c.is_whitespace() || c.is_control() || c == '\u{FEFF}' => Ok((None, c.len_utf8())),
        c => Ok((Some(TokenKind::Symbol), c.len_utf8())),
    }
}

fn line_length(text: &str) -> usize {
    memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len())
}

/// The length of the lines up to `#КонецУдаления`. They need not be whole statements, or even whole
/// strings.
fn deleted_length(text: &str, line: &mut usize) -> Result<usize, Unparsed> {
    let mut length = 0;
    for (passed, row) in text.split_inclusive('\n').enumerate() {
        if row.trim_start().starts_with('#')
            && DirectiveKind::of(row.trim_start()) == DirectiveKind::EndDelete
        {
            *line += passed;
            return Ok(length);
        }
        length += row.len();
    }
    Err(Unparsed::at(*line, english!("onec.open-deletion")))
}
