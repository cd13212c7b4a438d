//! Masks what looks like a secret, before a command or a message is stored or shown.

use serde::Serialize;
use serde_json::Value;

use crate::model::run::Run;
use crate::model::table;

const TABLES: &str = include_str!("secrets.txt");

const MASK: &str = "***";

/// A name with one of these in it holds a secret.
const NAMES: [&str; 11] = [
    "access_key",
    "api_key",
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "passphrase",
    "passwd",
    "password",
    "private_key",
    "secret",
];

/// So does a name that ends in one of these words.
const LAST_WORDS: [&str; 6] = ["auth", "dsn", "key", "pass", "pwd", "token"];

const TOKEN_PREFIXES: &[&str] = table::list!(TABLES, "token-prefixes");

/// Words after which the next one is a credential.
const SCHEMES: [&str; 2] = ["Bearer", "Basic"];

/// Words that show a line to be one of the 1C platform.
const PLATFORM: [&str; 6] = ["1cv8", "1Cv8", "ibcmd", "vrunner", "DESIGNER", "ENTERPRISE"];
/// Its switches that carry a password or an access code, which may follow with no space.
const PLATFORM_SWITCHES: [&str; 4] = ["P", "UC", "WSP", "ConfigurationRepositoryP"];

/// Fields that name a file or a piece of work, which must stay as they are to be found again.
const KEPT_FIELDS: [&str; 11] =
    ["agent", "checkout", "cwd", "dir", "file", "files", "key", "path", "task", "uri", "with"];

