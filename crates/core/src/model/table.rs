//! Word lists and program tables, kept in a `.txt` file beside the code that uses them. The
//! compiler reads them, so a hook pays nothing for a table, and a slip in one fails the build.
//!
//! ```text
//! # A table starts at its name, and ends at an empty line.
//! [tools]
//! pytest "cargo test"
//! `say "done"` $shells
//! ```
//!
//! Blanks part the entries. One that holds blanks, or starts with `#`, `$` or `[`, stands in double
//! quotes or backticks, and nothing is escaped. `#` starts a comment, except in a table that is
//! read as one [`text`]. `$name` stands for the whole text of another table. In a table of rows,
//! each row starts on a line of its own.

/// The entries of a table, as `&[&str]`.
#[macro_export]
macro_rules! list {
    ($file:expr, $name:expr) => {{
        const BODY: &str = $crate::model::table::text($file, $name);
        const COUNT: usize = $crate::model::table::count($file, BODY);
        const ENTRIES: &[&str] = &$crate::model::table::entries::<COUNT>($file, BODY, 1);
        ENTRIES
    }};
}

/// The rows of a table, each made from its entries by what looks like a closure.
#[macro_export]
macro_rules! rows {
    ($file:expr, $name:expr, |$($cell:ident),+| $row:expr) => {
        &const {
            const WIDTH: usize = [$(stringify!($cell)),+].len();
            const BODY: &str = $crate::model::table::text($file, $name);
            const COUNT: usize = $crate::model::table::count($file, BODY);
            let entries = $crate::model::table::entries::<COUNT>($file, BODY, WIDTH);
            let (cells, _) = entries.as_chunks::<WIDTH>();
            let [$($cell),+] = cells[0];
            let (mut rows, mut at) = ([$row; COUNT / WIDTH], 1);
            while at < rows.len() {
                let [$($cell),+] = cells[at];
                rows[at] = $row;
                at += 1;
            }
            rows
        }
    };
}

pub use {list, rows};

