//! Variables and braces: what a word comes to, as far as the line itself tells.

use std::borrow::Cow;

use super::syntax::{Word, WordPart};

/// Stands before the source text of anything whose value is not known.
pub const UNKNOWN: char = '\u{FFFC}';

/// Exit statuses are private-use characters, numbered by their place in the flow, so that variables
/// can carry them.
const FIRST_STATUS: u32 = 0xF_0000;
const TEMPORARY: &str = "/tmp/tmp.XXXXXX";
const MAX_VALUE: usize = 4096;

pub fn status_mark(place: usize) -> char {
    u32::try_from(place)
        .ok()
        .and_then(|place| char::from_u32(FIRST_STATUS + place))
        .unwrap_or(UNKNOWN)
}

/// The place in the flow whose exit status the character stands for.
pub fn status_place(mark: char) -> Option<usize> {
    u32::from(mark)
        .checked_sub(FIRST_STATUS)
        .map(|place| place as usize)
}

/// The variables whose values the line tells. A subshell gets a copy.
#[derive(Debug, Clone, Default)]
pub struct ShellVariables(Vec<(String, String)>);

impl ShellVariables {
    pub fn new(root: &str) -> Self {
        let mut variables = Self::default();
        for name in ["TMPDIR", "TEMP", "TMP"] {
            variables.set(name, TEMPORARY);
        }
        variables.set("CLAUDE_PROJECT_DIR", root);
        variables.set("HOME", home(root));
        variables
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.retain(|(known, _)| known != name);
        // A line can double a value again and again.
        if value.len() <= MAX_VALUE {
            self.0.push((name.to_owned(), value.to_owned()));
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.as_str())
    }

    /// The word as one piece of text.
    pub fn text(&self, word: &Word) -> String {
        let mut text = String::new();
        for part in word {
            match part {
                WordPart::Bare(bare)
                    if text.is_empty() && (bare == "~" || bare.starts_with("~/")) =>
                {
                    text.extend([self.get("HOME").unwrap_or_default(), &bare[1..]]);
                }
                WordPart::Bare(literal) | WordPart::Quoted(literal) => text.push_str(literal),
                WordPart::Variable { name, .. } => {
                    match self.get(name.split(":-").next().unwrap_or(name)) {
                        Some(value) => text.push_str(value),
                        None => text.push_str(&format!("{UNKNOWN}${{{name}}}")),
                    }
                }
                WordPart::Output(_, source) => match self.output_of(source) {
                    Some(value) => text.push_str(value),
                    None => text.push_str(&format!("{UNKNOWN}{source}")),
                },
            }
        }
        text
    }

    /// The arguments that the word becomes.
    pub fn fields(&self, word: &Word) -> Vec<String> {
        let text = self.text(word);
        let has_braces = word
            .iter()
            .any(|part| matches!(part, WordPart::Bare(bare) if bare.contains('{')));
        match word.as_slice() {
            _ if text.contains(UNKNOWN) => vec![text],
            [WordPart::Variable { quoted: false, .. }] => {
                text.split_whitespace().map(str::to_owned).collect()
            }
            _ if has_braces => alternatives(&text).unwrap_or_else(|| vec![text]),
            _ => vec![text],
        }
    }

    fn output_of(&self, substitution: &str) -> Option<&str> {
        match substitution.trim_matches(['$', '(', ')', '`', ' ']) {
            "pwd" => self.get("PWD"),
            "git rev-parse --show-toplevel" => self.get("CLAUDE_PROJECT_DIR"),
            command if command.starts_with("mktemp") => Some(TEMPORARY),
            _ => None,
        }
    }
}

/// `a.{c,h}` is `a.c` and `a.h`.
fn alternatives(text: &str) -> Option<Vec<String>> {
    let (before, rest) = text.split_once('{')?;
    let (choices, after) = rest
        .split_once('}')
        .filter(|(choices, _)| choices.contains(','))?;
    Some(
        choices
            .split(',')
            .take(64)
            .map(|choice| format!("{before}{choice}{after}"))
            .collect(),
    )
}

/// The home folder, guessed from the project's, since the rules read no environment.
fn home(root: &str) -> &str {
    let user = ["/home/", "/Users/"]
        .iter()
        .find_map(|homes| Some(root.find(homes)? + homes.len()));
    let Some(user) = user else {
        return "/root";
    };
    match root[user..].find('/') {
        Some(end) => &root[..user + end],
        None if user <= "C:/Users/".len() => root,
        // In `/srv/ci/home/app`, the folder named `home` is likelier to be the home than the
        // project is.
        None => &root[..user - 1],
    }
}

/// The words as one would type them.
pub fn quote(words: &[&str]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| quote_word(word)).collect();
    quoted.join(" ")
}

fn quote_word(word: &str) -> Cow<'_, str> {
    if word.contains(UNKNOWN) {
        return Cow::Owned(format!("\"{}\"", word.replace(UNKNOWN, "")));
    }
    let is_plain = word
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./:=,@%+*".contains(c));
    if is_plain && !word.is_empty() {
        return Cow::Borrowed(word);
    }
    Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
}

#[cfg(test)]
mod tests {
    use super::home;

    #[test]
    fn the_home_is_guessed_from_the_projects_place() {
        assert_eq!(home("/home/ann/app"), "/home/ann");
        assert_eq!(home("/home/ann"), "/home/ann");
        assert_eq!(home("/srv/ci/home/app"), "/srv/ci/home");
    }
}
