//! A chain, link by link: whether each value has the member that follows it, and what that member
//! gives.

use harness_core::model::messages::english;

use super::life::INSERT;
use super::{Contents, KnownValue, ValueTracker};
use crate::bsl::{self, StatementKind, Token, name};
use crate::code::chain::{Chain, Link, spelled};
use crate::names::NameFindings;
use crate::names::platform::PlatformClass;
use crate::names::rules::{FIELD, METHOD};

/// The methods of a table that take the names of columns, and which arguments hold them.
const TAKE_COLUMNS: [(&[&str], &[usize]); 3] = [
    (
        &[
            "ВыгрузитьКолонку",
            "UnloadColumn",
            "Итог",
            "Total",
            "Сортировать",
            "Sort",
        ],
        &[0],
    ),
    (&["Свернуть", "GroupBy"], &[0, 1]),
    (&["Найти", "Find", "ЗагрузитьКолонку", "LoadColumn"], &[1]),
];

impl<'s, 'a> ValueTracker<'s, 'a> {
    /// Checks a chain, and gives its value.
    pub fn follow(
        &self,
        chain: &Chain<'a>,
        report: &mut NameFindings,
    ) -> Option<KnownValue<'s, 'a>> {
        let first = chain.first();
        if chain.links.len() == 1 && self.unit.is_assigned(chain) {
            return None;
        }
        let (mut value, start) = match self.reaching(first.name, chain.statement) {
            Some((_, value)) if !first.called => (value.clone(), 1),
            _ => self
                .result_at_start(chain)
                .or_else(|| self.data_at_start(chain))?,
        };
        for at in start..chain.links.len() {
            value = match value {
                KnownValue::Instance(class, contents) => {
                    self.member(class, contents, chain, at, report)?
                }
                KnownValue::Batch(results) => {
                    let place: usize = self.index(chain.links[at])?.text.parse().ok()?;
                    let contents = results.get(place)?.clone();
                    KnownValue::Instance(PlatformClass::named("РезультатЗапроса")?, contents)
                }
                KnownValue::Text(_) => {
                    self.check_member_of_a_string(chain, at, report);
                    return None;
                }
            };
        }
        Some(value)
    }

