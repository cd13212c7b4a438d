//! `CODEOWNERS`: patterns as in `.gitignore`, each followed by its owners. The last pattern that
//! matches decides.

use harness_core::model::settings::CompiledGlob;

/// Where hosting services look for the file, from the repository's top, in their order.
pub const PLACES: [&str; 4] = [
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];

pub fn owners(codeowners: &str, file: &str) -> Vec<String> {
    for line in codeowners.rsplit(['\n', '\r']) {
        // A NUL stands in for an escaped space while the line is split.
        let line = line.replace("\\ ", "\0");
        let mut words = line
            .split_whitespace()
            .take_while(|word| !word.starts_with('#'));
        if let Some(pattern) = words.next()
            && matches(&pattern.replace('\0', " "), file)
        {
            return words.map(str::to_owned).collect();
        }
    }
    Vec::new()
}

fn matches(pattern: &str, file: &str) -> bool {
    let bare = pattern.trim_matches('/');
    let is_anchored = pattern.starts_with('/') || bare.contains('/');
    // Compiling thousands of patterns would be slow, and most fail on their plain beginning.
    let literal_prefix = bare.split(['*', '?', '[', '\\']).next().unwrap_or("");
    if !file.contains(literal_prefix.trim_end_matches('/')) {
        return false;
    }
    let anywhere = if is_anchored { "" } else { "**/" };
    // Unlike in `.gitignore`, `docs/*` does not reach into the folders of `docs`.
    let below = if bare.ends_with("/*") { "" } else { "{,/**}" };
    let pattern = format!("{anywhere}{bare}{below}");
    CompiledGlob::new(&pattern).is_some_and(|glob| glob.is_match(file))
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(file: &str, expected: &str) {
        let codeowners = "# all\n* @all\r\n*.js @js @web # front\n/src/pay/ @pay\ndocs/* @docs\nmy\\ app @app\n/src/pay/gen\nlib/** @lib\n";
        assert_eq!(
            super::owners(codeowners, file).join(" "),
            expected,
            "{file}"
        );
    }

    #[test]
    fn the_last_matching_pattern_decides() {
        check("main.go", "@all");
        check("a/b.js", "@js @web");
        check("src/pay/deep/b.js", "@pay");
        check("src/pay", "@pay");
        check("x/src/pay/b.go", "@all");
        check("docs/a.md", "@docs");
        check("docs/deep/a.md", "@all");
        check("x/my app/a.go", "@app");
        check("src/pay/gen/a.go", "");
        check("lib/a/b.go", "@lib");
    }
}
