use harness_core::model::class::Class::*;
use harness_core::model::settings::CustomArchetype;
use harness_gate::check::checker::Checker;

use super::*;
use crate::Onec;

const MODULE: &str = "cf/CommonModules/А/Ext/Module.bsl";
const TWO: &str =
    "Процедура А(Х) Экспорт\n\tХ = 1;\nКонецПроцедуры\n\nПроцедура Б()\n\tУ = 1;\nКонецПроцедуры\n";

fn profile_with(files: &[(&str, &str, &str)], settings: &Settings) -> Profile {
    let change = |(path, before, after): &(&str, &str, &str)| {
        let mut change = FileChange::between(path, before, after);
        change.kind = Kind::Onec;
        change
    };
    Profile::of(&files.iter().map(change).collect::<Vec<_>>(), settings).unwrap()
}

fn profile(files: &[(&str, &str, &str)]) -> Profile {
    profile_with(files, &Settings::default())
}

fn edited(old: &str, new: &str) -> Profile {
    profile(&[(MODULE, TWO, &TWO.replace(old, new))])
}

#[track_caller]
fn class(old: &str, new: &str, class: Class, cause: &str) {
    let found = edited(old, new);
    assert_eq!(
        (found.class, found.cause.unwrap_or_default().as_str()),
        (class, cause)
    );
}

/// Each piece of code, as a script's only change, has these archetypes.
#[track_caller]
fn kinds(labels: &str, pieces: &[&str]) {
    for code in pieces {
        assert_eq!(
            profile(&[("a.os", "Х = 0;\n", code)]).archetypes.join(" "),
            labels,
            "{code}"
        );
    }
}

#[track_caller]
fn places(labels: &str, files: &[(&str, &str)]) {
    let files: Vec<_> = files
        .iter()
        .map(|(path, before)| (*path, *before, "Х = 1;"))
        .collect();
    assert_eq!(profile(&files).archetypes.join(" "), labels);
}

#[track_caller]
fn body(code: &str, complexity: &str, driver: &str, resolved: &str) {
    let found = edited("Х = 1;", code);
    assert_eq!(
        (found.complexity.join(" ").as_str(), found.driver.as_str()),
        (complexity, driver)
    );
    assert!(found.resolved(C0).starts_with(resolved), "{found:?}");
}

#[test]
fn the_class_follows_the_methods() {
    class("Х = 1;", "// НачатьТранзакцию();\n\n\tХ = 1; // да", C0, "");
    class("Х = 1;", "Х = 2;", C1, "");
    class("\tХ = 1;\n", "", C1, "");
    class("Процедура Б()\n\tУ = 1;\nКонецПроцедуры\n", "", C1, "");
    class("Х = 1;", &"Х = 2;\n".repeat(39), C1, "");
    class("Х = 1;", &"Х = 2;\n".repeat(40), C2, "");
    class(" = 1;", " = 2;", C2, "2 methods");
    class(
        "Процедура Б",
        "Процедура В()\nКонецПроцедуры\nПроцедура Б",
        C2,
        "new method В",
    );
    class("А(Х)", "А(Знач Х)", C2, "new signature of А");
    class("А(Х)", "А(Х = 1)", C2, "new signature of А");
    class(" Экспорт", "", C2, "new signature of А");
    class(
        "Процедура А(Х) Экспорт\n\tХ = 1;\nКонецПроцедуры\n",
        "",
        C2,
        "removed export А",
    );
    class("Х = 1;", "Х = \"не закрыта;", C1, "");
}

#[test]
fn metadata_sets_the_xml_layer() {
    let resolved = |files: &[(&str, &str, &str)]| profile(files).resolved(C0);
    let (object, changed) = ("cf/Catalogs/А.xml", ("cf/Catalogs/Б.xml", "<a/>", "<b/>"));
    assert_eq!(
        resolved(&[(object, "<a/>", "<a/>\n")]),
        "code:skip|arch:skip|xml:skip|hygiene:full"
    );
    assert_eq!(
        resolved(&[changed]),
        "code:L1|arch:skip|xml:changed|hygiene:full"
    );
    assert_eq!(
        resolved(&[changed, (object, "<c/>", "")]),
        "code:L2|arch:1|xml:changed+registration|hygiene:full"
    );
    assert_eq!(
        resolved(&[(object, "", "<a/>")]),
        "code:L2|arch:3|xml:full|hygiene:full"
    );
    assert_eq!(
        profile(&[(object, "<a/>", ""), ("new/Catalogs/А.xml", "", "<a/>")]).class,
        C1
    );
}

