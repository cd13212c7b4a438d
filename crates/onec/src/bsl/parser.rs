//! Finds methods, statements and blocks in one pass over the tokens, with a stack for the open
//! blocks.

use harness_core::model::messages::english;

use super::token::{DirectiveKind, Keyword, PreprocessorLine, Token, TokenKind};
use super::{BslStatement, Method, StatementKind, Unparsed};

/// Far above what people write; it bounds every walk from a statement up through its blocks.
const MAX_DEPTH: usize = 100;

struct ModuleParser<'a, 't> {
    tokens: &'t [Token<'a>],
    at: usize,
    methods: Vec<Method<'a>>,
    statements: Vec<BslStatement>,
    method: Option<Method<'a>>,
    /// The statements whose blocks are open, outermost first.
    open: Vec<usize>,
    /// The token index of each annotation since the last statement.
    annotations: Vec<usize>,
}

pub fn parse<'a>(tokens: &[Token<'a>]) -> Result<(Vec<Method<'a>>, Vec<BslStatement>), Unparsed> {
    let mut parser = ModuleParser {
        tokens,
        at: 0,
        methods: Vec::new(),
        statements: Vec::new(),
        method: None,
        open: Vec::new(),
        annotations: Vec::new(),
    };
    while let Some(token) = tokens.get(parser.at) {
        parser.step(token)?;
    }
    parser.expect_all_closed()?;
    for statement in &parser.statements {
        brackets_match(&tokens[statement.tokens.clone()])?;
    }
    Ok((parser.methods, parser.statements))
}

