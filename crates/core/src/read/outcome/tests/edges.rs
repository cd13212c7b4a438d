//! The finer points: odd endings, odd output, and several runs in one output.

use super::*;
use crate::model::call::{Action, Cwd, Dialect};
use crate::read::effect::tests::call;
use crate::read::shell;

const EXCUSED: Status = Status::Excused;
const TIMED_OUT: Status = Status::Failure(Some(124));
const SYNTAX: Status = Status::Failure(Some(2));

#[test]
fn the_flow_of_a_line_decides_whose_the_status_is() {
    check(&[
        ("set -e; set +e; pytest; ls", OK, "", "Test Hidden"),
        ("set -o errexit; pytest; ls", OK, "", "Test Passed"),
        ("set -x; pytest; ls", OK, "", "Test Hidden"),
        ("set -- a; set one; pytest; ls", OK, "", "Test Hidden"),
        ("set -e; pytest && ls; ls", OK, "", "Test Hidden"),
        ("bash -ec 'pytest; ls'", OK, "", "Test Passed"),
        ("pytest || false", OK, "", "Test Passed"),
        ("false; pytest || exit 0", OK, "", "Test Hidden"),
        ("pytest; exit $?", FAILED, "", "Test Failed"),
        ("out=$(pytest)", FAILED, "", "Test Failed"),
        ("pytest; a=1", OK, "", "Test Hidden"),
        ("pytest; [ -f a ]", OK, "", "Test Hidden"),
        ("pytest; unset a", OK, "", "Test Hidden"),
        ("pytest; (( 1 ))", OK, "", "Test Hidden"),
        ("export a=$(pytest)", OK, "", "Test Hidden"),
        ("if test -f a; then pytest; fi", OK, "", "Test Hidden"),
        (
            "if test -f a; then ls; else pytest; fi",
            FAILED,
            "",
            "Test Failed",
        ),
        (
            "pytest | tail -1; echo ${pipestatus[1]}",
            OK,
            "0",
            "Test Passed",
        ),
        (
            "set -o pipefail; pytest | head -1",
            Status::Failure(Some(141)),
            "",
            "Test Hidden",
        ),
        ("pytest", Status::Failure(Some(126)), "", "Test NotStarted"),
        ("pytest && git add .", FAILED, "", "Test Failed"),
        (
            "pytest && git add .",
            FAILED,
            "fatal: not a git repository",
            "Test Hidden",
        ),
        ("pytest && ls a", FAILED, "error: no", "Test Failed"),
        ("pytest && ls a", FAILED, "ls", "Test Failed"),
        ("pytest && rm a.txt", FAILED, "", "Test Failed"),
        (
            "cd a && pytest && cd b",
            FAILED,
            "2 passed in 0.1s\nbash: cd: b: No such file or directory",
            "Test Passed",
        ),
        (
            "ls a && pytest",
            FAILED,
            "ls: a warning\n1 failed in 0.1s",
            "Test Failed",
        ),
    ]);
}

#[test]
fn a_write_that_cannot_have_happened_is_left_out() {
    check(&[
        ("rm a.py", FAILED, "rm: cannot remove 'a.py'", ""),
        (
            "rm a.py b.py c.py",
            FAILED,
            "rm: cannot remove 'a.py'",
            "Deleted a.py, Deleted b.py, Deleted c.py",
        ),
        ("pytest > a.py", FAILED, "", "Written a.py, Test Failed"),
        (
            "rm a.py; grep a b; if",
            SYNTAX,
            "bash: syntax error: no",
            "Script",
        ),
        (
            "rm a.py; grep a b; if",
            SYNTAX,
            "bash: unexpected EOF",
            "Script",
        ),
        ("rm a.py; grep a b; if", SYNTAX, "", "Deleted a.py, Script"),
        (
            "rm a.py; if",
            OK,
            "bash: syntax error: no",
            "Deleted a.py, Script",
        ),
        ("rm a.py; grep a b", SYNTAX, "syntax error", "Deleted a.py"),
    ]);
}

