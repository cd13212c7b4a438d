//! Why a check went red once a change was taken out.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use harness_core::model::messages::english;
use harness_core::model::text::words;
use harness_core::model::{path, table};
use harness_core::read::{file_kind, outcome, secrets};

use super::pieces::{ChangePart, DividedChange, STUB_FAILURE, SignatureChange, Undo};

const TABLES: &str = include_str!("phrases.txt");

const PHRASES: &[(&str, &[&str])] = &[
    ("missing", table::list!(TABLES, "missing")),
    ("misfit", table::list!(TABLES, "misfit")),
    ("syntax", table::list!(TABLES, "syntax")),
    ("compiler", table::list!(TABLES, "compiler")),
    ("script", table::list!(TABLES, "script")),
    ("assertion", table::list!(TABLES, "assertion")),
    ("stopped", table::list!(TABLES, "stopped")),
    ("went on", table::list!(TABLES, "went on")),
    ("cached", table::list!(TABLES, "cached")),
    ("coverage", table::list!(TABLES, "coverage")),
    ("unloaded", table::list!(TABLES, "unloaded")),
    ("timeout", table::list!(TABLES, "timeout")),
    ("broken", table::list!(TABLES, "broken")),
    ("codes", table::list!(TABLES, "codes")),
    ("overlay", table::list!(TABLES, "overlay")),
    ("refused", table::list!(TABLES, "refused")),
];

/// The phrases of one table of `phrases.txt`.
fn phrases_of(kind: &str) -> impl Iterator<Item = &'static str> {
    let tables = PHRASES.iter().filter(move |(name, _)| *name == kind);
    tables.flat_map(|(_, phrases)| phrases.iter().copied())
}

#[derive(Debug, Clone, PartialEq)]
pub enum TrialResult {
    Green,
    Failed(FailedTests),
    /// A test does not load without a new name or argument, or hangs. The text says which.
    Weaker(String),
    /// These other parts do not build or fit without those that are out.
    Breaks(Vec<usize>),
    /// What happened, and the end of the output.
    Wrong(String, String),
    OutOfTime,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct FailedTests {
    pub names: Vec<String>,
    /// Every other test ran, and passed.
    pub are_all: bool,
    /// No test got as far as an assertion, for want of what this text names.
    pub weakness: Option<String>,
}

impl TrialResult {
    pub fn hang() -> Self {
        Self::Weaker(english!("piece.hangs").to_owned())
    }

    pub fn flaky() -> Self {
        Self::Wrong(english!("piece.flaky").to_owned(), String::new())
    }

    pub fn is_red(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Weaker(_))
    }

    pub fn failed_tests(&self) -> &[String] {
        match self {
            Self::Failed(tests) => &tests.names,
            _ => &[],
        }
    }
}

/// A trial whose check did not pass.
pub struct RedTrial<'a> {
    pub change: &'a DividedChange<'a>,
    /// The parts that were out. `None` for the whole change.
    pub out: Option<&'a [usize]>,
    /// The others, and their lines in the trial.
    pub kept: &'a [(usize, RangeInclusive<usize>)],
    /// The tests that fail with the change and at the base too.
    pub old_failures: &'a [String],
    /// The change's own code or tests speak of a full disk or the like.
    pub quotes_a_fault: bool,
    /// Whether the output names every test that failed.
    pub names_all: bool,
}

/// Whether the line holds a phrase of this row of `phrases.txt`.
fn says(line: &str, row: &str) -> bool {
    let line = line.to_lowercase();
    phrases_of(row).any(|phrase| line.contains(phrase))
}

/// Whether the word names the file: by its path, or by the end of it, as a tool does that runs in a
/// subfolder.
fn is_file(word: &str, file: &str) -> bool {
    let word = word.trim_start_matches("./");
    !word.is_empty() && (ends_with_path(word, file) || ends_with_path(file, word))
}

