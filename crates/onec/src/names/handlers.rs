//! Methods that are named and not called: by a subscription, a job, a notification or an
//! extension's interceptor.

use harness_core::model::finding::Finding;
use harness_core::model::messages::english;
use roxmltree::Document;

use super::NameFindings;
use super::callbacks::NOTIFICATION;
use super::context::ModuleContext;
use super::declarations::{MethodSignature, exported};
use super::index::{NameLookup, NameView, Object};
use super::rules::HANDLER;
use super::scope::{Binding, MethodScope, THIS};
use crate::bsl::name::{self, NameKey};
use crate::bsl::{INTERCEPTORS, Method, Module, TokenKind};
use crate::code::chain::Link;
use crate::dump::content;
use crate::dump::document::line_of;
use crate::layout::{self, FileRole, ModuleKind};

/// How the platform's events begin. An extension may intercept one that the extended module does
/// not handle.
const EVENTS: [&str; 12] = [
    "При",
    "Перед",
    "После",
    "Обработка",
    "Установка",
    "On",
    "Before",
    "After",
    "Fill",
    "Posting",
    "Undo",
    "Session",
];

/// Whether the file describes a subscription or a scheduled job.
pub fn describes_a_handler(file: &str) -> bool {
    layout::owner_of(file)
        .is_some_and(|owner| matches!(owner.kind.name, "EventSubscription" | "ScheduledJob"))
        && layout::role_of(file) == FileRole::Object
}

/// A finding if a subscription or a job names a missing common module, or a method that the module
/// does not export.
pub fn of_descriptor(file: &str, document: &Document, view: &NameView) -> Option<Finding> {
    let node = document
        .descendants()
        .find(|node| content::is(node, &["Handler", "handler", "MethodName", "methodName"]))?;
    let ["CommonModule", module, method] = node.text()?.split('.').collect::<Vec<_>>()[..] else {
        return None;
    };
    let why = match view.object(layout::type_named("CommonModule")?, module) {
        NameLookup::Found(object) => missing_export(&object, module, method)?,
        NameLookup::Missing => english!("names.no-module", module),
        NameLookup::Unknown => return None,
    };
    Some(HANDLER.at(file, line_of(node), why))
}

/// The message for a method that a common module does not export. `None` if the module exports it,
/// or cannot be read.
fn missing_export(module: &Object, spelling: &str, method: &str) -> Option<String> {
    let parts = module.modules("", "Module.bsl")?;
    exported(parts.iter().map(|(_, part)| &**part), spelling, method).err()
}

impl<'a> MethodScope<'_, 'a> {
    /// Checks the method in `ПодключитьОбработчикОжидания("Метод", …)` in a form.
    pub fn check_idle_handler(&self, call: Link, report: &mut NameFindings) {
        if call.is(&["ПодключитьОбработчикОжидания", "AttachIdleHandler"])
            && self.context.extended.is_some()
            && let Some(method) = self.unit.string_argument(call, 0)
            && !self
                .context
                .modules()
                .any(|module| module.methods.contains_key(&NameKey::of(method)))
        {
            report.add(
                &HANDLER,
                call.line,
                english!("names.no-form-method", method),
            );
        }
    }

    /// Checks the method in `Новый ОписаниеОповещения("Метод", Модуль)`.
    pub fn check_notification(&self, made: Link<'a>, report: &mut NameFindings) {
        if made.is(NOTIFICATION)
            && let Some(why) = self.missing_callback(made)
        {
            report.add(&HANDLER, made.line, why);
        }
    }

    fn missing_callback(&self, made: Link<'a>) -> Option<String> {
        let method = self
            .unit
            .string_argument(made, 0)
            .filter(|method| !method.is_empty())?;
        let [owner] = self.unit.arguments(made).nth(1)? else {
            return None;
        };
        let chain = self
            .unit
            .uses(owner.text)
            .find(|chain| chain.tokens.start > made.at)?;
        match self.binding(chain) {
            Binding::Own if owner.is_any(THIS) && self.context.extended.is_some() => {
                exported(self.context.modules(), owner.text, method).err()
            }
            Binding::Module(module) => missing_export(&module, owner.text, method),
            _ => None,
        }
    }
}

/// Checks each interceptor of an extension against the method that it intercepts.
pub(super) fn check_interceptors(
    module: &Module,
    context: &ModuleContext,
    view: &NameView,
    report: &mut NameFindings,
) {
    let is_extension = view.own_dump().is_some_and(|dump| dump.extension);
    if !is_extension || !view.is_whole {
        return;
    }
    let Some(extended) = &context.extended else {
        return;
    };
    for method in &module.methods {
        let Some((line, target)) = intercepted_by(module, method) else {
            continue;
        };
        let found: Vec<&MethodSignature> = extended
            .iter()
            .filter_map(|module| module.methods.get(&NameKey::of(target)))
            .flatten()
            .collect();
        let may_be_event = context.kind != ModuleKind::Common
            && (EVENTS.iter().any(|start| name::starts_with(target, start))
                || name::ends_with(target, "Processing"));
        match found.first() {
            None if !may_be_event => {
                report.add(&HANDLER, line, english!("names.no-extended-method", target))
            }
            Some(first)
                if found
                    .iter()
                    .all(|signature| signature.parameters != method.params.len()) =>
            {
                let theirs = first.parameters;
                let ours = method.params.len();
                report.add(
                    &HANDLER,
                    line,
                    english!("names.interceptor-parameters", target, theirs, ours),
                );
            }
            Some(first)
                if found
                    .iter()
                    .all(|signature| signature.is_function != method.is_function) =>
            {
                let kind = if first.is_function {
                    english!("names.function")
                } else {
                    english!("names.procedure")
                };
                report.add(
                    &HANDLER,
                    line,
                    english!("names.interceptor-kind", target, kind),
                );
            }
            _ => {}
        }
    }
}

/// The line of an annotation such as `&Перед("Метод")`, and the method that it names.
fn intercepted_by<'a>(module: &Module<'a>, method: &Method) -> Option<(usize, &'a str)> {
    let annotation = module.tokens[method.tokens.clone()]
        .windows(3)
        .take_while(|tokens| tokens[0].line <= *method.lines.start())
        .find(|tokens| {
            tokens[0].kind == TokenKind::Annotation && name::is_any(tokens[0].text, INTERCEPTORS)
        })?;
    Some((annotation[0].line, annotation[2].content()?))
}
