//! `Попытка` and transactions that are used wrongly.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::RuleFindings;
use super::catalogue::{EMPTY_EXCEPT, TXN_IN_HANDLER, TXN_INSIDE_TRY};
use super::unit::Unit;
use crate::WORDS;
use crate::bsl::{Method, StatementKind, name};
use crate::layout::{self, ModuleKind};

pub const BEGIN: &[&str] = &["НачатьТранзакцию", "BeginTransaction"];
pub const COMMIT: &[&str] = &["ЗафиксироватьТранзакцию", "CommitTransaction"];
pub const ROLLBACK: &[&str] = &["ОтменитьТранзакцию", "RollbackTransaction"];

const HANDLERS: &[&str] = table::list!(WORDS, "transactions: handlers");

pub fn in_handler(unit: &Unit, report: &mut RuleFindings) {
    let Some(method) = unit.method.filter(|method| is_handler(unit, method)) else {
        return;
    };
    if !matches!(
        layout::module_of(report.source.path),
        Some(ModuleKind::Object | ModuleKind::RecordSet)
    ) {
        return;
    }
    for begin in unit.chains.iter().filter(|chain| chain.is_call_of(BEGIN)) {
        let message = english!("code.nested-transaction", method = method.name);
        let is_well_formed =
            (begin.statement..unit.statements.end).any(|index| rolls_back(unit, index));
        let doubt = is_well_formed.then_some(english!("code.rolled-back"));
        report.add_unless_sure(&TXN_IN_HANDLER, begin.first().line, message, doubt);
    }
}

/// In an extension the event is named by the annotation: `&После("ПриЗаписи")`.
fn is_handler(unit: &Unit, method: &Method) -> bool {
    let annotations = unit.module.tokens[method.tokens.clone()]
        .iter()
        .take_while(|token| !token.is(method.name));
    annotations
        .filter_map(|token| token.content())
        .chain([method.name])
        .any(|event| name::is_any(event, HANDLERS))
}

/// Whether the statement is a `Попытка` whose handler rolls a transaction back.
fn rolls_back(unit: &Unit, attempt: usize) -> bool {
    if unit.kind(attempt) != StatementKind::Try {
        return false;
    }
    let handler = unit.statement(unit.statement(attempt).body.end);
    unit.chains_in(handler.body.clone())
        .iter()
        .any(|chain| chain.is_call_of(ROLLBACK))
}

pub fn inside_try(unit: &Unit, report: &mut RuleFindings) {
    for begin in unit.chains.iter().filter(|chain| chain.is_call_of(BEGIN)) {
        let Some(attempt) = unit
            .module
            .ancestors(begin.statement)
            .find(|&block| rolls_back(unit, block))
        else {
            continue;
        };
        let body = &unit.statement(attempt).body;
        let has_its_own = (begin.statement..body.end).any(|index| rolls_back(unit, index));
        let follows_another = unit
            .chains_in(body.start..begin.statement)
            .iter()
            .any(|chain| chain.is_call_of(COMMIT) || chain.is_call_of(ROLLBACK));
        if !has_its_own && !follows_another {
            let message = english!("code.transaction-in-try");
            report.add(&TXN_INSIDE_TRY, begin.first().line, message.to_owned());
        }
    }
}

pub fn empty_except(unit: &Unit, report: &mut RuleFindings) {
    let blocks = unit.statements.clone().map(|index| unit.statement(index));
    for block in blocks.filter(|block| block.kind == StatementKind::Except && block.body.is_empty())
    {
        let end = unit
            .module
            .tokens
            .get(block.tokens.end)
            .map_or(block.line, |next| next.line);
        let mut lines = unit.module.text.lines().take(end).skip(block.line - 1);
        if !lines.any(|line| line.contains("//")) {
            report.add(
                &EMPTY_EXCEPT,
                block.line,
                english!("code.empty-except").to_owned(),
            );
        }
    }
}
