//! The checks that `init` finds in a project.

use crate::support::Project;

const CARGO: [(&str, &str); 2] = [("Cargo.toml", ""), ("src/lib.rs", "#[test] fn a() {}")];
const UNITTEST: &str = "class T(unittest.TestCase): pass";
const VITEST: (&str, &str) = (
    "package.json",
    r#"{"scripts": {"test": "vitest run", "lint": "eslint ."}}"#,
);

/// Each check is its `run` and its `also` with ` = ` between them, and is in brackets if it is not
/// required.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let project = Project::bare();
    for (path, content) in files {
        project.write(path, content);
    }
    let spell = |check: &serde_json::Value| {
        let commands = [&check["run"]]
            .into_iter()
            .chain(check["also"].as_array().unwrap());
        let line = commands
            .map(|command| command.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" = ");
        if check["required"] == true {
            line
        } else {
            format!("({line})")
        }
    };
    let report = project.harness(&["init", "--json"]).json();
    let python = if cfg!(windows) { "python" } else { "python3" };
    let expected: Vec<String> = expected
        .iter()
        .map(|line| line.replace("python3", python))
        .collect();
    assert_eq!(
        report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .map(spell)
            .collect::<Vec<_>>(),
        expected
    );
    project
        .read(".claude/harness.toml")
        .parse::<toml::Table>()
        .unwrap();
}

#[test]
fn each_stack_has_its_test_command() {
    check(&CARGO, &["cargo test", "(cargo clippy --all-targets)"]);
    check(
        &[("go.mod", ""), ("a/a_test.go", "")],
        &["go test ./...", "(go vet ./...)"],
    );
    check(
        &[("pom.xml", ""), ("src/test/A.java", "")],
        &["mvn test = mvn verify"],
    );
    check(
        &[
            ("build.gradle.kts", ""),
            ("gradlew", ""),
            ("app/src/test/A.kt", ""),
        ],
        &["./gradlew test = ./gradlew build = gradle test = gradle build"],
    );
    check(
        &[("A.sln", ""), ("t/T.csproj", "Microsoft.NET.Test.Sdk")],
        &["dotnet test"],
    );
}

#[test]
fn node_scripts_run_under_the_project_s_manager() {
    check(&[VITEST], &["npm test = vitest run", "(npm run lint)"]);
    check(
        &[VITEST, ("pnpm-lock.yaml", "")],
        &["pnpm test = vitest run", "(pnpm run lint)"],
    );
    check(
        &[VITEST, ("bun.lock", "")],
        &["bun run test = vitest run", "(bun run lint)"],
    );
    check(
        &[(
            "package.json",
            r#"{"packageManager": "yarn@4", "scripts": {"test": "a && b"}}"#,
        )],
        &["yarn test"],
    );
}

#[test]
fn python_tests_choose_their_runner() {
    check(&[("test_a.py", UNITTEST)], &["python3 -m unittest"]);
    check(
        &[("tests/test_a.py", UNITTEST), ("tests/__init__.py", "")],
        &["python3 -m unittest"],
    );
    check(
        &[("tests/test_a.py", UNITTEST)],
        &["python3 -m unittest discover -s tests"],
    );
    check(
        &[("test_a.py", "from unittest import mock")],
        &["python3 -m pytest = pytest"],
    );
    check(
        &[("manage.py", ""), ("shop/tests.py", UNITTEST)],
        &["python3 manage.py test"],
    );
    check(
        &[
            ("pyproject.toml", "[tool.pytest]\n[tool.ruff]"),
            ("uv.lock", ""),
            ("a/test_a.py", UNITTEST),
        ],
        &[
            "uv run pytest = python3 -m pytest = pytest",
            "(uv run ruff check)",
        ],
    );
}

