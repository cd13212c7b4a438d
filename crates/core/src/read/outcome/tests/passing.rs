//! A pass must show: what is enough behind a filter, and what is not.

use super::*;

const PASSED: &str = "Test Passed";
const HIDDEN: &str = "Test Hidden";

#[test]
fn a_search_must_be_able_to_find_the_runners_failures() {
    let ok = "ok  \ta\t0.1s";
    let cargo = "test result: ok. 2 passed; 0 failed";
    check(&[
        ("go test ./... | grep -E '^(ok|FAIL)'", OK, ok, PASSED),
        ("go test ./... | grep -iE 'ok|fail'", OK, ok, PASSED),
        ("go test ./... | grep -E 'ok|fail'", OK, ok, HIDDEN),
        ("go test ./a | grep ok", OK, ok, PASSED),
        ("go test ./a ./b | grep ok", OK, ok, HIDDEN),
        ("go test ./... | grep -v ^ok", OK, "", PASSED),
        (
            "go test ./... | grep -v ^ok",
            OK,
            "? \tb\t[no test files]",
            PASSED,
        ),
        ("go test -run Ads ./... | grep -v ^ok", OK, "", HIDDEN),
        (
            "go test ./a | tail; go test ./b | tail",
            OK,
            &format!("{ok}\n{ok}"),
            "Test Passed, Test Passed",
        ),
        ("cargo test | grep passed", OK, cargo, PASSED),
        ("cargo test | grep ok", OK, cargo, HIDDEN),
        // The host has dropped the window's last line, which was blank.
        ("pytest | head -4", OK, "..F [ 50%]\n\n... [100%]", HIDDEN),
        ("pytest | head -20", OK, "a.py\n\n... [100%]", PASSED),
        ("go test ./... | head -2", OK, ok, PASSED),
        ("cargo test | head -40 | grep result", OK, cargo, HIDDEN),
        (
            "Rscript -e 'devtools::test()' | grep -iE 'fail|done'",
            OK,
            "══ DONE ══",
            PASSED,
        ),
        (
            "Rscript -e 'devtools::test()' | tail -1",
            OK,
            "══ DONE ══",
            HIDDEN,
        ),
        ("mocha | grep passing", OK, "2 passing", HIDDEN),
        ("mocha | grep -E 'passing|failing'", OK, "2 passing", PASSED),
        ("vitest run | grep passed", OK, "Tests 2 passed (2)", PASSED),
        (
            "ls; cargo test | grep result | head -2",
            OK,
            &format!("a\nb\n{cargo}"),
            PASSED,
        ),
    ]);
}

#[test]
fn a_cut_run_of_named_tests_shows_nothing_wrong_once_those_tests_pass() {
    let some = "test result: ok. 3 passed; 0 failed; 40 filtered out";
    let none = "test result: ok. 0 passed; 0 failed; 43 filtered out";
    check(&[
        (
            "cargo test tax | grep result | head -1",
            OK,
            some,
            "Test Partial",
        ),
        ("cargo test tax | grep result | head -1", OK, none, HIDDEN),
        ("cargo test tax | grep ok | head -1", OK, some, HIDDEN),
        ("cargo test | grep result | head -1", OK, some, HIDDEN),
    ]);
}

#[test]
fn one_packages_summary_does_not_speak_for_the_others() {
    let web = "web:test: Tests 2 passed (2)";
    check(&[
        ("npm test | head -1", OK, web, HIDDEN),
        (
            "tox | tail -1",
            OK,
            "congratulations :) (2.1 seconds)",
            PASSED,
        ),
        ("tox | head -1", OK, "2 passed in 0.1s", HIDDEN),
        ("npm test | grep Tests", OK, web, PASSED),
        ("npm test | head -1", OK, "Tests 2 passed (2)", PASSED),
        (
            "turbo test | grep Tasks",
            OK,
            "Tasks: 3 successful, 3 total",
            PASSED,
        ),
        (
            "turbo test | grep Tasks",
            OK,
            "Tasks: 2 successful, 3 total",
            "Test Failed",
        ),
    ]);
}

#[test]
fn a_last_part_without_tests_is_a_pass_only_if_nothing_was_filtered() {
    let empty = "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out";
    check(&[
        ("cargo test -p calc | tail -3", OK, empty, PASSED),
        ("cargo test ads | tail -3", OK, empty, HIDDEN),
        ("cargo test | tail -20", OK, empty, "Test NoTests"),
        (
            "gradle test | tail -2",
            OK,
            "> Task :docs:test NO-SOURCE\nBUILD SUCCESSFUL in 2s",
            PASSED,
        ),
    ]);
}

