//! Tells the findings that a change brought in from those that were there before it.

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::order;
use harness_core::read::diff::Hunk;

/// What identifies a finding after lines have moved.
struct MovableFinding<'a> {
    rule: String,
    /// The message without its digits, since messages name lines.
    wording: String,
    line_text: Option<&'a str>,
}

impl<'a> MovableFinding<'a> {
    fn of(finding: &Finding, lines: &[&'a str]) -> Self {
        Self {
            rule: finding.rule.clone(),
            wording: finding.message.replace(|c: char| c.is_ascii_digit(), ""),
            line_text: lines.get(finding.line - 1).map(|line| line.trim()),
        }
    }
}

/// Lowers to a note each finding that one of `old` accounts for. `before` and `after` are the
/// file's two texts.
pub fn excuse(now: &mut [Finding], old: Vec<Finding>, before: &str, after: &str, hunks: &[Hunk]) {
    let before: Vec<&str> = before.lines().collect();
    let after: Vec<&str> = after.lines().collect();
    let mut old: Vec<_> = old
        .iter()
        .map(|found| MovableFinding::of(found, &before))
        .collect();
    let mut unmatched: Vec<&mut Finding> = now.iter_mut().collect();
    // Of two findings alike, the new one is that on a line which the change wrote.
    order::sort_by_key(&mut unmatched, |found| {
        hunks
            .iter()
            .any(|hunk| hunk.added.contains(&(found.line - 1)))
    });
    for needs_same_line in [true, false] {
        unmatched.retain_mut(|found| {
            let new = MovableFinding::of(found, &after);
            let twin = old.iter().position(|old| {
                old.rule == new.rule
                    && old.wording == new.wording
                    && (!needs_same_line || old.line_text == new.line_text)
            });
            let Some(twin) = twin else {
                return true;
            };
            old.swap_remove(twin);
            found.severity = Severity::Info;
            found.message = english!("onec.before", message = found.message);
            false
        });
    }
}

/// The same change, from its end to its start.
pub fn reversed(hunks: &[Hunk]) -> Vec<Hunk> {
    hunks
        .iter()
        .map(|hunk| Hunk {
            removed: hunk.added.clone(),
            added: hunk.removed.clone(),
        })
        .collect()
}
