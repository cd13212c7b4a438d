//! Queries that run, but slowly or with rows left to chance.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::TextFragments;
use crate::WORDS;
use crate::bsl::{self, Token, TokenKind, name};
use crate::code::catalogue::{
    CORRELATED_SUBQUERY, SUBQUERY_IN_SELECT, TEMPTABLE_NO_INDEX, TOP_WITHOUT_ORDER,
    VT_FILTER_IN_WHERE,
};
use crate::code::{RuleFindings, metadata};
use crate::layout;
use crate::query::{Query, QueryClause, QuerySource, Select, all_selects};

/// Up to this many rows, an index costs more than it saves.
const SMALL_TABLE: usize = 1000;

const AGGREGATES: &[&str] = &[
    "СУММА",
    "КОЛИЧЕСТВО",
    "МАКСИМУМ",
    "МИНИМУМ",
    "СРЕДНЕЕ",
    "SUM",
    "COUNT",
    "MAX",
    "MIN",
    "AVG",
];
const SLICES: &[&str] = &["СрезПоследних", "СрезПервых", "SliceLast", "SliceFirst"];
const TOTALS: &[&str] = &[
    "Остатки",
    "Обороты",
    "ОстаткиИОбороты",
    "ОборотыДтКт",
    "Balance",
    "Turnovers",
    "BalanceAndTurnovers",
    "DrCrTurnovers",
];

/// Parts of the names that a table of totals gives to its resources and periods.
const NOT_DIMENSIONS: &[&str] = table::list!(WORDS, "plans: not dimensions");

fn top(query: &Query, select: &Select) -> Option<usize> {
    query.tokens[select.top?].text.parse().ok()
}

pub fn unordered_top(
    query: &Query,
    select: &Select,
    fragments: &TextFragments,
    report: &mut RuleFindings,
) {
    let Some(count) = top(query, select).filter(|count| *count > 1) else {
        return;
    };
    if !query.union_has(select, QueryClause::Order)
        && !fragments.contain_any(&["УПОРЯДОЧИ", "ORDER"])
    {
        let message = english!("code.top-without-order", count);
        report.add(
            &TOP_WITHOUT_ORDER,
            query.tokens[select.tokens.start].line,
            message,
        );
    }
}

pub fn correlated(query: &Query, index: usize, report: &mut RuleFindings) {
    let select = &query.selects[index];
    let (outer, pattern) = match select.parent {
        Some((outer, QueryClause::Fields)) => (&query.selects[outer], &SUBQUERY_IN_SELECT),
        Some((outer, QueryClause::Where)) => (&query.selects[outer], &CORRELATED_SUBQUERY),
        _ => return,
    };
    let mut qualifiers = query.qualifiers(select.tokens.clone());
    if let Some(tie) = qualifiers.find(|&at| refers_to_outer_row(query, outer, index, at)) {
        let message = english!("code.correlated", alias = query.tokens[tie].text);
        let doubt = only_tests_existence(query, select).then_some(english!("code.tests-existence"));
        report.add_unless_sure(
            pattern,
            query.tokens[select.tokens.start].line,
            message,
            doubt,
        );
    }
}

/// Whether the name at `at`, in the subquery at `index`, stands for a source of `outer`.
fn refers_to_outer_row(query: &Query, outer: &Select, index: usize, at: usize) -> bool {
    let end = query.selects[index].tokens.end;
    let mut inner = query.selects[index..]
        .iter()
        .take_while(|inner| inner.tokens.start < end);
    let name = query.tokens[at].text;
    // `Документ.Заказ` names a table or a type even where `Документ` is an alias too.
    let names_a_table = inner
        .clone()
        .flat_map(|inner| &inner.sources)
        .any(|source| source.path.start == at)
        || query.tokens[at - 1].is_any(&["ССЫЛКА", "REFS", "КАК", "AS"])
        || query.tokens[at.saturating_sub(2)].is_any(&["ЗНАЧЕНИЕ", "ТИП", "VALUE", "TYPE"]);
    has_source_named(query, outer, name)
        && !names_a_table
        && !inner.any(|inner| has_source_named(query, inner, name))
}

fn has_source_named(query: &Query, select: &Select, name: &str) -> bool {
    select.sources.iter().any(|source| {
        query
            .alias(source)
            .unwrap_or(&query.tokens[source.path.start])
            .is(name)
    })
}

/// Whether the only field is a constant, as in `ВЫБРАТЬ ПЕРВЫЕ 1 ИСТИНА`.
fn only_tests_existence(query: &Query, select: &Select) -> bool {
    let ([field] | [field, _, _]) = query.clause(select, QueryClause::Fields) else {
        return false;
    };
    field.kind == TokenKind::Number || field.is_any(&["ИСТИНА", "ЛОЖЬ", "TRUE", "FALSE"])
}

