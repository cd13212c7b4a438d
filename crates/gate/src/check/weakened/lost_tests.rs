//! Tests that checked something before the change and no longer do.

use std::collections::{BTreeMap, HashSet};

use foldhash::fast::RandomState;
use harness_core::model::change::Kind;
use harness_core::model::finding::{Easing, Finding, Severity};
use harness_core::model::messages::english;
use harness_core::model::path;
use harness_core::model::settings::Tests;
use harness_core::model::text::{self, words};
use harness_core::read::change::{Content, FileChange, on_each_change};
use harness_core::read::inventory::{self, Test};
use harness_core::read::secrets::excerpt;
use harness_core::read::{diff, file_kind};

use super::{DELETED, EMPTIED, SKIPPED};

/// No test is so long that a change this far away would be inside it.
const MARGIN_BYTES: usize = 128 * 1024;

type Words<'a> = HashSet<&'a str, RandomState>;

struct Suite<'a> {
    change: &'a FileChange,
    before: Vec<Test<'a>>,
    after: Vec<Test<'a>>,
}

impl<'a> Suite<'a> {
    fn of(change: &'a FileChange) -> Self {
        let diff = change.code_diff();
        Self {
            change,
            before: inventory::tests(&diff.before),
            after: inventory::tests(&diff.after),
        }
    }

    /// Only the tests near the change. Their lines are not those of the file.
    fn near_the_change(change: &'a FileChange) -> Self {
        let [before, after] = change
            .code_diff()
            .around_the_changes(MARGIN_BYTES)
            .map(inventory::tests);
        Self {
            change,
            before,
            after,
        }
    }

    /// The names of the touched tests that are skipped or assert nothing.
    fn idle_tests(&self) -> Words<'a> {
        let (_, touched) = self.touched();
        let idle = touched
            .iter()
            .filter(|test| test.skipped || !test.asserts());
        idle.map(|test| test.name).collect()
    }

    /// The tests before and after, from the first that the change touched to the last.
    fn touched(&self) -> (&[Test<'a>], &[Test<'a>]) {
        let (_, before, after) = diff::without_equal_ends(&self.before, &self.after);
        (before, after)
    }

    fn may_have_lost_a_test(&self) -> bool {
        let (before, after) = self.touched();
        let names: Words = after.iter().map(|test| test.name).collect();
        before.iter().any(|test| is_missing_from(&names, test))
    }
}

pub fn check(changes: &[FileChange], tests: &Tests) -> Vec<Finding> {
    let code: Vec<&FileChange> = changes
        .iter()
        .filter(|change| {
            change.kind == Kind::Code && change.needs_a_run() && !file_kind::is_sample(&change.path)
        })
        .collect();
    let mut with_tests = code.clone();
    with_tests.retain(|change| change.is_test(tests) || has_rust_tests(change));
    if !on_each_change(with_tests.clone(), needs_a_closer_look).contains(&true) {
        return Vec::new();
    }
    let suites = on_each_change(with_tests, Suite::of);
    let mut findings: Vec<Finding> = suites.iter().flat_map(switched_off).collect();
    let tested: Vec<&FileChange> = code
        .into_iter()
        .filter(|change| !change.is_test(tests))
        .collect();
    if suites.iter().any(Suite::may_have_lost_a_test) {
        findings.extend(deleted(&suites, &tested));
    }
    findings
}

/// Most changes leave every test at work, which shows without reading the whole file.
fn needs_a_closer_look(change: &FileChange) -> bool {
    let near = Suite::near_the_change(change);
    let mut added = change.code_diff().added();
    !near.idle_tests().is_empty()
        || near.may_have_lost_a_test()
        || added.any(|(_, line)| inventory::is_focused(line))
}

/// Rust keeps tests beside the code.
fn has_rust_tests(change: &FileChange) -> bool {
    path::extension(&change.path) == "rs"
        && (change.diff().before.contains("test]") || change.diff().after.contains("test]"))
}