#[test]
fn markers_are_found_in_both_languages_and_any_case() {
    kinds(
        "query",
        &[
            "З = новый\n запрос;",
            "Q = New Query;",
            "Т = \"ВЫБРАТЬ\n|1\";",
            "Т = \"выбрать а из Документ.Б\";",
        ],
    );
    kinds(
        "transaction",
        &[
            "начатьтранзакцию();",
            "Б.Заблокировать ();",
            "L = New DataLock;",
        ],
    );
    kinds(
        "record-set",
        &["Н.Записать( Истина );", "S = R.CreateRecordSet();"],
    );
    kinds(
        "object-event",
        &[
            "Процедура ПриЗаписи(О)\nКонецПроцедуры",
            "Procedure Posting()\nEndProcedure",
        ],
    );
    kinds(
        "integration",
        &[
            "С = Новый HTTPСоединение(А);",
            "П = С.СоздатьWSПрокси();",
            "C = New COMObject(A);",
        ],
    );
    kinds("rights", &["УстановитьПривилегированныйРежим(Истина);"]);
    kinds(
        "cfe-patch",
        &["&Вместо(\"А\")\nПроцедура Б()\nКонецПроцедуры"],
    );
    kinds("scheduled-job", &["ФоновыеЗадания.Выполнить(А);"]);
    kinds(
        "client-server",
        &["&НаСервереБезКонтекста\nПроцедура Б()\nКонецПроцедуры"],
    );
    kinds("user-dialog", &["ПоказатьВопрос(О, Т);"]);
    kinds(
        "async-client",
        &["Р = Ждать А();", "Асинх Процедура Б()\nКонецПроцедуры"],
    );
    kinds("transaction", &["НачатьТранзакцию(); Х = \"не закрыта"]);
}

#[test]
fn comments_captions_and_longer_words_are_no_markers() {
    kinds(
        "",
        &[
            "Х = 1; // Новый Запрос",
            "Х = \"НачатьТранзакцию\";",
            "Х = \"Выбрать файл из списка.\";",
        ],
    );
    kinds(
        "",
        &[
            "В = Р.Выбрать ();",
            "ОжидатьОтвета(); НеЖдать = 1;",
            "Н.Записать(Ложь);",
            "ПередЗаписью(О);",
        ],
    );
    kinds(
        "",
        &[
            "Процедура ПередЗаписьюНаСервере()\nКонецПроцедуры",
            "Х = Новый ЗапросДанных;",
        ],
    );
}

#[test]
fn some_archetypes_go_by_the_path() {
    places("rights", &[("cf/Roles/А/Ext/Rights.xml", "a")]);
    places("scheduled-job", &[("cf/ScheduledJobs/А.xml", "a")]);
    places(
        "form-module",
        &[("cf/CommonForms/А/Ext/Form/Module.bsl", "a")],
    );
    places(
        "new-common-module",
        &[
            (MODULE, ""),
            ("cf/CommonModules/А.xml", ""),
            ("cf/Configuration.xml", "a"),
        ],
    );
    places("new-metadata-object", &[("src/Catalogs/А/А.mdo", "")]);
    places("", &[(MODULE, ""), ("cf/ConfigDumpInfo.xml", "")]);
    let form = |lines| profile(&[("cf/CommonForms/А/Module.bsl", "", &"Х = 1;\n".repeat(lines))]);
    let least = |lines| {
        archetypes::matched(
            &[FileEdit {
                added: lines,
                ..FileEdit::of(
                    &FileChange::between("CommonForms/А/Module.bsl", "", "Х"),
                    &Default::default(),
                )
            }],
            &[],
        )[0]
        .1
        .arch
    };
    assert_eq!((form(1).levels.arch, least(400), least(401)), (0, 0, 1));
}

#[test]
fn only_the_touched_method_is_read_and_the_whole_of_it() {
    let before = TWO.replace("У = 1;", "У = 1;\nНачатьТранзакцию();");
    let after = |old, new| profile(&[(MODULE, &before, &before.replace(old, new))]).archetypes;
    assert_eq!(after("У = 1", "У = 2"), ["transaction"]);
    assert_eq!(after("Х = 1", "Х = 2"), [""; 0]);
}

