//! What the variables of one method hold, as far as its text decides, and the members that they are
//! asked for.
//!
//! A use has a value only if exactly one assignment can reach it. Whatever may change that value
//! out of sight, such as a call that is given the variable, ends what is known from there on.

mod calls;
mod data;
mod handover;
mod life;
mod members;
mod query;
mod templates;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use self::text::KnownText;
use super::NameFindings;
use super::declarations::Declarations;
use super::index::Object;
use super::platform::PlatformClass;
use super::scope::MethodScope;
use crate::bsl::{self, Keyword, Sides, StatementKind, Token};
use crate::code::unit::Unit;

#[derive(Clone)]
enum KnownValue<'s, 'a> {
    Text(KnownText<'a>),
    Instance(&'static PlatformClass, Contents<'s, 'a>),
    /// The results of a batch, by their places in it.
    Batch(Rc<[Contents<'s, 'a>]>),
}

/// The fields of a value. A table hands its own to its rows, and a query's result to its
/// selections.
#[derive(Clone)]
enum Contents<'s, 'a> {
    Unknown,
    /// Keys or columns. From the statement `until` on, there may be others.
    Named {
        names: Rc<[Cow<'a, str>]>,
        until: usize,
        /// Another function made the value. It may be a stub, or an extension may replace it.
        is_returned: bool,
    },
    Attributes(Object<'s>),
    Section(Object<'s>, &'a str),
}

impl<'a> Contents<'_, 'a> {
    fn named(names: Vec<&'a str>) -> Self {
        Self::Named {
            names: names.into_iter().map(Cow::Borrowed).collect(),
            until: usize::MAX,
            is_returned: false,
        }
    }
}

/// What an assignment gave to its variable.
struct AssignedValue<'s, 'a> {
    value: KnownValue<'s, 'a>,
    /// The first statement at which the variable may hold something else.
    until: usize,
}

struct ValueTracker<'s, 'a> {
    unit: &'s Unit<'s, 'a>,
    /// `None` for a module outside a dump.
    scope: Option<&'s MethodScope<'s, 'a>>,
    /// The methods of the module itself.
    own: &'s Declarations,
    /// By the statement that assigns it.
    assigned: HashMap<usize, AssignedValue<'s, 'a>>,
}

pub fn check<'s, 'a>(
    unit: &'s Unit<'s, 'a>,
    scope: Option<&'s MethodScope<'s, 'a>>,
    own: &'s Declarations,
    report: &mut NameFindings,
) {
    let mut values = ValueTracker {
        unit,
        scope,
        own,
        assigned: HashMap::new(),
    };
    // Code in a string may set any variable.
    let follows_variables = !unit.runs_text() && !unit.jumps();
    for index in unit.statements.clone() {
        if unit.module.sides_at(unit.statement(index).line) == Sides::NONE {
            continue;
        }
        let source = unit.value_chain(index).map(|chain| chain.tokens.start);
        let mut given = None;
        for chain in unit.chains_in(index..index + 1) {
            values.check_template(chain, report);
            let value = values.follow(chain, report);
            if source == Some(chain.tokens.start) {
                given = value;
            }
        }
        values.check_handovers(index, report);
        if follows_variables {
            values.assign(index, given);
        }
    }
}

impl<'s, 'a> ValueTracker<'s, 'a> {
    /// `given` is the value of the statement's right side, if that is one chain.
    fn assign(&mut self, write: usize, given: Option<KnownValue<'s, 'a>>) {
        let unit = self.unit;
        let Some(variable) = unit.target(write) else {
            return;
        };
        let value = match (unit.kind(write), given) {
            (StatementKind::ForEach, Some(KnownValue::Instance(class, contents))) => {
                let element = class.element();
                element.map(|element| KnownValue::Instance(element, contents))
            }
            (StatementKind::Assign(_), Some(value)) => Some(value),
            (StatementKind::Assign(_), None) => {
                let tokens = unit.value(write);
                constructed(tokens).or_else(|| self.text(tokens, write).map(KnownValue::Text))
            }
            _ => None,
        };
        if let Some(value) = value
            && self.is_local(variable)
            && !unit.is_split_by_directives(write)
        {
            self.assigned.insert(write, self.follow_uses(write, value));
        }
    }

    /// An attribute converts what it is given, and any method can change a module's variable.
    fn is_local(&self, variable: &'a str) -> bool {
        if self.unit.declares(variable) {
            return true;
        }
        match self.scope {
            Some(scope) => scope.is_free(variable),
            None => !self.unit.module.has_variable(variable),
        }
    }

    /// The one assignment that reaches a use in this statement, and its value.
    fn reaching(
        &self,
        variable: &'a str,
        statement: usize,
    ) -> Option<(usize, &KnownValue<'s, 'a>)> {
        let unit = self.unit;
        let write = unit.last_write(variable, statement)?;
        let assigned = self.assigned.get(&write)?;
        if statement >= assigned.until || !unit.precedes(write, statement) {
            return None;
        }
        if unit.kind(write).is_loop() && !unit.statement(write).body.contains(&statement) {
            return None;
        }
        let has_rivals = unit.writes(variable).len() > 1 || unit.is_parameter(variable);
        let first = unit.statement(write).line;
        let last = unit.statement(statement).line;
        if has_rivals && unit.module.branches_between(first, last) {
            return None;
        }
        // After `Попытка`, a variable may still hold what it had before the assignment that failed.
        let is_skippable = unit
            .statement(write)
            .parent
            .is_some_and(|block| !unit.statement(block).body.contains(&statement));
        if has_rivals && is_skippable {
            return None;
        }
        Some((write, &assigned.value))
    }
}

/// The value of a constructor, such as `Новый Структура("Код, Имя", …)`.
fn constructed<'s, 'a>(tokens: &[Token<'a>]) -> Option<KnownValue<'s, 'a>> {
    let [new, class, rest @ ..] = tokens else {
        return None;
    };
    let is_whole = rest.is_empty() || bsl::closing(rest, 0) == Some(rest.len() - 1);
    if !new.is_keyword(Keyword::New) || !is_whole {
        return None;
    }
    let class = PlatformClass::named(class.text)?;
    let contents = match (class.name, bsl::arguments(rest, 0).next()) {
        ("Структура" | "ТаблицаЗначений" | "ДеревоЗначений", None) => {
            Contents::named(Vec::new())
        }
        ("Структура" | "ФиксированнаяСтруктура", Some([keys])) if keys.is_string() => {
            Contents::named(keys.listed().collect())
        }
        _ => Contents::Unknown,
    };
    Some(KnownValue::Instance(class, contents))
}
