//! What a change did to one file: which methods it touched, and how complex those are now.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use foldhash::fast::RandomState;
use harness_core::model::messages::english;
use harness_core::model::settings::Complexity;
use harness_core::order;
use harness_core::parallel;
use harness_core::read::change::FileChange;

use crate::bsl::name::Name;
use crate::bsl::{self, Keyword, Method, Module, StatementKind, Token};
use crate::layout;

/// So many conditions in one `Если` make a method complex.
const LONG_CHAIN: usize = 4;

pub struct FileEdit<'a> {
    pub change: &'a FileChange,
    pub is_module: bool,
    /// Lines of code; comments and blank lines do not count.
    pub added: usize,
    pub removed: usize,
    /// The added lines and the whole of each touched method, without comments.
    pub lines: Vec<&'a str>,
    /// How many methods were added, changed or removed.
    pub touched: usize,
    /// The first change to what the module offers: `new method Имя`.
    pub interface: Option<String>,
    /// Each metric at which a touched method is complex, with its value.
    pub complexity: Vec<(&'static str, usize)>,
}

impl<'a> FileEdit<'a> {
    /// What the changed lines show, with no method known.
    pub fn by_lines(change: &'a FileChange) -> Self {
        let diff = change.code_diff();
        let lines: Vec<&str> = diff
            .added()
            .filter(is_filled)
            .map(|(_, line)| line)
            .collect();
        Self {
            change,
            is_module: layout::is_module(&change.path),
            added: lines.len(),
            removed: diff.removed().filter(is_filled).count(),
            lines,
            touched: 0,
            interface: None,
            complexity: Vec::new(),
        }
    }

    pub fn of(change: &'a FileChange, limits: &Complexity) -> Self {
        let mut edit = Self::by_lines(change);
        if !edit.is_module {
            return edit;
        }
        let diff = change.code_diff();
        let (was, now) = parallel::both_if_large(
            diff.before.as_str(),
            diff.after.as_str(),
            diff.before.len(),
            Module::parse,
        );
        if let Ok(now) = now {
            let added: Vec<(usize, &str)> = diff.added().filter(is_filled).collect();
            let bodies = edit.compare(&now, was.ok(), &added, limits);
            edit.lines = added_or_touched_lines(&diff.after, &added, &bodies);
        }
        edit
    }

    /// Returns the lines of the touched methods. Methods are compared by their tokens, since a diff
    /// may give the closing line of a new method to its neighbour.
    fn compare(
        &mut self,
        now: &Module,
        was: Option<Module>,
        added: &[(usize, &str)],
        limits: &Complexity,
    ) -> Vec<RangeInclusive<usize>> {
        let mut earlier: HashMap<Name, Vec<&Method>, RandomState> = HashMap::default();
        for method in was.iter().flat_map(|was| &was.methods) {
            earlier.entry(Name(method.name)).or_default().push(method);
        }
        let mut bodies = Vec::new();
        for method in &now.methods {
            let lines = now.tokens[method.tokens.start].line..=*method.lines.end();
            let from = added.partition_point(|(at, _)| at < lines.start());
            let mut gained = added[from..]
                .iter()
                .take_while(|(at, _)| lines.contains(at));
            // One name may be declared in each branch of an `#Если`.
            let old = earlier
                .get_mut(&Name(method.name))
                .filter(|twins| !twins.is_empty())
                .map(|twins| twins.remove(0));
            let (is_touched, interface) = match (&was, old) {
                (None, _) => (gained.next().is_some(), None),
                (Some(_), None) => (true, Some(english!("onec.new-method", name = method.name))),
                (Some(was), Some(old)) => {
                    let before = &was.tokens[old.tokens.clone()];
                    let after = &now.tokens[method.tokens.clone()];
                    let has_new_signature =
                        old.export != method.export || !same_tokens(header(before), header(after));
                    let is_touched = !same_tokens(before, after)
                        || gained.any(|(_, line)| line.trim_start().starts_with('#'));
                    let interface = has_new_signature
                        .then(|| english!("onec.new-signature", name = method.name));
                    (is_touched, interface)
                }
            };
            if is_touched {
                self.count_touched(interface);
                self.complexity.extend(complexity(now, method, limits));
                bodies.push(lines);
            }
        }
        let mut gone: Vec<&Method> = earlier.into_values().flatten().collect();
        order::sort_by_key(&mut gone, |method| method.tokens.start);
        for method in gone {
            self.count_touched(
                method
                    .export
                    .then(|| english!("onec.removed-export", name = method.name)),
            );
        }
        bodies
    }