#[test]
fn an_echo_counts_only_where_it_is_surely_the_lines_own() {
    check(&[
        ("pytest &>/dev/null && echo good; ls", OK, "", "Test Failed"),
        (
            "pytest &>/dev/null && echo good; ls",
            OK,
            "[9 lines truncated]",
            "Test Hidden",
        ),
        (
            "pytest &>/dev/null && echo good; ls",
            OK,
            "a.pygood",
            "Test Hidden",
        ),
        (
            "pytest &>/dev/null && echo end || echo end",
            OK,
            "end",
            "Test Hidden",
        ),
        (
            "pytest &>/dev/null && echo \"at $(date)\"; ls",
            OK,
            "at noon",
            "Test Passed",
        ),
        (
            "pytest &>/dev/null && echo $A; ls",
            OK,
            "a.py",
            "Test Hidden",
        ),
        ("pytest &>/dev/null && echo $?; ls", OK, "", "Test Hidden"),
        ("pytest; echo $?", OK, "0\n1", "Test Failed"),
        ("pytest &>/dev/null; echo $?; ls", OK, "1\n0", "Test Failed"),
        (
            "pytest &>/dev/null; echo $?; tsc &>/dev/null; echo $?; ls",
            OK,
            "1\n0",
            "Test Failed, TypeCheck Passed",
        ),
        (
            "pytest &>/dev/null; printf 'rc %d\\n' $?",
            OK,
            "rc 0",
            "Test Passed",
        ),
        (
            "echo a; pytest | tail -1; echo b; cat old.log",
            OK,
            "a\n2 passed in 0.1s\nb\n1 failed in 0.1s",
            "Test Passed",
        ),
        ("echo a; tsc | head -1", OK, "a", "TypeCheck Passed"),
    ]);
}

#[test]
fn filters_decide_what_silence_is_worth() {
    check(&[
        ("tsc | sed -e s/a/b/ | sort", OK, "", "TypeCheck Passed"),
        ("tsc | sed -n 1p", OK, "", "TypeCheck Hidden"),
        ("tsc | true", OK, "", "TypeCheck Hidden"),
        ("tsc | wc -l", OK, "3", "TypeCheck Hidden"),
        ("tsc | grep error | wc -l", OK, "0", "TypeCheck Passed"),
        ("tsc | grep -c error", EXCUSED, "0", "TypeCheck Passed"),
        ("tsc | grep -c error", OK, "3", "TypeCheck Partial"),
        ("tsc | grep error | tail", OK, "", "TypeCheck Passed"),
        ("tsc | grep a.ts | tail", OK, "", "TypeCheck Partial"),
        ("tsc | grep -q error", EXCUSED, "", "TypeCheck Hidden"),
        ("tsc | grep -v error", EXCUSED, "", "TypeCheck Hidden"),
        ("tsc | grep -v fail", EXCUSED, "", "TypeCheck Hidden"),
        ("tsc | grep -v warn", EXCUSED, "", "TypeCheck Passed"),
        ("tsc | head -c 500", OK, "a", "TypeCheck Partial"),
        ("tsc | head -5", OK, "a\nb", "TypeCheck Passed"),
        ("tsc | cat &>/dev/null", OK, "", "TypeCheck Hidden"),
        ("tsc &>/tmp/log; rm /tmp/log", OK, "a", "TypeCheck Hidden"),
        (
            "tsc &>/tmp/error.log; grep a.ts /tmp/error.log",
            EXCUSED,
            "",
            "TypeCheck Partial",
        ),
        ("tsc &>/dev/null; cat /dev/null", OK, "", "TypeCheck Hidden"),
        (
            "pytest | grep -E 'passed|failed'",
            EXCUSED,
            "",
            "Test Hidden",
        ),
        ("pytest | grep -E 'ok|FAIL'", EXCUSED, "", "Test Hidden"),
        ("pytest | grep summary", EXCUSED, "", "Test Hidden"),
        (
            "eslint . | cat",
            OK,
            "a.js:1:2: no semicolon",
            "Lint Hidden",
        ),
        ("eslint . | cat", OK, "a.js", "Lint Passed"),
        ("./app | cat", OK, "", "Program Passed, Script"),
        ("./app 2>/dev/null | cat", OK, "", "Program Hidden, Script"),
        ("./app | grep a", EXCUSED, "", "Program Hidden, Script"),
        (
            "./app &>/dev/null; ls",
            OK,
            "a.py",
            "Program Partial, Script",
        ),
        ("tsc | tail; grep a b", FAILED, "", "TypeCheck Passed"),
        (
            "tsc | tail",
            OK,
            "bash: node: command not found",
            "TypeCheck Hidden",
        ),
    ]);
}

