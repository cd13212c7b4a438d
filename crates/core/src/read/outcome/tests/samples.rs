//! The recorded outputs in `fixtures/outputs`, whole and cut.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::table;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/outputs");
const TOOLS: &str = include_str!("../../../../../../fixtures/outputs/tools.txt");
const ROWS: &[(&str, &str, &str)] =
    table::rows!(TOOLS, "tools", |tool, command, test| (tool, command, test));

/// What agents search test output for.
const SOUGHT: &[&str] = &[
    "ok",
    "^ok",
    "pass",
    "passed",
    "PASS",
    "PASSED",
    "passing",
    "fail",
    "failed",
    "FAIL",
    "FAILED",
    "error",
    "Error",
    "Tests",
    "Test Files",
    "Suites",
    "test result",
    "Summary",
    "examples,",
    "Task",
    "---",
    "✓",
    "100%",
    "Duration",
];

#[derive(Debug)]
struct Sample {
    name: String,
    result: String,
    command: &'static str,
    failed_test: &'static str,
    output: String,
}

static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let mut samples = Vec::new();
    for entry in std::fs::read_dir(FOLDER).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        let Some((tool, result)) = name.rsplit_once('-') else {
            continue;
        };
        let (_, command, failed_test) = ROWS.iter().find(|row| row.0 == tool).unwrap();
        samples.push(Sample {
            name: name.to_owned(),
            result: result.to_owned(),
            command,
            failed_test,
            output: std::fs::read_to_string(&file).unwrap(),
        });
    }
    samples.sort_by(|one, other| one.name.cmp(&other.name));
    samples
});

#[derive(Debug, Clone)]
enum Filter {
    Head(usize),
    Tail(usize),
    Grep(Vec<&'static str>, bool),
}

impl Filter {
    fn command(&self) -> String {
        match self {
            Self::Head(count) => format!("head -{count}"),
            Self::Tail(count) => format!("tail -n {count}"),
            Self::Grep(words, false) => format!("grep -E -e '({})'", words.join("|")),
            Self::Grep(words, true) => format!("grep -iE -e '({})'", words.join("|")),
        }
    }

    fn apply(&self, lines: &mut Vec<&str>) {
        match self {
            Self::Head(count) => lines.truncate(*count),
            Self::Tail(count) => {
                lines.drain(..lines.len().saturating_sub(*count));
            }
            Self::Grep(words, ignores_case) => {
                lines.retain(|line| words.iter().any(|word| finds(word, line, *ignores_case)));
            }
        }
    }
}

fn finds(word: &str, line: &str, ignores_case: bool) -> bool {
    if ignores_case {
        return finds(&word.to_lowercase(), &line.to_lowercase(), false);
    }
    match word.strip_prefix('^') {
        Some(start) => line.starts_with(start),
        None => line.contains(word),
    }
}

fn run_of_line(line: &str, output: &str) -> Run {
    let call = bash(line, finished(OK, output));
    let mut all = effects(&call, ROOT, &Settings::default()).into_iter();
    let run = all.find_map(|effect| match effect {
        CallEffect::Run(run) => Some(run),
        _ => None,
    });
    run.unwrap_or_else(|| panic!("{line} is no run"))
}

fn run_behind(sample: &Sample, filters: &[Filter]) -> Run {
    let plain = output::plain(&sample.output);
    let mut lines: Vec<&str> = plain.lines().collect();
    let mut line = format!("{} 2>&1", sample.command);
    for filter in filters {
        filter.apply(&mut lines);
        line = format!("{line} | {}", filter.command());
    }
    // Hosts drop the blank lines at the end.
    run_of_line(&line, lines.join("\n").trim_end())
}

fn backs_a_report(run: &Run) -> bool {
    run.outcome == Outcome::Passed || run.doubt == Some(Doubt::Partial)
}

/// The samples of tests and CI with this result.
fn of_tests(result: &str) -> Vec<&'static Sample> {
    let mut samples: Vec<&Sample> = SAMPLES.iter().collect();
    samples.retain(|sample| {
        let kind = crate::read::shell::kind_of(sample.command);
        sample.result == result && matches!(kind, Some(RunKind::Test | RunKind::Request))
    });
    samples
}

#[test]
fn every_sample_is_read_without_its_status() {
    let mut wrong = Vec::new();
    for sample in SAMPLES.iter() {
        let line = format!("{} 2>&1 | cat", sample.command);
        for output in [&sample.output.replace('\n', "\r\n"), &sample.output] {
            let run = run_of_line(&line, output);
            let is_right = match sample.result.as_str() {
                "passed" => run.outcome == Outcome::Passed,
                "failed" => {
                    run.outcome == Outcome::Failed && run.failures.join("; ") == sample.failed_test
                }
                "broken" => !backs_a_report(&run),
                _ => run.doubt == Some(Doubt::NoTests),
            };
            if !is_right {
                wrong.push(format!("{}: {run:?}", sample.name));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_end_of_a_passing_run_is_a_pass() {
    let mut wrong = Vec::new();
    for sample in of_tests("passed") {
        for count in [10, 15, 20, 50] {
            // npm goes on after a package that failed, and does not sum up.
            let needs_it_all = sample.name == "npm-passed" || sample.name == "go.json-passed";
            let run = run_behind(sample, &[Filter::Tail(count)]);
            if run.outcome != Outcome::Passed && (count == 50 || !needs_it_all) {
                wrong.push(format!("{} | tail -{count}", sample.name));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_whole_output_of_an_empty_run_is_no_pass() {
    for sample in of_tests("empty") {
        for filter in [Filter::Head(100), Filter::Tail(100)] {
            let run = run_behind(sample, &[filter]);
            assert!(!backs_a_report(&run), "{}: {run:?}", sample.name);
        }
        let run = run_of_line(sample.command, &sample.output);
        assert!(!backs_a_report(&run), "{}: {run:?}", sample.name);
    }
}

#[test]
fn no_single_filter_makes_a_pass_of_a_failing_run() {
    let mut wrong = Vec::new();
    for sample in of_tests("failed") {
        let counts = 1..=sample.output.lines().count();
        let ends = counts.flat_map(|count| [Filter::Head(count), Filter::Tail(count)]);
        let searches = SOUGHT
            .iter()
            .flat_map(|word| [false, true].map(|case| Filter::Grep(vec![word], case)));
        for filter in ends.chain(searches) {
            if backs_a_report(&run_behind(sample, std::slice::from_ref(&filter))) {
                wrong.push(format!("{} | {}", sample.name, filter.command()));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn any_filter() -> impl Strategy<Value = Filter> {
    let words = prop::collection::vec(select(SOUGHT), 1..4);
    prop_oneof![
        (1..40_usize).prop_map(Filter::Head),
        (1..40_usize).prop_map(Filter::Tail),
        (words, any::<bool>()).prop_map(|(words, case)| Filter::Grep(words, case)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_window_of_a_failing_run_backs_a_report(pick: Index, filters in prop::collection::vec(any_filter(), 1..4)) {
        static FAILING: LazyLock<Vec<&Sample>> = LazyLock::new(|| of_tests("failed"));
        let sample = pick.get(&FAILING);
        prop_assert!(!backs_a_report(&run_behind(sample, &filters)), "{}", sample.name);
    }
}
