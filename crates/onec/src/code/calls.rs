//! Calls that should not be made: `Сообщить`, one server call after another, a client event that
//! needs the server, and a method that is gone.

use std::collections::HashSet;
use std::ops::Range;

use harness_core::model::messages::english;
use harness_core::model::path;

use super::RuleFindings;
use super::catalogue::{
    CLIENT_EVENT_ON_SERVER, MESSAGE_AS_NOTIFY, MULTI_SERVER_CALLS, STALE_LOCAL_CALL,
};
use super::chain::{Chain, spelled};
use super::unit::Unit;
use crate::bsl::name::{self, Name};
use crate::bsl::{Module, StatementKind};
use crate::layout::{self, ModuleKind};

const MESSAGE: &[&str] = &["Сообщить", "Message"];
const FOR_DEVELOPERS: [&str; 8] = [
    "Тест",
    "Отлад",
    "Разработчик",
    "Консоль",
    "Test",
    "Debug",
    "Developer",
    "Console",
];
const ON_SERVER: &[&str] = &[
    "НаСервере",
    "НаСервереБезКонтекста",
    "AtServer",
    "AtServerNoContext",
];

const CLOSING_EVENTS: &[&str] = &["ПередЗакрытием", "ПриЗакрытии", "BeforeClose", "OnClose"];
const OTHER_CLIENT_EVENTS: &[&str] = &[
    "ПриОткрытии",
    "ОбработкаОповещения",
    "OnOpen",
    "NotificationProcessing",
];

pub fn message(unit: &Unit, report: &mut RuleFindings) {
    let file = report.source.path;
    for call in unit.chains.iter().filter(|chain| chain.is_call_of(MESSAGE)) {
        let names = [
            Some(layout::object_name(file)),
            unit.method.map(|method| method.name),
        ];
        // The capital keeps `Аттестация` from passing for a test.
        let for_developers = names
            .iter()
            .flatten()
            .any(|name| FOR_DEVELOPERS.iter().any(|word| name.contains(word)));
        if path::extension(file) != "os"
            && !for_developers
            && unit.module.method(call.first().name).is_none()
        {
            let message = english!("code.message");
            report.add(&MESSAGE_AS_NOTIFY, call.first().line, message.to_owned());
        }
    }
}

pub fn server_calls(unit: &Unit, report: &mut RuleFindings) {
    if !unit.is_client_method() {
        return;
    }
    for block in unit.statements.clone() {
        server_calls_in(unit, unit.statement(block).body.clone(), report);
    }
    server_calls_in(unit, unit.statements.clone(), report);
}

/// Reports each server call directly in `body` that follows another with no client work between.
fn server_calls_in(unit: &Unit, body: Range<usize>, report: &mut RuleFindings) {
    let mut previous: Option<&Chain> = None;
    for index in unit.module.children(body) {
        let chains = unit.chains_in(index..index + 1);
        if !runs_straight_through(unit, index) {
            previous = None;
        } else if let Some(call) = chains.iter().find(|chain| calls_the_server(unit, chain)) {
            if let Some(first) = previous
                && are_compiled_together(unit.module, first, call)
            {
                let message = english!(
                    "code.server-calls",
                    second = spelled(&call.links),
                    first = spelled(&first.links)
                );
                report.add(&MULTI_SERVER_CALLS, call.first().line, message);
            }
            previous = Some(call);
        } else if chains
            .iter()
            .any(|chain| chain.links.iter().any(|link| link.called))
        {
            previous = None;
        }
    }
}

/// Whether the statement is a simple one that neither waits nor skips an operand.
fn runs_straight_through(unit: &Unit, index: usize) -> bool {
    matches!(
        unit.kind(index),
        StatementKind::Assign(_) | StatementKind::Call | StatementKind::Return
    ) && !unit
        .tokens(index)
        .iter()
        .any(|token| token.is_any(&["Ждать", "Await"]))
        && !unit.may_skip_operands(index)
}

fn are_compiled_together(module: &Module, a: &Chain, b: &Chain) -> bool {
    module
        .sides_at(a.first().line)
        .meets(module.sides_at(b.first().line))
}

fn calls_the_server(unit: &Unit, chain: &Chain) -> bool {
    match chain.links[..] {
        [method, ..] if method.called => unit
            .module
            .method(method.name)
            .is_some_and(|method| method.is_annotated(ON_SERVER)),
        [module, method, ..] => {
            method.called
                && ["ВызовСервера", "ServerCall"]
                    .iter()
                    .any(|suffix| name::ends_with(module.name, suffix))
        }
        _ => false,
    }
}

/// A method of a managed form that has no directive is compiled for the server.
pub fn client_event_on_server(unit: &Unit, report: &mut RuleFindings) {
    let Some(method) = unit.method else {
        return;
    };
    let is_client_event =
        name::is_any(method.name, CLOSING_EVENTS) || name::is_any(method.name, OTHER_CLIENT_EVENTS);
    if !is_client_event
        || !method.annotations.is_empty()
        || layout::module_of(report.source.path) != Some(ModuleKind::Form)
    {
        return;
    }
    // An ordinary form has no such descriptor, and its methods need no directives.
    if report.source.around.form().is_some() {
        let message = english!("code.client-event-on-server", method = method.name);
        report.add(&CLIENT_EVENT_ON_SERVER, *method.lines.start(), message);
    }
}

/// A form also closes when the application exits, and the platform then refuses server calls.
pub fn server_call_on_exit(unit: &Unit, report: &mut RuleFindings) {
    let Some(method) = unit.method else {
        return;
    };
    if !name::is_any(method.name, CLOSING_EVENTS) || !unit.is_client_method() {
        return;
    }
    let Some(call) = unit
        .chains
        .iter()
        .find(|chain| calls_the_server(unit, chain))
    else {
        return;
    };
    // Any test that comes first may be the one that tells an exit.
    let is_guarded =
        unit.statement(call.statement).parent.is_some() || unit.may_leave_before(call.statement);
    if !is_guarded {
        let message = english!("code.server-call-on-exit", call = spelled(&call.links));
        report.add(&CLIENT_EVENT_ON_SERVER, call.first().line, message);
    }
}

/// The methods that the module had and has no longer.
pub fn removed<'a>(before: &Module<'a>, after: &Module<'a>) -> HashSet<Name<'a>> {
    &method_names(before) - &method_names(after)
}

fn method_names<'a>(module: &Module<'a>) -> HashSet<Name<'a>> {
    module
        .methods
        .iter()
        .map(|method| Name(method.name))
        .collect()
}

pub fn stale<'a>(unit: &Unit<'_, 'a>, removed: &HashSet<Name<'a>>, report: &mut RuleFindings) {
    for call in unit
        .chains
        .iter()
        .map(Chain::first)
        .filter(|call| call.called && removed.contains(&Name(call.name)))
    {
        let doubt = match report.source.around.provides(call.name) {
            Some(true) => continue,
            Some(false) => None,
            None => Some(english!("code.may-be-extended")),
        };
        let message = english!("code.stale-call", name = call.name);
        report.add_unless_sure(&STALE_LOCAL_CALL, call.line, message, doubt);
    }
}
