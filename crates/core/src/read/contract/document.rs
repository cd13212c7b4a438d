//! Reads a sprint contract from a JSON file, or from wherever it stands in a Markdown one.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{AcceptanceCriterion, Contract, ContractFault, Feature, WHOLE};
use crate::model::path;
use crate::read::fences;

const CONTRACT_KEY: &str = "sprint_contract";

/// The contract, and the faults of its form, which leave no trace in it.
pub fn parse(text: &str) -> Result<(Contract, Vec<ContractFault>)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut found = Vec::new();
    for (line, json) in candidates(&text) {
        // The blank lines make the parser count lines as the file does.
        let placed = "\n".repeat(line) + &json;
        let value = match Value::deserialize(&mut serde_json::Deserializer::from_str(&placed)) {
            Ok(value) => value,
            Err(error) => bail!("its JSON is not valid: {error}"),
        };
        found.extend(
            value
                .as_object()
                .and_then(|fields| get(fields, CONTRACT_KEY))
                .map(|value| (line + 1, value.clone())),
        );
    }
    found.dedup_by(|a, b| a.1 == b.1);
    match found.as_slice() {
        [] => bail!("it holds no JSON object with the key `{CONTRACT_KEY}`"),
        [(_, value)] => Ok(read(value)),
        [(first, _), (second, _), ..] => {
            bail!(
                "it holds a `{CONTRACT_KEY}` at line {first} and another at line {second}; keep one to a file"
            )
        }
    }
}

/// The texts that may be a contract, each with the number of lines above it.
fn candidates(text: &str) -> Vec<(usize, String)> {
    if text.trim_start().starts_with('{') {
        return vec![(0, text.to_owned())];
    }
    let mut blocks: Vec<(usize, String)> = fences::blocks(text)
        .iter()
        .map(|block| (block.lines.start, block.code(text)))
        .collect();
    blocks.retain(|(_, block)| block.trim_start().starts_with('{') && key_place(block).is_some());
    if blocks.is_empty() {
        // Without a fence, the contract starts at the brace before its key.
        let start = key_place(text).and_then(|key| text[..key].rfind('{'));
        blocks.extend(start.map(|start| (start, text[start..].to_owned())));
    }
    blocks
        .into_iter()
        .map(|(start, block)| (text[..start].matches('\n').count(), block))
        .collect()
}

/// Where the key stands in quotes of any kind, since wrong ones deserve the parser's message.
fn key_place(text: &str) -> Option<usize> {
    let lower = text.to_ascii_lowercase();
    lower
        .match_indices(CONTRACT_KEY)
        .map(|(at, _)| at)
        .find(|at| lower[..*at].ends_with(['"', '\'', '“']))
}

/// A field that is not `null`. Its name may be in another case, or have blanks around it.
fn get<'a>(fields: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    let value = match fields.get(key) {
        Some(value) => value,
        None => {
            fields
                .iter()
                .find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?
                .1
        }
    };
    (!value.is_null()).then_some(value)
}

fn read(value: &Value) -> (Contract, Vec<ContractFault>) {
    let features = list(value, "features").iter().map(|feature| Feature {
        name: words(feature, "name"),
        criteria: list(feature, "acceptance_criteria")
            .iter()
            .map(criterion)
            .collect(),
        blackbox_constraint: words(feature, "blackbox_constraint"),
    });
    let contract = Contract {
        features: features.collect(),
        blackbox_constraint: words(value, "blackbox_constraint"),
    };
    let mut faults = Vec::new();
    for (number, feature) in list(value, "features").iter().enumerate() {
        for (at, written) in list(feature, "acceptance_criteria").iter().enumerate() {
            faults.extend(lost_command(&contract.label(number, at), written));
        }
    }
    if !value.is_object() {
        faults.push(ContractFault::error(
            WHOLE,
            CONTRACT_KEY,
            "must be an object",
        ));
    }
    (contract, faults)
}

