//! Fields that are read through the dot of a reference.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::catalogue::REF_DOT_ACCESS;
use super::chain::{Chain, Link, spelled};
use super::reads::FINDERS;
use super::unit::Unit;
use super::{RuleFindings, metadata};
use crate::WORDS;
use crate::bsl::{Keyword, StatementKind, TokenKind, name};
use crate::layout;

const REF: &[&str] = &["Ссылка", "Ref"];

/// These keep the cost linear on generated code.
const MAX_LINKS: usize = 16;
const MAX_USES: usize = 500;

/// Collections in which `Ссылка` names an item, a column or a filter.
const COLLECTIONS: &[&str] = table::list!(WORDS, "references: collections");

/// Links to pages and files have the same word in their names.
const OTHER_LINKS: &[&str] = table::list!(WORDS, "references: other links");

/// What a reference can be asked. A variable that is asked anything else holds something else.
const METHODS: &[&str] = table::list!(WORDS, "references: methods");

const STANDARD_FIELDS: &[&str] = table::list!(WORDS, "references: standard fields");

/// The reason to believe that a value is a reference.
#[derive(Clone, Copy, PartialEq)]
enum ReferenceHint {
    /// The value comes from `.Ссылка`, `НайтиПоКоду` or the like.
    Value,
    /// The name ends in `Ссылка`.
    Name,
    /// The name ends in `Ссылка`, but belongs to a loop's variable.
    ItemName,
    /// The method's comment gives the parameter a reference type.
    Comment,
}

pub fn dot_access(unit: &Unit, report: &mut RuleFindings) {
    // A reference has no fields on the client, so whatever is read there is something else.
    let module = layout::owner_of(report.source.path).map_or("", |owner| owner.name);
    if unit.is_client_method()
        || ["Клиент", "Client"]
            .iter()
            .any(|suffix| module.ends_with(suffix))
    {
        return;
    }
    for chain in unit
        .chains
        .iter()
        .filter(|chain| chain.links.len() > 1 && !unit.is_assigned(chain))
    {
        let reachable = chain
            .links
            .iter()
            .take_while(|link| !link.is(COLLECTIONS))
            .count()
            .min(MAX_LINKS);
        let found = (1..reachable).find_map(|at| Some((at, hint(unit, chain, at)?)));
        if let Some((at, hint)) = found {
            let path = spelled(&chain.links[..=at]);
            let field = chain.links[at];
            let message = english!("code.dot-access", path, field = field.name);
            let doubt = match hint {
                ReferenceHint::Value | ReferenceHint::Name => None,
                ReferenceHint::ItemName => Some(english!("code.reference-by-name")),
                ReferenceHint::Comment => Some(english!("code.reference-by-comment")),
            };
            report.add_unless_sure(&REF_DOT_ACCESS, field.line, message, doubt);
        }
    }
}

/// What shows that the link at `at` is a field of a reference.
fn hint(unit: &Unit, chain: &Chain, at: usize) -> Option<ReferenceHint> {
    let base = chain.links[at - 1];
    let field = chain.links[at];
    if field.called || field.name.is_empty() || field.is(REF) {
        return None;
    }
    let hint = match at {
        1 if base.called => return None,
        1 => variable_hint(unit, chain)?,
        2 if starts_at_structure(unit, chain) => return None,
        _ if gives_a_reference(&chain.links[..at]) => ReferenceHint::Value,
        _ if is_named_as_reference(base) => ReferenceHint::Name,
        _ => return None,
    };
    // English fields of a Russian name belong to JSON or to a COM object.
    let is_by_name = matches!(hint, ReferenceHint::Name | ReferenceHint::ItemName);
    if is_by_name && !base.name.is_ascii() && field.name.is_ascii() {
        return None;
    }
    Some(hint)
}

/// Whether the chain starts at a structure, by its making or its name. A key's name says nothing of
/// what it holds.
fn starts_at_structure(unit: &Unit, chain: &Chain) -> bool {
    const MAPS: &[&str] = &[
        "Структура",
        "ФиксированнаяСтруктура",
        "Structure",
        "FixedStructure",
    ];
    let write = unit.last_write(chain.first().name, chain.statement);
    write.is_some_and(|write| unit.constructs(write, MAPS))
        || MAPS.iter().any(|map| chain.first().name.starts_with(map))
}

fn is_named_as_reference(link: Link) -> bool {
    if link.called {
        return false;
    }
    // The capital letter tells `ТоварСсылка` from `Рассылка`.
    let has_suffix = REF.iter().any(|suffix| link.name.ends_with(suffix)) || link.is(REF);
    has_suffix
        && !OTHER_LINKS
            .iter()
            .any(|other| name::ends_with(link.name, other))
}

