//! Reads a PowerShell line, and puts its cmdlets into the words of their POSIX counterparts.
//!
//! Blocks are read as if their statements stood in a row, which is enough to see what they write
//! and run.

use super::args::has;
use super::syntax::{Body, Joint, Parsed, Redirect, Script, ScriptItem, Stream, Word, WordPart};
use crate::model::table;

const TABLES: &str = include_str!("powershell.txt");

const CMDLETS: &[(&str, &str, usize)] = table::rows!(
    TABLES,
    "cmdlets",
    |names, posix, operands| (names, posix, table::number(operands))
);

const READING_VERBS: &str = table::text(TABLES, "reading-verbs");
const KEYWORDS: &str = table::text(TABLES, "keywords");
const VALUED: &str = table::text(TABLES, "valued");

enum PowerShellToken {
    Word(Word),
    Operator(&'static str),
}

const OPERATORS: &[&str] = &[
    "2>&1", "*>&1", "&&", "||", "2>>", "2>", "*>", ">>", ">", "|", ";", "\n", "&", "@{", "@(",
    "$(", "{", "}", "(", ")",
];

pub fn parse(line: &str) -> Parsed {
    let (tokens, broken) = tokens(line);
    let mut script = Script::new();
    let mut joint = Joint::Then;
    let mut words = Vec::new();
    let mut redirects = Vec::new();
    // Whether the call operator `&` stands before the statement.
    let mut called = false;
    let mut tokens = tokens.into_iter().chain([PowerShellToken::Operator(";")]);
    while let Some(token) = tokens.next() {
        match token {
            PowerShellToken::Word(word) => words.push(word),
            PowerShellToken::Operator("&") => called = true,
            PowerShellToken::Operator("2>&1" | "*>&1") => redirects.push(Redirect::Merge),
            PowerShellToken::Operator(operator) if operator.ends_with('>') => {
                let stream = match operator.as_bytes()[0] {
                    b'2' => Stream::Err,
                    b'*' => Stream::Both,
                    _ => Stream::Out,
                };
                if let Some(PowerShellToken::Word(target)) = tokens.next() {
                    redirects.push(Redirect::Output(stream, target));
                }
            }
            PowerShellToken::Operator(operator) => {
                if !words.is_empty() {
                    let body = statement(std::mem::take(&mut words), std::mem::take(&mut called));
                    script.push(ScriptItem {
                        redirects: std::mem::take(&mut redirects),
                        ..ScriptItem::new(joint, body)
                    });
                    joint = Joint::Then;
                }
                // A line break after `&&` or `|` continues the chain.
                if operator != "\n" {
                    joint = Joint::of(operator).unwrap_or(joint);
                }
            }
        }
    }
    Parsed { script, broken }
}

fn text(word: &Word) -> String {
    match word.as_slice() {
        [WordPart::Bare(text)] => text.to_lowercase(),
        _ => String::new(),
    }
}

fn bare(text: &str) -> Word {
    vec![WordPart::Bare(text.to_owned())]
}

fn statement(mut words: Vec<Word>, called: bool) -> Body {
    let mut assignments = Vec::new();
    if let [name, equals, ..] = words.as_slice()
        && let ([WordPart::Variable { name, .. }], "=") = (name.as_slice(), text(equals).as_str())
    {
        let name = name.clone();
        words.drain(..2);
        let is_command = words
            .first()
            .is_some_and(|first| text(first).starts_with(char::is_alphabetic));
        let value = if is_command {
            None
        } else {
            words.drain(..).next()
        };
        assignments.push((
            name,
            value.unwrap_or_else(|| vec![WordPart::Output(Script::new(), String::new())]),
        ));
    }
    let name = words.first().map(text).unwrap_or_default();
    let reads = name
        .split_once('-')
        .is_some_and(|(verb, _)| has(READING_VERBS, verb));
    let is_value = !called
        && !name.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && !name.starts_with("./")
        && !name.starts_with("../");
    if let Some((_, counterpart, operands)) = CMDLETS.iter().find(|(names, ..)| has(names, &name)) {
        words = translate(&words[1..], counterpart, *operands);
    } else if name == "invoke-pester" {
        words[0] = bare("pester");
    } else if is_value && !words.is_empty() {
        words.insert(0, bare("echo"));
    } else if reads || has(KEYWORDS, &name) {
        words = vec![bare("test")];
    }
    Body::Command { assignments, words }
}

fn translate(args: &[Word], counterpart: &str, limit: usize) -> Vec<Word> {
    let mut named = Vec::new();
    let mut operands = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match text(arg).as_str() {
            "-first" => {
                return [bare("head"), bare("-n")]
                    .into_iter()
                    .chain(args.next().cloned())
                    .collect();
            }
            "-last" => return vec![bare("tail")],
            "-path" | "-literalpath" | "-filepath" | "-pattern" => {
                named.extend(args.next().cloned())
            }
            flag if has(VALUED, flag) => drop(args.next()),
            flag if flag.starts_with('-') => {}
            _ => operands.push(arg.clone()),
        }
    }
    std::iter::once(bare(counterpart))
        .chain(named.into_iter().chain(operands).take(limit))
        .collect()
}

