//! A query that one method makes, fills in and runs: its parameters, and the columns of its
//! results.

use harness_core::model::messages::english;

use super::life::{INSERT, UseEffect};
use super::text::KnownText;
use super::{Contents, KnownValue, ValueTracker};
use crate::bsl::{self, Token, name};
use crate::code::chain::Chain;
use crate::code::reads::{EXECUTE, QUERY, SET_PARAMETER};
use crate::names::NameFindings;
use crate::names::platform::PlatformClass;
use crate::names::rules::PARAMETER;
use crate::query::{self, Query};

const TEXT: &[&str] = &["Текст", "Text"];

/// What the method has done to a query by the time that it runs.
struct Prepared<'a> {
    text: Option<KnownText<'a>>,
    /// `None` if any parameter may be set.
    parameters: Option<Vec<&'a str>>,
}

impl<'s, 'a> ValueTracker<'s, 'a> {
    /// If the link at `at` runs a query whose text is known: checks its parameters, and gives its
    /// result.
    pub fn run_query(
        &self,
        chain: &Chain<'a>,
        at: usize,
        report: &mut NameFindings,
    ) -> Option<KnownValue<'s, 'a>> {
        let call = chain.links[at];
        if at != 1 || !call.calls(EXECUTE) {
            return None;
        }
        let Prepared { text, parameters } = self.prepared(chain)?;
        let text = text?;
        if let Some(mut known) = parameters
            && !self.is_an_existence_test(chain)
        {
            for literal in &text.literals {
                for used in query::parameters(literal, text.only().is_some()) {
                    if !name::is_any(used, &known) {
                        known.push(used);
                        let message = english!("names.parameter-not-set", used);
                        report.add(&PARAMETER, call.line, message);
                    }
                }
            }
        }
        let mut results = Vec::new();
        for columns in Query::of_any_literal(text.only()?)?.results() {
            results.push(columns.map_or(Contents::Unknown, Contents::named));
        }
        if call.is(&["Выполнить", "Execute"]) {
            return Some(KnownValue::Instance(
                PlatformClass::named("РезультатЗапроса")?,
                results.pop()?,
            ));
        }
        Some(KnownValue::Batch(results.into()))
    }

    fn prepared(&self, run: &Chain<'a>) -> Option<Prepared<'a>> {
        let unit = self.unit;
        let (made, _) = self.reaching(run.first().name, run.statement)?;
        if !unit.constructs(made, QUERY) {
            return None;
        }
        let argument = bsl::arguments(unit.value(made), 2).next();
        let mut text = argument.and_then(|tokens| self.text(tokens, made));
        let mut parameters = Some(Vec::new());
        // In a loop, what follows the run also precedes the next one.
        let end = match unit.loop_since(made, run.statement) {
            Some(pass) => unit.statement(pass).body.end,
            None => run.statement + 1,
        };
        for chain in unit
            .uses_after(made)
            .take_while(|chain| chain.statement < end)
        {
            let effect = match chain.links[1..] {
                [] if matches!(self.effect_of_handing_over(chain), UseEffect::Nothing) => continue,
                [] => return None,
                [property] if property.is(TEXT) => {
                    text = self.text_after(text, chain, run.statement);
                    continue;
                }
                [call] if call.calls(SET_PARAMETER) => self.named_by(call, 0),
                [property, ref rest @ ..] if property.is(&["Параметры", "Parameters"]) => {
                    match rest {
                        [call] if call.calls(INSERT) => self.named_by(*call, 0),
                        _ => UseEffect::Opens,
                    }
                }
                _ => continue,
            };
            match (effect, &mut parameters) {
                (UseEffect::Adds(name), Some(names)) => names.push(name),
                _ => parameters = None,
            }
        }
        Some(Prepared { text, parameters })
    }

    /// The query's text after a statement that names `Запрос.Текст`, as the statement `run` will
    /// see it.
    fn text_after(
        &self,
        before: Option<KnownText<'a>>,
        chain: &Chain<'a>,
        run: usize,
    ) -> Option<KnownText<'a>> {
        let unit = self.unit;
        let statement = chain.statement;
        if !unit.is_assigned(chain) {
            // A property is passed by reference too.
            return match self.effect_of_handing_over(chain) {
                UseEffect::Replaces => None,
                _ => before,
            };
        }

        let is_sure = statement < run
            && unit.precedes(statement, run)
            && !unit
                .module
                .branches_between(unit.statement(statement).line, unit.statement(run).line);
        let value = unit.value(statement);
        let Some(added) = addition(value, chain.first().name) else {
            return if is_sure {
                self.text(value, statement)
            } else {
                None
            };
        };
        let mut text = before.unwrap_or(KnownText {
            literals: Vec::new(),
            has_gaps: true,
        });
        // What is added under a condition may be missing, and still asks for its parameters when it
        // is there.
        text.has_gaps = true;
        if statement < run && unit.may_reach(statement, run) {
            text.append(self.text(added, statement));
        }
        Some(text)
    }
}

/// What follows `Запрос.Текст +`.
fn addition<'t, 'a>(value: &'t [Token<'a>], query: &str) -> Option<&'t [Token<'a>]> {
    match value {
        [own, _, text, plus, added @ ..]
            if own.is(query) && text.is_any(TEXT) && plus.is_symbol(b'+') =>
        {
            Some(added)
        }
        _ => None,
    }
}