/// A table's whole text: its words, with blanks between them.
pub const fn text(file: &'static str, name: &str) -> &'static str {
    let body = after_heading(file, name.as_bytes());
    let mut rest = body;
    loop {
        let (line, after) = first_line(rest);
        if line.is_empty() {
            return body.split_at(body.len() - rest.len()).0.trim_ascii();
        }
        rest = after;
    }
}

/// What follows the line `[name]`. The compiler interprets this for every table, and reading each
/// byte added seconds to every build. So the search skips ahead, by Horspool's rule.
const fn after_heading(file: &'static str, name: &[u8]) -> &'static str {
    // How far the heading's `]` must at least lie beyond a byte.
    let mut skips = [name.len() + 2; 256];
    skips[b'[' as usize] = name.len() + 1;
    let mut at = 0;
    while at < name.len() {
        skips[name[at] as usize] = name.len() - at;
        at += 1;
    }
    let bytes = file.as_bytes();
    let length = bytes.len();
    let mut end = name.len() + 1;
    while end < length {
        if bytes[end] == b']' {
            let start = end - name.len() - 1;
            if bytes[start] == b'[' && (start == 0 || bytes[start - 1] == b'\n') {
                let (line, rest) = first_line(file.split_at(start).1);
                if let [b'[', found @ .., b']'] = line.as_bytes()
                    && same(found, name)
                {
                    return rest;
                }
            }
        }
        end += skips[bytes[end] as usize];
    }
    panic!("the file has no table of this name")
}

/// The value that a word of a table names.
pub const fn choose<T: Copy>(word: &str, mut choices: &[(&str, T)]) -> T {
    while let [(name, value), others @ ..] = choices {
        if same(name.as_bytes(), word.as_bytes()) {
            return *value;
        }
        choices = others;
    }
    panic!("{}", word)
}

/// A count, or `*` for no limit.
pub const fn number(word: &str) -> usize {
    match usize::from_str_radix(word, 10) {
        Ok(number) => number,
        Err(_) => choose(word, &[("*", usize::MAX)]),
    }
}

pub const fn count(file: &'static str, body: &'static str) -> usize {
    let (mut rest, mut count) = (past_comments(body), 0);
    while !rest.is_empty() {
        (rest, count) = (past_comments(first_entry(file, rest).1), count + 1);
    }
    count
}

pub const fn entries<const COUNT: usize>(
    file: &'static str,
    body: &'static str,
    width: usize,
) -> [&'static str; COUNT] {
    assert!(
        COUNT.is_multiple_of(width),
        "a row has too few or too many entries"
    );
    let (mut rest, mut entries, mut at) = (body, [""; COUNT], 0);
    while at < COUNT {
        (entries[at], rest) = first_entry(file, past_comments(rest));
        at += 1;
        let ends_a_row = width > 1 && at.is_multiple_of(width);
        assert!(
            !ends_a_row || first_line(rest).0.is_empty(),
            "a row has too few or too many entries"
        );
    }
    entries
}

const fn past_comments(text: &str) -> &str {
    let text = text.trim_ascii_start();
    if let [b'#', ..] = text.as_bytes() {
        past_comments(first_line(text).1)
    } else {
        text
    }
}

/// The first entry, unquoted or with `$name` expanded, and the text after that entry.
const fn first_entry(file: &'static str, rest: &'static str) -> (&'static str, &'static str) {
    let bytes = rest.as_bytes();
    let mut end = 1;
    if let quote @ (b'"' | b'`') = bytes[0] {
        while bytes[end] != quote {
            end += 1;
        }
        return (rest.split_at(end).0.split_at(1).1, rest.split_at(end + 1).1);
    }
    let length = bytes.len();
    while end < length && !matches!(bytes[end], b' ' | b'\t' | b'\r' | b'\n') {
        end += 1;
    }
    let (word, after) = rest.split_at(end);
    (
        if bytes[0] == b'$' {
            text(file, word.split_at(1).1)
        } else {
            word
        },
        after,
    )
}

const fn first_line(text: &str) -> (&str, &str) {
    let mut after = text.as_bytes();
    while let [byte, others @ ..] = after {
        after = others;
        if *byte == b'\n' {
            break;
        }
    }
    let (line, rest) = text.split_at(text.len() - after.len());
    (line.trim_ascii_end(), rest)
}

/// `==` cannot be used in a constant.
const fn same(mut one: &[u8], mut other: &[u8]) -> bool {
    loop {
        match (one, other) {
            ([], []) => return true,
            ([a, rest @ ..], [b, other_rest @ ..]) if *a == *b => (one, other) = (rest, other_rest),
            _ => return false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "# Notes\r\n[ab]\r\nx\r\n\r\n[a]\none \" two \"\n`\"3\"` $ab \"\"\n\n[rows]\nя 1\n# Why\n\"b\n c\" *";

    #[test]
    fn a_list_holds_bare_quoted_and_borrowed_entries() {
        assert_eq!(list!(FILE, "a"), ["one", " two ", "\"3\"", "x", ""]);
    }

    #[test]
    fn a_heading_is_a_whole_line() {
        assert_eq!(text("# [a]\n[a] b\n[aa]\n1\n\n[a] \n2", "a"), "2");
        assert_eq!(text("[a]\n1", "a"), "1");
    }

    #[test]
    fn rows_are_made_from_their_entries() {
        let rows: &[(&str, usize)] = rows!(FILE, "rows", |name, limit| (name, number(limit)));
        assert_eq!(rows, [("я", 1), ("b\n c", usize::MAX)]);
    }

    #[test]
    #[should_panic = "too few or too many"]
    fn a_row_cannot_borrow_from_the_next_line() {
        entries::<4>("", "1\n2 3 4", 2);
    }
}