#[test]
fn the_driver_is_the_axis_that_raised_a_layer() {
    let nested = |depth| "Пока Х Цикл\n".repeat(depth) + &"КонецЦикла;\n".repeat(depth);
    let chain = |more| {
        format!(
            "Если Х Тогда\n{}Иначе\nКонецЕсли;",
            "ИначеЕсли Х Тогда\n".repeat(more)
        )
    };
    body(&nested(3), "", "volume", "code:L1|arch:skip|xml:n/a");
    body(
        &nested(4),
        "nesting:4",
        "complexity:nesting",
        "code:L2|arch:1",
    );
    body(&chain(2), "", "volume", "code:L1");
    body(
        &chain(3),
        "branches:4",
        "complexity:branches",
        "code:L2|arch:1",
    );
    body(
        "А(Х - 1);",
        "recursion:1",
        "complexity:recursion",
        "code:L2|arch:1",
    );
    body("Х.А(1);", "", "volume", "code:L1");
    body(
        &format!("Х = 2;{}", "\n".repeat(117)),
        "",
        "volume",
        "code:L1",
    );
    body(
        &format!("Х = 2;{}", "\n".repeat(118)),
        "method-lines:121",
        "complexity:method-lines",
        "code:L2",
    );
    body(
        "ПоказатьВопрос();\nНачатьТранзакцию();",
        "",
        "archetype:transaction",
        "code:L2|arch:1",
    );
    body(
        "ПоказатьВопрос();",
        "",
        "archetype:user-dialog",
        "code:L1|arch:1",
    );
    body(
        "А(Новый HTTPСоединение);",
        "recursion:1",
        "archetype:integration",
        "code:L2|arch:1",
    );
    assert_eq!(edited("А(Х)", "А(Х, Б, В, Г, Д, Е)").complexity, [""; 0]);
    let wide = edited("А(Х)", "А(Х, Б, В, Г, Д, Е, Ж)");
    assert_eq!(
        (wide.complexity.join(""), wide.driver),
        ("params:7".into(), "volume".into())
    );
}

#[test]
fn a_custom_archetype_adds_markers_and_only_raises() {
    let check = |name: &str, extends: Option<&str>, min_arch, code: &str, expected: &str| {
        let (markers, extends) = (vec!["планыобмена".to_owned()], extends.map(str::to_owned));
        let mut settings = Settings::default();
        settings.archetypes.custom = vec![CustomArchetype {
            name: name.into(),
            markers,
            min_arch,
            extends,
            ..Default::default()
        }];
        let found = profile_with(&[("a.os", "Х = 0;", code)], &settings);
        assert_eq!(
            format!("{} {:.14}", found.archetypes.join("+"), found.resolved(C0)),
            expected
        );
    };
    check(
        "exchange",
        None,
        Some(2),
        "ПланыОбмена.А();",
        "exchange code:L1|arch:2",
    );
    check(
        "exchange",
        None,
        Some(2),
        "Х = 1; // ПланыОбмена",
        " code:L1|arch:s",
    );
    check(
        "rights",
        Some("rights"),
        Some(1),
        "ПланыОбмена.А();",
        "rights code:L2|arch:2",
    );
    check(
        "query",
        Some("query"),
        Some(3),
        "З = Новый Запрос;",
        "query code:L2|arch:3",
    );
    check(
        "exchange",
        Some("query"),
        None,
        "ПланыОбмена.А();",
        "query+exchange code:L2|arch:s",
    );
}

#[test]
fn other_code_of_the_same_change_adds_up_with_it() {
    let depth = |python: &str| {
        let mut module = FileChange::between("a.os", "Х = 0;", "ПоказатьВопрос();");
        module.kind = Kind::Onec;
        let (changes, settings) = (
            [module, FileChange::between("a.py", "x = 1", python)],
            Settings::default(),
        );
        let depth = Onec.deepen(Depth::of(&changes, &settings), &changes, &settings);
        format!(
            "{} {} {} {:.14}",
            depth.class, depth.files, depth.driver, depth.resolved
        )
    };
    assert_eq!(
        depth("x = 1  # one"),
        "C1 1 archetype:user-dialog code:L1|arch:1"
    );
    assert_eq!(depth("x = 2"), "C2 2 archetype:user-dialog code:L2|arch:1");
    assert_eq!(depth(&"x = 2\n".repeat(600)), "C3 2 volume code:L2|arch:1");
}
