//! `СтрШаблон`, and its twin in the Standard Subsystems Library: the places of a template against
//! its values.

use harness_core::model::messages::english;

use super::ValueTracker;
use crate::bsl::{Token, name};
use crate::code::chain::Chain;
use crate::names::NameFindings;
use crate::names::rules::TEMPLATE;

const PLATFORM: &[&str] = &["СтрШаблон", "StrTemplate"];
const LIBRARY: &[&str] = &["ПодставитьПараметрыВСтроку", "SubstituteParametersToString"];

impl<'a> ValueTracker<'_, 'a> {
    pub fn check_template(&self, chain: &Chain<'a>, report: &mut NameFindings) {
        let call = chain.last();
        let is_platforms =
            chain.is_call_of(PLATFORM) && self.unit.module.method(call.name).is_none();
        // Code for old platforms has its own copies, such as `СтрШаблон_`.
        let is_a_twin = call.called
            && LIBRARY
                .iter()
                .chain(PLATFORM)
                .any(|twin| name::same(call.name.trim_matches('_'), twin));
        if !is_a_twin {
            return;
        }
        if self.unit.is_split_by_directives(chain.statement) || self.is_an_existence_test(chain) {
            return;
        }
        let arguments: Vec<&[Token]> = self.unit.arguments(call).collect();
        let Some((template, values)) = arguments.split_first() else {
            return;
        };
        let Some(text) = self.text(template, chain.statement) else {
            return;
        };
        if text.has_gaps {
            return;
        }
        let mut places = Vec::new();
        for (_, line) in text.literals.iter().flat_map(Token::pieces) {
            add_places(line, is_platforms, &mut places);
        }
        let highest = places.iter().copied().max().unwrap_or(0);
        let name = call.name;
        let given = values.len();
        let lost =
            (1..=given).rfind(|place| !places.contains(place) && !values[place - 1].is_empty());
        let (message, fails) = if highest > given {
            (english!("names.template-lacks-value", name, highest), true)
        } else if let Some(lost) = lost {
            (
                english!("names.template-lacks-place", name, lost),
                lost > highest,
            )
        } else {
            return;
        };
        // The library's function throws nothing: it only gives a wrong text.
        if fails && is_platforms {
            report.add(&TEMPLATE, call.line, message);
        } else {
            report.warn(&TEMPLATE, call.line, message);
        }
    }
}

/// Adds the places `%1` to `%9` of a text. The platform also has `%10`, `%(1)` before a digit, and
/// `%%` for the sign itself.
fn add_places(mut text: &str, is_platforms: bool, places: &mut Vec<usize>) {
    while let Some((_, after)) = text.split_once('%') {
        text = after;
        if is_platforms && let Some(rest) = after.strip_prefix('%') {
            text = rest;
            continue;
        }
        let number = if is_platforms {
            after.strip_prefix('(').unwrap_or(after)
        } else {
            after
        };
        match number.as_bytes() {
            [b'1', b'0', ..] if is_platforms => places.push(10),
            [digit @ b'1'..=b'9', ..] => places.push(usize::from(digit - b'0')),
            _ => {}
        }
    }
}