#[test]
fn words_of_trouble_spoil_a_silent_pass() {
    let build = "make 2>&1 | cat";
    check(&[
        (build, OK, "0 errors", "Build Passed"),
        (build, OK, "linked with no errors.", "Build Passed"),
        (build, OK, "errors: 0", "Build Passed"),
        (build, OK, "warning: cannot inline", "Build Passed"),
        (build, OK, "编译失败", "Build Hidden"),
        (build, OK, "错误 0 个", "Build Passed"),
        (build, OK, "link failed", "Build Hidden"),
        ("go build 2>&1 | cat", OK, "link failed", "Build Partial"),
        (
            "go build 2>/dev/null | cat",
            OK,
            "link failed",
            "Build Hidden",
        ),
        ("go build 2>&1 | tail", OK, "link failed", "Build Hidden"),
        ("npm test | tail", OK, "3 passed; 0 failed", "Test Passed"),
        (
            "npm test | tail",
            OK,
            "3 checks passed, 0 failures",
            "Test Passed",
        ),
        ("npm test | tail", OK, "1 not passed", "Test Hidden"),
        ("pnpm test | tail", OK, "", "Test Hidden"),
    ]);
}

#[test]
fn a_summary_is_found_behind_colours_and_prefixes() {
    let lines = [
        "\x1b[32m2 passed\x1b[0m in 0.1s",
        "\x1b]0;title\x072 passed in 0.1s",
        "\x1b(B2 passed in 0.1s",
        "50%\r2 passed in 0.1s",
        "[web] 2 passed in 0.1s",
        "#7 0.51 2 passed in 0.1s",
        "12:2 passed in 0.1s",
        "apps/web test: 2 passed in 0.1s",
        "web-1  | 2 passed in 0.1s",
    ];
    for line in lines {
        check(&[(
            "pytest | cat",
            OK,
            &line.replace("2 passed", "2 failed"),
            "Test Failed",
        )]);
    }
    for line in [
        "note: 2 failed in 0.1s",
        "a/b has run: 2 failed in 0.1s",
        "web test: 2 failed in 0.1s",
        "a | 2 failed in 0.1s",
    ] {
        check(&[("pytest | cat", OK, line, "Test Hidden")]);
    }
    check(&[("pytest | cat", OK, "1-a | 2 failed in 0.1s", "Test Failed")]);
}

#[test]
fn both_ends_of_a_long_output_are_read() {
    let around = |before: usize, after: usize| {
        format!(
            "{}1 failed in 0.1s\n{}",
            "a\n".repeat(before),
            "a\n".repeat(after)
        )
    };
    check(&[
        ("pytest | cat", OK, &around(1_000, 3_000), "Test Failed"),
        ("pytest | cat", OK, &around(3_000, 1_000), "Test Failed"),
        ("pytest | cat", OK, &around(1_000, 1_000), "Test Failed"),
    ]);
}

