//! The platform's types of values and their members, from `values.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::bsl::name::{self, NameKey};

/// A type of value.
pub struct PlatformClass {
    /// The Russian name, by which the code and the file name it.
    pub name: &'static str,
    english: &'static str,
    /// Any other property is a key, a column or an attribute.
    pub has_fields: bool,
    /// Releases of the platform add members to this type.
    pub grows: bool,
    /// By name and whether it is called.
    members: HashMap<(NameKey, bool), ClassMember>,
}

pub struct ClassMember {
    name: &'static str,
    gives: Option<&'static str>,
}

impl ClassMember {
    pub fn gives(&self) -> Option<&'static PlatformClass> {
        PlatformClass::named(self.gives?)
    }
}

static CLASSES: LazyLock<Vec<PlatformClass>> = LazyLock::new(|| {
    let mut classes: Vec<PlatformClass> = Vec::new();
    for row in super::rows(include_str!("values.txt")) {
        let header = row
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        if let Some((name, english)) = header.and_then(|header| header.split_once(' ')) {
            classes.push(PlatformClass {
                name,
                english,
                has_fields: false,
                grows: false,
                members: HashMap::new(),
            });
        } else if let Some(class) = classes.last_mut() {
            class.read(row);
        }
    }
    classes
});

impl PlatformClass {
    fn read(&mut self, row: &'static str) {
        let (words, gives) = match row.split_once(" > ") {
            Some((words, gives)) => (words, Some(gives)),
            None => (row, None),
        };
        for word in words.split(' ') {
            match word {
                "*" => self.has_fields = true,
                "+" => self.grows = true,
                _ => {
                    let name = word.trim_end_matches("()");
                    let key = (NameKey::of(name), name != word);
                    self.members.insert(key, ClassMember { name, gives });
                }
            }
        }
    }

    pub fn named(word: &str) -> Option<&'static Self> {
        CLASSES
            .iter()
            .find(|class| name::is_any(word, &[class.name, class.english]))
    }

    /// The type that `word` is one letter away from. The list of types is not whole, so nothing
    /// more is known of it.
    pub fn misspelt_as(word: &str) -> Option<&'static Self> {
        if Self::named(word).is_some() {
            return None;
        }
        CLASSES.iter().find(|class| {
            class.name.len().abs_diff(word.len()) <= 2
                && class.name.chars().count() > 5
                && strsim::osa_distance(&class.name.to_lowercase(), &word.to_lowercase()) == 1
        })
    }

    pub fn member(&self, wanted: &str, called: bool) -> Option<&ClassMember> {
        self.members.get(&(NameKey::of(wanted), called))
    }

    /// The type of `Значение[0]`.
    pub fn item(&self) -> Option<&'static Self> {
        self.member("[]", false)?.gives()
    }

    /// The type of the variable in `Для Каждого`.
    pub fn element(&self) -> Option<&'static Self> {
        self.member("each", false)?.gives()
    }

    /// Whether `method` is the asynchronous form of a member, as `ЗаписатьАсинх` is of `Записать`.
    /// The older `Начать…` methods follow no such rule, so any of them may exist.
    pub fn has_async_twin(&self, method: &str) -> bool {
        let is_twin = ["Асинх", "Async"].iter().any(|ending| {
            name::ends_with(method, ending)
                && self
                    .member(&method[..method.len() - ending.len()], true)
                    .is_some()
        });
        let is_begun = name::starts_with(method, "Начать") || name::starts_with(method, "Begin");
        is_twin || (self.grows && is_begun)
    }

    /// The member that `wanted` is likely a misspelling of.
    pub fn nearest(&self, wanted: &str, called: bool) -> Option<&'static str> {
        let wanted = wanted.to_lowercase();
        let mut near = Vec::new();
        for ((_, is_method), member) in &self.members {
            let distance = strsim::levenshtein(&member.name.to_lowercase(), &wanted);
            if *is_method == called && distance <= 2 && member.name.chars().count() > 4 {
                near.push((distance, member.name));
            }
        }
        near.into_iter().min().map(|(_, name)| name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_member_gives_is_a_listed_type() {
        for member in CLASSES.iter().flat_map(|class| class.members.values()) {
            assert_eq!(member.gives().map(|class| class.name), member.gives);
        }
    }
}
