//! The columns that a query returns, and the parameters that it needs.

use super::{AS, Query, QueryClause, Select, lexer, parser};
use crate::bsl::{self, Token, TokenKind, name};

/// The parameters in a literal, without their `&`. Unless the literal is the whole text, code may
/// go on with a name that stands at its very end.
pub fn parameters<'a>(literal: &Token<'a>, is_whole: bool) -> Vec<&'a str> {
    let mut names = Vec::new();
    let end = literal.text.trim_end_matches('"');
    for token in lexer::lex(literal.pieces(), "\"\"") {
        let may_go_on = !is_whole && end.ends_with(token.text);
        if token.kind == TokenKind::Annotation && token.text.len() > 1 && !may_go_on {
            names.push(&token.text[1..]);
        }
    }
    names
}

impl<'a> Query<'a> {
    /// For a literal that is known to be run as a query, so that `ВЫБРАТЬ 1 КАК А` is one too.
    pub fn of_any_literal(literal: &Token<'a>) -> Option<Self> {
        let tokens = lexer::lex(literal.pieces(), "\"\"");
        let selects = parser::parse(&tokens)?;
        Some(Self { tokens, selects })
    }

    /// The columns of each statement of the batch; `None` where the text does not name them all.
    pub fn results(&self) -> Vec<Option<Vec<&'a str>>> {
        let mut results = Vec::new();
        let mut start = 0;
        for statement in bsl::split(&self.tokens, |token| token.is_symbol(b';')) {
            if !statement.is_empty() {
                let select = self
                    .selects
                    .iter()
                    .find(|select| select.tokens.start == start);
                results.push(select.and_then(|select| self.all_columns(select)));
            }
            start += statement.len() + 1;
        }
        results
    }

    /// The first branch of a union names the columns.
    fn all_columns(&self, select: &Select) -> Option<Vec<&'a str>> {
        if !self.clause(select, QueryClause::Into).is_empty()
            || self
                .clause(select, QueryClause::Fields)
                .iter()
                .any(|token| token.is_any(&["ДОБАВИТЬ", "ADD"]))
        {
            return None;
        }
        let mut columns = Vec::new();
        for field in self.fields(select) {
            let column = column_of(field)?;
            // The platform numbers a name that is repeated.
            if name::is_any(column, &columns) {
                return None;
            }
            columns.push(column);
        }
        for branch in self
            .selects
            .iter()
            .filter(|other| other.union == select.union)
        {
            for pair in self.clause(branch, QueryClause::Totals).windows(2) {
                if pair[0].is_any(AS) {
                    columns.push(pair[1].text);
                }
            }
        }
        Some(columns)
    }
}

/// The name of `… КАК Имя`, `Таблица.Имя` and `Имя`. For any other field the platform makes one up.
fn column_of<'a>(field: &[Token<'a>]) -> Option<&'a str> {
    let name = match field {
        [.., before, name] if before.is_any(AS) => name,
        [table, dot, name] if table.is_word() && dot.is_symbol(b'.') => name,
        [name]
            if !name.is_any(&[
                "NULL",
                "ИСТИНА",
                "ЛОЖЬ",
                "НЕОПРЕДЕЛЕНО",
                "TRUE",
                "FALSE",
                "UNDEFINED",
            ]) =>
        {
            name
        }
        _ => return None,
    };
    name.is_word().then_some(name.text)
}
