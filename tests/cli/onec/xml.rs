//! The XML layer on the dumps of `fixtures/onec-dump`: what a change is held to, and what the
//! evidence says.

use crate::support::Project;

const ROOT: &str = "cf/Configuration.xml";
const CATALOG: &str = "cf/Catalogs/Товары.xml";
const FORM_MODULE: &str = "cf/Catalogs/Товары/Forms/Карточка/Ext/Form/Module.bsl";

fn dump() -> Project {
    let project = Project::with(&[("README.md", "A shop.\n")]);
    project.sh(&format!(
        "cp -R '{}/fixtures/onec-dump/.' .",
        env!("CARGO_MANIFEST_DIR")
    ));
    commit(&project);
    project
}

fn commit(project: &Project) {
    project.sh("git add -A && git commit -qm dump");
}

#[track_caller]
fn replace(project: &Project, file: &str, from: &str, to: &str) {
    assert!(project.read(file).contains(from));
    project.write(file, project.read(file).replace(from, to));
}

/// Checks the change, or `paths`. Each finding is `severity rule path:line`. Returns the evidence.
#[track_caller]
fn check(project: &Project, paths: &[&str], expected: &[&str]) -> String {
    let evidence = project.home.join("evidence.md");
    let _ = std::fs::remove_file(&evidence);
    let flags = [
        "check",
        "--layer",
        "xml",
        "--format",
        "json",
        "--evidence",
        evidence.to_str().unwrap(),
    ];
    let report = project.harness(&[&flags, paths].concat()).json();
    let brief = |it: &serde_json::Value| {
        format!(
            "{} {} {}:{}",
            it["severity"], it["rule"], it["path"], it["line"]
        )
        .replace('"', "")
    };
    let found: Vec<String> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect();
    assert_eq!(found, expected, "{report:#}");
    std::fs::read_to_string(evidence).unwrap()
}

#[track_caller]
fn says(evidence: &str, records: &[&str]) {
    for record in records {
        assert!(evidence.contains(record), "no `{record}` in {evidence}");
    }
}

#[test]
fn a_sound_dump_is_clean_in_every_scope() {
    let evidence = check(&dump(), &["."], &[]);
    assert_eq!(
        evidence
            .lines()
            .filter(|it| it.contains("layer=xml") && it.contains("=clean"))
            .count(),
        4
    );
    says(
        &evidence,
        &[
            "target=qg, status=found, id=qg:XML-ORPHAN",
            "reason=edt_properties",
            "extension_checked_alone",
        ],
    );
}

#[test]
fn it_says_nothing_of_other_projects_and_skips_a_changed_module() {
    let project = dump();
    project.write("pom.xml", "<project>");
    assert!(!check(&project, &[], &[]).contains("layer=xml"));
    replace(&project, FORM_MODULE, "(Отказ)", "(Отмена)");
    let evidence = check(&project, &[], &[]);
    says(&evidence, &["skipped: layer=xml, reason=not_applicable"]);
    assert!(!evidence.contains("applied: layer=xml"));
}

#[test]
fn a_module_without_its_object_is_an_orphan() {
    let project = dump();
    let modules = [
        "cf/CommonModules/Скидки/Ext/Module.bsl",
        "edt/src/CommonModules/Скидки/Module.bsl",
    ];
    for file in modules {
        project.write(file, "А = 1;\n");
    }
    let expected = modules.map(|file| format!("error qg:XML-ORPHAN {file}:1"));
    says(
        &check(&project, &[], &[&expected[0], &expected[1]]),
        &["verdict=violation:qg:XML-ORPHAN"],
    );
    check(&project, &[modules[0]], &[&expected[0]]);
}

