mod commands;
mod scope;
mod syntax;

use proptest::prelude::*;

use super::*;
use crate::model::call::{Action, Call, Ending, Status};
use crate::model::run::{Outcome, Run};
use crate::model::settings::Check;
use crate::read::effect::tests::{ROOT, bash, call, describe, finished, verdict};

fn shown(run: &Run) -> String {
    let dir = if run.dir.is_empty() {
        String::new()
    } else {
        format!(" in {}", run.dir)
    };
    format!("{:?} `{}`{dir}", run.kind, run.command)
}

/// Each case is a line and its effects. All that differ are reported.
#[track_caller]
fn check_calls(call: impl Fn(&str) -> Call, run: fn(&Run) -> String, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(line, wanted)| {
        (
            line,
            *wanted,
            describe(&call(line), &Settings::default(), run),
        )
    });
    let wrong: Vec<_> = results.filter(|(_, wanted, got)| wanted != got).collect();
    assert!(wrong.is_empty(), "line, wanted, got: {wrong:#?}");
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    check_calls(|line| bash(line, Ending::Cut), shown, cases);
}

#[track_caller]
fn check_all(expected: &str, lines: &[&str]) {
    let cases: Vec<_> = lines.iter().map(|line| (*line, expected)).collect();
    check_calls(
        |line| bash(line, Ending::Cut),
        |run| format!("{:?}", run.kind),
        &cases,
    );
}

#[test]
fn programs_are_known_by_kind() {
    check_all(
        "Test",
        &[
            "python3.12 -m pytest -q",
            ".venv/bin/pytest",
            "uv run --with x pytest",
            "cargo +nightly nextest run",
            "npm t",
            "pnpm --filter web test",
            "yarn workspace web jest",
            "bun test",
            "bun run test:unit",
            "node --test",
            "make -C a check",
            "./gradlew :app:testDebugUnitTest",
            "mvn -q verify",
            "mise run test:ci",
            "just test",
            "bundle exec rspec",
            "deno task test",
            "php artisan test",
            "python manage.py test",
            "docker compose exec -T web pytest",
            "ssh -p 2 host 'cd /srv && go test'",
            "bash scripts/run_tests.sh",
            "python test_calc.py",
            "coverage run -m pytest",
            "mise exec node@22 -- npx vitest run",
            "bin/rails test",
            "nx run web:test",
            "cargo xtask test",
        ],
    );
    check_all(
        "Build",
        &[
            "go test -c",
            "mvn package -DskipTests",
            "make",
            "python -m py_compile a.py",
            "bash -n a.sh",
            "docker build .",
            "./gradlew installDebug",
        ],
    );
    check_all(
        "TypeCheck",
        &[
            "pnpm exec tsc --noEmit",
            "npm run type-check",
            "cargo check",
            "bun tsc",
            "poetry run mypy .",
        ],
    );
    check_all(
        "Lint",
        &[
            "ruff check .",
            "go vet ./...",
            "npm run lint",
            "harness check",
            "pnpm biome check .",
        ],
    );
    check_all(
        "Request",
        &[
            "curl -s localhost:3000/health | jq .",
            "gh run watch 7",
            "gh pr checks --watch",
        ],
    );
    check_all(
        "Program",
        &[
            "jq empty a.json",
            "python3 -m json.tool a.json",
            "systemctl restart app",
        ],
    );
    check_all(
        "Program, Script",
        &["uv run tool --help", "node /h/.claude/skills/browser/go.js"],
    );
    check_all(
        "Sketch",
        &[
            "jq -n '{a: 1}' | jq .",
            "echo v1.2 | sed s/v//",
            "awk '{print $1}' <<< 'a b'",
        ],
    );
    check_all(
        "",
        &[
            "jq . a.json",
            "echo \"$PATH\" | sed s/a/b/",
            "echo a | grep a",
            "sort -n a",
        ],
    );
    check_all(
        "",
        &[
            "eval \"$(pyenv init -)\"",
            "uv run tool --version",
            "gem contents rack",
            "xcrun simctl list",
        ],
    );
    check_all("Test", &["eval pytest"]);
    check_all(
        "Script",
        &[
            "node .claude/planner/bin/tools.js done",
            "/h/.claude-work/bin/note",
        ],
    );
    check_all(
        "Program, Script",
        &[
            ".claude/hooks/guard.sh",
            "python .claude/skills/a/a.py",
            "/h/.claude/worktrees/a/bin/app",
        ],
    );
    check_all("Written a.json", &["jq -n '{a: 1}' > a.json"]);
    check_all(
        "Script",
        &["node /h/.claude/plugins/plan/state.js", "npm run bump"],
    );
    check_all(
        "Written a.json, Program, Script",
        &["python -c 'import calc; open(\"a.json\", \"w\")'"],
    );
    check_all(
        "Written a.json, Script",
        &["python -c 'import json; open(\"a.json\", \"w\")'"],
    );
    check_all(
        "Program",
        &[
            "python3 -c 'import calc; print(calc.add(1, 2))'",
            "node -e \"require('./a')\"",
        ],
    );
    check_all(
        "Program, Script",
        &[
            "python tools/patch.py",
            "./test-data",
            "cargo run -- --help",
            "npm start",
            "python fix_tests.py",
        ],
    );
}

