//! One method, or a run of code outside methods, in the form that the rules read: its chains of
//! names and its assignments.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use super::chain::{Chain, Link, read_chain, starts_chain};
use crate::bsl::name::{self, Name};
use crate::bsl::{self, BslStatement, Keyword, Method, Module, StatementKind, Token};

pub const RUNNERS: &[&str] = &["Выполнить", "Вычислить", "Execute", "Eval"];

pub struct Unit<'m, 'a> {
    pub module: &'m Module<'a>,
    pub method: Option<&'m Method<'a>>,
    pub statements: Range<usize>,
    /// In the order of the text.
    pub chains: Vec<Chain<'a>>,
    /// The chains that start at each variable.
    uses: HashMap<Name<'a>, Vec<usize>>,
    /// The statements that set each variable, the heads of loops included.
    writes: HashMap<Name<'a>, Vec<usize>>,
}

/// A method or a run of code outside methods: the method if any, its statements and its lines.
type Extent<'m, 'a> = (Option<&'m Method<'a>>, Range<usize>, RangeInclusive<usize>);

fn extent_outside_methods<'m, 'a>(
    module: &Module,
    statements: Range<usize>,
) -> Option<Extent<'m, 'a>> {
    let first = module.statements[statements.clone()].first()?;
    let last = &module.statements[statements.end - 1];
    let end = module
        .tokens
        .get(last.tokens.end)
        .map_or(usize::MAX, |next| next.line);
    Some((None, statements, first.line..=end))
}

/// The methods and the runs of statements between them, in the order of the text.
pub fn extents<'m, 'a>(module: &'m Module<'a>) -> Vec<Extent<'m, 'a>> {
    let mut extents = Vec::new();
    let mut from = 0;
    for method in &module.methods {
        extents.extend(extent_outside_methods(
            module,
            from..method.statements.start,
        ));
        let lines = module.tokens[method.tokens.start].line..=*method.lines.end();
        extents.push((Some(method), method.statements.clone(), lines));
        from = method.statements.end;
    }
    extents.extend(extent_outside_methods(
        module,
        from..module.statements.len(),
    ));
    extents
}

impl<'m, 'a> Unit<'m, 'a> {
    pub fn new(
        module: &'m Module<'a>,
        method: Option<&'m Method<'a>>,
        statements: Range<usize>,
    ) -> Self {
        let mut unit = Self {
            module,
            method,
            statements: statements.clone(),
            chains: Vec::new(),
            uses: HashMap::new(),
            writes: HashMap::new(),
        };
        for index in statements {
            unit.add_chains_of(index);
            if let Some(variable) = unit.target(index) {
                unit.writes.entry(Name(variable)).or_default().push(index);
            }
        }
        unit
    }

    fn add_chains_of(&mut self, statement: usize) {
        let tokens = &self.module.tokens;
        let range = self.statement(statement).tokens.clone();
        for at in range.clone() {
            if !starts_chain(tokens, at) {
                continue;
            }
            let is_called = tokens.get(at + 1).is_some_and(|next| next.is_symbol(b'('));
            if !is_called {
                let uses = self.uses.entry(Name(tokens[at].text)).or_default();
                uses.push(self.chains.len());
            }
            self.chains
                .push(read_chain(&tokens[..range.end], at, statement));
        }
    }

    /// The indexes of the statements of one kind, at any depth.
    pub fn statements_of_kind(&self, kind: StatementKind) -> impl Iterator<Item = usize> {
        self.statements
            .clone()
            .filter(move |&index| self.kind(index) == kind)
    }

    /// Whether the block directly around the statement is of this kind.
    pub fn is_directly_in(&self, index: usize, kind: StatementKind) -> bool {
        self.statement(index)
            .parent
            .is_some_and(|block| self.kind(block) == kind)
    }

    pub fn is_in_loop(&self, index: usize) -> bool {
        self.module
            .ancestors(index)
            .any(|block| self.kind(block).is_loop())
    }

    pub fn is_client_method(&self) -> bool {
        self.method
            .is_some_and(|method| method.is_annotated(&["НаКлиенте", "AtClient"]))
    }

    /// Whether the statement assigns one string literal and nothing else.
    pub fn assigns_string(&self, index: usize) -> bool {
        matches!(self.value(index), [only] if only.is_string())
    }

