use super::{COMMON, check};
use crate::code::catalogue::*;

#[track_caller]
fn case(pattern: &Antipattern, query: &str) {
    check(
        pattern,
        COMMON,
        &format!(
            "Т = \"{}\";",
            query.replace('"', "\"\"").replace('\n', "\n|")
        ),
    );
}

#[test]
fn subqueries() {
    case(
        &SUBQUERY_IN_SELECT,
        "ВЫБРАТЬ\n¿(ВЫБРАТЬ О.К ИЗ О КАК О ГДЕ О.Т = Т.Ссылка) КАК К ИЗ Т КАК Т",
    );
    case(
        &SUBQUERY_IN_SELECT,
        "ВЫБРАТЬ Т.А В (ВЫБРАТЬ О.К ИЗ О КАК О) КАК К ИЗ Т КАК Т",
    );
    let filter = |inner: &str| {
        case(
            &CORRELATED_SUBQUERY,
            &format!("ВЫБРАТЬ 1 ИЗ Т КАК Т, Д КАК Документ ГДЕ Т.А В\n({inner})"),
        )
    };
    filter("¿select О.К from О as О where О.Т = Т.Ссылка");
    filter("¿ВЫБРАТЬ ПЕРВЫЕ 1 ИСТИНА ИЗ О КАК О ГДЕ О.Т = Т.Ссылка");
    filter("ВЫБРАТЬ Т.К ИЗ О КАК Т");
    filter("ВЫБРАТЬ О.Т.К ИЗ Документ.О КАК О ГДЕ О.Д ССЫЛКА Документ.Д");
}

#[test]
fn virtual_table_filters() {
    let filter = |table: &str, condition: &str| {
        case(
            &VT_FILTER_IN_WHERE,
            &format!("ВЫБРАТЬ 1 ИЗ {table} КАК Т ГДЕ\n{condition}"),
        )
    };
    filter(
        "РегистрНакопления.Р.Остатки(&Д, )",
        "Т.КоличествоОстаток = 0 И\n¿Т.Склад В (&С)",
    );
    filter("РегистрНакопления.Р.Остатки(, Склад = &С)", "Т.Склад = &С");
    filter(
        "РегистрНакопления.Р.Остатки",
        "Т.Склад = &С ИЛИ Т.СуммаОстаток > 0",
    );
    filter(
        "РегистрСведений.Р.СрезПоследних",
        "Т.Цена = &Ц И\n¿Т.Товар = &Т",
    );
    filter("РегистрСведений.Чужой.СрезПоследних", "¿Т.Цена = &Ц");
    filter("РегистрСведений.Р", "Т.Товар = &Т");
}

#[test]
fn temporary_table_indexes() {
    let joined = "ВЫБРАТЬ 1 ИЗ А КАК А ЛЕВОЕ СОЕДИНЕНИЕ вт КАК В ПО А.К = В.К";
    case(
        &TEMPTABLE_NO_INDEX,
        &format!("ВЫБРАТЬ Т.К\n¿ПОМЕСТИТЬ ВТ ИЗ Т КАК Т;\n{joined}"),
    );
    case(
        &TEMPTABLE_NO_INDEX,
        &format!(
            "ВЫБРАТЬ К ПОМЕСТИТЬ ВТ ИЗ Т ОБЪЕДИНИТЬ ВСЕ ВЫБРАТЬ К ИЗ У ИНДЕКСИРОВАТЬ ПО К; {joined}"
        ),
    );
    case(
        &TEMPTABLE_NO_INDEX,
        &format!("ВЫБРАТЬ ПЕРВЫЕ 5 К ПОМЕСТИТЬ ВТ ИЗ Т; {joined}"),
    );
    case(
        &TEMPTABLE_NO_INDEX,
        "ВЫБРАТЬ К ПОМЕСТИТЬ ВТ ИЗ Т; ВЫБРАТЬ К ИЗ ВТ",
    );
}

#[test]
fn top_without_order() {
    case(
        &TOP_WITHOUT_ORDER,
        "¿ВЫБРАТЬ РАЗЛИЧНЫЕ ПЕРВЫЕ 10 К ИЗ Т // УПОРЯДОЧИТЬ ПО К\n; ВЫБРАТЬ К ИЗ Т УПОРЯДОЧИТЬ ПО К",
    );
    case(
        &TOP_WITHOUT_ORDER,
        "ВЫБРАТЬ ПЕРВЫЕ 1 К ИЗ Т; ВЫБРАТЬ ПЕРВЫЕ 9 К ИЗ Т АВТОУПОРЯДОЧИВАНИЕ",
    );
    case(
        &TOP_WITHOUT_ORDER,
        "SELECT TOP 9 A FROM T UNION SELECT A FROM U ORDER BY A",
    );
    case(&TOP_WITHOUT_ORDER, "Выбрать первые 10 из списка");
    check(
        &TOP_WITHOUT_ORDER,
        COMMON,
        "Т = \"ВЫБРАТЬ ПЕРВЫЕ 9 К ИЗ Т\" + Конец",
    );
    check(
        &TOP_WITHOUT_ORDER,
        COMMON,
        "Т = \"ВЫБРАТЬ ПЕРВЫЕ 9 К ИЗ Т\"; Т = Т + \" УПОРЯДОЧИТЬ ПО К\"",
    );
}

#[test]
fn an_alias_that_is_a_column() {
    let later = |select: &str| {
        case(
            &ALIAS_SHADOWS_FIELD,
            &format!("ВЫБРАТЬ Т.Заказ, 1 КАК Счет ПОМЕСТИТЬ ВТ ИЗ Т КАК Т;\n{select}"),
        )
    };
    later("ВЫБРАТЬ Заказ.Дата ИЗ ВТ КАК В СОЕДИНЕНИЕ\n!Документ.З КАК Заказ ПО ИСТИНА");
    later("ВЫБРАТЬ 1 ИЗ ВТ КАК В,\n¿Документ.С КАК Счет");
    later("ВЫБРАТЬ 1 ИЗ ВТ ОБЪЕДИНИТЬ ВЫБРАТЬ Заказ.Дата ИЗ Документ.З КАК Заказ");
}

#[test]
fn an_alias_that_is_a_tabular_section() {
    case(
        &ALIAS_SHADOWS_NESTED_TABLE,
        "ВЫБРАТЬ Товары.К ИЗ Документ.З КАК З,\n!Документ.З.Товары КАК Товары",
    );
    case(
        &ALIAS_SHADOWS_NESTED_TABLE,
        "ВЫБРАТЬ 1 ИЗ Документ.З КАК З,\n¿Документ.З.Товары КАК Товары",
    );
    case(
        &ALIAS_SHADOWS_NESTED_TABLE,
        "ВЫБРАТЬ Товары.К ИЗ Документ.Д КАК З, Документ.З.Товары КАК Товары",
    );
}

#[test]
fn an_alias_that_is_reserved() {
    case(
        &ALIAS_RESERVED_WORD,
        "ВЫБРАТЬ\n!1 КАК Первые,\n!2 КАК Из\nИЗ\n!Т КАК Ссылка",
    );
    case(
        &ALIAS_RESERVED_WORD,
        "ВЫБРАТЬ Т.В КАК Ссылка, \"1 КАК В,\" КАК Итоги, 1 КАК Сумма ИЗ Т КАК Т {ГДЕ Т.А КАК В}",
    );
}