#[test]
fn reading_installing_and_talking_are_nothing() {
    check_all(
        "",
        &[
            "ls -l && cat calc.py && git diff",
            "grep -E 'def add|pytest' calc.py",
            "echo 'pytest; rm a.py' # && make",
            "gh pr view",
            "pytest --version",
            "cargo test --help",
            "pytest --collect-only",
            "npm ci",
            "python -m pip install -r r.txt",
            "uv sync",
            "command -v pytest",
            "harness status",
            "sed -n 1,9p a.py",
            "cat a.json | python3 -c 'import json,sys; json.load(sys.stdin)'",
            "python3 -c 'print(1)'",
            "cargo fmt --check",
            "npm run format:check",
            "git commit -m \"$(cat <<'E'\nit's (pytest\nE\n)\"",
            "find . -name '*.py' -exec grep -l x {} +",
            "f() { pytest; }",
            "git stash list",
            "git restore --staged a.py",
            "echo x > /tmp/a.py",
            "cd /tmp && rm a.py",
            "ssh host 'rm a.py'",
            "cp a.py $(mktemp -d)/",
            "docker compose logs",
            "make -n test",
            "jq .name a.json",
            "cat a | python3 -m json.tool",
            "gh run list",
            "systemctl status app",
            "gt submit",
            "tool --help",
            "echo $((1 << 2))",
            "git commit -m -n",
            "git push -n",
            "perl -Mstrict -ne print a",
            "source .venv/bin/activate",
            ". ./env.sh",
        ],
    );
}

#[test]
fn unnamed_writes_are_marked() {
    check_all(
        "Formatter",
        &[
            "cargo fmt",
            "npx prettier --write .",
            "gofmt -w .",
            "make fmt",
            "ruff format",
        ],
    );
    check_all(
        "VersionControl",
        &[
            "git checkout main",
            "git pull --rebase",
            "git stash pop",
            "git checkout -b fix/a.py origin/main",
        ],
    );
    check_all("", &["git checkout -b fix/a.py", "git switch -c topic"]);
    check_all(
        "Script",
        &[
            "go generate ./...",
            "git apply a.patch",
            "grep -l a . | xargs sed -i s/a/b/",
            "echo x > $OUT",
            "npm i left",
        ],
    );
    check_all("Lint, Script", &["eslint --fix .", "npm run lint:fix"]);
    check_all(
        "Bypass",
        &[
            "git commit --no-verify -m x",
            "git commit -anm x",
            "HUSKY=0 git push",
            "git -c core.hooksPath=/dev/null commit",
        ],
    );
}

#[test]
fn writes_are_named() {
    check_all(
        "Written a.py",
        &[
            "sed -i 's/a/b/' a.py",
            "sed -i '' -e s/a/b/ -e s/c/d/ a.py",
            "sed -Ei.bak s/a/b/ a.py",
            "perl -0pi -e s/a/b/ a.py",
            "ls; > a.py",
            "echo x | tee -a a.py",
            "cat > a.py <<'E'\npytest\nE",
            "cat <<-E >>a.py\n\t$(\n\tE\nls",
            "F=a; echo x > \"$F.py\"",
            "cp /tmp/a.py .",
            "(cd b); echo x > ~/app/a.py",
            "sudo sh -c 'echo x > a.py'",
            "{ echo a; echo b; } > a.py",
            "cd b; cd -; cp b.py a.py",
        ],
    );
    check_all(
        "Written a.py, Script",
        &[
            "python3 - <<'E'\nimport re\np = 'a.py'\ns = open(p).read()\nopen(p, 'w').write(s)\nE",
            "python -c \"from pathlib import Path; Path('a.py').write_text('x')\"",
            "node -e \"require('fs').writeFileSync('a.py', 'x')\"",
            "ruby -e 'File.write(\"a.py\", 1)'",
            "python3 <<E\nfor f in ['a.py']:\n  s = open(f).read()\n  open(f, 'w').write(s)\nE",
            "git apply <<E\n--- a/a.py\n+++ b/a.py\nE",
        ],
    );
    check(&[
        ("git mv a.py b/", "Deleted a.py, Written b/a.py"),
        ("rm -f a.{c,h}", "Deleted a.c, Deleted a.h"),
        ("git checkout -- a.py", "Restored a.py"),
        (
            "for f in a b; do sed -i s/x/y/ $f.py; done",
            "Written a.py, Written b.py",
        ),
        (
            "find src -name '*.py' -exec sed -i s/a/b/ {} \\;",
            "Written src/**/*.py, Script",
        ),
        ("./gen > a.py", "Program `./gen`, Written a.py, Script"),
    ]);
}

