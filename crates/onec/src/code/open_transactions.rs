//! A transaction that some way out of its method leaves open.
//!
//! The walk starts at each `НачатьТранзакцию`. It does not weigh conditions, so once the
//! transaction is open on only some of the ways that meet, any later commit or rollback is taken to
//! be the one that fits.

use std::ops::Range;

use harness_core::model::messages::english;
use harness_core::model::table;

use super::RuleFindings;
use super::catalogue::TXN_LEFT_OPEN;
use super::chain::Chain;
use super::transactions::{BEGIN, COMMIT, ROLLBACK};
use super::unit::Unit;
use crate::WORDS;
use crate::bsl::{Keyword, Method, Module, StatementKind, name};

const TRANSACTION: [&str; 2] = ["Транзакц", "Transaction"];
const STARTS: &[&str] = table::list!(WORDS, "transactions: starts");
const FINISHES: &[&str] = table::list!(WORDS, "transactions: finishes");

#[derive(Clone, Copy, PartialEq)]
enum TransactionState {
    Open,
    /// Open on some of the ways here.
    Unsure,
    Closed,
    /// No way leads here.
    Unreached,
}

impl TransactionState {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, only) | (only, Self::Unreached) => only,
            _ if self == other => self,
            _ => Self::Unsure,
        }
    }
}

struct TransactionWalk<'u, 'm, 'a> {
    unit: &'u Unit<'m, 'a>,
    begin: usize,
    /// The statements that commit or roll back, by themselves or through a call.
    ends: &'u [usize],
    /// The statements that leave with the transaction open.
    exits: Vec<usize>,
}

pub fn check(unit: &Unit, report: &mut RuleFindings) {
    let begins: Vec<&Chain> = unit
        .chains
        .iter()
        .filter(|chain| chain.is_call_of(BEGIN))
        .collect();
    let Some(method) = unit.method else {
        return;
    };
    if begins.is_empty()
        || unit
            .all_tokens()
            .iter()
            .any(|token| token.is_keyword(Keyword::Goto))
    {
        return;
    }
    let ending = unit
        .chains
        .iter()
        .filter(|chain| ends_transaction(unit.module, chain));
    let ends: Vec<usize> = ending.map(|chain| chain.statement).collect();
    if ends.is_empty() && begins_for_others(unit.module, method) {
        return;
    }
    for (earlier, begin) in begins.into_iter().enumerate() {
        // A method that has committed more than it began works in its caller's transaction, and
        // hands back a new one.
        let before = unit.chains_in(unit.statements.start..begin.statement);
        if before
            .iter()
            .filter(|chain| chain.is_call_of(COMMIT))
            .count()
            > earlier
        {
            continue;
        }
        let mut walk = TransactionWalk {
            unit,
            begin: begin.statement,
            ends: &ends,
            exits: Vec::new(),
        };
        let line = begin.first().line;
        if walk.is_open_at_the_end() {
            let message = english!("code.ends-in-transaction", method = method.name);
            report.add(&TXN_LEFT_OPEN, line, message);
        }
        for exit in walk.exits {
            let word = unit.tokens(exit)[0].text;
            let message = english!("code.leaves-transaction", word, line);
            report.add(&TXN_LEFT_OPEN, unit.statement(exit).line, message);
        }
    }
}

/// Whether the chain commits or rolls back, by itself or through the method that it calls.
fn ends_transaction(module: &Module, chain: &Chain) -> bool {
    let call = chain.last();
    if !call.called {
        return false;
    }
    match module.method(call.name) {
        Some(callee) if chain.links.len() == 1 && ends_callers_transaction(module, callee) => true,
        _ => is_named_for(call.name, FINISHES),
    }
}

/// `ОтменитьТранзакциюЗагрузки`, for the verb `Отменить`.
fn is_named_for(method: &str, verbs: &[&str]) -> bool {
    verbs.iter().any(|verb| name::starts_with(method, verb)) && is_about_transactions(method)
}

fn is_about_transactions(word: &str) -> bool {
    TRANSACTION.iter().any(|part| name::contains(word, part))
}

/// Whether the method ends a transaction that it did not begin.
fn ends_callers_transaction(module: &Module, method: &Method) -> bool {
    let tokens = &module.tokens[method.tokens.clone()];
    tokens
        .iter()
        .any(|token| token.is_any(COMMIT) || token.is_any(ROLLBACK))
        && !tokens.iter().any(|token| token.is_any(BEGIN))
}

/// Whether the method is half of a pair, such as a test's set-up or `НачатьТранзакциюЗагрузки`.
fn begins_for_others(module: &Module, method: &Method) -> bool {
    is_named_for(method.name, STARTS)
        || module
            .methods
            .iter()
            .any(|other| ends_callers_transaction(module, other))
}

