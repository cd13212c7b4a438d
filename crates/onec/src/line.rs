//! Splits one line of a module into code, strings and a comment. A string of BSL continues on the
//! next line only after a `|`, so one line is enough. This works in a diff, and in a module that
//! does not parse.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stretch {
    Code,
    /// A string with its opening `"` or `|` and its closing quote. A doubled quote starts another
    /// string.
    String,
    Comment,
}

/// The stretches follow each other, and together are the line.
pub fn stretches(line: &str) -> impl Iterator<Item = (Stretch, &str)> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let (stretch, length) = match bytes {
            [] => return None,
            [b'/', b'/', ..] => (Stretch::Comment, None),
            [b'"' | b'|', inner @ ..] => (
                Stretch::String,
                memchr::memchr(b'"', inner).map(|at| at + 2),
            ),
            _ => {
                let mut marks = memchr::memchr3_iter(b'"', b'|', b'/', bytes);
                (
                    Stretch::Code,
                    marks.find(|at| bytes[*at] != b'/' || bytes.get(at + 1) == Some(&b'/')),
                )
            }
        };
        let (text, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        Some((stretch, text))
    })
}

#[cfg(test)]
mod tests {
    use super::Stretch::{Code, Comment, String};
    use super::*;

    #[track_caller]
    fn check(expected: &[(Stretch, &str)]) {
        let line: std::string::String = expected.iter().map(|(_, text)| *text).collect();
        assert_eq!(stretches(&line).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn quotes_and_slashes_hide_each_other() {
        check(&[
            (Code, "А = 1/2 + "),
            (String, "\"//\""),
            (String, "\"я\""),
            (Code, "; "),
            (Comment, "// \"я"),
        ]);
        check(&[
            (Code, "\t"),
            (String, "| я // \""),
            (Code, " + "),
            (String, "\"я"),
        ]);
    }
}