fn ends_with_path(long: &str, short: &str) -> bool {
    long.strip_suffix(short)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

fn any_line_says(lines: &[&str], row: &str) -> bool {
    lines.iter().any(|line| says(line, row))
}

/// Each `file:12`, `file(12,3)`, `"file", line 12` and `file:[12,3]` in the lines.
fn places(lines: &[&str]) -> Vec<(String, usize)> {
    let mut places = Vec::new();
    for line in lines {
        let line = line
            .replace('\\', "/")
            .replace("\", line ", ":")
            .replace(": line ", ":")
            .replace(":[", ":");
        let words: Vec<&str> = line.split([' ', '"', '\'', ':', '(', ')', ',']).collect();
        for pair in words.windows(2) {
            if pair[0].contains('.')
                && let Ok(number) = pair[1].parse()
            {
                places.push((pair[0].to_owned(), number));
            }
        }
    }
    places
}

/// The part of a compiler's output that is about errors, since warnings name files too.
fn errors(output: &str) -> Vec<&str> {
    let mut is_warning = false;
    let mut lines = Vec::new();
    for line in output.lines() {
        // A warning goes on until a blank line or an error.
        is_warning = line.starts_with("warning")
            || is_warning && !line.is_empty() && !line.starts_with("error");
        if !is_warning && !line.trim_start().starts_with(":::") {
            lines.push(line);
        }
    }
    lines
}

/// The names that a line says are not there. Only what is quoted or stands beside the phrase is a
/// name: the words around it may be new to the file by chance.
fn missing_names(line: &str) -> Vec<&str> {
    if !says(line, "missing") || says(line, "assertion") {
        return Vec::new();
    }
    let quoted = line.split(['`', '\'', '"', '‘', '’']).skip(1).step_by(2);
    let alone = line.split(": ").filter(|part| !part.contains(' '));
    let before = [" is not ", " undefined ("].into_iter().filter_map(|mark| {
        let (head, _) = line.split_once(mark)?;
        head.rsplit(' ').next()
    });
    let after = line.split("unknown field ").nth(1);
    let after = after.and_then(|rest| rest.split(' ').next());
    let names = quoted.chain(alone).chain(before).chain(after);
    names
        .flat_map(words)
        .filter(|word| !says(word, "missing") && !word.ends_with("Error"))
        .collect()
}

/// A runner's name for a whole file that it could not load.
fn is_a_load_failure(name: &str) -> bool {
    let is_a_file = !name.contains("::")
        && !name.contains(" > ")
        && !name.contains(" (line ")
        && file_kind::is_code(name.split(' ').next().unwrap_or_default());
    is_a_file || says(name, "unloaded")
}

/// The tests and the files of tests that the output names as failed.
pub fn failures(output: &str) -> Vec<String> {
    let names = outcome::named_failures(output);
    names.iter().map(|name| secrets::mask(name)).collect()
}

/// A script of the project's own has no runner's summary, and names a failed test as in `FAIL:
/// greet`. It may say the same of a step that did not build, so any sign of an error in the code
/// leaves it unnamed.
fn failures_of_a_script(lines: &[&str]) -> Vec<String> {
    let rows = ["missing", "misfit", "syntax", "compiler"];
    if lines
        .iter()
        .any(|line| rows.iter().any(|row| says(line, row)))
    {
        return Vec::new();
    }
    let mut names = Vec::new();
    for line in lines {
        let mut openings = phrases_of("script");
        if let Some(name) =
            openings.find_map(|opening| line.trim().strip_prefix(opening)?.strip_prefix(' '))
        {
            // What follows the name may differ from run to run.
            let name = name.split(": ").next().unwrap_or(name);
            names.push(secrets::mask(name.trim()));
        }
    }
    names
}

impl RedTrial<'_> {
    pub fn explain(&self, output: &str) -> TrialResult {
        let output = anstream::adapter::strip_str(output).to_string();
        let lines = errors(&output);
        if any_line_says(&lines, "broken")
            && !self.quotes_a_fault
            && !is_in_an_assertion(&lines, "broken")
        {
            return TrialResult::Wrong(english!("piece.tool-failed").to_owned(), tail(&output));
        }
        let mut named = failures(&output);
        if self.shows_nothing_new(&named, &output)
            || named.is_empty() && any_line_says(&lines, "coverage")
        {
            return TrialResult::Green;
        }
        if named.is_empty() {
            named = failures_of_a_script(&lines);
        }
        named.retain(|name| !self.old_failures.contains(name));
        let (unloaded, failed): (Vec<String>, Vec<String>) =
            named.into_iter().partition(|name| is_a_load_failure(name));
        let has_run = !failed.is_empty();
        let broken = self.broken_parts(&lines, has_run);
        if !broken.is_empty() {
            return TrialResult::Breaks(broken);
        }
        if let Some(half) = self.other_half(&lines) {
            return TrialResult::Breaks(vec![half]);
        }
        let weakness = self.weakness(&lines, has_run);
        if has_run {
            if lines.iter().filter(|line| says(line, "timeout")).count() >= failed.len() {
                return TrialResult::hang();
            }
            let has_asserted = lines.iter().any(|line| is_a_failed_assertion(line));
            return TrialResult::Failed(FailedTests {
                names: failed,
                are_all: self.names_all && unloaded.is_empty() && !has_stopped(&output),
                weakness: if has_asserted { None } else { weakness },
            });
        }
        let is_at_load = !unloaded.is_empty()
            || any_line_says(&lines, "unloaded")
            || output.contains(STUB_FAILURE);
        match weakness {
            Some(text) if self.is_in_a_test(&lines) => TrialResult::Weaker(text),
            _ if is_at_load && self.only_empties_functions() => {
                TrialResult::Weaker(english!("piece.needs-body").to_owned())
            }
            _ if any_line_says(&lines, "timeout") => TrialResult::hang(),
            _ => TrialResult::Wrong(english!("piece.no-name").to_owned(), tail(&output)),
        }
    }

    fn shows_nothing_new(&self, named: &[String], output: &str) -> bool {
        !named.is_empty()
            && named.iter().all(|name| self.old_failures.contains(name))
            && is_every_failure_named(self.names_all, named, output)
    }

    fn parts_out(&self) -> Vec<&ChangePart> {
        let parts = &self.change.parts;
        match self.out {
            Some(out) => out.iter().map(|at| &parts[*at]).collect(),
            None => parts.iter().collect(),
        }
    }

    /// An emptied function keeps its name and its signature, so it fits wherever it did.
    fn only_empties_functions(&self) -> bool {
        self.out.is_some() && self.parts_out().iter().all(|part| part.is_new_function())
    }

    fn is_taken_away(&self, name: &str) -> bool {
        let sources = self.change.sources;
        match self.out {
            None => sources.iter().any(|source| source.new_names.contains(name)),
            Some(_) => self
                .parts_out()
                .iter()
                .any(|part| !part.is_new_function() && part.brings(name)),
        }
    }

    /// The words of the errors about a call. A compiler names the function on another line than the
    /// error.
    fn misfits<'a>(&self, lines: &[&'a str], has_run: bool) -> BTreeSet<&'a str> {
        let mut about: Vec<&str> = lines.to_vec();
        about.retain(|line| says(line, "misfit") && !says(line, "assertion"));
        if !has_run && !about.is_empty() {
            about = lines.to_vec();
        }
        about.into_iter().flat_map(words).collect()
    }

    /// The parts that are in, and that the errors show to belong with those that are out. Tests
    /// that fail only because the code around them no longer fits together show nothing of a piece.
    fn broken_parts(&self, lines: &[&str], has_run: bool) -> Vec<usize> {
        let Some(places_out) = self.out else {
            return Vec::new();
        };
        if self.only_empties_functions() {
            return Vec::new();
        }
        let out = self.parts_out();
        let missing: Vec<&str> = lines.iter().flat_map(|line| missing_names(line)).collect();
        let misfits = self.misfits(lines, has_run);
        let parts = &self.change.parts;
        let mut kept: Vec<usize> = (0..parts.len()).collect();
        kept.retain(|at| !places_out.contains(at));
        let mut broken = kept.clone();
        broken.retain(|at| {
            let part = &parts[*at];
            self.shares_a_missing_name(part, &out, &missing)
                || is_called_wrongly(part, &out, &misfits)
                || has_run && calls_wrongly(part, &out, &misfits)
        });
        if broken.is_empty() && !has_run {
            broken = self.parts_with_errors(lines);
        }
        if broken.is_empty() && !has_run {
            let named: BTreeSet<&str> = lines.iter().flat_map(|line| words(line)).collect();
            broken = kept;
            broken.retain(|at| is_wanted_back(&parts[*at], &out, &named));
        }
        broken
    }

    /// Whether the kept part uses a missing name that went out, or removed one that a part put back
    /// needs.
    fn shares_a_missing_name(
        &self,
        kept: &ChangePart,
        out: &[&ChangePart],
        missing: &[&str],
    ) -> bool {
        missing.iter().any(|name| {
            let uses_it = kept.brings(name) && self.is_taken_away(name);
            let removed_it = kept.drops(name)
                && out
                    .iter()
                    .any(|part| part.drops(name) && may_lend(kept, part));
            uses_it || removed_it
        })
    }

    fn parts_with_errors(&self, lines: &[&str]) -> Vec<usize> {
        // A traceback passes through code that is in order.
        if lines
            .iter()
            .any(|line| line.contains("Traceback") || line.contains(": in <module>"))
        {
            return Vec::new();
        }
        let places = places(lines);
        let with_errors = self.kept.iter().filter(|(part, own)| {
            let file = self.change.path(*part);
            places
                .iter()
                .any(|(word, line)| own.contains(line) && is_file(word, file))
        });
        with_errors.map(|(part, _)| *part).collect()
    }

    /// A hunk may be half of a block, and a test that runs the file then fails whatever the hunk
    /// does. Gives the nearest part that is still in.
    fn other_half(&self, lines: &[&str]) -> Option<usize> {
        let change = self.change;
        let half = *self.out?.iter().find(|part| {
            let file = path::file_name(change.path(**part));
            let mut lines = lines.iter();
            lines.any(|line| line.contains(file) && says(line, "syntax"))
        })?;
        let kept = self.kept.iter().map(|(part, _)| *part);
        kept.filter(|part| change.path(*part) == change.path(half))
            .min_by_key(|part| part.abs_diff(half))
    }

    fn weakness(&self, lines: &[&str], has_run: bool) -> Option<String> {
        let missed = lines.iter().find_map(|line| {
            let mut names = missing_names(line).into_iter();
            names.rfind(|name| self.is_taken_away(name))
        });
        if let Some(name) = missed {
            return Some(english!("piece.needs-name", name = secrets::mask(name)));
        }
        let misfits = self.misfits(lines, has_run);
        let mut functions = self.parts_out();
        functions.retain(|part| part.signature != SignatureChange::Same);
        let mut names = functions.iter().flat_map(|part| &part.declares);
        let name = names.find(|name| misfits.contains(name.as_str()))?;
        Some(english!("piece.needs-signature", name))
    }

    fn names_a_test_file(&self, word: &str) -> bool {
        let mut sources = self.change.sources.iter();
        !path::extension(word).is_empty() && file_kind::is_test(word)
            || sources.any(|source| source.holds_tests && is_file(word, &source.path))
    }

    fn is_in_a_test(&self, lines: &[&str]) -> bool {
        lines.iter().any(|line| {
            line.replace('\\', "/")
                .split([' ', '"', ':', '('])
                .any(|word| self.names_a_test_file(word))
        })
    }
}