fn criterion(value: &Value) -> AcceptanceCriterion {
    AcceptanceCriterion {
        id: words(value, "id"),
        description: words(value, "description"),
        verifiable_from: words(value, "verifiable_from"),
        test_method: words(value, "test_method"),
        run: field(value, "run")
            .and_then(Value::as_str)
            .map(|run| run.trim().to_owned())
            .filter(|run| !run.is_empty()),
    }
}

/// A command that the writer meant to be run, and that would silently never be.
fn lost_command(subject: &str, criterion: &Value) -> Option<ContractFault> {
    match field(criterion, "run") {
        Some(Value::String(_)) => None,
        Some(_) => Some(ContractFault::error(
            subject,
            "run",
            "must be one shell command in a string",
        )),
        None => ["runs", "cmd", "command"]
            .into_iter()
            .find(|key| field(criterion, key).is_some())
            .map(|key| {
                ContractFault::warning(subject, key, "is not run; the key for a command is `run`")
            }),
    }
}

fn field<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    get(value.as_object()?, key)
}

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    field(value, key)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

/// A field as text. A value of another type is spelled out, so that a message can show it.
fn words(value: &Value, key: &str) -> String {
    match field(value, key) {
        None => String::new(),
        Some(Value::String(text)) => text.trim().to_owned(),
        Some(Value::Array(items)) => items
            .iter()
            .map(|item| item.as_str().map_or(item.to_string(), str::to_owned))
            .collect::<Vec<_>>()
            .join("; "),
        Some(Value::Object(fields)) if fields.is_empty() => String::new(),
        Some(other) => other.to_string(),
    }
}

/// Whether this is a contract in a file of its own: a document, though its extension is one of
/// code. `content` is the file's start, or a command that writes it.
pub fn is_contract_file(file: &str, content: &[u8]) -> bool {
    path::extension(file) == "json"
        && memchr::memmem::find_iter(content, CONTRACT_KEY).any(|at| {
            content[..at].ends_with(b"\"")
                && matches!(content.get(at + CONTRACT_KEY.len()), Some(b'"' | b'\\'))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: &str = "{\"sprint_contract\": {\n\"features\": [{\"name\": \" sum \",\n\"acceptance_criteria\": [{\"id\": \"AC-1\", \"run\": \"true\"}]}]}}";

    #[track_caller]
    fn check(text: &str, expected: Result<(), &str>) {
        match (parse(text), expected) {
            (Ok(read), Ok(())) => assert_eq!(read, parse(JSON).unwrap()),
            (Err(error), Err(words)) => assert!(error.to_string().contains(words), "{error}"),
            (read, _) => panic!("{read:?}"),
        }
    }

    #[test]
    fn a_contract_is_found_wherever_it_stands() {
        assert_eq!(parse(JSON).unwrap().0.features[0].name, "sum");
        check(
            &format!("# Plan\n```json\n{{\"a\": 1,}}\n```\n~~~\n{JSON}\n~~~\n")
                .replace('\n', "\r\n"),
            Ok(()),
        );
        check(
            &format!("> ```JSON\n> {}\n> ```", JSON.replace('\n', "\n> ")),
            Ok(()),
        );
        check(
            &format!("The `sprint_contract`:\n\n{JSON}\n\nMore {{prose}}."),
            Ok(()),
        );
        check(&JSON.replace("features", "Features"), Ok(()));
    }

    #[test]
    fn what_is_no_contract_is_told_by_its_line() {
        check(
            &format!(
                "# Plan\n\n```json\n{}\n```",
                JSON.replace("\"true\"", "\"true\",")
            ),
            Err("at line 6 "),
        );
        check("{\"features\": []}", Err("no JSON object with the key"));
        check("", Err("no JSON object with the key"));
        check(
            &format!("```\n{JSON}\n```\n```\n{}\n```", JSON.replace("sum", "b")),
            Err("line 2 and another at line 7"),
        );
    }

    #[test]
    fn a_command_is_never_lost_in_silence() {
        let faults = |from, to| parse(&JSON.replace(from, to)).unwrap().1;
        assert_eq!(faults("\"true\"", "null"), []);
        assert_eq!(faults("\"true\"", "[\"a\"]")[0].field, "run");
        assert_eq!(faults("\"run\"", "\"command\"")[0].field, "command");
    }
}
