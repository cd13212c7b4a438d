use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn edit(file: &str, original: Original, old: &str, new: &str) -> bool {
    let patch = Patch::Replace(vec![Replacement {
        old: old.into(),
        new: new.into(),
        all: false,
    }]);
    is_cosmetic_edit(&Edit {
        path: file.into(),
        original,
        patch,
    })
}

#[track_caller]
fn same(file: &str, before: &str, after: &str) {
    assert_eq!(
        String::from_utf8(without_comments_and_layout(file, before)),
        String::from_utf8(without_comments_and_layout(file, after))
    );
    assert!(edit(file, Original::Text(before.into()), before, after));
}

#[track_caller]
fn differs(file: &str, before: &str, after: &str) {
    assert_ne!(
        without_comments_and_layout(file, before),
        without_comments_and_layout(file, after)
    );
    assert!(!edit(file, Original::Text(before.into()), before, after));
}

#[test]
fn comments_and_layout_carry_no_meaning() {
    same("a.py", "x = 1\n", "# one\nx=1  # the first\n\n");
    same(
        "a.py",
        "def f():\n    return g(1, 2)\n",
        "def f():\n    \"\"\"Doc.\"\"\"\n    return g(\n        1,\n        2,\n    )\n",
    );
    same(
        "a.rs",
        "fn f<'a>(x: &'a str) { g('\"') }",
        "/// It's f.\nfn f<'a>(x: &'a str) {\n    g('\"') /* ! */\n}\n",
    );
    same("a.ts", "let a = 1;\r\n", "let a = 1; // one\n");
    same("a.yml", "a: 1\n", "# top\na:  1 # one\n");
    same("a.sql", "SELECT 1", "-- one\nSELECT\n  1");
    same("a.xml", "<a><b/></a>", "<a>\n  <!-- b -->\n  <b/>\n</a>");
    same(
        "a.bsl",
        "А = \"x\n|y\";",
        "А = \"x\n// it's \"y\n|y\"; // всё",
    );
}

#[test]
fn indentation_strings_and_directives_do() {
    differs("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n");
    differs("a.py", "x = (1,)", "x = (1)");
    differs(
        "a.py",
        "q(\n    \"\"\"A\"\"\"\n)",
        "q(\n    \"\"\"B\"\"\"\n)",
    );
    differs("a.py", "s = 'a # b'", "s = 'a # c'");
    differs("a.py", "x = a // b", "x = a // c");
    differs("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n");
    differs("Makefile", "a:\n\tb\n", "a:\n    b\n");
    differs("a.sh", "a=1", "a =1");
    differs("a.sh", "echo ${#a} 1", "echo ${#a} 2");
    differs("a.sh", "#!/bin/sh\n", "#!/bin/bash\n");
    differs(
        "a.go",
        "//go:build linux\npackage a",
        "//go:build darwin\npackage a",
    );
    differs("a.js", "f('a b')", "f('a  b')");
    differs("a.js", r"/\/\/a/", r"/\/\/b/");
    differs("a.c", "a - -b", "a --b");
    differs("a.css", "a :hover {}", "a:hover {}");
    differs("a.bsl", "А = \"x\n|// a\";", "А = \"x\n|// b\";");
    differs("a.rs", "f();", "// f();");
}

#[test]
fn a_docstrings_prose_is_a_comment_and_its_examples_are_code() {
    let text =
        "def f():\n    \"\"\"Sum.\n\n    >>> f()\n    5\n\n    Fast.\n    \"\"\"\n    return 5\n";
    same("a.py", text, &text.replace("Sum.", "The sum\n    of two."));
    same("a.py", text, &text.replace("\n    Fast.\n", ""));
    differs("a.py", text, &text.replace(">>> f()", ">>> g()"));
    differs("a.py", text, &text.replace("    5\n", "    6\n"));
}

#[test]
fn an_edit_is_read_in_its_place_in_the_file() {
    let file = |text: &str| Original::Text(text.into());
    assert!(edit("a.js", file("/*\n old words\n*/\nf();"), "old", "new"));
    assert!(edit("a.py", file("f()  # old words\n"), "old", "new"));
    assert!(!edit(
        "a.py",
        file("s = '''\n# old\n'''\n"),
        "# old",
        "# new"
    ));
}

#[test]
fn without_the_file_the_fragments_are_compared() {
    assert!(edit(
        "a.js",
        Original::Unknown,
        " * Old.\n */\nf();",
        " * New.\n */\nf();"
    ));
    assert!(!edit(
        "a.js",
        Original::Unknown,
        " * Old.\n */\nf();",
        " * Old.\n */\ng();"
    ));
}

#[test]
fn scrubbed_contents_are_not_known_to_be_equal() {
    let rewrite = |text: &str| {
        is_cosmetic_edit(&Edit {
            path: "a.js".into(),
            original: Original::Text(text.into()),
            patch: Patch::Whole(text.into()),
        })
    };
    assert!(!rewrite("[redacted]"));
    assert!(rewrite("[1]"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn dropping_comments_keeps_the_lines(text in "[a я\\\\/*#'\"`|r\r\n-]{0,40}", file in "a\\.(py|rs|js|sh|bsl|lua)") {
        prop_assert_eq!(without_comments(&file, &text).matches('\n').count(), text.matches('\n').count());
    }
}
