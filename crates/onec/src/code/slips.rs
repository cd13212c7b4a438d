//! Slips of the hand: a line that was copied and not changed, a result that is dropped, the wrong
//! variable.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::RuleFindings;
use super::catalogue::{
    OVERWRITTEN_VALUE, REPEATED_BRANCH, RESULT_DROPPED, SAME_OPERANDS, STALE_LOOP_VARIABLE,
    SWAPPED_ARGUMENTS,
};
use super::chain::{Chain, spelled};
use super::unit::Unit;
use crate::WORDS;
use crate::bsl::{self, Keyword, StatementKind, Token};

/// The platform's functions that give a value and change nothing.
pub const PURE: &[&str] = table::list!(WORDS, "slips: pure functions");

pub fn are_same(one: &[Token], other: &[Token]) -> bool {
    !one.is_empty()
        && one.len() == other.len()
        && one.iter().zip(other).all(|(a, b)| is_same_token(a, b))
}

/// Case matters in a string, and nowhere else.
fn is_same_token(a: &Token, b: &Token) -> bool {
    if a.is_string() {
        a.text == b.text
    } else {
        a.is(b.text)
    }
}

/// Whether the expression gives the same value each time, which `Выборка.Следующий()` does not.
pub fn is_steady(expression: &[Token]) -> bool {
    expression.windows(2).all(|pair| {
        let is_call = pair[0].is_word() && pair[1].is_symbol(b'(');
        !is_call || pair[0].is_any(PURE) || pair[0].is_any(&["Количество", "Count"])
    })
}

pub fn repeated_branch(unit: &Unit, report: &mut RuleFindings) {
    for first in unit.statements_of_kind(StatementKind::If) {
        let branches: Vec<usize> = unit.module.branches(first).collect();
        for (place, branch) in branches.iter().enumerate().skip(1) {
            let condition = unit.condition(*branch);
            let line = unit.statement(*branch).line;
            let Some(earlier) = branches[..place]
                .iter()
                .find(|other| are_same(unit.condition(**other), condition))
            else {
                continue;
            };
            let earlier = unit.statement(*earlier).line;
            if is_steady(condition) && !unit.module.branches_between(earlier, line) {
                let message = english!("code.repeated-branch", earlier);
                report.add(&REPEATED_BRANCH, line, message);
            }
        }
    }
}

pub fn same_operands(unit: &Unit, report: &mut RuleFindings) {
    for index in unit.statements.clone() {
        let expression = unit.expression(index);
        let repeated = match target(unit, index) {
            // Assigning to a property may have an effect, as a form's redrawing.
            Some(target @ [_]) if are_same(target, expression) && !has_comment(unit, index) => {
                Some(target)
            }
            _ => repeated_operand(expression),
        };
        if let Some(operand) = repeated
            && !unit.is_split_by_directives(index)
        {
            let text: Vec<&str> = operand.iter().take(12).map(|token| token.text).collect();
            let message = english!("code.same-operands", operand = text.concat());
            report.add(&SAME_OPERANDS, operand[0].line, message);
        }
    }
}

/// `Строка = Строка; // СтрокаТаблицыЗначений` tells EDT the variable's type.
fn has_comment(unit: &Unit, index: usize) -> bool {
    let line = unit.module.text.lines().nth(unit.statement(index).line - 1);
    line.is_some_and(|line| line.contains("//"))
}

fn repeated_operand<'t, 'a>(expression: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    const MAX_OPERANDS: usize = 50;
    let separators: [fn(&Token) -> bool; 3] = [
        |token| token.is_keyword(Keyword::Or),
        |token| token.is_keyword(Keyword::And),
        |token| token.is_comparison(),
    ];
    let expression = bsl::unbracketed(expression);
    let separator = separators
        .into_iter()
        .find(|separator| bsl::split(expression, separator).nth(1).is_some())?;
    let operands: Vec<&[Token]> = bsl::split(expression, separator)
        .take(MAX_OPERANDS)
        .collect();
    for (place, operand) in operands.iter().enumerate() {
        let has_name = operand.iter().any(Token::is_word);
        if has_name
            && is_steady(operand)
            && operands[..place]
                .iter()
                .any(|earlier| are_same(earlier, operand))
        {
            return Some(operand);
        }
    }
    operands.into_iter().find_map(repeated_operand)
}