#[test]
fn a_copied_object_is_unlisted_and_repeats_a_uuid() {
    let project = dump();
    let copy = "cf/Roles/Кассир.xml";
    let original = project.read("cf/Roles/Кладовщик.xml");
    project.write(
        copy,
        original
            .replace("Кладовщик", "Кассир")
            .replace("aaaaaaaa", "AAAAAAAA"),
    );
    let duplicate = format!("error qg:XML-UUID-DUP {copy}:3");
    check(
        &project,
        &[],
        &[&format!("error qg:XML-ORPHAN {copy}:1"), &duplicate],
    );
    replace(&project, ROOT, "</Role>", "</Role><Role>Кассир</Role>");
    check(&project, &[], &[&duplicate]);
    check(&project, &[copy], &[&duplicate]);
    // Another configuration's uuid is no clash.
    replace(&project, copy, "000000000004", "000000000024");
    check(&project, &[], &[]);
}

#[test]
fn what_a_change_breaks_in_other_files_is_found_there() {
    let project = dump();
    replace(&project, FORM_MODULE, "Напечатать", "Вывести");
    project.sh("rm -r cf/Roles cf/Catalogs/*/Templates/Схема*");
    let expected = [
        "error qg:XML-ORPHAN cf/Catalogs/Товары.xml:14",
        "error qg:XML-FORM-ACTION-MISSING cf/Catalogs/Товары/Forms/Карточка/Ext/Form.xml:23",
        "error qg:XML-ORPHAN cf/Configuration.xml:13",
    ];
    check(&project, &[], &expected);
}

#[test]
fn old_faults_count_only_where_the_change_touches_them() {
    let project = dump();
    replace(&project, CATALOG, "<Type/>", "");
    replace(&project, ROOT, "<Role>Кладовщик</Role>", "");
    commit(&project);
    replace(&project, CATALOG, "<Hierarchical>", "\n<Hierarchical>");
    check(&project, &[], &[]);
    let untyped = "error qg:XML-STRUCT cf/Catalogs/Товары.xml:11";
    check(
        &project,
        &["cf"],
        &[untyped, "error qg:XML-ORPHAN cf/Roles/Кладовщик.xml:1"],
    );
    replace(
        &project,
        CATALOG,
        "Артикул</Name>",
        "Артикул</Name><Comment/>",
    );
    check(&project, &[], &[untyped]);
}

#[test]
fn a_file_that_cannot_be_read_is_named_once_and_is_not_clean() {
    let project = dump();
    let text = project.read(ROOT);
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bomb = text.replacen("<Meta", "<!DOCTYPE a [<!ENTITY b \"&b;&b;\">]><Meta", 1);
    let deep = text.replacen(
        "<Properties>",
        &format!("{}{}<Properties>", "<a>".repeat(9999), "</a>".repeat(9999)),
        1,
    );
    let narrow: Vec<u8> = text
        .chars()
        .skip(1)
        .map(|c| u8::try_from(c).unwrap_or(0xE0))
        .collect();
    let cut = &text[..text.find("<Role>").unwrap()];
    for (bytes, line) in [
        (cut.as_bytes(), 12),
        (&wide, 1),
        (bomb.as_bytes(), 2),
        (deep.as_bytes(), 5),
        (&narrow, 6),
        (b"", 1),
    ] {
        let evidence = check(
            project.write(ROOT, bytes),
            &[],
            &[&format!("error qg:XML-STRUCT {ROOT}:{line}")],
        );
        says(
            &evidence,
            &["reason=parse_failed, files=[cf/Configuration.xml]"],
        );
        assert!(!evidence.contains("=clean"), "{evidence}");
        let evidence = check(
            &project,
            &["cf"],
            &[&format!("error qg:XML-STRUCT {ROOT}:{line}")],
        );
        assert!(
            !evidence.contains("ids=[qg:XML-ORPHAN], verdict=clean"),
            "{evidence}"
        );
    }
}

#[test]
fn a_missing_configuration_is_named_once() {
    let project = dump();
    project.sh(&format!("rm {ROOT}"));
    check(&project, &[], &[&format!("error qg:XML-ORPHAN {ROOT}:1")]);
    commit(&project);
    let evidence = check(
        &project,
        &["cf"],
        &[&format!("warning qg:XML-ORPHAN {ROOT}:1")],
    );
    says(
        &evidence,
        &["reason=main_configuration_absent, scope=registration-check"],
    );
    project.sh("rm -r cfe");
    check(&project, &[], &[]);
}

