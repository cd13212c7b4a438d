//! The rules of the architecture, held against the source: imports point one way, `judge`, `read`
//! and `model` are pure, and only `cli` names a host or 1C. Test code is exempt, since a rule's
//! test may well read a fixture.

use std::fs;
use std::path::Path;

use tree_sitter::{Node, Parser};

/// A folder may import those in later rows. The features of one row know nothing of each other.
const ORDER: &[&[&str]] = &[
    &["cli", "parsers"],
    &["onec", "planning", "prove", "replay", "report", "setup"],
    &["session"],
    &["check", "host"],
    &["config"],
    &["sys"],
    &["judge"],
    &["read"],
    &["model", "order", "parallel"],
];
const PURE: [&str; 3] = ["judge", "read", "model"];
const HOSTS: [&str; 5] = [
    "host::claude",
    "host::codex",
    "host::copilot",
    "host::cursor",
    "host::gemini",
];

/// How the paths begin that reach files, processes, the network, the clock or the environment.
const IMPURE_PATHS: &[&str] = &[
    "std::fs",
    "std::env",
    "std::process",
    "std::net",
    "std::os",
    "std::time::Instant",
    "std::time::SystemTime",
    "std::io::stdin",
    "std::io::stdout",
    "std::io::stderr",
    "io::stdin",
    "io::stdout",
    "io::stderr",
    "jiff::Timestamp::now",
    "jiff::Zoned::now",
    "Timestamp::now",
    "Zoned::now",
    "walkdir",
    "ignore::Walk",
    "ignore::WalkBuilder",
    "tempfile",
    "ureq",
    "rustix",
    "anstream",
];

/// The methods by which a `Path` reaches the disk.
const IMPURE_METHODS: [&str; 5] = [
    "try_exists",
    "canonicalize",
    "read_dir",
    "read_link",
    "symlink_metadata",
];

/// The tokens of the code, without comments, strings and what is under `#[cfg(test)]`.
fn tokens<'a>(node: Node, source: &'a str, found: &mut Vec<&'a str>) {
    if node.child_count() == 0 {
        found.push(&source[node.byte_range()]);
    }
    let mut for_tests = false;
    for child in node.children(&mut node.walk()) {
        match child.kind() {
            "attribute_item" => for_tests |= &source[child.byte_range()] == "#[cfg(test)]",
            kind if kind.ends_with("comment") || kind.ends_with("string_literal") => {}
            _ if for_tests => for_tests = false,
            _ => tokens(child, source, found),
        }
    }
}

/// Every path and each of its beginnings, with `a::{b, c}` spelled out. A method is `.` and its
/// name.
fn paths(source: &str) -> Vec<String> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_rust::LANGUAGE.into())
        .unwrap();
    let mut words = vec![""];
    tokens(
        parser.parse(source, None).unwrap().root_node(),
        source,
        &mut words,
    );
    let (mut found, mut groups) = (vec![String::new()], Vec::new());
    for pair in words.windows(2) {
        let last = found.last().unwrap().clone();
        match (pair[0], pair[1], groups.last()) {
            ("::", "{", _) => groups.push(last),
            (_, "}", _) => drop(groups.pop()),
            (_, word, _) if !word.starts_with(char::is_alphabetic) => {}
            ("::", word, _) => found.push(format!("{last}::{word}")),
            ("{" | ",", word, Some(group)) => found.push(format!("{group}::{word}")),
            (".", word, _) => found.push(format!(".{word}")),
            (_, word, _) => found.push(word.to_owned()),
        }
    }
    found
}

/// The paths that the file, named from `src`, must not use.
fn breaches(file: &str, source: &str) -> Vec<String> {
    let layer = file.split('/').next().unwrap();
    let row = ORDER
        .iter()
        .position(|row| row.contains(&layer))
        .unwrap_or_else(|| panic!("{file} is in no known folder"));
    let mut barred: Vec<&str> = ORDER[..=row].concat();
    barred.retain(|other| *other != layer);
    barred.extend(
        HOSTS
            .iter()
            .filter(|host| layer != "cli" && !file.starts_with(&host.replace("::", "/"))),
    );
    let to_root = "super::".repeat(file.trim_end_matches("/mod.rs").split('/').count());
    let breaks = |path: &String| {
        let roots = ["crate::", "harness_core::", "harness_gate::", &to_root];
        let from_root = match path.as_str() {
            "harness_onec" => Some("onec"),
            _ => roots.iter().find_map(|root| path.strip_prefix(root)),
        };
        let is_impure = IMPURE_PATHS.contains(&path.as_str())
            || path
                .strip_prefix('.')
                .is_some_and(|method| IMPURE_METHODS.contains(&method));
        from_root.is_some_and(|name| barred.contains(&name.trim_start_matches("super::")))
            || (PURE.contains(&layer) && is_impure)
    };
    paths(source).into_iter().filter(breaks).collect()
}

/// Each crate's `src`, with what stands before the names of its files. The crate of 1C is one
/// layer.
const SOURCES: [(&str, &str); 4] = [
    ("src", ""),
    ("crates/core/src", ""),
    ("crates/gate/src", ""),
    ("crates/onec/src", "onec/"),
];

