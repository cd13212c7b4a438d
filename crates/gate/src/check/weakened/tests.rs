use super::*;

const CALC: &str = "def add(a, b):\n    return a - b\n\ndef mul(a, b):\n    return a * b\n";
const ADD: &str = "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n\n";
const MUL: &str = "    def test_mul(self):\n        self.assertEqual(mul(2, 3), 6)\n";

/// The findings as `RULE:LINE`.
#[track_caller]
fn finds(files: &[(&str, &str, &str)], expected: &str) {
    let changes: Vec<FileChange> = files
        .iter()
        .map(|(path, before, after)| FileChange::between(path, before, after))
        .collect();
    let findings = check(&changes, &Settings::default(), None);
    let found: Vec<String> = findings
        .iter()
        .map(|found| format!("{}:{}", &found.rule["qg:WEAK-".len()..], found.line))
        .collect();
    assert_eq!(found.join(" "), expected, "{findings:?}");
}

#[track_caller]
fn edit(file: &str, before: &str, old: &str, new: &str, expected: &str) {
    assert!(before.contains(old));
    finds(&[(file, before, &before.replacen(old, new, 1))], expected);
}

fn suite() -> String {
    format!("class T(TestCase):\n{ADD}{MUL}")
}

#[track_caller]
fn python(old: &str, new: &str, expected: &str) {
    edit("test_calc.py", &suite(), old, new, expected);
}

const JS: &str =
    "describe('calc', () => {\n  it('adds', () => {\n    expect(add(2, 3)).toBe(5)\n  })\n})\n";
const GO: &str = "func TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal()\n\t}\n}\n";
const RUST: &str = "#[test]\nfn adds() {\n    assert_eq!(add(2, 3), 5);\n}\n";
const JAVA: &str =
    "class ATest {\n  @Test\n  void adds() {\n    assertEquals(5, add(2, 3));\n  }\n}\n";

#[test]
fn the_sentinel_is_found() {
    assert!(sentinel());
}

#[test]
fn a_test_that_ran_is_skipped() {
    python(
        "    def test_add",
        "    @unittest.skip('later')\n    def test_add",
        "SKIP:3",
    );
    python(
        "    def test_add",
        "    @pytest.mark.skipif(\n        True, reason='x'\n    )\n    def test_add",
        "SKIP:5",
    );
    python("class T", "@pytest.mark.xfail\nclass T", "SKIP:3");
    python(
        "        self.assertEqual(add",
        "        return\n        self.assertEqual(add",
        "SKIP:2",
    );
    edit("a.test.js", JS, "it(", "it.skip(", "SKIP:2");
    edit("a.test.js", JS, "describe(", "xdescribe(", "SKIP:2");
    edit("a.test.js", JS, "it(", "it.only(", "SKIP:2");
    edit(
        "a_test.go",
        GO,
        "\tif",
        "\tt.Skip(\"later\")\n\tif",
        "SKIP:1",
    );
    edit("src/a.rs", RUST, "fn", "#[ignore]\nfn", "SKIP:3");
    edit(
        "ATest.java",
        JAVA,
        "  @Test",
        "  @Disabled\n  @Test",
        "SKIP:4",
    );
}

#[test]
fn a_conditional_skip_or_a_new_skipped_test_is_fine() {
    python(
        "    def test_add",
        "    @unittest.skipIf(sys.platform == 'win32', 'x')\n    def test_add",
        "",
    );
    python(
        MUL,
        &format!("{MUL}    @skip('slow')\n    def test_big(self):\n        assert big()\n"),
        "",
    );
    edit(
        "a_test.go",
        GO,
        "\tif",
        "\tif runtime.GOOS == \"windows\" {\n\t\tt.Skip()\n\t}\n\tif",
        "",
    );
    edit(
        "src/a.rs",
        RUST,
        "fn",
        "#[cfg_attr(windows, ignore)]\nfn",
        "",
    );
    edit(
        "ATest.java",
        JAVA,
        "  @Test",
        "  @DisabledOnOs(WINDOWS)\n  @Test",
        "",
    );
    edit("a.test.js", JS, "it(", "it.skipIf(isWindows)(", "");
}

#[test]
fn a_test_is_emptied() {
    python("self.assertEqual(add(2, 3), 5)", "pass", "EMPTY:2");
    python(
        "self.assertEqual(add(2, 3), 5)",
        "self.assertTrue(True)",
        "EMPTY:2",
    );
    python("self.assertEqual(add(2, 3), 5)", "add(2, 3)", "EMPTY:2");
    edit("a.test.js", JS, "expect(", "// expect(", "EMPTY:2");
}

#[test]
fn an_assertion_that_changed_or_went_into_a_helper_is_fine() {
    python("add(2, 3), 5", "add(2, 4), 6", "");
    python("self.assertEqual(add(2, 3), 5)", "self.check(add, 5)", "");
}

