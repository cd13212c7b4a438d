//! A member that a module names once, one letter away from another member of the same owner.

use std::collections::HashMap;

use harness_core::model::messages::english;

use super::RuleFindings;
use super::catalogue::MISSPELT_MEMBER;
use crate::bsl::Module;

const KEY_TAKERS: &[&str] = &["Вставить", "Insert", "Свойство", "Property"];

/// Shorter names are often one letter apart by design.
const MIN_LETTERS: usize = 8;

/// Reads all of the module, since the right spelling may be in any method.
pub fn check(module: &Module, report: &mut RuleFindings) {
    let mut lines: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
    for tokens in module.tokens.windows(7) {
        let [function, _, before, dot, member, open, key] = tokens else {
            continue;
        };
        if !dot.is_symbol(b'.') {
            continue;
        }
        let owner = if before.is_word() { before } else { function };
        let named = if open.is_symbol(b'(') && member.is_any(KEY_TAKERS) {
            key.content().unwrap_or_default()
        } else {
            member.text
        };
        lines
            .entry((owner.text, named))
            .or_default()
            .push(member.line);
    }
    let mut members: Vec<(&str, &str)> = lines.keys().copied().collect();
    members.sort_unstable();
    // The first letter makes another name, as in `getText` and `setText`.
    for group in members.chunk_by(|a, b| a.0 == b.0 && a.1.chars().next() == b.1.chars().next()) {
        for &(owner, member) in group {
            if let [line] = lines[&(owner, member)][..]
                && report.source.touches(&(line - 1..=line + 1))
                && let Some((_, meant)) =
                    group.iter().find(|(_, other)| is_a_slip_of(member, other))
                && module.text.matches(member).count() == 1
                && module.text.matches(meant).count() > 1
            {
                let message = english!("code.misspelt-member", member, meant);
                report.add(&MISSPELT_MEMBER, line, message);
            }
        }
    }
}

/// One letter is added, dropped, changed or swapped inside a word. A word's ending or a digit makes
/// another name, as in `СтрокаЗаказа` and `СтрокиЗаказа`.
fn is_a_slip_of(member: &str, other: &str) -> bool {
    if member.len().abs_diff(other.len()) > 2 || member.as_bytes().last() != other.as_bytes().last()
    {
        return false;
    }
    let common = member
        .chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let is_inside_a_word = [member, other].iter().all(|name| {
        let next = name.chars().skip(common).take(3);
        next.filter(|letter| letter.is_lowercase()).count() == 3
    });
    // Without capitals, nothing shows where a word ends.
    is_inside_a_word
        && member.contains(char::is_uppercase)
        && member.chars().count() >= MIN_LETTERS
        && strsim::osa_distance(member, other) == 1
}
