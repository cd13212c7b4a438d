//! The first `harness.toml` of a project. It sets no default, so that the defaults of later versions apply.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Value, table, value};

use crate::setup::detect::Detected;

const HEAD: &str = "\
# `harness config` shows every setting in force and where it came from.

# The gate covers all code in this project while this file holds more than comments.
[gate]
";

const NO_CHECKS: &str = r#"
# The project's checks: a block asks for them, and `harness check` runs them. For example:
# [[check]]
# name = "tests"
# run = "make test"
"#;

pub fn render(checks: &[Detected]) -> String {
    let mut text = format!("{HEAD}{}", if checks.is_empty() { NO_CHECKS } else { "" });
    for check in checks {
        let (name, run) = (Value::from(&check.name), Value::from(&check.run));
        text += &format!("\n[[check]]\nname = {name}\nrun = {run}\n");
        if !check.dir.is_empty() {
            text += &format!("dir = {}\n", Value::from(&check.dir));
        }
        for (key, list) in [("also", &check.also), ("paths", &check.paths)] {
            if !list.is_empty() {
                text += &format!("{key} = {}\n", Array::from_iter(list));
            }
        }
        if !check.required {
            text += "required = false\n";
        }
    }
    text
}

/// The same settings in `advise` mode. All else keeps its bytes.
pub fn as_trial(text: &str) -> Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = body.parse()?;
    let gate =
        document.entry("gate").or_insert_with(table).as_table_like_mut().context("`gate` is not a table")?;
    match gate.get_mut("mode").and_then(Item::as_value_mut) {
        Some(mode) => {
            *mode = Value::from("advise").decorated(
                mode.decor().prefix().cloned().unwrap_or_default(),
                mode.decor().suffix().cloned().unwrap_or_default(),
            )
        }
        None => drop(gate.insert("mode", value("advise"))),
    }
    let edited = document.to_string().replace("\r\n", "\n");
    let edited = if body.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited };
    Ok(format!("{}{edited}", &text[..text.len() - body.len()]))
}

pub fn is_only_comments(text: &str) -> bool {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.all(|line| line.is_empty() || line.starts_with('#'))
}