#[test]
fn what_was_not_looked_at_is_on_record() {
    let project = dump();
    project
        .write("cf/Widgets/А.xml", "<a/>")
        .write(CATALOG, project.read(CATALOG) + &" ".repeat(9 << 20));
    let evidence = check(&project, &["cf"], &[]);
    says(
        &evidence,
        &[
            "reason=unknown_folder, files=[cf/Widgets]",
            "reason=file_too_large",
        ],
    );
}

#[test]
fn a_blank_template_does_not_block() {
    let template = "cf/Catalogs/Товары/Templates/Ценник/Ext/Template.xml";
    check(
        dump().write(template, "\u{FEFF}"),
        &[],
        &[&format!("warning qg:XML-STRUCT {template}:1")],
    );
}

const FORM: &str = "cf/Catalogs/Товары/Forms/Карточка/Ext/Form.xml";

#[test]
fn a_reference_must_name_an_object() {
    let project = dump();
    let chosen = |form: &str| format!("<Type/><ChoiceForm>Catalog.Товары.Form.{form}</ChoiceForm>");
    replace(&project, CATALOG, "<Type/>", &chosen("Выбор"));
    check(
        &project,
        &[],
        &[&format!("warning qg:XML-UNKNOWN-TYPE {CATALOG}:10")],
    );
    replace(&project, CATALOG, &chosen("Выбор"), &chosen("Карточка"));
    check(&project, &[], &[]);
}

#[test]
fn a_type_must_name_an_object_also_after_that_is_deleted() {
    let project = dump();
    let typed = |name: &str| format!("<Type><Type>cfg:DocumentRef.{name}</Type></Type>");
    let error = format!("error qg:XML-UNKNOWN-TYPE {CATALOG}:10");
    replace(&project, CATALOG, "<Type/>", &typed("Расход"));
    check(&project, &[], &[&error]);
    replace(&project, CATALOG, &typed("Расход"), &typed("приход"));
    check(&project, &[], &[]);
    commit(&project);
    project.sh("git rm -q cf/Documents/Приход.xml");
    replace(&project, ROOT, "<Document>Приход</Document>", "");
    let no_recorder = "warning qg:XML-STRUCT cf/AccumulationRegisters/Запасы.xml:3";
    let in_subsystem = "warning qg:XML-UNKNOWN-TYPE cf/Subsystems/Склад.xml:10";
    check(&project, &[], &[no_recorder, &error, in_subsystem]);
}

#[test]
fn a_field_must_be_bound_to_an_attribute_also_after_that_is_renamed() {
    let project = dump();
    let bare = "<Type>cfg:CatalogObject.Товары</Type>";
    replace(&project, FORM, bare, &format!("<Type>{bare}</Type>"));
    commit(&project);
    let finding = |level: &str| format!("{level} qg:XML-FORM-DATA-PATH {FORM}:9");
    let bind = |path: &str| {
        project.sh("git checkout -q .");
        replace(&project, FORM, "Объект.Вес", path);
    };
    bind("Объект.Parent.Code");
    check(&project, &[], &[]);
    bind("Объект.Ref.Масса");
    check(&project, &[], &[&finding("error")]);
    bind("~Объект.Масса");
    check(&project, &[], &[&finding("warning")]);
    bind("Объект.Вес");
    replace(&project, CATALOG, "<Name>Вес<", "<Name>Масса<");
    check(&project, &[], &[&finding("error")]);
}

#[test]
fn a_move_answers_only_for_what_it_also_changes() {
    let project = dump();
    replace(&project, FORM, "<DataPath>Объект", "<DataPath>Предмет");
    commit(&project);
    project.sh("mkdir src && git mv cf src/main");
    check(&project, &[], &[]);
    let catalog = CATALOG.replace("cf/", "src/main/");
    replace(
        &project,
        &catalog,
        "<Type/>",
        "<Type><Type>cfg:EnumRef.Нет</Type></Type>",
    );
    check(
        &project,
        &[],
        &[&format!("error qg:XML-UNKNOWN-TYPE {catalog}:10")],
    );
}
