//! What an external analyzer's report means: findings like our own, and evidence of what it left
//! unchecked. How the report is spelled and how the program is run are not known here.

pub mod exchange;
pub mod install;
pub mod program;

use std::collections::HashMap;

use harness_core::model::class::Layer;
use harness_core::model::finding::{Finding, Rule, Severity};
use harness_core::model::table;
use harness_core::model::text::clip;
use harness_gate::check::evidence::EvidenceRecord;

use crate::WORDS;

pub const SCOPE: &str = "static-analysis";
/// Evidence knows both engines by this name.
pub const TARGET: &str = "bslls";

pub const UNUSABLE: Rule = Rule {
    id: "qg:ANALYZER-UNUSABLE",
    layer: Layer::Code,
    scope: SCOPE,
    severity: Severity::Error,
    summary: "The analyzer is required and did not run, has the wrong version, or missed its sentinel",
};

/// This diagnostic needs metadata, so finding it shows that the analyzer read the configuration and
/// not only the text.
const SENTINEL_CODE: &str = "CommonModuleInvalidType";
const PARSE_ERROR: &str = "ParseError";

/// The most files that one record names. The record goes into the journal, and a whole dump may be
/// missing from a report.
const MAX_LISTED: usize = 50;

/// Diagnostics that are matters of taste, and would bury the rest.
pub const MUTED: &[&str] = table::list!(WORDS, "analyzer: muted");

/// In an extension that is read without its main configuration, these fire on sound code.
const NEED_THE_MAIN_CONFIGURATION: &[&str] =
    table::list!(WORDS, "analyzer: need the main configuration");

