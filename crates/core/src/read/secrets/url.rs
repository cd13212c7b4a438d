//! Secrets in a URL: before its `@`, in its query, and in a webhook's path.

use std::ops::Range;

use super::{MASK, TABLES, Word, named, value};
use crate::model::table;

const SIGNATURES: &[&str] = table::list!(TABLES, "signatures");
const QUERY_NAMES: &[&str] = table::list!(TABLES, "query-names");
const SERVICE_SCHEMES: &[&str] = table::list!(TABLES, "service-schemes");
const WEBHOOKS: &[&str] = table::list!(TABLES, "webhooks");
const WEBHOOK_FOLDERS: &[&str] = table::list!(TABLES, "webhook-folders");

const SCHEME_END: &str = "://";
/// A random part of a path or a query that is shorter than this is an id.
const MIN_SECRET: usize = 16;

/// The password, or a token in the user's place, of the URL whose scheme is the word.
pub fn credentials(word: Word) -> Option<Range<usize>> {
    let scheme = word.text;
    let rest = word.after.strip_prefix(SCHEME_END)?;
    let end = rest
        .char_indices()
        .find(|(at, c)| c.is_whitespace() || rest[*at..].starts_with(SCHEME_END));
    let address = &rest[..end.map_or(rest.len(), |(at, _)| at)];
    let user_end = address
        .find([':', '/', '"', '\'', '`', ';', '?', '['])
        .unwrap_or(address.len());
    let user = &address[..user_end];
    let password_end = address[user_end..]
        .strip_prefix(':')
        .and_then(|rest| password_length(scheme, user, rest));
    let secret = match password_end {
        Some(length) if is_token(scheme, user) => 0..user_end + 1 + length,
        Some(length) => user_end + 1..user_end + 1 + length,
        None => {
            let user = user.rsplit_once('@')?.0;
            if !is_token(scheme, user) {
                return None;
            }
            0..user.len()
        }
    };
    if secret.is_empty() || is_only_a_variable(&address[secret.clone()]) {
        return None;
    }
    Some(SCHEME_END.len() + secret.start..SCHEME_END.len() + secret.end)
}

fn is_token(scheme: &str, user: &str) -> bool {
    let is_name = scheme.ends_with("ssh") || user.contains(['@', '$']) || user.contains("%40");
    !is_name && (named::is_token(user) || value::looks_random(user))
}

fn is_only_a_variable(text: &str) -> bool {
    let Some(name) = text.strip_prefix('$') else {
        return false;
    };
    name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// `rest` follows the first colon. People do not encode a password, so it may hold `/`, `#`, `?`
/// and `@`.
fn password_length(scheme: &str, user: &str, rest: &str) -> Option<usize> {
    let first = rest.find('@')?;
    if is_port_or_path(scheme, user, &rest[..first]) {
        return None;
    }
    let mut end = first;
    for (at, _) in rest.match_indices('@') {
        // `/@scope` belongs to the path.
        if at > first && rest[..at].ends_with('/') {
            break;
        }
        end = at;
        let after = &rest[at + 1..];
        let (host, path) = after.split_at(after.find(['/', '@']).unwrap_or(after.len()));
        if is_host(host) && !path.starts_with('@') {
            break;
        }
    }
    Some(end)
}

fn is_host(name: &str) -> bool {
    name.contains(['.', ':']) || name == "localhost"
}

/// Whether the text between the colon and the first `@` is no password, as in `localhost:8080/a@b`.
fn is_port_or_path(scheme: &str, name: &str, text: &str) -> bool {
    let has_path = text.contains('/');
    if has_path && (scheme == "file" || scheme.ends_with("ssh") && name.contains('@')) {
        return true;
    }
    // As in `localhost:$PORT/a@b`.
    let first = text.split('/').next().unwrap_or_default();
    if has_path && first.starts_with(['$', '{']) && first.to_ascii_lowercase().contains("port") {
        return true;
    }
    let after_port = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if !(1..=5).contains(&(text.len() - after_port.len())) {
        return false;
    }
    if after_port.starts_with('/') {
        let is_service = SERVICE_SCHEMES
            .iter()
            .any(|service| scheme.starts_with(service));
        return !is_service || is_host(name) || after_port.contains('?');
    }
    after_port.starts_with(['"', '`'])
        || after_port.starts_with(['?', ';']) && after_port.contains('=')
}

/// The password in a driver's address without a scheme: `app:pw@tcp(db)/shop` and
/// `jdbc:oracle:thin:app/pw@db`.
pub fn driver_password(Word { before, after, .. }: Word) -> Option<Range<usize>> {
    if before.ends_with(":thin:") {
        return Some(1..1 + value::lookahead(after.strip_prefix('/')?).rfind('@')?);
    }
    let address = value::lookahead(after.strip_prefix(':')?);
    Some(1..1 + address.find("@tcp(").or_else(|| address.find("@unix("))?)
}

/// The value of the parameter that the word names, if that signs the URL or is its key.
pub fn query(word: Word) -> Option<Range<usize>> {
    let Word {
        before,
        text,
        after,
    } = word;
    let ahead = after.strip_prefix('=')?;
    // Go's JSON writes `&` as `\u0026`.
    let name = text
        .strip_prefix("u0026")
        .unwrap_or(text)
        .to_ascii_lowercase();
    let is_in_query =
        before.ends_with(['?', '&']) || before.ends_with("&amp;") || name.len() < text.len();
    let is_signature = name == "sig" || SIGNATURES.iter().any(|end| name.ends_with(end));
    if !(is_signature || is_in_query && QUERY_NAMES.contains(&name.as_str())) {
        return None;
    }
    let ahead = value::lookahead(ahead);
    let start = &ahead[value::at(ahead, 0)];
    let is_random = start.len() >= MIN_SECRET && value::looks_random(start);
    let is_secret = is_random || is_signature && is_in_query && !value::is_variable(start);
    is_secret.then(|| value::at(after, 1))
}

/// The rest of a webhook's path. The word is its host, or a folder such as `hooks`.
pub fn webhook(word: Word, is_in_url: bool) -> Option<Range<usize>> {
    let Word {
        before,
        text,
        after,
    } = word;
    let path = after.strip_prefix('/')?;
    if is_in_url && before.ends_with('/') && WEBHOOK_FOLDERS.contains(&text) {
        let first = value::lookahead(path)
            .split(['/', '?', '"', '\'', '`'])
            .next()?;
        let is_secret =
            first.len() >= MIN_SECRET && value::looks_random(first) && !value::is_variable(first);
        return is_secret.then(|| rest_of_path(after, 1));
    }
    if !text.contains('.') {
        return None;
    }
    let start = WEBHOOKS.iter().find_map(|webhook| {
        let (host, start) = webhook.split_once('/')?;
        (text.ends_with(host) && path.starts_with(start)).then_some(1 + start.len())
    })?;
    let rest = value::lookahead(&after[start..]);
    let rest = &rest[rest_of_path(rest, 0)];
    let is_secret = rest == MASK || rest.len() >= MIN_SECRET || value::looks_random(rest);
    is_secret.then(|| rest_of_path(after, start))
}

fn rest_of_path(text: &str, from: usize) -> Range<usize> {
    let path = text[from..]
        .split(|c: char| c.is_whitespace() || "\"'`;&|?<".contains(c))
        .next();
    from..from + value::without_closing_marks(path.unwrap_or_default()).len()
}
