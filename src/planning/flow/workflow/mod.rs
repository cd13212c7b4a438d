//! `.harness/workflow/dev.md`: Markdown, of which only one fenced YAML block is read.

pub mod save;
#[cfg(test)]
mod tests;

use std::ops::Range;

use anyhow::{Result, anyhow};
use harness_core::model::text;
use harness_core::read::fences;
use serde_json::Value;

use super::slot::{Slot, SlotKind};
use super::{Cents, Overdraft, Workflow, WorkflowRole};

pub const FILE: &str = ".harness/workflow/dev.md";

const KEYS: [&str; 4] = ["roles", "overdraft", "slots", "rules"];

/// The workflow, or `None` if no block has any of its keys. An error opens with the line in the
/// file.
pub fn parse(markdown: &str) -> Result<Option<Workflow>> {
    let markdown = with_plain_line_ends(markdown);
    let Some(range) = block(&markdown) else {
        return Ok(None);
    };
    let reader = WorkflowReader {
        yaml: normalize(&markdown[range.clone()]),
        lines_above: markdown[..range.start].lines().count(),
    };
    reader.workflow().map(Some)
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The lines inside the first YAML block that has one of the keys.
fn block(markdown: &str) -> Option<Range<usize>> {
    let found = fences::blocks(markdown).into_iter().find(|block| {
        let mut sections = sections(&markdown[block.lines.clone()]);
        is_yaml(block.info) && sections.any(|(key, _)| KEYS.contains(&&*key))
    });
    Some(found?.lines)
}

fn is_yaml(fence_info: &str) -> bool {
    let language = fence_info.split_whitespace().next().unwrap_or_default();
    matches!(language.to_lowercase().as_str(), "yaml" | "yml")
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// The top-level keys in lower case, each with the index of its line.
fn sections(yaml: &str) -> impl Iterator<Item = (String, usize)> {
    let margin = yaml
        .lines()
        .filter(|line| is_content(line))
        .map(indent)
        .min();
    yaml.lines().enumerate().filter_map(move |(at, line)| {
        let (key, _) = line.split_once([':', '：'])?;
        let key = key.trim().trim_matches(['"', '\'']).to_lowercase();
        let is_top_level = Some(indent(line)) == margin && !key.starts_with(['#', '-']);
        is_top_level.then_some((key, at))
    })
}

/// Corrects full-width punctuation and a missing space after a colon. Lines keep their numbers, and
/// rules keep their punctuation.
fn normalize(yaml: &str) -> String {
    let sections: Vec<_> = sections(yaml).collect();
    let mut normalized = String::new();
    for (at, line) in yaml.lines().enumerate() {
        let section = sections[..sections.partition_point(|(_, start)| *start <= at)].last();
        let is_a_rule = section.is_some_and(|(key, start)| key == "rules" && *start < at);
        let line = line.replace('\u{3000}', "  ").replace('\u{a0}', " ");
        if is_a_rule {
            normalized.push_str(&line);
        } else {
            normalized.push_str(&normalize_line(&line));
        }
        normalized.push('\n');
    }
    normalized
}

fn normalize_line(line: &str) -> String {
    let (code, comment) = split_comment(line);
    let mut out = String::new();
    let mut at_key = true;
    let mut quote = None;
    let mut depth = 0;
    for (at, c) in code.char_indices() {
        let is_flow_comma = (c == ',' || c == '，') && depth > 0;
        match c {
            _ if quote.is_some() => quote = quote.filter(|open| *open != c),
            '"' | '\'' if out.ends_with([' ', '[', '{', ',']) => quote = Some(c),
            ':' | '：' if at_key => {
                at_key = false;
                out.push(':');
                if !code[at + c.len_utf8()..].starts_with(' ') {
                    out.push(' ');
                }
                continue;
            }
            '{' | '[' => {
                at_key = c == '{';
                depth += 1;
            }
            _ if is_flow_comma => {
                at_key = true;
                out.push(',');
                continue;
            }
            _ => {}
        }
        out.push(c);
    }
    out + comment
}

/// A line's content, and its comment with the spaces before it.
fn split_comment(line: &str) -> (&str, &str) {
    let mut quote = None;
    for (at, c) in line.char_indices() {
        let opens = at == 0 || line[..at].ends_with([' ', '\t', '[', '{', ',']);
        match c {
            _ if quote.is_some() => quote = quote.filter(|open| *open != c),
            '"' | '\'' if opens => quote = Some(c),
            '#' if opens => return line.split_at(line[..at].trim_end().len()),
            _ => {}
        }
    }
    (line, "")
}

fn get<'a>(map: &'a Value, key: &str) -> Option<&'a Value> {
    let found = map
        .as_object()?
        .iter()
        .find(|(own, _)| own.trim().eq_ignore_ascii_case(key));
    found
        .map(|(_, value)| value)
        .filter(|value| !value.is_null())
}

/// A scalar as text. An unquoted rule with a colon in it is a map to YAML, and is put back
/// together.
fn scalar_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().trim_matches(['“', '”']).to_owned(),
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| format!("{key}: {}", scalar_text(value)))
            .collect(),
        other => other.to_string(),
    }
}

/// A slot is written as a map with a `name`, or as the name alone.
fn slot_name(value: &Value) -> Option<String> {
    let name = if value.is_string() {
        value
    } else {
        get(value, "name")?
    };
    Some(scalar_text(name).to_lowercase())
}