#[test]
fn the_source_keeps_to_its_layers() {
    let mut found = Vec::new();
    for (folder, prefix) in SOURCES {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let mut read = 0;
        for entry in walkdir::WalkDir::new(&src) {
            let path = entry.unwrap().into_path();
            let within = path.strip_prefix(&src).unwrap().to_str().unwrap();
            let file = format!("{prefix}{}", within.replace('\\', "/"));
            let is_test = file.ends_with("tests.rs") || file.contains("/tests/");
            if file.ends_with(".rs") && file.contains('/') && !is_test {
                for breach in breaches(&file, &fs::read_to_string(&path).unwrap()) {
                    found.push(format!("{folder}/{within} uses {breach}"));
                }
                read += 1;
            }
        }
        assert!(read > 0, "{folder}");
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[track_caller]
fn check(file: &str, source: &str, expected: &[&str]) {
    assert_eq!(breaches(file, source), expected, "{source}");
}

#[test]
fn an_import_against_the_direction_is_found_however_it_is_spelled() {
    check("sys/a.rs", "use crate::setup::init;", &["crate::setup"]);
    check(
        "sys/a.rs",
        "use crate::{model::{a, b}, cli::term};",
        &["crate::cli"],
    );
    check(
        "read/a/mod.rs",
        "fn f() { super::super::judge::g() }",
        &["super::super::judge"],
    );
    check(
        "setup/a.rs",
        "use crate::setup::b; use harness_gate::{sys::files, host::Host};",
        &[],
    );
    check(
        "setup/a.rs",
        "use harness_onec::Onec; use harness_gate::host::claude::Claude;",
        &["harness_onec", "harness_gate::host::claude"],
    );
}

#[test]
fn only_the_pure_layers_are_kept_from_the_world() {
    check("read/a.rs", "use std::{fmt, fs};", &["std::fs"]);
    check(
        "judge/a.rs",
        "fn f() { g!(jiff::Timestamp::now()); }",
        &["jiff::Timestamp::now"],
    );
    check(
        "judge/a.rs",
        "fn f(p: &Path) { p.canonicalize(); }",
        &[".canonicalize"],
    );
    check("sys/a.rs", "use std::fs;", &[]);
    check(
        "read/a.rs",
        "// std::fs\nconst A: &str = \"std::env\";\n#[cfg(test)]\nmod t { use std::fs; }",
        &[],
    );
}

/// The readers whose answers are typed facts about a path or a command, and the masking of what is
/// stored.
const READERS_OF_THE_JUDGE: [&str; 4] = ["file_kind", "own_tests", "secrets", "shell"];

/// The methods that search or cut a string, but for `contains`, which lists have too.
const STRING_METHODS: [&str; 12] = [
    "starts_with",
    "ends_with",
    "strip_prefix",
    "strip_suffix",
    "split",
    "split_once",
    "rsplit",
    "match_indices",
    "to_lowercase",
    "trim",
    "lines",
    "chars",
];

/// How the source of a judge's file comes to see text, or to know 1C.
fn sights_of_text(source: &str) -> Vec<String> {
    let mut found = Vec::new();
    for path in paths(source) {
        let reader = path
            .strip_prefix("harness_core::read::")
            .and_then(|rest| rest.split("::").next());
        let method = path.strip_prefix('.').unwrap_or_default();
        if reader.is_some_and(|reader| !READERS_OF_THE_JUDGE.contains(&reader))
            || STRING_METHODS.contains(&method) && !source.contains(&format!(".{method} "))
            || ["include_str", "table"].contains(&path.as_str())
        {
            found.push(path);
        }
    }
    for mark in [
        ".contains(\"",
        ".contains('",
        ".find(\"",
        "[&str",
        "1C",
        "Onec",
        "bsl",
    ] {
        if source.contains(mark) {
            found.push(mark.to_owned());
        }
    }
    found
}

#[test]
fn the_judge_sees_no_text() {
    let judge = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/core/src/judge");
    let mut read = 0;
    for entry in walkdir::WalkDir::new(&judge) {
        let path = entry.unwrap().into_path();
        let is_test = path.ends_with("tests.rs");
        if path.is_file() && !is_test {
            assert_eq!(path.extension().unwrap(), "rs", "{path:?} is a word list");
            assert_eq!(
                sights_of_text(&fs::read_to_string(&path).unwrap()),
                [""; 0],
                "{path:?}"
            );
            read += 1;
        }
    }
    assert!(read > 10);
}

#[test]
fn a_search_of_text_is_found_and_a_search_of_a_list_is_not() {
    for source in [
        "use harness_core::read::claim;",
        "fn f() { run.command.starts_with(x); }",
        "fn f() { words.contains(\"done\"); }",
        "const WORDS: &[&str] = &[];",
        "fn f() { kind == Kind::Onec; }",
    ] {
        assert!(!sights_of_text(source).is_empty(), "{source}");
    }
    assert!(
        sights_of_text("use harness_core::read::file_kind;\nfn f() { tests.contains(test); }")
            .is_empty()
    );
}
