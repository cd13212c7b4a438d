//! Checks a call against the signature of the method that it leads to.

use std::ops::RangeInclusive;

use harness_core::model::messages::english;

use super::NameFindings;
use super::declarations::{self, Declarations, MethodSignature};
use super::index::Object;
use super::rules::{CALL, CONTEXT, METHOD};
use super::scope::MethodScope;
use crate::bsl::{Sides, StatementKind};
use crate::code::chain::{Chain, spelled};
use crate::code::unit::Unit;

impl<'a> MethodScope<'_, 'a> {
    /// Checks a call of one of the module's own methods.
    pub fn check_local_call(
        &self,
        signatures: &[MethodSignature],
        chain: &Chain<'a>,
        report: &mut NameFindings,
    ) {
        let call = chain.first();
        let context = self.context;
        let default = if context.has_directives() {
            Sides::SERVER
        } else {
            Sides::ALL
        };
        let mut compiled = Sides::NONE;
        for signature in signatures {
            let directed = signature
                .directive
                .map_or(default, |directive| directive.sides);
            compiled = compiled | (signature.sides & directed);
        }
        let reaches_server = context.has_directives()
            || context
                .object
                .as_ref()
                .is_some_and(|object| object.flags().server_call);
        let callable = if reaches_server && compiled.meets(Sides::SERVER) {
            Sides::ALL
        } else {
            compiled
        };
        let needs_context = signatures.iter().all(|signature| {
            signature
                .directive
                .is_none_or(|directive| directive.has_form_context)
        });
        if !self.has_form_context() && needs_context {
            self.report_missing_context(call, report);
        } else if self.check_sides(call, callable, report) {
            check_signature(
                self.unit,
                &signatures.iter().collect::<Vec<_>>(),
                chain,
                0,
                report,
            );
            self.check_form_passed_to_server(call, compiled, report);
        }
    }

    /// Checks a call of a common module, as in `Модуль.Метод(…)`.
    pub fn check_module_call(&self, module: &Object, chain: &Chain<'a>, report: &mut NameFindings) {
        if chain
            .links
            .get(1)
            .is_some_and(|link| link.called && !link.name.is_empty())
        {
            self.check_exported_call(module, "Module.bsl", chain, 1, report);
            self.check_form_passed_to_server(chain.links[1], module.flags().sides, report);
        }
    }

    /// Checks the call at link `at`, whose method must be exported by the object's module named
    /// `file`.
    pub fn check_exported_call(
        &self,
        object: &Object,
        file: &str,
        chain: &Chain<'a>,
        at: usize,
        report: &mut NameFindings,
    ) {
        let Some(modules) = object.modules("", file) else {
            return;
        };
        let call = chain.links[at];
        let owner = object.name();
        let exported = match declarations::exported(
            modules.iter().map(|(_, module)| &**module),
            owner,
            call.name,
        ) {
            Ok(exported) => exported,
            Err(why) => return report.add(&METHOD, call.line, why),
        };
        let here = self.sides_at(call.line);
        let is_callable = exported.iter().any(|method| {
            method.sides.meets(here)
                || (object.flags().server_call && method.sides.meets(Sides::SERVER))
        });
        if !is_callable {
            let name = format!("{owner}.{}", call.name);
            let message = english!("names.wrong-side", name, side = here.name());
            return report.add(&CONTEXT, call.line, message);
        }
        check_signature(self.unit, &exported, chain, at, report);
        let is_dropped = at + 1 == chain.links.len() && self.unit.stands_alone(chain);
        if is_dropped && file == "Module.bsl" && exported.iter().all(|method| method.is_pure) {
            let message = english!("names.result-dropped", call = spelled(&chain.links));
            report.warn(&CALL, call.line, message);
        }
    }
}

/// Checks the calls of a module's own methods, where nothing else is known of the module.
pub fn check_own_calls(unit: &Unit, own: &Declarations, report: &mut NameFindings) {
    for chain in unit.chains.iter().filter(|chain| chain.first().called) {
        if unit.module.sides_at(chain.first().line) != Sides::NONE {
            let signatures: Vec<_> = own.signatures(chain.first().name).iter().collect();
            check_signature(unit, &signatures, chain, 0, report);
        }
    }
}

/// Checks the arguments of the call at link `at`, and the use of its result, against these
/// signatures. One of them must fit.
pub fn check_signature(
    unit: &Unit,
    signatures: &[&MethodSignature],
    chain: &Chain,
    at: usize,
    report: &mut NameFindings,
) {
    let call = chain.links[at];
    let Some(first) = signatures.first() else {
        return;
    };
    let last_line = unit.module.tokens[chain.tokens.end - 1].line;
    if unit.module.branches_between(call.line, last_line) {
        return;
    }
    let callee = &chain.links[..=at];
    let given = unit.arguments(call).count();
    if !signatures
        .iter()
        .any(|signature| (signature.required..=signature.parameters).contains(&given))
    {
        let takes = first.required..=first.parameters;
        report.add(
            &CALL,
            call.line,
            wrong_count(&spelled(callee), &takes, given),
        );
    }
    let statement = unit.statement(chain.statement);
    let stands_alone =
        statement.kind == StatementKind::Call && statement.tokens.start == chain.tokens.start;
    if stands_alone && at + 1 == chain.links.len() {
        return;
    }
    if !signatures.iter().any(|signature| signature.is_function) {
        report.add(
            &CALL,
            call.line,
            english!("names.no-value", call = spelled(callee)),
        );
    } else if signatures.iter().all(|signature| signature.lacks_return) {
        report.warn(
            &CALL,
            call.line,
            english!("names.no-return", call = spelled(callee)),
        );
    }
}

pub fn wrong_count(call: &str, takes: &RangeInclusive<usize>, given: usize) -> String {
    let (least, most) = (takes.start(), takes.end());
    let takes = if least == most {
        least.to_string()
    } else {
        english!("names.range", least, most)
    };
    english!("names.arguments", call, takes, given)
}
