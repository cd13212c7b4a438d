//! Code that forgets the empty case, or tests for it with a condition that never holds.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::RuleFindings;
use super::catalogue::{CURRENT_ROW_UNCHECKED, FORMAT_LOSES_ZERO, NEVER_UNDEFINED};
use super::chain::{Chain, spelled};
use super::metadata;
use super::reads::FINDERS;
use super::unit::Unit;
use crate::WORDS;
use crate::bsl::{Keyword, Method, Token, name};

const CURRENT_DATA: &[&str] = &["ТекущиеДанные", "CurrentData"];
const CURRENT_ROW: &[&str] = &["ТекущаяСтрока", "CurrentRow"];
const LOOKUPS: &[&str] = table::list!(WORDS, "empties: lookups by row");

/// What the call returns when it finds nothing, if that is never `Неопределено`.
fn empty_result(unit: &Unit, chain: &Chain) -> Option<&'static str> {
    let call = chain.last();
    if chain.links.len() == 1 {
        let is_search = call.calls(&["СтрНайти", "StrFind", "Найти", "Find"]);
        return (is_search && unit.module.method(call.name).is_none()).then_some("0");
    }
    if call.calls(&["Свойство", "Property"])
        && chain.links.iter().filter(|link| link.called).count() == 1
    {
        return Some("Ложь");
    }
    if call.calls(&["НайтиСтроки", "FindRows"]) {
        return Some("Новый Массив");
    }
    let is_finder = chain.links.len() == 3
        && call.calls(FINDERS)
        && metadata::manager_call(&chain.links).is_some();
    is_finder.then_some("ПустаяСсылка()")
}

pub fn never_undefined(unit: &Unit, report: &mut RuleFindings) {
    for chain in &unit.chains {
        let [sign, undefined, ..] = &unit.module.tokens[chain.tokens.end..] else {
            continue;
        };
        if !undefined.is_keyword(Keyword::Undefined)
            || !sign.is_comparison()
            || unit.is_assigned(chain)
        {
            continue;
        }
        let Some(source) = source_of(unit, chain) else {
            continue;
        };
        if let Some(empty) = empty_result(unit, source) {
            let message = english!("code.never-undefined", call = spelled(&source.links), empty);
            report.add(&NEVER_UNDEFINED, sign.line, message);
        }
    }
}

/// The call that gives the chain its value. A variable is followed to its assignment only if the
/// method tests that variable nowhere else.
fn source_of<'u, 'a>(unit: &'u Unit<'_, 'a>, chain: &'u Chain<'a>) -> Option<&'u Chain<'a>> {
    let Some(variable) = chain.variable() else {
        return Some(chain);
    };
    let source = unit.only_source(chain)?;
    let tests = unit.uses(variable).filter(|other| {
        !unit.condition(other.statement).is_empty() || unit.may_skip_operands(other.statement)
    });
    (tests.count() == 1).then_some(source)
}

/// A command and `ПриАктивизацииСтроки` can run while the table has no rows, and so can the table's
/// own `ПриИзменении`, after its last row is deleted. The table's other events always have a row.
pub fn current_row_unchecked(unit: &Unit, report: &mut RuleFindings) {
    let Some(method) = unit.method else {
        return;
    };
    let is_command =
        matches!(method.params[..], [only] if name::is_any(only, &["Команда", "Command"]));
    let is_activation = ["ПриАктивизацииСтроки", "OnActivateRow"]
        .iter()
        .any(|suffix| name::ends_with(method.name, suffix));
    if !is_command && !is_activation && !is_change_of_a_table(unit, method) {
        return;
    }
    let Some(read) = unit
        .chains
        .iter()
        .find(|chain| reads_the_current_row(unit, chain) || looks_up_the_current_row(unit, chain))
    else {
        return;
    };
    // Any test that comes first may be the one that tells an empty table.
    let is_guarded = unit.statement(read.statement).parent.is_some()
        || unit.may_leave_before(read.statement)
        || unit.may_skip_operands(read.statement);
    if !is_guarded {
        let property = if looks_up_the_current_row(unit, read) {
            CURRENT_ROW[0]
        } else {
            CURRENT_DATA[0]
        };
        let message = english!("code.no-current-row", property);
        report.add(&CURRENT_ROW_UNCHECKED, read.first().line, message);
    }
}

