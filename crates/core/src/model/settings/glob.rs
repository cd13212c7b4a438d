//! Path patterns, read as in `.gitignore`, plus `{a,b}`.
//!
//! Compiling a glob costs as much as a whole hook, so the ordinary ones are matched directly.
//! Only character classes and heaps of braces go to `globset`.

use globset::{Glob, GlobBuilder};
use regex_lite::Regex;

/// Alternatives multiply, so more braces than this are not expanded.
const MAX_BRACES: usize = 3;

/// The last pattern that matches decides. A list that is empty, or opens with `!`, starts from
/// every file.
pub fn selects(patterns: &[String], path: &str) -> bool {
    if !patterns.is_empty() && is_beside_all(patterns, path) {
        return false;
    }
    let verdict = patterns.iter().rev().find_map(|pattern| {
        let excluded = pattern.strip_prefix('!');
        matches(&rooted(excluded.unwrap_or(pattern)), path).then_some(excluded.is_none())
    });
    verdict.unwrap_or_else(|| patterns.first().is_none_or(|first| first.starts_with('!')))
}

/// Whether the path lies outside the folder of each pattern that selects. Most of a monorepo's
/// checks are another package's, and this tells so without a match.
fn is_beside_all(patterns: &[String], path: &str) -> bool {
    !patterns[0].starts_with('!')
        && patterns
            .iter()
            .all(|pattern| pattern.starts_with('!') || is_beside(pattern, path))
}

/// Whether the path differs from the pattern within a leading folder that is spelled out.
fn is_beside(pattern: &str, path: &str) -> bool {
    let pattern = pattern.as_bytes();
    let is_plain = |byte: &&u8| !matches!(byte, b'*' | b'?' | b'[' | b'{' | b'.' | b'\\');
    let plain = &pattern[..pattern.iter().take_while(is_plain).count()];
    let Some(slash) = plain.iter().rposition(|byte| *byte == b'/') else {
        return false;
    };
    let folder = &plain[..slash];
    if path.as_bytes().starts_with(folder) {
        return false;
    }
    // `/a`, `a/`, `a//b` and a backslash mean something else than they spell.
    pattern[0] != b'/'
        && !matches!(pattern.last(), Some(b'/' | b'\\'))
        && !plain.windows(2).any(|pair| pair == b"//")
}

/// Why the pattern cannot be used, if it cannot.
pub fn glob_fault(pattern: &str) -> Option<String> {
    let glob = rooted(pattern.strip_prefix('!').unwrap_or(pattern));
    if glob.split('/').any(|part| part == "..") || glob.contains(":/") {
        return Some("it must start at the project's root and stay below it".to_owned());
    }
    // Parsing alone compiles nothing.
    glob.contains(['[', '{', '}'])
        .then(|| parse(&glob).err())
        .flatten()
        .map(|error| error.kind().to_string())
}

/// The pattern from the project's root, with `/` between its parts. One without a folder matches at
/// any depth.
fn rooted(pattern: &str) -> String {
    let pattern = pattern.replace('\\', "/");
    let parts: Vec<&str> = pattern
        .split('/')
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    match parts[..] {
        [] => "**".to_owned(),
        [name] if !pattern.trim_end_matches('/').contains('/') => format!("**/{name}"),
        _ => parts.join("/"),
    }
}

fn parse(glob: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(glob)
        .literal_separator(true)
        .empty_alternates(true)
        .build()
}

/// A pattern that matches a folder matches everything below it.
fn matches(glob: &str, path: &str) -> bool {
    if glob.contains('[') || glob.matches('{').count() > MAX_BRACES {
        return matches_compiled(glob, path);
    }
    if let Some((before, rest)) = glob.rsplit_once('{')
        && let Some((choices, after)) = rest.split_once('}')
    {
        return choices
            .split(',')
            .any(|choice| matches(&format!("{before}{choice}{after}"), path));
    }
    let mut parts: Vec<&str> = glob.split('/').collect();
    // `web/**` is what lies below `web`, and not a file of that name.
    parts.push(if parts.last() == Some(&"**") {
        "*"
    } else {
        "**"
    });
    wildcard(parts.into_iter(), path.split('/'), "**", |part, name| {
        wildcard(part.chars(), name.chars(), '*', |wanted, found| {
            wanted == '?' || wanted == found
        })
    })
}

fn matches_compiled(glob: &str, path: &str) -> bool {
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    let compiled = CompiledGlob::new(glob);
    compiled.is_some_and(|glob| folders.chain([path]).any(|path| glob.is_match(path)))
}

/// A glob that `globset` has turned into a regular expression. The matcher of `globset` itself
/// would link `regex`.
pub struct CompiledGlob(Regex);

