//! Statements and declarations that the parser lets through and the platform does not.

use std::collections::HashSet;

use harness_core::model::messages::english;

use super::NameFindings;
use super::declarations::MethodDirective;
use super::rules::SYNTAX;
use crate::bsl::name::{self, Name};
use crate::bsl::{Keyword, Method, Module, Sides, StatementKind, Token, TokenKind};

/// Words that start a statement and take operands without brackets.
const STATEMENT_WORDS: &[&str] = &[
    "Выполнить",
    "Execute",
    "ДобавитьОбработчик",
    "AddHandler",
    "УдалитьОбработчик",
    "RemoveHandler",
];
pub const AWAIT: &[&str] = &["Ждать", "Await"];

pub fn is_statement_word(token: &Token) -> bool {
    token.is_any(STATEMENT_WORDS)
}

pub fn check(module: &Module, report: &mut NameFindings) {
    if let Some(line) = module.unpaired {
        report.add(&SYNTAX, line, english!("names.unpaired").to_owned());
    }

    for index in 0..module.statements.len() {
        if let Some((line, message)) = statement_error(module, index) {
            add_if_compiled(module, report, line, message);
        }
    }
    for (index, method) in module.methods.iter().enumerate() {
        check_header(module, method, &module.methods[..index], report);
        check_body(module, method, report);
    }
    for pair in module
        .tokens
        .windows(2)
        .filter(|pair| !module.branches_between(pair[0].line, pair[1].line))
    {
        let closes = matches!(
            pair[0].kind,
            TokenKind::Keyword(Keyword::EndIf | Keyword::EndDo | Keyword::EndTry)
        );
        if closes
            && (pair[1].is_word() || opens_a_block(&pair[1]) || pair[1].is_keyword(Keyword::Return))
        {
            add_if_compiled(
                module,
                report,
                pair[0].line,
                english!("names.no-semicolon", word = pair[0].text),
            );
        }
    }
}

/// Code that no side compiles may hold anything.
fn add_if_compiled(module: &Module, report: &mut NameFindings, line: usize, message: String) {
    if module.sides_at(line) != Sides::NONE {
        report.add(&SYNTAX, line, message);
    }
}

fn sides_of(module: &Module, method: &Method) -> Sides {
    let directed = MethodDirective::of(method).map_or(Sides::ALL, |directive| directive.sides);
    module.sides_at(*method.lines.start()) & directed
}

/// The tokens of a method with the one before them, which may be `Асинх`.
fn with_token_before<'m, 'a>(module: &'m Module<'a>, method: &Method) -> &'m [Token<'a>] {
    &module.tokens[method.tokens.start.saturating_sub(1)..method.tokens.end]
}

fn opens_a_block(token: &Token) -> bool {
    matches!(
        token.kind,
        TokenKind::Keyword(Keyword::If | Keyword::For | Keyword::While | Keyword::Try)
    )
}

fn check_header(module: &Module, method: &Method, above: &[Method], report: &mut NameFindings) {
    let line = *method.lines.start();
    let name = method.name;
    let is_repeated = module
        .method(name)
        .is_some_and(|first| first.lines != method.lines);
    if is_repeated
        && above.iter().any(|other| {
            name::same(other.name, name) && sides_of(module, other).meets(sides_of(module, method))
        })
    {
        add_if_compiled(module, report, line, english!("names.method-twice", name));
    }
    let mut seen = HashSet::new();
    if let Some(twice) = method
        .params
        .iter()
        .find(|parameter| !seen.insert(Name(parameter)))
    {
        add_if_compiled(
            module,
            report,
            line,
            english!("names.parameter-twice", name, twice),
        );
    }

    // The parser lets a header be repeated, since each branch of an `#Если` may give one.
    let mut headers = with_token_before(module, method)[1..]
        .iter()
        .filter(|token| {
            token.is_keyword(Keyword::Procedure) || token.is_keyword(Keyword::Function)
        });
    if let Some(second) = headers.rfind(|token| token.line > line)
        && !module.branches_between(line, second.line)
    {
        add_if_compiled(
            module,
            report,
            second.line,
            english!("names.method-twice", name),
        );
    }
}

fn check_body(module: &Module, method: &Method, report: &mut NameFindings) {
    let name = method.name;
    let own = with_token_before(module, method);
    let awaits = own
        .windows(2)
        .find(|pair| pair[0].is_any(AWAIT) && starts_an_operand(&pair[1]));
    if let Some([word, _]) = awaits
        && !own.iter().any(|token| token.is_any(&["Асинх", "Async"]))
    {
        add_if_compiled(
            module,
            report,
            word.line,
            english!("names.not-async", word = word.text, name),
        );
    }
    let end = &module.tokens[method.tokens.end - 1];
    if end.is_keyword(Keyword::EndFunction) != method.is_function {
        add_if_compiled(
            module,
            report,
            end.line,
            english!("names.wrong-end", end = end.text, name),
        );
    }
    for statement in module
        .statements_of(method)
        .iter()
        .filter(|statement| statement.kind == StatementKind::Return)
    {
        match (method.is_function, statement.tokens.len() > 1) {
            (false, true) => add_if_compiled(
                module,
                report,
                statement.line,
                english!("names.procedure-returns", name),
            ),
            (true, false) => add_if_compiled(
                module,
                report,
                statement.line,
                english!("names.function-returns-nothing", name),
            ),
            _ => {}
        }
    }
    let late = module
        .statements_of(method)
        .windows(2)
        .find(|pair| pair[0].kind != StatementKind::Var && pair[1].kind == StatementKind::Var);
    if let Some([_, late]) = late {
        add_if_compiled(
            module,
            report,
            late.line,
            english!("names.late-variable").to_owned(),
        );
    }
}

