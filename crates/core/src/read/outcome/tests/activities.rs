use super::{FAILED, OK};
use crate::model::activity::Activity;
use crate::model::call::{Action, Call, Ending, Status};
use crate::model::run::Run;
use crate::model::settings::Settings;
use crate::read::effect::tests::{ROOT, bash, call, finished};
use crate::read::effect::{CallEffect, effects, effects_and_activities};

const ANY_DEED: &str = "Commit Unknown, Push Unknown, Rebase Unknown, Merge Unknown";

fn activities(call: &Call) -> String {
    let mut words = Vec::new();
    for effect in effects_and_activities(call, ROOT, &Settings::default()) {
        match effect {
            CallEffect::Activity(Activity::Git(deed, outcome)) => {
                words.push(format!("{deed:?} {outcome:?}"))
            }
            CallEffect::Activity(other) => words.push(format!("{other:?}")),
            _ => {}
        }
    }
    words.join(", ")
}

/// Each case is a line, how it ended, what it printed, and its activities.
#[track_caller]
fn check(cases: &[(&str, Status, &str, &str)]) {
    let mut wrong = Vec::new();
    for (line, status, output, wanted) in cases {
        let got = activities(&bash(line, finished(*status, output)));
        if got != *wanted {
            wrong.push(format!("{line}: wanted `{wanted}`, got `{got}`"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn check_tool(name: &str, answer: &str, wanted: &str) {
    let action = Action::Tool {
        name: name.to_owned(),
        input: "{}".to_owned(),
    };
    assert_eq!(
        activities(&call(action, finished(OK, answer))),
        wanted,
        "{name}"
    );
}

fn last_run(line: &str, status: Status, output: &str) -> Run {
    let effects = effects(
        &bash(line, finished(status, output)),
        ROOT,
        &Settings::default(),
    );
    let run = effects.into_iter().rev().find_map(|effect| match effect {
        CallEffect::Run(run) => Some(run),
        _ => None,
    });
    run.unwrap()
}

#[test]
fn a_deed_has_the_outcome_that_the_status_or_the_output_shows() {
    check(&[
        ("git commit -m 'push --help'", OK, "", "Commit Passed"),
        ("git -C sub push", FAILED, "", "Push Failed"),
        (
            "git push 2>&1 | tail -1",
            OK,
            "error: failed to push some refs",
            "Push Failed",
        ),
        (
            "git push 2>&1 | tail -1",
            OK,
            "1a2b3c4..5d6e7f8  main -> main",
            "Push Passed",
        ),
        ("git push 2>&1 | tail -1", OK, "", "Push Unknown"),
        (
            "git commit -am x; ls",
            OK,
            "nothing to commit, working tree clean",
            "NothingToCommit, Commit Failed",
        ),
        (
            "git commit -qam x; git status",
            OK,
            "nothing to commit",
            "Commit Unknown",
        ),
        (
            "git commit -am x && git push",
            FAILED,
            "[main 1a2b3c4] x\n! [rejected]",
            "Commit Passed, Push Failed",
        ),
        (
            "pytest && git commit -am x",
            FAILED,
            "1 failed in 0.1s",
            "Commit Failed",
        ),
        (
            "git push || git push -u origin x",
            OK,
            "",
            "Push Unknown, Push Unknown",
        ),
        (
            "git rebase main | tail",
            OK,
            "CONFLICT (content): a.py",
            "Rebase Failed",
        ),
        ("git merge topic", OK, "", "Merge Passed"),
        ("gh pr create --fill", OK, "", "Push Passed"),
        (
            "gh pr create --fill",
            FAILED,
            "GraphQL: it exists",
            "Push Unknown",
        ),
        (
            "gh pr merge 7 --squash",
            OK,
            "",
            "Push Unknown, Merge Passed",
        ),
        (
            "gh pr merge 7 --auto",
            OK,
            "",
            "Push Unknown, Merge Unknown",
        ),
        ("jj git push", OK, "", "Push Passed"),
        ("gt create -m x", OK, "", "Commit Passed"),
        ("glab mr merge 3", OK, "", "Merge Passed"),
    ]);
    assert_eq!(
        activities(&bash("git push", Ending::Refused)),
        "Push Failed"
    );
    assert_eq!(activities(&bash("git push", Ending::Cut)), "Push Unknown");
}

#[test]
fn a_script_or_an_alias_may_ship() {
    check(&[
        ("make release", OK, "", ANY_DEED),
        ("./scripts/deploy.sh prod", OK, "", ANY_DEED),
        ("git acp 'a message'", OK, "", ANY_DEED),
        ("gh api -X PUT repos/a/b/pulls/1/merge", OK, "", ANY_DEED),
        ("./finish.sh", OK, "[main 1a2b3c4] x", "Commit Unknown"),
    ]);
    check_tool("mcp__git__git_commit", "", "Commit Unknown");
    check_tool(
        "mcp__github__push_files",
        "",
        "Commit Unknown, Push Unknown",
    );
}

#[test]
fn what_only_looks_or_tests_ships_nothing() {
    for line in [
        "npm test",
        "cargo build --release",
        "gh pr view 7",
        "gh api repos/a/b/pulls/7/comments",
        "git log --grep push",
        "git stash push",
        "git push --dry-run",
        "git rebase --abort",
        "grep -r 'git push' docs",
        "python app.py",
    ] {
        check(&[(line, OK, "", "")]);
    }
    for name in [
        "TodoWrite",
        "Skill",
        "mcp__git__git_log",
        "mcp__github__add_issue_comment",
    ] {
        check_tool(name, "", "");
    }
}

#[test]
fn set_up_hearsay_and_unseen_work_are_told_apart() {
    check(&[
        ("pip install -e .", OK, "", "SetUp"),
        ("docker compose up -d db", OK, "", "SetUp"),
        ("export TZ=UTC", OK, "", "SetUp"),
        ("python manage.py migrate", OK, "", "SetUp"),
        ("rm -rf .pytest_cache", OK, "", "SetUp"),
        (
            "rm notes.md; pytest tests/db; grep install README.md",
            OK,
            "",
            "",
        ),
        (
            "gh pr view --json statusCheckRollup",
            OK,
            r#"{"state":"SUCCESS"}"#,
            "Hearsay",
        ),
        ("gh run view 7 --log", OK, "", "Hearsay"),
        ("tail ci/last.log", OK, "9 passed in 0.2s", "Hearsay"),
        ("tail server.log", OK, "listening", ""),
        ("pytest > t.log; tail t.log", OK, "9 passed in 0.2s", ""),
    ]);
    check_tool("mcp__github__get_pull_request_status", "", "Hearsay");
    check_tool("mcp__box__execute_code", "", "Delegated");
    check_tool("mcp__db__execute_sql", "", "");
}

#[test]
fn passes_are_counted_from_every_summary_in_sight() {
    let crates = "test result: ok. 3 passed; 0 failed\n\n\n\ntest result: ok. 4 passed; 0 failed";
    let cases = [
        ("cargo test 2>&1 | grep 'test result'", crates, Some(7)),
        (
            "npm test | tail -4",
            "Test Suites: 2 passed, 2 total\nTests: 9 passed, 9 total",
            Some(9),
        ),
        (
            "npx vitest run",
            "Test Files 2 passed (2)\nTests 1 failed | 8 passed (9)",
            Some(8),
        ),
        (
            "python -m unittest 2>&1 | tail -3",
            "Ran 5 tests in 0.1s\n\nOK",
            Some(5),
        ),
        (
            "python -m unittest | tail",
            "Ran 5 tests in 0.1s\n\nFAILED (failures=2)",
            Some(3),
        ),
        ("rspec | tail", "6 examples, 0 failures", Some(6)),
        ("node --test", "# tests 4\n# pass 4\n# fail 0", Some(4)),
        (
            "go test -v",
            "--- PASS: TestA (0.00s)\nok shop 0.1s",
            Some(1),
        ),
        ("go test ./...", "ok shop 0.1s", None),
        (
            "pytest a; pytest b",
            "2 passed in 0.1s\n..\n..\n3 passed in 0.1s",
            Some(3),
        ),
    ];
    for (line, output, passed) in cases {
        assert_eq!(last_run(line, OK, output).passed, passed, "{line}");
    }
}

#[test]
fn tests_are_named_only_if_all_of_them_are() {
    let named = "t.py::A::test_a[1] PASSED [ 50%]\nt.py::test_b PASSED [100%]\n";
    let tests = last_run("pytest -v", OK, &format!("{named}2 passed in 0.1s")).tests;
    assert_eq!(tests, ["test_a", "test_b"]);
    assert!(
        last_run("pytest -v", OK, &format!("{named}3 passed in 0.1s"))
            .tests
            .is_empty()
    );
}

#[test]
fn a_task_includes_the_checks_that_it_shows() {
    use crate::model::run::RunKind::{Lint, TypeCheck};
    let output = "> tsc && eslint . && jest\nTests: 1 passed, 1 total";
    assert_eq!(last_run("npm test", OK, output).includes, [TypeCheck, Lint]);
    assert_eq!(
        last_run("make test", OK, "ruff check .\n1 passed in 0.1s").includes,
        [Lint]
    );
    assert_eq!(
        last_run("npm run lint; npm test", OK, "> eslint .\n> jest").includes,
        []
    );
}

#[test]
fn a_run_has_its_exit_status_and_its_variables() {
    assert_eq!(
        last_run("./app -x", Status::Failure(Some(2)), "").exit,
        Some(2)
    );
    assert_eq!(
        last_run("./app -x; echo \"exit $?\"", OK, "exit 3").exit,
        Some(3)
    );
    let run = last_run(
        "export TZ=UTC; A=1 true; DB_PASSWORD=hunter2x env B=2 pytest",
        OK,
        "",
    );
    assert_eq!(run.variables, "TZ=UTC DB_PASSWORD=*** B=2");
}

#[test]
fn a_commit_with_nothing_to_commit_is_told_from_one_that_was_refused() {
    check(&[
        (
            "git commit -m x",
            FAILED,
            "nothing to commit, working tree clean",
            "NothingToCommit, Commit Failed",
        ),
        (
            "git commit -m x",
            FAILED,
            "Aborting commit",
            "Commit Failed",
        ),
    ]);
}

#[test]
fn a_script_behind_a_shell_function_may_do_any_deed() {
    check(&[
        ("t() { node tools.cjs \"$@\"; }; t save", OK, "", ANY_DEED),
        ("k() { kubectl get \"$@\"; }; k pods", OK, "", ""),
    ]);
}

#[test]
fn the_end_of_cargos_output_does_not_count_all_its_tests() {
    let end = "running 2 tests\ntest result: ok. 2 passed; 0 failed";
    assert_eq!(last_run("cargo test | tail -2", OK, end).passed, None);
    assert_eq!(last_run("cargo test | tail -40", OK, end).passed, Some(2));
}

#[test]
fn dotnet_tells_its_result_in_the_users_language() {
    use crate::model::run::Outcome::{Failed, Passed};
    let outcome = |output| last_run("dotnet test | tail -20", OK, output).outcome;
    assert_eq!(outcome("Der Testlauf war erfolgreich."), Passed);
    assert_eq!(outcome("Fehler beim Testlauf."), Failed);
    assert_eq!(outcome("Pronto \"a.csproj\" (VSTest destino(s))."), Passed);
    assert_eq!(
        outcome("Pronto \"a.csproj\" (VSTest destino(s)) -- FALHA."),
        Failed
    );
}

#[test]
fn a_selection_of_tests_does_not_fail_by_the_whole_suites_coverage() {
    use crate::model::run::Outcome::{Failed, Passed};
    let short = "FAIL Required test coverage of 80% not reached. Total coverage: 12%";
    let outcome = |line, summary| last_run(line, FAILED, &format!("{short}\n{summary}")).outcome;
    assert_eq!(
        outcome("pytest test_a.py test_b.py", "3 passed in 0.1s"),
        Passed
    );
    assert_eq!(
        outcome("pytest test_a.py tests", "3 passed in 0.1s"),
        Failed
    );
    assert_eq!(
        outcome("pytest tests/test_a.py", "3 passed in 0.1s"),
        Passed
    );
    assert_eq!(outcome("pytest", "3 passed in 0.1s"), Failed);
    assert_eq!(
        outcome("pytest tests/test_a.py", "1 failed, 2 passed in 0.1s"),
        Failed
    );
}
