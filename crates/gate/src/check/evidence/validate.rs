//! Judges records by themselves. Whether the checks that they claim really ran is the journal's
//! business.

use std::collections::BTreeSet;

use harness_core::model::class::{Class, Layer};
use harness_core::model::settings::STAMP_SECTIONS;
use harness_core::read::secrets::excerpt;

use super::{EvidenceProblem, EvidenceRecord, FieldValue, RecordField, RecordKind, ids};

/// How much of a user's value a message repeats.
const QUOTED: usize = 60;

fn required_keys(kind: RecordKind) -> &'static [&'static str] {
    match kind {
        RecordKind::Scope => &["volume", "files", "archetypes", "driver", "resolved"],
        RecordKind::Applied => &["layer", "scope", "ids", "verdict"],
        RecordKind::Skipped => &["layer", "reason"],
        RecordKind::NotVerified => &["dimension", "reason"],
        RecordKind::Sentinel => &["target", "status"],
    }
}

/// A key whose value is not free text.
struct KeyRule {
    /// None means on any record.
    kind: Option<RecordKind>,
    key: &'static str,
    accepts: fn(&str) -> bool,
    expected: &'static str,
}

const KEY_RULES: [KeyRule; 5] = [
    KeyRule {
        kind: None,
        key: "layer",
        accepts: |value| value.parse::<Layer>().is_ok(),
        expected: "hygiene, code, arch or xml",
    },
    KeyRule {
        kind: Some(RecordKind::Scope),
        key: "volume",
        accepts: |value| value.parse::<Class>().is_ok(),
        expected: "C0, C1, C2 or C3",
    },
    KeyRule {
        kind: Some(RecordKind::Scope),
        key: "config",
        accepts: is_stamp,
        expected: "default or custom:<section>[+<section>], as `harness config` prints it",
    },
    KeyRule {
        kind: Some(RecordKind::Applied),
        key: "verdict",
        accepts: |value| {
            value == "clean"
                || value
                    .strip_prefix("violation:")
                    .is_some_and(|id| !id.is_empty())
        },
        expected: "clean or violation:<id>",
    },
    KeyRule {
        kind: Some(RecordKind::Sentinel),
        key: "status",
        accepts: |value| matches!(value, "found" | "not_found"),
        expected: "found or not_found",
    },
];

fn is_stamp(value: &str) -> bool {
    match value.strip_prefix("custom:") {
        Some(sections) => sections
            .split('+')
            .all(|section| STAMP_SECTIONS.contains(&section)),
        None => value == "default",
    }
}

/// With the project's stamp, the records must also be enough to release the gate.
pub fn validate(records: &[EvidenceRecord], gate_stamp: Option<&str>) -> Vec<EvidenceProblem> {
    let mut problems = Vec::new();
    for record in records {
        problems.extend(missing_keys(record));
        problems.extend(bad_values(record));
        match record.kind {
            RecordKind::Scope => problems.extend(wrong_stamp(record, gate_stamp)),
            RecordKind::Applied => problems.extend(odd_names(record)),
            _ => {}
        }
    }
    if gate_stamp.is_some() {
        problems.extend(scope_count(records));
        problems.extend(coverage(records));
        problems.extend(missing_sentinels(records));
    }
    problems
}

fn of_kind(records: &[EvidenceRecord], kind: RecordKind) -> impl Iterator<Item = &EvidenceRecord> {
    records.iter().filter(move |record| record.kind == kind)
}

fn is_clean(record: &EvidenceRecord) -> bool {
    record.get("verdict") == Some("clean")
}

fn missing_keys(record: &EvidenceRecord) -> impl Iterator<Item = EvidenceProblem> {
    let kind = record.kind.name();
    let missing = required_keys(record.kind)
        .iter()
        .filter(|key| record.field(key).is_none());
    missing.map(move |key| {
        EvidenceProblem::error(record.line, format!("`{kind}` needs a value for `{key}`"))
    })
}

fn bad_values(record: &EvidenceRecord) -> impl Iterator<Item = EvidenceProblem> {
    let rules = KEY_RULES
        .iter()
        .filter(|rule| rule.kind.is_none_or(|kind| kind == record.kind));
    rules.filter_map(|rule| {
        let RecordField { key, value, line } = record.field(rule.key)?;
        let found = match value {
            FieldValue::Scalar(text) if (rule.accepts)(text) => return None,
            FieldValue::Scalar(text) => format!("`{}`", excerpt(text, QUOTED)),
            FieldValue::List(_) => "a list".to_owned(),
        };
        Some(EvidenceProblem::error(
            *line,
            format!("`{key}` is {found}, but must be {}", rule.expected),
        ))
    })
}

