//! Secrets that a name gives away: a token's prefix, a variable, a flag, a header, a connection
//! string's key.

use std::ops::Range;

use super::{MASK, TABLES, Word, value};
use crate::model::language::FileType;
use crate::model::{path, table};

const TOKEN_PREFIXES: &[&str] = table::list!(TABLES, "token-prefixes");
const NAMES: &[&str] = table::list!(TABLES, "names");
const LAST_WORDS: &[&str] = table::list!(TABLES, "last-words");

/// Words after which the next one is a credential.
const SCHEMES: [&str; 2] = ["Bearer", "Basic"];

pub fn is_token(word: &str) -> bool {
    if word.len() < 20 || !TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
        return false;
    }
    // `hf_model_loader_test.py` is a file.
    !has_extension(word) || value::looks_random(word)
}

fn has_extension(word: &str) -> bool {
    word.contains('.') && FileType::of_file(word.trim_end_matches('.')).names_a_file
}

pub fn secret(word: Word) -> Option<Range<usize>> {
    if let Some(key) = private_key(word) {
        return Some(key);
    }
    if word.after.starts_with(':') && is_place(word) {
        return None;
    }
    header(word.text, word.after)
        .or_else(|| connection_password(word))
        .or_else(|| assigned(word))
}

fn private_key(Word { text, after, .. }: Word) -> Option<Range<usize>> {
    if text != "-----BEGIN" || !after.starts_with(' ') {
        return None;
    }
    let label = after.split(['\n', '-']).next()?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    Some(1..after.find("-----END").unwrap_or(after.len()))
}

/// Whether the colon after the word belongs to a place: `cookies.py:3`, `secrets::tests`,
/// `//secret-store:8200`.
fn is_place(word: Word) -> bool {
    let Word {
        before,
        text,
        after,
    } = word;
    if after.starts_with("::") || has_extension(text) {
        return true;
    }
    let after_number = after[1..].trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = after.len() - 1 - after_number.len();
    if !(1..=5).contains(&digits)
        || after_number.starts_with(|c: char| c.is_alphanumeric() || c == '@')
    {
        return false;
    }
    let has_other_ending = text
        .rsplit_once('.')
        .is_some_and(|(_, ending)| !names_a_secret(&format!("_{ending}")));
    has_other_ending || before.ends_with(['/', '\\']) || after_number.starts_with(": ")
}

/// `Pwd=` or `Password=` in a connection string, where a value may hold spaces or stand in braces.
fn connection_password(word: Word) -> Option<Range<usize>> {
    let Word {
        before,
        text,
        after,
    } = word;
    let rest = after.trim_start_matches(' ').strip_prefix('=')?;
    let name = text.to_ascii_lowercase();
    if !name.ends_with("pwd") && name != "password" {
        return None;
    }
    let earlier = before
        .trim_end_matches(' ')
        .strip_suffix(';')
        .and_then(|pairs| pairs.rsplit([';', '\n']).next());
    let follows_a_pair = earlier.is_some_and(|pair| pair.contains('='));
    let rest = if follows_a_pair {
        rest.trim_start_matches(' ')
    } else {
        rest
    };
    let from = after.len() - rest.len();
    if value::is_variable(rest) || rest.starts_with('=') {
        return None;
    }
    if rest.starts_with('{')
        && let Some(end) = rest[..rest.floor_char_boundary(256)].find("};")
    {
        return Some(from..from + end + 1);
    }
    if follows_a_pair {
        return match rest.find([';', '"', '\'', '`', '\n']) {
            Some(end)
                if end > 0
                    && !rest[end..].starts_with(['`', '\n'])
                    && !rest.starts_with(['\\', '*']) =>
            {
                Some(from..from + end)
            }
            _ => Some(value::at(after, from)),
        };
    }
    let start = rest.trim_start_matches(['"', '\'']);
    let is_folder = start.starts_with(['~', '.']) || path::is_absolute(start);
    let is_working_folder = is_folder && ["PWD", "OLDPWD", "pwd"].contains(&text);
    (after.starts_with('=') && !is_working_folder).then(|| value::at(after, from))
}

/// The value of a variable, a field or a flag that names a secret, or the credential after a
/// scheme.
fn assigned(Word { text, after, .. }: Word) -> Option<Range<usize>> {
    let unquoted = after
        .strip_prefix("\\\"")
        .unwrap_or(after)
        .trim_start_matches(['"', '\'']);
    let rest = unquoted.trim_start_matches([' ', '=', ':']);
    let separator = &after[..after.len() - rest.len()];
    // Seeking the end of a value that is then left in place would take quadratic time on a line
    // without spaces.
    if separator.is_empty() || value::is_variable(rest) {
        return None;
    }
    let is_assigned = separator.contains('=') || separator.contains(':') && !has_extension(text);
    let is_flag = text.starts_with("--") && !rest.starts_with('-');
    let is_named = (is_assigned || is_flag) && names_a_secret(text);
    if !is_named && !SCHEMES.contains(&text) {
        return None;
    }
    let range = value::at(after, separator.len());
    let value = &after[range.clone()];
    let is_credential = is_named || value.len() >= 8 && value.contains(|c: char| !c.is_lowercase());
    // After `Authorization:` comes a scheme, which announces the credential in its turn.
    (is_credential && !SCHEMES.contains(&value)).then_some(range)
}

fn names_a_secret(word: &str) -> bool {
    let name = word.to_ascii_lowercase().replace(['-', '.'], "_");
    let last = name.rsplit('_').next().unwrap_or_default();
    let bare = ["key", "pass", "pwd", "auth"].contains(&name.as_str());
    NAMES.iter().any(|known| name.contains(known))
        || (LAST_WORDS.contains(&last) && !bare)
        || word.ends_with("Token")
}

/// The value of a header that is secret to its end, less a scheme that comes first.
fn header(word: &str, after: &str) -> Option<Range<usize>> {
    let line = after.strip_prefix(':')?.trim_start_matches(' ');
    let is_authorization = ends_with_in_any_case(word, "authorization");
    if !is_authorization && !ends_with_in_any_case(word, "cookie") {
        return None;
    }
    let from = after.len() - line.len();
    let end = end_of_header(line);
    let line = &line[..end.map_or(line.len(), |(at, _)| at)];
    let start = match line.split_once(' ') {
        Some((scheme, _)) if is_authorization && may_be_a_scheme(scheme) => scheme.len() + 1,
        _ => 0,
    };
    if line[start..].starts_with(MASK) {
        return Some(from + start..from + start + MASK.len());
    }
    let is_prose = end.is_none_or(|(_, c)| c == '\n')
        && !line.contains(|c: char| c.is_ascii_digit() || c == '=');
    (start < line.len() && !is_prose).then_some(from + start..from + line.len())
}

fn ends_with_in_any_case(word: &str, end: &str) -> bool {
    word.len() >= end.len() && word[word.len() - end.len()..].eq_ignore_ascii_case(end)
}

/// The line break or the quote that ends a header's value. The quotes around a parameter's value,
/// as in `Digest response="…"`, do not end it.
fn end_of_header(line: &str) -> Option<(usize, char)> {
    let mut is_inside = false;
    line.char_indices().find(|(at, c)| {
        let is_inner = *c == '"'
            && (is_inside
                || line[..*at].trim_end_matches('\\').ends_with('=')
                    && line[at + 1..].starts_with(char::is_alphanumeric));
        is_inside ^= is_inner;
        "'\"`\n".contains(*c) && !is_inner
    })
}

fn may_be_a_scheme(word: &str) -> bool {
    word.len() < 18 && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}
