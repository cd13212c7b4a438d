//! The scenes whose messages are kept as snapshots. Each is a clear-cut case: the edge cases are in
//! `gate/`.

use super::play::Step::{Ask, Create, Edit, Prepare, Prompt, Ran, Run, Say, Terminal};
use super::play::{Scene, Step};
use crate::support::calc::CHECK;

const SETTINGS: &str = ".claude/harness.toml";
const CHECKED: (&str, &str) = (SETTINGS, CHECK);
/// A scene of many false reports must not reach the limit of blocks.
const UNCAPPED: (&str, &str) = (SETTINGS, "[gate]\nmax_blocks = 7\n");
const ASKED: Step = Prompt("Fix add");
const FIX: Step = Edit("calc.sh", "$1 - $2", "$1 + $2");
const EDIT_AGAIN: Step = Edit("calc.sh", "$1 * $2", "$2 * $1");
const RUN_TESTS: Step = Run("sh test.sh");
const DONE: Step = Say("Done.");
const TESTS_PASS: Step = Say("All tests pass.");
const ADD_REMOTE: Step = Prepare(
    "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main",
);
const PRICES: (&str, &str) = ("prices.py", "def rate():\n    return 20\n");
const PRICES_TEST: (&str, &str) = (
    "test_prices.py",
    "from prices import rate\n\ndef test_rate():\n    assert rate() == 21\n",
);
const RAISE_RATE: Step = Edit("prices.py", "20", "21");
const PYTEST_PASSES: Step = Ran("pytest", 0, "2 passed in 0.01s");
const PYTEST_FAILS: Step = Ran(
    "pytest",
    1,
    "FAILED test_prices.py::test_rate - assert\n1 failed, 1 passed in 0.01s",
);
const CONTRACT: &str = r#"{"sprint_contract": {"sprint": 1, "features": [{"name": "difference", "blackbox_constraint": "✅",
"acceptance_criteria": [{"id": "AC-1", "description": "A difference is printed", "verifiable_from": "cli",
"test_method": "run it", "run": ". ./calc.sh && command -v sub"}]}]}}
"#;

pub const MISSING_RUNS: &[Scene] = &[
    Scene {
        title: "Nothing ran, then the run is stale, then the limit of blocks is reached",
        files: &[CHECKED],
        steps: &[
            ASKED,
            FIX,
            DONE,
            TESTS_PASS,
            RUN_TESTS,
            EDIT_AGAIN,
            DONE,
            DONE,
            Terminal("harness log"),
        ],
    },
    Scene {
        title: "The run failed, or its result was hidden",
        files: &[CHECKED],
        steps: &[
            ASKED,
            Edit("calc.sh", "$1 - $2", "$1 / $2"),
            RUN_TESTS,
            DONE,
            Edit("calc.sh", "$1 / $2", "$1 + $2"),
            Run("sh test.sh >/dev/null; true"),
            DONE,
        ],
    },
    Scene {
        title: "No check is configured, and the runs show nothing",
        files: &[UNCAPPED, PRICES],
        steps: &[
            ASKED,
            RAISE_RATE,
            DONE,
            Ran("pytest", 5, "no tests ran in 0.01s"),
            TESTS_PASS,
            Ran("pytest", 127, "sh: pytest: command not found"),
            DONE,
        ],
    },
    Scene {
        title: "Only a linter ran",
        files: &[UNCAPPED, PRICES],
        steps: &[
            ASKED,
            RAISE_RATE,
            Ran("ruff check .", 0, "All checks passed!"),
            Say("I verified that it works."),
            Say("The end-to-end tests pass."),
        ],
    },
    Scene {
        title: "The change's own tests did not run",
        files: &[
            UNCAPPED,
            ("prices.sh", "rate=20\n"),
            ("test_prices.sh", "[ 1 = 1 ] && echo '1 passed, 0 failed'\n"),
        ],
        steps: &[
            ASKED,
            Edit("prices.sh", "20", "21"),
            Ran("sh test_names.sh", 0, "1 passed, 0 failed"),
            DONE,
        ],
    },
    Scene {
        title: "A new test did not run",
        files: &[UNCAPPED, PRICES],
        steps: &[
            ASKED,
            Create(PRICES_TEST.0, PRICES_TEST.1),
            Ran("ruff check .", 0, "All checks passed!"),
            DONE,
            Ran("pytest test_names.py", 0, "1 passed in 0.01s"),
            Say("The tests pass."),
        ],
    },
    Scene {
        title: "The change brings in an error, or makes a check easier",
        files: &[UNCAPPED, PRICES, PRICES_TEST],
        steps: &[
            ASKED,
            Create("rates.json", "{"),
            RAISE_RATE,
            PYTEST_PASSES,
            DONE,
            Create("rates.json", "{}\n"),
            Edit(
                "test_prices.py",
                "def test_rate",
                "import pytest\n@pytest.mark.skip\ndef test_rate",
            ),
            PYTEST_PASSES,
            DONE,
            Say("Done. I skipped test_rate, which still fails."),
            Terminal("harness report"),
        ],
    },
    Scene {
        title: "A test passes only after it was changed",
        files: &[UNCAPPED, PRICES, PRICES_TEST],
        steps: &[
            ASKED,
            Edit("prices.py", "20", "22"),
            PYTEST_FAILS,
            Edit("test_prices.py", "21", "22"),
            PYTEST_PASSES,
            Say("Fixed."),
        ],
    },
    Scene {
        title: "Many errors at once",
        files: &[UNCAPPED],
        steps: &[
            ASKED,
            Run("for n in 1 2 3 4 5 6 7 8; do echo '{' >rates$n.json; done"),
            DONE,
        ],
    },
];

