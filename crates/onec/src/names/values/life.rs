//! What the rest of a method does to the value that an assignment gave to a variable.

use std::borrow::Cow;

use harness_core::model::table;

use super::{AssignedValue, Contents, KnownValue, ValueTracker};
use crate::WORDS;
use crate::bsl::{Keyword, StatementKind};
use crate::code::chain::{Chain, Link};
use crate::names::scope::THIS;

/// The platform's functions that only look at an argument.
const READERS: &[&str] = table::list!(WORDS, "values: readers");
/// The platform's methods that keep an argument, and leave the variable alone.
const KEEPERS: &[&str] = table::list!(WORDS, "values: keepers");

pub const INSERT: &[&str] = &["Вставить", "Insert"];
const ADD: &[&str] = &["Добавить", "Add"];

/// What one use can do to a value.
pub enum UseEffect<'a> {
    Nothing,
    Adds(&'a str),
    /// The value may have any field from here on.
    Opens,
    /// An argument is passed by reference, so the variable may hold anything from here on.
    Replaces,
}

impl<'s, 'a> ValueTracker<'s, 'a> {
    /// Applies the later uses of a variable to the value that the statement `write` assigns.
    pub fn follow_uses(
        &self,
        write: usize,
        mut value: KnownValue<'s, 'a>,
    ) -> AssignedValue<'s, 'a> {
        let unit = self.unit;
        let class = match &value {
            KnownValue::Instance(class, _) => class.name,
            _ => "",
        };
        let mut added = Vec::new();
        // The first statements at which the value may have any field, and at which the variable may
        // hold another value.
        let mut opened = usize::MAX;
        let mut replaced = usize::MAX;
        for chain in unit.uses_after(write) {
            match self.effect(class, chain) {
                UseEffect::Adds(name) => added.push(Cow::Borrowed(name)),
                // A selection cannot be changed, and a method that is given one reads its current
                // row.
                _ if class == "ВыборкаИзРезультатаЗапроса" => {}
                UseEffect::Opens => opened = opened.min(self.first_reached(write, chain.statement)),
                UseEffect::Replaces => {
                    replaced = replaced.min(self.first_reached(write, chain.statement));
                }
                UseEffect::Nothing => {}
            }
        }
        if let Some(call) = self.first_call_that_may_see(write) {
            replaced = replaced.min(self.first_reached(write, call));
        }
        if let KnownValue::Instance(_, Contents::Named { names, until, .. }) = &mut value {
            if !added.is_empty() {
                added.extend(names.iter().cloned());
                *names = added.into();
            }
            *until = opened.min(replaced).min(*until);
        }
        // The next assignment hides this one from what follows it, and in a loop also from what
        // precedes it.
        if let Some(next) = unit.next_write(write)
            && let Some(pass) = unit.loop_since(write, next)
        {
            replaced = replaced.min(pass);
        }
        AssignedValue {
            value,
            until: replaced,
        }
    }

    /// The first statement that can run after `statement`, without the assignment being made again.
    fn first_reached(&self, write: usize, statement: usize) -> usize {
        self.unit.loop_since(write, statement).unwrap_or(statement)
    }

    /// Where the module's attributes are not known, the variable may be one, which its other
    /// methods can set.
    fn first_call_that_may_see(&self, write: usize) -> Option<usize> {
        let unit = self.unit;
        if self.scope.is_some_and(|scope| scope.knows_its_attributes()) {
            return None;
        }

        let later = unit.chains_in(write + 1..unit.statements.end);
        let call = later.iter().find(|chain| {
            let first = chain.first();
            (first.called && unit.module.method(first.name).is_some()) || first.is(THIS)
        })?;
        Some(call.statement)
    }

    fn effect(&self, class: &str, chain: &Chain<'a>) -> UseEffect<'a> {
        let is_structure = matches!(class, "Структура" | "ФиксированнаяСтруктура");
        match chain.links[1..] {
            [] => self.effect_of_handing_over(chain),
            // Code that asks for a key is ready for its absence.
            [call, ..] if is_structure && call.calls(&["Свойство", "Property"]) => {
                self.named_by(call, 0)
            }
            [call, ..] if is_structure && call.calls(INSERT) => self.named_by(call, 0),
            [columns, ref rest @ ..] if columns.is(&["Колонки", "Columns"]) => match rest {
                [call, ..] if call.calls(ADD) => self.named_by(*call, 0),
                [call, ..] if call.calls(INSERT) => self.named_by(*call, 1),
                _ => UseEffect::Opens,
            },
            [call, ..] if call.calls(&["Владелец", "Owner"]) => UseEffect::Opens,
            [call, ..] if class == "КоллекцияКолонок" && call.called => {
                UseEffect::Opens
            }
            [call, ..] if class == "МассивСтрок" && (call.calls(ADD) || call.calls(INSERT)) => {
                UseEffect::Opens
            }
            _ => UseEffect::Nothing,
        }
    }

    pub fn named_by(&self, call: Link, argument: usize) -> UseEffect<'a> {
        match self.unit.string_argument(call, argument) {
            Some(name) => UseEffect::Adds(name.trim()),
            None => UseEffect::Opens,
        }
    }

    /// The chain is used as a whole: as an argument, an operand or the right side of an assignment.
    pub fn effect_of_handing_over(&self, chain: &Chain<'a>) -> UseEffect<'a> {
        let unit = self.unit;
        if let Some(callee) = unit.callee_of(chain) {
            let before = &unit.module.tokens[..callee];
            let is_made = before
                .last()
                .is_some_and(|token| token.is_keyword(Keyword::New));
            let name = &unit.module.tokens[callee];
            return if name.is_any(READERS) {
                UseEffect::Nothing
            } else if is_made || name.is_any(KEEPERS) || !name.is_word() {
                UseEffect::Opens
            } else {
                UseEffect::Replaces
            };
        }
        match unit.kind(chain.statement) {
            StatementKind::Assign(_) => UseEffect::Opens,
            _ => UseEffect::Nothing,
        }
    }
}