/// The tokens, and whether a quote was left open.
fn tokens(line: &str) -> (Vec<PowerShellToken>, bool) {
    let mut tokens = Vec::new();
    let mut word = Word::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let operator = OPERATORS
            .iter()
            .find(|operator| rest.starts_with(**operator));
        if operator.is_some() || first.is_whitespace() || first == ',' || first == '`' {
            if !word.is_empty() {
                tokens.push(PowerShellToken::Word(std::mem::take(&mut word)));
            }
            tokens.extend(operator.map(|operator| PowerShellToken::Operator(operator)));
            rest = match first {
                '`' => rest[1..].trim_start(),
                _ => &rest[operator.map_or(first.len_utf8(), |operator| operator.len())..],
            };
        } else if first == '#' && word.is_empty() {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if let Some((open, close)) =
            [("@'", "\n'@"), ("@\"", "\n\"@"), ("'", "'"), ("\"", "\"")]
                .iter()
                .find(|(open, _)| rest.starts_with(open))
        {
            rest = &rest[open.len()..];
            let Some(end) = closing_quote(rest, close) else {
                return (tokens, true);
            };
            match *open {
                "\"" => interpolate(&rest[..end], WordPart::Quoted, &mut word),
                _ => word.push(WordPart::Quoted(slashes(&rest[..end]))),
            }
            rest = &rest[end + close.len()..];
        } else {
            let end = rest.find(ends_a_word).unwrap_or(rest.len());
            interpolate(&rest[..end], WordPart::Bare, &mut word);
            rest = &rest[end..];
        }
    }
    if !word.is_empty() {
        tokens.push(PowerShellToken::Word(word));
    }
    (tokens, false)
}

/// Only within double quotes does a backtick escape the quote.
fn closing_quote(text: &str, quote: &str) -> Option<usize> {
    text.match_indices(quote)
        .map(|(at, _)| at)
        .find(|at| quote != "\"" || !text[..*at].ends_with('`'))
}

fn ends_a_word(c: char) -> bool {
    c.is_whitespace() || "'\"`,;|&>(){}".contains(c)
}

/// Adds the text to the word, split into its variables and the literal parts between them.
fn interpolate(text: &str, literal: fn(String) -> WordPart, word: &mut Word) {
    for (at, piece) in text.split('$').enumerate() {
        let mut rest = piece;
        if at > 0 {
            rest = piece.trim_start_matches(|c: char| c.is_alphanumeric() || "_:".contains(c));
            word.push(variable(&piece[..piece.len() - rest.len()]));
        }
        if !rest.is_empty() || text.is_empty() {
            word.push(literal(slashes(rest)));
        }
    }
}

/// The POSIX counterpart of a PowerShell variable.
fn variable(name: &str) -> WordPart {
    let name = match name.to_uppercase().as_str() {
        "NULL" => return WordPart::Quoted("/dev/null".to_owned()),
        "LASTEXITCODE" => "?".to_owned(),
        name => name.trim_start_matches("ENV:").to_owned(),
    };
    WordPart::Variable { name, quoted: true }
}

fn slashes(text: &str) -> String {
    text.replace('\\', "/")
}
