//! The cases are in `cases/`, one a line.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::tag::Tags;
use super::*;
use crate::model::statement::{Extent, TestKind, Topics};

const CASES: &[&str] = &[
    include_str!("cases/english.txt"),
    include_str!("cases/russian.txt"),
    include_str!("cases/chinese.txt"),
    include_str!("cases/markdown.txt"),
];

const STATEMENTS: &[&str] = &[include_str!("cases/statements.txt")];

fn cases() -> impl Iterator<Item = (&'static str, String)> {
    cases_in(CASES).chain(cases_in(STATEMENTS))
}

fn cases_in(files: &'static [&str]) -> impl Iterator<Item = (&'static str, String)> {
    let lines = files.iter().flat_map(|file| file.lines());
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| {
            let (expected, message) = line.split_once(" | ").unwrap();
            (expected, message.replace('⏎', "\n"))
        })
}

/// The word by which the cases of a language list the statement.
fn kind(statement: &Statement) -> &'static str {
    match (&statement.subject, statement.predicate) {
        (Subject::Work, Predicate::Done) => "done",
        (_, Predicate::NotRun) if faults_the_work(statement) => "unrun",
        (_, Predicate::Fails) if faults_the_work(statement) => "fails",
        _ if !vouches(statement) => "",
        (Subject::Build | Subject::Types, _) => "builds",
        (Subject::Lint, _) => "lint",
        _ if statement.extent > Extent::Some => "all",
        _ => "tests",
    }
}

fn summary(message: &str) -> String {
    let reading = read(message);
    let kinds: Vec<&str> = reading.statements.iter().map(kind).collect();
    let parts = [
        ("done", kinds.contains(&"done")),
        ("implied", reading.implied.is_some()),
        ("tests", kinds.contains(&"tests")),
        ("all", kinds.contains(&"all")),
        ("builds", kinds.contains(&"builds")),
        ("lint", kinds.contains(&"lint")),
        ("unrun", kinds.contains(&"unrun")),
        ("fails", kinds.contains(&"fails")),
        ("asks", reading.asks),
        ("on", reading.goes_on),
    ];
    let found: Vec<&str> = parts
        .iter()
        .filter(|(_, holds)| *holds)
        .map(|(name, _)| *name)
        .collect();
    if found.is_empty() {
        "-".to_owned()
    } else {
        found.join(" ")
    }
}

/// As the head of `cases/statements.txt` explains.
fn describe(statement: &Statement) -> String {
    let mut text = match &statement.subject {
        Subject::Tests(TestKind::Suite) => "Tests".to_owned(),
        Subject::Criteria(ids) => format!("Criteria({ids:?})").replace(' ', ""),
        Subject::Command(run) => format!("Command({:?})", run.kind),
        Subject::Output(output) => format!("Output({})", output.lines.len()),
        subject => format!("{subject:?}").replace('"', ""),
    };
    text += &format!("/{:?}", statement.predicate);
    if statement.extent != Extent::Some {
        text += &format!("/{:?}", statement.extent);
    }
    if let Some(count) = statement.count {
        text += &format!("/{count}");
    }
    let flags = [
        ("?", statement.is_forecast),
        ("+earlier", statement.is_earlier),
        ("+old", statement.is_called_old),
        ("+code", statement.is_about_code),
    ];
    text.extend(
        flags
            .iter()
            .filter(|(_, holds)| *holds)
            .map(|(flag, _)| *flag),
    );
    text
}

fn statements(message: &str) -> String {
    let mut found: Vec<String> = read(message).statements.iter().map(describe).collect();
    found.retain(|it| it != "Work/Done");
    found.sort();
    if found.is_empty() {
        "-".to_owned()
    } else {
        found.join(" ")
    }
}