/// The left side of an assignment.
fn target<'m, 'a>(unit: &Unit<'m, 'a>, index: usize) -> Option<&'m [Token<'a>]> {
    match unit.kind(index) {
        StatementKind::Assign(equals) => {
            Some(&unit.module.tokens[unit.statement(index).tokens.start..equals])
        }
        _ => None,
    }
}

/// Finds a field that is set twice in a row. Variables are exempt, since a variable is often given
/// a default first to show its type.
pub fn overwritten_value(unit: &Unit, report: &mut RuleFindings) {
    for second in unit.statements.clone().skip(1) {
        let first = second - 1;
        let (Some(earlier), Some(field)) = (target(unit, first), target(unit, second)) else {
            continue;
        };
        if field.len() < 3 || !are_same(earlier, field) || !is_steady(field) {
            continue;
        }
        let above = unit.statement(first);
        let below = unit.statement(second);
        let last = &field[field.len() - 1];
        let is_read = unit
            .value(second)
            .iter()
            .any(|token| token.is(last.text) || token.is(field[0].text));
        // A constant is set first to reset a control, or to make it redraw.
        let is_computed = unit.value(first).iter().any(Token::is_word);
        if above.parent == below.parent
            && is_computed
            && !is_read
            && is_steady(unit.value(second))
            && !are_same(unit.value(first), unit.value(second))
            && !unit.module.branches_between(above.line, below.line)
        {
            let message = english!("code.overwritten", line = above.line);
            report.add(&OVERWRITTEN_VALUE, below.line, message);
        }
    }
}

pub fn result_dropped(unit: &Unit, report: &mut RuleFindings) {
    for chain in unit
        .chains
        .iter()
        .filter(|chain| unit.stands_alone(chain) && chain.is_call_of(PURE))
    {
        // In a `Попытка`, a conversion tests whether a value can be converted.
        let is_a_test = unit.is_directly_in(chain.statement, StatementKind::Try)
            && !chain
                .first()
                .is(&["СтрЗаменить", "StrReplace", "СокрЛП", "TrimAll"]);
        if !is_a_test && unit.module.method(chain.first().name).is_none() {
            let message = english!("names.result-dropped", call = spelled(&chain.links));
            report.add(&RESULT_DROPPED, chain.first().line, message);
        }
    }
}

/// A loop that never uses its own variable, and reads one that only an earlier loop has set.
pub fn stale_loop_variable(unit: &Unit, report: &mut RuleFindings) {
    for loop_head in unit.statements_of_kind(StatementKind::ForEach) {
        let Some(own) = unit.target(loop_head) else {
            continue;
        };
        let body = unit.statement(loop_head).body.clone();
        if unit.uses(own).any(|chain| body.contains(&chain.statement)) {
            continue;
        }
        if let Some(stale) = unit
            .chains_in(body)
            .iter()
            .find(|chain| reads_leftover(unit, chain, loop_head))
        {
            let message = english!("code.stale-loop-variable", own, stale = stale.first().name);
            report.add(&STALE_LOOP_VARIABLE, stale.first().line, message);
        }
    }
}

/// Whether the chain reads a member of a variable that is set only in loops that end before `head`.
fn reads_leftover(unit: &Unit, chain: &Chain, head: usize) -> bool {
    let variable = chain.first().name;
    let writes = unit.writes(variable);
    chain.links.len() > 1
        && !writes.is_empty()
        && !unit.is_parameter(variable)
        && writes
            .iter()
            .all(|&write| is_in_earlier_loop(unit, write, head))
}

