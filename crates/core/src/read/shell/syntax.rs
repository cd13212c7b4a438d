//! A command line as written, in the one shape that every dialect is read into.

/// Deeper nesting is not followed, and the line counts as broken.
pub const MAX_DEPTH: usize = 24;

pub type Script = Vec<ScriptItem>;

#[derive(Debug, Clone, PartialEq)]
pub struct Parsed {
    pub script: Script,
    /// Part of the line was not understood.
    pub broken: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ScriptItem {
    /// How the item is tied to the item before it.
    pub joint: Joint,
    pub body: Body,
    pub redirects: Vec<Redirect>,
    pub negated: bool,
    /// A `&` follows the item.
    pub background: bool,
}

impl ScriptItem {
    pub fn new(joint: Joint, body: Body) -> Self {
        Self {
            joint,
            body,
            redirects: Vec::new(),
            negated: false,
            background: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Joint {
    Then,
    And,
    Or,
    Pipe,
}

impl Joint {
    pub fn of(operator: &str) -> Option<Self> {
        match operator {
            ";" | "\n" => Some(Self::Then),
            "&&" => Some(Self::And),
            "||" => Some(Self::Or),
            "|" | "|&" => Some(Self::Pipe),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Body {
    Command {
        assignments: Vec<(String, Word)>,
        words: Vec<Word>,
    },
    Group(Script),
    Subshell(Script),
    /// Conditions with what they guard. An `else` has an empty condition.
    If(Vec<(Script, Script)>),
    For {
        variable: String,
        values: Vec<Word>,
        body: Script,
    },
    /// Parts of which any may run, any number of times: a `while` or a `case`.
    Maybe(Vec<Script>),
    Function(String, Script),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Redirect {
    Output(Stream, Word),
    /// `2>&1`.
    Merge,
    /// A heredoc or a here-string.
    Text(Word),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
    Both,
}

pub type Word = Vec<WordPart>;

#[derive(Debug, Clone, PartialEq)]
pub enum WordPart {
    /// Without quotes, so `~` and braces mean something.
    Bare(String),
    Quoted(String),
    Variable {
        name: String,
        quoted: bool,
    },
    /// A substitution, with its source text.
    Output(Script, String),
}