/// The value as JSON with its texts masked. Whatever is stored or printed as JSON goes through here.
pub fn masked(value: &impl Serialize) -> serde_json::Result<Value> {
    fn walk(value: &mut Value) {
        match value {
            Value::String(text) => *text = mask(text),
            Value::Array(items) => items.iter_mut().for_each(walk),
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(name, _)| !KEPT_FIELDS.contains(&name.as_str()))
                .for_each(|(_, field)| walk(field)),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(value)?;
    walk(&mut value);
    Ok(value)
}

pub fn mask(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let (mut rest, mut client, mut is_platform) = (text, "", false);
    while let Some(start) = rest.find(is_name_char) {
        masked.push_str(&rest[..start]);
        rest = &rest[start..];
        let (word, after) = rest.split_at(rest.find(|c| !is_name_char(c)).unwrap_or(rest.len()));
        if ["curl", "mysql", "mysqldump", "sshpass", "login"].contains(&word) {
            client = word;
        }
        is_platform |= PLATFORM.iter().any(|name| word.starts_with(name));
        let secret = secret_span(word, after, client)
            .or_else(|| is_platform.then(|| platform_span(&masked, word, rest))?)
            .filter(|(from, to)| from < to && !rest[*from..].starts_with('$'));
        let (keep, resume) = secret.unwrap_or((word.len(), word.len()));
        masked.push_str(&rest[..keep]);
        masked.push_str(if secret.is_some() { MASK } else { "" });
        rest = &rest[resume..];
    }
    masked + rest
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Where the secret lies that `word` is or announces, counted from the start of `word`.
fn secret_span(word: &str, after: &str, client: &str) -> Option<(usize, usize)> {
    let from_after = |(from, to): (usize, usize)| (word.len() + from, word.len() + to);
    if word.len() >= 20 && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
        return Some((0, word.len()));
    }
    let label = || after.split(['\n', '-']).next().unwrap_or_default();
    if word == "-----BEGIN" && after.starts_with(' ') && label().contains("PRIVATE KEY") {
        return Some(from_after((1, after.find("-----END").unwrap_or(after.len()))));
    }
    if let Some(address) = after.strip_prefix("://") {
        let authority = address.split(|c: char| c == '/' || c.is_whitespace()).next()?;
        let user = authority.rsplit_once('@')?.0;
        return Some(from_after((3 + user.find(':')? + 1, 3 + user.len())));
    }
    if client.starts_with("mysql") && word.starts_with("-p") && word.len() > 2 {
        return Some((2, word.len() + value(after, 0).1));
    }
    if let Some(span) = header(word, after) {
        return Some(from_after(span));
    }
    let flag = match client {
        "curl" => matches!(word, "-u" | "--user" | "-b" | "--oauth2-bearer"),
        _ => word == "-p" && matches!(client, "sshpass" | "login"),
    };
    let separator =
        after.len() - after.trim_start_matches(['"', '\'']).trim_start_matches([' ', '=', ':']).len();
    let assigned =
        after[..separator].contains('=') || (after[..separator].contains(':') && !after.starts_with("::"));
    let named =
        (assigned || word.starts_with("--") && !after[separator..].starts_with('-')) && names_a_secret(word);
    // Seeking the end of a value that is then left in place would take quadratic time on a line without spaces.
    if separator == 0 || after[separator..].starts_with('$') || !(flag || named || SCHEMES.contains(&word)) {
        return None;
    }
    let span = value(after, separator);
    let scheme = SCHEMES.contains(&word)
        && span.1 - span.0 >= 8
        && after[span.0..span.1].contains(|c: char| !c.is_lowercase());
    // After `Authorization:` comes a scheme, which announces the credential in its turn.
    let wraps = SCHEMES.contains(&&after[span.0..span.1]);
    (!wraps && (flag || scheme || named)).then(|| from_after(span))
}

/// The same in a line of the 1C platform. `rest` starts with `word`.
fn platform_span(before: &str, word: &str, rest: &str) -> Option<(usize, usize)> {
    let after = &rest[word.len()..];
    // As in a connection string's `Pwd=` and `DBPwd=`.
    let is_named = word.to_ascii_lowercase().ends_with("pwd") && after.starts_with('=');
    if is_named || ["--uccode", "-P"].contains(&word) && after.starts_with([' ', '=']) {
        return Some(value(rest, word.len() + 1));
    }
    let lead = before.strip_suffix('/')?.trim_end_matches('/');
    let opening = lead.chars().next_back().filter(|c| c.is_whitespace() || matches!(c, '"' | '\''))?;
    let is_it = |name: &&&str| word.starts_with(**name) || word.eq_ignore_ascii_case(name);
    let name = PLATFORM_SWITCHES.iter().find(is_it)?;
    let from = rest.len() - rest[name.len()..].trim_start_matches(' ').len();
    let (from, to) = match rest[from..].find([opening, '\n']) {
        Some(end) if !opening.is_whitespace() && end > 0 => (from, from + end),
        _ => value(rest, from),
    };
    // `/F /Projects/base` gives a path, and `/P /Out` no password.
    let follows_a_switch = lead.split_whitespace().next_back().is_some_and(|last| {
        last.starts_with('/') && last.trim_start_matches('/').chars().all(|c| c.is_ascii_alphabetic())
    });
    let is_path = from == name.len() && follows_a_switch && rest[from..to].contains('/');
    (!is_path && !rest[from..].starts_with('/')).then_some((from, to))
}

/// The value of a header that is secret to its end, less a scheme that comes first.
fn header(word: &str, after: &str) -> Option<(usize, usize)> {
    let is =
        |name: &str| word.len() >= name.len() && word[word.len() - name.len()..].eq_ignore_ascii_case(name);
    let line =
        after.strip_prefix(':').filter(|_| is("authorization") || is("cookie"))?.trim_start_matches(' ');
    let from = after.len() - line.len();
    // A quote ends it, unless it opens a parameter's value, as in `Digest response="…"`.
    let mut is_inside = false;
    let end = line.char_indices().find(|(at, c)| {
        let is_inner = *c == '"'
            && (is_inside
                || line[..*at].trim_end_matches('\\').ends_with('=')
                    && line[at + 1..].starts_with(char::is_alphanumeric));
        is_inside ^= is_inner;
        "'\"`\n".contains(*c) && !is_inner
    });
    let line = &line[..end.map_or(line.len(), |(at, _)| at)];
    let scheme = line.split_once(' ').filter(|(scheme, _)| {
        is("authorization")
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            && scheme.len() < 18
    });
    let is_prose =
        end.is_none_or(|(_, c)| c == '\n') && !line.contains(|c: char| c.is_ascii_digit() || c == '=');
    Some((from + scheme.map_or(0, |(scheme, _)| scheme.len() + 1), from + line.len()))
        .filter(|(from, to)| from < to && !is_prose)
}

fn names_a_secret(word: &str) -> bool {
    let name = word.to_ascii_lowercase().replace(['-', '.'], "_");
    let last = name.rsplit('_').next().unwrap_or_default();
    let bare = ["key", "pass", "pwd", "auth"].contains(&name.as_str());
    NAMES.iter().any(|known| name.contains(known))
        || (LAST_WORDS.contains(&last) && !bare)
        || word.ends_with("Token")
}

/// The value that starts at `from`, without its quotes.
fn value(text: &str, from: usize) -> (usize, usize) {
    let rest = &text[from..];
    match rest.chars().next().filter(|c| matches!(c, '"' | '\'')) {
        Some(quote) => (from + 1, rest[1..].find([quote, '\n']).map_or(text.len(), |end| from + 1 + end)),
        None => (
            from,
            from + rest.find(|c: char| c.is_whitespace() || "\"'`;&|".contains(c)).unwrap_or(rest.len()),
        ),
    }
}

/// A command as the journal may hold it.
pub fn storable(command: &str) -> String {
    const MAX_CHARS: usize = 1000;
    let masked = mask(command);
    if masked.len() > MAX_CHARS { crate::model::text::clip(&masked, MAX_CHARS) } else { masked }
}

pub fn storable_run(run: &Run) -> Run {
    let failures = run.failures.iter().map(|name| storable(name)).collect();
    Run {
        command: storable(&run.command),
        failures,
        reason: run.reason.as_deref().map(storable),
        ..run.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn secrets_are_masked() {
        let token = format!("ghp_{}", "a1".repeat(18));
        for (text, expected) in [
            ("API_TOKEN=abc123 make test", "API_TOKEN=*** make test"),
            ("deploy --password 'a b' --fast", "deploy --password '***' --fast"),
            ("curl -H 'Authorization: Bearer abc.DEF.123' x", "curl -H 'Authorization: Bearer ***' x"),
            (
                "curl -H \"X-Api-Key: k1\" -u me:pw 'x?token=t1&a=1'",
                "curl -H \"X-Api-Key: ***\" -u *** 'x?token=***&a=1'",
            ),
            ("curl -H 'Authorization: token t0k' x", "curl -H 'Authorization: token ***' x"),
            (r#"-H 'authorization: Digest a="b", response="c"' x"#, "-H 'authorization: Digest ***' x"),
            ("curl -H \"Cookie: a=1; sid=2\" -b 'a=1; sid=2' x", "curl -H \"Cookie: ***\" -b '***' x"),
            ("psql postgres://me:p@ss@db/app", "psql postgres://me:***@db/app"),
            ("mysql -uroot -pp!w app", "mysql -uroot -p*** app"),
            (r#"{"client_secret": "s3", "a": 1}"#, r#"{"client_secret": "***", "a": 1}"#),
            ("1cv8 DESIGNER /N Админ /P тайна /UC123 /Out a", "1cv8 DESIGNER /N Админ /P *** /UC*** /Out a"),
            ("1cv8c.exe /P\"a b\" '/WSPa b' //p x", "1cv8c.exe /P\"***\" '/WSP***' //p ***"),
            ("$V8 DESIGNER /ConfigurationRepositoryP a", "$V8 DESIGNER /ConfigurationRepositoryP ***"),
            ("1cv8 /IBConnectionString 'Usr=a;Pwd=b;'", "1cv8 /IBConnectionString 'Usr=a;Pwd=***;'"),
            ("vrunner run --db-pwd a --uccode b", "vrunner run --db-pwd *** --uccode ***"),
            ("ibcmd config apply --password=a -P b", "ibcmd config apply --password=*** -P ***"),
            (&format!("echo {token}"), "echo ***"),
            ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END", "-----BEGIN ***-----END"),
        ] {
            assert_eq!(mask(text), expected);
        }
    }

    #[test]
    fn ordinary_commands_and_prose_are_not() {
        for text in [
            "cargo test -p app secrets::tests",
            "pytest -k password tests/test_token.py",
            "TOKEN=$TOKEN curl http://localhost:8080/a@b",
            "curl -H \"Authorization: token $TOKEN\"",
            "docker login --password-stdin -u me",
            "1cv8 DESIGNER /F /Projects/ib /P /Out build/Plan.log",
            "ls /Projects /P x",
            "-----BEGINé PRIVATE KEY",
            "Basic validation is in. All tests pass: 12 of 12, ключ=1",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
