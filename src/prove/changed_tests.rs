//! The tests that a change added or changed, and which of them a runner names as failed.

use std::collections::BTreeSet;

use harness_core::model::path;
use harness_core::model::proof::TestEffect;
use harness_core::model::settings::Settings;
use harness_core::model::text::words;
use harness_core::read::change::FileChange;
use harness_core::read::file_kind;
use harness_core::read::inventory::{self, Test};

use super::sources;

#[derive(Debug, Default)]
pub struct ChangedTest {
    pub file: String,
    pub name: String,
    pub words: BTreeSet<String>,
    /// Whether one of the checks may run its file.
    pub is_in_the_suite: bool,
    is_skipped: bool,
    /// The names of the file's other tests.
    neighbours: Vec<String>,
}

pub fn of(changes: &[FileChange], settings: &Settings) -> Vec<ChangedTest> {
    let mut found = Vec::new();
    for change in changes {
        let may_hold_tests = sources::is_of_the_tests(&change.path, settings)
            && !file_kind::is_sample(&change.path)
            || path::extension(&change.path) == "rs";
        if may_hold_tests && change.needs_a_run() {
            found.extend(in_file(change));
        }
    }
    found
}

fn in_file(change: &FileChange) -> Vec<ChangedTest> {
    let diff = change.code_diff();
    let [old_lines, new_lines] =
        [&diff.before, &diff.after].map(|text| text.lines().collect::<Vec<_>>());
    let old = inventory::tests(&diff.before);
    let new = inventory::tests(&diff.after);
    let mut changed = Vec::new();
    for test in &new {
        let is_as_before = old.iter().any(|was| {
            was.name == test.name
                && was.body == test.body
                && head(&old_lines, was) == head(&new_lines, test)
        });
        if is_as_before {
            continue;
        }
        let lines = [head(&new_lines, test), test.body.clone()].concat();
        let others = new.iter().filter(|other| other.line != test.line);
        changed.push(ChangedTest {
            file: change.path.clone(),
            name: test.name.to_owned(),
            words: lines
                .into_iter()
                .flat_map(words)
                .map(str::to_owned)
                .collect(),
            is_in_the_suite: false,
            is_skipped: test.skipped,
            neighbours: others.map(|other| other.name.to_owned()).collect(),
        });
    }
    changed
}

/// The test's first line, and the decorators above it, which may hold its cases.
fn head<'a>(lines: &[&'a str], test: &Test) -> Vec<&'a str> {
    let header = test.line - 1;
    let mut start = header;
    for at in (0..header).rev() {
        let line = lines[at].trim_start();
        if line.starts_with('@') || line.starts_with("#[") {
            start = at;
        } else if !line.is_empty()
            && indent(lines[at]) <= indent(lines[header])
            && !line.starts_with([')', ']'])
        {
            break;
        }
    }
    lines[start..=header]
        .iter()
        .map(|line| line.trim())
        .collect()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether `name` is the last part of a qualified name such as `sum > adds` or `Sum.adds`.
fn ends_with_name(text: &str, name: &str) -> bool {
    text.strip_suffix(name)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', ':', '.']))
}

impl ChangedTest {
    /// What a trial with these failures shows of this test. `are_all` says that the test was in the
    /// run, and that `failures` are all that failed there.
    pub fn effect(&self, failures: &[String], are_all: bool) -> TestEffect {
        let failed = failures
            .iter()
            .filter(|failure| self.is_named_by(failure))
            .count();
        let namesakes = self
            .neighbours
            .iter()
            .filter(|name| **name == self.name)
            .count();
        let has_placeholders = self.name.contains(['%', '$', '#', '\\']);
        if failed > namesakes {
            return TestEffect::FailsWithout;
        }
        if failed > 0 || !are_all || self.is_skipped || has_placeholders && !failures.is_empty() {
            return TestEffect::Unknown;
        }
        TestEffect::PassesWithout
    }

    pub fn is_named_by(&self, failure: &str) -> bool {
        let first = failure.split("::").next().unwrap_or_default();
        let first = first.split(' ').next().unwrap_or_default();
        let is_elsewhere = file_kind::is_test(first)
            && file_kind::is_code(first)
            && path::file_name(first) != path::file_name(&self.file);
        if is_elsewhere {
            return false;
        }
        if let Some((method, class)) = failure.split_once(" (")
            && self.file.ends_with(".py")
            && !method.contains("::")
        {
            let module = sources::module_name(&self.file);
            return method == self.name && words(class).any(|word| word == module);
        }
        // pytest's `test_a[1]`, Go's `TestA/case` and Java's `a()` are cases of one test.
        let bare = failure
            .split(['[', '('])
            .next()
            .unwrap_or_default()
            .trim_end();
        let go_test = failure.split('/').next().unwrap_or_default();
        [failure, bare, go_test].into_iter().any(|text| {
            let mut longer = self
                .neighbours
                .iter()
                .filter(|name| name.len() > self.name.len());
            ends_with_name(text, &self.name) && !longer.any(|other| ends_with_name(text, other))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::TestEffect::*;
    use super::*;

    fn changed(file: &str, before: &str, after: &str) -> Vec<ChangedTest> {
        of(
            &[FileChange::between(file, before, after)],
            &Settings::default(),
        )
    }

    #[test]
    fn a_test_has_changed_with_its_body_or_its_cases() {
        let old = "@cases(\n    1,\n)\ndef test_a(n):\n    assert n\n\ndef test_b():\n    assert 3\n\ndef test_c():\n    assert 4\n";
        let new = old.replace("1,", "1, 2,").replace('4', "5");
        let tests = changed("test_x.py", old, &new);
        let names: Vec<&str> = tests.iter().map(|test| test.name.as_str()).collect();
        assert_eq!(names, ["test_a", "test_c"]);
    }

    #[track_caller]
    fn check(file: &str, code: &str, failure: &str, expected: TestEffect) {
        let tests = changed(file, "", code);
        assert_eq!(tests[0].effect(&[failure.to_owned()], true), expected);
    }

    #[test]
    fn a_failure_is_that_of_one_test_in_one_file() {
        let python = "def test_a():\n    assert 1\n";
        check("test_a.py", python, "test_a.py::test_a[x/y]", FailsWithout);
        check(
            "test_a.py",
            python,
            "test_a (test_a.C.test_a)",
            FailsWithout,
        );
        check("test_a.py", python, "test_a.py::test_b", PassesWithout);
        check(
            "test_a.py",
            python,
            "test_b (test_a.C.test_b)",
            PassesWithout,
        );
        check("test_a.py", python, "test_b.py::test_a", PassesWithout);
        check(
            "test_a.py",
            &python.repeat(2),
            "test_a.py::C::test_a",
            Unknown,
        );
        let script = "it('adds', () => {})\nit('also adds', () => {})\n";
        check("a.test.js", script, "a.test.js > sum > adds", FailsWithout);
        check("a.test.js", script, "sum also adds", PassesWithout);
        check(
            "a_test.go",
            "func TestA(t) {\n}\n",
            "TestA/one",
            FailsWithout,
        );
    }
}
