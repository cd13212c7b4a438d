//! The rules for the text of a query.

mod aliases;
mod columns;
mod plans;

use super::RuleFindings;
use super::unit::Unit;
use crate::bsl::{TokenKind, name};
use crate::query::Query;

/// The method's other strings, from which its code may add clauses to a query's text.
pub struct TextFragments<'a>(pub Vec<&'a str>);

impl TextFragments<'_> {
    fn contain_any(&self, words: &[&str]) -> bool {
        self.0
            .iter()
            .any(|text| words.iter().any(|word| name::contains(text, word)))
    }
}

pub fn in_unit(unit: &Unit, report: &mut RuleFindings) {
    let tokens = unit.all_tokens();
    let mut queries = Vec::new();
    let mut fragments = Vec::new();
    for (at, literal) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.kind == TokenKind::String)
    {
        match Query::whole_at(tokens, at) {
            Some(query) => queries.push(query),
            None => fragments.push(literal.text),
        }
    }
    check(&queries, &TextFragments(fragments), report);
    columns::unbounded(unit, &queries, report);
}

/// The queries of one method may share their temporary tables.
pub fn check(queries: &[Query], fragments: &TextFragments, report: &mut RuleFindings) {
    aliases::shadowed_columns(queries, report);
    if !queries.is_empty() {
        plans::missing_indexes(queries, fragments, report);
    }
    for query in queries {
        aliases::reserved(query, report);
        for (index, select) in query.selects.iter().enumerate() {
            aliases::shadowed_sections(query, select, report);
            plans::correlated(query, index, report);
            plans::late_filters(query, select, report);
            plans::unordered_top(query, select, fragments, report);
        }
    }
}