/// Whether the function's signature changed, and the errors about calls name the function.
fn is_misfit(function: &ChangePart, name: &str, misfits: &BTreeSet<&str>) -> bool {
    function.signature != SignatureChange::Same && misfits.contains(name)
}

/// Whether the old text of a part that is out calls the kept function by its old signature.
fn is_called_wrongly(kept: &ChangePart, out: &[&ChangePart], misfits: &BTreeSet<&str>) -> bool {
    kept.declares
        .iter()
        .any(|name| is_misfit(kept, name, misfits) && out.iter().any(|part| part.had(name)))
}

/// Whether the kept part calls a function that is out by its new signature.
fn calls_wrongly(kept: &ChangePart, out: &[&ChangePart], misfits: &BTreeSet<&str>) -> bool {
    out.iter().any(|function| {
        let mut names = function.declares.iter();
        names.any(|name| is_misfit(function, name, misfits) && kept.has(name))
    })
}

/// An import serves only its own file.
fn may_lend(kept: &ChangePart, out: &ChangePart) -> bool {
    kept.undo != Undo::Import || kept.source == out.source
}

/// Whether the errors name a changed type, or something removed, that the old text of a part needs
/// as it was.
fn is_wanted_back(kept: &ChangePart, out: &[&ChangePart], named: &BTreeSet<&str>) -> bool {
    if kept.is_piece {
        return false;
    }
    let mut names = kept
        .declares
        .iter()
        .filter(|name| named.contains(name.as_str()));
    names.any(|name| {
        out.iter().any(|part| match kept.undo {
            // Rust needs a trait's import without a word of the trait.
            Undo::Import => part.source == kept.source,
            _ => part.had(name) || part.had("Self") || part.had("self"),
        })
    })
}