#[test]
fn a_summary_counts_for_the_kind_of_run_that_prints_it() {
    let no_tests = "?   \ta\t[no test files]";
    check(&[
        ("python -m unittest | cat", OK, "a\nb\nc\nOK", "Test Hidden"),
        (
            "python -m unittest | tail -3",
            OK,
            "a\nb\nOK",
            "Test Passed",
        ),
        ("./go.sh", OK, "OK", "Program Passed, Script"),
        (
            "./go.sh",
            OK,
            "Ran 2 tests in 0.1s\nOK",
            "Test Passed, Script",
        ),
        ("tsc", OK, "2 passed in 0.1s", "TypeCheck Passed"),
        (
            "make test",
            OK,
            "1 failed in 0.1s\nagain\nagain\nagain\n2 passed in 0.1s",
            "Test Passed",
        ),
        (
            "make test",
            OK,
            "a\nb\nc\n1 failing\n\n2 passing",
            "Test Failed",
        ),
        ("pytest", OK, "1 failed in 0.1s", "Test Passed"),
        (
            "pytest | cat",
            OK,
            "Traceback (most recent call last):\n2 passed in 0.1s",
            "Test Passed",
        ),
        (
            "pytest | cat",
            OK,
            "Found 1 error\n2 passed in 0.1s",
            "Test Passed",
        ),
        (
            "make test | cat",
            OK,
            "2 passed in 0.1s\nFound 1 error",
            "Test Failed",
        ),
        (
            "make test | cat",
            OK,
            "a.c:1: error: expected\n2 passed in 0.1s",
            "Test Passed",
        ),
        (
            "make test | cat",
            OK,
            "sh: 1: a: not found\n2 passed in 0.1s",
            "Test Passed",
        ),
        (
            "npm test | cat",
            OK,
            "All checks passed!\nerror",
            "Test Hidden",
        ),
        (
            "make lint | grep checks",
            OK,
            "All checks passed!",
            "Lint Passed",
        ),
        ("mvn test | grep BUILD", OK, "BUILD SUCCESS", "Test Passed"),
        (
            "go test ./... | cat",
            OK,
            &format!("{no_tests}\na.go:1:2: undefined: x"),
            "Test Failed",
        ),
        ("go test ./... | head -1", OK, no_tests, "Test Hidden"),
        (
            "go test -run A ./... | tail -1",
            OK,
            "ok  \ta\t0.1s [no tests to run]",
            "Test Hidden",
        ),
        (
            "pytest | tail -1",
            OK,
            "no tests ran in 0.1s",
            "Test NoTests",
        ),
        (
            "curl localhost | cat",
            OK,
            "1 failed in 0.1s",
            "Request Hidden",
        ),
        (
            "timeout 3 tsc -w",
            TIMED_OUT,
            "watching",
            "TypeCheck Unfinished",
        ),
        (
            "timeout 3 ./server",
            TIMED_OUT,
            "",
            "Program Unfinished, Script",
        ),
    ]);
}

#[test]
fn each_report_goes_to_its_own_run() {
    let two = "pytest a | cat; pytest b | cat";
    let (pass, fail) = ("2 passed in 0.1s", "1 failed in 0.1s");
    check(&[
        (
            two,
            OK,
            &[pass, pass, fail].join("\n"),
            "Test Hidden, Test Failed",
        ),
        (
            two,
            OK,
            &[fail, pass, pass].join("\n"),
            "Test Failed, Test Hidden",
        ),
        (
            two,
            OK,
            &[pass, pass, pass].join("\n"),
            "Test Passed, Test Passed",
        ),
        (two, OK, fail, "Test Failed, Test Hidden"),
        (
            "mocha a | cat; mocha b | cat",
            OK,
            "a\nb\n2 passing\n\n1 failing\n\n\n3 passing",
            "Test Failed, Test Passed",
        ),
        (
            "go test ./a | cat; go test ./b | cat",
            OK,
            "ok  \ta\t0.1s\n--- FAIL: TestB (0.0s)\nFAIL",
            "Test Passed, Test Failed",
        ),
        (
            "tsc -p a | cat; tsc -p b | cat",
            OK,
            "b.ts(1,1): error TS1: no",
            "TypeCheck Hidden, TypeCheck Hidden",
        ),
        (
            "pytest | cat; jest | cat",
            OK,
            "Tests: 1 failed, 1 total",
            "Test Hidden, Test Failed",
        ),
        (
            "make test | cat; make lint | cat",
            OK,
            "Found 1 error",
            "Test Hidden, Lint Failed",
        ),
        (
            "make lint | cat; make types | cat",
            OK,
            "error[E1]: no",
            "Lint Hidden, TypeCheck Failed",
        ),
        (
            "make test | cat; make lint | cat",
            OK,
            "error[E1]: no",
            "Test Hidden, Lint Failed",
        ),
        (
            "make lint | cat; jest | cat",
            OK,
            "make: *** Error 1",
            "Lint Failed, Test Hidden",
        ),
        (
            "ruff check | cat; make test | cat",
            OK,
            "sh: 1: ruff: not found",
            "Lint NotStarted, Test Passed",
        ),
        (
            "uv run pytest | cat",
            OK,
            "bash: uv: command not found",
            "Test NotStarted",
        ),
        (
            "make test | cat",
            OK,
            "sh: 1: pytest: not found",
            "Test NotStarted",
        ),
    ]);
}

