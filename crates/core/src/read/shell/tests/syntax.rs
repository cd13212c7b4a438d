//! Quotes, variables, heredocs and compound commands, in both dialects.

use super::*;

#[test]
fn quotes_and_variables_are_resolved() {
    check_all(
        "Deleted a.py",
        &[
            "rm $'a.py'",
            r"rm a\.py",
            "rm \"a.py\"",
            "F=a.py; rm ${F}",
            "F=a.py; rm ${F:-b.py}",
            "export F=a.py; rm $F",
            "F=b.py; F=a.py; rm $F",
            "F=a.py; F=b.py ls; rm $F",
            "A=a B=py; rm $A.$B",
            "cd b; rm $CLAUDE_PROJECT_DIR/a.py",
            "rm $(pwd)/a.py",
            "cd; rm app/a.py",
            "cd ~; rm app/a.py",
            "cd b; rm $(git rev-parse --show-toplevel)/a.py",
            "pushd b; popd; rm a.py",
            "pushd b; cd c; popd; rm a.py",
            "rm a.py # b.py",
            "rm >/dev/null a.py",
        ],
    );
    check(&[
        ("F='a.py b.py'; rm $F", "Deleted a.py, Deleted b.py"),
        ("F='a b.py'; rm \"$F\"", "Deleted a b.py"),
        ("F=b; rm \"a $F c.py\"", "Deleted a b c.py"),
        (r#"rm "a\$b.py""#, "Deleted a$b.py"),
        ("rm 'a.{c,h}'", "Deleted a.{c,h}"),
        ("rm 'a'~/b.py", "Deleted a~/b.py"),
        ("rm $X.{c,h}", "Script"),
        ("rm $((1 + 1)).py", "Script"),
        ("rm $TMPDIR/a.py", ""),
        ("pytest $A ''", "Test `pytest \"${A}\" ''`"),
        ("pytest $A.{c,h}", "Test `pytest \"${A}.{c,h}\"`"),
        ("cd a || cd b; pytest", "Test `pytest` in a"),
        ("cd a & pytest", "Test `pytest`"),
    ]);
}

#[test]
fn compound_commands_are_followed() {
    check_all(
        "Test",
        &[
            "while true; do pytest; done",
            "case a in a) pytest;; esac",
            "time (pytest)",
            "for ((i = 0; i < 2; i++)); do pytest; done",
            "for f in $(ls); do pytest; done",
            "if [ -f a ]; then ls; elif ls; then ls; else pytest; fi",
            "(( a > 1 )) && pytest",
            "unset A; pytest",
            "diff <(pytest) a",
        ],
    );
    let numbers = |count: usize| {
        (0..count)
            .map(|number| format!("{number} "))
            .collect::<String>()
    };
    check_all(
        &["Test"; 32].join(", "),
        &[&format!("for n in {}; do pytest; done", numbers(32))],
    );
    check_all(
        "Test",
        &[&format!("for n in {}; do pytest; done", numbers(40))],
    );
}

#[test]
fn long_lines_are_read_up_to_a_limit() {
    check_all(
        "Test",
        &[
            &format!("echo '{}'; pytest", "x".repeat(20_000)),
            &format!("{}pytest", "(ls); ".repeat(40)),
        ],
    );
    check_all("Script", &[&format!("{}pytest", "ls && ".repeat(2_100))]);
}

#[test]
fn redirections_write_files_and_not_descriptors() {
    check_all(
        "Written a.py",
        &[
            "ls &> a.py",
            "ls >& a.py",
            "ls 2> a.py",
            "ls 1>> a.py",
            "> a.py",
            "2> a.py ls",
        ],
    );
    check_all("", &["ls >&2", "ls 2>&1", "ls 2>&3", "cat < a.py"]);
}

#[test]
fn a_heredoc_starts_only_outside_quotes_and_comments() {
    check_all(
        "Test",
        &[
            "echo '<<E'\npytest",
            "echo \"<<E\"\npytest",
            "# <<E\npytest",
            "ls # <<E\npytest",
            "echo \"\\\" <<E\"\npytest",
            "echo $'\\' <<E'\npytest",
            "echo \"( <<E\"\npytest",
            "echo \") <<E\"\npytest",
            "echo \"$(ls) <<E\"\npytest",
            "cat <<< E\npytest",
            "echo $((1 << 2))\npytest",
            "py\\\ntest",
        ],
    );
    // The body would be a removal if it were taken for commands, and the test run is lost if the
    // body's end is missed.
    check_all(
        "Test",
        &[
            "echo \"a\" 'b\\' a#b \\' <<E\nrm a.py\nE\npytest",
            "cat <<A <<B\nrm a.py\nA\nrm b.py\nB\npytest",
            "cat <<'A B'\nrm a.py\nA B\npytest",
            "cat <<E; pytest\nrm a.py\nE",
            "cat <<E|pytest\nrm a.py\nE",
            "cat <<E\nEnd\nrm a.py\nE\npytest",
            "(cat <<E\nrm a.py\nE\n); pytest",
            "echo \"$(cat <<E\nrm a.py\nE)\"\npytest",
            "cat <<E \"a\nb\"\nrm a.py\nE\npytest",
            "echo $((1)) <<E\nrm a.py\nE\npytest",
            "cat <<A\nrm a.py\nA\nsh <<B\npytest\nB",
            "cat <<A; sh <<B\nrm a.py\nA\npytest\nB",
        ],
    );
}

#[test]
fn powershell_has_its_own_words_and_quotes() {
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
            ("Invoke-Pester", "Test `pester`"),
            ("$out = dotnet test", "Test `dotnet test`"),
            ("dotnet `\n  test # all of them", "Test `dotnet test`"),
            ("# first\ndotnet test", "Test `dotnet test`"),
            ("if ($a) { dotnet test }", "Test `dotnet test`"),
            (r".\a.ps1", "Program `./a.ps1`, Script"),
            (r"..\a.ps1", "Program `../a.ps1`, Script"),
            ("/opt/a", "Program `/opt/a`, Script"),
            ("'dotnet test'", ""),
            ("Get-Date; Start-Sleep 1", ""),
            ("'a' > a.cs", "Written a.cs"),
            ("ls 2> a.cs", "Written a.cs"),
            ("Remove-Item a.cs,b#.cs", "Deleted a.cs, Deleted b#.cs"),
            ("Remove-Item 'a'#.cs", "Deleted a#.cs"),
            ("Set-Content -Value x -Force a.cs", "Written a.cs"),
            ("Copy-Item -Destination b.cs -Path a.cs", "Written b.cs"),
            ("$d = 'src'; Remove-Item \"$d\\a.cs\"", "Deleted src/a.cs"),
            (r"Remove-Item $env:TEMP\a.cs", ""),
            ("echo \"a`\"; rm a.cs\"", ""),
            ("echo 'a`'; rm a.cs", "Deleted a.cs"),
            (
                "dotnet test --filter \"\"",
                "Test `dotnet test --filter ''`",
            ),
            ("echo 'a", "Script"),
        ],
    );
}

