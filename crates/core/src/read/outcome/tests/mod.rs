mod activities;
mod edges;
mod passing;
mod samples;

use super::*;
use crate::model::settings::Settings;
use crate::read::effect::tests::{ROOT, bash, describe, finished, verdict};
use crate::read::effect::{CallEffect, effects};

const OK: Status = Status::Success;
const FAILED: Status = Status::Failure(Some(1));

/// Each case is a line, how it ended, what it printed, and its effects. All that differ are
/// reported.
#[track_caller]
fn check(cases: &[(&str, Status, &str, &str)]) {
    let read = |line, status, output| {
        describe(
            &bash(line, finished(status, output)),
            &Settings::default(),
            verdict,
        )
    };
    let results = cases
        .iter()
        .map(|(line, status, output, wanted)| (line, output, *wanted, read(line, *status, output)));
    let wrong: Vec<_> = results.filter(|(.., wanted, got)| wanted != got).collect();
    assert!(wrong.is_empty(), "line, output, wanted, got: {wrong:#?}");
}

#[test]
fn the_status_counts_for_the_command_that_it_belongs_to() {
    check(&[
        ("pytest", OK, "", "Test Passed"),
        ("cd a && pytest", FAILED, "", "Test Failed"),
        (
            "cd a && pytest",
            FAILED,
            "bash: line 1: cd: a: No such file or directory",
            "Test NotStarted",
        ),
        ("pytest >/dev/null 2>&1 || true", OK, "", "Test Hidden"),
        ("pytest; ls", OK, "", "Test Hidden"),
        ("set -e; pytest; ls", OK, "", "Test Passed"),
        (
            "set -o pipefail; pytest | tail -1",
            FAILED,
            "",
            "Test Failed",
        ),
        (
            "pytest && git push",
            FAILED,
            "2 passed in 0.1s\nfatal: no remote",
            "Test Passed",
        ),
        ("pytest", FAILED, "2 passed in 0.1s", "Test Failed"),
        (
            "tsc && jest && rm a.js",
            FAILED,
            "a.ts(1,1): error TS2322: no",
            "TypeCheck Failed, Test NotStarted",
        ),
        (
            "tsc && jest",
            FAILED,
            "Tests: 1 failed, 1 total",
            "TypeCheck Passed, Test Failed",
        ),
        ("! pytest", OK, "", "Test Failed"),
        ("pytest || exit 1; ls", OK, "", "Test Passed"),
        (
            "pytest >/dev/null; rc=$?; ls; exit $rc",
            OK,
            "",
            "Test Passed",
        ),
        ("pytest &", OK, "", "Test Unfinished"),
        (
            "timeout 5 pytest",
            Status::Failure(Some(124)),
            "",
            "Test Unfinished",
        ),
        ("pytest | tail", Status::HiddenFailure, "", "Test Failed"),
        ("pytest; if", OK, "2 passed in 0.1s", "Test Hidden, Script"),
        (
            "harness check",
            FAILED,
            "passed: tests (pytest)",
            "Test Passed",
        ),
        (
            "harness check",
            FAILED,
            "warning: nothing to run",
            "Lint NoTests",
        ),
        (
            "harness check",
            Status::Failure(Some(2)),
            "failed: lint (ruff check)",
            "Lint Failed",
        ),
    ]);
}

#[test]
fn echoes_show_the_way_and_prove_nothing_else() {
    check(&[
        (
            "pytest &>/dev/null; echo \"exit: $?\"",
            OK,
            "exit: 0",
            "Test Passed",
        ),
        ("pytest &>/dev/null; echo $?", OK, "1", "Test Failed"),
        ("pytest | tail -1; echo $?", OK, "0", "Test Hidden"),
        (
            "pytest | tail -1; echo ${PIPESTATUS[0]}",
            OK,
            "0",
            "Test Passed",
        ),
        (
            "pytest &>/dev/null && echo good || echo bad",
            OK,
            "good",
            "Test Passed",
        ),
        (
            "if pytest &>/dev/null; then echo good; else echo bad; fi",
            OK,
            "bad",
            "Test Failed",
        ),
        (
            "pytest | tail -0; echo '2 passed in 0.1s'",
            OK,
            "2 passed in 0.1s",
            "Test Hidden",
        ),
    ]);
}

