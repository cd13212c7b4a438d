//! Queries and other reads that are repeated for each row.

use std::ops::Range;

use harness_core::model::messages::english;

use super::RuleFindings;
use super::catalogue::{DB_READ_IN_LOOP, QUERY_IN_LOOP};
use super::chain::Chain;
use super::markers;
use super::reads::{self, QUERY, ReadStep, SET_PARAMETER};
use super::unit::Unit;
use crate::bsl::{Keyword, StatementKind, Token, name};

const BATCH_WORDS: [&str; 8] = [
    "Порци",
    "Пакет",
    "Пачк",
    "Страниц",
    "Batch",
    "Portion",
    "Chunk",
    "Page",
];
const METADATA: [&str; 2] = ["Метаданны", "Metadata"];
const KEYED: &[&str] = &["Соответствие", "Структура", "Map", "Structure"];
const LISTS: &[&str] = &[
    "Массив",
    "СписокЗначений",
    "ТаблицаЗначений",
    "Array",
    "ValueList",
    "ValueTable",
];
const CLEAR: &[&str] = &["Очистить", "Clear"];

/// With these a loop enters another data area, which is another source.
const AREAS: &[&str] = &[
    "ПараметрыСеанса",
    "ВойтиВОбластьДанных",
    "УстановитьРазделениеСеанса",
    "SessionParameters",
    "SignInToDataArea",
    "SetSessionSeparation",
];
const ADD: &[&str] = &["Добавить", "Вставить", "Add", "Insert"];

pub fn query_in_loop(unit: &Unit, report: &mut RuleFindings) {
    for created in unit.statements.clone() {
        if !unit.constructs(created, QUERY) {
            continue;
        }
        for place in places_to_judge(unit, created) {
            let Some(loop_head) = row_loop(unit, place) else {
                continue;
            };
            if text_changes_each_pass(unit, created, loop_head)
                || takes_a_batch(unit, created, loop_head)
            {
                continue;
            }
            let message = english!("code.query-in-loop", line = unit.statement(loop_head).line);
            let is_created_inside = unit.statement(loop_head).body.contains(&created);
            // EDT reports the run of a query, so the comment that accepts the query stands there.
            let is_accepted_at_run =
                markers::accepts(unit.module, &QUERY_IN_LOOP, unit.statement(place).line);
            let at = if is_created_inside && !is_accepted_at_run {
                created
            } else {
                place
            };
            let doubt =
                is_conditional(unit, place, loop_head).then_some(english!("code.rare-branch"));
            report.add_unless_sure(&QUERY_IN_LOOP, unit.statement(at).line, message, doubt);
        }
    }
}

/// The statements that run the query which `created` makes. If the method neither runs the query
/// nor passes it on, the creation itself is judged.
fn places_to_judge(unit: &Unit, created: usize) -> Vec<usize> {
    let runs: Vec<usize> = unit
        .uses_after(created)
        .filter(|chain| reads::query_run(unit, chain).is_some())
        .map(|chain| chain.statement)
        .collect();
    if runs.is_empty() && !is_passed_on(unit, created) {
        return vec![created];
    }
    runs
}

fn is_passed_on(unit: &Unit, created: usize) -> bool {
    unit.target(created).is_none()
        || unit
            .uses_after(created)
            .any(|chain| chain.variable().is_some())
}

fn text_changes_each_pass(unit: &Unit, created: usize, loop_head: usize) -> bool {
    let body = &unit.statement(loop_head).body;
    let mut texts = reads::texts(unit, created, body.end);
    texts.retain(|text| body.contains(text));
    texts.len() > 1
        || texts
            .iter()
            .any(|&text| varies(unit, unit.value(text), loop_head))
}

/// Whether the query is given a collection that each pass fills anew.
fn takes_a_batch(unit: &Unit, created: usize, loop_head: usize) -> bool {
    let body = &unit.statement(loop_head).body;
    let settings = unit
        .uses_after(created)
        .filter(|chain| chain.last().calls(SET_PARAMETER));
    let mut values = settings.filter_map(|chain| unit.arguments(chain.last()).nth(1));
    values.any(|value| matches!(value, [variable] if is_refilled(unit, variable.text, body)))
}

