//! Source text without its comments and its meaningless whitespace.

mod spans;
mod syntax;
#[cfg(test)]
mod tests;

use memchr::memmem;

use self::spans::SourceSpan;
use self::syntax::{Layout, Syntax};
use crate::model::call::{Edit, Original, Patch, Replacement};

/// The text without its comments, on the same lines.
pub fn without_comments(file: &str, text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    spans::split(syntax::of(file), text).for_each(|(span, part)| match span {
        SourceSpan::Comment => code.extend(part.matches('\n')),
        _ => code.push_str(part),
    });
    code
}

/// What the text means: equal for two texts that differ only in comments and layout.
pub fn without_comments_and_layout(file: &str, text: &str) -> Vec<u8> {
    let syntax = syntax::of(file);
    let mut essence = Essence {
        layout: syntax.layout,
        out: Vec::with_capacity(text.len()),
        ..Essence::EMPTY
    };
    spans::split(syntax, text.trim_start_matches('\u{feff}')).for_each(|(span, part)| match span {
        SourceSpan::Code => essence.code(part.as_bytes()),
        SourceSpan::Literal => essence.literal(part),
        SourceSpan::Comment => essence.gap = true,
    });
    essence.out
}

/// Writes out code with only the whitespace that its language gives a meaning.
struct Essence {
    layout: Layout,
    out: Vec<u8>,
    /// Whitespace or a comment has been skipped since the last byte of code.
    gap: bool,
    new_line: bool,
    indent: Vec<u8>,
    brackets: usize,
}

impl Essence {
    const EMPTY: Self = Self {
        layout: Layout::Free,
        out: Vec::new(),
        gap: false,
        new_line: true,
        indent: Vec::new(),
        brackets: 0,
    };

    fn code(&mut self, bytes: &[u8]) {
        for byte in bytes {
            // Inside a word nothing is decided.
            if is_word_byte(*byte) && !self.gap && !self.new_line {
                self.out.push(*byte);
            } else {
                self.byte(*byte);
            }
        }
    }

    fn byte(&mut self, byte: u8) {
        match byte {
            b'\n' => {
                self.gap = true;
                self.new_line = true;
                self.indent.clear();
            }
            b' ' | b'\t' if self.new_line && self.layout != Layout::Free => self.indent.push(byte),
            b' ' | b'\t' | b'\r' => self.gap = true,
            _ => {
                // A formatter that puts a closer on a line of its own adds a comma before it.
                if self.new_line
                    && matches!(byte, b')' | b']' | b'}')
                    && self.out.last() == Some(&b',')
                {
                    self.out.pop();
                }
                self.part_from(byte);
                self.out.push(byte);
                match byte {
                    b'(' | b'[' | b'{' => self.brackets += 1,
                    b')' | b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
                    _ => {}
                }
            }
        }
    }

    fn literal(&mut self, text: &str) {
        self.part_from(b'"');
        self.out.extend(text.bytes().filter(|byte| *byte != b'\r'));
    }

    /// Writes as much of the whitespace before `next` as matters.
    fn part_from(&mut self, next: u8) {
        if !self.gap && !self.new_line {
            return;
        }
        let last = self.out.last().copied();
        let (lines, indented, spaced) = match self.layout {
            Layout::Free => (false, false, false),
            Layout::Lines => (self.brackets == 0, false, false),
            Layout::Indented => (self.brackets == 0, true, false),
            Layout::Words => (true, false, true),
            Layout::IndentedWords => (true, true, true),
            Layout::Flow => (
                false,
                false,
                !last.is_some_and(|last| b"{};,>".contains(&last)) && !b"{}<".contains(&next),
            ),
        };
        if self.new_line && lines {
            self.out.push(b'\n');
            if indented {
                self.out.extend(&self.indent);
            }
        } else if last.is_some_and(|last| spaced || would_merge(last, next)) {
            self.out.push(b' ');
        }
        self.gap = false;
        self.new_line = false;
    }
}

/// Whether two bytes become one token without a space between them.
fn would_merge(last: u8, next: u8) -> bool {
    is_word_byte(last) && is_word_byte(next) || last == next && b"+-&".contains(&next)
}

