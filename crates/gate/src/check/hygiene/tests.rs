use super::*;

/// The findings as `RULE:LINE`, with `?` after a warning.
#[track_caller]
fn finds(file: &str, before: impl AsRef<[u8]>, after: impl AsRef<[u8]>, expected: &str) {
    let content = |bytes: &[u8]| {
        if bytes.is_empty() {
            Content::Absent
        } else {
            Content::Bytes(bytes.to_vec())
        }
    };
    let kind = if file_kind::is_code(file) {
        Kind::Code
    } else {
        Kind::Text
    };
    let change = FileChange::new(
        file,
        kind,
        content(before.as_ref()),
        content(after.as_ref()),
    );
    let findings = check_file(&change, usual_rules, true);
    let mark = |finding: &Finding| {
        if finding.severity == Severity::Error {
            ""
        } else {
            "?"
        }
    };
    let found: Vec<String> = findings
        .iter()
        .map(|found| {
            format!(
                "{}:{}{}",
                &found.rule["qg:HYG-".len()..],
                found.line,
                mark(found)
            )
        })
        .collect();
    assert_eq!(found.join(" "), expected, "{findings:?}");
}

#[test]
fn a_new_conflict_but_no_underline_example_or_old_one() {
    let conflict = "<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> topic\n";
    finds("a.json", "1\n", format!("1\n{conflict}"), "CONFLICT:2");
    finds("a.md", "", conflict, "CONFLICT:1");
    finds("a.md", "", "Title\n=======\n<<<<<<<<<<\n>>>>>>>>>>\n", "");
    finds("a.md", "", format!("```\n{conflict}```\n"), "");
    finds("a.sh", conflict, format!("{conflict}echo\n"), "");
    finds("tests/fixtures/a.sh", "", conflict, "");
}

#[test]
fn bad_bytes_once_but_not_in_a_file_that_had_them() {
    finds("a.py", "a\n", b"a\n\xE9\x01\n\xE9\n", "ENCODING:2");
    finds("a.py", "a\n", b"\xFF\xFEa\0", "ENCODING:1");
    finds("a.py", b"\xE9\n", b"\xE9\n\xE9\n", "");
    finds("a.ps1", "", b"\xFF\xFEa\0", "");
    finds("a.py", "", "\u{feff}я = '中'\n", "");
}

#[test]
fn invisible_characters_in_changed_lines_only() {
    finds(
        "a.py",
        "a\n",
        "a\nb\u{0}\u{1}\nc = '\u{202E}'\n",
        "CTRL:2 BIDI:3",
    );
    finds("a.sh", "", "echo '\u{1b}[1m'\n", "CTRL:1?");
    finds("a.py", "b\u{1}\n", "b\u{1}\n\tc — d\n\u{c}\n", "");
    finds("a.py", "", "s = '\u{2067}שלום\u{2069}'\n", "");
}

#[test]
fn line_ends_that_are_newly_mixed() {
    finds("a.py", "a\r\nb\r\n", "a\r\nb\r\nc\n", "EOL:3");
    finds("a.md", "a\nb\n", "a\nc\r\nb\n", "EOL:2?");
    finds("a.py", "a\r\nb\n", "a\r\nb\nc\n", "");
    finds("a.py", "a\nb\n", "a\r\nb\r\n", "");
}

#[test]
fn data_that_no_longer_parses() {
    finds("package.json", "{}", "{\n\"a\": 1,\n}", "SYNTAX:3");
    finds("tsconfig.json", "{ // a\n}", "{ // a\n\"a\" 1}", "SYNTAX:2");
    finds("a.toml", "", "a = 1\nb = \n", "SYNTAX:2");
    finds("ci.yml", "a: 1\n", "a: ${{ b }}\nc: d: e\n", "SYNTAX:2");
}

#[test]
fn comments_templates_tags_and_old_faults_are_normal() {
    finds(
        "tsconfig.base.json",
        "{}",
        "\u{feff}{ /* a */ \"a\": [1,], // b\r\n}",
        "",
    );
    finds("any.json", "{ // a\n}", "{ // b\n}", "");
    finds("a.json", "{", "{{", "");
    finds(
        "chart/a.yaml",
        "a: 1\n",
        "{{- if .a }}\na: 1\n{{- end }}\n",
        "",
    );
    finds("stack.yml", "", "a: !Ref b\n---\nc: &d [1]\ne: *d\n", "");
    finds("log.json", "", "{}\n{}\n", "");
}

/// A YAML file that is large enough to be parsed only around its changes.
fn large_yaml() -> String {
    let entries = (0..3000).map(|at| format!("  k{at}:\n    value: {}\n", "v".repeat(80)));
    format!(
        "first: &first 1\nall:\n{}last: *first\n",
        entries.collect::<String>()
    )
}

#[test]
fn an_edit_to_a_large_yaml_file_is_judged_as_in_a_small_one() {
    let before = large_yaml();
    for (old, new, faulty_line) in [
        ("  k1500:", "  renamed:", None),
        ("  k1500:", "  alias: *first\n  k1500:", None),
        ("  k1500:", "   k1500:", Some(3003)),
        ("&first ", "", Some(6003)),
    ] {
        let change = FileChange::between("a.yaml", &before, &before.replace(old, new));
        assert_eq!(
            syntax::check(&change).map(|found| found.line),
            faulty_line,
            "{new}"
        );
    }
}

#[test]
fn a_hook_leaves_out_the_costliest_files_and_an_edit_costs_little() {
    let large = large_yaml();
    let changes = [
        FileChange::between("new.yaml", "", &large),
        FileChange::between("edited.yaml", &large, &large.replace("k1500", "renamed")),
        FileChange::between("broken.yaml", &large, &large.replace("  k1500", "   k1500")),
        FileChange::between("small.toml", "", "a = 1\n"),
        FileChange::between("a.py", "", &large),
    ];
    assert_eq!(too_costly(&changes, 10_000), ["new.yaml", "broken.yaml"]);
    assert!(too_costly(&changes, HOOK_PARSED_BYTES).is_empty());
}

#[test]
fn a_widely_edited_large_file_costs_both_of_its_sides() {
    let large = large_yaml().repeat(2);
    let changes = [
        FileChange::between("a.yaml", &large, &large.replace("0:", "0x:")),
        FileChange::between("a.toml", &large, &format!("{large}\n")),
    ];
    for change in changes.chunks(1) {
        assert_eq!(too_costly(change, large.len() * 2).len(), 1);
        assert!(too_costly(change, large.len() * 4).is_empty());
    }
}
