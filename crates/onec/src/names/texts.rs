//! The code in a literal that `Вычислить` or `Выполнить` runs. Such code often names what only some
//! platforms have, so only its syntax and the module's own names are checked.

use harness_core::model::messages::english;

use super::rules::{HANDLER, SYNTAX, VARIABLE};
use super::scope::MethodScope;
use super::{NameFindings, callbacks, syntax};
use crate::bsl::{Module, Token};
use crate::code::chain::Chain;
use crate::code::unit::{RUNNERS, Unit};

/// `has_all_methods` says that no other module adds methods to this one.
pub fn check(
    unit: &Unit,
    scope: Option<&MethodScope>,
    has_all_methods: bool,
    report: &mut NameFindings,
) {
    for call in unit.chains.iter().filter(|chain| chain.is_call_of(RUNNERS)) {
        let call = call.first();
        let Some([literal]) = unit.arguments(call).next() else {
            continue;
        };
        if !literal.is_string() || unit.module.method(call.name).is_some() {
            continue;
        }
        let mut code = unquoted(literal);
        if call.is(&["Вычислить", "Eval"]) {
            code = format!("_ = ({code}\n)");
        }
        let Some(inner) = Module::parse(&code).ok().filter(is_well_formed) else {
            let message = english!("names.broken-text", call = call.name);
            report.warn(&SYNTAX, literal.line, message);
            continue;
        };
        if let Some(name) = scope.and_then(|scope| stray_variable(scope, &inner)) {
            report.warn(&VARIABLE, literal.line, english!("names.no-variable", name));
        }
        for method in
            (0..inner.tokens.len()).filter_map(|at| callbacks::named_by(&inner.tokens[at..]))
        {
            if has_all_methods && !unit.module.method(method).is_some_and(|found| found.export) {
                report.warn(
                    &HANDLER,
                    literal.line,
                    english!("names.no-callback", method),
                );
            }
        }
    }
}

/// A name in the code that is a variable only in other methods of the module.
fn stray_variable<'c>(scope: &MethodScope, code: &Module<'c>) -> Option<&'c str> {
    let inner = Unit::new(code, None, 0..code.statements.len());
    let around = scope.unit;
    let mut names = inner
        .chains
        .iter()
        .map(Chain::first)
        .filter(|link| !link.called)
        .map(|link| link.name);
    names.find(|&name| {
        !inner.is_own_variable(name)
            && !around.is_parameter(name)
            && !around.chains.iter().any(|chain| chain.first().is(&[name]))
            && scope.knows_its_attributes()
            && scope.is_free(name)
            && scope.is_set_elsewhere(name)
    })
}

fn unquoted(literal: &Token) -> String {
    let lines: Vec<&str> = literal.pieces().map(|(_, line)| line).collect();
    lines.join("\n").replace("\"\"", "\"")
}

fn is_well_formed(code: &Module) -> bool {
    let mut report = NameFindings::new("");
    syntax::check(code, &mut report);
    report.findings.is_empty()
}
