//! Strings, as far as literals make them up.

use super::{KnownValue, ValueTracker};
use crate::bsl::{self, Keyword, Token};

/// Code that adds to a string line by line would otherwise copy all its lines each time.
const MAX_LITERALS: usize = 200;

#[derive(Clone, Default)]
pub struct KnownText<'a> {
    /// The literals that the string surely holds.
    pub literals: Vec<Token<'a>>,
    /// The string holds something else too.
    pub has_gaps: bool,
}

impl<'a> KnownText<'a> {
    /// The literal that makes up the whole string.
    pub fn only(&self) -> Option<&Token<'a>> {
        match &self.literals[..] {
            [only] if !self.has_gaps => Some(only),
            _ => None,
        }
    }

    pub fn append(&mut self, other: Option<Self>) {
        match other {
            Some(other) if self.literals.len() < MAX_LITERALS => {
                self.literals.extend(other.literals);
                self.has_gaps |= other.has_gaps;
            }
            _ => self.has_gaps = true,
        }
    }
}

impl<'a> ValueTracker<'_, 'a> {
    /// The string that an expression of this statement gives. The first operand of `+` decides the
    /// type of the sum.
    pub fn text(&self, expression: &[Token<'a>], statement: usize) -> Option<KnownText<'a>> {
        let mut operands = bsl::split(expression, |token| token.is_symbol(b'+'));
        let mut text = self.operand(operands.next()?, statement)?;
        for operand in operands {
            text.append(self.operand(operand, statement));
        }
        let is_a_condition = bsl::split(expression, compares).nth(1).is_some();
        (!is_a_condition).then_some(text)
    }

    fn operand(&self, operand: &[Token<'a>], statement: usize) -> Option<KnownText<'a>> {
        let literal = match operand {
            [only] if only.is_string() => only,
            [call, _, text, next, ..]
                if call.is_any(&["НСтр", "NStr"])
                    && text.is_string()
                    && matches!(next.text, ")" | ",") =>
            {
                text
            }
            [only] if only.is_word() => {
                return match self.reaching(only.text, statement)? {
                    (_, KnownValue::Text(text)) => Some(text.clone()),
                    _ => None,
                };
            }
            _ => return None,
        };
        Some(KnownText {
            literals: vec![*literal],
            has_gaps: false,
        })
    }
}

fn compares(token: &Token) -> bool {
    token.is_keyword(Keyword::And) || token.is_keyword(Keyword::Or) || token.is_comparison()
}
