use harness_core::model::change::Kind;
use harness_core::read::change::{Content, FileChange};
use harness_gate::check::hygiene;

fn change(file: &str, before: &str, after: impl AsRef<[u8]>) -> FileChange {
    let before = if before.is_empty() {
        Content::Absent
    } else {
        Content::Bytes(before.into())
    };
    FileChange::new(
        file,
        Kind::Onec,
        before,
        Content::Bytes(after.as_ref().to_vec()),
    )
}

fn found(change: &FileChange) -> String {
    let places = hygiene::check(&crate::Onec, change)
        .into_iter()
        .map(|found| format!("{}:{}", &found.rule[7..], found.line));
    places.collect::<Vec<_>>().join(" ")
}

/// The findings and the repair, after which there are none.
#[track_caller]
fn mends(file: &str, before: &str, after: &str, findings: &str, mended: &str) {
    let faulty = change(file, before, after);
    assert_eq!(found(&faulty), findings);
    assert_eq!(
        String::from_utf8(super::repaired(&faulty).unwrap()).unwrap(),
        mended
    );
    leaves(file, before, mended, "");
}

#[track_caller]
fn leaves(file: &str, before: &str, after: impl AsRef<[u8]>, findings: &str) {
    let change = change(file, before, after);
    assert_eq!(
        (found(&change).as_str(), super::repaired(&change)),
        (findings, None)
    );
}

#[test]
fn designer_files_and_scripts_have_a_mark() {
    mends(
        "cf/CommonModules/А/Ext/Module.bsl",
        "",
        "А = 1;",
        "BOM:1",
        "\u{FEFF}А = 1;",
    );
    mends(
        "tools/a.os",
        "",
        "А = 1;\r\n",
        "BOM:1",
        "\u{FEFF}А = 1;\r\n",
    );
    mends(
        "cf/Catalogs/А.xml",
        "",
        "<MetaDataObject/>",
        "BOM:1",
        "\u{FEFF}<MetaDataObject/>",
    );
}

#[test]
fn edt_files_empty_ones_and_programs_have_none() {
    leaves("src/CommonModules/А/Module.bsl", "", "А = 1;", "");
    leaves("src/Configuration/SessionModule.bsl", "", "А = 1;", "");
    leaves("src/ExternalReports/А/ObjectModule.bsl", "", "А = 1;", "");
    leaves("src/Catalogs/А/А.mdo", "", "<a/>", "");
    leaves("cf/CommonModules/А/Ext/Module.bsl", "", "", "");
    leaves("a.os", "", "#!/usr/bin/oscript\n", "");
}

#[test]
fn a_dash_is_a_fault_outside_strings_and_on_new_lines() {
    mends(
        "a.bsl",
        "",
        "\u{FEFF}А = \"—\" + 2 – 1;\n// а — б",
        "DASH:1 DASH:2",
        "\u{FEFF}А = \"—\" + 2 - 1;\n// а - б",
    );
    mends(
        "a.bsl",
        "// —\n",
        "\u{FEFF}// —\nА = −1;\n",
        "DASH:2",
        "\u{FEFF}// —\nА = -1;\n",
    );
    leaves("a.bsl", "", "\u{FEFF}А = \"а // —\n|б \"\"—\"\" ‑\";", "");
    leaves("a.mdo", "", "<a>—</a>", "");
}

#[test]
fn mixed_line_ends_go_back_to_what_the_file_had() {
    mends(
        "a.bsl",
        "",
        "\u{FEFF}А;\r\nБ;\nВ;\r\n",
        "EOL:2",
        "\u{FEFF}А;\r\nБ;\r\nВ;\r\n",
    );
    mends(
        "a.bsl",
        "",
        "\u{FEFF}А;\nБ;\r\nВ;\n",
        "EOL:2",
        "\u{FEFF}А;\nБ;\nВ;\n",
    );
    mends(
        "a.bsl",
        "А;\r\n",
        "\u{FEFF}А;\r\nБ;\nВ;\n",
        "EOL:2",
        "\u{FEFF}А;\r\nБ;\r\nВ;\r\n",
    );
    leaves("a.bsl", "А;\r\nБ;\n", "\u{FEFF}А;\r\nБ;\nВ;\n", "");
}

#[test]
fn line_ends_in_a_text_value_are_data() {
    leaves(
        "a.dcs",
        "",
        "<a>\r\n\t<q>А >\nБ\n</q>\r\n\t<e>\n</e>\r\n</a>",
        "",
    );
    mends(
        "a.mdo",
        "",
        "<a>\r\n<q>А\nБ</q>\r\n<b/>\n</a>",
        "EOL:4",
        "<a>\r\n<q>А\nБ</q>\r\n<b/>\r\n</a>",
    );
}

#[test]
fn another_encoding_is_named_once_and_left_alone() {
    let wide = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    leaves("a.bsl", "", b"//\r\n\xC0 = 2 \x96 1;\n\x01", "ENCODING:2");
    leaves("a.bsl", "", wide("\u{FEFF}А = 1;\r\nБ = 2;"), "ENCODING:1");
    leaves("a.bsl", "", wide("А = 1;\r\nБ = 2;"), "ENCODING:1");
    leaves("a.bsl", "", "\u{FEFF}А = 1;\n\u{c}\u{0}", "CTRL:2");
}

#[test]
fn the_sentinel_is_found() {
    assert!(hygiene::sentinel(&crate::Onec));
}