    pub fn statement(&self, index: usize) -> &'m BslStatement {
        &self.module.statements[index]
    }

    pub fn kind(&self, index: usize) -> StatementKind {
        self.statement(index).kind
    }

    pub fn tokens(&self, index: usize) -> &'m [Token<'a>] {
        self.module.tokens_of(self.statement(index))
    }

    pub fn all_tokens(&self) -> &'m [Token<'a>] {
        if self.statements.is_empty() {
            return &[];
        }
        let first = self.statement(self.statements.start);
        let last = self.statement(self.statements.end - 1);
        &self.module.tokens[first.tokens.start..last.tokens.end]
    }

    /// The variable that a statement sets.
    pub fn target(&self, index: usize) -> Option<&'a str> {
        let statement = self.statement(index);
        let offset = match statement.kind {
            StatementKind::Assign(equals) if equals == statement.tokens.start + 1 => 0,
            StatementKind::For => 1,
            StatementKind::ForEach => 2,
            _ => return None,
        };
        self.tokens(index)
            .get(offset)
            .filter(|token| token.is_word())
            .map(|token| token.text)
    }

    /// The right side of an assignment, or the collection of a `Для Каждого`.
    fn value_range(&self, index: usize) -> Range<usize> {
        let Range { start, end } = self.statement(index).tokens;
        match self.kind(index) {
            StatementKind::Assign(equals) => equals + 1..end,
            StatementKind::ForEach if start + 4 < end => start + 4..end - 1,
            _ => end..end,
        }
    }

    pub fn value(&self, index: usize) -> &'m [Token<'a>] {
        &self.module.tokens[self.value_range(index)]
    }

    /// The value, if all of it is one chain.
    pub fn value_chain(&self, index: usize) -> Option<&Chain<'a>> {
        let range = self.value_range(index);
        let found = self
            .chains
            .binary_search_by_key(&range.start, |chain| chain.tokens.start)
            .ok()?;
        Some(&self.chains[found]).filter(|chain| chain.tokens == range)
    }

    /// Whether the statement assigns `Новый T` for one of these types.
    pub fn constructs(&self, index: usize, types: &[&str]) -> bool {
        let [new, name, ..] = self.value(index) else {
            return false;
        };
        !self.kind(index).is_loop() && new.is_keyword(Keyword::New) && name.is_any(types)
    }

    /// Whether the chain is the left side of an assignment.
    pub fn is_assigned(&self, chain: &Chain) -> bool {
        self.kind(chain.statement) == StatementKind::Assign(chain.tokens.end)
            && self.statement(chain.statement).tokens.start == chain.tokens.start
    }

    pub fn chains_in(&self, statements: Range<usize>) -> &[Chain<'a>] {
        let start = self.chains_before(statements.start);
        let end = self.chains_before(statements.end.max(statements.start));
        &self.chains[start..end]
    }

    fn chains_before(&self, statement: usize) -> usize {
        self.chains
            .partition_point(|chain| chain.statement < statement)
    }

    pub fn uses(&self, variable: &'a str) -> impl Iterator<Item = &Chain<'a>> {
        self.uses
            .get(&Name(variable))
            .into_iter()
            .flatten()
            .map(|&chain| &self.chains[chain])
    }

    pub fn writes(&self, variable: &'a str) -> &[usize] {
        self.writes.get(&Name(variable)).map_or(&[], Vec::as_slice)
    }

    /// The last statement in the text before this one that sets the variable.
    pub fn last_write(&self, variable: &'a str, before: usize) -> Option<usize> {
        let writes = self.writes(variable);
        writes[..writes.partition_point(|&write| write < before)]
            .last()
            .copied()
    }

    /// As [`Self::last_write`], if every way to `before` leads through it.
    pub fn sure_write(&self, variable: &'a str, before: usize) -> Option<usize> {
        self.last_write(variable, before)
            .filter(|&write| self.precedes(write, before))
    }

    /// Whether every way to the statement `later` leads through the statement `earlier`, exceptions
    /// aside.
    pub fn precedes(&self, earlier: usize, later: usize) -> bool {
        let mut blocks = self.module.ancestors(earlier);
        blocks
            .find(|&block| self.kind(block) != StatementKind::Try)
            .is_none_or(|block| self.statement(block).body.contains(&later))
    }

    /// Whether `later` can run after `earlier`. It cannot if a block around `earlier` alone ends by
    /// leaving, or is another branch of the choice that holds `later`.
    pub fn may_reach(&self, earlier: usize, later: usize) -> bool {
        self.module
            .ancestors(earlier)
            .take_while(|&block| !self.holds(block, later))
            .all(|block| {
                !self.ends_by_leaving(block)
                    && !self
                        .module
                        .branches(block)
                        .any(|branch| self.holds(branch, later))
            })
    }

    fn holds(&self, block: usize, statement: usize) -> bool {
        self.statement(block).body.contains(&statement)
    }

    /// The outermost loop that repeats `later` without repeating `earlier`.
    pub fn loop_since(&self, earlier: usize, later: usize) -> Option<usize> {
        let blocks = [later].into_iter().chain(self.module.ancestors(later));
        blocks
            .take_while(|&block| block > earlier)
            .filter(|&block| self.kind(block).is_loop())
            .last()
    }

    /// The next statement in the text that sets the variable which `write` sets.
    pub fn next_write(&self, write: usize) -> Option<usize> {
        let writes = self.writes(self.target(write)?);
        writes
            .get(writes.partition_point(|&other| other <= write))
            .copied()
    }

    /// The uses of the value that `write` gives to its variable, up to the next write.
    pub fn uses_after(&self, write: usize) -> impl Iterator<Item = &Chain<'a>> {
        let variable = self.target(write).unwrap_or_default();
        let uses = self
            .uses
            .get(&Name(variable))
            .map_or(&[][..], Vec::as_slice);
        let next = self.next_write(write).unwrap_or(usize::MAX);
        let later = &uses[uses.partition_point(|&chain| self.chains[chain].statement <= write)..];
        let chains = later
            .iter()
            .map(|&chain| &self.chains[chain])
            .take_while(move |chain| chain.statement <= next);
        chains.filter(|chain| !(chain.variable().is_some() && self.is_assigned(chain)))
    }

    pub fn arguments(&self, link: Link) -> impl Iterator<Item = &'m [Token<'a>]> + use<'m, 'a> {
        bsl::arguments(&self.module.tokens, link.at + 1)
    }

    /// The argument of a call, if it is one string and nothing else.
    pub fn string_argument(&self, call: Link, index: usize) -> Option<&'a str> {
        match self.arguments(call).nth(index)? {
            [only] => only.content(),
            _ => None,
        }
    }

    /// If the chain is a whole argument: the token before the call's bracket.
    pub fn callee_of(&self, chain: &Chain) -> Option<usize> {
        self.callee_around(chain.statement, chain.tokens.clone())
    }

    /// As [`Self::callee_of`], for any tokens of a statement.
    pub fn callee_around(&self, statement: usize, argument: Range<usize>) -> Option<usize> {
        let tokens = &self.module.tokens;
        let before = tokens.get(argument.start.checked_sub(1)?)?;
        let after = tokens.get(argument.end)?;
        if !matches!((before.text, after.text), ("(" | ",", ")" | ",")) {
            return None;
        }
        let mut depth = 0;
        let open = (self.statement(statement).tokens.start..argument.start).rfind(|&at| {
            depth += tokens[at].nesting();
            depth > 0
        })?;
        open.checked_sub(1)
    }

    /// Whether the chain is all of its statement, so that its value goes nowhere.
    pub fn stands_alone(&self, chain: &Chain) -> bool {
        self.statement(chain.statement).tokens == chain.tokens
    }

    /// The condition of an `Если`, an `ИначеЕсли` or a `Пока`; empty for any other statement.
    pub fn condition(&self, index: usize) -> &'m [Token<'a>] {
        match (self.kind(index), self.tokens(index)) {
            (
                StatementKind::If | StatementKind::ElsIf | StatementKind::While,
                [_, condition @ .., _],
            ) => condition,
            _ => &[],
        }
    }

    /// Whether the branches of an `#Если` each hold a part of the statement.
    pub fn is_split_by_directives(&self, index: usize) -> bool {
        let first = self.statement(index).line;
        let last = self.tokens(index).last().map_or(first, |token| token.line);
        self.module.branches_between(first, last)
    }

    /// `Выполнить` and `Вычислить` run code that sees the method's variables.
    pub fn runs_text(&self) -> bool {
        self.chains.iter().any(|chain| chain.first().is(RUNNERS))
    }

    /// The literals that the method runs as code. `None` if it also runs a text that it computes.
    pub fn texts_run(&self) -> Option<Vec<&'a str>> {
        let runners = self.chains.iter().filter(|chain| chain.first().is(RUNNERS));
        runners
            .map(|runner| match self.arguments(runner.first()).next()? {
                [literal] if literal.is_string() => Some(literal.text),
                _ => None,
            })
            .collect()
    }

    pub fn may_leave_before(&self, statement: usize) -> bool {
        (self.statements.start..statement).any(|index| self.leaves(index))
    }

    /// `Перейти` joins any two places of a method.
    pub fn jumps(&self) -> bool {
        self.statements_of_kind(StatementKind::Jump)
            .any(|index| self.tokens(index)[0].is_keyword(Keyword::Goto))
    }

    /// The method's annotations, name and parameters.
    pub fn header(&self) -> &'m [Token<'a>] {
        match self.method {
            Some(method) if !self.statements.is_empty() => {
                let body = self.statement(self.statements.start).tokens.start;
                &self.module.tokens[method.tokens.start..body]
            }
            _ => &[],
        }
    }

    /// The index after the last statement of the block that holds this one.
    pub fn end_of_block_around(&self, index: usize) -> usize {
        let parent = self.statement(index).parent;
        parent.map_or(self.statements.end, |block| self.statement(block).body.end)
    }

    /// What a statement assigns, returns or tests.
    pub fn expression(&self, index: usize) -> &'m [Token<'a>] {
        match self.kind(index) {
            StatementKind::Assign(_) => self.value(index),
            StatementKind::Return => &self.tokens(index)[1..],
            _ => self.condition(index),
        }
    }

    /// The sign and the constant, if the chain is the whole left side of a comparison with one.
    pub fn comparison(&self, chain: &Chain) -> Option<(&'a str, &'m [Token<'a>])> {
        let tokens = &self.module.tokens;
        let [sign, rest @ ..] = &tokens[chain.tokens.end..] else {
            return None;
        };
        if !sign.is_comparison() || self.is_assigned(chain) {
            return None;
        }
        let length = 1 + usize::from(rest.first()?.is_symbol(b'-'));
        let constant = rest.get(..length)?;
        let neighbours = [tokens[..chain.tokens.start].last(), rest.get(length)];
        let is_in_a_sum = neighbours
            .iter()
            .flatten()
            .any(|token| matches!(token.text, "+" | "-" | "*" | "/" | "%"));
        (constant[length - 1].is_literal() && !is_in_a_sum).then_some((sign.text, constant))
    }

    /// If the chain is a variable that one assignment always sets before it: the chain assigned.
    pub fn only_source(&self, chain: &Chain<'a>) -> Option<&Chain<'a>> {
        let variable = chain.variable()?;
        let [write] = *self.writes(variable) else {
            return None;
        };
        if self.kind(write).is_loop() || self.sure_write(variable, chain.statement).is_none() {
            return None;
        }
        self.value_chain(write)
    }

    /// Whether the method declares or sets a variable of this name.
    pub fn is_own_variable(&self, variable: &'a str) -> bool {
        self.declares(variable) || !self.writes(variable).is_empty()
    }

    pub fn is_parameter(&self, variable: &str) -> bool {
        self.method
            .is_some_and(|method| name::is_any(variable, &method.params))
    }

    /// Whether a parameter or a `Перем` of the method hides an attribute of this name.
    pub fn declares(&self, variable: &'a str) -> bool {
        self.is_parameter(variable)
            || self
                .uses(variable)
                .next()
                .is_some_and(|first| self.kind(first.statement) == StatementKind::Var)
    }

    /// Whether the last statement directly in the block leaves it.
    pub fn ends_by_leaving(&self, block: usize) -> bool {
        self.module
            .children(self.statement(block).body.clone())
            .last()
            .is_some_and(|last| self.leaves(last))
    }

    pub fn may_skip_operands(&self, index: usize) -> bool {
        self.tokens(index).iter().any(Token::may_skip_an_operand)
    }

    pub fn leaves(&self, index: usize) -> bool {
        matches!(
            self.kind(index),
            StatementKind::Return | StatementKind::Raise | StatementKind::Jump
        )
    }
}
