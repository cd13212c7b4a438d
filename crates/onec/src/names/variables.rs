//! A method's own variables: a value that nothing reads, and a read that no value reaches.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::NameFindings;
use super::rules::{LOST_VALUE, VARIABLE};
use super::scope::MethodScope;
use crate::WORDS;
use crate::bsl::{Keyword, StatementKind, Token, TokenKind, name};
use crate::code::chain::Chain;
use crate::code::unit::Unit;
use crate::layout::ModuleKind;

/// The types that only hold what they are given.
const CONTAINERS: &[&str] = table::list!(WORDS, "variables: containers");
/// The calls that give a copy of data, which changes nothing until it is written.
const COPIES: &[&str] = table::list!(WORDS, "variables: copies");
const FILLERS: &[&str] = table::list!(WORDS, "variables: fillers");

/// `scope` is `None` for a module outside a dump.
pub fn check(
    unit: &Unit,
    scope: Option<&MethodScope>,
    kind: ModuleKind,
    report: &mut NameFindings,
) {
    let Some(texts) = unit.texts_run() else {
        return;
    };
    if unit.jumps() {
        return;
    }
    for write in unit.statements.clone() {
        let Some(variable) = unit.target(write) else {
            continue;
        };
        if !matches!(unit.kind(write), StatementKind::Assign(_))
            || texts.iter().any(|text| name::contains(text, variable))
            || !is_private(unit, scope, kind, variable)
        {
            continue;
        }
        if let Some(message) = lost(unit, write, variable) {
            report.add(&LOST_VALUE, unit.statement(write).line, message);
        }
        if unit.writes(variable).first() == Some(&write)
            && let Some(read) = read_before_any_value(unit, variable)
        {
            let message = english!("names.no-value-yet", variable);
            report.warn(&VARIABLE, read.first().line, message);
        }
    }
}

/// Whether nothing outside the method can read or set the variable.
fn is_private<'a>(
    unit: &Unit<'_, 'a>,
    scope: Option<&MethodScope>,
    kind: ModuleKind,
    variable: &'a str,
) -> bool {
    if unit.is_parameter(variable) {
        return unit
            .header()
            .windows(2)
            .any(|pair| pair[0].is_keyword(Keyword::Val) && pair[1].is(variable));
    }
    match scope {
        Some(scope) => scope.knows_its_attributes() && scope.is_free(variable),
        None => matches!(kind, ModuleKind::Common | ModuleKind::Manager),
    }
}

fn is_read(unit: &Unit, chain: &Chain) -> bool {
    let is_set = chain.variable().is_some() && unit.is_assigned(chain);
    !is_set && unit.kind(chain.statement) != StatementKind::Var
}

/// Why the value that `write` assigns goes nowhere, if it does.
fn lost<'a>(unit: &Unit<'_, 'a>, write: usize, variable: &'a str) -> Option<String> {
    let from = unit
        .module
        .ancestors(write)
        .filter(|&block| unit.kind(block).is_loop())
        .last()
        .unwrap_or(write + 1);
    let mut later = unit
        .uses(variable)
        .filter(|chain| chain.statement >= from && chain.statement != write && is_read(unit, chain))
        .peekable();
    // A `Попытка` tries whether a value can be made.
    if unit.is_directly_in(write, StatementKind::Try) {
        return None;
    }
    if later.peek().is_none() {
        let is_a_slip =
            is_worked_for(unit.value(write), variable) || stands_for_another(unit, write, variable);
        return is_a_slip.then(|| english!("names.never-read", variable));
    }
    let is_only_filled =
        is_only_a_holder(unit, write) && later.all(|chain| only_fills(unit, chain));
    is_only_filled.then(|| english!("names.only-filled", variable))
}

/// Whether a value is one that nobody makes by the way: an update of the variable, a structure or a
/// notification with its contents, or a message. Most other unread values are harmless leftovers.
fn is_worked_for(value: &[Token], variable: &str) -> bool {
    match value {
        [_]
        | [
            _,
            _,
            Token {
                kind: TokenKind::Number,
                ..
            },
        ] => false,
        [new, class, _, _, _, ..] if new.is_keyword(Keyword::New) => class.is_any(CONTAINERS),
        [call, ..] if call.is_any(&["НСтр", "СтрШаблон", "NStr", "StrTemplate"]) => {
            true
        }
        _ => mentions(value, variable),
    }
}

fn mentions(expression: &[Token], variable: &str) -> bool {
    expression.iter().enumerate().any(|(at, token)| {
        let is_a_member = at > 0 && expression[at - 1].is_symbol(b'.');
        let is_called = expression
            .get(at + 1)
            .is_some_and(|next| next.is_symbol(b'('));
        token.is_word() && token.is(variable) && !is_a_member && !is_called
    })
}

