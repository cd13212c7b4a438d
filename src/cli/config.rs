//! `harness config`.

use anyhow::Result;
use harness_core::model::text::count;
use harness_core::read::secrets;
use harness_gate::config::listing::{self, Setting, SettingsListing};
use serde_json::Value;

use super::{Exit, term};

/// A longer value does not widen the column of values. Only its own origin moves to the right.
const MAX_VALUE_WIDTH: usize = 30;

const EXAMPLES: &str = "\
Examples:
  harness config                            Every setting, its origin, and what could not be applied
  HARNESS_GATE_MODE=advise harness config   The same, with one key set by a variable
  harness config --schema > schema.json     For completion in an editor

Exit status: 0 fine, 1 something could not be applied.";

/// Show the settings, and where each one comes from
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ConfigArgs {
    /// Print the settings and the problems as JSON
    #[arg(long)]
    json: bool,
    /// Print the JSON Schema of .claude/harness.toml
    #[arg(long)]
    schema: bool,
}

pub fn run(args: ConfigArgs) -> Result<Exit> {
    if args.schema {
        term::json_lines(include_str!("../../docs/harness.schema.json"));
        return Ok(Exit::Fine);
    }
    let mut report = listing::report()?;
    for setting in &mut report.settings {
        setting.value = secrets::masked(&setting.value)?;
    }
    if args.json {
        term::json(&report)?;
    } else {
        term::out(&render(&report));
    }
    Ok(if report.problems.is_empty() {
        Exit::Fine
    } else {
        Exit::Warning
    })
}

fn render(report: &SettingsListing) -> String {
    let covered = if report.adopted {
        "all code"
    } else {
        "1C files only; `harness init` adds all other code"
    };
    let mut lines = vec![
        format!("project  {}", report.root),
        format!("covers   {covered}"),
        format!("stamp    {}", report.stamp),
        String::new(),
    ];
    let key_width = report
        .settings
        .iter()
        .map(|setting| setting.key.len())
        .max()
        .unwrap_or(0);
    let widths = report
        .settings
        .iter()
        .map(|setting| brief(&setting.value).chars().count());
    let value_width = widths
        .filter(|width| *width <= MAX_VALUE_WIDTH)
        .max()
        .unwrap_or(0);
    for Setting { key, value, origin } in &report.settings {
        lines.push(format!(
            "{key:key_width$}  {:value_width$}  {origin}",
            brief(value)
        ));
        lines.extend(tables(value).map(|table| format!("  {table}")));
    }
    lines.push(String::new());
    for note in &report.notes {
        lines.push(format!("note: {}", secrets::mask(note)));
    }
    for problem in &report.problems {
        lines.push(format!("warning: {problem}"));
    }
    lines.join("\n")
}

fn brief(value: &Value) -> String {
    match (value, tables(value).count()) {
        (Value::Null, _) => "unset".to_owned(),
        (_, 0) => value.to_string(),
        (_, tables) => count(tables, "item"),
    }
}

/// The entries of a list of tables, each on one line.
fn tables(value: &Value) -> impl Iterator<Item = String> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_object)
        .map(|table| {
            let set = table.iter().filter(|(_, value)| !value.is_null());
            set.map(|(key, value)| format!("{key} = {value}"))
                .collect::<Vec<_>>()
                .join(", ")
        })
}