#[test]
fn a_scripts_own_words_must_sum_up() {
    check(&[
        ("./test.sh | tail -1", OK, "14 cases passed", PASSED),
        ("./test.sh | tail -1", OK, "PASS: adds", HIDDEN),
        ("./test.sh | tail -9", OK, "PASS: adds", PASSED),
        (
            "./go.sh | head -1",
            OK,
            "--- PASS: TestA (0.0s)",
            "Test Hidden, Script",
        ),
        (
            "cargo test | awk -f sum.awk",
            OK,
            "passed=9 failed=0",
            PASSED,
        ),
        (
            "npm test | tail -1",
            OK,
            "Snapshots: 2 passed, 2 total",
            HIDDEN,
        ),
    ]);
}

#[test]
fn a_chain_that_ends_on_an_all_clear_has_passed() {
    let clear = "All matched files use Prettier code style!";
    let then_tests = format!("{clear}\n> node run-cases.js");
    check(&[
        ("npm test 2>&1 | tail -3", OK, clear, PASSED),
        ("npm test 2>&1 | tail -3", OK, &then_tests, HIDDEN),
        ("npm test 2>/dev/null | tail -3", OK, clear, HIDDEN),
        ("npm test --workspaces 2>&1 | tail -3", OK, clear, HIDDEN),
    ]);
}

#[test]
fn go_starts_no_test_in_a_folder_that_is_not_there() {
    let lost = "FAIL\t./cart/... [setup failed]\nFAIL";
    let broken = "FAIL\tshop/cart [setup failed]\nFAIL";
    let line = "go test ./cart/... 2>&1 | tail";
    check(&[
        (line, OK, lost, "Test NotStarted"),
        (line, OK, broken, "Test Failed"),
    ]);
}

#[test]
fn a_program_is_seen_through_the_log_that_the_line_prints() {
    let shown = "python3 sum.py >out 2>err; echo ---; cat out";
    let unread = "python3 sum.py >out 2>err; echo ---";
    check(&[
        (
            shown,
            OK,
            "---\n12",
            "Program Partial, Written out, Written err, Script",
        ),
        (
            unread,
            OK,
            "---",
            "Program Hidden, Written out, Written err, Script",
        ),
    ]);
}

#[test]
fn a_count_of_errors_outweighs_the_status() {
    check(&[
        (
            "ruff check --exit-zero",
            OK,
            "Found 1 error.",
            "Lint Failed",
        ),
        (
            "make lint",
            OK,
            "Found 1 error.\nAll checks passed!",
            "Lint Passed",
        ),
        (
            "eslint .",
            OK,
            "✖ 2 problems (0 errors, 2 warnings)",
            "Lint Passed",
        ),
        (
            "pylint a.py",
            OK,
            "Your code has been rated at 9.50/10",
            "Lint Passed",
        ),
    ]);
}

#[test]
fn a_modules_tool_counts_as_that_tool() {
    check(&[
        (
            "go tool gotestsum | tail",
            OK,
            "DONE 2 tests in 0.2s",
            PASSED,
        ),
        ("go tool golangci-lint run", OK, "0 issues.", "Lint Passed"),
        ("go tool cover -func=c.out", OK, "total: 80.0%", ""),
    ]);
}

#[test]
fn ci_has_passed_only_if_every_check_is_seen_to() {
    let rows = "lint\tpass\t9s\thttps://ci/1\nunit\tpass\t9s\thttps://ci/2";
    let jobs = "✓ lint in 9s (ID 1)\n✓ unit in 9s (ID 2)";
    check(&[
        ("gh pr checks | tail -3", OK, rows, PASSED),
        ("gh pr checks | tail -2", OK, rows, "Request Hidden"),
        (
            "gh pr checks --watch | tail -4",
            OK,
            &format!("{rows}\n{rows}"),
            PASSED,
        ),
        ("gh run watch 7 | tail -2", OK, jobs, "Request Hidden"),
        (
            "gh run watch 7 | tail -2",
            OK,
            "✓ Push\n✓ Complete job",
            PASSED,
        ),
        (
            "gh run watch 7 | tail -2",
            OK,
            "X Push\n✓ Complete job",
            "Request Hidden",
        ),
        (
            "gh run view 7 | tail -2",
            OK,
            "✓ Push\n✓ Complete job",
            "Request Hidden",
        ),
        (
            "gh run watch 7 | tail -3",
            OK,
            &format!("JOBS\n{jobs}"),
            PASSED,
        ),
        ("gh run watch 7 --exit-status", OK, "* main CI · 7", PASSED),
        (
            "gh run view 7 --exit-status",
            OK,
            "* main CI · 7",
            "Request Unfinished",
        ),
        (
            "gh pr checks --json state",
            OK,
            r#"[{"state":"SUCCESS"},{"state":"ERROR"}]"#,
            "Test Failed",
        ),
    ]);
}

#[test]
fn xcodebuilds_lines_for_single_tests_are_read() {
    let line = "xcodebuild test 2>&1 | grep -E 'passed|failed'";
    let passed = "Test case 'CartTests.testSum()' passed on 'My Mac' (0.002 seconds)";
    check(&[(line, OK, passed, PASSED)]);
    check(&[("xcodebuild test 2>&1 | grep passed", OK, passed, HIDDEN)]);
}