/// A line of a traceback that only shows the test's source, as `assert f(1) == 2` does, is none.
fn is_a_failed_assertion(line: &str) -> bool {
    let line = line.trim_start_matches("E ").trim_start();
    line.contains("AssertionError") || line.starts_with("assertion ") || line.contains("- assert ")
}

fn is_in_an_assertion(lines: &[&str], row: &str) -> bool {
    lines
        .iter()
        .any(|line| says(line, row) && is_a_failed_assertion(line))
}

/// `is_counted`: the runner's count agrees with the names. A file that does not load spoils that
/// count.
pub fn is_every_failure_named(is_counted: bool, named: &[String], output: &str) -> bool {
    (is_counted || named.iter().any(|name| is_a_load_failure(name))) && !has_stopped(output)
}

pub fn has_stopped(output: &str) -> bool {
    says(output, "stopped") && !says(output, "went on")
}

pub fn speaks_of_a_fault(code: &str) -> bool {
    says(code, "broken") || says(code, "codes")
}

pub fn shows_cached_results(output: &str) -> bool {
    says(output, "cached")
}

/// Whether a check may have failed because it ran behind an overlay.
pub fn blames_an_overlay(output: &str) -> bool {
    says(output, "overlay")
}

pub fn tells_of_a_refusal(output: &str) -> bool {
    says(output, "refused")
}