fn wrong_stamp(scope: &EvidenceRecord, gate_stamp: Option<&str>) -> Option<EvidenceProblem> {
    let Some(field) = scope.field("config") else {
        return Some(match gate_stamp {
            Some(stamp) => EvidenceProblem::error(
                scope.line,
                format!("`scope` has no stamp: add `config={stamp}`"),
            ),
            None => EvidenceProblem::warning(
                scope.line,
                "`scope` has no `config`, which the gate will require",
            ),
        });
    };
    let stated = scope.get("config")?;
    let actual = gate_stamp?;
    if !is_stamp(stated) || stated == actual {
        return None;
    }
    let message = format!(
        "the evidence was made under the settings `{stated}`, but the project's are `{actual}`: check again"
    );
    Some(EvidenceProblem::error(field.line, message))
}

fn odd_names(applied: &EvidenceRecord) -> Vec<EvidenceProblem> {
    let mut problems = odd_items(
        applied,
        "scope",
        ids::is_kebab_case,
        "a scope in lower case with hyphens, like static-analysis",
    );
    problems.extend(odd_items(
        applied,
        "ids",
        ids::is_well_formed,
        &format!("an id like {}", ids::EXAMPLES),
    ));
    problems
}

/// A warning for each item of the key that does not have the `expected` form.
fn odd_items(
    record: &EvidenceRecord,
    key: &str,
    accepts: fn(&str) -> bool,
    expected: &str,
) -> Vec<EvidenceProblem> {
    let Some(field) = record.field(key) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for item in field.value.items() {
        if !accepts(item) {
            let message = format!("`{}` is not {expected}", excerpt(item, QUOTED));
            problems.push(EvidenceProblem::warning(field.line, message));
        }
    }
    problems
}

fn scope_count(records: &[EvidenceRecord]) -> Vec<EvidenceProblem> {
    let mut scopes = of_kind(records, RecordKind::Scope);
    match scopes.next() {
        None => vec![EvidenceProblem::error(
            0,
            "there is no `scope` record; the gate needs exactly one",
        )],
        Some(_) => scopes
            .map(|extra| {
                EvidenceProblem::error(
                    extra.line,
                    "another `scope` record; the gate needs exactly one",
                )
            })
            .collect(),
    }
}

fn coverage(records: &[EvidenceRecord]) -> Option<EvidenceProblem> {
    let has_applied = has_kind(records, RecordKind::Applied);
    let message = if !has_applied && !has_kind(records, RecordKind::Skipped) {
        "there is no `applied` or `skipped` record: say what was checked"
    } else if has_applied
        && of_kind(records, RecordKind::Applied).all(is_clean)
        && !has_kind(records, RecordKind::NotVerified)
    {
        "every verdict is clean, but no `not_verified` record says what the checks cannot show"
    } else {
        return None;
    };
    Some(EvidenceProblem::error(0, message))
}

fn has_kind(records: &[EvidenceRecord], kind: RecordKind) -> bool {
    records.iter().any(|record| record.kind == kind)
}

fn missing_sentinels(records: &[EvidenceRecord]) -> Vec<EvidenceProblem> {
    let found: Vec<&EvidenceRecord> = of_kind(records, RecordKind::Sentinel)
        .filter(|sentinel| sentinel.get("status") == Some("found"))
        .collect();
    let mut problems = Vec::new();
    if found.is_empty() {
        let line = of_kind(records, RecordKind::Sentinel)
            .next()
            .map_or(0, |sentinel| sentinel.line);
        problems.push(EvidenceProblem::error(
            line,
            "no `sentinel` has `status=found`: nothing shows that a check was live",
        ));
    }
    // A target is settled once it is found, or once its absence has been reported.
    let mut settled: BTreeSet<&str> = found
        .iter()
        .filter_map(|sentinel| sentinel.get("target"))
        .collect();
    for field in of_kind(records, RecordKind::Applied)
        .filter(|record| is_clean(record))
        .filter_map(|record| record.field("ids"))
    {
        for id in field.value.items() {
            if let Some(target) = ids::sentinel_target(id)
                && settled.insert(target)
            {
                let id = excerpt(id, QUOTED);
                let message = format!(
                    "a clean verdict on `{id}` needs a `sentinel` with `target={target}, status=found`"
                );
                problems.push(EvidenceProblem::error(field.line, message));
            }
        }
    }
    problems
}
