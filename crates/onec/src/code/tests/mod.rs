//! Each case is the text of a module in which `!` marks the line of an error and `¿` that of a
//! warning.

mod logic;
mod modules;
mod queries;
mod slips;

use std::sync::Arc;

use harness_core::read::change::FileChange;
use proptest::prelude::*;

use super::metadata::{Fields, MetadataField};
use super::*;
use crate::layout::Type;

const COMMON: &str = "CommonModules/Цены/Ext/Module.bsl";
const OBJECT: &str = "Documents/Заказ/Ext/ObjectModule.bsl";
const FORM: &str = "Documents/Заказ/Forms/Ф/Ext/Form/Module.bsl";

/// A dump in which every object has the same fields, and every module whose name starts with
/// `Склад` the same text.
struct Sample;

fn fields(rows: &[(&str, &str, &str)]) -> Option<Fields> {
    let field = |&(table, name, types): &(&str, &str, &str)| MetadataField {
        table: table.to_owned(),
        name: name.to_owned(),
        is_dimension: name == "Товар",
        is_only_for_items: name == "Цена",
        types: types.split(' ').map(str::to_owned).collect(),
    };
    Some(rows.iter().map(field).collect())
}

impl MetadataLookup for Sample {
    fn object(&self, _: &'static Type, name: &str) -> Option<Fields> {
        fields(&[
            ("", "Статус", "EnumRef.Статусы"),
            ("", "Основание", "DocumentRef.Счет string"),
            ("", "Товар", "CatalogRef.Товары"),
            ("", "Цена", "decimal"),
            ("Товары", "Склад", "CatalogRef.Склады"),
        ])
        .filter(|_| name != "Чужой")
    }

    fn form(&self) -> Option<Fields> {
        fields(&[
            ("", "Объект", "DocumentObject.Заказ"),
            ("", "Ответ", "string"),
            ("", "Дерево", "ValueTree"),
        ])
    }

    fn reads(&self, _: &'static Type, name: &str) -> Option<Arc<Reads>> {
        const TEXT: &str = "Функция Остаток(Т) Возврат Прочесть(Т) КонецФункции
            Функция Прочесть(Т) З = Новый Запрос(\"ВЫБРАТЬ 1\"); Возврат З.Выполнить() КонецФункции";
        name.starts_with("Склад")
            .then(|| Arc::new(Reads::of(&parse(TEXT))))
    }

    fn provides(&self, method: &str) -> Option<bool> {
        (method != "Неясный").then_some(method == "Базовый")
    }
}

fn parse(text: &str) -> Module<'_> {
    Module::parse(text).unwrap_or_else(|error| panic!("{error:?}\n{text}"))
}

#[track_caller]
fn check_change(pattern: &Antipattern, path: &str, before: Option<&str>, marked: &str) {
    let text = marked.replace(['!', '¿'], "");
    let change = before.map(|before| FileChange::between(path, before, &text));
    let source = CheckedFile {
        path,
        hunks: change.as_ref().map(|it| it.diff().hunks.as_slice()),
        around: &Sample,
    };
    let mut found = check_module(&source, &parse(&text), before.map(parse).as_ref());
    found.retain(|finding| finding.rule == pattern.rule.id);
    let severity = |line: &str| {
        [('!', Severity::Error), ('¿', Severity::Warning)]
            .into_iter()
            .find(|(mark, _)| line.contains(*mark))
    };
    let expected: Vec<_> = (1..)
        .zip(marked.lines())
        .filter_map(|(at, line)| Some((at, severity(line)?.1)))
        .collect();
    assert_eq!(
        found
            .iter()
            .map(|it| (it.line, it.severity))
            .collect::<Vec<_>>(),
        expected,
        "{marked}\n{found:#?}"
    );
}

#[track_caller]
fn check(pattern: &Antipattern, path: &str, marked: &str) {
    check_change(pattern, path, None, marked);
}

#[test]
fn the_sentinel_is_found() {
    assert!(sentinel());
}

