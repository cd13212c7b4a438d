//! Platform objects that are used as what they are not.

use harness_core::model::messages::english;

use super::RuleFindings;
use super::catalogue::{FOR_EACH_SELECTION, RECORD_MANAGER_READ_ONLY};
use super::chain::{Chain, spelled};
use super::unit::Unit;
use crate::bsl::{Keyword, StatementKind};

pub const RECORD_MANAGER: &[&str] = &["СоздатьМенеджерЗаписи", "CreateRecordManager"];

pub fn selection_in_for_each(unit: &Unit, report: &mut RuleFindings) {
    for loop_head in unit.statements_of_kind(StatementKind::ForEach) {
        let Some(collection) = unit.value_chain(loop_head) else {
            continue;
        };
        let write = collection
            .variable()
            .and_then(|variable| unit.sure_write(variable, loop_head));
        let value = write
            .filter(|&write| !unit.kind(write).is_loop())
            .and_then(|write| unit.value_chain(write));
        if gives_a_selection(unit, value.unwrap_or(collection)) {
            let message = english!("code.selection", name = spelled(&collection.links));
            report.add(&FOR_EACH_SELECTION, unit.statement(loop_head).line, message);
        }
    }
}

fn gives_a_selection(unit: &Unit, chain: &Chain) -> bool {
    chain.links.len() > 1
        && chain.last().calls(&["Выбрать", "Select"])
        && !(chain.links.len() == 2 && selects_mail(unit, chain))
}

/// `ИнтернетПочта.Выбрать` gives an array. Its first argument is a boolean, unlike a selection's.
fn selects_mail(unit: &Unit, chain: &Chain) -> bool {
    if ["Почт", "Mail"]
        .iter()
        .any(|word| chain.first().name.contains(word))
    {
        return true;
    }
    let Some([first, ..]) = unit.arguments(chain.last()).next() else {
        return false;
    };
    first.is_keyword(Keyword::True) || first.is_keyword(Keyword::False)
}

pub fn record_manager(unit: &Unit, report: &mut RuleFindings) {
    for creation in unit
        .chains
        .iter()
        .filter(|chain| chain.last().calls(RECORD_MANAGER))
    {
        let write = creation.statement;
        let Some(variable) = unit.target(write) else {
            continue;
        };
        let is_shared = unit.is_parameter(variable) || unit.module.has_variable(variable);
        if is_called_on(unit, write, &["Прочитать", "Read"])
            && !is_called_on(unit, write, &["Записать", "Удалить", "Write", "Delete"])
            && !is_passed_on(unit, write)
            && !is_shared
        {
            let message = english!("code.record-only-read", variable);
            report.add(&RECORD_MANAGER_READ_ONLY, creation.first().line, message);
        }
    }
}

/// Whether one of the methods is called on the value that `write` assigns.
fn is_called_on(unit: &Unit, write: usize, methods: &[&str]) -> bool {
    unit.uses_after(write)
        .any(|chain| chain.links.len() == 2 && chain.last().calls(methods))
}

fn is_passed_on(unit: &Unit, write: usize) -> bool {
    // This function only copies fields, so it cannot write the record.
    const FILL: &[&str] = &["ЗаполнитьЗначенияСвойств", "FillPropertyValues"];
    unit.uses_after(write)
        .any(|chain| chain.variable().is_some() && !unit.tokens(chain.statement)[0].is_any(FILL))
}