fn is_word_byte(byte: u8) -> bool {
    // Every byte of every changed file is asked about, and a table answers without a branch.
    static IS_WORD: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

/// Whether an edit touches only comments and whitespace that carries no meaning.
pub fn is_cosmetic_edit(edit: &Edit) -> bool {
    let file = edit.path.as_str();
    match (&edit.patch, &edit.original) {
        (Patch::Cell { prose }, _) => *prose,
        (Patch::Whole(after), Original::Text(before)) => {
            !is_withheld(after) && means_the_same(file, before, after)
        }
        (Patch::Whole(after), Original::Absent) => means_the_same(file, "", after),
        (Patch::Whole(_), Original::Unknown) | (Patch::Deleted, _) => false,
        (Patch::Replace(replacements), Original::Text(before)) => {
            are_cosmetic_in(file, before, replacements)
        }
        (Patch::Replace(replacements), _) => are_cosmetic_alone(file, replacements),
    }
}

/// Judges the replacements within the file's text, if that holds all that they replace.
fn are_cosmetic_in(file: &str, before: &str, replacements: &[Replacement]) -> bool {
    let places: Option<Vec<usize>> = replacements
        .iter()
        .map(|replacement| find(before, &replacement.old))
        .collect();
    let Some(places) = places else {
        return are_cosmetic_alone(file, replacements);
    };
    let mut placed = replacements.iter().zip(places);
    if !placed.all(|(replacement, at)| may_be_cosmetic(file, before, at, replacement)) {
        return false;
    }
    let mut after = before.to_owned();
    for replacement in replacements {
        after = apply(&after, replacement).unwrap_or(after);
    }
    means_the_same(file, before, &after)
}

/// Judges each replacement as a fragment, without the text around it.
fn are_cosmetic_alone(file: &str, replacements: &[Replacement]) -> bool {
    let syntax = syntax::of(file);
    replacements.iter().all(|Replacement { old, new, .. }| {
        means_the_same(file, &reopened(syntax, old), &reopened(syntax, new))
    })
}

/// Whether the text only stands for a file's content, as `[redacted]` does in a transcript that was
/// scrubbed for sharing. Two such texts are equal whatever the files held.
pub fn is_withheld(text: &str) -> bool {
    let inner = text
        .strip_prefix(['<', '['])
        .and_then(|rest| rest.strip_suffix(['>', ']']));
    inner.is_some_and(|words| {
        !words.is_empty()
            && words
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || byte == b' ')
    })
}

/// The text after the replacement; `None` if what is to be replaced is not in it.
pub fn apply(text: &str, Replacement { old, new, all }: &Replacement) -> Option<String> {
    let at = find(text, old)?;
    Some(if *all {
        text.replace(old, new)
    } else {
        [&text[..at], new, &text[at + old.len()..]].concat()
    })
}

fn find(text: &str, part: &str) -> Option<usize> {
    memmem::find(text.as_bytes(), part.as_bytes())
}

/// Whether two texts have one essence. Most pairs are settled without working it out.
fn means_the_same(file: &str, before: &str, after: &str) -> bool {
    let syntax = syntax::of(file);
    let [mut old, mut new] = [before, after].map(|text| {
        let spans = spans::split(syntax, text.trim_start_matches('\u{feff}'));
        spans
            .map(|(span, part)| {
                (
                    span,
                    if span == SourceSpan::Comment {
                        ""
                    } else {
                        part
                    },
                )
            })
            .peekable()
    });
    while old.next_if(|span| Some(span) == new.peek()).is_some() {
        new.next();
    }
    (old.peek().is_none() && new.peek().is_none())
        || (squeezed(old).eq(squeezed(new))
            && without_comments_and_layout(file, before)
                == without_comments_and_layout(file, after))
}

/// What is left without comments, blanks and commas.
fn squeezed<'a>(spans: impl Iterator<Item = (SourceSpan, &'a str)>) -> impl Iterator<Item = u8> {
    let code = spans
        .filter(|(span, _)| *span != SourceSpan::Comment)
        .flat_map(|(_, part)| part.bytes());
    code.filter(|byte| !matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b','))
}

/// A look at the edited lines alone, which spares most edits the reading of the whole file twice.
fn may_be_cosmetic(file: &str, text: &str, at: usize, replacement: &Replacement) -> bool {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let syntax = syntax::of(file);
    let above = &text.as_bytes()[..start];
    let lead = &text[start..at];
    let old = [lead, &replacement.old].concat();
    let new = [lead, &replacement.new].concat();
    squeezed(spans::split(syntax, &old)).eq(squeezed(spans::split(syntax, &new)))
        || ends_in_block_comment(syntax, above)
        || (syntax.docstrings
            && (replacement.new.contains("\"\"\"")
                || memmem::find_iter(above, b"\"\"\"").count() % 2 == 1))
}

fn ends_in_block_comment(syntax: &Syntax, text: &[u8]) -> bool {
    syntax.blocks.iter().any(|(open, close)| {
        memmem::rfind(text, open.as_bytes())
            .is_some_and(|at| Some(at) > memmem::rfind(text, close.as_bytes()))
    })
}

/// A fragment that starts inside a `/* … */` comment, with the comment's opening put back.
fn reopened(syntax: &Syntax, fragment: &str) -> String {
    let starts_inside = ["* ", "*/", "*\n"]
        .iter()
        .any(|mark| fragment.trim_start().starts_with(mark));
    let opening = if starts_inside && syntax.blocks.contains(&("/*", "*/")) {
        "/* "
    } else {
        ""
    };
    format!("{opening}{fragment}")
}