#[test]
fn what_could_never_pass_is_not_required() {
    check(
        &[("Cargo.toml", ""), ("src/lib.rs", "")],
        &["(cargo clippy --all-targets)"],
    );
    check(
        &[("pyproject.toml", "pytest"), ("pom.xml", ""), ("A.sln", "")],
        &[],
    );
    check(
        &[
            ("fixtures/x/test_a.py", UNITTEST),
            ("node_modules/package.json", VITEST.1),
        ],
        &[],
    );
    check(
        &[(
            "package.json",
            r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
        )],
        &[],
    );
    check(
        &[("package.json", r#"{"scripts": {"test": "jest --watch"}}"#)],
        &[],
    );
    check(
        &[
            ("package.json", "{"),
            ("mise.toml", "["),
            ("justfile", "test name:\n  pytest {{name}}"),
        ],
        &[],
    );
    check(
        &[(
            "Makefile",
            ".PHONY: test\ntest := 1\n# test:\ntest-all:\n\tpytest",
        )],
        &[],
    );
}

#[test]
fn a_task_with_one_plain_test_command_is_that_command() {
    let makefile = (
        "Makefile",
        "\u{feff}test: ## Run\r\n\t@python3 -m unittest\r\n",
    );
    check(
        &[makefile, ("test_a.py", UNITTEST)],
        &["python3 -m unittest = make test"],
    );
    check(
        &[(
            "justfile",
            "x := 'a'\n[group('a')]\ntest:\n  go test ./...\n",
        )],
        &["go test ./... = just test"],
    );
    check(
        &[("mise.toml", "[tasks.test]\nrun = 'pytest -q'")],
        &["pytest -q = mise run test"],
    );
    check(
        &[VITEST, ("Makefile", "test:\n\tnpm test")],
        &["npm test = make test = vitest run", "(npm run lint)"],
    );
}

#[test]
fn the_same_tests_are_never_required_twice() {
    let (clippy, [manifest, source]) = ("(cargo clippy --all-targets)", CARGO);
    let umbrella = ("Makefile", "test: build\n\t$(CARGO) test\n");
    check(&[umbrella], &["make test"]);
    check(
        &[umbrella, manifest, source],
        &["make test = cargo test", clippy],
    );
    check(
        &[umbrella, manifest, source, ("test_a.py", UNITTEST)],
        &[
            "cargo test = make test",
            "python3 -m unittest = make test",
            clippy,
        ],
    );
    let script = ("package.json", r#"{"scripts": {"test": "cargo test"}}"#);
    check(
        &[script, manifest, source],
        &["npm test = cargo test", clippy],
    );
}

#[test]
fn no_check_rewrites_files() {
    check(
        &[(
            "Makefile",
            "lint: fmt\n\tflake8\nfmt:\n\tblack .\ntypecheck:\n\tblack --check .\n",
        )],
        &["(make typecheck)"],
    );
    check(
        &[(
            "package.json",
            r#"{"scripts": {"lint": "npm run a", "a": "eslint --fix ."}}"#,
        )],
        &[],
    );
    let member = (
        "web/package.json",
        r#"{"scripts": {"lint": "biome check --write"}}"#,
    );
    check(
        &[
            (
                "package.json",
                r#"{"scripts": {"lint": "pnpm -r lint", "test": "prettier -c . && jest"}}"#,
            ),
            member,
        ],
        &["npm test"],
    );
    check(
        &[("ruff.toml", "fix = true\n")],
        &["(ruff check --no-fix --no-fix-only)"],
    );
    let hooks = "repos:\n- repo: r\n  hooks:\n  - id: black\n  - id: check-yaml\n  - id: eslint\n    args: [--fix]\n";
    check(
        &[(".pre-commit-config.yaml", hooks)],
        &["(SKIP=black,eslint pre-commit run --all-files)"],
    );
}

#[test]
fn commands_are_taken_as_the_project_runs_them() {
    let workflow = "jobs:\n  a:\n    steps:\n    - run: go test -run One ./a\n    - run: go test -race ./...\n";
    check(
        &[
            ("go.mod", ""),
            ("a/a_test.go", ""),
            (".github/workflows/ci.yml", workflow),
        ],
        &["go test -race ./... = go test ./...", "(go vet ./...)"],
    );
    check(&[("mypy.ini", "[mypy]\nfiles = src\n")], &["(mypy)"]);
    check(&[("main.tf", "")], &["(terraform validate)"]);
}

#[test]
fn a_package_that_the_root_does_not_reach_gets_its_own_checks() {
    let web = ("web/package.json", VITEST.1);
    check(
        &[
            web,
            ("examples/a/package.json", VITEST.1),
            ("pnpm-lock.yaml", ""),
        ],
        &["pnpm test = vitest run", "(pnpm run lint)"],
    );
    check(&[web, VITEST], &["npm test = vitest run", "(npm run lint)"]);
    let project = Project::with(&[web]);
    project.harness(&["init"]);
    assert!(
        project
            .read(".claude/harness.toml")
            .contains("dir = \"web\"\nalso = [\"vitest run\"]\npaths = [\"web/**/")
    );
}

#[test]
fn ruby_php_swift_and_elixir_have_their_test_commands() {
    let gemfile = ("Gemfile", "");
    let minitest = ("test/a_test.rb", "");
    check(&[gemfile, ("spec/a_spec.rb", "")], &["bundle exec rspec"]);
    check(
        &[("spec/a_spec.rb", ""), (".rubocop.yml", "")],
        &["rspec", "(rubocop)"],
    );
    check(&[gemfile, minitest, ("bin/rails", "")], &["bin/rails test"]);
    check(
        &[gemfile, minitest, ("Rakefile", "Rake::TestTask.new")],
        &["bundle exec rake test"],
    );
    check(&[gemfile, ("lib/a.rb", "")], &[]);
    check(
        &[("phpunit.xml", ""), ("tests/ATest.php", "")],
        &["vendor/bin/phpunit"],
    );
    check(
        &[("Package.swift", ".testTarget(name: \"A\")")],
        &["swift test"],
    );
    check(&[("mix.exs", ""), ("test/a_test.exs", "")], &["mix test"]);
}

#[test]
fn python_runs_in_the_projects_virtual_environment() {
    let tests = ("test_a.py", "def test_a(): pass");
    let python = (".venv/bin/python", "");
    check(
        &[tests, python, ("ruff.toml", ""), (".venv/bin/ruff", "")],
        &[
            ".venv/bin/python -m pytest = python3 -m pytest = pytest",
            "(.venv/bin/ruff check = ruff check)",
        ],
    );
    check(
        &[tests, python, ("uv.lock", "")],
        &["uv run pytest = python3 -m pytest = pytest"],
    );
}

#[test]
fn a_tox_environment_is_the_tests_only_if_it_is_named_like_them() {
    let usual = "python3 -m pytest = pytest = tox";
    for (line, is_of_tests) in [
        ("tox run -e checks", false),
        ("tox -e py312-lint", false),
        ("tox -estyle", false),
        ("nox -s docs", false),
        ("tox -e py312", true),
    ] {
        let workflow = format!("jobs:\n  a:\n    steps:\n    - run: {line}\n");
        let files = [
            ("tox.ini", "[testenv]\ncommands = pytest"),
            ("test_a.py", ""),
            (".github/workflows/ci.yml", &workflow),
        ];
        if is_of_tests {
            check(&files, &[&format!("{line} = {usual}")]);
        } else {
            check(&files, &[usual]);
        }
    }
}

#[test]
fn a_project_without_a_test_command_is_told_so() {
    for (files, is_told) in [(&CARGO[..1], true), (&CARGO[..], false)] {
        let project = Project::with(files);
        for command in ["init", "init", "doctor"] {
            let page = project.harness(&[command]).to_string();
            assert_eq!(page.contains("no check runs"), is_told, "{page}");
        }
    }
}