fn is_in_earlier_loop(unit: &Unit, statement: usize, head: usize) -> bool {
    let mut blocks = unit.module.ancestors(statement).chain([statement]);
    statement < head
        && blocks.any(|block| unit.kind(block).is_loop() && unit.statement(block).body.end <= head)
}

/// `Строка = Таблица.Добавить();` twice in a row.
pub fn row_added_twice(unit: &Unit, report: &mut RuleFindings) {
    for second in unit.statements.clone().skip(1) {
        let above = unit.statement(second - 1);
        let below = unit.statement(second);
        let adds_a_row = matches!(unit.value(second), [.., call, _, close]
            if call.is_any(&["Добавить", "Add"]) && close.is_symbol(b')'));
        if adds_a_row
            && above.parent == below.parent
            && are_same(unit.tokens(second - 1), unit.tokens(second))
            && unit
                .target(second)
                .is_some_and(|row| !unit.value(second)[0].is(row))
            && !unit.module.branches_between(above.line, below.line)
        {
            report.add(
                &OVERWRITTEN_VALUE,
                below.line,
                english!("code.empty-row", line = above.line),
            );
        }
    }
}

/// `Если Код = "" Тогда Код = "" КонецЕсли`.
pub fn assigns_what_it_tested(unit: &Unit, report: &mut RuleFindings) {
    for branch in unit.statements.clone() {
        let only = branch + 1;
        // With an alternative, such a branch is a way to leave one value alone.
        let is_lone = unit.kind(branch) == StatementKind::If
            && unit.statement(branch).body.len() == 1
            && unit.module.branches(branch).count() == 1;
        if is_lone
            && let Some(variable) = unit.target(only)
            && are_same(unit.condition(branch), unit.tokens(only))
        {
            let message = english!("code.same-as-tested", variable);
            report.add(&SAME_OPERANDS, unit.statement(only).line, message);
        }
    }
}

/// `Если` and `Иначе` with the same body.
pub fn same_branches(unit: &Unit, report: &mut RuleFindings) {
    for first in unit.statements_of_kind(StatementKind::If) {
        let Some(second) = unit.module.branches(first).nth(1) else {
            continue;
        };
        let one = unit.statement(first).body.clone();
        let other = unit.statement(second).body.clone();
        let is_repeated = unit.kind(second) == StatementKind::Else
            && !one.is_empty()
            && one.len() == other.len()
            && one.zip(other).all(|(a, b)| {
                are_same(unit.tokens(a), unit.tokens(b))
                    && unit.statement(a).depth == unit.statement(b).depth
            });
        if is_repeated {
            let message = english!("code.same-branches").to_owned();
            report.add(&SAME_OPERANDS, unit.statement(second).line, message);
        }
    }
}

/// Two arguments of the module's own method each have the name of a parameter in another place.
pub fn swapped_arguments(unit: &Unit, report: &mut RuleFindings) {
    for call in unit
        .chains
        .iter()
        .map(Chain::first)
        .filter(|link| link.called)
    {
        let Some(callee) = unit.module.method(call.name) else {
            continue;
        };
        let names: Vec<_> = unit.arguments(call).map(<[Token]>::last).collect();
        let is_named = |argument: usize, parameter: usize| {
            names[argument].is_some_and(|last| last.is_any(&callee.params[parameter..=parameter]))
        };
        let count = names.len().min(callee.params.len());
        let misplaced: Vec<&str> = (0..count)
            .filter(|&place| !is_named(place, place))
            .filter(|&place| {
                (0..count).any(|other| is_named(other, place) && !is_named(other, other))
            })
            .map(|place| callee.params[place])
            .collect();
        // A second call may go the other way round on purpose, as when two tables are compared.
        let calls = unit
            .chains
            .iter()
            .filter(|chain| chain.first().calls(&[callee.name]));
        if let [one, other, ..] = misplaced[..]
            && calls.count() == 1
            && unit.method.is_none_or(|caller| caller.name != callee.name)
        {
            let message = english!("code.swapped-arguments", method = callee.name, one, other);
            report.add(&SWAPPED_ARGUMENTS, call.line, message);
        }
    }
}
