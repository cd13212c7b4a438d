//! Each case makes one replacement in a sound dump. Its finding must be on the replaced line,
//! unless `@` names another.

use std::fs;

use super::sample::SampleDump;
use super::*;
use crate::layout::Style;

fn sound() -> SampleDump {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/onec-dump");
    let files = walkdir::WalkDir::new(root)
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file());
    let read = |file: walkdir::DirEntry| {
        let name = file.path().to_string_lossy()[root.len() + 1..].replace('\\', "/");
        (name, fs::read_to_string(file.path()).expect("a fixture"))
    };
    SampleDump(files.map(read).collect())
}

fn findings(sample: &SampleDump) -> Vec<Finding> {
    let dumps = [
        ("cf", Style::Designer),
        ("cfe", Style::Designer),
        ("edt/src", Style::Edt),
    ]
    .map(|(folder, style)| Dump {
        folder: folder.into(),
        style,
        extension: folder == "cfe",
    });
    let examine = |(file, text): (&String, &String)| {
        let dump = dumps.iter().find(|dump| path::is_below(file, &dump.folder));
        super::check(
            file,
            &Document::parse(text).expect("well-formed XML"),
            dump,
            sample,
        )
        .findings
    };
    sample
        .0
        .iter()
        .filter(|(file, _)| !layout::is_module(file))
        .flat_map(examine)
        .collect()
}

/// `expected` is `severity words[ @line]`, or empty for no finding. `from` may be several texts
/// joined by `|`.
#[track_caller]
fn check(file: &str, from: &str, to: &str, expected: &str) {
    let mut sample = sound();
    let text = sample.0.get_mut(file).expect("a file of the fixture");
    let at = text
        .find(from.split('|').next().unwrap_or(from))
        .expect("the text to replace");
    let line = 1 + text[..at].matches('\n').count();
    from.split('|')
        .zip(to.split('|'))
        .for_each(|(from, to)| *text = text.replace(from, to));
    let found = findings(&sample);
    let Some((severity, words)) = expected.split_once(' ') else {
        return assert_eq!(found, []);
    };
    let (words, line) = words
        .split_once(" @")
        .map_or((words, line), |(a, b)| (a, b.parse().expect("a line")));
    let is_it = |it: &Finding| {
        format!("{:?}", it.severity).eq_ignore_ascii_case(severity)
            && format!("{} {}", it.rule, it.message).contains(words)
            && it.line == line
    };
    assert!(
        matches!(&found[..], [only] if is_it(only)),
        "wanted line {line}, found {found:#?}"
    );
}

#[test]
fn the_sound_dump_has_no_finding() {
    assert_eq!(findings(&sound()), []);
}

#[test]
fn a_configuration() {
    let file = "cf/Configuration.xml";
    check(file, "aaaaaaaa-", "zzzzzzzz-", "error is not a uuid");
    check(file, "Магазин", "1Магазин", "error not a valid name");
    check(file, "9cd510cd", "0cd510cd", "error not a ClassId");
    check(
        file,
        "</InternalInfo>",
        "<a><ClassId>9CD510CD-abfc-11d4-9434-004095e12fc7</ClassId></a></InternalInfo>",
        "error repeated",
    );
    check(file, "\"2.9\"", "\"2.20\"", "warning not 7 @4");
    check(file, "Russian", "Ruby", "error not one of Russian, English");
    check(
        file,
        "Language.Русский",
        "Language.English",
        "error default language",
    );
    check(
        file,
        "</Catalog>",
        "</Catalog><Catalog>товары</Catalog>",
        "error repeated",
    );
    check(
        file,
        "</Catalog>",
        "</Catalog><Widget>А</Widget>",
        "error not a type",
    );
    check(
        file,
        "</Role>|<Catalog>Товары</Catalog>",
        "</Role>|",
        "error XML-ORPHAN Catalog.Товары is not listed @1",
    );
    check(
        file,
        "</Catalog>",
        "</Catalog><Catalog>Нет</Catalog>",
        "error there is no Catalogs/Нет.xml",
    );
    check(
        file,
        "</Document>|<Role>Кладовщик</Role>",
        "</Document><Role>Кладовщик</Role >|",
        "warning order of types",
    );
    check(file, ">Товары<", ">ТОВАРЫ<", "");
}

