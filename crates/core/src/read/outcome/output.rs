//! A call's output as clean lines, and the signs in them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::runners::{OutputSign, RunnerFormat};
use super::{pattern, sieve};
use crate::model::run::RunKind;
use crate::read::shell::has;
use crate::read::shell::reach::holds_any;

/// A long output is read only for this many lines at each end.
const END_LINES: usize = 1500;
const LINE_BYTES: usize = 400;

#[derive(Clone, Copy)]
pub struct Signal<'a> {
    pub line: usize,
    pub runner: &'static RunnerFormat,
    pub sign: OutputSign,
    pub count: usize,
    pub name: &'a str,
    /// The line without its prefixes. For unittest's verdict, the line before it that counts the
    /// tests.
    pub text: &'a str,
    /// A task runner put the package and its task before the line, as in `web:test:`.
    pub is_under_a_task: bool,
}

impl Signal<'_> {
    pub fn is_failure(&self) -> bool {
        matches!(
            self.sign,
            OutputSign::Failures | OutputSign::Fail | OutputSign::Failed | OutputSign::Fault
        )
    }

    /// Whether the signal tells of a failure, or of a run that never started.
    pub fn is_trouble(&self) -> bool {
        self.is_failure() || self.sign == OutputSign::Missing
    }

    pub fn is_of(&self, program: &str) -> bool {
        has(self.runner.programs, program)
    }

    /// Whether the signal comes at the end of a run, and not on the way.
    pub fn is_summary(&self) -> bool {
        !matches!(self.sign, OutputSign::Failed | OutputSign::Fault)
    }
}

/// The text without terminal escapes.
pub fn plain(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut pieces = text.split('\x1b');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain.push_str(match piece.as_bytes() {
            [b'[', ..] => piece[1..]
                .split_once(|c: char| c.is_ascii_alphabetic())
                .map_or("", |(_, rest)| rest),
            [b']', ..] => piece.split_once('\x07').map_or("", |(_, rest)| rest),
            [b'(', _, ..] => piece.get(2..).unwrap_or_default(),
            _ => piece.trim_start_matches('\\'),
        });
    }
    Cow::Owned(plain)
}

/// The lines, trimmed. A line that was redrawn with `\r` gives only its last state.
pub fn lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > 2 * END_LINES {
        lines.drain(END_LINES..lines.len() - END_LINES);
    }
    let is_redrawn = memchr::memchr(b'\r', text.as_bytes()).is_some();
    for line in &mut lines {
        if is_redrawn {
            *line = line.trim_end().rsplit('\r').next().unwrap_or_default();
        }
        let last = line.trim();
        *line = &last[..last.floor_char_boundary(LINE_BYTES)];
    }
    lines
}

/// The line without its rules of `=`, and then without what a task runner, a logger or `grep -n`
/// put before it.
pub fn forms(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    let line = line.trim_matches(['=', ' ', '─']);
    let unprefixed = without_prefix(line).map(|rest| rest.trim_matches(['=', ' ']));
    std::iter::once(line).chain(unprefixed)
}

fn without_prefix(line: &str) -> Option<&str> {
    let (first, rest) = line.split_once(' ')?;
    match first.as_bytes() {
        // `[INFO] text`
        [b'[', .., b']'] => Some(rest),
        // `#8 1.204 text`, from a Docker build
        [b'#', b'0'..=b'9', ..] => rest.split_once(' ').map(|(_, rest)| rest),
        // `12:text`
        [b'0'..=b'9', ..] if first.contains(':') => line
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(':'),
        // `web:test: text`
        [name @ .., b':'] if name.contains(&b':') => Some(rest),
        // `packages/web test: text`
        _ if first.contains('/') => {
            let (task, rest) = rest.split_once(": ")?;
            (!task.contains(' ')).then_some(rest)
        }
        // `app-1  | text`, from Compose
        _ if first.contains(['-', '_']) => rest.trim_start().strip_prefix("| "),
        _ => None,
    }
}

/// The sign in a line, by the first pattern that is `asked` for and fits.
fn read(
    at: usize,
    line: &str,
    asked: impl Fn(&RunnerFormat, OutputSign) -> bool,
) -> Option<Signal<'_>> {
    sieve::candidates(line).find_map(|(runner, sign, wanted)| {
        if !asked(runner, sign) {
            return None;
        }
        let found = pattern::find(wanted, line)?;
        let sign = match sign {
            OutputSign::Skips if counts_one_number_twice(line, found.count) => OutputSign::NoTests,
            OutputSign::OutOf if !counts_one_number_twice(line, found.count) => OutputSign::Fail,
            OutputSign::Skips | OutputSign::OutOf => OutputSign::Pass,
            other => other,
        };
        Some(Signal {
            line: at,
            runner,
            sign,
            count: found.count,
            name: found.name,
            text: line,
            is_under_a_task: false,
        })
    })
}

/// Whether `sum`, of two numbers in the line, is twice the first.
fn counts_one_number_twice(line: &str, sum: usize) -> bool {
    let first = line.split(' ').find_map(|word| word.parse::<usize>().ok());
    first.and_then(|number| number.checked_mul(2)) == Some(sum)
}

