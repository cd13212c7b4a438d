//! The names in a query whose text is whole.

mod tables;

use harness_core::model::messages::english;

pub use self::tables::Table;
use super::index::NameView;
use super::platform::{self, ObjectType};
use super::rules::QUERY;
use super::{NameFindings, metadata};
use crate::bsl::{self, Module, Sides, Token, TokenKind, name};
use crate::code::unit::Unit;
use crate::query::{AS, Query, Select, joins_texts};

const REPLACE: &[&str] = &["СтрЗаменить", "StrReplace"];

/// The strings that the module replaces in texts. A name in one of them is a placeholder.
pub fn replaced_texts<'a>(module: &Module<'a>) -> Vec<&'a str> {
    let calls = (0..module.tokens.len()).filter(|at| module.tokens[*at].is_any(REPLACE));
    let sought = calls
        .filter_map(|at| bsl::arguments(&module.tokens, at + 1).nth(1))
        .flatten();
    sought
        .filter(|token| token.kind == TokenKind::String)
        .map(|token| token.text)
        .collect()
}

pub(super) fn in_unit(unit: &Unit, replaced: &[&str], view: &NameView, report: &mut NameFindings) {
    let tokens = unit.all_tokens();
    let is_edited = tokens.iter().any(|token| token.is_any(REPLACE));

    for (at, literal) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.kind == TokenKind::String)
    {
        if let Some(query) = Query::whole_at(tokens, at)
            && unit.module.sides_at(literal.line) != Sides::NONE
        {
            let may_grow = is_edited
                || literal.text.contains('{')
                || tokens[..at].last().is_some_and(joins_texts)
                || is_added_to(tokens, at);
            check(&query, replaced, may_grow, view, report);
        }
    }
}

/// Whether the variable that is assigned the literal at `at` stands before a `+` anywhere.
fn is_added_to(tokens: &[Token], at: usize) -> bool {
    let variable = if at >= 2 { tokens[at - 2].text } else { "" };
    tokens
        .windows(2)
        .any(|pair| pair[0].is(variable) && pair[1].is_symbol(b'+'))
}

/// `may_grow` says that code may add sources to the text.
pub(super) fn check(
    query: &Query,
    replaced: &[&str],
    may_grow: bool,
    view: &NameView,
    report: &mut NameFindings,
) {
    let mut resolver = QueryResolver {
        query,
        replaced,
        may_grow,
        view,
        tables: Vec::new(),
    };
    resolver.resolve_sources(report);
    for at in query.qualifiers(0..query.tokens.len()) {
        let path = path_at(&query.tokens, at);
        if let Err(why) = resolver.resolve_path(at, &path) {
            resolver.report(at, &path, why, report);
        }
    }
}

struct QueryResolver<'q> {
    query: &'q Query<'q>,
    replaced: &'q [&'q str],
    may_grow: bool,
    view: &'q NameView<'q>,
    /// For each select, the table of each source. `None` stands for a table whose fields are not
    /// known.
    tables: Vec<Vec<Option<Table<'q>>>>,
}

impl<'q> QueryResolver<'q> {
    fn resolve_sources(&mut self, report: &mut NameFindings) {
        for select in &self.query.selects {
            let mut tables = Vec::new();
            for source in &select.sources {
                let path = self.query.path(source);
                let may_be_replaced =
                    self.may_grow && path.get(1).is_some_and(|name| self.is_placeholder(name));
                tables.push(match Table::at(self.view, &path) {
                    Ok(_) if may_be_replaced => None,
                    Ok(table) => table,
                    Err(why) => {
                        self.report(source.path.start, &path, why, report);
                        None
                    }
                });
            }
            self.tables.push(tables);
        }
    }

    /// Resolves the dotted `path` that starts at the token `at`: a value, a field of a source, or a
    /// type.
    fn resolve_path(&self, at: usize, path: &[&str]) -> Result<(), String> {
        let query = self.query;
        let Some(index) = query
            .selects
            .iter()
            .rposition(|select| select.tokens.contains(&at))
        else {
            return Ok(());
        };
        let select = &query.selects[index];
        let follows_a_label = query.tokens[..at]
            .last()
            .is_some_and(|before| before.kind == TokenKind::Label);
        if follows_a_label
            || select
                .sources
                .iter()
                .any(|source| source.path.contains(&at))
        {
            return Ok(());
        }
        if names_a_value(&query.tokens, at) {
            return metadata::value(self.view, path);
        }
        let is_parameter = select
            .sources
            .iter()
            .any(|source| source.parameters.contains(&at));
        if !is_parameter && let Some(table) = self.table_with_alias(index, path[0]) {
            return self.resolve_fields(table.clone(), &path[1..]);
        }
        match (ObjectType::named(path[0]), path) {
            (Some(object_type), [_, name]) if names_a_type(&query.tokens, at) => {
                metadata::find(self.view, object_type, name).map(drop)
            }
            (None, _)
                if !self.may_grow
                    && !is_parameter
                    && is_stray(query, select, &self.tables[index], path[0], self.view) =>
            {
                Err(english!("names.no-source", name = path[0]))
            }
            _ => Ok(()),
        }
    }