/// The line and the message of what is wrong with one statement.
fn statement_error(module: &Module, index: usize) -> Option<(usize, String)> {
    let statement = &module.statements[index];
    let tokens = module.tokens_of(statement);
    let next = module.tokens.get(statement.tokens.end);
    let first = tokens.first()?;
    let last = tokens.last()?;
    // Each branch of an `#Если` may hold its own part of one statement.
    if module.branches_between(first.line, next.unwrap_or(last).line) {
        return None;
    }
    let operands = match statement.kind {
        StatementKind::Else | StatementKind::Try | StatementKind::Except | StatementKind::Var => {
            return None;
        }
        StatementKind::Jump if first.is_keyword(Keyword::Goto) => return None,
        StatementKind::Jump
            if !module
                .ancestors(index)
                .any(|block| module.statements[block].kind.is_loop()) =>
        {
            return Some((
                first.line,
                english!("names.outside-loop", word = first.text),
            ));
        }
        StatementKind::If | StatementKind::ElsIf | StatementKind::While | StatementKind::For => {
            return expression_error(&tokens[1..tokens.len() - 1], first);
        }
        StatementKind::ForEach => return expression_error(tokens.get(2..tokens.len() - 1)?, first),
        StatementKind::Return | StatementKind::Raise | StatementKind::Jump => &tokens[1..],
        StatementKind::Call if is_statement_word(first) => &tokens[1..],
        StatementKind::Call | StatementKind::Assign(_) => tokens,
    };
    let does_nothing = statement.kind == StatementKind::Call
        && !is_statement_word(first)
        && !first.is_any(AWAIT)
        && !last.is_symbol(b')');
    if !operands.is_empty()
        && let Some(error) = expression_error(operands, first)
    {
        return Some(error);
    }
    if does_nothing {
        return Some((
            first.line,
            english!("names.no-statement", word = first.text),
        ));
    }
    if next.is_some_and(opens_a_block) {
        return Some((last.line, missing_after(last)));
    }
    None
}

fn missing_after(token: &Token) -> String {
    english!(
        "names.no-operator",
        word = token.text.lines().last().unwrap_or_default().trim()
    )
}

fn is_value(token: &Token) -> bool {
    token.is_word() || token.is_literal()
}

/// Whether the token cannot follow a variable, so that `Ждать` before it must be the operator.
fn starts_an_operand(token: &Token) -> bool {
    is_value(token)
        || token.is_keyword(Keyword::New)
        || token.is_keyword(Keyword::Not)
        || token.is_symbol(b'?')
}

/// Operands and operators must take turns. The parser has already matched the brackets.
fn expression_error(tokens: &[Token], head: &Token) -> Option<(usize, String)> {
    let mut wants_operand = true;
    let mut before = head;
    for (at, token) in tokens.iter().enumerate() {
        let is_value = is_value(token);
        let is_gap = before.is_symbol(b'(') || before.is_symbol(b',');
        let continues = token.kind == TokenKind::String && before.kind == TokenKind::String;
        wants_operand = match (wants_operand, token.kind, token.text) {
            (true, ..)
                if token.is_any(AWAIT) && tokens.get(at + 1).is_some_and(starts_an_operand) =>
            {
                true
            }
            _ if is_value && (wants_operand || continues) => false,
            _ if is_value || !wants_operand && token.is_keyword(Keyword::Return) => {
                return Some((before.line, missing_after(before)));
            }
            (true, TokenKind::Keyword(Keyword::Not | Keyword::New), _)
            | (true, _, "(" | "-" | "+" | "?") => true,
            (true, _, ",") if is_gap => true,
            (true, _, ")") if is_gap => false,
            (false, _, ")" | "]") => false,
            (
                false,
                TokenKind::Keyword(Keyword::And | Keyword::Or | Keyword::To | Keyword::In),
                _,
            )
            | (
                false,
                _,
                "(" | "[" | "." | "," | "+" | "-" | "*" | "/" | "%" | "=" | "<>" | "<" | ">" | "<="
                | ">=",
            ) => true,
            _ => {
                return Some((
                    token.line,
                    english!(
                        "names.cannot-follow",
                        word = token.text,
                        before = before.text
                    ),
                ));
            }
        };
        before = token;
    }
    if wants_operand {
        return Some((
            before.line,
            english!("names.no-operand", word = before.text),
        ));
    }
    None
}