#[test]
fn silence_is_a_pass_only_where_a_failure_would_show() {
    check(&[
        ("tsc 2>&1 | tail -5", OK, "", "TypeCheck Passed"),
        ("tsc 2>/dev/null | tail -5", OK, "", "TypeCheck Partial"),
        ("tsc | grep a.ts", Status::Excused, "", "TypeCheck Partial"),
        (
            "cargo build 2>&1 | grep -E '^error'",
            Status::Excused,
            "",
            "Build Passed",
        ),
        ("make 2>&1 | head -2", OK, "cc a.c\ncc b.c", "Build Partial"),
        (
            "make 2>&1 | tail -2",
            OK,
            "fatal: out of cheese",
            "Build Hidden",
        ),
        ("pytest | grep FAILED", Status::Excused, "", "Test Hidden"),
        (
            "go test ./... | grep ^ok",
            OK,
            "ok  \ta\t0.1s",
            "Test Hidden",
        ),
        ("./app | head", OK, "5", "Program Passed, Script"),
        (
            "./app 2>&1 | head",
            OK,
            "Traceback (most recent call last):",
            "Program Failed, Script",
        ),
        (
            "pytest >/tmp/log 2>&1; tail -1 /tmp/log",
            OK,
            "2 passed in 0.1s",
            "Test Passed",
        ),
        (
            "pytest >/dev/null 2>&1; cat old.log",
            OK,
            "2 passed in 0.1s",
            "Test Hidden",
        ),
    ]);
}

#[test]
fn a_look_at_some_of_the_output_is_less_than_a_pass() {
    check(&[
        ("eslint . | grep a.js", Status::Excused, "", "Lint Partial"),
        (
            "npm run build 2>&1 | tail",
            OK,
            "Error: no cache\n1/3\n2/3\n3/3",
            "Build Partial",
        ),
        ("pytest -v | head -1", OK, "a.py::b PASSED", "Test Hidden"),
        ("pytest -v | head -1", OK, "collecting", "Test Hidden"),
        ("eslint . >/dev/null || true", OK, "", "Lint Hidden"),
        (
            "go build && ./app bad",
            FAILED,
            "Error: no such verb",
            "Build Partial, Program Hidden, Script",
        ),
        (
            "go build && ./app bad",
            FAILED,
            "a.go:1:2: undefined: x",
            "Build Failed, Program NotStarted",
        ),
        (
            "timeout 3 ./server",
            Status::Failure(Some(124)),
            "listening",
            "Program Partial, Script",
        ),
        (
            "timeout 3 ./server",
            Status::Failure(Some(124)),
            "cannot bind",
            "Program Unfinished, Script",
        ),
        (
            "tsc | grep error | grep a.ts",
            Status::Excused,
            "",
            "TypeCheck Partial",
        ),
    ]);
}

