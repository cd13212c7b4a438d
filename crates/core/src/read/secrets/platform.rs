//! Passwords and access codes in a command line of the 1C platform.

use std::ops::Range;

use super::value;

/// Words that show a line to be one of the platform.
const PROGRAMS: [&str; 6] = ["1cv8", "1Cv8", "ibcmd", "vrunner", "DESIGNER", "ENTERPRISE"];
/// The switches that carry a password or an access code, which may follow with no space.
const SWITCHES: [&str; 4] = ["P", "UC", "WSP", "ConfigurationRepositoryP"];

pub fn is_named_by(word: &str) -> bool {
    PROGRAMS.iter().any(|name| word.starts_with(name))
}

/// Where the secret lies in `rest`, which starts with `word`.
pub fn secret(before: &str, word: &str, rest: &str) -> Option<Range<usize>> {
    let after = &rest[word.len()..];
    // As in a connection string's `Pwd=` and `DBPwd=`.
    let is_named = word.to_ascii_lowercase().ends_with("pwd") && after.starts_with('=');
    if is_named || ["--uccode", "-P"].contains(&word) && after.starts_with([' ', '=']) {
        return Some(value::at(rest, word.len() + 1));
    }
    let lead = before.strip_suffix('/')?.trim_end_matches('/');
    let opening = lead
        .chars()
        .next_back()
        .filter(|c| c.is_whitespace() || matches!(c, '"' | '\''))?;
    let name = SWITCHES
        .iter()
        .find(|name| word.starts_with(**name) || word.eq_ignore_ascii_case(name))?;
    let mut from = rest.len() - rest[name.len()..].trim_start_matches(' ').len();
    let to = match rest[from..].find([opening, '\n']) {
        Some(end) if !opening.is_whitespace() && end > 0 => from + end,
        _ => {
            let unquoted = value::at(rest, from);
            from = unquoted.start;
            unquoted.end
        }
    };
    // `/F /Projects/base` gives a path, and `/P /Out` no password.
    let follows_a_switch = lead.split_whitespace().next_back().is_some_and(|last| {
        last.starts_with('/')
            && last
                .trim_start_matches('/')
                .chars()
                .all(|c| c.is_ascii_alphabetic())
    });
    let is_path = from == name.len() && follows_a_switch && rest[from..to].contains('/');
    (!is_path && !rest[from..].starts_with('/')).then_some(from..to)
}
