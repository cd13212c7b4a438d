//! Names resolved over a dump, through `harness check`. In a module's text, a comment names the
//! rule that must fire on its line; every other line must be silent.

use crate::support::Project;

const GEARS: &str = "cf/CommonModules/Детали/Ext/Module.bsl";
const JOBS: &str = "cf/CommonModules/Задания/Ext/Module.bsl";
const FORM: &str = "cf/Catalogs/Станки/Forms/Карточка/Ext/Form/Module.bsl";
const MACHINES: &str = "cf/Catalogs/Станки.xml";
const EXPORTS: &str = "Функция Вес(Деталь, Точность = 2) Экспорт\nВозврат 1;\nКонецФункции\n\
    Процедура Списать(Деталь) Экспорт\nКонецПроцедуры\nПроцедура Своя()\nКонецПроцедуры\n";

fn object(kind: &str, properties: &str, children: &str) -> String {
    format!(
        "<MetaDataObject xmlns=\"http://v8.1c.ru/8.3/MDClasses\"><{kind}><Properties>{properties}</Properties>\
         <ChildObjects>{children}</ChildObjects></{kind}></MetaDataObject>"
    )
}

fn child(tag: &str, name: &str, kind: &str) -> String {
    format!(
        "<{tag}><Properties><Name>{name}</Name><Type><Type>{kind}</Type></Type></Properties></{tag}>"
    )
}

fn dump() -> Project {
    let module = |flags| object("CommonModule", flags, "");
    let stock = child("Dimension", "Станок", "cfg:CatalogRef.Станки")
        + &child("Resource", "Часы", "xs:decimal");
    let form = "<Form xmlns=\"http://v8.1c.ru/8.3/xcf/logform\">\
        <ChildItems><Table name=\"Узлы\"/></ChildItems><Attributes><Attribute name=\"Объект\">\
        <Type><Type>cfg:CatalogObject.Станки</Type></Type></Attribute></Attributes></Form>";
    Project::with(&[
        (
            "cf/Configuration.xml",
            &object("Configuration", "", "<Catalog>НеВыгружен</Catalog>"),
        ),
        (
            "cf/CommonModules/Детали.xml",
            &module("<Server>true</Server>"),
        ),
        (
            "cf/CommonModules/Задания.xml",
            &module("<Server>true</Server><ServerCall>true</ServerCall>"),
        ),
        (
            MACHINES,
            &object("Catalog", "", &child("Attribute", "Мощность", "xs:decimal")),
        ),
        (
            "cf/Enums/Смены.xml",
            &object("Enum", "", &child("EnumValue", "Ночная", "")),
        ),
        (
            "cf/AccumulationRegisters/Наработка.xml",
            &object("AccumulationRegister", "", &stock),
        ),
        ("cf/Catalogs/Станки/Forms/Карточка/Ext/Form.xml", form),
        (GEARS, EXPORTS),
        (
            JOBS,
            "Процедура Ночью() Экспорт\nДетали.Списать(Справочники.Станки.СоздатьЭлемент());\nКонецПроцедуры\n",
        ),
    ])
}

/// The samples make values for nothing and call themselves, which other tests are about.
const SLIPS: [&str; 3] = [
    "qg:BSL-LOST-VALUE",
    "qg:BSL-LOOP-SLIP",
    "qg:BSL-UNREACHABLE",
];

/// The severity, the rule, the file's folder and the line of each finding.
fn findings(project: &Project) -> Vec<String> {
    let seen = project.harness(&["check", "--layer", "code", "--format", "json"]);
    let brief = |found: &serde_json::Value| {
        let text = |key: &str| found[key].as_str().unwrap();
        format!(
            "{} {} {}:{}",
            text("severity"),
            &text("rule")[3..],
            text("path"),
            found["line"]
        )
    };
    seen.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|found| !SLIPS.iter().any(|slip| found["rule"] == *slip))
        .map(brief)
        .collect()
}

