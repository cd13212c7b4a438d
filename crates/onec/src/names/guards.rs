//! Code that runs only where an optional part of the configuration is there, or only where it is
//! not.

use super::index::NameView;
use super::platform::ObjectType;
use crate::bsl::{self, Keyword, Method, Module, StatementKind, Token};
use crate::code::unit::{self, Unit};

const HAS_SUBSYSTEM: &[&str] = &["ПодсистемаСуществует", "SubsystemExists"];
const IS_SEPARATED: &[&str] = &["РазделениеВключено", "DataSeparationEnabled"];

/// What a condition asks about.
#[derive(Clone, Copy)]
pub enum OptionalPart<'a> {
    Subsystem(&'a str),
    /// `Метаданные.Справочники.Найти("Имя")`.
    Object {
        collection: &'a str,
        name: &'a str,
    },
    /// The separation of data, which brings the objects of another library.
    Separation,
}

impl OptionalPart<'_> {
    fn is_in(self, view: &NameView) -> bool {
        match self {
            Self::Subsystem(path) => view.has_subsystem(path),
            Self::Object { collection, name } => match ObjectType::collected_in(collection) {
                Some(object_type) => view.has(object_type.kind.name, name),
                None => view.has_subsystem(name),
            },
            Self::Separation => false,
        }
    }
}

/// An optional part, and whether it is present.
pub type Fact<'a> = (OptionalPart<'a>, bool);

/// Whether the statement runs only with something that this dump lacks: by a guard in its own
/// method, or in every caller that the module has for it.
pub fn needs_what_is_absent(unit: &Unit, statement: usize, view: &NameView) -> bool {
    is_guarded(unit, statement, view)
        || unit
            .method
            .is_some_and(|method| has_only_guarded_callers(unit.module, method, view))
}

fn is_guarded(unit: &Unit, statement: usize, view: &NameView) -> bool {
    facts_at(unit, statement)
        .into_iter()
        .any(|(part, is_there)| is_there && !part.is_in(view))
}

fn has_only_guarded_callers(module: &Module, callee: &Method, view: &NameView) -> bool {
    let mut is_called = false;
    for (method, statements, _) in unit::extents(module) {
        let caller = Unit::new(module, method, statements);
        for call in caller
            .chains
            .iter()
            .filter(|chain| chain.first().calls(&[callee.name]))
        {
            if !is_guarded(&caller, call.statement, view) {
                return false;
            }
            is_called = true;
        }
    }
    is_called
}

/// What the branches around a statement, and the early exits before it, have found out.
pub fn facts_at<'a>(unit: &Unit<'_, 'a>, statement: usize) -> Vec<Fact<'a>> {
    let mut facts = Vec::new();
    for head in unit.statements.start..statement {
        if unit.kind(head) != StatementKind::If || !unit.precedes(head, statement) {
            continue;
        }
        let branches: Vec<usize> = unit.module.branches(head).collect();
        let is_around = branches
            .iter()
            .any(|branch| is_in_branch(unit, statement, *branch));
        for branch in branches {
            let is_taken = is_in_branch(unit, statement, branch);
            if (!is_around && !unit.ends_by_leaving(branch)) || branch == statement {
                break;
            }
            add_facts(unit, unit.condition(branch), is_taken, branch, &mut facts);
            if is_taken {
                break;
            }
        }
    }
    facts
}

fn is_in_branch(unit: &Unit, statement: usize, branch: usize) -> bool {
    (branch..unit.statement(branch).body.end).contains(&statement)
}

/// What follows from a condition having this value.
fn add_facts<'a>(
    unit: &Unit<'_, 'a>,
    condition: &[Token<'a>],
    mut holds: bool,
    statement: usize,
    facts: &mut Vec<Fact<'a>>,
) {
    let mut condition = bsl::unbracketed(condition);
    for (operator, decides_all) in [(Keyword::Or, !holds), (Keyword::And, holds)] {
        let operands: Vec<_> = bsl::split(condition, |token| token.is_keyword(operator)).collect();
        if operands.len() > 1 {
            if decides_all {
                for operand in operands {
                    add_facts(unit, operand, holds, statement, facts);
                }
            }
            return;
        }
    }
    let length = condition.len();
    while let [not, rest @ ..] = condition
        && not.is_keyword(Keyword::Not)
    {
        condition = rest;
        holds = !holds;
    }
    if condition.len() < length {
        return add_facts(unit, condition, holds, statement, facts);
    }
    (condition, holds) = without_undefined(condition, holds);
    // The answer may be kept in a variable first.
    if let [variable] = condition
        && let Some(write) = unit.sure_write(variable.text, statement)
    {
        (condition, holds) = without_undefined(unit.value(write), holds);
    }
    facts.extend(asked_by(condition).map(|part| (part, holds)));
}

/// Reads `X <> Неопределено` as `X`, and `X = Неопределено` as its denial.
fn without_undefined<'t, 'a>(condition: &'t [Token<'a>], holds: bool) -> (&'t [Token<'a>], bool) {
    match bsl::unbracketed(condition) {
        [operand @ .., sign, last] if last.is_keyword(Keyword::Undefined) => {
            (operand, holds == sign.is("<>"))
        }
        other => (other, holds),
    }
}

fn asked_by<'a>(call: &[Token<'a>]) -> Option<OptionalPart<'a>> {
    match call {
        [first, ..] if !first.is_word() => None,
        [.., name, _, close] if name.is_any(IS_SEPARATED) && close.is_symbol(b')') => {
            Some(OptionalPart::Separation)
        }
        [.., name, _, path, _] if name.is_any(HAS_SUBSYSTEM) => {
            Some(OptionalPart::Subsystem(path.content()?))
        }
        [root, .., collection, _, find, _, name, _]
            if root.is_any(&["Метаданные", "Metadata"]) && find.is_any(&["Найти", "Find"]) =>
        {
            Some(OptionalPart::Object {
                collection: collection.text,
                name: name.content()?,
            })
        }
        _ => None,
    }
}