fn is_refilled(unit: &Unit, variable: &str, body: &Range<usize>) -> bool {
    unit.writes(variable)
        .iter()
        .any(|write| body.contains(write) && unit.constructs(*write, LISTS))
        || unit
            .uses(variable)
            .any(|chain| body.contains(&chain.statement) && chain.last().calls(CLEAR))
}

/// Whether the expression may have another value on each pass.
fn varies(unit: &Unit, expression: &[Token], loop_head: usize) -> bool {
    // In `Запрос = Новый Запрос(…)` the second word names a type, not the variable.
    let operands = match expression {
        [new, _, rest @ ..] if new.is_keyword(Keyword::New) => rest,
        _ => expression,
    };
    operands
        .iter()
        .any(|token| token.is_word() && variable_varies(unit, token.text, loop_head))
}

fn variable_varies(unit: &Unit, variable: &str, loop_head: usize) -> bool {
    let is_cursor =
        unit.kind(loop_head) == StatementKind::While && unit.tokens(loop_head)[1].is(variable);
    if is_cursor {
        return true;
    }
    let whole_loop = loop_head..unit.statement(loop_head).body.end;
    let mut writes = unit
        .writes(variable)
        .iter()
        .filter(|write| whole_loop.contains(*write));
    let Some(&first) = writes.next() else {
        return false;
    };
    !unit.assigns_string(first) || writes.next().is_some()
}

pub fn read_in_loop(unit: &Unit, report: &mut RuleFindings) {
    for chain in unit
        .chains
        .iter()
        .filter(|chain| chain.links.iter().take(3).any(|link| link.called))
    {
        if !unit.is_in_loop(chain.statement) {
            continue;
        }
        let Some(step) = reads::step(unit, chain) else {
            continue;
        };
        // A walk over a tree reads once for each level that it finds, which no single query can
        // replace.
        if let ReadStep::Call {
            owner: None,
            method,
        } = &step
            && unit.method.is_some_and(|own| own.name == method)
        {
            continue;
        }
        if let Some(way) = reads::trace(&step, unit.module, &report.reads, report.source.around)
            && let Some(loop_head) = row_loop(unit, chain.statement)
                .filter(|&loop_head| !over_local_keys(unit, loop_head))
            && !is_conditional(unit, chain.statement, loop_head)
            && !unit.may_skip_operands(chain.statement)
            && !looks_in_a_cache_first(unit, chain.statement, loop_head)
        {
            let message = english!(
                "code.read-in-loop",
                line = unit.statement(loop_head).line,
                way = way.join("` → `")
            );
            report.add(&DB_READ_IN_LOOP, chain.first().line, message);
        }
    }
}

/// The innermost loop around a statement, if it runs the statement once for each row.
fn row_loop(unit: &Unit, place: usize) -> Option<usize> {
    let mut inner = place;
    for block in unit.module.ancestors(place) {
        let rest = unit.statement(inner).body.end..unit.statement(block).body.end;
        if ends_loop(unit, inner)
            || unit
                .module
                .children(rest)
                .any(|index| ends_loop(unit, index))
            || happens_rarely(unit, block)
        {
            return None;
        }
        if unit.kind(block).is_loop() {
            return goes_by_rows(unit, block).then_some(block);
        }
        inner = block;
    }
    None
}

fn ends_loop(unit: &Unit, index: usize) -> bool {
    unit.leaves(index) && !unit.tokens(index)[0].is_keyword(Keyword::Continue)
}

/// Whether a branch stands between the loop and the statement.
fn is_conditional(unit: &Unit, place: usize, loop_head: usize) -> bool {
    let mut blocks = unit
        .module
        .ancestors(place)
        .take_while(|&block| block != loop_head);
    unit.kind(place) == StatementKind::ElsIf
        || blocks.any(|block| unit.kind(block) != StatementKind::Try)
}

/// `Если Кэш[Ключ] <> Неопределено Тогда Продолжить`, where the rest of the pass fills that cache.
fn looks_in_a_cache_first(unit: &Unit, place: usize, loop_head: usize) -> bool {
    (loop_head + 1..place).any(|head| {
        unit.kind(head) == StatementKind::If
            && unit.ends_by_leaving(head)
            && settles(
                unit,
                unit.tokens(head),
                place..unit.statement(loop_head).body.end,
            )
    })
}

