//! Finds the hunks between two lists of lines.
//!
//! The search for a shortest diff takes time with the square of the changed lines. So a long
//! stretch is first cut at its landmarks, and a rewrite is searched without its new lines.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use foldhash::fast::RandomState;
use similar::{DiffOp, DiffTag, TextDiff};

use super::{FEW_LINES, Hunk, without_equal_ends};

/// More lines than these, on both sides together, are cut at their landmarks.
const MANY_LINES: usize = 2000;
/// Past this time the diff is still right, only longer than it need be.
const SEARCH_LIMIT: Duration = Duration::from_millis(200);

/// The old and the new index of a line that stays.
type KeptLine = (usize, usize);

pub fn between(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let (head, old, new) = without_equal_ends(old, new);
    let mut kept = Vec::new();
    if old.len() + new.len() > MANY_LINES && !old.is_empty() && !new.is_empty() {
        kept = landmarks(old, new);
    }
    let mut hunks = Vec::new();
    for gap in gaps_between(kept, old.len(), new.len()) {
        let (equal, old, new) =
            without_equal_ends(&old[gap.removed.clone()], &new[gap.added.clone()]);
        let old_start = head + gap.removed.start + equal;
        let new_start = head + gap.added.start + equal;
        hunks.extend(
            search(old, new)
                .into_iter()
                .map(|hunk| hunk.shifted(old_start, new_start)),
        );
    }
    hunks
}

/// The lines that stand once on each side: as many of them as keep their order.
fn landmarks(old: &[&str], new: &[&str]) -> Vec<KeptLine> {
    let mut first_places: HashMap<&str, usize, RandomState> = HashMap::default();
    first_places.reserve(old.len());
    // At a line's first old place: how often the old side has the line, and how often the new.
    let mut counts = vec![[0_u32; 2]; old.len()];
    for (at, line) in old.iter().enumerate() {
        counts[*first_places.entry(line).or_insert(at)][0] += 1;
    }
    let mut unique = Vec::new();
    for (new_at, line) in new.iter().enumerate() {
        if let Some(&old_at) = first_places.get(line) {
            counts[old_at][1] += 1;
            unique.push((old_at, new_at));
        }
    }
    unique.retain(|(old_at, _)| counts[*old_at] == [1, 1]);
    longest_in_order(&unique)
}

/// The longest choice of `lines` whose old indexes rise, as their new ones already do.
fn longest_in_order(lines: &[KeptLine]) -> Vec<KeptLine> {
    // For each length, the line with the lowest old index that ends a choice of that length.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous: Vec<Option<usize>> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let length = ends.partition_point(|end| lines[*end].0 < line.0);
        previous.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let from_the_end = std::iter::successors(ends.last().copied(), |at| previous[*at]);
    let mut chosen: Vec<KeptLine> = from_the_end.map(|at| lines[at]).collect();
    chosen.reverse();
    chosen
}

/// What lies around the `kept` lines, in two lists of these lengths.
fn gaps_between(kept: Vec<KeptLine>, old_length: usize, new_length: usize) -> Vec<Hunk> {
    let mut gaps = Vec::new();
    let mut old_start = 0;
    let mut new_start = 0;
    for (old_at, new_at) in kept.into_iter().chain([(old_length, new_length)]) {
        if old_at > old_start || new_at > new_start {
            gaps.push(Hunk {
                removed: old_start..old_at,
                added: new_start..new_at,
            });
        }
        old_start = old_at + 1;
        new_start = new_at + 1;
    }
    gaps
}

/// The two lists differ in their first lines, and in their last.
fn search(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let length = old.len() + new.len();
    if old.is_empty() || new.is_empty() || length == 2 {
        return gaps_between(Vec::new(), old.len(), new.len());
    }
    if length > FEW_LINES {
        let old_shared = places_of_shared_lines(old, new);
        let new_shared = places_of_shared_lines(new, old);
        if length - old_shared.len() - new_shared.len() > FEW_LINES {
            let kept = kept_in_a_rewrite(old, &old_shared, new, &new_shared);
            return gaps_between(kept, old.len(), new.len());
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

/// The indexes of those `lines` that are among the `others` too.
fn places_of_shared_lines(lines: &[&str], others: &[&str]) -> Vec<usize> {
    let others: HashSet<&str, RandomState> = others.iter().copied().collect();
    (0..lines.len())
        .filter(|at| others.contains(lines[*at]))
        .collect()
}

/// A line that only one side has is sure to be a change, so only the shared lines are searched.
fn kept_in_a_rewrite(
    old: &[&str],
    old_shared: &[usize],
    new: &[&str],
    new_shared: &[usize],
) -> Vec<KeptLine> {
    let old_lines: Vec<&str> = old_shared.iter().map(|at| old[*at]).collect();
    let new_lines: Vec<&str> = new_shared.iter().map(|at| new[*at]).collect();
    let mut equal = shortest_diff(&old_lines, &new_lines);
    equal.retain(|op| op.tag() == DiffTag::Equal);
    equal
        .iter()
        .flat_map(|op| op.old_range().zip(op.new_range()))
        .map(|(old_at, new_at)| (old_shared[old_at], new_shared[new_at]))
        .collect()
}

fn shortest_diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let diff = TextDiff::configure()
        .timeout(SEARCH_LIMIT)
        .diff_slices(old, new);
    diff.ops().to_vec()
}
