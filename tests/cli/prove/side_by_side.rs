//! The first trial runs beside the control, and the two share ports and databases.

use super::verdicts::CALC;
use crate::support::{Project, Seen};

/// Stands in for pytest. It logs each run, and calls `shared` before its tests. `meet` waits for a
/// run of the other kind to start, so that the two are sure to overlap.
const RUNNER: &str = r#"#!/bin/sh
case "$*" in *test_calc*) kind=narrow other=suite ;; *) kind=suite other=narrow ;; esac
log=~/.cache/runs; echo $kind >> $log
meet() { for _ in $(seq 200); do grep -q $other $log && return; sleep 0.05; done; }
is_first() { [ "$(grep -c $kind $log)" = 1 ]; }
fail() { echo "FAILED test_calc.py::$1 - assert"; echo '1 failed, 1 passed in 0.01s'; exit 1; }
pass() { echo '2 passed in 0.01s'; exit; }
. ./shared.sh
grep -qF 'a + b' calc.py && pass
fail test_add
"#;

/// Proves a change to `calc.py`. Returns the answer, and the numbers of whole and of narrow runs.
fn prove(shared: &str, changed: &str, base: &str) -> Option<(Seen, usize, usize)> {
    if std::thread::available_parallelism().ok()?.get() == 1 {
        return None;
    }
    let project = Project::with(&[
        ("calc.py", base),
        (
            "test_calc.py",
            "import calc\ndef test_add():\n    assert calc\n",
        ),
        ("shared.sh", shared),
        ("bin/pytest", RUNNER),
        (
            ".claude/harness.toml",
            "[[check]]\nname = 'tests'\nrun = 'bin/pytest'\n",
        ),
    ]);
    project.sh("mkdir -p ~/.cache; chmod +x bin/pytest; git commit -qam runner");
    let seen = project.write("calc.py", changed).harness(&["prove"]);
    let runs = std::fs::read_to_string(project.home.join(".cache/runs")).unwrap();
    Some((
        seen,
        runs.matches("suite").count(),
        runs.matches("narrow").count(),
    ))
}

#[track_caller]
fn fix_is_proven(shared: &str, suites: usize) -> Option<usize> {
    let (seen, suite_runs, narrow_runs) = prove(shared, &CALC.replace('-', "+"), CALC)?;
    seen.is(0, &["add: noticed by test_calc.py::test_add\n"]);
    assert_eq!(suite_runs, suites);
    Some(narrow_runs)
}

#[test]
fn a_fix_costs_one_suite_and_three_narrow_runs() {
    let narrow_runs = fix_is_proven("meet; grep -q $other $log || fail test_alone", 1);
    assert!(narrow_runs.is_none_or(|runs| runs == 3));
}

#[test]
fn a_control_that_the_trial_broke_runs_again_alone() {
    fix_is_proven("[ $kind = suite ] && is_first && meet && fail test_add", 2);
    fix_is_proven("[ $kind = suite ] && is_first && meet && exit 1", 2);
}

#[test]
fn a_pass_by_the_controls_server_does_not_hide_a_fix() {
    fix_is_proven("[ $kind = narrow ] && is_first && meet && pass", 2);
}

#[test]
fn a_trial_that_hangs_beside_the_control_is_ended() {
    fix_is_proven("[ $kind = narrow ] && is_first && sleep 600", 1);
}

#[test]
fn a_red_that_the_control_caused_proves_nothing() {
    let base = CALC.replace('-', "+");
    let shared = "[ $kind = narrow ] && is_first && meet && fail test_add";
    if let Some((seen, ..)) = prove(shared, &base.replace('/', "*"), &base) {
        seen.is(1, &["unproven"]);
    }
}

#[test]
fn an_old_failure_does_not_cost_a_second_suite() {
    let old = "case \"$*\" in *test_add*) ;; *) grep -qF 'a + b' calc.py && fail test_old ;; esac
case \"$*\" in *test_old*) fail test_old ;; esac";
    fix_is_proven(old, 1);
}
