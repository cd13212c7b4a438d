//! What single commands do, by their options and operands.

use super::*;

#[test]
fn a_program_is_known_under_its_other_names() {
    check_all(
        "Test",
        &[
            "./mvnw test",
            "gmake test",
            "py.test",
            "nodejs --test",
            "pytest-3",
            "podman exec web pytest",
            "npx jest@29",
        ],
    );
    check_all(
        "Build",
        &[
            "gcc-13 a.c",
            "php8.2 -l a.php",
            "node --check a.js",
            "bun build a.ts",
            "python -m build",
        ],
    );
}

#[test]
fn options_change_what_a_program_does() {
    check_all(
        "Build",
        &[
            "cargo test --no-run",
            "cargo nextest list",
            "cargo install --path .",
            "go install ./cmd/a",
            "xcodebuild",
            "nix flake show",
            "go build a@b",
        ],
    );
    check_all(
        "Test",
        &[
            "cargo test",
            "go test",
            "xcodebuild test",
            "zig build test",
            "nix flake check",
            "ctest",
            "pytest -a",
        ],
    );
    check_all(
        "",
        &[
            "cargo install ripgrep",
            "go install a.b/c@latest",
            "ctest -N",
            "gofmt -l .",
            "prettier --check .",
            "pre-commit install",
            "curl https://docs.rs/a",
            "curl https://registry.example.org/a",
            "curl https://api.github.com/a",
            "wget https://raw.githubusercontent.com/a",
        ],
    );
    check_all(
        "Request",
        &["curl https://example.org/health", "curl --list localhost"],
    );
    check_all("Lint, Formatter", &["pre-commit run -a"]);
    check_all("Lint, Script", &["rubocop -A"]);
    check_all(
        "Lint",
        &["rubocop", "ruff src", "docker compose -f a.yml config"],
    );
    check_all("Test, Script", &["jest -u", "npm run test:update"]);
    check_all(
        "Program",
        &[
            "docker compose up -d",
            "docker run --entrypoint sh img pytest",
        ],
    );
}

#[test]
fn help_is_a_run_only_of_the_projects_own_program() {
    check_all(
        "",
        &[
            "pytest -h",
            "cargo run --help",
            "python --help",
            "node --version",
            "python -V",
            "python -u",
            "harness check --help",
            "make run a --help",
            "pytest a.py --help",
            "node inspect --help",
            "ssh host",
            "open a.html",
            "tool check --help",
        ],
    );
    check_all(
        "Program, Script",
        &[
            "python cli.py --help",
            "python -m app --help",
            "cargo run -- a --help",
            "go run . --help",
            "bun run a.ts --help",
            "./tool --help",
            "tool check",
        ],
    );
}

#[test]
fn a_script_is_a_check_only_by_a_plain_name() {
    check_all(
        "Test",
        &[
            "./test",
            "scripts/run-all-tests.sh",
            "bun run a.test.ts",
            "/usr/local/pytest",
            "./manage.py test",
            "bash <<E\npytest\nE",
        ],
    );
    check_all("Lint", &["./lint.sh"]);
    check_all(
        "Program, Script",
        &["bash /home/a/.claude/skills/web/web-typecheck.sh"],
    );
    check_all("Build", &["bash -n <<E\npytest\nE"]);
    check_all("Program, Script", &["python /tmp/test_a.py", "./unit.sh"]);
    check_all(
        "Program, Script",
        &[
            "scripts/rm a.py",
            "perl -w a.pl",
            "bun a.ts",
            "python",
            "python -",
            "node /opt/state.js",
            "node a/.claude/plugins/state.js",
        ],
    );
    check_all(
        "Program",
        &["ruby -e 'puts 1'", "bun -e \"import a from './a'\""],
    );
}

#[test]
fn a_line_for_another_shell_is_read() {
    check_all(
        "Test",
        &[
            "eval pytest -q",
            "su ci -c pytest",
            "nix-shell --run pytest",
            "ssh host <<E\npytest\nE",
            "ssh host bash -s <<E\npytest\nE",
            "pwsh -Command dotnet test",
            "cmd /c dotnet test",
            "cat <<E | sh\npytest\nE",
            "x=$(cat <<E\ntext\nE) && pytest",
            "cat <<E\nE) isn't the end\nE\npytest",
            "echo pytest | sh",
            "printf '%s -q' pytest | sh",
            "echo -n pytest | sh",
            "sh <<< pytest",
        ],
    );
    check_all(
        "",
        &[
            "docker exec web sh -c 'rm a.py'",
            "docker exec web rm a.py",
            "ssh host \"sh -c 'rm a.py'\"",
        ],
    );
    check_all(
        "Program, Script",
        &["echo pytest; sh", "cat a.sh <<E | sh\npytest\nE"],
    );
    check_all("Test, Script", &["sh -c 'pytest; if'"]);
    check(&[
        ("ssh host 'cd /srv && pytest'", "Test `pytest`"),
        ("ssh host 'cd web && pytest'", "Test `pytest` in web"),
    ]);
}