/// Whether a variable that is never read seems to be set in place of something else: a branch
/// decides on it, or the module has an attribute or a variable of nearly its name.
fn stands_for_another<'a>(unit: &Unit<'_, 'a>, write: usize, variable: &'a str) -> bool {
    let value = unit.value(write);
    if unit.uses(variable).any(|chain| is_read(unit, chain))
        || value
            .iter()
            .any(|token| token.is(variable) || token.is_keyword(Keyword::Undefined))
    {
        return false;
    }
    let is_decided = unit.statement(write).parent.is_some_and(|block| {
        matches!(
            unit.kind(block),
            StatementKind::If | StatementKind::ElsIf | StatementKind::Else
        )
    });
    if is_decided
        && unit.writes(variable).len() == 1
        && matches!(value, [only] if only.is_literal())
    {
        return true;
    }
    let module = unit.module;
    let is_an_attribute = module.tokens.windows(3).any(|tokens| {
        tokens[2].is(variable)
            && tokens[1].is_symbol(b'.')
            && tokens[0].is_any(&["Объект", "Object"])
    });
    let mut shared = module
        .statements
        .iter()
        .take_while(|statement| statement.kind == StatementKind::Var)
        .flat_map(|statement| module.tokens_of(statement));
    if is_an_attribute || shared.any(|other| is_nearly(variable, other.text)) {
        return true;
    }
    is_decided
        && unit.chains.iter().any(|chain| {
            let other = chain.first();
            !other.called && is_nearly(variable, other.name)
        })
}

/// A digit makes another name on purpose.
fn is_nearly(variable: &str, other: &str) -> bool {
    const MIN_LETTERS: usize = 8;
    variable.len().abs_diff(other.len()) <= 4
        && variable.chars().count() >= MIN_LETTERS
        && ![variable, other]
            .iter()
            .any(|name| name.ends_with(|last: char| last.is_ascii_digit()))
        && (1..=2).contains(&strsim::osa_distance(variable, other))
}

fn is_only_a_holder(unit: &Unit, write: usize) -> bool {
    unit.constructs(write, CONTAINERS)
        || unit
            .value_chain(write)
            .is_some_and(|source| source.last().calls(COPIES))
}

/// `Отбор.Вставить(…)` or `Объект.Имя = …`.
fn only_fills(unit: &Unit, chain: &Chain) -> bool {
    match chain.links[..] {
        [_, member] if member.called => {
            unit.stands_alone(chain) && name::is_any(member.name, FILLERS)
        }
        [_, _] => unit.is_assigned(chain),
        _ => false,
    }
}

/// A member or a sum of a variable that no assignment can have reached: `Итог = Итог + 1`, or a
/// variable that only another branch sets.
fn read_before_any_value<'u, 'a>(
    unit: &'u Unit<'_, 'a>,
    variable: &'a str,
) -> Option<&'u Chain<'a>> {
    if unit.is_parameter(variable) {
        return None;
    }
    let writes = unit.writes(variable);
    for read in unit.uses(variable).filter(|chain| is_read(unit, chain)) {
        // An argument may be given a value by the method that it is passed to.
        if read.variable().is_some() && unit.callee_of(read).is_some() {
            return None;
        }
        let next = unit.module.tokens.get(read.tokens.end);
        let needs_a_value = read.links.len() > 1 || next.is_some_and(|sign| sign.is_symbol(b'+'));
        let is_reached = writes.iter().any(|&write| {
            let is_repeated = unit.module.ancestors(write).any(|block| {
                unit.kind(block).is_loop() && unit.statement(block).body.contains(&read.statement)
            });
            write != read.statement
                && (is_repeated || write < read.statement && may_lead(unit, write, read.statement))
        });
        let is_declared = unit.declares(variable) || writes[0] <= read.statement;
        if needs_a_value && !is_reached && is_declared && !is_head_of(unit, read) {
            return Some(read);
        }
    }
    None
}

fn is_head_of(unit: &Unit, read: &Chain) -> bool {
    unit.kind(read.statement).is_loop() && read.variable().is_some()
}

/// A `Попытка` can stop anywhere, and a loop goes on after `Прервать`.
fn may_lead(unit: &Unit, write: usize, read: usize) -> bool {
    unit.may_reach(write, read)
        || unit
            .module
            .ancestors(write)
            .any(|block| unit.kind(block) == StatementKind::Try || unit.kind(block).is_loop())
}
