//! Assignments that go against a type which the metadata declares.

use harness_core::model::messages::english;
use harness_core::model::table;

use super::RuleFindings;
use super::catalogue::{ENUM_STRING_ASSIGN, FORM_ATTR_SHADOW, ITEM_FIELD_OF_FOLDER};
use super::chain::{Link, spelled};
use super::metadata::{self, Fields, field};
use super::unit::Unit;
use super::values::RECORD_MANAGER;
use crate::WORDS;
use crate::bsl::{Keyword, StatementKind, TokenKind, name};
use crate::layout::{self, ModuleKind};

const THIS: &[&str] = &["ЭтотОбъект", "ЭтаФорма", "ThisObject", "ThisForm"];
const NEW_ROW: &[&str] = &["Добавить", "Вставить", "Add", "Insert"];

const FACTORIES: &[&str] = table::list!(WORDS, "fields: factories");

const WITHOUT_CONTEXT: &[&str] = table::list!(WORDS, "fields: without context");

/// How many links and variables a type is followed through.
const MAX_STEPS: usize = 12;

/// The fields of an object or a form, and a table's name if the value is that table or its row.
type Holder<'a> = (Fields, &'a str);

pub fn primitive_in_reference(unit: &Unit, report: &mut RuleFindings) {
    for chain in unit.chains.iter().filter(|chain| unit.is_assigned(chain)) {
        let [value] = unit.value(chain.statement) else {
            continue;
        };
        if !matches!(
            value.kind,
            TokenKind::String
                | TokenKind::Number
                | TokenKind::Keyword(Keyword::True | Keyword::False)
        ) {
            continue;
        }
        let path = &chain.links[..chain.links.len() - 1];
        let name = chain.last().name;
        if path.is_empty() && unit.declares(name) {
            continue;
        }
        let Some((fields, table)) = holder(unit, path, chain.statement, report, MAX_STEPS) else {
            continue;
        };
        if let Some(reference) = field(&fields, table, name).and_then(|field| field.reference()) {
            let message = english!(
                "code.not-a-reference",
                field = spelled(&chain.links),
                reference
            );
            report.add(&ENUM_STRING_ASSIGN, chain.last().line, message);
        }
    }
}

/// The object, form or table that the links certainly lead to. An empty list of links leads to the
/// module's own object or form.
fn holder<'a>(
    unit: &Unit<'_, 'a>,
    links: &[Link<'a>],
    place: usize,
    report: &RuleFindings,
    steps: usize,
) -> Option<Holder<'a>> {
    let around = report.source.around;
    let steps = steps.checked_sub(1)?;
    let Some((last, path)) = links.split_last() else {
        return Some((own_fields(unit, report)?, ""));
    };
    if links.len() == 3
        && let Some((kind, name, call)) = metadata::manager_call(links)
    {
        if !call.is(FACTORIES) && !call.is(RECORD_MANAGER) {
            return None;
        }
        return Some((around.object(kind, name)?, ""));
    }
    if path.is_empty() && !last.called {
        if !unit.writes(last.name).is_empty() || unit.declares(last.name) {
            let write = unit.sure_write(last.name, place)?;
            return holder(unit, &unit.value_chain(write)?.links, write, report, steps);
        }
        if last.is(THIS) {
            return holder(unit, path, place, report, steps);
        }
    }
    let (fields, table) = holder(unit, path, place, report, steps)?;
    if last.calls(NEW_ROW) || last.name.is_empty() {
        return Some((fields, table));
    }
    if last.called || !table.is_empty() {
        return None;
    }
    // A form's attribute may hold an object: `CatalogObject.Товары`.
    let held = field(&fields, "", last.name)
        .and_then(|attribute| attribute.types.first()?.split_once('.'));
    let object = held.and_then(|(kind, name)| {
        let kind = ["Object", "RecordManager", "RecordSet"]
            .iter()
            .find_map(|suffix| kind.strip_suffix(suffix))?;
        around.object(layout::type_named(kind)?, name)
    });
    Some(object.map_or((fields.clone(), last.name), |object| (object, "")))
}

fn own_fields(unit: &Unit, report: &RuleFindings) -> Option<Fields> {
    let file = report.source.path;
    let around = report.source.around;
    match layout::module_of(file)? {
        ModuleKind::Object | ModuleKind::RecordSet => {
            layout::owner_of(file).and_then(|owner| around.object(owner.kind, owner.name))
        }
        ModuleKind::Form
            if !unit
                .method
                .is_some_and(|method| method.is_annotated(WITHOUT_CONTEXT)) =>
        {
            around.form()
        }
        _ => None,
    }
}

pub fn shadowed_attribute(unit: &Unit, report: &mut RuleFindings) {
    if layout::module_of(report.source.path) != Some(ModuleKind::Form) {
        return;
    }
    for write in unit
        .statements
        .clone()
        .filter(|&index| unit.kind(index) != StatementKind::For)
    {
        let Some(variable) = unit
            .target(write)
            .filter(|variable| !unit.declares(variable))
        else {
            continue;
        };
        let Some(dotted) = unit.uses_after(write).find(|chain| chain.links.len() > 1) else {
            continue;
        };
        if own_fields(unit, report).is_some_and(|form| {
            field(&form, "", variable).is_some_and(|found| found.is_primitive())
        }) {
            let message = english!(
                "code.shadowed-attribute",
                variable,
                used = spelled(&dotted.links[..2]),
                line = dotted.first().line
            );
            report.add(&FORM_ATTR_SHADOW, unit.statement(write).line, message);
        }
    }
}

/// `ПередЗаписью` runs for a catalog's folders too, and setting an item's attribute there fails.
pub fn item_field_of_folder(unit: &Unit, report: &mut RuleFindings) {
    let is_handler = unit
        .method
        .is_some_and(|method| name::is_any(method.name, &["ПередЗаписью", "BeforeWrite"]));
    if !is_handler
        || layout::module_of(report.source.path) != Some(ModuleKind::Object)
        || unit
            .all_tokens()
            .iter()
            .any(|token| token.is_any(&["ЭтоГруппа", "IsFolder"]))
    {
        return;
    }
    for write in unit.statements.clone() {
        let Some(attribute) = unit.target(write) else {
            continue;
        };
        if unit.declares(attribute) || !runs_when_empty(unit, write, attribute) {
            continue;
        }
        let Some(fields) = own_fields(unit, report) else {
            return;
        };
        if field(&fields, "", attribute).is_some_and(|found| found.is_only_for_items) {
            let message = english!("code.item-field-of-folder", attribute);
            return report.add(&ITEM_FIELD_OF_FOLDER, unit.statement(write).line, message);
        }
    }
}

/// Whether the only condition around the statement is `Не ЗначениеЗаполнено(Реквизит)`, which holds
/// for a folder. Any other condition may keep folders out.
fn runs_when_empty(unit: &Unit, statement: usize, attribute: &str) -> bool {
    unit.module.ancestors(statement).all(|block| {
        matches!(unit.condition(block), [not, call, _, tested, _]
            if not.is_keyword(Keyword::Not)
                && call.is_any(&["ЗначениеЗаполнено", "ValueIsFilled"])
                && tested.is(attribute))
    })
}
