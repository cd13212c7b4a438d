//! Methods of one module that are the same but for their literals.

use std::collections::{HashMap, HashSet};

use harness_core::model::finding::{Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::text;

use super::is_touched;
use super::signs::COPIES;
use crate::bsl::name::{self, Name};
use crate::bsl::{Keyword, Method, Module, Token, TokenKind};
use crate::code::CheckedFile;

/// A shorter method is what remains once the common part has been taken out.
const MIN_STATEMENTS: usize = 5;
/// Methods that differ in more literals are tables of data.
const MAX_DIFFERENCES: usize = 4;
/// Fewer copies than this get a note and not a warning.
const COPIES_FOR_WARNING: usize = 3;

pub fn find(source: &CheckedFile, module: &Module) -> Vec<Finding> {
    let mut shapes: HashMap<_, Vec<&Method>> = HashMap::new();
    for method in module
        .methods
        .iter()
        .filter(|method| has_logic(module, method))
    {
        let shape: Vec<Option<Name>> = body(module, method)
            .iter()
            .map(|token| (!is_literal(token)).then_some(Name(token.text)))
            .collect();
        // The client cannot run the server's copy.
        let context: Vec<Name> = method.annotations.iter().copied().map(Name).collect();
        shapes.entry((context, shape)).or_default().push(method);
    }
    shapes
        .into_values()
        .filter_map(|group| judge_group(source, module, &group))
        .collect()
}

/// Reports the last touched method in a group of one shape, if the group has copies of it.
fn judge_group(source: &CheckedFile, module: &Module, group: &[&Method]) -> Option<Finding> {
    let method = *group
        .iter()
        .rfind(|method| is_touched(source, module, method))?;
    // One name may be declared in each branch of an `#Если`.
    let others: Vec<String> = group
        .iter()
        .filter(|other| {
            !name::same(other.name, method.name)
                && differences(body(module, method), body(module, other)) <= MAX_DIFFERENCES
        })
        .map(|other| format!("`{}`", other.name))
        .collect();
    if others.is_empty() {
        return None;
    }
    let count = others.len() + 1;
    let measured = english!(
        "arch.copies",
        count,
        first = method.name,
        others = text::list(&others, 3)
    );
    let mut finding = COPIES.at(source.path, *method.lines.start(), &measured);
    if count < COPIES_FOR_WARNING {
        finding.severity = Severity::Info;
    }
    Some(finding)
}

/// Whether the method has enough statements, apart from those that only list data.
fn has_logic(module: &Module, method: &Method) -> bool {
    let logic = module
        .statements_of(method)
        .iter()
        .filter(|statement| !only_adds_literals(module.tokens_of(statement)));
    logic.count() >= MIN_STATEMENTS
}

fn only_adds_literals(statement: &[Token]) -> bool {
    let [_, _, call, arguments @ ..] = statement else {
        return false;
    };
    call.is_any(&["Вставить", "Insert", "Добавить", "Add"]) && !arguments.iter().any(Token::is_word)
}

fn body<'m, 'a>(module: &'m Module<'a>, method: &Method) -> &'m [Token<'a>] {
    &module.tokens[module.statements[method.statements.start].tokens.start..method.tokens.end]
}

/// A text of several lines is a query or a template, which is code of its own.
fn is_literal(token: &Token) -> bool {
    match token.kind {
        TokenKind::String => !token.text.contains('\n'),
        TokenKind::Number
        | TokenKind::Date
        | TokenKind::Keyword(Keyword::True | Keyword::False) => true,
        _ => false,
    }
}

/// How many parameters one method would need to stand for both.
fn differences(a: &[Token], b: &[Token]) -> usize {
    let pairs = a
        .iter()
        .zip(b)
        .filter(|(a, b)| !a.is(b.text))
        .map(|(a, b)| (a.text, b.text));
    pairs.collect::<HashSet<_>>().len()
}
