use harness_core::model::finding::Severity;
use harness_core::read::change::FileChange;
use proptest::prelude::*;

use super::signs::{self, DesignSign, Judge};
use super::*;
use crate::code::catalogue::{self, standard_link};

const COMMON: &str = "CommonModules/Общий/Ext/Module.bsl";
const OBJECT: &str = "Documents/Заказ/Ext/ObjectModule.bsl";

fn parse(text: &str) -> Module<'_> {
    Module::parse(text).unwrap()
}

/// `A2:3 Info`, for each finding.
fn brief(found: &[Finding]) -> String {
    let one = |it: &Finding| {
        format!(
            "{}:{} {:?}",
            it.rule.trim_start_matches("qg:ARCH-"),
            it.line,
            it.severity
        )
    };
    found.iter().map(one).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check(path: &str, text: &str, expected: &str) {
    assert_eq!(
        brief(&check_module(
            &CheckedFile {
                path,
                hunks: None,
                around: &Alone
            },
            &parse(text)
        )),
        expected
    );
}

#[track_caller]
fn check_index(text: &str, before: Option<&str>, others: &[(&str, &str)], expected: &str) {
    let asked = Vec::from_iter(Exports::of(
        COMMON,
        &parse(text),
        before.map(parse).as_ref(),
    ));
    let (index, own) = (MentionIndex::new(&asked), [(COMMON, text)]);
    let found: Vec<_> = own
        .iter()
        .chain(others)
        .map(|(file, text)| index.search(file, text.as_bytes()))
        .collect();
    assert_eq!(brief(&index.judge(&found, true)), expected);
}

fn function(name: &str, body: &str) -> String {
    format!("Функция {name}(Вход) Экспорт\n{body}\nКонецФункции\n")
}

fn switch(cases: &[&str], branch: &str) -> String {
    let branches: Vec<String> = cases
        .iter()
        .map(|case| format!("Если Вид = {case} Тогда {branch} "))
        .collect();
    format!("{}КонецЕсли;", branches.join("Иначе"))
}

#[test]
fn a_long_or_repeated_choice() {
    let (four, work) = (
        ["\"А\"", "2", "Тип(\"Дата\")", "Перечисления.Виды.Б"],
        "А = 1; Б();",
    );
    check(COMMON, &switch(&four, work), "A2:1 Info");
    check(COMMON, &switch(&four[..3], work), "");
    check(COMMON, &switch(&four, "Б();"), "");
    check(COMMON, &switch(&["А", "Б", "В", "Г"], work), "");
    check(
        COMMON,
        &switch(&four, work).replacen("Вид", "Другой", 1),
        "",
    );
    check(
        COMMON,
        &format!("{}\n{}", switch(&four, "Б();"), switch(&four[1..], "В();")),
        "A2:2 Info",
    );
    check(
        COMMON,
        &format!(
            "{}\n{}",
            switch(&four, "Б();"),
            switch(&["7", "8", "9"], "В();")
        ),
        "",
    );
}

fn copy(name: &str, literal: &str) -> String {
    function(
        name,
        &format!("А = Найти({literal}); Если А Тогда Б(А); В(А); КонецЕсли; Возврат А;"),
    )
}

#[test]
fn methods_that_differ_in_literals() {
    check(COMMON, &(copy("А", "1") + &copy("Б", "\"б\"")), "A3:4 Info");
    check(
        COMMON,
        &(copy("А", "1") + &copy("Б", "2") + &copy("В", "Ложь")),
        "A3:7 Warning",
    );
    check(COMMON, &(copy("А", "1") + &copy("Б", "Вход")), "");
    check(
        COMMON,
        &["А", "Б"]
            .map(|name| function(name, &"М.Добавить(1);".repeat(5)))
            .concat(),
        "",
    );
    check(COMMON, &(copy("А", "1") + &copy("а", "2")), "");
    check(
        COMMON,
        &(copy("А", "1, 2, 3, 4, 5") + &copy("Б", "6, 7, 8, 9, 0")),
        "",
    );
    check(
        COMMON,
        &(copy("А", "\"ВЫБРАТЬ\n|1\"") + &copy("Б", "\"ВЫБРАТЬ\n|2\"")),
        "",
    );
    check(
        COMMON,
        &format!(
            "&НаКлиенте\n{}&НаСервере\n{}",
            copy("А", "1"),
            copy("Б", "1")
        ),
        "",
    );
    check(
        COMMON,
        &(function("А", "Возврат В(1)") + &function("Б", "Возврат В(2)")),
        "",
    );
}

#[test]
fn a_chain_of_locals() {
    let relay = "А = Ф(Вход);\nБ = А.Поле; В = Ф(Б); Г = В + 1; Возврат Г;";
    check(COMMON, &function("Ф", relay), "A5:2 Info");
    check(
        COMMON,
        &function("Ф", &relay.replace("Ф(Б)", "Новый Запрос(Б)")),
        "",
    );
    check(
        COMMON,
        &function("Ф", &relay.replace("Г = В + 1; Возврат Г", "Возврат В")),
        "",
    );
    check(
        COMMON,
        &function("Ф", &relay.replace("Возврат Г", "Возврат Г + Б")),
        "",
    );
    check(
        COMMON,
        &function("Ф", &relay.replace("Ф(Б)", "?(Вход, Б, 0)")),
        "",
    );
    check(
        COMMON,
        &function("Ф", "А = 1; Б = 2; В = 3; Г = 4; Возврат А + Б + В + Г;"),
        "",
    );
}

#[test]
fn a_structure_without_a_contract() {
    let fields = ["Имя", "Код", "Цена", "Вес"]
        .map(|key| format!("С.Вставить(\"{key}\", 1);"))
        .concat();
    let loose = function(
        "Данные",
        &format!("С = Новый Структура;\n{fields} Возврат С;"),
    );
    check(COMMON, &loose, "A6:3 Info");
    check(COMMON, &loose.replace(" Экспорт", ""), "");
    check(COMMON, &loose.replace("С.Вставить(\"Вес\", 1);", ""), "");
    check(COMMON, &loose.replace("Возврат С", "Возврат Ф(С)"), "");
    check(COMMON, &loose.replace("Структура", "Соответствие"), "");
    check(COMMON, &loose.replace("Данные", "НовыеДанные"), "");
    check(COMMON, &format!("// * Цена - Число\n{loose}"), "");
    check(COMMON, &format!("// см. Общий.Товар\n{loose}"), "");
}

#[test]
fn transport_in_an_object_or_a_form() {
    let http = "А = 1;\nС = new httpconnection(А);";
    check(OBJECT, http, "A8:2 Warning");
    check(
        "CommonForms/Ф/Module.bsl",
        "ПодключитьВнешнююКомпоненту(А);",
        "A8:1 Warning",
    );
    check(OBJECT, "К = Новый(\"AddIn.Весы.Драйвер\");", "A8:1 Warning");
    check(
        "DataProcessors/Загрузка/Ext/ObjectModule.bsl",
        http,
        "A8:2 Info",
    );
    check("tools/Загрузка/Ext/ObjectModule.bsl", http, "");
    check(COMMON, http, "");
    check(
        OBJECT,
        "Т = Тип(\"COMОбъект\"); Обмен.ПолучитьCOMОбъект(); // Новый COMОбъект",
        "",
    );
}

#[test]
fn an_export_that_nothing_mentions() {
    let (text, unused) = (&function("РассчитатьЁмкость", ""), "A9:1 Info");
    check_index(text, None, &[], unused);
    check_index(
        text,
        None,
        &[(
            OBJECT,
            "// Общий.РассчитатьЁмкость\nРассчитатьЁмкостьБака()",
        )],
        unused,
    );
    check_index(text, None, &[(OBJECT, "Общий.рассчитатьёМКОСТЬ()")], "");
    check_index(
        text,
        None,
        &[(OBJECT, "Ф(\"http://а\", \"«РассчитатьЁмкость»\")")],
        "",
    );
    check_index(
        text,
        None,
        &[(
            "ScheduledJobs/А.xml",
            "<M>CommonModule.Общий.РассчитатьЁмкость</M>",
        )],
        "",
    );
    check_index(text, Some(text), &[], "");
    check_index(text, None, &[(OBJECT, text)], "");
    check_index(&function("Шаг2", ""), None, &[], "");
    check_index(&function("ВнешнееСоединениеШаг", ""), None, &[], "");
    check_index(&function("ПриЗаписи", ""), None, &[], "");
    check_index(&function("Принять", ""), None, &[], unused);
    check_index(&format!("&Вместо(\"А\")\n{text}"), None, &[], "");
    let public = format!("#Область ПрограммныйИнтерфейс\n{text}#КонецОбласти\n");
    check_index(
        &(public.clone() + &function("Б", "")),
        None,
        &[],
        "A9:6 Info",
    );
    check_index(&public, Some(""), &[], "A9:2 Info");
}

#[test]
fn a_module_that_serves_strangers() {
    let module = |body: &str| {
        (0..9)
            .map(|n| function(&format!("М{n}а"), body))
            .collect::<String>()
    };
    let calls = [0, 3, 6].map(|from| {
        (from..from + 3)
            .map(|n| format!("Общий.М{n}а();"))
            .collect::<String>()
    });
    let apart = [
        OBJECT,
        "Reports/А/Ext/ObjectModule.bsl",
        "Reports/Б/Ext/ObjectModule.bsl",
    ];
    let apart: Vec<(&str, &str)> = apart
        .into_iter()
        .zip(calls.iter().map(String::as_str))
        .collect();
    check_index(&module("Возврат 1"), None, &apart, "A1:1 Info");
    check_index(
        &module("Возврат 1"),
        None,
        &[&apart[..], &[(OBJECT, "Общий.М8а()")]].concat(),
        "",
    );
    check_index(
        &(module("Возврат П()") + "Функция П() КонецФункции"),
        None,
        &apart,
        "",
    );
    check_index(&module("Возврат Другой.М(Вход)"), None, &apart, "");
}

#[test]
fn a_change_answers_for_its_own_methods() {
    let old = function("Старая", "С = Новый COMОбъект(Вход);") + &copy("А", "1");
    let new = copy("Б", "2") + &old;
    let change = FileChange::between(OBJECT, &old, &new);
    let source = CheckedFile {
        path: OBJECT,
        hunks: Some(&change.diff().hunks),
        around: &Alone,
    };
    assert_eq!(brief(&check_module(&source, &parse(&new))), "A3:1 Info");
}

#[test]
fn a_sign_absorbs_a_code_finding_of_its_own_weight_only() {
    let code = |line, severity| Finding {
        severity,
        ..catalogue::UNPARSED.at(OBJECT, line, "")
    };
    let kept = vec![
        signs::TRANSPORT.at(OBJECT, 1, ""),
        code(1, Severity::Error),
        code(2, Severity::Warning),
    ];
    let mut all = [kept.clone(), vec![code(1, Severity::Warning)]].concat();
    absorb(&mut all);
    assert_eq!(all, kept);
}

#[test]
fn the_sentinel_is_found_and_no_sign_holds_the_gate() {
    assert!(sentinel());
    assert!(
        signs::ALL
            .iter()
            .all(|sign| sign.rule.severity < Severity::Error)
    );
}

#[test]
fn the_manual_and_the_agent_follow_the_table() {
    let row = |sign: &&DesignSign| {
        let DesignSign {
            rule,
            threshold,
            counter_signal,
            target,
            confidence,
            ..
        } = sign;
        let judges: Vec<String> = sign
            .judges
            .iter()
            .map(|judge| format!("{judge:?}").to_lowercase())
            .collect();
        let links: Vec<String> = sign
            .standards
            .iter()
            .map(|&it| format!("[#std{it}]({})", standard_link(it)))
            .collect();
        let (id, summary, judges, links) =
            (rule.id, rule.summary, judges.join(", "), links.join(", "));
        format!(
            "| `{id}` | {summary} | {threshold} | {counter_signal} | {target} | {confidence} | {judges} | {links} |\n"
        )
    };
    let table: String = signs::ALL.iter().map(row).collect();
    let manual = include_str!("../../../../docs/1c/architecture.md").replace('\r', "");
    assert!(
        manual.contains(&format!("---|\n{table}\n")),
        "put these rows into docs/1c/architecture.md:\n{table}"
    );
    let agent = include_str!("../../../../agents/bsl-verifier.md");
    for sign in signs::ALL {
        let is_listed = agent.contains(&format!("| `{}` |", sign.rule.id));
        assert_eq!(
            is_listed,
            sign.judges.contains(&Judge::Reviewer),
            "{} in the agent",
            sign.rule.id
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_call_is_found_in_any_case_after_any_bytes(name in "Я[а-яА-ЯёЁa-zA-Z0-9_]{0,20}ё", noise: Vec<u8>) {
        let asked = Vec::from_iter(Exports::of(COMMON, &parse(&function(&name, "")), None));
        let index = MentionIndex::new(&asked);
        prop_assert!(index.lacks_a_caller(&[]));
        for spelling in [name.to_uppercase(), name.to_lowercase()] {
            let text = [&noise, "\nОбщий.".as_bytes(), spelling.as_bytes()].concat();
            prop_assert!(!index.lacks_a_caller(&[index.search(OBJECT, &text)]));
        }
    }
}
