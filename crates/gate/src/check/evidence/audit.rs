//! Compares an evidence file with the journal, so that writing a record cannot stand in for running
//! the check.

use harness_core::judge::{self, Ledger};
use harness_core::model::accepted::Agreed;
use harness_core::model::class::Class;
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::messages::english;
use harness_core::model::run::{Run, RunKind};
use harness_core::model::settings::{Check, Settings};
use harness_core::read::shell::{self, CheckMatcher};

use super::proof::scope_of_check;
use super::syntax::render_record;
use super::{EvidenceProblem, EvidenceRecord, RecordKind};
use crate::check::depth::Depth;

/// Ids of rules that only `harness check` runs.
const CHECK_ONLY: [&str; 5] = ["bslls:", "qg:BSL-", "qg:QRY-", "qg:XML-", "qg:SKD-"];

/// The `reason` of the record by which an error is released.
const KNOWN_ERROR: &str = "known_error";

/// The words in a scope or an id that name a kind of run.
const KIND_WORDS: [(RunKind, &[&str]); 5] = [
    (RunKind::Test, &["test", "tests", "unittest", "pytest"]),
    (RunKind::Build, &["build"]),
    (RunKind::TypeCheck, &["type", "types", "typecheck"]),
    (RunKind::Lint, &["lint", "linter"]),
    (RunKind::Verifier, &["verifier"]),
];

/// What is known to be true of the present content.
pub struct AuditFacts<'a> {
    pub ledger: &'a Ledger,
    pub depth: &'a Depth,
    pub settings: &'a Settings,
    /// The rules that the gate runs by itself, and what they find now.
    pub rules: &'a [&'a Rule],
    pub findings: &'a [Finding],
    /// The errors that the change brought into the checker's files.
    pub errors: &'a [Finding],
    /// What `harness check` recorded at this content.
    pub checked: &'a [EvidenceRecord],
}

#[derive(Debug, PartialEq)]
pub enum RecordStanding {
    Observed,
    /// Nothing that hooks see could show it.
    Attested,
    Refused(EvidenceProblem),
}

pub fn standing(record: &EvidenceRecord, facts: &AuditFacts) -> RecordStanding {
    if record.kind == RecordKind::Scope
        && let Some(Ok(class)) = record.get("volume").map(str::parse::<Class>)
        && class < facts.depth.volume
    {
        let message = english!("evidence.wrong-class", real = facts.depth.volume, class);
        return RecordStanding::Refused(EvidenceProblem::error(record.line, message));
    }
    let is_recorded = facts
        .checked
        .iter()
        .any(|own| own.kind == record.kind && bears_out(own, record));
    if is_recorded && !names_a_command(record, facts) {
        return RecordStanding::Observed;
    }
    // Only a clean verdict is tested, because a record that admits a violation asks for no trust.
    if record.kind == RecordKind::Applied && record.get("verdict") == Some("clean") {
        return standing_of_clean(record, facts).unwrap_or_else(|message| {
            RecordStanding::Refused(EvidenceProblem::error(record.line, message))
        });
    }
    if is_recorded {
        RecordStanding::Observed
    } else {
        RecordStanding::Attested
    }
}

/// Whether `own`, which `harness check` made, has every value of `record`. `record` may leave
/// values out.
fn bears_out(own: &EvidenceRecord, record: &EvidenceRecord) -> bool {
    record.fields.iter().all(|field| {
        field
            .value
            .items()
            .iter()
            .all(|item| own.list(&field.key).contains(item))
    })
}

fn standing_of_clean(
    record: &EvidenceRecord,
    facts: &AuditFacts,
) -> Result<RecordStanding, String> {
    let ids = record.list("ids");
    if let Some(found) = facts
        .findings
        .iter()
        .find(|found| found.severity == Severity::Error && ids.contains(&found.rule))
    {
        return Err(english!(
            "evidence.not-clean",
            rule = found.rule,
            path = found.path,
            line = found.line,
            message = found.message
        ));
    }
    if let Some(id) = ids
        .iter()
        .find(|id| CHECK_ONLY.iter().any(|prefix| id.starts_with(prefix)))
    {
        return Err(english!("evidence.not-seen", id));
    }
    if names_a_command(record, facts) {
        return confirm_run(record, facts).map(|()| RecordStanding::Observed);
    }
    let own = ids
        .iter()
        .all(|id| facts.rules.iter().any(|rule| rule.id == id));
    Ok(if own {
        RecordStanding::Observed
    } else {
        RecordStanding::Attested
    })
}