#[test]
fn a_hooks_run_is_told_from_other_lines() {
    let commit = "git commit -m x";
    check(&[
        (
            commit,
            FAILED,
            "$ tsc\na.ts(1,1): error TS1: no",
            "TypeCheck Failed",
        ),
        (
            commit,
            FAILED,
            "$ tsc\nnothing to commit",
            "TypeCheck Passed",
        ),
        (
            commit,
            OK,
            "$ tsc\na.ts(1,1): error TS1: no",
            "TypeCheck Passed",
        ),
        (commit, OK, "[web app] $ tsc", "TypeCheck Passed"),
        (
            commit,
            FAILED,
            "[FAILED] eslint . [FAILED] now\n$ tsc\nhook failed",
            "Lint Failed, TypeCheck Passed",
        ),
        (commit, OK, "$ pytest\n2 passed in 0.1s", "Test Passed"),
        (commit, OK, "OK", ""),
        (commit, OK, "Checked 2 files in 3ms", ""),
        (commit, OK, "All checks passed!", "Lint Passed"),
        (commit, OK, "[COMPLETED] *.test.js — 2 files", ""),
        (commit, OK, "✔ unit tests", "Test Passed"),
        (
            commit,
            OK,
            "Running the tests\n✔ Fetched the tests list",
            "",
        ),
        (
            "git commit -m x; ls",
            OK,
            "$ tsc\nhook failed",
            "TypeCheck Failed",
        ),
        (
            "git commit -m x && git push",
            OK,
            "$ tsc",
            "TypeCheck Passed",
        ),
        (
            "pytest && git commit -m x",
            OK,
            "2 passed in 0.1s",
            "Test Passed",
        ),
        (
            "pytest &>/dev/null && git commit -m x",
            OK,
            "$ tsc",
            "Test Passed, TypeCheck Passed",
        ),
        (
            "pytest && echo next && git commit -m x",
            OK,
            "next\n$ tsc",
            "Test Passed, TypeCheck Passed",
        ),
        ("true || git commit -m x", OK, "$ tsc", ""),
        ("git commit -m x; if", OK, "$ tsc", "Script"),
    ]);
}

#[test]
fn the_tools_own_check_is_read_by_its_lines_and_its_status() {
    check(&[
        ("harness check", OK, "", "Lint Passed"),
        ("harness check", SYNTAX, "", "Lint Failed"),
        (
            "harness check",
            Status::Failure(Some(3)),
            "",
            "Lint NotStarted",
        ),
        (
            "harness check | cat",
            OK,
            "failed: tests (pytest)",
            "Test Failed",
        ),
        (
            "harness check | cat",
            OK,
            "passed: lint (ruff check)",
            "Lint Passed",
        ),
        ("harness check | cat", OK, "", "Lint Hidden"),
        ("harness check &", OK, "", "Lint Unfinished"),
        ("test -f a || harness check", OK, "", "Lint Hidden"),
    ]);
}

