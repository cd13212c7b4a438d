//! Loops that make the wrong passes, and code that no way leads to.

use harness_core::model::messages::english;

use super::RuleFindings;
use super::catalogue::{LOOP_SLIP, STALE_LOOP_VARIABLE, UNREACHABLE};
use super::chain::{Chain, spelled};
use super::slips::are_same;
use super::unit::Unit;
use crate::bsl::{Keyword, StatementKind, Token, TokenKind};

/// Whether something in the loop can end it early.
fn has_exit(unit: &Unit, head: usize) -> bool {
    let mut body = unit.statement(head).body.clone();
    body.any(|index| unit.leaves(index) && !unit.tokens(index)[0].is_keyword(Keyword::Continue))
}

/// `Для Номер = 0 По Строки.Количество() Цикл … Строки[Номер]`.
pub fn one_pass_too_many(unit: &Unit, report: &mut RuleFindings) {
    for head in unit.statements_of_kind(StatementKind::For) {
        let [_, counter, _, start, to, collection @ .., _, count, _, _, _] = unit.tokens(head)
        else {
            continue;
        };
        if start.text != "0"
            || !to.is_keyword(Keyword::To)
            || !count.is_any(&["Количество", "Count"])
            || has_exit(unit, head)
        {
            continue;
        }
        let indexes_it = unit
            .module
            .children(unit.statement(head).body.clone())
            .any(|index| is_indexed(unit.tokens(index), collection, counter));
        if indexes_it {
            let message = english!("code.one-pass-too-many", counter = counter.text);
            report.add(&LOOP_SLIP, counter.line, message);
        }
    }
}

fn is_indexed(tokens: &[Token], collection: &[Token], counter: &Token) -> bool {
    tokens.windows(collection.len() + 3).any(|window| {
        matches!(window, [owner @ .., open, index, close]
            if open.is_symbol(b'[') && index.is(counter.text) && close.is_symbol(b']') && are_same(owner, collection))
    })
}

/// `Для Номер = Строки.Количество() - 1 По 0`. A `Для` only counts up.
pub fn counts_down(unit: &Unit, report: &mut RuleFindings) {
    for head in unit.statements_of_kind(StatementKind::For) {
        if let [_, counter, _, start, .., to, end, _] = unit.tokens(head)
            && start.is_word()
            && to.is_keyword(Keyword::To)
            && matches!(end.text, "0" | "1")
            && !unit.uses(counter.text).any(|chain| is_negated(unit, chain))
        {
            report.add(
                &LOOP_SLIP,
                counter.line,
                english!("code.counts-down").to_owned(),
            );
        }
    }
}

/// A loop from a negative number up to 0 is how code walks backwards.
fn is_negated(unit: &Unit, chain: &Chain) -> bool {
    let before = unit.module.tokens[..chain.tokens.start].last();
    before.is_some_and(|sign| sign.is_symbol(b'-'))
}

/// A `Для` inside another with the same counter.
pub fn counter_shared(unit: &Unit, report: &mut RuleFindings) {
    for inner in unit.statements_of_kind(StatementKind::For) {
        let Some(counter) = unit.target(inner) else {
            continue;
        };
        let is_shared = unit.module.ancestors(inner).any(|outer| {
            unit.kind(outer) == StatementKind::For && unit.writes(counter).contains(&outer)
        });
        if is_shared {
            let message = english!("code.counter-shared", counter);
            report.add(&LOOP_SLIP, unit.statement(inner).line, message);
        }
    }
}

/// `Для Каждого Строка Из Строки Цикл Строки.Удалить(Строка)` skips the row after each deleted one.
pub fn deletes_what_it_walks(unit: &Unit, report: &mut RuleFindings) {
    for head in unit.statements_of_kind(StatementKind::ForEach) {
        let Some(item) = unit.target(head) else {
            continue;
        };
        let collection = unit.value(head);
        for index in unit.statement(head).body.clone() {
            let [owner @ .., _, delete, _, argument, _] = unit.tokens(index) else {
                continue;
            };
            if delete.is_any(&["Удалить", "Delete"])
                && argument.is(item)
                && are_same(owner, collection)
                && !has_exit(unit, head)
            {
                let message = english!("code.deletes-while-walking", item);
                report.add(&LOOP_SLIP, delete.line, message);
            }
        }
    }
}