/// The names by which a record may mean a command: its scope, and what follows `qg:CHECK-` in its
/// ids.
fn names(record: &EvidenceRecord) -> Vec<String> {
    let ids = record
        .list("ids")
        .iter()
        .filter_map(|id| id.strip_prefix("qg:CHECK-"));
    record
        .get("scope")
        .into_iter()
        .chain(ids)
        .map(str::to_lowercase)
        .collect()
}

/// Of several checks with the record's name, the one with the record's command line is preferred.
fn check_named<'a>(record: &EvidenceRecord, settings: &'a Settings) -> Option<&'a Check> {
    let names = names(record);
    let named: Vec<&Check> = settings
        .checks
        .iter()
        .filter(|check| names.contains(&scope_of_check(&check.name)))
        .collect();
    let by_line = named
        .iter()
        .find(|check| record.get("run") == Some(&check.command_line()));
    by_line.or(named.first()).copied()
}

fn criterion_named<'a>(
    record: &EvidenceRecord,
    facts: &AuditFacts<'a>,
) -> Option<(&'a Agreed, &'a str)> {
    let mut agreed = facts.ledger.contract.as_ref()?.runnable();
    agreed.find(|(criterion, _)| names(record).contains(&scope_of_check(&criterion.id)))
}

fn kind_named(record: &EvidenceRecord) -> Option<RunKind> {
    let names = names(record);
    let last_words: Vec<&str> = names
        .iter()
        .filter_map(|name| name.trim_end_matches("-check").rsplit('-').next())
        .collect();
    KIND_WORDS
        .iter()
        .find(|(_, words)| last_words.iter().any(|word| words.contains(word)))
        .map(|(kind, _)| *kind)
}

fn names_a_command(record: &EvidenceRecord, facts: &AuditFacts) -> bool {
    let says_so = record.get("run").is_some()
        || record
            .list("ids")
            .iter()
            .any(|id| id.starts_with("qg:CHECK-"));
    record.kind == RecordKind::Applied
        && record.get("layer") == Some("code")
        && (says_so
            || criterion_named(record, facts).is_some()
            || check_named(record, facts.settings).is_some()
            || kind_named(record).is_some())
}

/// Confirms that the command that the record names has passed, or says what to run.
fn confirm_run(record: &EvidenceRecord, facts: &AuditFacts) -> Result<(), String> {
    let ledger = facts.ledger;
    if let Some((criterion, command)) = criterion_named(record, facts) {
        if ledger.has_passed_trial(command) {
            return Ok(());
        }
        return Err(not_passed(&criterion.id, "`harness check`"));
    }
    if let Some(check) = check_named(record, facts.settings) {
        if judge::has_passed(
            ledger,
            check,
            &ledger.old_failures,
            &CheckMatcher::default(),
        ) {
            return Ok(());
        }
        let what = english!("evidence.the-check", name = check.name);
        return Err(not_passed(&what, &format!("`{}`", check.command_line())));
    }
    let line = record.get("run");
    if has_passing_run(ledger, line, kind_named(record)) {
        return Ok(());
    }
    let configured = facts
        .settings
        .checks
        .iter()
        .find(|check| ledger.applies(check))
        .map(Check::command_line);
    let next = match line.or(configured.as_deref()) {
        Some(line) => format!("`{line}`"),
        None => "it".to_owned(),
    };
    let what = format!("\"{}\"", record.get("scope").unwrap_or_default());
    Err(not_passed(&what, &next))
}

fn not_passed(what: &str, next: &str) -> String {
    english!("evidence.not-passed", what, next)
}

/// Whether a matching run has passed at the present content, and no matching failure is open.
fn has_passing_run(ledger: &Ledger, line: Option<&str>, kind: Option<RunKind>) -> bool {
    let old_failures = &ledger.old_failures;
    let runs = ledger.fresh();
    runs.iter()
        .any(|run| run_matches(run, line, kind) && run.passes_but_for(old_failures))
        && !judge::open_failures(&runs, old_failures)
            .iter()
            .any(|run| run_matches(run, line, kind))
}

/// A run is matched by the record's command line, or else by the kind of run that the record names.
fn run_matches(run: &Run, line: Option<&str>, kind: Option<RunKind>) -> bool {
    match line {
        Some(line) => run.command_line() == line || shell::runs_in_full(run, line),
        None => kind.is_none_or(|kind| run.kind == kind),
    }
}