#[track_caller]
fn holds(project: &Project, file: &str, text: &str) {
    let marked = (1..)
        .zip(text.lines())
        .filter_map(|(line, text)| Some((line, text.split_once("// ")?.1)));
    let expected: Vec<String> = marked
        .map(|(line, rule)| format!("error {rule} {file}:{line}"))
        .collect();
    assert_eq!(findings(project.write(file, text)), expected);
}

#[track_caller]
fn in_a_method(body: &str) {
    holds(
        &dump(),
        JOBS,
        &format!("Процедура Ночью(Список) Экспорт\n{body}\nКонецПроцедуры"),
    );
}

#[test]
fn a_call_must_fit_a_method() {
    in_a_method(
        "Х = детали.ВЕС(1) + Детали.Вес(1, ) + StrLen(Список.Что(1));
        Детали.Списать(Макс(1, 2));
        Справочники.Станки.НайтиПоКоду(1);
        Детали.Взвесить(1); // BSL-UNKNOWN-METHOD
        Детали.Своя(); // BSL-UNKNOWN-METHOD
        Справочники.Станки.НайтиПоМощности(1); // BSL-UNKNOWN-METHOD
        СтрПовторить(1); // BSL-UNKNOWN-METHOD
        Детали.Вес(); // BSL-WRONG-CALL
        Ночью(1, 2); // BSL-WRONG-CALL
        Х = Детали.Списать(1); // BSL-WRONG-CALL",
    );
}

#[test]
fn a_name_must_be_declared() {
    in_a_method(
        "Для Каждого Строка Из Список Цикл Итог = Строка + Символы.ПС КонецЦикла;
        Итог = Итоги; // BSL-UNKNOWN-NAME
        Рано = Поздно; // BSL-UNKNOWN-NAME
        Поздно = Итог;
        Детали = 1; // BSL-UNKNOWN-NAME",
    );
    in_a_method("Перем Детали;\nДетали = Список; Детали.Добавить(1);");
}

#[test]
fn an_unknown_enum_of_the_platform_is_only_a_warning() {
    let project = dump();
    project.write(
        JOBS,
        "Функция А(РежимРаботы)\nБ = РежимТелепортации.Быстрый;\nВозврат РежимРоботы.Имя\nКонецФункции",
    );
    assert_eq!(
        findings(&project),
        [
            format!("warning BSL-UNKNOWN-NAME {JOBS}:2"),
            format!("error BSL-UNKNOWN-NAME {JOBS}:3")
        ]
    );
}

