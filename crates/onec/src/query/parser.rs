//! Splits a query into selects and clauses in one pass, with a stack for subqueries.

use std::ops::Range;

use super::{AS, QueryClause, QuerySource, Select};
use crate::bsl::{self, Token};

/// A text that exceeds these limits is generated, and is not read.
const MAX_DEPTH: isize = 64;
const MAX_SELECTS: usize = 2000;

const SELECT: &[&str] = &["ВЫБРАТЬ", "SELECT"];
const JOIN: &[&str] = &["СОЕДИНЕНИЕ", "JOIN"];
const BY: &[&str] = &["ПО", "BY"];

/// The first word of each clause, and the word that must follow it.
const CLAUSES: [(QueryClause, &[&str], &[&str]); 10] = [
    (QueryClause::Into, &["ПОМЕСТИТЬ", "INTO"], &[]),
    (QueryClause::From, &["ИЗ", "FROM"], &[]),
    (QueryClause::Where, &["ГДЕ", "WHERE"], &[]),
    (QueryClause::Group, &["СГРУППИРОВАТЬ", "GROUP"], BY),
    (QueryClause::Having, &["ИМЕЮЩИЕ", "HAVING"], &[]),
    (QueryClause::Order, &["УПОРЯДОЧИТЬ", "ORDER"], BY),
    (
        QueryClause::Order,
        &["АВТОУПОРЯДОЧИВАНИЕ", "AUTOORDER"],
        &[],
    ),
    (QueryClause::Index, &["ИНДЕКСИРОВАТЬ", "INDEX"], BY),
    (QueryClause::Totals, &["ИТОГИ", "TOTALS"], &[]),
    (
        QueryClause::ForUpdate,
        &["ДЛЯ", "FOR"],
        &["ИЗМЕНЕНИЯ", "UPDATE"],
    ),
];

/// Whether the word is a keyword here, and not a field or an alias of the same name.
fn is_keyword(tokens: &[Token], at: usize, spellings: &[&str]) -> bool {
    tokens.get(at).is_some_and(|word| word.is_any(spellings))
        && !tokens[..at]
            .last()
            .is_some_and(|before| before.is_symbol(b'.') || before.is_any(AS))
        && !tokens.get(at + 1).is_some_and(|next| next.is_symbol(b'.'))
}

pub fn parse(tokens: &[Token]) -> Option<Vec<Select>> {
    let mut selects: Vec<Select> = Vec::new();
    // The selects that have not ended, each with the depth of its brackets.
    let mut open: Vec<(usize, isize)> = Vec::new();
    let mut depth: isize = 0;
    // The first branch of a union whose next branch is to come.
    let mut union = None;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        depth += token.nesting();
        if depth > MAX_DEPTH || selects.len() > MAX_SELECTS {
            return None;
        }
        let unites = is_keyword(tokens, at, &["ОБЪЕДИНИТЬ", "UNION"]);
        let ends_select = unites || token.is_symbol(b';');
        while let Some((ended, _)) =
            open.pop_if(|(_, own)| depth < *own || (depth == *own && ends_select))
        {
            union = unites.then_some(selects[ended].union);
            finish_select(&mut selects[ended], tokens, at);
        }
        let current = open.last().copied();
        if is_keyword(tokens, at, SELECT) && current.is_none_or(|(_, own)| own < depth) {
            let parent =
                current.and_then(|(outer, _)| Some((outer, selects[outer].clauses.last()?.0)));
            let mut select = Select {
                tokens: at..at,
                parent,
                union: union.take().unwrap_or(selects.len()),
                ..Select::default()
            };
            at = read_modifiers(&mut select, tokens, at + 1);
            select.clauses.push((QueryClause::Fields, at..at));
            open.push((selects.len(), depth));
            selects.push(select);
            continue;
        }
        if let Some((select, _)) = current.filter(|(_, own)| *own == depth)
            && let Some((clause, length)) = clause_at(tokens, at)
        {
            let clauses = &mut selects[select].clauses;
            clauses.last_mut()?.1.end = at;
            at += length;
            clauses.push((clause, at..at));
            continue;
        }
        at += 1;
    }
    for (select, _) in open {
        finish_select(&mut selects[select], tokens, tokens.len());
    }
    Some(selects)
}

fn clause_at(tokens: &[Token], at: usize) -> Option<(QueryClause, usize)> {
    let (clause, _, second) = CLAUSES
        .iter()
        .find(|(_, first, _)| is_keyword(tokens, at, first))?;
    if second.is_empty() {
        Some((*clause, 1))
    } else {
        tokens.get(at + 1)?.is_any(second).then_some((*clause, 2))
    }
}

/// Reads `ПЕРВЫЕ`, `РАЗЛИЧНЫЕ` and `РАЗРЕШЕННЫЕ`, and returns the index where the fields start.
fn read_modifiers(select: &mut Select, tokens: &[Token], mut at: usize) -> usize {
    loop {
        if is_keyword(tokens, at, &["ПЕРВЫЕ", "TOP"]) && at + 1 < tokens.len() {
            at += 1;
            select.top = Some(at);
        } else if is_keyword(tokens, at, &["РАЗЛИЧНЫЕ", "DISTINCT"]) {
            select.distinct = true;
        } else if !is_keyword(tokens, at, &["РАЗРЕШЕННЫЕ", "ALLOWED"]) {
            return at;
        }
        at += 1;
    }
}

fn finish_select(select: &mut Select, tokens: &[Token], at: usize) {
    select.tokens.end = at;
    if let Some((_, last)) = select.clauses.last_mut() {
        last.end = at;
    }
    if let Some((_, from)) = select
        .clauses
        .iter()
        .find(|(clause, _)| *clause == QueryClause::From)
    {
        select.sources = sources(&tokens[..from.end], from.start);
    }
}

fn sources(tokens: &[Token], mut at: usize) -> Vec<QuerySource> {
    let mut sources = Vec::new();
    let mut expects_source = true;
    while let Some(token) = tokens.get(at) {
        let opens_bracket = token.is_symbol(b'(');
        if !expects_source {
            expects_source = token.is_symbol(b',') || is_keyword(tokens, at, JOIN);
            at = if opens_bracket {
                bsl::past_closing(tokens, at)
            } else {
                at + 1
            };
        } else if opens_bracket && !is_keyword(tokens, at + 1, SELECT) {
            // These brackets only group joins.
            at += 1;
        } else {
            let source = source_at(tokens, at);
            at = source.parameters.end;
            sources.push(source);
            expects_source = false;
        }
    }
    sources
}

fn source_at(tokens: &[Token], start: usize) -> QuerySource {
    let path = path_at(tokens, start);
    let mut end = path.end;
    if tokens.get(end).is_some_and(|token| token.is_symbol(b'(')) {
        end = bsl::past_closing(tokens, end);
    }
    let has_alias = end + 1 < tokens.len() && tokens[end].is_any(AS);
    QuerySource {
        parameters: path.end..end,
        path,
        alias: has_alias.then_some(end + 1),
    }
}

fn path_at(tokens: &[Token], start: usize) -> Range<usize> {
    let mut end = start + usize::from(!tokens[start].is_symbol(b'('));
    while end > start && end + 1 < tokens.len() && tokens[end].is_symbol(b'.') {
        end += 2;
    }
    start..end
}