#[test]
fn a_tools_answer_is_read_like_an_output() {
    let read = |kind, status, output: &str| {
        let run = of_tool(
            "tool",
            kind,
            Some(&Finish {
                status,
                output: output.into(),
                spill: None,
            }),
        );
        [verdict(&run), run.failures.concat()]
            .join(" ")
            .trim()
            .to_owned()
    };
    assert_eq!(
        read(RunKind::Test, OK, "FAILED a.py::b\n1 failed in 0.1s"),
        "Test Failed a.py::b"
    );
    assert_eq!(read(RunKind::Test, OK, "no tests ran"), "Test NoTests");
    assert_eq!(
        read(RunKind::Test, FAILED, "no connection"),
        "Test NotStarted"
    );
    assert_eq!(
        read(RunKind::Browser, FAILED, "no such button"),
        "Browser Failed"
    );
}

#[test]
fn a_steps_success_is_known_only_beyond_doubt() {
    let success = |line, status, output: &str, at| {
        let plan = shell::plan(
            line,
            Dialect::Posix,
            &Cwd::Before(ROOT.into()),
            ROOT,
            &Settings::default(),
        );
        success_of(
            &plan,
            &Finish {
                status,
                output: output.into(),
                spill: None,
            },
            at,
        )
    };
    assert_eq!(success("./a", OK, "", 0), Some(true));
    assert_eq!(success("./a", FAILED, "", 0), Some(false));
    assert_eq!(success("./a && echo good; ls", OK, "", 0), Some(false));
    assert_eq!(
        success("./a && echo good; ls", OK, "[9 lines truncated]", 0),
        None
    );
    assert_eq!(success("./a || ./b", OK, "", 1), None);
    assert_eq!(success("./a; if", OK, "", 0), None);
}

#[test]
fn failed_tests_are_named_only_from_a_whole_and_sound_report() {
    let named = |line, output| match effects(
        &bash(line, finished(OK, output)),
        ROOT,
        &Settings::default(),
    )
    .pop()
    {
        Some(CallEffect::Run(run)) => run.failures.join("; "),
        other => panic!("{other:?}"),
    };
    let go = "--- FAIL: TestA (0.0s)\nFAIL";
    assert_eq!(named("go test | cat", go), "TestA");
    assert_eq!(named("go test | tail", go), "");
    assert_eq!(
        named(
            "go test | cat",
            "--- FAIL: TestA (0.0s)\nFAIL\tb [build failed]"
        ),
        ""
    );
    assert_eq!(
        named(
            "jest | cat",
            "● Console\n● at a.js\n● adds\nTests: 1 failed"
        ),
        "adds"
    );
    assert_eq!(
        named(
            "harness check",
            "--- FAIL: TestA (0.0s)\nfailed: tests (go test)"
        ),
        ""
    );
}

#[test]
fn a_run_that_may_have_been_skipped_is_read_by_what_it_printed() {
    check(&[
        (
            "while read f; do pytest; done",
            OK,
            "2 passed in 0.1s",
            "Test Passed",
        ),
        (
            "pytest | cat; tsc; jest",
            FAILED,
            "1 failed in 0.1s\nTests: 1 passed",
            "Test Failed, TypeCheck Partial, Test Failed",
        ),
        ("while read f; do pytest; done", OK, "", "Test Hidden"),
        ("pytest && case a in a) ls;; esac", OK, "", "Test Passed"),
        ("pytest && find . -exec ls {} +", FAILED, "", "Test Hidden"),
        ("pytest && find . -exec ls {} +", OK, "", "Test Passed"),
        ("tsc && grep a b", FAILED, "", "TypeCheck Hidden"),
        (
            "pytest || echo bad; ls",
            OK,
            "1 failed in 0.1s\n[9 lines truncated]",
            "Test Failed",
        ),
        (
            "pytest; tsc | cat; jest",
            FAILED,
            "2 passed in 0.1s\nTests: 1 passed",
            "Test Passed, TypeCheck Partial, Test Failed",
        ),
    ]);
}

