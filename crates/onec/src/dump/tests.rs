use tempfile::TempDir;

use super::*;

const DESIGNER: &str =
    "<MetaDataObject xmlns=\"http://v8.1c.ru/8.3/MDClasses\">\n\t<Configuration uuid=\"\">";
const EDT: &str =
    "<mdclass:Configuration xmlns:mdclass=\"http://g5.1c.ru/v8/dt/metadata/mdclass\">";

fn project(contents: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().expect("a scratch folder");
    for (file, text) in contents {
        files::write(&root.path().join(file), text.as_bytes()).expect("a scratch file");
    }
    root
}

#[track_caller]
fn check(root: &TempDir, file: &str, text: &str, expected: bool) {
    assert_eq!(
        is_source(root.path(), file, &Content::Bytes(text.into())),
        expected
    );
}

#[test]
fn a_file_outside_a_dump_is_known_by_its_content() {
    let root = project(&[
        ("configuration.xml", "<configuration/>"),
        ("Configuration.xml", "<Configuration/>"),
    ]);
    check(&root, "a/Module.BSL", "", true);
    check(&root, "build.os", "А = 1;", true);
    check(
        &root,
        "a.xml",
        &format!("\u{FEFF}<?xml version=\"1.0\"?><!-- <a> -->{DESIGNER}"),
        true,
    );
    check(&root, "a.mdo", EDT, true);
    check(
        &root,
        "cut.xml",
        "<Form xmlns='http://v8.1c.ru/8.3/xcf/logform' xmlns:a",
        true,
    );
    check(&root, "main.os", "\x7FELF\x02\x01\0", false);
    check(&root, "LICENSE.BSL", "Business Source License", false);
    check(
        &root,
        "src/main/resources/reports/a.xml",
        "<report/>",
        false,
    );
    check(&root, "src/cf/Catalogs/a.xml", "<catalog/>", false);
    check(
        &root,
        "src/Main.form",
        "<form xmlns=\"http://www.intellij.com/uidesigner/form/\"/>",
        false,
    );
    check(
        &root,
        "logcfg.xml",
        "<config xmlns=\"http://v8.1c.ru/v8/tech-log\"/>",
        false,
    );
    check(
        &root,
        "a.xml",
        "<x:stylesheet xmlns:x=\"x\" xmlns=\"http://v8.1c.ru/8.3/MDClasses\"/>",
        false,
    );
    check(&root, "notes.md", DESIGNER, false);
    assert!(!is_project(root.path()));
}

#[test]
fn a_file_inside_a_dump_counts_whatever_it_holds() {
    let root = project(&[
        ("Configuration.xml", DESIGNER),
        ("ext/Configuration.xml", DESIGNER),
    ]);
    check(&root, "Catalogs/А.xml", "", true);
    check(&root, "ext/Novelties/А.xml", "<", true);
    check(&root, "build/junit.xml", "<testsuite/>", false);
    check(&root, "ext/.idea/misc.xml", "<project/>", false);
    check(&root, "ext/pom.xml", "<project/>", false);
    assert!(is_project(root.path()));
}

#[test]
fn the_nearest_confirmed_root_is_the_dump() {
    let root = project(&[
        ("cf/Configuration.xml", DESIGNER),
        (
            "cf/Reports/А/Forms/Configuration.xml",
            "<MetaDataObject><Form>",
        ),
        (
            "edt/src/Configuration/Configuration.mdo",
            &format!("{EDT}<configurationExtensionPurpose>"),
        ),
    ]);
    let dump =
        |file| dump_of(root.path(), file).map(|dump| (dump.folder, dump.style, dump.extension));
    assert_eq!(
        dump("cf/Reports/А/Forms/Ф.xml"),
        Some(("cf".into(), Style::Designer, false))
    );
    assert_eq!(
        dump("edt/src/CommonModules/А/Module.bsl"),
        Some(("edt/src".into(), Style::Edt, true))
    );
    assert_eq!(dump("tools/build.os"), None);
}
