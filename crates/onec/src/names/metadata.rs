//! Objects, their values and their members, as code names them: after a dot, or in a string.

use harness_core::model::messages::english;

use super::NameFindings;
use super::index::{NameLookup, NameView, Object};
use super::platform::{self, ObjectType};
use super::rules::METADATA;
use super::scope::{MethodScope, THIS};
use crate::bsl::name::{self, NameKey};
use crate::bsl::word_length;
use crate::code::chain::{Chain, Link};
use crate::dump::descriptor::MemberRole;
use crate::layout::ModuleKind;

pub const MOVEMENTS: &[&str] = &["Движения", "RegisterRecords"];
pub const OBJECT_MODULE: &str = "ObjectModule.bsl";

/// The object of this name, or a message that says why there is none. `Ok(None)` if that cannot be
/// known.
pub fn find<'v>(
    view: &'v NameView,
    object_type: &ObjectType,
    name: &str,
) -> Result<Option<Object<'v>>, String> {
    match view.object(object_type.kind, name) {
        NameLookup::Found(object) => Ok(Some(object)),
        NameLookup::Unknown => Ok(None),
        NameLookup::Missing => Err(english!(
            "names.no-object",
            kind = object_type.singular,
            name
        )),
    }
}

/// Checks `Справочник.Товары.Доставка`.
pub fn value(view: &NameView, path: &[&str]) -> Result<(), String> {
    let [kind, name, value] = path else {
        return Ok(());
    };
    let Some(object_type) = ObjectType::named(kind) else {
        return Ok(());
    };
    match find(view, object_type, name)? {
        Some(object) if !name::is_any(value, &["ПустаяСсылка", "EmptyRef"]) => {
            has_value(object_type, &object, value)
        }
        _ => Ok(()),
    }
}

pub fn has_value(object_type: &ObjectType, object: &Object, value: &str) -> Result<(), String> {
    if object_type.has_values() && object.has_value(value) == Some(false) {
        return Err(english!(
            "names.no-predefined",
            kind = object_type.singular,
            object = object.name(),
            value
        ));
    }
    Ok(())
}

fn is_property(link: &Link) -> bool {
    !link.called && !link.name.is_empty()
}

impl<'s, 'a> MethodScope<'s, 'a> {
    /// Checks the object in `Справочники.Товары` and `Метаданные.Справочники.Товары`.
    pub fn check_collection(&self, chain: &Chain<'a>, report: &mut NameFindings) {
        let is_description = chain.first().is(&["Метаданные", "Metadata"]);
        let [collection, name, ..] = &chain.links[usize::from(is_description)..] else {
            return;
        };
        if let Some(object_type) = ObjectType::collected_in(collection.name)
            && is_property(name)
            && let Err(why) = find(self.view, object_type, name.name)
        {
            report.add(&METADATA, name.line, why);
        }
    }

    /// Checks the name after `ЭтотОбъект.`, after `Движения.`, or after a form's attribute that
    /// holds an object.
    pub fn check_own_member(&self, chain: &Chain<'a>, report: &mut NameFindings) {
        let [first, member, ..] = chain.links[..] else {
            return;
        };
        if member.name.is_empty() {
            return;
        }
        let own_object = if self.context.is_of_data() {
            self.context.object.as_ref()
        } else {
            None
        };
        if let Some(document) = own_object
            && first.is(MOVEMENTS)
            && !member.called
        {
            if document
                .member(&[MemberRole::Movements], member.name)
                .is_none()
            {
                let message = english!(
                    "names.no-movements",
                    document = document.name(),
                    register = member.name
                );
                report.add(&METADATA, member.line, message);
            }
        } else if let Some(object) = own_object
            && first.is(THIS)
            && self.context.kind == ModuleKind::Object
        {
            let is_declared = self.context.modules().any(|module| {
                module.methods.contains_key(&NameKey::of(member.name))
                    || module.variables.contains_key(&NameKey::of(member.name))
            });
            if !is_declared {
                self.check_member_of(object, OBJECT_MODULE, chain, 1, report);
            }
        } else if let Some(object) = self.form_data(first.name)
            && !member.called
        {
            self.check_member_of(&object, OBJECT_MODULE, chain, 1, report);
        }
    }

    /// The link at `at` must be an attribute, or a method of the platform or of this module of the
    /// object.
    pub fn check_member_of(
        &self,
        object: &Object,
        module: &str,
        chain: &Chain<'a>,
        at: usize,
        report: &mut NameFindings,
    ) {
        let member = chain.links[at];
        if member.called {
            if !platform::is_listed("object methods", member.name) {
                self.check_exported_call(object, module, chain, at, report);
            }
            return;
        }

        let is_known = ObjectType::of(object.kind).is_some_and(ObjectType::has_known_fields);
        if is_known
            && !self.has_property(object, member.name)
            && !may_have_variable(object, module, member.name)
        {
            report.add(
                &METADATA,
                member.line,
                english!(
                    "names.no-attribute",
                    owner = object.name(),
                    name = member.name
                ),
            );
        }
    }

    /// The object that an attribute of the form holds.
    pub fn form_data(&self, attribute: &str) -> Option<Object<'s>> {
        let attribute = self.context.attribute(attribute)?;
        let type_name = attribute.only_type.as_ref()?;
        if self.context.is_external {
            return self.view.external_object(type_name);
        }
        let (kind, name) = type_name.split_once('.')?;
        let object_type = ObjectType::named(
            kind.strip_suffix("Object")
                .or(kind.strip_suffix("RecordManager"))?,
        )?;
        find(self.view, object_type, name).ok()?
    }

    /// Checks a call of a platform function that takes the name of an object as a string.
    pub fn check_name_in_string(&self, call: Link, report: &mut NameFindings) {
        let Some(text) = self.unit.string_argument(call, 0) else {
            return;
        };
        let path: Vec<&str> = text.split('.').collect();
        if path
            .iter()
            .any(|part| part.is_empty() || word_length(part) != part.len())
        {
            return;
        }
        let checked = match path[..] {
            _ if call.is(&["ПредопределенноеЗначение", "PredefinedValue"]) => {
                value(self.view, &path)
            }
            [kind, name] if call.is(&["Тип", "Type"]) => ObjectType::of_type(kind)
                .map_or(Ok(()), |object_type| {
                    find(self.view, object_type, name).map(drop)
                }),
            [kind, name, ref rest @ ..]
                if call.is(&["ОткрытьФорму", "ПолучитьФорму", "OpenForm", "GetForm"]) =>
            {
                ObjectType::named(kind).map_or(Ok(()), |object_type| {
                    has_form(find(self.view, object_type, name)?, rest)
                })
            }
            _ => Ok(()),
        };
        if let Err(why) = checked {
            report.add(&METADATA, call.line, why);
        }
    }
}

fn has_form(object: Option<Object>, path: &[&str]) -> Result<(), String> {
    match (object, path) {
        (Some(object), [word, form])
            if name::is_any(word, &["Форма", "Form"])
                && object.member(&[MemberRole::Form], form).is_none() =>
        {
            Err(english!("names.no-form", owner = object.name(), form))
        }
        _ => Ok(()),
    }
}

/// A module that cannot be read may have any variable.
fn may_have_variable(object: &Object, module: &str, name: &str) -> bool {
    let Some(parts) = object.modules("", module) else {
        return true;
    };
    parts
        .iter()
        .any(|(_, part)| part.variables.contains_key(&NameKey::of(name)))
}
