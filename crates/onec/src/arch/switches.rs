//! Chains of `ИначеЕсли` that choose by the type or the code of one value.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use harness_core::model::finding::Finding;
use harness_core::model::messages::english;

use super::signs::TYPE_SWITCH;
use crate::bsl::{self, Module, StatementKind, Token, TokenKind};
use crate::code::dispatch;

const MANY_BRANCHES: usize = 4;
/// Two chains make the same choice if they share so many cases. Any two may ask whether a value is
/// an array.
const SHARED_CASES: usize = 3;

pub struct TypeSwitch {
    line: usize,
    touched: bool,
    subject: String,
    cases: HashSet<String>,
    branches: usize,
    /// No branch has more than one statement.
    is_dispatcher: bool,
}

pub fn chains(module: &Module, statements: Range<usize>, touched: bool) -> Vec<TypeSwitch> {
    statements
        .filter(|&index| module.statements[index].kind == StatementKind::If)
        .filter_map(|first| switch_at(module, first, touched))
        .collect()
}

/// The switch that starts at the `Если` statement `first`, if all its conditions test one value.
fn switch_at(module: &Module, first: usize, touched: bool) -> Option<TypeSwitch> {
    let branches: Vec<usize> = module
        .branches(first)
        .filter(|&branch| module.statements[branch].kind != StatementKind::Else)
        .collect();
    if branches.len() < 2 {
        return None;
    }
    let (subject, cases) = dispatch::choice(module, &branches, is_type_or_code)?;
    Some(TypeSwitch {
        line: module.statements[first].line,
        touched,
        subject: bsl::joined(subject),
        cases: cases
            .into_iter()
            .map(|case| bsl::joined(case).to_lowercase())
            .collect(),
        branches: branches.len(),
        is_dispatcher: branches
            .iter()
            .all(|&branch| module.statements[branch].body.len() <= 1),
    })
}

fn is_type_or_code(tokens: &[Token]) -> bool {
    dispatch::is_case(tokens)
        || matches!(tokens, [one] if matches!(one.kind, TokenKind::String | TokenKind::Number))
}

pub fn judge(path: &str, switches: &[TypeSwitch]) -> Vec<Finding> {
    let mut by_subject: HashMap<String, Vec<&TypeSwitch>> = HashMap::new();
    for switch in switches {
        if switch.cases.len() >= SHARED_CASES {
            by_subject
                .entry(switch.subject.to_lowercase())
                .or_default()
                .push(switch);
        }
    }
    let mut findings = Vec::new();
    for switch in switches.iter().filter(|switch| switch.touched) {
        let subject = &switch.subject;
        let Some(same_subject) = by_subject.get(&subject.to_lowercase()) else {
            continue;
        };
        let measured = match same_subject.iter().find(|other| repeats(switch, other)) {
            Some(other) => english!("arch.chains", subject, line = other.line),
            None if switch.branches >= MANY_BRANCHES && !switch.is_dispatcher => {
                english!("arch.branches", branches = switch.branches, subject)
            }
            None => continue,
        };
        findings.push(TYPE_SWITCH.at(path, switch.line, &measured));
    }
    findings
}

/// When the change touches both switches, the later one counts as the repetition.
fn repeats(switch: &TypeSwitch, other: &TypeSwitch) -> bool {
    (other.line < switch.line || !other.touched)
        && other.cases.intersection(&switch.cases).count() >= SHARED_CASES
}