#[test]
fn a_summary_in_a_scripts_own_words_is_read() {
    check(&[
        ("npm test | tail", OK, "12 checks passed", "Test Passed"),
        ("npm test | tail", OK, "12 项检查通过", "Test Passed"),
        ("npm test | tail", OK, "11 项通过\n1 项失败", "Test Hidden"),
        ("npm test | tail", OK, "0 checks passed", "Test Hidden"),
        ("pytest -qq | tail -1", OK, "... [100%]", "Test Passed"),
        ("mvn -q test 2>&1 | tail", OK, "", "Test Passed"),
        (
            "mvn -q test 2>&1 | tail -1",
            OK,
            "[ERROR] See the reports",
            "Test Hidden",
        ),
        ("pnpm test 2>&1 | tail -1", OK, "Duration 1s", "Test Passed"),
        ("npm test 2>&1 | tail -1", OK, "Duration 1s", "Test Hidden"),
        (
            "gradle test",
            OK,
            "> Task :a:test NO-SOURCE\n> Task :b:test",
            "Test Passed",
        ),
        (
            "gh pr checks | cat",
            OK,
            "unit\tpass\t9s\thttps://ci",
            "Test Passed",
        ),
        (
            "gh pr checks | cat",
            OK,
            "unit\tpending\t0\thttps://ci",
            "Request Unfinished",
        ),
        (
            "gh pr checks | cat",
            OK,
            "unit\tfail\t9s\thttps://ci",
            "Test Failed",
        ),
        (
            "gh pr checks --watch",
            OK,
            "unit\tpending\t0\thttps://ci\nunit\tpass\t9s\thttps://ci",
            "Test Passed",
        ),
        (
            "gh run view 7",
            OK,
            "✓ main CI · 7\nJOBS\n✓ test in 9s (ID 8)",
            "Test Passed",
        ),
        (
            "gh run view 7",
            OK,
            "X main CI · 7\nJOBS\n✓ lint in 9s (ID 8)\nX test in 9s (ID 9)",
            "Test Failed",
        ),
        (
            "gh run view 7",
            OK,
            "* main CI · 7\nJOBS\n✓ lint in 9s (ID 8)",
            "Request Unfinished",
        ),
        (
            "gh run watch 7",
            OK,
            "* main CI · 7\n✓ main CI · 7",
            "Test Passed",
        ),
        (
            "gh run watch 7",
            OK,
            "Run CI (7) has already completed with 'failure'",
            "Test Failed",
        ),
        (
            "gh run view 7 --json status,conclusion",
            OK,
            r#"{"conclusion":"success","status":"completed"}"#,
            "Test Passed",
        ),
        (
            "gh run view 7 --json status,conclusion",
            OK,
            r#"{"conclusion":"","status":"in_progress"}"#,
            "Request Unfinished",
        ),
        (
            "gh run view 7 --json url",
            OK,
            r#"{"url":"https://ci"}"#,
            "Request Hidden",
        ),
        (
            "./go.sh",
            OK,
            "== Results: 4/4 passed, 0 failed ==",
            "Test Passed, Script",
        ),
        ("./go.sh", OK, "Results: 4 rows", "Program Passed, Script"),
    ]);
}

#[test]
fn a_missing_program_did_not_fail() {
    check(&[
        (
            "golangci-lint run --odd",
            FAILED,
            "Error: unknown flag: --odd",
            "Lint NotStarted",
        ),
        (
            "tsc -p b",
            FAILED,
            "error TS5058: The specified path does not exist: 'b'.",
            "TypeCheck NotStarted",
        ),
        (
            "eslint .",
            Status::Failure(Some(2)),
            "Oops! Something went wrong! :(",
            "Lint NotStarted",
        ),
        (
            "pytest",
            Status::Failure(Some(127)),
            "bash: pytest: command not found",
            "Test NotStarted",
        ),
        (
            "tsc 2>&1 | tail",
            OK,
            "bash: line 1: tsc: command not found",
            "TypeCheck NotStarted",
        ),
        (
            "python3 -m pytest",
            FAILED,
            "/usr/bin/python3: No module named pytest",
            "Test NotStarted",
        ),
        (
            "npm test",
            FAILED,
            "npm error Missing script: \"test\"",
            "Test NotStarted",
        ),
    ]);
}

#[test]
fn runs_share_an_output() {
    check(&[
        (
            "pytest a | tail -1; pytest b | tail -1",
            OK,
            "1 failed in 0.1s\n2 passed in 0.1s",
            "Test Failed, Test Passed",
        ),
        (
            "mypy . | tail -1; pytest | tail -1",
            OK,
            "Found 1 error in 1 file\n2 passed in 0.1s",
            "TypeCheck Failed, Test Passed",
        ),
        (
            "tsc -p a | tail; echo ---; tsc -p b | tail",
            OK,
            "---\nb.ts(1,1): error TS1: no",
            "TypeCheck Passed, TypeCheck Failed",
        ),
        (
            "make test | tail; make lint | tail",
            OK,
            "2 passed in 0.1s\nmake: *** [Makefile:4: lint] Error 1",
            "Test Passed, Lint Failed",
        ),
        ("./go.sh", OK, "2 passed in 0.1s", "Test Passed, Script"),
        (
            "make test",
            OK,
            "Ran 2 tests in 0.1s\n\nFAILED (failures=1)",
            "Test Failed",
        ),
        (
            "turbo test | tail",
            OK,
            "web:test:  Tests  2 passed (2)",
            "Test Passed",
        ),
        (
            "cargo test | tail -2",
            OK,
            "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out",
            "Test Passed",
        ),
    ]);
}