pub fn late_filters(query: &Query, select: &Select, report: &mut RuleFindings) {
    for source in &select.sources {
        let Some(alias) = query.alias(source) else {
            continue;
        };
        let [_, _, register, _, table] = &query.tokens[source.path.clone()] else {
            continue;
        };
        if !table.is_any(SLICES) && !table.is_any(TOTALS) {
            continue;
        }
        let filters = conjuncts(query.clause(select, QueryClause::Where))
            .filter_map(|condition| filtered_field(condition, alias));
        for field in filters.filter(|field| !is_in_parameters(query, source, field)) {
            let kind = layout::type_named("InformationRegister");
            let doubt = if table.is_any(TOTALS) {
                if NOT_DIMENSIONS.iter().any(|part| field.text.contains(part)) {
                    continue;
                }
                None
            } else {
                // In a slice, a filter on anything but a dimension gives other rows as a parameter.
                match kind.and_then(|kind| report.source.around.object(kind, register.text)) {
                    Some(fields)
                        if metadata::field(&fields, "", field.text)
                            .is_some_and(|found| found.is_dimension) =>
                    {
                        None
                    }
                    None if !field.is_any(&["Период", "Period"]) => {
                        Some(english!("code.may-be-resource"))
                    }
                    _ => continue,
                }
            };
            let message = english!(
                "code.filter-in-where",
                table = table.text,
                field = field.text
            );
            report.add_unless_sure(&VT_FILTER_IN_WHERE, field.line, message, doubt);
        }
    }
}

/// The conditions that every row must meet.
fn conjuncts<'t, 'a>(condition: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let condition = bsl::unbracketed(condition);
    let has_choice = bsl::split(condition, |token| {
        token.is_any(&["ИЛИ", "OR", "ВЫБОР", "CASE"])
    })
    .nth(1)
    .is_some();
    bsl::split(condition, |token| token.is_any(&["И", "AND"]))
        .filter(move |_| !has_choice)
        .map(bsl::unbracketed)
}

/// The field in `Alias.Field = &Value` or `Alias.Field В (…)`, where the value is the same for all
/// rows.
fn filtered_field<'t, 'a>(condition: &'t [Token<'a>], alias: &Token) -> Option<&'t Token<'a>> {
    match condition {
        [table, dot, field, operator, value @ ..]
            if table.is(alias.text) && dot.is_symbol(b'.') =>
        {
            let is_filter = operator.is_symbol(b'=') || operator.is_any(&["В", "IN"]);
            (is_filter && is_same_for_all_rows(value)).then_some(field)
        }
        [value, equals, table, _, field]
            if value.kind == TokenKind::Annotation && equals.is_symbol(b'=') =>
        {
            table.is(alias.text).then_some(field)
        }
        _ => None,
    }
}

fn is_same_for_all_rows(value: &[Token]) -> bool {
    value
        .iter()
        .all(|token| !token.is_symbol(b'.') && !token.is_any(&["ИЛИ", "OR"]))
        || value
            .first()
            .is_some_and(|first| first.is_any(&["ЗНАЧЕНИЕ", "VALUE"]))
}

fn is_in_parameters(query: &Query, source: &QuerySource, field: &Token) -> bool {
    query.tokens[source.parameters.clone()]
        .iter()
        .any(|token| token.is(field.text))
}

pub fn missing_indexes(queries: &[Query], fragments: &TextFragments, report: &mut RuleFindings) {
    let selects: Vec<(&Query, &Select)> = all_selects(queries).collect();
    for (index, &(query, select)) in selects.iter().enumerate() {
        let Some(table) = query.made_table(select) else {
            continue;
        };
        if query.union_has(select, QueryClause::Index) || is_small(query, select) {
            continue;
        }
        let is_joined = selects[index + 1..]
            .iter()
            .any(|(query, later)| joins(query, later, table.text));
        if is_joined && !fragments.contain_any(&["ИНДЕКСИРОВАТЬ", "INDEX BY"]) {
            report.add(
                &TEMPTABLE_NO_INDEX,
                table.line,
                english!("code.no-index", table = table.text),
            );
        }
    }
}

fn joins(query: &Query, select: &Select, table: &str) -> bool {
    select.sources.len() > 1
        && select
            .sources
            .iter()
            .any(|source| matches!(query.path(source)[..], [only] if name::same(only, table)))
}

fn is_small(query: &Query, select: &Select) -> bool {
    select.sources.is_empty()
        || top(query, select).is_some_and(|count| count <= SMALL_TABLE)
        || is_one_row_of_totals(query, select)
}

fn is_one_row_of_totals(query: &Query, select: &Select) -> bool {
    query.clause(select, QueryClause::Group).is_empty()
        && query
            .fields(select)
            .all(|field| field.first().is_some_and(|first| first.is_any(AGGREGATES)))
}