/// Only a table has `ТекущиеДанные`, so `Элемент.ТекущиеДанные` tells its handler from a column's.
fn is_change_of_a_table(unit: &Unit, method: &Method) -> bool {
    let [item] = method.params[..] else {
        return false;
    };
    let is_change = ["ПриИзменении", "OnChange"]
        .iter()
        .any(|suffix| name::ends_with(method.name, suffix));
    is_change
        && unit.chains.iter().any(|chain| {
            matches!(chain.links[..], [owner, data, ..] if owner.is(&[item]) && data.is(CURRENT_DATA))
        })
}

/// `Товары.НайтиПоИдентификатору(Элементы.Товары.ТекущаяСтрока)` fails on `Неопределено`.
fn looks_up_the_current_row(unit: &Unit, chain: &Chain) -> bool {
    chain.links.len() > 1
        && chain.last().is(CURRENT_ROW)
        && unit
            .callee_of(chain)
            .is_some_and(|callee| unit.module.tokens[callee].is_any(LOOKUPS))
}

fn reads_the_current_row<'a>(unit: &Unit<'_, 'a>, chain: &Chain<'a>) -> bool {
    let [owners @ .., _] = &chain.links[..] else {
        return false;
    };
    if owners.is_empty() {
        return false;
    }
    let write = unit.sure_write(chain.first().name, chain.statement);
    let source = write.and_then(|write| unit.value_chain(write));
    owners[1..].iter().any(|link| link.is(CURRENT_DATA))
        || source.is_some_and(|value| value.links.len() > 1 && value.last().is(CURRENT_DATA))
}

/// `Формат(0, "ЧЦ=2; ЧВН=")` is an empty string, where the leading zeros show that `00` is wanted.
pub fn format_loses_zero(unit: &Unit, report: &mut RuleFindings) {
    for call in unit
        .chains
        .iter()
        .filter(|chain| chain.is_call_of(&["Формат", "Format"]))
    {
        let arguments: Vec<&[Token]> = unit.arguments(call.first()).collect();
        let [number, [format]] = arguments[..] else {
            continue;
        };
        let Some(format) = format.content() else {
            continue;
        };
        if has_format_key(format, &["ЧВН", "NLZ"])
            && !has_format_key(format, &["ЧН", "NZ"])
            && is_zero_at_times(unit, number)
        {
            let message = english!("code.format-loses-zero");
            report.add(&FORMAT_LOSES_ZERO, call.first().line, message.to_owned());
        }
    }
}

fn has_format_key(format: &str, spellings: &[&str]) -> bool {
    format
        .split(';')
        .filter_map(|setting| setting.split('=').next())
        .any(|key| name::is_any(key.trim(), spellings))
}

/// Whether the number is a remainder or a part of a time, directly or through one variable.
fn is_zero_at_times<'a>(unit: &Unit<'_, 'a>, number: &[Token<'a>]) -> bool {
    match number {
        [variable] => unit
            .writes(variable.text)
            .iter()
            .any(|write| is_cyclic(unit.value(*write))),
        _ => is_cyclic(number),
    }
}

fn is_cyclic(expression: &[Token]) -> bool {
    const TIME_PARTS: &[&str] = &["Час", "Минута", "Секунда", "Hour", "Minute", "Second"];
    match expression {
        [call, open, ..] if call.is_any(TIME_PARTS) => open.is_symbol(b'('),
        [.., sign, _] => sign.is_symbol(b'%'),
        _ => false,
    }
}
