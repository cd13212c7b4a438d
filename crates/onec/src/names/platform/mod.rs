//! The names that the platform itself provides, from the lists beside this file.

mod classes;

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use harness_core::model::table;

pub use self::classes::PlatformClass;
use crate::bsl::Sides;
use crate::bsl::name::{self, NameKey};
use crate::layout::{self, Type};

const GLOBALS: &str = include_str!("globals.txt");

static LISTS: LazyLock<HashMap<&str, HashSet<NameKey>>> = LazyLock::new(|| {
    let mut lists: HashMap<&str, HashSet<NameKey>> = HashMap::new();
    let mut title = "";
    for line in rows(GLOBALS).chain(rows(include_str!("members.txt"))) {
        match line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            Some(next) => {
                title = next
                    .rsplit_once("fields of ")
                    .map_or(next, |(_, owner)| last_word(owner))
            }
            None => lists
                .entry(title)
                .or_default()
                .extend(line.split(' ').map(NameKey::of)),
        }
    }
    lists
});

static ARGUMENTS: LazyLock<HashMap<NameKey, RangeInclusive<usize>>> = LazyLock::new(|| {
    let mut functions = HashMap::new();
    for row in rows(include_str!("arguments.txt")) {
        let mut words = row.split(' ');
        let mut bounds = words.by_ref().map(str::parse);
        if let (Some(Ok(least)), Some(Ok(most))) = (bounds.next(), bounds.next()) {
            functions.extend(words.map(|name| (NameKey::of(name), least..=most)));
        }
    }
    functions
});

static ENUMS: LazyLock<HashMap<NameKey, Vec<&str>>> = LazyLock::new(|| {
    let mut enums: HashMap<NameKey, Vec<&str>> = HashMap::new();
    for (name, values) in rows(include_str!("enums.txt")).filter_map(|row| row.split_once(' ')) {
        enums
            .entry(NameKey::of(name))
            .or_default()
            .extend(values.split(' '));
    }
    enums
});

static OBJECT_TYPES: LazyLock<Vec<ObjectType>> = LazyLock::new(|| {
    rows(include_str!("types.txt"))
        .filter_map(ObjectType::from_row)
        .collect()
});

fn rows(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn last_word(text: &str) -> &str {
    text.rsplit(' ').next().unwrap_or(text)
}

/// Whether the list with this title has the name. A list of fields goes by its last word.
pub fn is_listed(title: &str, name: &str) -> bool {
    LISTS
        .get(title)
        .is_some_and(|list| list.contains(&NameKey::of(name)))
}

/// How many arguments a function of the platform takes, if that is listed.
pub fn arguments(function: &str) -> Option<RangeInclusive<usize>> {
    ARGUMENTS.get(&NameKey::of(function)).cloned()
}

/// Whether an enum of the platform has the value. `None` if its values are not listed.
pub fn enum_has(owner: &str, value: &str) -> Option<bool> {
    Some(name::is_any(value, ENUMS.get(&NameKey::of(owner))?))
}

/// Where a global function or property exists, if it is one.
pub fn global(name: &str, called: bool) -> Option<Sides> {
    let titles: &[_] = if called {
        &[
            ("functions", Sides::ALL),
            ("server functions", Sides::SERVER),
            ("client functions", Sides::CLIENT),
        ]
    } else {
        &[
            ("properties", Sides::ALL),
            ("server properties", Sides::SERVER),
            ("enums", Sides::ALL),
        ]
    };
    titles
        .iter()
        .find(|(title, _)| is_listed(title, name))
        .map(|(_, sides)| *sides)
}

/// Whether the name starts with a word that several of the platform's enums start with, as `Режим`
/// and `Тип`.
pub fn reads_like_an_enum(name: &str) -> bool {
    let known = table::text(GLOBALS, "enums").split_whitespace();
    first_word(name) != name
        && known
            .filter(|known| first_word(known) == first_word(name))
            .count()
            > 1
}

fn first_word(name: &str) -> &str {
    name.char_indices()
        .skip(1)
        .find(|(_, letter)| letter.is_uppercase())
        .map_or(name, |(end, _)| &name[..end])
}

/// Where `Новый` can make the type.
pub fn constructible(name: &str) -> Sides {
    only_on(name, "server types", "client types")
}

pub fn form_method(name: &str) -> Sides {
    only_on(name, "server form methods", "client form methods")
}

fn only_on(name: &str, server: &str, client: &str) -> Sides {
    let titles = [(server, Sides::SERVER), (client, Sides::CLIENT)];
    titles
        .into_iter()
        .find(|(title, _)| is_listed(title, name))
        .map_or(Sides::ALL, |(_, sides)| sides)
}

/// A type of metadata, as code and queries name it.
pub struct ObjectType {
    pub kind: &'static Type,
    pub singular: &'static str,
    plural: &'static str,
    lists: Vec<&'static str>,
}

impl ObjectType {
    fn from_row(row: &'static str) -> Option<Self> {
        let mut words = row.split(' ');
        Some(Self {
            kind: layout::type_named(words.next()?)?,
            singular: words.next()?,
            plural: words.next()?,
            lists: words.collect(),
        })
    }

    pub fn of(kind: &Type) -> Option<&'static Self> {
        OBJECT_TYPES
            .iter()
            .find(|object_type| object_type.kind == kind)
    }

    /// The type with this singular name, such as `Справочник`.
    pub fn named(word: &str) -> Option<&'static Self> {
        OBJECT_TYPES
            .iter()
            .find(|object_type| name::is_any(word, &[object_type.singular, object_type.kind.name]))
    }

    /// The type with this plural name, such as `Справочники`.
    pub fn collected_in(word: &str) -> Option<&'static Self> {
        OBJECT_TYPES
            .iter()
            .find(|object_type| name::is_any(word, &[object_type.plural, object_type.kind.folder]))
    }

    /// The type behind a type of value, such as `СправочникСсылка` or `CatalogRef`.
    pub fn of_type(word: &str) -> Option<&'static Self> {
        const ENDINGS: [&str; 10] = [
            "Ссылка",
            "Объект",
            "Менеджер",
            "НаборЗаписей",
            "МенеджерЗаписи",
            "Ref",
            "Object",
            "Manager",
            "RecordSet",
            "RecordManager",
        ];
        let mut endings = ENDINGS
            .iter()
            .filter(|ending| name::ends_with(word, ending));
        endings.find_map(|ending| Self::named(&word[..word.len() - ending.len()]))
    }

    /// Whether `Справочники.Имя` gives a manager, as `ПараметрыСеанса.Имя` does not.
    pub fn has_manager(&self) -> bool {
        !matches!(self.kind.name, "SessionParameter" | "ScheduledJob")
    }

    pub fn has_known_fields(&self) -> bool {
        self.lists != ["?"]
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.lists.iter().any(|title| is_listed(title, name))
    }

    /// Whether its manager's properties are its predefined items or values, and nothing else.
    pub fn has_values(&self) -> bool {
        self.lists
            .iter()
            .any(|list| matches!(*list, "catalog" | "enum"))
    }
}