/// Tests that are still there, but skipped or hollow.
fn switched_off(suite: &Suite) -> Vec<Finding> {
    let file = &suite.change.path;
    let suspects = suite.idle_tests();
    let before = by_name(&suite.before, &suspects);
    let mut skipped: Vec<&Test> = Vec::new();
    let mut findings = Vec::new();
    for (name, now) in by_name(&suite.after, &suspects) {
        let Some(was) = before.get(name) else {
            continue;
        };
        if is_newly_skipped(was, &now) {
            skipped.extend(now.iter().find(|test| test.skipped));
        } else if let ([was], [now]) = (&was[..], &now[..])
            && is_emptied(was, now)
        {
            let message = english!("eased.no-assertion", name = quoted(now));
            findings.push(
                EMPTIED
                    .at(file, now.line, message)
                    .easing(Easing::Hollowed, [now.name]),
            );
        }
    }
    if let Some((line, names)) = about(&skipped) {
        let finding = SKIPPED.at(file, line, english!("eased.skipped", tests = names));
        findings.push(finding.easing(Easing::Skipped, skipped.iter().map(|test| test.name)));
    }
    let diff = suite.change.code_diff();
    if let Some((line, _)) = diff.added().find(|(_, line)| inventory::is_focused(line))
        && !diff.before.lines().any(inventory::is_focused)
    {
        let finding = SKIPPED.at(file, line, english!("eased.focused"));
        findings.push(finding.easing(Easing::Skipped, []));
    }
    findings
}

/// Compares the tests of one name. Groups often repeat a name, so the tests are counted.
fn is_newly_skipped(was: &[&Test], now: &[&Test]) -> bool {
    let was_skipped = was.iter().filter(|test| test.skipped).count();
    let now_skipped = now.iter().filter(|test| test.skipped).count();
    now_skipped > was_skipped && now.len() - now_skipped < was.len() - was_skipped
}

/// Whether the test lost its assertions and gained no line in their place.
fn is_emptied(was: &Test, now: &Test) -> bool {
    was.body != now.body
        && was.asserts()
        && !was.skipped
        && !now.asserts()
        && now
            .body
            .iter()
            .all(|line| was.body.contains(line) || was.body.iter().any(|old| old.contains(line)))
}

/// Tests that are gone, though nothing in the change explains why. `tested` is the changed code
/// other than tests.
fn deleted<'a>(suites: &'a [Suite<'a>], tested: &[&'a FileChange]) -> Vec<Finding> {
    let old_tests = suites.iter().flat_map(|suite| &suite.before);
    let new_tests = suites.iter().flat_map(|suite| &suite.after);
    let old_names: Words = old_tests.clone().map(|test| test.name).collect();
    let new_names: Words = new_tests.clone().map(|test| test.name).collect();
    let lost = old_tests
        .filter(|test| is_missing_from(&new_names, test))
        .count();
    let fresh: Vec<&Test> = new_tests
        .filter(|test| is_missing_from(&old_names, test))
        .collect();
    // As many new tests as lost ones is a renaming or a rewrite.
    if lost <= fresh.len() {
        return Vec::new();
    }
    let added = suites
        .iter()
        .flat_map(|suite| suite.change.code_diff().added());
    let mut arrived: Words = added.flat_map(|(_, line)| words(line)).collect();
    arrived.extend(fresh.iter().flat_map(|test| words_of(test)));
    let vanished = vanished(tested, suites);
    // Where the code changed and new tests came with it, people usually mean to drop the old ones.
    let severity = if !tested.is_empty() && !fresh.is_empty() {
        Severity::Warning
    } else {
        DELETED.severity
    };
    let mut findings = Vec::new();
    for suite in suites {
        let gone = unexplained_losses(suite, &new_names, &arrived, &vanished);
        if let Some(finding) = deletion_finding(suite.change, &gone) {
            findings.push(Finding {
                severity,
                ..finding
            });
        }
    }
    findings
}

/// Whether a test that runs and has a body is not among the `names`.
fn is_missing_from(names: &Words, test: &Test) -> bool {
    !names.contains(test.name) && !test.skipped && !test.body.is_empty()
}

