//! The built-in language of 1C: tokens, methods, statements and the blocks that they open.
//!
//! Everything is a flat list that borrows from the text and points into the others by index, so
//! nothing that reads a module needs recursion. Expressions stay runs of tokens.

mod lexer;
mod literal;
pub mod name;
mod parser;
mod sides;
#[cfg(test)]
mod tests;
mod token;

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use foldhash::fast::RandomState;
use harness_core::model::messages::english;

pub use self::lexer::word_length;
use self::name::Name;
pub use self::sides::Sides;
pub use self::token::{Keyword, Token, TokenKind};

/// The annotations by which an extension's method intercepts a method of the extended module.
pub const INTERCEPTORS: &[&str] = &[
    "Перед",
    "После",
    "Вместо",
    "ИзменениеИКонтроль",
    "Before",
    "After",
    "Around",
    "ChangeAndValidate",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Unparsed {
    pub line: usize,
    pub cause: String,
}

impl Unparsed {
    pub fn at(line: usize, cause: impl Into<String>) -> Self {
        Self {
            line,
            cause: cause.into(),
        }
    }
}

#[derive(Debug)]
pub struct Module<'a> {
    pub text: &'a str,
    /// Without comments and preprocessor lines.
    pub tokens: Vec<Token<'a>>,
    pub methods: Vec<Method<'a>>,
    /// In the order of the text, those outside any method included.
    pub statements: Vec<BslStatement>,
    by_name: HashMap<Name<'a>, usize, RandomState>,
    /// The line of a preprocessor instruction that lacks its pair.
    pub unpaired: Option<usize>,
    /// The lines of the branches of `#Если`.
    sides: Vec<(usize, Sides)>,
}

#[derive(Debug)]
pub struct Method<'a> {
    pub name: &'a str,
    pub is_function: bool,
    pub export: bool,
    pub params: Vec<&'a str>,
    /// How many arguments a call must have: up to the last parameter without a default.
    pub required: usize,
    /// Without the `&`: `НаСервере`, `Перед`.
    pub annotations: Vec<&'a str>,
    /// From the first annotation to the end keyword.
    pub tokens: Range<usize>,
    /// From the header to the end keyword.
    pub lines: RangeInclusive<usize>,
    pub statements: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatementKind {
    /// Holds the index of the `=` in [`Module::tokens`].
    Assign(usize),
    /// A call, or any other statement with no kind of its own.
    Call,
    Var,
    Return,
    Raise,
    /// `Прервать`, `Продолжить` or `Перейти`.
    Jump,
    If,
    ElsIf,
    Else,
    For,
    ForEach,
    While,
    Try,
    Except,
}

impl StatementKind {
    pub fn is_loop(self) -> bool {
        matches!(self, Self::For | Self::ForEach | Self::While)
    }
}

/// A simple statement, or the head of a block. `ИначеЕсли`, `Иначе` and `Исключение` are blocks of
/// their own, which follow the body of the one before.
#[derive(Debug)]
pub struct BslStatement {
    pub kind: StatementKind,
    /// Without the `;`. For a block, only its head: `Если … Тогда`.
    pub tokens: Range<usize>,
    pub line: usize,
    /// The block that it is in.
    pub parent: Option<usize>,
    /// How many blocks it is in: 0 directly in a method.
    pub depth: usize,
    /// All the statements in its block, at any depth. It starts right after this one, and is empty
    /// for a simple statement, so `body.end` is always the next statement that is not inside this
    /// one.
    pub body: Range<usize>,
}