/// What the gate needs and the evidence neither shows nor owns up to.
pub fn omissions(records: &[EvidenceRecord], facts: &AuditFacts) -> Vec<EvidenceProblem> {
    let mut messages = omitted_checks(records, facts);
    messages.extend(omitted_criteria(records, facts.ledger));
    messages.extend(omitted_findings(records, facts));
    messages.extend(omitted_errors(records, facts.errors));
    let mut problems: Vec<EvidenceProblem> = messages
        .into_iter()
        .map(|message| EvidenceProblem::error(0, message))
        .collect();
    for record in records {
        problems.extend(other_probe(record, &facts.settings.sentinel.id));
    }
    problems
}

fn omitted_checks(records: &[EvidenceRecord], facts: &AuditFacts) -> Vec<String> {
    let ledger = facts.ledger;
    let mut messages = Vec::new();
    for check in &facts.settings.checks {
        let is_needed = check.required && facts.depth.class >= Class::C2 && ledger.applies(check);
        if is_needed
            && !judge::has_passed(
                ledger,
                check,
                &ledger.old_failures,
                &CheckMatcher::default(),
            )
            && !admits(records, &check.name, true)
        {
            messages.push(english!(
                "evidence.check-omitted",
                name = check.name,
                command = check.command_line()
            ));
        }
    }
    messages
}

fn omitted_criteria(records: &[EvidenceRecord], ledger: &Ledger) -> Vec<String> {
    let Some(contract) = &ledger.contract else {
        return Vec::new();
    };
    let mut messages = Vec::new();
    for (Agreed { id, .. }, command) in contract.runnable() {
        if !ledger.has_passed_trial(command) && !admits(records, id, false) {
            messages.push(english!(
                "evidence.criterion-omitted",
                id,
                scope = scope_of_check(id)
            ));
        }
    }
    messages
}

fn omitted_findings(records: &[EvidenceRecord], facts: &AuditFacts) -> Vec<String> {
    let mut messages = Vec::new();
    for found in facts.findings {
        if found.severity == Severity::Error
            && !records
                .iter()
                .any(|record| record.list("ids").contains(&found.rule))
            && !facts.errors.contains(found)
        {
            messages.push(english!(
                "evidence.finding-omitted",
                rule = found.rule,
                path = found.path
            ));
        }
    }
    messages
}

fn omitted_errors(records: &[EvidenceRecord], errors: &[Finding]) -> Vec<String> {
    let mut messages = Vec::new();
    for error in errors {
        if records.iter().any(|record| owns_up_to(record, error)) {
            continue;
        }
        let record = EvidenceRecord::skipped(error.layer, KNOWN_ERROR)
            .with_list("planned", [&error.rule])
            .with_list("files", [&error.path]);
        messages.push(english!(
            "evidence.error",
            error = describe(error),
            record = render_record(&record)
        ));
    }
    messages
}

pub fn describe(
    Finding {
        path,
        line,
        message,
        rule,
        ..
    }: &Finding,
) -> String {
    format!("{path}:{line}: {message} [{rule}]")
}

/// Whether the record admits the error as a known one. A record of a violation does not count:
/// `harness check` writes that record by itself, and nobody need have read it.
fn owns_up_to(record: &EvidenceRecord, error: &Finding) -> bool {
    record.kind == RecordKind::Skipped
        && record.get("reason") == Some(KNOWN_ERROR)
        && record.list("planned").contains(&error.rule)
        && record.list("files").contains(&error.path)
}

/// The project chooses the standard whose page shows that the standards service is live.
fn other_probe(record: &EvidenceRecord, wanted: &str) -> Option<EvidenceProblem> {
    let asked = record.get("id")?;
    if record.get("target") != Some("v8std") || asked == wanted {
        return None;
    }
    Some(EvidenceProblem::warning(
        record.line,
        format!("the standards service was probed with {asked}, and `sentinel.id` is {wanted}"),
    ))
}

/// Whether the evidence owns up to a check that has not passed: as skipped, as not verified, or as
/// violated. `as_tests` lets a record about the tests stand for it.
fn admits(records: &[EvidenceRecord], name: &str, as_tests: bool) -> bool {
    let scope = scope_of_check(name);
    records.iter().any(|record| match record.kind {
        RecordKind::Skipped => {
            record.get("layer") == Some("code")
                && record.get("scope").is_none_or(|named| named == scope)
        }
        RecordKind::NotVerified => record
            .get("dimension")
            .is_some_and(|named| named == scope || as_tests && named == "tests"),
        // A clean record is judged by itself.
        RecordKind::Applied => {
            record.get("layer") == Some("code") && names(record).contains(&scope)
        }
        _ => false,
    })
}