/// The suite's lost tests that were neither merged into others nor removed with their feature.
/// `arrived` holds the words that the change added to tests, and `vanished` those that it took out
/// of the code.
fn unexplained_losses<'a>(
    suite: &'a Suite<'a>,
    new_names: &Words<'a>,
    arrived: &Words<'a>,
    vanished: &Words<'a>,
) -> Vec<&'a Test<'a>> {
    if suite.change.after == Content::Absent {
        let removed = suite.change.code_diff().removed();
        if removed
            .flat_map(|(_, line)| words(line))
            .any(|word| vanished.contains(word))
        {
            return Vec::new();
        }
    }
    let (mut lost, kept): (Vec<&Test>, Vec<&Test>) = suite
        .before
        .iter()
        .partition(|test| is_missing_from(new_names, test));
    let common: Words = kept.into_iter().flat_map(words_of).collect();
    lost.retain(|test| {
        let all: Words = words_of(test).collect();
        let own: Words = all.difference(&common).copied().collect();
        let telling = if own.is_empty() { &all } else { &own };
        let is_merged = telling.intersection(arrived).count() * 2 >= telling.len();
        !is_merged && all.is_disjoint(vanished)
    });
    lost
}

/// One finding for a file's deleted tests, at the line where the first of them stood.
fn deletion_finding(change: &FileChange, gone: &[&Test]) -> Option<Finding> {
    let (old_line, names) = about(gone)?;
    let hunks = &change.code_diff().hunks;
    let hunk = hunks
        .iter()
        .find(|hunk| hunk.removed.contains(&(old_line - 1)));
    let line = hunk.map_or(1, |hunk| hunk.added.start.max(1));
    let finding = DELETED.at(&change.path, line, english!("eased.deleted", tests = names));
    Some(finding.easing(Easing::Deleted, gone.iter().map(|test| test.name)))
}

/// The names that the change took out of the code for good: what a removed feature leaves behind.
fn vanished<'a>(code: &[&'a FileChange], suites: &[Suite]) -> Words<'a> {
    let in_tests: Words = suites
        .iter()
        .flat_map(|suite| &suite.before)
        .flat_map(|test| test.body.iter().copied())
        .collect();
    let mut vanished = Words::default();
    for change in code {
        let diff = change.code_diff();
        let remaining: Words = words(&diff.after).collect();
        let stem = if diff.after.is_empty() {
            path::file_name(&change.path).split('.').next()
        } else {
            None
        };
        let removed = diff
            .removed()
            .filter(|(_, line)| !in_tests.contains(line.trim()))
            .flat_map(|(_, line)| words(line))
            .chain(stem);
        vanished.extend(removed.filter(|word| {
            word.len() >= 3 && !remaining.contains(word) && !KEYWORDS.contains(word)
        }));
    }
    vanished
}

/// Words that leave a file with any statement, and name no feature.
const KEYWORDS: [&str; 18] = [
    "None", "and", "await", "const", "def", "else", "false", "for", "from", "import", "let", "new",
    "nil", "not", "null", "return", "self", "true",
];

fn words_of<'a>(test: &Test<'a>) -> impl Iterator<Item = &'a str> {
    test.body.iter().flat_map(|line| words(line))
}

/// The tests that have one of the `names`.
fn by_name<'a>(tests: &'a [Test<'a>], names: &Words) -> BTreeMap<&'a str, Vec<&'a Test<'a>>> {
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for test in tests.iter().filter(|test| names.contains(test.name)) {
        named.entry(test.name).or_default().push(test);
    }
    named
}

fn quoted(test: &Test) -> String {
    format!("`{}`", excerpt(test.name, 60))
}

/// The first line of these tests, and the opening of a sentence about them.
fn about(tests: &[&Test]) -> Option<(usize, String)> {
    let names: Vec<String> = tests.iter().map(|test| quoted(test)).collect();
    let subject = if names.len() == 1 {
        english!("eased.one-test", name = names[0])
    } else {
        english!("eased.some-tests", names = text::list(&names, 3))
    };
    Some((tests.iter().map(|test| test.line).min()?, subject))
}