#[test]
fn a_change_answers_for_the_methods_that_it_touches() {
    let before = "Процедура А()\nСообщить(1);\nБ = 1;\nКонецПроцедуры\nПроцедура В()\nСообщить(2);\nКонецПроцедуры\n";
    let check =
        |after: String| check_change(&catalogue::MESSAGE_AS_NOTIFY, COMMON, Some(before), &after);
    check(before.replace("Б = 1", "Б = 2").replace("(1)", "(1)¿"));
    check(before.replace("Б = 1;\n", "").replace("(1)", "(1)¿"));
    check(before.replace("Процедура В", "// Довод\nПроцедура В"));
    check(format!("{before}Сообщить(3)¿"));
    let directed = format!("&НаКлиенте\n{before}");
    check_change(
        &catalogue::MESSAGE_AS_NOTIFY,
        COMMON,
        Some(&directed),
        &before.replace("(1)", "(1)¿"),
    );
}

#[test]
fn a_marker_accepts_a_finding_but_not_unseen() {
    let rule = &catalogue::MESSAGE_AS_NOTIFY;
    check(
        rule,
        COMMON,
        "// @skip-check use-non-recommended-method - довод\nСообщить(1);\n¿Сообщить(2);",
    );
    check(
        rule,
        COMMON,
        "Сообщить(1); //@skip-check use-non-recommended-method\n¿Сообщить(2);",
    );
    check(
        rule,
        COMMON,
        "// @skip-check use-non-recommended-method\nПроцедура А()\nБ();\nСообщить(1);\nКонецПроцедуры",
    );
    check(
        rule,
        COMMON,
        "// BSLLS:DeprecatedMessage-off\nСообщить(1);\n// BSLLS:DeprecatedMessage-on\n¿Сообщить(2);",
    );
    check(rule, COMMON, "// @skip-check query-in-loop\n¿Сообщить(1);");
    check_change(
        rule,
        COMMON,
        Some("А = 1;"),
        "// BSLLS:DeprecatedMessage-off\n¿Сообщить(1);",
    );
}

#[test]
fn the_manual_has_the_table_of_the_catalogue() {
    let row = |pattern: &&Antipattern| {
        let rule = &pattern.rule;
        let level = match (rule.severity, pattern.doubt) {
            (Severity::Error, None) => "error".to_owned(),
            (_, None) => "warning".to_owned(),
            (_, Some(doubt)) => format!("warning; approximate: {doubt}"),
        };
        let standard = pattern
            .standard
            .map(|number| format!("[#std{number}]({})", catalogue::standard_link(number)));
        let (id, scope, standard) = (rule.id, rule.scope, standard.unwrap_or_default());
        format!(
            "| `{id}` | `{scope}` | {level} | {} | {} | {standard} |\n",
            rule.summary, pattern.legitimate
        )
    };
    let table: String = catalogue::ALL.iter().map(row).collect();
    let manual = include_str!("../../../../../docs/1c/code.md").replace('\r', "");
    assert!(
        manual.contains(&format!("---|\n{table}\n")),
        "put these rows into docs/1c/code.md:\n{table}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn findings_in_any_text_are_on_its_lines(
        code in "(А|Ссылка|Новый |Запрос|Выполнить\\(\\)|\\(А\\)|\\[0\\]|\"\"|[.,=;+ \n]){0,16}",
        query in "(ВЫБРАТЬ |ПЕРВЫЕ |ИЗ |ГДЕ |КАК |ПОМЕСТИТЬ |ОБЪЕДИНИТЬ |СОЕДИНЕНИЕ |Т |2 |\"\"|[().,;{&я]){0,20}",
    ) {
        let text = format!("Для Каждого А Из Б Цикл {code}; КонецЦикла; Т = \"ВЫБРАТЬ 1 ИЗ {query}\"");
        let found = check_module(&CheckedFile { path: FORM, hunks: None, around: &Sample }, &parse(&text), None);
        prop_assert!(found.iter().all(|it| (1..=text.lines().count()).contains(&it.line)));
    }
}