impl TransactionWalk<'_, '_, '_> {
    /// Walks the rest of each block around the beginning, from the innermost outwards.
    fn is_open_at_the_end(&mut self) -> bool {
        let unit = self.unit;
        let mut state = TransactionState::Open;
        let mut next = self.begin + 1;
        for block in unit.module.ancestors(self.begin) {
            let body = unit.statement(block).body.clone();
            state = self.block(next..body.end, state);
            if unit.kind(block).is_loop() && self.first_end_in(body.start..self.begin).is_some() {
                return false;
            }
            if unit.kind(block) != StatementKind::Try && state == TransactionState::Open {
                state = TransactionState::Unsure;
            }
            let last = unit.module.branches(block).last().unwrap_or(block);
            next = unit.statement(last).body.end;
        }
        state = self.block(next..unit.statements.end, state);
        matches!(state, TransactionState::Open | TransactionState::Unsure)
    }

    fn first_end_in(&self, statements: Range<usize>) -> Option<usize> {
        self.ends
            .iter()
            .copied()
            .find(|end| statements.contains(end))
    }

    fn block(&mut self, statements: Range<usize>, mut state: TransactionState) -> TransactionState {
        let unit = self.unit;
        for index in unit.module.children(statements) {
            // The later branches are walked with the first one.
            if matches!(
                unit.kind(index),
                StatementKind::ElsIf | StatementKind::Else | StatementKind::Except
            ) {
                continue;
            }
            match state {
                TransactionState::Open => state = self.statement(index),
                TransactionState::Unsure
                    if self.first_end_in(index..unit.statements.end).is_some() =>
                {
                    return TransactionState::Closed;
                }
                _ => break,
            }
        }
        state
    }

    /// The state after a statement that starts with the transaction open.
    fn statement(&mut self, index: usize) -> TransactionState {
        let unit = self.unit;
        if self.ends.contains(&index) {
            return TransactionState::Closed;
        }
        match unit.kind(index) {
            StatementKind::Raise if self.is_caught(index) => TransactionState::Unreached,
            StatementKind::Return | StatementKind::Raise => self.exit(index),
            StatementKind::Jump => self.jump(index),
            StatementKind::If => self.branches(index),
            StatementKind::Try => self.try_block(index),
            kind if kind.is_loop() && self.asks_for_the_state(index) => TransactionState::Closed,
            kind if kind.is_loop() => {
                let body = unit.statement(index).body.clone();
                let after = self.block(body.clone(), TransactionState::Open);
                match self.first_end_in(body) {
                    Some(_) => TransactionState::Closed,
                    None => after.join(TransactionState::Open),
                }
            }
            _ => TransactionState::Open,
        }
    }

    fn exit(&mut self, index: usize) -> TransactionState {
        self.exits.push(index);
        TransactionState::Unreached
    }

    fn is_caught(&self, raise: usize) -> bool {
        let unit = self.unit;
        unit.module
            .ancestors(raise)
            .any(|block| unit.kind(block) == StatementKind::Try)
    }

    /// Out of a pass that began the transaction, a jump skips the commit of that pass.
    fn jump(&mut self, index: usize) -> TransactionState {
        let unit = self.unit;
        let pass = unit
            .module
            .ancestors(index)
            .find(|block| unit.kind(*block).is_loop());
        let body = pass
            .map(|block| unit.statement(block).body.clone())
            .unwrap_or_default();
        let is_ended_elsewhere = self.first_end_in(body.end..unit.statements.end).is_some()
            || self.first_end_in(body.start..self.begin).is_some();
        if body.contains(&self.begin) && !is_ended_elsewhere {
            return self.exit(index);
        }
        TransactionState::Unreached
    }

    /// `Если ТранзакцияАктивна()`, or a flag that is named for the transaction.
    fn asks_for_the_state(&self, head: usize) -> bool {
        self.unit
            .tokens(head)
            .iter()
            .any(|token| token.is_word() && is_about_transactions(token.text))
    }

    fn branches(&mut self, first: usize) -> TransactionState {
        let unit = self.unit;
        let last = unit.module.branches(first).last().unwrap_or(first);
        let has_end = self
            .first_end_in(first..unit.statement(last).body.end)
            .is_some();
        // A handler's condition tells whether the failure came before the commit.
        let is_in_handler = unit.is_directly_in(first, StatementKind::Except);
        if self.asks_for_the_state(first) || has_end && is_in_handler {
            return TransactionState::Closed;
        }
        let mut state = match unit.kind(last) {
            StatementKind::Else => TransactionState::Unreached,
            _ => TransactionState::Open,
        };
        for branch in unit.module.branches(first) {
            state =
                state.join(self.block(unit.statement(branch).body.clone(), TransactionState::Open));
        }
        state
    }

    fn try_block(&mut self, try_block: usize) -> TransactionState {
        let body = self.unit.statement(try_block).body.clone();
        let state = self.block(body.clone(), TransactionState::Open);
        if self.ends.contains(&body.start) {
            return state;
        }
        let handler = self.unit.statement(body.end).body.clone();
        state.join(self.block(handler, TransactionState::Open))
    }
}