pub fn signals<'a>(lines: &[&'a str]) -> Vec<Signal<'a>> {
    let mut signals: Vec<Signal> = (0..lines.len())
        .filter_map(|at| signal_at(lines, at))
        .collect();
    // TAP's `ok` is also said of a suite whose tests were all skipped, so a count of passes has the
    // last word.
    if lines.iter().any(|line| line.starts_with("# pass ")) {
        signals.retain(|signal| {
            !lines[signal.line].starts_with("ok ") || !has(signal.runner.programs, "prove")
        });
    }
    settle_counts_of_no_failures(&mut signals);
    signals
}

fn signal_at<'a>(lines: &[&'a str], at: usize) -> Option<Signal<'a>> {
    let line = lines[at];
    let mut signal =
        forms(line).find_map(|form| read(at, form, |_, sign| sign != OutputSign::Name))?;
    signal.is_under_a_task = line
        .split_once(signal.text)
        .is_some_and(|(prefix, _)| prefix.contains("test"));
    if signal.is_of("unittest")
        && matches!(signal.sign, OutputSign::Pass | OutputSign::Failures)
        && let Some(count) = unittest_count(&lines[..at])
    {
        signal.text = count;
    }
    let skipped = line
        .strip_prefix("OK (skipped=")
        .and_then(|rest| rest.strip_suffix(')'));
    if let Some(skipped) = skipped
        && let Some(count) = unittest_count(&lines[..at])
        && count.contains(&format!("Ran {skipped} "))
    {
        signal.sign = OutputSign::NoTests;
        return Some(signal);
    }
    if !line.ends_with("OK") {
        return Some(signal);
    }
    // Many programs print `OK`. It is unittest's after its count, or when a filter left little
    // else.
    let is_pass = match unittest_count(&lines[..at]) {
        Some(count) => !count.contains("Ran 0 "),
        None => lines.len() <= 3,
    };
    is_pass.then_some(signal)
}

/// The line such as `Ran 3 tests` among the last few of `lines`.
fn unittest_count<'a>(lines: &[&'a str]) -> Option<&'a str> {
    lines
        .iter()
        .rev()
        .take(3)
        .find(|line| line.contains("Ran "))
        .copied()
}

/// `0 fail` tells of a pass, unless the same summary says that nothing passed.
fn settle_counts_of_no_failures(signals: &mut [Signal]) {
    const SUMMARY_LINES: usize = 4;
    for at in 0..signals.len() {
        let own = signals[at];
        if own.sign != OutputSign::NoFailures {
            continue;
        }
        let mut around = signals.iter().take(at + 2).skip(at.saturating_sub(1));
        let is_empty = around.any(|other| {
            other.sign == OutputSign::NoTests && other.line.abs_diff(own.line) <= SUMMARY_LINES
        });
        signals[at].sign = if is_empty {
            OutputSign::NoTests
        } else {
            OutputSign::PartPass
        };
    }
}

/// What a watcher printed for the last change, if it is now waiting for the next one.
pub fn last_cycle(text: &str) -> Option<&str> {
    const WAITING: [&str; 6] = [
        "Waiting for file changes",
        "Watching for file changes",
        "Watch Usage",
        "[Finished running",
        "waiting for changes",
        "Waiting for a file to change",
    ];
    const TRAILING_LINES: usize = 9;
    let (at, mark) = WAITING
        .iter()
        .filter_map(|mark| Some((text.rfind(mark)?, mark)))
        .max()?;
    let after = text[at..].to_lowercase();
    let is_idle = after.lines().count() <= TRAILING_LINES
        && !["change detected", "rerun ", "[running"]
            .iter()
            .any(|start| after.contains(start) && !after.contains("press "));
    let start = text[..at]
        .rfind(mark)
        .map_or(0, |earlier| earlier + mark.len());
    is_idle.then(|| &text[start..at + mark.len()])
}

/// A failed test brings a traceback and a task runner's complaint with it, and those are no further
/// failures.
pub fn failures<'a>(signals: &'a [Signal<'a>]) -> Vec<&'a Signal<'a>> {
    let of_tests = signals
        .iter()
        .filter(|signal| signal.runner.kind == Some(RunKind::Test));
    let mut failures: Vec<&Signal> = of_tests.filter(|signal| signal.is_failure()).collect();
    // nextest quotes what each failed test printed, in cargo's words.
    if failures.iter().any(|signal| signal.is_of("nextest")) {
        failures.retain(|signal| signal.is_of("nextest"));
    }
    failures
}

pub fn names(lines: &[&str], signals: &[Signal]) -> BTreeSet<String> {
    let mut runners: Vec<&'static RunnerFormat> = failures(signals)
        .iter()
        .map(|signal| signal.runner)
        .collect();
    runners.dedup_by_key(|runner| std::ptr::from_ref(*runner));
    let mut names = BTreeSet::new();
    for runner in runners.into_iter().take(8) {
        for line in lines {
            let signal = forms(line)
                .rev()
                .find_map(|form| read(0, form, |other, _| std::ptr::eq(other, runner)));
            if let Some(signal) = signal
                && matches!(signal.sign, OutputSign::Failed | OutputSign::Name)
                && !is_heading(signal.name)
            {
                names.insert(signal.name.to_owned());
            }
        }
        if has(runner.programs, "mocha") {
            names.extend(mocha_names(lines));
        }
        if has(runner.programs, "node") {
            drop_node_suites(&mut names, lines, counted_failures(signals));
        }
    }
    names
}