/// Any other word is a warning.
const SEVERITIES: [(Severity, &[&str]); 2] = [
    (Severity::Error, &["blocker", "critical", "major", "error"]),
    (Severity::Info, &["information", "info", "hint"]),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnostic {
    pub code: String,
    pub message: String,
    pub severity: String,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct AnalyzedFile {
    pub path: String,
    pub diagnostics: Vec<Diagnostic>,
    /// The analyzer says that it could not read the file.
    pub failed: bool,
}

pub fn has_sentinel(reports: &[AnalyzedFile]) -> bool {
    reports
        .iter()
        .flat_map(|report| &report.diagnostics)
        .any(|found| found.code == SENTINEL_CODE)
}

/// What one or more runs say about the files that were asked for.
#[derive(Debug, Default)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    pub checked: usize,
    pub unparsed: Vec<String>,
    /// Absent from the report, and so not known to be clean.
    pub unreported: Vec<String>,
}

impl Analysis {
    /// `lacks_main` says that the files belong to an extension whose main configuration the
    /// analyzer did not see.
    pub fn add(&mut self, files: &[&str], reports: &[AnalyzedFile], lacks_main: bool) {
        let mut by_path: HashMap<&str, Vec<&AnalyzedFile>> = HashMap::new();
        for report in reports {
            by_path.entry(&report.path).or_default().push(report);
        }
        for file in files {
            let Some(reports) = by_path.get(file) else {
                self.unreported.push((*file).to_owned());
                continue;
            };
            let diagnostics = reports.iter().flat_map(|report| &report.diagnostics);
            // Whatever follows a parse error describes the parser's guess, not the code.
            if reports.iter().any(|report| report.failed)
                || diagnostics.clone().any(|found| found.code == PARSE_ERROR)
            {
                self.unparsed.push((*file).to_owned());
            } else {
                self.checked += 1;
                self.findings
                    .extend(diagnostics.map(|found| finding(file, found, lacks_main)));
            }
        }
    }

    /// A report without errors counts as clean only if the analyzer found the sentinel defect.
    pub fn records(&self, found_sentinel: bool) -> Vec<EvidenceRecord> {
        let broken = self
            .findings
            .iter()
            .find(|found| found.severity == Severity::Error);

        let verdict = match broken {
            Some(found) => self.applied(format!("violation:{}", found.rule)),
            None if !found_sentinel => skipped("sentinel_not_found"),
            None if self.checked == 0 => skipped("no_file_analysed"),
            None => self.applied("clean".to_owned()),
        };
        let gaps = [
            ("parse_failed", &self.unparsed),
            ("not_in_analyzer_report", &self.unreported),
        ];
        let mut records = vec![verdict];
        for (reason, files) in gaps {
            if !files.is_empty() {
                records.push(
                    EvidenceRecord::not_verified(SCOPE, reason)
                        .with("count", files.len())
                        .with_list("files", files.iter().take(MAX_LISTED)),
                );
            }
        }
        records
    }

    fn applied(&self, verdict: String) -> EvidenceRecord {
        EvidenceRecord::applied(Layer::Code, SCOPE, &["bslls:*"], verdict)
            .with("files", self.checked)
    }
}

pub fn skipped(reason: &str) -> EvidenceRecord {
    EvidenceRecord::skipped(Layer::Code, reason)
        .with("scope", SCOPE)
        .with_list("planned", ["bslls:*"])
}

fn finding(path: &str, found: &Diagnostic, lacks_main: bool) -> Finding {
    let word = found.severity.to_lowercase();
    let stated = SEVERITIES
        .iter()
        .find(|(_, words)| words.contains(&word.as_str()));
    let severity = match stated {
        _ if lacks_main && NEED_THE_MAIN_CONFIGURATION.contains(&found.code.as_str()) => {
            Severity::Info
        }
        Some((severity, _)) => *severity,
        None => Severity::Warning,
    };
    Finding {
        rule: format!("{TARGET}:{}", found.code),
        layer: Layer::Code,
        severity,
        path: path.to_owned(),
        line: found.line,
        message: clip(&found.message, 500),
        eased: None,
    }
}

/// The version in what `--version` printed.
pub fn version_in(output: &str) -> Option<&str> {
    // Java may print notices of its own first.
    output
        .lines()
        .rev()
        .flat_map(str::split_whitespace)
        .map(|word| {
            word.trim_start_matches('v')
                .trim_end_matches([',', '.', ';'])
        })
        .find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::Severity::*;
    use super::*;

    fn report(path: &str, found: &[(&str, &str)]) -> AnalyzedFile {
        let diagnostic = |(code, severity): &(&str, &str)| Diagnostic {
            code: (*code).into(),
            message: "m".into(),
            severity: (*severity).into(),
            line: 1,
        };
        AnalyzedFile {
            path: path.into(),
            diagnostics: found.iter().map(diagnostic).collect(),
            failed: false,
        }
    }

    #[track_caller]
    fn check(code: &str, severity: &str, lacks_main: bool, expected: Severity) {
        assert_eq!(
            finding(
                "a",
                &report("a", &[(code, severity)]).diagnostics[0],
                lacks_main
            )
            .severity,
            expected
        );
    }

    #[test]
    fn both_scales_of_severity_become_ours() {
        check("A", "Blocker", false, Error);
        check("A", "MAJOR", false, Error);
        check("A", "Error", false, Error);
        check("A", "minor", false, Warning);
        check("A", "novel", false, Warning);
        check("A", "Hint", false, Info);
    }

    #[test]
    fn only_resolution_is_doubted_in_an_extension_read_alone() {
        check("UnresolvedField", "critical", true, Info);
        check("UnresolvedField", "critical", false, Error);
        check("EmptyCodeBlock", "critical", true, Error);
    }

    #[test]
    fn a_file_that_was_not_read_is_not_clean() {
        let mut analysis = Analysis::default();
        let reports = [
            report("a", &[("A", "major"), ("ParseError", "major")]),
            report("other", &[("A", "major")]),
        ];
        analysis.add(&["a", "b"], &reports, false);
        let records = analysis.records(true);
        let reasons: Vec<_> = records
            .iter()
            .map(|record| (record.get("reason").unwrap(), record.get("files")))
            .collect();
        assert_eq!(
            reasons,
            [
                ("no_file_analysed", None),
                ("parse_failed", Some("a")),
                ("not_in_analyzer_report", Some("b"))
            ]
        );
        assert_eq!(analysis.findings, []);
    }

    #[test]
    fn a_version_is_found_among_other_words() {
        assert_eq!(
            version_in("bsl-analyzer v0.2.66 (abc 2026)\n"),
            Some("0.2.66")
        );
        assert_eq!(
            version_in("Picked up options for 17.0\nversion: 1.0.7-rc1"),
            Some("1.0.7-rc1")
        );
        assert_eq!(version_in("unknown option"), None);
    }
}
