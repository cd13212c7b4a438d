//! The signs that show in the body of one method.

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::table;

use super::signs::{LOOSE_RECORD, RELAY, TRANSPORT};
use crate::WORDS;
use crate::bsl::{Keyword, Method, StatementKind, Token, name};
use crate::code::unit::Unit;
use crate::layout::{self, ModuleKind};

const RELAY_LENGTH: usize = 4;
const RECORD_FIELDS: usize = 4;

const CONSTRUCTOR_PREFIXES: &[&str] = &["Новый", "Новая", "Новое", "Новые", "Конструктор", "New"];

const OUTSIDE_TYPES: &[&str] = table::list!(WORDS, "bodies: outside types");

const OUTSIDE_CALLS: &[&str] = table::list!(WORDS, "bodies: outside calls");

/// Finds runs of statements that each only hand a value on to the next statement.
pub fn relays(path: &str, unit: &Unit) -> Vec<Finding> {
    let steps: Vec<(usize, &str)> = unit
        .statements
        .clone()
        .filter_map(|index| Some((index, relayed_variable(unit, index)?)))
        .collect();
    let runs = steps
        .chunk_by(|a, b| a.0 + 1 == b.0)
        .filter(|run| run.len() >= RELAY_LENGTH);
    runs.map(|run| {
        let (_, first) = run[0];
        let (_, last) = run[run.len() - 1];
        let measured = english!("arch.relay", count = run.len(), first, last);
        RELAY.at(path, unit.statement(run[0].0).line, &measured)
    })
    .collect()
}

/// The local variable that this statement sets and only the next statement reads.
fn relayed_variable<'a>(unit: &Unit<'_, 'a>, index: usize) -> Option<&'a str> {
    if !matches!(unit.kind(index), StatementKind::Assign(_)) {
        return None;
    }
    let variable = unit.target(index)?;
    let is_relayed = unit
        .uses(variable)
        .map(|chain| chain.statement)
        .eq([index, index + 1])
        && unit.writes(variable).len() == 1
        && unit.statement(index + 1).parent == unit.statement(index).parent
        && !unit.is_parameter(variable)
        && !unit.constructs(index, &["Запрос", "Query"])
        && !unit.may_skip_operands(index);
    is_relayed.then_some(variable)
}

/// A statement such as `Итог.Вставить("Ключ", …)`.
struct KeyInsertion<'a> {
    statement: usize,
    variable: &'a str,
    key: &'a str,
}

impl<'a> KeyInsertion<'a> {
    fn at(unit: &Unit<'_, 'a>, statement: usize) -> Option<Self> {
        let [variable, dot, call, _, key, ..] = unit.tokens(statement) else {
            return None;
        };
        if !dot.is_symbol(b'.') || !call.is_any(&["Вставить", "Insert"]) {
            return None;
        }
        Some(Self {
            statement,
            variable: variable.text,
            key: key.content()?,
        })
    }

    fn is_followed_by(&self, next: &Self, unit: &Unit) -> bool {
        self.statement + 1 == next.statement
            && name::same(self.variable, next.variable)
            && unit.statement(self.statement).parent == unit.statement(next.statement).parent
    }
}

/// Finds an exported function that fills and returns a structure without documenting its fields.
pub fn loose_record(path: &str, unit: &Unit) -> Option<Finding> {
    let method = unit.method?;
    if !method.export || !method.is_function || is_constructor(method) {
        return None;
    }
    let insertions: Vec<KeyInsertion> = unit
        .statements
        .clone()
        .filter_map(|index| KeyInsertion::at(unit, index))
        .collect();
    let run = insertions
        .chunk_by(|a, b| a.is_followed_by(b, unit))
        .find(|run| builds_returned_structure(unit, run) && !is_documented(unit, method, run))?;
    let measured = english!("arch.loose-record", count = run.len(), method = method.name);
    Some(LOOSE_RECORD.at(path, unit.statement(run[0].statement).line, &measured))
}

fn is_constructor(method: &Method) -> bool {
    CONSTRUCTOR_PREFIXES
        .iter()
        .any(|prefix| name::starts_with(method.name, prefix))
}

fn builds_returned_structure(unit: &Unit, run: &[KeyInsertion]) -> bool {
    let first = run[0].statement;
    let variable = run[0].variable;
    run.len() >= RECORD_FIELDS
        && unit
            .last_write(variable, first)
            .is_some_and(|write| unit.constructs(write, &["Структура", "Structure"]))
        && unit.uses(variable).any(|chain| {
            chain.statement > first
                && unit.kind(chain.statement) == StatementKind::Return
                && returns_whole(unit.tokens(chain.statement), variable)
        })
}

/// Whether the method's comment names one of the keys, or points to a description elsewhere.
fn is_documented(unit: &Unit, method: &Method, run: &[KeyInsertion]) -> bool {
    unit.module.comment_above(method).any(|line| {
        run.iter()
            .any(|insertion| name::contains(line, insertion.key))
            || refers_elsewhere(line)
    })
}

/// `Возврат Итог` or `Возврат Новый ФиксированнаяСтруктура(Итог)`.
fn returns_whole(statement: &[Token], variable: &str) -> bool {
    match statement {
        [_, value] => value.is(variable),
        [_, _, kind, _, value, _] => {
            kind.is_any(&["ФиксированнаяСтруктура", "FixedStructure"]) && value.is(variable)
        }
        _ => false,
    }
}

/// `См. Модуль.Метод` gives a type by pointing at its description.
fn refers_elsewhere(line: &str) -> bool {
    line.split_whitespace()
        .any(|word| name::is_any(word.trim_start_matches('('), &["см.", "see"]))
}

/// Finds the first place where an object or form module talks to another system by itself.
pub fn transport(path: &str, unit: &Unit) -> Option<Finding> {
    if !matches!(
        layout::module_of(path)?,
        ModuleKind::Object | ModuleKind::RecordSet | ModuleKind::Form
    ) {
        return None;
    }
    let created = unit
        .all_tokens()
        .windows(3)
        .filter_map(created_outside_type);
    let called = unit
        .chains
        .iter()
        .map(|chain| chain.first())
        .filter(|link| link.calls(OUTSIDE_CALLS) && unit.module.method(link.name).is_none())
        .map(|link| (link.line, link.name));
    let (line, what) = created.chain(called).min()?;
    // An external processor has no owner, and no common module to turn to.
    let owner = layout::owner_of(path)?;
    let measured = english!("arch.transport", what, owner = owner.name);
    let mut finding = TRANSPORT.at(path, line, &measured);
    if owner.kind.name == "DataProcessor" {
        finding.severity = Severity::Info;
    }
    Some(finding)
}

/// The line and the type in `Новый HTTPСоединение` or `Новый("AddIn.Сканер")`.
fn created_outside_type<'a>(tokens: &[Token<'a>]) -> Option<(usize, &'a str)> {
    let [new, second, third] = tokens else {
        return None;
    };
    if !new.is_keyword(Keyword::New) {
        return None;
    }
    let type_name = if second.is_symbol(b'(') {
        third.content()?
    } else {
        second.text
    };
    let is_outside =
        name::is_any(type_name, OUTSIDE_TYPES) || name::starts_with(type_name, "AddIn.");
    is_outside.then_some((new.line, type_name))
}
