//! Values that belong to an object of metadata: its manager, references, objects, records and rows.

use harness_core::model::messages::english;

use super::{Contents, KnownValue, ValueTracker};
use crate::bsl::Sides;
use crate::bsl::name::NameKey;
use crate::code::chain::{Chain, Link, spelled};
use crate::dump::descriptor::{Member, MemberRole};
use crate::layout::ModuleKind;
use crate::names::NameFindings;
use crate::names::index::Object;
use crate::names::metadata::{self, MOVEMENTS, OBJECT_MODULE};
use crate::names::platform::{self, ObjectType, PlatformClass};
use crate::names::results::FORM_ATTRIBUTE_TO_VALUE;
use crate::names::rules::{FIELD, METADATA};
use crate::names::scope::{Binding, THIS};

const MANAGER_MODULE: &str = "ManagerModule.bsl";

fn of_object<'s, 'a>(class: &str, object: Object<'s>) -> Option<KnownValue<'s, 'a>> {
    Some(KnownValue::Instance(
        PlatformClass::named(class)?,
        Contents::Attributes(object),
    ))
}

impl<'s, 'a> ValueTracker<'s, 'a> {
    /// The value that a chain starts with, if it names metadata, and the first link after that.
    pub fn data_at_start(&self, chain: &Chain<'a>) -> Option<(KnownValue<'s, 'a>, usize)> {
        let scope = self.scope?;
        let first = chain.first();
        if first.calls(FORM_ATTRIBUTE_TO_VALUE) {
            return Some((self.form_object(self.unit.string_argument(first, 0)?)?, 1));
        }
        if first.called {
            return None;
        }
        if let Some(name) = chain.links.get(1)
            && let Some(object_type) = ObjectType::collected_in(first.name)
        {
            let is_manager = object_type.has_manager()
                && !name.called
                && scope.sides_at(first.line) == Sides::SERVER
                && matches!(scope.binding(chain), Binding::Global(_));
            if is_manager {
                let object = metadata::find(scope.view, object_type, name.name).ok()??;
                return Some((of_object("Менеджер", object)?, 2));
            }
        }
        if scope.context.kind == ModuleKind::Object && !self.unit.is_own_variable(first.name) {
            return self.own_data(scope.context.object.as_ref()?, chain);
        }
        if scope.context.kind == ModuleKind::Form && chain.links.len() > 1 {
            return Some((self.form_attribute(chain)?, 1));
        }
        None
    }

    /// What `РеквизитФормыВЗначение` gives for this attribute.
    pub fn form_object(&self, attribute: &str) -> Option<KnownValue<'s, 'a>> {
        let object = self.scope?.form_data(attribute)?;
        let class = if object.kind.name.ends_with("Register") {
            "МенеджерЗаписи"
        } else {
            "Объект"
        };
        of_object(class, object)
    }

    /// The value of the form's attribute that starts the chain, if its type has a listed class.
    fn form_attribute(&self, chain: &Chain<'a>) -> Option<KnownValue<'s, 'a>> {
        let scope = self.scope?;
        let attribute = scope.context.attribute(chain.first().name)?;
        let class = match attribute.only_type.as_deref()? {
            "ValueListType" | "ValueList" => "СписокЗначений",
            "DynamicList" => "ДинамическийСписок",
            "ValueTable" => "ДанныеФормыКоллекция",
            "ValueTree" => "ДанныеФормыДерево",
            _ => return None,
        };
        if !matches!(scope.binding(chain), Binding::Own) {
            return None;
        }
        Some(KnownValue::Instance(
            PlatformClass::named(class)?,
            Contents::Unknown,
        ))
    }

    /// In an object's module: `Товары`, `ЭтотОбъект.Товары` and `Движения.Продажи`.
    fn own_data(
        &self,
        object: &Object<'s>,
        chain: &Chain<'a>,
    ) -> Option<(KnownValue<'s, 'a>, usize)> {
        let at = usize::from(chain.first().is(THIS));
        let link = *chain.links.get(at)?;
        if !link.is(MOVEMENTS) {
            return Some((self.attribute(object, link)?, at + 1));
        }
        let register = object.member(&[MemberRole::Movements], chain.links.get(at + 1)?.name)?;
        Some((
            of_object("НаборЗаписей", self.object_of(register, "")?)?,
            at + 2,
        ))
    }

