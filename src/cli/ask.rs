//! Questions to a person at a terminal. Without one nothing waits: the question fails as
//! [`Unanswered`], which is printed with the flag that answers it, and the command exits 1.
//!
//! Every answer is a typed line. Arrow-key menus hide the cursor, and Ctrl-C, which ends the
//! process at once, would leave it hidden. For the same reason a command asks first and writes
//! afterwards.

use std::fmt;
use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use dialoguer::Input;
use harness_core::read::secrets::mask;

use super::term;

const YES: [&str; 10] = [
    "y", "yes", "ok", "是", "好", "好的", "确认", "可以", "д", "да",
];
const NO: [&str; 8] = ["n", "no", "q", "否", "不", "取消", "н", "нет"];

/// A question that there was no terminal to ask on.
#[derive(Debug)]
pub struct Unanswered {
    question: String,
    flag: String,
}

impl fmt::Display for Unanswered {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{}\nhint: there is no terminal to ask on; answer with `{}`",
            self.question, self.flag
        )
    }
}

impl std::error::Error for Unanswered {}

/// Questions go to stderr, so that stdout can be piped.
pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks for a line of text. Enter alone gives `default`, or asks again if there is none. `flag` is
/// the flag that would answer the question without a terminal.
pub fn text(question: &str, default: Option<&str>, flag: &str) -> Result<String> {
    if !is_possible() {
        return Err(Unanswered {
            question: question.to_owned(),
            flag: flag.to_owned(),
        }
        .into());
    }
    term::err(question);
    let prompt = match default {
        Some(default) if !default.is_empty() => format!("Answer [{}]", term::printable(default)),
        _ => "Answer".to_owned(),
    };
    loop {
        let input = Input::<String>::new()
            .with_prompt(&prompt)
            .allow_empty(true)
            .report(false);
        let typed = input
            .interact_text()
            .context("the question was not answered")?;
        let answer = match (typed.trim(), default) {
            ("", None) => continue,
            ("", Some(default)) => default,
            (answer, _) => answer,
        };
        term::err(&format!("> {}", mask(answer)));
        return Ok(answer.to_owned());
    }
}

/// One of `options`, picked by its letter, its number or its first word. Returns its index.
pub fn choice(
    question: &str,
    options: &[impl AsRef<str>],
    default: Option<usize>,
    flag: &str,
) -> Result<usize> {
    let labels: Vec<String> = (0..options.len())
        .map(|at| option_label(at, options.len()))
        .collect();
    let mut menu = question.to_owned();
    for (label, option) in labels.iter().zip(options) {
        menu += &format!("\n  {label}. {}", option.as_ref());
    }
    let default = default.map(|at| option_label(at, options.len()));
    loop {
        let answer = normalize(&text(&menu, default.as_deref(), flag)?);
        let chosen = labels
            .iter()
            .position(|label| normalize(label) == answer)
            .or_else(|| (0..options.len()).find(|at| (at + 1).to_string() == answer))
            .or_else(|| {
                options
                    .iter()
                    .position(|option| normalize(first_word(option.as_ref())) == answer)
            });
        match chosen {
            Some(at) => return Ok(at),
            None => term::err("warning: that is none of the choices"),
        }
    }
}

/// A letter, or a number where there are more options than letters.
fn option_label(at: usize, option_count: usize) -> String {
    match u8::try_from(at) {
        Ok(at) if option_count <= 26 => char::from(b'A' + at).to_string(),
        _ => (at + 1).to_string(),
    }
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or("")
}

pub fn confirm(question: &str, default: bool, flag: &str) -> Result<bool> {
    loop {
        let answer = text(
            &format!("{question} (y/n)"),
            Some(if default { "y" } else { "n" }),
            flag,
        )?;
        if let Some(yes) = yes_or_no(&answer) {
            return Ok(yes);
        }
    }
}

pub fn yes_or_no(answer: &str) -> Option<bool> {
    let answer = normalize(answer);
    if YES.contains(&answer.as_str()) {
        return Some(true);
    }
    if NO.contains(&answer.as_str()) {
        return Some(false);
    }
    None
}

/// The answer in lower case, without full-width forms or surrounding punctuation.
fn normalize(answer: &str) -> String {
    harness_core::model::text::narrow(answer)
        .trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase()
}