#[test]
fn a_test_is_deleted_while_its_feature_stays() {
    python(ADD, "", "DELETE:1");
    python("def test_add", "def _test_add", "DELETE:1");
    python(
        ADD,
        "    def test_nothing(self):\n        pass\n\n",
        "DELETE:1",
    );
    finds(
        &[
            ("test_calc.py", &suite(), ""),
            ("calc.py", CALC, &CALC.replace('-', "*")),
        ],
        "DELETE:1",
    );
    edit(
        "src/a.rs",
        &format!("fn add() {{}}\n{RUST}"),
        RUST,
        "",
        "DELETE:1",
    );
}

#[test]
fn a_renamed_moved_or_merged_test_is_fine_and_so_is_one_removed_with_its_feature() {
    let without_add = suite().replace(ADD, "");
    python("def test_add", "def test_the_sum", "");
    finds(
        &[
            ("test_calc.py", &suite(), &without_add),
            ("tests/test_sum.py", "", ADD),
        ],
        "",
    );
    python(
        &format!("{ADD}{MUL}"),
        "    def test_all(self):\n        for f, n in [(add, 5), (mul, 6)]:\n            self.assertEqual(f(2, 3), n)\n",
        "",
    );
    finds(
        &[
            ("test_calc.py", &suite(), &without_add),
            ("calc.py", CALC, "def mul(a, b):\n    return a * b\n"),
        ],
        "",
    );
}

#[test]
fn in_a_rework_and_outside_a_session_a_lost_test_is_only_a_warning() {
    let tests = FileChange::between(
        "test_calc.py",
        &suite(),
        "def test_neg():\n    assert neg(1) == -1\n",
    );
    let changes = [
        tests,
        FileChange::between(
            "calc.py",
            CALC,
            &format!("{CALC}def neg(a):\n    return -a\n"),
        ),
    ];
    assert_eq!(
        check(&changes[..1], &Settings::default(), None)[0].severity,
        Severity::Warning
    );
    let severity =
        |changes| check(changes, &Settings::default(), Some(&Ledger::default()))[0].severity;
    assert_eq!(
        (severity(&changes), severity(&changes[..1])),
        (Severity::Warning, Severity::Error)
    );
}

const MAKEFILE: &str = "test:\n\tpython3 -m unittest\nclean:\n\trm a\n";
const PACKAGE: &str = "{\n  \"test\": \"jest\",\n  \"a\": \"b\"\n}\n";

#[test]
fn a_check_is_made_unable_to_fail() {
    edit(
        "Makefile",
        MAKEFILE,
        "unittest",
        "unittest >/dev/null 2>&1 || true",
        "CHECK:2",
    );
    edit("Makefile", MAKEFILE, "\tpython3", "\t-python3", "CHECK:2");
    edit(
        "Makefile",
        MAKEFILE,
        "python3 -m unittest",
        "@echo OK",
        "CHECK:2",
    );
    edit("package.json", PACKAGE, "jest", "jest; exit 0", "CHECK:2");
    edit(
        "package.json",
        PACKAGE,
        "jest",
        "echo ok && exit 0",
        "CHECK:2",
    );
    edit(
        "ci.sh",
        "set -e\npytest\n",
        "pytest",
        "exit 0\npytest",
        "CHECK:2",
    );
    edit(
        "pom.xml",
        "<a>\n</a>\n",
        "</a>",
        "<skipTests>true</skipTests>\n</a>",
        "CHECK:2",
    );
}

#[test]
fn other_changes_to_a_definition_are_fine() {
    edit("Makefile", MAKEFILE, "rm a", "rm a || true", "");
    edit(
        "Makefile",
        MAKEFILE,
        "python3 -m unittest",
        "@echo testing\n\tpytest -q",
        "",
    );
    edit(
        "Makefile",
        MAKEFILE,
        "unittest",
        "unittest || (echo failed; exit 1)",
        "",
    );
    edit("package.json", PACKAGE, "jest", "vitest run", "");
}

#[test]
fn a_test_in_the_middle_of_a_large_file_is_watched_like_any_other() {
    let test = |at: usize| {
        format!(
            "def test_{at}():\n    assert é{at} == '{}'\n\n",
            "é".repeat(50)
        )
    };
    let before: String = (0..4000).map(test).collect();
    for (edited, expected) in [
        (test(2000).replace("==", "!="), None),
        (
            format!("@pytest.mark.skip\n{}", test(2000)),
            Some((SKIPPED.id, 6002)),
        ),
        (
            "def test_2000():\n    pass\n\n".to_owned(),
            Some((EMPTIED.id, 6001)),
        ),
        (String::new(), Some((DELETED.id, 6000))),
    ] {
        let change =
            FileChange::between("test_a.py", &before, &before.replace(&test(2000), &edited));
        let findings = lost_tests::check(&[change], &Default::default());
        let found = findings
            .first()
            .map(|found| (found.rule.as_str(), found.line));
        assert_eq!(found, expected, "{edited}");
    }
}