#[test]
fn wrappers_are_seen_through() {
    check_all(
        "Test",
        &[
            "node node_modules/.bin/jest",
            "php vendor/bin/phpunit",
            "hatch run pytest",
            "pixi run python -m pytest",
            "hatch run test",
            "env A_B=1 pytest",
            "command pytest",
            "timeout 5 -- pytest",
            "yarn run jest",
        ],
    );
    check_all(
        "Written a.py, Script",
        &["pixi run python -c 'open(\"a.py\", \"w\")'"],
    );
    check_all(
        "Program, Script",
        &["python a.py -m pytest", "env ./a=b pytest"],
    );
    check(&[
        ("env -C web rm a.js", "Deleted web/a.js"),
        ("uv run timeout 5 pytest", "Test `uv run timeout 5 pytest`"),
    ]);
}

#[test]
fn tasks_are_known_by_name() {
    check_all(
        "Test",
        &[
            "pnpm -w test",
            "yarn workspace web run test",
            "yarn workspaces foreach run test",
            "yarn workspaces run test",
            "yarn workspace web test",
            "turbo run test",
            "just a=1 test",
            "make -l 4 test",
            "rake",
            "npm run test:build",
            "gradle build",
            "gradle build -x lint",
            "npm test -n",
        ],
    );
    check_all(
        "Build",
        &[
            "gradle build -x test",
            "npm run build:test",
            "bun run build",
            "ant",
            "just build test",
        ],
    );
    check_all(
        "Lint",
        &[
            "npm run check",
            "bun run lint.js:all",
            "mvn checkstyle:check -DskipTests",
            "bun lint",
        ],
    );
    check_all("Test, Script", &["make run test", "make gen fmt test"]);
    check_all(
        "Script",
        &["make fmt gen", "make gen fmt", "make gen-check"],
    );
    check_all("Formatter", &["npm run fix"]);
    check_all("Program, Script", &["just", "npm run view"]);
    check_all(
        "",
        &[
            "just --list",
            "npm view left",
            "npm install",
            "mise install node",
        ],
    );
}

#[test]
fn file_utilities_name_their_files() {
    check_all(
        "Written a.py",
        &[
            "truncate -s 0 a.py",
            "awk -i inplace 1 a.py",
            "yq -i .a=1 a.py",
            "sd a b a.py",
            "sed -i .bak s/a/b/ a.py",
            "sed --in-place s/a/b/ a.py",
            "sed -i --expression=s/a/b/ a.py",
            "cp b.py a.py",
        ],
    );
    check_all(
        "",
        &["awk 1 a.py", "yq .a a.yml", "patch --dry-run < a.patch"],
    );
    check(&[
        ("cp a.py lib", "Written lib/a.py"),
        ("cp a b", "Written b"),
        ("cp Makefile.in Makefile", "Written Makefile"),
        ("cp -t lib a", "Written lib/a"),
        ("cp a b lib", "Written lib/a, Written lib/b"),
        ("cp $X/a.py lib/", "Script"),
        ("mv a.py b.py", "Deleted a.py, Written b.py"),
        ("rm -- -a.py", "Deleted -a.py"),
        ("rm -", "Deleted -"),
        ("sed -i s/a/b/ .tmp", "Written .tmp"),
        (
            "patch -p1 <<E\n--- a/a.py\n+++ /dev/null\n@@\n+++ b.py\nE",
            "Deleted a.py, Script",
        ),
        ("find -name '*.py' -delete", "Deleted **/*.py, Script"),
        ("find . -exec rm {} +", "Script"),
        ("rm /tmp/*.py", ""),
    ]);
}

#[test]
fn git_changes_files_only_when_told_to() {
    check(&[
        ("git rm a.py", "Deleted a.py"),
        ("git rm --cached a.py", ""),
        ("git -C web rm a.js", "Deleted web/a.js"),
        ("git restore a.py", "Restored a.py"),
        ("git restore --staged --worktree a.py", "Restored a.py"),
        ("git restore $F", "VersionControl"),
        ("git checkout a.py", "Restored a.py"),
        ("git checkout src/", "Restored src"),
        ("cd src; git checkout .", "Restored src"),
        ("git checkout v1.2", "VersionControl"),
        ("git checkout list", "VersionControl"),
    ]);
    check_all(
        "Bypass",
        &[
            "git commit -n",
            "git commit -m x -n",
            "export HUSKY=0; git commit",
            "env HUSKY=0 git commit",
            "HUSKY=0 A=1 git commit",
        ],
    );
    check_all(
        "",
        &[
            "HUSKY=0 ls; git commit",
            "HUSKY=0 git status",
            "git commit -uno",
            "git commit core.hooksPath=a",
        ],
    );
}

