//! Names joined by dots, which is what most rules read.

use std::ops::Range;

use crate::bsl::{self, Keyword, Token, name};

/// A name in a chain.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub name: &'a str,
    pub line: usize,
    /// The index of the name in the module's tokens.
    pub at: usize,
    pub called: bool,
}

impl Link<'_> {
    pub fn is(&self, spellings: &[&str]) -> bool {
        name::is_any(self.name, spellings)
    }

    pub fn calls(&self, spellings: &[&str]) -> bool {
        self.called && self.is(spellings)
    }
}

/// Names joined by dots, such as `Запрос.Выполнить().Выбрать()`. The expressions inside its
/// brackets are separate chains.
pub struct Chain<'a> {
    /// Never empty. An index, `[…]`, is a link without a name.
    pub links: Vec<Link<'a>>,
    pub tokens: Range<usize>,
    pub statement: usize,
}

impl<'a> Chain<'a> {
    pub fn first(&self) -> Link<'a> {
        self.links[0]
    }

    pub fn last(&self) -> Link<'a> {
        self.links[self.links.len() - 1]
    }

    /// The name, if the chain is nothing but a variable.
    pub fn variable(&self) -> Option<&'a str> {
        (self.links.len() == 1 && !self.first().called).then_some(self.first().name)
    }

    pub fn is_call_of(&self, spellings: &[&str]) -> bool {
        self.links.len() == 1 && self.first().calls(spellings)
    }
}

/// The links as a message shows them: `Запрос.Выполнить`.
pub fn spelled(links: &[Link]) -> String {
    links
        .iter()
        .map(|link| {
            if link.name.is_empty() {
                "[…]"
            } else {
                link.name
            }
        })
        .collect::<Vec<_>>()
        .join(".")
}

/// A name starts a chain unless it is a member after a dot, or a type after `Новый`.
pub fn starts_chain(tokens: &[Token], at: usize) -> bool {
    tokens[at].is_word()
        && !tokens[..at]
            .last()
            .is_some_and(|before| before.is_symbol(b'.') || before.is_keyword(Keyword::New))
}

pub fn read_chain<'a>(tokens: &[Token<'a>], start: usize, statement: usize) -> Chain<'a> {
    let mut links = vec![link_at(tokens, start, tokens[start].text)];
    let mut at = start + 1;
    loop {
        match &tokens[at..] {
            [dot, name, ..] if dot.is_symbol(b'.') && name.is_word() => {
                links.push(link_at(tokens, at + 1, name.text));
                at += 2;
            }
            [open, ..] if open.nesting() > 0 => {
                match links.last_mut() {
                    Some(last) if open.is_symbol(b'(') => last.called = true,
                    _ => links.push(link_at(tokens, at, "")),
                }
                at = bsl::past_closing(tokens, at);
            }
            _ => break,
        }
    }
    Chain {
        links,
        tokens: start..at,
        statement,
    }
}

fn link_at<'a>(tokens: &[Token], at: usize, name: &'a str) -> Link<'a> {
    Link {
        name,
        line: tokens[at].line,
        at,
        called: false,
    }
}
