//! Checks that the methods which metadata names are declared in their modules.

use std::collections::HashSet;

use harness_core::model::messages::english;
use harness_core::model::{path, text};
use harness_core::read::change::Content;

use super::element::{Element, Xml};
use super::file::XmlFile;
use super::{ACTION_MISSING, HANDLER_MISSING};
use crate::bsl::Module;
use crate::bsl::name::Name;
use crate::layout;

/// Checks that the form's module declares its event handlers and command actions.
pub fn of_form(file: &mut XmlFile, events: &[Xml], actions: &[Xml]) {
    if file.is_flat(HANDLER_MISSING.scope) {
        return;
    }
    let place = layout::module_of_form(file.path);
    let content = if events.len() + actions.len() > 0 {
        file.tree.read(&place)
    } else {
        Content::Absent
    };
    let source = match content.bytes() {
        Some(bytes) => Some(text::decode(bytes)),
        None if content == Content::Absent && !is_protected(file, &place) => Some(String::new()),
        None => None,
    };
    let Some(module) = source.as_deref().and_then(readable) else {
        file.add_gap(HANDLER_MISSING.scope, "module_unreadable", place);
        return;
    };
    file.checked.scopes.insert(HANDLER_MISSING.scope);
    let declared: HashSet<Name> = module
        .methods
        .iter()
        .map(|method| Name(method.name))
        .collect();
    for (rule, what, nodes) in [
        (&HANDLER_MISSING, "handler", events),
        (&ACTION_MISSING, "action", actions),
    ] {
        let unbound = nodes
            .iter()
            .filter(|node| !node.value().is_empty() && !declared.contains(&Name(node.value())));
        for node in unbound {
            file.report(
                rule,
                rule.severity,
                *node,
                english!("xml.unbound", what, name = node.value()),
            );
        }
    }
}

/// A module that is protected by a password is dumped as `Module.bin`.
fn is_protected(file: &XmlFile, module_path: &str) -> bool {
    let entries = file.tree.list(path::parent(module_path));
    entries.iter().any(|entry| entry.name == "Module.bin")
}

/// In another encoding every Russian name would seem to be missing.
fn readable(source: &str) -> Option<Module<'_>> {
    Module::parse(source).ok().filter(|module| {
        !module
            .methods
            .iter()
            .any(|method| method.name.contains('\u{FFFD}'))
    })
}

/// Checks that a subscription's handler or a job's method is spelled `CommonModule.Name.Method`.
/// The rules in `onec::names` check that the method exists.
pub fn of_object(file: &mut XmlFile, object: Xml, property: &'static str) {
    let node = object.property(property).unwrap_or(object);
    let handler = object.setting(property);
    if !matches!(
        handler.split('.').collect::<Vec<_>>()[..],
        ["CommonModule", _, _]
    ) {
        file.error(node, english!("xml.wrong-handler", property, handler));
    }
}