#[test]
fn an_extension_and_an_external_processor() {
    let (root, form) = (
        "cfe/Configuration.xml",
        "cfe/CommonForms/Выбор/Ext/Form.xml",
    );
    check(root, "Patch", "Fix", "error not one of Patch");
    check(
        root,
        "Adopted",
        "Native",
        "error must have ObjectBelonging @7",
    );
    check(root, "дп_", "", "warning no NamePrefix");
    check(
        root,
        "<NamePrefix>",
        "<ExtendedConfigurationObject>1</ExtendedConfigurationObject><NamePrefix>",
        "error not a uuid",
    );
    check(form, "After", "Later", "error callType");
    check(form, "дп_ПриОткрытии", "дп_Нет", "error HANDLER-MISSING");
    check(form, "1000001", "7", "warning below 1000000");
    check(form, ">дп_Текст<", ">Объект.Код<", "warning not adopted");
    let file = "epf/Загрузка.xml";
    check(
        file,
        "c3831ec8-d8d5-4f93-8a22-f9bfae07327f",
        "e41aff26-25cf-4bb6-b6c1-3f478a75f374",
        "error not a ClassId",
    );
    check(
        file,
        "</Template>",
        "</Template><Template>Нет</Template>",
        "error no Templates/Нет.xml",
    );
    check(
        file,
        "<Attribute |<Template>Образец</Template>",
        "<Template>Образец</Template ><Attribute |",
        "warning order",
    );
}

#[test]
fn an_object() {
    let file = "cf/Catalogs/Товары.xml";
    check(file, "<Name>Товары", "<Name>Услуги", "error but its file");
    check(
        file,
        "<MetaDataObject|</MetaDataObject",
        "<Object|</Object",
        "error root element",
    );
    check(file, " xmlns=", " xmlns:a=", "error no namespace");
    check(file, ">true<", ">Истина<", "error not one of true, false");
    check(
        file,
        ">true<|\"2.9\"",
        ">Auto<|\"2.30\"",
        "warning not one of true, false",
    );
    check(
        file,
        "<Hierarchical>",
        "<Posting>Allow</Posting><Hierarchical>",
        "error has no property Posting",
    );
    check(
        file,
        "<Form>",
        "<Dimension/><Form>",
        "error cannot have a child",
    );
    check(file, "<Type/>", "", "error has no Type");
    check(file, ">Вес<", ">артикул<", "error repeated");
    check(file, ">Вес<", ">Вес нетто<", "error not a valid name");
    check(file, ">Вес<", ">Ссылка<", "warning standard attribute");
    check(
        file,
        ">Вес<",
        &format!(">{}<", "я".repeat(81)),
        "warning over 80",
    );
    check(file, ">Вес<", ">Карточка<", "");
    check(file, "Form.Карточка", "Form.Список", "error not a child");
    check(file, "Catalog.Товары.Form.Карточка", "CommonForm.Выбор", "");
    check(
        file,
        "<Template>Схема</Template>",
        "",
        "error Template.Схема is not listed @1",
    );
    check(
        "cf/Languages/Русский.xml",
        "<Language |</Language",
        "<Role |</Role",
        "error must describe a Language",
    );
    check(
        "cf/Languages/Русский.xml",
        "uuid=",
        "id=",
        "error has no uuid",
    );
    check(
        "cf/HTTPServices/Обмен.xml",
        "GET",
        "FETCH",
        "error HTTPMethod",
    );
    check(
        "cf/CommonModules/Цены.xml",
        "true",
        "false",
        "warning no context @3",
    );
    check(
        "cf/Documents/Приход.xml",
        "Запасы",
        "Долги",
        "warning recorder @3",
    );
    check(
        "cf/AccumulationRegisters/Запасы.xml",
        "<Resource |</Resource",
        "<Command |</Command",
        "warning no dimension @3",
    );
}

#[test]
fn a_scheduled_job() {
    let file = "cf/ScheduledJobs/Пересчет.xml";
    check(
        file,
        "CommonModule.Цены.Пересчитать",
        "",
        "error not CommonModule.Module.Method",
    );
    check(file, "Пересчитать", "ПЕРЕСЧИТАТЬ", "");
}