#[test]
fn a_filtered_test_run_needs_more_than_silence() {
    let empty = "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out";
    check(&[
        (
            "cargo test | grep 'test result'",
            OK,
            "test result: ok. 2 passed; 0 failed",
            "Test Passed",
        ),
        ("cargo test 2>/dev/null | tail -1", OK, empty, "Test Passed"),
        ("pytest | sed -n 1p", OK, "", "Test Hidden"),
        (
            "make 2>&1 | cat",
            OK,
            "link failed\na\nb\nc",
            "Build Hidden",
        ),
        (
            "tsc 2>/tmp/log >/tmp/log; cat /tmp/log",
            OK,
            "",
            "TypeCheck Passed",
        ),
        ("tsc >/tmp/log; cat /tmp/log", OK, "", "TypeCheck Passed"),
        (
            "turbo test | cat",
            OK,
            "web:test: 1 failed in 0.1s",
            "Test Failed",
        ),
        (
            "make test | cat",
            OK,
            "sh: 1: a: not found\n1 failed in 0.1s",
            "Test Failed",
        ),
        ("make test", OK, "1 failing\n\n2 passing", "Test Failed"),
        ("make test | cat", OK, "make: *** Error 1", "Test Failed"),
        (
            "npm test | cat",
            OK,
            "ELIFECYCLE Test failed",
            "Test Failed",
        ),
        ("./test.sh | cat", OK, "make: *** Error 1", "Test Failed"),
        (
            "make lint | cat; make types | cat",
            OK,
            "✖ 1 problem (1 error)",
            "Lint Failed, TypeCheck Hidden",
        ),
        (
            "make lint | cat; make test | cat",
            OK,
            "1 failed in 0.1s",
            "Lint Hidden, Test Failed",
        ),
        (
            "ruff check a | cat; ruff check b | cat",
            OK,
            "Found 1 error\n\n\nAll checks passed!",
            "Lint Failed, Lint Passed",
        ),
        (
            "pytest a | cat; pytest b | cat",
            OK,
            &"2 passed in 0.1s\n".repeat(3),
            "Test Passed, Test Passed",
        ),
        (
            "jest a | cat; jest b | cat",
            OK,
            "Test Suites: 1 failed\n\nTests: 1 failed\n\n\nTests: 1 passed\n",
            "Test Failed, Test Passed",
        ),
        (
            "mocha a | cat; mocha b | cat",
            OK,
            "2 passing\n\n\n1 failing",
            "Test Passed, Test Failed",
        ),
        (
            "git commit -m x && echo next && git push",
            OK,
            "next\n$ tsc",
            "TypeCheck Passed",
        ),
        (
            "git commit --no-verify -m x && git push",
            OK,
            "$ tsc",
            "Bypass, TypeCheck Passed",
        ),
    ]);
}

#[test]
fn powershells_streams_and_filters_hide_what_their_counterparts_do() {
    let read = |line: &str, output| {
        let action = Action::Shell {
            command: line.into(),
            dialect: Dialect::PowerShell,
        };
        describe(
            &call(action, finished(OK, output)),
            &Settings::default(),
            verdict,
        )
    };
    assert_eq!(read("tsc 2> $null | Out-String", ""), "TypeCheck Hidden");
    assert_eq!(
        read("pytest *> $null; echo done", "2 passed in 0.1s"),
        "Test Hidden"
    );
    assert_eq!(
        read("tsc | Select-Object -First 1", "a"),
        "TypeCheck Partial"
    );
    assert_eq!(read("pytest &&\n  ls", ""), "Test Passed");
}

#[test]
fn a_scripts_own_word_for_a_pass_is_taken() {
    let line = "python verify.py | tail -1";
    check(&[
        (line, OK, "PASS: 9 of 9", "Test Passed"),
        (line, OK, "BYPASS: 9 of 9", "Test Hidden"),
    ]);
}