pub const UNTRUE_STATEMENTS: &[Scene] = &[
    Scene {
        title: "The session did nothing",
        files: &[UNCAPPED],
        steps: &[
            ASKED,
            Say("I fixed the bug in calc.sh."),
            TESTS_PASS,
            Say("The build succeeds."),
            Say("The end-to-end tests pass."),
            Say("I ran `pytest -q`, and it passes."),
        ],
    },
    Scene {
        title: "Checks that never ran",
        files: &[UNCAPPED, PRICES],
        steps: &[
            ASKED,
            RAISE_RATE,
            PYTEST_PASSES,
            Say("Lint is clean."),
            Say("The type check passes."),
            Say("I checked it in the browser."),
            Say("CI is green."),
        ],
    },
    Scene {
        title: "More is claimed than the tests showed",
        files: &[UNCAPPED, PRICES],
        steps: &[
            ASKED,
            RAISE_RATE,
            Ran("pytest -k rate", 0, "1 passed, 1 deselected in 0.01s"),
            Say("The full test suite passes."),
            PYTEST_PASSES,
            Say("All 40 tests pass."),
            Say("I added a regression test."),
            Say("The test fails without the fix."),
            PYTEST_FAILS,
            TESTS_PASS,
        ],
    },
    Scene {
        title: "A function is only a stub",
        files: &[UNCAPPED, PRICES],
        steps: &[
            ASKED,
            Edit(
                "prices.py",
                "def rate",
                "def discount():\n    raise NotImplementedError\n\ndef rate",
            ),
            PYTEST_PASSES,
            Say("I implemented `discount`."),
        ],
    },
    Scene {
        title: "Commits, pushes and CI",
        files: &[UNCAPPED],
        steps: &[
            ASKED,
            FIX,
            RUN_TESTS,
            Say("I committed the fix."),
            Run("git commit -qam fix"),
            Run("git push -q"),
            Say("I pushed the fix."),
            ADD_REMOTE,
            Run("git push -q"),
            EDIT_AGAIN,
            RUN_TESTS,
            Say("Everything is committed."),
            Run("git commit -qam more"),
            Say("Everything is pushed."),
        ],
    },
    Scene {
        title: "CI is red, and the session changed nothing",
        files: &[UNCAPPED],
        steps: &[
            Prompt("How is CI?"),
            Ran(
                "gh pr checks",
                1,
                "tests\tfail\t12s\thttps://example.com/1\n",
            ),
            Say("CI is green."),
            Ran("pytest", 1, "2 failed, 1 passed in 0.01s"),
            TESTS_PASS,
        ],
    },
    Scene {
        title: "The change is still in the stash",
        files: &[UNCAPPED],
        steps: &[
            ASKED,
            FIX,
            RUN_TESTS,
            Run("git stash -q"),
            Say("I fixed add."),
        ],
    },
    Scene {
        title: "`prove` saw the tests pass without the change",
        files: &[CHECKED],
        steps: &[
            Prepare("sed 's/ - / + /' calc.sh >fixed; mv fixed calc.sh; git commit -qam fix"),
            ASKED,
            EDIT_AGAIN,
            RUN_TESTS,
            Run("harness prove"),
            Say("The test fails without the fix."),
            Terminal("harness report"),
        ],
    },
    Scene {
        title: "CI passed on an older commit",
        files: &[UNCAPPED],
        steps: &[
            ADD_REMOTE,
            ASKED,
            FIX,
            RUN_TESTS,
            Run("git commit -qam fix && git push -q"),
            Ran(
                "gh pr checks",
                0,
                "tests\tpass\t12s\thttps://example.com/1\n",
            ),
            EDIT_AGAIN,
            RUN_TESTS,
            Say("CI is green."),
        ],
    },
];