/// The variable of a `Для Каждого` is read after a loop that always runs to its end.
pub fn variable_after_its_loop(unit: &Unit, report: &mut RuleFindings) {
    for head in unit.statements_of_kind(StatementKind::ForEach) {
        let Some(variable) = unit.target(head) else {
            continue;
        };
        let writes = unit.writes(variable);
        let is_only_of_loops = writes
            .iter()
            .all(|&write| unit.kind(write) == StatementKind::ForEach);
        let body = &unit.statement(head).body;
        let is_a_search = body
            .clone()
            .any(|index| unit.tokens(index)[0].is_keyword(Keyword::Break));
        if !is_only_of_loops || body.is_empty() || is_a_search || unit.declares(variable) {
            continue;
        }
        let late = unit.uses_after(head).find(|chain| {
            !writes
                .iter()
                .any(|&write| (write..unit.statement(write).body.end).contains(&chain.statement))
        });
        if let Some(late) = late
            && !may_want_the_last(unit, head, late)
            && !report.has(&STALE_LOOP_VARIABLE, late.first().line)
        {
            let message = english!("code.after-its-loop", variable);
            report.add(&STALE_LOOP_VARIABLE, late.first().line, message);
        }
    }
}

/// Code right after a loop may read its last item on purpose, as paging does. Another loop or
/// another branch does not, nor does code that stores the item where a collection was built.
fn may_want_the_last(unit: &Unit, head: usize, read: &Chain) -> bool {
    let is_stored = unit.callee_of(read).is_some_and(|callee| {
        read.variable().is_some() && unit.module.tokens[callee].is_any(&["Вставить", "Insert"])
    });
    let is_in_another_loop = unit
        .module
        .ancestors(read.statement)
        .any(|block| block > head && unit.kind(block).is_loop());
    !is_stored && !is_in_another_loop && unit.may_reach(head, read.statement)
}

/// A method that calls itself before anything could stop it.
pub fn endless_recursion(unit: &Unit, report: &mut RuleFindings) {
    let Some(method) = unit.method else {
        return;
    };
    let Some(call) = unit
        .chains
        .iter()
        .find(|chain| chain.first().calls(&[method.name]))
    else {
        return;
    };
    let is_guarded = unit.statement(call.statement).parent.is_some()
        || unit.kind(call.statement) == StatementKind::ElsIf
        || unit.may_skip_operands(call.statement)
        || unit.may_leave_before(call.statement)
        || unit
            .module
            .branches_between(*method.lines.start(), call.first().line);
    if !is_guarded {
        let message = english!("code.endless-recursion", method = method.name);
        report.add(&LOOP_SLIP, call.first().line, message);
    }
}

/// A field of a selection is read, and nothing has moved the selection to a row.
pub fn selection_not_moved(unit: &Unit, report: &mut RuleFindings) {
    for write in unit.statements.clone() {
        let is_selection = unit.value_chain(write).is_some_and(|source| {
            matches!(source.links[..], [.., run, select]
                if run.calls(&["Выполнить", "Execute"]) && select.calls(&["Выбрать", "Select"]))
        });
        if is_selection
            && let Some(read) = unit.uses_after(write).next()
            && matches!(read.links[..], [_, field] if !field.called)
            && !unit.is_in_loop(read.statement)
        {
            let message = english!("code.selection-not-moved", field = spelled(&read.links));
            report.add(&LOOP_SLIP, read.first().line, message);
        }
    }
}

pub fn unreachable(unit: &Unit, report: &mut RuleFindings) {
    for next in unit.statements.clone().skip(1) {
        let exit = unit.statement(next - 1);
        let after = unit.statement(next);
        // A second exit does no harm.
        if !unit.leaves(next - 1)
            || exit.parent != after.parent
            || unit.leaves(next)
            || unit.module.branches_between(exit.line, after.line)
        {
            continue;
        }
        // A method is switched off by an exit at its top.
        let is_switched_off = next - 1 == unit.statements.start;
        let has_labels = unit.module.tokens[exit.tokens.end..=after.tokens.start]
            .iter()
            .any(|token| token.kind == TokenKind::Label);
        if !is_switched_off && !has_labels {
            report.add(
                &UNREACHABLE,
                after.line,
                english!("code.unreachable", line = exit.line),
            );
        }
    }
}