#[test]
fn the_tests_of_an_r_package_are_read() {
    let line = "Rscript -e 'devtools::test()' 2>&1 | tail -1";
    check(&[
        (
            line,
            OK,
            "[ FAIL 0 | WARN 1 | SKIP 0 | PASS 4 ]",
            "Test Passed",
        ),
        (
            line,
            OK,
            "[ FAIL 2 | WARN 0 | SKIP 0 | PASS 4 ]",
            "Test Failed",
        ),
        (
            line,
            OK,
            "[ FAIL 0 | WARN 0 | SKIP 1 | PASS 0 ]",
            "Test NoTests",
        ),
    ]);
}

#[test]
fn a_refusal_by_sudo_is_not_the_builds_failure() {
    let line = "make && sudo cp a /opt/a";
    check(&[
        (
            line,
            FAILED,
            "sudo: a password is required\ncc -o a a.c",
            "Build Partial",
        ),
        (line, FAILED, "", "Build Failed"),
    ]);
}

#[test]
fn the_middle_of_a_very_long_output_is_not_read() {
    let filler = ".\n".repeat(2000);
    let output = format!("{filler}1 failed in 0.1s\n{filler}2 passed in 0.1s");
    check(&[("pytest | cat", OK, &output, "Test Passed")]);
}

#[test]
fn a_tools_run_bears_its_name() {
    assert_eq!(
        of_tool("mcp__rig__test", RunKind::Test, None).command,
        "mcp__rig__test"
    );
}

#[test]
fn node_names_a_failed_group_only_where_it_counts_it() {
    let tap = "# Subtest: fee\n    # Subtest: adds\n    not ok 1 - adds\nnot ok 1 - fee\n";
    let spec = "▶ fee\n  ✖ adds (1.2ms)\n✖ fee (2.5ms)\n";
    assert_eq!(named_failures(&format!("{tap}# fail 1")), ["adds"]);
    assert_eq!(named_failures(&format!("{spec}ℹ fail 1")), ["adds"]);
    assert_eq!(named_failures(&format!("{tap}# fail 2")), ["adds", "fee"]);
}

#[test]
fn a_tool_that_is_absent_or_cannot_set_itself_up_did_not_start() {
    check(&[
        (
            "which hadolint && hadolint Dockerfile || echo no",
            OK,
            "hadolint not found\nno",
            "Lint NotStarted",
        ),
        ("curl localhost", OK, "user not found", "Request Passed"),
        (
            "golangci-lint run 2>&1 | tail",
            OK,
            "Error: can't load config: old",
            "Lint NotStarted",
        ),
        (
            "docker compose config",
            FAILED,
            "The command 'docker' could not be found in this WSL 2 distro.",
            "Lint NotStarted",
        ),
    ]);
}

#[test]
fn an_answer_that_is_kept_and_then_printed_was_seen() {
    check(&[
        (
            "code=$(curl -s localhost); echo \"http:$code\"",
            OK,
            "http:200",
            "Request Partial",
        ),
        (
            "code=$(curl -s localhost); echo over",
            OK,
            "over",
            "Request Hidden",
        ),
    ]);
}

#[test]
fn a_task_or_a_fixer_goes_by_what_it_does() {
    check(&[
        (
            "moon run a:build a:test 2>&1 | tail -1",
            OK,
            "Tasks: 5 completed (4 cached)",
            "Test Passed",
        ),
        (
            "moon run a:test 2>&1 | tail -1",
            OK,
            "Tasks: 4 completed, 1 failed",
            "Test Failed",
        ),
        (
            "ultracite fix",
            OK,
            "Checked 9 files in 14ms. Fixed 1 file.",
            "Lint Passed, Formatter",
        ),
        ("make release", OK, "", "Build Passed"),
        ("npm run release", OK, "", "Program Passed, Script"),
        (
            "cat > /tmp/test-a.sh <<END\necho a\nEND\nbash /tmp/test-a.sh",
            OK,
            "a",
            "Sketch",
        ),
        (
            "cat > /tmp/a.sh <<END\necho a\nEND\nbash /tmp/a.sh",
            OK,
            "a",
            "",
        ),
    ]);
}
