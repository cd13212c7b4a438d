//! Aliases with which a query cannot run.

use std::collections::HashMap;

use harness_core::model::messages::english;
use harness_core::model::table;

use crate::WORDS;
use crate::bsl::Token;
use crate::bsl::name::{self, Name};
use crate::code::RuleFindings;
use crate::code::catalogue::{
    ALIAS_RESERVED_WORD, ALIAS_SHADOWS_FIELD, ALIAS_SHADOWS_NESTED_TABLE,
};
use crate::query::{AS, Query, Select, all_selects};

const RESERVED: &[&str] = table::list!(WORDS, "aliases: reserved");
const RESERVED_FOR_SOURCES: &[&str] = &["ССЫЛКА", "ПРЕДСТАВЛЕНИЕ"];

/// The same words in English, which the platform has not been seen to refuse.
const ENGLISH: &[&str] = table::list!(WORDS, "aliases: english");

pub fn reserved(query: &Query, report: &mut RuleFindings) {
    let of_fields = query
        .selects
        .iter()
        .flat_map(|select| query.fields(select))
        .filter_map(|field| match field {
            [_, .., keyword, alias] if keyword.is_any(AS) => Some((alias, false)),
            _ => None,
        });
    let sources = query.selects.iter().flat_map(|select| &select.sources);
    for (alias, of_source) in
        of_fields.chain(sources.filter_map(|source| Some((query.alias(source)?, true))))
    {
        let doubt = alias
            .is_any(ENGLISH)
            .then_some(english!("code.english-word"));
        if alias.is_any(RESERVED)
            || doubt.is_some()
            || of_source && alias.is_any(RESERVED_FOR_SOURCES)
        {
            let message = english!("code.reserved-alias", alias = alias.text);
            report.add_unless_sure(&ALIAS_RESERVED_WORD, alias.line, message, doubt);
        }
    }
}

/// An alias that stands before no dot is not ambiguous yet.
fn doubt(query: &Query, select: &Select, alias: &Token) -> Option<&'static str> {
    let mut uses = query.qualifiers(select.tokens.clone());
    (!uses.any(|at| query.tokens[at].is(alias.text))).then_some(english!("code.alias-unused"))
}

pub fn shadowed_columns(queries: &[Query], report: &mut RuleFindings) {
    let mut tables: HashMap<Name, Vec<&str>> = HashMap::new();
    for (query, select) in all_selects(queries) {
        for source in &select.sources {
            let [table] = &query.tokens[source.path.clone()] else {
                continue;
            };
            let Some(columns) = tables.get(&Name(table.text)) else {
                continue;
            };
            let aliases = select
                .sources
                .iter()
                .filter_map(|source| query.alias(source));
            for alias in aliases.filter(|alias| name::is_any(alias.text, columns)) {
                let message = english!(
                    "code.alias-is-column",
                    alias = alias.text,
                    table = table.text
                );
                let own = query
                    .alias(source)
                    .is_some_and(|own| std::ptr::eq(own, alias));
                let doubt =
                    doubt(query, select, alias).or(own.then_some(english!("code.own-column")));
                report.add_unless_sure(&ALIAS_SHADOWS_FIELD, alias.line, message, doubt);
            }
        }
        if let Some(table) = query.made_table(select) {
            tables.insert(Name(table.text), query.columns(select).collect());
        }
    }
}

pub fn shadowed_sections(query: &Query, select: &Select, report: &mut RuleFindings) {
    for source in select
        .sources
        .iter()
        .filter(|source| source.parameters.is_empty())
    {
        let Some(alias) = query.alias(source) else {
            continue;
        };
        let [kind, _, object, _, section] = &query.tokens[source.path.clone()] else {
            continue;
        };
        // A register has virtual tables, and any object has its table of changes; neither is a
        // field of it.
        let is_section = !name::contains(kind.text, "Регистр")
            && !name::ends_with(kind.text, "Register")
            && !section.is_any(&["Изменения", "Changes"]);
        if alias.is(section.text)
            && is_section
            && select
                .sources
                .iter()
                .any(|other| names_object(&query.tokens[other.path.clone()], kind, object))
        {
            let message = english!(
                "code.alias-is-section",
                alias = alias.text,
                object = object.text
            );
            report.add_unless_sure(
                &ALIAS_SHADOWS_NESTED_TABLE,
                alias.line,
                message,
                doubt(query, select, alias),
            );
        }
    }
}

fn names_object(path: &[Token], kind: &Token, object: &Token) -> bool {
    matches!(path, [first, _, second] if first.is(kind.text) && second.is(object.text))
}
