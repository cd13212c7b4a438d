//! A structure that is handed to one of the module's own methods, against the keys that the method
//! reads.

use harness_core::model::messages::english;

use super::{Contents, KnownValue, ValueTracker, constructed};
use crate::bsl::{self, Method, Module, StatementKind, Token, name};
use crate::names::rules::FIELD;
use crate::names::{NameFindings, callbacks};

impl<'s, 'a> ValueTracker<'s, 'a> {
    /// Checks the calls in a statement, and the notifications that it makes.
    pub fn check_handovers(&self, statement: usize, report: &mut NameFindings) {
        let module = self.unit.module;
        for chain in self.unit.chains_in(statement..statement + 1) {
            let call = chain.first();
            if call.called
                && let Some(callee) = self.only_method(call.name)
            {
                for (argument, parameter) in self.unit.arguments(call).zip(&callee.params) {
                    self.check_handover(argument, statement, callee, parameter, report);
                }
            }
        }
        for at in self.unit.statement(statement).tokens.clone() {
            if let Some(name) = callbacks::named_by(&module.tokens[at..])
                && let Some(callee) = self.only_method(name)
                && let Some(parameter) = callee.params.last()
                && let Some(argument) = bsl::arguments(&module.tokens, at + 2).nth(2)
                && !self.is_used_later(argument, statement)
            {
                self.check_handover(argument, statement, callee, parameter, report);
            }
        }
    }

    fn only_method(&self, name: &str) -> Option<&'s Method<'a>> {
        let method = self.unit.module.method(name)?;
        (self.own.signatures(name).len() == 1).then_some(method)
    }

    /// A notification keeps its structure, so later code can still add to it.
    fn is_used_later(&self, argument: &[Token<'a>], statement: usize) -> bool {
        matches!(argument, [variable] if self.unit.uses(variable.text).any(|chain| chain.statement > statement))
    }

    fn check_handover(
        &self,
        argument: &[Token<'a>],
        statement: usize,
        callee: &Method,
        parameter: &str,
        report: &mut NameFindings,
    ) {
        let Some(KnownValue::Instance(class, Contents::Named { names, until, .. })) =
            self.handed_over(argument, statement)
        else {
            return;
        };
        if class.name != "Структура" || until < statement {
            return;
        }
        let missing = keys_read(self.unit.module, callee, parameter)
            .into_iter()
            .find(|key| !names.iter().any(|known| name::same(known, key.text)));
        if let Some(key) = missing {
            let message = english!(
                "names.key-not-passed",
                method = callee.name,
                key = key.text,
                line = key.line
            );
            report.warn(&FIELD, argument[0].line, message);
        }
    }

    /// The value of an argument as the call gets it. The call itself ends what is known of a
    /// variable.
    fn handed_over(&self, argument: &[Token<'a>], statement: usize) -> Option<KnownValue<'s, 'a>> {
        let [variable] = argument else {
            return constructed(argument);
        };
        let unit = self.unit;
        let write = unit.last_write(variable.text, statement)?;
        let assigned = self.assigned.get(&write)?;
        let mentions = unit
            .tokens(statement)
            .iter()
            .filter(|token| token.is(variable.text));
        let is_first_call = assigned.until >= statement
            && unit
                .statement(write)
                .parent
                .is_none_or(|block| unit.statement(block).body.contains(&statement))
            && mentions.count() == 1;
        is_first_call.then(|| assigned.value.clone())
    }
}

/// The keys of a parameter that a method reads whenever it runs, up to the first statement that
/// could leave, add a key or test for one.
fn keys_read<'m, 'a>(
    module: &'m Module<'a>,
    method: &Method,
    parameter: &str,
) -> Vec<&'m Token<'a>> {
    let mut keys = Vec::new();
    for statement in module.statements_of(method) {
        let tokens = module.tokens_of(statement);
        let is_always_run = statement.depth == 0
            && statement.kind != StatementKind::ElsIf
            && !module.branches_between(*method.lines.start(), statement.line)
            && !tokens.iter().any(Token::may_skip_an_operand);
        for (at, token) in tokens.iter().enumerate() {
            if !token.is_any(&[parameter]) || at > 0 && tokens[at - 1].is_symbol(b'.') {
                continue;
            }
            match &tokens[at + 1..] {
                [_, _, open, ..] if open.is_symbol(b'(') => return keys,
                [dot, key, ..] if dot.is_symbol(b'.') => keys.extend(is_always_run.then_some(key)),
                _ => return keys,
            }
        }
        if matches!(
            statement.kind,
            StatementKind::Return | StatementKind::Raise | StatementKind::Jump
        ) {
            break;
        }
    }
    keys
}