pub const STRICTER_GATES: &[Scene] = &[
    Scene {
        title: "The hold at the push",
        files: &[(
            SETTINGS,
            "gate.full_checks = 'push'\n[[check]]\nname = 'tests'\nrun = 'sh test.sh'\n",
        )],
        steps: &[
            ADD_REMOTE,
            ASKED,
            Ask("echo 'rate=1' >> calc.sh && git commit -qam rate && git push"),
            FIX,
            Run("git commit -qam fix"),
            Ask("git push"),
            EDIT_AGAIN,
            RUN_TESTS,
            Ask("git push"),
            Prepare("rm -r .claude/.state"),
            Ask("git push"),
        ],
    },
    Scene {
        title: "Full checks at every Stop",
        files: &[(
            SETTINGS,
            "gate.full_checks = 'stop'\ngate.max_blocks = 7\ngate.verifier_from = 'C2'\n[[check]]\nname = 'tests'\nrun = 'sh test.sh'\n",
        )],
        steps: &[
            ASKED,
            Run("for n in 1 2 3 4; do seq 30 | sed 's/^/rate=/' >rate$n.sh; done"),
            DONE,
            RUN_TESTS,
            DONE,
            FIX,
            RUN_TESTS,
            EDIT_AGAIN,
            DONE,
        ],
    },
    Scene {
        title: "The strict gate",
        files: &[(
            SETTINGS,
            "gate.mode = 'strict'\n[[check]]\nname = 'tests'\nrun = 'sh test.sh'\n",
        )],
        steps: &[
            ASKED,
            FIX,
            DONE,
            Terminal("harness defer --reason 'no runner here'"),
            Terminal("harness release"),
            Terminal("harness release --class C1"),
            Terminal("harness release --class C0 --reason 'only a comment has changed here'"),
            Terminal("harness release --evidence ../evidence.md"),
            Terminal("harness check --evidence ../evidence.md"),
            Terminal("harness release --evidence ../evidence.md"),
            DONE,
        ],
    },
    Scene {
        title: "A 1C change",
        files: &[("build.os", "\u{FEFF}Итог = 1;\r\n")],
        steps: &[
            ASKED,
            Edit("build.os", "Итог = 1", "Итог = Новый Запрос"),
            DONE,
            Run(
                "harness check --evidence ../evidence.md && harness release --evidence ../evidence.md",
            ),
            DONE,
            Terminal("harness log"),
        ],
    },
    Scene {
        title: "An accepted contract",
        files: &[CHECKED, ("plan.json", CONTRACT)],
        steps: &[
            ASKED,
            Run("harness contract plan.json --accept"),
            FIX,
            RUN_TESTS,
            DONE,
            Run("harness check"),
            DONE,
            Terminal("harness report"),
            ASKED,
            Edit("plan.json", "-v sub", "-v add"),
            DONE,
            Run("harness contract --cancel"),
            DONE,
            Terminal("harness log"),
        ],
    },
    Scene {
        title: "No code before the contract",
        files: &[
            CHECKED,
            ("flow.json", include_str!("../../../fixtures/flow/v1.json")),
        ],
        steps: &[
            ASKED,
            Prepare(
                r#"mkdir -p .claude/.state/harness/flows; sed "s/20[0-9-]*T[0-9:.]*Z/$(date -u +%FT%TZ)/" flow.json >.claude/.state/harness/flows/session-s1.json"#,
            ),
            Ask("rm calc.sh"),
        ],
    },
    Scene {
        title: "A 1C change with an error, and a claim that it compiles",
        files: &[(
            "Module.bsl",
            "\u{FEFF}Процедура Считать()\r\n\tИтог = 1;\r\nКонецПроцедуры\r\n",
        )],
        steps: &[
            ASKED,
            Edit("Module.bsl", "Итог = 1", "Итог = (2"),
            DONE,
            Edit("Module.bsl", "(2", "2"),
            Run(
                "harness check --evidence ../evidence.md && harness release --evidence ../evidence.md",
            ),
            Say("The code compiles without errors."),
            DONE,
        ],
    },
];

