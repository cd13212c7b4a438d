//! A choice between enum values or types that lets any other value through unnoticed.

use harness_core::model::messages::english;

use super::RuleFindings;
use super::catalogue::DISPATCH_NO_FALLBACK;
use super::unit::Unit;
use crate::bsl::{self, Keyword, Module, StatementKind, Token, name};

const MIN_BRANCHES: usize = 3;

pub(super) fn no_fallback(unit: &Unit, report: &mut RuleFindings) {
    for first in unit.statements_of_kind(StatementKind::If) {
        let branches: Vec<usize> = unit.module.branches(first).collect();
        if branches.len() < MIN_BRANCHES {
            continue;
        }
        let Some((subject, _)) = choice(unit.module, &branches, is_case) else {
            continue;
        };
        if !falls_through_to_a_default(unit, &branches) && !overrides_a_default(unit, &branches) {
            let subject = bsl::joined(subject);
            let message = english!("code.no-fallback", count = branches.len(), subject);
            let doubt =
                (!computes_a_value(unit, &branches)).then_some(english!("code.may-do-nothing"));
            report.add_unless_sure(
                &DISPATCH_NO_FALLBACK,
                unit.statement(first).line,
                message,
                doubt,
            );
        }
    }
}

/// The expression that every branch compares, and the cases that it is compared with. `Иначе`
/// compares none.
pub fn choice<'m, 'a>(
    module: &'m Module<'a>,
    branches: &[usize],
    is_case: fn(&[Token]) -> bool,
) -> Option<(&'m [Token<'a>], Vec<&'m [Token<'a>]>)> {
    let mut common: Option<&[Token]> = None;
    let mut cases = Vec::new();
    for &branch in branches {
        let [_, condition @ .., _] = module.tokens_of(&module.statements[branch]) else {
            return None;
        };
        for comparison in bsl::split(bsl::unbracketed(condition), |token| {
            token.is_keyword(Keyword::Or)
        }) {
            let [subject, case] = compared(bsl::unbracketed(comparison), is_case)?;
            cases.push(case);
            let first = *common.get_or_insert(subject);
            if first.len() != subject.len() || !first.iter().zip(subject).all(|(a, b)| a.is(b.text))
            {
                return None;
            }
        }
    }
    Some((common?, cases))
}

fn compared<'m, 'a>(
    comparison: &'m [Token<'a>],
    is_case: fn(&[Token]) -> bool,
) -> Option<[&'m [Token<'a>]; 2]> {
    match bsl::split(comparison, |token| token.is_symbol(b'=')).collect::<Vec<_>>()[..] {
        [subject, case] | [case, subject] if is_case(case) => Some([subject, case]),
        _ => None,
    }
}

pub fn is_case(tokens: &[Token]) -> bool {
    match tokens {
        [manager, _, _, _, value] => manager.is_any(&["Перечисления", "Enums"]) && value.is_word(),
        [function, _, _, _] if function.is_any(&["Тип", "Type"]) => true,
        [function, _, value, _]
            if function.is_any(&["ПредопределенноеЗначение", "PredefinedValue"]) =>
        {
            let kind = value.content().and_then(|value| value.split('.').next());
            kind.is_some_and(|kind| name::is_any(kind, &["Перечисление", "Enum"]))
        }
        _ => false,
    }
}

/// When every branch can leave, the code that follows is the `Иначе`.
fn falls_through_to_a_default(unit: &Unit, branches: &[usize]) -> bool {
    statement_after(unit, branches) < unit.statements.end
        && branches.iter().all(|&branch| can_leave(unit, branch))
}

fn statement_after(unit: &Unit, branches: &[usize]) -> usize {
    branches
        .last()
        .map_or(0, |&last| unit.statement(last).body.end)
}

fn can_leave(unit: &Unit, branch: usize) -> bool {
    unit.statement(branch)
        .body
        .clone()
        .any(|index| unit.leaves(index))
}

/// Whether every branch returns a value, or sets one variable that is read later. An unlisted case
/// then leaves the result undefined.
fn computes_a_value(unit: &Unit, branches: &[usize]) -> bool {
    if branches.iter().all(|&branch| returns_a_value(unit, branch)) {
        return true;
    }
    let end = statement_after(unit, branches);
    variables_set_in(unit, branches[0]).any(|variable| {
        let is_always_set = branches
            .iter()
            .all(|&branch| variables_set_in(unit, branch).any(|other| name::same(other, variable)));
        is_always_set && unit.uses(variable).any(|chain| chain.statement >= end)
    })
}

fn returns_a_value(unit: &Unit, branch: usize) -> bool {
    let mut statements = unit.module.children(unit.statement(branch).body.clone());
    statements
        .any(|index| unit.kind(index) == StatementKind::Return && unit.tokens(index).len() > 1)
}

/// The variables that the statements directly in the branch set.
fn variables_set_in<'a>(unit: &Unit<'_, 'a>, branch: usize) -> impl Iterator<Item = &'a str> {
    let statements = unit.module.children(unit.statement(branch).body.clone());
    statements.filter_map(|index| unit.target(index))
}

/// Whether every branch sets a variable that had a value before.
fn overrides_a_default(unit: &Unit, branches: &[usize]) -> bool {
    branches.iter().all(|&branch| {
        let mut targets = unit
            .statement(branch)
            .body
            .clone()
            .filter_map(|index| unit.target(index));
        unit.ends_by_leaving(branch) && branch != branches[0]
            || targets.any(|variable| {
                unit.sure_write(variable, branches[0]).is_some() || unit.is_parameter(variable)
            })
    })
}
