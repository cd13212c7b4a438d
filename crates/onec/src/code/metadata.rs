//! What the rules know of the dump around a file, and how code and queries name its objects.

use std::sync::Arc;

use super::chain::Link;
use super::reads::Reads;
use crate::bsl::name;
use crate::layout::{self, Type};

/// An attribute of an object or a form, or a dimension or resource of a register.
#[derive(Debug, Clone, PartialEq)]
pub struct MetadataField {
    /// The name of the field's tabular section; empty if the field is in none.
    pub table: String,
    pub name: String,
    pub is_dimension: bool,
    /// The field's catalog has folders, and only its items have the field.
    pub is_only_for_items: bool,
    /// Without a namespace: `string`, `String`, `EnumRef.Статусы`.
    pub types: Vec<String>,
}

impl MetadataField {
    /// The type, if it is a single reference type.
    pub fn reference(&self) -> Option<&str> {
        let [only] = self.types.as_slice() else {
            return None;
        };
        let (kind, _) = only.split_once('.')?;
        kind.ends_with("Ref").then_some(only.as_str())
    }

    pub fn is_primitive(&self) -> bool {
        const PRIMITIVE: [&str; 6] = ["string", "decimal", "number", "boolean", "dateTime", "date"];
        !self.types.is_empty() && self.types.iter().all(|one| name::is_any(one, &PRIMITIVE))
    }
}

pub type Fields = Arc<[MetadataField]>;

pub fn field<'f>(
    fields: &'f [MetadataField],
    table: &str,
    wanted: &str,
) -> Option<&'f MetadataField> {
    fields
        .iter()
        .find(|field| name::same(&field.name, wanted) && name::same(&field.table, table))
}

/// Answers questions about the dump around a file. Each answer may cost a file read, so a rule asks
/// only after the text alone has raised a suspicion.
pub trait MetadataLookup {
    fn object(&self, kind: &'static Type, name: &str) -> Option<Fields>;
    /// The attributes of the form whose module this is.
    fn form(&self) -> Option<Fields>;
    /// The database reads of a common module, or of an object's manager module.
    fn reads(&self, kind: &'static Type, name: &str) -> Option<Arc<Reads>>;
    /// Whether the extended module or a global one has the method; `None` if the extended one is
    /// not at hand.
    fn provides(&self, method: &str) -> Option<bool>;
}

/// The lookup for a file that is checked without its dump.
pub struct Alone;

impl MetadataLookup for Alone {
    fn object(&self, _: &'static Type, _: &str) -> Option<Fields> {
        None
    }

    fn form(&self) -> Option<Fields> {
        None
    }

    fn reads(&self, _: &'static Type, _: &str) -> Option<Arc<Reads>> {
        None
    }

    fn provides(&self, _: &str) -> Option<bool> {
        Some(false)
    }
}

/// The Russian name of each type's manager. The English one is the type's folder.
const MANAGERS: [(&str, &str); 16] = [
    ("Справочники", "Catalog"),
    ("Документы", "Document"),
    ("Перечисления", "Enum"),
    ("Константы", "Constant"),
    ("Отчеты", "Report"),
    ("Обработки", "DataProcessor"),
    ("РегистрыСведений", "InformationRegister"),
    ("РегистрыНакопления", "AccumulationRegister"),
    ("РегистрыБухгалтерии", "AccountingRegister"),
    ("РегистрыРасчета", "CalculationRegister"),
    ("ПланыВидовХарактеристик", "ChartOfCharacteristicTypes"),
    ("ПланыСчетов", "ChartOfAccounts"),
    ("ПланыВидовРасчета", "ChartOfCalculationTypes"),
    ("ПланыОбмена", "ExchangePlan"),
    ("БизнесПроцессы", "BusinessProcess"),
    ("Задачи", "Task"),
];

/// For `Справочники.Товары.Метод(…)`: the type, the object's name and the call.
pub fn manager_call<'a>(links: &[Link<'a>]) -> Option<(&'static Type, &'a str, Link<'a>)> {
    let [manager, object, call, ..] = links else {
        return None;
    };
    if manager.called || object.called || !call.called {
        return None;
    }
    let kind = match MANAGERS
        .iter()
        .find(|(russian, _)| name::same(manager.name, russian))
    {
        Some((_, kind)) => layout::type_named(kind),
        None => layout::type_in(manager.name)
            .filter(|kind| MANAGERS.iter().any(|(_, known)| *known == kind.name)),
    };
    Some((kind?, object.name, *call))
}
