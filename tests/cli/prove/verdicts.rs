//! `harness prove`, on a project whose runner names its tests as pytest does.

use std::time::Duration;

use crate::support::calc::CHECK;
use crate::support::{BINARY, Project, Seen};

const ADD: &str = "add() { echo $(($1 + $2)); }\n";
const MUL: &str = "mul() { echo $(($1 * $2)); }\n";
const TEST: &str = r#". ./add.sh; . ./mul.sh
[ "$(add 2 3)" = 5 ] || { echo 'FAILED test.sh::test_add - wrong'; echo '1 failed in 0.01s'; exit 1; }
echo '1 passed in 0.01s'
"#;

/// Both functions are wrong at HEAD, and only `add` has a test.
pub fn project(test: &str) -> Project {
    Project::with(&[
        ("add.sh", &ADD.replace('+', "-")),
        ("mul.sh", &MUL.replace('*', "/")),
        ("test.sh", test),
        (".claude/harness.toml", CHECK),
    ])
}

pub fn tested() -> Project {
    project(TEST)
}

/// Also asserts that the work tree is as it was, and that no scratch folder is left.
#[track_caller]
fn prove(project: &Project, args: &[&str]) -> Seen {
    let state = || project.sh("mkdir -p ../tmp; ls -A ../tmp; git status --short; git diff HEAD");
    let before = state();
    let seen = project.finish(
        project
            .command(BINARY)
            .arg("prove")
            .args(args)
            .env("TMPDIR", project.path("../tmp")),
        b"",
    );
    assert_eq!(state(), before);
    seen
}

#[test]
fn each_verdict_has_its_exit_status() {
    let project = tested();
    prove(project.write("README.md", "Hi"), &[]).is(0, &["nothing to prove"]);
    prove(project.write("mul.sh", MUL), &[])
        .is(1, &["unproven", "fail at the base too: test.sh::test_add"]);
    prove(project.write("add.sh", ADD), &[]).is(
        1,
        &[
            "partly",
            "add.sh:1: noticed by test.sh::test_add",
            "mul.sh:1: no test notices",
        ],
    );
    project.sh("git checkout mul.sh");
    assert_eq!(
        prove(&project, &["--json"]).is(0, &[]).json()["verdict"],
        "proven"
    );
    project.sh("git commit -qam add");
    prove(project.write("mul.sh", MUL), &["--base", "HEAD"]).is(1, &["unproven", "refactoring"]);
    prove(
        project.write("add.sh", ADD.replace('+', "*")),
        &["--base", "HEAD"],
    )
    .is(2, &["inconclusive", "fails in the trial", "| FAILED"]);
}

/// A runner that reads `calc.py` as text, since these tests have no Python. A test passes if the
/// file holds its line.
const RUNNER: &str = r#"failed=0
while read -r name line; do
    tr '\n' ' ' < calc.py | grep -qF "$line" || { echo "FAILED test_calc.py::$name - assert"; failed=$((failed + 1)); }
done < cases
[ $failed = 0 ] && echo '2 passed in 0.01s' && exit
echo "$failed failed in 0.01s"; exit 1
"#;
pub const CALC: &str = "def add(a, b):\n    return a - b\n\n\ndef mul(a, b):\n    return a / b\n";

pub fn with_functions(cases: &str) -> Project {
    Project::with(&[
        ("calc.py", CALC),
        ("tests/run.sh", &RUNNER.replace("< cases", "< tests/cases")),
        ("tests/cases", cases),
        (
            ".claude/harness.toml",
            "[[check]]\nname = 'tests'\nrun = 'sh tests/run.sh'\n",
        ),
    ])
}

#[test]
fn an_untested_function_beside_a_tested_one_is_named_with_its_lines() {
    let project = with_functions("test_add a + b\ntest_def def\n");
    project
        .write("calc.py", CALC.replace('-', "+").replace('/', "*"))
        .write(
            "test_calc.py",
            "def test_add():\n    assert 1 + 1\ndef test_def():\n    assert 2 + 2\n",
        );
    prove(&project, &[]).is(
        1,
        &[
            "partly: The tests notice the change, but that is not shown for mul.",
            "calc.py:5-6 mul: no test notices\n  calc.py:1-2 add: noticed by test_calc.py::test_add",
            "fail without the change: test_add\n",
            "pass either way: test_def\n",
            "without mul; ",
            "of 2 pieces done",
        ],
    );
    project.harness(&["report"]).is(
        0,
        &[
            "- `calc.py:5`: `mul`, lines 5-6",
            "pass either way: `test_def`",
        ],
    );
}

