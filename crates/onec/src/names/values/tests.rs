//! Each case is a method's body in which `!` marks the line of an error and `¿` that of a warning.

use harness_core::model::finding::{Finding, Severity};
use proptest::prelude::*;

use crate::bsl::Module;
use crate::code::CheckedFile;
use crate::code::metadata::Alone;
use crate::layout::{Dump, Style};
use crate::names::index::NameIndex;
use crate::xml::sample::SampleDump;

const COMMON: &str = "CommonModules/Склад/Ext/Module.bsl";
const OBJECT: &str = "Documents/Приход/Ext/ObjectModule.bsl";
const EXTERNAL: &str = "tools/Сверка/Forms/Форма/Ext/Form/Module.bsl";
const FORM: &str = "tools/Сверка/Forms/Главная/Ext/Form/Module.bsl";
const PROCESSOR: &str = "tools/Сверка/Ext/ObjectModule.bsl";
const HELPERS: &str = "Процедура Дополнить(П) Экспорт П = 1 КонецПроцедуры
    Функция Метка(П) Экспорт Возврат СокрЛП(П) КонецФункции
    Функция Отбор() Экспорт О = Новый Структура(\"Код\"); О.Вставить(\"Имя\"); Возврат О КонецФункции
    Функция Любой(П) Экспорт О = Новый Структура(\"Код\"); О.Вставить(П); Возврат О КонецФункции
    Функция Немая(П) Экспорт П.Сумма = П.Цена КонецФункции
    Процедура Выбрано(Ответ, П) Экспорт Если Ответ <> Неопределено Тогда П = Ответ.К КонецЕсли КонецПроцедуры
    Функция ПодсистемаСуществует(П) Экспорт Возврат Ложь КонецФункции";

fn object(kind: &str, properties: &str, children: &str) -> String {
    format!(
        "<MetaDataObject><{kind}><Properties>{properties}</Properties>\
         <ChildObjects>{children}</ChildObjects></{kind}></MetaDataObject>"
    )
}

fn child(tag: &str, name: &str, kind: &str, children: &str) -> String {
    format!(
        "<{tag}><Properties><Name>{name}</Name><Type><Type>{kind}</Type></Type></Properties>\
         <ChildObjects>{children}</ChildObjects></{tag}>"
    )
}

fn findings(file: &str, text: &str) -> Vec<Finding> {
    let part = child("Attribute", "Деталь", "cfg:CatalogRef.Детали", "");
    let movements = "<RegisterRecords><Item>AccumulationRegister.Запас</Item></RegisterRecords>";
    let files = [
        (
            "CommonModules/Склад.xml",
            object("CommonModule", "<Server>true</Server>", ""),
        ),
        (COMMON, HELPERS.to_owned()),
        (
            "tools/Сверка.xml",
            object("ExternalDataProcessor", "", &part),
        ),
        (PROCESSOR, HELPERS.to_owned()),
        (
            "tools/Сверка/Forms/Главная/Ext/Form.xml",
            format!(
                "<Form><Attributes>{}{}{}</Attributes></Form>",
                child(
                    "Attribute",
                    "Объект",
                    "cfg:ExternalDataProcessorObject.Сверка",
                    ""
                ),
                child("Attribute", "Флаг", "xs:boolean", ""),
                child("Attribute", "Строки", "v8:ValueTable", ""),
            ),
        ),
        ("Subsystems/Учет.xml", object("Subsystem", "", "")),
        (
            "Catalogs/Детали.xml",
            object("Catalog", "", &child("Attribute", "Вес", "xs:decimal", "")),
        ),
        (
            "Catalogs/Детали/Ext/ManagerModule.bsl",
            "Функция Создать() Экспорт Возврат 1 КонецФункции".to_owned(),
        ),
        (
            "Documents/Приход.xml",
            object(
                "Document",
                movements,
                &child("TabularSection", "Состав", "", &part),
            ),
        ),
        (
            "AccumulationRegisters/Запас.xml",
            object(
                "AccumulationRegister",
                "",
                &child("Resource", "Штук", "xs:decimal", ""),
            ),
        ),
    ];
    let sample = SampleDump(files.map(|(file, text)| (file.to_owned(), text)).into());
    let dump = Dump {
        folder: String::new(),
        style: Style::Designer,
        extension: false,
    };
    let index = NameIndex::new(&sample);
    let view = match file {
        EXTERNAL | FORM | PROCESSOR => index.view_outside_dumps(file),
        _ => index.view(vec![dump], true),
    };
    let module = Module::parse(text).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    let source = CheckedFile {
        path: file,
        hunks: None,
        around: &Alone,
    };
    crate::names::check_module(&source, &module, &view).findings
}

#[track_caller]
fn check_in(file: &str, body: &str) {
    let marked = format!("Перем Общая; Асинх Функция Ф(А, Б)\n{body}\nКонецФункции {HELPERS}");
    let found = findings(file, &marked.replace(['!', '¿'], ""));
    let mut expected = Vec::new();
    for (line, text) in (1..).zip(marked.lines()) {
        expected.extend(text.contains('!').then_some((line, Severity::Error)));
        expected.extend(text.contains('¿').then_some((line, Severity::Warning)));
    }
    let places: Vec<_> = found.iter().map(|it| (it.line, it.severity)).collect();
    assert_eq!(places, expected, "{marked}\n{found:#?}");
}

#[track_caller]
fn check(body: &str) {
    check_in(COMMON, body);
}

#[track_caller]
fn with_query(text: &str, rest: &str) {
    check(&format!("З = Новый Запрос; З.Текст = \"{text}\";\n{rest}"));
}

#[test]
fn a_platform_type_has_only_its_own_members() {
    check(
        "М = Новый Массив; М.добавить(1); М.Add(М.Количество());\n!М.Содержит(1);\n!А = М.Количество",
    );
    check("С = New Map; Для Каждого П Из С Цикл А = П.Ключ;\n!А = П.Имя КонецЦикла");
    check(
        "Ф = Новый Файл(А); Ф.СуществуетАсинх(); Ф.НачатьПолучениеРазмера(Б);\n!Ф.Сушествует();\n¿Ф.Подписать()",
    );
    check("Т = \"а\" + А;\n!Возврат Т.Длина()");
    check("А = Новый ЧтениеHTML; А = Новый FTPСоединение; А.Иной();\n!А = Новый Соотвествие");
    check_in(EXTERNAL, "М = Новый Массив;\n!М.Добавь(1)");
}

#[test]
fn a_structure_is_followed_out_of_a_function_and_into_a_method() {
    check("С = Отбор(); А = С.Имя;\n¿А = С.Вес");
    check("¿А = Склад.Отбор().Вес");
    check("А = Любой(А).Вес");
    check("С = Отбор(); С.Вставить(\"Вес\"); А = С.Вес");
    check("¿Немая(Новый Структура(\"Сумма\"))");
    check("С = Новый Структура(\"Сумма\");\n¿Немая(С)");
    check("С = Новый Структура(\"Сумма, Цена\"); Немая(С)");
    check("С = Новый Структура; Дополнить(С); Немая(С)");
    check("С = Новый Структура;\n!С.Вставить(\"а б\"); Возврат С");
    check("¿А = Немая(Б)");
}

#[test]
fn a_value_that_nothing_reads() {
    check("¿С = Новый Массив; С.Добавить(А)");
    check("С = Новый Массив; С.Добавить(А); Б.Добавить(С)");
    check("Т = А;\n¿Т = СокрЛП(Т)");
    check("А = СокрЛП(А); Общая = СокрЛП(Общая)");
    check("Если А Тогда\n¿Отказ = Истина КонецЕсли");
    check("Лишняя = А.Код");
    check("Попытка С = Новый Структура(А) Исключение КонецПопытки");
    check("С = Новый Структура(\"К\", 1); Выполнить(\"Дополнить(С)\")");
    check("¿О = Справочники.Детали.СоздатьЭлемент(); О.Вес = 1");
    check("О = Справочники.Детали.СоздатьЭлемент(); О.Вес = 1; О.Записать()");
}

#[test]
fn a_read_that_no_value_reaches() {
    check("¿Итог = Итог + 1;\nВозврат Итог");
    check("Если А Тогда С = Б; Возврат С Иначе\n¿Возврат С.К КонецЕсли");
    check("Если А Тогда С = Б КонецЕсли; Возврат С.К");
}

#[test]
fn the_platforms_functions_and_enums() {
    check("!А = СтрЗаменить(А, Б)");
    check("А = Сред(А, 1); А = Сред(А, 1, 2)");
    check("¿А = КодВозвратаДиалога.Ага");
    check("А = КодВозвратаДиалога.Да; А = КодВозвратаДиалога.Yes");
}

#[test]
fn code_in_a_literal() {
    check("¿А = Вычислить(\"Б;\")");
    check("А = Вычислить(\"Новый Неведомый(Б)\")");
    check("¿Выполнить(\"О.Очистить()\")");
    check("¿А = Вычислить(\"Новый ОписаниеОповещения(\"\"Иной\"\", ЭтотОбъект)\")");
}

#[test]
fn a_callback_fits_its_dialog() {
    check_in(
        EXTERNAL,
        "ПоказатьВводСтроки(Новый ОписаниеОповещения(\"Выбрано\", ЭтотОбъект))",
    );
    check_in(
        EXTERNAL,
        "¿ПоказатьВопрос(Новый ОписаниеОповещения(\"Дополнить\", ЭтотОбъект), А)",
    );
    check_in(
        EXTERNAL,
        "ПоказатьВводСтроки(Новый ОписаниеОповещения(\"Иной\", ЭтотОбъект)) КонецФункции Функция Иной(О, П) Экспорт\n¿Возврат О.К",
    );
    check_in(EXTERNAL, "!Дополнить(А, Б)");
}

#[test]
fn a_form_of_an_external_processor_knows_its_object() {
    check_in(FORM, "А = Объект.Деталь;\n¿А = Объект.Вес");
    check_in(
        FORM,
        "О = РеквизитФормыВЗначение(\"Объект\"); О.Дополнить(А);\n!О.Дополнить()",
    );
    check_in(FORM, "¿А = ЗначениеЗаполнено(Флаг)");
    check_in(FORM, "А = ЗначениеЗаполнено(Объект.Деталь)");
    check_in(FORM, "Строки.Очистить();\n!Строки.Свернуть(А)");
    check_in(FORM, "А = Чужой.Метод();\n¿А = О.Метод()");
}

#[test]
fn an_external_processor_is_warned_of_names_that_it_lacks() {
    check_in(
        PROCESSOR,
        "Итог = 1;\n¿А = Итг;\n¿А = Узлы.Корень;\n¿Метки(А);\n¿Метка(А, Б)",
    );
}

#[test]
fn an_external_processor_may_use_its_attributes_and_any_configuration() {
    check_in(
        PROCESSOR,
        "А = Деталь.Вес + Общая; Цены.Обновить(ЭтотОбъект, Справочники.Иной.ПустаяСсылка());
        А = ПараметрыПриложения[Б]; ПоказатьПредупреждение(, А)",
    );
}

#[test]
fn a_variable_that_may_hold_something_else_is_not_judged() {
    for body in [
        "Если А Тогда М = Новый Массив КонецЕсли; М.Иной()",
        "М = Новый Массив; Если А Тогда М = Б КонецЕсли; М.Иной()",
        "М = Новый Массив; Пока А Цикл М.Иной(); М = Б КонецЦикла",
        "М = Новый Массив; Дополнить(М); М.Иной()",
        "М = Новый Массив; Пока А Цикл М.Иной(); Б.Свойство(1, М) КонецЦикла",
        "Попытка А = Новый Файл(Б) Исключение КонецПопытки; А.Сушествует()",
        "#Если Сервер Тогда\nМ = А;\n#Иначе\nМ = Новый Массив;\n#КонецЕсли\nМ.Иной()",
        "М = Новый Массив; Выполнить(А); М.Иной()",
        "Общая = Новый Массив; Общая.Иной()",
        "С = Новый Соответствие; Для Каждого А Из С Цикл КонецЦикла; А.Иной()",
        "М = Новый Массив; Попытка М.Иной() Исключение КонецПопытки",
    ] {
        check(body);
    }
    check_in(
        EXTERNAL,
        "Кэш = Новый Структура; Дополнить(1); А = Кэш.Ключ",
    );
    check("М = Новый Массив;\n!М.Иной();\nДополнить(М); М = А; М.Иной()");
}

#[test]
fn a_structure_and_a_table_have_the_fields_that_they_were_given() {
    check(
        "С = Новый Структура(\"Код, Имя\"); С.Вставить(\"Вес\"); С.имя = С.Вес;\n!С.Цвет = 1;\n!А = С[\"Тон\"];\nВозврат С",
    );
    for opener in [
        "С.Вставить(А)",
        "Б.Добавить(С)",
        "Б = С",
        "Б = С.Свойство(\"Цвет\")",
    ] {
        check(&format!("С = Новый Структура; {opener}; А = С.Цвет"));
    }
    let table = "Т = Новый ТаблицаЗначений; Т.Колонки.Добавить(\"Код\");";
    check(&format!(
        "{table} Р = Т.Добавить(); Р.Код = 1;\n!Р.Имя = 2;\n!Т.Сортировать(\"Код Убыв, Имя\")"
    ));
    check(&format!(
        "{table} Для Каждого Р Из Т.НайтиСтроки(А) Цикл\n!Б = Р.Имя КонецЦикла"
    ));
    check(&format!(
        "{table} Р = Т.Добавить(); Т.Колонки.Добавить(\"Имя\"); Р.Имя = 2"
    ));
    check(&format!(
        "{table} Р = Т.Добавить(); Дополнить(Т); Р.Имя = 2"
    ));
    check(&format!(
        "{table} К = Т.Колонки; К.Добавить(\"Имя\"); Т[0].Имя = К.Имя"
    ));
}

#[test]
fn a_result_has_the_columns_of_its_query() {
    let parts = "ВЫБРАТЬ Д.Код, Д.Вес КАК Масса ИЗ Справочник.Детали КАК Д";
    with_query(
        parts,
        "В = З.Выполнить().Выбрать();\n!Пока В.Следующие() Цикл\nДополнить(В); А = В.код + В.Масса;\n!А = В.Вес КонецЦикла",
    );
    with_query(
        parts,
        "Т = З.Выполнить().Выгрузить(); Т.Колонки.Добавить(\"Вес\"); А = Т[0].Вес;\n!А = Т[0].Цвет",
    );
    with_query(parts, "Д = З.Выполнить().Выгрузить(А); А = Д.Строки");
    with_query(
        parts,
        "З.Текст = СтрЗаменить(З.Текст, А, Б); А = З.Выполнить().Выбрать().Вес",
    );
    with_query(parts, "Дополнить(З.Текст); А = З.Выполнить().Выбрать().Вес");
    with_query(
        parts,
        "Если А Тогда З.Текст = Б КонецЕсли; А = З.Выполнить().Выбрать().Вес",
    );
    with_query(
        parts,
        "Пока А Цикл А = З.Выполнить().Выбрать().Вес; З.Текст = Б КонецЦикла",
    );
    let batch = "ВЫБРАТЬ 1 КАК К ПОМЕСТИТЬ ВТ; ВЫБРАТЬ 1 КАК Л ОБЪЕДИНИТЬ ВЫБРАТЬ 2 КАК М; ВЫБРАТЬ 1 КАК Н;";
    with_query(
        batch,
        "Р = З.ВыполнитьПакет(); А = Р[1].Выбрать().Л + Р[0].Выбрать().Количество;\n!А = Р[1].Выбрать().М",
    );
    with_query(batch, "В = З.Выполнить().Выбрать(); А = В.Н;\n!А = В.Л");
    for fields in ["*", "Д.*", "Д.Ссылка.Вес", "1", "Д.Код Вес", "Д.Код, Д.Код"]
    {
        with_query(
            &format!("ВЫБРАТЬ {fields} ИЗ ВТ КАК Д"),
            "А = З.Выполнить().Выбрать().Вес",
        );
    }
}

#[test]
fn a_query_needs_each_of_its_parameters() {
    let text = "ВЫБРАТЬ 1 ИЗ ВТ ГДЕ К = &Код И Т = \"\"&Нет\"\" {ГДЕ &Нет} // &Нет";
    with_query(text, "!З.Выполнить()");
    with_query(
        text,
        "З.УстановитьПараметр(\"Имя\", 1);\n!З.Выполнить();\nЗ.УстановитьПараметр(\"Код\", 1)",
    );
    for setting in [
        "З.УстановитьПараметр(\"код\", 1)",
        "З.Параметры.Вставить(\"Код\", 1)",
        "З.УстановитьПараметр(А, 1)",
        "ЗаполнитьЗначенияСвойств(З.Параметры, А)",
        "Дополнить(З)",
        "З.Текст = СтрЗаменить(З.Текст, \"&Код\", А)",
    ] {
        with_query(text, &format!("{setting}; З.Выполнить()"));
    }
    with_query(
        "ВЫБРАТЬ 1 ИЗ ВТ",
        "Если А Тогда З.Текст = З.Текст + \" ГДЕ &Код > 0\" КонецЕсли;\n!З.Выполнить()",
    );
    with_query(
        "ВЫБРАТЬ 1 ИЗ ВТ",
        "З.Текст = З.Текст + \" ГДЕ &Код\" + А; З.Выполнить()",
    );
    check("Т = \"ВЫБРАТЬ &Код\"; З = Новый Запрос(Т);\n!З.Выполнить()");
}

#[test]
fn a_template_takes_as_many_values_as_it_has_places() {
    check(
        "А = СтрШаблон(\"%1 и %(2)0, %1: 5%%3\", А, Б) + СтрШаблон(Б, 1) + СтрШаблон(\"%1\" + Б, 1, 2)",
    );
    check("!А = СтрШаблон(НСтр(\"ru = 'Нет %1'\", А))");
    check("!А = СтрШаблон(\"%1\", А, Б)");
    check("Ш = \"%1\" + \" %2\";\n!А = StrTemplate(Ш, А)");
    check("¿А = СтрШаблон(\"%1 (2) %3\", А, Б, 3)");
    check("¿А = Б.ПодставитьПараметрыВСтроку(\"%1 %2\", А)");
}

#[test]
fn a_manager_gives_values_with_the_attributes_of_its_object() {
    check(
        "Д = Справочники.Детали.НайтиПоКоду(1); А = Д.Вес + Д.Пустая();\n!А = Д.Цвет;\n!Д.Записать();\n!Д.Вес = 1",
    );
    check(
        "О = Справочники.Детали.НайтиПоКоду(1).ПолучитьОбъект(); О.Вес = 1; О.Записать();\n!О.Цвет = 1",
    );
    check("В = Справочники.Детали.Выбрать(); В.Следующий(); А = В.Код;\n!В.Далее()");
    check(
        "П = Документы.Приход.СоздатьДокумент(); Р = П.Состав.Добавить(); А = Р.Деталь.Вес;\n!Р.Вес = 1",
    );
    check("Д = Справочники.Детали.Создать(); А = Д.Цвет");
    check_in(
        OBJECT,
        "Для Каждого Р Из Состав Цикл Д = Движения.Запас.ДобавитьПриход(); Д.Штук = Р.НомерСтроки;\n!Д.Сумма = 1;\n!А = Р.Цена КонецЦикла",
    );
}

#[test]
fn the_result_of_a_pure_function_is_meant_to_be_used() {
    check(
        "А = Склад.Метка(Б); Склад.Дополнить(А); Склад.ПодсистемаСуществует(А);\n¿Склад.Метка(Б)",
    );
}

#[test]
fn an_optional_part_may_be_missing_behind_its_guard() {
    let case =
        |text: &str| check(&text.replace('Q', "А = \"ВЫБРАТЬ 1 ИЗ Справочник.Чужие КАК Ч\""));
    case("Если Не Склад.ПодсистемаСуществует(\"Обмен\") Тогда Возврат 0 КонецЕсли; Q");
    case("Есть = Б.РазделениеВключено(); Если А И Есть Тогда Q КонецЕсли");
    case(
        "Если Метаданные.Справочники.Найти(\"Чужие\") = Неопределено Тогда А = 0 Иначе А = Справочники.Чужие КонецЕсли",
    );
    case("Если Б.РазделениеВключено() Тогда Чужая() КонецЕсли КонецФункции Функция Чужая() Q");
    case(
        "Если Б.РазделениеВключено() Тогда Чужая() КонецЕсли; Чужая() КонецФункции Функция Чужая()\n!Q",
    );
    case("Если Склад.ПодсистемаСуществует(\"Учет\") Тогда\n!Q КонецЕсли");
    case("Если Склад.ПодсистемаСуществует(\"Обмен\") Тогда Возврат 0 КонецЕсли;\n!Q");
    case("Если А Или Склад.ПодсистемаСуществует(\"Обмен\") Тогда\n!Q КонецЕсли");
    case(
        "Если Б.РазделениеВключено() Тогда\n!А = \"ВЫБРАТЬ Д.Цвет ИЗ Справочник.Детали КАК Д\" КонецЕсли",
    );
}

#[test]
fn a_variable_may_stand_in_for_an_absent_module() {
    check(
        "Если Метаданные.ОбщиеМодули.Найти(\"Склад\") = Неопределено Тогда Склад = Неопределено КонецЕсли",
    );
    check("Если А = Неопределено Тогда\n!Склад = Неопределено КонецЕсли");
}

#[test]
fn await_takes_any_expression_and_a_header_stands_once() {
    check("Ждать 1; А = Ждать \"да\"; А = Ждать Новый Массив; А = Ждать (Б); А = Ждать ?(А, 1, 2)");
    check("!Функция Ф(А, Б)");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_chain_on_any_value_is_judged_without_a_panic(
        code in "(А|З|Новый |Запрос|Структура|СтрШаблон\\(\"%1\"\\)|\\.Текст|\\.Выполнить\\(\\)|\\(А\\)|\\[0\\]|\"&П\"|[.,=;+ \n]){0,16}",
    ) {
        let text = format!("З = Новый Запрос(\"ВЫБРАТЬ\"); А = Новый Структура; {code}");
        prop_assert!(findings(COMMON, &text).iter().all(|it| (1..=text.lines().count()).contains(&it.line)));
    }
}
