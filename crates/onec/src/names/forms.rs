//! Checks the items that a form's module names, and that the form is not passed to the server.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::NameFindings;
use super::declarations::MethodDirective;
use super::rules::{CONTEXT, METADATA};
use super::scope::{MethodScope, THIS};
use crate::WORDS;
use crate::bsl::{self, Module, Sides, Token, name};
use crate::code::catalogue::CONSTANT_CONDITION;
use crate::code::chain::{Chain, Link, spelled};
use crate::dump::descriptor::MemberRole;
use crate::layout::ModuleKind;

const ITEMS: &[&str] = &["Элементы", "Items"];
const ADDS: &[&str] = &["Добавить", "Вставить", "Add", "Insert"];

/// The endings of the items that the platform creates by itself, such as
/// `ТоварыКонтекстноеМенюУдалить`.
const GENERATED: &[&str] = table::list!(WORDS, "forms: generated items");

const SETTINGS_COLUMNS: &[&str] = table::list!(WORDS, "forms: columns of composition settings");

impl<'a> MethodScope<'_, 'a> {
    /// Checks the item in `Элементы.Товары` and `ЭтотОбъект.Элементы.Товары`.
    pub fn check_form_item(&self, chain: &Chain<'a>, report: &mut NameFindings) {
        let start = usize::from(chain.first().is(THIS));
        let [items, item, ..] = chain.links[start..] else {
            return;
        };
        if self.context.kind != ModuleKind::Form
            || !items.is(ITEMS)
            || item.called
            || item.name.is_empty()
        {
            return;
        }
        let is_in_the_form = self.context.items.iter().any(|known| {
            name::same(&known.name, item.name) || is_settings_column(item.name, &known.name)
        });
        if is_in_the_form
            || is_generated(item.name)
            || has_string(self.unit.module, item.name)
            || self.context.is_external && has_start(self.unit.module, item.name)
        {
            return;
        }
        let message = english!("names.no-item", name = item.name);
        let is_extended = self
            .context
            .extended
            .as_ref()
            .is_none_or(|modules| !modules.is_empty());
        if is_extended || may_add_items(self.unit.module) {
            let message = english!("names.unless-added", message);
            return report.warn(&METADATA, item.line, message);
        }
        report.add(&METADATA, item.line, message);
    }

    /// `ЗначениеЗаполнено` of a boolean is always true.
    pub fn check_test_of_attribute(&self, chain: &Chain<'a>, report: &mut NameFindings) {
        let unit = self.unit;
        let is_asked_if_filled = unit.callee_of(chain).is_some_and(|callee| {
            unit.module.tokens[callee].is_any(&["ЗначениеЗаполнено", "ValueIsFilled"])
        });
        if is_asked_if_filled && self.is_boolean_attribute(chain) == Some(true) {
            let message = english!("names.always-filled", attribute = spelled(&chain.links));
            report.add(&CONSTANT_CONDITION.rule, chain.first().line, message);
        }
    }

    fn is_boolean_attribute(&self, chain: &Chain<'a>) -> Option<bool> {
        let only_type = match chain.links[..] {
            [own] => self.context.attribute(own.name)?.only_type.clone(),
            [data, field] => {
                let object = self.form_data(data.name)?;
                object
                    .member(MemberRole::FIELDS, field.name)?
                    .only_type
                    .clone()
            }
            _ => None,
        };
        Some(only_type?.eq_ignore_ascii_case("boolean"))
    }

    /// `callee` is where the called method is compiled. A form and its items cannot be serialized.
    pub fn check_form_passed_to_server(
        &self,
        call: Link,
        callee: Sides,
        report: &mut NameFindings,
    ) {
        let calls_the_server =
            callee == Sides::SERVER && !self.sides_at(call.line).meets(Sides::SERVER);
        if self.context.kind != ModuleKind::Form || !calls_the_server {
            return;
        }
        for argument in self.unit.arguments(call) {
            let is_of_the_form = match argument {
                [only] => only.is_any(THIS) || only.is_any(ITEMS),
                [items, dot, _] => items.is_any(ITEMS) && dot.is_symbol(b'.'),
                _ => false,
            };
            if is_of_the_form && !self.unit.is_own_variable(argument[0].text) {
                let value = bsl::joined(argument);
                let message = english!("names.form-to-server", value, method = call.name);
                report.add(&CONTEXT, call.line, message);
            }
        }
    }
}

/// A name in a string is that of an item which the code creates, or looks up before it uses the
/// item.
fn has_string(module: &Module, wanted: &str) -> bool {
    module
        .tokens
        .iter()
        .filter_map(Token::content)
        .any(|text| name::same(text, wanted))
}

/// A form that fits any configuration often builds its items in code, as `"Поле" + Номер`.
fn has_start(module: &Module, wanted: &str) -> bool {
    module.tokens.windows(2).any(|pair| {
        pair[1].is_symbol(b'+')
            && pair[0]
                .content()
                .is_some_and(|text| !text.is_empty() && name::starts_with(wanted, text))
    })
}

fn is_generated(item: &str) -> bool {
    GENERATED
        .iter()
        .any(|ending| name::ends_with(item, ending) && !name::same(item, ending))
}

/// The platform creates the columns of a table of composition settings, and names them after the
/// table: `ОтборПравоеЗначение`.
fn is_settings_column(item: &str, table: &str) -> bool {
    name::starts_with(item, table) && name::is_any(&item[table.len()..], SETTINGS_COLUMNS)
}

/// Only the server adds items: in the module itself, or in a method that is handed the form or its
/// items.
fn may_add_items(module: &Module) -> bool {
    module
        .methods
        .iter()
        .filter(|method| {
            MethodDirective::of(method).is_none_or(|directive| directive.sides.meets(Sides::SERVER))
        })
        .any(|method| {
            module.tokens[method.tokens.clone()]
                .windows(3)
                .any(adds_item_or_passes_form)
        })
}

fn adds_item_or_passes_form(tokens: &[Token]) -> bool {
    match tokens {
        [owner, dot, member] if dot.is_symbol(b'.') => owner.is_any(ITEMS) && member.is_any(ADDS),
        [owner, ..] => owner.is_any(THIS) || owner.is_any(ITEMS),
        [] => false,
    }
}