/// Whether the statements set or fill a variable that the condition tests.
fn settles(unit: &Unit, condition: &[Token], statements: Range<usize>) -> bool {
    unit.chains_in(statements).iter().any(|chain| {
        let changes =
            unit.is_assigned(chain) || chain.last().calls(ADD) || chain.last().calls(CLEAR);
        chain.links.len() <= 2
            && changes
            && condition.iter().any(|token| token.is(chain.first().name))
    })
}

fn mentions(tokens: &[Token], parts: &[&str]) -> bool {
    tokens
        .iter()
        .any(|token| token.is_word() && parts.iter().any(|part| name::contains(token.text, part)))
}

/// Whether the block handles an error, flushes a full batch, or reads a value once and keeps it.
fn happens_rarely(unit: &Unit, block: usize) -> bool {
    let head = unit.tokens(block);
    let body = unit.statement(block).body.clone();
    match unit.kind(block) {
        StatementKind::Except => true,
        StatementKind::If | StatementKind::ElsIf => {
            mentions(head, &BATCH_WORDS)
                || head.iter().any(|token| token.is_symbol(b'%'))
                || settles(unit, head, body)
        }
        StatementKind::Else => {
            let first = (unit.statements.start..block)
                .find(|&first| unit.module.branches(first).any(|branch| branch == block));
            first.is_some_and(|first| settles(unit, unit.tokens(first), body))
        }
        _ => false,
    }
}

/// Whether the loop makes one pass for each row of data.
fn goes_by_rows(unit: &Unit, loop_head: usize) -> bool {
    let head = unit.tokens(loop_head);
    let chains = unit.chains_in(unit.statement(loop_head).body.clone());
    if mentions(head, &BATCH_WORDS) || chains.iter().any(|chain| enters_an_area(unit, chain)) {
        return false;
    }
    match unit.kind(loop_head) {
        StatementKind::ForEach => !mentions(head, &METADATA),
        StatementKind::For => {
            let counts_rows = head
                .iter()
                .any(|token| token.is_any(&["Количество", "ВГраница", "Count", "UBound"]));
            counts_rows || !can_stop_early(unit, loop_head)
        }
        // Any other `Пока` takes portions, waits for something or climbs a hierarchy.
        _ => {
            let reads_a_selection = head
                .iter()
                .any(|token| token.is_any(&["Следующий", "Next"]));
            let counts_up = head.iter().any(|token| token.is("<") || token.is("<="));
            reads_a_selection || (counts_up && !can_stop_early(unit, loop_head))
        }
    }
}

fn enters_an_area(unit: &Unit, chain: &Chain) -> bool {
    (chain.first().is(AREAS) && unit.is_assigned(chain)) || chain.last().calls(AREAS)
}

fn can_stop_early(unit: &Unit, loop_head: usize) -> bool {
    unit.statement(loop_head).body.clone().any(|index| {
        unit.kind(index) == StatementKind::Return
            || unit.tokens(index)[0].is_keyword(Keyword::Break)
    })
}

/// Whether the loop goes over a few keys that the method itself put together.
fn over_local_keys(unit: &Unit, loop_head: usize) -> bool {
    if splits_a_literal(unit.value(loop_head)) {
        return true;
    }
    let keys = unit.value_chain(loop_head).and_then(Chain::variable);
    let Some(built) = keys.and_then(|keys| unit.last_write(keys, loop_head)) else {
        return false;
    };
    if splits_a_literal(unit.value(built)) || unit.constructs(built, KEYED) {
        return true;
    }
    // A list is short if neither a loop nor another method fills it.
    unit.constructs(built, LISTS)
        && unit
            .uses_after(built)
            .take_while(|chain| chain.statement < loop_head)
            .all(|chain| chain.variable().is_none() && !unit.is_in_loop(chain.statement))
}

/// `СтрРазделить("А,Б", ",")`.
fn splits_a_literal(value: &[Token]) -> bool {
    let [split, _, list, ..] = value else {
        return false;
    };
    split.is_any(&["СтрРазделить", "StrSplit"]) && list.is_string()
}