fn text_field(map: &Value, key: &str) -> Option<String> {
    get(map, key).map(scalar_text)
}

struct WorkflowReader {
    yaml: String,
    lines_above: usize,
}

impl WorkflowReader {
    fn document(&self) -> Result<Value> {
        serde_saphyr::from_str(&self.yaml).map_err(|error| {
            let line = error.location().map_or(1, |place| place.line() as usize);
            let message = error.without_snippet().to_string();
            // The parser counts its lines from the start of the block.
            let cause = message.split(" at line ").next().unwrap_or(&message);
            anyhow!("line {}: invalid YAML: {cause}", self.lines_above + line)
        })
    }

    /// An error with a line number. The line is found by searching for each of `words` in turn,
    /// starting at the line of the word before.
    fn error_at(&self, words: &[&str], cause: String) -> anyhow::Error {
        let lines: Vec<String> = self
            .yaml
            .lines()
            .map(|line| split_comment(line).0.to_lowercase())
            .collect();
        let mut at = 0;
        for word in words {
            let word = word.to_lowercase();
            at += lines[at..]
                .iter()
                .position(|line| line.contains(&word))
                .unwrap_or(0);
        }
        anyhow!("line {}: {cause}", self.lines_above + at + 1)
    }

    fn wrong_shape(&self, key: &str, shape: &str) -> anyhow::Error {
        self.error_at(&[key], format!("`{key}` must be {shape}"))
    }

    fn wrong_slot_field(&self, slot: &str, key: &str, shape: &str) -> anyhow::Error {
        self.error_at(
            &["slots", slot, key],
            format!("`{key}` of slot `{slot}` must be {shape}"),
        )
    }

    fn workflow(&self) -> Result<Workflow> {
        let document = self.document()?;
        let mut workflow = Workflow::default();
        if let Some(roles) = get(&document, "roles") {
            let roles = roles
                .as_object()
                .ok_or_else(|| self.wrong_shape("roles", "a map from names to roles"))?;
            workflow.roles = roles
                .iter()
                .map(|(name, role)| self.role(name, role))
                .collect::<Result<_>>()?;
        }
        if let Some(policy) = get(&document, "overdraft") {
            workflow.overdraft = Overdraft::parse(&scalar_text(policy))
                .ok_or_else(|| self.wrong_shape("overdraft", "ask, allow or deny"))?;
        }
        if let Some(slots) = get(&document, "slots") {
            workflow.slots.clear();
            for slot in slots
                .as_array()
                .ok_or_else(|| self.wrong_shape("slots", "a list"))?
            {
                workflow.slots.push(self.slot(slot)?);
            }
        }
        workflow.rules = match get(&document, "rules") {
            Some(Value::Array(rules)) => rules
                .iter()
                .filter(|rule| !rule.is_null())
                .map(scalar_text)
                .collect(),
            Some(Value::Object(_)) => return Err(self.wrong_shape("rules", "a list")),
            one => one.map(scalar_text).into_iter().collect(),
        };
        Ok(workflow)
    }

    fn role(&self, name: &str, value: &Value) -> Result<WorkflowRole> {
        if !value.is_object() && !value.is_null() {
            return Err(self.error_at(
                &["roles", name],
                format!("role `{name}` must be a map with `model` and `budget`"),
            ));
        }
        let mut role = WorkflowRole::standard(&name.to_lowercase());
        role.model = text_field(value, "model").unwrap_or(role.model);
        if let Some(budget) = text_field(value, "budget") {
            let cause = format!(
                "the budget of `{name}` is `{}`, not an amount like $0.50",
                text::clip(&budget, 40)
            );
            role.budget = Cents::parse(&budget)
                .ok_or_else(|| self.error_at(&["roles", name, "budget"], cause))?;
        }
        Ok(role)
    }

    fn slot(&self, value: &Value) -> Result<Slot> {
        let Some(name) = slot_name(value).filter(|name| !name.is_empty()) else {
            let first = value
                .as_object()
                .and_then(|map| map.values().next())
                .map(scalar_text)
                .unwrap_or_default();
            return Err(self.error_at(&["slots", &first], "this slot has no `name`".to_owned()));
        };
        if value.is_string() {
            let standard = Workflow::default()
                .slots
                .into_iter()
                .find(|slot| slot.name == name);
            return Ok(standard.unwrap_or_else(|| Slot::checkpoint(&name, &name)));
        }
        let milestone = match text_field(value, "milestone")
            .map(|flag| flag.to_lowercase())
            .as_deref()
        {
            Some("true" | "yes" | "是") => true,
            Some("false" | "no" | "否") | None => false,
            Some(_) => return Err(self.wrong_slot_field(&name, "milestone", "true or false")),
        };
        let is_checkpoint =
            text_field(value, "type").is_some_and(|kind| kind.eq_ignore_ascii_case("checkpoint"));
        let review_config = get(value, "review_config")
            .cloned()
            .map(serde_json::from_value)
            .transpose();
        Ok(Slot {
            skill: text_field(value, "skill"),
            fallback: text_field(value, "fallback"),
            role: text_field(value, "role").map(|role| role.to_lowercase()),
            milestone,
            kind: is_checkpoint.then_some(SlotKind::Checkpoint),
            message: text_field(value, "message").or(is_checkpoint.then(|| name.clone())),
            review_config: review_config.map_err(|_| {
                self.wrong_slot_field(&name, "review_config", "a map of whole numbers")
            })?,
            name,
        })
    }
}