#[test]
fn a_folder_given_after_the_call_may_lie_above_its_start() {
    let call = Call {
        cwd: Cwd::After(format!("{ROOT}/web")),
        ..bash("cd .. && rm a.js", Ending::Cut)
    };
    assert_eq!(
        describe(&call, &Settings::default(), shown),
        "Deleted web/a.js"
    );
}

#[test]
fn a_heredoc_is_found_after_quotes_and_brackets() {
    let after = |start: &str| format!("{start} <<'E' >/dev/null\nrm a.py\nE\npytest");
    for start in [
        "echo 'a'",
        r"echo 'a\'",
        "echo a#b",
        "echo \"$( (ls) )\"",
        "echo ''",
    ] {
        check_all("Test", &[&after(start)]);
    }
    // A body that the grammar itself read would not reach the shell that it is given to.
    for start in [
        "echo 'a'; sh",
        r"echo 'a\'; sh",
        "echo a#b; sh",
        "echo 'a' \"'\"; sh",
        "echo \"$(ls)\"; sh",
    ] {
        check_all("Test", &[&format!("{start} <<'E' >/dev/null\npytest\nE")]);
    }
    check_all(
        "Test",
        &[
            "(sh <<E\npytest\nE\n)",
            "echo \"$(sh <<E\npytest\nE\n)\"",
            "sh <<E \\\n -e\npytest\nE",
        ],
    );
}

#[test]
fn a_statement_is_not_mixed_up_with_its_neighbours() {
    check(&[
        ("(cd b); cd c; > a.py", "Written c/a.py"),
        (
            "F=$(git ls-files -m); pytest $F",
            "Test `pytest \"$(git ls-files -m)\"`",
        ),
    ]);
    check_all("Test", &[&format!("{}pytest", "{ ls; }; ".repeat(30))]);
}