#[test]
fn a_git_hook_runs_what_it_shows() {
    check(&[
        (
            "git commit -m x",
            OK,
            "$ tsc --noEmit\n[main 1a2b3c4] x",
            "TypeCheck Passed",
        ),
        (
            "git commit -m x",
            FAILED,
            "$ eslint .\n$ tsc\nhusky - pre-commit script failed (code 2)",
            "Lint Passed, TypeCheck Failed",
        ),
        (
            "git commit -m x",
            OK,
            "black.........Passed\nmypy..........Passed",
            "TypeCheck Passed",
        ),
        ("git push", OK, "2 passed in 0.1s", "Test Passed"),
        (
            "git commit -m x | tail -4",
            OK,
            "0 problems\n> calc@1.0.0 format\n> prettier -c .\n[main 1a2b3c4] x",
            "Lint Partial",
        ),
        (
            "git commit -m x | tail -4",
            OK,
            "> calc@1.0.0 format\n> prettier -c .\n[main 1a2b3c4] x",
            "",
        ),
        (
            "git commit -m x",
            OK,
            "hello\n> calc@1.0.0 format\n> prettier -c .\n[main 1a2b3c4] x",
            "",
        ),
        (
            "git commit -m x",
            OK,
            "[COMPLETED] prettier --write\n[COMPLETED] Running tasks for staged files...",
            "",
        ),
        (
            "git commit -m '2 passed in 1s'",
            OK,
            "[main 1a2b3c4] 2 passed in 1s",
            "",
        ),
    ]);
}

#[test]
fn failed_tests_are_named_only_if_all_are() {
    let call = bash(
        "pytest | tail -2",
        finished(OK, "FAILED a.py::b - no\n2 failed in 0.1s"),
    );
    assert_eq!(
        effects(&call, ROOT, &Settings::default()),
        [CallEffect::Run(Run {
            failed: Some(2),
            ..Run::new("pytest", RunKind::Test, Outcome::Failed)
        })]
    );
}

#[test]
fn failed_tests_are_counted_without_their_names() {
    #[track_caller]
    fn check(line: &str, output: &str, expected: Option<u32>) {
        let call = bash(line, finished(OK, output));
        match effects(&call, ROOT, &Settings::default()).as_slice() {
            [CallEffect::Run(run)] => assert_eq!(run.failed, expected),
            other => panic!("{other:?}"),
        }
    }
    let one_binary = "test result: FAILED. 1 passed; 2 failed";
    check(
        "rspec | grep examples,",
        "90 examples, 27 failures",
        Some(27),
    );
    check("pytest | tail -1", "2 failed, 1 error in 0.1s", Some(3));
    check("go test | cat", "--- FAIL: TestA (0.1s)\nFAIL", Some(1));
    check("cargo test | tail -1", one_binary, Some(2));
    check("cargo test | head -1", one_binary, None);
    check("go test | tail -2", "--- FAIL: TestA (0.1s)\nFAIL", None);
    check("pytest | tail -1", "2 passed in 0.1s", None);
}

#[test]
fn a_calm_end_without_a_summary_is_no_pass() {
    let calm = "a\nb\nc\nd\ne\nf";
    check(&[
        ("dotnet test 2>&1 | tail", OK, calm, "Test Hidden"),
        ("dotnet test 2>&1 | head -6", OK, calm, "Test Hidden"),
    ]);
}

