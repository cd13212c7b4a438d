//! Code that reads a member of a value which, by the method's own text, may not be there.

use std::ops::Range;

use harness_core::model::messages::english;
use harness_core::model::table;

use super::RuleFindings;
use super::catalogue::UNDEFINED_USED;
use super::chain::{Chain, spelled};
use super::slips::are_same;
use super::unit::Unit;
use crate::WORDS;
use crate::bsl::{self, Keyword, StatementKind, Token};

const STORAGES: &[&str] = table::list!(WORDS, "absent: storages");
const MESSAGES: &[&str] = table::list!(WORDS, "absent: messages");

/// Bounds the depth to which a denied condition is followed.
const MAX_TOKENS: usize = 500;

/// What a test has found to be missing.
#[derive(Clone, Copy)]
struct MissingValue<'t, 'a> {
    owner: &'t [Token<'a>],
    part: AbsentPart<'a>,
}

#[derive(Clone, Copy)]
enum AbsentPart<'a> {
    /// The owner is `Неопределено`.
    Whole,
    Key(&'a str),
    /// The owner is an empty collection.
    Items,
}

impl MissingValue<'_, '_> {
    /// Whether the tokens after the owner ask for what is missing.
    fn is_asked_for(self, after: &[Token]) -> bool {
        match (self.part, after) {
            (AbsentPart::Whole, [next, ..]) => next.is_symbol(b'.') || next.is_symbol(b'['),
            (AbsentPart::Key(key), [dot, member, ..]) => dot.is_symbol(b'.') && member.is(key),
            (AbsentPart::Items, [open, zero, ..]) => open.is_symbol(b'[') && zero.text == "0",
            _ => false,
        }
    }

    /// The first mention of the owner's variable among the tokens, if it asks for what is missing.
    /// Any other mention may mend the value.
    fn first_use(self, tokens: &[Token]) -> FirstUse {
        let variable = self.owner[0].text;
        for (at, token) in tokens.iter().enumerate() {
            if !token.is_word() || !token.is(variable) || at > 0 && tokens[at - 1].is_symbol(b'.') {
                continue;
            }
            return match tokens[at..].split_at_checked(self.owner.len()) {
                Some((head, after)) if are_same(head, self.owner) && self.is_asked_for(after) => {
                    FirstUse::Fails(token.line)
                }
                _ => FirstUse::Other,
            };
        }
        FirstUse::Nowhere
    }

    fn owner_text(self) -> String {
        bsl::joined(self.owner)
    }

    fn message(self) -> String {
        let owner = self.owner_text();
        match self.part {
            AbsentPart::Whole => english!("code.tested-undefined", owner),
            AbsentPart::Key(key) => english!("code.tested-no-key", owner, key),
            AbsentPart::Items => english!("code.tested-empty", owner),
        }
    }
}

enum FirstUse {
    /// Holds the line.
    Fails(usize),
    Other,
    Nowhere,
}

/// What is missing when the condition has the value `holds`.
fn absences<'t, 'a>(condition: &'t [Token<'a>], holds: bool) -> Vec<MissingValue<'t, 'a>> {
    if let Some((operator, operands)) = bsl::logical_operands(condition) {
        if (operator == Keyword::And) != holds {
            return Vec::new();
        }
        return operands
            .into_iter()
            .flat_map(|operand| absences(operand, holds))
            .collect();
    }
    let (owner, part) = match bsl::unbracketed(condition) {
        [not, rest @ ..] if not.is_keyword(Keyword::Not) && rest.len() < MAX_TOKENS => {
            return absences(rest, !holds);
        }
        [owner @ .., sign, last] if last.is_keyword(Keyword::Undefined) => match sign.text {
            "=" if holds => (owner, AbsentPart::Whole),
            "<>" if !holds => (owner, AbsentPart::Whole),
            _ => return Vec::new(),
        },
        [owner @ .., _, count, _, _, sign, zero]
            if count.is_any(&["Количество", "Count"]) && zero.text == "0" =>
        {
            match sign.text {
                "=" if holds => (owner, AbsentPart::Items),
                "<>" | ">" if !holds => (owner, AbsentPart::Items),
                _ => return Vec::new(),
            }
        }
        [owner @ .., _, has, _, key, _] if has.is_any(&["Свойство", "Property"]) && !holds => {
            match key.content() {
                Some(key) => (owner, AbsentPart::Key(key)),
                None => return Vec::new(),
            }
        }
        _ => return Vec::new(),
    };
    let is_a_path = owner.first().is_some_and(Token::is_word)
        && owner
            .iter()
            .all(|token| token.is_word() || token.is_symbol(b'.'));
    Vec::from_iter(is_a_path.then_some(MissingValue { owner, part }))
}

/// `А = Неопределено И А.Имя = ""`, and the same inside the branch that such a test opens.
pub fn used_where_missing(unit: &Unit, report: &mut RuleFindings) {
    for index in unit.statements.clone() {
        if !unit.is_split_by_directives(index) {
            check_operands(unit.expression(index), report);
        }
        if unit.kind(index) == StatementKind::If {
            check_branches(unit, index, report);
        }
    }
}

fn check_operands(expression: &[Token], report: &mut RuleFindings) {
    let Some((operator, operands)) = bsl::logical_operands(expression) else {
        return;
    };
    for pair in operands.windows(2) {
        for absence in absences(pair[0], operator == Keyword::And) {
            if let FirstUse::Fails(line) = absence.first_use(pair[1]) {
                report.add(&UNDEFINED_USED, line, absence.message());
            }
        }
        // The test comes too late.
        for absence in absences(pair[1], operator == Keyword::Or) {
            if let FirstUse::Fails(line) = absence.first_use(pair[0]) {
                let owner = absence.owner_text();
                report.add(&UNDEFINED_USED, line, english!("code.tested-late", owner));
            }
        }
    }
    for operand in operands {
        check_operands(operand, report);
    }
}