impl<'a> Module<'a> {
    /// Parses a file, which the platform always saves as UTF-8.
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Unparsed> {
        if matches!(
            bytes,
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, ..] | [_, 0 | 4, ..]
        ) {
            return Err(Unparsed::at(1, english!("onec.utf16")));
        }
        Self::parse(simdutf8::compat::from_utf8(bytes).map_err(|error| {
            let line = 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count();
            Unparsed::at(line, english!("onec.windows-1251"))
        })?)
    }

    pub fn parse(text: &'a str) -> Result<Self, Unparsed> {
        let (mut tokens, directives) = lexer::lex(text)?;
        let (methods, statements) = parser::parse(&tokens).or_else(|error| {
            if parser::drop_alternatives(&mut tokens, &directives) {
                parser::parse(&tokens)
            } else {
                Err(error)
            }
        })?;
        let by_name = methods
            .iter()
            .enumerate()
            .rev()
            .map(|(index, method)| (Name(method.name), index))
            .collect();
        Ok(Self {
            text,
            tokens,
            methods,
            statements,
            by_name,
            unpaired: sides::unpaired(&directives),
            sides: sides::by_line(&directives),
        })
    }

    /// Whether some lines end in CR alone. The platform takes that for a line end, and git and this
    /// lexer do not.
    pub fn has_bare_returns(&self) -> bool {
        let bytes = self.text.as_bytes();
        memchr::memchr_iter(b'\r', bytes).any(|at| {
            bytes
                .get(at + 1)
                .is_some_and(|next| !matches!(next, b'\n' | b'\r'))
        })
    }

    /// The sides for which the preprocessor keeps this line.
    pub fn sides_at(&self, line: usize) -> Sides {
        self.sides[..self.sides.partition_point(|(at, _)| *at < line)]
            .last()
            .map_or(Sides::ALL, |(_, sides)| *sides)
    }

    /// Whether a branch of `#Если` starts or ends between the lines.
    pub fn branches_between(&self, first: usize, last: usize) -> bool {
        self.sides
            .get(self.sides.partition_point(|(at, _)| *at < first))
            .is_some_and(|(at, _)| *at < last)
    }

    pub fn method(&self, name: &str) -> Option<&Method<'a>> {
        self.by_name
            .get(&Name(name))
            .map(|&index| &self.methods[index])
    }

    /// Whether a `Перем` above the methods declares the variable.
    pub fn has_variable(&self, variable: &str) -> bool {
        self.statements
            .iter()
            .take_while(|statement| statement.kind == StatementKind::Var)
            .flat_map(|statement| self.tokens_of(statement))
            .any(|token| token.is_word() && token.is(variable))
    }

    pub fn tokens_of(&self, statement: &BslStatement) -> &[Token<'a>] {
        &self.tokens[statement.tokens.clone()]
    }

    pub fn statements_of(&self, method: &Method) -> &[BslStatement] {
        &self.statements[method.statements.clone()]
    }

    /// The lines of the comment right above a method, from the last one up and without their `//`.
    pub fn comment_above(&self, method: &Method) -> impl Iterator<Item = &'a str> {
        let offset =
            self.tokens[method.tokens.start].text.as_ptr().addr() - self.text.as_ptr().addr();
        let above = self.text[..offset].rsplit('\n').skip(1);
        above
            .map_while(|line| {
                line.trim_start_matches('\u{FEFF}')
                    .trim()
                    .strip_prefix("//")
            })
            .map(str::trim)
    }

    /// The blocks around a statement, innermost first.
    pub fn ancestors(&self, statement: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.statements[statement].parent, |&block| {
            self.statements[block].parent
        })
    }

    /// The statements of a body that are not inside another of them.
    pub fn children(&self, body: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(body.start), |&at| {
            Some(self.statements.get(at)?.body.end)
        })
        .take_while(move |at| *at < body.end)
    }

    /// An `Если` with its `ИначеЕсли` and `Иначе`, or a `Попытка` with its `Исключение`.
    pub fn branches(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), move |&branch| {
            let next = self.statements[branch].body.end;
            let statement = self.statements.get(next)?;
            let continues = matches!(
                statement.kind,
                StatementKind::ElsIf | StatementKind::Else | StatementKind::Except
            );
            (continues && statement.parent == self.statements[first].parent).then_some(next)
        })
    }
}

impl Method<'_> {
    pub fn is_annotated(&self, spellings: &[&str]) -> bool {
        self.annotations
            .iter()
            .any(|annotation| name::is_any(annotation, spellings))
    }
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    for (offset, token) in tokens.get(open..)?.iter().enumerate() {
        depth += token.nesting();
        if depth == 0 {
            // At offset 0, the token at `open` was no bracket.
            return (offset > 0).then_some(open + offset);
        }
    }
    None
}

/// The index after the bracket that closes the one at `open`, or the end if none does.
pub fn past_closing(tokens: &[Token], open: usize) -> usize {
    closing(tokens, open).map_or(tokens.len(), |close| close + 1)
}

/// What stands between the commas in the brackets that open at `open`.
pub fn arguments<'t, 'a>(
    tokens: &'t [Token<'a>],
    open: usize,
) -> impl Iterator<Item = &'t [Token<'a>]> {
    let inner = closing(tokens, open)
        .map(|close| &tokens[open + 1..close])
        .filter(|inner| !inner.is_empty());
    inner
        .into_iter()
        .flat_map(|inner| split(inner, |token| token.is_symbol(b',')))
}

/// Splits at the separators that are not in brackets.
pub fn split<'t, 'a>(
    tokens: &'t [Token<'a>],
    is_separator: impl Fn(&Token) -> bool,
) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += token.nesting();
        depth == 0 && is_separator(token)
    })
}

/// The expression without the brackets around all of it.
pub fn unbracketed<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while closing(tokens, 0).is_some_and(|close| close + 1 == tokens.len()) {
        tokens = &tokens[1..tokens.len() - 1];
    }
    tokens
}

/// The operands of an expression's outermost `Или`, or failing that of its `И`.
pub fn logical_operands<'t, 'a>(
    expression: &'t [Token<'a>],
) -> Option<(Keyword, Vec<&'t [Token<'a>]>)> {
    const MAX_OPERANDS: usize = 50;
    // Those who ask go down into each operand, so the length bounds their depth.
    const MAX_TOKENS: usize = 500;
    if expression.len() > MAX_TOKENS {
        return None;
    }
    let expression = unbracketed(expression);
    for operator in [Keyword::Or, Keyword::And] {
        if !expression.iter().any(|token| token.is_keyword(operator)) {
            continue;
        }
        let operands = split(expression, |token| token.is_keyword(operator));
        let operands: Vec<_> = operands.take(MAX_OPERANDS).collect();
        if operands.len() > 1 {
            return Some((operator, operands));
        }
    }
    None
}

/// Whether the text can be the name of a variable or a key.
pub fn is_name(text: &str) -> bool {
    word_length(text) == text.len() && text.starts_with(|first: char| !first.is_ascii_digit())
}

/// The tokens' text, with no blanks between them.
pub fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect()
}
