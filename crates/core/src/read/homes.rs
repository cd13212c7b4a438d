//! Takes home folders out of a text that is meant for other people.
//!
//! Tools spell a path in many ways, so a home is sought by its parts, whatever joins them:
//! `/home/alice`, `C:\\Users\\alice`, `%2Fhome%2Falice`, and `-home-alice-shop` in the name of a
//! folder.

use crate::model::path;
use crate::order;

const SHORT: &str = "~";

/// The folders whose every child is somebody's home.
const PARENTS: [&str; 2] = ["home", "Users"];

/// What may stand for a slash, in lower case.
const SEPARATORS: [&str; 10] = [
    "\\u002f", "\\u005c", "%252f", "%255c", "%2f", "%5c", "/", "\\", "-", "_",
];

#[derive(Default)]
pub struct Homes {
    /// The parts of each home, without a drive. The longest home comes first.
    known: Vec<Vec<String>>,
}

impl Homes {
    pub fn add(&mut self, home: &str) {
        let home = path::join("", home);
        let mut parts: Vec<&str> = home.split('/').filter(|part| !part.is_empty()).collect();
        // Windows, Git Bash and WSL each put the drive in their own way.
        if let Some(drive) = parts.iter().take(2).position(|part| is_drive(part))
            && (parts[drive].ends_with(':') || parts.get(drive + 1) == Some(&"Users"))
        {
            parts.drain(..=drive);
        }
        let parts: Vec<String> = parts.into_iter().map(str::to_owned).collect();
        if !parts.is_empty() && !self.known.contains(&parts) {
            self.known.push(parts);
            order::sort_by_key(&mut self.known, |parts| {
                std::cmp::Reverse(parts.concat().len())
            });
        }
    }

    /// Adds the homes that the text's absolute paths lie in. A transcript may come from another
    /// machine.
    pub fn learn_from(&mut self, text: &str) {
        if text == "/root" || text.starts_with("/root/") {
            self.add("/root");
        }
        for parent in PARENTS {
            for (at, _) in text.match_indices(parent) {
                if let Some(name) = name_of_home(&text[..at], &text[at + parent.len()..]) {
                    self.add(&format!("/{parent}/{name}"));
                }
            }
        }
    }

    /// The text with `~` for each spelling of a known home.
    pub fn hide(&self, text: &str) -> String {
        let mut hidden = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            match self
                .known
                .iter()
                .find_map(|parts| after_home(parts, &hidden, rest))
            {
                Some(after) => {
                    hidden.truncate(without_path_start(&hidden).len());
                    hidden.push_str(SHORT);
                    rest = after;
                }
                None => {
                    hidden.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        hidden
    }
}

fn is_drive(part: &str) -> bool {
    matches!(part.as_bytes(), [letter] | [letter, b':'] if letter.is_ascii_alphabetic())
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_' | '-')
}

/// The user's name, if `home` or `Users` between these two texts opens an absolute path.
fn name_of_home<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let lead = without_path_start(before);
    if lead.len() == before.len() || lead.ends_with(is_name_char) {
        return None;
    }
    if let Some(flattened) = after.strip_prefix('-') {
        let name = flattened.split(|c: char| !c.is_alphanumeric()).next()?;
        return (lead.ends_with(['/', '\\']) && !name.is_empty()).then_some(name);
    }
    let rest = after.strip_prefix(['/', '\\'])?.trim_start_matches('\\');
    let name = rest.split(['/', '\\']).next()?;
    // A name on Windows may hold a space.
    let is_whole =
        name.len() < rest.len() && name.matches(' ').count() == 1 && after.starts_with('\\');
    let name = if is_whole {
        name
    } else {
        name.split(|c| !is_name_char(c))
            .next()?
            .trim_end_matches('.')
    };
    name.starts_with(char::is_alphabetic).then_some(name)
}

/// What follows the home with these parts, if `text` starts with it.
fn after_home<'a>(parts: &[String], before: &str, text: &'a str) -> Option<&'a str> {
    let (first, others) = parts.split_first()?;
    let mut rest = after_part(first, text)?;
    let lead = without_separator(before);
    if others.is_empty() {
        // A home such as `/root` is one common word, as in `src/root` and `--root`.
        let lead = lead?;
        let is_flattened = before.ends_with(['-', '_']);
        if lead.ends_with(is_name_char) || is_flattened && !lead.ends_with(['/', '\\']) {
            return None;
        }
    } else if lead.is_none() && before.ends_with(char::is_alphanumeric) {
        return None;
    }
    for part in others {
        rest = after_separator(rest)?;
        rest = loop {
            match after_part(part, rest) {
                Some(after) => break after,
                None => rest = after_separator(rest)?,
            }
        };
    }
    (!rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

fn after_part<'a>(part: &str, text: &'a str) -> Option<&'a str> {
    let mut rest = text;
    for (at, wanted) in part.char_indices() {
        // A value that was cut short may end inside the user's name.
        if at > 0 && rest.starts_with('…') {
            break;
        }
        rest = after_character(wanted, rest)?;
    }
    Some(rest)
}

