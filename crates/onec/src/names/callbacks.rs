//! `Новый ОписаниеОповещения("Метод", ЭтотОбъект)` against the module's own method.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::NameFindings;
use super::declarations::MethodDirective;
use super::rules::HANDLER;
use super::scope::THIS;
use crate::WORDS;
use crate::bsl::{self, Keyword, Method, Module, Sides, Token};
use crate::code::catalogue::UNDEFINED_USED;
use crate::code::unit::Unit;
use crate::code::untested_use;

pub const NOTIFICATION: &[&str] = &[
    "ОписаниеОповещения",
    "NotifyDescription",
    "CallbackDescription",
];
/// The dialogs that give `Неопределено` when the user cancels them.
const CHOICES: &[&str] = table::list!(WORDS, "callbacks: choices");
const QUESTIONS: &[&str] = &["ПоказатьВопрос", "ShowQueryBox"];
const WARNINGS: &[&str] = &[
    "ПоказатьПредупреждение",
    "ПоказатьЗначение",
    "ShowMessageBox",
    "ShowValue",
];

/// The method's name, if the tokens start with a notification of the module itself.
pub fn named_by<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    match tokens {
        [new, class, _, method, _, owner, end, ..]
            if new.is_keyword(Keyword::New)
                && class.is_any(NOTIFICATION)
                && owner.is_any(THIS)
                && !end.is_symbol(b'.') =>
        {
            method.content()
        }
        _ => None,
    }
}

pub fn check(unit: &Unit, report: &mut NameFindings) {
    let module = unit.module;
    for index in unit.statements.clone() {
        for at in unit.statement(index).tokens.clone() {
            if let Some(name) = named_by(&module.tokens[at..])
                && let Some(callback) = module.method(name)
            {
                let line = module.tokens[at].line;
                let receiver = receiver(unit, index, at);
                check_fit(unit, callback, receiver, line, report);
                if receiver.is_some_and(|call| call.is_any(CHOICES)) {
                    check_cancelling(module, callback, report);
                }
            }
        }
    }
}

/// The call that is given the notification which starts at the token `at`.
fn receiver<'m, 'a>(unit: &Unit<'m, 'a>, statement: usize, at: usize) -> Option<&'m Token<'a>> {
    let tokens = &unit.module.tokens;
    let callee = if unit.constructs(statement, NOTIFICATION) {
        unit.callee_of(unit.uses_after(statement).next()?)?
    } else {
        unit.callee_around(statement, at..bsl::past_closing(tokens, at + 2))?
    };
    let call = &tokens[callee];
    unit.module.method(call.text).is_none().then_some(call)
}

fn check_fit(
    unit: &Unit,
    callback: &Method,
    receiver: Option<&Token>,
    line: usize,
    report: &mut NameFindings,
) {
    let method = callback.name;
    let takes = callback.params.len();
    let given = match receiver {
        Some(call) if call.is_any(CHOICES) || call.is_any(QUESTIONS) => Some(2),
        Some(call) if call.is_any(WARNINGS) => Some(1),
        _ => None,
    };
    if let Some(given) = given
        && !(callback.required..=takes).contains(&given)
    {
        let message = english!("names.callback-parameters", method, takes, given);
        report.warn(&HANDLER, line, message);
    }
    let is_of_the_client =
        MethodDirective::of(callback).is_some_and(|directive| directive.sides.meets(Sides::CLIENT));
    // A method that is not exported has a finding of its own.
    if callback.export && unit.is_client_method() && !is_of_the_client {
        report.warn(&HANDLER, line, english!("names.callback-on-server", method));
    }
}

fn check_cancelling(module: &Module, callback: &Method, report: &mut NameFindings) {
    let Some(parameter) = callback.params.first() else {
        return;
    };
    let unit = Unit::new(module, Some(callback), callback.statements.clone());
    if let Some(line) = untested_use(&unit, parameter, callback.statements.start) {
        let message = english!("names.cancel-untested", parameter);
        report.add(&UNDEFINED_USED.rule, line, message);
    }
}
