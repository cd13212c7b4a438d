//! String literals that do not say what the code around them needs.

use harness_core::model::messages::english;

use super::RuleFindings;
use super::catalogue::{OVERWRITTEN_VALUE, WRONG_LITERAL};
use super::slips::are_same;
use super::unit::Unit;
use crate::bsl::{self, BslStatement, Keyword, StatementKind, Token};

const REPLACE: &[&str] = &["СтрЗаменить", "StrReplace"];
const SETTERS: &[&str] = &["Вставить", "Insert", "УстановитьПараметр", "SetParameter"];

/// `НСтр("Готово")` gives an empty string.
pub fn text_without_a_language(unit: &Unit, report: &mut RuleFindings) {
    for call in unit
        .chains
        .iter()
        .filter(|chain| chain.is_call_of(&["НСтр", "NStr"]))
    {
        if let Some([literal]) = unit.arguments(call.first()).next()
            && literal.text.contains(char::is_alphabetic)
            && literal.is_string()
            && !literal.text.contains('=')
        {
            let message = english!("code.no-language").to_owned();
            report.add(&WRONG_LITERAL, literal.line, message);
        }
    }
}

/// `Новый Структура("Код Имя", …)`, and a value for which the literal has no key.
pub fn keys_of_a_structure(unit: &Unit, report: &mut RuleFindings) {
    let tokens = unit.all_tokens();
    for (at, pair) in tokens.windows(2).enumerate() {
        if !pair[0].is_keyword(Keyword::New) || !pair[1].is_any(&["Структура", "Structure"])
        {
            continue;
        }
        let arguments: Vec<_> = bsl::arguments(tokens, at + 2).collect();
        let [[literal], values @ ..] = &arguments[..] else {
            continue;
        };
        let Some(keys) = literal.content() else {
            continue;
        };
        let keys: Vec<&str> = keys.split(',').map(str::trim).collect();
        let given = values.iter().filter(|value| !value.is_empty()).count();
        if let Some(key) = keys
            .iter()
            .find(|key| !key.is_empty() && !bsl::is_name(key))
        {
            report.add(&WRONG_LITERAL, literal.line, english!("code.bad-key", key));
        } else if given > keys.len() {
            let message = english!("code.more-values", keys = keys.len(), given);
            report.add(&WRONG_LITERAL, literal.line, message);
        }
    }
}

/// `Текст = СтрЗаменить(Текст, "%Имя%", …)`, where the text has no such place.
pub fn place_not_in_the_text(unit: &Unit, report: &mut RuleFindings) {
    for call in unit.chains.iter().filter(|chain| chain.is_call_of(REPLACE)) {
        let Some([variable]) = unit.arguments(call.first()).next() else {
            continue;
        };
        let Some(place) = unit.string_argument(call.first(), 1) else {
            continue;
        };
        let is_a_place =
            place.starts_with(['%', '[', '&']) && place.contains(char::is_alphanumeric);
        if is_a_place && variable.is_word() && lacks(unit, variable.text, place, call.statement) {
            let message = english!("code.no-place", variable = variable.text, place);
            report.add(&WRONG_LITERAL, variable.line, message);
        }
    }
}

/// Follows a variable back through its replacements to the literal that it started as.
fn lacks<'a>(unit: &Unit<'_, 'a>, variable: &'a str, place: &str, mut reader: usize) -> bool {
    let mentions = |token: &Token| token.is_string() && token.text.contains(place);
    while let Some(write) = unit.sure_write(variable, reader) {
        let is_passed_between = unit.uses_after(write).any(|chain| chain.statement < reader);
        if is_passed_between || unit.loop_since(write, reader).is_some() {
            return false;
        }
        match unit.value(write) {
            [literal] => return literal.is_string() && !mentions(literal),
            // A function of one template, such as `НСтр`, only translates it.
            [.., open, literal, _] if open.is_symbol(b'(') && literal.text.contains('%') => {
                return literal.is_string()
                    && !mentions(literal)
                    && unit.value_chain(write).is_some();
            }
            [call, _, text, _, filled, rest @ ..] if call.is_any(REPLACE) && text.is(variable) => {
                if filled.content() == Some(place) {
                    return !rest.iter().any(mentions);
                }
                // A value may bring named places of its own, and hardly numbered ones.
                if place.len() > 2 {
                    return false;
                }
                reader = write;
            }
            _ => return false,
        }
    }
    false
}

/// `Отбор.Вставить("Код", …)`, or a query's `УстановитьПараметр`.
struct Insertion<'t, 'a> {
    owner: &'t [Token<'a>],
    key: &'a str,
    value: &'t [Token<'a>],
}

fn insertion<'t, 'a>(unit: &Unit<'t, 'a>, index: usize) -> Option<Insertion<'t, 'a>> {
    let tokens = unit.tokens(index);
    let open = tokens.iter().position(|token| token.nesting() > 0)?;
    let ([owner @ .., _, setter], [_, key, comma, value @ .., _]) = tokens.split_at(open) else {
        return None;
    };
    if unit.kind(index) != StatementKind::Call || !setter.is_any(SETTERS) || !comma.is_symbol(b',')
    {
        return None;
    }
    let key = key.content()?;
    // A value may be made from the one that it replaces.
    let variable = owner.first()?.text;
    (!value.iter().any(|token| token.is(variable))).then_some(Insertion { owner, key, value })
}

/// A run of insertions gives one key two values, where another key was likely meant.
pub fn key_inserted_twice(unit: &Unit, report: &mut RuleFindings) {
    let mut run: Vec<(&BslStatement, Insertion)> = Vec::new();
    for index in unit.statements.clone() {
        let statement = unit.statement(index);
        let Some(inserted) = insertion(unit, index) else {
            run.clear();
            continue;
        };
        let goes_on = run.last().is_some_and(|(last, earlier)| {
            last.parent == statement.parent
                && are_same(earlier.owner, inserted.owner)
                && !unit.module.branches_between(last.line, statement.line)
        });
        if !goes_on {
            run.clear();
        }
        if let Some((first, earlier)) = run.iter().rfind(|(_, earlier)| earlier.key == inserted.key)
            && !are_same(earlier.value, inserted.value)
        {
            let message = english!("code.key-twice", key = inserted.key, line = first.line);
            report.add(&OVERWRITTEN_VALUE, statement.line, message);
        }
        run.push((statement, inserted));
    }
}
