//! What a `grep` in a pipeline lets through. Only the pattern's plain words are read, so no regex
//! is built.

#[derive(Debug, Default, Clone, PartialEq)]
pub struct GrepFilter {
    /// The patterns, with `|` between them.
    pub pattern: String,
    pub ignores_case: bool,
    /// The lines around each match show too.
    pub has_context: bool,
}

impl GrepFilter {
    /// Whether the pattern holds this lower-case word, in whatever case.
    pub fn mentions(&self, word: &str) -> bool {
        self.pattern.to_lowercase().contains(word)
    }

    /// Whether the line has all the words of one alternative, in their order.
    pub fn finds(&self, line: &str) -> bool {
        if self.ignores_case {
            return has_an_alternative(&self.pattern.to_lowercase(), &line.to_lowercase());
        }
        has_an_alternative(&self.pattern, line)
    }
}

fn has_an_alternative(pattern: &str, line: &str) -> bool {
    pattern.split('|').any(|choice| has_words(choice, line))
}

fn has_words(choice: &str, line: &str) -> bool {
    let plain = without_operators(choice);
    let Some(first) = plain.split_whitespace().next() else {
        return false;
    };
    let anchored = choice.trim_start_matches('(').strip_prefix('^');
    let opening = anchored.unwrap_or_default().trim_start_matches('(');
    if opening.starts_with(first) && !line.starts_with(first) {
        return false;
    }
    let mut rest = line;
    for word in plain.split_whitespace() {
        match rest.split_once(word) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}

/// The pattern with a blank for each operator, class and optional character.
fn without_operators(choice: &str) -> String {
    let mut plain = String::new();
    let mut chars = choice.chars();
    while let Some(c) = chars.next() {
        match c {
            '[' | '{' => {
                chars.find(|end| matches!(end, ']' | '}'));
            }
            '\\' => {
                chars.next();
            }
            '?' | '*' => {
                plain.pop();
            }
            '^' | '$' | '.' | '+' | '(' | ')' => {}
            _ => {
                plain.push(c);
                continue;
            }
        }
        plain.push(' ');
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_by_the_words_of_one_alternative() {
        for (pattern, ignores_case, line, expected) in [
            ("ok|FAIL", false, "--- FAIL: a", true),
            (r"ok\|fail", false, "--- FAIL: a", false),
            (r"ok\|fail", true, "--- FAIL: a", true),
            ("^ok", false, "not ok 1", false),
            ("^(ok|FAIL)", false, "not ok 1", false),
            ("^(ok|not ok)", false, "not ok 1", true),
            (r"^\s*[0-9]+ failures?", false, "1 failure", true),
            ("Tests.*failed", false, "Tests: 1 failed", true),
            ("failed.*Tests", false, "Tests: 1 failed", false),
            ("", false, "FAIL", false),
        ] {
            let search = GrepFilter {
                pattern: pattern.to_owned(),
                ignores_case,
                has_context: false,
            };
            assert_eq!(search.finds(line), expected, "{pattern} in {line}");
        }
    }
}