impl CompiledGlob {
    /// `None` if the glob is not valid. A `*` matches no `/`.
    pub fn new(glob: &str) -> Option<Self> {
        let parsed = parse(glob).ok()?;
        Regex::new(parsed.regex().trim_start_matches("(?-u)"))
            .ok()
            .map(Self)
    }

    pub fn is_match(&self, path: &str) -> bool {
        // The expression spells each byte of UTF-8 as a character of its own.
        let bytes: String = path.bytes().map(char::from).collect();
        self.0.is_match(&bytes)
    }
}

/// Matches a sequence against a pattern in which `star` stands for any run of items.
/// Going back to the latest star alone is enough, which keeps the cost at pattern times text.
fn wildcard<T: Copy + PartialEq>(
    mut pattern: impl Iterator<Item = T> + Clone,
    mut text: impl Iterator<Item = T> + Clone,
    star: T,
    same: impl Fn(T, T) -> bool,
) -> bool {
    let mut latest_star = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some(star) {
            latest_star = Some((pattern.clone(), text.clone()));
            continue;
        }
        match (wanted, text.next()) {
            (None, None) => return true,
            (Some(wanted), Some(found)) if same(wanted, found) => {}
            _ => {
                let Some((after_star, rest)) = &mut latest_star else {
                    return false;
                };
                if rest.next().is_none() {
                    return false;
                }
                (pattern, text) = (after_star.clone(), rest.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[track_caller]
    fn check(patterns: &str, selected: &str, others: &str) {
        let patterns: Vec<String> = patterns.split_whitespace().map(str::to_owned).collect();
        for (paths, expected) in [(selected, true), (others, false)] {
            for path in paths.split_whitespace() {
                assert_eq!(selects(&patterns, path), expected, "{path}");
            }
        }
    }

    #[test]
    fn patterns_read_as_in_gitignore() {
        check("", "a.py web/a.js", "");
        check("**/*", "a .env a/b/c", "");
        check(".", "a a/b", "");
        check("**/*.py", "a.py a/b/.c.py", "a.pyc a_py");
        check("*.py Makefile", "a.py a/b.py sub/Makefile", "Makefile.am");
        check(
            "/*.py ./src/*.rs",
            "a.py src/a.rs",
            "a/b.py src/a/b.rs lib/src/a.rs",
        );
        check("web/**", "web/a web/a/b.js", "web webs/a src/web/a");
        check(
            "src/tests docs/",
            "src/tests/a/b docs/a a/docs/b",
            "src/tests2/a",
        );
        check(r"src\Тест?\**", "src/Тесты/a.bsl", "src/Тест/a.bsl");
        check(
            "{src,lib}/**/*.{ts{,x},js}",
            "src/a.ts lib/a/b.tsx src/a.js",
            "bin/a.ts src/a.jsx",
        );
        check(
            "*.[ch] app/[[]id] Тесты/[!_]*.bsl",
            "a.c src/a.h app/[id]/page.tsx Тесты/Модуль.bsl",
            "a.o app/i/page.tsx Тесты/_а.bsl",
        );
    }

    #[test]
    fn the_last_matching_pattern_decides() {
        check("*.py !gen gen/keep.py", "a.py gen/keep.py", "gen/a.py a.rs");
        check("!docs", "a.py", "docs/a.py");
    }

    #[test]
    fn a_pattern_that_can_match_nothing_has_a_fault() {
        for pattern in ["src/[a", "*.{ts", "a}", "[z-a]", "../lib/**", r"C:\work\**"] {
            assert!(glob_fault(pattern).is_some(), "{pattern}");
        }
        for pattern in ["**/*.{ts,tsx}", "!*.[ch]", "a..b", r"src\"] {
            assert_eq!(glob_fault(pattern), None);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_path_beside_a_pattern_never_matches_it(
            pattern in r"(a|b|ab|/|/|\.|\*|\*\*|\\|\{a,b\}){1,6}",
            path in "([ab]{1,2}/){0,3}[ab]{1,2}",
        ) {
            prop_assert!(!is_beside(&pattern, &path) || !matches(&rooted(&pattern), &path));
        }

        #[test]
        fn the_direct_matcher_agrees_with_globset(
            glob in r"((\*\*|(\*?(a|b|\?|\{a,ab\})){1,2}\*?)/){0,2}(\*\*|\*?[ab?]\*?)",
            path in "([ab]{1,2}/){0,3}[ab]{1,2}",
        ) {
            prop_assert_eq!(matches(&glob, &path), matches_compiled(&glob, &path));
        }
    }
}
