//! The query language, as far as its clauses, sources and aliases.
//!
//! Texts are often templates that code completes, so nothing here is an error: what is not
//! understood yields no clause.

mod lexer;
mod parser;
mod results;

use std::ops::Range;

pub use self::results::parameters;
use super::bsl::{self, Token, TokenKind, name};

pub const AS: &[&str] = &["КАК", "AS"];
const STARTS: [&str; 4] = ["ВЫБРАТЬ", "SELECT", "УНИЧТОЖИТЬ", "DROP"];

/// A batch of statements.
pub struct Query<'a> {
    pub tokens: Vec<Token<'a>>,
    /// In the order of the text: each branch of a union and each subquery is one.
    pub selects: Vec<Select>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QueryClause {
    Fields,
    Into,
    From,
    Where,
    Group,
    Having,
    Order,
    Index,
    Totals,
    ForUpdate,
}

#[derive(Default)]
pub struct Select {
    pub tokens: Range<usize>,
    /// For a subquery: the select and the clause that it stands in.
    pub parent: Option<(usize, QueryClause)>,
    /// The first branch of its union, which may be itself.
    pub union: usize,
    pub distinct: bool,
    /// The token after `ПЕРВЫЕ`.
    pub top: Option<usize>,
    /// The tokens of each clause, without the clause's keyword.
    pub clauses: Vec<(QueryClause, Range<usize>)>,
    pub sources: Vec<QuerySource>,
}

/// A table or a subquery in `ИЗ`.
pub struct QuerySource {
    /// The table's name with its dots; empty for a subquery.
    pub path: Range<usize>,
    /// What stands in the brackets of a virtual table.
    pub parameters: Range<usize>,
    pub alias: Option<usize>,
}

impl<'a> Query<'a> {
    /// The query that a string of a module holds, if it holds one.
    pub fn in_literal(literal: &Token<'a>) -> Option<Self> {
        let mut lines = literal.pieces().map(|(_, text)| text.trim_start());
        let first = lines
            .find(|text| !text.is_empty() && !text.starts_with("//") && text.trim_end() != ";")?;
        if !name::is_any(&first[..bsl::word_length(first)], &STARTS) {
            return None;
        }
        Self::of(lexer::lex(literal.pieces(), "\"\""))
    }

    /// The query in the string at `at`, unless code goes on with its text. What is added after a
    /// `;` is another statement, and what comes before a `ВЫБРАТЬ` cannot change its meaning.
    pub fn whole_at(tokens: &[Token<'a>], at: usize) -> Option<Self> {
        let is_continued = tokens.get(at + 1).is_some_and(joins_texts);
        Self::in_literal(&tokens[at]).filter(|query| {
            !is_continued || query.tokens.last().is_some_and(|last| last.is_symbol(b';'))
        })
    }

    pub fn plain(text: &'a str, first_line: usize) -> Option<Self> {
        Self::of(lexer::lex((first_line..).zip(text.lines()), "\""))
    }

    fn of(tokens: Vec<Token<'a>>) -> Option<Self> {
        let selects = parser::parse(&tokens)?;
        let query = Self { tokens, selects };
        let has_complete_select = query.selects.iter().any(|select| query.is_complete(select));
        has_complete_select.then_some(query)
    }

    /// Whether the select has fields, and also reads a source or makes a table.
    fn is_complete(&self, select: &Select) -> bool {
        !self.clause(select, QueryClause::Fields).is_empty()
            && (!self.clause(select, QueryClause::From).is_empty()
                || !self.clause(select, QueryClause::Into).is_empty())
    }

    pub fn clause(&self, select: &Select, wanted: QueryClause) -> &[Token<'a>] {
        let found = select.clauses.iter().find(|(clause, _)| *clause == wanted);
        found.map_or(&[], |(_, range)| &self.tokens[range.clone()])
    }

    /// Whether any branch of the select's union has the clause: the order and the index follow the
    /// last one.
    pub fn union_has(&self, select: &Select, wanted: QueryClause) -> bool {
        let mut branches = self.selects[select.union..]
            .iter()
            .filter(|other| other.union == select.union);
        branches.any(|branch| branch.clauses.iter().any(|(clause, _)| *clause == wanted))
    }

    pub fn fields(&self, select: &Select) -> impl Iterator<Item = &[Token<'a>]> {
        bsl::split(self.clause(select, QueryClause::Fields), |token| {
            token.is_symbol(b',')
        })
    }

    /// The names of the result's columns, where the text shows them.
    pub fn columns(&self, select: &Select) -> impl Iterator<Item = &'a str> {
        self.fields(select).filter_map(|field| match field {
            [.., before, last]
                if before.is_any(AS) || before.is_symbol(b'.') && field.len() == 3 =>
            {
                Some(last.text)
            }
            _ => None,
        })
    }

    /// The temporary table that the select makes.
    pub fn made_table(&self, select: &Select) -> Option<&Token<'a>> {
        self.clause(select, QueryClause::Into)
            .first()
            .filter(|name| name.is_word())
    }

    /// The parts of a source's name: `Документ`, `Заказ`, `Товары`.
    pub fn path(&self, source: &QuerySource) -> Vec<&'a str> {
        self.tokens[source.path.clone()]
            .iter()
            .step_by(2)
            .map(|part| part.text)
            .collect()
    }

    pub fn alias(&self, source: &QuerySource) -> Option<&Token<'a>> {
        source.alias.map(|at| &self.tokens[at])
    }

    /// The places in `range` where a name is followed by a dot and starts a path.
    pub fn qualifiers(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|&at| {
            self.tokens[at].is_word()
                && self
                    .tokens
                    .get(at + 1)
                    .is_some_and(|next| next.is_symbol(b'.'))
                && !self.tokens[..at]
                    .last()
                    .is_some_and(|before| before.is_symbol(b'.'))
        })
    }
}

/// Whether this neighbour of a string joins it to another text.
pub fn joins_texts(neighbour: &Token) -> bool {
    neighbour.is_symbol(b'+') || neighbour.kind == TokenKind::String
}

/// Every select of the queries in the order of the text, each with its query.
pub fn all_selects<'q, 'a>(
    queries: &'q [Query<'a>],
) -> impl Iterator<Item = (&'q Query<'a>, &'q Select)> {
    queries
        .iter()
        .flat_map(|query| query.selects.iter().map(move |select| (query, select)))
}