#[test]
fn runs_come_in_order_with_their_folder() {
    check(&[
        (
            "cd docs && cd .. && LC_ALL=C timeout 60 make test 2>&1 | tail -5",
            "Test `make test`",
        ),
        (
            "sed -i s/a/b/ a.py && uv run pytest -k 'a or b'",
            "Written a.py, Test `uv run pytest -k 'a or b'`",
        ),
        (
            "(cd web && npm test); make",
            "Test `npm test` in web, Build `make`",
        ),
        (
            "if ! out=$(pytest); then rm a.py; fi",
            "Test `pytest`, Deleted a.py",
        ),
        ("t() { pytest $1; }; t a.py", "Test `pytest a.py`"),
        ("pytest \\\n  -q >/dev/null a.py", "Test `pytest -q a.py`"),
    ]);
}

#[test]
fn a_folder_given_after_the_call_is_traced_back() {
    let check = |folder: &str, line, expected| {
        let call = Call {
            cwd: Cwd::After(format!("{ROOT}{folder}")),
            ..bash(line, Ending::Cut)
        };
        assert_eq!(describe(&call, &Settings::default(), shown), expected);
    };
    check(
        "/web",
        "rm a.js; cd web && npm test",
        "Deleted a.js, Test `npm test` in web",
    );
    check("/web", "npm test", "Test `npm test` in web");
    check("", "cd .. && pytest", "Test `pytest`");
    check("", "cd ../other && rm a.py", "");
}

#[test]
fn powershell_is_read_too() {
    let shell = |line: &str| {
        call(
            Action::Shell {
                command: line.to_owned(),
                dialect: Dialect::PowerShell,
            },
            Ending::Cut,
        )
    };
    check_calls(
        shell,
        shown,
        &[
            (
                r"Set-Location web; npm.cmd test 2>&1 | Select-Object -Last 5",
                "Test `npm.cmd test` in web",
            ),
            (r"& '.\tools\gen.ps1'", "Program `./tools/gen.ps1`, Script"),
            (
                r"(Get-Content src\a.cs) -replace 'a','b' | Set-Content -Encoding utf8 src\a.cs",
                "Written src/a.cs",
            ),
            (
                "$f = 'a.cs'; @'\ndotnet test\n'@ | Out-File -FilePath $f",
                "Written a.cs",
            ),
            (
                r"Move-Item -Path a.cs -Destination b.cs; Remove-Item c.cs -Force",
                "Deleted a.cs, Written b.cs, Deleted c.cs",
            ),
            (
                r"Get-ChildItem | Where-Object { $_.Name -like 'pytest' } > $null",
                "",
            ),
        ],
    );
}

#[test]
fn a_configured_check_is_a_run_whatever_its_program() {
    let check = |name: &str, run: &str| Check {
        name: name.into(),
        run: run.into(),
        ..Check::default()
    };
    let checks = vec![
        check("tests", "./go.sh all"),
        check("format", "cargo fmt --check"),
    ];
    let settings = Settings {
        checks,
        ..Settings::default()
    };
    let read = |line| {
        describe(
            &bash(line, finished(Status::Success, "")),
            &settings,
            verdict,
        )
    };
    assert_eq!(read("./go.sh all"), "Test Passed");
    assert_eq!(read("cargo fmt --check"), "Lint Passed");
    assert_eq!(read("cargo fmt"), "Formatter");
}

/// The one run of a line.
fn run(line: &str) -> Run {
    let plan = plan(
        line,
        Dialect::Posix,
        &Cwd::Before(ROOT.to_owned()),
        ROOT,
        &Settings::default(),
    );
    let step = plan
        .steps
        .into_iter()
        .find(|step| step.behavior.run.is_some())
        .unwrap();
    Run {
        dir: step.dir,
        ..Run::new(step.command, step.behavior.run.unwrap(), Outcome::Passed)
    }
}

#[track_caller]
fn check_pairs(rule: fn(&str, &str) -> bool, expected: bool, pairs: &[(&str, &str)]) {
    let wrong: Vec<_> = pairs
        .iter()
        .filter(|(first, second)| rule(first, second) != expected)
        .collect();
    assert!(wrong.is_empty(), "not {expected}: {wrong:#?}");
}