    fn count_touched(&mut self, interface: Option<String>) {
        self.touched += 1;
        self.interface = self.interface.take().or(interface);
    }
}

fn is_filled((_, line): &(usize, &str)) -> bool {
    !line.trim().is_empty()
}

/// Both `added` and `bodies` must be in the order of the text.
fn added_or_touched_lines<'a>(
    text: &'a str,
    added: &[(usize, &str)],
    bodies: &[RangeInclusive<usize>],
) -> Vec<&'a str> {
    let mut bodies = bodies.iter().peekable();
    let mut lines = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        while bodies.next_if(|body| *body.end() < number).is_some() {}
        let is_in_body = bodies.peek().is_some_and(|body| body.contains(&number));
        if is_in_body || added.binary_search_by_key(&number, |(at, _)| *at).is_ok() {
            lines.push(line);
        }
    }
    lines
}

fn starts_method(token: &Token) -> bool {
    token.is_keyword(Keyword::Procedure) || token.is_keyword(Keyword::Function)
}

/// The tokens from the method's keyword to the end of its parameters.
fn header<'t, 'a>(method: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let start = method.iter().position(starts_method).unwrap_or(0);
    &method[start..bsl::closing(method, start + 2).unwrap_or(start)]
}

fn same_tokens(a: &[Token], b: &[Token]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_token(a, b))
}

/// Strings are compared by their content, so that a change of indentation does not count.
fn same_token(a: &Token, b: &Token) -> bool {
    if a.is_string() && b.is_string() {
        return a
            .pieces()
            .map(|(_, text)| text)
            .eq(b.pieces().map(|(_, text)| text));
    }
    a.is(b.text)
}

fn complexity(
    module: &Module,
    method: &Method,
    limits: &Complexity,
) -> impl Iterator<Item = (&'static str, usize)> {
    let nesting = deepest_nesting(module, method);
    let length = method.lines.end() + 1 - method.lines.start();
    let chain = longest_if_chain(module, method);
    let calls = recursive_calls(module, method);
    let metrics = [
        ("nesting", nesting, nesting >= limits.max_nesting),
        ("method-lines", length, length > limits.max_method_lines),
        (
            "params",
            method.params.len(),
            method.params.len() >= limits.max_params,
        ),
        ("branches", chain, chain >= LONG_CHAIN),
        ("recursion", calls, calls > 0),
    ];
    metrics
        .into_iter()
        .filter(|(.., is_over)| *is_over)
        .map(|(metric, value, _)| (metric, value))
}

fn deepest_nesting(module: &Module, method: &Method) -> usize {
    let blocks = module.statements_of(method).iter().filter(|statement| {
        statement.kind.is_loop() || matches!(statement.kind, StatementKind::If | StatementKind::Try)
    });
    blocks.map(|block| block.depth + 1).max().unwrap_or(0)
}

/// The most conditions that one `Если` and its `ИначеЕсли` branches have.
fn longest_if_chain(module: &Module, method: &Method) -> usize {
    let mut longest = 0;
    for first in method.statements.clone() {
        if module.statements[first].kind == StatementKind::If {
            let later = module
                .branches(first)
                .filter(|&branch| module.statements[branch].kind == StatementKind::ElsIf);
            longest = longest.max(1 + later.count());
        }
    }
    longest
}

fn recursive_calls(module: &Module, method: &Method) -> usize {
    let calls = module.tokens[method.tokens.clone()]
        .windows(3)
        .filter(|run| {
            let before = &run[0];
            run[2].is_symbol(b'(')
                && run[1].is_any(&[method.name])
                && !before.is_symbol(b'.')
                && !before.is_keyword(Keyword::New)
                && !starts_method(before)
        });
    calls.count()
}
