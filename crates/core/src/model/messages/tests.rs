use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use regex_lite::Regex;

use super::MessageLanguage::{English, Russian};
use super::*;

/// Opens the id of a message that is worded elsewhere, in a table or a library, and only recognised
/// here.
const KNOWN: &str = "known.";

fn holes(template: &'static str) -> Vec<Hole> {
    template::split(template).1.map(|(hole, _)| hole).collect()
}

fn names(template: &'static str) -> BTreeSet<&'static str> {
    holes(template).iter().map(|hole| hole.name).collect()
}

/// All of our code but the tests, with continued string literals joined.
fn source() -> String {
    let mut source = String::new();
    let repository = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = ["src", "crates"].map(|folder| walkdir::WalkDir::new(repository.join(folder)));
    for entry in folders.into_iter().flatten() {
        let path = entry.unwrap().into_path();
        let name = path.to_string_lossy();
        if name.ends_with(".rs") && !path.ends_with("tests.rs") {
            source += &std::fs::read_to_string(&path).unwrap();
        }
    }
    let joined = Regex::new(r"\\\r?\n\s*|(?m)^\s*//.*").unwrap();
    joined.replace_all(&source, "").replace("\\\"", "\"")
}

#[test]
fn neither_catalogue_lacks_a_message_or_a_placeholder() {
    let shapes = |language: MessageLanguage| -> Vec<_> {
        let entries = entries(language.catalogue());
        entries.map(|(id, text)| (id, names(text))).collect()
    };
    let (english, russian) = (shapes(English), shapes(Russian));
    for (english, russian) in english.iter().zip(&russian) {
        assert_eq!(english, russian);
    }
    assert_eq!(english.len(), russian.len());
    assert_eq!(recorded(English).count(), recorded(Russian).count());
    let ids: BTreeSet<_> = english.iter().map(|(id, _)| id).collect();
    assert_eq!(ids.len(), english.len(), "an id is used twice");
}

#[test]
fn a_counted_noun_has_every_form_of_its_language() {
    for (language, forms) in [(English, 2), (Russian, 3)] {
        for (id, template) in entries(language.catalogue()) {
            for given in holes(template).iter().filter_map(|hole| hole.forms) {
                assert_eq!(given.split('|').count(), forms, "{id}");
            }
        }
    }
    let forms = [0, 1, 2, 5, 11, 12, 21, 22, 111].map(|number| Russian.plural_form(number));
    assert_eq!(forms, [2, 0, 1, 2, 2, 2, 0, 1, 2]);
}

/// The names of the values in what follows a macro's id.
fn argument_names(arguments: &str) -> BTreeSet<&str> {
    let (mut names, mut depth, mut in_a_string) = (BTreeSet::new(), 0, false);
    for (at, c) in arguments.char_indices() {
        match c {
            '"' => in_a_string = !in_a_string,
            _ if in_a_string => {}
            '(' | '[' | '{' => depth += 1,
            ')' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 0 => {
                let rest = arguments[at + 1..].trim_start();
                names.extend(rest.split([' ', ',', ')', '\r', '\n']).next());
            }
            _ => {}
        }
    }
    names.remove("");
    names
}

#[test]
fn the_code_and_the_catalogue_have_the_same_messages() {
    let source = source();
    let mut unused: BTreeMap<_, _> = entries(English.catalogue()).collect();
    let templates = unused.clone();
    let call = Regex::new(r#"\b(say|english)!\(\s*"([^"]+)""#).unwrap();
    for found in call.captures_iter(&source) {
        let id = &found[2];
        let template = templates.get(id).unwrap_or_else(|| panic!("no {id}"));
        let arguments = &source[found.get(0).unwrap().end()..];
        assert_eq!(argument_names(arguments), names(template), "{id}");
        let is_recorded = recorded(English).any(|(known, _)| known == id);
        assert!(is_recorded || &found[1] == "say", "{id} is not recorded");
        unused.remove(id);
    }
    for (id, template) in unused {
        assert!(id.starts_with(KNOWN), "{id} is not used");
        let (opening, holes) = template::split(template);
        let words = holes.map(|(_, after)| after).chain([opening]);
        let longest = words.max_by_key(|words| words.len()).unwrap();
        assert!(
            source.contains(longest.trim()),
            "nothing says {id} any more"
        );
    }
}

#[test]
fn each_recorded_message_is_translated_by_its_own_line() {
    for (id, template) in recorded(English) {
        let values: Vec<_> = (names(template).into_iter().zip(21..))
            .map(|(name, number)| (name, number.to_string()))
            .collect();
        let translated = Russian.translate(&English.fill(id, &values));
        assert_eq!(translated, Russian.fill(id, &values), "{id}");
    }
}

#[test]
fn a_message_within_a_message_is_translated_and_a_value_is_not() {
    let finding = "qg:HYG-CONFLICT a.py a merge conflict is left in the file";
    assert_eq!(
        Russian.translate(finding),
        "qg:HYG-CONFLICT a.py в файле остался конфликт слияния"
    );
    assert_eq!(
        Russian.translate("tests not run: {id}, no verifier and 2 more"),
        "не запускались тесты: {id}, no verifier и ещё 2"
    );
    assert_eq!(English.translate(finding), finding);
    assert_eq!(Russian.translate("a: b (c)"), "a: b (c)");
}

#[test]
fn a_finding_of_1c_is_translated_through_all_that_stands_around_it() {
    let found = english!("code.query-in-loop", line = 3);
    let doubt = english!("code.rare-branch");
    let mut message = english!("onec.approximate", message = found, doubt);
    for number in [436, 437] {
        message = english!("onec.standard", message, number, link = "…");
    }
    let message = english!("onec.broken", message);
    assert_eq!(
        Russian.translate(&format!("М.bsl:4: {message} [qg:X]")),
        "М.bsl:4: сломано правкой: цикл в строке 3 выполняет этот запрос на каждом шаге; \
         прочитайте все данные одним запросом до цикла (неточно: возможно, эта ветка выполняется редко); \
         см. #std436 …; см. #std437 … [qg:X]"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(26),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_value_comes_through_a_translation_whole(command in "[ -~а-я]{1,60}") {
        let translated = Russian.translate(&english!("gap.old-failure", command));
        prop_assert!(translated.ends_with(&command), "{translated}");
    }
}