    /// Follows the fields from table to table, as far as their types are known.
    fn resolve_fields(&self, mut table: Option<Table<'q>>, fields: &[&str]) -> Result<(), String> {
        for field in fields {
            let Some(owner) = table else {
                break;
            };
            table = owner.field(self.view, field)?;
        }
        Ok(())
    }

    /// The entry of `tables` for the source that the select at `index` knows by this alias.
    fn table_with_alias(&self, index: usize, wanted: &str) -> Option<&Option<Table<'q>>> {
        let selects = &self.query.selects;
        let around = std::iter::successors(Some(index), |&inner| {
            selects[inner].parent.map(|(outer, _)| outer)
        });
        // The order and the totals of a union follow its last branch, and name the sources of any
        // branch.
        let branches = (0..index)
            .rev()
            .filter(|other| selects[*other].union == selects[index].union);
        around
            .chain(branches)
            .flat_map(|visible| selects[visible].sources.iter().zip(&self.tables[visible]))
            .find(|(source, _)| {
                self.query
                    .alias(source)
                    .is_some_and(|alias| alias.is(wanted))
            })
            .map(|(_, table)| table)
    }

    fn is_placeholder(&self, word: &str) -> bool {
        self.replaced
            .iter()
            .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .any(|replaced| name::same(replaced, word))
    }

    /// Reports the path at the token `at`, unless code completes or replaces it before the query
    /// runs.
    fn report(&self, at: usize, path: &[&str], why: String, report: &mut NameFindings) {
        let next = self.query.tokens.get(at + 2 * path.len() - 1);
        let is_template = next
            .is_some_and(|token| token.kind == TokenKind::Label || token.is_symbol(b'['))
            || path.iter().any(|word| bsl::word_length(word) != word.len());
        // Where a table or a field is replaced as a whole, the missing name is the placeholder.
        let lacks_a_placeholder = path
            .iter()
            .any(|word| why.contains(&format!("{word}`")) && self.is_placeholder(word));
        if !is_template && !lacks_a_placeholder {
            report.add(&QUERY, self.query.tokens[at].line, why);
        }
    }
}

/// Whether the token at `at` stands in `ЗНАЧЕНИЕ(…)`.
fn names_a_value(tokens: &[Token], at: usize) -> bool {
    matches!(&tokens[..at], [.., word, open] if word.is_any(&["ЗНАЧЕНИЕ", "VALUE"]) && open.is_symbol(b'('))
}

fn path_at<'a>(tokens: &[Token<'a>], at: usize) -> Vec<&'a str> {
    let rest = tokens[at + 1..]
        .chunks_exact(2)
        .take_while(|pair| pair[0].is_symbol(b'.') && pair[1].is_word());
    [tokens[at].text]
        .into_iter()
        .chain(rest.map(|pair| pair[1].text))
        .collect()
}

/// Whether the token at `at` stands after `ССЫЛКА`, in `ТИП(…)` or in `ВЫРАЗИТЬ(… КАК …)`.
fn names_a_type(tokens: &[Token], at: usize) -> bool {
    match &tokens[..at] {
        [.., word, open] if open.is_symbol(b'(') => word.is_any(&["ТИП", "TYPE"]),
        [.., word] => word.is_any(AS) || word.is_any(&["ССЫЛКА", "REFS"]),
        [] => false,
    }
}

/// Whether a word before a dot that is not an alias cannot be anything else: neither a field
/// without its alias, nor a column of the result.
fn is_stray(
    query: &Query,
    select: &Select,
    tables: &[Option<Table>],
    word: &str,
    view: &NameView,
) -> bool {
    select.parent.is_none()
        && !tables.is_empty()
        && select.sources.iter().all(|source| source.alias.is_some())
        && tables.iter().all(|table| {
            table
                .as_ref()
                .is_some_and(|table| table.field(view, word).is_err())
        })
        && !query
            .tokens
            .iter()
            .any(|token| token.kind == TokenKind::Label)
        && !query.tokens[select.tokens.clone()]
            .windows(2)
            .any(|pair| pair[0].is_any(AS) && pair[1].is(word))
        && platform::global(word, false).is_none()
}
