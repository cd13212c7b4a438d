//! The lines in which two texts differ.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

use foldhash::fast::RandomState;
use similar::{DiffOp, DiffTag, TextDiff};

/// So many changed lines are compared at once. The search for a shortest diff takes time with the
/// square of their number.
const FEW_LINES: usize = 200;
/// Past this time the diff is still right, only longer than it need be.
const SEARCH_LIMIT: Duration = Duration::from_millis(50);
const CHUNK_BYTES: usize = 64;

/// Lines that were replaced by others, counted from 0. One of the ranges may be empty.
#[derive(Debug, Clone, PartialEq)]
pub struct Hunk {
    pub removed: Range<usize>,
    pub added: Range<usize>,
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
        let (more, old, new) = without_equal_ends(&old, &new);
        let head = memchr::memchr_iter(b'\n', &before.as_bytes()[..start]).count() + more;
        let mut hunks = hunks_between(old, new);
        for hunk in &mut hunks {
            hunk.removed = hunk.removed.start + head..hunk.removed.end + head;
            hunk.added = hunk.added.start + head..hunk.added.end + head;
        }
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

fn hunks_between(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let length = old.len() + new.len();
    if length > FEW_LINES && !old.is_empty() && !new.is_empty() {
        let old_shared = places_of_shared_lines(old, new);
        let new_shared = places_of_shared_lines(new, old);
        if length - old_shared.len() - new_shared.len() > FEW_LINES {
            return hunks_of_a_rewrite(old, &old_shared, new, &new_shared);
        }
    }
    let mut changes = shortest_diff(old, new);
    changes.retain(|op| op.tag() != DiffTag::Equal);
    let hunks = changes.iter().map(|op| Hunk {
        removed: op.old_range(),
        added: op.new_range(),
    });
    hunks.collect()
}

fn shortest_diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut search = TextDiff::configure();
    if old.len() + new.len() > FEW_LINES {
        search.timeout(SEARCH_LIMIT);
    }
    search.diff_slices(old, new).ops().to_vec()
}

/// The indexes of those `lines` that are among the `others` too.
fn places_of_shared_lines(lines: &[&str], others: &[&str]) -> Vec<usize> {
    let others: HashSet<&str, RandomState> = others.iter().copied().collect();
    (0..lines.len())
        .filter(|at| others.contains(lines[*at]))
        .collect()
}

/// A line that only one side has is sure to be a change, so only the shared lines are searched.
fn hunks_of_a_rewrite(
    old: &[&str],
    old_shared: &[usize],
    new: &[&str],
    new_shared: &[usize],
) -> Vec<Hunk> {
    let old_lines: Vec<&str> = old_shared.iter().map(|at| old[*at]).collect();
    let new_lines: Vec<&str> = new_shared.iter().map(|at| new[*at]).collect();
    let pairs = kept_lines(&old_lines, &new_lines)
        .into_iter()
        .map(|(old_at, new_at)| (old_shared[old_at], new_shared[new_at]));
    let mut hunks = Vec::new();
    let mut old_start = 0;
    let mut new_start = 0;
    for (old_at, new_at) in pairs.chain([(old.len(), new.len())]) {
        if old_at > old_start || new_at > new_start {
            hunks.push(Hunk {
                removed: old_start..old_at,
                added: new_start..new_at,
            });
        }
        old_start = old_at + 1;
        new_start = new_at + 1;
    }
    hunks
}

/// The old and the new index of each line that a shortest diff keeps.
fn kept_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    // The search would hash every line, and a rewrite in place leaves nothing to search for.
    if old == new {
        return (0..old.len()).map(|at| (at, at)).collect();
    }
    let mut kept = shortest_diff(old, new);
    kept.retain(|op| op.tag() == DiffTag::Equal);
    kept.iter()
        .flat_map(|op| op.old_range().zip(op.new_range()))
        .collect()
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
    fn the_hunks_turn_the_old_text_into_the_new() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let old: Vec<String> = (0..random.usize(..700))
                .map(|_| format!("é{}", random.u16(..300)))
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
