//! All printing. Text passes through here so that a file name or a command's output cannot steer
//! the terminal.
//!
//! A page is printed as it is, so whoever words it masks each value with `read::secrets`. JSON is
//! masked here, text by text.

use std::borrow::Cow;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use harness_core::model::text;
use harness_core::read::secrets;
use serde::Serialize;

/// A line that opens with one of these has it coloured, on a terminal.
const LABELS: [(&str, AnsiColor); 12] = [
    ("error:", AnsiColor::Red),
    ("cause:", AnsiColor::Red),
    ("warning:", AnsiColor::Yellow),
    ("hint:", AnsiColor::Cyan),
    ("note:", AnsiColor::Cyan),
    ("ok:", AnsiColor::Green),
    ("ошибка:", AnsiColor::Red),
    ("причина:", AnsiColor::Red),
    ("предупреждение:", AnsiColor::Yellow),
    ("совет:", AnsiColor::Cyan),
    ("примечание:", AnsiColor::Cyan),
    ("готово:", AnsiColor::Green),
];

/// Prints a result, and a line end after it.
pub fn out(text: &str) {
    write(anstream::stdout(), text);
}

/// Prints progress or an error, and a line end after it.
pub fn err(text: &str) {
    write(anstream::stderr(), text);
}

pub fn json(value: &impl Serialize) -> anyhow::Result<()> {
    json_lines(&serde_json::to_string_pretty(&secrets::masked(value)?)?);
    Ok(())
}

/// Prints a part of a JSON text whose values are masked already. Masking the text itself could eat
/// a quote.
pub fn json_lines(text: &str) {
    // Inside a string, which is the only place where it can stand, this escape means the same.
    encoded(&text.trim_end_matches('\n').replace("##[", "##\\u005b"));
}

/// The text with its control characters spelled out as JSON does, so that JSON stays valid.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(can_steer_a_terminal) {
        return Cow::Borrowed(text);
    }
    let mut printable = String::new();
    for c in text.replace("\r\n", "\n").chars() {
        if can_steer_a_terminal(c) {
            printable += &format!("\\u{:04x}", u32::from(c));
        } else {
            printable.push(c);
        }
    }
    Cow::Owned(printable)
}

fn can_steer_a_terminal(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || text::is_bidi_control(c)
}

/// As [`printable`], with nothing left that a CI runner would obey.
pub fn inert(text: &str) -> String {
    printable(text)
        .split_inclusive('\n')
        .map(defuse_workflow_command)
        .collect::<String>()
        .replace("##[", "## [")
        .replace("##vso[", "## vso[")
}

/// Prints text that its own format has made safe, such as JSON or workflow commands.
pub fn encoded(text: &str) {
    let _ = writeln!(std::io::stdout(), "{}", printable(text));
}

fn write(mut stream: impl Write, text: &str) {
    let page: String = inert(text)
        .trim_end_matches('\n')
        .split('\n')
        .map(with_coloured_label)
        .collect();
    // A closed pipe, as under `| head`, is no failure.
    let _ = stream.write_all(page.as_bytes());
}

/// GitHub Actions obeys a line that starts with `::`.
fn defuse_workflow_command(line: &str) -> String {
    match line.trim_start().strip_prefix("::") {
        Some(rest) => format!(": :{rest}"),
        None => line.to_owned(),
    }
}

/// The line with its label coloured, and a line end after it.
fn with_coloured_label(line: &str) -> String {
    let Some((label, colour)) = LABELS.iter().find(|(label, _)| line.starts_with(label)) else {
        return format!("{line}\n");
    };
    let style = Style::new().bold().fg_color(Some((*colour).into()));
    format!("{style}{label}{style:#}{}\n", &line[label.len()..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_are_spelled_out() {
        assert_eq!(
            super::printable("a\u{1b}[2J\u{202e}\tя\n"),
            "a\\u001b[2J\\u202e\tя\n"
        );
    }
}
