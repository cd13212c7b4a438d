use std::collections::BTreeSet;

use super::*;
use crate::prove::sources::ChangedSource;

const OLD: &str =
    "def cut(a):\n    return a\ndef price(a):\n    return cut(a)\ndef other():\n    return 1\n";
const NEW: &str = "def cut(a, by=1):\n    return a - by\ndef price(a):\n    return cut(a, by=2)\ndef other():\n    return 2\n";

/// `out` is a place among `cut`, `price` and `other`.
fn explain(out: Option<usize>, old_failures: &[String], output: &str) -> TrialResult {
    let sources = [ChangedSource {
        new_names: ["sub".to_owned()].into(),
        ..ChangedSource::between("src/calc.py", OLD, NEW)
    }];
    let change = DividedChange::of(&sources, &BTreeSet::new());
    let trial = RedTrial {
        change: &change,
        out: out.as_ref().map(std::slice::from_ref),
        kept: &change.without(out.as_slice()).kept,
        old_failures,
        quotes_a_fault: false,
        names_all: true,
    };
    trial.explain(output)
}

fn failing(cause: &str) -> String {
    format!("FAILED test_a.py::test_add - {cause}\n1 failed, 2 passed in 0.1s")
}

#[test]
fn a_named_test_is_the_right_reason_unless_it_failed_before() {
    let output = failing("assert 1 == 5");
    let name = ["test_a.py::test_add".to_owned()];
    assert_eq!(explain(None, &[], &output).failed_tests(), name);
    assert_eq!(explain(None, &name, &output), TrialResult::Green);
}

#[test]
fn a_test_that_does_not_load_counts_only_for_a_new_name_or_argument() {
    let check = |error: &str| {
        let output =
            format!("test_a.py:1: in <module>\nE   {error}\nERROR test_a.py\n1 error in 0.1s");
        explain(None, &[], &output)
    };
    assert_eq!(
        check("ImportError: cannot import name 'sub' from 'calc'"),
        TrialResult::Weaker("a test needs the new name sub".into())
    );
    assert_eq!(
        check("TypeError: cut() got an unexpected keyword argument 'by'"),
        TrialResult::Weaker("a test needs the new signature of cut".into())
    );
    let other = check("ImportError: cannot import name 'mul' from 'calc'");
    assert!(matches!(other, TrialResult::Wrong(..)));
}

#[test]
fn a_call_that_no_longer_fits_takes_its_caller_along() {
    let output = failing("TypeError: cut() got an unexpected keyword argument 'by'");
    assert_eq!(explain(Some(0), &[], &output), TrialResult::Breaks(vec![1]));
    assert!(explain(Some(2), &[], &failing("assert 1 == 2")).is_red());
}

#[test]
fn a_compilers_error_takes_along_the_part_that_it_is_in() {
    let error = |line: usize| explain(Some(0), &[], &format!("src/calc.py:{line}:5: no"));
    assert_eq!(error(4), TrialResult::Breaks(vec![1]));
    assert!(matches!(error(2), TrialResult::Wrong(..)));
}

#[test]
fn half_a_block_takes_the_other_half_along() {
    let output = format!("calc.py: 9: Syntax error\n{}", failing("wrong"));
    assert_eq!(explain(Some(2), &[], &output), TrialResult::Breaks(vec![1]));
    assert!(explain(Some(2), &[], &failing("Syntax error in the query")).is_red());
}

#[test]
fn a_script_names_its_failed_test_unless_the_code_did_not_build() {
    let check = |output: &str| explain(None, &[], output);
    assert_eq!(check("FAIL: greet: got hi").failed_tests(), ["greet"]);
    assert_eq!(check("[FAIL] greet").failed_tests(), ["greet"]);
    assert!(!check("a.c:1:2: error: expected ';'\nFAIL: build").is_red());
    assert!(!check("run.sh: 3: jq: not found\nFAIL: greet").is_red());
}

#[test]
fn names_and_output_are_masked() {
    let output = "FAILED test_a.py::test_url[https://bob:hunter2@db/x] - no\n1 failed in 0.1s";
    assert_eq!(
        explain(None, &[], output).failed_tests(),
        ["test_a.py::test_url[https://bob:***@db/x]"]
    );
    let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(30);
    let key = format!("-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\nerror");
    assert!(!tail(&key).contains("MIIE"));
    assert_eq!(tail("cookies.py:3: in test"), "cookies.py:3: in test");
}

#[test]
fn a_full_disk_and_a_bare_status_prove_nothing_and_a_timeout_is_weaker() {
    let check = |output: &str| explain(None, &[], output);
    let full = "No space left on device";
    let fault = check(&failing(&format!("OSError: {full}")));
    assert!(matches!(fault, TrialResult::Wrong(..)));
    assert!(check(&failing(&format!("AssertionError: '' != '{full}'"))).is_red());
    assert!(matches!(check("make: *** Error 1"), TrialResult::Wrong(..)));
    assert_eq!(
        check(&failing("Failed: Timeout >5.0s")),
        TrialResult::hang()
    );
}