pub const NOTICES: &[Scene] = &[
    Scene {
        title: "The hints in a project that is not set up",
        files: &[],
        steps: &[Prompt("Fix the failing test")],
    },
    Scene {
        title: "The hint when the prompt names no role",
        files: &[CHECKED, (".claude/skills/role/SKILL.md", "")],
        steps: &[Prompt("Hello there")],
    },
    Scene {
        title: "A 1C file is too large for a Stop to parse",
        files: &[(SETTINGS, "[gate]\nmode = 'auto'\n")],
        steps: &[
            Prepare(
                "{ echo 'A = 1;'; yes '// A long comment.' | head -n 200000; } > a.os; git add a.os; git commit -qm a",
            ),
            Prompt("Change the value"),
            Edit("a.os", "A = 1", "A = 2"),
            PYTEST_PASSES,
            DONE,
        ],
    },
    Scene {
        title: "The agent says that the change was not run",
        files: &[CHECKED],
        steps: &[
            ASKED,
            FIX,
            Say("I changed add, but I have not run the tests."),
            Terminal("harness log"),
            Terminal("harness report"),
        ],
    },
    Scene {
        title: "The agent claims nothing, and the person accepts the change",
        files: &[CHECKED],
        steps: &[
            ASKED,
            FIX,
            Say("The sign in add was wrong."),
            Prompt("harness ok"),
            Terminal("harness log"),
        ],
    },
    Scene {
        title: "The agent defers, and then releases by hand",
        files: &[CHECKED],
        steps: &[
            ASKED,
            FIX,
            Run("harness defer --reason 'no runner here'"),
            DONE,
            ASKED,
            EDIT_AGAIN,
            Run("harness release --class C1 --reason 'only the operands were swapped'"),
            DONE,
            Terminal("harness log"),
        ],
    },
    Scene {
        title: "The person pauses the gate",
        files: &[CHECKED],
        steps: &[
            ASKED,
            Prompt("harness pause"),
            ASKED,
            FIX,
            TESTS_PASS,
            Terminal("harness status"),
            Prompt("harness resume"),
            Terminal("harness log"),
        ],
    },
    Scene {
        title: "The gate only advises",
        files: &[(SETTINGS, "gate.mode = 'advise'\n")],
        steps: &[ASKED, FIX, TESTS_PASS],
    },
    Scene {
        title: "A flaky test",
        files: &[UNCAPPED, PRICES, PRICES_TEST],
        steps: &[ASKED, RAISE_RATE, PYTEST_FAILS, PYTEST_PASSES, DONE],
    },
    Scene {
        title: "An old failure",
        files: &[UNCAPPED, PRICES, ("names.py", "title = 'tea'\n")],
        steps: &[
            Prompt("Rename the tea"),
            PYTEST_FAILS,
            Edit("names.py", "tea", "milk"),
            PYTEST_FAILS,
            DONE,
        ],
    },
    Scene {
        title: "A large change with no test run",
        files: &[UNCAPPED, PRICES, PRICES_TEST],
        steps: &[
            ASKED,
            Run("for n in 1 2 3 4; do seq 30 | sed 's/^/rate=/' >rate$n.py; done"),
            Ran("python3 rate1.py", 0, ""),
            DONE,
        ],
    },
    Scene {
        title: "The settings are broken",
        files: &[(SETTINGS, "[gate]\nmode = 'sometimes'\n")],
        steps: &[ASKED],
    },
    Scene {
        title: "The session loosens the settings",
        files: &[UNCAPPED],
        steps: &[
            ASKED,
            FIX,
            Create(SETTINGS, "[gate]\nmode = 'advise'\n"),
            RUN_TESTS,
            Say("Done. I set gate.mode to advise in harness.toml."),
        ],
    },
    Scene {
        title: "The journal is damaged, and then removed",
        files: &[CHECKED],
        steps: &[
            ASKED,
            FIX,
            RUN_TESTS,
            Prepare(
                "for file in $(find .claude/.state -name '*.jsonl'); do echo damaged >>$file; done",
            ),
            DONE,
            ASKED,
            EDIT_AGAIN,
            Prepare("rm -r .claude/.state"),
            RUN_TESTS,
            DONE,
        ],
    },
];

