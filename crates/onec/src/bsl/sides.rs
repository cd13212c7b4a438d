//! Where code is compiled, and how `#Если` narrows that.

use std::ops::{BitAnd, BitOr};

use harness_core::model::messages::english;

use super::name;
use super::token::{DirectiveKind, PreprocessorLine};

/// A set of the server, the thin client and the web client. Code for any other is not judged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sides(u8);

impl Sides {
    pub const NONE: Self = Self(0);
    pub const SERVER: Self = Self(1);
    const THIN: Self = Self(2);
    const WEB: Self = Self(4);
    pub const CLIENT: Self = Self(6);
    pub const ALL: Self = Self(7);

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::WEB => english!("names.web-client"),
            Self::THIN => english!("names.thin-client"),
            Self::CLIENT => english!("names.client"),
            _ => english!("names.server"),
        }
    }
}

impl BitAnd for Sides {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Sides {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

const SYMBOLS: [(&[&str], Sides); 4] = [
    (
        &["Сервер", "НаСервере", "Server", "AtServer"],
        Sides::SERVER,
    ),
    (
        &["Клиент", "НаКлиенте", "Client", "AtClient"],
        Sides::CLIENT,
    ),
    (&["ТонкийКлиент", "ThinClient"], Sides::THIN),
    (&["ВебКлиент", "WebClient"], Sides::WEB),
];

/// The line of each `#Если`, `#Иначе` and `#КонецЕсли`, with the sides that compile what follows
/// it.
pub fn by_line(directives: &[PreprocessorLine]) -> Vec<(usize, Sides)> {
    // For each open `#Если`: the sides around it, and those that no branch has taken yet.
    let mut open: Vec<(Sides, Sides)> = Vec::new();
    let mut current = Sides::ALL;
    let mut changes = Vec::new();
    for directive in directives {
        match directive.kind {
            DirectiveKind::If | DirectiveKind::Else => {
                if directive.kind == DirectiveKind::If {
                    open.push((current, current));
                }
                let Some((_, untaken)) = open.last_mut() else {
                    continue;
                };
                current = *untaken & condition(directive.text);
                *untaken = untaken.without(current);
            }
            DirectiveKind::EndIf => {
                let Some((outer, _)) = open.pop() else {
                    continue;
                };
                current = outer;
            }
            _ => continue,
        }
        changes.push((directive.line, current));
    }
    changes
}

/// A condition, or one pair of its brackets, as far as it has been read: a sum of products.
struct PartialCondition {
    /// The operands of `Или` that are complete.
    sum: Sides,
    /// The operands of `И` since the last `Или`.
    product: Sides,
    /// Whether a `Не` applies to the next operand.
    negated: bool,
}

impl PartialCondition {
    const EMPTY: Self = Self {
        sum: Sides::NONE,
        product: Sides::ALL,
        negated: false,
    };

    fn push_operand(&mut self, mut operand: Sides) {
        if self.negated {
            operand = Sides::ALL.without(operand);
        }
        self.product = self.product & operand;
        self.negated = false;
    }

    fn value(&self) -> Sides {
        self.sum | self.product
    }
}

/// The sides for which a line's condition holds. `#Иначе` has no condition, and takes every side.
fn condition(line: &str) -> Sides {
    let code = line.split("//").next().unwrap_or(line);
    let spaced = code.replace('(', " ( ").replace(')', " ) ");
    let mut outer = Vec::new();
    let mut current = PartialCondition::EMPTY;
    for word in spaced.trim_start_matches('#').split_whitespace().skip(1) {
        match word.to_lowercase().as_str() {
            "и" | "and" | "тогда" | "then" => {}
            "не" | "not" => current.negated = !current.negated,
            "или" | "or" => {
                current.sum = current.value();
                current.product = Sides::ALL;
            }
            "(" => {
                outer.push(current);
                current = PartialCondition::EMPTY;
            }
            ")" => {
                let bracketed = current.value();
                current = outer.pop().unwrap_or(PartialCondition::EMPTY);
                current.push_operand(bracketed);
            }
            _ => current.push_operand(sides_of_symbol(word)),
        }
    }
    current.value()
}

fn sides_of_symbol(word: &str) -> Sides {
    let symbol = SYMBOLS
        .iter()
        .find(|(spellings, _)| name::is_any(word, spellings));
    symbol.map_or(Sides::NONE, |(_, sides)| *sides)
}

/// The line of an `#Если` or an `#Область` that is not closed, or of an end that closes none.
pub fn unpaired(directives: &[PreprocessorLine]) -> Option<usize> {
    let pairs = [
        (DirectiveKind::If, DirectiveKind::EndIf),
        (DirectiveKind::Region, DirectiveKind::EndRegion),
    ];
    pairs.into_iter().find_map(|(start, end)| {
        let mut open = Vec::new();
        for directive in directives {
            if directive.kind == start {
                open.push(directive.line);
            } else if directive.kind == end && open.pop().is_none() {
                return Some(directive.line);
            }
        }
        open.pop()
    })
}