#[test]
fn a_failure_that_the_base_has_too_is_set_aside() {
    let project = with_functions("test_add a + b\ntest_old never\n");
    project.write("calc.py", CALC.replace('-', "+"));
    prove(&project, &[]).is(
        0,
        &[
            "noticed by test_calc.py::test_add\n",
            "at the base too: test_calc.py::test_old",
        ],
    );
}

#[test]
fn red_for_a_wrong_reason_proves_nothing() {
    let project = project(". ./add.sh; [ \"$(add 2 3)\" = 5 ] || no-such-tool\n");
    prove(project.write("add.sh", ADD), &[]).is(2, &["no test is named as failing"]);
}

#[test]
fn tests_that_load_another_copy_are_found_out() {
    let project = tested();
    project
        .write("../installed/add.sh", ADD)
        .write("../installed/mul.sh", MUL);
    project.write(
        "test.sh",
        TEST.replace(
            "./",
            &format!("{}/", project.home.with_file_name("installed").display()),
        ),
    );
    prove(project.write("add.sh", ADD), &[]).is(2, &["some other copy"]);
}

#[test]
fn a_workspace_link_leads_into_the_copy() {
    let project = Project::with(&[
        ("lib/add.sh", &ADD.replace('+', "-")),
        (
            "test.sh",
            &TEST.replace(". ./add.sh; . ./mul.sh", ". ./node_modules/lib/add.sh"),
        ),
        (".gitignore", "node_modules\n"),
        (
            ".claude/harness.toml",
            "[[check]]\nname = 'tests'\nrun = 'sh test.sh'\n",
        ),
    ]);
    project.sh("mkdir node_modules; ln -s \"$PWD/lib\" node_modules/lib");
    prove(project.write("lib/add.sh", ADD), &[]).is(0, &["proven"]);
}

#[test]
fn without_git_a_base_or_tests_it_says_which() {
    Project::bare()
        .harness(&["prove"])
        .is(2, &["not in a git repository"]);
    assert_eq!(
        prove(&tested(), &["--base", "gone", "--json"])
            .is(2, &["gone"])
            .json()["verdict"],
        "inconclusive"
    );
    prove(Project::with(&[("add.sh", "")]).write("add.sh", ADD), &[])
        .is(2, &["No check that runs tests"]);
}

#[test]
fn a_full_disk_is_no_failing_test() {
    let project = project(&TEST.replace("wrong", "No space left on device"));
    prove(project.write("add.sh", ADD), &[]).is(2, &["the machine or a tool failed"]);
}

#[test]
fn a_check_that_hangs_is_ended() {
    prove(
        project("sleep 60 & sleep 60").write("add.sh", ADD),
        &["--timeout", "1"],
    )
    .is(2, &["time ran out"]);
}

#[test]
fn a_kill_leaves_no_copy_and_no_child() {
    let project = project("cd ~/.cache; echo $$ > pid.new; mv pid.new pid; exec sleep 60");
    project.write("add.sh", ADD).sh("mkdir ../tmp ~/.cache");
    let mut command = project.command(BINARY);
    command
        .arg("prove")
        .env("TMPDIR", project.path("../tmp"))
        .stderr(std::process::Stdio::null());
    let mut child = command.spawn().unwrap();
    let soon = |script: &str| {
        (0..400).any(|_| {
            std::thread::sleep(Duration::from_millis(25));
            project
                .finish(project.command("sh").args(["-c", script]), b"")
                .exit
                == 0
        })
    };
    assert!(soon("test -f ~/.cache/pid"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(soon(
        "test -z \"$(ls -A ../tmp)\" && ! ps -o stat= -p \"$(cat ~/.cache/pid)\" | grep -q '^[RS]'"
    ));
    assert_eq!(project.read("add.sh"), ADD);
}

#[test]
fn a_proof_backs_a_report_on_its_own_content_only() {
    let project = tested();
    let session = crate::support::calc::prompted(&project);
    session.edit("add.sh", "-", "+");
    session.bash("harness prove").is(0, &["proven"]);
    session.say("Done. The tests pass.").is_silent();
    session.prompt("Go on");
    session.edit("mul.sh", "/", "*");
    session.say("Done. The tests pass.").is(2, &["mul.sh"]);
}