#[test]
fn a_form() {
    let file = "cf/Catalogs/Товары/Forms/Карточка/Ext/Form.xml";
    check(file, "\"-1\"", "\"9\"", "error id -1");
    check(file, "id=\"4\"", "id=\"3\"", "error item id");
    check(
        file,
        "\"Цены\" id=\"2\"",
        "\"Цены\" id=\"1\"",
        "error attribute id",
    );
    check(
        file,
        "\"Цена\" id=\"2\"",
        "\"Цена\" id=\"1\"",
        "error column id",
    );
    check(
        file,
        "\"Пустая\" id=\"2\"",
        "\"Пустая\" id=\"1\"",
        "error command id",
    );
    check(
        file,
        "<ExtendedTooltip name=\"ВесСовет\" id=\"3\"/>",
        "",
        "error no ExtendedTooltip",
    );
    check(
        file,
        "<ContextMenu name=\"ВесМеню\" id=\"2\"/>",
        "",
        "warning no ContextMenu",
    );
    check(file, "Объект.Вес", "Запись.Вес", "error attribute `Запись`");
    for written in [
        "Items.Цены.CurrentData.Вид",
        "~Список.Ref",
        "1/0:aa",
        "цены[0].Вид",
    ] {
        check(file, "Объект.Вес", written, "");
    }
    check(file, "Command.Печать", "Command.Нет", "error command `Нет`");
    check(
        file,
        "<Columns>",
        "<MainAttribute>true</MainAttribute><Columns>",
        "error second main",
    );
    check(
        file,
        "cfg:CatalogObject",
        "cfg:CatalogsObject",
        "warning kind of type",
    );
    check(file, "ПриОткрытии", "", "error names no method");
    check(file, "ПриОткрытии", "ПриЗакрытии", "error HANDLER-MISSING");
    check(file, "Напечатать", "Вывести", "error ACTION-MISSING");
    let module = &layout::module_of_form(file);
    check(
        module,
        "Процедура Напечатать(Команда)\nКонецПроцедуры",
        "// Процедура Напечатать()",
        "error ACTION-MISSING @23",
    );
    check(module, "Напечатать(Команда)", "Вывести(\"", "");
}

#[test]
fn a_role_a_subsystem_and_its_interface() {
    let file = "cf/Roles/Кладовщик/Ext/Rights.xml";
    check(file, "Catalog.Товары", "", "error has no name");
    check(file, "Catalog.", "Enum.", "warning has rights");
    check(file, "Read", "Peek", "warning known right");
    check(file, "<value>true", "<value>1", "error not one of");
    check(file, "ГДЕ ЛОЖЬ", "", "warning no condition");
    check(
        file,
        "<setForNewObjects>false</setForNewObjects>",
        "",
        "warning setForNewObjects @2",
    );
    let file = "cf/Subsystems/Склад.xml";
    check(file, "Catalog.", "Catalogs.", "error singular");
    check(file, "Catalog.Товары", "Товары", "error neither");
    check(
        file,
        "Catalog.Товары",
        "aaaaaaaa-0000-4000-8000-000000000999",
        "",
    );
    check(
        file,
        "Document.Приход",
        "Catalog.Товары",
        "warning repeated",
    );
    check(file, "false", "true", "warning exactly one");
    check(file, "Content>", "Items>", "error no property Content @3");
    let file = "cf/Subsystems/Склад/Ext/CommandInterface.xml";
    check(file, "GroupsOrder", "Groups", "error not a section");
    check(file, "GroupsOrder", "CommandsOrder", "error repeated");
    check(
        file,
        "GroupsOrder",
        "CommandsPlacement",
        "error out of the order",
    );
    check(file, "name=\"0\"", "", "error no name");
    check(file, "<Visibility/>", "", "error no Visibility");
    check(file, "CommandGroup", "Group", "error no CommandGroup");
    check(file, "StandardCommand.", "", "warning reference");
    check(
        file,
        "</Group>",
        "</Group><Group>NavigationPanelOrdinary</Group>",
        "warning repeated",
    );
}

#[test]
fn a_spreadsheet() {
    let file = "cf/Catalogs/Товары/Templates/Ценник/Ext/Template.xml";
    check(file, "<f>1", "<f>2", "error no format 2");
    check(file, "<font>0", "<font>1", "error no font 1");
    check(file, "<topBorder>0", "<topBorder>1", "error no line 1");
    check(
        file,
        "<pictureIndex>1",
        "<pictureIndex>2",
        "error no picture 2",
    );
    check(
        file,
        "<empty>",
        "<columnsID>a</columnsID><empty>",
        "error no set of columns",
    );
    check(file, "<i>1", "<i>2", "warning column 2");
    check(file, "<empty>true</empty>", "<c/>", "warning this row");
    check(file, "<h>1", "<h>2", "warning this merge");
    check(file, "<endRow>1", "<endRow>2", "warning this area");
    check(file, "<vgRows>2", "<vgRows>3", "warning vgRows");
}