fn after_character(wanted: char, text: &str) -> Option<&str> {
    let found = text.chars().next()?;
    let is_flattened = !wanted.is_ascii_alphanumeric() && matches!(found, '-' | '_' | '+');
    if is_flattened || found.to_lowercase().eq(wanted.to_lowercase()) {
        return Some(&text[found.len_utf8()..]);
    }
    if wanted.is_ascii_alphanumeric() {
        return None;
    }
    let percent: String = wanted
        .to_string()
        .bytes()
        .map(|byte| format!("%{byte:02x}"))
        .collect();
    let json: String = wanted
        .encode_utf16(&mut [0; 2])
        .iter()
        .map(|unit| format!("\\u{unit:04x}"))
        .collect();
    let spellings = [
        percent.replace('%', "%25"),
        percent,
        json,
        format!("\\{wanted}"),
    ];
    spellings
        .iter()
        .find_map(|spelling| strip_start(text, spelling))
}

fn after_separator(text: &str) -> Option<&str> {
    SEPARATORS
        .iter()
        .find_map(|separator| strip_start(text, separator))
}

fn without_separator(text: &str) -> Option<&str> {
    let lead = SEPARATORS
        .iter()
        .find_map(|separator| strip_end(text, separator))?;
    Some(lead.trim_end_matches('\\'))
}

/// The text without the root that it ends in: `/`, `C:\`, `C--`, `/c/` or `/mnt/c/`.
fn without_path_start(text: &str) -> &str {
    let Some(lead) = without_separator(text) else {
        return text;
    };
    let colon = [":", "%3a", "-"]
        .iter()
        .find_map(|colon| strip_end(lead, colon));
    let drive = colon
        .unwrap_or(lead)
        .strip_suffix(|c: char| c.is_ascii_alphabetic());
    match drive {
        Some(before) if colon.is_some() && !before.ends_with(char::is_alphanumeric) => before,
        Some(before) if before.ends_with('/') => ["/mnt/", "/cygdrive/", "/"]
            .iter()
            .find_map(|root| before.strip_suffix(root))
            .unwrap_or(before),
        // In `/backup/home/alice` the slash belongs to the longer path.
        _ if lead.ends_with(char::is_alphanumeric) => text,
        _ => lead,
    }
}

fn strip_start<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(start.len())?;
    head.eq_ignore_ascii_case(start).then_some(rest)
}

fn strip_end<'a>(text: &'a str, end: &str) -> Option<&'a str> {
    let (rest, tail) = text.split_at_checked(text.len().checked_sub(end.len())?)?;
    tail.eq_ignore_ascii_case(end).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::Homes;

    #[track_caller]
    fn check(home: &str, text: &str, expected: &str) {
        let mut homes = Homes::default();
        homes.add(home);
        assert_eq!(homes.hide(text), expected);
    }

    #[track_caller]
    fn check_learned(text: &str, expected: &str) {
        let mut homes = Homes::default();
        homes.learn_from(text);
        assert_eq!(homes.hide(text), expected);
    }

    #[test]
    fn every_spelling_of_a_home_is_hidden() {
        check(
            "/home/alice/",
            "cat /home/alice/a file:///home/alice",
            "cat ~/a file://~",
        );
        check(
            "/home/alice",
            r"\/home\/alice\/a %2Fhome%2falice%2Fa",
            r"~\/a ~%2Fa",
        );
        check(
            "/home/alice",
            "/tmp/-home-alice-shop/a /logs/home-alice-shop",
            "/tmp/~-shop/a /logs/~-shop",
        );
        check(
            "/home/alice",
            r"\\wsl$\Ubuntu\home\alice\a /home/ali…",
            r"\\wsl$\Ubuntu\~\a ~…",
        );
        check("/home/a.b", "/tmp/-home-a-b-shop", "/tmp/~-shop");
        check(
            "/home/яна",
            r"/home/%D1%8F%D0%BD%D0%B0 /home/\u044f\u043d\u0430",
            "~ ~",
        );
        check("/root", "/root/a /tmp/-root-shop", "~/a /tmp/~-shop");
    }

    #[test]
    fn a_windows_home_is_hidden_with_its_drive() {
        for home in [r"C:\Users\Al Bo", "/c/Users/Al Bo", "/mnt/c/Users/Al Bo"] {
            check(
                home,
                r"c:\users\al bo\a C:\\Users\\Al Bo C:/Users/Al%20Bo",
                r"~\a ~ ~",
            );
            check(
                home,
                r"/c/Users/Al\ Bo /mnt/c/Users/Al Bo C--Users-Al-Bo-shop",
                "~ ~ ~-shop",
            );
        }
    }

    #[test]
    fn other_paths_and_words_stay() {
        for (home, text) in [
            ("/home/al", "/home/alice /myhome/al home al"),
            ("/root", "src/root/a.py --root project-root /rooted root"),
            ("/", "/a/b"),
        ] {
            check(home, text, text);
        }
    }

    #[test]
    fn a_home_is_learned_only_from_an_absolute_path() {
        check_learned("/Users/bob/shop and Users-bob", "~/shop and ~");
        check_learned(r"C:\Users\Al Bo\shop", r"~\shop");
        check_learned("logs/-home-bob-shop/s.jsonl", "logs/~-shop/s.jsonl");
        check_learned(
            "src/home/index.ts https://shop/home/feed",
            "src/home/index.ts https://shop/home/feed",
        );
    }
}
