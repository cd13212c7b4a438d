//! What a function returns, where its text leaves one answer.

use std::sync::Arc;

use crate::bsl::{self, Keyword, Method, Module, StatementKind, Token};
use crate::code::unit::RUNNERS;

pub const FORM_ATTRIBUTE_TO_VALUE: &[&str] = &["РеквизитФормыВЗначение", "FormAttributeToValue"];

pub enum FunctionResult {
    /// A new structure, with these keys and no others.
    Structure(Arc<[String]>),
    /// The object in this attribute of the form.
    FormObject(String),
}

impl FunctionResult {
    pub fn of(module: &Module, method: &Method) -> Option<Self> {
        let statements = module.statements_of(method);
        let mut returns = statements
            .iter()
            .filter(|statement| statement.kind == StatementKind::Return)
            .map(|statement| &module.tokens_of(statement)[1..]);
        let returned = returns.next()?;
        let [variable] = returned else {
            return returns.next().is_none().then(|| Self::made_by(returned))?;
        };
        if !returns.all(|other| matches!(other, [only] if only.is(variable.text)))
            || !variable.is_word()
            || module.has_variable(variable.text)
        {
            return None;
        }
        let start = statements.iter().find(|statement| {
            statement.kind == StatementKind::Assign(statement.tokens.start + 1)
                && module.tokens[statement.tokens.start].is(variable.text)
        })?;
        if start.parent.is_some() {
            return None;
        }
        match Self::made_by(&module.tokens_of(start)[2..])? {
            Self::Structure(keys) => {
                let rest = &module.tokens[start.tokens.end..method.tokens.end];
                let mut keys = keys.to_vec();
                keys.extend(inserted_keys(rest, variable.text)?);
                Some(Self::Structure(keys.into()))
            }
            object => (statements.len() == 2).then_some(object),
        }
    }

    fn made_by(expression: &[Token]) -> Option<Self> {
        match expression {
            [call, _, attribute, _] if call.is_any(FORM_ATTRIBUTE_TO_VALUE) => {
                Some(Self::FormObject(attribute.content()?.to_owned()))
            }
            [new, class, rest @ ..]
                if new.is_keyword(Keyword::New) && class.is_any(&["Структура", "Structure"]) =>
            {
                match bsl::arguments(rest, 0).next() {
                    None => Some(Self::Structure(Arc::default())),
                    Some([keys]) if keys.is_string() => {
                        Some(Self::Structure(keys.listed().map(str::to_owned).collect()))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// `None` if the structure may get a key that no literal names.
fn inserted_keys(tokens: &[Token], variable: &str) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    for (at, token) in tokens.iter().enumerate().skip(1) {
        if token.is_any(RUNNERS) && !tokens[at - 1].is_symbol(b'.') {
            return None;
        }
        if !token.is_word() || !token.is(variable) || tokens[at - 1].is_symbol(b'.') {
            continue;
        }
        match &tokens[at + 1..] {
            [_, insert, _, key, next, ..] if insert.is_any(&["Вставить", "Insert"]) => {
                if !matches!(next.text, "," | ")") {
                    return None;
                }
                keys.push(key.content()?.trim().to_owned());
            }
            [dot, ..] if dot.is_symbol(b'.') => {}
            _ if tokens[at - 1].is_keyword(Keyword::Return) => {}
            _ => return None,
        }
    }
    Some(keys)
}