fn gives_a_reference(links: &[Link]) -> bool {
    let [.., _, last] = links else { return false };
    let found = links.len() == 3
        && metadata::manager_call(links).is_some_and(|(.., call)| call.is(FINDERS));
    found || (!last.called && last.is(REF) && !links.iter().any(|link| link.is(COLLECTIONS)))
}

/// What shows that the variable at the start of the chain is a reference, unless a use refutes it.
fn variable_hint(unit: &Unit, chain: &Chain) -> Option<ReferenceHint> {
    let hint = hint_from_origin(unit, chain)?;
    for other in unit.uses(chain.first().name).take(MAX_USES) {
        // A comment that names one type is often wrong where the code asks for the type.
        let doubts_comment = hint == ReferenceHint::Comment && is_type_tested(unit, other);
        if doubts_comment || is_impossible_for_reference(unit, other) {
            return None;
        }
    }
    Some(hint)
}

fn hint_from_origin(unit: &Unit, chain: &Chain) -> Option<ReferenceHint> {
    let variable = chain.first().name;
    let is_named = is_named_as_reference(chain.first());
    let Some(write) = unit.last_write(variable, chain.statement) else {
        if is_named {
            return Some(ReferenceHint::Name);
        }
        return is_documented(unit, variable).then_some(ReferenceHint::Comment);
    };
    if unit.kind(write).is_loop() {
        // Items of a map and rows of a table are often named after the reference that they hold.
        let field = chain.links[1];
        if !is_named || field.is(&["Ключ", "Значение", "Key", "Value"]) {
            return None;
        }
        if field.is(STANDARD_FIELDS) {
            return Some(ReferenceHint::Name);
        }
        return Some(ReferenceHint::ItemName);
    }
    if unit
        .value_chain(write)
        .is_some_and(|value| gives_a_reference(&value.links))
    {
        if unit.sure_write(variable, chain.statement).is_some() {
            return Some(ReferenceHint::Value);
        }
        return is_named.then_some(ReferenceHint::Name);
    }
    (is_named && !assigns_no_reference(unit, write)).then_some(ReferenceHint::Name)
}

/// Whether the chain sets a field, or calls a method that no reference has.
fn is_impossible_for_reference(unit: &Unit, chain: &Chain) -> bool {
    (chain.links.len() == 2 && unit.is_assigned(chain))
        || chain
            .links
            .get(1)
            .is_some_and(|link| link.called && !link.is(METHODS))
}

fn is_type_tested(unit: &Unit, chain: &Chain) -> bool {
    unit.module.tokens[chain.tokens.start.saturating_sub(2)].is_any(&["ТипЗнч", "TypeOf"])
}

fn assigns_no_reference(unit: &Unit, write: usize) -> bool {
    if !matches!(unit.kind(write), StatementKind::Assign(_)) {
        return false;
    }
    let first = unit.value(write).first();
    first.is_some_and(|first| first.is_keyword(Keyword::New) || first.kind == TokenKind::String)
        || unit
            .value_chain(write)
            .is_some_and(|value| value.links.iter().any(gives_no_reference))
}

fn gives_no_reference(link: &Link) -> bool {
    const GETTERS: [&str; 8] = [
        "ПолучитьОбъект",
        "ЗначенияРеквизитов",
        "Создать",
        "ВЗначение",
        "GetObject",
        "AttributesValues",
        "Create",
        "ToValue",
    ];
    link.is(COLLECTIONS)
        || (link.called
            && GETTERS
                .iter()
                .any(|getter| name::contains(link.name, getter)))
}

/// Whether the comment above the method gives the parameter only reference types:
/// `Товар - СправочникСсылка.Товары`.
fn is_documented(unit: &Unit, parameter: &str) -> bool {
    let Some(method) = unit.method else {
        return false;
    };
    if !unit.is_parameter(parameter) {
        return false;
    }
    let mut below = "";
    unit.module.comment_above(method).any(|line| {
        // Further types go on the next lines, each after a dash.
        let continued = std::mem::replace(&mut below, line).starts_with('-');
        let mut parts = line.split(['-', '–', '—']).map(str::trim);
        parts
            .next()
            .is_some_and(|named| name::same(named, parameter))
            && !continued
            && parts
                .next()
                .is_some_and(|types| types.split(',').all(is_reference_type))
    })
}

fn is_reference_type(type_name: &str) -> bool {
    let kind = type_name.trim().split('.').next().unwrap_or_default();
    !kind.contains(' ')
        && !name::is_any(kind, REF)
        && REF.iter().any(|suffix| kind.ends_with(suffix))
}
