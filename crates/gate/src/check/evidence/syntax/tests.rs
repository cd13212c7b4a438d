//! The grammar and the validator, on whole files.

use harness_core::model::class::Layer;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::check::evidence::{ProblemSeverity, validate};

const S: &str = "[qg scope: volume=C1, files=1, archetypes=[query], driver=archetype:query,
  resolved=code:L2|arch:skip, config=default]";
const T: &str = "[qg sentinel: target=bslls, status=found]";
const A: &str = "[qg applied: layer=code, scope=static-analysis, ids=[bslls:*], verdict=clean]";
const K: &str = "[qg skipped: layer=arch, reason=not_applicable]";
const N: &str = "[qg not_verified: dimension=compilation, reason=no_platform]";

/// The heading is line 1, `S` lines 2 and 3, and `T`, `A`, `K` and `N` lines 4 to 7.
fn valid() -> String {
    [HEADING, S, T, A, K, N].join("\n")
}

#[track_caller]
fn edited(old: &str, new: &str) -> String {
    assert!(valid().contains(old));
    valid().replace(old, new)
}

/// The exit status that the text earns, and its problems as `line: message`.
fn judge(text: &str, gate_stamp: Option<&str>) -> (u8, String) {
    let (records, mut problems) = parse(text);
    problems.extend(validate(&records, gate_stamp));
    let status = match problems.iter().map(|problem| problem.severity).max() {
        None => 0,
        Some(ProblemSeverity::Warning) => 1,
        Some(ProblemSeverity::Error) => 2,
    };
    let lines = problems
        .iter()
        .map(|problem| format!("{}: {}\n", problem.line.unwrap_or(0), problem.message));
    (status, lines.collect())
}

#[track_caller]
fn check(text: &str, plain: u8, gate: u8, cause: &str) {
    let (status, problems) = judge(text, Some("default"));
    assert_eq!((judge(text, None).0, status), (plain, gate), "{problems}");
    assert!(problems.contains(cause), "{problems}");
}

#[track_caller]
fn check_valid(text: &str) {
    check(text, 0, 0, "");
}

/// Reads the fields after `[qg skipped:` and writes them again.
#[track_caller]
fn check_fields(fields: &str, expected: &str) {
    let (records, problems) = parse(&format!("[qg skipped:{fields}]"));
    assert_eq!(problems, []);
    assert_eq!(
        render_record(&records[0]),
        format!("[qg skipped: {expected}]")
    );
}

#[test]
fn evidence_that_admits_its_limits_is_valid() {
    check_valid(&valid());
    check_valid(&edited("=clean", "=violation:bslls:EmptyCodeBlock").replace(N, ""));
    check_valid(&edited(A, "").replace(N, ""));
    check_valid(include_str!(
        "../../../../../../fixtures/evidence/report.md"
    ));
}

#[test]
fn a_missing_or_bad_value_is_an_error() {
    check(
        &edited("[bslls:*]", "[]"),
        2,
        2,
        "5: `applied` needs a value for `ids`",
    );
    check(&edited("=clean", "=ok"), 2, 2, "5: `verdict` is `ok`");
    check(
        &edited("=clean", "=violation:"),
        2,
        2,
        "5: `verdict` is `violation:`",
    );
    check(
        &edited("=clean", "=[clean]"),
        2,
        2,
        "5: `verdict` is a list",
    );
    check(&edited("=arch,", "=style,"), 2, 2, "6: `layer` is `style`");
    check(
        &edited("dimension", "layer=all, dimension"),
        2,
        2,
        "7: `layer` is `all`",
    );
    check(&edited("=C1", "=c1"), 2, 2, "2: `volume` is `c1`");
    check(&edited("=found", "=yes"), 2, 2, "4: `status` is `yes`");
    check(
        &edited("=default", "=custom:"),
        2,
        2,
        "3: `config` is `custom:`",
    );
    check(
        &edited("=default", "=custom:volume+gate"),
        2,
        2,
        "3: `config` is `custom:volume+gate`",
    );
}

#[test]
fn each_type_has_its_required_keys() {
    for (kind, keys) in [
        ("scope", "volume files archetypes driver resolved"),
        ("applied", "layer scope ids verdict"),
        ("skipped", "layer reason"),
        ("not_verified", "dimension reason"),
        ("sentinel", "target status"),
    ] {
        for key in keys.split(' ') {
            check(
                &format!("[qg {kind}: {key}=]"),
                2,
                2,
                &format!("1: `{kind}` needs a value for `{key}`"),
            );
        }
    }
}

#[test]
fn a_record_that_cannot_be_read_is_an_error() {
    check(
        &edited("not_applicable]", "not_applicable"),
        2,
        2,
        "6: malformed record: it has no closing",
    );
    check(
        &edited("no_platform]", "no_platform"),
        2,
        2,
        "7: malformed record: it has no closing",
    );
    check(
        &edited(",\n", ",\n\n"),
        2,
        2,
        "2: malformed record: it has no closing",
    );
    check(
        &edited(K, &format!("{K} {N}")),
        2,
        2,
        "6: malformed record: `[qg not_verified",
    );
    check(
        &edited("applied:", "applied"),
        2,
        2,
        "5: malformed record: it must open with",
    );
    check(
        &(valid() + "\n[qg note: text=hi]"),
        2,
        2,
        "8: unknown record type `note`",
    );
    check(
        &edited("skipped:", "Skipped:"),
        2,
        2,
        "6: unknown record type `Skipped`",
    );
}