#[test]
fn the_same_or_a_wider_check_supersedes() {
    let rule = |later: &str, earlier: &str| supersedes(&run(later), &run(earlier));
    check_pairs(
        rule,
        true,
        &[
            ("make test", "pytest tests/a.py"),
            ("pytest -q", "python -m unittest"),
            ("pytest tests/a.py", "pytest tests/a.py::test_b"),
            ("go test ./...", "go test ./a -run TestB"),
            ("go test ./a -run TestB", "go test -v ./a/ -run TestB_c"),
            ("cargo test", "cargo build"),
            ("npm test", "cd web && npm run test:unit"),
            ("npm run test:ci", "npm test"),
            ("npm run build", "npx tsc"),
            ("pytest tests", "pytest"),
            ("pnpm --filter web test", "cd apps/web && pnpm test"),
            ("make check", "ruff check"),
            ("harness check", "npm run lint"),
            ("npm run lint:fix", "npm run lint"),
            ("npx tsc --noEmit", "npx tsc -p tsconfig.app.json"),
            ("eslint --fix a.js", "eslint a.js b.js"),
        ],
    );
    check_pairs(
        rule,
        false,
        &[
            ("pytest -k add", "pytest"),
            ("pytest tests/a.py", "pytest tests"),
            ("cargo build", "cargo test"),
            ("cargo test add", "cargo test"),
            ("npm run test:unit", "npm run test:e2e"),
            ("cd web && npm test", "cd api && npm test"),
            ("cargo test", "pytest"),
            ("go test", "go test ./..."),
            ("npm test", "npm run lint"),
            ("ruff check", "mypy ."),
            ("eslint a.js", "eslint a.js b.js"),
            ("eslint --fix c.js", "eslint a.js"),
        ],
    );
}

#[test]
fn only_the_whole_check_is_run_in_full() {
    let rule = |line: &str, check: &str| runs_in_full(&run(line), check);
    check_pairs(
        rule,
        true,
        &[
            (
                "python -m unittest discover -v 2>&1 | tail -4",
                "python3 -m unittest",
            ),
            ("uv run python -m pytest -x -n 4 --tb short", "pytest"),
            ("npm run test -- --run", "npm test"),
            ("npm --prefix web test", "cd web && npm test"),
            ("cargo test --workspace", "cargo test"),
            ("go test -race -count=1 ./...", "go test ./..."),
            ("make lint test", "make test"),
            ("bash ci.sh", "./ci.sh"),
            ("pytest", "pytest tests/"),
            ("cargo clippy --all-targets -- -D warnings", "cargo clippy"),
            ("./gradlew test --console plain", "gradle test"),
        ],
    );
    check_pairs(
        rule,
        false,
        &[
            ("python3 -m unittest discover -k mul", "python3 -m unittest"),
            ("python3 -m unittest test_calc", "python3 -m unittest"),
            ("pytest tests/a.py", "pytest"),
            ("cargo test -p a", "cargo test"),
            ("cargo test --lib", "cargo test"),
            ("npm test", "cd web && npm test"),
            ("cd web && npm test", "npm test"),
            ("cargo test", "cargo test --workspace"),
            ("go test ./a/...", "go test ./..."),
            ("npm run test:unit", "npm test"),
            ("npm test -- a.test.js", "npm test"),
            ("pytest", "ruff check && pytest"),
            ("pytest -kadd", "pytest"),
            ("cd /tmp/b && pytest", "pytest"),
        ],
    );
    let check = crate::model::settings::Check {
        run: "ruff check && pytest".to_owned(),
        ..Default::default()
    };
    let matcher = CheckMatcher::default();
    assert!(matcher.are_runs_of(&[&run("pytest"), &run("ruff check .")], &check));
    assert!(!matcher.is_run_of(&run("pytest"), &check));
}

#[test]
fn huge_and_deep_lines_are_given_up() {
    let deep = format!("{}pytest{}", "( ".repeat(500), " )".repeat(500));
    check_all(
        "Script",
        &[
            &deep,
            &"x ".repeat(40_000).replace("x ", "'x' "),
            "f() { f; f; }; f",
        ],
    );
    check_all(
        "Script",
        &[
            &"case a in a) ".repeat(2000),
            &format!("[[ {}a ]]", "! ".repeat(9000)),
            "a 99999999999>b",
            "a ~+99999999999999999999$b",
        ],
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_line_panics(line in r#"(pytest|sed -i|python -c|echo|exit|cd|open\(|<<E|\$\(|\$\?|\$\{|&&|[ ;|&<>(){}'"`\\\nяE*]| ){0,24}"#) {
        for dialect in [Dialect::Posix, Dialect::PowerShell] {
            let call = call(Action::Shell { command: line.clone(), dialect }, finished(Status::Success, &line));
            prop_assert!(!describe(&call, &Settings::default(), verdict).contains("Written /"));
        }
    }
}