/// The failed tests, if `lines` name all that `signals` count. Without a count, only a `whole`
/// output is believed.
pub fn failed_tests(lines: &[&str], signals: &[Signal], whole: bool) -> Vec<String> {
    let failures = failures(signals);
    let names = names(lines, signals);
    let complete = match counted_failures(signals) {
        0 => whole,
        count => count == names.len(),
    };
    let faulty = failures
        .iter()
        .any(|signal| signal.sign == OutputSign::Fault);
    if complete && !faulty {
        names.into_iter().collect()
    } else {
        Vec::new()
    }
}

fn counted_failures(signals: &[Signal]) -> usize {
    let failures = failures(signals).into_iter();
    let summaries = failures.filter(|signal| signal.sign == OutputSign::Failures);
    summaries.fold(0, |sum, signal| sum.saturating_add(signal.count))
}

/// Node calls a `describe` failed along with its test, and counts only the test. It does count a
/// test with subtests.
fn drop_node_suites(names: &mut BTreeSet<String>, lines: &[&str], count: usize) {
    let mut tests = names.clone();
    for (line, next) in lines.iter().zip(lines.iter().skip(1)) {
        if let Some(suite) = line.strip_prefix("▶ ") {
            tests.remove(suite);
        } else if let Some(suite) = line.strip_prefix("# Subtest: ")
            && next.starts_with("# Subtest: ")
        {
            tests.remove(suite);
        }
    }
    if tests.len() == count {
        *names = tests;
    }
}

/// What looks like a test's name to a pattern, and is none.
fn is_heading(name: &str) -> bool {
    has("Console BUILD", name)
        || name.starts_with("> Task")
        || name.starts_with("at ")
        || name.is_empty()
}

/// Mocha spreads a name over several lines, from `1) suite` to `test:`.
fn mocha_names(lines: &[&str]) -> Vec<String> {
    let report = lines
        .iter()
        .position(|line| line.ends_with(" failing"))
        .unwrap_or(lines.len());
    (report..lines.len())
        .filter_map(|at| mocha_name(&lines[at..]))
        .collect()
}

/// The name that starts on the first of `lines`.
fn mocha_name(lines: &[&str]) -> Option<String> {
    let first = pattern::find("{n}) {name}", lines.first()?)?.name;
    let last = lines.iter().take(8).position(|line| line.ends_with(':'))?;
    let mut parts = vec![first];
    parts.extend(&lines[1..=last]);
    Some(parts.join(" ").trim_end_matches(':').to_owned())
}

/// Whether the line speaks of an error, other than to say that there is none.
pub fn hints_at_trouble(line: &str) -> bool {
    const TROUBLE: &str = "error errors fail failed failing failure failures fatal panic exception traceback cannot \
        aborted ошибка сбой erro falha fehler échec erreur errore";
    let lower = line.to_lowercase();
    // Chinese has no spaces to find a word by.
    if ["失败", "失敗", "错误", "錯誤", "❌"]
        .iter()
        .any(|word| line.contains(word))
        && !line.contains('0')
    {
        return true;
    }
    // An exception's class opens its line: `TypeError: …`.
    if line.split_once(": ").is_some_and(|(class, _)| {
        !class.contains(' ') && (class.ends_with("Error") || class.ends_with("Exception"))
    }) {
        return true;
    }
    // A file's name is one word, so `errors.ts` is no hint.
    let words: Vec<&str> = lower
        .split([' ', '\t', ':', ',', '[', ']', '(', ')', '!'])
        .filter(|word| !word.is_empty())
        .collect();
    !words.iter().any(|word| has("warning warn", word))
        && (0..words.len())
            .any(|at| has(TROUBLE, words[at].trim_end_matches('.')) && !is_denied(&words, at))
}

/// As the `errors` is in `no errors` and in `errors: 0`.
fn is_denied(words: &[&str], at: usize) -> bool {
    at > 0 && has("0 no without", words[at - 1]) || words.get(at + 1) == Some(&"0")
}

/// Whether the line says, in no known runner's words, that tests passed.
pub fn tells_of_passes(line: &str) -> bool {
    const PASSES: &[&str] = &["passed", "passing", "succeeded", "通过", "通過", "пройден"];
    const DENIALS: &[&str] = &["not pass", "未通", "不通", "не пройден"];
    const FAILURES: &[&str] = &["fail", "失败", "error"];
    let lower = line.to_lowercase();
    if !line.starts_with("PASS") && !holds_any(&lower, PASSES) || holds_any(&lower, DENIALS) {
        return false;
    }
    // A zero counts the passes, unless the line has failures for it to count.
    !lower.split([' ', ':']).any(|word| word == "0") || holds_any(&lower, FAILURES)
}