#[test]
fn an_inline_script_runs_code_or_only_handles_files() {
    let python = |code: &str| bash(&format!("python <<'E'\n{code}\nE"), Ending::Cut);
    check_calls(
        python,
        |run| format!("{:?}", run.kind),
        &[
            ("from calc import add", "Program"),
            ("from os import path", ""),
            ("s = '''\nfrom here on\n'''", ""),
            ("import os_tools", "Program"),
            ("import os\nos.system('make')", "Program, Script"),
            ("assert 1", "Program"),
            ("import json\njson.load(open('a.json'))", "Program"),
            (
                "import fileinput\nfileinput.input('a.py', inplace=True)",
                "Script",
            ),
            ("import calc\nopen('a.py', 'w')", "Written a.py, Script"),
            ("import calc\nopen('/tmp/a.py', 'w')", "Program, Script"),
            (
                "import calc\nopen('a.txt', 'w')",
                "Program, Written a.txt, Script",
            ),
            ("import calc\nopen(out, 'w')", "Program, Script"),
            ("assert 1\nopen('a.txt', 'w')", "Written a.txt, Script"),
            ("reopen('a.py', 'w')\nre_open('a.py', 'w')", ""),
            (
                "open('a.py', 'w')\nopen('a.py', 'a')\nopen('b.py', mode='w')",
                "Written a.py, Written b.py, Script",
            ),
            ("Path('a.py').open('w')", "Written a.py, Script"),
            ("os.unlink('a.py')", "Deleted a.py, Script"),
            ("Path('a.py').unlink()", "Deleted a.py, Script"),
            ("shutil.copy(join(a[0], b), 'a.py')", "Written a.py, Script"),
            ("open('a.py').read(), f(1, 'w')", ""),
            (
                "p = Path('a.py')\nq = Path('b.py')\np.write_text('x')",
                "Written a.py, Script",
            ),
            ("p = Path('a.py')\nnew().write_text('x')", "Script"),
            ("open(f'{a}.py', 'w')\nopen('{a}.py', 'w')", "Script"),
            ("a.b = 'a.py'\nopen(a.b, 'w')", "Script"),
            ("for f in ['a.py']: open(f, 'w')", "Script"),
            (
                "for f in ['./a.py', 'b c.py', 'Makefile', 'c.md', '.d.py']: open(f); open(f, 'w')",
                "Written a.py, Script",
            ),
        ],
    );
    check_all(
        "",
        &[
            "node -e \"import fs from 'node:fs'\"",
            "node -e \"require('fs')\"",
        ],
    );
}

#[test]
fn only_bun_has_verbs_of_its_own_among_interpreters() {
    check_all("Program, Script", &["node run test.js", "bun run a.ts"]);
    check_all(
        "Build",
        &["bun build --target node", "python -m build --wheel"],
    );
    check_all(
        "Test",
        &["bun run test.unit:ci", "bun e2e", "mise exec -c pytest"],
    );
    check_all(
        "Program",
        &[
            "bun -e \"import a from './a'\"",
            "node -e \"import fs from 'fs'; import a from './a'\"",
        ],
    );
    check_all(
        "",
        &[
            "node -e \"import { readFileSync } from 'fs'\"",
            "yarn tsc --init",
            "pnpm prettier --check .",
        ],
    );
    check_all("Test, Script", &["yarn playwright test -u"]);
}

#[test]
fn an_inline_scripts_writes_are_traced_up_to_a_limit() {
    let writes: String = (0..70)
        .map(|number| format!("open('{number}.py', 'w')\n"))
        .collect();
    let effects = describe(
        &bash(&format!("python <<E\n{writes}E"), Ending::Cut),
        &Settings::default(),
        shown,
    );
    assert!(effects.ends_with("Written 63.py, Script"), "{effects}");
}

#[test]
fn a_script_that_the_line_writes_is_a_run_unless_it_only_edits() {
    let python = |code: &str| {
        bash(
            &format!("cat > /tmp/do.py <<'E'\n{code}\nE\npython /tmp/do.py"),
            Ending::Cut,
        )
    };
    check_calls(
        python,
        |run| format!("{:?}", run.kind),
        &[
            ("open('a.py', 'w').write('x')", "Written a.py, Script"),
            ("from calc import add", "Program, Script"),
            ("print(1)", "Program, Script"),
        ],
    );
}

#[test]
fn a_scratch_shell_script_is_read_as_its_lines() {
    check_all(
        "Test",
        &["cat > /tmp/do.sh <<E\npytest\nE\nbash /tmp/do.sh"],
    );
    check_all("", &["cat > /tmp/do.sh <<E\nls\nE\nbash /tmp/do.sh"]);
    check_all(
        "Written do.sh, Program, Script",
        &["cat > do.sh <<E\nls\nE\nbash do.sh"],
    );
}

#[test]
fn a_test_task_may_be_about_anything_but_the_tests_own_chores() {
    check_all("Test", &["npm run test:install", "npm run test:version"]);
    check_all("", &["npm run test:setup", "npm run install:all"]);
}
