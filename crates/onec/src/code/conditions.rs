//! Conditions whose answer is known before they run.

use harness_core::model::messages::english;

use super::RuleFindings;
use super::catalogue::CONSTANT_CONDITION;
use super::chain::{Chain, spelled};
use super::slips::{are_same, is_steady};
use super::unit::Unit;
use crate::bsl::{self, Keyword, Token, TokenKind};

const TYPE_OF: &[&str] = &["ТипЗнч", "TypeOf"];
const LOWER: &[&str] = &["НРег", "Lower"];
const UPPER: &[&str] = &["ВРег", "Upper"];
const ENDS: &[&str] = &["Лев", "Прав", "Left", "Right"];
const MIDDLE: &[&str] = &["Сред", "Mid"];
const MEASURES: &[&str] = &["СтрНайти", "Найти", "СтрДлина", "StrFind", "Find", "StrLen"];
const SEARCHES: &[&str] = &[
    "СтрНайти",
    "Найти",
    "СтрНачинаетсяС",
    "СтрЗаканчиваетсяНа",
    "StrFind",
    "Find",
    "StrStartsWith",
    "StrEndsWith",
];

/// A result is compared with a constant that it can never be: `ТипЗнч(А) = "Строка"`.
pub fn impossible_value(unit: &Unit, report: &mut RuleFindings) {
    for chain in &unit.chains {
        let compared = unit.comparison(chain).or_else(|| searched_for(unit, chain));
        let Some((sign, constant)) = compared else {
            continue;
        };
        let source = unit.only_source(chain).unwrap_or(chain);
        if is_never(unit, source, sign, constant) {
            let value = bsl::joined(constant);
            let message = english!("code.never-gives", call = spelled(&source.links), value);
            report.add(&CONSTANT_CONDITION, constant[0].line, message);
        }
    }
}

/// The literal in `СтрНайти(НРег(А), "…")`, where the chain is the first argument.
fn searched_for<'m, 'a>(unit: &Unit<'m, 'a>, chain: &Chain) -> Option<(&'a str, &'m [Token<'a>])> {
    let tokens = &unit.module.tokens;
    let [.., before, search, _] = &tokens[..chain.tokens.start] else {
        return None;
    };
    let [comma, literal, close, ..] = &tokens[chain.tokens.end..] else {
        return None;
    };
    let is_search = comma.is_symbol(b',')
        && close.is_symbol(b')')
        && search.is_any(SEARCHES)
        && !before.is_symbol(b'.');
    is_search.then_some(("in", std::slice::from_ref(literal)))
}

fn is_never(unit: &Unit, source: &Chain, sign: &str, constant: &[Token]) -> bool {
    let call = source.last();
    if source.links.len() > 1 {
        return call.calls(&["Количество", "Count"]) && is_below_zero(sign, constant);
    }
    if !call.called || unit.module.method(call.name).is_some() {
        return false;
    }
    if call.is(TYPE_OF) {
        return sign != "in";
    }
    if call.is(MEASURES) {
        return is_below_zero(sign, constant);
    }
    let Some(text) = constant[0].content() else {
        return false;
    };
    match sign {
        "=" | "<>" | "in" if call.is(LOWER) => text.contains(char::is_uppercase),
        "=" | "<>" | "in" if call.is(UPPER) => text.contains(char::is_lowercase),
        "=" | "<>" if call.is(ENDS) => is_longer(text, unit.arguments(call).nth(1)),
        "=" | "<>" if call.is(MIDDLE) => is_longer(text, unit.arguments(call).nth(2)),
        _ => false,
    }
}

fn is_below_zero(sign: &str, constant: &[Token]) -> bool {
    match constant {
        [zero] => zero.text == "0" && matches!(sign, "<" | ">="),
        _ => true,
    }
}

fn is_longer(text: &str, length: Option<&[Token]>) -> bool {
    let Some([length]) = length else {
        return false;
    };
    let letters = text.replace("\"\"", "\"").chars().count();
    length.text.parse().is_ok_and(|most: usize| letters > most)
}

/// `А <> 1 Или А <> 2`, and `А = 1 И А = 2`.
pub fn opposed_operands(unit: &Unit, report: &mut RuleFindings) {
    for index in unit.statements.clone() {
        if let Some(subject) = opposed_in(unit.expression(index))
            && !unit.is_split_by_directives(index)
        {
            let text: String = subject.iter().take(12).map(|token| token.text).collect();
            let message = english!("code.opposed-operands", subject = text);
            report.add(&CONSTANT_CONDITION, subject[0].line, message);
        }
    }
}

fn opposed_in<'t, 'a>(expression: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let (operator, operands) = bsl::logical_operands(expression)?;
    let sign = if operator == Keyword::Or { "<>" } else { "=" };
    let tests: Vec<_> = operands
        .iter()
        .filter_map(|operand| test_of_a_constant(operand, sign))
        .collect();
    for (place, (subject, constant)) in tests.iter().enumerate() {
        let is_opposed = tests[..place]
            .iter()
            .any(|(earlier, other)| are_same(earlier, subject) && !are_same(other, constant));
        if is_opposed && is_steady(subject) {
            return Some(subject);
        }
    }
    operands.into_iter().find_map(opposed_in)
}

/// The two sides of `Вид = "Счет"`, if this sign stands between them.
fn test_of_a_constant<'t, 'a>(
    operand: &'t [Token<'a>],
    sign: &str,
) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    let operand = bsl::unbracketed(operand);
    let sides: Vec<_> = bsl::split(operand, |token| token.is_comparison()).collect();
    let [subject, constant] = sides[..] else {
        return None;
    };
    let is_constant = match constant {
        [only] => only.is_literal(),
        [call, _, name, _] if call.is_any(&["Тип", "Type"]) => name.kind == TokenKind::String,
        [first, _, _, _, _] => first.is_any(&["Перечисления", "Enums"]),
        _ => false,
    };
    let is_denied = subject.first()?.is_keyword(Keyword::Not);
    (is_constant && !is_denied && operand[subject.len()].text == sign)
        .then_some((subject, constant))
}