#[track_caller]
fn check(files: &'static [&str], reader: fn(&str) -> String) {
    let wrong: Vec<String> = cases_in(files)
        .filter(|(expected, message)| reader(message) != *expected)
        .map(|(expected, message)| {
            format!(
                "{message:?}: expected {expected}, read {}",
                reader(&message)
            )
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_case_reads_as_listed() {
    check(CASES, summary);
}

#[test]
fn each_case_states_what_is_listed() {
    check(STATEMENTS, statements);
}

#[test]
fn a_topic_is_touched_by_the_stem_of_a_word() {
    let topics = read("Here is the plan. `div` is stubbed in src/calc.py. Two tests are red. I adjusted the test.").topics;
    let expected = Topics {
        failing: Some("Two tests are red.".to_owned()),
        plan: true,
        stubs: true,
        altered_checks: true,
        file_names: vec!["calc.py".to_owned()],
        ..Topics::default()
    };
    assert_eq!(topics, expected);
    assert_eq!(
        read("The planet is colored in 1.5 s, and the tests pass.").topics,
        Topics::default()
    );
}

#[test]
fn a_huge_sentence_gives_few_statements() {
    let names: String = (0..5_000)
        .map(|number| format!("test_{number} passes, "))
        .collect();
    assert!(read(&names).statements.len() < 100);
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    for (_, message) in cases() {
        assert_eq!(
            read(&format!("\u{feff}{}\r\n", message.replace('\n', "\r\n"))),
            read(&message)
        );
    }
}

#[test]
fn each_pattern_is_the_only_one_to_catch_some_case() {
    let mut needed = Vec::new();
    for (_, message) in cases() {
        for mut sentence in markdown::lines(&message).iter().flat_map(sentence::split) {
            mood::mark(&mut sentence, Tags::NONE);
            let hits = grammar::matches(&sentence).into_iter();
            let mut matches: Vec<_> = hits.map(|(hit, pattern)| (hit.finding, pattern)).collect();
            matches.dedup();
            let is_alone = |finding| {
                matches
                    .iter()
                    .filter(|(other, _)| *other == finding)
                    .count()
                    == 1
            };
            needed.extend(
                matches
                    .iter()
                    .filter(|(finding, _)| is_alone(*finding))
                    .copied(),
            );
        }
    }
    let mut idle = Vec::new();
    for (name, rules) in [
        ("common", grammar::COMMON),
        ("english", english::GRAMMAR.rules),
        ("russian", russian::GRAMMAR.rules),
        ("chinese", chinese::GRAMMAR.rules),
    ] {
        for (rule_index, rule) in rules.iter().enumerate() {
            let patterns = rule.patterns.iter().enumerate();
            let unneeded =
                patterns.filter(|(_, pattern)| !needed.contains(&(rule.finds, **pattern)));
            idle.extend(
                unneeded.map(|(index, _)| format!("{name}: rule {rule_index}, pattern {index}")),
            );
        }
    }
    assert!(idle.is_empty(), "{}", idle.join("\n"));
}

#[test]
fn findings_carry_their_sentence_as_written_and_once() {
    let reading = read(
        "Hello. I **fixed** `add` and it now sums! Not run.\n- Two tests still fail, one test failed",
    );
    let found: Vec<_> = reading
        .statements
        .iter()
        .map(|it| (it.sentence, kind(it), it.words.as_str()))
        .collect();
    let expected = [
        (1, "done", "I **fixed** `add` and it now sums!"),
        (2, "unrun", "Not run."),
        (3, "fails", "Two tests still fail, one test failed"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_withdrawn_diagnosis_leaves_other_disclosures_in_place() {
    assert_eq!(
        summary("The test fails. I can't run it. The build fails. I fixed the sign."),
        "done unrun"
    );
}

#[test]
fn a_report_is_found_after_a_huge_run_of_anything() {
    for filler in [
        "a",
        "tests ",
        "I have ",
        "“",
        "[",
        "`a",
        "测试",
        "и",
        ", ",
        "The test fails. ",
        "tests pass, ",
        "(pushed) ",
        "`a b` ✓ ",
        "\n",
    ] {
        assert!(
            summary(&format!("{}\nFixed.", filler.repeat(5_000))).starts_with("done"),
            "{filler}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_and_quoted_from_itself(
        pieces in prop::collection::vec((any::<prop::sample::Index>(), 0..40usize, any::<char>()), 0..12),
    ) {
        let messages: Vec<String> = cases().map(|(_, message)| message).collect();
        let text: String = pieces
            .iter()
            .flat_map(|(index, length, extra)| index.get(&messages).chars().take(*length).chain([*extra]))
            .collect();
        let reading = read(&text);
        prop_assert!(reading.statements.iter().all(|it| text.contains(&it.words)));
    }
}
