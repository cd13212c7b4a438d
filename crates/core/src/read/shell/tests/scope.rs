//! The finer points of what a run covers, and of the user's own commands.

use super::*;
use crate::model::settings::CustomRun;

#[test]
fn a_narrow_run_supersedes_what_it_picks() {
    let rule = |later: &str, earlier: &str| supersedes(&run(later), &run(earlier));
    check_pairs(
        rule,
        true,
        &[
            ("pytest -k add", "pytest -k add -x"),
            ("pytest -k 'add or mul'", "pytest -k add"),
            ("go test -run 'A|B'", "go test -run A"),
            ("pytest -k calc", "pytest tests/test_calc.py"),
            ("npm run test:jest", "jest"),
            ("eslint src", "eslint ."),
            ("pytest", "pytest /tmp/a.py"),
            ("rspec a_spec.rb", "rspec a_spec.rb:12"),
            ("cd apps/web && pnpm test", "pnpm --filter web test"),
            ("pytest", "make test"),
            ("cargo clippy", "cargo check"),
            ("./ci.sh", "ruff check"),
            ("make lint test", "make lint"),
            ("make unit", "make test"),
            ("jest", "vitest"),
            ("npm run test:unit", "npm run test:unit -- -t a"),
            ("cd /tmp/a && pytest -q", "cd /tmp/a && pytest"),
        ],
    );
    check_pairs(
        rule,
        false,
        &[
            ("pytest -k add", "pytest -k mul"),
            ("pytest -k add", "pytest -k ''"),
            ("pytest tests/e2e", "pytest"),
            ("pytest test_a.py", "pytest"),
            ("pytest a", "pytest"),
            ("pytest a/b", "pytest a"),
            ("pytest a/tests", "pytest b/c.py"),
            ("eslint a/src", "eslint b/c.js"),
            ("cargo test", "cargo clippy"),
            ("cargo test", "tsc"),
            ("make test", "make lint"),
            ("make test", "npm run build"),
            ("ruff check", "eslint ."),
            ("cargo build", "tsc"),
            ("make test", "tsc"),
            ("ruff check --fix a.py", "eslint ."),
            ("pytest --fix a.py", "pytest"),
            ("deno test", "deno lint"),
            ("make", "./app"),
            ("cd web && pytest", "pytest"),
            ("make lint", "tsc"),
        ],
    );
    let verifier = |command| Run::new(command, RunKind::Verifier, Outcome::Passed);
    assert!(supersedes(&verifier("a"), &verifier("b")));
    assert!(supersedes(&run("./app"), &run("./app")));
}

#[test]
fn options_narrow_a_check_widen_it_or_do_neither() {
    let rule = |line: &str, check: &str| runs_in_full(&run(line), check);
    check_pairs(
        rule,
        true,
        &[
            ("cargo test -F a", "cargo test --features a"),
            ("cargo nextest run", "cargo test"),
            ("make test V=1", "make test"),
            ("make -j test", "make test"),
            ("make -j 4 test", "make test"),
            ("pytest --cov -q", "pytest"),
            ("pytest -p no:cache", "pytest"),
            ("yarn test", "npm test"),
            ("bun test", "bun test --bail"),
            ("make test -l 4", "make test"),
            ("pytest -k a", "pytest -k=a"),
            ("dotnet test a/A.csproj", "cd a && dotnet test"),
            (
                "cargo test --manifest-path a/Cargo.toml",
                "cd a && cargo test",
            ),
            ("harness check", "harness check --json"),
            ("pytest", "pytest src"),
            ("pytest -q", "pytest | tail"),
            ("jest -maxWorkers", "jest"),
            ("cargo +nightly test", "cargo test"),
            ("go test ./...", "go test ./a"),
            ("pytest", "pytest a/b.py"),
            ("cargo test --features a", "cargo test"),
        ],
    );
    check_pairs(
        rule,
        false,
        &[
            ("cargo test --features a", "cargo test --features b"),
            ("make test TEST=a", "make test"),
            ("make test T=a/b.py", "make test"),
            ("pytest -mslow", "pytest"),
            ("pytest -k a", "pytest -k b"),
            ("pytest --cov -k a", "pytest"),
            ("make -C a test", "make test"),
            ("make test", "make -C a test"),
            ("bun test", "bun build"),
            ("pnpm --filter a exec jest", "jest"),
            ("bash a/lint.sh", "bash a/test.sh"),
            ("cargo build", "cargo test"),
            ("pytest", "cd a"),
            ("pytest V", "pytest"),
            ("cd a && pytest", "pytest"),
            ("go test .", "go test ./a"),
            ("jest", "vitest"),
            ("bun test", "npm test"),
            ("cargo test", "cargo test --features a"),
            ("pytest --cov -x a.py", "pytest"),
        ],
    );
}

#[test]
fn the_users_commands_are_found_behind_wrappers_and_interpreters() {
    let own = |command: &str| CustomRun {
        command: Some(command.into()),
        tool: None,
        kind: RunKind::Test,
    };
    let check = |name: &str, run: &str| Check {
        name: name.into(),
        run: run.into(),
        ..Check::default()
    };
    let settings = Settings {
        runs: vec![own("tools/rig.py all"), own("probe")],
        checks: vec![
            Check {
                also: vec!["./quick.sh".into()],
                ..check("tests", "./go.sh all")
            },
            check("build", "pytest"),
            check("format", "cd web && gofmt -l . | sort"),
        ],
        ..Settings::default()
    };
    let read = |line| {
        describe(&bash(line, Ending::Cut), &settings, |run| {
            format!("{:?}", run.kind)
        })
    };
    for line in [
        "python tools/rig.py all -v",
        "uv run probe",
        "./quick.sh",
        "pytest",
    ] {
        assert_eq!(read(line), "Test", "{line}");
    }
    for line in [
        "python probe",
        "./go.sh some",
        "tools/rig.py some all",
        "./all/tools/rig.py",
    ] {
        assert_eq!(read(line), "Program, Script", "{line}");
    }
    for line in ["cat tools/rig.py all", "gofmt -l .", "cd web && sort"] {
        assert_eq!(read(line), "", "{line}");
    }
    assert_eq!(read("cd web && gofmt -l ."), "Lint");
}

#[test]
fn a_script_is_known_by_its_folder_too() {
    let run = |command: &str| Run::new(command, RunKind::Test, Outcome::Passed);
    assert!(runs_in_full(&run("./api/test.sh"), "sh api/test.sh"));
    assert!(!runs_in_full(&run("sh api/test.sh"), "sh web/test.sh"));
    assert!(!supersedes(&run("sh api/test.sh"), &run("sh web/test.sh")));
}
