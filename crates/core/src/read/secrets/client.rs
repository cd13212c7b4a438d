//! Short flags that carry a password only for one program: `curl -u` does, and `sort -u` does not.

use std::ops::Range;

use super::value;

const PROGRAMS: [&str; 5] = ["curl", "login", "mysql", "mysqldump", "sshpass"];

/// The flags of `curl` that take no value, and so may stand before `u` in one word.
const CURL_SWITCHES: &str = "046fgGiIjJklLnNOqRsSv";

/// The program whose arguments are being read, if it is one of [`PROGRAMS`].
#[derive(Default)]
pub struct PasswordProgram {
    program: Option<&'static str>,
    /// The quote and the number of brackets that were opened since the program's name.
    quote: Option<char>,
    depth: usize,
}

impl PasswordProgram {
    pub fn meet(&mut self, word: &str) {
        let name = word.strip_suffix(".exe").unwrap_or(word);
        // In `curl https://host/login -u me:pw`, `login` is no program.
        if name == "login" && self.program == Some("curl") {
            return;
        }
        if let Some(program) = PROGRAMS.into_iter().find(|program| *program == name) {
            *self = Self {
                program: Some(program),
                ..Self::default()
            };
        }
    }

    /// Follows the marks between two words, where the program's command may end.
    pub fn pass(&mut self, gap: &str) {
        if self.program.is_none() {
            return;
        }
        for (at, c) in gap.char_indices() {
            let before = &gap[..at];
            let after = &gap[at + c.len_utf8()..];
            if before.ends_with('\\') {
                continue;
            }
            match (self.quote, c) {
                (Some(quote), _) if quote == c => self.quote = None,
                (Some(_), _) => {}
                (None, '"' | '\'') => self.quote = Some(c),
                (None, '(') => self.depth += 1,
                (None, ')') => self.depth = self.depth.saturating_sub(1),
                _ if self.depth > 0 => {}
                (None, '|' | ';') => self.program = None,
                (None, '&') if after.starts_with('&') => self.program = None,
                (None, '\n')
                    if after.is_empty() && !before.trim_end().ends_with(['\\', '`', '^']) =>
                {
                    self.program = None;
                }
                _ => {}
            }
        }
    }

    /// Where the secret lies in `rest`, which starts with `word`.
    pub fn secret(&self, word: &str, rest: &str) -> Option<Range<usize>> {
        match self.program? {
            "curl" => curl(word, rest),
            "mysql" | "mysqldump" if word.starts_with("-p") => Some(value::at(rest, 2)),
            "login" | "sshpass" if word == "-p" => argument(word, rest),
            _ => None,
        }
    }
}

/// The value that follows the flag, after spaces or `=`. In a list such as `["-u", "me:pw"]` it
/// follows a comma.
fn argument(flag: &str, rest: &str) -> Option<Range<usize>> {
    let after = &rest[flag.len()..];
    let value = after
        .trim_start_matches(['"', '\''])
        .trim_start_matches([' ', '\t', '=', ',']);
    if value.len() == after.len() {
        return None;
    }
    Some(value::at(rest, rest.len() - value.len()))
}

fn curl(word: &str, rest: &str) -> Option<Range<usize>> {
    if matches!(word, "-b" | "--oauth2-bearer") {
        return argument(word, rest);
    }
    let flag_end = match word {
        "--user" | "--proxy-user" => word.len(),
        _ => {
            let letters = word
                .strip_prefix('-')?
                .trim_start_matches(|c| CURL_SWITCHES.contains(c));
            word.len() - letters.strip_prefix(['u', 'U'])?.len()
        }
    };
    let is_attached = rest[flag_end..]
        .starts_with(|c: char| c.is_alphanumeric() || "$:*".contains(c))
        || rest[flag_end..].starts_with(['"', '\''])
            && !rest[flag_end + 1..].starts_with([',', ' ']);
    let mut pair = if is_attached {
        value::at(rest, flag_end)
    } else {
        argument(word, rest)?
    };
    // In `me:'a b'` only the password is quoted.
    let is_bare = !rest[..pair.start].ends_with(['"', '\'']);
    if is_bare && rest[pair.clone()].ends_with(':') && rest[pair.end..].starts_with(['"', '\'']) {
        return Some(value::at(rest, pair.end));
    }
    if value::is_variable(&rest[pair.start..]) {
        pair.start += value::lookahead(&rest[pair.clone()]).find(':')? + 1;
    }
    Some(pair)
}