    /// What stands in `[…]`, if it is one token.
    fn index(&self, link: Link) -> Option<&Token<'a>> {
        match &self.unit.module.tokens[link.at..] {
            [_, only, close, ..] if link.name.is_empty() && close.is_symbol(b']') => Some(only),
            _ => None,
        }
    }

    fn member(
        &self,
        class: &'static PlatformClass,
        contents: Contents<'s, 'a>,
        chain: &Chain<'a>,
        at: usize,
        report: &mut NameFindings,
    ) -> Option<KnownValue<'s, 'a>> {
        let link = chain.links[at];
        if link.name.is_empty() {
            let key = self.index(link).and_then(Token::content);
            if let Some(key) = key
                && class.has_fields
                && class.member(key, false).is_none()
            {
                self.check_named_field(&contents, key, chain, at, report);
            }
            return Some(KnownValue::Instance(class.item()?, contents));
        }
        if matches!(contents, Contents::Attributes(_) | Contents::Section(..)) {
            return self.member_of_data(class, contents, chain, at, report);
        }
        if class.name == "Запрос"
            && let Some(result) = self.run_query(chain, at, report)
        {
            return Some(result);
        }
        let Some(member) = class.member(link.name, link.called) else {
            if class.has_fields && !link.called {
                self.check_named_field(&contents, link.name, chain, at, report);
            } else {
                self.report_missing_member(class, chain, at, report);
            }
            return None;
        };
        if class.name == "Структура"
            && link.calls(INSERT)
            && let Some(key) = self.unit.string_argument(link, 0)
            && !bsl::is_name(key.trim())
            && !self
                .unit
                .is_directly_in(chain.statement, StatementKind::Try)
        {
            report.add(&FIELD, link.line, english!("code.bad-key", key));
        }
        if class.name == "ТаблицаЗначений" {
            self.check_columns_in_arguments(&contents, chain, at, report);
        }
        // With an order of traversal, a result is unloaded into a table or into a tree.
        if link.calls(&["Выгрузить", "Unload"]) && self.unit.arguments(link).next().is_some()
        {
            return None;
        }
        Some(KnownValue::Instance(member.gives()?, contents))
    }

    fn check_columns_in_arguments(
        &self,
        contents: &Contents,
        chain: &Chain,
        at: usize,
        report: &mut NameFindings,
    ) {
        let link = chain.links[at];
        let Some((_, places)) = TAKE_COLUMNS.iter().find(|(names, _)| link.calls(names)) else {
            return;
        };
        for place in *places {
            if let Some([literal]) = self.unit.arguments(link).nth(*place) {
                for column in literal.listed() {
                    self.check_named_field(contents, column, chain, at, report);
                }
            }
        }
    }

    fn check_named_field(
        &self,
        contents: &Contents,
        wanted: &str,
        chain: &Chain,
        at: usize,
        report: &mut NameFindings,
    ) {
        let Contents::Named {
            names,
            until,
            is_returned,
        } = contents
        else {
            return;
        };
        if chain.statement >= *until
            || names.iter().any(|known| name::same(known, wanted))
            || self.is_an_existence_test(chain)
        {
            return;
        }
        let owner = spelled(&chain.links[..at]);
        let message = match &names[..] {
            [] => english!("names.no-fields", owner, wanted),
            [shown @ .., _] if shown.len() >= 8 => english!(
                "names.no-field",
                owner,
                wanted,
                fields = shown[..8].join(", ") + ", …"
            ),
            all => english!("names.no-field", owner, wanted, fields = all.join(", ")),
        };
        if *is_returned {
            return report.warn(&FIELD, chain.links[at].line, message);
        }
        report.add(&FIELD, chain.links[at].line, message);
    }

    /// Reports a member that is not in the platform's type.
    pub fn report_missing_member(
        &self,
        class: &PlatformClass,
        chain: &Chain,
        at: usize,
        report: &mut NameFindings,
    ) {
        let link = chain.links[at];
        if link.called && class.has_async_twin(link.name) || self.is_an_existence_test(chain) {
            return;
        }
        let owner = spelled(&chain.links[..at]);
        let kind = class.name;
        let wanted = link.name;
        let rule = if link.called { &METHOD } else { &FIELD };
        let mut message = if link.called {
            english!("names.type-lacks-method", owner, kind, wanted)
        } else {
            english!("names.type-lacks-property", owner, kind, wanted)
        };
        match class.nearest(wanted, link.called) {
            Some(near) => message = english!("names.did-you-mean", message, near),
            None if class.grows => {
                message = english!("names.newer-platform", message);
                return report.warn(rule, link.line, message);
            }
            None => {}
        }
        report.add(rule, link.line, message);
    }

    fn check_member_of_a_string(&self, chain: &Chain, at: usize, report: &mut NameFindings) {
        let link = chain.links[at];
        let is_sure = self.scope.is_some_and(|scope| scope.knows_its_attributes());
        if link.called && is_sure && !self.is_an_existence_test(chain) {
            let message = english!(
                "names.type-lacks-method",
                owner = spelled(&chain.links[..at]),
                kind = "Строка",
                wanted = link.name
            );
            report.add(&METHOD, link.line, message);
        }
    }

    /// A short `Попытка` that goes on after a failure is how code asks whether a member exists.
    pub fn is_an_existence_test(&self, chain: &Chain) -> bool {
        let unit = self.unit;
        let Some(attempt) = unit.statement(chain.statement).parent else {
            return false;
        };
        let body = &unit.statement(attempt).body;
        if unit.kind(attempt) != StatementKind::Try || body.len() > 2 {
            return false;
        }
        let mut handler = unit.statement(body.end).body.clone();
        !handler.any(|index| unit.kind(index) == StatementKind::Raise)
    }
}