fn check_branches(unit: &Unit, first: usize, report: &mut RuleFindings) {
    let branches: Vec<usize> = unit.module.branches(first).collect();
    let mut denied = Vec::new();
    for &branch in &branches {
        let condition = unit.condition(branch);
        let body = unit.statement(branch).body.clone();
        let mut known = absences(condition, true);
        if unit.kind(branch) == StatementKind::Else {
            known.append(&mut denied);
        }
        denied = absences(condition, false);
        // A branch that only shows a message lets the code go on without the value.
        let goes_on = branches.len() == 1 && body.clone().all(|index| is_a_message(unit, index));
        for absence in known {
            let end = if goes_on && !body.is_empty() {
                unit.end_of_block_around(branch)
            } else {
                body.end
            };
            if let Some(line) = first_failure(unit, absence, body.start..end) {
                report.add(&UNDEFINED_USED, line, absence.message());
            }
        }
    }
    // Without an `Иначе`, the code after the test runs when the value is missing too.
    let after = unit.statement(first).body.end..unit.end_of_block_around(first);
    if branches.len() == 1 && !after.is_empty() {
        for absence in denied {
            if let Some(line) = first_failure(unit, absence, after.clone()) {
                let owner = absence.owner_text();
                let message = english!(
                    "code.outside-its-test",
                    owner,
                    line = unit.statement(first).line
                );
                report.add(&UNDEFINED_USED, line, message);
            }
        }
    }
}

fn is_a_message(unit: &Unit, index: usize) -> bool {
    let chains = unit.chains_in(index..index + 1);
    chains
        .first()
        .is_some_and(|call| unit.stands_alone(call) && call.last().calls(MESSAGES))
}

/// The line at which the statements ask for what is missing, with nothing before it that could mend
/// the value or leave.
fn first_failure(unit: &Unit, absence: MissingValue, statements: Range<usize>) -> Option<usize> {
    let variable = absence.owner[0].text;
    // Another method can set a variable of the module, or an attribute.
    let is_private = absence.owner.len() == 1
        && !unit.module.has_variable(variable)
        && unit.is_own_variable(variable);
    let start = unit.module.statements.get(statements.start)?;
    for index in statements {
        let statement = unit.statement(index);
        match absence.first_use(unit.tokens(index)) {
            FirstUse::Fails(line) => {
                let is_sure = statement.depth <= start.depth
                    && !unit.module.branches_between(start.line, line)
                    && !unit.tokens(index).iter().any(|token| token.is_symbol(b'?'));
                return is_sure.then_some(line);
            }
            FirstUse::Other => return None,
            FirstUse::Nowhere => {}
        }
        let is_a_call = statement.kind == StatementKind::Call && !is_a_message(unit, index);
        if unit.leaves(index) || is_a_call && (!is_private || unit.runs_text()) {
            return None;
        }
    }
    None
}

/// The line at which a method reads a member of a variable, from this statement on, before it has
/// tested anything.
pub fn untested_use(unit: &Unit, variable: &str, from: usize) -> Option<usize> {
    let name = unit
        .all_tokens()
        .iter()
        .find(|token| token.is_word() && token.is(variable))?;
    let absence = MissingValue {
        owner: std::slice::from_ref(name),
        part: AbsentPart::Whole,
    };
    if !unit.statements.contains(&from) {
        return None;
    }
    first_failure(unit, absence, from..unit.end_of_block_around(from))
}

/// A parameter whose default is `Неопределено`, settings that may never have been saved, and a
/// result that the method tests only after it has used it.
pub fn used_without_a_test(unit: &Unit, report: &mut RuleFindings) {
    for parameter in optional_parameters(unit) {
        if let Some(line) = untested_use(unit, parameter, unit.statements.start) {
            let message = english!("code.optional-untested", parameter);
            report.add(&UNDEFINED_USED, line, message);
        }
    }
    for write in unit.statements.clone() {
        let (Some(variable), Some(source)) = (unit.target(write), unit.value_chain(write)) else {
            continue;
        };
        if unit.kind(write).is_loop()
            || unit.is_directly_in(write, StatementKind::Try)
            || write + 1 == unit.end_of_block_around(write)
            || !loads_settings(source) && !is_tested_later(unit, write)
            || source.last().calls(&["Добавить", "Add"])
        {
            continue;
        }
        if let Some(line) = untested_use(unit, variable, write + 1) {
            let call = spelled(&source.links);
            let message = english!("code.result-untested", call, variable);
            report.add(&UNDEFINED_USED, line, message);
        }
    }
}

fn optional_parameters<'a>(unit: &Unit<'_, 'a>) -> Vec<&'a str> {
    unit.header()
        .windows(3)
        .filter(|tokens| tokens[1].is_symbol(b'=') && tokens[2].is_keyword(Keyword::Undefined))
        .map(|tokens| tokens[0].text)
        .collect()
}

/// The method's own test shows that the value can be missing.
fn is_tested_later(unit: &Unit, write: usize) -> bool {
    let block = unit.statement(write).parent;
    let mut mentions = unit
        .uses_after(write)
        .filter(|chain| chain.variable().is_some());
    mentions.next().is_some_and(|chain| {
        unit.statement(chain.statement).parent == block
            && unit.kind(chain.statement) == StatementKind::If
            && matches!(unit.comparison(chain), Some((_, [value])) if value.is_keyword(Keyword::Undefined))
    })
}

fn loads_settings(source: &Chain) -> bool {
    matches!(source.links[..], [storage, load] if storage.is(STORAGES) && load.calls(&["Загрузить", "Load"]))
}