#[test]
fn a_composition_schema() {
    let file = "cf/Catalogs/Товары/Templates/Схема/Ext/Template.xml";
    check(
        file,
        ">База</dataSource",
        ">Нет</dataSource",
        "error no data source",
    );
    check(
        file,
        ">Цены</destinationDataSet",
        ">Нет</destinationDataSet",
        "error no data set",
    );
    check(
        file,
        "<template>Макет1",
        "<template>Макет2",
        "error no template",
    );
    check(file, "<name>Дата", "<name>период", "error repeated");
    check(file, "<name>Дата", "<name>", "error has no name");
    check(file, "Сумма(Вес)", "", "error has no expression");
    check(file, ">1<", "><", "warning has no expression");
    check(
        file,
        "<dataPath>Склад",
        "<dataPath>Товар",
        "warning repeated",
    );
    check(file, "query>", "text>", "warning no query @4");
    check(file, "settings>", "other>", "error has no settings");
    check(file, "settingsVariant>", "other>", "warning no variant @2");
    check(
        file,
        "({(&amp;Дата)})",
        "(&amp;Дата)",
        "warning PARAM-VT-COLLISION @16",
    );
    check(
        file,
        "({(&amp;Дата)})|v8:StandardPeriod",
        "(&amp;Дата)|xs:dateTime",
        "",
    );
    check(
        file,
        "Товар.Артикул",
        "Товары",
        "warning NONAGGREGATE-FIELD",
    );
    check(file, "Товар.Артикул", "Один", "");
    check(
        file,
        "<item xsi:type=\"SelectedItemAuto\"/>",
        "",
        "warning EMPTY-SELECTION",
    );
}

#[test]
fn an_edt_project() {
    let (root, object) = (
        "edt/src/Configuration/Configuration.mdo",
        "edt/src/Catalogs/Товары/Товары.mdo",
    );
    check(
        root,
        "</catalogs>",
        "</catalogs><httpServices>HTTPService.А</httpServices>",
        "error no HTTPServices/А/А.mdo",
    );
    check(
        root,
        "catalogs>",
        "other>",
        "error Catalog.Товары is not listed @1",
    );
    check(
        object,
        "Карточка",
        "Список",
        "error Form.Карточка is not listed @1",
    );
    check(object, "<name>Товары", "<name>Услуги", "error but its file");
    let form = "edt/src/Catalogs/Товары/Forms/Карточка/Form.form";
    check(form, "ПриОткрытии", "Нет", "error HANDLER-MISSING");
    check(form, "Напечатать", "Нет", "error ACTION-MISSING");
    check(form, "<id>2", "<id>1", "error command id");
    let button = |id: &str, command: &str| {
        format!(
            "<items><name>К</name>{id}<commandName>Form.Command.{command}</commandName></items>"
        )
    };
    let with = |items: String| {
        format!("{items}<formCommands><name>Своя</name></formCommands></form:Form>")
    };
    let sound = button("<id>7</id>", "Своя");
    check(form, "</form:Form>", &with(sound.clone()), "");
    check(
        form,
        "</form:Form>",
        &with(sound.repeat(2)),
        "warning item id",
    );
    check(
        form,
        "</form:Form>",
        &with(button("", "Своя")),
        "warning has no id",
    );
    check(
        form,
        "</form:Form>",
        &with(button("<id>7</id>", "Чужая")),
        "error Чужая",
    );
}

#[test]
fn the_files_of_a_flat_dump_are_judged_each_by_itself() {
    let mut sample = sound();
    let flat = |file: &str| {
        Some(format!(
            "cf/{}",
            file.strip_prefix("cf/")?
                .replace("s/", ".")
                .replace("Ext/", "")
                .replace('/', ".")
        ))
    };
    sample.0 = sample
        .0
        .into_iter()
        .filter_map(|(file, text)| Some((flat(&file)?, text)))
        .collect();
    assert!(
        sample
            .0
            .contains_key("cf/Catalog.Товары.Form.Карточка.Form.xml")
    );
    assert_eq!(findings(&sample), []);
}
