//! Masks what looks like a secret in one value: a command, a test's name, an excerpt of output, a
//! reason.
//!
//! Mask a value before it is cut short or put into a sentence. In a finished page nothing tells a
//! value's end from the markup around it. Masking a masked value changes nothing.

mod client;
mod named;
mod platform;
#[cfg(test)]
mod tests;
mod url;
mod value;

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::client::PasswordProgram;
use crate::model::run::Run;
use crate::model::text;

const TABLES: &str = include_str!("words.txt");

const MASK: &str = "***";

/// Fields that name a file or a piece of work, which must stay as they are to be found again.
const KEPT_FIELDS: [&str; 11] = [
    "agent", "checkout", "cwd", "dir", "file", "files", "key", "path", "task", "uri", "with",
];

/// A word of the text, which may be a secret or announce one. Each rule gives the secret's range in
/// `after`.
#[derive(Clone, Copy)]
struct Word<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

impl Word<'_> {
    /// Turns a range in `after` into one in the text that starts with the word.
    fn in_rest(self, range: Range<usize>) -> Range<usize> {
        self.text.len() + range.start..self.text.len() + range.end
    }
}

/// The value as JSON with each of its texts masked. Whatever is stored or printed as JSON goes
/// through here.
pub fn masked(value: &impl Serialize) -> serde_json::Result<Value> {
    let mut value = serde_json::to_value(value)?;
    mask_texts(&mut value, false);
    Ok(value)
}

/// A copy with each text masked, for a record that a release with fewer rules may have stored.
pub fn masked_copy<T: Serialize + DeserializeOwned>(value: &T) -> serde_json::Result<T> {
    // By way of text, as the journal is read: `from_value` would compile every event's reader a
    // second time.
    serde_json::from_str(&serde_json::to_string(&masked(value)?)?)
}

fn mask_texts(value: &mut Value, is_kept: bool) {
    match value {
        Value::String(text) if !is_kept => *text = mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_texts(item, is_kept)),
        Value::Object(fields) => {
            for (name, field) in fields {
                mask_texts(field, KEPT_FIELDS.contains(&name.as_str()));
            }
        }
        _ => {}
    }
}

/// The value masked, on one line and cut to `limit` characters. A secret that is cut first may not
/// look like one.
pub fn excerpt(value: &str, limit: usize) -> String {
    text::clip(&mask(value), limit)
}

pub fn mask(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    let mut client = PasswordProgram::default();
    let mut is_platform = false;
    let mut is_in_url = false;
    while let Some(start) = rest.find(is_name_char) {
        let gap = &rest[..start];
        masked.push_str(gap);
        rest = &rest[start..];
        let (name, after) = rest.split_at(rest.find(|c| !is_name_char(c)).unwrap_or(rest.len()));
        let word = Word {
            before: &masked,
            text: name,
            after,
        };
        client.pass(gap);
        client.meet(name);
        is_platform |= platform::is_named_by(name);
        is_in_url &= !gap.contains(char::is_whitespace);
        let secret = find_secret(word, rest, &client, is_platform, is_in_url);
        is_in_url |= after.starts_with("://");
        match secret {
            Some(secret) => {
                client.pass(&rest[..secret.start]);
                masked.push_str(&rest[..secret.start]);
                masked.push_str(MASK);
                rest = &rest[secret.end..];
            }
            None => {
                masked.push_str(name);
                rest = after;
            }
        }
    }
    masked + rest
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Where in `rest`, which starts with the word, the secret lies that the word is or announces.
fn find_secret(
    word: Word,
    rest: &str,
    client: &PasswordProgram,
    is_platform: bool,
    is_in_url: bool,
) -> Option<Range<usize>> {
    let length = word.text.len();
    if named::is_token(word.text) {
        return Some(0..length);
    }
    if word.after.starts_with("://") {
        return url::credentials(word).map(|secret| word.in_rest(secret));
    }
    let secret = client.secret(word.text, rest).or_else(|| {
        url::webhook(word, is_in_url)
            .or_else(|| url::query(word))
            .or_else(|| url::driver_password(word))
            .or_else(|| named::secret(word))
            .map(|secret| word.in_rest(secret))
    });
    let secret = match secret {
        None if is_platform => platform::secret(word.before, word.text, rest)?,
        secret => secret?,
    };
    (!secret.is_empty() && !value::is_variable(&rest[secret.start..])).then_some(secret)
}

/// A command as the journal may hold it.
pub fn storable(command: &str) -> String {
    const MAX_CHARS: usize = 1000;
    let masked = mask(command);
    if masked.len() > MAX_CHARS {
        text::clip(&masked, MAX_CHARS)
    } else {
        masked
    }
}

pub fn storable_run(run: &Run) -> Run {
    let failures = run.failures.iter().map(|name| storable(name)).collect();
    Run {
        command: storable(&run.command).into(),
        variables: storable(&run.variables),
        tests: run.tests.iter().map(|name| storable(name)).collect(),
        failures,
        reason: run.reason.as_deref().map(storable),
        ..run.clone()
    }
}