#[test]
fn metadata_must_be_in_the_dump() {
    in_a_method(
        "Х = Перечисления.Смены.Ночная + Справочники.НеВыгружен.Любой + Тип(\"CatalogRef.Станки\");
        Х = Справочники.Прессы; // BSL-UNKNOWN-METADATA
        Х = Перечисления.Смены.Дневная; // BSL-UNKNOWN-METADATA
        Х = ПредопределенноеЗначение(\"Справочник.Станки.Главный\"); // BSL-UNKNOWN-METADATA
        Х = Тип(\"СправочникСсылка.Прессы\"); // BSL-UNKNOWN-METADATA
        Станок = Справочники.Станки.СоздатьЭлемент();
        Станок.Мощность = Станок.Код;
        Станок.Масса = 1; // BSL-UNKNOWN-METADATA",
    );
}

#[test]
fn a_form_keeps_to_its_sides() {
    let text = "&НаКлиенте
        Процедура Нажать() Экспорт
        Заголовок = Объект.Мощность; Задания.Ночью();
        Х = Новый ОписаниеОповещения(\"Нажать\", ЭтотОбъект);
        Х = Новый ОписаниеОповещения(\"Считать\", ЭтотОбъект); // BSL-UNKNOWN-HANDLER
        Х = Объект.Масса; // BSL-UNKNOWN-METADATA
        Х = Детали.Вес(1); // BSL-WRONG-CONTEXT
        Х = Новый Запрос; // BSL-WRONG-CONTEXT
        ПодключитьОбработчикОжидания(\"Нажать\", 1); Закрыть();
        ПодключитьОбработчикОжидания(\"Потом\", 1); // BSL-UNKNOWN-HANDLER
        ИзменитьРеквизиты(); // BSL-WRONG-CONTEXT
        #Если Не (ТонкийКлиент Или ВебКлиент) Тогда
        Х = Детали.Вес(1);
        #Иначе
        Х = Метаданные; // BSL-WRONG-CONTEXT
        #КонецЕсли
        КонецПроцедуры
        &НаСервереБезКонтекста
        Процедура Считать()
        Х = Объект; // BSL-WRONG-CONTEXT
        Нажать(); // BSL-WRONG-CONTEXT
        ПоказатьЗначение(, 1); // BSL-WRONG-CONTEXT
        КонецПроцедуры";
    holds(&dump(), FORM, text);
}

#[test]
fn a_form_has_only_its_items_and_stays_on_the_client() {
    let text = "&НаКлиенте
        Процедура Нажать(Элемент)
        Элементы.Узлы.Обновить(); Х = Элементы.УзлыКонтекстноеМеню; Х = Элементы.ФормаЗаписать;
        Х = Элементы.УзлыПравоеЗначение;
        Х = Элементы.ОтборПравоеЗначение; // BSL-UNKNOWN-METADATA
        Х = Элементы.Узел; // BSL-UNKNOWN-METADATA
        Х = ЭтотОбъект.Элементы.Узел; // BSL-UNKNOWN-METADATA
        Если Элементы.Найти(\"Итог\") <> Неопределено Тогда Х = Элементы.Итог КонецЕсли;
        Нажать(ЭтотОбъект); Считать(Элементы.Узлы.ТекущаяСтрока);
        КонецПроцедуры
        &НаКлиенте
        Процедура ПередатьФорму()
        Считать(ЭтотОбъект); // BSL-WRONG-CONTEXT
        КонецПроцедуры
        &НаКлиенте
        Процедура ПередатьЭлемент()
        Считать(Элементы.Узлы); // BSL-WRONG-CONTEXT
        КонецПроцедуры
        &НаСервереБезКонтекста
        Процедура Считать(Что)
        КонецПроцедуры";
    holds(&dump(), FORM, text);
}

#[test]
fn an_item_that_code_may_add_and_a_method_that_a_base_may_have_are_warnings() {
    let project = dump();
    let text = "Процедура П()\nДетали.Списать(ЭтотОбъект); Х = Элементы.Узел\nКонецПроцедуры";
    assert_eq!(
        findings(project.write(FORM, text)),
        [format!("warning BSL-UNKNOWN-METADATA {FORM}:2")]
    );
    let purpose = "<ConfigurationExtensionPurpose>Patch</ConfigurationExtensionPurpose>";
    let project = Project::with(&[
        (
            "cf/Configuration.xml",
            &object("Configuration", purpose, ""),
        ),
        (
            "cf/CommonModules/Детали.xml",
            &object("CommonModule", "<Server>true</Server>", ""),
        ),
    ]);
    let text = "Процедура П()\nЧужой.Метод(); П();\nЧужая()\nКонецПроцедуры";
    assert_eq!(
        findings(project.write(GEARS, text)),
        [format!("warning BSL-UNKNOWN-METHOD {GEARS}:3")]
    );
}

#[test]
fn statements_must_be_well_formed() {
    in_a_method(
        "Х = -?(Не Список[0].А, (1), \"а\" \"б\"); Выполнить Х; Х = Новый(\"Массив\");
        Если Х == 1 Тогда // BSL-SYNTAX
        КонецЕсли // BSL-SYNTAX
        Х = 1 // BSL-SYNTAX
        Х = 2;
        Х += 1; // BSL-SYNTAX
        Список.Очистить; // BSL-SYNTAX
        Прервать; // BSL-SYNTAX
        Х = Ждать Список; // BSL-SYNTAX
        #Область Начало // BSL-SYNTAX
        Возврат 1; // BSL-SYNTAX",
    );
    let twice = "Процедура А(Б, б) // BSL-SYNTAX\nКонецПроцедуры\nПроцедура а() // BSL-SYNTAX\nКонецПроцедуры";
    holds(&dump(), JOBS, twice);
    holds(
        &dump(),
        JOBS,
        "#Область А\nАсинх Процедура А(Б)\nЖдать Б\nКонецПроцедуры\n#КонецОбласти",
    );
}

#[test]
fn a_whole_query_must_name_what_there_is() {
    let query = |text: &str| format!("Т = \"ВЫБРАТЬ {text}\";");
    let wrong = [
        "1 ИЗ Справочник.Прессы КАК С",
        "С.Масса ИЗ Справочник.Станки КАК С",
        "Д.Код ИЗ Справочник.Станки КАК С",
        "О.Часы ИЗ РегистрНакопления.Наработка.Остатки КАК О",
        "О.Станок.Масса ИЗ РегистрНакопления.Наработка КАК О",
        "1 ИЗ РегистрНакопления.Наработка.СрезПоследних КАК О",
        "ЗНАЧЕНИЕ(Перечисление.Смены.Дневная) ИЗ ВТ КАК Вр",
    ];
    in_a_method(
        &wrong
            .map(|text| query(text) + " // QRY-UNKNOWN-NAME\n")
            .concat(),
    );
    let right = [
        "О.ЧасыОстаток, О.Станок.Мощность, Станок.Code ИЗ РегистрНакопления.Наработка.Остатки(&Д, ) КАК О",
        "Вр.Что, Н.Угодно ИЗ ВТ КАК Вр, Справочник.НеВыгружен КАК Н",
        "С.Мощ\" + Список + \" ИЗ Справочник.Станки КАК С",
    ];
    in_a_method(&right.map(query).concat());
    in_a_method(
        &(query("С.Поле ИЗ Справочник.Станки КАК С") + "Т = СтрЗаменить(Т, \"С.Поле\", Список);"),
    );
}

#[test]
fn a_change_answers_for_what_it_breaks_elsewhere() {
    let project = dump();
    project.write(
        GEARS,
        EXPORTS.replace("Списать(Деталь)", "Списать(Деталь, Дата = 0)"),
    );
    assert!(findings(&project).is_empty());
    project.write(
        GEARS,
        EXPORTS.replace("Списать(Деталь)", "Списать(Деталь, Дата)"),
    );
    assert_eq!(
        findings(&project),
        [format!("error BSL-WRONG-CALL {JOBS}:2")]
    );

    let (project, job) = (dump(), "cf/ScheduledJobs/Ночь.xml");
    project.write(
        job,
        object(
            "ScheduledJob",
            "<MethodName>CommonModule.Задания.Ночью</MethodName>",
            "",
        ),
    );
    project.write(
        FORM,
        "&НаКлиенте\nПроцедура А()\nБ = Объект.Мощность\nКонецПроцедуры",
    );
    project.sh("git add -A && git commit -qm job");
    project.write(MACHINES, project.read(MACHINES).replace("Мощность", "Сила"));
    project.write(JOBS, project.read(JOBS).replace("Ночью", "Днем"));
    assert_eq!(
        findings(&project),
        [
            format!("error BSL-UNKNOWN-METADATA {FORM}:3"),
            format!("error BSL-UNKNOWN-HANDLER {job}:1")
        ]
    );
}

#[test]
fn what_was_wrong_before_is_a_note() {
    let (project, old) = (
        dump(),
        "Процедура А()\nДетали.Нет();\nСообщить(1);\nКонецПроцедуры",
    );
    project.write(JOBS, old).sh("git commit -qam old");
    project.sh("git mv cf moved");
    assert!(
        findings(&project)
            .iter()
            .all(|found| found.starts_with("info"))
    );
    project.sh("git mv moved cf");
    project.write(JOBS, old.replace("А()\n", "А()\n\tСообщить(2);\n"));
    let expected = [
        "warning BSL-MESSAGE-AS-NOTIFY",
        "info BSL-UNKNOWN-METHOD",
        "info BSL-MESSAGE-AS-NOTIFY",
    ];
    assert_eq!(
        findings(&project),
        Vec::from_iter(
            (2..)
                .zip(expected)
                .map(|(at, it)| format!("{it} {JOBS}:{at}"))
        )
    );
}

#[test]
fn an_extension_sees_its_base_and_guesses_nothing_without_it() {
    let (project, module) = (dump(), GEARS.replace("cf/", "cfe/"));
    let purpose = "<ConfigurationExtensionPurpose>Patch</ConfigurationExtensionPurpose>";
    project.write(
        "cfe/Configuration.xml",
        object("Configuration", purpose, ""),
    );
    project.write(
        "cfe/CommonModules/Детали.xml",
        object(
            "CommonModule",
            "<ObjectBelonging>Adopted</ObjectBelonging>",
            "",
        ),
    );
    let text = "&После(\"Списать\")\nПроцедура А(Деталь)\nСвоя(); Задания.Ночью()\nКонецПроцедуры
        &После(\"Своя\") // BSL-UNKNOWN-HANDLER\nПроцедура Б(Лишний)\nКонецПроцедуры
        &Вместо(\"Своя\") // BSL-UNKNOWN-HANDLER\nФункция Г()\nКонецФункции
        &Перед(\"Чужая\") // BSL-UNKNOWN-HANDLER\nПроцедура В()\nКонецПроцедуры";
    holds(&project, &module, text);
    project.sh("git rm -rq cf && git commit -qm alone");
    assert!(findings(&project).is_empty());
    project.harness(&["check", "--evidence", "../report.md"]);
    assert!(
        project
            .read("../report.md")
            .contains("dimension=name-resolution, reason=no_metadata_resolved")
    );
}

#[test]
fn an_edt_project_is_resolved_too() {
    let mdo = |kind: &str, body: &str| {
        format!(
            "<mdclass:{kind} xmlns:mdclass=\"http://g5.1c.ru/v8/dt/metadata/mdclass\">{body}</mdclass:{kind}>"
        )
    };
    let members = "<attributes><name>Мощность</name></attributes><predefined><items><name>Главный</name></items></predefined>";
    let project = Project::with(&[
        (
            "src/Configuration/Configuration.mdo",
            &mdo("Configuration", ""),
        ),
        (
            "src/CommonModules/Детали/Детали.mdo",
            &mdo("CommonModule", "<server>true</server>"),
        ),
        ("src/CommonModules/Детали/Module.bsl", EXPORTS),
        ("src/Catalogs/Станки/Станки.mdo", &mdo("Catalog", members)),
    ]);
    let text = "Процедура А()\nБ = Детали.Вес(Мощность, Справочники.Станки.Главный);
        Детали.Своя(); // BSL-UNKNOWN-METHOD\nБ = Масса; // BSL-UNKNOWN-NAME\nКонецПроцедуры";
    holds(&project, "src/Catalogs/Станки/ObjectModule.bsl", text);
}

#[test]
fn a_module_whose_lines_end_in_a_bare_return_is_not_taken_for_empty() {
    let project = dump();
    project.write(GEARS, format!("// Детали\n{EXPORTS}").replace('\n', "\r"));
    assert!(findings(&project).is_empty());
}

#[test]
fn a_project_sets_the_level_of_a_rule() {
    let project = dump();
    project.write(
        JOBS,
        "Процедура Ночью() Экспорт\nСообщить(Нет);\nКонецПроцедуры",
    );
    project.write(
        ".claude/harness.toml",
        "[rules]\nbsl-unknown-name = 'warning'\n'qg:BSL-MESSAGE-AS-NOTIFY' = 'off'\nBSL-NO = 'off'",
    );
    let loosened = "warning WEAK-CHECK .claude/harness.toml:1".to_owned();
    assert_eq!(
        findings(&project),
        [loosened, format!("warning BSL-UNKNOWN-NAME {JOBS}:2")]
    );
    let seen = project
        .harness(&["check", "--evidence", "../report.md"])
        .to_string();
    assert!(seen.contains("`BSL-NO`, which is no rule"), "{seen}");
    assert!(!project.read("../report.md").contains("violation:qg:BSL"));
}
