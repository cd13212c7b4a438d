//! SARIF 2.1.0, for code scanning services.

use harness_core::model::finding::{Finding, Rule, Severity};
use serde_json::{Value, json};

use crate::sys::project::CONFIG_FILE;

/// `catalogue` describes the rules that we know; `notes` say what could not be checked.
pub fn log(findings: &[Finding], catalogue: &[&Rule], notes: &[String]) -> Value {
    let mut ids: Vec<&str> = findings
        .iter()
        .map(|finding| finding.rule.as_str())
        .collect();
    ids.sort_unstable();
    ids.dedup();
    let rules: Value = ids.iter().map(|id| rule(id, catalogue)).collect();
    let notes: Value = notes
        .iter()
        .map(|text| json!({ "level": "warning", "message": message(text) }))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "harness", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notes }],
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    })
}

fn rule(id: &str, catalogue: &[&Rule]) -> Value {
    let known = catalogue.iter().find(|rule| rule.id == id);
    let summary = known.map_or(id, |rule| rule.summary);
    json!({ "id": id, "shortDescription": { "text": summary } })
}

fn result(finding: &Finding) -> Value {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    // GitHub rejects a whole upload for one result without a place, so a finding about a command is
    // put at the settings.
    let path = if finding.path.is_empty() {
        CONFIG_FILE
    } else {
        &finding.path
    };
    let place = json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri(path), "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": finding.line.max(1) },
    } });
    json!({ "ruleId": finding.rule, "level": level, "message": message(&finding.message), "locations": [place] })
}

/// In a message, braces are placeholders and `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (") })
}

fn uri(path: &str) -> String {
    let mut uri = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}