    fn attribute(&self, object: &Object<'s>, link: Link<'a>) -> Option<KnownValue<'s, 'a>> {
        let member = object.member(MemberRole::FIELDS, link.name)?;
        if link.called {
            return None;
        }
        if member.role == MemberRole::Table {
            let contents = Contents::Section(object.clone(), link.name);
            return Some(KnownValue::Instance(
                PlatformClass::named("ТабличнаяЧасть")?,
                contents,
            ));
        }
        of_object("Ссылка", self.object_of(member, "Ref")?)
    }

    /// The object in a member's only type: `Товары` in `CatalogRef.Товары`.
    fn object_of(&self, member: &Member, ending: &str) -> Option<Object<'s>> {
        let (kind, name) = member.only_type.as_ref()?.split_once('.')?;
        let object_type = ObjectType::named(kind.strip_suffix(ending)?)?;
        metadata::find(self.scope?.view, object_type, name).ok()?
    }

    /// Checks that the chain's link number `at` is a member of a value that belongs to metadata.
    /// Returns the member's value, if that is known.
    pub fn member_of_data(
        &self,
        class: &'static PlatformClass,
        contents: Contents<'s, 'a>,
        chain: &Chain<'a>,
        at: usize,
        report: &mut NameFindings,
    ) -> Option<KnownValue<'s, 'a>> {
        let scope = self.scope?;
        let link = chain.links[at];
        if class.name != "Менеджер" && self.is_an_existence_test(chain) {
            return None;
        }
        match (class.name, &contents) {
            ("Менеджер", Contents::Attributes(object)) => {
                return self.member_of_manager(class, object, chain, at, report);
            }
            ("Объект", Contents::Attributes(object)) => {
                scope.check_member_of(object, OBJECT_MODULE, chain, at, report);
                return self.attribute(object, link);
            }
            ("НаборЗаписей", Contents::Attributes(object)) => {
                scope.check_member_of(object, "RecordSetModule.bsl", chain, at, report);
            }
            (_, Contents::Attributes(object)) if !link.called => {
                scope.check_member_of(object, OBJECT_MODULE, chain, at, report);
                if class.name == "Ссылка" {
                    self.check_write_through_a_reference(chain, at, report);
                }
                return self.attribute(object, link);
            }
            (_, Contents::Section(object, section)) if class.has_fields && !link.called => {
                if let Some(column) = object.column(section, link.name) {
                    return of_object("Ссылка", self.object_of(column, "Ref")?);
                }
                if !platform::is_listed("row", link.name) {
                    let message = english!(
                        "names.no-attribute",
                        owner = format_args!("{}.{section}", object.name()),
                        name = link.name
                    );
                    report.add(&METADATA, link.line, message);
                }
            }
            _ if class.member(link.name, link.called).is_none() => {
                self.report_missing_member(class, chain, at, report);
            }
            _ => {}
        }
        let given = class.member(link.name, link.called)?.gives()?;
        Some(KnownValue::Instance(given, contents))
    }

    fn member_of_manager(
        &self,
        class: &'static PlatformClass,
        object: &Object<'s>,
        chain: &Chain<'a>,
        at: usize,
        report: &mut NameFindings,
    ) -> Option<KnownValue<'s, 'a>> {
        let link = chain.links[at];
        let object_type = ObjectType::of(object.kind)?;
        if !link.called {
            if let Err(why) = metadata::has_value(object_type, object, link.name) {
                report.add(&METADATA, link.line, why);
                return None;
            }
            if !object_type.has_values() {
                return None;
            }
            return of_object("Ссылка", object.clone());
        }
        if !platform::is_listed("manager methods", link.name) {
            self.scope?
                .check_exported_call(object, MANAGER_MODULE, chain, at, report);
            return None;
        }
        let given = class.member(link.name, true)?.gives()?;
        // A manager that lacks one of these methods, as a catalog's lacks `Создать`, may have its
        // own of that name.
        let modules = object.modules("", MANAGER_MODULE)?;
        let key = NameKey::of(link.name);
        if modules
            .iter()
            .any(|(_, module)| module.methods.contains_key(&key))
            || !object_type.has_known_fields()
        {
            return None;
        }
        Some(KnownValue::Instance(
            given,
            Contents::Attributes(object.clone()),
        ))
    }

    fn check_write_through_a_reference(
        &self,
        chain: &Chain<'a>,
        at: usize,
        report: &mut NameFindings,
    ) {
        if at + 1 == chain.links.len() && self.unit.is_assigned(chain) {
            let message = english!(
                "names.set-through-reference",
                owner = spelled(&chain.links[..at]),
                field = chain.links[at].name
            );
            report.add(&FIELD, chain.links[at].line, message);
        }
    }
}