#[test]
fn an_odd_name_or_stray_text_is_only_a_warning() {
    check(
        &edited("static-analysis", "StaticAnalysis"),
        1,
        1,
        "5: `StaticAnalysis` is not a scope",
    );
    check(
        &edited("[bslls:*]", "[qg:BOM]"),
        1,
        1,
        "5: `qg:BOM` is not an id",
    );
    check(
        &edited("[bslls:*]", "qg:BOM"),
        1,
        1,
        "5: `qg:BOM` is not an id",
    );
    check(
        &edited("no_platform", "no platform, sorry"),
        1,
        1,
        "7: `sorry` is not `key=value`",
    );
    check_valid(&edited(
        "not_applicable",
        "not_applicable, scope=AnyText, planned=[any], extra=1",
    ));
}

#[test]
fn the_gate_needs_the_projects_stamp() {
    check(
        &edited(", config=default", ""),
        1,
        2,
        "2: `scope` has no stamp: add `config=default`",
    );
    check(
        &edited("=default", "=custom:volume"),
        0,
        2,
        "3: the evidence was made under the settings `custom:volume`",
    );
    let stamp = "custom:analyzer+volume";
    assert_eq!(judge(&edited("default", stamp), Some(stamp)).0, 0);
    assert_eq!(judge(&valid(), Some(stamp)).0, 2);
}

#[test]
fn the_gate_needs_one_scope_a_check_and_an_admission() {
    check(&edited(N, ""), 0, 2, "0: every verdict is clean");
    check(
        &edited(A, "").replace(K, ""),
        0,
        2,
        "0: there is no `applied` or `skipped`",
    );
    check(&format!("{}\n{S}", valid()), 0, 2, "8: another `scope`");
    check("", 0, 2, "0: there is no `scope`");
}

#[test]
fn a_clean_verdict_needs_a_live_source() {
    check(
        &edited("[bslls:*]", "[bslls:*,std783]"),
        0,
        2,
        "5: a clean verdict on `std783` needs a `sentinel` with `target=v8std",
    );
    check(&edited("[bslls:*]", "std436"), 0, 2, "`target=v8std");
    check(
        &edited("=found", "=not_found"),
        0,
        2,
        "4: no `sentinel` has `status=found`",
    );
    check(&edited(T, ""), 0, 2, "0: no `sentinel` has `status=found`");
    check(&edited("target=bslls", "target=qg"), 0, 2, "`target=bslls");
    check_valid(
        &(edited("[bslls:*]", "[bslls:*,std783]") + "\n[qg sentinel: target=v8std, status=found]"),
    );
    check_valid(&edited(
        "[bslls:*], verdict=clean",
        "[std783], verdict=violation:std783",
    ));
}

#[test]
fn records_are_read_from_the_heading_on() {
    check_valid(&format!(
        "[qg note: above]\n{}",
        edited(HEADING, "  ## Quality EVIDENCE ")
    ));
    check_valid(&edited(HEADING, ""));
    check_valid(&edited(
        T,
        &format!("## Next\n```\n\t{T}\n```\n- [qg note: x]\n[qgis] text\nSee [qg note: x]"),
    ));
    check_valid(&format!("\u{FEFF}{S}\n{T}\n{K}\n").replace('\n', "\r\n"));
    check(
        &format!("{S}\n{}", edited(S, "")),
        0,
        2,
        "there is no `scope`",
    );
}

#[test]
fn a_record_ends_when_its_brackets_balance() {
    check_valid(&edited("[bslls:*], ", "[bslls:*]\n, "));
    check_fields(" a=[x,\n y]\n b=one\n two", "a=[x,y], b=one two");
    check_fields(" a=row[0] = 1", "a=row%5B0%5D = 1");
}

#[test]
fn values_are_trimmed_and_the_last_one_counts() {
    check_fields("a = x y , b=[ 1 ,, 2 ],", "a=x y, b=[1,2]");
    check_fields(" a=1, b=2, a=3", "b=2, a=3");
    check_fields(" a=1, a=, b=[ ], c=2", "c=2");
    check_fields(" a=90% of all", "a=90% of all");
}

#[test]
fn built_records_are_spelled_as_the_gate_needs_them() {
    let records = [
        EvidenceRecord::sentinel("bslls", true),
        EvidenceRecord::applied(Layer::Code, "static-analysis", &["bslls:*"], "clean"),
        EvidenceRecord::skipped(Layer::Arch, "first")
            .with("reason", "not_applicable")
            .with("files", ""),
        EvidenceRecord::not_verified("compilation", "no_platform").with_list("files", [""]),
    ];
    assert_eq!(
        render(&records),
        format!("{HEADING}\n\n{T}\n{A}\n{K}\n{N}\n")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_value_is_read_back_as_it_was_written(
        values in prop::collection::vec(r"([\[\],=%:< \n\r\t\u{A0}\u{2028}]|%2C|%ff|2C|\[qg |я|(?s:.)){1,8}", 2..5),
    ) {
        let record = EvidenceRecord::not_verified(&values[0], &values[1]).with_list("files", &values);
        let (read, problems) = parse(&render(&[record]));
        prop_assert_eq!((read.len(), problems), (1, Vec::new()));
        prop_assert_eq!(read[0].fields.len(), 3);
        prop_assert_eq!(read[0].get("dimension"), Some(values[0].as_str()));
        prop_assert_eq!(read[0].get("reason"), Some(values[1].as_str()));
        prop_assert_eq!(read[0].list("files"), values);
    }

    #[test]
    fn every_opened_record_is_read_or_reported(text in r"(\n\[qg (scope:)?([\[\],=:я% ]|\n |ids){0,9}){0,4}") {
        let (records, problems) = parse(&text);
        let errors = problems.iter().filter(|problem| problem.is_error()).count();
        prop_assert_eq!(records.len() + errors, text.matches("[qg").count());
    }
}