impl<'a> ModuleParser<'a, '_> {
    fn step(&mut self, token: &Token) -> Result<(), Unparsed> {
        match token.kind {
            TokenKind::Keyword(keyword) => match keyword {
                Keyword::Procedure | Keyword::Function => self.header(token)?,
                Keyword::EndProcedure | Keyword::EndFunction => self.end_method(token)?,
                Keyword::If => self.open(StatementKind::If, Some(Keyword::Then))?,
                Keyword::ElsIf => {
                    self.close(&[StatementKind::If, StatementKind::ElsIf])?;
                    self.open(StatementKind::ElsIf, Some(Keyword::Then))?;
                }
                Keyword::Else => {
                    self.close(&[StatementKind::If, StatementKind::ElsIf])?;
                    self.open(StatementKind::Else, None)?;
                }
                Keyword::For if self.next_is(Keyword::Each) => {
                    self.open(StatementKind::ForEach, Some(Keyword::Do))?
                }
                Keyword::For => self.open(StatementKind::For, Some(Keyword::Do))?,
                Keyword::While => self.open(StatementKind::While, Some(Keyword::Do))?,
                Keyword::Try => self.open(StatementKind::Try, None)?,
                Keyword::Except => {
                    self.close(&[StatementKind::Try])?;
                    self.open(StatementKind::Except, None)?;
                }
                Keyword::EndIf => {
                    self.end(&[StatementKind::If, StatementKind::ElsIf, StatementKind::Else])?
                }
                Keyword::EndDo => self.end(&[
                    StatementKind::For,
                    StatementKind::ForEach,
                    StatementKind::While,
                ])?,
                Keyword::EndTry => self.end(&[StatementKind::Except])?,
                Keyword::Then | Keyword::Do => return Err(stray(token)),
                Keyword::Var => self.simple_statement(StatementKind::Var),
                Keyword::Return => self.simple_statement(StatementKind::Return),
                Keyword::Raise => self.simple_statement(StatementKind::Raise),
                Keyword::Break | Keyword::Continue | Keyword::Goto => {
                    self.simple_statement(StatementKind::Jump)
                }
                _ => self.simple_statement(StatementKind::Call),
            },
            TokenKind::Annotation => self.annotation(),
            TokenKind::Label => self.at += 1,
            TokenKind::Symbol if token.is_symbol(b';') || token.is_symbol(b':') => self.at += 1,
            _ if (self.next_is(Keyword::Procedure) || self.next_is(Keyword::Function))
                && token.is_any(&["Асинх", "Async"]) =>
            {
                self.at += 1;
            }
            _ => self.simple_statement(StatementKind::Call),
        }
        Ok(())
    }

    fn next_is(&self, keyword: Keyword) -> bool {
        self.tokens
            .get(self.at + 1)
            .is_some_and(|next| next.is_keyword(keyword))
    }

    /// The index after the last token of the statement that starts here.
    fn statement_end(&self) -> usize {
        let rest = &self.tokens[self.at + 1..];
        self.at + 1 + rest.iter().position(ends_statement).unwrap_or(rest.len())
    }

    fn push(&mut self, kind: StatementKind, end: usize) {
        let next = self.statements.len() + 1;
        self.statements.push(BslStatement {
            kind,
            tokens: self.at..end,
            line: self.tokens[self.at].line,
            parent: self.open.last().copied(),
            depth: self.open.len(),
            body: next..next,
        });
        self.annotations.clear();
        self.at = end;
    }

    fn simple_statement(&mut self, mut kind: StatementKind) {
        let end = self.statement_end();
        if kind == StatementKind::Call
            && let Some(offset) =
                position_outside_brackets(&self.tokens[self.at..end], |token| token.is_symbol(b'='))
        {
            kind = StatementKind::Assign(self.at + offset);
        }
        self.push(kind, end);
    }

    fn open(&mut self, kind: StatementKind, head_end: Option<Keyword>) -> Result<(), Unparsed> {
        let first = &self.tokens[self.at];
        let mut end = self.at + 1;
        if let Some(keyword) = head_end {
            end = self.statement_end() + 1;
            if !self
                .tokens
                .get(end - 1)
                .is_some_and(|last| last.is_keyword(keyword))
            {
                return Err(Unparsed::at(
                    first.line,
                    english!(
                        "onec.no-keyword",
                        opening = first.text,
                        keyword = keyword.russian()
                    ),
                ));
            }
        }
        if self.open.len() == MAX_DEPTH {
            return Err(Unparsed::at(
                first.line,
                english!("onec.deep-blocks", limit = MAX_DEPTH),
            ));
        }
        self.push(kind, end);
        self.open.push(self.statements.len() - 1);
        Ok(())
    }

    fn close(&mut self, kinds: &[StatementKind]) -> Result<(), Unparsed> {
        let Some(block) = self.open.pop() else {
            return Err(stray(&self.tokens[self.at]));
        };
        self.statements[block].body.end = self.statements.len();
        if kinds.contains(&self.statements[block].kind) {
            return Ok(());
        }
        let found = &self.tokens[self.at];
        let open = &self.tokens[self.statements[block].tokens.start];
        let cause = english!(
            "onec.wrong-end",
            found = found.text,
            opening = open.text,
            line = open.line
        );
        Err(Unparsed::at(found.line, cause))
    }

    fn end(&mut self, kinds: &[StatementKind]) -> Result<(), Unparsed> {
        self.close(kinds)?;
        self.at += 1;
        Ok(())
    }

    fn expect_all_closed(&self) -> Result<(), Unparsed> {
        let block = self
            .open
            .last()
            .map(|&block| &self.tokens[self.statements[block].tokens.start]);
        let method = self
            .method
            .as_ref()
            .map(|method| (*method.lines.start(), method.name));
        match block.map(|first| (first.line, first.text)).or(method) {
            Some((line, what)) => Err(Unparsed::at(line, english!("onec.not-closed", what))),
            None => Ok(()),
        }
    }

    fn annotation(&mut self) {
        self.annotations.push(self.at);
        self.at += 1;
        if self
            .tokens
            .get(self.at)
            .is_some_and(|next| next.is_symbol(b'('))
        {
            self.at = super::past_closing(self.tokens, self.at);
        }
    }

    fn header(&mut self, keyword: &Token) -> Result<(), Unparsed> {
        let [name, open, ..] = &self.tokens[self.at + 1..] else {
            return Err(malformed_header(keyword));
        };
        if !open.is_symbol(b'(') {
            return Err(malformed_header(keyword));
        }
        let close =
            super::closing(self.tokens, self.at + 2).ok_or_else(|| malformed_header(keyword))?;
        let export = self
            .tokens
            .get(close + 1)
            .is_some_and(|next| next.is_keyword(Keyword::Export));
        // Branches of `#Если` may each give the header of one body.
        let repeated = self
            .method
            .as_ref()
            .is_some_and(|method| name.is(method.name));
        if !repeated {
            self.expect_all_closed()?;
            let (params, required) = parameters(self.tokens, self.at + 2);
            self.method = Some(Method {
                required,
                name: name.text,
                is_function: keyword.is_keyword(Keyword::Function),
                export,
                params,
                annotations: self
                    .annotations
                    .iter()
                    .map(|&at| self.tokens[at].text)
                    .collect(),
                tokens: self.annotations.first().copied().unwrap_or(self.at)..close,
                lines: keyword.line..=keyword.line,
                statements: self.statements.len()..self.statements.len(),
            });
        }
        self.annotations.clear();
        self.at = close + 1 + usize::from(export);
        Ok(())
    }

    fn end_method(&mut self, keyword: &Token) -> Result<(), Unparsed> {
        let mut method = self.method.take().ok_or_else(|| stray(keyword))?;
        self.expect_all_closed()?;
        self.at += 1;
        method.tokens.end = self.at;
        method.statements.end = self.statements.len();
        method.lines = *method.lines.start()..=keyword.line;
        self.methods.push(method);
        Ok(())
    }
}

