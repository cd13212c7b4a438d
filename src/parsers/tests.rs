use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use super::PARSERS;

/// What opens, closes or escapes something in one of the languages, and characters of awkward width
/// or case.
const AWKWARD: &str = r#"([\n\r\t \x00"'`\\()\[\]{}<>|&;:,.=#*%$éяİßẞ\u{212a}中（：→😀\u{301}\u{a0}\u{feff}\u{2028}-]|\$\(|<<|```|/\*|9{20}){0,4}"#;

/// The fixtures under `place`, the lines of its case files, and the strings of its Rust source.
fn examples(place: &str) -> Vec<String> {
    let string = regex_lite::Regex::new(r##"(?s)r#"(.*?)"#|'"'|"((?:[^"\\]|\\.)*)""##).unwrap();
    let unescape = |text: &str| text.replace("\\n", "\n").replace("\\\"", "\"");
    let mut found = Vec::new();
    let files = walkdir::WalkDir::new(place).sort_by_file_name().into_iter();
    for file in files
        .map(|entry| entry.unwrap().into_path())
        .filter(|file| file.is_file())
    {
        let text = fs::read_to_string(&file).unwrap();
        if file.extension().is_some_and(|extension| extension == "rs") {
            let strings = string
                .captures_iter(&text)
                .filter_map(|parts| parts.get(1).or(parts.get(2)));
            found.extend(strings.map(|string| unescape(string.as_str())));
        } else if place.starts_with("fixtures/") {
            found.push(text);
        } else {
            found.extend(text.lines().map(str::to_owned));
        }
    }
    found
}

/// An example in which a few short stretches have been replaced.
fn damaged(examples: Vec<String>) -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), 0..8usize, AWKWARD), 1..5);
    (select(examples), edits).prop_map(|(mut text, edits)| {
        for (place, length, new) in edits {
            let start = place.index(text.len() + 1);
            text.replace_range(
                text.floor_char_boundary(start)..text.floor_char_boundary(start + length),
                &new,
            );
        }
        text
    })
}

#[test]
fn no_parser_panics_on_a_damaged_example() {
    // The seed is fixed, so that CI fails only for a change. Looking further is the fuzzer's job.
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Default::default()
    };
    for parser in PARSERS {
        let result =
            TestRunner::new(config.clone()).run(&damaged(examples(parser.examples)), |text| {
                (parser.feed)(&text);
                Ok(())
            });
        assert_eq!(result, Ok(()), "{}", parser.name);
    }
}