#[test]
fn a_runner_that_was_given_a_wrong_path_did_not_start() {
    check(&[
        (
            "go test ./a/...",
            FAILED,
            "pattern ./a/...: lstat ./a/: no such file or directory\nFAIL ./a/... [setup failed]\nFAIL",
            "Test NotStarted",
        ),
        (
            "go test ./a/...",
            FAILED,
            "FAIL shop/a [setup failed]\nFAIL",
            "Test Failed",
        ),
        (
            "pytest",
            FAILED,
            "sh: 1: node: not found\n1 failed in 0.1s",
            "Test Failed",
        ),
        (
            "go test",
            FAILED,
            "sh: 1: node: not found\n--- FAIL: TestA (0.1s)",
            "Test Failed",
        ),
    ]);
}

#[test]
fn green_means_that_something_ran() {
    check(&[
        (
            "ty check | tail",
            OK,
            "error[unresolved-reference]: no\nFound 1 diagnostic",
            "TypeCheck Failed",
        ),
        (
            "ty check | tail",
            OK,
            "All checks passed!",
            "TypeCheck Passed",
        ),
        (
            "pylint a.py | tail -2",
            OK,
            "Your code has been rated at 5.00/10",
            "Lint Failed",
        ),
        (
            "pylint a.py | tail -2",
            OK,
            "Your code has been rated at 10.00/10",
            "Lint Passed",
        ),
        (
            "jasmine",
            OK,
            "2 specs, 0 failures, 2 pending specs",
            "Test NoTests",
        ),
        (
            "jasmine | tail",
            OK,
            "2 specs, 0 failures, 1 pending spec",
            "Test Passed",
        ),
        ("jasmine | tail", OK, "2 specs, 1 failure", "Test Failed"),
        (
            "rspec",
            OK,
            "3 examples, 0 failures, 3 pending",
            "Test NoTests",
        ),
        (
            "python -m unittest",
            OK,
            "Ran 2 tests in 0s\n\nOK (skipped=2)",
            "Test NoTests",
        ),
        (
            "python -m unittest",
            OK,
            "Ran 12 tests in 0s\n\nOK (skipped=2)",
            "Test Passed",
        ),
        (
            "node --test",
            OK,
            "ok 1 - a # SKIP\nok 1 - suite\n# pass 0\n# fail 0",
            "Test NoTests",
        ),
        (
            "bats t | cat",
            OK,
            "1..2\nok 1 adds\nnot ok 2 muls # TODO later",
            "Test Passed",
        ),
        ("bats t", OK, "1..1\nok 1 adds # skip", "Test NoTests"),
        ("prove | tail", OK, "Result: FAIL", "Test Failed"),
    ]);
}

#[test]
fn a_watcher_that_was_stopped_counts_by_its_last_cycle() {
    let stopped = Status::Failure(Some(124));
    check(&[
        (
            "timeout 9 vitest",
            stopped,
            "Tests 1 failed\nWaiting for file changes\nTests 2 passed (2)\nWaiting for file changes...",
            "Test Passed",
        ),
        (
            "timeout 9 vitest",
            stopped,
            "Tests 2 passed (2)\nWaiting for file changes\nTests 1 failed\nWaiting for file changes...",
            "Test Failed",
        ),
        (
            "timeout 9 tsc -w",
            stopped,
            "9:00 - Found 0 errors. Watching for file changes.",
            "TypeCheck Passed",
        ),
        (
            "timeout 9 cargo test",
            stopped,
            "test result: ok. 1 passed; 0 failed\nrunning 9 tests",
            "Test Unfinished",
        ),
    ]);
}

#[test]
fn a_home_made_hook_counts_if_it_names_tests_and_a_pass() {
    check(&[
        (
            "git commit -am x",
            OK,
            "→ test\n✓ checks passed\n[main abc1234] x",
            "Test Passed",
        ),
        (
            "git commit -am x",
            OK,
            "→ format\n✓ checks passed\n[main abc1234] test",
            "",
        ),
    ]);
}