/// The output is masked before it is cut, since the end of a private key does not look like one.
pub fn tail(output: &str) -> String {
    let masked = secrets::mask(&anstream::adapter::strip_str(output).to_string());
    let lines: Vec<&str> = masked.trim_end().lines().collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prove::sources::ChangedSource;

    const OLD: &str =
        "def cut(a):\n    return a\ndef price(a):\n    return cut(a)\ndef other():\n    return 1\n";
    const NEW: &str = "def cut(a, by=1):\n    return a - by\ndef price(a):\n    return cut(a, by=2)\ndef other():\n    return 2\n";

    /// `out` is a place among `cut`, `price` and `other`.
    fn explain(out: Option<usize>, old_failures: &[String], output: &str) -> TrialResult {
        let sources = [ChangedSource {
            new_names: ["sub".to_owned()].into(),
            ..ChangedSource::between("src/calc.py", OLD, NEW)
        }];
        let change = DividedChange::of(&sources, &BTreeSet::new());
        let trial = RedTrial {
            change: &change,
            out: out.as_ref().map(std::slice::from_ref),
            kept: &change.without(out.as_slice()).kept,
            old_failures,
            quotes_a_fault: false,
            names_all: true,
        };
        trial.explain(output)
    }

    fn failing(cause: &str) -> String {
        format!("FAILED test_a.py::test_add - {cause}\n1 failed, 2 passed in 0.1s")
    }

    #[test]
    fn a_named_test_is_the_right_reason_unless_it_failed_before() {
        let output = failing("assert 1 == 5");
        let name = ["test_a.py::test_add".to_owned()];
        assert_eq!(explain(None, &[], &output).failed_tests(), name);
        assert_eq!(explain(None, &name, &output), TrialResult::Green);
    }

    #[test]
    fn a_test_that_does_not_load_counts_only_for_a_new_name_or_argument() {
        let check = |error: &str| {
            let output =
                format!("test_a.py:1: in <module>\nE   {error}\nERROR test_a.py\n1 error in 0.1s");
            explain(None, &[], &output)
        };
        assert_eq!(
            check("ImportError: cannot import name 'sub' from 'calc'"),
            TrialResult::Weaker("a test needs the new name sub".into())
        );
        assert_eq!(
            check("TypeError: cut() got an unexpected keyword argument 'by'"),
            TrialResult::Weaker("a test needs the new signature of cut".into())
        );
        let other = check("ImportError: cannot import name 'mul' from 'calc'");
        assert!(matches!(other, TrialResult::Wrong(..)));
    }

    #[test]
    fn a_call_that_no_longer_fits_takes_its_caller_along() {
        let output = failing("TypeError: cut() got an unexpected keyword argument 'by'");
        assert_eq!(explain(Some(0), &[], &output), TrialResult::Breaks(vec![1]));
        assert!(explain(Some(2), &[], &failing("assert 1 == 2")).is_red());
    }

    #[test]
    fn a_compilers_error_takes_along_the_part_that_it_is_in() {
        let error = |line: usize| explain(Some(0), &[], &format!("src/calc.py:{line}:5: no"));
        assert_eq!(error(4), TrialResult::Breaks(vec![1]));
        assert!(matches!(error(2), TrialResult::Wrong(..)));
    }

    #[test]
    fn half_a_block_takes_the_other_half_along() {
        let output = format!("calc.py: 9: Syntax error\n{}", failing("wrong"));
        assert_eq!(explain(Some(2), &[], &output), TrialResult::Breaks(vec![1]));
        assert!(explain(Some(2), &[], &failing("Syntax error in the query")).is_red());
    }

    #[test]
    fn a_script_names_its_failed_test_unless_the_code_did_not_build() {
        let check = |output: &str| explain(None, &[], output);
        assert_eq!(check("FAIL: greet: got hi").failed_tests(), ["greet"]);
        assert_eq!(check("[FAIL] greet").failed_tests(), ["greet"]);
        assert!(!check("a.c:1:2: error: expected ';'\nFAIL: build").is_red());
        assert!(!check("run.sh: 3: jq: not found\nFAIL: greet").is_red());
    }

    #[test]
    fn names_and_output_are_masked() {
        let output = "FAILED test_a.py::test_url[https://bob:hunter2@db/x] - no\n1 failed in 0.1s";
        assert_eq!(
            explain(None, &[], output).failed_tests(),
            ["test_a.py::test_url[https://bob:***@db/x]"]
        );
        let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(30);
        let key = format!("-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\nerror");
        assert!(!tail(&key).contains("MIIE"));
        assert_eq!(tail("cookies.py:3: in test"), "cookies.py:3: in test");
    }

    #[test]
    fn a_full_disk_and_a_bare_status_prove_nothing_and_a_timeout_is_weaker() {
        let check = |output: &str| explain(None, &[], output);
        let full = "No space left on device";
        let fault = check(&failing(&format!("OSError: {full}")));
        assert!(matches!(fault, TrialResult::Wrong(..)));
        assert!(check(&failing(&format!("AssertionError: '' != '{full}'"))).is_red());
        assert!(matches!(check("make: *** Error 1"), TrialResult::Wrong(..)));
        assert_eq!(
            check(&failing("Failed: Timeout >5.0s")),
            TrialResult::hang()
        );
    }
}
