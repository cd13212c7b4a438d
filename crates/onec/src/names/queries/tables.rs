//! The tables that an object gives to queries, and their fields.

use harness_core::model::messages::english;

use crate::bsl::name;
use crate::dump::descriptor::MemberRole;
use crate::names::index::{NameView, Object};
use crate::names::metadata;
use crate::names::platform::{self, ObjectType};

const BALANCE: &[&str] = &["Остаток", "Balance"];
const TURNOVER: &[&str] = &[
    "Оборот",
    "Приход",
    "Расход",
    "Turnover",
    "Receipt",
    "Expense",
];
const OPENING_AND_CLOSING: &[&str] = &[
    "НачальныйОстаток",
    "КонечныйОстаток",
    "OpeningBalance",
    "ClosingBalance",
];

/// Tables after an object's name whose fields are not resolved.
const UNRESOLVED_TABLES: &[&str] = &[
    "Изменения",
    "Changes",
    "Точки",
    "Points",
    "ЗадачиПоИсполнителю",
    "TasksByPerformer",
];

#[derive(Clone)]
enum Shape {
    Whole,
    Section(String),
    /// A virtual table of an accumulation register: the endings of its resources, and whether the
    /// table has periods.
    Totals(Vec<&'static str>, bool),
}

#[derive(Clone)]
pub struct Table<'v> {
    object_type: &'static ObjectType,
    object: Object<'v>,
    shape: Shape,
}

impl<'v> Table<'v> {
    /// `Ok(None)` for a table whose fields are not known.
    pub fn at(view: &'v NameView, path: &[&str]) -> Result<Option<Self>, String> {
        let [kind, name, rest @ ..] = path else {
            return Ok(None);
        };
        let Some(object_type) = ObjectType::named(kind) else {
            return Ok(None);
        };
        let Some(object) = metadata::find(view, object_type, name)? else {
            return Ok(None);
        };
        if !object_type.has_known_fields() {
            return Ok(None);
        }
        let Some(&inner) = rest.first() else {
            return Ok(Some(Self {
                object_type,
                object,
                shape: Shape::Whole,
            }));
        };

        let has_balances = !object.flags().only_turnovers;
        let shape = match object_type.kind.name {
            _ if object.member(&[MemberRole::Table], inner).is_some() => {
                Shape::Section(inner.to_owned())
            }
            _ if name::is_any(inner, UNRESOLVED_TABLES)
                || object_type.has_field(inner) && platform::is_listed("chart", inner) =>
            {
                return Ok(None);
            }
            "InformationRegister"
                if name::is_any(
                    inner,
                    &["СрезПоследних", "СрезПервых", "SliceLast", "SliceFirst"],
                ) =>
            {
                Shape::Whole
            }
            "AccumulationRegister" if name::is_any(inner, &["Обороты", "Turnovers"]) => {
                Shape::Totals(TURNOVER.to_vec(), true)
            }
            "AccumulationRegister"
                if has_balances && name::is_any(inner, &["Остатки", "Balance"]) =>
            {
                Shape::Totals(BALANCE.to_vec(), false)
            }
            "AccumulationRegister"
                if has_balances
                    && name::is_any(inner, &["ОстаткиИОбороты", "BalanceAndTurnovers"]) =>
            {
                Shape::Totals([TURNOVER, OPENING_AND_CLOSING].concat(), true)
            }
            _ => {
                return Err(english!(
                    "names.no-table",
                    kind = object_type.singular,
                    object = object.name(),
                    inner
                ));
            }
        };
        Ok(Some(Self {
            object_type,
            object,
            shape,
        }))
    }

    fn with_shape(&self, shape: Shape) -> Self {
        Self {
            shape,
            ..self.clone()
        }
    }

    /// The table that the field leads to, where its type shows one.
    pub fn field(&self, view: &'v NameView, wanted: &str) -> Result<Option<Self>, String> {
        let object = &self.object;
        let (member, is_standard) = match &self.shape {
            Shape::Whole => (
                object.member(MemberRole::FIELDS, wanted),
                self.object_type.has_field(wanted),
            ),
            Shape::Section(section) => (
                object.column(section, wanted),
                platform::is_listed("row", wanted),
            ),
            Shape::Totals(endings, has_periods) => {
                let mut stems = endings
                    .iter()
                    .filter(|ending| name::ends_with(wanted, ending))
                    .map(|ending| &wanted[..wanted.len() - ending.len()]);
                let is_total =
                    stems.any(|stem| object.member(&[MemberRole::Resource], stem).is_some());
                (
                    object.member(&[MemberRole::Dimension], wanted),
                    is_total || *has_periods && platform::is_listed("turnovers", wanted),
                )
            }
        };

        match member {
            Some(member) if member.role == MemberRole::Table => {
                Ok(Some(self.with_shape(Shape::Section(member.name.clone()))))
            }
            Some(member) => {
                let referred = member
                    .only_type
                    .as_ref()
                    .and_then(|only| only.split_once("Ref."));
                Ok(referred.and_then(|(kind, name)| Self::at(view, &[kind, name]).ok()?))
            }
            None if is_standard && name::is_any(wanted, &["Ссылка", "Ref"]) => {
                Ok(Some(self.with_shape(Shape::Whole)))
            }
            None if is_standard || view.has("CommonAttribute", wanted) => Ok(None),
            None => Err(english!(
                "names.no-table-field",
                kind = self.object_type.singular,
                object = object.name(),
                wanted
            )),
        }
    }
}