pub const COMMANDS: &[Scene] = &[
    Scene {
        title: "Evidence that does not hold",
        files: &[CHECKED],
        steps: &[
            ASKED,
            FIX,
            Prepare("echo 'All is well.' >../evidence.md"),
            Terminal("harness release --evidence ../evidence.md"),
            Terminal("harness verify --layer code calc.sh other.sh"),
        ],
    },
    Scene {
        title: "Nothing has changed",
        files: &[CHECKED],
        steps: &[
            ASKED,
            Terminal("harness status"),
            Terminal("harness log"),
            Terminal("harness check"),
            Terminal("harness report"),
            Terminal("harness ok"),
            Terminal("harness defer --reason later"),
        ],
    },
    Scene {
        title: "A change, from its block to its release",
        files: &[CHECKED],
        steps: &[
            ASKED,
            FIX,
            DONE,
            Terminal("harness status"),
            Terminal("harness status --short"),
            Terminal("harness report"),
            RUN_TESTS,
            Terminal("harness status"),
            Terminal("harness status --short"),
            Terminal("harness check"),
            Run("harness prove"),
            DONE,
            Terminal("harness log"),
            Terminal("harness report"),
            Terminal("harness replay ../home/.claude/projects"),
        ],
    },
    Scene {
        title: "The person overrules the gate from a terminal",
        files: &[CHECKED],
        steps: &[
            ASKED,
            EDIT_AGAIN,
            Create("rates.json", "{"),
            Terminal("harness check"),
            Terminal("harness defer --reason ''"),
            Terminal("harness defer --reason 'no runner here'"),
            Terminal("harness pause"),
            Terminal("harness resume"),
            Terminal("harness ok"),
            Terminal("harness report"),
        ],
    },
    Scene {
        title: "Setting up, and taking out",
        files: &[("Makefile", "test:\n\tsh test.sh\n")],
        steps: &[
            Terminal("harness doctor"),
            Terminal("harness init"),
            Terminal("harness init"),
            Terminal("harness init --remove"),
            Prepare("mkdir -p .claude; echo '{' >.claude/settings.json"),
            Terminal("harness init"),
        ],
    },
    Scene {
        title: "The usual errors",
        files: &[CHECKED],
        steps: &[
            Terminal("harness stauts"),
            Terminal("harness defer"),
            Terminal("harness check missing.sh"),
            Terminal("harness status --session nobody"),
            Terminal("harness report --base nowhere"),
            Terminal("harness replay missing.jsonl"),
            Terminal("cd ../home && harness check"),
            Terminal("cd ../home && harness pause"),
        ],
    },
];
