//! The lines in which two texts differ.

mod hunks;

use std::ops::Range;

const FEW_LINES: usize = 200;
const CHUNK_BYTES: usize = 64;

/// Lines that were replaced by others, counted from 0. One of the ranges may be empty.
#[derive(Debug, Clone, PartialEq)]
pub struct Hunk {
    pub removed: Range<usize>,
    pub added: Range<usize>,
}

impl Hunk {
    fn shifted(self, old_lines: usize, new_lines: usize) -> Self {
        Self {
            removed: self.removed.start + old_lines..self.removed.end + old_lines,
            added: self.added.start + new_lines..self.added.end + new_lines,
        }
    }
}

/// Two texts and the lines in which they differ.
#[derive(Debug)]
pub struct Diff {
    pub before: String,
    pub after: String,
    pub hunks: Vec<Hunk>,
}

impl Diff {
    /// Lines are compared without their trailing whitespace, so that a switch to CRLF changes none.
    pub fn new(before: String, after: String) -> Self {
        // An edit leaves most lines alone, and bytes are compared faster than lines.
        let start = equal_lines_at_the_start(&before, &after);
        let end = equal_lines_at_the_end(&before[start..], &after[start..]);
        let [old, new] = [&before, &after].map(|text| -> Vec<&str> {
            lines(&text[start..text.len() - end])
                .map(str::trim_end)
                .collect()
        });
        let head = memchr::memchr_iter(b'\n', &before.as_bytes()[..start]).count();
        let hunks = hunks::between(&old, &new).into_iter();
        let hunks = hunks.map(|hunk| hunk.shifted(head, head)).collect();
        Self {
            before,
            after,
            hunks,
        }
    }

    /// Both texts from the first change to the last, with about `margin` equal bytes on each side.
    pub fn around_the_changes(&self, margin: usize) -> [&str; 2] {
        let Self { before, after, .. } = self;
        let head = equal_lines_at_the_start(before, after);
        let tail = equal_lines_at_the_end(&before[head..], &after[head..]);
        let start = before.floor_char_boundary(head.saturating_sub(margin));
        [before, after].map(|text| {
            let end = text.len() - tail.saturating_sub(margin);
            &text[start..text.ceil_char_boundary(end)]
        })
    }

    /// The added lines with their numbers, counted from 1.
    pub fn added(&self) -> impl Iterator<Item = (usize, &str)> {
        lines_in(
            &self.after,
            self.hunks.iter().flat_map(|hunk| hunk.added.clone()),
        )
    }

    /// The removed lines with their former numbers, counted from 1.
    pub fn removed(&self) -> impl Iterator<Item = (usize, &str)> {
        lines_in(
            &self.before,
            self.hunks.iter().flat_map(|hunk| hunk.removed.clone()),
        )
    }
}

/// How many bytes at the start of both texts are sure to be equal. The last few are not counted.
pub fn equal_length(old: &str, new: &str) -> usize {
    let chunks = old
        .as_bytes()
        .chunks(CHUNK_BYTES)
        .zip(new.as_bytes().chunks(CHUNK_BYTES));
    length_of_equal_chunks(chunks)
}

fn length_of_equal_chunks<'a>(chunks: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> usize {
    chunks
        .take_while(|(old, new)| old == new)
        .map(|(old, _)| old.len())
        .sum()
}

/// As [`equal_length`], cut back to the end of a line.
fn equal_lines_at_the_start(old: &str, new: &str) -> usize {
    let equal = &old.as_bytes()[..equal_length(old, new)];
    memchr::memrchr(b'\n', equal).map_or(0, |end| end + 1)
}

/// The length of whole lines at the end of both texts that are sure to be equal. Some equal lines
/// are left, since a line that repeats its neighbours is taken to be added after them.
fn equal_lines_at_the_end(old: &str, new: &str) -> usize {
    let chunks = old
        .as_bytes()
        .rchunks(CHUNK_BYTES)
        .zip(new.as_bytes().rchunks(CHUNK_BYTES));
    let equal = &old.as_bytes()[old.len() - length_of_equal_chunks(chunks)..];
    let left = memchr::memchr_iter(b'\n', equal).nth(FEW_LINES);
    left.map_or(0, |end| equal.len() - end - 1)
}

/// The number of equal items at the start, and both lists without their equal start and end.
pub fn without_equal_ends<'a, T: PartialEq>(
    old: &'a [T],
    new: &'a [T],
) -> (usize, &'a [T], &'a [T]) {
    let head = old
        .iter()
        .zip(new)
        .take_while(|(old, new)| old == new)
        .count();
    let from_the_end = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = from_the_end.take_while(|(old, new)| old == new).count();
    (
        head,
        &old[head..old.len() - tail],
        &new[head..new.len() - tail],
    )
}

/// As [`str::lines`], which took a third of a Stop with many files.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let last = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    memchr::memchr_iter(b'\n', text.as_bytes())
        .chain(last)
        .map(move |end| {
            let line = &text[std::mem::replace(&mut start, end + 1)..end];
            line.strip_suffix('\r').unwrap_or(line)
        })
}

fn lines_in(
    text: &str,
    wanted: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (usize, &str)> {
    let mut lines = lines(text).enumerate();
    wanted.filter_map(move |index| {
        lines
            .find(|(at, _)| *at == index)
            .map(|(_, line)| (index + 1, line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
        (0..count).map(|at| line(at) + "\n").collect()
    }

    #[test]
    fn a_rewrite_keeps_the_lines_that_it_leaves_alone() {
        let text =
            |value: u8| numbered(2000, |at| format!("def f{at}():\n  return {at}, {value}\n"));
        let diff = Diff::new(text(1), text(2));
        assert_eq!(diff.hunks.len(), 2000);
        assert!(
            diff.added()
                .chain(diff.removed())
                .all(|(_, line)| line.contains("return"))
        );
    }

    #[test]
    fn a_line_that_moves_far_is_all_that_changes() {
        let body = numbered(5000, |at| format!("line {at}\n}}"));
        let diff = Diff::new(format!("moved\n{body}"), format!("{body}moved\n"));
        assert_eq!(
            Vec::from_iter(diff.removed().chain(diff.added())),
            [(1, "moved"), (10001, "moved")]
        );
    }

    #[test]
    fn the_hunks_turn_the_old_text_into_the_new() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let old: Vec<String> = (0..random.usize(..2500))
                .map(|_| format!("é{}", random.u16(..2000)))
                .collect();
            let mut new = old.clone();
            for _ in 0..random.usize(..4) {
                let start = random.usize(..=new.len());
                let end = new.len().min(start + random.usize(..200));
                let added: Vec<String> = (0..random.usize(..200))
                    .map(|_| format!("é{}", random.u16(..3000)))
                    .collect();
                new.splice(start..end, added);
            }
            let diff = Diff::new(old.join("\n"), new.join("\n"));
            let mut rebuilt = old.clone();
            for hunk in diff.hunks.iter().rev() {
                rebuilt.splice(hunk.removed.clone(), new[hunk.added.clone()].to_vec());
            }
            assert_eq!(rebuilt, new);
        }
    }
}
