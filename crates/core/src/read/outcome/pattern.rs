//! Patterns for lines of output. They need no compiling, which a hook could not afford.
//!
//! A pattern matches from the start of a line. A space stands for any run of blanks, `{n}` for a
//! number, `{+}` for a number above zero, `{*}` for any text, `{name}` for text to keep, and `{$}`
//! for the end of the line.

#[derive(Debug, Default, PartialEq)]
pub struct PatternMatch<'a> {
    /// The sum of the `{+}` numbers.
    pub count: usize,
    pub name: &'a str,
}

pub fn find<'a>(pattern: &str, line: &'a str) -> Option<PatternMatch<'a>> {
    let mut found = PatternMatch::default();
    let (mut pattern, mut rest) = fixed(pattern, line, &mut found.count)?;
    // Each gap ends at the first place where the next fixed part fits, so nothing is tried twice.
    while !pattern.is_empty() {
        let (gap, after) = pattern.split_once('}')?;
        let text = rest;
        let (at, count, next) = match after.as_bytes() {
            [] | b"{$}" => fixed_at(after, text, text.len()),
            [b'{', ..] => text
                .bytes()
                .enumerate()
                .filter(|(_, b)| b.is_ascii_digit())
                .find_map(|(at, _)| fixed_at(after, text, at)),
            [b' ', ..] => memchr::memchr2_iter(b' ', b'\t', text.as_bytes())
                .find_map(|at| fixed_at(after, text, at)),
            [first, ..] => memchr::memchr_iter(*first, text.as_bytes())
                .find_map(|at| fixed_at(after, text, at)),
        }?;
        if gap == "{name" {
            found.name = text[..at].trim();
        }
        found.count = found.count.saturating_add(count);
        (pattern, rest) = next;
    }
    Some(found)
}

/// What is left of a pattern and of a line.
type Remainders<'p, 'a> = (&'p str, &'a str);

/// Ends a gap at the offset `at` and matches the fixed part after it. Gives `at`, the sum of the
/// part's `{+}` numbers, and what is left.
fn fixed_at<'p, 'a>(
    pattern: &'p str,
    text: &'a str,
    at: usize,
) -> Option<(usize, usize, Remainders<'p, 'a>)> {
    let inside_number =
        at > 0 && text.as_bytes()[at - 1].is_ascii_digit() && pattern.starts_with(['{', '0']);
    if inside_number && pattern != "{$}" {
        return None;
    }
    let mut count = 0;
    let left = fixed(pattern, text.get(at..)?, &mut count)?;
    Some((at, count, left))
}

/// Matches up to the next gap, and adds the `{+}` numbers to `count`.
fn fixed<'p, 'a>(pattern: &'p str, line: &'a str, count: &mut usize) -> Option<Remainders<'p, 'a>> {
    let wanted = pattern.as_bytes();
    let text = line.as_bytes();
    let mut in_pattern = 0;
    let mut in_text = 0;
    loop {
        match wanted[in_pattern..] {
            [] | [b'{', b'*', ..] | [b'{', b'n', b'a', ..] => {
                return Some((pattern.get(in_pattern..)?, line.get(in_text..)?));
            }
            [b'{', b'$', ..] if in_text < text.len() => return None,
            [b'{', b'$', ..] => in_pattern += 3,
            [b'{', kind, ..] => {
                let digits = leading(&text[in_text..], u8::is_ascii_digit)?;
                if kind == b'+' {
                    let number: usize = line.get(in_text..in_text + digits)?.parse().ok()?;
                    if number == 0 {
                        return None;
                    }
                    *count = count.saturating_add(number);
                }
                in_pattern += 3;
                in_text += digits;
            }
            [b' ', ..] => {
                in_pattern += 1;
                in_text += leading(&text[in_text..], u8::is_ascii_whitespace)?;
            }
            [byte, ..] if text.get(in_text) == Some(&byte) => {
                in_pattern += 1;
                in_text += 1;
            }
            _ => return None,
        }
    }
}

/// How many bytes at the start pass the test. `None` if the first one does not.
fn leading(text: &[u8], test: impl Fn(&u8) -> bool) -> Option<usize> {
    let length = text.iter().take_while(|byte| test(byte)).count();
    (length > 0).then_some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(pattern: &str, line: &str, expected: Option<(usize, &str)>) {
        assert_eq!(
            find(pattern, line).map(|found| (found.count, found.name)),
            expected
        );
    }

    #[test]
    fn numbers_are_read_whole() {
        check(
            "{+} failed, {+} error",
            "10 failed,  2 errors",
            Some((12, "")),
        );
        check("{+} failed", "0 failed", None);
        check("{*}{+} failed", "12 passed, 10 failed", Some((10, "")));
        check("{*}0 failed", "10 failed", None);
    }

    #[test]
    fn a_name_ends_where_the_rest_fits() {
        check(
            "test {name} ... FAILED{$}",
            "test a::b ... FAILED",
            Some((0, "a::b")),
        );
        check("FAIL: {name}", "FAIL: тест 1", Some((0, "тест 1")));
        check("OK{$}", "OKAY", None);
    }
}