/// The names of the parameters in the brackets at `open`, and how many arguments a call must pass.
fn parameters<'a>(tokens: &[Token<'a>], open: usize) -> (Vec<&'a str>, usize) {
    let mut names = Vec::new();
    let mut required = 0;
    for (index, parameter) in super::arguments(tokens, open).enumerate() {
        if let Some(at) = position_outside_brackets(parameter, |token| token.is_word()) {
            names.push(parameter[at].text);
        }
        let has_default = parameter.iter().any(|token| token.is_symbol(b'='));
        if !has_default {
            required = index + 1;
        }
    }
    (names, required)
}

fn position_outside_brackets(
    tokens: &[Token],
    is_wanted: impl Fn(&Token) -> bool,
) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += token.nesting();
        depth == 0 && is_wanted(token)
    })
}

fn malformed_header(keyword: &Token) -> Unparsed {
    Unparsed::at(
        keyword.line,
        english!("onec.no-header", keyword = keyword.text),
    )
}

fn brackets_match(tokens: &[Token]) -> Result<(), Unparsed> {
    let mut depth = 0usize;
    for token in tokens {
        depth = depth
            .checked_add_signed(token.nesting())
            .ok_or_else(|| Unparsed::at(token.line, english!("onec.stray-bracket")))?;
        if depth > MAX_DEPTH {
            return Err(Unparsed::at(
                token.line,
                english!("onec.deep-brackets", limit = MAX_DEPTH),
            ));
        }
    }
    if depth > 0 {
        return Err(Unparsed::at(tokens[0].line, english!("onec.open-bracket")));
    }
    Ok(())
}

fn stray(token: &Token) -> Unparsed {
    Unparsed::at(
        token.line,
        english!("onec.stray-keyword", keyword = token.text),
    )
}

/// 1 for a keyword that opens a block or a method, -1 for one that closes it.
fn balance(token: &Token) -> isize {
    match token.kind {
        TokenKind::Keyword(
            Keyword::If
            | Keyword::For
            | Keyword::While
            | Keyword::Try
            | Keyword::Procedure
            | Keyword::Function,
        ) => 1,
        TokenKind::Keyword(
            Keyword::EndIf
            | Keyword::EndDo
            | Keyword::EndTry
            | Keyword::EndProcedure
            | Keyword::EndFunction,
        ) => -1,
        _ => 0,
    }
}

fn ends_statement(token: &Token) -> bool {
    match token.kind {
        TokenKind::Keyword(
            Keyword::Then | Keyword::Do | Keyword::ElsIf | Keyword::Else | Keyword::Except,
        )
        | TokenKind::Annotation => true,
        _ => balance(token) != 0 || token.is_symbol(b';'),
    }
}

/// Drops each `#Иначе` branch that opens or closes a block or a bracket by itself, since such a
/// branch only stands in for the branch before it. Returns whether any token was dropped.
pub fn drop_alternatives(tokens: &mut Vec<Token>, directives: &[PreprocessorLine]) -> bool {
    // For each open `#Если`: where its `#Иначе` branch starts among the kept tokens, and the
    // balance there.
    let mut open: Vec<Option<(usize, isize)>> = Vec::new();
    let mut kept = Vec::new();
    let mut total = 0;
    let mut from = 0;
    for directive in directives {
        total += tokens[from..directive.before]
            .iter()
            .map(|token| balance(token) + token.nesting())
            .sum::<isize>();
        kept.extend_from_slice(&tokens[from..directive.before]);
        from = directive.before;
        if matches!(directive.kind, DirectiveKind::Else | DirectiveKind::EndIf)
            && let Some((start, before)) =
                open.pop().flatten().filter(|(_, before)| *before != total)
        {
            kept.truncate(start);
            total = before;
        }
        match directive.kind {
            DirectiveKind::If => open.push(None),
            DirectiveKind::Else => open.push(Some((kept.len(), total))),
            _ => {}
        }
    }
    kept.extend_from_slice(&tokens[from..]);
    let has_dropped = kept.len() != tokens.len();
    *tokens = kept;
    has_dropped
}
