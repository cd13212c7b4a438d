//! The catalogue of what tools print. Within a tool, the first pattern that fits a line counts.

use crate::model::run::RunKind;
use crate::model::run::RunKind::{Build, Lint, Program, Test, TypeCheck};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sign {
    /// A summary that leaves no room for a failure.
    Pass,
    /// Something passed. Other lines may tell of something else that did not.
    PartPass,
    /// A summary that counts the failed tests.
    Failures,
    /// A summary of failure without such a count.
    Fail,
    /// A failed test, by name.
    Failed,
    /// The name of a failed test, in a line that alone proves nothing.
    Name,
    /// A fault that is no single test's.
    Fault,
    NoTests,
    /// A summary with a total and a count of skips: a pass, unless the two are the same.
    Skips,
    /// One package or binary had no tests.
    PartEmpty,
    /// It never got going.
    Missing,
}
use Sign::{Fail, Failed, Failures, Fault, Missing, Name, NoTests, PartEmpty, PartPass, Pass, Skips};

pub struct Runner {
    /// The programs that print this.
    pub programs: &'static str,
    /// `None` for a task runner or a shell, which speak for whatever they started.
    pub kind: Option<RunKind>,
    pub lines: &'static [(Sign, &'static str)],
}

const fn runner(programs: &'static str, kind: RunKind, lines: &'static [(Sign, &'static str)]) -> Runner {
    Runner { programs, kind: Some(kind), lines }
}

/// The first tool that knows a line gets it. Lines that only give a name are read once the tool is known.
#[rustfmt::skip]
pub static RUNNERS: &[Runner] = &[
    runner("cargo cross", Test, &[
        (PartEmpty, "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered"),
        (NoTests, "test result: ok. 0 passed"), (PartPass, "test result: ok."),
        (Failures, "test result: FAILED. {n} passed; {+} failed"), (Failed, "test {name} ... FAILED{$}"),
        (Name, "---- {name} stdout ----"), (Fail, "error: test failed"), (Fail, "error: doctest failed"),
        (Fail, "error: {n} target{*} failed"),
    ]),
    runner("cargo nextest", Test, &[
        (NoTests, "Summary [{*}] 0 tests run"), (NoTests, "error: no tests to run"),
        (Failures, "Summary [{*} run: {*}{+} failed"), (Fault, "Summary [{*} run: {*}{+} timed out"),
        (Pass, "Summary [{*} run: {+} passed"), (Failed, "FAIL [{*}s] ({*}) {name}"), (Failed, "FAIL [{*}s] {name}"),
        (Fail, "error: test run failed"),
    ]),
    runner("go gotestsum richgo", Test, &[
        (NoTests, "ok {*}[no tests to run]"), (PartEmpty, "? {*}[no test files]"), (PartPass, "ok {*} (cached)"),
        (PartPass, "ok {*} {n}.{n}s"), (PartPass, "--- PASS: "), (Failed, "--- FAIL: {name} ({n}."),
        (Fault, "FAIL {*} [build failed]"), (Fault, "FAIL {*} [setup failed]"), (Fail, "FAIL{$}"),
        (Fail, "FAIL {*} {n}.{n}s{$}"), (Fault, "panic: test timed out"), (Fail, "DONE {n} tests{*}{+} failure"),
        (Fail, "DONE {n} tests{*}{+} error"), (NoTests, "DONE 0 tests"), (Pass, "DONE {+} tests"),
    ]),
    runner("pytest", Test, &[
        (Failures, "{+} failed, {*}{+} error{*} in {n}"), (Failures, "{+} failed{*} in {n}"),
        (Failures, "{+} passed, {*}{+} error{*} in {n}"), (Failures, "{+} error in {n}."), (Failures, "{+} errors in {n}."),
        (Pass, "{+} passed{*} in {n}"), (NoTests, "no tests ran"), (NoTests, "{+} deselected{*} in {n}"),
        (NoTests, "{+} skipped{*} in {n}"), (Fault, "{*}Interrupted: {n} error"), (Name, "FAILED {name} - "),
        (Name, "FAILED {name}"), (Name, "ERROR {name} - "), (Name, "ERROR {name}"), (Fault, "FAIL Required test coverage"),
        (Fault, "ImportError while loading conftest"), (Missing, "ERROR: file or directory not found"),
        (Missing, "ERROR: not found: "), (Missing, "ERROR: usage: "), (PartPass, ".{*}[100%]{$}"),
    ]),
    runner("unittest python", Test, &[
        (NoTests, "Ran 0 tests in "), (NoTests, "NO TESTS RAN"), (Pass, "OK{$}"), (Pass, "OK (skipped="),
        (Pass, "OK (expected failures="), (Failures, "FAILED (failures={+}, errors={+}"), (Failures, "FAILED (failures={+}"),
        (Failures, "FAILED (errors={+}"), (Fault, "FAILED (unexpected"), (Fault, "ERROR: {*}(unittest.loader._FailedTest"),
        (Name, "FAIL: {name}"), (Name, "ERROR: {name}"),
    ]),
    runner("jest react-scripts", Test, &[
        (Failures, "Tests: {+} failed"), (Pass, "Tests: {*}{+} passed"), (NoTests, "Tests: {*}{n} total"),
        (Fail, "Test Suites: {+} failed"), (PartPass, "Test Suites: {*}{+} passed"), (Fault, "● Test suite failed to run"),
        (NoTests, "No tests found, exiting"), (Fault, "Jest: {*}coverage threshold"), (Name, "● {name}"),
    ]),
    runner("vitest", Test, &[
        (Failures, "Tests {+} failed"), (PartPass, "Tests {+} passed"), (NoTests, "Tests {+} skipped"),
        (Fail, "Test Files {+} failed"), (PartPass, "Test Files {+} passed"), (Fault, "Errors {+} error"),
        (NoTests, "No test files found"), (Fault, "FAIL {*} [ {*} ]{$}"), (Name, "FAIL {name}"),
    ]),
    runner("mocha cypress hardhat", Test, &[
        (Failures, "{+} failing{$}"), (PartPass, "{+} passing"), (NoTests, "0 passing"), (NoTests, "Error: No test files found"),
        (Pass, "✔ All specs passed!"), (Fail, "✖ {+} of {n} failed"),
    ]),
    runner("node tsx tap tape", Test, &[
        (Failures, "# fail {+}{$}"), (Failures, "ℹ fail {+}{$}"), (PartPass, "# pass {+}{$}"), (PartPass, "ℹ pass {+}{$}"),
        (NoTests, "# pass 0{$}"), (NoTests, "ℹ pass 0{$}"), (NoTests, "# tests 0{$}"), (NoTests, "ℹ tests 0{$}"), (Fault, "# cancelled {+}{$}"), (Fault, "ℹ cancelled {+}{$}"),
        (PartEmpty, "not ok {n}{*}# TODO"), (Failed, "not ok {n} - {name}"), (Failed, "not ok {n} {name}"), (Fail, "✖ failing tests:"), (Name, "✖ {name} ({n}.{n}ms)"),
    ]),
    runner("prove bats tap", Test, &[
        (Pass, "Result: PASS{$}"), (Fail, "Result: FAIL{$}"), (NoTests, "Result: NOTESTS"), (Fault, "Bail out!"), (NoTests, "1..0"),
        (PartEmpty, "ok {n} {*}# SKIP"), (PartEmpty, "ok {n} {*}# skip"), (PartPass, "ok {n} "), (PartPass, "ok {n}{$}"),
    ]),
    runner("jasmine", Test, &[
        (Failures, "{n} spec{*}, {+} failure"), (Skips, "{+} spec{*}, 0 failures, {+} pending"), (Pass, "{+} spec{*}, 0 failures"),
        (NoTests, "No specs found"),
    ]),
    runner("bun", Test, &[
        (Failures, "{+} fail{$}"), (PartPass, "{+} pass{$}"), (PartPass, "0 fail{$}"), (NoTests, "Ran 0 tests across"),
        (Failed, "(fail) {name} [{n}."), (Failed, "(fail) {name}"), (Name, "✗ {name} [{n}."),
        (Fault, "# Unhandled error between tests"), (NoTests, "error: regex {*} matched 0 tests"), (NoTests, "No tests found!"),
        (NoTests, "The following filters did not match any test files"),
    ]),
    runner("playwright", Test, &[
        (Failures, "{+} failed{$}"), (PartPass, "{+} passed ({n}"), (NoTests, "Error: No tests found"),
        (Name, "{n}) {*}:{n}:{n} › {name}"),
    ]),
    runner("deno", Test, &[(Failures, "FAILED | {*}{+} failed"), (Pass, "ok | {+} passed"), (NoTests, "ok | 0 passed")]),
    runner("mvn", Test, &[
        (Fail, "Tests run: {*}Failures: {+}{*}Time elapsed"), (Fail, "Tests run: {*}Errors: {+}{*}Time elapsed"),
        (Failures, "Tests run: {n}, Failures: {+}, Errors: {+}"), (Failures, "Tests run: {n}, Failures: {+}"),
        (Failures, "Tests run: {n}, Failures: 0, Errors: {+}"), (PartPass, "Tests run: {+}, Failures: 0, Errors: 0"),
        (NoTests, "Tests run: 0,"), (NoTests, "No tests to run."), (NoTests, "Tests are skipped."),
        (Name, "{name} -- Time elapsed: {*}<<< "), (Name, "{name} Time elapsed: {*}<<< "),
    ]),
    runner("gradle", Test, &[
        (Failures, "{n} test{*} completed, {+} failed"), (NoTests, "> Task {*}:test NO-SOURCE"),
        (NoTests, "> No tests found for given includes"), (Name, "{name} FAILED{$}"),
        (PartPass, "> Task {*}:test{$}"), (PartPass, "> Task {*}:test UP-TO-DATE"), (PartPass, "> Task {*}:test FROM-CACHE"),
    ]),
    runner("dotnet", Test, &[
        (Failures, "Failed! {*}Failed: {+}"), (Pass, "Passed! "), (Fail, "Test Run Failed."), (PartPass, "Test Run Successful."),
        (Fault, "Test Run Aborted"), (Failures, "Test summary: total: {n}, failed: {+}"), (Pass, "Test summary: total: {+}, failed: 0"),
        (Fail, "Test run summary: Failed!"), (Pass, "Test run summary: Passed!"),
        (NoTests, "No test matches the given"), (NoTests, "No test is available"), (Name, "Failed {name} [{*}s]{$}"),
        // Its messages are translated, but in every language the count of failures comes first and that of passes second.
        (Failures, "{*}! {*}: {+}, {*}: {n}, {*}: {n}, {*}: {n}, {*}.dll"), (Pass, "{*}! {*}: 0, {*}: {+}, {*}: {n}, {*}: {n}, {*}.dll"),
        (Fail, "失败!"), (PartPass, "已通过!"),
    ]),
    runner("rspec mix crystal", Test, &[
        (Fault, "{n} example{*}{+} error{*} occurred outside"), (Failures, "{n} example{*}, {+} failure"), (NoTests, "0 examples, "),
        (Skips, "{+} example{*}, 0 failures, {+} pending"), (Skips, "{+} test{*}, 0 failures, {+} skipped"),
        (Pass, "{+} example{*}, 0 failures"), (Name, "rspec {*} # {name}"), (Failures, "{n} tests, {+} failure"),
        (Pass, "{+} test{*}, 0 failures"), (Failures, "{n} doctest{*}, {+} failure"), (Pass, "{+} doctest{*}, 0 failures"),
    ]),
    runner("rails rake ruby", Test, &[
        (Failures, "{n} runs, {*}{+} failures"), (Failures, "{n} runs, {*}{+} errors"), (NoTests, "0 runs, "),
        (Skips, "{+} runs, {*}0 errors, {+} skips"), (Pass, "{+} runs, {*}0 errors"),
    ]),
    runner("phpunit paratest pest artisan", Test, &[
        (Pass, "OK ({+} test"), (Pass, "OK, but "), (Failures, "Tests: {n}, Assertions: {n}, Errors: {+}, Failures: {+}"),
        (Failures, "Tests: {n}, Assertions: {n}, Errors: {+}"), (Failures, "Tests: {n}, Assertions: {n}, Failures: {+}"),
        (Pass, "Tests: {+}, Assertions: "), (Fail, "FAILURES!"), (Fail, "ERRORS!"), (NoTests, "No tests executed!"), (Name, "{n}) {name}"),
    ]),
    runner("ctest", Test, &[
        (Failures, "{n}% tests passed, {+} tests failed"), (Pass, "100% tests passed"), (NoTests, "No tests were found!!!"),
        (Fail, "Errors while running CTest"), (Fail, "The following tests FAILED:"), (Name, "{n} - {name} ("),
    ]),
    runner("rscript r", Test, &[
        (Fail, "{*}[ FAIL {+} | WARN "), (NoTests, "[ FAIL 0 | WARN {n} | SKIP {n} | PASS 0 ]"), (Pass, "{*}[ FAIL 0 | WARN {*}PASS {+} ]"),
    ]),
    runner("swift xcodebuild dart flutter sbt bazel zig meson", Test, &[
        (Fail, "Executed {n} test{*} with {+} failure"), (PartPass, "Executed {+} test{*} with 0 failures"), (Fail, "** TEST FAILED"),
        (Pass, "Test Suite 'All tests' passed"), (Fail, "Test Suite 'All tests' failed"),
        (Pass, "** TEST SUCCEEDED"), (Pass, "✔ Test run with {+} test"), (Fail, "✘ Test run with"), (Fail, "{*}: Some tests failed."),
        (Pass, "{*}: All tests passed!"), (Fail, "[ FAILED ] {+} test"), (PartPass, "[ PASSED ] {+} test"), (Pass, "All tests passed"),
        (Pass, "All {+} tests passed"), (Fail, "Executed {n} out of {*}{+} fail"), (Pass, "Executed {n} out of {*} pass"),
        (Fail, "{n} passed, {+} failed"), (Pass, "{+} passed, 0 failed"), (Fail, "Tests Passed: {n}, Failed: {+}"),
        (Pass, "Tests Passed: {+}, Failed: 0"),
        // How projects' own scripts sum up.
        (Pass, "Results: {*}{+} passed, 0 failed"), (Pass, "Result: {*}{+} passed, 0 failed"), (Pass, "{*} All tests passed"),
        (Pass, "{*}ALL TESTS PASSED"), (Pass, "{*}所有测试通过"), (Pass, "{*}测试全部通过"), (Pass, "{*}全部测试通过"),
    ]),
    runner("tsc vue-tsc tsgo", TypeCheck, &[
        (Missing, "error TS5023:"), (Missing, "error TS5057:"), (Missing, "error TS5058:"), (Missing, "tsc: The TypeScript Compiler"),
        (Pass, "{*}Found 0 errors. Watching"), (Fault, "{*}error TS{n}:"), (Fail, "Found {+} error{*} in the same file"), (Fail, "Found {+} error{*} in {*}:{n}{$}"),
    ]),
    runner("ty pyrefly", TypeCheck, &[(Fault, "error[{*}-{*}]: "), (Fault, "{*}:{n}:{n}: error[{*}-{*}] "), (Fail, "Found {+} diagnostic")]),
    runner("pylint", Lint, &[(Pass, "Your code has been rated at 10.00/10"), (Fail, "Your code has been rated at ")]),
    runner("mypy dmypy", TypeCheck, &[(Pass, "Success: no issues found"), (Fail, "Found {+} error{*} in {n} file"), (Fault, "{*}.py:{n}: error: ")]),
    runner("pyright basedpyright svelte-check", TypeCheck, &[
        (Fail, "{+} error{*}, {n} warning"), (Pass, "0 errors, {n} warning"), (Fail, "svelte-check found {+} error"), (Pass, "svelte-check found 0 errors"),
    ]),
    runner("eslint stylelint", Lint, &[
        (Fail, "✖ {n} problem{*}({+} error"), (PartPass, "✖ {n} problem{*}(0 errors"), (Fault, "{n}:{n} error "),
        (Fail, "ESLint found too many warnings"), (Missing, "Oops! Something went wrong"),
    ]),
    runner("ruff biome oxlint ty flake8", Lint, &[
        (Pass, "All checks passed!"), (Pass, "Found {n} error{*} fixed, 0 remaining)"), (Fail, "Found {+} error"), (Fail, "Found {n} warning{*} and {+} error"),
        (Fail, "× Some errors were emitted"), (Fail, "× Some warnings were emitted"), (Fault, "× Formatter would have"),
        (PartPass, "Checked {+} file{*} in {n}"), (Fault, "{*}.py:{n}:{n}: E{n}"), (Fault, "{*}.py:{n}:{n}: F{n}"),
    ]),
    runner("golangci-lint rubocop", Lint, &[
        (Pass, "0 issues."), (Fail, "{+} issues:"), (Pass, "{n} file{*} inspected, no offenses"), (Fail, "{n} file{*} inspected, {+} offense"),
    ]),
    runner("cargo go dotnet mvn gradle gcc g++ clang javac vite next", Build, &[
        (Fail, "error: could not compile"), (Fault, "error[E{n}]"), (PartPass, "Finished {*} target(s) in "), (Fault, "{*}.go:{n}:{n}: "),
        (Fault, "{*}: error CS{n}"), (Fault, "{*}: error MSB{n}"), (Fault, "{*}: error NU{n}"), (Fail, "Build FAILED"), (Fail, "Build failed"),
        (Pass, "Build succeeded"), (Fail, "{+} Error(s)"), (Pass, "0 Error(s)"), (Fail, "{+} Erro(s)"), (Pass, "0 Erro(s)"),
        (Fail, "Ошибок: {+}"), (Pass, "Ошибок: 0"), (Fail, "{+} 个错误"), (Pass, "0 个错误"), (Fault, "{*}:{n}: error: "),
        (Fault, "{*}:{n}: fatal error: "), (Fault, "collect2: error"), (Fail, "ninja: build stopped"), (Fault, "CMake Error"),
        (Fail, "error during build"), (PartPass, "✓ built in "), (Fail, "Failed to compile"), (Fail, "** BUILD FAILED"),
        (Pass, "** BUILD SUCCEEDED"), (Fail, "ERROR: failed to solve"), (Fail, "ERROR: failed to build"),
    ]),
    Runner { programs: "make npm pnpm yarn bun just mise task turbo mvn gradle", kind: None, lines: &[
        (Missing, "{*}: {name}: command not found"), (Missing, "{*}command not found: {name}"), (Missing, "{*}sh: {n}: {name}: not found"),
        (Missing, "{*}bash: {name}: No such file or directory"), (Missing, "{*}bash: {name}: Permission denied"),
        (Missing, "timeout: failed to run command"), (Missing, "{*}python{*}: No module named {name}"), (Missing, "{*}python{*}: can't open file"),
        (Missing, "{*}is not recognized as "), (Missing, "make: *** No rule to make target"), (Missing, "make: *** No targets specified"),
        (Missing, "npm {*} Missing script"), (Missing, "npm error enoent"), (Missing, "npm ERR! enoent"), (Missing, "npm error could not determine executable"),
        (Missing, "ERR_PNPM_NO_"), (Missing, "ERR_PNPM_RECURSIVE_RUN_NO_SCRIPT"), (Missing, "ERR_PNPM_{*}Command {*} not found"),
        (Missing, "No projects matched the filters"), (Missing, "error: Script not found"), (Missing, "error Command {*} not found"),
        (Missing, "error: could not find `Cargo.toml`"), (Missing, "error: no such command"), (Missing, "error: unrecognized subcommand"),
        (Missing, "error: unexpected argument"), (Missing, "error: package ID specification"), (Missing, "error: no test target named"),
        (Missing, "error: Failed to spawn"), (Missing, "error: Justfile does not contain"), (Missing, "mise ERROR no task"),
        (Missing, "go: cannot find main module"), (Missing, "go: go.mod file not found"), (Missing, "MSBUILD : error MSB1"),
        (Missing, "Cannot connect to the Docker daemon"), (Missing, "This is not the tsc command"),
        (Missing, "Error: unknown flag: "), (Missing, "error: unknown option "), (Missing, "flag provided but not defined: "),
        (Missing, "{*}: error: unrecognized arguments"), (Missing, "Invalid option '"), (Missing, "CACError: Unknown option"),
        (Missing, "ESLint couldn't find "), (Missing, "No files matching the pattern"), (Missing, "Invalid project directory provided"),
        (Missing, "pattern {*}: directory prefix {*} does not contain"), (Missing, "no Go files in "),
        (Missing, "pattern {*}: lstat "), (Missing, "stat {*}: directory not found"), (Missing, "Available destinations for the "), (Missing, "npm error No workspaces found"),
        (Missing, "Task '{*}' not found in "), (Missing, "Unable to locate a Java Runtime"), (Missing, "ERROR: JAVA_HOME is "),
        (Missing, "Exec format error"), (Missing, "node: bad option: "), (Missing, "xcode-select: error: "), (Missing, "xcodebuild: error: "), (Missing, "{*}: {name}: 未找到命令"),
        (Fail, "make: *** [{*}: {name}] Error {n}"), (Fail, "make{*}: *** {*}Error {n}"),
        (Fail, "npm error Lifecycle script `{name}`"), (Fail, "npm ERR! code ELIFECYCLE"), (Fail, "ELIFECYCLE "),
        (Fail, "ERR_PNPM_RECURSIVE_"), (Fail, "error Command failed with exit code"), (Fail, "error: script \"{name}\" exited with code"),
        (Fail, "error: Recipe {*} failed"), (Fail, "ERROR task failed"), (Fail, "task: Failed to run task"), (Fail, "ERROR run failed"),
        (Fail, "BUILD FAILURE"), (Fail, "BUILD FAILED"), (Fail, "Failed to execute goal"), (Fail, "{*}[Help 1] http"),
        (Pass, "BUILD SUCCESS"), (PartPass, "Tasks: {+} successful"),
    ]},
    runner("curl", Program, &[
        (Fault, "Traceback (most recent call last)"), (Fault, "thread '{*}panicked at"), (Fault, "panic: "), (Fault, "curl: ({n})"),
        (Fault, "Unhandled exception"), (Fault, "Exception in thread "), (Fault, "Node.js v{n}"), (Fault, "{*}Segmentation fault"),
        (Fault, "PHP Fatal error"), (Fault, "SyntaxError: "), (Fault, "ModuleNotFoundError: "), (Fault, "AssertionError"),
    ]),
];
