//! String columns without a length, which a query can carry but cannot compare.

use harness_core::model::messages::english;

use crate::bsl::{self, Keyword, Token, name};
use crate::code::RuleFindings;
use crate::code::catalogue::UNBOUNDED_STRING_COLUMN;
use crate::code::chain::Chain;
use crate::code::reads::SET_PARAMETER;
use crate::code::unit::Unit;
use crate::query::{Query, QueryClause, Select, all_selects};

pub fn unbounded(unit: &Unit, queries: &[Query], report: &mut RuleFindings) {
    for chain in &unit.chains {
        let Some((table, column)) = unbounded_column(unit, chain) else {
            continue;
        };
        let doubt = match parameter_for(unit, table) {
            Some(parameter) => match is_compared(queries, parameter, column) {
                Some(false) => continue,
                Some(true) => None,
                None => Some(english!("code.query-elsewhere")),
            },
            None if is_returned_into_a_query(unit, table) => Some(english!("code.query-elsewhere")),
            None => continue,
        };
        let message = english!("code.unbounded-column", column, table);
        report.add_unless_sure(&UNBOUNDED_STRING_COLUMN, chain.first().line, message, doubt);
    }
}

/// The table and the column in `Таблица.Колонки.Добавить("Имя", Новый ОписаниеТипов("Строка"))`.
fn unbounded_column<'a>(unit: &Unit<'_, 'a>, chain: &Chain<'a>) -> Option<(&'a str, &'a str)> {
    let [table, columns, add] = chain.links[..] else {
        return None;
    };
    if !columns.is(&["Колонки", "Columns"]) || !add.calls(&["Добавить", "Add"]) {
        return None;
    }
    let mut arguments = unit.arguments(add);
    let column = arguments.next()?.first()?.content()?;
    let mut description = arguments.next()?;
    if let [variable] = description {
        description = unit.value(unit.sure_write(variable.text, chain.statement)?);
    }
    let [new, _, _, types, rest @ ..] = description else {
        return None;
    };
    let is_string = types
        .content()?
        .split(',')
        .any(|one| name::is_any(one.trim(), &["Строка", "String"]));
    // Any name among the other arguments may be a qualifier.
    (new.is_keyword(Keyword::New) && is_string && !rest.iter().any(Token::is_word))
        .then_some((table.name, column))
}

/// The name of the query parameter that is given this variable.
fn parameter_for<'a>(unit: &Unit<'_, 'a>, variable: &str) -> Option<&'a str> {
    unit.chains
        .iter()
        .filter(|chain| chain.last().calls(SET_PARAMETER))
        .find_map(
            |chain| match unit.arguments(chain.last()).collect::<Vec<_>>()[..] {
                [[parameter], [value]] if value.is(variable) => parameter.content(),
                _ => None,
            },
        )
}

/// Whether the method returns the table, and another one passes the result straight to a query.
fn is_returned_into_a_query(unit: &Unit, table: &str) -> bool {
    let Some(method) = unit.method else {
        return false;
    };
    let is_returned = unit
        .statements
        .clone()
        .any(|index| match unit.tokens(index) {
            [first, value] => first.is_keyword(Keyword::Return) && value.is(table),
            _ => false,
        });
    if !is_returned {
        return false;
    }
    let tokens = &unit.module.tokens;
    (0..tokens.len())
        .filter(|&at| tokens[at].is_any(SET_PARAMETER))
        .filter_map(|at| bsl::arguments(tokens, at + 1).nth(1)?.first())
        .any(|value| value.is(method.name))
}

/// Follows the column from the parameter through temporary tables; `None` if no query reads the
/// parameter.
fn is_compared(queries: &[Query], parameter: &str, column: &str) -> Option<bool> {
    let parameter = format!("&{parameter}");
    // Each table that carries the column, with the column's name in that table.
    let mut carriers = vec![(parameter.as_str(), column)];
    let mut seen = false;
    for (query, select) in all_selects(queries) {
        for source in &select.sources {
            let [table] = &query.tokens[source.path.clone()] else {
                continue;
            };
            let Some(&(_, column)) = carriers.iter().rfind(|(carrier, _)| table.is(carrier)) else {
                continue;
            };
            let alias = query.alias(source).unwrap_or(table).text;
            seen = true;
            if compares(query, select, alias, column) {
                return Some(true);
            }
            let copy = query.fields(select).find_map(|field| match field {
                [.., last] if last.is_symbol(b'*') => Some(column),
                [.., last]
                    if field.len() <= 5
                        && mentions(&field[..field.len().min(3)], alias, column) =>
                {
                    Some(last.text)
                }
                _ => None,
            });
            carriers.extend(query.made_table(select).map(|made| made.text).zip(copy));
        }
    }
    seen.then_some(false)
}

fn compares(query: &Query, select: &Select, alias: &str, column: &str) -> bool {
    let comparing = [
        QueryClause::From,
        QueryClause::Where,
        QueryClause::Group,
        QueryClause::Order,
        QueryClause::Index,
    ];
    let is_membership = matches!(select.parent, Some((_, QueryClause::Where)));
    let fields = (select.distinct || is_membership).then_some(QueryClause::Fields);
    comparing
        .into_iter()
        .chain(fields)
        .any(|clause| mentions(query.clause(select, clause), alias, column))
}

/// Whether the column is used as it is, and not cut to a length or tested in a way that any string
/// allows.
fn mentions(tokens: &[Token], alias: &str, column: &str) -> bool {
    (0..tokens.len()).any(|at| tokens[at].is_any(&[column]) && is_plain_use(tokens, at, alias))
}

fn is_plain_use(tokens: &[Token], at: usize, alias: &str) -> bool {
    const CUTS: &[&str] = &["ВЫРАЗИТЬ", "ПОДСТРОКА", "CAST", "SUBSTRING"];
    const ALLOWED_TESTS: &[&str] = &["ПОДОБНО", "ЕСТЬ", "LIKE", "IS"];
    let before = match &tokens[..at] {
        [before @ .., table, dot] if dot.is_symbol(b'.') && table.is(alias) => before,
        [.., last] if last.is_symbol(b'.') || last.is_any(&["КАК", "AS"]) => return false,
        before => before,
    };
    let is_cut = matches!(before, [.., function, _] if function.is_any(CUTS));
    !is_cut
        && !tokens
            .get(at + 1)
            .is_some_and(|next| next.is_symbol(b'.') || next.is_any(ALLOWED_TESTS))
}
